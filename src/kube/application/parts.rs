//! The Kubernetes objects of one application, as the cluster has them.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::{
    cloud::MARKER_KEY,
    kube::{
        api::{self, CLAIMS, DEPLOYMENTS, Resource, SECRETS, SERVICES},
        compose::{SERVICE_LABEL, VERSION_LABEL},
        quantity,
    },
    model::{
        json,
        object::{Object, State},
        status::ServiceStatus,
    },
};

/// In the order of removal, so that traffic stops first.
pub const KINDS: [&Resource; 4] = [SERVICES, DEPLOYMENTS, SECRETS, CLAIMS];

#[derive(Clone, Copy, Default)]
pub struct Parts<'a>(&'a [Value]);

/// The application that `parts` make up. Claims outlive it, so they alone make none.
pub fn object(id: String, parts: Vec<Value>) -> Option<Object> {
    let all = Parts(&parts);
    if parts.iter().all(|part| resource(part) == CLAIMS) {
        return None;
    }
    let state = if all.removable().next().is_some() { State::Ready } else { State::Deleting };
    let marker = parts.iter().find_map(|part| api::annotation(part, MARKER_KEY)).map(Into::into);
    let observed = all.observed();
    Some(Object { name: id.clone(), id, marker, state, observed, raw: parts.into(), ..Object::default() })
}

impl<'a> Parts<'a> {
    pub fn of(application: &'a Object) -> Parts<'a> {
        Parts(json::list(&application.raw, ""))
    }

    pub fn of_kind(self, kind: &'static Resource) -> impl Iterator<Item = &'a Value> {
        self.0.iter().filter(move |part| resource(part) == kind)
    }

    /// All but its claims and what is going already.
    pub fn removable(self) -> impl Iterator<Item = &'a Value> {
        self.0.iter().filter(|part| resource(part) != CLAIMS && !api::is_deleting(part))
    }

    pub fn find(self, manifest: &Value) -> Option<&'a Value> {
        self.0.iter().find(|part| is_same(part, manifest))
    }

    pub fn deployments_of(self, wanted: &str) -> impl Iterator<Item = &'a Value> {
        self.of_kind(DEPLOYMENTS).filter(move |deployment| version(deployment) == Some(wanted))
    }

    /// The version that the stable Services select. During a switch, that of the first.
    pub fn live_version(self) -> Option<&'a str> {
        let mut stable = self.of_kind(SERVICES).filter(|service| version(service).is_none());
        stable.find_map(|service| service["spec"]["selector"][VERSION_LABEL].as_str())
    }

    pub fn mounts(self, claim: &str) -> bool {
        self.of_kind(DEPLOYMENTS)
            .flat_map(|deployment| json::list(deployment, "/spec/template/spec/volumes"))
            .any(|volume| volume["persistentVolumeClaim"]["claimName"] == claim)
    }

    fn observed(self) -> Value {
        let services: Vec<_> = self.of_kind(DEPLOYMENTS).map(service_status).collect();
        let addresses: BTreeMap<_, _> = self.of_kind(SERVICES).filter_map(address).collect();
        let mut outputs = json!({});
        if let Some(version) = self.live_version() {
            outputs["live_version"] = version.into();
        }
        if !addresses.is_empty() {
            outputs["addresses"] = json!(addresses);
        }
        json!({"services": services, "outputs": outputs})
    }
}

fn service_status(deployment: &Value) -> ServiceStatus {
    ServiceStatus {
        name: api::label(deployment, SERVICE_LABEL).unwrap_or_default().into(),
        version: version(deployment).map(Into::into),
        replicas: json::count(deployment, "/spec/replicas") as u32,
        ready_replicas: json::count(deployment, "/status/readyReplicas") as u32,
    }
}

/// A Compose service's name, and the address of its load balancer.
fn address(service: &Value) -> Option<(&str, &str)> {
    let ingress = service.pointer("/status/loadBalancer/ingress/0")?;
    api::label(service, SERVICE_LABEL).zip(json::text(ingress, "/ip").or(json::text(ingress, "/hostname")))
}

pub fn resource(part: &Value) -> &'static Resource {
    KINDS.into_iter().find(|resource| part["kind"] == resource.kind).expect("a part is of one of the kinds")
}

pub fn title(part: &Value) -> String {
    format!("{} {}", resource(part).kind, api::name(part))
}

pub fn is_same(one: &Value, other: &Value) -> bool {
    one["kind"] == other["kind"] && api::name(one) == api::name(other)
}

pub fn version(part: &Value) -> Option<&str> {
    api::label(part, VERSION_LABEL)
}

/// Claims get no marker, since a later application of the same name takes them up again.
pub fn marked(manifest: &Value, marker: Option<&str>) -> Value {
    let mut manifest = manifest.clone();
    if let Some(marker) = marker.filter(|_| resource(&manifest) != CLAIMS) {
        manifest["metadata"]["annotations"][MARKER_KEY] = marker.into();
    }
    manifest
}

/// `Ready` once every Pod is of the current template and available.
pub fn rollout(deployment: &Value) -> State {
    let count = |pointer| json::count(deployment, pointer);
    let (wanted, updated) = (count("/spec/replicas"), count("/status/updatedReplicas"));
    let is_current = count("/status/observedGeneration") >= count("/metadata/generation");
    let old = count("/status/replicas").saturating_sub(updated);
    let ready = if is_current { count("/status/availableReplicas").saturating_sub(old) } else { 0 };
    if is_current && old == 0 && ready >= wanted {
        return State::Ready;
    }
    let progress = format!("{} has {ready} of {wanted} new Pods ready", title(deployment));
    match api::condition(deployment, "Progressing") {
        Some(condition) if is_current && condition["reason"] == "ProgressDeadlineExceeded" => {
            State::Failed(format!("{progress}, and makes no progress; look at its Pods"))
        }
        _ => State::Settling(progress),
    }
}

/// Whether `live` has all that `manifest` sets. What Kubernetes and others have added does not count.
pub fn covers(manifest: &Value, live: &Value) -> bool {
    match (manifest, live) {
        (Value::Object(members), _) => members.iter().all(|(key, ours)| match key.as_str() {
            "apiVersion" => true,
            "cpu" | "memory" | "storage" | "sizeLimit" => {
                quantity::parse(ours) == quantity::parse(&live[key])
            }
            _ => covers(ours, &live[key]),
        }),
        (Value::Array(ours), Value::Array(theirs)) if ours.iter().all(Value::is_object) => {
            ours.iter().all(|ours| theirs.iter().any(|theirs| covers(ours, theirs)))
        }
        (_, Value::Null) => json::is_blank(manifest) || *manifest == false || *manifest == 0,
        _ => manifest == live,
    }
}
