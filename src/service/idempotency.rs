//! `Idempotency-Key`: a repeated request gets the first one's reply, and changes nothing.

use serde_json::json;
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::{Caller, Code, Result, Service};
use crate::store::Receipt;

pub struct Idempotency {
    /// Stands for the caller, the route and the key together.
    pub(super) id: Uuid,
    request_digest: String,
}

impl Idempotency {
    pub fn new(caller: &Caller, route: &str, key: &str, body: &[u8]) -> Idempotency {
        let scope =
            Sha256::new().chain_update(caller.hash).chain_update(json!([route, key]).to_string()).finalize();
        let id = Uuid::from_bytes(scope.first_chunk().copied().unwrap_or_default());
        Idempotency { id, request_digest: hex::encode(Sha256::digest(body)) }
    }
}

/// A reply with just a body, ready to be stored under `idempotency` if there is one.
pub(super) fn receipt(idempotency: Option<&Idempotency>, body: String) -> Receipt {
    let request_digest =
        idempotency.map(|idempotency| idempotency.request_digest.clone()).unwrap_or_default();
    Receipt { request_digest, created: false, body, etag: None, location: None }
}

impl Service {
    /// Makes one `attempt` at a write, unless its key has been answered before. The attempt commits its
    /// receipt along with its changes, so of two that race, one fails and then finds the other's.
    pub(super) async fn once(
        &self,
        idempotency: Option<&Idempotency>,
        attempt: impl Future<Output = Result<Receipt>>,
    ) -> Result<Receipt> {
        let Some(idempotency) = idempotency else { return attempt.await };
        let earlier = match self.store.receipt(idempotency.id).await? {
            Some(earlier) => earlier,
            None => match attempt.await {
                Err(error) if error.code == Code::AlreadyExists => {
                    self.store.receipt(idempotency.id).await?.ok_or(error)?
                }
                outcome => return outcome,
            },
        };
        if earlier.request_digest != idempotency.request_digest {
            return Err(Code::IdempotencyKeyReused
                .error("this Idempotency-Key came with another body before; use a new key"));
        }
        Ok(earlier)
    }
}
