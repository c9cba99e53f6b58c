//! The kinds that are served, and the discovery documents that tell clients so.

use std::collections::BTreeSet;

use k8s_openapi::api::{apps, core, policy, storage};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

#[derive(Debug)]
pub struct Resource {
    pub kind: &'static str,
    pub plural: &'static str,
    pub short_name: Option<&'static str>,
    /// Empty for the core group.
    pub group: &'static str,
    pub api_version: &'static str,
    pub namespaced: bool,
    /// What is left of an object after a trip through Kubernetes' own type for it.
    pub decode: fn(&Value) -> serde_json::Result<Value>,
}

pub const NAMESPACES: &Resource = &Resource::of::<core::v1::Namespace>(Some("ns"), false);
pub const NODES: &Resource = &Resource::of::<core::v1::Node>(Some("no"), false);
pub const CLAIMS: &Resource = &Resource::of::<core::v1::PersistentVolumeClaim>(Some("pvc"), true);
pub const PODS: &Resource = &Resource::of::<core::v1::Pod>(Some("po"), true);
pub const SECRETS: &Resource = &Resource::of::<core::v1::Secret>(None, true);
pub const SERVICES: &Resource = &Resource::of::<core::v1::Service>(Some("svc"), true);
pub const DEPLOYMENTS: &Resource = &Resource::of::<apps::v1::Deployment>(Some("deploy"), true);
pub const BUDGETS: &Resource = &Resource::of::<policy::v1::PodDisruptionBudget>(Some("pdb"), true);
pub const STORAGE_CLASSES: &Resource = &Resource::of::<storage::v1::StorageClass>(Some("sc"), false);

pub const ALL: [&Resource; 9] =
    [NAMESPACES, NODES, CLAIMS, PODS, SECRETS, SERVICES, DEPLOYMENTS, BUDGETS, STORAGE_CLASSES];

impl Resource {
    const fn of<T>(short_name: Option<&'static str>, namespaced: bool) -> Resource
    where
        T: k8s_openapi::Resource + Serialize + DeserializeOwned,
    {
        Resource {
            kind: T::KIND,
            plural: T::URL_PATH_SEGMENT,
            short_name,
            group: T::GROUP,
            api_version: T::API_VERSION,
            namespaced,
            decode: |object| serde_json::to_value(T::deserialize(object)?),
        }
    }

    /// A kind or plural with its group, as errors name it: `deployments.apps`.
    pub fn qualify(&self, word: &str) -> String {
        if self.group.is_empty() { word.to_owned() } else { format!("{word}.{}", self.group) }
    }
}

/// The document at a discovery path, if it is one.
pub fn discover(path: &str, cluster_version: &str) -> Option<Value> {
    match path.trim_end_matches('/') {
        "/version" => Some(version(cluster_version)),
        "/api" => Some(json!({"kind": "APIVersions", "versions": ["v1"], "serverAddressByClientCIDRs": []})),
        "/apis" => {
            let groups: BTreeSet<_> = ALL.iter().map(|each| (each.group, each.api_version)).collect();
            let groups: Value = groups.into_iter().filter(|(name, _)| !name.is_empty()).map(group).collect();
            Some(json!({"kind": "APIGroupList", "apiVersion": "v1", "groups": groups}))
        }
        "/api/v1" => resource_list("v1"),
        other => resource_list(other.strip_prefix("/apis/")?),
    }
}

/// A cloud's spelling of a version, such as `1.34.1-aliyun.1` or `v1.34`, as Kubernetes reports it.
pub fn git_version(cloud_version: &str) -> String {
    let bare = cloud_version.trim_start_matches('v');
    if bare.matches('.').count() == 1 { format!("v{bare}.0") } else { format!("v{bare}") }
}

fn version(cluster_version: &str) -> Value {
    let full = git_version(cluster_version);
    json!({
        "major": "1", "minor": full.split('.').nth(1), "gitVersion": full,
        "gitCommit": "", "gitTreeState": "clean", "buildDate": "1970-01-01T00:00:00Z",
        "goVersion": "", "compiler": "gc", "platform": "linux/amd64",
    })
}

fn group((name, api_version): (&str, &str)) -> Value {
    let version = json!({"groupVersion": api_version, "version": "v1"});
    json!({"name": name, "versions": [version], "preferredVersion": version})
}

fn resource_list(api_version: &str) -> Option<Value> {
    let describe = |resource: &Resource| {
        json!({
            "name": resource.plural,
            "singularName": resource.kind.to_lowercase(),
            "shortNames": resource.short_name.as_slice(),
            "kind": resource.kind,
            "namespaced": resource.namespaced,
            "verbs": ["create", "delete", "get", "list", "patch", "update"],
        })
    };
    let mut resources: Vec<_> =
        ALL.into_iter().filter(|each| each.api_version == api_version).map(describe).collect();
    if api_version == PODS.api_version {
        resources.push(json!({
            "name": "pods/eviction", "singularName": "", "kind": "Eviction", "group": "policy", "version": "v1",
            "namespaced": true, "verbs": ["create"],
        }));
    }
    let list = json!({
        "kind": "APIResourceList", "apiVersion": "v1", "groupVersion": api_version, "resources": resources,
    });
    (!resources.is_empty()).then_some(list)
}
