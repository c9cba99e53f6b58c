//! Compose applications.

use serde_json::{Value, json};

use super::{Bed, NAMESPACE};
use crate::support::{file, items};

const APPLICATION: &str = "clusters/shop/namespaces/web/applications/shop";
const DEPLOYMENTS: &str = "/apis/apps/v1/namespaces/web/deployments";
const SERVICES: &str = "/api/v1/namespaces/web/services";
const SECRETS: &str = "/api/v1/namespaces/web/secrets";
const CLAIMS: &str = "/api/v1/namespaces/web/persistentvolumeclaims";
const PASSWORD: &str = "correct-horse-battery";

in_clusters!(all an_application_is_deployed_repaired_and_outlived_by_its_claims);
in_clusters!([ionos] blue_green_switches_only_to_a_ready_version_and_back);
in_clusters!([huawei] a_file_reaches_neither_the_server_nor_other_applications);
in_clusters!([ionos] secrets_stay_out_of_errors_and_a_lost_claim_stays_lost);

fn shop() -> Value {
    json!({"compose": file("examples/shop.compose.yaml"), "secret_environment": {"DB_PASSWORD": PASSWORD}})
}

async fn an_application_is_deployed_repaired_and_outlived_by_its_claims(bed: Bed) {
    bed.add(NAMESPACE, json!({})).await;
    let services = json!([
        {"name": "db", "replicas": 1, "ready_replicas": 1},
        {"name": "web", "replicas": 2, "ready_replicas": 2},
    ]);
    assert_eq!(bed.add(APPLICATION, shop()).await["observed"]["services"], services);
    assert_eq!(bed.kube.names(SERVICES).await, ["db", "web", "web-published"]);
    assert!(!bed.kube.get(DEPLOYMENTS).await.to_string().contains(PASSWORD));
    bed.assert_quiet().await;

    let web = format!("{DEPLOYMENTS}/shop-web");
    for (tag, image) in [(json!("2.0"), "shop:2.0"), (Value::Null, "shop:1.0")] {
        bed.change(APPLICATION, json!({"environment": {"TAG": tag}})).await;
        assert!(bed.kube.get(&web).await["spec"].to_string().contains(image));
    }
    assert_eq!(bed.events("type=drift_found").await, [] as [Value; 0]);
    bed.kube.patch(&web, json!({"spec": {"replicas": 5}})).await;
    bed.kube.until(&web, |live| live["spec"]["replicas"] == 2).await;

    bed.change(APPLICATION, json!({"compose": "services: {web: {image: nginx}}"})).await;
    assert_eq!(bed.kube.names(DEPLOYMENTS).await, ["shop-web"]);
    assert_eq!((bed.kube.names(SERVICES).await, bed.kube.list(SECRETS).await), (vec!["web".into()], vec![]));
    bed.delete(APPLICATION).await.expect(202);
    bed.gone(APPLICATION).await;
    assert_eq!((bed.kube.list(DEPLOYMENTS).await, bed.kube.list(SERVICES).await), (vec![], vec![]));
    assert_eq!(bed.kube.names(CLAIMS).await, ["shop-orders"]);
    assert!(json!(bed.events("type=deleted").await).to_string().contains("web/shop-orders"));
    assert_eq!(bed.delete(NAMESPACE).await.expect(409)["code"], "cascade_required");
}

async fn blue_green_switches_only_to_a_ready_version_and_back(bed: Bed) {
    let release = |version: &str, image: &str, port: u16| {
        let compose = format!("services: {{web: {{image: {image}, ports: ['80:{port}']}}}}");
        json!({"strategy": "blue_green", "version": version, "compose": compose})
    };
    let traffic = async || {
        let spec = bed.kube.get(&format!("{SERVICES}/web-published")).await["spec"].take();
        json!([spec["selector"]["app.kubernetes.io/version"], spec["ports"][0]["targetPort"]])
    };
    bed.add(NAMESPACE, json!({})).await;
    bed.add(APPLICATION, release("v1", "shop:1", 8001)).await;
    bed.change(APPLICATION, release("v2", "shop:2", 8002)).await;
    assert_eq!(traffic().await, json!(["v1", 8001]));
    for (version, port) in [("v2", 8002), ("v1", 8001), ("v2", 8002)] {
        let status = bed.change(APPLICATION, json!({"live_version": version})).await;
        assert_eq!(status["observed"]["outputs"]["live_version"], version);
        assert_eq!(traffic().await, json!([version, port]));
    }

    let mut broken = release("v3", "broken", 8003);
    broken["live_version"] = "v3".into();
    bed.patch(APPLICATION, json!({"spec": broken})).await.expect(200);
    bed.status_with(APPLICATION, "message", "version v2 keeps the traffic until v3 is ready").await;
    assert_eq!(traffic().await, json!(["v2", 8002]));
    assert_eq!(bed.kube.names(DEPLOYMENTS).await, ["shop-web-v2", "shop-web-v3"]);
    bed.change(APPLICATION, release("v3", "shop:3", 8003)).await;
    assert_eq!(traffic().await, json!(["v3", 8003]));

    bed.patch(APPLICATION, json!({"spec": {"live_version": "v1"}})).await.expect(200);
    assert_eq!(bed.at_rest(APPLICATION).await["status"]["phase"], "failed");
    assert_eq!(traffic().await, json!(["v3", 8003]));
}

async fn a_file_reaches_neither_the_server_nor_other_applications(bed: Bed) {
    let compose = "services:\n  web:\n    image: nginx\n    env_file: .env\n    volumes: ['./data:/data']\n";
    let refusal = bed.put(APPLICATION, &json!({"spec": {"compose": compose}})).await.expect(422);
    let lines: Vec<_> =
        items(&refusal["errors"]).iter().map(|error| &error["message"].as_str().unwrap()[..6]).collect();
    assert_eq!(lines, ["line 4", "line 5"]);

    bed.add(NAMESPACE, json!({})).await;
    let compose = "services: {web: {image: nginx, environment: [FLEETWRIGHT_ADMIN_TOKEN, 'A=${FLEETWRIGHT_ADMIN_TOKEN}']}}";
    let status = bed.add(APPLICATION, json!({"compose": compose})).await;
    assert!(status["observed"]["outputs"]["warnings"].to_string().contains("FLEETWRIGHT_ADMIN_TOKEN"));
    assert!(!bed.kube.get(DEPLOYMENTS).await.to_string().contains(&bed.token));

    let rival = format!("{NAMESPACE}/applications/rival");
    bed.put(&rival, &json!({"spec": {"compose": compose}})).await.expect(201);
    assert_eq!(bed.at_rest(&rival).await["status"]["reason"], "name_taken");
    assert_eq!(bed.kube.names(DEPLOYMENTS).await, ["shop-web"]);
}

async fn secrets_stay_out_of_errors_and_a_lost_claim_stays_lost(bed: Bed) {
    bed.add(NAMESPACE, json!({})).await;
    bed.cloud.fault(json!({"effect": "echo", "on": {"operation": "kubernetes:apply:secrets"}})).await;
    bed.put(APPLICATION, &json!({"spec": shop()})).await.expect(201);
    let status = bed.status_with(APPLICATION, "phase", "failed").await;
    let told = format!("{status}{}{}", json!(bed.events("").await), bed.world.service.process.log());
    assert!(!told.contains(PASSWORD) && !told.contains("Y29ycmVjdC1ob3JzZS1iYXR0ZXJ5"), "{told}");
    bed.cloud.heal().await;
    bed.status_with(APPLICATION, "phase", "ready").await;

    let claim = format!("{CLAIMS}/shop-orders");
    bed.kube.patch(&claim, json!({"metadata": {"finalizers": null}})).await;
    bed.kube.delete(&claim).await;
    bed.status_with(APPLICATION, "reason", "vanished").await;
    assert_eq!(bed.kube.get(&claim).await, Value::Null);
}
