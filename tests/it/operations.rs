//! What docs/operations.md tells an operator: start-up, outages, PgBouncer, restores and metrics.

use std::{
    fs,
    os::unix::{
        fs::{MetadataExt, chown, symlink},
        process::CommandExt,
    },
    path::Path,
    process::Command,
};

use fleetwright::postgres::{Durability, Server};
use futures_util::future::join_all;
use serde_json::json;
use tempfile::TempDir;
use url::Url;

use crate::support::{
    Api, CLUSTER, Database, POOL, Process, Run, Service, Setup, Site, eventually, file, items, merged, names,
    path_of,
};

fn socket_dir(database_url: &str) -> String {
    let url = Url::parse(database_url).unwrap();
    url.query_pairs().find(|(name, _)| name == "host").unwrap().1.into()
}

/// Starts four replicas at the same moment, and checks that they share one database.
async fn start_together(setup: &Setup) {
    let replicas = std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(|| Service::start(setup))).map(|start| start.join().unwrap())
    });
    for (replica, status) in replicas.iter().zip([201, 409, 409, 409]) {
        replica.api().post("/v1/projects", &json!({"name": "first"})).await.expect(status);
    }
}

#[tokio::test]
async fn replicas_that_start_together_migrate_once() {
    let database = Database::create().await;
    start_together(&Setup::default().with("DATABASE_URL", &database.url)).await;
}

/// Moves a site's service to an empty database, and gives that its project and account.
async fn move_to(site: &mut Site, database_url: &str) {
    site.world.restart_with("DATABASE_URL", database_url);
    site.put("/v1/projects/shop", &json!({})).await.expect(201);
    site.put("accounts/ionos", &json!({"spec": site.world.manifest["accounts"]["ionos"]})).await.expect(201);
}

#[tokio::test]
async fn while_the_database_is_away_it_answers_503_and_then_recovers_unaided() {
    let home = tempfile::tempdir().unwrap();
    // Each start has a new socket, so the service is given a link that stays.
    let link = home.path().join("socket");
    let start = || {
        let server = Server::start(&home.path().join("postgres"), Durability::Throwaway).unwrap();
        symlink(socket_dir(&server.url("postgres")), &link).unwrap();
        server
    };
    let (server, mut site) = (start(), Site::new("ionos").await);
    move_to(&mut site, &format!("postgres://postgres@localhost/postgres?host={}", link.display())).await;
    site.build().await;

    drop(server);
    fs::remove_file(&link).unwrap();
    let scale = || site.patch(POOL, json!({"spec": {"size": 3}}));
    let (read, write, ready) = tokio::join!(site.get(CLUSTER), scale(), site.get("/readyz"));
    for reply in [read, write, ready] {
        assert_eq!(reply.headers["retry-after"], "2", "{reply:?}");
        assert_eq!(reply.expect(503)["code"], "unavailable");
    }
    site.get("/healthz").await.expect(200);
    site.metric("database_up", |up| up == 0.0).await;

    let _server = start();
    eventually("a write to succeed", async || match scale().await {
        reply if reply.status == 503 => Err(format!("{reply:?}")),
        reply => Ok(reply.expect(200)),
    })
    .await;
    site.status_with(POOL, "phase", "ready").await;
    assert_eq!(site.cloud.pool().await["size"], 3);
}

/// PgBouncer in transaction mode, set to hand each transaction another server connection.
struct PgBouncer {
    url: String,
    _process: Process,
    _home: TempDir,
}

impl PgBouncer {
    async fn before(database_url: &str) -> PgBouncer {
        let (home, upstream) = (tempfile::tempdir_in("/tmp").unwrap(), socket_dir(database_url));
        let settings = format!(
            "[databases]\n* = host={upstream} user=postgres\n\
             [pgbouncer]\nunix_socket_dir = {}\nlisten_port = 5432\nauth_type = any\n\
             pool_mode = transaction\ndefault_pool_size = 3\nserver_round_robin = 1\nlog_connections = 0\n",
            home.path().display()
        );
        fs::write(home.path().join("pgbouncer.ini"), settings).unwrap();
        // It refuses to run as root, and only PostgreSQL's own user can reach PostgreSQL.
        let owner = fs::metadata(&upstream).unwrap().uid();
        chown(home.path(), Some(owner), None).unwrap();
        let script = "echo starting; PATH=$PATH:/usr/sbin exec pgbouncer pgbouncer.ini";
        let process = Process::start(Command::new("sh").args(["-c", script]).current_dir(&home).uid(owner));
        let listens = async || home.path().join(".s.PGSQL.5432").exists().then_some(()).ok_or(process.log());
        eventually("PgBouncer to listen", listens).await;
        let url = database_url.replace(&upstream, &home.path().display().to_string());
        PgBouncer { url, _process: process, _home: home }
    }
}

#[tokio::test]
async fn it_works_behind_pgbouncer_in_transaction_mode_without_being_told() {
    let database = Database::create().await;
    let pgbouncer = PgBouncer::before(&database.url).await;
    start_together(&Setup::default().with("DATABASE_URL", &pgbouncer.url)).await;

    let mut site = Site::with("ionos", Setup::default().with("ROLE", "api")).await;
    let is_noticed = |site: &Site| site.world.service.process.log().contains("behind a pooler");
    assert!(!is_noticed(&site), "a direct connection keeps its prepared statements");
    move_to(&mut site, &pgbouncer.url).await;
    assert!(is_noticed(&site));
    let worker = Service::start(&site.world.setup.clone().with("ROLE", "worker"));
    let follow = site.request(reqwest::Method::GET, "events").header("accept", "text/event-stream");
    let mut stream = follow.send().await.unwrap();
    site.build().await;

    let editor = site.world.api_as("shop", "editor").await;
    let label = |number: u32| editor.patch(CLUSTER, json!({"labels": {format!("k{number}"): "v"}}));
    for reply in join_all((0..12).map(label)).await {
        reply.expect(200);
    }
    editor.patch(&format!("{POOL}?dry_run=true"), json!({"spec": {"size": 9}})).await.expect(200);
    assert_eq!(names(&editor.get("clusters?labels=k0,k11").await.expect(200)["items"]), ["shop"]);
    while !String::from_utf8_lossy(&stream.chunk().await.unwrap().unwrap()).contains("cloud_write") {}
    site.demolish().await;
    for log in [site.world.service.process.log(), worker.process.log()] {
        assert!(!log.contains("database error"), "{log}");
    }
}

async fn back_up(site: &Site, backup: &Path) {
    let mut dump = site.world.postgres_program("pg_dump").await;
    dump.args(["--format=custom", "--file"]).arg(backup).arg(site.world.database_url());
    Run::of(&mut dump, "", b"").expect(0, &[]);
}

#[tokio::test]
async fn a_backup_is_restored_on_hold_and_brought_up_to_date_without_a_write() {
    let (mut site, backup) = (Site::new("ionos").await, tempfile::NamedTempFile::new().unwrap());
    site.build().await;
    let editor = site.world.api_as("shop", "editor").await;
    back_up(&site, backup.path()).await;

    // The backup knows of neither change.
    site.change(POOL, json!({"node_labels": {"role": "batch"}})).await;
    site.apply(&[merged(&site.cluster, json!({"name": "later"}))]).await.expect(200);
    site.ready("clusters/later").await;
    site.world.crash();
    let writes = site.cloud.writes().await;

    let database = Database::create().await;
    let restored = database.url.clone();
    let mut restore = site.world.postgres_program("pg_restore").await;
    restore.args(["--exit-on-error", "--no-owner", "--dbname", &restored]).arg(backup.path());
    Run::of(&mut restore, "", b"").expect(0, &[]);
    site.world.setup = site.world.setup.clone().with("DATABASE_URL", &restored);
    site.world.restart_with("HOLD", "true");

    let editor = Api { url: site.url.clone(), ..editor };
    let held = editor.status_with(POOL, "reason", "held").await;
    assert!(held["drift"].to_string().contains("batch"), "{held:#}");
    editor.patch(POOL, json!({"spec": {"node_labels": {"role": "batch"}}})).await.expect(200);
    let forgotten = editor.get("accounts/ionos/discovery?region=de/fra").await.expect(200);
    assert_eq!(items(&forgotten["resources"]).len(), 1, "{forgotten:#}");
    editor.post("apply", &forgotten).await.expect(200);

    site.world.restart_with("HOLD", "false");
    site.status_with(POOL, "phase", "ready").await;
    site.ready(&path_of(&forgotten["resources"][0])).await;
    site.after_some_checks(CLUSTER).await;
    assert_eq!((site.cloud.writes().await, site.cloud.clusters().await.len()), (writes, 2));
}

#[tokio::test]
async fn metrics_follow_the_work_and_name_no_tenant() {
    let site = Site::with("ionos", Setup::default().with("ROLE", "api")).await;
    site.apply(&[site.cluster.clone(), site.pool.clone()]).await.expect(200);
    site.get("clusters/nothing").await.expect(404);
    site.metric(r#"requests_total{operation="get_cluster",status="404"}"#, |count| count == 1.0).await;
    site.metric(r#"queue_length{lane="change"}"#, |length| length == 1.0).await;
    site.metric(r#"queue_age_seconds{lane="change"}"#, |age| age > 0.0).await;

    site.cloud.fault(json!({"effect": "throttle", "times": 1})).await;
    let replica = Service::start(&site.world.setup.clone().with("ROLE", "worker"));
    let worker = replica.api();
    site.ready(CLUSTER).await;
    for (series, value) in [
        (r#"cloud_calls_total{provider="ionos",access="write",class="ok"}"#, 2.0),
        (r#"cloud_calls_total{provider="ionos",access="read",class="throttled"}"#, 1.0),
        (r#"resources{kind="NodePool",provider="ionos",phase="ready"}"#, 1.0),
        ("keys_slowed", 1.0),
    ] {
        worker.metric(series, |seen| seen == value).await;
    }
    worker.metric(r#"passes_total{outcome="finished"}"#, |count| count > 1.0).await;
    worker.metric("observation_age_seconds", |age| age > 0.0).await;

    let all = format!("{}{}", site.get("/metrics").await.body, worker.get("/metrics").await.body);
    assert!(!all.contains("shop") && !all.contains("nothing"), "{all}");
    let alerts = file("deploy/alerts.yaml");
    for used in regex::Regex::new("fleetwright_[a-z_]+").unwrap().find_iter(&alerts) {
        assert!(all.contains(used.as_str()), "an alert uses {}, which is not served", used.as_str());
    }
}
