//! Words calls to a cluster's Kubernetes API.

use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    cloud::{Call, Result, Scope, Step, signing::escape, wire},
    model::json,
};

const FIELD_MANAGER: &str = "fleetwright";
const PAGE_SIZE: u32 = 500;

/// A kind of Kubernetes object.
#[derive(PartialEq)]
pub struct Resource {
    pub kind: &'static str,
    pub api_version: &'static str,
    plural: &'static str,
    operations: Operations,
}

/// The names under which calls show in events.
#[derive(PartialEq)]
struct Operations {
    read: &'static str,
    create: &'static str,
    apply: &'static str,
    patch: &'static str,
    delete: &'static str,
}

macro_rules! resource {
    ($api_version:literal, $kind:literal, $plural:literal) => {
        &Resource {
            kind: $kind,
            api_version: $api_version,
            plural: $plural,
            operations: Operations {
                read: concat!("Read", $kind),
                create: concat!("Create", $kind),
                apply: concat!("Apply", $kind),
                patch: concat!("Patch", $kind),
                delete: concat!("Delete", $kind),
            },
        }
    };
}

pub const NAMESPACES: &Resource = resource!("v1", "Namespace", "namespaces");
pub const NODES: &Resource = resource!("v1", "Node", "nodes");
pub const PODS: &Resource = resource!("v1", "Pod", "pods");
pub const CLAIMS: &Resource = resource!("v1", "PersistentVolumeClaim", "persistentvolumeclaims");
pub const SECRETS: &Resource = resource!("v1", "Secret", "secrets");
pub const SERVICES: &Resource = resource!("v1", "Service", "services");
pub const DEPLOYMENTS: &Resource = resource!("apps/v1", "Deployment", "deployments");
pub const STORAGE_CLASSES: &Resource = resource!("storage.k8s.io/v1", "StorageClass", "storageclasses");

/// The objects of one kind in the scope's cluster.
#[derive(Clone, Copy)]
pub struct Api<'a> {
    scope: Scope<'a>,
    resource: &'static Resource,
    /// Empty for a kind without namespaces, and to list across all of them.
    namespace: &'a str,
}

impl<'a> Api<'a> {
    pub fn new(scope: &Scope<'a>, resource: &'static Resource) -> Api<'a> {
        Api { scope: *scope, resource, namespace: "" }
    }

    pub fn within(self, namespace: &'a str) -> Api<'a> {
        Api { namespace, ..self }
    }

    pub async fn list(self) -> Result<Vec<Value>> {
        self.list_where(&[]).await
    }

    /// Every page of the list that these query parameters select.
    pub async fn list_where(self, selectors: &[(&str, &str)]) -> Result<Vec<Value>> {
        let mut call =
            self.call(self.resource.operations.read, Method::GET, "", "").query("limit", PAGE_SIZE);
        call.query.extend(selectors.iter().map(|&(name, value)| (name.into(), value.into())));
        let mut all = Vec::new();
        loop {
            let page = self.scope.read(call.clone()).await?;
            let next = json::text(&page, "/metadata/continue").map(String::from);
            all.extend(wire::items(page, "/items")?);
            match next {
                Some(token) => call = call.query("continue", token),
                None => return Ok(all),
            }
        }
    }

    pub async fn get(self, name: &str) -> Result<Option<Value>> {
        self.scope.read_if_found(self.read(name)).await
    }

    pub fn read(self, name: &str) -> Call {
        self.call(self.resource.operations.read, Method::GET, "", name)
    }

    /// Unlike an apply, this fails if the name is taken.
    pub fn create(self, object: Value) -> Call {
        let call = self.call(self.resource.operations.create, Method::POST, "", "");
        call.query("fieldManager", FIELD_MANAGER).body(self.typed(object))
    }

    /// Server-side apply. It takes the fields that it names from whoever else has set them.
    pub fn apply(self, object: Value) -> Call {
        let call = self.call(self.resource.operations.apply, Method::PATCH, "", name(&object));
        let call = call.query("fieldManager", FIELD_MANAGER).query("force", true).body(self.typed(object));
        Call { content_type: Some("application/apply-patch+yaml"), ..call }
    }

    pub fn patch(self, object: &Value, merge_patch: Value) -> Call {
        let call = self.call(self.resource.operations.patch, Method::PATCH, namespace(object), name(object));
        let call = call.query("fieldManager", FIELD_MANAGER).body(merge_patch);
        Call { content_type: Some("application/merge-patch+json"), ..call }
    }

    pub fn delete(self, object: &Value) -> Call {
        let call =
            self.call(self.resource.operations.delete, Method::DELETE, namespace(object), name(object));
        call.body(delete_options(object))
    }

    pub fn evict(self, pod: &Value) -> Call {
        let mut call = self.call("EvictPod", Method::POST, namespace(pod), name(pod));
        call.path += "/eviction";
        call.body(json!({
            "apiVersion": "policy/v1",
            "kind": "Eviction",
            "metadata": {"name": name(pod), "namespace": namespace(pod)},
            "deleteOptions": delete_options(pod),
        }))
    }

    fn typed(self, mut object: Value) -> Value {
        object["apiVersion"] = self.resource.api_version.into();
        object["kind"] = self.resource.kind.into();
        object
    }

    /// An object's own `namespace`, where it has one, outranks ours.
    fn call(self, operation: &'static str, method: Method, namespace: &str, name: &str) -> Call {
        let Resource { api_version, plural, .. } = self.resource;
        let root = if api_version.contains('/') { "apis" } else { "api" };
        let mut path = format!("/{root}/{api_version}");
        if let Some(namespace) = [namespace, self.namespace].into_iter().find(|name| !name.is_empty()) {
            path += &format!("/namespaces/{}", escape(namespace));
        }
        path += &format!("/{plural}");
        if !name.is_empty() {
            path += &format!("/{}", escape(name));
        }
        Call { operation, method, path, kubernetes: true, ..Call::default() }
            .on_cluster(&self.scope.cluster().id)
    }
}

/// The uid spares a namesake that was made after `object` was read.
fn delete_options(object: &Value) -> Value {
    json!({"apiVersion": "v1", "kind": "DeleteOptions", "preconditions": {"uid": object["metadata"]["uid"]}})
}

/// What keeps anything from being made in a namespace just now.
pub async fn await_namespace(scope: &Scope<'_>, name: &str) -> Result<Option<Step>> {
    let exists = Api::new(scope, NAMESPACES).get(name).await?.is_some_and(|found| !is_deleting(&found));
    Ok((!exists).then(|| Step::wait(format!("waiting for namespace {name}; add a Namespace of that name"))))
}

pub fn name(object: &Value) -> &str {
    json::text(object, "/metadata/name").unwrap_or_default()
}

pub fn namespace(object: &Value) -> &str {
    json::text(object, "/metadata/namespace").unwrap_or_default()
}

/// `namespace/name`, or the name alone for an object outside namespaces.
pub fn id(object: &Value) -> String {
    match namespace(object) {
        "" => name(object).into(),
        namespace => format!("{namespace}/{}", name(object)),
    }
}

/// The namespace and the name in an [`id`].
pub fn split_id(id: &str) -> (&str, &str) {
    id.split_once('/').unwrap_or(("", id))
}

pub fn label<'v>(object: &'v Value, key: &str) -> Option<&'v str> {
    object["metadata"]["labels"][key].as_str()
}

pub fn annotation<'v>(object: &'v Value, key: &str) -> Option<&'v str> {
    object["metadata"]["annotations"][key].as_str()
}

pub fn is_deleting(object: &Value) -> bool {
    object["metadata"]["deletionTimestamp"].is_string()
}

pub fn condition<'v>(object: &'v Value, name: &str) -> Option<&'v Value> {
    json::list(object, "/status/conditions").iter().find(|condition| condition["type"] == name)
}

pub fn has_condition(object: &Value, name: &str) -> bool {
    condition(object, name).is_some_and(|condition| condition["status"] == "True")
}
