//! The user that PostgreSQL runs as. It refuses to run as root, so root borrows another account.

use std::fs::DirBuilder;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

#[derive(Debug)]
pub enum Account {
    Ours,
    Borrowed { uid: u32, gid: u32 },
}

impl Account {
    /// Existing data stays with its owner; new data goes to `postgres`, or else to `nobody`.
    pub fn for_data(data: &Path) -> Result<Self> {
        if !is_root() {
            return Ok(Self::Ours);
        }
        let Ok(existing) = data.metadata() else {
            return Self::named("postgres").or_else(|| Self::named("nobody")).context(
                "PostgreSQL cannot run as root; add a user for it with `useradd --system postgres`",
            );
        };
        ensure!(
            existing.uid() != 0,
            "the data belongs to root, as whom PostgreSQL cannot run; hand it over with `chown -R postgres: '{}'`",
            data.display()
        );
        Ok(Self::Borrowed { uid: existing.uid(), gid: existing.gid() })
    }

    pub fn named(user: &str) -> Option<Self> {
        let id = |flag| {
            let output = Command::new("id").args([flag, user]).output().ok()?;
            String::from_utf8_lossy(&output.stdout).trim().parse().ok()
        };
        Some(Self::Borrowed { uid: id("-u")?, gid: id("-g")? })
    }

    /// A command run by this account, out of reach of our secrets and of the user's `PG*` variables.
    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir("/").env_clear().env("LC_ALL", "C");
        command.envs(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "LD_LIBRARY_PATH"));
        if let Self::Borrowed { uid, gid } = *self {
            command.uid(uid).gid(gid);
        }
        command
    }

    pub fn create_private_dir(&self, path: &Path) -> Result<()> {
        let failed = || format!("cannot create {}", path.display());
        DirBuilder::new().mode(0o700).create(path).with_context(failed)?;
        if let Self::Borrowed { uid, gid } = *self {
            chown(path, Some(uid), Some(gid)).with_context(failed)?;
        }
        Ok(())
    }

    /// The name by which this account's processes reach `data`, which they inherit as descriptor 9.
    /// Going through the descriptor spares a borrowed account the folders above, such as root's home.
    pub fn path_to(&self, data: &Path) -> PathBuf {
        match self {
            Self::Borrowed { .. } if cfg!(target_os = "linux") => PathBuf::from("/proc/self/fd/9"),
            _ => data.to_owned(),
        }
    }
}
