//! CCE's error codes and envelopes.

use serde_json::{Value, json};

use crate::sandbox::emulator::{Kind, Refusal};
use crate::sandbox::http::{Error, Request};

pub fn refusal(refusal: Refusal, kind: Kind) -> Error {
    match refusal {
        // A 404 that does not mean that anything is gone.
        Refusal::UnknownOperation => Error::new(404, "APIGW.0101", "The API does not exist."),
        Refusal::ServerError => Error::new(500, "CCE.01500001", "An internal error occurred."),
        Refusal::Throttled => Error::new(429, "APIGW.0308", "The throttling threshold has been reached."),
        Refusal::Busy => locked("locked by another request"),
        Refusal::NotFound => not_found(kind),
        Refusal::Invalid => invalid("The request is not valid."),
        Refusal::Quota if kind == Kind::Cluster => {
            Error::new(400, "CCE.01400007", "The cluster quota is used up.")
        }
        Refusal::Quota => Error::new(400, "CCE.01400008", "The server quota is used up."),
        Refusal::Denied => denied("the key is not known"),
    }
}

pub fn denied(reason: &str) -> Error {
    Error::new(401, "APIGW.0301", format!("Incorrect IAM authentication information: {reason}."))
}

pub fn not_found(kind: Kind) -> Error {
    let code = if kind == Kind::Addon { "CCE.03404001" } else { "CCE.01404001" };
    Error::new(404, code, "The resource was not found.")
}

pub fn locked(state: &str) -> Error {
    Error::new(429, "CCE.01429002", format!("The resource is {state}."))
}

pub fn invalid(message: impl Into<String>) -> Error {
    Error::new(400, "CCE.01400001", message)
}

/// Refuses a request as invalid unless `holds`.
pub fn ensure(holds: bool, message: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(invalid(message)) }
}

/// CCE answers with two families of codes side by side, and only `message` has the cause.
/// The gateway and the other services have one code.
pub fn envelope(error: &Error, request: &Request) -> Value {
    let Error { status, code, message } = error;
    if !code.starts_with("CCE.") {
        return json!({"error_code": code, "error_msg": message, "request_id": request.id});
    }
    let other_code = match code.as_str() {
        "CCE.01400001" => "CCE_CM.0004",
        "CCE.01404001" | "CCE.03404001" => "CCE_CM.0003",
        "CCE.01400005" => "CCE_CM.0410",
        same => same,
    };
    let summary = axum::http::StatusCode::from_u16(*status).ok().and_then(|status| status.canonical_reason());
    json!({
        "kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Failure", "code": status,
        "errorCode": code, "errorMessage": summary, "error_code": other_code, "error_msg": summary,
        "message": message, "reason": summary.map(|words| words.replace(' ', "")),
    })
}
