//! Keeps a Node for each of the cloud's nodes, as its kubelet would.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::sandbox::kubernetes::resources::{NODES, PODS, git_version};
use crate::sandbox::kubernetes::store::{Key, Store};
use crate::sandbox::objects::Node;

pub fn mirror<'a>(store: &mut Store, nodes: impl Iterator<Item = &'a Node>) {
    let mut earlier = std::mem::take(&mut store.progress.mirrored);
    let mut mirrored = BTreeMap::new();
    for node in nodes {
        let before = earlier.remove(&node.name);
        // A machine registers only once it is up.
        if before.is_none() && !node.ready {
            continue;
        }
        let (key, described) = (Key::new(NODES, "", &node.name), describe(node));
        if before.as_ref() != Some(&described) || store.get(&key).is_none() {
            register(store, &key, &described);
        }
        mirrored.insert(node.name.clone(), described);
    }
    store.progress.mirrored = mirrored;
    earlier.keys().for_each(|vanished| remove(store, vanished));
}

/// By server-side apply, so that a cordon and other people's labels stay.
fn register(store: &mut Store, key: &Key, described: &Value) {
    match store.apply(key, described, "kubelet", true) {
        Ok(()) => store.edit(key, |node| node["status"] = described["status"].clone()),
        Err(failure) => tracing::warn!(%key, reason = failure.message, "a sandbox node cannot register"),
    }
}

fn remove(store: &mut Store, name: &str) {
    store.remove(&Key::new(NODES, "", name));
    for (key, _) in store.snapshot(PODS).iter().filter(|(_, pod)| pod["spec"]["nodeName"] == name) {
        store.remove(key);
    }
}

fn describe(node: &Node) -> Value {
    let mut labels = json!(node.labels);
    labels["kubernetes.io/hostname"] = node.name.as_str().into();
    labels["kubernetes.io/os"] = "linux".into();
    let mut spec = json!({"providerID": node.provider_id});
    if !node.taints.is_empty() {
        spec["taints"] = json!(node.taints);
    }
    let (ready, reason) = if node.ready { ("True", "KubeletReady") } else { ("False", "KubeletNotReady") };
    json!({
        "metadata": {"labels": labels},
        "spec": spec,
        "status": {
            "conditions": [{"type": "Ready", "status": ready, "reason": reason}],
            "addresses": [
                {"type": "InternalIP", "address": node.private_ip},
                {"type": "Hostname", "address": node.name},
            ],
            "nodeInfo": {"kubeletVersion": git_version(&node.version), "operatingSystem": "linux"},
        },
    })
}
