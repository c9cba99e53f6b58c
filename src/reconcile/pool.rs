//! Claims due clusters and runs their passes. A pass is a task, so slow clouds tie up no thread.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashMap},
    ops::RangeInclusive,
    panic::AssertUnwindSafe,
    sync::Arc,
    time::Duration,
};

use futures_util::FutureExt;
use tokio::{task::JoinSet, time::Instant};
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::{
    Clock, ClusterLists, Settings,
    pass::{self, Ended},
};
use crate::{
    cloud::Clouds,
    metrics::METRICS,
    store::{Claim, Lane, Load, Store},
};

const MOST_PASSES: usize = 512;
/// Passes at once for one account's changes.
const URGENT_WIDTH: i32 = 128;
/// The same for its drift checks: as many as use up its budget, and no more, so that a user's change
/// never queues behind many of them.
const CHECK_WIDTHS: RangeInclusive<i32> = 4..=64;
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
        let mut loads: HashMap<Lane, Load> = HashMap::new();
        let mut alarms = BinaryHeap::new();
        let mut last_claim = Instant::now();
        while !stop.is_cancelled() {
            let asked = std::time::Instant::now();
            for claim in workers.claim(MOST_PASSES - passes.len(), &loads).await {
                loads.entry(claim.lane).or_default().passes += 1;
                last_claim = Instant::now();
                let span = tracing::info_span!("pass", cluster = %claim.cluster_id);
                let clock = Clock::from_reply(claim.claimed_at(), asked);
                passes.spawn(workers.clone().work(claim, clock).instrument(span));
            }
            loads.retain(|_, load| load.passes > 0);
            // While checks keep falling due, they are taken a few at a time: a burst would hold up an edit.
            let poll = Instant::now() + if last_claim.elapsed() < POLL { POLL / 16 } else { POLL };
            let mut finished = tokio::select! {
                Some(finished) = passes.join_next() => Some(finished),
                () = workers.store.signals.work.notified() => None,
                () = tokio::time::sleep_until(alarms.peek().map_or(poll, |&Reverse(alarm)| poll.min(alarm))) => None,
                () = stop.cancelled() => None,
            };
            while let Some(Ok((lane, ended))) = finished.take().or_else(|| passes.try_join_next()) {
                let load = loads.entry(lane).or_default();
                load.passes -= 1;
                let Some(Ended { due_in, reads_at_once }) = ended else { continue };
                // A check also spends time between its calls.
                let width =
                    ((reads_at_once * 1.25).ceil() as i32).clamp(*CHECK_WIDTHS.start(), *CHECK_WIDTHS.end());
                load.width = Some(width).filter(|_| !lane.urgent);
                if due_in < POLL * 4 {
                    alarms.push(Reverse(Instant::now() + due_in));
                }
            }
            while alarms.peek().is_some_and(|&Reverse(alarm)| alarm <= Instant::now()) {
                alarms.pop();
            }
            workers.lists.evict(workers.settings.drift_interval);
            workers.clouds.indexes.evict(workers.settings.drift_interval);
        }
        passes.join_all().await;
    }

    async fn claim(&self, room: usize, loads: &HashMap<Lane, Load>) -> Vec<Claim> {
        let widths = (URGENT_WIDTH, *CHECK_WIDTHS.start());
        match self.store.claim(room, widths, loads, self.settings.lease).await {
            Ok(claims) => claims,
            Err(error) => {
                tracing::warn!(%error, "cannot claim work");
                tokio::time::sleep(POLL * 4).await;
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
