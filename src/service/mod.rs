//! The use cases: authorise, validate, store. Each is written once, for every kind.

mod accounts;
mod auth;
mod delete;
mod discover;
mod draft;
mod edit;
mod error;
mod events;
mod idempotency;
mod inventory;
mod lookup;
mod preview;
mod read;
mod rollouts;
mod rules;
mod save;
mod support;
mod tokens;

use std::{sync::Arc, time::Duration};

use tokio_util::sync::CancellationToken;

pub use self::{
    auth::{Caller, generate_token},
    edit::{Edit, Mode},
    error::{Code, Error, Result},
    events::EventQuery,
    idempotency::Idempotency,
    lookup::providers,
    read::{ListQuery, Paging, Summary},
    save::{MAX_DOCUMENTS, WriteOptions},
};
use crate::{
    cloud::Clouds,
    store::{Store, Tally, Vitals},
};

#[derive(Clone)]
pub struct Service {
    store: Store,
    clouds: Clouds,
    tokens: Arc<auth::Tokens>,
    feed: Arc<events::Feed>,
    settle_time: Duration,
    /// Ends long waits and streams, so that a stop need not sit them out.
    stopping: CancellationToken,
}

impl Service {
    pub fn new(
        store: Store,
        clouds: Clouds,
        admin_token: &str,
        settle_time: Duration,
        stopping: CancellationToken,
    ) -> Service {
        let tokens = Arc::new(auth::Tokens::new(admin_token));
        Service { store, clouds, tokens, feed: Arc::default(), settle_time, stopping }
    }

    pub async fn check_ready(&self) -> Result<()> {
        if self.stopping.is_cancelled() {
            return Err(Code::Unavailable.error("the service is stopping"));
        }
        Ok(self.store.ping().await?)
    }

    /// Figures of the whole installation. They name no project.
    pub async fn vitals(&self) -> Result<(Vitals, Vec<Tally>)> {
        Ok((self.store.vitals().await?, self.store.tally(None).await?))
    }
}

/// Runs `attempt` again for as long as other writers overtake it.
async fn until_current<T, F: Future<Output = Result<T>>>(mut attempt: impl FnMut() -> F) -> Result<T> {
    for round in 0..100 {
        match attempt().await {
            Err(error) if error.code == Code::Contended => {
                tokio::time::sleep(Duration::from_millis(rand::random_range(0..=round))).await;
            }
            outcome => return outcome,
        }
    }
    attempt().await
}
