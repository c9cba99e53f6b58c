//! The processes under test: PostgreSQL, `fleetwright sandbox` and `fleetwright serve`.

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, ExitStatus, Stdio},
    sync::LazyLock,
};

use fleetwright::postgres;
use rustix::process::{Pid, Signal, kill_process};
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tempfile::NamedTempFile;

use super::Api;

pub const ADMIN_TOKEN: &str = "admin-token-for-tests";
const SECRET_KEY: &str = "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=";

/// It stops when the test process ends.
static POSTGRES: LazyLock<postgres::Server> = LazyLock::new(|| {
    postgres::Server::start_empty(&Path::new(env!("CARGO_TARGET_TMPDIR")).join("postgres")).unwrap()
});

/// How a test's service and sandbox differ from the usual.
#[derive(Clone)]
pub struct Setup {
    pub sandbox_flags: Vec<String>,
    /// Settings of `serve`, by the end of their variable's name. Later ones win.
    pub settings: Vec<(&'static str, String)>,
}

impl Default for Setup {
    fn default() -> Setup {
        let settings = [
            ("LISTEN", "127.0.0.1:0"),
            ("ADMIN_TOKEN", ADMIN_TOKEN),
            ("SECRET_KEY", SECRET_KEY),
            ("DATABASE_CONNECTIONS", "4"),
            ("DRIFT_INTERVAL", "300ms"),
            ("SETTLE_TIME", "1500ms"),
            ("LEASE", "2s"),
            ("LOG_FORMAT", "text"),
        ];
        Setup {
            sandbox_flags: ["--delay=100ms", "--no-limits"].map(Into::into).into(),
            settings: settings.map(|(name, value)| (name, value.into())).into(),
        }
    }
}

impl Setup {
    pub fn with(mut self, name: &'static str, value: &str) -> Setup {
        self.settings.push((name, value.into()));
        self
    }
}

/// A new, empty database. It goes when this is dropped: a run's worth would take minutes to remove later.
pub struct Database {
    pub url: String,
    name: String,
}

impl Database {
    pub async fn create() -> Database {
        let name = format!("test_{}", uuid::Uuid::new_v4().simple());
        administer(format!("CREATE DATABASE {name}")).await.unwrap();
        Database { url: POSTGRES.url(&name), name }
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        let remove = administer(format!("DROP DATABASE {} WITH (FORCE)", self.name));
        // The test's own runtime is about to end.
        std::thread::spawn(|| {
            tokio::runtime::Builder::new_current_thread().enable_all().build().map(|it| it.block_on(remove))
        });
    }
}

async fn administer(statement: String) -> sqlx::Result<()> {
    let mut connection = PgConnection::connect(&POSTGRES.url("postgres")).await?;
    sqlx::query(AssertSqlSafe(statement)).execute(&mut connection).await.map(drop)
}

/// The binary, deaf to the settings and proxies of whoever runs the tests.
pub fn fleetwright() -> Command {
    isolated(env!("CARGO_BIN_EXE_fleetwright"))
}

/// Any program, likewise.
pub fn isolated(program: &str) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars()
        .filter(|(name, _)| name.starts_with("FLEETWRIGHT_") || name.to_lowercase().ends_with("_proxy"))
    {
        command.env_remove(name);
    }
    command.env("RUST_BACKTRACE", "0");
    command
}

/// A process that has said its first line. It is killed on drop, and a failing test shows its log.
pub struct Process {
    child: Child,
    pub first_line: String,
    log: NamedTempFile,
    output: BufReader<std::process::ChildStdout>,
}

impl Process {
    pub fn start(command: &mut Command) -> Process {
        let log = NamedTempFile::new().unwrap();
        let mut child = command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(log.reopen().unwrap())
            .spawn()
            .unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let mut process = Process { child, first_line: String::new(), log, output };
        process.first_line = process.next_line();
        assert!(!process.first_line.is_empty(), "it ended at once: {}", process.log());
        process
    }

    /// Waits for a line that is not blank. It is empty if the process has ended.
    pub fn next_line(&mut self) -> String {
        (&mut self.output).lines().map(Result::unwrap).find(|line| !line.is_empty()).unwrap_or_default()
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    pub fn end(&mut self, signal: Signal) -> ExitStatus {
        self.signal(signal);
        self.child.wait().unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            let log = self.log();
            let lines: Vec<&str> = log.lines().collect();
            eprintln!("{}", lines[lines.len().saturating_sub(40)..].join("\n"));
        }
    }
}

/// One `fleetwright serve`.
pub struct Service {
    pub process: Process,
    pub url: String,
}

impl Service {
    /// The API of this replica, as the instance admin.
    pub fn api(&self) -> Api {
        Api { url: self.url.clone(), token: ADMIN_TOKEN.into() }
    }

    pub fn start(setup: &Setup) -> Service {
        Service::from(Process::start(&mut Service::command(setup)))
    }

    pub fn command(setup: &Setup) -> Command {
        let mut command = fleetwright();
        command
            .arg("serve")
            .envs(setup.settings.iter().map(|(name, value)| (format!("FLEETWRIGHT_{name}"), value)));
        command
    }
}

impl From<Process> for Service {
    fn from(process: Process) -> Service {
        Service { url: process.first_line.rsplit(' ').next().unwrap().into(), process }
    }
}
