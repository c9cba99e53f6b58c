//! `import`: discovery, narrowed to what a Terraform state holds.

use std::{collections::BTreeSet, path::PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::Value;

use super::{
    adopt::{Adoption, Found, discover},
    files,
    http::{Client, name, status_of},
    output::{counted, inert},
    terraform::{self, Instance},
};
use crate::{cli::Exit, model::kind::Kind};

#[derive(Args)]
pub struct Import {
    /// A state of version 4, as `terraform state pull` prints it; `-` is standard input. Only ids are taken from it
    #[arg(long, value_name = "FILE")]
    terraform_state: PathBuf,
    /// Look only in this account; may be repeated. By default, in every account of the right cloud
    #[arg(long, value_parser = name)]
    account: Vec<String>,
    /// Also look in this region, for clusters whose state names none; may be repeated
    #[arg(long)]
    region: Vec<String>,
    #[command(flatten)]
    adoption: Adoption,
}

impl Import {
    pub async fn run(self, client: &Client) -> Result<Exit> {
        let path = &self.terraform_state;
        let (instances, foreign) = terraform::read(&files::text(path)?)
            .with_context(|| format!("cannot import {}", path.display()))?;
        let found = self.look_for(client, &instances).await?;
        let documents: Vec<Value> =
            found.families.iter().flat_map(|family| held(family, &instances)).collect();

        let is_missed = |instance: &&Instance| {
            !found.family(&instance.cluster_id).into_iter().flatten().any(|document| instance.is(document))
        };
        let missed = instances.iter().filter(is_missed).map(|instance| {
            (
                &instance.address,
                "it is managed already, is gone, or needs an account of its cloud or --region",
            )
        });
        let foreign = foreign
            .iter()
            .map(|address| (address, "it is no cluster, pool, node, add-on, namespace or claim"));
        let skipped: Vec<_> = foreign.chain(missed).collect();
        for (address, why) in &skipped {
            eprintln!("skipped {}: {why}", inert(address));
        }
        eprintln!("{} to adopt, {} skipped", counted(documents.len(), "resource"), skipped.len());
        let exit = self.adoption.finish(client, &documents).await?;
        Ok(if documents.is_empty() { Exit::Failed } else { exit })
    }

    /// Runs discovery wherever the state's clusters may be. No part of the state but its regions is sent.
    async fn look_for(&self, client: &Client, instances: &[Instance]) -> Result<Found> {
        let accounts = client.resources(Kind::Account, &[]).await?;
        let accounts: Vec<_> = accounts.iter().map(|account| &account.stored.document).collect();
        for name in &self.account {
            ensure!(accounts.iter().any(|account| account.name == *name), "there is no account {name}");
        }
        let mut found = Found::default();
        for account in accounts {
            let is_own = |instance: &&Instance| account.spec["provider"] == instance.provider.to_string();
            let own: Vec<&Instance> = instances.iter().filter(is_own).collect();
            if own.is_empty() || !(self.account.is_empty() || self.account.contains(&account.name)) {
                continue;
            }
            let regions: BTreeSet<&String> =
                own.iter().flat_map(|instance| &instance.region).chain(&self.region).collect();
            let kubernetes = own.iter().any(|instance| instance.kind.in_kubernetes());
            for region in regions {
                match discover(client, &account.name, region, kubernetes).await {
                    // It is a region of another cloud, or one that this account lacks.
                    Err(error) if status_of(&error) == Some(422) => {}
                    documents => found.add(documents?),
                }
            }
        }
        Ok(found)
    }
}

/// The part of a discovered family that the state holds. A pool's cluster comes along even if another state has it.
fn held(family: &[Value], instances: &[Instance]) -> Vec<Value> {
    let [cluster, children @ ..] = family else { return Vec::new() };
    let own: Vec<_> =
        instances.iter().filter(|instance| cluster["cloud_id"] == instance.cluster_id).collect();
    let is_held = |document: &Value| own.iter().any(|instance| instance.is(document));
    if !family.iter().any(is_held) {
        return Vec::new();
    }
    std::iter::once(cluster).chain(children.iter().filter(|child| is_held(child))).cloned().collect()
}
