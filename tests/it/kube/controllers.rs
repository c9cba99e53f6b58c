//! Plays the kubelets and controllers that a bare API server lacks, by the sandbox's conventions.
//!
//! A write may lose a race with the service or the test. The next round makes it again.

use std::time::Duration;

use reqwest::Method;
use serde_json::{Value, json};
use tokio_util::task::AbortOnDropHandle;

use super::{Kube, NODES, name};
use crate::support::{Cloud, eventually, items};

const NAMESPACES: &str = "/api/v1/namespaces";
const CONTENT: [(&str, &str); 6] = [
    ("/apis/apps/v1", "deployments"),
    ("/apis/policy/v1", "poddisruptionbudgets"),
    ("/api/v1", "pods"),
    ("/api/v1", "services"),
    ("/api/v1", "secrets"),
    ("/api/v1", "persistentvolumeclaims"),
];

/// Clears what the last test left, and then runs until it is dropped.
pub async fn start(kube: Kube, cloud: Cloud) -> AbortOnDropHandle<()> {
    kube.delete(NODES).await;
    add_storage_classes(&kube).await;
    eventually("the last test's namespaces to go", async || {
        let mut left = kube.names(NAMESPACES).await;
        left.retain(|name| name != "default" && !name.starts_with("kube-"));
        for name in &left {
            kube.send(Method::DELETE, &format!("{NAMESPACES}/{name}"), Value::Null).await;
        }
        round(&kube, &cloud).await;
        if left.is_empty() { Ok(()) } else { Err(left.join(", ")) }
    })
    .await;
    AbortOnDropHandle::new(tokio::spawn(async move {
        loop {
            round(&kube, &cloud).await;
            tokio::time::sleep(Duration::from_millis(60)).await;
        }
    }))
}

async fn add_storage_classes(kube: &Kube) {
    for (name, mode) in [("standard", "Immediate"), ("disk-topology", "WaitForFirstConsumer")] {
        let default =
            json!({"storageclass.kubernetes.io/is-default-class": (name == "standard").to_string()});
        let class = json!({
            "metadata": {"name": name, "annotations": default},
            "provisioner": "example.com/disk", "allowVolumeExpansion": true, "volumeBindingMode": mode,
        });
        kube.send(Method::POST, "/apis/storage.k8s.io/v1/storageclasses", class).await;
    }
}

async fn round(kube: &Kube, cloud: &Cloud) {
    mirror_nodes(kube, cloud).await;
    for namespace in kube.list(NAMESPACES).await.iter().filter(|namespace| is_deleting(namespace)) {
        finish_namespace(kube, namespace).await;
    }
    let pods = kube.list("/api/v1/pods").await;
    for (root, plural) in CONTENT.into_iter().filter(|(_, plural)| !["services", "secrets"].contains(plural))
    {
        for object in kube.list(&format!("{root}/{plural}")).await {
            let namespace = object["metadata"]["namespace"].as_str().unwrap();
            let path = format!("{root}/namespaces/{namespace}/{plural}/{}", name(&object));
            if is_deleting(&object) {
                release(kube, &path, plural).await;
            } else if let Some(status) = status_of(plural, &object, &pods) {
                set_status(kube, &path, &object, status).await;
            }
        }
    }
}

async fn mirror_nodes(kube: &Kube, cloud: &Cloud) {
    let (cluster, known) = (cloud.cluster().await, kube.names(NODES).await);
    let machines = items(&cluster["nodes"]);
    for machine in machines.iter().filter(|machine| machine["ready"] == true) {
        let node = json!({
            "metadata": {"name": machine["name"]},
            "spec": {"providerID": machine["provider_id"]},
            "status": {"conditions": [{"type": "Ready", "status": "True"}]},
        });
        if !known.iter().any(|name| machine["name"] == *name) {
            kube.create(NODES, node).await;
        }
    }
    for gone in known.iter().filter(|name| !machines.iter().any(|machine| machine["name"] == **name)) {
        kube.delete(&format!("{NODES}/{gone}")).await;
    }
}

async fn finish_namespace(kube: &Kube, namespace: &Value) {
    let mut is_empty = true;
    for (root, plural) in CONTENT {
        let collection = format!("{root}/namespaces/{}/{plural}", name(namespace));
        for name in kube.names(&collection).await {
            let path = format!("{collection}/{name}");
            kube.send(Method::PATCH, &path, json!({"metadata": {"finalizers": null}})).await;
            release(kube, &path, plural).await;
            is_empty = false;
        }
    }
    if is_empty {
        let path = format!("{NAMESPACES}/{}/finalize", name(namespace));
        kube.send(Method::PUT, &path, json!({"metadata": namespace["metadata"], "spec": {}})).await;
    }
}

async fn release(kube: &Kube, path: &str, plural: &str) {
    kube.send(Method::DELETE, &format!("{path}?gracePeriodSeconds=0"), Value::Null).await;
    if plural == "persistentvolumeclaims" {
        kube.send(Method::PATCH, path, json!({"metadata": {"finalizers": null}})).await;
    }
}

fn status_of(plural: &str, object: &Value, pods: &[Value]) -> Option<Value> {
    let (spec, generation) = (&object["spec"], &object["metadata"]["generation"]);
    match plural {
        "pods" => Some(json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]})),
        "persistentvolumeclaims" => (spec["storageClassName"] == "standard")
            .then(|| json!({"phase": "Bound", "capacity": spec["resources"]["requests"]})),
        "deployments" => {
            let replicas = &spec["replicas"];
            let ready = Some(replicas).filter(|_| !spec["template"].to_string().contains("broken"));
            Some(json!({
                "observedGeneration": generation, "replicas": replicas, "updatedReplicas": replicas,
                "readyReplicas": ready, "availableReplicas": ready,
            }))
        }
        _ => {
            let covered =
                pods.iter().filter(|pod| pod["metadata"]["labels"] == spec["selector"]["matchLabels"]);
            let healthy = covered.filter(|pod| !is_deleting(pod)).count() as u64;
            let desired = spec["minAvailable"].as_u64()?;
            Some(json!({
                "observedGeneration": generation, "currentHealthy": healthy, "desiredHealthy": desired,
                "expectedPods": healthy, "disruptionsAllowed": healthy.saturating_sub(desired),
            }))
        }
    }
}

async fn set_status(kube: &Kube, path: &str, object: &Value, status: Value) {
    let is_set = |(key, value): (&String, &Value)| key == "conditions" || object["status"][key] == *value;
    if !status.as_object().unwrap().iter().all(is_set) {
        kube.send(Method::PATCH, &format!("{path}/status"), json!({"status": status})).await;
    }
}

fn is_deleting(object: &Value) -> bool {
    object["metadata"]["deletionTimestamp"].is_string()
}
