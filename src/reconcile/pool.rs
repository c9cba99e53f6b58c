//! Claims due clusters and runs their passes. A pass is a task, so slow clouds tie up no thread.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashMap},
    panic::AssertUnwindSafe,
    sync::Arc,
    time::Duration,
};

use futures_util::FutureExt;
use tokio::{task::JoinSet, time::Instant};
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::{Clock, ClusterLists, Settings, pass};
use crate::{
    cloud::Clouds,
    metrics::METRICS,
    store::{Claim, Lane, Store},
};

const MOST_PASSES: usize = 512;
/// Passes at once for one account: urgent ones, and drift checks. Few drift checks, so that a
/// user's change never queues behind many of them for the call budget.
const LANE_WIDTHS: (i32, i32) = (128, 4);
/// Finds the work that no wake-up announced: drift checks, expired leases, lost notices.
const POLL: Duration = Duration::from_millis(250);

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
        let mut passes = JoinSet::new();
        let mut running: HashMap<Lane, i32> = HashMap::new();
        let mut alarms = BinaryHeap::new();
        while !stop.is_cancelled() {
            let asked = std::time::Instant::now();
            for claim in workers.claim(MOST_PASSES - passes.len(), &running).await {
                *running.entry(claim.lane).or_default() += 1;
                let span = tracing::info_span!("pass", cluster = %claim.cluster_id);
                let clock = Clock::from_reply(claim.claimed_at(), asked);
                passes.spawn(workers.clone().work(claim, clock).instrument(span));
            }
            let poll = Instant::now() + POLL;
            let mut finished = tokio::select! {
                Some(finished) = passes.join_next() => Some(finished),
                () = workers.store.signals.work.notified() => None,
                () = tokio::time::sleep_until(alarms.peek().map_or(poll, |&Reverse(alarm)| poll.min(alarm))) => None,
                () = stop.cancelled() => None,
            };
            while let Some(Ok((lane, due_in))) = finished.take().or_else(|| passes.try_join_next()) {
                running.entry(lane).and_modify(|passes| *passes -= 1);
                alarms.extend(
                    due_in.filter(|due_in| *due_in < POLL * 4).map(|due_in| Reverse(Instant::now() + due_in)),
                );
            }
            running.retain(|_, passes| *passes > 0);
            while alarms.peek().is_some_and(|&Reverse(alarm)| alarm <= Instant::now()) {
                alarms.pop();
            }
            workers.lists.evict(workers.settings.drift_interval);
            workers.clouds.indexes.evict(workers.settings.drift_interval);
        }
        passes.join_all().await;
    }

    async fn claim(&self, room: usize, running: &HashMap<Lane, i32>) -> Vec<Claim> {
        match self.store.claim(room, LANE_WIDTHS, running, self.settings.lease).await {
            Ok(claims) => claims,
            Err(error) => {
                tracing::warn!(%error, "cannot claim work");
                tokio::time::sleep(POLL * 4).await;
                Vec::new()
            }
        }
    }

    /// Runs one pass for as long as its lease holds, and tells when the cluster is due again.
    /// A pass that fails leaves its lease to run out, which spaces the next attempt.
    async fn work(self: Arc<Self>, claim: Claim, clock: Clock) -> (Lane, Option<Duration>) {
        let started = Instant::now();
        let due_in = tokio::select! {
            ended = AssertUnwindSafe(pass::run(&self, &claim, clock)).catch_unwind() => match ended {
                Ok(Ok(due_in)) => Some(due_in),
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
        METRICS.pass(claim.lane.urgent, due_in.is_some(), started.elapsed());
        (claim.lane, due_in)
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
