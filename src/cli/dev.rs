//! `fleetwright sandbox`, and `fleetwright dev`, which runs the service on top of one.

use std::{
    net::{Ipv4Addr, SocketAddr},
    path::PathBuf,
    time::Duration,
};

use anyhow::{Result, anyhow};
use clap::Args;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{
    instance::{Instance, Role},
    local::{self, DevConnection},
    serve::{self, ServiceFlags, duration, positive, stop_on_signal},
};
use crate::{
    model::{
        kind::{Key, Kind},
        spec::Provider,
    },
    postgres,
    reconcile::Settings,
    sandbox::{Options, Sandbox},
    service::{Edit, Mode, Service, WriteOptions, generate_token},
    store::{Keyring, Store},
};

const PROJECT: &str = "demo";

#[derive(Args)]
pub struct SandboxFlags {
    /// How long a cloud operation takes
    #[arg(long, env = "FLEETWRIGHT_DELAY", default_value = "2s", value_parser = duration, value_name = "DURATION")]
    delay: Duration,
    /// How long each of a cloud's answers is on its way
    #[arg(long, env = "FLEETWRIGHT_LATENCY", default_value = "0", value_parser = duration, value_name = "DURATION")]
    latency: Duration,
    /// Lift the clouds' rate limits and quotas
    #[arg(long, env = "FLEETWRIGHT_NO_LIMITS", value_parser = clap::builder::BoolishValueParser::new())]
    no_limits: bool,
    /// A real Kubernetes cluster that stands in for every emulated one
    #[arg(long, env = "FLEETWRIGHT_KUBECONFIG", value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
}

impl SandboxFlags {
    pub async fn run(self) -> Result<()> {
        let (stop, sandbox) = (stop_on_signal()?, self.start().await?);
        println!("{}", sandbox.manifest());
        stop.cancelled().await;
        Ok(())
    }

    async fn start(self) -> Result<Sandbox> {
        let SandboxFlags { delay, latency, no_limits, kubeconfig } = self;
        Sandbox::start(Options { delay, latency, limits: !no_limits, kubeconfig }).await
    }
}

#[derive(Args)]
pub struct Dev {
    #[command(flatten)]
    flags: ServiceFlags,
    #[command(flatten)]
    sandbox: SandboxFlags,
    /// How often each cluster is compared with its cloud
    #[arg(long, env = "FLEETWRIGHT_DRIFT_INTERVAL", default_value = "5s", value_parser = positive, value_name = "DURATION")]
    drift_interval: Duration,
    /// How long the absence of an object is distrusted
    #[arg(long, env = "FLEETWRIGHT_SETTLE_TIME", default_value = "10s", value_parser = duration, value_name = "DURATION")]
    settle_time: Duration,
}

impl Dev {
    /// The emulated clouds live in memory and start empty, so the database starts empty too.
    pub async fn run(self, data_dir: Option<PathBuf>) -> Result<()> {
        let (listener, stop) = (self.flags.begin()?, stop_on_signal()?);
        let dir = local::data_dir(data_dir.clone());
        let postgres = postgres::Server::start_empty(&dir.join("dev/postgres"))?;
        let token = self
            .flags
            .admin_token
            .clone()
            .map_or_else(|| local::kept_secret(&dir.join("dev/admin-token"), generate_token), Ok)?;
        let keyring = Keyring::generate().parse().map_err(|rule: &str| anyhow!(rule))?;
        let store = Store::open(&postgres.url("postgres"), self.flags.database_connections, keyring).await?;
        let settings = Settings {
            drift_interval: self.drift_interval,
            lease: self.flags.lease,
            settle_time: self.settle_time,
            hold: false,
        };
        let instance = Instance::new(store, &token, settings, stop)?;
        let sandbox = self.sandbox.start().await?;
        furnish(&instance.service, &token, &sandbox.manifest()).await?;

        let connection = DevConnection {
            url: serve::url(reachable(listener.local_addr()?), false),
            token,
            project: PROJECT.into(),
        };
        connection.publish(&dir)?;
        println!("{}", welcome(&connection, sandbox.control_url(), data_dir.as_ref()));
        let served = instance.run(Role::All, listener, None, self.flags.limits()).await;
        served.and(DevConnection::withdraw(&dir))
    }
}

fn reachable(address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() { (Ipv4Addr::LOCALHOST, address.port()).into() } else { address }
}

/// Makes the project, with an account on each emulated cloud.
async fn furnish(service: &Service, token: &str, manifest: &Value) -> Result<()> {
    let (admin, options) = (service.authenticate(token).await?, WriteOptions::default());
    service.save(&admin, &Edit::new(Key::project(PROJECT), Mode::Put, json!({})), &options).await?;
    for (name, spec) in manifest["accounts"].as_object().into_iter().flatten() {
        let account = Edit::new(Key::new(Kind::Account, PROJECT, name), Mode::Put, json!({"spec": spec}));
        service.save(&admin, &account, &options).await?;
    }
    Ok(())
}

fn welcome(connection: &DevConnection, control_url: &str, data_dir: Option<&PathBuf>) -> String {
    let DevConnection { url, token, project } = connection;
    let quoted = |text: &str| shlex::try_quote(text).unwrap_or_default().into_owned();
    let setting = data_dir
        .map(|dir| format!("FLEETWRIGHT_DATA_DIR={} ", quoted(&dir.to_string_lossy())))
        .unwrap_or_default();
    let link_token = utf8_percent_encode(token, const { &NON_ALPHANUMERIC.remove(b'_').remove(b'-') });
    let accounts = Provider::ALL.iter().map(Provider::to_string).collect::<Vec<_>>().join(", ");
    let authorization = quoted(&format!("Authorization: Bearer {token}"));
    format!(
        "
Fleetwright is listening on {url}

  Console    {url}/#token={link_token}
  API docs   {url}/docs
  Sandbox    {control_url}/state
  Project    {project}, with the accounts {accounts}
  Token      {token}

The clouds are emulated, and they and the database start empty each time. In another terminal:

  {setting}fleetwright apply -f examples/fleet.yaml --wait
  curl -H {authorization} {url}/v1/projects/{project}/clusters
"
    )
}
