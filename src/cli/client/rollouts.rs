//! `rollout`.

use std::time::Duration;

use anyhow::{Result, anyhow};
use clap::Subcommand;
use reqwest::Method;
use serde_json::{Value, json};

use super::{
    apply::dry,
    http::{Client, name},
    output::{self, inert, label, phase_style, table},
    show,
    wait::{Goal, Waiting},
};
use crate::{
    cli::{Exit, serve::duration},
    model::{
        document::Resource,
        formats,
        kind::{Key, Kind},
        rollout::RolloutCluster,
    },
};

#[derive(Subcommand)]
pub enum Rollouts {
    /// Raise the version of many clusters, wave by wave
    Start {
        #[arg(value_parser = name)]
        name: String,
        /// The version to raise them to
        #[arg(long)]
        version: String,
        /// Which clusters, by their labels. By default, all
        #[arg(short = 'l', long, default_value = "", hide_default_value = true)]
        selector: String,
        /// A wave, in order: a selector, optionally with `;max-parallel=N` and `;soak=DURATION`. Empty is all that are left
        #[arg(long = "wave", value_name = "WAVE", value_parser = wave)]
        waves: Vec<Value>,
        /// The most clusters of a wave that upgrade at once, unless the wave says otherwise
        #[arg(long, default_value_t = 1)]
        max_parallel: u32,
        /// How long a wave must have been ready before the next starts, unless the wave says otherwise
        #[arg(long, value_parser = duration, value_name = "DURATION")]
        soak: Option<Duration>,
        /// Only show the waves, each cluster's steps, and what would be skipped
        #[arg(long, conflicts_with = "wait")]
        dry_run: bool,
        #[command(flatten)]
        waiting: Waiting,
    },
    /// Show a rollout cluster by cluster, or list all
    Status {
        #[arg(value_parser = name)]
        name: Option<String>,
        #[command(flatten)]
        waiting: Waiting,
    },
    /// Start no further cluster. Those that have started finish
    Pause {
        #[arg(value_parser = name)]
        name: String,
    },
    /// Go on after a pause or a halt, and retry what failed
    Resume {
        #[arg(value_parser = name)]
        name: String,
        #[command(flatten)]
        waiting: Waiting,
    },
    /// Remove a rollout. Clusters that have started finish, and none is downgraded
    Cancel {
        #[arg(value_parser = name)]
        name: String,
    },
}

impl Rollouts {
    pub async fn run(self, client: &Client) -> Result<Exit> {
        let project = client.project().await?;
        let key = |name: &str| Key::new(Kind::Rollout, project, name);
        let pause = |name: &str, paused: bool| {
            client.request(Method::PATCH, &key(name).path()).json(&json!({"spec": {"paused": paused}}))
        };
        let (request, done, waiting) = match self {
            Rollouts::Start { name, version, selector, mut waves, max_parallel, soak, dry_run, waiting } => {
                waves.resize(waves.len().max(1), json!({}));
                let filled = |wave: &Value| {
                    let mut whole =
                        json!({"max_parallel": max_parallel, "soak": soak.map(formats::Duration)});
                    json_patch::merge(&mut whole, wave);
                    whole
                };
                let spec = json!({"version": version, "selector": selector, "waves": waves.iter().map(filled).collect::<Value>()});
                let request =
                    client.request(Method::POST, &key("").collection_path()).query(&[("dry_run", dry_run)]);
                (request.json(&json!({"name": name, "spec": spec})), dry(dry_run), Some(waiting))
            }
            Rollouts::Status { name: Some(name), waiting } => {
                (client.request(Method::GET, &key(&name).path()), "", Some(waiting))
            }
            Rollouts::Pause { name } => (pause(&name, true), "", None),
            Rollouts::Resume { name, waiting } => (pause(&name, false), "", Some(waiting)),
            Rollouts::Status { name: None, .. } => {
                let all: Vec<Resource> = client.list(&key("").collection_path(), &[]).await?;
                return client
                    .format
                    .print(&json!({"items": all}), || show::tables(&all))
                    .map(|()| Exit::Done);
            }
            Rollouts::Cancel { name } => {
                client.send(client.request(Method::DELETE, &key(&name).path())).await?;
                let outcome = json!({"name": name, "outcome": "cancelled"});
                return client
                    .format
                    .print(&outcome, || format!("rollout/{name} cancelled\n"))
                    .map(|()| Exit::Done);
            }
        };
        let mut rollout: Resource = client.json(request).await?;
        let mut exit = Exit::Done;
        if let Some(waiting) = waiting.filter(|waiting| waiting.wait) {
            exit = waiting.follow(client, &[rollout.stored.key()], Goal::Rest).await?;
            rollout = client.get(&rollout.stored.key().path()).await?;
        }
        client.format.print(&rollout, || overview(&rollout, done))?;
        Ok(exit)
    }
}

fn wave(text: &str) -> Result<Value> {
    let mut parts = text.split(';');
    let mut wave = json!({"selector": parts.next()});
    for part in parts {
        match part.trim().split_once('=') {
            Some(("max-parallel" | "max_parallel", count)) => {
                wave["max_parallel"] = count.parse::<u32>()?.into()
            }
            Some(("soak", soak)) => wave["soak"] = soak.into(),
            _ => return Err(anyhow!("`{part}` is neither max-parallel=N nor soak=DURATION")),
        }
    }
    Ok(wave)
}

fn overview(rollout: &Resource, remark: &str) -> String {
    let (status, version) = (&rollout.status, output::cell(&rollout.stored.document.spec["version"]));
    let message =
        status.report.message.as_deref().map(|message| format!(": {}", inert(message))).unwrap_or_default();
    let row = |cluster: &RolloutCluster| {
        let versions: Vec<&str> = cluster.from.iter().chain(&cluster.steps).map(String::as_str).collect();
        let note = inert(cluster.message.as_deref().unwrap_or_default());
        vec![
            output::cell(&json!(cluster.wave)),
            cluster.name.clone(),
            cluster.state.to_string(),
            inert(&versions.join(" -> ")),
            note,
        ]
    };
    let phase = phase_style(status.phase).apply_to(status.phase);
    let clusters = table("WAVE CLUSTER STATE STEPS NOTE", status.report.rollout.clusters.iter().map(row));
    format!("{} to {version} is {phase}{message}{remark}\n\n{clusters}", label(&rollout.stored.key()))
}
