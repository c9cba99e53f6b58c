//! All SQL. PostgreSQL is the truth, and the only thing that replicas share.

mod batch;
mod budgets;
mod changes;
mod events;
mod keyring;
mod listing;
mod pool;
mod record;
mod records;
mod signals;
mod tokens;
mod upkeep;
mod vitals;
mod work;

use std::sync::Arc;

use sqlx::postgres::PgRow;
use uuid::Uuid;

use self::pool::Pool;
pub use self::{
    budgets::{Booking, Grant},
    changes::{Action, Commit, Receipt},
    events::{EventFilter, NewEvent},
    keyring::Keyring,
    listing::{Filter, Shown, Tally},
    record::{Record, Request},
    records::Records,
    signals::Signals,
    vitals::Vitals,
    work::{Claim, Lane, Load, Outcome, Release, Unit},
};
use crate::model::kind::Key;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// Something that a write was based on has changed. Read again, and decide again.
    #[error("overtaken by another write")]
    Stale,
    /// Another record manages the cloud object; the text has the contested claim in it.
    #[error("another record manages this cloud object")]
    Claimed(String),
    #[error("the database is unavailable: {0}")]
    Unavailable(Arc<sqlx::Error>),
    #[error("database error: {0}")]
    Database(Arc<sqlx::Error>),
    #[error("stored data cannot be read: {0}")]
    Unreadable(String),
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Error {
        let Some(cause) = error.as_database_error() else {
            return match error {
                sqlx::Error::Io(_) | sqlx::Error::PoolTimedOut | sqlx::Error::PoolClosed => {
                    Error::Unavailable(error.into())
                }
                _ => Error::Database(error.into()),
            };
        };
        if cause.constraint() == Some("one_manager") {
            let detail =
                cause.try_downcast_ref::<sqlx::postgres::PgDatabaseError>().and_then(|cause| cause.detail());
            return Error::Claimed(detail.unwrap_or_default().into());
        }
        match cause.code().as_deref().unwrap_or_default() {
            // A name, parent or receipt that came or went, a moved stamp, or a deadlock.
            "23505" | "23503" | "40001" | "40P01" => Error::Stale,
            // Connection trouble, exhausted resources, a shutdown, or a failover to a standby.
            code if ["08", "53", "57", "25006"].iter().any(|class| code.starts_with(class)) => {
                Error::Unavailable(error.into())
            }
            _ => Error::Database(error.into()),
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Error {
        Error::Unreadable(error.to_string())
    }
}

#[derive(Clone)]
pub struct Store {
    pool: Pool,
    keyring: Arc<Keyring>,
    pub signals: Arc<Signals>,
    batchers: Arc<Batchers>,
}

/// The busiest round trips, which concurrent requests share.
#[derive(Default)]
struct Batchers {
    shows: batch::Batcher<Key, Option<Shown>>,
    records: batch::Batcher<Vec<Key>, Arc<Records>>,
    commits: batch::Batcher<Arc<changes::Rows>, ()>,
    units: batch::Batcher<Uuid, Vec<PgRow>>,
    bookings: batch::Batcher<Booking, Grant>,
}

impl Store {
    /// Connects, migrates, and checks that the keys can open what is stored.
    pub async fn open(url: &str, connections: u32, keyring: Keyring) -> anyhow::Result<Store> {
        let pool = Pool::open(url, connections).await?;
        let store =
            Store { pool, keyring: Arc::new(keyring), signals: Arc::default(), batchers: Arc::default() };
        store.check_keys().await?;
        Ok(store)
    }

    pub async fn ping(&self) -> Result<()> {
        sqlx::query("SELECT 1").execute(&self.pool).await?;
        Ok(())
    }

    pub async fn close(&self) {
        self.pool.close().await;
    }
}
