//! Wake-ups. They only shorten waits: whoever listens also polls, so a lost one costs time alone.
//!
//! `NOTIFY` inside a write would serialise commits. So this process is told at once, and other
//! replicas after the commit, several wake-ups at a time.

use std::{
    collections::BTreeSet,
    sync::{Mutex, PoisonError},
    time::Duration,
};

use serde::{Deserialize, Serialize};
use sqlx::postgres::PgListener;
use tokio::sync::{Notify, broadcast};
use uuid::Uuid;

use super::{Result, Store};

const CHANNEL: &str = "fleetwright";
const BETWEEN_NOTICES: Duration = Duration::from_millis(10);
/// PostgreSQL takes 8,000 bytes in a notice.
const CLUSTERS_PER_NOTICE: usize = 150;

pub struct Signals {
    /// There may be work to claim. For the one dispatcher.
    pub work: Notify,
    /// There may be new events. For the one feed.
    pub events: Notify,
    recorded: broadcast::Sender<Uuid>,
    outbox: Mutex<Notice>,
    posted: Notify,
}

#[derive(Default, Serialize, Deserialize)]
struct Notice {
    sender: Uuid,
    written: bool,
    recorded: BTreeSet<Uuid>,
}

impl Default for Signals {
    fn default() -> Signals {
        let (work, events, outbox, posted) = Default::default();
        Signals { work, events, recorded: broadcast::Sender::new(4096), outbox, posted }
    }
}

impl Signals {
    /// Tells of each cluster in which some status has changed.
    pub fn subscribe(&self) -> broadcast::Receiver<Uuid> {
        self.recorded.subscribe()
    }

    pub(super) fn written(&self) {
        self.deliver(true, []);
        self.post(|notice| notice.written = true);
    }

    pub(super) fn recorded(&self, cluster: Uuid) {
        self.deliver(false, [cluster]);
        self.post(|notice| {
            if notice.recorded.len() < CLUSTERS_PER_NOTICE {
                notice.recorded.insert(cluster);
            }
        });
    }

    fn deliver(&self, written: bool, recorded: impl IntoIterator<Item = Uuid>) {
        if written {
            self.work.notify_one();
        }
        self.events.notify_one();
        for cluster in recorded {
            // It fails only if nobody waits.
            let _ = self.recorded.send(cluster);
        }
    }

    fn post(&self, add: impl FnOnce(&mut Notice)) {
        add(&mut self.outbox.lock().unwrap_or_else(PoisonError::into_inner));
        self.posted.notify_one();
    }
}

impl Store {
    /// Exchanges wake-ups with other replicas, for ever. `LISTEN` needs a session, so through
    /// PgBouncer replicas only poll.
    pub async fn relay_signals(&self) {
        if self.pool.through_pgbouncer {
            return;
        }
        let us = Uuid::new_v4();
        let listen = async {
            loop {
                if let Err(error) = self.listen(us).await {
                    tracing::debug!(%error, "not listening to other replicas; polling covers for it");
                }
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
        };
        tokio::join!(listen, self.announce(us));
    }

    async fn listen(&self, us: Uuid) -> Result<()> {
        let mut listener = PgListener::connect_with(&self.pool.apart()).await?;
        listener.listen(CHANNEL).await?;
        loop {
            let notice: Notice = serde_json::from_str(listener.recv().await?.payload())?;
            if notice.sender != us {
                self.signals.deliver(notice.written, notice.recorded);
            }
        }
    }

    async fn announce(&self, us: Uuid) {
        loop {
            self.signals.posted.notified().await;
            let pending =
                std::mem::take(&mut *self.signals.outbox.lock().unwrap_or_else(PoisonError::into_inner));
            let notice = serde_json::json!(Notice { sender: us, ..pending });
            let notify = sqlx::query("SELECT pg_notify($1, $2)").bind(CHANNEL).bind(notice.to_string());
            if let Err(error) = notify.execute(&self.pool).await {
                tracing::debug!(%error, "could not notify other replicas; polling covers for it");
            }
            tokio::time::sleep(BETWEEN_NOTICES).await;
        }
    }
}
