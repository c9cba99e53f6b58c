//! A private PostgreSQL server, run from the installed binaries for as long as this process lives.
//!
//! Its directory holds `data/`, `postgres.log` and `lock`. It listens only on a Unix socket that no
//! other user can reach, which is why it needs no password.

mod account;
mod directory;
mod installation;
#[cfg(test)]
mod tests;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use account::Account;
use directory::Directory;
use installation::Installation;

const SUPERUSER: &str = "postgres";
/// Only part of the socket's name: the server opens no TCP port.
const PORT: u16 = 5432;
const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// Long enough for the last checkpoint of a shutdown, or for crash recovery.
const SERVER_PATIENCE: Duration = Duration::from_secs(300);

/// Runs the server until standard input closes, which the kernel sees to however this process ends.
/// The signal is repeated because a server that has only just started ignores it.
const SUPERVISOR: &str = r#"
exec 8<&0
"$@" &
server=$!
{ read -r _ <&8; while kill -INT "$server"; do sleep 1; done; } >/dev/null 2>&1 &
watcher=$!
wait "$server"
kill "$watcher"
rm -rf "$SOCKET_DIR"
"#;

/// Whether the data has to survive a power cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Durability {
    Durable,
    /// For tests: nothing is flushed to disk, and many pools can connect at once.
    Throwaway,
}

impl Durability {
    fn initdb_flags(self) -> &'static [&'static str] {
        match self {
            Self::Durable => &[],
            Self::Throwaway => &["--no-sync"],
        }
    }

    fn server_flags(self) -> &'static [&'static str] {
        match self {
            Self::Durable => &[],
            Self::Throwaway => &["--fsync=off", "--full_page_writes=off", "--max_connections=500"],
        }
    }
}

/// Where data lives unless the user says otherwise.
pub fn default_data_dir() -> PathBuf {
    let chosen = std::env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let personal = chosen.or_else(|| Some(std::env::home_dir()?.join(".local/share")));
    match personal {
        Some(base) if !account::is_root() => base.join("fleetwright"),
        _ => PathBuf::from("/var/lib/fleetwright"),
    }
}

/// A running server. Dropping it shuts the server down and waits for that.
#[derive(Debug)]
pub struct Server {
    supervisor: Child,
    socket_dir: PathBuf,
    _directory: Directory,
}

impl Server {
    /// Starts the server in `dir`, creating its data on first use, and blocks until it accepts connections.
    pub fn start(dir: &Path, durability: Durability) -> Result<Self> {
        Directory::lock(dir)
            .and_then(|directory| Self::start_in(directory, durability))
            .with_context(|| failure(dir))
    }

    /// Starts a throwaway server in `dir`, in place of whatever data was there.
    pub fn start_empty(dir: &Path) -> Result<Self> {
        let start = || {
            let directory = Directory::lock(dir)?;
            if directory.data().exists() {
                fs::remove_dir_all(directory.data())?;
            }
            Self::start_in(directory, Durability::Throwaway)
        };
        start().with_context(|| failure(dir))
    }

    /// The connection URL of one of its databases. The database `postgres` always exists.
    pub fn url(&self, database: &str) -> String {
        let database = utf8_percent_encode(database, NON_ALPHANUMERIC);
        let socket_dir = self.socket_dir.display();
        format!("postgres://{SUPERUSER}@localhost:{PORT}/{database}?host={socket_dir}&sslmode=disable")
    }

    fn start_in(directory: Directory, durability: Durability) -> Result<Self> {
        let data = directory.data();
        let account = Account::for_data(&data)?;
        let installation = Installation::for_data(&data, &account)?;
        if !data.exists() {
            initialise(&directory, &installation, &account, durability)?;
        }

        // Not under `dir` or $TMPDIR: a socket's whole path must fit in about 100 bytes.
        let socket_dir = PathBuf::from(format!("/tmp/fleetwright-{}", uuid::Uuid::new_v4().simple()));
        account.create_private_dir(&socket_dir)?;
        let supervisor = directory
            .shell(SUPERVISOR, &data, &account)?
            .arg(installation.program("postgres"))
            .args(["--listen_addresses=", &format!("--port={PORT}")])
            .arg(format!("--unix_socket_directories={}", socket_dir.display()))
            .args(durability.server_flags())
            .env("SOCKET_DIR", &socket_dir)
            .stdin(Stdio::piped())
            .spawn()?;

        let log = directory.log_path();
        let mut server = Self { supervisor, socket_dir, _directory: directory };
        server.wait_until_ready(&data).map_err(|error| with_log(error, &log))?;
        Ok(server)
    }

    fn wait_until_ready(&mut self, data: &Path) -> Result<()> {
        let ready = wait_for(SERVER_PATIENCE, || {
            ensure!(self.supervisor.try_wait()?.is_none(), "the server stopped");
            // The socket directory tells this server's file from one that a crash left behind.
            let report = fs::read_to_string(data.join("postmaster.pid")).unwrap_or_default();
            let is_ours = report.lines().any(|line| Path::new(line) == self.socket_dir);
            Ok(is_ours && report.lines().any(|line| line.trim() == "ready"))
        })?;
        ensure!(ready, "the server was not ready after {SERVER_PATIENCE:?}");
        Ok(())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // `wait` closes the supervisor's standard input first, which is its signal to stop.
        if let Err(error) = self.supervisor.wait() {
            tracing::warn!(%error, "cannot wait for PostgreSQL to stop");
        }
    }
}

fn failure(dir: &Path) -> String {
    format!("cannot start PostgreSQL in {}", dir.display())
}

/// Creates the data under another name first, so that an interrupted run leaves no half of it.
fn initialise(
    directory: &Directory,
    installation: &Installation,
    account: &Account,
    durability: Durability,
) -> Result<()> {
    let draft = directory.path.join("data.new");
    if draft.exists() {
        fs::remove_dir_all(&draft)?;
    }
    account.create_private_dir(&draft)?;
    let status = directory
        .shell(r#"exec "$@""#, &draft, account)?
        .arg(installation.program("initdb"))
        .args(["--encoding=UTF8", "--locale=C", "--auth-local=trust", "--auth-host=reject"])
        .args(["--username", SUPERUSER])
        .args(durability.initdb_flags())
        .stdin(Stdio::null())
        .status()?;
    if !status.success() {
        return Err(with_log(anyhow::anyhow!("initdb failed"), &directory.log_path()));
    }
    fs::rename(&draft, directory.data())?;
    Ok(File::open(&directory.path)?.sync_all()?)
}

/// Whether `condition` came true in time.
fn wait_for(patience: Duration, mut condition: impl FnMut() -> Result<bool>) -> Result<bool> {
    let deadline = Instant::now() + patience;
    while !condition()? {
        if Instant::now() > deadline {
            return Ok(false);
        }
        std::thread::sleep(POLL_INTERVAL);
    }
    Ok(true)
}

/// Adds the end of the log, where PostgreSQL names the cause.
fn with_log(error: anyhow::Error, log: &Path) -> anyhow::Error {
    let text = fs::read_to_string(log).unwrap_or_default();
    let lines: Vec<&str> = text.lines().collect();
    let tail = lines[lines.len().saturating_sub(8)..].join("\n");
    anyhow::anyhow!("{error}. {} ends with:\n{tail}", log.display())
}
