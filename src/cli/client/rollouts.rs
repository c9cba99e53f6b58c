//! `rollout`.

use std::time::Duration;

use anyhow::{Result, anyhow};
use clap::{Args, Subcommand};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use super::{
    get,
    http::{Client, name},
    output::{self, coloured, dry, inert, label, table},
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
    Start(Start),
    /// Show a rollout cluster by cluster, or list all
    #[command(mut_arg("wait", |wait| wait.requires("name")))]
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

#[derive(Args)]
pub struct Start {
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
}

impl Start {
    fn document(&self) -> Value {
        let defaults = json!({"max_parallel": self.max_parallel, "soak": self.soak.map(formats::Duration)});
        let mut waves = vec![defaults; self.waves.len().max(1)];
        for (whole, given) in waves.iter_mut().zip(&self.waves) {
            json_patch::merge(whole, given);
        }
        json!({"name": self.name, "spec": {"version": self.version, "selector": self.selector, "waves": waves}})
    }
}

impl Rollouts {
    pub async fn run(self, client: &Client) -> Result<Exit> {
        let project = client.project().await?;
        let request =
            |method, name: &str| client.request(method, &Key::new(Kind::Rollout, project, name).path());
        let pause =
            |name, paused: bool| request(Method::PATCH, name).json(&json!({"spec": {"paused": paused}}));
        match &self {
            Rollouts::Start(start) => {
                let post = client.in_project(Method::POST, "rollouts").await?.json(&start.document());
                let post = post.query(&[("dry_run", start.dry_run)]);
                show(client, post, Some(&start.waiting), start.dry_run).await
            }
            Rollouts::Status { name: Some(name), waiting } => {
                show(client, request(Method::GET, name), Some(waiting), false).await
            }
            Rollouts::Status { name: None, .. } => {
                get::print_list(client, &client.resources(Kind::Rollout, &[]).await?).map(|()| Exit::Done)
            }
            Rollouts::Pause { name } => show(client, pause(name, true), None, false).await,
            Rollouts::Resume { name, waiting } => {
                show(client, pause(name, false), Some(waiting), false).await
            }
            Rollouts::Cancel { name } => {
                client.send(request(Method::DELETE, name)).await?;
                let outcome = json!({"name": name, "outcome": "cancelled"});
                client.format.print(&outcome, || format!("rollout/{name} cancelled\n")).map(|()| Exit::Done)
            }
        }
    }
}

/// Prints the rollout that `request` answers with, or how it stands after the wait.
async fn show(
    client: &Client,
    request: RequestBuilder,
    waiting: Option<&Waiting>,
    dry_run: bool,
) -> Result<Exit> {
    let mut rollout: Resource = client.json(request).await?;
    let mut exit = Exit::Done;
    if let Some(waiting) = waiting.filter(|waiting| waiting.wait) {
        exit = waiting.follow(client, &[rollout.stored.key()], Goal::Rest).await?;
        rollout = client.get(&rollout.stored.key().path()).await?;
    }
    client.format.print(&rollout, || overview(&rollout, dry_run))?;
    Ok(exit)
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

fn overview(rollout: &Resource, dry_run: bool) -> String {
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
    let (verb, phase, remark) =
        (if dry_run { "would be" } else { "is" }, coloured(status.phase), dry(dry_run));
    let clusters = table("WAVE CLUSTER STATE STEPS NOTE", status.report.rollout.clusters.iter().map(row));
    format!("{} to {version} {verb} {phase}{message}{remark}\n\n{clusters}", label(&rollout.stored.key()))
}
