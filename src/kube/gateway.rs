//! What this process keeps, in memory only, of each cluster's API: a client, and how it answers.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use jiff::Timestamp;
use kube::{Client, client::Body};
use tokio::task::AbortHandle;
use tracing::Instrument;

use super::{kubeconfig, reply::UNAUTHORIZED};
use crate::{
    cloud::{Call, Class, CloudError, LARGEST_REPLY, Reply, Response, Result, signing},
    model::lookup::Kubeconfig,
};

/// A write is not left behind as a read is, but it only goes to a cluster that has just answered.
pub const WRITE_DEADLINE: Duration = Duration::from_secs(5);
/// How long a worker waits for a read, unless the cluster is known to be slower.
const PATIENCE: Duration = Duration::from_secs(1);
/// From when on a read that was left behind shows as an outage.
const SILENCE: Duration = Duration::from_secs(5);
const LONGEST_USE: Duration = Duration::from_secs(45 * 60);
/// A silent cluster may have moved to another address, which only a new kubeconfig can tell.
const USE_IN_OUTAGE: Duration = Duration::from_secs(5 * 60);
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Gateways(Mutex<HashMap<String, (Instant, Arc<Gateway>)>>);

impl Gateways {
    /// `key` names a cluster and the credentials that reach it.
    pub fn of(&self, key: String) -> Arc<Gateway> {
        let mut gateways = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !gateways.contains_key(&key) {
            gateways.retain(|_, (last_used, _)| last_used.elapsed() < LONGEST_USE);
        }
        let (last_used, gateway) = gateways.entry(key).or_insert_with(|| (Instant::now(), Arc::default()));
        *last_used = Instant::now();
        gateway.clone()
    }
}

#[derive(Default)]
pub struct Gateway(Mutex<Known>);

#[derive(Default)]
struct Known {
    login: Option<Login>,
    outage: Option<Outage>,
    /// The longest that an answer has taken since the last outage.
    slowest: Duration,
    /// The last read that was left behind, and when it began.
    straggler: Option<(AbortHandle, Instant)>,
}

struct Login {
    client: Client,
    since: Instant,
    lifetime: Duration,
}

struct Outage {
    error: CloudError,
    since: Instant,
    pause: Duration,
}

impl Gateway {
    /// Fails at once while a recent failure is remembered, or a read is still unanswered.
    pub fn check(&self) -> Result<()> {
        let known = self.known();
        match (&known.straggler, &known.outage) {
            (Some((read, began)), _) if !read.is_finished() => Err(known.unanswered(*began)),
            (_, Some(outage)) if outage.since.elapsed() < outage.pause => Err(outage.error.clone()),
            _ => Ok(()),
        }
    }

    /// Waits for `read` about as long as this cluster usually takes, and in an outage not at all.
    /// A read that is left behind goes on, and so shows later passes whether the cluster answers.
    pub async fn wait_briefly(
        &self,
        read: impl Future<Output = Result<Reply>> + Send + 'static,
    ) -> Result<Reply> {
        let (began, patience) = (Instant::now(), self.known().patience());
        let mut read = tokio::spawn(read.in_current_span());
        if let Ok(Ok(reply)) = tokio::time::timeout(patience, &mut read).await {
            return reply;
        }
        let mut known = self.known();
        known.straggler = Some((read.abort_handle(), began));
        Err(known.unanswered(began))
    }

    pub fn needs_login(&self) -> bool {
        self.known().login.as_ref().is_none_or(|login| login.since.elapsed() >= login.lifetime)
    }

    /// Uses `issued` for the next calls, and for less than its life.
    pub fn log_in(&self, issued: &Kubeconfig) -> Result<()> {
        let unusable = |why| CloudError::new(Class::ClusterUnreachable, format!("its kubeconfig {why}"));
        let config = kubeconfig::read(&issued.kubeconfig).map_err(unusable)?;
        let client = Client::try_from(config).map_err(|_| unusable("has an unusable key or certificate"))?;
        let life = issued.expires_at.map(|end| end.duration_since(Timestamp::now()).try_into());
        let lifetime =
            life.map_or(LONGEST_USE, |life| LONGEST_USE.min(life.unwrap_or(Duration::ZERO) * 3 / 4));
        self.known().login = Some(Login { client, since: Instant::now(), lifetime });
        Ok(())
    }

    /// Sends a call once, with the login that the last read has made sure of.
    pub async fn send(&self, call: &Call, deadline: Instant) -> Result<Response> {
        let client = self.known().login.as_ref().map(|login| login.client.clone());
        let Some(client) = client.filter(|_| Instant::now() < deadline) else {
            return Err(CloudError::new(Class::Busy, "the call to the cluster could not be sent in time"));
        };
        match tokio::time::timeout_at(deadline.into(), exchange(&client, call)).await {
            Ok(Ok(response)) => Ok(response),
            Ok(Err(error)) => Err(CloudError::new(Class::Unknown, error.root_cause().to_string())),
            Err(_) => Err(CloudError::new(Class::Unknown, "no answer in time")),
        }
    }

    /// Notes how a call ended. A cluster that fails is left alone for much longer than the call `took`.
    pub fn learn(&self, error: Option<&CloudError>, took: Duration) {
        let mut known = self.known();
        let last_pause = known.outage.take().map_or(Duration::ZERO, |outage| outage.pause);
        let Some(error) = error.filter(|error| error.is_silence()) else {
            known.slowest = known.slowest.max(took);
            return;
        };
        known.slowest = Duration::ZERO;
        let pause = (last_pause * 2).max(took * 3).clamp(FIRST_PAUSE, LONGEST_PAUSE);
        known.outage = Some(Outage { error: error.clone().about_cluster(), since: Instant::now(), pause });
        known.login.take_if(|login| error.code == UNAUTHORIZED || login.since.elapsed() > USE_IN_OUTAGE);
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Known {
    fn patience(&self) -> Duration {
        if self.outage.is_some() { Duration::ZERO } else { PATIENCE.max(self.slowest * 2) }
    }

    fn unanswered(&self, since: Instant) -> CloudError {
        let class = if since.elapsed() < SILENCE { Class::Busy } else { Class::ClusterUnreachable };
        let so_far = || CloudError::new(class, "the cluster's API has yet to answer");
        self.outage.as_ref().map_or_else(so_far, |outage| outage.error.clone())
    }
}

async fn exchange(client: &Client, call: &Call) -> anyhow::Result<Response> {
    let target = format!("{}?{}", call.path, signing::canonical_query(&call.query));
    let body = call.body.as_ref().map(ToString::to_string).unwrap_or_default();
    let request = axum::http::Request::builder()
        .method(&call.method)
        .uri(target.trim_end_matches('?'))
        .header("content-type", call.content_type())
        .body(Body::from(body.into_bytes()))?;
    let (head, body) = client.send(request).await?.into_parts();
    let body = axum::body::to_bytes(axum::body::Body::new(body), LARGEST_REPLY).await?;
    let text = String::from_utf8_lossy(&body).into_owned();
    Ok(Response { status: head.status.as_u16(), headers: head.headers, text })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_cluster_is_waited_for_and_a_silent_one_is_not() {
        let (gateway, seconds) = (Gateway::default(), Duration::from_secs);
        let silence = CloudError::new(Class::Unknown, "no answer in time");
        for (error, took, patience) in [
            (None, Duration::from_millis(20), PATIENCE),
            (None, seconds(8), seconds(16)),
            (Some(&silence), seconds(30), Duration::ZERO),
            (None, Duration::from_millis(20), PATIENCE),
        ] {
            gateway.learn(error, took);
            assert_eq!(gateway.known().patience(), patience);
        }
    }
}
