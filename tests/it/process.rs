//! `serve` as a process: its own database, its keys, its roles, TLS, and its stop.

use std::os::unix::fs::PermissionsExt;

use fleetwright::store::Keyring;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{
    Api, CLUSTER, POOL, Process, Run, Service, Setup, Site, World, eventually, fleetwright, small_cluster,
};

#[tokio::test]
async fn with_no_settings_it_runs_its_own_database_which_outlives_a_kill() {
    let home = tempfile::tempdir().unwrap();
    let start = || {
        Service::from(Process::start(
            fleetwright().args(["serve", "--listen=127.0.0.1:0", "--data-dir"]).arg(home.path()),
        ))
    };
    let mut service = start();
    for name in ["admin-token", "secret-key"] {
        assert_eq!(home.path().join(name).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
    let token = std::fs::read_to_string(home.path().join("admin-token")).unwrap().trim().to_owned();
    Api { url: service.url.clone(), token: token.clone() }
        .put("/v1/projects/shop", &json!({}))
        .await
        .expect(201);
    let logged: Vec<Value> =
        service.process.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(
        logged.iter().any(|line| line["status"] == 201 && line["span"]["request_id"].is_string()),
        "{logged:#?}"
    );

    service.process.end(Signal::KILL);
    let mut service = start();
    Api { url: service.url.clone(), token }.get("/v1/projects/shop").await.expect(200);
    assert!(service.process.end(Signal::TERM).success());
    assert!(!home.path().join("postgres/data/postmaster.pid").exists(), "PostgreSQL has stopped too");
}

#[tokio::test]
async fn a_stop_answers_those_who_wait() {
    let mut world = World::api_only(&["ionos"]).await;
    world.api.apply(&[small_cluster("shop")]).await.expect(200);
    let stream = world
        .api
        .request(reqwest::Method::GET, "events")
        .header("accept", "text/event-stream")
        .send()
        .await
        .unwrap();
    assert!(world.service.process.end(Signal::TERM).success());
    stream.text().await.expect("the stream ends in good order");
}

#[tokio::test]
async fn the_key_is_rotated_in_place_and_a_wrong_one_stops_the_start() {
    let (old, new) = (Keyring::generate(), Keyring::generate());
    let mut site = Site::with("ionos", Setup::default().with("SECRET_KEY", &old)).await;
    let only_new = site.world.setup.clone().with("SECRET_KEY", &new);
    Run::of(&mut Service::command(&only_new), "", b"").expect(1, &["sealed with another key"]);

    let both = Service::start(&only_new.clone().with("SECRET_KEY", &format!("{new},{old}")));
    eventually("the secrets to be sealed anew", async || {
        both.process.log().contains("sealed all secrets").then_some(()).ok_or("no word".into())
    })
    .await;
    site.world.setup = only_new;
    site.world.restart();
    site.build().await;
}

#[tokio::test]
async fn separate_replicas_share_the_work_through_the_database() {
    let site = Site::with("ionos", Setup::default().with("ROLE", "api")).await;
    let workers = [0, 1].map(|_| Service::start(&site.world.setup.clone().with("ROLE", "worker")));
    site.build().await;
    assert_eq!(site.cloud.writes().await, 2);
    workers[0].api().get(CLUSTER).await.expect(404);
}

#[tokio::test]
async fn on_hold_or_paused_nothing_is_written() {
    let mut site = Site::new("ionos").await;
    site.build().await;
    site.patch(CLUSTER, json!({"policy": {"management": "paused"}})).await.expect(200);
    site.patch(POOL, json!({"spec": {"size": 3}})).await.expect(200);
    assert_eq!(site.at_rest(POOL).await["status"]["reason"], "paused");

    site.world.restart_with("HOLD", "true");
    site.patch(CLUSTER, json!({"policy": {"management": "manage"}})).await.expect(200);
    assert_eq!(site.status_with(POOL, "reason", "held").await["drift"][0]["path"], "size");
    assert_eq!(site.cloud.writes().await, 2);

    site.world.restart_with("HOLD", "false");
    site.status_with(POOL, "phase", "ready").await;
    assert_eq!(site.cloud.pool().await["size"], 3);
}

#[tokio::test]
async fn it_serves_tls_and_the_client_verifies_it() {
    let (world, folder) = (World::api_only(&[]).await, tempfile::tempdir().unwrap());
    let certified = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let [cert, key] =
        [("cert.pem", certified.cert.pem()), ("key.pem", certified.signing_key.serialize_pem())].map(
            |(name, pem)| {
                std::fs::write(folder.path().join(name), pem).unwrap();
                folder.path().join(name).display().to_string()
            },
        );
    let secure = Service::start(&world.setup.clone().with("TLS_CERT", &cert).with("TLS_KEY", &key));

    world.run(&format!("get projects --url {} --ca-cert {cert}", secure.url), "").expect(0, &["shop"]);
    world.run(&format!("get projects --url {}", secure.url), "").expect(1, &["cannot reach https://"]);
}
