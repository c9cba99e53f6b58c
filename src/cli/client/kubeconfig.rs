//! `kubeconfig`.

use std::time::Duration;

use anyhow::Result;
use clap::Args;
use reqwest::Method;
use serde_json::json;

use super::{http::Client, targets::Targets};
use crate::{
    cli::{Exit, serve::duration},
    model::{formats, kind::Kind, lookup::Kubeconfig},
};

#[derive(Args)]
pub struct FetchKubeconfig {
    #[command(flatten)]
    targets: Targets,
    /// How long it should last, where the cloud lets us choose
    #[arg(long, value_parser = duration, value_name = "DURATION")]
    ttl: Option<Duration>,
    /// Name the private endpoint even if there is a public one
    #[arg(long)]
    private: bool,
}

impl FetchKubeconfig {
    pub async fn run(self, client: &Client) -> Result<Exit> {
        let key = self.targets.of_kind(Kind::Cluster).one(client).await?;
        let request = client.request(Method::POST, &format!("{}/kubeconfig", key.path()));
        let reply: Kubeconfig = client
            .json(request.json(&json!({"ttl": self.ttl.map(formats::Duration), "private": self.private})))
            .await?;
        client.format.print(&reply, || format!("{}\n", reply.kubeconfig.trim_end()))?;
        Ok(Exit::Done)
    }
}
