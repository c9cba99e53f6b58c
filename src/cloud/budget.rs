//! One call budget for each cloud key. It lives in the database, so it holds across replicas.

use std::time::Duration;

use super::{Class, CloudError, Result, signing};
use crate::{
    metrics::METRICS,
    model::spec::{AccountSpec, Provider},
    store::{Booking, Grant, Store},
};

/// A write waits no longer than this for its turn, since what it is based on grows stale.
const WRITE_PATIENCE: Duration = Duration::from_secs(1);
const READ_PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Budget {
    store: Store,
    provider: Provider,
    /// Accounts with the same key share it. It is made of no secret that could be guessed.
    pub key: String,
    pub reads_per_second: f64,
    writes_per_second: f64,
}

impl Budget {
    pub fn new(store: Store, provider: Provider, account: &AccountSpec) -> Budget {
        let (profile, limit, credentials) =
            (super::of(provider).profile(), account.rate_limit, &account.credentials);
        let holder = credentials
            .access_key_id
            .as_ref()
            .or(credentials.username.as_ref())
            .or(credentials.token.as_ref());
        Budget {
            store,
            provider,
            key: signing::sha256_hex(&format!("{provider} {:?} {holder:?}", account.endpoint)),
            reads_per_second: limit.reads_per_second.unwrap_or(profile.reads_per_second),
            writes_per_second: limit.writes_per_second.unwrap_or(profile.writes_per_second),
        }
    }

    /// Waits for the turn of one call. Returns whether the key is on probation after a rejection.
    pub async fn take(&self, write: bool) -> Result<bool> {
        let (per_second, patience) = if write {
            (self.writes_per_second, WRITE_PATIENCE)
        } else {
            (self.reads_per_second, READ_PATIENCE)
        };
        let unavailable = |error| CloudError::new(Class::Unreachable, format!("no call budget: {error}"));
        loop {
            let booking =
                Booking { key: self.key.clone(), write, per_second, patience: patience.as_secs_f64() };
            let grant = self.store.take_budget(booking).await.map_err(unavailable)?;
            if let Grant::After { wait, .. } = grant {
                METRICS.budget_granted(self.provider, wait);
            }
            match grant {
                Grant::After { wait, on_probation, .. } if wait.is_zero() => return Ok(on_probation),
                Grant::After { wait, on_probation, epoch } => {
                    tokio::time::sleep(wait).await;
                    // What the cloud has said meanwhile also binds the calls that were waiting.
                    if self.store.budget_epoch(&self.key).await.map_err(unavailable)? == Some(epoch) {
                        return Ok(on_probation);
                    }
                }
                Grant::Spent(wait) => {
                    METRICS.budget_spent(self.provider);
                    let error = CloudError::new(Class::Throttled, "the account's call budget is spent");
                    return Err(error.retry_after(Some(wait)));
                }
                Grant::Rejected(message) => return Err(CloudError::new(Class::Credentials, message)),
            }
        }
    }

    /// Shrinks the budget when the cloud throttles, and closes it while the cloud rejects the key.
    pub async fn learn(&self, write: bool, on_probation: bool, error: Option<&CloudError>) {
        let noted = match error {
            Some(error) if error.class == Class::Credentials => {
                self.store.reject_key(&self.key, &error.to_string()).await
            }
            Some(error) if error.class == Class::Throttled => {
                self.store.slow_down(&self.key, write, error.retry_after.unwrap_or_default()).await
            }
            // Without an answer, nothing is known of the key.
            Some(error) if matches!(error.class, Class::Unreachable | Class::Unknown) => Ok(()),
            _ if on_probation => self.store.trust_key(&self.key).await,
            _ => Ok(()),
        };
        if let Err(error) = noted {
            tracing::warn!(%error, "could not update a call budget");
        }
    }
}
