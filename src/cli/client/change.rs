//! `scale`, `rollback` and `reconcile`.

use anyhow::{Context, Result, bail, ensure};
use clap::{ArgGroup, Args};
use reqwest::{Method, RequestBuilder, header::IF_MATCH};
use serde_json::{Value, json};

use super::{
    http::Client,
    output::{age, inert, label, table},
    targets::Targets,
    wait::{Goal, Waiting},
};
use crate::{
    cli::Exit,
    model::{
        document::{Resource, etag},
        event::Revision,
        json,
        kind::Kind,
    },
};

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
        let body = json!({"enforce": self.enforce, "recreate": self.recreate});
        let mut resources: Vec<Value> = Vec::new();
        for key in &keys {
            let request = client.request(Method::POST, &format!("{}/reconcile", key.path()));
            resources.push(client.json(request.json(&body)).await?);
        }
        client.format.print(&json!({"items": resources}), || {
            keys.iter().map(|key| format!("{} reconciling\n", label(key))).collect()
        })?;
        self.waiting.follow(client, &keys, Goal::Rest).await
    }
}
