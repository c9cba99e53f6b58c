//! Emulated clouds that speak the real wire protocols on loopback ports. docs/sandbox.md is the manual.
//!
//! The core knows no cloud. It keeps a [`world::World`] of clusters per account, and takes each request
//! through authentication, rate limits and injected faults. A cloud's folder adds only its protocol and
//! its quirks, as an [`emulator::Emulator`].
//!
//! Nothing here imports from the rest of the crate, so a driver cannot share a mistake with its emulator.

pub mod access;
mod alibaba;
mod canonical;
pub mod catalog;
mod cce;
pub mod cloud;
mod control;
pub mod emulator;
mod faults;
pub mod http;
pub mod ids;
mod ionos;
mod journal;
pub mod keys;
mod kubernetes;
pub mod limits;
pub mod objects;
pub mod rules;
pub mod shapes;
mod tencent;
pub mod world;

use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use axum::Router;
use serde_json::{Map, Value, json};
use tokio::net::TcpListener;
use tokio_util::sync::{CancellationToken, DropGuard};

use access::Authority;
use cloud::Cloud;
use emulator::Emulator;

fn emulators() -> Vec<Box<dyn Emulator>> {
    vec![
        Box::new(alibaba::Alibaba::default()),
        Box::new(cce::Cce::new(cce::Operator::Huawei)),
        Box::new(cce::Cce::new(cce::Operator::Otc)),
        Box::new(ionos::Ionos),
        Box::new(tencent::Tencent),
    ]
}

#[derive(Clone, Debug)]
pub struct Options {
    /// How long a cloud operation takes.
    pub delay: Duration,
    /// How long each answer is on its way.
    pub latency: Duration,
    /// Whether rate limits and quotas apply.
    pub limits: bool,
    /// A real Kubernetes cluster that stands in for every emulated one.
    pub kubeconfig: Option<PathBuf>,
}

/// The running clouds and their control API. Dropping it stops them.
pub struct Sandbox {
    control_url: String,
    accounts: Map<String, Value>,
    _stop: DropGuard,
}

impl Sandbox {
    pub async fn start(options: Options) -> anyhow::Result<Sandbox> {
        let stop = CancellationToken::new();
        let guard = stop.clone().drop_guard();
        let kubernetes = bind().await?;
        let authority =
            Arc::new(Authority::new(kubernetes.local_addr()?, options.kubeconfig.as_deref()).await?);

        let mut clouds = control::Clouds::new();
        let mut accounts = Map::new();
        for emulator in emulators() {
            let name = emulator.dialect().cloud;
            let cloud = Arc::new(Cloud::new(emulator, &options, authority.clone(), stop.clone()));
            let endpoint = serve(cloud.clone().router(), &stop).await?;
            accounts.insert(name.to_owned(), cloud.account_spec(&endpoint));
            clouds.insert(name, cloud);
        }
        kubernetes::gateway::serve(kubernetes.into_std()?, clouds.values().cloned().collect(), &stop)?;
        let control_url = serve(control::router(clouds), &stop).await?;
        Ok(Sandbox { control_url, accounts, _stop: guard })
    }

    pub fn control_url(&self) -> &str {
        &self.control_url
    }

    /// The control URL, and for each cloud the spec of an account that reaches it.
    pub fn manifest(&self) -> Value {
        json!({"control": self.control_url, "accounts": self.accounts})
    }
}

async fn bind() -> anyhow::Result<TcpListener> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.context("cannot bind a loopback port")
}

/// Serves on a free loopback port until `stop`, and returns the URL.
async fn serve(router: Router, stop: &CancellationToken) -> anyhow::Result<String> {
    let listener = bind().await?;
    let url = format!("http://{}", listener.local_addr()?);
    let server = axum::serve(listener, router).with_graceful_shutdown(stop.clone().cancelled_owned());
    tokio::spawn(server.into_future());
    Ok(url)
}
