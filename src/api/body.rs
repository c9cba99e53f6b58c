//! Receives a request's body, within its limits of size and time.

use axum::{
    body::Bytes,
    http::{HeaderMap, header},
};
use futures_util::TryStreamExt;
use tokio::sync::OwnedSemaphorePermit;

use super::{
    admission::Admission,
    route::{Body, MIB},
};
use crate::{
    model::formats,
    service::{Code, Result},
};

pub fn media_type(headers: &HeaderMap) -> String {
    let value = headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    value.split(';').next().unwrap_or_default().trim().to_lowercase()
}

/// Reads a whole body, and adds its bytes to the request's `share` of the replica's allowance.
pub async fn receive(
    body: axum::body::Body,
    limit: usize,
    admission: &Admission,
    share: &mut OwnedSemaphorePermit,
) -> Result<Bytes> {
    let too_large =
        || Code::TooLarge.error(format!("the body is larger than this route's {} MiB", limit / MIB));
    if axum::body::HttpBody::size_hint(&body).lower() > limit as u64 {
        return Err(too_large());
    }
    let broken = |error| Code::Unreadable.error(format!("the body broke off: {error}"));
    let (mut chunks, mut bytes) = (body.into_data_stream().map_err(broken), Vec::new());
    let whole = async {
        while let Some(chunk) = chunks.try_next().await? {
            if bytes.len() + chunk.len() > limit {
                return Err(too_large());
            }
            share.merge(admission.admit_bytes(chunk.len())?);
            bytes.extend_from_slice(&chunk);
        }
        Ok(bytes.into())
    };
    let patience = formats::Duration(admission.client_timeout);
    let too_slow = |_| Code::RequestTimeout.error(format!("the body took more than {patience} to arrive"));
    tokio::time::timeout(patience.0, whole).await.map_err(too_slow)?
}

pub fn check_media_type(wanted: &Body, headers: &HeaderMap, body: &[u8]) -> Result<()> {
    match media_type(headers).as_str() {
        _ if body.is_empty() && wanted.required => Err(Code::Unreadable.error("the request needs a body")),
        _ if body.is_empty() => Ok(()),
        "application/json"
        | "application/merge-patch+json"
        | "application/yaml"
        | "application/x-yaml"
        | "text/yaml" => Ok(()),
        _ => Err(Code::UnsupportedMediaType.error(
            "say what the body is: add -H 'Content-Type: application/json' to curl, \
             or for a YAML file -H 'Content-Type: application/yaml' with --data-binary @FILE",
        )),
    }
}
