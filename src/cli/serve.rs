//! `fleetwright serve`: its flags, and the start-up that they ask for.

use std::{
    io::IsTerminal,
    net::{SocketAddr, TcpListener},
    path::PathBuf,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail};
use axum_server::tls_rustls::RustlsConfig;
use clap::{Args, ValueEnum};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;
use tracing_subscriber::EnvFilter;

use super::{
    instance::{Instance, Role},
    local,
};
use crate::{
    api,
    model::formats,
    postgres::{self, Durability},
    reconcile::Settings,
    service::generate_token,
    store::{Keyring, Store},
};

#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    flags: ServiceFlags,
    /// PostgreSQL 15 or newer. Without it, a private server runs under --data-dir
    #[arg(long, env = "FLEETWRIGHT_DATABASE_URL", hide_env_values = true, value_name = "URL")]
    database_url: Option<String>,
    /// Seals stored secrets: 32 bytes in base64. With several, comma-separated, the first seals and all open
    #[arg(long, env = "FLEETWRIGHT_SECRET_KEY", hide_env_values = true, value_name = "KEYS")]
    secret_key: Option<String>,
    /// What this process does
    #[arg(long, env = "FLEETWRIGHT_ROLE", default_value = "all")]
    role: Role,
    /// Serve HTTPS with this certificate chain (PEM)
    #[arg(long, env = "FLEETWRIGHT_TLS_CERT", requires = "tls_key", value_name = "FILE")]
    tls_cert: Option<PathBuf>,
    /// The certificate's key (PEM)
    #[arg(long, env = "FLEETWRIGHT_TLS_KEY", requires = "tls_cert", value_name = "FILE")]
    tls_key: Option<PathBuf>,
    /// Workers only read, as after a database restore
    #[arg(long, env = "FLEETWRIGHT_HOLD", value_parser = clap::builder::BoolishValueParser::new())]
    hold: bool,
    /// How often each cluster is compared with its cloud
    #[arg(long, env = "FLEETWRIGHT_DRIFT_INTERVAL", default_value = "1m", value_parser = positive, value_name = "DURATION")]
    drift_interval: Duration,
    /// How long the absence of an object is distrusted
    #[arg(long, env = "FLEETWRIGHT_SETTLE_TIME", default_value = "2m", value_parser = duration, value_name = "DURATION")]
    settle_time: Duration,
}

/// The flags that `serve` and `dev` share.
#[derive(Args)]
pub struct ServiceFlags {
    /// The address to serve on
    #[arg(long, env = "FLEETWRIGHT_LISTEN", default_value = "127.0.0.1:7070", value_name = "ADDRESS")]
    listen: String,
    /// The instance admin's token, which has every project
    #[arg(long, env = "FLEETWRIGHT_ADMIN_TOKEN", hide_env_values = true, value_name = "TOKEN")]
    pub admin_token: Option<String>,
    /// How long a dead worker keeps its clusters. A cloud call may take twice this
    #[arg(long, env = "FLEETWRIGHT_LEASE", default_value = "15s", value_parser = positive, value_name = "DURATION")]
    pub lease: Duration,
    /// The most connections to the database
    #[arg(long, env = "FLEETWRIGHT_DATABASE_CONNECTIONS", default_value_t = 16, value_parser = clap::value_parser!(u32).range(1..), value_name = "COUNT")]
    pub database_connections: u32,
    /// The most requests at once, apart from long waits and streams. More get 429
    #[arg(long, env = "FLEETWRIGHT_MAX_REQUESTS", default_value_t = 1024, value_parser = clap::value_parser!(u16).range(1..), value_name = "COUNT")]
    max_requests: u16,
    /// The most event streams and long waits at once. More get 429
    #[arg(long, env = "FLEETWRIGHT_MAX_STREAMS", default_value_t = 5000, value_name = "COUNT")]
    max_streams: u16,
    /// How long a client may stay idle, or take over a request's headers or its body
    #[arg(long, env = "FLEETWRIGHT_CLIENT_TIMEOUT", default_value = "75s", value_parser = positive, value_name = "DURATION")]
    client_timeout: Duration,
    /// Which log lines to write, such as `debug` or `info,fleetwright::cloud=debug`
    #[arg(long, env = "FLEETWRIGHT_LOG", default_value = "info,sqlx=warn", value_name = "FILTER")]
    log: String,
    /// Text on a terminal and JSON elsewhere, unless this says otherwise
    #[arg(long, env = "FLEETWRIGHT_LOG_FORMAT", value_name = "FORMAT")]
    log_format: Option<LogFormat>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

pub fn duration(text: &str) -> Result<Duration, &'static str> {
    if text == "0" { Ok(Duration::ZERO) } else { text.parse().map(|formats::Duration(duration)| duration) }
}

pub fn positive(text: &str) -> Result<Duration, &'static str> {
    Some(duration(text)?).filter(|duration| !duration.is_zero()).ok_or("must be more than zero")
}

impl ServiceFlags {
    pub fn limits(&self) -> api::Limits {
        api::Limits {
            requests: self.max_requests.into(),
            streams: self.max_streams.into(),
            client_timeout: self.client_timeout,
        }
    }

    /// Starts logging, and takes the port before anything slower can fail to.
    pub fn begin(&self) -> Result<TcpListener> {
        let filter = EnvFilter::try_new(&self.log).context("--log is not a valid filter")?;
        let terminal = std::io::stderr().is_terminal();
        let logger = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
        match self.log_format.unwrap_or(if terminal { LogFormat::Text } else { LogFormat::Json }) {
            LogFormat::Text => logger.with_ansi(terminal).with_target(false).init(),
            LogFormat::Json => logger.json().flatten_event(true).with_span_list(false).init(),
        }
        allow_many_connections();
        let listener = TcpListener::bind(&self.listen);
        let listener = listener.with_context(|| {
            format!("cannot listen on {}; choose another address with --listen", self.listen)
        })?;
        listener.set_nonblocking(true)?;
        Ok(listener)
    }
}

/// Systems often start a process with 1,024 open files, which is fewer than the streams it may serve.
fn allow_many_connections() {
    let maximum = getrlimit(Resource::Nofile).maximum;
    if let Err(error) = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum }) {
        tracing::debug!(%error, "the limit on open files stays as it is");
    }
}

impl Serve {
    pub async fn run(self, data_dir: Option<PathBuf>) -> Result<()> {
        let (listener, stop) = (self.flags.begin()?, stop_on_signal()?);
        let tls = match self.tls_cert.as_ref().zip(self.tls_key.as_ref()) {
            Some((cert, key)) => Some(
                RustlsConfig::from_pem_file(cert, key)
                    .await
                    .context("cannot use --tls-cert and --tls-key")?,
            ),
            None => None,
        };
        let dir = local::data_dir(data_dir);
        let (private, database_url) = match self.database_url.clone() {
            Some(url) => (None, url),
            None => {
                let server = postgres::Server::start(&dir.join("postgres"), Durability::Durable)?;
                let url = server.url("postgres");
                (Some(server), url)
            }
        };
        let secret = |given: &Option<String>, name: &str, generate: fn() -> String| match given {
            Some(secret) => Ok(secret.clone()),
            None if private.is_some() => {
                tracing::info!(file = %dir.join(name).display(), "--{name} is kept in a file");
                local::kept_secret(&dir.join(name), generate)
            }
            None if name == "admin-token" && self.role == Role::Worker => Ok(generate()),
            None => {
                bail!("--{name} is required with --database-url; make one with `openssl rand -base64 32`")
            }
        };
        let keyring = secret(&self.secret_key, "secret-key", Keyring::generate)?
            .parse()
            .map_err(|rule| anyhow!("--secret-key: {rule}"))?;
        let admin_token = secret(&self.flags.admin_token, "admin-token", generate_token)?;
        let store = Store::open(&database_url, self.flags.database_connections, keyring).await?;
        let settings = Settings {
            drift_interval: self.drift_interval,
            lease: self.flags.lease,
            settle_time: self.settle_time,
            hold: self.hold,
        };

        let instance = Instance::new(store, &admin_token, settings, stop)?;
        println!("Fleetwright is listening on {}", url(listener.local_addr()?, tls.is_some()));
        instance.run(self.role, listener, tls, self.flags.limits()).await
    }
}

pub fn url(address: SocketAddr, tls: bool) -> String {
    format!("{}://{address}", if tls { "https" } else { "http" })
}

/// Is cancelled by SIGTERM or SIGINT.
pub fn stop_on_signal() -> Result<CancellationToken> {
    let stop = CancellationToken::new();
    for kind in [SignalKind::terminate(), SignalKind::interrupt()] {
        let (mut signal, stop) = (signal(kind)?, stop.clone());
        tokio::spawn(async move {
            signal.recv().await;
            stop.cancel();
        });
    }
    Ok(stop)
}
