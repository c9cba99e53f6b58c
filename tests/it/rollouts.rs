//! Upgrades in waves across clouds, and the windows in which they may start.

use jiff::{Timestamp, ToSpan};
use serde_json::{Value, json};

use crate::support::{CLUSTER, POOL, PROVIDERS, Setup, Site, World, eventually, example_on, items, merged};

const ROLLOUT: &str = "rollouts/up";

/// Copies of the example's cluster and pool on a cloud. Every fifth is in `staging`.
fn copies(provider: &str, count: usize) -> Vec<Value> {
    let [cluster, pool] = example_on(provider);
    let copy = |number: usize| {
        let name = format!("{provider}-{number:02}");
        let mut cluster = merged(
            &cluster,
            json!({"name": name, "labels": {"env": if number.is_multiple_of(5) { "staging" } else { "prod" }}}),
        );
        if provider == "tencent" {
            cluster["spec"]["network"]["vpc_id"] = format!("vpc-{number:08}").into();
        }
        [cluster, merged(&pool, json!({"cluster": name, "spec": {"size": 1, "autoscaling": null}}))]
    };
    (0..count).flat_map(copy).collect()
}

async fn build(fleet: &[Value]) -> World {
    let world = World::start(Setup::default().with("DRIFT_INTERVAL", "1m"), &PROVIDERS).await;
    world.run("apply -f - --wait --timeout 100s", json!(fleet).to_string()).expect(0, &[]);
    world
}

fn count(status: &Value, wave: u32, state: &str) -> usize {
    items(&status["clusters"])
        .iter()
        .filter(|cluster| cluster["wave"] == wave && cluster["state"] == state)
        .count()
}

#[tokio::test]
async fn fifty_clusters_on_four_clouds_halt_on_a_failure_resume_and_survive_a_kill() {
    let fleet =
        [copies("alibaba", 10), copies("tencent", 10), copies("huawei", 10), copies("ionos", 20)].concat();
    let mut world = build(&fleet).await;
    let (operator, tencent) = (world.api_as("shop", "editor").await, world.cloud("tencent"));
    let doomed = world.api.ready("clusters/tencent-05").await["cloud_id"].take();
    tencent
        .fault(
            json!({"effect": "quota", "on": {"action": "upgrade", "contains": doomed}, "message": "no room"}),
        )
        .await;

    let waves = json!([{"selector": "env=staging", "max_parallel": 4, "soak": "1s"}, {"max_parallel": 20}]);
    operator
        .post("rollouts", &json!({"name": "up", "spec": {"version": "1.36", "waves": waves}}))
        .await
        .expect(201);
    let status = eventually("the halt", async || {
        let status = world.api.get(ROLLOUT).await.expect(200)["status"].take();
        assert!(count(&status, 1, "upgrading") <= 4, "{status:#}");
        if status["phase"] == "halted" { Ok(status) } else { Err(status["message"].to_string()) }
    })
    .await;
    let message = status["message"].as_str().unwrap();
    assert!(message.contains("cluster tencent-05") && message.contains("no room"), "{message}");
    assert_eq!(count(&status, 2, "pending"), 40);
    let rival = json!({"name": "rival", "spec": {"selector": "env=prod", "version": "1.36"}});
    assert_eq!(world.api.post("rollouts", &rival).await.expect(409)["code"], "in_use");

    tencent.heal().await;
    world.run("rollout resume up", "").expect(0, &["is running"]);
    eventually("the second wave", async || {
        let status = world.api.get(ROLLOUT).await.expect(200)["status"].take();
        if count(&status, 2, "upgrading") > 0 { Ok(()) } else { Err(status["message"].to_string()) }
    })
    .await;
    // The file in Git still says 1.34.
    world.api.apply(&fleet).await.expect(200);
    world.crash();
    world.restart();

    world
        .run("rollout status up --wait --timeout 150s", "")
        .expect(0, &["is done", "1.34.5 -> 1.35.3 -> 1.36"]);
    world.run("apply -f - --wait", json!(fleet).to_string()).expect(0, &["100 resources ready"]);
    for provider in PROVIDERS {
        for cluster in world.cloud(provider).clusters().await {
            let versions = items(&cluster["nodes"])
                .iter()
                .chain([&cluster])
                .map(|object| object["version"].as_str().unwrap());
            assert!(
                versions.clone().all(|version| version.contains("1.36")),
                "{}: {:?}",
                cluster["name"],
                versions.collect::<Vec<_>>()
            );
        }
    }
    assert_eq!(world.api.events("cluster=ionos-00&type=updated").await[0]["actor"], "editor");
}

#[tokio::test]
async fn a_dry_run_tells_the_steps_and_who_is_left_out_and_a_pause_starts_nobody() {
    let mut fleet = [copies("ionos", 5), copies("tencent", 1), copies("otc", 1)].concat();
    fleet[5]["spec"]["version"] = "1.34".into();
    fleet[6]["labels"]["env"] = "test".into();
    let world = build(&fleet).await;
    world.api.patch("clusters/ionos-01", json!({"policy": {"management": "paused"}})).await.expect(200);

    let start = "rollout start up --version 1.35 --wave env=staging --wave 'env=prod;max-parallel=2;soak=1s'";
    let course = world.run(&format!("{start} --dry-run -o json"), "").json()["status"]["clusters"].take();
    let told: Vec<_> = items(&course)
        .iter()
        .map(|cluster| json!([cluster["wave"], cluster["name"], cluster["steps"], cluster["message"]]))
        .collect();
    let expected = json!([
        [1, "ionos-00", ["1.35.3"], null],
        [1, "otc-00", [], "otc has no upgrade API; upgrade it in the cloud's console"],
        [1, "tencent-00", [], "tencent offers no way from 1.34.5 to 1.35"],
        [2, "ionos-01", [], "it is paused"],
        [2, "ionos-02", [], "its pool workers is pinned to an older version"],
        [2, "ionos-04", ["1.35.3"], null],
        [null, "ionos-03", [], "it falls in no wave"],
    ]);
    assert_eq!(json!(told), expected);
    world.run("rollout status", "").expect(0, &["No resources found."]);
    world.run("rollout status --wait", "").expect(2, &["<NAME>"]);

    let paused = |name: &str| json!({"name": name, "spec": {"version": "1.35", "paused": true}});
    let (first, second) = (paused("up"), paused("rival"));
    let (first, second) =
        tokio::join!(world.api.post("rollouts", &first), world.api.post("rollouts", &second));
    assert_eq!(first.status + second.status, 201 + 409, "two rollouts never hold one cluster");
    let name = if first.status == 201 { "up" } else { "rival" };
    assert_eq!(
        world.api.patch(&format!("rollouts/{name}"), json!({"spec": {"version": "1.36"}})).await.bad_fields(),
        ["/spec/version"]
    );
    world.run(&format!("rollout cancel {name}"), "").expect(0, &["cancelled"]);
    assert_eq!(world.api.get("clusters/ionos-00").await.expect(200)["generation"], 1);
    world.run(&format!("{start} --wait"), "").expect(0, &["is done", "ionos-04     upgraded"]);
}

/// An hour's window that opens this many minutes from now.
fn window(minutes: i64) -> Value {
    let opening = (Timestamp::now() + minutes.minutes()).in_tz("Asia/Kathmandu").unwrap();
    let (day, time) =
        (opening.strftime("%A").to_string().to_lowercase(), opening.strftime("%H:%M").to_string());
    json!({"policy": {"disruption_windows": [{"days": [day], "time": time, "duration": "1h", "time_zone": "Asia/Kathmandu"}]}})
}

#[tokio::test]
async fn upgrades_and_replacements_wait_for_the_window_and_all_else_goes_on() {
    let site = Site::new("ionos").await;
    let later = window(120);
    site.build_with(later.clone(), json!({"policy": {"allow_replace": true}})).await;
    let raised = merged(&merged(&site.cluster, later.clone()), json!({"spec": {"version": "1.35"}}));
    let opens = later["policy"]["disruption_windows"][0]["time"].as_str().unwrap();
    site.world
        .run("plan -f -", raised.to_string())
        .expect(4, &["version: 1.34.5 -> 1.35", "waits for the disruption window", opens]);

    site.apply(&[raised]).await.expect(200);
    site.patch(POOL, json!({"spec": {"size": 3, "machine": {"cores": 4}}})).await.expect(200);
    for path in [POOL, CLUSTER] {
        let status = site.at_rest(path).await["status"].take();
        assert!(
            status["reason"] == "outside_window" && status["message"].as_str().unwrap().contains(opens),
            "{status}"
        );
    }
    site.assert_quiet().await;
    let pool = site.cloud.pool().await;
    assert_eq!((&pool["size"], &site.cloud.cluster().await["version"]), (&json!(3), &json!("1.34.5")));

    site.patch(CLUSTER, window(-10)).await.expect(200);
    assert_eq!(site.ready(CLUSTER).await["observed"]["version"], "1.35.3");
    assert_ne!(site.ready(POOL).await["cloud_id"], pool["id"]);

    let odd = json!({"policy": {"disruption_windows": [{"days": [], "time": "25:00", "duration": "1m", "time_zone": "Mars/Olympus"}]}});
    let pointers = ["days", "duration", "time", "time_zone"]
        .map(|field| format!("/policy/disruption_windows/0/{field}"));
    assert_eq!(site.patch(CLUSTER, odd).await.bad_fields(), pointers);
}
