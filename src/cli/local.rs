//! What a service without settings keeps in its data directory, and how the client finds `dev`.

use std::{
    fs::{self, DirBuilder, OpenOptions},
    io::{ErrorKind, Write},
    os::unix::fs::{DirBuilderExt, OpenOptionsExt},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::postgres;

/// The secret in the file at `path`, which is made the first time.
pub fn kept_secret(path: &Path, generate: impl FnOnce() -> String) -> Result<String> {
    match fs::read_to_string(path) {
        Ok(secret) => Ok(secret.trim().into()),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let secret = generate();
            write_private(path, &format!("{secret}\n"))?;
            Ok(secret)
        }
        Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// Writes a file that only its owner can read, whole or not at all.
pub fn write_private(path: &Path, text: &str) -> Result<()> {
    let write = || {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        DirBuilder::new().recursive(true).mode(0o755).create(folder)?;
        let draft = path.with_added_extension(format!("{}.new", std::process::id()));
        let mut file = OpenOptions::new().write(true).create_new(true).mode(0o600).open(&draft)?;
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
        fs::rename(draft, path)?;
        fs::File::open(folder)?.sync_all()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

pub fn data_dir(given: Option<PathBuf>) -> PathBuf {
    given.unwrap_or_else(postgres::default_data_dir)
}

/// How to reach a running `fleetwright dev`.
#[derive(Serialize, Deserialize)]
pub struct DevConnection {
    pub url: String,
    pub token: String,
    pub project: String,
}

impl DevConnection {
    fn path(data_dir: &Path) -> PathBuf {
        data_dir.join("dev/connection.json")
    }

    pub fn publish(&self, data_dir: &Path) -> Result<()> {
        write_private(&Self::path(data_dir), &serde_json::to_string(self)?)
    }

    pub fn withdraw(data_dir: &Path) -> Result<()> {
        Ok(fs::remove_file(Self::path(data_dir))?)
    }

    pub fn find(data_dir: &Path) -> Option<DevConnection> {
        serde_json::from_slice(&fs::read(Self::path(data_dir)).ok()?).ok()
    }
}
