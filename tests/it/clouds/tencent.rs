//! Tencent's own rules and traps.

use serde_json::{Value, json};

use crate::support::{CLUSTER, POOL, Setup, Site, eventually, items, merged};

const NODE: &str = "clusters/shop/nodes/single";

fn bought() -> Value {
    let machine = json!({
        "type": "S5.LARGE8",
        "login": {"key_pair": "skey-abcd1234"},
        "data_disks": [{"size_gib": 100}],
    });
    json!({"spec": {"zone": "ap-guangzhou-6", "subnet_id": "subnet-abcd1234", "machine": machine}})
}

fn attached() -> Value {
    let machine = json!({"login": {"key_pair": "skey-abcd1234"}});
    json!({"spec": {"server_id": "ins-abcd1234", "erase_disks": true, "machine": machine}})
}

async fn built() -> Site {
    let site = Site::new("tencent").await;
    site.build().await;
    site
}

/// The bodies of the requests for `operation` so far.
async fn sent(site: &Site, operation: &str) -> Vec<Value> {
    let requests = site.cloud.requests().await;
    let matching = requests.iter().filter(|request| request["operation"] == operation);
    matching.map(|request| serde_json::from_str(request["body"].as_str().unwrap()).unwrap()).collect()
}

async fn node_in_cloud(site: &Site, id: &Value) -> Value {
    let cluster = site.cloud.cluster().await;
    items(&cluster["nodes"]).iter().find(|node| node["id"] == *id).cloned().unwrap_or_default()
}

#[tokio::test]
async fn what_tencent_cannot_take_is_refused_by_field() {
    let site = built().await;
    let disk = |disk: Value| json!({"machine": {"data_disks": [disk]}});
    let cluster = [
        (json!({"version": "1.35"}), "version"),
        (json!({"tier": "L5"}), "tier"),
        (json!({"tencent": {"auto_upgrade_tier": true}}), "tier"),
        (json!({"tags": {"project": "shop"}}), "tags/project"),
        (json!({"endpoint": {"security_group_id": null}}), "endpoint/security_group_id"),
        (json!({"endpoint": {"allowed_cidrs": ["203.0.113.0/24"]}}), "endpoint/allowed_cidrs"),
        (json!({"network": {"service_cidr": "172.21.0.0/20"}}), "network/service_cidr"),
        (json!({"autoscaler": {"scale_down_delay": "90s"}}), "autoscaler/scale_down_delay"),
        (json!({"tencent": {"runtime": "docker"}}), "tencent/runtime"),
        (json!({"tencent": {"audit": {"topic_id": "audit"}}}), "tencent/audit/topic_id"),
        (
            json!({"tencent": {"component_args": {"scheduler": {"--v": "4"}}}}),
            "tencent/component_args/scheduler/--v",
        ),
    ];
    let pool = [
        (json!({"cloud_name": "web-pool"}), "cloud_name"),
        (json!({"zones": ["ap-guangzhou-6"]}), "zones"),
        (json!({"machine": {"type": "S5.LARGE8"}}), "machine/type"),
        (json!({"machine": {"fallback_types": ["S5.MEDIUM4"]}}), "machine/fallback_types"),
        (json!({"machine": {"login": {"key_pair": "ops"}}}), "machine/login/key_pair"),
        (
            json!({"machine": {"login": {"key_pair": null, "password": "onlyletters"}}}),
            "machine/login/password",
        ),
        (json!({"machine": {"billing": {"mode": "spot"}}}), "machine/billing/max_price"),
        (
            json!({"machine": {"billing": {"mode": "prepaid", "period_months": 13}}}),
            "machine/billing/period_months",
        ),
        (json!({"machine": {"public_ip": {"enabled": true}}}), "machine/public_ip/bandwidth_mbps"),
        (disk(json!({"size_gib": 105})), "machine/data_disks/0/size_gib"),
        (disk(json!({"size_gib": 100, "mount": {"path": "/data"}})), "machine/data_disks"),
    ];
    for (path, cases) in [(CLUSTER, cluster), (POOL, pool)] {
        for (spec, field) in cases {
            assert_eq!(
                site.patch(path, json!({"spec": spec})).await.bad_fields(),
                [format!("/spec/{field}")]
            );
        }
    }
    let existing_disk =
        json!({"size_gib": 100, "encrypted": true, "mount": {"path": "/data", "device": "/dev/vdb"}});
    for (node, spec, pointer) in [
        (bought(), json!({"zone": null}), "/spec/zone"),
        (bought(), json!({"machine": {"pre_install": "true"}}), "/spec/machine/pre_install"),
        (
            attached(),
            json!({"machine": {"security_group_ids": ["sg-a", "sg-b"]}}),
            "/spec/machine/security_group_ids",
        ),
        (attached(), disk(existing_disk), "/spec/machine/data_disks/0/encrypted"),
        (attached(), json!({"machine": {"type": "S5.LARGE8"}}), "/spec/machine/type"),
    ] {
        assert_eq!(site.put(NODE, &merged(&node, json!({"spec": spec}))).await.bad_fields(), [pointer]);
    }
}

#[tokio::test]
async fn an_endpoint_waits_for_a_node_and_a_kubeconfig_for_the_endpoint() {
    let site = Site::new("tencent").await;
    let kubeconfig = format!("{CLUSTER}/kubeconfig");
    site.put(CLUSTER, &site.cluster).await.expect(201);
    site.status_with(CLUSTER, "reason", "waiting_for_children").await;
    let refusal = site.post(&kubeconfig, &json!({})).await.body;
    assert!(refusal["detail"].as_str().unwrap().contains("endpoint.public"), "{refusal}");

    site.build().await;
    let address = site.ready(CLUSTER).await["observed"]["public_endpoint"].take();
    assert!(address.is_string());
    assert!(site.post(&kubeconfig, &json!({})).await.expect(200)["kubeconfig"].is_string());
    assert_eq!(sent(&site, "DescribeClusterKubeconfig").await[0]["IsExtranet"], true);
    assert_eq!(site.cloud.get("calls").await["refused"], 0);
}

#[tokio::test]
async fn an_endpoint_that_closes_to_move_opens_again_even_if_drift_is_only_reported() {
    let site = Site::new("tencent").await;
    let endpoint = json!({"private": true, "subnet_id": "subnet-abcd1234"});
    site.build_with(json!({"policy": {"on_drift": "report"}, "spec": {"endpoint": endpoint}}), json!({}))
        .await;
    let status = site.change(CLUSTER, json!({"endpoint": {"subnet_id": "subnet-efgh5678"}})).await;
    assert!(status["observed"]["private_endpoint"].is_string(), "{status}");
    assert_eq!(sent(&site, "CreateClusterEndpoint").await.last().unwrap()["SubnetId"], "subnet-efgh5678");
}

#[tokio::test]
async fn a_drift_check_reads_only_what_the_specs_force() {
    let site = built().await;
    let before = site.cloud.requests().await.len();
    site.assert_quiet().await;
    let requests = site.cloud.requests().await;
    let operations: std::collections::BTreeSet<_> =
        requests[before..].iter().map(|request| request["operation"].as_str().unwrap()).collect();
    let expected = [
        "DescribeAutoScalingGroups",
        "DescribeClusterEndpoints",
        "DescribeClusterNodePools",
        "DescribeClusters",
        "DescribeLaunchConfigurations",
    ];
    assert_eq!(operations, expected.into());
}

#[tokio::test]
async fn the_clusters_of_a_region_share_all_lists_but_that_of_their_pools() {
    const CLUSTERS: usize = 16;
    let site = Site::with("tencent", Setup::default().with("DRIFT_INTERVAL", "3s")).await;
    let names: Vec<String> = (0..CLUSTERS).map(|number| format!("shop-{number}")).collect();
    for (number, name) in names.iter().enumerate() {
        let spec = json!({"endpoint": null, "network": {"vpc_id": format!("vpc-{number:08}")}});
        let pool = |pool| merged(&site.pool, json!({"cluster": name, "name": pool}));
        let cluster = merged(&site.cluster, json!({"name": name, "spec": spec}));
        site.apply(&[cluster, pool("a"), pool("b"), pool("c"), pool("d")]).await.expect(200);
    }
    for name in &names {
        site.ready(&format!("clusters/{name}")).await;
    }

    // Each check of a cluster lists its pools once.
    let after_checks = async |least: u64| {
        let probe = async || {
            let calls = site.cloud.get("calls").await;
            let checks = calls["operations"]["DescribeClusterNodePools"].as_u64().unwrap();
            let counts = (checks, calls["reads"].as_u64().unwrap());
            (checks >= least).then_some(counts).ok_or(calls.to_string())
        };
        eventually("more drift checks", probe).await
    };
    let (checks_before, reads_before) = after_checks(after_checks(0).await.0 + CLUSTERS as u64).await;
    let (checks, reads) = after_checks(checks_before + 2 * CLUSTERS as u64).await;
    let per_resource = (reads - reads_before) as f64 / (5 * (checks - checks_before)) as f64;
    assert!(per_resource <= 0.3, "{per_resource} calls for each resource");
}

#[tokio::test]
async fn a_drift_check_finds_a_changed_launch_configuration_in_the_shared_list() {
    let site = built().await;
    let (cluster, pool) = (site.cloud.cluster().await, site.cloud.pool().await);
    let watcher = "clusters/watcher/node-pools/workers";
    site.apply(&[
        merged(&site.cluster, json!({"name": "watcher", "cloud_id": cluster["id"]})),
        merged(&site.pool, json!({"cluster": "watcher", "cloud_id": pool["id"]})),
    ])
    .await
    .expect(200);
    site.ready(watcher).await;

    site.change(POOL, json!({"machine": {"security_group_ids": ["sg-efgh5678"]}})).await;
    let status = site.status_with(watcher, "phase", "drifted").await;
    assert_eq!(status["drift"][0]["observed"], json!(["sg-efgh5678"]));
    site.assert_quiet().await;
}

#[tokio::test]
async fn a_pool_that_gets_no_machines_says_why() {
    let site = built().await;
    let path = format!("{CLUSTER}/node-pools/scarce");
    let scarce = json!({"name": "scarce", "spec": {"machine": {"type": "SOLDOUT.LARGE8"}}});
    site.put(&path, &merged(&site.pool, scarce)).await.expect(201);
    let status = site.status_with(&path, "reason", "cloud_failed").await;
    assert!(status["message"].as_str().unwrap().contains("Auto Scaling"), "{status}");
    site.demolish().await;
}

#[tokio::test]
async fn nodes_follow_each_step_of_an_upgrade_without_a_reinstall() {
    let site = Site::new("tencent").await;
    site.build_with(json!({"spec": {"version": "1.32"}}), json!({})).await;
    site.change(CLUSTER, json!({"version": "1.36"})).await;
    let requests = site.cloud.requests().await;
    let upgrades = requests.iter().filter(|request| request["action"] == "upgrade");
    let steps: Vec<&Value> = upgrades.map(|request| &request["operation"]).collect();
    assert_eq!(steps, ["UpdateClusterVersion", "UpgradeClusterInstances"].repeat(2));
    for node in items(&site.cloud.cluster().await["nodes"]) {
        assert!(node["version"].as_str().unwrap().starts_with("1.36") && node["installs"] == 1, "{node}");
    }
}

#[tokio::test]
async fn an_upgrade_stops_short_of_touching_a_paused_pool() {
    let site = Site::new("tencent").await;
    site.build_with(json!({"spec": {"version": "1.32"}}), json!({})).await;
    site.patch(POOL, json!({"policy": {"management": "paused"}})).await.expect(200);
    site.patch(CLUSTER, json!({"spec": {"version": "1.36"}})).await.expect(200);
    assert_eq!(site.at_rest(CLUSTER).await["status"]["reason"], "unmanaged_children");
    assert_eq!(sent(&site, "UpgradeClusterInstances").await.len(), 0);

    site.patch(POOL, json!({"policy": {"management": "manage"}})).await.expect(200);
    site.status_with(CLUSTER, "phase", "ready").await;
    site.status_with(POOL, "phase", "ready").await;
    assert!(site.cloud.pool().await["version"].as_str().unwrap().starts_with("1.36"));
}

#[tokio::test]
async fn a_pool_is_upgraded_a_hundred_nodes_at_a_time() {
    let site = Site::new("tencent").await;
    site.build_with(json!({"spec": {"version": "1.32"}}), json!({"spec": {"size": 101}})).await;
    site.change(CLUSTER, json!({"version": "1.34"})).await;
    assert_eq!(site.ready(POOL).await["observed"]["version"], "1.34.5");
    let upgrades = sent(&site, "UpgradeClusterInstances").await;
    let batches: Vec<usize> = upgrades.iter().map(|request| items(&request["InstanceIds"]).len()).collect();
    assert_eq!(batches, [100, 1]);
}

#[tokio::test]
async fn a_pool_reports_its_oldest_version_and_its_outdated_nodes() {
    let site = built().await;
    let larger_disk = json!({"size": 3, "machine": {"system_disk": {"size_gib": 200}}});
    assert_eq!(site.ready(POOL).await["observed"]["outdated_nodes"], 0);
    assert_eq!(site.change(POOL, larger_disk).await["observed"]["outdated_nodes"], 2);

    site.cloud.tamper(&site.cloud.cluster().await, json!({"version": "1.36.2"})).await;
    site.after_some_checks(CLUSTER).await;
    assert_eq!(site.ready(CLUSTER).await["observed"]["version"], "1.36.2");
    assert_eq!(site.ready(POOL).await["observed"]["version"], "1.34.5");
}

#[tokio::test]
async fn auto_scaling_gets_what_it_would_otherwise_reset_or_repeat() {
    let site = built().await;
    let group = json!({"scaling_mode": "WAKE_UP_STOPPED_SCALING"});
    let machine = json!({"login": {"key_pair": null, "password": "OnlyLetters"}});
    let own = json!({"scaling_group": group, "machine": {"host_name": "web"}});
    site.change(POOL, json!({"machine": machine, "tencent": own})).await;
    let settings = sent(&site, "ModifyAutoScalingGroup").await[0]["ServiceSettings"].take();
    assert_eq!(settings, json!({"ScalingMode": "WAKE_UP_STOPPED_SCALING", "ReplaceMonitorUnhealthy": false}));
    let names = sent(&site, "ModifyLaunchConfigurationAttributes").await[0]["HostNameSettings"].take();
    assert_eq!(names["HostNameStyle"], "UNIQUE");
}

#[tokio::test]
async fn a_server_bears_its_host_name_where_nodes_are_named_by_that() {
    let site = Site::new("tencent").await;
    let named = |name: &str| json!({"spec": {"tencent": {"machine": {"host_name": name}}}});
    site.build_with(json!({"spec": {"tencent": {"node_name_type": "hostname"}}}), named("web")).await;
    let node = merged(&bought(), named("db"));
    let renamed = merged(&node, json!({"spec": {"cloud_name": "other"}}));
    assert_eq!(site.put(NODE, &renamed).await.bad_fields(), ["/spec/cloud_name"]);
    site.put(NODE, &node).await.expect(201);
    assert_eq!(site.ready(NODE).await["cloud_name"], "db");
}

#[tokio::test]
async fn a_server_loses_no_security_group_by_joining() {
    let site = built().await;
    site.put(NODE, &attached()).await.expect(201);
    assert_eq!(site.ready(NODE).await["observed"]["outputs"]["security_group_ids"], json!(["sg-own00000"]));

    let path = format!("{CLUSTER}/nodes/guarded");
    let two_groups = json!({"machine": {"security_group_ids": ["sg-abcd1234", "sg-efgh5678"]}});
    let node = merged(&bought(), json!({"policy": {"on_delete": "detach"}, "spec": two_groups}));
    site.put(&path, &node).await.expect(201);
    let id = site.ready(&path).await["cloud_id"].take();
    site.delete(&path).await.expect(202);
    site.gone(&path).await;
    site.put(&path, &merged(&attached(), json!({"spec": {"server_id": id}}))).await.expect(201);
    let status = site.status_with(&path, "phase", "failed").await;
    assert!(status["message"].as_str().unwrap().contains("machine.security_group_ids"), "{status}");
}

#[tokio::test]
async fn a_node_is_bought_once_even_if_the_reply_is_lost() {
    let site = built().await;
    site.cloud.fault(json!({"effect": "lose_reply", "on": {"operation": "CreateClusterInstances"}})).await;
    site.put(NODE, &bought()).await.expect(201);
    let status = site.ready(NODE).await;
    assert_eq!(
        status["observed"]["private_ip"],
        node_in_cloud(&site, &status["cloud_id"]).await["private_ip"]
    );
    assert_eq!(sent(&site, "CreateClusterInstances").await.len(), 1);
    site.demolish().await;
}

#[tokio::test]
async fn an_attached_server_is_installed_once_and_outlives_its_pool_and_its_record() {
    let site = built().await;
    site.cloud.fault(json!({"effect": "lose_reply", "on": {"operation": "AddExistedInstances"}})).await;
    site.put(NODE, &merged(&attached(), json!({"spec": {"pool": "workers"}}))).await.expect(201);
    let id = site.ready(NODE).await["cloud_id"].take();
    assert_eq!(node_in_cloud(&site, &id).await["pool_id"], site.cloud.pool().await["id"]);
    assert_eq!(sent(&site, "AddExistedInstances").await.len(), 1);

    site.patch(NODE, json!({"policy": {"on_delete": "forget"}})).await.expect(200);
    site.delete(NODE).await.expect(204);
    site.delete(POOL).await.expect(202);
    site.gone(POOL).await;
    assert_eq!(node_in_cloud(&site, &id).await["ready"], true);

    site.delete(&format!("{CLUSTER}?cascade=true")).await.expect(202);
    site.gone(CLUSTER).await;
    assert_eq!(site.cloud.get("state").await["leftovers"][0]["id"], id);
}

#[tokio::test]
async fn machines_that_outlive_their_pool_are_named_in_the_last_event() {
    for (pool, words) in [
        (json!({"policy": {"on_delete": "detach"}}), "billed: machines of pool"),
        (
            json!({"spec": {"machine": {"billing": {"mode": "prepaid", "period_months": 1}}}}),
            "prepaid machines",
        ),
    ] {
        let site = Site::new("tencent").await;
        site.build_with(json!({}), pool).await;
        site.delete(POOL).await.expect(202);
        site.gone(POOL).await;
        assert_eq!(items(&site.cloud.get("state").await["leftovers"]).len(), 2);
        let event = &site.events("type=deleted").await[0];
        assert!(event["message"].as_str().unwrap().contains(words), "{event}");
    }
}

#[tokio::test]
async fn a_dedicated_clusters_masters_are_listed_and_go_with_it() {
    let site = Site::new("tencent").await;
    let spec = json!({
        "type": "dedicated",
        "tier": null,
        "network": {"subnet_ids": ["subnet-abcd1234"]},
        "control_plane": {"zones": ["ap-guangzhou-6"], "machine": bought()["spec"]["machine"]},
        "tencent": {"delete_disks": true},
    });
    site.build_with(json!({"spec": spec}), json!({})).await;
    let machines = site.get(&format!("{CLUSTER}/machines")).await.expect(200);
    let roles: Vec<&Value> = items(&machines["items"]).iter().map(|machine| &machine["role"]).collect();
    assert_eq!(roles, ["worker", "worker", "master", "master", "master"]);
    site.demolish().await;
}

#[tokio::test]
async fn a_pools_protection_is_never_switched_off_unasked() {
    let site = Site::new("tencent").await;
    site.build_with(json!({}), json!({"spec": {"deletion_protection": true}})).await;
    assert_eq!(site.delete(POOL).await.expect(409)["code"], "protected");
    assert_eq!(site.delete(&format!("{CLUSTER}?cascade=true")).await.expect(409)["code"], "protected");
    site.change(POOL, json!({"deletion_protection": false})).await;
    site.demolish().await;
}

#[tokio::test]
async fn an_addon_loses_only_our_keys_and_a_built_in_one_is_taken_over() {
    let site = built().await;
    let catalog = site.get(&format!("{CLUSTER}/addon-catalog")).await.expect(200);
    assert!(items(&catalog["items"]).iter().any(|entry| entry["template"] == "tcr"), "{catalog}");
    let paths = ["cbs", "tcr"].map(|name| format!("{CLUSTER}/addons/{name}"));
    for path in &paths {
        site.put(path, &json!({"spec": {"values": {"kept": 1, "dropped": 2}}})).await.expect(201);
        site.ready(path).await;
        site.change(path, json!({"values": {"dropped": null}})).await;
    }
    for addon in items(&site.cloud.cluster().await["addons"]) {
        let keys: Vec<&String> = addon["values"].as_object().unwrap().keys().collect();
        assert_eq!(keys, ["global", "kept"], "{addon}");
    }
    assert_eq!(sent(&site, "InstallAddon").await.len(), 1);

    for path in &paths {
        site.delete(path).await.expect(202);
        site.gone(path).await;
    }
    let left = site.cloud.cluster().await["addons"].take();
    assert_eq!((items(&left).len(), &left[0]["name"]), (1, &json!("cbs")));
}

#[tokio::test]
async fn a_discovered_cluster_is_adopted_without_a_write() {
    let site = Site::new("tencent").await;
    let pools = json!([{"name": "Web-Pool", "size": 2}]);
    site.cloud.post("clusters", json!({"name": "shop", "region": "ap-guangzhou", "pools": pools})).await;
    let found = site.get("accounts/tencent/discovery?region=ap-guangzhou").await.expect(200);
    let kinds: Vec<&Value> = items(&found["resources"]).iter().map(|document| &document["kind"]).collect();
    assert_eq!(kinds, ["Cluster", "NodePool", "Addon"]);
    site.apply(items(&found["resources"])).await.expect(200);
    assert_eq!(site.ready(CLUSTER).await["children"], json!({"ready": 2}));
    assert_eq!(site.cloud.writes().await, 0);
}

#[tokio::test]
async fn the_catalog_spells_its_offers_as_a_spec_does() {
    let site = Site::new("tencent").await;
    let catalog = site.get("accounts/tencent/catalog?region=ap-guangzhou").await.expect(200);
    assert_eq!(catalog["versions"][0], json!({"version": "1.32.11", "upgrades_to": ["1.34.5"]}));
    assert!(items(&catalog["tiers"]).contains(&json!("L20")), "{catalog}");
    assert!(items(&catalog["systems"]).contains(&json!("tlinux3.1x86_64")), "{catalog}");
}
