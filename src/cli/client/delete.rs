//! `delete`.

use std::{cmp::Reverse, io::IsTerminal};

use anyhow::{Result, bail, ensure};
use clap::Args;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use super::{
    http::{Client, code_of, status_of},
    output::{self, counted, dry, label},
    targets::Targets,
    wait::{Goal, Waiting},
};
use crate::{
    cli::Exit,
    model::kind::{Key, Kind},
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
    pub async fn run(mut self, client: &Client) -> Result<Exit> {
        ensure!(self.targets.are_chosen(), "say what to delete: names, -f or -l");
        let keys = self.check_all(client, self.targets.keys(client).await?).await?;
        if !self.dry_run && !self.yes && !keys.is_empty() {
            self.confirm(&keys)?;
        }
        // An account can go only once its clusters have, so it comes after a wait.
        let (holders, keys): (Vec<Key>, Vec<Key>) =
            keys.into_iter().partition(|key| matches!(key.kind, Kind::Account | Kind::Project));
        self.waiting.wait |= !holders.is_empty();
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
        let goes_with_cluster =
            |key: &Key| self.cascade && key.kind.in_cluster() && keys.contains(&key.cluster_key());
        let mut present = Vec::new();
        for key in keys.iter().filter(|key| !goes_with_cluster(key)) {
            match self.check(client, key, &present).await {
                Err(error) if status_of(&error) == Some(404) && keys.len() > 1 => {
                    eprintln!("{} is gone already", label(key))
                }
                checked => present.push(checked.map(|()| key.clone())?),
            }
        }
        Ok(present)
    }

    /// Whether `key` can be deleted once those `before` it have been.
    async fn check(&self, client: &Client, key: &Key, before: &[Key]) -> Result<()> {
        let holds_others = |error: &_| matches!(code_of(error), Some("cascade_required" | "in_use"));
        let refusal = match client.send(request(client, key, self.cascade, true)).await {
            Err(error) if holds_others(&error) => error,
            checked => return checked.map(drop),
        };
        let children = client.children(key).await?;
        let (going, staying): (Vec<_>, Vec<_>) =
            children.iter().partition(|child| before.contains(&child.stored.key()));
        if going.is_empty() {
            return Err(refusal);
        }
        if let Some(child) = staying.iter().find(|child| !child.status.deleting) {
            let way = if code_of(&refusal) == Some("in_use") { "" } else { ", or add --cascade" };
            bail!("{key} also holds {}; delete that too{way}", child.stored.key());
        }
        // A protection is told only to a delete that would get that far.
        match client.send(request(client, key, true, true)).await {
            Err(error) if !holds_others(&error) => Err(error),
            _ => Ok(()),
        }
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
