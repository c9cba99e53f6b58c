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
async fn autoscaling_goes_off_for_a_fixed_size() {
    let site = Site::new("ionos").await;
    site.build_with(json!({}), json!({"spec": {"size": null, "autoscaling": {"min": 2, "max": 4}}})).await;
    site.change(POOL, json!({"size": 5, "autoscaling": null})).await;
    let pool = site.cloud.pool().await;
    assert_eq!((&pool["size"], &pool["autoscaling"]), (&json!(5), &json!(null)));
    site.assert_quiet().await;
}

#[tokio::test]
async fn a_successor_needs_addresses_of_its_own() {
    let site = Site::new("ionos").await;
    let addresses = |hosts: [u8; 3]| json!({"public_ips": hosts.map(|host| format!("203.0.113.{host}"))});
    let pool = json!({"policy": {"allow_replace": true}, "spec": {"ionos": addresses([1, 2, 3])}});
    site.build_with(json!({}), pool).await;
    let larger = json!({"machine": {"cores": 8}});
    assert_eq!(site.patch(POOL, json!({"spec": larger})).await.bad_fields(), ["/spec/ionos/public_ips"]);
    site.change(POOL, merged(&larger, json!({"ionos": addresses([4, 5, 6])}))).await;
    assert_eq!(site.cloud.count("delete", "pool").await, 1);
}
