//! Just enough of a cluster's controllers, scheduler and kubelets. They run when the cluster is looked at.

mod claims;
mod deployments;
mod nodes;
mod pods;

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::eviction::budget_status;
use super::resources::{self, BUDGETS, NAMESPACES, SERVICES};
use super::store::{Key, Store, has_finalizers, is_deleting};
use crate::sandbox::http::Fields;
use crate::sandbox::objects::Cluster;

pub use deployments::deployment_of;

const MANAGER: &str = "kube-controller-manager";

/// What the controllers remember between two looks.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    /// When each step that takes time began, by the object's uid and the step's name.
    began: HashMap<(String, &'static str), Instant>,
    /// What was last copied from each of the cloud's nodes, by name.
    mirrored: BTreeMap<String, Value>,
    /// No step that takes time ends while a `stall` fault holds.
    pub stalled: bool,
}

struct Pass<'a> {
    store: &'a mut Store,
    delay: Duration,
    /// The steps that were under way before this pass. Those that it does not ask about are forgotten.
    earlier: HashMap<(String, &'static str), Instant>,
}

/// Runs every controller until none has anything left to do for now.
pub fn settle(cluster: &mut Cluster, delay: Duration) {
    let store = &mut cluster.kubernetes;
    if store.revision() == 0 {
        bootstrap(store);
    }
    nodes::mirror(store, cluster.nodes.values());
    loop {
        let revision = store.revision();
        let earlier = std::mem::take(&mut store.progress.began);
        let mut pass = Pass { store, delay, earlier };
        pass.finish_deletions();
        pass.run_deployments();
        pass.run_pods();
        pass.run_claims();
        pass.run_load_balancers();
        for (key, budget) in store.snapshot(BUDGETS) {
            let status = budget_status(store, &budget);
            store.edit(&key, |budget| budget["status"] = status);
        }
        if store.revision() == revision {
            return;
        }
    }
}

fn bootstrap(store: &mut Store) {
    for name in ["default", "kube-node-lease", "kube-public", "kube-system"] {
        create(store, &Key::new(NAMESPACES, "", name), &json!({}));
    }
    claims::add_default_class(store);
}

/// As in a real cluster, what the server refuses is simply not there.
fn create(store: &mut Store, key: &Key, object: &Value) {
    if let Err(failure) = store.put(key, object, MANAGER) {
        tracing::debug!(%key, reason = failure.message, "a sandbox controller could not create an object");
    }
}

impl Pass<'_> {
    /// Whether a step has taken its time. It begins when this is first asked.
    fn has_waited(&mut self, object: &Value, step: &'static str) -> bool {
        let id = (object["metadata"]["uid"].text().to_owned(), step);
        let began = self.earlier.remove(&id).unwrap_or_else(Instant::now);
        self.store.progress.began.insert(id, began);
        !self.store.progress.stalled && began.elapsed() >= self.delay
    }

    fn finish_deletions(&mut self) {
        for resource in resources::ALL {
            let deleting: Vec<Value> =
                self.store.all(resource).filter(|each| is_deleting(each)).cloned().collect();
            for object in deleting {
                let key = Key::of(resource, &object);
                let is_empty = resource.kind != NAMESPACES.kind || self.empty_namespace(&key.name);
                if self.has_waited(&object, "delete") && is_empty && !has_finalizers(&object) {
                    self.store.remove(&key);
                }
            }
        }
    }

    /// Deletes what a namespace holds, and tells whether it held nothing.
    fn empty_namespace(&mut self, namespace: &str) -> bool {
        let keys =
            |resource| self.store.within(resource, namespace).map(move |object| Key::of(resource, object));
        let content: Vec<Key> = resources::ALL.into_iter().flat_map(keys).collect();
        content.iter().for_each(|key| self.store.delete(key));
        content.is_empty()
    }

    fn run_load_balancers(&mut self) {
        for (key, service) in self.store.snapshot(SERVICES) {
            if service["spec"]["type"] != "LoadBalancer" {
                self.store.edit(&key, |service| service["status"]["loadBalancer"] = json!({}));
            } else if self.has_waited(&service, "balance") {
                // From a range that is reserved for documentation.
                let host = service["spec"]["clusterIP"].text().rsplit('.').next().unwrap_or_default();
                let balancer = json!({"ingress": [{"ip": format!("203.0.113.{host}")}]});
                self.store.edit(&key, |service| service["status"]["loadBalancer"] = balancer);
            }
        }
    }
}
