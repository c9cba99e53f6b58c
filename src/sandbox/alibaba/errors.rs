//! ACK's error codes.

use crate::sandbox::emulator::{Kind, Refusal};
use crate::sandbox::http::Error;

pub fn refusal(refusal: Refusal, kind: Kind) -> Error {
    match refusal {
        Refusal::UnknownOperation => Error::new(404, "InvalidAction.NotFound", "No such API was found."),
        Refusal::ServerError => Error::new(500, "InternalError", "The request failed for an unknown reason."),
        Refusal::Throttled => Error::new(400, "Throttling.User", "The request was denied by flow control."),
        Refusal::Busy => busy("updating"),
        Refusal::NotFound => not_found(kind),
        Refusal::Invalid => invalid("A parameter is not valid."),
        Refusal::Quota => quota("Cluster"),
        // A 404 that does not mean that anything is gone.
        Refusal::Denied => Error::new(404, "InvalidAccessKeyId.NotFound", "The access key is not known."),
    }
}

/// The gateway spells its envelope with capitals, and the service does not.
pub fn is_from_gateway(error: &Error) -> bool {
    let prefixes = [
        "InvalidAction",
        "InvalidAccessKeyId",
        "InvalidTimeStamp",
        "IncompleteSignature",
        "Signature",
        "Throttling",
    ];
    prefixes.iter().any(|prefix| error.code.starts_with(prefix))
}

pub fn not_found(kind: Kind) -> Error {
    match kind {
        Kind::Pool => Error::new(404, "ErrorNodePoolNotFound", "The node pool was not found."),
        Kind::Addon => Error::new(404, "AddonNotFound", "The add-on was not found."),
        _ => Error::new(404, "ErrorClusterNotFound", "The cluster was not found."),
    }
}

pub fn busy(cluster_state: &str) -> Error {
    Error::new(
        400,
        "InvalidStatus.Forbidden",
        format!("This is not allowed while the cluster is {cluster_state}."),
    )
}

pub fn invalid(message: impl Into<String>) -> Error {
    Error::new(400, "InvalidParameter", message)
}

pub fn missing(name: &str) -> Error {
    Error::new(400, "MissingParameter", format!("The required parameter `{name}` is missing."))
}

pub fn quota(resource: &str) -> Error {
    Error::new(400, format!("QuotaExceeded.{resource}"), format!("The {resource} quota is used up."))
}

/// Refuses a request as invalid unless `holds`.
pub fn ensure(holds: bool, message: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(invalid(message)) }
}

pub fn pool_busy(pool_state: &str) -> Error {
    let message = format!("This is not allowed while the node pool is {pool_state}.");
    Error::new(400, "InvalidNodePoolStatus.Forbidden", message)
}
