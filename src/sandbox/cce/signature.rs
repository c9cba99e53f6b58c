//! Verifies SDK-HMAC-SHA256 signatures, and locks a key that keeps failing.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};

use super::errors::denied;
use crate::sandbox::canonical;
use crate::sandbox::http::{Error, Request};
use crate::sandbox::keys::{Key, Keys, authorization_part, hmac_sha256};

const ALGORITHM: &str = "SDK-HMAC-SHA256";
const ALLOWED_SKEW: SignedDuration = SignedDuration::from_mins(15);
const ALLOWED_FAILURES: u32 = 5;
const LOCK_TIME: Duration = Duration::from_mins(5);

#[derive(Default)]
pub struct Verifier {
    /// By key id: how many failures came in a row, and when the last did.
    failures: HashMap<String, (u32, Instant)>,
}

impl Verifier {
    pub fn verify<'k>(&mut self, request: &Request, keys: &'k Keys) -> Result<&'k Key, Error> {
        let id = authorization_part(request.header("authorization"), "Access").unwrap_or_default();
        let key = keys.get(id).ok_or_else(|| denied("the key is not known"))?;
        let recent = self.failures.get(id).filter(|(_, last)| last.elapsed() < LOCK_TIME);
        let failures = recent.map_or(0, |(count, _)| *count);
        if failures > ALLOWED_FAILURES {
            return Err(denied("the key is locked for five minutes"));
        }
        if let Err(error) = check(request, key) {
            self.failures.insert(id.to_owned(), (failures + 1, Instant::now()));
            return Err(error);
        }
        self.failures.remove(id);
        Ok(key)
    }
}

fn check(request: &Request, key: &Key) -> Result<(), Error> {
    let authorization = request.header("authorization");
    let part = |name| authorization_part(authorization, name).unwrap_or_default();
    let signed = part("SignedHeaders");
    let is_signed = |name: &&str| signed.split(';').any(|declared| declared == *name);
    if !authorization.starts_with(ALGORITHM) || !["host", "x-sdk-date"].iter().all(is_signed) {
        return Err(denied("host and x-sdk-date must be signed"));
    }

    let date = request.header("x-sdk-date");
    let is_fresh = |date: Timestamp| Timestamp::now().duration_since(date).abs() <= ALLOWED_SKEW;
    if date.len() != "20260115T083000Z".len() || !date.parse().is_ok_and(is_fresh) {
        return Err(denied("x-sdk-date is malformed or more than 15 minutes off"));
    }

    let path = format!("{}/", canonical::path(request).trim_end_matches('/'));
    let text = format!("{ALGORITHM}\n{date}\n{}", canonical::digest(request, &path, signed));
    if part("Signature") != hex::encode(hmac_sha256(key.secret.as_bytes(), &text)) {
        return Err(denied("the signature does not match"));
    }
    Ok(())
}
