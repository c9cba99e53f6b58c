//! One replica: wires the parts together, and stops them cleanly.

use std::{
    net::{SocketAddr, TcpListener},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use axum_server::{
    Handle, Server,
    accept::NoDelayAcceptor,
    tls_rustls::{RustlsAcceptor, RustlsConfig},
};
use clap::ValueEnum;
use futures_util::future::OptionFuture;
use tokio_util::sync::CancellationToken;

use crate::{
    api,
    cloud::Clouds,
    reconcile::{Settings, Workers},
    service::Service,
    store::Store,
};

/// How long requests and passes that are under way may take to finish. Cutting one off loses nothing.
const GRACE: Duration = Duration::from_secs(5);
const LARGEST_HEADERS: usize = 64 * 1024;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Role {
    All,
    Api,
    Worker,
}

/// A server that hangs up on clients who stall, or whose headers do not end.
fn http_server(listener: TcpListener, patience: Duration) -> Result<Server<SocketAddr>> {
    let mut server = axum_server::from_tcp(listener)?.first_request_timeout(patience);
    server.http_builder().http1().header_read_timeout(patience).max_buf_size(LARGEST_HEADERS);
    server.http_builder().http2().keep_alive_interval(patience).max_header_list_size(LARGEST_HEADERS as u32);
    Ok(server)
}

/// One replica.
pub struct Instance {
    pub service: Service,
    store: Store,
    workers: Workers,
    stop: CancellationToken,
}

impl Instance {
    pub fn new(
        store: Store,
        admin_token: &str,
        settings: Settings,
        stop: CancellationToken,
    ) -> Result<Instance> {
        let is_fit = !admin_token.is_empty() && admin_token.chars().all(|c| c.is_ascii_graphic());
        ensure!(is_fit, "--admin-token must not be empty, and must be ASCII without spaces");
        let call_timeout = (settings.lease * 2).max(Duration::from_secs(2));
        let clouds = Clouds::new(store.clone(), call_timeout)
            .context("cannot set up TLS; are CA certificates installed?")?;
        let service =
            Service::new(store.clone(), clouds.clone(), admin_token, settings.settle_time, stop.clone());
        Ok(Instance { service, workers: Workers::new(store.clone(), clouds, settings), store, stop })
    }

    /// Runs until the stop, then lets what is under way finish.
    pub async fn run(
        self,
        role: Role,
        listener: TcpListener,
        tls: Option<RustlsConfig>,
        limits: api::Limits,
    ) -> Result<()> {
        let Instance { service, store, workers, stop } = self;
        let router = if role == Role::Worker {
            api::health_router(service.clone())
        } else {
            api::router(service.clone(), limits)
        };
        let chores = {
            let store = store.clone();
            let runs_rollouts = role != Role::Api && !workers.is_held();
            tokio::spawn(async move {
                let rollouts = OptionFuture::from(runs_rollouts.then(|| service.run_rollouts()));
                tokio::join!(store.relay_signals(), store.keep_up(), service.run_feed(), rollouts)
            })
        };
        let workers = (role != Role::Api).then(|| tokio::spawn(workers.run(stop.clone())));

        let handle = Handle::new();
        let server = http_server(listener, limits.client_timeout)?.handle(handle.clone());
        let serve = async {
            let _stop_on_failure = stop.drop_guard_ref();
            match tls {
                Some(tls) => {
                    server
                        .acceptor(RustlsAcceptor::new(tls).acceptor(NoDelayAcceptor))
                        .serve(router.into_make_service())
                        .await
                }
                None => server.acceptor(NoDelayAcceptor).serve(router.into_make_service()).await,
            }
        };
        let wind_down = async {
            stop.cancelled().await;
            tracing::info!("stopping");
            handle.graceful_shutdown(Some(GRACE));
            if let Some(mut workers) = workers
                && tokio::time::timeout(GRACE, &mut workers).await.is_err()
            {
                workers.abort();
            }
        };
        let (served, ()) = tokio::join!(serve, wind_down);
        chores.abort();
        let _ = tokio::time::timeout(Duration::from_secs(1), store.close()).await;
        Ok(served?)
    }
}
