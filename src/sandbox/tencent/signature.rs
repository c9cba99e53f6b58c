//! Verifies TC3-HMAC-SHA256.

use jiff::Timestamp;

use super::api::error;
use crate::sandbox::http::{Error, Request};
use crate::sandbox::keys::{Key, Keys, authorization_part, hmac_sha256, sha256_hex};

const ALGORITHM: &str = "TC3-HMAC-SHA256";
const MAX_SKEW_SECONDS: u64 = 300;

pub struct Scope<'r> {
    key_id: &'r str,
    date: &'r str,
    pub service: &'r str,
}

impl Scope<'_> {
    pub fn of(request: &Request) -> Option<Scope<'_>> {
        let header = request.header("authorization").strip_prefix(ALGORITHM)?;
        match authorization_part(header, "Credential")?.split('/').collect::<Vec<_>>()[..] {
            [key_id, date, service, "tc3_request"] => Some(Scope { key_id, date, service }),
            _ => None,
        }
    }
}

pub fn unknown_key() -> Error {
    error("AuthFailure.SecretIdNotFound", "The SecretId was not found.")
}

pub fn verify<'k>(request: &Request, keys: &'k Keys) -> Result<&'k Key, Error> {
    let malformed = || error("AuthFailure.InvalidAuthorization", "The Authorization header is not valid.");
    let part = |name| authorization_part(request.header("authorization"), name).ok_or_else(malformed);
    let scope = Scope::of(request).ok_or_else(malformed)?;
    let signed_headers = part("SignedHeaders")?;
    if !["content-type", "host"].iter().all(|name| signed_headers.split(';').any(|signed| signed == *name)) {
        return Err(malformed());
    }
    let key = keys.get(scope.key_id).ok_or_else(unknown_key)?;

    let seconds = request.header("x-tc-timestamp").parse().ok();
    let sent = seconds.and_then(|seconds| Timestamp::from_second(seconds).ok()).unwrap_or_default();
    if sent.as_second().abs_diff(Timestamp::now().as_second()) > MAX_SKEW_SECONDS {
        return Err(error("AuthFailure.SignatureExpire", "The timestamp is more than 5 minutes off."));
    }
    let date_agrees = scope.date == sent.strftime("%Y-%m-%d").to_string();
    if !date_agrees || part("Signature")? != sign(request, &scope, signed_headers, &key.secret) {
        return Err(error("AuthFailure.SignatureFailure", "The signature does not match."));
    }
    Ok(key)
}

fn sign(request: &Request, scope: &Scope, signed_headers: &str, secret: &str) -> String {
    let line = |name| format!("{name}:{}\n", request.header(name).trim().to_lowercase());
    let headers: String = signed_headers.split(';').map(line).collect();
    let canonical =
        format!("{}\n/\n\n{headers}\n{signed_headers}\n{}", request.method, sha256_hex(&request.body));

    let steps = [scope.date, scope.service, "tc3_request"];
    let key = steps.iter().fold(format!("TC3{secret}").into_bytes(), |key, step| hmac_sha256(&key, step));
    let lines = [ALGORITHM, request.header("x-tc-timestamp"), &steps.join("/"), &sha256_hex(&canonical)];
    hex::encode(hmac_sha256(&key, &lines.join("\n")))
}
