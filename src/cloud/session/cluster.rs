//! Calls to a cluster's own API. Whatever comes of them, the account's budget learns nothing.

use std::{sync::Arc, time::Instant};

use super::{Scope, Session};
use crate::{
    cloud::{Call, Class, CloudError, Reply, Result},
    kube::{self, Gateway},
    model::lookup::KubeconfigRequest,
};

impl Session {
    /// For a worker, which has the cluster's pools to look after and so leaves a slow read behind.
    pub fn in_a_hurry(self) -> Session {
        Session { in_a_hurry: true, ..self }
    }

    pub(super) async fn read_cluster(&self, scope: &Scope<'_>, call: &Call) -> Result<Reply> {
        self.admit_to_cluster(call).await?;
        let gateway = self.gateway(call);
        if !self.cloud().relays_kubernetes() && gateway.needs_login() {
            self.log_in(scope, &gateway).await?;
        }
        let (session, region, call) = (self.clone(), scope.region.to_owned(), call.clone());
        let read = async move {
            let deadline = Instant::now() + session.clouds.timeout;
            let reply = session.call_cluster(&region, &call, false, deadline).await;
            reply.map_err(|error| if error.is_silence() { error.about_cluster() } else { error })
        };
        if self.in_a_hurry { gateway.wait_briefly(read).await } else { read.await }
    }

    pub(super) async fn write_to_cluster(
        &self,
        region: &str,
        call: &Call,
        deadline: Instant,
    ) -> Result<Reply> {
        self.call_cluster(region, call, true, deadline.min(Instant::now() + kube::WRITE_DEADLINE)).await
    }

    /// A relay is the cloud's, so its calls wait their turn. They change no cloud object, and count as reads.
    pub(super) async fn admit_to_cluster(&self, call: &Call) -> Result<()> {
        self.gateway(call).check()?;
        if self.cloud().relays_kubernetes() {
            self.budget.take(false).await?;
        }
        Ok(())
    }

    async fn call_cluster(&self, region: &str, call: &Call, write: bool, deadline: Instant) -> Result<Reply> {
        let started = Instant::now();
        let reply = self.exchange(region, call, write, deadline, |_| ()).await;
        self.gateway(call).learn(reply.as_ref().err(), started.elapsed());
        reply.map_err(|error| if error.class == Class::Unreachable { error.about_cluster() } else { error })
    }

    pub(super) async fn exchange_with_cluster(
        &self,
        region: &str,
        call: &Call,
        deadline: Instant,
    ) -> Result<Reply> {
        let response = match self.cloud().relays_kubernetes() {
            true => self.send(self.cloud().request(&self.account, region, call)?, deadline).await?,
            false => self.gateway(call).send(call, deadline).await?,
        };
        kube::reply(&response)
    }

    /// A refusal may pass, as when TKE has yet to open its endpoint, so it counts as an outage.
    async fn log_in(&self, scope: &Scope<'_>, gateway: &Gateway) -> Result<()> {
        let started = Instant::now();
        let issued = self.cloud().kubeconfig(scope, KubeconfigRequest::default()).await;
        let outcome = issued.and_then(|issued| gateway.log_in(&issued)).map_err(CloudError::about_cluster);
        outcome.inspect_err(|error| gateway.learn(Some(error), started.elapsed()))
    }

    fn gateway(&self, call: &Call) -> Arc<Gateway> {
        let cluster = call.cluster_id.as_deref().unwrap_or_default();
        self.clouds.gateways.of(format!("{} {cluster}", self.budget.key))
    }
}
