//! `apply`.

use anyhow::{Result, ensure};
use clap::Args;
use reqwest::Method;
use serde_json::{Value, json};

use super::{
    files::{self, Files, Source, documents},
    http::Client,
    output::{dry, label},
    wait::{Goal, Waiting},
};
use crate::{
    cli::Exit,
    model::{
        kind::{Key, Kind},
        preview::Applied,
    },
};

#[derive(Args)]
pub struct Apply {
    #[command(flatten)]
    files: Files,
    /// Check everything, and store nothing
    #[arg(long, conflicts_with = "wait")]
    dry_run: bool,
    #[command(flatten)]
    waiting: Waiting,
}

impl Apply {
    pub async fn run(self, client: &Client) -> Result<Exit> {
        let sources = files::read(&self.files.paths)?;
        if sources.iter().any(Source::is_project) {
            return self.put_project(client, &sources).await;
        }
        let keys = apply(client, &documents(&sources), self.dry_run)
            .await
            .map_err(|error| files::locate(error, &sources))?;
        self.waiting.follow(client, &keys, Goal::Rest).await
    }

    /// A project is in no project, so it cannot be part of a batch.
    async fn put_project(&self, client: &Client, sources: &[Source]) -> Result<Exit> {
        ensure!(sources.len() == 1, "a Project is applied by itself; move it to a file of its own");
        let key = sources[0].key("")?;
        let request = client
            .request(Method::PUT, &key.path())
            .query(&[("dry_run", self.dry_run)])
            .json(&sources[0].document);
        let project: Value = client.json(request).await.map_err(|error| files::locate(error, sources))?;
        client.format.print(&project, || format!("{} applied{}\n", label(&key), dry(self.dry_run)))?;
        Ok(Exit::Done)
    }
}

/// Applies `documents`, says what came of each, and gives their keys.
pub async fn apply(client: &Client, documents: &[Value], dry_run: bool) -> Result<Vec<Key>> {
    let request = client.in_project(Method::POST, "apply").await?.query(&[("dry_run", dry_run)]);
    let applied: Applied = client.json(request.json(&json!({"resources": documents}))).await?;
    let project = client.project().await?;
    let keys: Vec<Key> = applied
        .resources
        .iter()
        .map(|each| key(project, each.kind, &each.cluster, &each.namespace, &each.name))
        .collect();
    let lines = keys
        .iter()
        .zip(&applied.resources)
        .map(|(key, each)| format!("{} {}{}\n", label(key), each.outcome, dry(dry_run)));
    client.format.print(&applied, || lines.collect())?;
    Ok(keys)
}

/// The key of an entry in the reply to an apply or a plan.
pub fn key(
    project: &str,
    kind: Kind,
    cluster: &Option<String>,
    namespace: &Option<String>,
    name: &str,
) -> Key {
    Key {
        cluster: cluster.clone().unwrap_or_default(),
        namespace: namespace.clone().unwrap_or_default(),
        ..Key::new(kind, project, name)
    }
}
