//! IONOS's own rules and traps.

use serde_json::json;

use crate::support::{CLUSTER, POOL, Site, merged};

#[tokio::test]
async fn what_ionos_cannot_take_is_refused_by_field() {
    let site = Site::new("ionos").await;
    site.build().await;
    for (path, patch, pointer) in [
        (CLUSTER, json!({"spec": {"tags": {"team": "shop"}}}), "/spec/tags"),
        (CLUSTER, json!({"spec": {"endpoint": {"public": false}}}), "/spec/endpoint/public"),
        (
            CLUSTER,
            json!({"spec": {"ionos": {"nat_gateway_ip": "203.0.113.9"}}}),
            "/spec/ionos/nat_gateway_ip",
        ),
        (
            CLUSTER,
            json!({"spec": {"maintenance_window": {"days": ["monday", "friday"], "time": "03:00"}}}),
            "/spec/maintenance_window/days",
        ),
        (POOL, json!({"spec": {"machine": {"type": "large"}}}), "/spec/machine/type"),
        (POOL, json!({"spec": {"machine": {"cores": 8}}}), "/spec/machine/cores"),
        (POOL, json!({"spec": {"size": 0}}), "/spec/size"),
        (
            POOL,
            json!({"spec": {"ionos": {"public_ips": ["203.0.113.1", "203.0.113.2"]}}}),
            "/spec/ionos/public_ips",
        ),
        (POOL, json!({"policy": {"on_delete": "detach"}}), "/policy/on_delete"),
    ] {
        assert_eq!(site.patch(path, patch).await.bad_fields(), [pointer]);
    }
    let addon = json!({"kind": "Addon", "cluster": "shop", "name": "dns"});
    assert_eq!(site.apply(&[addon]).await.bad_fields(), ["/resources/0/kind"]);
}

#[tokio::test]
async fn an_edit_keeps_the_allow_list_that_the_spec_has_left_to_the_cloud() {
    let site = Site::new("ionos").await;
    site.build().await;
    let status = site.change(CLUSTER, json!({"endpoint": null, "cloud_name": "renamed"})).await;
    assert_eq!(status["observed"]["chosen"]["endpoint.allowed_cidrs"], json!(["203.0.113.0/24"]));
    assert_eq!(site.cloud.cluster().await["name"], "renamed");
}

#[tokio::test]
async fn autoscaling_that_will_not_go_off_is_reported_rather_than_retried_for_ever() {
    let site = Site::new("ionos").await;
    site.build_with(json!({}), json!({"spec": {"size": null, "autoscaling": {"min": 2, "max": 4}}})).await;
    site.put(POOL, &merged(&site.pool, json!({"spec": {"size": 3}}))).await.expect(200);
    let status = site.at_rest(POOL).await["status"].take();
    assert_eq!((&status["phase"], &status["reason"]), (&json!("failed"), &json!("not_applied")));
    assert_eq!(status["drift"][0]["path"], "autoscaling");
}
