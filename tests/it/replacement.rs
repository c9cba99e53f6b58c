//! Replacing pools and single nodes: the successor first, then a drain, then the delete.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use serde_json::{Value, json};
use tokio_util::task::AbortOnDropHandle;

use crate::{
    kube::{Bed, Kube, NAMESPACE, NODES, PODS, name},
    support::{CLUSTER, POOL, eventually, items, merged},
};

const BUDGETS: &str = "/apis/policy/v1/namespaces/web/poddisruptionbudgets";
const BUDGET: &str = "/apis/policy/v1/namespaces/web/poddisruptionbudgets/keep-shop";

in_clusters!(all a_fixed_field_is_refused_or_replaces_the_pool_without_a_gap);
in_clusters!(all an_autoscaled_pool_is_held_at_its_size_and_a_revert_frees_it);
in_clusters!([tencent, huawei] a_restart_at_every_stage_changes_nothing);
in_clusters!([ionos] a_second_edit_replaces_the_successor);
in_clusters!([ionos] one_request_to_enforce_sees_a_replacement_through);
in_clusters!([alibaba] an_unreachable_api_stalls_and_never_skips_the_drain);
in_clusters!([tencent, otc] a_single_node_is_replaced);

/// The first or second edit of a machine setting that is fixed at creation.
fn edit(bed: &Bed, nth: usize) -> Value {
    let machine = match bed.provider {
        "alibaba" => json!({"max_pods": 32 + nth * 16}),
        "tencent" => json!({"type": (["S5.LARGE8", "S5.2XLARGE16"][nth])}),
        "ionos" => json!({"cores": 4 + nth}),
        _ => json!({"type": (["c6.xlarge.2", "c6.2xlarge.2"][nth])}),
    };
    json!({"policy": {"allow_replace": true}, "spec": {"machine": machine}})
}

async fn run_pod(bed: &Bed, node: &str, metadata: Value) {
    let path = format!("{PODS}/{}", metadata["name"].as_str().unwrap());
    let spec = json!({"nodeName": node, "containers": [{"name": "main", "image": "shop"}]});
    bed.kube.create(PODS, json!({"metadata": metadata, "spec": spec})).await;
    bed.kube.until(&path, |pod| pod["status"]["phase"] == "Running").await;
}

/// Runs the Pod `shop` on `node`, under a budget that cannot spare it.
async fn protect(bed: &Bed, node: &str) {
    bed.add(NAMESPACE, json!({})).await;
    run_pod(bed, node, json!({"name": "shop", "labels": {"app": "shop"}})).await;
    let spec = json!({"minAvailable": 1, "selector": {"matchLabels": {"app": "shop"}}});
    bed.kube.create(BUDGETS, json!({"metadata": {"name": "keep-shop"}, "spec": spec})).await;
    bed.kube.until(BUDGET, |budget| budget["status"]["currentHealthy"] == 1).await;
}

/// The nodes that take Pods.
async fn open_nodes(kube: &Kube) -> Vec<String> {
    let nodes = kube.list(NODES).await;
    let open = nodes.iter().filter(|node| node["spec"]["unschedulable"] != true);
    open.filter(|node| node["status"]["conditions"][0]["status"] == "True")
        .map(|node| name(node).into())
        .collect()
}

/// The fewest open nodes seen so far.
fn watch_capacity(bed: &Bed) -> (Arc<AtomicUsize>, AbortOnDropHandle<()>) {
    let lowest = Arc::new(AtomicUsize::new(usize::MAX));
    let (kube, seen) = (bed.kube.clone(), lowest.clone());
    let watcher = tokio::spawn(async move {
        loop {
            seen.fetch_min(open_nodes(&kube).await.len(), Ordering::Relaxed);
            tokio::time::sleep(std::time::Duration::from_millis(25)).await;
        }
    });
    (lowest, AbortOnDropHandle::new(watcher))
}

async fn pools(bed: &Bed) -> Vec<Value> {
    items(&bed.cloud.cluster().await["pools"]).to_vec()
}

async fn a_fixed_field_is_refused_or_replaces_the_pool_without_a_gap(bed: Bed) {
    let (old, nodes) = (bed.cloud.pool().await, open_nodes(&bed.kube).await);
    let fields = bed.patch(POOL, json!({"spec": edit(&bed, 0)["spec"]})).await.bad_fields();
    assert!(matches!(&fields[..], [field] if field.starts_with("/spec/machine/")), "{fields:?}");

    protect(&bed, &nodes[0]).await;
    let owner =
        json!({"apiVersion": "apps/v1", "kind": "DaemonSet", "name": "logs", "uid": "1", "controller": true});
    run_pod(&bed, &nodes[0], json!({"name": "daemon", "ownerReferences": [owner]})).await;
    run_pod(&bed, &nodes[0], json!({"name": "mirror", "annotations": {"kubernetes.io/config.mirror": "1"}}))
        .await;
    run_pod(&bed, &nodes[0], json!({"name": "slow", "finalizers": ["example.com/slow"]})).await;
    let (lowest, _watcher) = watch_capacity(&bed);
    bed.patch(POOL, edit(&bed, 0)).await.expect(200);

    let status = bed.status_with(POOL, "reason", "drain_blocked").await;
    let message = status["message"].as_str().unwrap();
    assert!(
        status["phase"] == "stalled" && message.contains("web/shop") && message.contains("keep-shop"),
        "{status}"
    );
    assert!(open_nodes(&bed.kube).await.iter().all(|node| !nodes.contains(node)));

    bed.kube.delete(BUDGET).await;
    let slow = format!("{PODS}/slow");
    bed.kube.until(&format!("{PODS}/shop"), Value::is_null).await;
    bed.after_some_checks(POOL).await;
    assert_eq!(bed.kube.names(PODS).await, ["daemon", "mirror", "slow"]);
    assert_eq!(bed.cloud.count("delete", "pool").await, 0);

    bed.kube.patch(&slow, json!({"metadata": {"finalizers": null}})).await;
    let (status, new) = (bed.ready(POOL).await, bed.cloud.pool().await);
    assert!(status["cloud_id"] == new["id"] && new["id"] != old["id"] && new["size"] == 2, "{new}");
    assert_eq!(lowest.load(Ordering::Relaxed), 2);
    bed.assert_quiet().await;
}

async fn an_autoscaled_pool_is_held_at_its_size_and_a_revert_frees_it(bed: Bed) {
    bed.change(POOL, json!({"size": null, "autoscaling": {"min": 1, "max": 9}})).await;
    bed.cloud.tamper(&bed.cloud.pool().await, json!({"size": 3})).await;
    bed.kube.until(NODES, |nodes| items(&nodes["items"]).len() == 3).await;
    let (old, nodes) = (bed.cloud.pool().await, open_nodes(&bed.kube).await);
    let original = merged(&bed.get(POOL).await.expect(200), json!({"policy": {"allow_replace": true}}));
    protect(&bed, &nodes[0]).await;
    bed.kube.patch(&format!("{NODES}/{}", nodes[2]), json!({"spec": {"unschedulable": true}})).await;

    bed.patch(POOL, edit(&bed, 0)).await.expect(200);
    bed.status_with(POOL, "reason", "drain_blocked").await;
    for pool in pools(&bed).await {
        let bounds = json!({"min": 3, "max": if pool["id"] == old["id"] { 3 } else { 9 }});
        assert!(pool["size"] == 3 && pool["autoscaling"] == bounds, "{pool}");
    }

    bed.put(POOL, &original).await.expect(200);
    assert_eq!(bed.ready(POOL).await["cloud_id"], old["id"]);
    assert_eq!(bed.cloud.pool().await["autoscaling"], old["autoscaling"]);
    bed.kube.until(NODES, |nodes| items(&nodes["items"]).len() == 3).await;
    assert_eq!(open_nodes(&bed.kube).await, nodes[..2], "only our own cordons are lifted");
    assert_eq!(bed.kube.names(PODS).await, ["shop"]);

    bed.kube.delete(BUDGET).await;
    bed.patch(POOL, edit(&bed, 0)).await.expect(200);
    assert_ne!(bed.ready(POOL).await["cloud_id"], old["id"]);
    let new = bed.cloud.pool().await;
    assert!(new["size"] == 3 && new["autoscaling"] == old["autoscaling"], "{new}");
}

async fn a_restart_at_every_stage_changes_nothing(mut bed: Bed) {
    bed.add(NAMESPACE, json!({})).await;
    run_pod(&bed, &open_nodes(&bed.kube).await[0], json!({"name": "shop"})).await;
    let (lowest, _watcher) = watch_capacity(&bed);
    let stages = [
        json!({"action": "create", "kind": "pool"}),
        json!({"operation": "kubernetes:patch:nodes"}),
        json!({"operation": "kubernetes:evict:pods"}),
        json!({"action": "delete", "kind": "pool"}),
    ];
    for (index, stage) in stages.iter().enumerate() {
        bed.cloud.fault(json!({"effect": "hang_after", "on": stage})).await;
        match index {
            0 => drop(bed.patch(POOL, edit(&bed, 0)).await.expect(200)),
            _ => bed.world.restart(),
        }
        bed.cloud.struck(1).await;
        bed.world.crash();
        bed.cloud.heal().await;
    }
    bed.world.restart();
    assert_eq!(bed.ready(POOL).await["cloud_id"], bed.cloud.pool().await["id"]);
    assert_eq!((bed.cloud.count("create", "pool").await, lowest.load(Ordering::Relaxed)), (2, 2));
}

async fn a_second_edit_replaces_the_successor(bed: Bed) {
    protect(&bed, &open_nodes(&bed.kube).await[0]).await;
    bed.cloud.tamper(&bed.cloud.pool().await, json!({"size": 3})).await;
    bed.kube.until(NODES, |nodes| items(&nodes["items"]).len() == 3).await;
    let (lowest, _watcher) = watch_capacity(&bed);
    bed.patch(POOL, edit(&bed, 0)).await.expect(200);
    bed.status_with(POOL, "reason", "drain_blocked").await;
    let earlier: Vec<_> = pools(&bed).await.iter().map(|pool| pool["id"].clone()).collect();

    bed.patch(POOL, edit(&bed, 1)).await.expect(200);
    eventually("a second successor", async || {
        let pools = pools(&bed).await;
        assert!(pools.len() <= 2, "{pools:?}");
        if pools.iter().any(|pool| !earlier.contains(&pool["id"])) {
            Ok(())
        } else {
            Err(format!("{pools:?}"))
        }
    })
    .await;
    bed.kube.delete(BUDGET).await;
    // The pool had drifted above its spec, and a replacement is no leave to remove machines.
    let status = bed.at_rest(POOL).await["status"].take();
    assert_eq!(status["drift"], json!([{"path": "size", "desired": 2, "observed": 3}]));
    assert!(!earlier.contains(&bed.cloud.pool().await["id"]));
    assert_eq!(lowest.load(Ordering::Relaxed), 3);
}

async fn one_request_to_enforce_sees_a_replacement_through(bed: Bed) {
    bed.patch(POOL, json!({"policy": {"allow_replace": true}})).await.expect(200);
    bed.change(POOL, json!({"cloud_name": "workers"})).await;
    let old = bed.cloud.pool().await;
    bed.cloud.tamper(&old, json!({"name": "renamed"})).await;
    bed.status_with(POOL, "reason", "repair_would_destroy").await;

    let day = (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(72)).strftime("%A").to_string();
    let closed =
        json!([{"days": [day.to_lowercase()], "time": "03:00", "duration": "1h", "time_zone": "UTC"}]);
    bed.patch(CLUSTER, json!({"policy": {"disruption_windows": closed}})).await.expect(200);
    bed.post(&format!("{POOL}/reconcile"), &json!({"enforce": true})).await.expect(202);
    bed.status_with(POOL, "reason", "outside_window").await;

    bed.cloud.fault(json!({"effect": "quota", "on": {"action": "create"}, "times": 1})).await;
    bed.patch(CLUSTER, json!({"policy": {"disruption_windows": null}})).await.expect(200);
    bed.status_with(POOL, "phase", "ready").await;
    let new = bed.cloud.pool().await;
    assert!(new["id"] != old["id"] && new["name"] == "workers", "{new}");

    bed.cloud.tamper(&new, json!({"size": 3})).await;
    bed.status_with(POOL, "reason", "repair_would_destroy").await;
}

async fn an_unreachable_api_stalls_and_never_skips_the_drain(bed: Bed) {
    bed.cloud.fault(json!({"effect": "server_error", "on": {"kind": "kubernetes"}})).await;
    bed.patch(POOL, edit(&bed, 0)).await.expect(200);
    assert_eq!(bed.status_with(POOL, "reason", "cluster_unreachable").await["phase"], "stalled");
    bed.cloud.struck(3).await;
    assert_eq!((pools(&bed).await.len(), bed.cloud.count("delete", "pool").await), (2, 0));
    bed.cloud.heal().await;
    assert_eq!(bed.ready(POOL).await["cloud_id"], bed.cloud.pool().await["id"]);
}

async fn a_single_node_is_replaced(bed: Bed) {
    let (path, pool) = ("clusters/shop/nodes/extra", &bed.pool["spec"]);
    let pooled = open_nodes(&bed.kube).await;
    let spec = match bed.provider {
        "tencent" => json!({"zone": "ap-guangzhou-3", "subnet_id": pool["subnet_ids"][0]}),
        _ => json!({"zone": pool["zones"][0]}),
    };
    let old = bed.add(path, merged(&spec, json!({"machine": pool["machine"]}))).await;
    bed.kube.until(NODES, |nodes| items(&nodes["items"]).len() == 3).await;
    let node = open_nodes(&bed.kube).await.into_iter().find(|node| !pooled.contains(node)).unwrap();
    protect(&bed, &node).await;

    bed.patch(path, edit(&bed, 0)).await.expect(200);
    bed.status_with(path, "reason", "drain_blocked").await;
    let open = open_nodes(&bed.kube).await;
    assert!(open.len() == 3 && !open.contains(&node), "{open:?}");
    bed.kube.delete(BUDGET).await;
    assert_ne!(bed.ready(path).await["cloud_id"], old["cloud_id"]);
    assert_eq!(items(&bed.cloud.cluster().await["nodes"]).len(), 3);
}
