//! The three ways to a cluster's API: its kubeconfig, its cloud's signed relay, and the control API.

use std::net::TcpListener;
use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::request::Parts;
use axum::routing::any;
use axum::{Extension, Router};
use axum_server::tls::TlsInfo;
use axum_server::tls_rustls::RustlsConfig;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::failure::Failure;
use super::{api, target};
use crate::sandbox::access;
use crate::sandbox::cloud::{Cloud, Inner};
use crate::sandbox::emulator::{Kind, Refusal};
use crate::sandbox::faults::{self, Effect, Fault};
use crate::sandbox::http::{Body, Reply, Request};
use crate::sandbox::world::World;

type ClusterPath = Path<(String, String)>;

/// Serves every cluster of `clouds` over TLS, each under `/clusters/{id}`, until `stop`.
pub fn serve(listener: TcpListener, clouds: Vec<Arc<Cloud>>, stop: &CancellationToken) -> anyhow::Result<()> {
    let router =
        Router::new().route("/clusters/{id}/{*path}", any(by_kubeconfig)).with_state(Arc::from(clouds));
    let handle = axum_server::Handle::new();
    let server = axum_server::from_tcp_rustls(listener, RustlsConfig::from_config(access::server_config()))?;
    tokio::spawn(server.handle(handle.clone()).serve(router.into_make_service()));
    let stopped = stop.clone().cancelled_owned();
    tokio::spawn(async move {
        stopped.await;
        handle.shutdown();
    });
    Ok(())
}

async fn by_kubeconfig(
    State(clouds): State<Arc<[Arc<Cloud>]>>,
    Extension(tls): Extension<Arc<TlsInfo>>,
    Path((id, _)): ClusterPath,
    parts: Parts,
    body: String,
) -> Reply {
    let Some(cloud) = clouds.iter().find(|cloud| cloud.lock().world_of(&id).is_some()) else {
        return unreachable(&id);
    };
    let received = Request::new(&parts, body);
    let token = received.header("authorization").strip_prefix("Bearer ");
    let is_admitted =
        cloud.lock().authority.admits(&id, token, tls.peer_certificates.first().map(Vec::as_slice));
    let request = without_segments(2, received.clone());
    let admission = if is_admitted { Ok(()) } else { Err(Failure::from(Refusal::Denied).into()) };
    Visit { cloud, cluster: &id, request }.count(received, admission).await
}

/// The cloud's gateway checks the signature, and refuses in its own words.
pub async fn by_relay(cloud: &Cloud, id: &str, request: Request) -> Reply {
    let admission = admit_to_relay(&mut cloud.lock(), id, &request);
    Visit { cloud, cluster: id, request: request.clone() }.count(request, admission).await
}

fn admit_to_relay(cloud: &mut Inner, id: &str, request: &Request) -> Result<(), Reply> {
    let error = match cloud.emulator.authenticate(request, &cloud.keys) {
        Ok(key) if cloud.accounts[key.account].clusters.contains_key(id) => return Ok(()),
        Ok(_) => cloud.emulator.refusal(Refusal::NotFound, Kind::Cluster),
        Err(error) => error,
    };
    Err(cloud.emulator.render(request, Err(error), None))
}

/// For tests and people: it needs no credentials, is not counted and meets no fault.
pub async fn by_control(
    State(cloud): State<Arc<Cloud>>,
    Path((id, _)): ClusterPath,
    parts: Parts,
    body: String,
) -> Reply {
    let request = without_segments(3, Request::new(&parts, body));
    Visit { cloud: &cloud, cluster: &id, request }.carry_out().await
}

fn without_segments(count: usize, mut request: Request) -> Request {
    request.target = format!("/{}", request.target.splitn(count + 2, '/').last().unwrap_or_default());
    request
}

fn unreachable(id: &str) -> Reply {
    Failure::new(503, "ServiceUnavailable", format!("there is no cluster {id}")).into()
}

/// One request to one cluster, with the path that the API server sees.
struct Visit<'a> {
    cloud: &'a Cloud,
    cluster: &'a str,
    request: Request,
}

impl Visit<'_> {
    /// Takes the request past the faults, and into the journal as it was `received`.
    async fn count(mut self, received: Request, admission: Result<(), Reply>) -> Reply {
        let call = target::call(&self.request);
        let (fault, cleared) = {
            let mut cloud = self.cloud.lock();
            let fault =
                admission.is_ok().then(|| faults::strike(&mut cloud.faults, &call, &received)).flatten();
            (fault, cloud.faults_cleared.clone())
        };
        let reply = match (admission, &fault) {
            (Err(refusal), _) => refusal,
            (Ok(()), None) => self.carry_out().await,
            (Ok(()), Some(fault)) => self.suffer(fault, &received, cleared.clone()).await,
        };
        self.cloud.lock().journal.record(call, received, reply.status, reply.status >= 400);
        if fault.is_some_and(|fault| matches!(fault.effect, Effect::Hang | Effect::HangAfter)) {
            cleared.cancelled().await;
        }
        reply
    }

    async fn carry_out(&self) -> Reply {
        let stand_in = {
            let mut cloud = self.cloud.lock();
            let stand_in = cloud.authority.stand_in.clone();
            match (cloud.world_of(self.cluster), stand_in) {
                (None, _) => return unreachable(self.cluster),
                (Some(world), None) => return answer(world, self.cluster, &self.request),
                (Some(_), Some(stand_in)) => stand_in,
            }
        };
        stand_in.answer(&self.request).await
    }

    async fn suffer(&mut self, fault: &Fault, received: &Request, cleared: CancellationToken) -> Reply {
        match fault.effect {
            Effect::Late => self.postpone(cleared),
            Effect::Stall => self.stall(),
            Effect::Ignore => {
                let separator = if self.request.target.contains('?') { '&' } else { '?' };
                self.request.target += &format!("{separator}dryRun=All");
            }
            _ => {}
        }
        let is_carried_out = fault.effect.lets_through() || fault.effect == Effect::Ignore;
        let reply = if is_carried_out { self.carry_out().await } else { Reply::empty(200) };
        if let Some(refusal) = fault.effect.refusal() {
            let mut failure = Failure::from(refusal);
            failure.message = fault.wording(failure.message, received);
            return failure.into();
        }
        match fault.effect {
            Effect::Garble => reply.garbled(),
            Effect::Redirect => Reply::empty(307).header("location", &received.target),
            Effect::Hide => with_items(reply, Vec::clear),
            Effect::Partial => with_items(reply, |items| _ = items.pop()),
            _ => reply,
        }
    }

    /// Carries the request out when the faults are cleared.
    fn postpone(&self, cleared: CancellationToken) {
        let (id, request) = (self.cluster.to_owned(), self.request.clone());
        let mut cloud = self.cloud.lock();
        if let Some(stand_in) = cloud.authority.stand_in.clone() {
            tokio::spawn(async move {
                cleared.cancelled().await;
                stand_in.answer(&request).await;
            });
        } else if let Some(world) = cloud.world_of(self.cluster) {
            world.when_faults_clear(move |world| _ = answer(world, &id, &request));
        }
    }

    /// Holds the cluster's controllers until the faults are cleared.
    fn stall(&self) {
        let set = |world: &mut World, id: &str, stalled| {
            if let Some(cluster) = world.clusters.get_mut(id) {
                cluster.kubernetes.progress.stalled = stalled;
            }
        };
        if let Some(world) = self.cloud.lock().world_of(self.cluster) {
            let id = self.cluster.to_owned();
            set(world, &id, true);
            world.when_faults_clear(move |world| set(world, &id, false));
        }
    }
}

fn answer(world: &mut World, id: &str, request: &Request) -> Reply {
    let delay = world.delay;
    world.clusters.get_mut(id).map_or_else(|| unreachable(id), |cluster| api::answer(cluster, request, delay))
}

fn with_items(mut reply: Reply, change: impl FnOnce(&mut Vec<Value>)) -> Reply {
    if let Body::Json(list) = &mut reply.body
        && let Some(Value::Array(items)) = list.get_mut("items")
    {
        change(items);
    }
    reply
}
