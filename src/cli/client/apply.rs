//! `apply` and `plan`.

use std::{fmt::Write, path::PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use console::{Style, style};
use reqwest::Method;
use serde_json::{Value, json};

use super::{
    files::{self, Source},
    http::Client,
    output::{self, inert, label},
    wait::{Goal, Waiting},
};
use crate::{
    cli::Exit,
    model::{
        kind::{Key, Kind},
        preview::{Action, Applied, Effect, Plan, PlannedChange, PlannedField},
    },
};

#[derive(Args)]
pub struct Apply {
    /// Files or folders of YAML or JSON; `-` is standard input
    #[arg(short, long = "filename", alias = "file", value_name = "PATH", required = true, num_args = 1..)]
    files: Vec<PathBuf>,
    /// Check everything, and store nothing
    #[arg(long, conflicts_with = "wait")]
    dry_run: bool,
    #[command(flatten)]
    waiting: Waiting,
}

impl Apply {
    pub async fn run(self, client: &Client) -> Result<Exit> {
        let sources = files::read(&self.files)?;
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

pub fn dry(dry_run: bool) -> &'static str {
    if dry_run { " (dry run)" } else { "" }
}

fn documents(sources: &[Source]) -> Vec<Value> {
    sources.iter().map(|source| source.document.clone()).collect()
}

fn key(project: &str, kind: Kind, cluster: &Option<String>, namespace: &Option<String>, name: &str) -> Key {
    Key {
        cluster: cluster.clone().unwrap_or_default(),
        namespace: namespace.clone().unwrap_or_default(),
        ..Key::new(kind, project, name)
    }
}

#[derive(Args)]
pub struct Preview {
    /// Files or folders of YAML or JSON; `-` is standard input
    #[arg(short, long = "filename", alias = "file", value_name = "PATH", required = true, num_args = 1..)]
    files: Vec<PathBuf>,
}

impl Preview {
    pub async fn run(self, client: &Client) -> Result<Exit> {
        let sources = files::read(&self.files)?;
        let request =
            client.in_project(Method::POST, "plan").await?.json(&json!({"resources": documents(&sources)}));
        let plan: Plan = client.json(request).await.map_err(|error| files::locate(error, &sources))?;
        client.format.print(&plan, || plan.changes.iter().map(diff).chain([summary(&plan)]).collect())?;
        Ok(if plan.changes.iter().all(|change| change.action == Action::None) {
            Exit::Done
        } else {
            Exit::ChangesPending
        })
    }
}

fn diff(change: &PlannedChange) -> String {
    let (sign, colour) = match change.action {
        Action::None if change.warnings.is_empty() => return String::new(),
        Action::None => ("=", Style::new()),
        Action::Create => ("+", Style::new().green()),
        Action::Adopt => (">", Style::new().cyan()),
        Action::Update => ("~", Style::new().yellow()),
        Action::Replace => ("!", Style::new().red()),
    };
    let name = label(&key("", change.kind, &change.cluster, &change.namespace, &change.name));
    let mut text = format!("{}\n", colour.bold().apply_to(format!("{sign} {name}: {}", change.action)));
    for field in &change.fields {
        let _ = writeln!(text, "    {}", field_diff(field));
    }
    for warning in &change.warnings {
        let _ = writeln!(text, "    {} {}", style("warning:").yellow(), inert(warning));
    }
    text + "\n"
}

fn field_diff(field: &PlannedField) -> String {
    let shown = |value: &Value| if value.is_null() { "(unset)".into() } else { output::cell(value) };
    let from =
        if field.from.is_null() { String::new() } else { format!("{} -> ", style(shown(&field.from)).red()) };
    let effect = match field.effect {
        Effect::InPlace => style(""),
        Effect::NewNodesOnly => style("  (new nodes only)").dim(),
        Effect::RebuildsNodes => style("  (rebuilds nodes)").red(),
    };
    format!("{}: {from}{}{effect}", inert(&field.path), style(shown(&field.to)).green())
}

fn summary(plan: &Plan) -> String {
    let count = |action| plan.changes.iter().filter(|change| change.action == action).count();
    let actions = [Action::Create, Action::Adopt, Action::Update, Action::Replace]
        .into_iter()
        .filter(|action| count(*action) > 0);
    let parts: Vec<String> = actions.map(|action| format!("{} to {action}", count(action))).collect();
    if parts.is_empty() {
        "No changes.\n".into()
    } else {
        format!("Plan: {}, {} unchanged.\n", parts.join(", "), count(Action::None))
    }
}
