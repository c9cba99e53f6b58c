//! `discover` and `export`: documents for what already runs.

use std::{collections::HashSet, time::Duration};

use anyhow::Result;
use clap::Args;
use indicatif::ProgressBar;
use reqwest::Method;
use serde::Deserialize;
use serde_json::Value;

use super::{
    apply::apply,
    http::{Client, name},
    output::counted,
    wait::{Goal, Waiting},
};
use crate::{cli::Exit, model::kind::Kind};

#[derive(Deserialize)]
struct Batch {
    resources: Vec<Value>,
}

/// What to do with documents that adopt.
#[derive(Args)]
#[command(mut_arg("wait", |wait| wait.requires("apply")))]
pub struct Adoption {
    /// Apply the documents instead of printing them. Adopting only reads the cloud
    #[arg(long)]
    apply: bool,
    #[command(flatten)]
    waiting: Waiting,
}

impl Adoption {
    pub async fn finish(&self, client: &Client, documents: &[Value]) -> Result<Exit> {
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

pub async fn discover(client: &Client, account: &str, region: &str, kubernetes: bool) -> Result<Vec<Value>> {
    let spinner = ProgressBar::new_spinner().with_message(format!("reading {account} in {region}"));
    spinner.enable_steady_tick(Duration::from_millis(100));
    let request = client.in_project(Method::GET, &format!("accounts/{account}/discovery")).await?;
    let batch: Batch =
        client.json(request.query(&[("region", region)]).query(&[("kubernetes", kubernetes)])).await?;
    Ok(batch.resources)
}

/// Discovered clusters, each followed by its children.
#[derive(Default)]
pub struct Found {
    pub families: Vec<Vec<Value>>,
    names: HashSet<String>,
}

impl Found {
    /// Each discovery names its clusters by itself, so two regions may have picked the same name.
    pub fn add(&mut self, documents: Vec<Value>) {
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

    pub fn family(&self, cluster_id: &str) -> Option<&[Value]> {
        self.families.iter().find(|family| family[0]["cloud_id"] == cluster_id).map(Vec::as_slice)
    }
}

pub async fn export(client: &Client) -> Result<Exit> {
    let batch: Batch = client.json(client.in_project(Method::GET, "export").await?).await?;
    client.format.print_documents(&batch.resources).map(|()| Exit::Done)
}
