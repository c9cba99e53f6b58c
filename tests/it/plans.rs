//! Plans come from the real planner and a fresh read, and write nothing.

use serde_json::{Value, json};

use crate::support::{CLUSTER, POOL, Site, items, merged};

on_every_cloud!(a_plan_shows_edits_and_drift_for_the_price_of_a_drift_check);

async fn plan(site: &Site, documents: &[Value]) -> Value {
    site.post("plan", &json!({"resources": documents})).await.expect(200)["changes"].take()
}

fn actions(changes: &Value) -> Vec<&str> {
    items(changes).iter().map(|change| change["action"].as_str().unwrap()).collect()
}

async fn a_plan_shows_edits_and_drift_for_the_price_of_a_drift_check(mut site: Site) {
    let documents = [site.pool.clone(), site.cluster.clone()];
    assert_eq!(actions(&plan(&site, &documents).await), ["create", "create"]);
    site.build().await;
    site.after_some_checks(CLUSTER).await;
    site.world.restart_with("ROLE", "api");
    let requests = site.cloud.requests().await;
    // A drift check begins with the cluster list, so it reaches from one of those to the next.
    let mut checks = requests.rsplit(|request| request["action"] == "list" && request["kind"] == "cluster");
    let per_check = checks.nth(1).unwrap().len() + 1;

    assert_eq!(actions(&plan(&site, &documents).await), ["none", "none"]);
    let spent = site.cloud.requests().await.split_off(requests.len());
    assert!((2..=per_check).contains(&spent.len()), "{} calls, and a check takes {per_check}", spent.len());
    let export = site.get("export").await.expect(200);
    assert_eq!(actions(&plan(&site, items(&export["resources"])).await), ["none", "none"]);

    let (pool, writes) = (site.cloud.pool().await, site.cloud.writes().await);
    site.cloud.tamper(&pool, json!({"labels": merged(&pool["labels"], json!({"role": "db"}))})).await;
    let edits = [
        merged(&site.pool, json!({"spec": {"size": 3}})),
        merged(&site.cluster, json!({"spec": {"version": "1.32"}})),
    ];
    let changes = plan(&site, &edits).await;
    let mut fields = items(&changes[0]["fields"]).to_vec();
    fields.sort_by_key(|field| field["path"].to_string());
    let expected = json!([
        {"path": "node_labels", "from": {"role": "db"}, "to": {"role": "web"}, "effect": "in_place"},
        {"path": "size", "from": 2, "to": 3, "effect": "in_place"},
    ]);
    assert_eq!((actions(&changes), json!(fields)), (vec!["update", "none"], expected));
    assert!(changes[1]["warnings"][0].as_str().unwrap().contains("nothing is downgraded"), "{changes}");
    assert_eq!(
        (site.cloud.writes().await, site.get(POOL).await.expect(200)["generation"].take()),
        (writes, json!(1))
    );
}

#[tokio::test]
async fn a_plan_tells_what_reaches_new_nodes_only_and_what_replaces() {
    let site = Site::new("huawei").await;
    site.build().await;
    let bigger_disk = merged(&site.pool, json!({"spec": {"machine": {"system_disk": {"size_gib": 80}}}}));
    let change = &plan(&site, std::slice::from_ref(&bigger_disk)).await[0];
    assert_eq!(
        (&change["action"], &change["fields"][0]["effect"]),
        (&json!("update"), &json!("new_nodes_only"))
    );

    let change = &plan(&site, &[merged(&bigger_disk, json!({"policy": {"allow_replace": true}}))]).await[0];
    assert_eq!(
        (&change["action"], &change["fields"][1]["effect"]),
        (&json!("replace"), &json!("rebuilds_nodes"))
    );
}

#[tokio::test]
async fn a_cluster_that_cannot_be_read_yet_is_planned_from_what_is_stored() {
    let site = Site::new("tencent").await;
    site.cloud.fault(json!({"effect": "stall", "on": {"action": "create"}})).await;
    site.apply(&[site.cluster.clone(), site.pool.clone()]).await.expect(200);
    site.status_with(CLUSTER, "phase", "creating").await;

    let changes =
        plan(&site, &[site.cluster.clone(), merged(&site.pool, json!({"spec": {"size": 3}}))]).await;
    assert_eq!((actions(&changes), &changes[1]["fields"][0]["to"]), (vec!["none", "update"], &json!(3)));
    assert!(changes[1]["warnings"][0].as_str().unwrap().contains("being made"), "{changes}");
}
