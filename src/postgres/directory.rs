//! The directory of a private server, which one process at a time may use.

use std::fs::{DirBuilder, File, TryLockError};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::{Account, SERVER_PATIENCE, wait_for};

/// A process that was killed a moment ago may not have let go of its lock yet.
const OWNER_PATIENCE: Duration = Duration::from_secs(2);

/// Moves the data directory's descriptor from standard output to 9, where `Account::path_to` expects it.
const PRELUDE: &str = "exec 9<&1 >&2";

/// A server's directory, with its two locks held.
#[derive(Debug)]
pub struct Directory {
    pub path: PathBuf,
    /// Held by this process alone, so it is free the moment this process ends.
    _owner_lock: File,
    /// Every PostgreSQL process inherits the log and its lock, so it is free once the last of them ends.
    log: File,
}

impl Directory {
    const LOG: &str = "postgres.log";

    pub fn lock(dir: &Path) -> Result<Self> {
        let path = std::path::absolute(dir)?;
        DirBuilder::new().recursive(true).mode(0o700).create(&path).context("cannot create the directory")?;
        let Some(owner_lock) = open_locked(&path.join("lock"), OWNER_PATIENCE)? else {
            bail!("another Fleetwright is using this directory; stop it, or choose another with --data-dir");
        };
        let Some(log) = open_locked(&path.join(Self::LOG), SERVER_PATIENCE)? else {
            bail!("an earlier server is still running; data/postmaster.pid starts with its process id");
        };
        log.set_len(0)?;
        Ok(Self { path, _owner_lock: owner_lock, log })
    }

    pub fn data(&self) -> PathBuf {
        self.path.join("data")
    }

    pub fn log_path(&self) -> PathBuf {
        self.path.join(Self::LOG)
    }

    /// A shell that runs `script` on `data`. The arguments that the caller adds become `"$@"`.
    pub fn shell(&self, script: &str, data: &Path, account: &Account) -> Result<Command> {
        let mut command = account.command(Path::new("/bin/sh"));
        command
            .args(["-c", &format!("{PRELUDE}\n{script}"), "sh"])
            .env("PGDATA", account.path_to(data))
            .stdout(File::open(data)?)
            .stderr(self.log.try_clone()?)
            // Ctrl-C must reach us alone: we still need the database while we stop.
            .process_group(0);
        Ok(command)
    }
}

fn open_locked(path: &Path, patience: Duration) -> Result<Option<File>> {
    let file = File::options()
        .create(true)
        .append(true)
        .mode(0o600)
        .open(path)
        .with_context(|| format!("cannot write to {}", path.display()))?;
    let locked = wait_for(patience, || match file.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error.into()),
    })?;
    Ok(locked.then_some(file))
}
