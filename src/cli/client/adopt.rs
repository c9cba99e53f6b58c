//! `discover`, `import` and `export`: documents for what already runs.

use std::{
    collections::{BTreeSet, HashSet},
    path::PathBuf,
    time::Duration,
};

use anyhow::{Context, Result};
use clap::Args;
use indicatif::ProgressBar;
use reqwest::Method;
use serde::Deserialize;
use serde_json::Value;

use super::{
    apply::apply,
    files,
    http::{Client, name, status_of},
    output::{counted, inert},
    terraform::{self, Instance},
    wait::{Goal, Waiting},
};
use crate::{
    cli::Exit,
    model::{document::Resource, kind::Kind},
};

#[derive(Deserialize)]
struct Batch {
    resources: Vec<Value>,
}

/// What to do with documents that adopt.
#[derive(Args)]
struct Adoption {
    /// Apply the documents instead of printing them. Adopting only reads the cloud
    #[arg(long)]
    apply: bool,
    #[command(flatten)]
    waiting: Waiting,
}

impl Adoption {
    async fn finish(&self, client: &Client, documents: &[Value]) -> Result<Exit> {
        if !self.apply || documents.is_empty() {
            return client.format.print_documents(documents).map(|()| Exit::Done);
        }
        self.waiting.follow(client, &apply(client, documents, false).await?, Goal::Rest).await
    }
}

#[derive(Args)]
pub struct Discover {
    /// The account to look in
    #[arg(long, value_parser = name)]
    account: String,
    /// The region to look in; may be repeated
    #[arg(long, required = true)]
    region: Vec<String>,
    /// Also list each cluster's namespaces and volume claims
    #[arg(long)]
    kubernetes: bool,
    #[command(flatten)]
    adoption: Adoption,
}

impl Discover {
    pub async fn run(self, client: &Client) -> Result<Exit> {
        let mut found = Found::default();
        for region in &self.region {
            found.add(discover(client, &self.account, region, self.kubernetes).await?);
        }
        eprintln!("found {} that no record manages", counted(found.families.len(), "cluster"));
        self.adoption.finish(client, &found.families.concat()).await
    }
}

async fn discover(client: &Client, account: &str, region: &str, kubernetes: bool) -> Result<Vec<Value>> {
    let spinner = ProgressBar::new_spinner().with_message(format!("reading {account} in {region}"));
    spinner.enable_steady_tick(Duration::from_millis(100));
    let request = client.in_project(Method::GET, &format!("accounts/{account}/discovery")).await?;
    let batch: Batch =
        client.json(request.query(&[("region", region)]).query(&[("kubernetes", kubernetes)])).await?;
    Ok(batch.resources)
}

/// Discovered clusters, each followed by its children.
#[derive(Default)]
struct Found {
    families: Vec<Vec<Value>>,
    names: HashSet<String>,
}

impl Found {
    /// Each discovery names its clusters by itself, so two regions may have picked the same name.
    fn add(&mut self, documents: Vec<Value>) {
        for family in documents.chunk_by(|_, next| next["kind"] != Kind::Cluster.as_str()) {
            if self.family(family[0]["cloud_id"].as_str().unwrap_or_default()).is_some() {
                continue;
            }
            let stem = family[0]["name"].as_str().unwrap_or_default();
            let mut names =
                std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}-{number}")));
            let name = names.find(|name| self.names.insert(name.clone())).unwrap_or_default();
            let mut family = family.to_vec();
            family[0]["name"] = name.as_str().into();
            family[1..].iter_mut().for_each(|child| child["cluster"] = name.as_str().into());
            self.families.push(family);
        }
    }

    fn family(&self, cluster_id: &str) -> Option<&[Value]> {
        self.families.iter().find(|family| family[0]["cloud_id"] == cluster_id).map(Vec::as_slice)
    }
}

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
        let skip = |what: &str, why: &str| eprintln!("skipped {}: {why}", inert(what));
        foreign
            .iter()
            .for_each(|address| skip(address, "it is no cluster, pool, node, add-on, namespace or claim"));

        let is_found = |instance: &&Instance| {
            found
                .family(&instance.cluster_id)
                .is_some_and(|family| family.iter().any(|document| instance.is(document)))
        };
        let (matched, missed): (Vec<&Instance>, Vec<&Instance>) = instances.iter().partition(is_found);
        for instance in &missed {
            skip(
                &instance.address,
                "it is managed already, is gone, or needs an account of its cloud or --region",
            );
        }
        let mut documents = Vec::new();
        for family in &found.families {
            let own: Vec<_> =
                matched.iter().filter(|instance| family[0]["cloud_id"] == instance.cluster_id).collect();
            // A pool's cluster comes along even if another state holds it.
            let wanted = |document: &&Value| {
                !own.is_empty()
                    && (document["kind"] == Kind::Cluster.as_str()
                        || own.iter().any(|instance| instance.is(document)))
            };
            documents.extend(family.iter().filter(wanted).cloned());
        }
        eprintln!(
            "{} to adopt, {} skipped",
            counted(documents.len(), "resource"),
            foreign.len() + missed.len()
        );
        let exit = self.adoption.finish(client, &documents).await?;
        Ok(if documents.is_empty() { Exit::Failed } else { exit })
    }

    /// Runs discovery wherever the state's clusters may be. No part of the state but its regions is sent.
    async fn look_for(&self, client: &Client, instances: &[Instance]) -> Result<Found> {
        let accounts: Vec<Resource> =
            client.list(&format!("/v1/projects/{}/accounts", client.project().await?), &[]).await?;
        let mut found = Found::default();
        for account in accounts.iter().map(|account| &account.stored.document) {
            let chosen = self.account.is_empty() || self.account.contains(&account.name);
            let own: Vec<_> = instances
                .iter()
                .filter(|instance| chosen && account.spec["provider"] == instance.provider.to_string())
                .collect();
            let named = own.iter().filter_map(|instance| instance.region.as_ref());
            let regions: BTreeSet<&String> =
                named.chain(self.region.iter().filter(|_| !own.is_empty())).collect();
            for region in regions {
                match discover(
                    client,
                    &account.name,
                    region,
                    own.iter().any(|instance| instance.kind.in_kubernetes()),
                )
                .await
                {
                    // It is a region of another cloud, or one that this account lacks.
                    Err(error) if status_of(&error) == Some(422) => {}
                    documents => found.add(documents?),
                }
            }
        }
        Ok(found)
    }
}

pub async fn export(client: &Client) -> Result<Exit> {
    let batch: Batch = client.json(client.in_project(Method::GET, "export").await?).await?;
    client.format.print_documents(&batch.resources).map(|()| Exit::Done)
}
