//! The envelopes of objects and collections.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::BASE_PATH;
use crate::sandbox::http::{Fields, Request};
use crate::sandbox::keys::sha256_hex;

const USER: &str = "sandbox@example.com";
const USER_ID: &str = "0b6f5c1e-7d42-4a8b-9c35-e1a2f4d6b890";

/// How many levels of objects a reply spells out. Below them stand references.
pub fn depth(request: &Request) -> u32 {
    request.query("depth").and_then(|depth| depth.parse().ok()).unwrap_or(0)
}

pub fn reference(request: &Request, kind: &str, collection_path: &str, id: &str) -> Value {
    json!({"id": id, "type": kind, "href": href(request, &format!("{collection_path}/{id}"))})
}

pub fn collection(request: &Request, path: &str, items: impl IntoIterator<Item = Value>) -> Value {
    let items: Value = items.into_iter().collect();
    json!({"id": path.trim_start_matches('/'), "type": "collection", "href": href(request, path), "items": items})
}

/// Turns a reference into the whole object. An empty property is left out.
pub fn object(mut reference: Value, state: &str, created: Timestamp, mut properties: Value) -> Value {
    if let Some(members) = properties.as_object_mut() {
        members.retain(|_, value| !value.is_null() && *value != json!([]) && *value != json!({}));
    }
    let date = format!("{created:.0}");
    let metadata = json!({
        "state": state, "etag": sha256_hex(&properties.to_string())[..32],
        "createdDate": date, "createdBy": USER, "createdByUserId": USER_ID,
        "lastModifiedDate": date, "lastModifiedBy": USER, "lastModifiedByUserId": USER_ID,
    });
    reference.extend_with(&json!({"metadata": metadata, "properties": properties}));
    reference
}

fn href(request: &Request, path: &str) -> String {
    format!("http://{}{BASE_PATH}{path}", request.header("host"))
}
