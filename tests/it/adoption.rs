//! Taking over what already runs, without touching it.

use serde_json::{Value, json};

use crate::support::{CLUSTER, POOL, PROVIDERS, Setup, Site, World, example_on, items, merged};

on_every_cloud!(
    what_is_discovered_is_adopted_with_reads_alone,
    what_we_made_is_discovered_as_it_was_declared,
);

fn region(site: &Site) -> &str {
    site.cluster["spec"]["region"].as_str().unwrap()
}

async fn discover(site: &Site) -> Vec<Value> {
    items(
        &site.get(&format!("accounts/{}/discovery?region={}", site.provider, region(site))).await.expect(200)
            ["resources"],
    )
    .to_vec()
}

async fn seed(site: &Site, name: &str) -> Value {
    site.cloud
        .post(
            "clusters",
            json!({"name": name, "region": region(site), "pools": [{"name": "workers", "size": 3}]}),
        )
        .await
}

async fn what_is_discovered_is_adopted_with_reads_alone(site: Site) {
    let theirs = seed(&site, "shop").await;
    let documents = discover(&site).await;
    assert_eq!((&documents[0]["cloud_id"], &documents[1]["spec"]["size"]), (&theirs["id"], &json!(3)));
    let plan = site.post("plan", &json!({"resources": documents})).await.expect(200);
    assert!(
        items(&plan["changes"])
            .iter()
            .all(|change| change["action"] == "adopt" && change["warnings"] == json!([])),
        "{plan:#}"
    );

    // A request that does not mention the pools leaves them alone, even once the cluster is managed.
    site.apply(&documents[..1]).await.expect(200);
    assert_eq!(
        site.at_rest(CLUSTER).await["policy"],
        json!({"management": "observe", "on_delete": "forget"})
    );
    site.patch(CLUSTER, json!({"policy": {"management": "manage"}})).await.expect(200);
    site.ready(CLUSTER).await;
    site.apply(&documents).await.expect(200);
    assert_eq!(site.ready(CLUSTER).await["children"], json!({"ready": documents.len() - 1}));
    assert_eq!(discover(&site).await, [] as [Value; 0]);
    let twin = merged(&documents[0], json!({"name": "twin", "policy": {"management": "manage"}}));
    assert_eq!(site.apply(&[twin]).await.expect(409)["code"], "already_managed");

    site.patch(POOL, json!({"spec": {"size": 4}})).await.expect(200);
    assert_eq!(site.at_rest(POOL).await["status"]["reason"], "observe_only");
    site.assert_quiet().await;
    assert_eq!((site.cloud.writes().await, site.cloud.cluster().await), (0, theirs));

    site.patch(POOL, json!({"policy": {"management": "manage"}})).await.expect(200);
    site.ready(POOL).await;
    site.delete(&format!("{CLUSTER}?cascade=true")).await.expect(204);
    assert_eq!(site.cloud.pool().await["size"], 4);
}

/// Our markers and the cloud's own labels are in the cloud's objects, and must not get into documents.
async fn what_we_made_is_discovered_as_it_was_declared(site: Site) {
    site.build().await;
    site.patch(CLUSTER, json!({"policy": {"on_delete": "forget"}})).await.expect(200);
    site.delete(&format!("{CLUSTER}?cascade=true")).await.expect(204);
    let writes = site.cloud.writes().await;

    let documents = discover(&site).await;
    assert_eq!(documents[1]["spec"]["node_labels"], json!({"role": "web"}));
    assert!(!json!(documents).to_string().contains("fleetwright-id"));
    let managed: Vec<Value> = documents
        .iter()
        .map(|document| merged(document, json!({"policy": {"management": "manage"}})))
        .collect();
    site.apply(&managed).await.expect(200);
    let status = site.ready(&format!("clusters/{}", documents[0]["name"].as_str().unwrap())).await;
    assert_eq!(
        (&status["children"], site.cloud.writes().await),
        (&json!({"ready": documents.len() - 1}), writes)
    );
}

#[tokio::test]
async fn a_fleet_of_150_is_adopted_by_one_command() {
    let site = Site::with("ionos", Setup::default().with("DRIFT_INTERVAL", "1m")).await;
    for number in 0..150 {
        seed(&site, &format!("Shop_{}", number / 2)).await;
    }
    site.world
        .run("discover --account ionos --region de/fra --apply --wait", "")
        .expect(0, &["found 150 clusters", "cluster/shop-74-2 created", "300 resources ready"]);
    let export = site.world.run("export", "").expect(0, &[]).stdout;
    site.world.run("plan -f -", export).expect(0, &["No changes."]);
    assert_eq!(site.cloud.writes().await, 0);
}

#[tokio::test]
async fn a_terraform_state_gives_the_ids_and_the_cloud_the_settings() {
    let site = Site::new("tencent").await;
    let (first, second, _elsewhere) =
        (seed(&site, "eu").await, seed(&site, "us").await, seed(&site, "not-in-state").await);
    let cluster = |key: Value, cluster: &Value| json!({"index_key": key, "attributes": {"id": cluster["id"], "cluster_version": "1.10.5", "password": "state-secret"}});
    let pool_id = format!("{}#{}", first["id"].as_str().unwrap(), first["pools"][0]["id"].as_str().unwrap());
    let state = json!({"version": 4, "resources": [
        {"mode": "managed", "module": "module.shop", "type": "tencentcloud_kubernetes_cluster", "name": "this",
         "instances": [cluster("eu".into(), &first), cluster("us".into(), &second), cluster("old".into(), &json!({"id": "cls-00000000"}))]},
        {"mode": "managed", "type": "tencentcloud_kubernetes_node_pool", "name": "web",
         "instances": [{"index_key": 0, "attributes": {"id": pool_id, "cluster_id": first["id"]}}]},
        {"mode": "managed", "type": "tencentcloud_vpc", "name": "main", "instances": [{"attributes": {"id": "vpc-abcd1234"}}]},
        {"mode": "data", "type": "tencentcloud_kubernetes_clusters", "name": "all", "instances": [{"attributes": {}}]},
    ]});

    let said = [
        r#"skipped module.shop.tencentcloud_kubernetes_cluster.this["old"]"#,
        "skipped tencentcloud_vpc.main",
        "3 resources to adopt, 2 skipped",
    ];
    let run = site
        .world
        .run("import --terraform-state - --region ap-guangzhou", state.to_string())
        .expect(0, &said);
    assert!(!run.stdout.contains("state-secret") && !run.stdout.contains("1.10.5"), "{}", run.stdout);
    site.world
        .run("apply -f - --wait", run.stdout)
        .expect(0, &["cluster/eu created", "node-pool/eu/workers created", "cluster/us created"]);
    assert_eq!(site.cloud.writes().await, 0);
    site.world.run("import --terraform-state -", r#"{"version": 3}"#).expect(1, &["version 4"]);
    site.world
        .run("import --terraform-state - --account none", state.to_string())
        .expect(1, &["no account none"]);
    site.world.run("import --terraform-state - --wait", state.to_string()).expect(2, &["--apply"]);
}

/// Each provider has its own resource types, and its own way to tell ids and regions.
#[tokio::test]
async fn one_state_with_the_other_four_clouds_is_imported_at_once() {
    let world = World::start(Setup::default(), &PROVIDERS).await;
    let mut resources = Vec::new();
    for (provider, cluster_type, pool_type) in [
        ("alibaba", "alicloud_cs_managed_kubernetes", "alicloud_cs_kubernetes_node_pool"),
        ("huawei", "huaweicloud_cce_cluster", "huaweicloud_cce_node_pool"),
        ("otc", "opentelekomcloud_cce_cluster_v3", "opentelekomcloud_cce_node_pool_v3"),
        ("ionos", "ionoscloud_k8s_cluster", "ionoscloud_k8s_node_pool"),
    ] {
        let region = example_on(provider)[0]["spec"]["region"].as_str().unwrap().to_owned();
        let theirs = json!({"name": format!("on-{provider}"), "region": region, "pools": [{"name": "web", "size": 1}]});
        let theirs = world.cloud(provider).post("clusters", theirs).await;
        let [id, pool_id] = [&theirs["id"], &theirs["pools"][0]["id"]].map(|id| id.as_str().unwrap());
        let (cluster, pool) = match provider {
            "alibaba" => (
                json!({"id": id, "connections": {"service_domain": format!("*.{id}.{region}.alicontainer.com")}}),
                json!({"id": format!("{id}:{pool_id}"), "cluster_id": id}),
            ),
            "ionos" => (json!({"id": id, "location": region}), json!({"id": pool_id, "k8s_cluster_id": id})),
            _ => (json!({"id": id, "region": region}), json!({"id": pool_id, "cluster_id": id})),
        };
        resources.extend([(cluster_type, cluster), (pool_type, pool)].map(|(name, attributes)| {
            json!({"mode": "managed", "type": name, "name": "this", "instances": [{"attributes": attributes}]})
        }));
    }
    let state = json!({"version": 4, "resources": resources}).to_string();
    let said = ["8 resources to adopt, 0 skipped", "8 resources ready"];
    world.run("import --terraform-state - --apply --wait", state).expect(0, &said);
    for provider in PROVIDERS {
        assert_eq!(world.cloud(provider).writes().await, 0, "{provider}");
    }
}
