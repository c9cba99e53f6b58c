//! Finds PostgreSQL's binaries. Most packages keep them off the `PATH`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::account::Account;

const OLDEST_SUPPORTED: u32 = 15;

/// Folders with one entry per installed version, and how those entries begin: Debian, RPM, Homebrew.
const PACKAGE_FOLDERS: [(&str, &str); 4] = [
    ("/usr/lib/postgresql", ""),
    ("/usr", "pgsql-"),
    ("/opt/homebrew/opt", "postgresql"),
    ("/usr/local/opt", "postgresql"),
];

#[derive(Debug)]
pub struct Installation {
    bin: PathBuf,
    major: u32,
}

impl Installation {
    /// The version that wrote `data`, or the newest one if there is no data yet.
    pub fn for_data(data: &Path, account: &Account) -> Result<Self> {
        let installed = candidates().filter_map(|bin| Self::inspect(bin, account)).collect();
        let written_by = data.exists().then(|| major_version_of(data)).transpose()?;
        choose(installed, written_by)
    }

    pub fn program(&self, name: &str) -> PathBuf {
        self.bin.join(name)
    }

    fn inspect(bin: PathBuf, account: &Account) -> Option<Self> {
        if !bin.join("initdb").is_file() {
            return None;
        }
        // It answers "postgres (PostgreSQL) 15.8 (Debian 15.8-0+deb12u1)".
        let output = account.command(&bin.join("postgres")).arg("--version").output().ok()?;
        let answer = String::from_utf8_lossy(&output.stdout);
        let version = answer.split_whitespace().nth(2)?;
        let major = version.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
        Some(Self { bin, major })
    }
}

fn candidates() -> impl Iterator<Item = PathBuf> {
    let on_path: Vec<_> = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    let packaged = PACKAGE_FOLDERS.into_iter().flat_map(|(folder, prefix)| {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        entries
            .filter(move |entry| entry.file_name().to_string_lossy().starts_with(prefix))
            .map(|entry| entry.path().join("bin"))
    });
    on_path.into_iter().chain(packaged)
}

fn major_version_of(data: &Path) -> Result<u32> {
    let file = data.join("PG_VERSION");
    let unreadable = || format!("cannot read a PostgreSQL version from {}", file.display());
    fs::read_to_string(&file).with_context(unreadable)?.trim().parse().with_context(unreadable)
}

fn choose(mut installed: Vec<Installation>, written_by: Option<u32>) -> Result<Installation> {
    installed.retain(|installation| installation.major >= OLDEST_SUPPORTED);
    let newest = installed.iter().map(|installation| installation.major).max().with_context(|| {
        format!(
            "PostgreSQL {OLDEST_SUPPORTED} or newer is not installed. Install it (`apt-get install postgresql`, \
             `dnf install postgresql-server` or `brew install postgresql@17`), put its bin folder on the PATH, \
             or name a running server with --database-url"
        )
    })?;
    let wanted = written_by.unwrap_or(newest);
    installed.into_iter().find(|installation| installation.major == wanted).with_context(|| {
        format!(
            "the data was written by PostgreSQL {wanted}, which PostgreSQL {newest} cannot open. Install \
             version {wanted}, convert the data with pg_upgrade, or start afresh with another --data-dir"
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(majors: &[u32], written_by: Option<u32>) -> Result<u32> {
        let installed = majors.iter().map(|&major| Installation { bin: PathBuf::new(), major }).collect();
        Ok(choose(installed, written_by)?.major)
    }

    #[test]
    fn new_data_gets_the_newest_version_and_old_data_keeps_its_own() {
        assert_eq!(chosen(&[15, 17, 16], None).unwrap(), 17);
        assert_eq!(chosen(&[15, 17, 16], Some(15)).unwrap(), 15);
    }

    #[test]
    fn missing_or_outdated_binaries_come_with_the_command_that_installs_them() {
        for majors in [&[][..], &[14]] {
            let message = chosen(majors, None).unwrap_err().to_string();
            assert!(message.contains("apt-get install postgresql"), "{message}");
        }
    }
}
