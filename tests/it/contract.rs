//! The same scenarios on all five clouds. Most come from failures that users of other tools reported.

use serde_json::{Value, json};

use crate::support::{CLUSTER, POOL, Site, eventually, items, merged};

on_every_cloud!(
    a_whole_life_leaves_nothing_behind,
    drift_is_repaired_but_never_by_removing_machines,
    a_crash_during_a_create_leaves_exactly_one,
    a_lost_reply_and_a_lagging_list_leave_exactly_one,
    a_very_late_create_is_found_and_removed,
    an_autoscaled_pool_keeps_its_size,
    a_refused_delete_stays_and_says_why,
    the_last_taint_and_label_go_and_foreign_ones_stay,
    hopeless_specs_back_off_and_spare_the_others,
    pools_of_a_busy_cluster_all_converge,
    a_false_not_found_changes_nothing,
    a_pool_goes_with_its_nodes_or_says_that_it_stalls,
    a_vanished_pool_returns_and_a_vanished_cluster_waits,
    a_namesake_is_never_taken_over,
    unmanaged_pools_need_a_cascade,
    the_cloud_may_move_ahead_by_itself,
    long_lists_are_read_whole_or_not_at_all,
);
on_clouds!([alibaba, tencent, huawei, ionos] a_new_pool_waits_for_the_control_planes_upgrade);

async fn a_whole_life_leaves_nothing_behind(site: Site) {
    site.build().await;
    let (cluster, pool) = (site.ready(CLUSTER).await, site.ready(POOL).await);
    assert_eq!(cluster["cloud_id"], site.cloud.cluster().await["id"]);
    assert_eq!(cluster["children"], json!({"ready": 1}));
    assert!(cluster["observed"]["version"].as_str().unwrap().contains("1.34"), "{cluster}");
    assert_eq!((&pool["observed"]["size"], &pool["observed"]["ready_nodes"]), (&json!(2), &json!(2)));
    assert_eq!(site.cloud.pool().await["labels"]["role"], "web");
    let events = site.events("").await.len();
    site.assert_quiet().await;
    assert_eq!(site.events("").await.len(), events, "a pass that finds nothing new writes no event");

    for size in [4, 1] {
        assert_eq!(site.change(POOL, json!({"size": size})).await["observed"]["ready_nodes"], size);
        assert_eq!(items(&site.cloud.cluster().await["nodes"]).len(), size);
    }
    assert_eq!(site.delete(CLUSTER).await.expect(409)["code"], "cascade_required");
    site.demolish().await;
    site.get(POOL).await.expect(404);
}

async fn drift_is_repaired_but_never_by_removing_machines(site: Site) {
    site.build().await;
    let pool = site.cloud.pool().await;
    site.cloud
        .tamper(&pool, json!({"size": 1, "labels": merged(&pool["labels"], json!({"role": "db"}))}))
        .await;
    pool_becomes(&site, |pool| pool["size"] == 2 && pool["labels"]["role"] == "web").await;
    // The cloud shows the repair before the pass that made it is recorded.
    for kind in ["drift_found", "drift_repaired"] {
        let query = format!("type={kind}");
        eventually(kind, async || site.events(&query).await.pop().ok_or("no such event".into())).await;
    }
    site.ready(POOL).await;

    site.cloud.tamper(&pool, json!({"size": 5})).await;
    let status = site.status_with(POOL, "phase", "drifted").await;
    assert_eq!(status["drift"], json!([{"path": "size", "desired": 2, "observed": 5}]));
    site.patch(POOL, json!({"spec": {"node_labels": {"tier": "front"}}})).await.expect(200);
    assert_eq!(site.at_rest(POOL).await["status"]["reason"], "repair_would_destroy");
    let pool = site.cloud.pool().await;
    assert_eq!((&pool["size"], &pool["labels"]["tier"]), (&json!(5), &json!("front")));
    site.assert_quiet().await;

    site.post(&format!("{POOL}/reconcile"), &json!({"enforce": true})).await.expect(202);
    site.ready(POOL).await;
    assert_eq!(site.cloud.pool().await["size"], 2);
    site.cloud.tamper(&pool, json!({"size": 3})).await;
    site.status_with(POOL, "reason", "repair_would_destroy").await;
}

async fn a_crash_during_a_create_leaves_exactly_one(mut site: Site) {
    for (kind, document) in [("cluster", site.cluster.clone()), ("pool", site.pool.clone())] {
        site.cloud.fault(json!({"effect": "hang_after", "on": {"action": "create", "kind": kind}})).await;
        site.apply(&[document]).await.expect(200);
        site.cloud.struck(1).await;
        site.world.crash();
        site.cloud.heal().await;
        site.world.restart();
    }
    assert_eq!(site.ready(POOL).await["cloud_id"], site.cloud.pool().await["id"]);
    assert_eq!(site.ready(CLUSTER).await["cloud_id"], site.cloud.cluster().await["id"]);
    assert_eq!(
        (site.cloud.count("create", "cluster").await, site.cloud.count("create", "pool").await),
        (1, 1)
    );
    site.demolish().await;
}

async fn a_lost_reply_and_a_lagging_list_leave_exactly_one(site: Site) {
    for kind in ["cluster", "pool"] {
        site.cloud
            .fault(json!({"effect": "lose_reply", "on": {"action": "create", "kind": kind}, "times": 1}))
            .await;
        site.cloud.fault(json!({"effect": "hide", "on": {"action": "list", "kind": kind}, "times": 3})).await;
    }
    site.build().await;
    assert_eq!(
        (site.cloud.count("create", "cluster").await, site.cloud.count("create", "pool").await),
        (1, 1)
    );
    site.demolish().await;
}

async fn a_very_late_create_is_found_and_removed(site: Site) {
    site.cloud.fault(json!({"effect": "late", "on": {"action": "create", "kind": "pool"}, "times": 1})).await;
    site.build().await;
    let ours = site.ready(POOL).await["cloud_id"].take();
    site.cloud.heal().await;
    eventually("the second pool to go", async || {
        let pools = site.cloud.cluster().await["pools"].take();
        if items(&pools).len() == 1 { Ok(()) } else { Err(pools.to_string()) }
    })
    .await;
    assert_eq!(site.cloud.pool().await["id"], ours);
    site.demolish().await;
}

async fn an_autoscaled_pool_keeps_its_size(site: Site) {
    site.build_with(json!({}), json!({"spec": {"size": null, "autoscaling": {"min": 2, "max": 9}}})).await;
    assert_eq!(site.cloud.pool().await["size"], 2);
    site.cloud.tamper(&site.cloud.pool().await, json!({"size": 7})).await;

    site.change(POOL, json!({"node_labels": {"tier": "front"}})).await;
    let status = site.change(POOL, json!({"autoscaling": {"min": 3, "max": 12}})).await;
    let pool = site.cloud.pool().await;
    assert_eq!((&pool["size"], &pool["autoscaling"]), (&json!(7), &json!({"min": 3, "max": 12})));
    assert_eq!(status["observed"]["size"], 7);
    site.assert_quiet().await;
}

async fn a_refused_delete_stays_and_says_why(site: Site) {
    site.build().await;
    let account = format!("accounts/{}", site.provider);
    site.cloud.fault(json!({"effect": "deny"})).await;
    site.delete(&format!("{CLUSTER}?cascade=true")).await.expect(202);
    let status = site.status_with(CLUSTER, "reason", "credentials_rejected").await;
    assert_eq!(status["deleting"], true);
    site.cloud.struck(2).await;
    assert_eq!(site.cloud.clusters().await.len(), 1);

    let refusal = site.delete(&account).await.expect(409);
    assert!(refusal["detail"].as_str().unwrap().contains("cluster shop"), "{refusal}");

    site.cloud.heal().await;
    site.patch(&account, json!({"spec": site.cloud.post("keys", json!({})).await})).await.expect(200);
    eventually("the delete to finish", async || match site.get(CLUSTER).await {
        reply if reply.status == 404 => Ok(()),
        reply => Err(reply.body["status"].to_string()),
    })
    .await;
    site.cloud.assert_empty().await;
    site.delete(&account).await.expect(204);
}

async fn the_last_taint_and_label_go_and_foreign_ones_stay(site: Site) {
    let taint = json!({"key": "dedicated", "value": "web", "effect": "NoSchedule"});
    site.build_with(json!({}), json!({"spec": {"taints": [taint]}})).await;
    assert_eq!(site.cloud.pool().await["taints"], json!([taint]));
    site.change(POOL, json!({"taints": null, "node_labels": null})).await;
    let pool = site.cloud.pool().await;
    assert_eq!((&pool["taints"], &pool["labels"]["role"]), (&json!([]), &Value::Null));
    site.assert_quiet().await;

    let foreign = json!({"key": "example.com/maintenance", "value": "soon", "effect": "PreferNoSchedule"});
    let labels = merged(&pool["labels"], json!({"example.com/added": "yes"}));
    site.cloud.tamper(&pool, json!({"labels": labels, "taints": [foreign]})).await;
    site.assert_quiet().await;
    assert_eq!(site.ready(POOL).await.get("drift"), None);

    site.change(POOL, json!({"taints": [taint], "node_labels": {"role": "db"}})).await;
    site.change(POOL, json!({"taints": null, "node_labels": null})).await;
    let pool = site.cloud.pool().await;
    assert_eq!((&pool["taints"], &pool["labels"]), (&json!([foreign]), &labels));
}

async fn hopeless_specs_back_off_and_spare_the_others(site: Site) {
    let rejection = json!({"action": "create", "kind": "pool", "contains": "doomed"});
    site.cloud.fault(json!({"effect": "invalid", "on": rejection, "message": "no such machine"})).await;
    let doomed = ["doomed-a", "doomed-b"].map(|name| merged(&site.pool, json!({"name": name})));
    site.apply(&[&doomed[..], &[site.cluster.clone(), site.pool.clone()]].concat()).await.expect(200);
    site.ready(POOL).await;
    site.change(POOL, json!({"size": 3})).await;
    site.cloud.struck(6).await;

    let status = site.status_with(&format!("{CLUSTER}/node-pools/doomed-a"), "phase", "failed").await;
    assert_eq!(status["reason"], "cloud_rejected");
    assert!(status["message"].as_str().unwrap().contains("no such machine"), "{status}");
    let requests = site.cloud.requests().await;
    let tries = requests
        .iter()
        .filter(|request| request["write"] == true && request["body"].as_str().unwrap().contains("doomed-a"));
    let seconds: Vec<f64> = tries.map(|request| request["at"].as_f64().unwrap() / 1e6).collect();
    assert!(
        seconds[1] - seconds[0] >= 2.0 && seconds[2] - seconds[1] >= 4.0,
        "each pause is twice the last: {seconds:?}"
    );
    assert_eq!(site.events("type=failure").await.len(), 2);
    site.demolish().await;
}

async fn pools_of_a_busy_cluster_all_converge(site: Site) {
    let pools = |size: u32| {
        ["workers", "batch", "edge"]
            .map(|name| merged(&site.pool, json!({"name": name, "spec": {"size": size}})))
    };
    site.apply(&[&pools(1)[..], std::slice::from_ref(&site.cluster)].concat()).await.expect(200);
    site.ready(CLUSTER).await;

    site.cloud.fault(json!({"effect": "busy", "on": {"write": true}})).await;
    site.apply(&pools(2)).await.expect(200);
    assert_eq!(site.status_with(POOL, "reason", "cloud_busy").await["phase"], "updating");
    site.cloud.struck(4).await;
    site.cloud.heal().await;

    assert_eq!(site.ready(CLUSTER).await["children"], json!({"ready": 3}));
    assert_eq!(items(&site.cloud.cluster().await["nodes"]).len(), 6);
    assert_eq!(site.events("type=failure").await, [] as [Value; 0]);
}

async fn a_false_not_found_changes_nothing(site: Site) {
    site.build().await;
    let id = site.cloud.cluster().await["id"].take();
    site.cloud.fault(json!({"effect": "stall", "on": {"write": true}})).await;
    site.patch(POOL, json!({"spec": {"size": 3}})).await.expect(200);
    site.cloud.struck(1).await;

    site.cloud
        .fault(json!({"effect": "hide", "on": {"action": "list", "kind": "cluster"}, "times": 3}))
        .await;
    site.cloud.fault(json!({"effect": "not_found", "on": {"contains": id}, "times": 6})).await;
    site.cloud.struck(6).await;
    site.cloud.heal().await;

    site.ready(POOL).await;
    assert_eq!(site.ready(CLUSTER).await["cloud_id"], id);
    assert_eq!(site.cloud.pool().await["size"], 3);
    for (action, kind, count) in
        [("create", "cluster", 1), ("create", "pool", 1), ("delete", "cluster", 0), ("delete", "pool", 0)]
    {
        assert_eq!(site.cloud.count(action, kind).await, count, "{action} {kind}");
    }
}

async fn a_pool_goes_with_its_nodes_or_says_that_it_stalls(site: Site) {
    site.build_with(json!({}), json!({"policy": {"timeouts": {"delete": "500ms"}}})).await;
    site.cloud.fault(json!({"effect": "stall", "on": {"action": "delete"}})).await;
    site.delete(POOL).await.expect(202);
    assert_eq!(site.status_with(POOL, "phase", "stalled").await["reconciling"], true);

    site.cloud.heal().await;
    site.gone(POOL).await;
    let state = site.cloud.get("state").await;
    let cluster = &state["clusters"][0];
    assert_eq!(
        (&cluster["pools"], &cluster["nodes"], &state["leftovers"]),
        (&json!([]), &json!([]), &json!([]))
    );
}

async fn a_vanished_pool_returns_and_a_vanished_cluster_waits(site: Site) {
    site.build().await;
    let old = site.cloud.pool().await;
    site.cloud.vanish(&old).await;
    eventually("a new pool", async || match site.cloud.cluster().await["pools"].get(0) {
        Some(_) => Ok(()),
        None => Err("none".into()),
    })
    .await;
    site.status_with(POOL, "cloud_id", site.cloud.pool().await["id"].as_str().unwrap()).await;
    site.ready(POOL).await;

    site.cloud.vanish(&site.cloud.cluster().await).await;
    site.status_with(CLUSTER, "phase", "missing").await;
    site.assert_quiet().await;
    assert_eq!(site.cloud.clusters().await.len(), 0);

    site.post(&format!("{CLUSTER}/reconcile"), &json!({"recreate": true})).await.expect(202);
    site.status_with(POOL, "phase", "ready").await;
    assert_eq!(site.ready(CLUSTER).await["cloud_id"], site.cloud.cluster().await["id"]);
    assert_eq!(site.cloud.pool().await["size"], 2);
}

async fn a_namesake_is_never_taken_over(site: Site) {
    let theirs = site
        .cloud
        .post("clusters", json!({"name": "shop", "region": site.cluster["spec"]["region"], "pools": []}))
        .await;
    site.apply(&[site.cluster.clone(), site.pool.clone()]).await.expect(200);
    let status = site.at_rest(CLUSTER).await["status"].take();
    assert_eq!((&status["phase"], &status["reason"]), (&json!("failed"), &json!("name_taken")));
    assert!(status["message"].as_str().unwrap().contains(theirs["id"].as_str().unwrap()), "{status}");

    site.delete(&format!("{CLUSTER}?cascade=true")).await.expect(202);
    site.gone(CLUSTER).await;
    assert_eq!((site.cloud.writes().await, site.cloud.cluster().await), (0, theirs));
}

async fn unmanaged_pools_need_a_cascade(site: Site) {
    site.build().await;
    site.patch(POOL, json!({"policy": {"on_delete": "forget"}})).await.expect(200);
    assert_eq!(site.delete(&format!("{CLUSTER}?cascade=true")).await.expect(409)["code"], "protected");
    site.delete(POOL).await.expect(204);
    site.assert_quiet().await;

    let refusal = site.delete(CLUSTER).await.expect(409);
    assert!(refusal["detail"].as_str().unwrap().contains("workers"), "{refusal}");
    site.cloud.pool().await;
    site.demolish().await;
}

async fn the_cloud_may_move_ahead_by_itself(site: Site) {
    site.build().await;
    let catalog = site
        .get(&format!(
            "accounts/{}/catalog?region={}",
            site.provider,
            site.cluster["spec"]["region"].as_str().unwrap()
        ))
        .await;
    let catalog = catalog.expect(200);
    let newest = items(&catalog["versions"]).iter().filter_map(|entry| entry["version"].as_str()).max();
    // OTC has no call that lists versions, so its catalog lags behind what its console offers.
    let newest = if site.provider == "otc" { "1.36" } else { newest.unwrap() };
    site.cloud.tamper(&site.cloud.cluster().await, json!({"version": newest})).await;
    site.assert_quiet().await;

    let status = site.ready(CLUSTER).await;
    assert!(status["observed"]["version"].as_str().unwrap().contains("1.36"), "{status}");
    site.change(POOL, json!({"node_labels": {"role": "db"}})).await;
    assert_eq!(site.cloud.count("upgrade", "cluster").await + site.cloud.count("upgrade", "pool").await, 0);
}

async fn long_lists_are_read_whole_or_not_at_all(site: Site) {
    let pools =
        ["workers", "batch"].map(|name| merged(&site.pool, json!({"name": name, "spec": {"size": 20}})));
    site.apply(&[&pools[..], std::slice::from_ref(&site.cluster)].concat()).await.expect(200);
    site.ready(CLUSTER).await;
    site.patch(CLUSTER, json!({"policy": {"on_drift": "report"}})).await.expect(200);
    for pool in items(&site.cloud.cluster().await["pools"]) {
        site.cloud.tamper(pool, json!({"size": 100})).await;
    }
    let machines = format!("{CLUSTER}/machines");
    assert_eq!(items(&site.get(&machines).await.expect(200)["items"]).len(), 200);

    site.cloud.fault(json!({"effect": "server_error", "on": {"action": "list", "kind": "node"}})).await;
    site.get(&machines).await.expect(503);
    assert_eq!(items(&site.cloud.cluster().await["nodes"]).len(), 200);
}

async fn a_new_pool_waits_for_the_control_planes_upgrade(site: Site) {
    site.build().await;
    let before = site.cloud.requests().await.len();
    let raised = merged(&site.cluster, json!({"spec": {"version": "1.36"}}));
    site.apply(&[merged(&site.pool, json!({"name": "fresh"})), raised]).await.expect(200);
    assert_eq!(site.ready(CLUSTER).await["children"], json!({"ready": 2}));

    let cluster = site.cloud.cluster().await;
    for object in items(&cluster["nodes"]).iter().chain([&cluster]) {
        assert!(object["version"].as_str().unwrap().contains("1.36"), "{object}");
    }
    let writes: Vec<Value> = site
        .cloud
        .requests()
        .await
        .into_iter()
        .skip(before)
        .filter(|request| request["write"] == true)
        .collect();
    let last_of_cluster = writes.iter().rposition(|request| request["kind"] == "cluster").unwrap();
    let creation =
        writes.iter().position(|request| request["action"] == "create" && request["kind"] == "pool").unwrap();
    assert!(last_of_cluster < creation, "{writes:#?}");
    site.assert_quiet().await;
}

async fn pool_becomes(site: &Site, wanted: impl Fn(&Value) -> bool) {
    eventually("the pool to be repaired", async || {
        let pool = site.cloud.pool().await;
        if wanted(&pool) { Ok(()) } else { Err(pool.to_string()) }
    })
    .await;
}
