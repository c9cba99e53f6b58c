//! `delete`, `scale`, `rollback` and `reconcile`.

use std::{cmp::Reverse, io::IsTerminal};

use anyhow::{Context, Result, bail, ensure};
use clap::{ArgGroup, Args};
use reqwest::{Method, RequestBuilder, header::IF_MATCH};
use serde_json::{Value, json};

use super::{
    apply::dry,
    http::{Client, code_of, status_of},
    output::{self, age, counted, inert, label, table},
    targets::Targets,
    wait::{Goal, Waiting},
};
use crate::{
    cli::Exit,
    model::{
        document::{Resource, etag},
        event::Revision,
        json,
        kind::{Key, Kind},
    },
};

#[derive(Args)]
pub struct Delete {
    #[command(flatten)]
    targets: Targets,
    /// Also delete what a cluster or namespace holds, managed or not
    #[arg(long)]
    cascade: bool,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
    /// Check everything, and delete nothing
    #[arg(long, conflicts_with = "wait")]
    dry_run: bool,
    #[command(flatten)]
    waiting: Waiting,
}

impl Delete {
    pub async fn run(self, client: &Client) -> Result<Exit> {
        ensure!(self.targets.are_chosen(), "say what to delete: names, -f or -l");
        let mut keys = self.check_all(client, self.targets.keys(client).await?).await?;
        if !self.dry_run && !self.yes && !keys.is_empty() {
            self.confirm(&keys)?;
        }
        // An account can go only once its clusters have, so it comes after the wait.
        let holders = keys.split_off(keys.partition_point(|key| key.kind.is_reconciled()));
        let mut outcomes = Vec::new();
        let deleting = self.delete(client, &keys, &mut outcomes).await?;
        let exit = self.waiting.follow(client, &deleting, Goal::Gone).await?;
        if exit == Exit::Done {
            self.delete(client, &holders, &mut outcomes).await?;
        }
        client.format.print(&json!({"resources": outcomes}), String::new)?;
        Ok(exit)
    }

    /// Tries every delete dry, so that a refusal of the last does not come after the first is under way.
    /// Gives those that exist, children first; one that goes with a cluster that is among them is left to it.
    async fn check_all(&self, client: &Client, mut keys: Vec<Key>) -> Result<Vec<Key>> {
        keys.sort_by_cached_key(|key| Reverse(key.clone()));
        keys.dedup();
        let mut present = Vec::new();
        for key in &keys {
            let has_company = |other: &Key| {
                other.kind > key.kind
                    && (!key.kind.is_reconciled() || other.cluster_key() == key.cluster_key())
            };
            let emptied_first = keys.iter().any(has_company);
            match client.send(request(client, key, self.cascade || emptied_first, true)).await {
                Err(error) if status_of(&error) == Some(404) && keys.len() > 1 => {
                    eprintln!("{} is gone already", label(key))
                }
                Err(error) if emptied_first && code_of(&error) == Some("in_use") => present.push(key.clone()),
                checked => present.push(checked.map(|_| key.clone())?),
            }
        }
        let goes_with_cluster =
            |key: &Key| self.cascade && key.kind.in_cluster() && present.contains(&key.cluster_key());
        Ok(present.iter().filter(|key| !goes_with_cluster(key)).cloned().collect())
    }

    fn confirm(&self, keys: &[Key]) -> Result<()> {
        ensure!(
            std::io::stdin().is_terminal(),
            "there is no terminal to ask on; add --yes to delete {}",
            counted(keys.len(), "resource")
        );
        keys.iter().for_each(|key| eprintln!("  {}", label(key)));
        let extent = if self.cascade { ", with all that is inside" } else { "" };
        eprint!("Delete {}{extent}? [y/N] ", counted(keys.len(), "resource"));
        let mut answer = String::new();
        std::io::stdin().read_line(&mut answer)?;
        ensure!(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"), "nothing was deleted");
        Ok(())
    }

    /// Gives those that the clouds are still working on.
    async fn delete(&self, client: &Client, keys: &[Key], outcomes: &mut Vec<Value>) -> Result<Vec<Key>> {
        let mut deleting = Vec::new();
        for key in keys {
            let at_work = !self.dry_run
                && client.send(request(client, key, self.cascade, false)).await?.status() == 202;
            let outcome = if at_work { "deleting" } else { "deleted" };
            deleting.extend(at_work.then(|| key.clone()));
            outcomes.push(json!({"resource": label(key), "outcome": outcome}));
            if client.format == output::Format::Table {
                output::print(&format!("{} {outcome}{}\n", label(key), dry(self.dry_run)))?;
            }
        }
        Ok(deleting)
    }
}

fn request(client: &Client, key: &Key, cascade: bool, dry_run: bool) -> RequestBuilder {
    client.request(Method::DELETE, &key.path()).query(&[("cascade", cascade), ("dry_run", dry_run)])
}

#[derive(Args)]
#[command(group(ArgGroup::new("to").required(true).multiple(true).args(["size", "min", "max"])))]
pub struct Scale {
    #[command(flatten)]
    targets: Targets,
    /// A fixed number of nodes
    #[arg(long, alias = "replicas", conflicts_with_all = ["min", "max"])]
    size: Option<u32>,
    /// With --size, switch an autoscaled pool's autoscaling off
    #[arg(long, requires = "size")]
    fixed: bool,
    /// The fewest nodes, under autoscaling
    #[arg(long)]
    min: Option<u32>,
    /// The most nodes, under autoscaling
    #[arg(long)]
    max: Option<u32>,
    #[command(flatten)]
    waiting: Waiting,
}

impl Scale {
    pub async fn run(self, client: &Client) -> Result<Exit> {
        let key = self.targets.of_kind(Kind::NodePool).one(client).await?;
        let pool: Resource = client.get(&key.path()).await?;
        let bounds = &pool.stored.document.spec["autoscaling"];
        let spec = match self.size {
            Some(_) if !bounds.is_null() && !self.fixed => {
                bail!("{key} is autoscaled; use --min and --max, or add --fixed to switch that off")
            }
            Some(size) => json!({"size": size, "autoscaling": null}),
            None => {
                let bound =
                    |given: Option<u32>, name| given.map_or_else(|| bounds[name].clone(), Value::from);
                json!({"size": null, "autoscaling": {"min": bound(self.min, "min"), "max": bound(self.max, "max")}})
            }
        };
        let patch = client.request(Method::PATCH, &key.path()).json(&json!({"spec": spec}));
        write(client, &pool, patch, "scaled", &self.waiting).await
    }
}

#[derive(Args)]
pub struct Rollback {
    #[command(flatten)]
    targets: Targets,
    /// The generation to put back. Defaults to the one before the current
    #[arg(long, alias = "to-revision", value_name = "GENERATION")]
    to: Option<i64>,
    /// Only list the revisions
    #[arg(long, conflicts_with_all = ["to", "wait"])]
    list: bool,
    #[command(flatten)]
    waiting: Waiting,
}

impl Rollback {
    pub async fn run(self, client: &Client) -> Result<Exit> {
        let key = self.targets.one(client).await?;
        let current: Resource = client.get(&key.path()).await?;
        let revisions: Vec<Revision> = client.list(&format!("{}/revisions", key.path()), &[]).await?;
        if self.list {
            let rows = revisions.iter().map(|revision| {
                vec![revision.generation.to_string(), inert(&revision.author), age(revision.created_at)]
            });
            client.format.print(&json!({"items": revisions}), || table("GENERATION AUTHOR AGE", rows))?;
            return Ok(Exit::Done);
        }
        let wanted = self.to.unwrap_or(current.stored.generation - 1);
        let revision = revisions.iter().find(|revision| revision.generation == wanted);
        let mut document = revision
            .with_context(|| format!("{key} has no revision {wanted}; --list shows those that are kept"))?
            .document
            .clone();
        // Going back to an old spec must not undo a pause, or change what a delete would destroy.
        for kept in ["policy.management", "policy.on_delete", "cloud_id"] {
            json::remove(&mut document, kept);
        }
        let put = client.request(Method::PUT, &key.path()).json(&document);
        write(client, &current, put, &format!("rolled back to revision {wanted}"), &self.waiting).await
    }
}

/// Sends a write that was worked out from `current`, and holds only if that still is current.
async fn write(
    client: &Client,
    current: &Resource,
    request: RequestBuilder,
    done: &str,
    waiting: &Waiting,
) -> Result<Exit> {
    let key = current.stored.key();
    let written: Resource =
        client.json(request.header(IF_MATCH, etag(current.stored.id, current.stored.generation))).await?;
    client.format.print(&written, || format!("{} {done}\n", label(&key)))?;
    waiting.follow(client, &[key], Goal::Rest).await
}

#[derive(Args)]
pub struct Reconcile {
    #[command(flatten)]
    targets: Targets,
    /// This once, also repair drift whose repair removes or reinstalls machines
    #[arg(long)]
    enforce: bool,
    /// Make a missing resource again, empty
    #[arg(long)]
    recreate: bool,
    #[command(flatten)]
    waiting: Waiting,
}

impl Reconcile {
    pub async fn run(self, client: &Client) -> Result<Exit> {
        ensure!(self.targets.are_chosen(), "say what to reconcile: names, -f or -l");
        let mut keys = self.targets.keys(client).await?;
        keys.retain(|key| key.kind.is_reconciled());
        let (body, mut resources) =
            (json!({"enforce": self.enforce, "recreate": self.recreate}), Vec::<Value>::new());
        for key in &keys {
            resources.push(
                client
                    .json(client.request(Method::POST, &format!("{}/reconcile", key.path())).json(&body))
                    .await?,
            );
        }
        client.format.print(&json!({"items": resources}), || {
            keys.iter().map(|key| format!("{} reconciling\n", label(key))).collect()
        })?;
        self.waiting.follow(client, &keys, Goal::Rest).await
    }
}
