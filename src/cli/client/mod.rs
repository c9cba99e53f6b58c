//! The client commands.

mod adopt;
mod apply;
mod change;
mod delete;
mod describe;
mod events;
mod files;
mod get;
mod http;
mod import;
mod kubeconfig;
mod output;
mod plan;
mod progress;
mod rollouts;
mod targets;
mod terraform;
mod tokens;
mod wait;

use anyhow::Result;
use clap::Subcommand;

use self::http::Client;
pub use self::http::Connection;
use super::Exit;

#[derive(Subcommand)]
pub enum Command {
    /// Create or replace the resources in some files, all or nothing
    Apply(apply::Apply),
    /// Show what applying some files would change in the clouds
    Plan(plan::Preview),
    /// List resources, or show some
    Get(get::Get),
    /// Show a resource with its children and recent events
    Describe(describe::Describe),
    /// Wait until resources are at rest, or are gone if they are being deleted
    Wait(wait::Wait),
    /// Delete resources
    Delete(delete::Delete),
    /// Resize a node pool
    Scale(change::Scale),
    /// Put an earlier revision of a resource back
    Rollback(change::Rollback),
    /// Look at resources now, and retry what failed
    Reconcile(change::Reconcile),
    /// Print a cluster's kubeconfig
    Kubeconfig(kubeconfig::FetchKubeconfig),
    /// List or follow events
    Events(events::Events),
    /// Print documents that adopt what an account runs and no record manages
    Discover(adopt::Discover),
    /// Print documents that adopt what a Terraform state holds
    Import(import::Import),
    /// Print the project's clusters and all that is in them as documents
    Export,
    /// Raise the version of many clusters, wave by wave
    #[command(subcommand)]
    Rollout(rollouts::Rollouts),
    /// Create, list and revoke the project's tokens
    #[command(subcommand)]
    Token(tokens::Tokens),
}

impl Command {
    pub(super) async fn run(self, connection: Connection) -> Result<Exit> {
        let client = &Client::new(connection)?;
        match self {
            Command::Apply(apply) => apply.run(client).await,
            Command::Plan(plan) => plan.run(client).await,
            Command::Get(get) => get.run(client).await,
            Command::Describe(describe) => describe.run(client).await,
            Command::Wait(wait) => wait.run(client).await,
            Command::Delete(delete) => delete.run(client).await,
            Command::Scale(scale) => scale.run(client).await,
            Command::Rollback(rollback) => rollback.run(client).await,
            Command::Reconcile(reconcile) => reconcile.run(client).await,
            Command::Kubeconfig(kubeconfig) => kubeconfig.run(client).await,
            Command::Events(events) => events.run(client).await,
            Command::Discover(discover) => discover.run(client).await,
            Command::Import(import) => import.run(client).await,
            Command::Export => adopt::export(client).await,
            Command::Rollout(rollouts) => rollouts.run(client).await,
            Command::Token(tokens) => tokens.run(client).await,
        }
    }
}
