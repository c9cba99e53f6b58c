//! Gives each Deployment its Pods. They name a ReplicaSet as their owner, though none is kept.

use serde_json::{Value, json};

use super::{Pass, create};
use crate::sandbox::http::Fields;
use crate::sandbox::ids;
use crate::sandbox::keys::sha256_hex;
use crate::sandbox::kubernetes::resources::{DEPLOYMENTS, PODS};
use crate::sandbox::kubernetes::store::{Key, Store, is_deleting, is_finished, is_ready};

const TEMPLATE_HASH: &str = "pod-template-hash";
/// Keeps a slip in `replicas` from filling the sandbox's memory.
const MAX_PODS: usize = 500;

/// The name of the Deployment that made a Pod, and its uid.
fn maker(pod: &Value) -> Option<(&str, &Value)> {
    let owner = &pod["metadata"]["ownerReferences"][0];
    let hash = pod["metadata"]["labels"][TEMPLATE_HASH].as_str()?;
    Some((owner["name"].text().strip_suffix(hash)?.strip_suffix('-')?, &owner["uid"]))
}

pub fn deployment_of<'a>(store: &'a Store, pod: &Value) -> Option<&'a Value> {
    let (name, uid) = maker(pod)?;
    let deployment = store.get(&Key::new(DEPLOYMENTS, pod["metadata"]["namespace"].text(), name))?;
    (deployment["metadata"]["uid"] == *uid).then_some(deployment)
}

impl Pass<'_> {
    pub(super) fn run_deployments(&mut self) {
        let pods = self.store.snapshot(PODS);
        for (key, pod) in &pods {
            if maker(pod).is_some() && deployment_of(self.store, pod).is_none() {
                self.store.delete(key);
            }
        }
        for (key, deployment) in self.store.snapshot(DEPLOYMENTS) {
            let is_own =
                |pod: &&Value| maker(pod).is_some_and(|(_, uid)| *uid == deployment["metadata"]["uid"]);
            let rollout = Rollout::new(&deployment, pods.iter().map(|(_, pod)| pod).filter(is_own).collect());
            rollout.surplus().for_each(|pod| self.store.delete(&Key::of(PODS, pod)));
            for _ in 0..rollout.missing() {
                let name = format!("{}-{}", rollout.replica_set(), ids::alphanumeric(5));
                create(self.store, &Key::new(PODS, &key.namespace, &name), &rollout.new_pod());
            }
            self.store.edit(&key, |deployment| deployment["status"] = rollout.status());
        }
    }
}

struct Rollout<'a> {
    deployment: &'a Value,
    replicas: usize,
    hash: String,
    /// The Pods of the current template, and those of earlier ones, each with the ready ones first.
    new: Vec<&'a Value>,
    old: Vec<&'a Value>,
    /// Whether a Pod of an earlier template is still there, even if it is stopping.
    old_remains: bool,
}

impl<'a> Rollout<'a> {
    fn new(deployment: &'a Value, mut pods: Vec<&'a Value>) -> Self {
        let hash = sha256_hex(&deployment["spec"]["template"].to_string())[..10].to_owned();
        let is_new = |pod: &&Value| pod["metadata"]["labels"][TEMPLATE_HASH] == hash;
        let old_remains = !pods.iter().all(is_new);
        pods.retain(|pod| !is_deleting(pod) && !is_finished(pod));
        pods.sort_by_key(|pod| !is_ready(pod));
        let (new, old) = pods.into_iter().partition(is_new);
        let replicas = deployment["spec"]["replicas"].as_u64().unwrap_or(0) as usize;
        Self { deployment, replicas, hash, new, old, old_remains }
    }

    fn recreates(&self) -> bool {
        self.deployment["spec"]["strategy"]["type"] == "Recreate"
    }

    /// In a rolling update, an old Pod goes only when a new one is ready to take its place.
    fn surplus(&self) -> impl Iterator<Item = &&'a Value> {
        let still_needed =
            if self.recreates() { 0 } else { self.replicas.saturating_sub(count_ready(&self.new)) };
        self.new.iter().skip(self.replicas).chain(self.old.iter().skip(still_needed))
    }

    fn missing(&self) -> usize {
        let must_wait = is_deleting(self.deployment) || (self.recreates() && self.old_remains);
        if must_wait { 0 } else { self.replicas.min(MAX_PODS).saturating_sub(self.new.len()) }
    }

    fn replica_set(&self) -> String {
        format!("{}-{}", self.deployment["metadata"]["name"].text(), self.hash)
    }

    fn new_pod(&self) -> Value {
        let mut pod = self.deployment["spec"]["template"].clone();
        pod["metadata"]["labels"][TEMPLATE_HASH] = self.hash.as_str().into();
        pod["metadata"]["ownerReferences"] = json!([{
            "apiVersion": "apps/v1", "kind": "ReplicaSet", "name": self.replica_set(),
            "uid": self.deployment["metadata"]["uid"], "controller": true, "blockOwnerDeletion": true,
        }]);
        pod
    }

    fn status(&self) -> Value {
        let ready = count_ready(&self.new) + count_ready(&self.old);
        let is_done = self.old.is_empty() && ready >= self.replicas;
        let progress = if is_done { "NewReplicaSetAvailable" } else { "ReplicaSetUpdated" };
        let (available, reason) = if ready >= self.replicas {
            ("True", "MinimumReplicasAvailable")
        } else {
            ("False", "MinimumReplicasUnavailable")
        };
        let mut status = json!({
            "observedGeneration": self.deployment["metadata"]["generation"],
            "conditions": [
                {"type": "Available", "status": available, "reason": reason},
                {"type": "Progressing", "status": "True", "reason": progress},
            ],
        });
        let total = self.new.len() + self.old.len();
        let counts = [
            ("replicas", total),
            ("updatedReplicas", self.new.len()),
            ("readyReplicas", ready),
            ("availableReplicas", ready),
            ("unavailableReplicas", total.max(self.replicas) - ready),
        ];
        // Kubernetes leaves a zero out.
        for (name, count) in counts.into_iter().filter(|(_, count)| *count > 0) {
            status[name] = count.into();
        }
        status
    }
}

fn count_ready(pods: &[&Value]) -> usize {
    pods.iter().filter(|pod| is_ready(pod)).count()
}
