//! Namespaces and volume claims, and what reaching a cluster costs.

use serde_json::{Value, json};

use super::{Bed, NAMESPACE};
use crate::support::{CLUSTER, POOL, Setup, items};

const CLAIM: &str = "clusters/shop/namespaces/web/volume-claims/data";
const LIVE_NAMESPACE: &str = "/api/v1/namespaces/web";
const LIVE_CLAIMS: &str = "/api/v1/namespaces/web/persistentvolumeclaims";
const LIVE_CLAIM: &str = "/api/v1/namespaces/web/persistentvolumeclaims/data";

in_clusters!(all a_namespace_and_a_claim_live_and_cost_one_list_each);
in_clusters!([ionos] claims_wait_for_consumers_and_are_never_made_again);
in_clusters!([huawei] other_peoples_objects_are_kept_until_adopted);
in_clusters!([tencent, otc] a_silent_cluster_holds_up_nothing_else);

async fn a_namespace_and_a_claim_live_and_cost_one_list_each(bed: Bed) {
    assert!(!bed.operations().await.iter().any(|operation| operation.starts_with("kubernetes")));
    bed.put(CLAIM, &json!({"spec": {"size_gib": 10, "labels": {"tier": "db"}}})).await.expect(201);
    bed.add(NAMESPACE, json!({"labels": {"team": "shop", "old": "x"}, "annotations": {"note": "a b"}})).await;
    let status = bed.ready(CLAIM).await;
    assert_eq!((&status["cloud_id"], &status["observed"]["state"]), (&json!("web/data"), &json!("Bound")));

    bed.kube.patch(LIVE_NAMESPACE, json!({"metadata": {"labels": {"team": "other", "theirs": "y"}}})).await;
    bed.kube.until(LIVE_NAMESPACE, |live| live["metadata"]["labels"]["team"] == "shop").await;
    bed.change(NAMESPACE, json!({"labels": {"old": null}})).await;
    let labels = bed.kube.get(LIVE_NAMESPACE).await["metadata"]["labels"].take();
    assert_eq!((&labels["old"], &labels["theirs"]), (&Value::Null, &json!("y")));

    assert_eq!(
        bed.change(CLAIM, json!({"size_gib": 1024})).await["observed"]["outputs"]["capacity_gib"],
        1024
    );
    let impossible = json!({"spec": {"size_gib": 5, "storage_class": "other"}});
    assert_eq!(bed.patch(CLAIM, impossible).await.bad_fields(), ["/spec/size_gib", "/spec/storage_class"]);

    let before = bed.operations().await.len();
    bed.assert_quiet().await;
    let mut calls = bed.operations().await.split_off(before);
    calls.retain(|call| call.to_lowercase().contains("kube") || call.contains("Cert"));
    assert!(calls.windows(2).all(|pair| pair[0] != pair[1]), "{calls:?}");
    calls.sort();
    calls.dedup();
    assert_eq!(calls, ["kubernetes:list:namespaces", "kubernetes:list:persistentvolumeclaims"]);

    assert_eq!(bed.delete(NAMESPACE).await.expect(409)["code"], "cascade_required");
    bed.delete(&format!("{NAMESPACE}?cascade=true")).await.expect(202);
    bed.gone(NAMESPACE).await;
    bed.gone(CLAIM).await;
    assert_eq!(bed.kube.get(LIVE_NAMESPACE).await, Value::Null);
}

async fn claims_wait_for_consumers_and_are_never_made_again(bed: Bed) {
    bed.add(NAMESPACE, json!({})).await;
    bed.add(CLAIM, json!({"size_gib": 1})).await;
    bed.add("clusters/shop/namespaces/other", json!({})).await;
    let namesake = "clusters/shop/namespaces/other/volume-claims/data";
    let status = bed.add(namesake, json!({"size_gib": 2, "storage_class": "disk-topology"})).await;
    assert_eq!(status["reason"], "waiting_for_consumer");

    bed.kube.delete(LIVE_CLAIM).await;
    bed.status_with(CLAIM, "phase", "missing").await;
    bed.assert_quiet().await;
    bed.post(&format!("{CLAIM}/reconcile"), &json!({"recreate": true})).await.expect(202);
    bed.ready(CLAIM).await;
    bed.delete(CLAIM).await.expect(202);
    bed.gone(CLAIM).await;
    assert_eq!(bed.kube.get(LIVE_CLAIM).await, Value::Null);
    assert_eq!(bed.ready(namesake).await["cloud_id"], "other/data");
}

async fn other_peoples_objects_are_kept_until_adopted(bed: Bed) {
    bed.kube.create("/api/v1/namespaces", json!({"metadata": {"name": "web", "labels": {"a": "b"}}})).await;
    let spec = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "3Gi"}}});
    bed.kube.create(LIVE_CLAIMS, json!({"metadata": {"name": "data"}, "spec": spec})).await;
    for (path, spec) in [(NAMESPACE, json!({})), (CLAIM, json!({"size_gib": 3}))] {
        bed.put(path, &json!({"spec": spec})).await.expect(201);
        assert_eq!(bed.at_rest(path).await["status"]["reason"], "name_taken");
    }
    bed.patch(CLUSTER, json!({"policy": {"on_delete": "forget"}})).await.expect(200);
    bed.delete(&format!("{CLUSTER}?cascade=true")).await;
    bed.gone(CLUSTER).await;

    let region = bed.cluster["spec"]["region"].as_str().unwrap();
    let discovery = format!("accounts/huawei/discovery?region={region}&kubernetes=true");
    let found = bed.get(&discovery).await.expect(200)["resources"].take();
    let inside: Vec<_> = items(&found).iter().skip_while(|found| found["kind"] != "Namespace").collect();
    let ids: Vec<_> =
        inside.iter().map(|found| json!([found["namespace"], found["name"], found["cloud_id"]])).collect();
    assert_eq!(ids, [json!([null, "web", "web"]), json!(["web", "data", "web/data"])]);
    assert_eq!(
        (&inside[0]["spec"], &inside[1]["spec"]["size_gib"]),
        (&json!({"labels": {"a": "b"}}), &json!(3))
    );

    bed.apply(&[found[0].clone(), inside[0].clone()]).await.expect(200);
    for path in [CLUSTER, NAMESPACE] {
        bed.patch(path, json!({"policy": {"management": "manage", "on_delete": "destroy"}}))
            .await
            .expect(200);
    }
    bed.change(NAMESPACE, json!({"labels": {"a": "c"}})).await;
    assert_eq!(bed.kube.get(LIVE_NAMESPACE).await["metadata"]["labels"]["a"], "c");
    let refusal = bed.delete(NAMESPACE).await.expect(409);
    assert!(refusal["detail"].as_str().unwrap().contains("volume claims data"), "{refusal}");
}

async fn a_silent_cluster_holds_up_nothing_else(bed: Bed) {
    bed.add(NAMESPACE, json!({})).await;
    for (effect, size) in [("deny", 3), ("hang", 2)] {
        bed.cloud.fault(json!({"effect": effect, "on": {"kind": "kubernetes"}})).await;
        bed.patch(NAMESPACE, json!({"spec": {"labels": {"after": effect}}})).await.expect(200);
        bed.status_with(NAMESPACE, "reason", "cluster_unreachable").await;
        assert_eq!(bed.change(POOL, json!({"size": size})).await["observed"]["ready_nodes"], size);
        if effect == "deny" {
            bed.cloud.heal().await;
            assert_eq!(bed.ready(NAMESPACE).await["reason"], Value::Null);
        }
    }
    let faults = bed.cloud.get("faults").await;
    assert!(faults["items"][0]["hits"].as_u64() <= Some(2), "the failure must be remembered: {faults}");
}

#[tokio::test]
async fn a_pool_changes_while_a_call_to_its_cluster_still_hangs() {
    // A call is given two leases, which is longer than this test waits for anything.
    let bed = Bed::with("ionos", Setup::default().with("LEASE", "1m")).await;
    bed.add(NAMESPACE, json!({})).await;
    bed.cloud.fault(json!({"effect": "hang", "on": {"kind": "kubernetes"}})).await;
    bed.cloud.struck(1).await;
    assert_eq!(bed.change(POOL, json!({"size": 3})).await["observed"]["ready_nodes"], 3);

    let status = bed.status_with(NAMESPACE, "reason", "cluster_unreachable").await;
    assert!(status["message"].as_str().unwrap().contains("has yet to answer"), "{status}");
    assert_eq!(bed.cloud.get("faults").await["items"][0]["hits"], 1);
}
