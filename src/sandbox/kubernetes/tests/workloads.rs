//! What the controllers do.

use super::*;

async fn ready_replicas(cluster: &Fixture) -> Value {
    cluster.get(WEB).await["status"]["readyReplicas"].clone()
}

async fn evict(cluster: &Fixture, pod: &str) -> (u16, Value) {
    let eviction = json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod}});
    cluster.post(&format!("{PODS}/{pod}/eviction"), eviction).await
}

#[tokio::test]
async fn claims_bind_and_only_grow() {
    let cluster = Fixture::new().await;
    assert_eq!(cluster.apply(CLAIM, claim(None, "10Gi")).await["status"]["phase"], "Pending");
    assert_eq!(cluster.get(CLAIM).await["status"]["phase"], "Bound");
    cluster.apply(CLAIM, claim(None, "1024Gi")).await;
    assert_eq!(cluster.get(CLAIM).await["status"]["capacity"]["storage"], "1Ti");

    for (change, reason) in
        [(claim(None, "10Gi"), "can not be less"), (claim(Some("other"), "1Ti"), "immutable")]
    {
        let (status, refusal) = cluster.apply_as("test", CLAIM, change).await;
        assert!(status == 422 && refusal["message"].text().contains(reason), "{refusal}");
    }
}

#[tokio::test]
async fn a_claim_waits_for_its_first_consumer_and_outlasts_a_delete_while_in_use() {
    let cluster = Fixture::new().await;
    cluster.apply(CLAIM, claim(Some("csi-disk-topology"), "10Gi")).await;
    assert_eq!(cluster.get(CLAIM).await["status"]["phase"], "Pending");
    let class = cluster.get("/apis/storage.k8s.io/v1/storageclasses/csi-disk-topology").await;
    assert_eq!(class["volumeBindingMode"], "WaitForFirstConsumer");

    let mut pod = running("postgres");
    pod["volumes"] = json!([{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]);
    cluster.apply(WEB, deployment(1, pod)).await;
    assert_eq!(ready_replicas(&cluster).await, 1);

    cluster.delete(CLAIM, json!({})).await;
    assert_eq!(cluster.get(CLAIM).await["status"]["phase"], "Bound");
    cluster.delete(WEB, json!({})).await;
    assert_eq!(cluster.get(CLAIM).await["code"], 404);
}

#[tokio::test]
async fn nothing_becomes_ready_before_the_delay() {
    let options = Options { delay: Duration::from_secs(3600), ..instant() };
    let cluster = Fixture::on("ionos", "de/fra", options).await;
    cluster.apply(CLAIM, claim(None, "10Gi")).await;
    cluster.apply(WEB, deployment(1, running("nginx"))).await;
    assert_eq!(cluster.get(CLAIM).await["status"]["phase"], "Pending");
    assert_eq!(cluster.get(WEB).await["status"]["unavailableReplicas"], 1);
}

#[tokio::test]
async fn a_broken_image_never_replaces_working_pods() {
    let cluster = Fixture::new().await;
    cluster.apply(WEB, deployment(2, running("nginx:1"))).await;
    let working = cluster.names(PODS).await;

    cluster.apply(WEB, deployment(2, running("nginx:broken"))).await;
    assert_eq!(cluster.names(&format!("{PODS}?fieldSelector=status.phase=Running")).await, working);
    let status = cluster.get(WEB).await["status"].clone();
    assert_eq!([&status["replicas"], &status["updatedReplicas"], &status["readyReplicas"]], [4, 2, 2]);

    cluster.apply(WEB, deployment(3, running("nginx:2"))).await;
    let pods = cluster.names(PODS).await;
    assert!(pods.len() == 3 && !pods.contains(&working[0]), "{pods:?}");
    assert_eq!(ready_replicas(&cluster).await, 3);
}

#[tokio::test]
async fn nodes_mirror_the_cloud_and_keep_their_cordon() {
    let cluster = Fixture::new().await;
    let machine = &cluster.cluster["nodes"][0];
    let node = format!("/api/v1/nodes/{}", machine["name"].text());
    let object = format!("/objects/{}", machine["id"].text());
    assert_eq!(cluster.get(&node).await["spec"]["providerID"], machine["provider_id"]);
    cluster.apply(WEB, deployment(2, running("nginx"))).await;

    cluster.patch(&node, json!({"spec": {"unschedulable": true}})).await;
    cluster.control(Method::PATCH, &object, &json!({"labels": {"disk": "ssd"}})).await;
    let changed = cluster.get(&node).await;
    assert_eq!(
        (changed["metadata"]["labels"]["disk"].text(), changed["spec"]["unschedulable"].is_true()),
        ("ssd", true)
    );

    cluster.control(Method::DELETE, &object, &json!({})).await;
    let left = cluster.names("/api/v1/nodes").await;
    assert_eq!(left, [cluster.cluster["nodes"][1]["name"].text()]);
    assert_eq!(cluster.names(&format!("{PODS}?fieldSelector=spec.nodeName={}", left[0])).await.len(), 2);
}

#[tokio::test]
async fn a_drain_goes_as_far_as_the_disruption_budget_allows() {
    let cluster = Fixture::new().await;
    cluster.apply(WEB, deployment(2, running("nginx"))).await;
    let spec = json!({"maxUnavailable": "50%", "selector": {"matchLabels": {"app": "web"}}});
    let budgets = "/apis/policy/v1/namespaces/default/poddisruptionbudgets";
    cluster.post(budgets, json!({"metadata": {"name": "web"}, "spec": spec})).await;
    let nodes = cluster.names("/api/v1/nodes").await;
    for node in &nodes {
        cluster.patch(&format!("/api/v1/nodes/{node}"), json!({"spec": {"unschedulable": true}})).await;
    }

    let pods = cluster.names(PODS).await;
    assert_eq!(evict(&cluster, &pods[0]).await.0, 201);
    let (status, refusal) = evict(&cluster, &pods[1]).await;
    assert_eq!(status, 429);
    assert_eq!(refusal["message"], "Cannot evict pod as it would violate the pod's disruption budget.");
    let cause = &refusal["details"]["causes"][0];
    assert_eq!(cause["message"], "The disruption budget web needs 1 healthy pods and has 1 currently");

    cluster.patch(&format!("/api/v1/nodes/{}", nodes[0]), json!({"spec": {"unschedulable": null}})).await;
    assert_eq!(cluster.get(&format!("{budgets}/web")).await["status"]["disruptionsAllowed"], 1);
    assert_eq!(evict(&cluster, &pods[1]).await.0, 201);
    assert_eq!(cluster.names(&format!("{PODS}?fieldSelector=spec.nodeName={}", nodes[0])).await.len(), 2);
    assert_eq!(ready_replicas(&cluster).await, 2);
}
