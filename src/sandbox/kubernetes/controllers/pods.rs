//! Puts Pods on nodes and starts them.

use serde_json::{Value, json};

use super::Pass;
use super::claims::claims_of;
use crate::sandbox::http::Fields;
use crate::sandbox::kubernetes::resources::{CLAIMS, NODES, PODS};
use crate::sandbox::kubernetes::selector::Selector;
use crate::sandbox::kubernetes::store::{Key, is_deleting, is_ready};

impl Pass<'_> {
    pub(super) fn run_pods(&mut self) {
        let is_pending = |pod: &&Value| pod["status"]["phase"] == "Pending" && !is_deleting(pod);
        let pending: Vec<Value> = self.store.all(PODS).filter(is_pending).cloned().collect();
        for pod in pending {
            let key = Key::of(PODS, &pod);
            if pod["spec"]["nodeName"].is_null() {
                self.schedule(&key, &pod);
            } else if self.has_waited(&pod, "start") && self.has_its_volumes(&pod) {
                self.store.edit(&key, |pod| pod["status"] = started(pod));
            }
        }
    }

    /// Picks the node with the fewest Pods among those that will have it.
    fn schedule(&mut self, key: &Key, pod: &Value) {
        let load =
            |name: &&Value| self.store.all(PODS).filter(|pod| pod["spec"]["nodeName"] == **name).count();
        let suitable = self.store.all(NODES).filter(|node| suits(node, pod));
        let chosen = suitable.map(|node| &node["metadata"]["name"]).min_by_key(load).cloned();
        let message = format!("0/{} nodes are available.", self.store.all(NODES).count());
        self.store.edit(key, |pod| match chosen {
            Some(node) => {
                pod["spec"]["nodeName"] = node;
                pod["status"]["conditions"] = json!([{"type": "PodScheduled", "status": "True"}]);
            }
            None => {
                pod["status"]["conditions"] = json!([{
                    "type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": message,
                }]);
            }
        });
    }

    fn has_its_volumes(&self, pod: &Value) -> bool {
        let namespace = pod["metadata"]["namespace"].text();
        let claim = |name| self.store.get(&Key::new(CLAIMS, namespace, name));
        claims_of(pod).all(|name| claim(name).is_some_and(|claim| claim["status"]["phase"] == "Bound"))
    }
}

fn suits(node: &Value, pod: &Value) -> bool {
    let is_tolerated = |taint: &Value| {
        taint["effect"] == "PreferNoSchedule"
            || pod["spec"]["tolerations"].items().iter().any(|toleration| tolerates(toleration, taint))
    };
    is_ready(node)
        && !node["spec"]["unschedulable"].is_true()
        && node["spec"]["taints"].items().iter().all(is_tolerated)
        && Selector::of(&json!({"matchLabels": pod["spec"]["nodeSelector"]})).matches_labels(node)
}

fn tolerates(toleration: &Value, taint: &Value) -> bool {
    let covers = |name: &str| toleration[name].text().is_empty() || toleration[name] == taint[name];
    let takes_value =
        toleration["operator"] == "Exists" || toleration["value"].text() == taint["value"].text();
    covers("key") && covers("effect") && takes_value
}

/// The status once the kubelet has tried. An image with `broken` in its name cannot be pulled.
fn started(pod: &Value) -> Value {
    let report = |container: &Value| {
        let image = container["image"].text();
        let runs = !image.contains("broken");
        let state = if runs {
            json!({"running": {}})
        } else {
            let message = format!("Back-off pulling image {image:?}");
            json!({"waiting": {"reason": "ImagePullBackOff", "message": message}})
        };
        json!({
            "name": container["name"], "image": image, "imageID": "",
            "ready": runs, "restartCount": 0, "state": state,
        })
    };
    let containers: Vec<Value> = pod["spec"]["containers"].items().iter().map(report).collect();
    let all_run = containers.iter().all(|container| container["ready"].is_true());
    let (phase, ready) = if all_run { ("Running", "True") } else { ("Pending", "False") };
    json!({
        "phase": phase,
        "conditions": [{"type": "PodScheduled", "status": "True"}, {"type": "Ready", "status": ready}],
        "containerStatuses": containers,
    })
}
