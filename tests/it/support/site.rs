//! A running service on a sandbox, and one cloud's part of the example fleet in it.

use std::{
    fs::OpenOptions,
    io::Write,
    ops::Deref,
    path::{Path, PathBuf},
    process::Command,
};

use rustix::process::Signal;
use serde_json::{Value, json};
use sqlx::{Connection, PgConnection};

use super::{
    Api, Cloud, PROVIDERS, Run, Service, Setup, example_on, merged,
    process::{Database, Process, fleetwright},
};

pub const CLUSTER: &str = "clusters/shop";
pub const POOL: &str = "clusters/shop/node-pools/workers";

/// A service with the project `shop`, which has an account named after each of `providers`.
pub struct World {
    pub api: Api,
    pub service: Service,
    /// With the database's URL, so that it starts another replica.
    pub setup: Setup,
    /// What the sandbox printed.
    pub manifest: Value,
    _sandbox: Process,
    _database: Database,
}

impl World {
    pub async fn start(setup: Setup, providers: &[&str]) -> World {
        let sandbox = Process::start(fleetwright().arg("sandbox").args(&setup.sandbox_flags));
        let manifest: Value = serde_json::from_str(&sandbox.first_line).unwrap();
        let database = Database::create().await;
        let setup = setup.with("DATABASE_URL", &database.url);
        let service = Service::start(&setup);
        let api = service.api();
        api.put("/v1/projects/shop", &json!({})).await.expect(201);
        for provider in providers {
            api.put(&format!("accounts/{provider}"), &json!({"spec": manifest["accounts"][provider]}))
                .await
                .expect(201);
        }
        World { api, service, setup, manifest, _sandbox: sandbox, _database: database }
    }

    pub fn cloud(&self, provider: &str) -> Cloud {
        Cloud { url: format!("{}/clouds/{provider}", self.manifest["control"].as_str().unwrap()) }
    }

    /// A service without workers, so that what a request stores stays as it is.
    pub async fn api_only(providers: &[&str]) -> World {
        World::start(Setup::default().with("ROLE", "api"), providers).await
    }

    /// The API as the holder of a new token of `project`.
    pub async fn api_as(&self, project: &str, role: &str) -> Api {
        let token = self
            .api
            .post(&format!("/v1/projects/{project}/tokens"), &json!({"name": role, "role": role}))
            .await
            .expect(201);
        Api { url: self.api.url.clone(), token: token["token"].as_str().unwrap().into() }
    }

    pub fn database_url(&self) -> &str {
        &self.setup.settings.iter().rfind(|(name, _)| *name == "DATABASE_URL").unwrap().1
    }

    pub async fn database(&self) -> PgConnection {
        PgConnection::connect(self.database_url()).await.unwrap()
    }

    /// One of PostgreSQL's programs, of the server's own version.
    pub async fn postgres_program(&self, name: &str) -> Command {
        let query = sqlx::query_scalar::<_, String>("SELECT setting FROM pg_config WHERE name = 'BINDIR'");
        let folder = query.fetch_one(&mut self.database().await).await.unwrap();
        Command::new(PathBuf::from(folder).join(name))
    }

    /// The whole database as plain SQL, with its times in UTC.
    pub async fn dump(&self) -> String {
        let mut pg_dump = self.postgres_program("pg_dump").await;
        pg_dump.env("PGTZ", "UTC").arg("--dbname").arg(self.database_url());
        Run::of(&mut pg_dump, "--no-owner --no-privileges --rows-per-insert=100", b"").expect(0, &[]).stdout
    }

    /// The binary, as a client of the service.
    pub fn client(&self) -> Command {
        let mut command = fleetwright();
        command.env("FLEETWRIGHT_URL", &self.api.url).env("FLEETWRIGHT_TOKEN", &self.api.token);
        command
    }

    /// Runs a client command, with `input` on standard input.
    pub fn run(&self, words: &str, input: impl AsRef<[u8]>) -> Run {
        Run::of(&mut self.client(), words, input.as_ref())
    }

    /// Kills the service outright.
    pub fn crash(&mut self) {
        self.service.process.end(Signal::KILL);
    }

    /// Starts the service again on the same database.
    pub fn restart(&mut self) {
        self.service = Service::start(&self.setup);
        self.api.url = self.service.url.clone();
    }

    /// The same with one setting changed.
    pub fn restart_with(&mut self, name: &'static str, value: &str) {
        self.setup.settings.push((name, value.into()));
        self.restart();
    }

    /// Appends each cloud's requests to a log, for the vendors' SDKs to judge.
    async fn log_requests(&self, folder: &Path) {
        std::fs::create_dir_all(folder).unwrap();
        for provider in PROVIDERS {
            let credentials = &self.manifest["accounts"][provider]["credentials"];
            let key = credentials["access_key_id"].as_str().or(credentials["token"].as_str()).unwrap();
            let requests = self.cloud(provider).requests().await;
            // A request made with another key cannot be signed again with this one, and one made
            // with a kubeconfig is Kubernetes' own.
            let ours = requests.iter().filter(|request| request["headers"].to_string().contains(key));
            let lines: String = ours
                .map(|request| format!("{}\n", json!({"credentials": credentials, "request": request})))
                .collect();
            let log =
                OpenOptions::new().create(true).append(true).open(folder.join(format!("{provider}.jsonl")));
            log.unwrap().write_all(lines.as_bytes()).unwrap();
        }
    }
}

impl Drop for World {
    fn drop(&mut self) {
        let Some(folder) = std::env::var_os("FLEETWRIGHT_REQUEST_LOG") else { return };
        let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        std::thread::scope(|scope| {
            drop(scope.spawn(|| runtime().block_on(self.log_requests(folder.as_ref()))))
        });
    }
}

/// A world with one account, and the example's documents for it, not yet applied.
pub struct Site {
    pub world: World,
    pub provider: &'static str,
    pub cloud: Cloud,
    /// At [`CLUSTER`].
    pub cluster: Value,
    /// At [`POOL`], with a fixed size of two.
    pub pool: Value,
}

impl Site {
    pub async fn new(provider: &'static str) -> Site {
        Site::with(provider, Setup::default()).await
    }

    pub async fn with(provider: &'static str, setup: Setup) -> Site {
        let world = World::start(setup, &[provider]).await;
        let [cluster, pool] = example_on(provider);
        let cluster = merged(&cluster, json!({"name": "shop"}));
        let pool = merged(&pool, json!({"cluster": "shop", "spec": {"size": 2, "autoscaling": null}}));
        Site { cloud: world.cloud(provider), world, provider, cluster, pool }
    }

    /// Brings the cluster and the pool to `ready`.
    pub async fn build(&self) {
        self.build_with(json!({}), json!({})).await;
    }

    /// The same with a merge patch on each document.
    pub async fn build_with(&self, cluster: Value, pool: Value) {
        self.apply(&[merged(&self.cluster, cluster), merged(&self.pool, pool)]).await.expect(200);
        self.ready(POOL).await;
        self.ready(CLUSTER).await;
    }

    /// Fails if the cloud receives a write during the next few drift checks.
    pub async fn assert_quiet(&self) {
        let before = self.cloud.writes().await;
        self.after_some_checks(CLUSTER).await;
        let requests = self.cloud.requests().await;
        let last_write = requests.iter().rfind(|request| request["write"] == true);
        assert_eq!(self.cloud.writes().await, before, "a write at rest: {last_write:#?}");
    }

    /// Deletes the cluster with all that it holds, which must leave nothing behind.
    pub async fn demolish(&self) {
        self.delete(&format!("{CLUSTER}?cascade=true")).await.expect(202);
        self.gone(CLUSTER).await;
        self.cloud.assert_empty().await;
    }
}

impl Deref for Site {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.world.api
    }
}
