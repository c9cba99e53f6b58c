//! Refusals, as Kubernetes `Status` objects.

use serde_json::{Value, json};

use super::store::Key;
use crate::sandbox::emulator::Refusal;
use crate::sandbox::http::Reply;

pub type Result<T = ()> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub struct Failure {
    code: u16,
    reason: &'static str,
    pub message: String,
    details: Option<Box<Value>>,
}

impl Failure {
    pub fn new(code: u16, reason: &'static str, message: impl Into<String>) -> Failure {
        Failure { code, reason, message: message.into(), details: None }
    }

    pub fn bad_request(message: impl Into<String>) -> Failure {
        Failure::new(400, "BadRequest", message)
    }

    pub fn not_found(key: &Key) -> Failure {
        Failure::new(404, "NotFound", format!("{key} not found")).about(key)
    }

    pub fn already_exists(key: &Key) -> Failure {
        Failure::new(409, "AlreadyExists", format!("{key} already exists")).about(key)
    }

    pub fn conflict(key: &Key, why: &str) -> Failure {
        Failure::new(409, "Conflict", format!("Operation cannot be fulfilled on {key}: {why}")).about(key)
    }

    pub fn forbidden(key: &Key, why: &str) -> Failure {
        Failure::new(403, "Forbidden", format!("{key} is forbidden: {why}")).about(key)
    }

    pub fn invalid(key: &Key, field: &str, why: &str) -> Failure {
        let kind = key.resource.qualify(key.resource.kind);
        let reason = match why.split(':').next() {
            Some("Required value") => "FieldValueRequired",
            Some("Forbidden") => "FieldValueForbidden",
            _ => "FieldValueInvalid",
        };
        let cause = json!({"reason": reason, "message": why, "field": field});
        Failure::new(422, "Invalid", format!("{kind} {:?} is invalid: {field}: {why}", key.name))
            .with_details(json!({"name": key.name, "kind": key.resource.kind, "causes": [cause]}))
    }

    pub fn with_details(self, details: Value) -> Failure {
        Failure { details: Some(Box::new(details)), ..self }
    }

    fn about(self, key: &Key) -> Failure {
        self.with_details(json!({"name": key.name, "kind": key.resource.plural}))
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Failure {
        match refusal {
            Refusal::UnknownOperation | Refusal::NotFound => {
                Failure::new(404, "NotFound", "the server could not find the requested resource")
            }
            Refusal::ServerError => Failure::new(500, "InternalError", "etcdserver: request timed out"),
            Refusal::Throttled => {
                Failure::new(429, "TooManyRequests", "Too many requests, please try again later.")
                    .with_details(json!({"retryAfterSeconds": 1}))
            }
            Refusal::Busy => Failure::new(409, "Conflict", "the object has been modified; please try again"),
            Refusal::Invalid => Failure::new(422, "Invalid", "the request is invalid"),
            Refusal::Quota => Failure::new(403, "Forbidden", "exceeded quota"),
            Refusal::Denied => Failure::new(401, "Unauthorized", "Unauthorized"),
        }
    }
}

impl From<Failure> for Reply {
    fn from(Failure { code, reason, message, details }: Failure) -> Reply {
        let mut status = json!({
            "kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Failure",
            "message": message, "reason": reason, "code": code,
        });
        if let Some(details) = details {
            status["details"] = *details;
        }
        match status["details"]["retryAfterSeconds"].as_u64() {
            Some(seconds) => Reply::json(code, status).header("retry-after", seconds),
            None => Reply::json(code, status),
        }
    }
}
