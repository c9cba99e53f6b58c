//! How many calls reach a cloud, from many clusters and several replicas.

use serde_json::{Value, json};

use crate::support::{CLUSTER, Service, Setup, Site, eventually, merged, small_cluster};

/// A site with this call budget and two more replicas.
async fn replicated(provider: &'static str, reads: u32, writes: u32) -> (Site, [Service; 2]) {
    let site = Site::new(provider).await;
    limit(&site, reads, writes).await;
    let replicas = [0, 1].map(|_| Service::start(&site.world.setup));
    (site, replicas)
}

async fn limit(site: &Site, reads: u32, writes: u32) {
    let rate_limit = json!({"reads_per_second": reads, "writes_per_second": writes});
    let patch = json!({"spec": {"rate_limit": rate_limit}});
    site.patch(&format!("accounts/{}", site.provider), patch).await.expect(200);
}

async fn apply_clusters(site: &Site, count: usize) -> Vec<String> {
    let names = (0..count).map(|number| format!("shop-{number}"));
    let clusters: Vec<Value> =
        names.clone().map(|name| merged(&site.cluster, json!({"name": name}))).collect();
    site.apply(&clusters).await.expect(200);
    names.map(|name| format!("clusters/{name}")).collect()
}

async fn database_time(site: &Site) -> f64 {
    let query = sqlx::query_scalar("SELECT extract(epoch FROM clock_timestamp())::float8");
    query.fetch_one(&mut site.world.database().await).await.unwrap()
}

/// When the reads or the writes from `start` on arrived, in seconds after it.
async fn arrivals(site: &Site, start: f64, write: bool) -> Vec<f64> {
    let requests = site.cloud.requests().await;
    let chosen = requests.iter().filter(|request| request["write"] == write);
    chosen.map(|request| request["at"].as_f64().unwrap() / 1e6 - start).filter(|at| *at >= 0.0).collect()
}

/// A slow machine only delays calls, so this cannot fail by chance.
#[track_caller]
fn assert_within(arrivals: &[f64], per_second: f64, burst: f64) {
    for (earlier, at) in arrivals.iter().enumerate() {
        assert!((earlier as f64) < burst + at * per_second, "over {per_second} a second: {arrivals:.2?}");
    }
}

#[tokio::test]
async fn replicas_together_stay_within_the_budget() {
    let (site, _replicas) = replicated("ionos", 20, 3).await;
    let start = database_time(&site).await;
    for path in apply_clusters(&site, 15).await {
        site.ready(&path).await;
    }
    assert_eq!(site.cloud.clusters().await.len(), 15);
    assert_within(&arrivals(&site, start, false).await, 20.0, 3.0);
    assert_within(&arrivals(&site, start, true).await, 3.0, 3.0);
}

#[tokio::test]
async fn the_budget_shrinks_when_the_cloud_throttles_also_for_calls_that_wait_already() {
    let (site, _replicas) = replicated("alibaba", 1000, 1000).await;
    for path in apply_clusters(&site, 12).await {
        site.ready(&path).await;
    }
    limit(&site, 4, 4).await;
    site.cloud.fault(json!({"effect": "throttle", "times": 1, "skip": 6})).await;
    site.cloud.struck(1).await;
    let start = database_time(&site).await;
    let reads = eventually("more reads", async || {
        let reads = arrivals(&site, start, false).await;
        if reads.len() >= 12 { Ok(reads) } else { Err(format!("{reads:?}")) }
    });
    assert_within(&reads.await, 2.0, 4.0);
}

#[tokio::test]
async fn a_dead_or_throttled_account_does_not_hold_up_another() {
    // With this lease a call hangs for longer than the test waits.
    let site = Site::with("alibaba", Setup::default().with("LEASE", "5m")).await;
    for (provider, effect) in [("ionos", "hang"), ("tencent", "throttle")] {
        let account = json!({"spec": site.world.manifest["accounts"][provider]});
        site.put(&format!("accounts/{provider}"), &account).await.expect(201);
        site.world.cloud(provider).fault(json!({"effect": effect})).await;
    }
    let network = json!({"vpc_id": "vpc-abcd1234", "pod_cidrs": ["172.24.0.0/16"]});
    let on_tencent = json!({"spec": {"account": "tencent", "region": "ap-guangzhou", "network": network}});
    let dead = (0..600).map(|number| small_cluster(&format!("dead-{number}")));
    let slow = (0..20).map(|number| merged(&small_cluster(&format!("slow-{number}")), on_tencent.clone()));
    for batch in dead.chain(slow).collect::<Vec<_>>().chunks(200) {
        site.apply(batch).await.expect(200);
    }
    site.world.cloud("ionos").struck(1).await;
    site.world.cloud("tencent").struck(1).await;

    site.build().await;
    site.demolish().await;
    assert_eq!(site.get("clusters/dead-0").await.expect(200)["status"]["phase"], "pending");
}

#[tokio::test]
async fn a_rejected_key_is_tried_too_seldom_to_be_locked() {
    let (site, _replicas) = replicated("huawei", 1000, 1000).await;
    let paths = apply_clusters(&site, 12).await;
    for path in &paths {
        site.ready(path).await;
    }
    limit(&site, 2, 2).await;
    let start = database_time(&site).await;
    eventually("calls to queue", async || {
        if arrivals(&site, start, false).await.len() > 5 { Ok(()) } else { Err("too few".into()) }
    })
    .await;

    site.cloud.fault(json!({"effect": "deny"})).await;
    for path in &paths {
        site.status_with(path, "reason", "credentials_rejected").await;
    }
    let failures = site.cloud.get("faults").await["items"][0]["hits"].as_u64().unwrap();
    assert!(failures <= 5, "{failures} calls with a rejected key");
}

#[tokio::test]
async fn no_redirect_is_followed() {
    let site = Site::new("ionos").await;
    // The redirect leads to the same URL, so a client that followed it would not be struck again.
    site.cloud.fault(json!({"effect": "redirect", "on": {"write": true}, "times": 1})).await;
    site.apply(std::slice::from_ref(&site.cluster)).await.expect(200);
    site.ready(CLUSTER).await;
    let writes = site.events("type=cloud_write").await;
    assert!(
        writes[0]["message"].as_str().unwrap().contains("redirect, which is never followed"),
        "{writes:?}"
    );

    site.cloud.fault(json!({"effect": "redirect", "on": {"write": false}, "times": 1})).await;
    eventually("a read to fail", async || {
        let log = site.world.service.process.log();
        let failed = log.lines().any(|line| line.contains("cannot read") && line.contains("redirect"));
        if failed { Ok(()) } else { Err(log) }
    })
    .await;
}
