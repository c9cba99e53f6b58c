//! ACK's own rules and traps.

use serde_json::{Value, json};

use crate::support::{CLUSTER, POOL, Site, items, merged};

const NODE: &str = "clusters/shop/nodes/own";
const ADDON: &str = "clusters/shop/addons/logtail-ds";

async fn built() -> Site {
    let site = Site::new("alibaba").await;
    site.build().await;
    site
}

/// The requests for an operation that the cloud has received.
async fn sent(site: &Site, operation: &str) -> Vec<Value> {
    site.cloud.requests().await.into_iter().filter(|request| request["operation"] == operation).collect()
}

/// The message of a resource, once it has failed.
async fn failure(site: &Site, path: &str) -> String {
    site.status_with(path, "phase", "failed").await["message"].as_str().unwrap().into()
}

#[tokio::test]
async fn what_ack_cannot_take_is_refused_by_field() {
    let site = Site::new("alibaba").await;
    let window = json!({"days": ["monday"], "time": "03:00"});
    let cluster = [
        (json!({"type": "swarm"}), "type"),
        (json!({"region": "example.com/"}), "region"),
        (json!({"cloud_name": "under_score"}), "cloud_name"),
        (json!({"tags": {"acs:owner": "me"}}), "tags/acs:owner"),
        (json!({"tags": {"ack.aliyun.com": "me"}}), "tags/ack.aliyun.com"),
        (json!({"tags": {"wiki": "see https://example.com"}}), "tags/wiki"),
        (json!({"tier": "ack.standard", "maintenance_window": window}), "maintenance_window"),
        (json!({"tags": {"empty": ""}}), "tags/empty"),
        (json!({"network": {"vpc_id": null}}), "network/vpc_id"),
        (json!({"network": {"pod_cidrs": null}}), "network/pod_cidrs"),
        (json!({"network": {"pod_subnet_ids": ["vsw-a"]}}), "network/pod_subnet_ids"),
        (json!({"network": {"service_cidr": "8.8.0.0/20"}}), "network/service_cidr"),
        (json!({"network": {"proxy_mode": "nftables"}}), "network/proxy_mode"),
        (json!({"control_plane": {"size": 3}}), "control_plane/size"),
        (json!({"control_plane": {"zones": ["cn-hangzhou-i"]}}), "control_plane/zones"),
        (json!({"autoscaler": {"scale_down_delay": "90s"}}), "autoscaler/scale_down_delay"),
        (json!({"autoscaler": {"scan_interval": "10s"}}), "autoscaler/scan_interval"),
        (json!({"alibaba": {"delete_options": {"SLB": "keep"}}}), "alibaba/delete_options/SLB"),
    ];
    for (spec, field) in cluster {
        let reply = site.put(CLUSTER, &merged(&site.cluster, json!({"spec": spec}))).await;
        assert_eq!(reply.bad_fields(), [format!("/spec/{field}")]);
    }

    site.build_with(json!({"spec": {"endpoint": {"public": false}}}), json!({})).await;
    let password = json!({"key_pair": null, "password": "Strong-pass1"});
    let weak_password = json!({"machine": {"login": {"key_pair": null, "password": "lowercase1"}}});
    for (path, spec, field) in [
        (CLUSTER, json!({"tier": "ack.standard"}), "tier"),
        (CLUSTER, json!({"endpoint": {"public": true}}), "endpoint/public"),
        (CLUSTER, json!({"network": {"pod_cidrs": ["10.8.0.0/16"]}}), "network/pod_cidrs"),
        (POOL, json!({"version": "1.34"}), "version"),
        (POOL, json!({"zones": ["cn-hangzhou-i"]}), "zones"),
        (POOL, json!({"node_labels": {"k8s.aliyun.com": "true"}}), "node_labels/k8s.aliyun.com"),
        (POOL, json!({"machine": {"data_disks": [{"size_gib": 20}]}}), "machine/data_disks/0/size_gib"),
        (POOL, json!({"alibaba": {"period_weeks": 1}}), "alibaba/period_weeks"),
        (POOL, weak_password, "machine/login/password"),
        (POOL, json!({"machine": {"os": "ContainerOS", "login": password}}), "machine/login/password"),
    ] {
        assert_eq!(site.patch(path, json!({"spec": spec})).await.bad_fields(), [format!("/spec/{field}")]);
    }
    let labelled =
        json!({"server_id": "i-a", "erase_disks": true, "pool": "workers", "node_labels": {"a": "b"}});
    assert_eq!(site.put(NODE, &json!({"spec": labelled})).await.bad_fields(), ["/spec/node_labels"]);
}

#[tokio::test]
async fn a_cluster_reports_its_addresses_and_hands_out_short_lived_kubeconfigs() {
    let site = built().await;
    let observed = site.ready(CLUSTER).await["observed"].take();
    for side in ["public", "private"] {
        let address = observed[format!("{side}_ip")].as_str().unwrap();
        assert!(observed[format!("{side}_endpoint")].as_str().unwrap().contains(address), "{observed}");
    }
    assert!(observed["outputs"]["nat_gateway_id"].as_str().unwrap().starts_with("ngw-"), "{observed}");

    let reply = site.post(&format!("{CLUSTER}/kubeconfig"), &json!({"ttl": "1m"})).await.expect(200);
    assert!(reply["kubeconfig"].as_str().unwrap().contains("server") && reply["expires_at"].is_string());
    let request = sent(&site, "DescribeClusterUserKubeconfig").await.remove(0);
    assert!(request["target"].as_str().unwrap().ends_with("TemporaryDurationMinutes=15"), "{request}");
}

#[tokio::test]
async fn a_failed_create_shows_its_tasks_reason_and_can_be_deleted() {
    let site = built().await;
    let broken = "clusters/broken";
    let exhausted = json!({"subnet_ids": ["vsw-exhausted"]});
    site.apply(&[
        merged(&site.cluster, json!({"name": "broken", "spec": {"network": exhausted}})),
        merged(&site.pool, json!({"name": "broken", "spec": exhausted})),
    ])
    .await
    .expect(200);
    for path in [broken, "clusters/shop/node-pools/broken"] {
        let message = failure(&site, path).await;
        assert!(message.contains("IpNotEnough"), "{message}");
        site.delete(path).await.expect(202);
        site.gone(path).await;
    }
    site.demolish().await;
}

#[tokio::test]
async fn the_autoscalers_crossed_names_are_put_right() {
    let site = built().await;
    site.change(CLUSTER, json!({"autoscaler": {"scale_down_delay": "5m", "utilization_percent": 70}})).await;
    site.change(
        CLUSTER,
        json!({"autoscaler": {"utilization_percent": null, "scale_down_unneeded_time": "20m"}}),
    )
    .await;
    let cluster = site.cloud.cluster().await;
    let scaler = items(&cluster["addons"]).iter().find(|addon| addon["name"] == "ack-goatscaler").unwrap();
    for (key, value) in [
        ("ScaleDownDelayAfterAdd", "5m"),
        ("ScaleDownUnneededTime", "20m"),
        ("ScaleDownUtilizationThreshold", "0.7"),
    ] {
        assert_eq!(scaler["values"][key], value, "{key}");
    }
}

#[tokio::test]
async fn protection_in_the_cloud_stands_until_the_spec_lifts_it() {
    let site = Site::new("alibaba").await;
    site.build_with(json!({"spec": {"deletion_protection": true}}), json!({})).await;
    site.change(CLUSTER, json!({"deletion_protection": null})).await;
    let reply = site.delete(&format!("{CLUSTER}?cascade=true")).await;
    assert_eq!(reply.expect(409)["code"], "protected");
    site.cloud.pool().await;

    site.change(CLUSTER, json!({"deletion_protection": false})).await;
    site.demolish().await;
}

#[tokio::test]
async fn a_new_template_reaches_only_new_nodes() {
    let site = built().await;
    let status = site.change(POOL, json!({"size": 3, "machine": {"type": "ecs.g8i.xlarge"}})).await;
    assert_eq!(
        (&status["observed"]["ready_nodes"], &status["observed"]["outdated_nodes"]),
        (&json!(3), &json!(2))
    );
}

#[tokio::test]
async fn a_pool_whose_kubelets_are_not_listed_goes_by_its_upgrade_task() {
    let site = built().await;
    let kubelets = json!({"operation": "ListNodePoolComponentInstanceNodes"});
    site.cloud.fault(json!({"effect": "invalid", "on": kubelets})).await;
    site.change(CLUSTER, json!({"version": "1.35"})).await;
    assert!(site.ready(POOL).await["observed"]["version"].as_str().unwrap().starts_with("1.35"));
    assert_eq!(site.cloud.count("upgrade", "pool").await, 1);
}

#[tokio::test]
async fn managed_workers_follow_each_step_of_an_upgrade_and_others_stay() {
    let site = built().await;
    let observed = "clusters/shop/nodes/observed";
    for (path, id) in [(NODE, "i-bp1own"), (observed, "i-bp1other")] {
        site.put(path, &json!({"spec": {"server_id": id, "erase_disks": true}})).await.expect(201);
        site.ready(path).await;
    }
    site.patch(observed, json!({"policy": {"management": "observe"}})).await.expect(200);
    site.change(CLUSTER, json!({"version": "1.36"})).await;

    let requests = site.cloud.requests().await;
    let upgrades = requests.iter().filter(|request| request["action"] == "upgrade");
    let mut steps: Vec<&Value> = upgrades.map(|request| &request["operation"]).collect();
    steps.dedup();
    assert_eq!(steps, ["UpgradeCluster", "UpgradeClusterNodepool"].repeat(2));
    for node in items(&site.cloud.cluster().await["nodes"]) {
        let minor = if node["id"] == "i-bp1other" { "1.34" } else { "1.36" };
        assert!(node["version"].as_str().unwrap().starts_with(minor) && node["installs"] == 1, "{node}");
    }
}

#[tokio::test]
async fn a_failed_install_shows_its_tasks_reason_until_the_spec_is_put_right() {
    let site = built().await;
    site.put(ADDON, &json!({"spec": {"values": {"MemoryLimit": 2}}})).await.expect(201);
    let status = site.status_with(ADDON, "reason", "cloud_failed").await;
    assert!(status["message"].as_str().unwrap().contains("must be a quantity"), "{status}");
    site.change(ADDON, json!({"values": {"MemoryLimit": "2Gi"}})).await;
}

#[tokio::test]
async fn a_failed_attach_shows_acks_reason_and_is_sent_again_only_when_asked() {
    let site = built().await;
    let pools = json!([{"name": "others", "size": 1}]);
    let other =
        site.cloud.post("clusters", json!({"name": "other", "region": "cn-hangzhou", "pools": pools})).await;
    let taken = json!({"spec": {"server_id": other["nodes"][0]["id"], "erase_disks": true}});
    site.put(NODE, &taken).await.expect(201);
    assert!(failure(&site, NODE).await.contains("in a cluster already"));
    site.delete(NODE).await;
    site.gone(NODE).await;

    site.put(NODE, &merged(&taken, json!({"spec": {"pool": "workers"}}))).await.expect(201);
    let message = failure(&site, NODE).await;
    assert!(message.contains("failed for i-") && message.contains("recreate"), "{message}");
    site.assert_quiet().await;
    site.cloud.vanish(&other).await;
    site.post(&format!("{NODE}/reconcile"), &json!({"recreate": true})).await;
    site.ready(NODE).await;
    assert_eq!(sent(&site, "AttachInstancesToNodePool").await.len(), 2);
}

#[tokio::test]
async fn a_pool_that_is_replaced_waits_for_its_attached_server_to_leave() {
    let site = built().await;
    let spec = json!({"server_id": "i-bp1own", "erase_disks": true, "pool": "workers"});
    site.put(NODE, &json!({"spec": spec})).await.expect(201);
    site.ready(NODE).await;
    let replacement = json!({"policy": {"allow_replace": true}, "spec": {"machine": {"max_pods": 48}}});
    site.patch(POOL, replacement).await.expect(200);
    site.status_with(POOL, "reason", "waiting_for_children").await;
    site.delete(NODE).await.expect(202);
    site.gone(NODE).await;
    site.ready(POOL).await;
    assert_eq!(site.cloud.get("state").await["leftovers"][0]["id"], "i-bp1own");
}

#[tokio::test]
async fn an_autoscaled_pool_is_emptied_before_it_is_deleted() {
    let site = Site::new("alibaba").await;
    site.build_with(json!({}), json!({"spec": {"size": null, "autoscaling": {"min": 2, "max": 4}}})).await;
    site.demolish().await;
    let emptying = sent(&site, "ModifyClusterNodePool").await.remove(0);
    assert!(emptying["body"].as_str().unwrap().contains(r#""desired_size":0"#), "{emptying}");
    assert_eq!(site.cloud.count("delete", "pool").await, 1);
}

#[tokio::test]
async fn detached_and_prepaid_machines_outlive_their_pool_and_are_reported() {
    for (pool, words) in [
        (json!({"policy": {"on_delete": "detach"}}), "keep running"),
        (json!({"spec": {"machine": {"billing": {"mode": "prepaid"}}}}), "prepaid machines"),
    ] {
        let site = Site::new("alibaba").await;
        site.build_with(json!({}), pool).await;
        let ids = |objects: &Value| -> Vec<String> {
            let mut ids: Vec<String> = items(objects).iter().map(|object| object["id"].to_string()).collect();
            ids.sort();
            ids
        };
        let machines = ids(&site.cloud.cluster().await["nodes"]);
        site.delete(POOL).await.expect(202);
        site.gone(POOL).await;
        assert_eq!(ids(&site.cloud.get("state").await["leftovers"]), machines);
        assert!(site.last_deletion().await.contains(words));
    }
}

#[tokio::test]
async fn a_server_is_attached_once_and_leaves_running() {
    for pool in [Value::Null, json!("workers")] {
        let site = built().await;
        let lost = json!({"effect": "lose_reply", "on": {"action": "create", "kind": "node"}, "times": 1});
        site.cloud.fault(lost).await;
        let spec = merged(&json!({"server_id": "i-bp1own", "erase_disks": true}), json!({"pool": pool}));
        site.put(NODE, &json!({"spec": spec})).await.expect(201);
        assert_eq!(site.ready(NODE).await["observed"]["server_id"], "i-bp1own");
        site.ready(POOL).await;
        site.assert_quiet().await;
        assert_eq!(site.cloud.count("create", "node").await, 1);

        site.delete(&format!("{CLUSTER}?cascade=true")).await.expect(202);
        site.gone(CLUSTER).await;
        let leftovers = site.cloud.get("state").await["leftovers"].take();
        assert_eq!((items(&leftovers).len(), &leftovers[0]["id"]), (1, &json!("i-bp1own")));
    }
}

#[tokio::test]
async fn an_addon_is_installed_and_removed_and_ack_has_the_last_word_on_both() {
    let site = built().await;
    let catalog = site.get(&format!("{CLUSTER}/addon-catalog")).await.expect(200);
    let offer = items(&catalog["items"]).iter().find(|entry| entry["template"] == "logtail-ds").unwrap();
    site.put(ADDON, &json!({"spec": {"values": {"sls_project_name": "logs"}}})).await.expect(201);
    assert_eq!(site.ready(ADDON).await["observed"]["version"], offer["versions"][0]);
    site.patch(ADDON, json!({"spec": {"version": "v1.6.0.0-aliyun"}})).await.expect(200);
    assert!(failure(&site, ADDON).await.contains("has no upgrade to"));
    site.delete(ADDON).await.expect(202);
    site.gone(ADDON).await;

    let (typo, built_in) = ("clusters/shop/addons/logtail", "clusters/shop/addons/coredns");
    site.put(typo, &json!({"spec": {}})).await.expect(201);
    assert!(failure(&site, typo).await.contains("did you mean `logtail-ds`?"));
    site.put(built_in, &json!({"spec": {"values": {"MemoryLimit": "1Gi"}}})).await.expect(201);
    site.ready(built_in).await;
    site.delete(built_in).await.expect(202);
    site.gone(built_in).await;

    let addons = site.cloud.cluster().await["addons"].take();
    let has = |name: &str| items(&addons).iter().any(|addon| addon["name"] == name);
    assert_eq!((has("coredns"), has("logtail-ds")), (true, false));
    assert_eq!(site.cloud.count("create", "addon").await, 1);
}

#[tokio::test]
async fn a_delete_keeps_what_the_spec_says_and_lists_it() {
    let site = Site::new("alibaba").await;
    let options = json!({"SLB": "retain", "SLS_Data": "delete"});
    let own = json!({"retain_resources": ["lb-bp1kept"], "delete_options": options});
    site.build_with(json!({"spec": {"alibaba": own}}), json!({})).await;
    site.delete(&format!("{CLUSTER}?cascade=true")).await.expect(202);
    site.gone(CLUSTER).await;
    let target = sent(&site, "DeleteCluster").await.pop().unwrap()["target"].to_string();
    assert!(target.contains("lb-bp1kept") && target.contains("SLS_Data"), "{target}");
    let words = site.last_deletion().await;
    assert!(words.contains("lb-bp1kept, the load balancers") && !words.contains("workloads"), "{words}");
}

#[tokio::test]
async fn discovery_leaves_out_the_default_pool_and_a_pools_own_machines() {
    let site = Site::new("alibaba").await;
    let pools = json!([{"name": "workers", "size": 2}]);
    site.cloud.post("clusters", json!({"name": "shop", "region": "cn-hangzhou", "pools": pools})).await;
    let found = site.get("accounts/alibaba/discovery?region=cn-hangzhou").await.expect(200);
    let found = items(&found["resources"]);
    let names: Vec<&Value> = found.iter().filter(|it| it["kind"] != "Addon").map(|it| &it["name"]).collect();
    assert_eq!(names, ["shop", "workers"]);

    let managed = found.iter().map(|document| merged(document, json!({"policy": {"management": "manage"}})));
    site.apply(&managed.collect::<Vec<_>>()).await.expect(200);
    assert_eq!(site.ready(CLUSTER).await["children"], json!({"ready": found.len() - 1}));
    assert_eq!(site.cloud.writes().await, 0);
}
