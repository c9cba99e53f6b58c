//! Renders a project that has passed every check.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::pod::{self, Pod, Surroundings};
use super::project::Project;
use super::service::Service;
use super::volumes::Volume;
use super::{APPLICATION_LABEL, Input, MANAGED_BY, Manifests, Refusal, SERVICE_LABEL, VERSION_LABEL, values};

const SECRET_DIGEST: &str = "fleetwright/secret-digest";
const SHARES_A_NODE: &str = "fleetwright/shares-a-node";

pub fn manifests(input: &Input, project: &Project, warnings: Vec<Refusal>) -> Manifests {
    let application = Application { input, project };
    let claim_names: BTreeMap<_, _> = project
        .volumes
        .iter()
        .map(|(name, volume)| (name.as_str(), application.claim_name(name, volume)))
        .collect();
    let secret_name = application.versioned_name(&[input.name, "secrets"]);
    let surroundings =
        Surroundings { secret_name: &secret_name, claim_names: &claim_names, always_pull: input.always_pull };

    let (mut deployments, mut previews, mut services) = (Vec::new(), Vec::new(), Vec::new());
    let mut secrets = BTreeMap::new();
    for service in &project.services {
        let pod = pod::render(service, &surroundings);
        deployments.push(application.deployment(service, &pod));
        secrets.extend(pod.secrets);
        previews.extend(application.preview(service));
        services.push(application.internal_service(service));
        services.extend(application.published_service(service));
    }
    let own_volumes = project.volumes.iter().filter(|(_, volume)| !volume.external);
    let claims =
        own_volumes.map(|(name, volume)| application.claim(&claim_names[name.as_str()], volume)).collect();
    let secret = (!secrets.is_empty()).then(|| application.secret(&secret_name, &secrets));
    Manifests { claims, secret, deployments, previews, services, warnings }
}

struct Application<'a> {
    input: &'a Input<'a>,
    project: &'a Project,
}

impl Application<'_> {
    fn deployment(&self, service: &Service, pod: &Pod) -> Value {
        let labels = self.labels(Some(service), self.input.version);
        let mut template = json!({
            "metadata": {"labels": labels, "annotations": service.annotations},
            "spec": pod.spec,
        });
        if !pod.secrets.is_empty() {
            let keyed = json!([self.input.digest_key, pod.secrets]).to_string();
            template["metadata"]["annotations"][SECRET_DIGEST] = digest(&keyed)[..16].into();
        }
        if self.project.shares_a_node(service) {
            self.keep_on_one_node(&mut template);
        }
        // An old and a new Pod must never use a disk at once. The rolling settings are spelt out because
        // server-side apply can switch to `Recreate` only if it owns them, and so can remove them.
        let holds_a_disk = self.project.single_node_volumes(service).next().is_some();
        let strategy = if holds_a_disk {
            json!({"type": "Recreate"})
        } else {
            json!({"type": "RollingUpdate", "rollingUpdate": {"maxSurge": "25%", "maxUnavailable": 0}})
        };
        let name = self.versioned_name(&[self.input.name, &service.name]);
        tidy(json!({
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": self.metadata(&name, labels, None),
            "spec": {
                "replicas": service.resources.replicas(),
                "selector": {"matchLabels": self.labels(Some(service), self.own_version())},
                "strategy": strategy,
                "template": template,
            },
        }))
    }

    fn keep_on_one_node(&self, template: &mut Value) {
        template["metadata"]["labels"][SHARES_A_NODE] = self.input.name.into();
        let together = json!({
            "labelSelector": {"matchLabels": {SHARES_A_NODE: self.input.name}},
            "topologyKey": "kubernetes.io/hostname",
        });
        template["spec"]["affinity"] =
            json!({"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [together]}});
    }

    fn internal_service(&self, service: &Service) -> Value {
        let metadata = self.metadata(&service.name, self.labels(Some(service), None), None);
        headless_service(service, metadata, self.labels(Some(service), self.live_version()))
    }

    fn preview(&self, service: &Service) -> Option<Value> {
        let labels = self.labels(Some(service), Some(self.own_version()?));
        let metadata = self.metadata(&self.versioned_name(&[&service.name]), labels.clone(), None);
        Some(headless_service(service, metadata, labels))
    }

    fn published_service(&self, service: &Service) -> Option<Value> {
        if service.ports.published.is_empty() {
            return None;
        }
        let mut ports = Vec::new();
        for (&(port, protocol), target) in &service.ports.published {
            let mut entry = service_port(port, protocol, target.port);
            entry["appProtocol"] = json!(target.app_protocol);
            ports.push(entry);
        }
        let name = object_name(&[&service.name, "published"]);
        let labels = self.labels(Some(service), None);
        Some(tidy(json!({
            "apiVersion": "v1",
            "kind": "Service",
            "metadata": self.metadata(&name, labels, Some(&service.service_annotations)),
            "spec": {
                "type": service.service_type.unwrap_or("LoadBalancer"),
                "selector": self.labels(Some(service), self.live_version()),
                "ports": ports,
            },
        })))
    }

    fn claim(&self, name: &str, volume: &Volume) -> Value {
        let size = values::memory_quantity(u64::from(volume.size_gib) << 30);
        tidy(json!({
            "apiVersion": "v1",
            "kind": "PersistentVolumeClaim",
            "metadata": self.metadata(name, self.labels(None, None), Some(&volume.annotations)),
            "spec": {
                "accessModes": [volume.access_mode],
                "storageClassName": volume.storage_class,
                "resources": {"requests": {"storage": size}},
            },
        }))
    }

    /// With `data`, since server-side apply cannot remove a key that was given as `stringData`.
    fn secret(&self, name: &str, secrets: &BTreeMap<String, String>) -> Value {
        let data: Value =
            secrets.iter().map(|(key, value)| (key.clone(), BASE64_STANDARD.encode(value))).collect();
        tidy(json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": self.metadata(name, self.labels(None, self.input.version), None),
            "type": "Opaque",
            "data": data,
        }))
    }

    fn metadata(&self, name: &str, labels: Value, annotations: Option<&BTreeMap<String, String>>) -> Value {
        json!({"name": name, "namespace": self.input.namespace, "labels": labels, "annotations": annotations})
    }

    fn labels(&self, service: Option<&Service>, version: Option<&str>) -> Value {
        json!({
            MANAGED_BY.0: MANAGED_BY.1,
            APPLICATION_LABEL: self.input.name,
            SERVICE_LABEL: service.map(|service| &service.name),
            VERSION_LABEL: version,
        })
    }

    /// The version that sets these objects apart from others, which only blue-green has.
    fn own_version(&self) -> Option<&str> {
        self.input.version.filter(|_| self.input.blue_green)
    }

    fn live_version(&self) -> Option<&str> {
        self.own_version().map(|own| self.input.live_version.unwrap_or(own))
    }

    fn versioned_name(&self, parts: &[&str]) -> String {
        object_name(&[parts, self.own_version().as_slice()].concat())
    }

    fn claim_name(&self, name: &str, volume: &Volume) -> String {
        volume.claim_name.clone().unwrap_or_else(|| object_name(&[self.input.name, name]))
    }
}

/// Its name resolves to the Pods themselves, so every port is reachable, declared or not, as in Compose.
fn headless_service(service: &Service, metadata: Value, selector: Value) -> Value {
    let ports: Value =
        service.ports.container.iter().map(|&(port, protocol)| service_port(port, protocol, port)).collect();
    tidy(json!({
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": metadata,
        "spec": {"clusterIP": "None", "selector": selector, "ports": ports},
    }))
}

fn service_port(port: u16, protocol: &str, target: u16) -> Value {
    let name = format!("{}-{port}", protocol.to_lowercase());
    json!({"name": name, "port": port, "protocol": protocol, "targetPort": target})
}

/// Joins parts into a DNS label. One that had to be altered ends in a digest, so `1.0` and `1_0` stay apart.
fn object_name(parts: &[&str]) -> String {
    let joined = parts.join("-");
    if values::is_dns_label(&joined) {
        return joined;
    }
    let simplify = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' };
    let stem: String = joined.chars().take(54).map(simplify).collect();
    format!("{}-{}", stem.trim_end_matches('-'), &digest(&joined)[..8])
}

fn digest(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

/// Drops what is null or empty, so that we own no field that we have nothing to say about.
fn tidy(value: Value) -> Value {
    let says_nothing = |value: &Value| match value {
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        other => other.is_null(),
    };
    match value {
        Value::Array(items) => items.into_iter().map(tidy).collect(),
        Value::Object(fields) => fields
            .into_iter()
            .map(|(key, value)| (key, tidy(value)))
            .filter(|(key, value)| key == "emptyDir" || !says_nothing(value))
            .collect(),
        scalar => scalar,
    }
}
