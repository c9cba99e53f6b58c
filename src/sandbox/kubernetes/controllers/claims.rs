//! Binds, grows and releases volume claims.

use serde_json::{Value, json};

use super::{Pass, create};
use crate::sandbox::http::Fields;
use crate::sandbox::kubernetes::admission::{CLAIM_PROTECTION, DEFAULT_CLASS};
use crate::sandbox::kubernetes::resources::{CLAIMS, PODS, STORAGE_CLASSES};
use crate::sandbox::kubernetes::store::{Key, Store, is_deleting, is_finished};

const WAITS: &str = "WaitForFirstConsumer";

pub fn add_default_class(store: &mut Store) {
    let mut class = class_named("standard");
    class["metadata"] = json!({"annotations": {DEFAULT_CLASS: "true"}});
    create(store, &Key::new(STORAGE_CLASSES, "", "standard"), &class);
}

/// On CCE and ACK, the classes that wait for a consumer have `topology` in their names.
fn class_named(name: &str) -> Value {
    let mode = if name.contains("topology") { WAITS } else { "Immediate" };
    json!({"provisioner": "sandbox", "allowVolumeExpansion": true, "volumeBindingMode": mode})
}

pub fn claims_of(pod: &Value) -> impl Iterator<Item = &str> {
    pod["spec"]["volumes"]
        .items()
        .iter()
        .filter_map(|volume| volume["persistentVolumeClaim"]["claimName"].as_str())
}

impl Pass<'_> {
    pub(super) fn run_claims(&mut self) {
        for (key, claim) in self.store.snapshot(CLAIMS) {
            let is_up_to_size = claim["status"]["capacity"] == claim["spec"]["resources"]["requests"];
            if is_deleting(&claim) {
                self.release(&key);
            } else if !is_up_to_size
                && self.can_provision(&key, &claim)
                && self.has_waited(&claim, "provision")
            {
                self.store.edit(&key, provision);
            }
        }
    }

    /// Any class exists once a claim names it, unless its name says `missing`.
    fn can_provision(&mut self, key: &Key, claim: &Value) -> bool {
        let class = Key::new(STORAGE_CLASSES, "", claim["spec"]["storageClassName"].text());
        if self.store.get(&class).is_none() && !class.name.contains("missing") {
            create(self.store, &class, &class_named(&class.name));
        }
        let Some(class) = self.store.get(&class) else { return false };
        class["volumeBindingMode"] != WAITS || claim["status"]["phase"] == "Bound" || self.is_in_use(key)
    }

    fn is_in_use(&self, claim: &Key) -> bool {
        let mut pods = self.store.within(PODS, &claim.namespace);
        pods.any(|pod| {
            !pod["spec"]["nodeName"].is_null()
                && !is_finished(pod)
                && claims_of(pod).any(|name| name == claim.name)
        })
    }

    fn release(&mut self, key: &Key) {
        if !self.is_in_use(key) {
            self.store.edit(key, |claim| {
                let mut finalizers = claim["metadata"]["finalizers"].strings();
                finalizers.retain(|finalizer| finalizer != CLAIM_PROTECTION);
                claim["metadata"]["finalizers"] = finalizers.into();
            });
        }
    }
}

fn provision(claim: &mut Value) {
    claim["spec"]["volumeName"] = format!("pvc-{}", claim["metadata"]["uid"].text()).into();
    claim["metadata"]["annotations"]["pv.kubernetes.io/bind-completed"] = "yes".into();
    let (modes, size) = (&claim["spec"]["accessModes"], &claim["spec"]["resources"]["requests"]);
    claim["status"] = json!({"phase": "Bound", "accessModes": modes, "capacity": size});
}
