//! What the API server adds to an object, and what it refuses.

use std::net::Ipv4Addr;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use regex::Regex;
use serde_json::{Value, json};

use super::failure::{Failure, Result};
use super::resources::{NAMESPACES, STORAGE_CLASSES};
use super::selector::Selector;
use super::store::{Key, Store, is_deleting};
use crate::sandbox::http::Fields;

pub const CLAIM_PROTECTION: &str = "kubernetes.io/pvc-protection";
pub const DEFAULT_CLASS: &str = "storageclass.kubernetes.io/is-default-class";

const DNS_LABEL: &str = "[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?";
const WORD: &str = "[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?";
static LABEL_NAME: LazyLock<Regex> = LazyLock::new(|| whole(DNS_LABEL));
static DNS_NAME: LazyLock<Regex> = LazyLock::new(|| whole("[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?"));
static QUALIFIED: LazyLock<Regex> =
    LazyLock::new(|| whole(&format!(r"({DNS_LABEL}(\.{DNS_LABEL})*/)?{WORD}")));
static LABEL_VALUE: LazyLock<Regex> = LazyLock::new(|| whole(&format!("({WORD})?")));

fn whole(pattern: &str) -> Regex {
    Regex::new(&format!("^{pattern}$")).expect("the pattern is valid")
}

/// Checks types, drops unknown fields, and holds the object to the place that it was sent to.
pub fn decode(key: &Key, given: &Value) -> Result<Value> {
    let kind = key.resource.kind;
    let mut object = (key.resource.decode)(given).map_err(|error| {
        Failure::bad_request(format!("{kind} in version \"v1\" cannot be handled as a {kind}: {error}"))
    })?;
    let metadata = &mut object["metadata"];
    let namespace = key.resource.namespaced.then_some(("namespace", &key.namespace));
    for (field, expected) in namespace.into_iter().chain([("name", &key.name)]) {
        if metadata[field].or(expected.as_str()) != *expected {
            return Err(Failure::bad_request(format!(
                "the {field} of the object does not match the request"
            )));
        }
        metadata[field] = expected.as_str().into();
    }
    if let Some(members) = metadata.as_object_mut() {
        members.remove("managedFields");
        members.retain(|_, member| *member != json!({}) && *member != json!([]));
    }
    Ok(object)
}

/// Fills in defaults, then validates. `old` is what the object replaces.
pub fn admit(store: &Store, key: &Key, old: Option<&Value>, object: &mut Value) -> Result {
    if old.is_none() && key.resource.namespaced {
        let namespace = store.require(&Key::new(NAMESPACES, "", &key.namespace))?;
        if is_deleting(namespace) {
            let why = format!(
                "unable to create new content in namespace {} because it is being terminated",
                key.namespace
            );
            return Err(Failure::forbidden(key, &why));
        }
    }
    let admission = Admission { store, key, old };
    admission.metadata(&object["metadata"])?;
    match key.resource.kind {
        "Namespace" => {
            object["metadata"]["labels"]["kubernetes.io/metadata.name"] = key.name.as_str().into();
            fill(object, json!({"spec": {"finalizers": ["kubernetes"]}, "status": {"phase": "Active"}}));
        }
        "PersistentVolumeClaim" => admission.claim(object)?,
        "Service" => admission.service(object)?,
        "Deployment" => admission.deployment(object)?,
        "Pod" => {
            fill(object, json!({"status": {"phase": "Pending"}}));
            admission.pod_spec(&mut object["spec"], "spec")?;
        }
        "Secret" => secret(object),
        "Node" => fill(object, json!({"spec": {}})),
        "StorageClass" => fill(object, json!({"reclaimPolicy": "Delete", "volumeBindingMode": "Immediate"})),
        _ => {}
    }
    Ok(())
}

struct Admission<'a> {
    store: &'a Store,
    key: &'a Key,
    old: Option<&'a Value>,
}

impl Admission<'_> {
    fn check(&self, holds: bool, field: &str, why: &str) -> Result {
        if holds { Ok(()) } else { Err(Failure::invalid(self.key, field, why)) }
    }

    fn is_unchanged(&self, object: &Value, pointer: &str) -> bool {
        self.old.is_none_or(|old| old.pointer(pointer) == object.pointer(pointer))
    }

    fn metadata(&self, metadata: &Value) -> Result {
        let conforms = |rule: &Regex, field: &str, text: &str| {
            let why = format!("Invalid value: {text:?}: regex used for validation is '{rule}'");
            self.check(rule.is_match(text), field, &why)
        };
        let is_label = matches!(self.key.resource.kind, "Namespace" | "Service");
        conforms(if is_label { &LABEL_NAME } else { &DNS_NAME }, "metadata.name", &self.key.name)?;
        for (key, value) in metadata["labels"].as_object().into_iter().flatten() {
            conforms(&QUALIFIED, "metadata.labels", key)?;
            conforms(&LABEL_VALUE, "metadata.labels", value.text())?;
        }
        let mut annotations = metadata["annotations"].as_object().into_iter().flatten();
        annotations.try_for_each(|(key, _)| conforms(&QUALIFIED, "metadata.annotations", &key.to_lowercase()))
    }

    fn claim(&self, claim: &mut Value) -> Result {
        fill(claim, json!({"spec": {"volumeMode": "Filesystem"}, "status": {"phase": "Pending"}}));
        let has_mode = !claim["spec"]["accessModes"].items().is_empty();
        self.check(has_mode, "spec.accessModes", "Required value: at least 1 access mode is required")?;
        let size = requested_bytes(claim);
        self.check(size > 0, "spec.resources[storage]", "Required value")?;
        let request = &mut claim["spec"]["resources"]["requests"]["storage"];
        if request.text().ends_with('i') {
            *request = binary_quantity(size).into();
        }
        if let Some(old) = self.old {
            return self.claim_update(old, claim);
        }
        let mut finalizers = claim["metadata"]["finalizers"].strings();
        finalizers.retain(|finalizer| finalizer != CLAIM_PROTECTION);
        finalizers.push(CLAIM_PROTECTION.to_owned());
        claim["metadata"]["finalizers"] = finalizers.into();
        let is_default = |class: &&Value| class["metadata"]["annotations"][DEFAULT_CLASS] == "true";
        if let Some(class) = self.store.all(STORAGE_CLASSES).find(is_default) {
            fill(claim, json!({"spec": {"storageClassName": class["metadata"]["name"]}}));
        }
        Ok(())
    }

    fn claim_update(&self, old: &Value, claim: &Value) -> Result {
        let is_bound = old["status"]["phase"] == "Bound";
        if requested_bytes(claim) > requested_bytes(old) {
            let why = "only dynamically provisioned pvc can be resized and the storageclass that provisions \
                       the pvc must support resize";
            let class =
                self.store.get(&Key::new(STORAGE_CLASSES, "", old["spec"]["storageClassName"].text()));
            if is_bound && !class.is_some_and(|class| class["allowVolumeExpansion"].is_true()) {
                return Err(Failure::forbidden(self.key, why));
            }
        }
        let mut permitted = old["spec"].clone();
        if is_bound {
            permitted["resources"]["requests"] = claim["spec"]["resources"]["requests"].clone();
        }
        let why = "Forbidden: spec is immutable after creation except resources.requests and \
                   volumeAttributesClassName for bound claims";
        self.check(permitted == claim["spec"], "spec", why)?;
        let why = "Forbidden: field can not be less than status.capacity";
        self.check(requested_bytes(claim) >= requested_bytes(old), "spec.resources.requests.storage", why)
    }

    fn service(&self, service: &mut Value) -> Result {
        let fresh = Ipv4Addr::from_bits(Ipv4Addr::new(10, 96, 0, 1).to_bits() + self.store.revision() as u32);
        let address = self.old.map_or(json!(fresh), |old| old["spec"]["clusterIP"].clone());
        let spec = json!({"type": "ClusterIP", "sessionAffinity": "None", "clusterIP": address});
        fill(service, json!({"spec": spec, "status": {"loadBalancer": {}}}));
        for port in items_mut(&mut service["spec"], "ports") {
            fill(port, json!({"protocol": "TCP", "targetPort": port["port"]}));
        }
        let spec = &service["spec"];
        let is_headless = spec["clusterIP"] == "None";
        self.check(is_headless || !spec["ports"].items().is_empty(), "spec.ports", "Required value")?;
        let why = "Invalid value: may not change once set";
        self.check(self.is_unchanged(service, "/spec/clusterIP"), "spec.clusterIPs[0]", why)
    }

    fn deployment(&self, deployment: &mut Value) -> Result {
        let spec = &mut deployment["spec"];
        fill(spec, json!({"replicas": 1, "revisionHistoryLimit": 10, "progressDeadlineSeconds": 600}));
        let strategy = &mut spec["strategy"];
        fill(strategy, json!({"type": "RollingUpdate"}));
        if strategy["type"] == "RollingUpdate" {
            fill(strategy, json!({"rollingUpdate": {"maxSurge": "25%", "maxUnavailable": "25%"}}));
        } else {
            let why = "Forbidden: may not be specified when strategy `type` is 'Recreate'";
            self.check(strategy.get("rollingUpdate").is_none(), "spec.strategy.rollingUpdate", why)?;
        }
        let why = "Invalid value: must be greater than or equal to 0";
        self.check(spec["replicas"].is_u64(), "spec.replicas", why)?;
        self.check(spec["selector"].or(json!({})) != json!({}), "spec.selector", "Required value")?;
        let selects_own_pods = Selector::of(&spec["selector"]).matches_labels(&spec["template"]);
        let why = "Invalid value: `selector` does not match template `labels`";
        self.check(selects_own_pods, "spec.template.metadata.labels", why)?;
        self.pod_spec(&mut spec["template"]["spec"], "spec.template.spec")?;
        fill(deployment, json!({"status": {}}));
        let why = "Invalid value: field is immutable";
        self.check(self.is_unchanged(deployment, "/spec/selector"), "spec.selector", why)
    }

    fn pod_spec(&self, spec: &mut Value, path: &str) -> Result {
        self.check(!spec["containers"].items().is_empty(), &format!("{path}.containers"), "Required value")?;
        fill(spec, json!({"restartPolicy": "Always", "dnsPolicy": "ClusterFirst"}));
        fill(spec, json!({"terminationGracePeriodSeconds": 30}));
        for (index, container) in items_mut(spec, "containers").enumerate() {
            let image = container["image"].text();
            self.check(!image.is_empty(), &format!("{path}.containers[{index}].image"), "Required value")?;
            let is_latest = image.ends_with(":latest") || !image.contains(':');
            let policy = if is_latest { "Always" } else { "IfNotPresent" };
            let defaults =
                json!({"imagePullPolicy": policy, "terminationMessagePath": "/dev/termination-log"});
            fill(container, defaults);
            items_mut(container, "ports").for_each(|port| fill(port, json!({"protocol": "TCP"})));
        }
        Ok(())
    }
}

fn secret(secret: &mut Value) {
    let plain = secret.as_object_mut().and_then(|members| members.remove("stringData")).unwrap_or_default();
    for (key, value) in plain.as_object().into_iter().flatten() {
        secret["data"][key] = BASE64_STANDARD.encode(value.text()).into();
    }
    fill(secret, json!({"type": "Opaque"}));
}

/// Sets whatever `defaults` has and `value` lacks.
fn fill(value: &mut Value, defaults: Value) {
    match defaults {
        _ if value.is_null() => *value = defaults,
        Value::Object(members) => {
            members.into_iter().for_each(|(name, default)| fill(&mut value[name], default))
        }
        _ => {}
    }
}

fn items_mut<'a>(object: &'a mut Value, name: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    object.get_mut(name).and_then(Value::as_array_mut).into_iter().flatten()
}

const BINARY_UNITS: [&str; 6] = ["", "Ki", "Mi", "Gi", "Ti", "Pi"];
const DECIMAL_UNITS: [&str; 6] = ["", "k", "M", "G", "T", "P"];

/// Zero if the claim has no readable request.
fn requested_bytes(claim: &Value) -> u64 {
    let quantity = claim["spec"]["resources"]["requests"]["storage"].text();
    let (amount, unit) = quantity.split_at(quantity.find(char::is_alphabetic).unwrap_or(quantity.len()));
    let factor =
        |units: [&str; 6], base: f64| Some(base.powi(units.iter().position(|each| *each == unit)? as i32));
    let factor = factor(BINARY_UNITS, 1024.0).or(factor(DECIMAL_UNITS, 1000.0)).unwrap_or(0.0);
    (amount.parse().unwrap_or(0.0) * factor).ceil() as u64
}

/// The server respells a size in the largest unit that fits: `1024Gi` reads back as `1Ti`.
fn binary_quantity(bytes: u64) -> String {
    let steps = (bytes.trailing_zeros() as usize / 10).min(BINARY_UNITS.len() - 1);
    format!("{}{}", bytes >> (10 * steps), BINARY_UNITS[steps])
}
