//! Verifies ACS3-HMAC-SHA256 signatures.

use std::collections::{HashSet, VecDeque};

use jiff::{SignedDuration, Timestamp};

use super::errors;
use crate::sandbox::canonical;
use crate::sandbox::emulator::{Kind, Refusal};
use crate::sandbox::http::{Error, Request};
use crate::sandbox::keys::{Key, Keys, authorization_part, hmac_sha256, sha256_hex};

const ALGORITHM: &str = "ACS3-HMAC-SHA256";
const ALLOWED_SKEW: SignedDuration = SignedDuration::from_mins(15);
const REMEMBERED_NONCES: usize = 100_000;

#[derive(Default)]
pub struct Verifier {
    nonces: HashSet<String>,
    oldest_first: VecDeque<String>,
}

impl Verifier {
    pub fn verify<'k>(&mut self, request: &Request, keys: &'k Keys) -> Result<&'k Key, Error> {
        let authorization = request.header("authorization");
        let part = |name| authorization_part(authorization, name).unwrap_or_default();
        let signed = part("SignedHeaders");
        if !authorization.starts_with(ALGORITHM) || !covers_enough(request, signed) {
            return Err(Error::new(400, "IncompleteSignature", "A required header is absent or not signed."));
        }
        let key =
            keys.get(part("Credential")).ok_or_else(|| errors::refusal(Refusal::Denied, Kind::Other))?;
        check_date(request.header("x-acs-date"))?;

        let text = format!("{ALGORITHM}\n{}", canonical::digest(request, &canonical::path(request), signed));
        let is_intact = request.header("x-acs-content-sha256") == sha256_hex(&request.body);
        if !is_intact || part("Signature") != hex::encode(hmac_sha256(key.secret.as_bytes(), &text)) {
            return Err(Error::new(400, "SignatureDoesNotMatch", format!("The string to sign is: {text}")));
        }
        self.spend(request.header("x-acs-signature-nonce"))?;
        Ok(key)
    }

    fn spend(&mut self, nonce: &str) -> Result<(), Error> {
        if !self.nonces.insert(nonce.to_owned()) {
            return Err(Error::new(400, "SignatureNonceUsed", "The signature nonce has been used."));
        }
        self.oldest_first.push_back(nonce.to_owned());
        if self.oldest_first.len() > REMEMBERED_NONCES
            && let Some(oldest) = self.oldest_first.pop_front()
        {
            self.nonces.remove(&oldest);
        }
        Ok(())
    }
}

fn covers_enough(request: &Request, signed: &str) -> bool {
    let must_be_signed =
        |name: &&String| name.starts_with("x-acs-") || *name == "host" || *name == "content-type";
    let is_signed = |name: &String| signed.split(';').any(|declared| declared == name);
    !request.header("x-acs-signature-nonce").is_empty()
        && request.headers.keys().filter(must_be_signed).all(is_signed)
}

fn check_date(text: &str) -> Result<(), Error> {
    let malformed = |_| Error::new(400, "InvalidTimeStamp.Format", "The date is not well formed.");
    let date: Timestamp = text.parse().map_err(malformed)?;
    if Timestamp::now().duration_since(date).abs() > ALLOWED_SKEW {
        return Err(Error::new(400, "InvalidTimeStamp.Expired", "The date is more than 15 minutes off."));
    }
    Ok(())
}
