//! Claims due clusters and runs their passes. A pass is a task, so slow clouds tie up no thread.

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures_util::FutureExt;
use tokio::{task::JoinSet, time::Instant};
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::{
    Clock, ClusterLists, Settings,
    pass::{self, Ended},
    schedule::{Schedule, WIDTHS},
};
use crate::{
    cloud::Clouds,
    metrics::METRICS,
    store::{Claim, Lane, Store},
};

const MOST_PASSES: usize = 512;
const AFTER_FAILED_CLAIM: Duration = Duration::from_secs(1);

pub struct Workers {
    pub(super) store: Store,
    pub(super) clouds: Clouds,
    pub(super) lists: ClusterLists,
    pub(super) settings: Settings,
}

impl Workers {
    pub fn new(store: Store, clouds: Clouds, settings: Settings) -> Workers {
        Workers { store, clouds, lists: ClusterLists::default(), settings }
    }

    pub fn is_held(&self) -> bool {
        self.settings.hold
    }

    /// Works until `stop`, then lets the passes that are under way finish.
    pub async fn run(self, stop: CancellationToken) {
        let workers = Arc::new(self);
        let (mut passes, mut schedule) = (JoinSet::new(), Schedule::default());
        while !stop.is_cancelled() {
            let asked = Instant::now();
            for claim in workers.claim(MOST_PASSES - passes.len(), &schedule).await {
                schedule.started(claim.lane);
                let span = tracing::info_span!("pass", cluster = %claim.cluster_id);
                let clock = Clock::from_reply(claim.claimed_at(), asked.into_std());
                passes.spawn(workers.clone().work(claim, clock).instrument(span));
            }
            let mut finished = tokio::select! {
                Some(finished) = passes.join_next() => Some(finished),
                () = workers.store.signals.work.notified() => None,
                () = tokio::time::sleep_until(schedule.next_claim(asked)) => None,
                () = stop.cancelled() => None,
            };
            while let Some(Ok((lane, ended))) = finished.take().or_else(|| passes.try_join_next()) {
                schedule.finished(lane, ended);
            }
            workers.lists.evict(workers.settings.drift_interval);
            workers.clouds.indexes.evict(workers.settings.drift_interval);
        }
        passes.join_all().await;
    }

    async fn claim(&self, room: usize, schedule: &Schedule) -> Vec<Claim> {
        match self.store.claim(room, WIDTHS, &schedule.loads, self.settings.lease).await {
            Ok(claims) => claims,
            Err(error) => {
                tracing::warn!(%error, "cannot claim work");
                tokio::time::sleep(AFTER_FAILED_CLAIM).await;
                Vec::new()
            }
        }
    }

    /// Runs one pass for as long as its lease holds.
    /// A pass that fails leaves its lease to run out, which spaces the next attempt.
    async fn work(self: Arc<Self>, claim: Claim, clock: Clock) -> (Lane, Option<Ended>) {
        let started = Instant::now();
        let ended = tokio::select! {
            ended = AssertUnwindSafe(pass::run(&self, &claim, clock)).catch_unwind() => match ended {
                Ok(Ok(ended)) => Some(ended),
                Ok(Err(error)) => {
                    tracing::warn!(%error, "the pass could not be recorded");
                    None
                }
                Err(_) => {
                    tracing::error!("the pass panicked");
                    None
                }
            },
            () = self.hold_lease(&claim) => None,
        };
        METRICS.pass(claim.lane.urgent, ended.is_some(), started.elapsed());
        (claim.lane, ended)
    }

    /// Renews the lease, and returns once it is lost.
    async fn hold_lease(&self, claim: &Claim) {
        loop {
            tokio::time::sleep(self.settings.lease / 3).await;
            if matches!(self.store.renew(claim, self.settings.lease).await, Ok(false)) {
                return tracing::debug!("the lease has ended");
            }
        }
    }
}
