//! CCE's own rules and traps, on Huawei Cloud and OTC.

use serde_json::{Value, json};

use crate::support::{CLUSTER, POOL, Site, items, merged};

const NODE: &str = "clusters/shop/nodes/extra";
const SERVER: &str = "99999999-0000-4000-8000-000000000001";

on_clouds!([huawei, otc] what_cce_cannot_take_is_refused_by_field);
on_clouds!([huawei, otc] a_node_whose_reply_is_lost_is_bought_once);
on_clouds!([huawei, otc] an_attached_server_is_installed_once_and_outlives_its_node);
on_clouds!([huawei, otc] an_attached_server_is_reinstalled_once_for_each_edit_that_allows_it);
on_clouds!([huawei, otc] a_detached_pool_leaves_its_servers);
on_clouds!([huawei, otc] a_pool_whose_nodes_never_install_can_be_deleted);
on_clouds!([huawei, otc] addons_keep_foreign_values_and_return_to_their_defaults);
on_clouds!([huawei, otc] a_hibernating_cluster_wakes_when_asked_and_for_its_delete);
on_clouds!([huawei, otc] the_kubeconfig_of_a_public_cluster_verifies_tls);
on_clouds!([huawei, otc] what_discovery_finds_is_managed_without_a_write);

fn node(site: &Site, patch: Value) -> Value {
    let pool = &site.pool["spec"];
    let spec = json!({"zone": pool["zones"][0], "machine": pool["machine"]});
    merged(&json!({"kind": "Node", "cluster": "shop", "name": "extra", "spec": spec}), patch)
}

fn attached(site: &Site) -> Value {
    let machine = json!({"type": null, "system_disk": null, "data_disks": null});
    node(site, json!({"spec": {"server_id": SERVER, "erase_disks": true, "zone": null, "machine": machine}}))
}

async fn build_with_node(site: &Site, cluster: Value, node: Value) -> Value {
    site.apply(&[merged(&site.cluster, cluster), node]).await.expect(200);
    site.ready(NODE).await
}

/// The writes that the cloud has received, by operation.
async fn writes(site: &Site) -> Vec<String> {
    let writes = site.cloud.requests().await.into_iter().filter(|request| request["write"] == true);
    writes.map(|request| request["operation"].as_str().unwrap().into()).collect()
}

async fn leftovers(site: &Site) -> Vec<Value> {
    items(&site.cloud.get("state").await["leftovers"]).to_vec()
}

/// Each case is a document, a field of its spec, a value for it, and where below it the refusal points.
async fn assert_refused(site: &Site, cases: &[(&Value, &str, Value, &str)]) {
    for (document, path, value, below) in cases {
        let mut document = (*document).clone();
        fleetwright::model::json::set(&mut document["spec"], path, value.clone());
        let batch = match document["kind"] == "Cluster" {
            true => vec![document],
            false => vec![document, site.cluster.clone()],
        };
        let pointer = format!("/resources/0/spec/{}{below}", path.replace('.', "/"));
        assert_eq!(site.apply(&batch).await.bad_fields(), [pointer]);
    }
}

async fn what_cce_cannot_take_is_refused_by_field(site: Site) {
    let (cluster, pool, node, attached) =
        (&site.cluster, &site.pool, &node(&site, json!({})), &attached(&site));
    let disk = |extra| json!([merged(&json!({"type": "SSD", "size_gib": 100}), extra)]);
    let spaces = json!([{"name": "runtime", "percent": 90}, {"name": "kubernetes", "percent": 20}]);
    let group = json!({"name": "vgpaas", "managed": true, "selectors": ["all"], "spaces": spaces});
    let storage = json!({"selectors": [{"name": "all"}], "groups": [group]});
    let cases = [
        (cluster, "region", json!("evil.example.com/"), ""),
        (cluster, "cloud_name", json!("Shop"), ""),
        (cluster, "version", json!("1.34.2"), ""),
        (cluster, "description", json!("shop (prod)"), ""),
        (cluster, "tags", json!({"CCE-Owner": "me"}), "/CCE-Owner"),
        (cluster, "endpoint.public", json!(true), ""),
        (cluster, "network.pod_cidrs", json!(["172.20.0.0/16", "172.21.0.0/16"]), ""),
        (cluster, "network.pod_subnet_ids", json!([SERVER]), ""),
        (cluster, "control_plane.zones", json!(["a", "b"]), ""),
        (cluster, "cce.authenticating_proxy.ca", json!("text"), ""),
        (pool, "version", json!("1.34"), ""),
        (pool, "zones", json!(["a", "random"]), ""),
        (node, "cce.allow_reinstall", json!(true), ""),
        (pool, "node_labels", json!({"os.name": "mine"}), "/os.name"),
        (pool, "machine.login", json!({"password": "weakweak"}), "/password"),
        (pool, "machine.data_disks", json!([]), ""),
        (pool, "machine.data_disks", disk(json!({"size_gib": 50})), "/0/size_gib"),
        (pool, "machine.data_disks", disk(json!({"kms_key_id": SERVER})), "/0/kms_key_id"),
        (pool, "machine.pre_install", json!("#".repeat(8000)), ""),
        (pool, "cce.scale_down_cooldown", json!("90s"), ""),
        (pool, "cce.pod_security_group_ids", json!([SERVER]), ""),
        (pool, "cce.storage", storage, "/groups/0/spaces"),
        (node, "machine.public_ip", json!({"enabled": true}), "/bandwidth_mbps"),
        (attached, "machine.type", json!("c6.large.2"), ""),
        (attached, "pool", json!("workers"), ""),
    ];
    assert_refused(&site, &cases).await;
    let own_cases = match site.provider {
        "huawei" => [
            (cluster, "cce.billing", json!({"mode": "prepaid"}), "/period_months"),
            (cluster, "cce.billing", json!({"mode": "prepaid", "period_months": 10}), "/period_months"),
            (pool, "machine.data_disks", disk(json!({"type": "GPSSD2"})), "/0/iops"),
            (node, "cce.labels", json!({"rack": "a"}), ""),
        ],
        _ => [
            (cluster, "endpoint.allowed_cidrs", json!(["203.0.113.0/24"]), ""),
            (cluster, "cce.master_type", json!("ARM64"), ""),
            (pool, "machine.billing.mode", json!("spot"), ""),
            (pool, "machine.os", json!("Ubuntu 22.04"), ""),
        ],
    };
    assert_refused(&site, &own_cases).await;
    assert_eq!(site.cloud.writes().await, 0);
}

#[tokio::test]
async fn a_change_that_cce_cannot_make_is_refused() {
    let site = Site::new("huawei").await;
    let labelled = node(&site, json!({"spec": {"node_labels": {"role": "web", "old": "x"}}}));
    build_with_node(&site, json!({"spec": {"tier": "cce.s1.medium"}}), labelled).await;
    let login = |login| json!({"machine": {"login": login}});
    for (path, spec, pointer) in [
        (CLUSTER, json!({"tier": "cce.s1.small"}), "/spec/tier"),
        (CLUSTER, json!({"tier": "cce.s2.large"}), "/spec/tier"),
        (NODE, json!({"node_labels": {"role": "db"}}), "/spec/node_labels"),
        (NODE, json!({"node_labels": {"old": null}}), "/spec/node_labels"),
        (NODE, login(json!({"key_pair": "other"})), "/spec/cce/private_key"),
        (NODE, login(json!({"key_pair": null, "password": "Str0ng-enough"})), "/spec/machine/login/password"),
    ] {
        assert_eq!(site.patch(path, json!({"spec": spec})).await.bad_fields(), [pointer]);
    }
}

#[tokio::test]
async fn an_upgrade_runs_the_whole_workflow_for_each_step_despite_lost_replies() {
    let site = Site::new("huawei").await;
    site.build_with(json!({"spec": {"version": "1.32"}}), json!({})).await;
    for operation in ["CreateUpgradeWorkFlow", "UpgradeCluster", "CreatePostCheck"] {
        site.cloud.fault(json!({"effect": "lose_reply", "on": {"operation": operation}, "times": 1})).await;
    }
    let before = writes(&site).await.len();
    assert_eq!(site.change(CLUSTER, json!({"version": "1.35"})).await["observed"]["version"], "1.35");
    let step = [
        "CreateUpgradeWorkFlow",
        "CreatePreCheck",
        "CreateClusterMasterSnapshot",
        "UpgradeCluster",
        "CreatePostCheck",
    ];
    assert_eq!(writes(&site).await[before..], [step, step].concat());
    site.assert_quiet().await;
}

#[tokio::test]
async fn otc_takes_a_higher_version_only_once_the_cluster_runs_it() {
    let site = Site::new("otc").await;
    site.build().await;
    let refusal = site.patch(CLUSTER, json!({"spec": {"version": "1.35"}})).await.expect(422);
    assert_eq!(refusal["errors"][0]["pointer"], "/spec/version");
    assert!(refusal["errors"][0]["message"].as_str().unwrap().contains("no upgrade API"), "{refusal}");

    site.cloud.tamper(&site.cloud.cluster().await, json!({"version": "1.35"})).await;
    site.assert_quiet().await;
    site.change(CLUSTER, json!({"version": "1.35"})).await;
    let catalog = site.get("accounts/otc/catalog?region=eu-de").await.expect(200);
    let versions: Vec<_> = items(&catalog["versions"]).iter().map(|entry| &entry["version"]).collect();
    assert_eq!(versions, ["1.32", "1.33", "1.35"]);
}

#[tokio::test]
async fn prepaid_clusters_and_nodes_are_paid_for_and_unsubscribed() {
    let site = Site::new("huawei").await;
    let billing = json!({"mode": "prepaid", "period_months": 24});
    let cluster = json!({"spec": {"cce": {"billing": billing, "cleanup": {"shares": "delete"}}}});
    let machine = json!({"billing": billing, "public_ip": {"enabled": true, "bandwidth_mbps": 5}});
    build_with_node(&site, cluster, node(&site, json!({"spec": {"machine": machine}}))).await;
    site.demolish().await;

    let unsubscribe = "CancelResourcesSubscription";
    assert_eq!(
        writes(&site).await[2..],
        [unsubscribe, unsubscribe, "DeleteNode", "DeleteCluster", unsubscribe]
    );
    let requests = site.cloud.requests().await;
    let noted = requests.iter().find(|request| request["operation"] == "DeleteCluster").unwrap();
    let query = "?delete_sfs=true&delete_sfs30=true&tobedeleted=true";
    assert!(noted["target"].as_str().unwrap().ends_with(query), "{noted}");
    assert!(site.last_deletion().await.ends_with("disks, SFS Turbo shares, buckets"));
}

#[tokio::test]
async fn a_prepaid_pool_ends_the_subscription_of_each_server_that_leaves() {
    let site = Site::new("huawei").await;
    let billing = json!({"mode": "prepaid", "period_months": 1});
    site.build_with(json!({}), json!({"spec": {"size": 3, "machine": {"billing": billing}}})).await;
    let fault =
        json!({"effect": "lose_reply", "on": {"operation": "CancelResourcesSubscription"}, "times": 1});
    site.cloud.fault(fault).await;
    assert_eq!(site.change(POOL, json!({"size": 2})).await["observed"]["ready_nodes"], 2);
    site.demolish().await;
    let one_server = ["CancelResourcesSubscription", "DeleteNode"];
    assert_eq!(
        writes(&site).await[2..],
        [&one_server.repeat(3)[..], &["DeleteNodePool", "DeleteCluster"]].concat()
    );
}

/// How many machines each zone has, fewest first.
async fn spread(site: &Site) -> Vec<usize> {
    let machines = site.get(&format!("{CLUSTER}/machines")).await.expect(200);
    let mut zones: Vec<_> =
        items(&machines["items"]).iter().map(|machine| machine["zone"].as_str()).collect();
    zones.sort();
    let mut counts: Vec<_> = zones.chunk_by(PartialEq::eq).map(<[_]>::len).collect();
    counts.sort();
    counts
}

#[tokio::test]
async fn a_pool_in_several_zones_stays_spread_over_them() {
    let site = Site::new("huawei").await;
    let zones =
        ["a", "b", "c"].map(|letter| format!("{}{letter}", site.cluster["spec"]["region"].as_str().unwrap()));
    site.build_with(json!({}), json!({"spec": {"zones": zones, "size": 6}})).await;
    let installed = site.cloud.cluster().await["nodes"].take();
    site.change(POOL, json!({"cloud_name": "renamed"})).await;
    let ids = |nodes: &Value| items(nodes).iter().map(|node| node["id"].clone()).collect::<Vec<_>>();
    assert_eq!(ids(&site.cloud.cluster().await["nodes"]), ids(&installed));
    assert_eq!(spread(&site).await, [2, 2, 2]);
    site.change(POOL, json!({"size": 4})).await;
    assert_eq!(spread(&site).await, [1, 1, 2]);

    // The successor is made empty, and its size is the autoscaler's.
    let spec = json!({"size": null, "autoscaling": {"min": 1, "max": 9}, "zones": zones[..2]});
    site.patch(POOL, json!({"policy": {"allow_replace": true}, "spec": spec})).await.expect(200);
    site.ready(POOL).await;
    assert_eq!(spread(&site).await, [2, 2]);
    site.assert_quiet().await;
    site.demolish().await;
}

#[tokio::test]
async fn the_clouds_deletion_protection_goes_only_when_the_spec_says_so() {
    let site = Site::new("huawei").await;
    site.build_with(json!({"spec": {"deletion_protection": true}}), json!({})).await;
    site.change(CLUSTER, json!({"deletion_protection": null})).await;
    site.delete(&format!("{CLUSTER}?cascade=true")).await.expect(409);

    site.patch(CLUSTER, json!({"spec": {"deletion_protection": false}})).await.expect(200);
    site.demolish().await;
}

#[tokio::test]
async fn a_new_data_disk_reaches_new_nodes_with_a_layout_that_fits_it() {
    let site = Site::new("huawei").await;
    site.build().await;
    let status =
        site.change(POOL, json!({"machine": {"data_disks": [{"type": "SAS", "size_gib": 200}]}})).await;
    let selector = &status["observed"]["chosen"]["cce.storage"]["selectors"][0];
    assert_eq!((&selector["disk_type"], &selector["size_gib"]), (&json!("SAS"), &json!(200)));
    assert_eq!(site.change(POOL, json!({"size": 3})).await["observed"]["outdated_nodes"], 2);
}

#[tokio::test]
async fn a_system_that_the_cloud_swaps_is_reported() {
    let site = Site::new("huawei").await;
    site.apply(&[
        site.cluster.clone(),
        merged(&site.pool, json!({"spec": {"machine": {"os": "EulerOS 2.5"}}})),
    ])
    .await
    .expect(200);
    let status = site.status_with(POOL, "reason", "not_applied").await;
    assert_eq!(
        status["drift"],
        json!([{"path": "machine.os", "desired": "EulerOS 2.5", "observed": "EulerOS 2.9"}])
    );
}

async fn a_node_whose_reply_is_lost_is_bought_once(site: Site) {
    site.cloud
        .fault(json!({"effect": "lose_reply", "on": {"action": "create", "kind": "node"}, "times": 1}))
        .await;
    site.build().await;
    let status = build_with_node(&site, json!({}), node(&site, json!({}))).await;
    assert!(status["cloud_name"].as_str().unwrap().starts_with("extra-"), "{status}");
    assert_eq!(items(&site.cloud.cluster().await["nodes"]).len(), 3);
    site.demolish().await;
}

async fn an_attached_server_is_installed_once_and_outlives_its_node(site: Site) {
    site.cloud.fault(json!({"effect": "lose_reply", "on": {"operation": "AddNode"}, "times": 1})).await;
    let status = build_with_node(&site, json!({}), attached(&site)).await;
    assert_eq!(status["observed"]["server_id"], SERVER);
    assert_eq!(site.cloud.count("create", "node").await, 1);
    let refusal = site.patch(NODE, json!({"spec": {"machine": {"os": "EulerOS 2.9"}}})).await.expect(422);
    assert!(refusal["errors"].to_string().contains("cce.allow_reinstall"), "{refusal}");

    site.delete(NODE).await.expect(202);
    site.gone(NODE).await;
    assert_eq!(leftovers(&site).await, [json!({"type": "server", "id": SERVER})]);
    assert!(site.last_deletion().await.contains(SERVER));
}

async fn an_attached_server_is_reinstalled_once_for_each_edit_that_allows_it(site: Site) {
    let spec = json!({"cce": {"allow_reinstall": true}, "node_labels": {"role": "db", "old": "x"}});
    build_with_node(&site, json!({}), merged(&attached(&site), json!({"spec": spec}))).await;
    site.change(NODE, json!({"machine": {"os": "EulerOS 2.9"}})).await;
    let status = site.change(NODE, json!({"node_labels": {"old": null}})).await;
    let node = site.cloud.cluster().await["nodes"][0].take();
    assert_eq!((&node["id"], &node["installs"]), (&status["cloud_id"], &json!(3)));
    assert_eq!((&node["labels"]["role"], &node["labels"]["old"]), (&json!("db"), &Value::Null));

    site.cloud.fault(json!({"effect": "lose_reply", "on": {"operation": "ResetNode"}, "times": 1})).await;
    site.patch(NODE, json!({"spec": {"node_labels": {"role": "web"}}})).await.expect(200);
    assert_eq!(site.status_with(NODE, "phase", "failed").await["reason"], "outcome_unknown");
    assert_eq!(site.cloud.cluster().await["nodes"][0]["installs"], 4);
}

async fn a_detached_pool_leaves_its_servers(site: Site) {
    site.build_with(json!({}), json!({"policy": {"on_delete": "detach"}})).await;
    site.delete(POOL).await.expect(202);
    site.gone(POOL).await;
    assert_eq!((leftovers(&site).await.len(), &site.cloud.cluster().await["nodes"]), (2, &json!([])));
}

async fn a_pool_whose_nodes_never_install_can_be_deleted(site: Site) {
    let stuck = json!({"spec": {"subnet_ids": ["00000000-0000-4000-8000-00000000dead"]}});
    site.apply(&[site.cluster.clone(), merged(&site.pool, stuck)]).await.expect(200);
    site.status_with(POOL, "message", "0 of 2 nodes are ready").await;
    site.demolish().await;
}

async fn addons_keep_foreign_values_and_return_to_their_defaults(site: Site) {
    let path = "clusters/shop/addons/coredns";
    let dns = async || {
        let cluster = site.cloud.cluster().await;
        items(&cluster["addons"]).iter().find(|addon| addon["name"] == "coredns").unwrap().clone()
    };
    site.build().await;
    let values = merged(&dns().await["values"], json!({"custom": {"theirs": true}}));
    site.cloud.tamper(&dns().await, json!({"values": values})).await;

    site.put(path, &json!({"spec": {"values": {"flavor": {"replicas": 5}}}})).await.expect(201);
    site.ready(path).await;
    assert_eq!(dns().await["values"], merged(&values, json!({"flavor": {"replicas": 5}})));
    site.change(path, json!({"values": null})).await;
    assert_eq!(dns().await["values"], values);
    site.assert_quiet().await;

    let misspelt = "clusters/shop/addons/metric-server";
    site.put(misspelt, &json!({"spec": {}})).await.expect(201);
    let status = site.status_with(misspelt, "reason", "unsupported").await;
    assert!(status["message"].as_str().unwrap().contains("did you mean `metrics-server`"), "{status}");
    site.patch(misspelt, json!({"spec": {"template": "metrics-server"}})).await.expect(200);
    let catalog = site.get(&format!("{CLUSTER}/addon-catalog")).await.expect(200);
    let entry = items(&catalog["items"]).iter().find(|entry| entry["template"] == "metrics-server").unwrap();
    assert_eq!(entry["versions"], json!(["1.3.60", "1.3.104"]));
    assert_eq!(site.ready(misspelt).await["observed"]["version"], "1.3.104");

    site.delete(misspelt).await.expect(202);
    site.gone(misspelt).await;
    assert_eq!(items(&site.cloud.cluster().await["addons"]).len(), 2);
}

async fn a_hibernating_cluster_wakes_when_asked_and_for_its_delete(site: Site) {
    site.build().await;
    let hibernate = async |stage: &str| {
        site.patch(CLUSTER, json!({"spec": {"hibernated": true, "tags": {"stage": stage}}}))
            .await
            .expect(200);
        site.status_with(CLUSTER, "phase", "hibernated").await;
        assert_eq!(site.cloud.cluster().await["tags"]["stage"], stage);
    };
    hibernate("first").await;
    site.change(CLUSTER, json!({"hibernated": false})).await;
    hibernate("second").await;
    site.demolish().await;
}

async fn the_kubeconfig_of_a_public_cluster_verifies_tls(site: Site) {
    site.build_with(json!({"spec": {"endpoint": {"eip_id": SERVER}}}), json!({})).await;
    assert!(site.ready(CLUSTER).await["observed"]["public_endpoint"].is_string());
    let issued = site.post(&format!("{CLUSTER}/kubeconfig"), &json!({"ttl": "25h"})).await.expect(200);
    let file = issued["kubeconfig"].as_str().unwrap();
    assert!(file.contains("certificate-authority-data") && !file.contains("insecure"), "{file}");
    let requests = site.cloud.requests().await;
    let asked = requests.iter().find(|request| request["operation"] == "CreateKubernetesClusterCert");
    let end: jiff::Timestamp = issued["expires_at"].as_str().unwrap().parse().unwrap();
    let (term, hours) = match site.provider {
        "huawei" => (json!({"expire_at": end.strftime("%F %T +0000 UTC").to_string()}), 24),
        _ => (json!({"duration": 2}), 47),
    };
    assert_eq!(asked.unwrap()["body"], term.to_string());
    assert_eq!(end.duration_since(jiff::Timestamp::now()).as_hours(), hours);
}

async fn what_discovery_finds_is_managed_without_a_write(site: Site) {
    site.build().await;
    let address = json!({"enabled": true, "bandwidth_mbps": 5});
    let spec = json!({"tags": {"team": "shop"}, "machine": {"public_ip": address}});
    build_with_node(&site, json!({}), node(&site, json!({"spec": spec}))).await;
    site.patch(CLUSTER, json!({"policy": {"on_delete": "forget"}})).await.expect(200);
    site.delete(&format!("{CLUSTER}?cascade=true")).await.expect(204);
    let before = site.cloud.writes().await;

    let region = site.cluster["spec"]["region"].as_str().unwrap();
    let found = site.get(&format!("accounts/{}/discovery?region={region}", site.provider)).await.expect(200);
    let managed = |document| merged(document, json!({"policy": {"management": "manage"}}));
    let documents: Vec<Value> = items(&found["resources"]).iter().map(managed).collect();
    let node = documents.iter().find(|document| document["kind"] == "Node").unwrap();
    assert_eq!(node["spec"]["tags"], json!({"team": "shop"}));
    site.apply(&documents).await.expect(200);
    assert_eq!(site.ready(CLUSTER).await["children"], json!({"ready": 4}));
    site.assert_quiet().await;
    assert_eq!(site.cloud.writes().await, before);
}
