//! A document is what a user writes; a resource is a stored document.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use uuid::Uuid;

use super::{
    kind::{Key, Kind},
    policy::Policy,
    status::Status,
};

/// The members that replies add. They are ignored on input, so that GET, edit, PUT works.
pub const REPLY_MEMBERS: [&str; 6] = ["id", "project", "generation", "created_at", "updated_at", "status"];

/// What a user writes. `spec` has passed its kind's schema and holds no secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Document {
    pub kind: Kind,
    pub name: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub cluster: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub namespace: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cloud_id: Option<String>,
    #[serde(default)]
    pub labels: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub policy: Policy,
    pub spec: Value,
}

impl Document {
    pub fn key(&self, project: &str) -> Key {
        Key {
            kind: self.kind,
            project: project.into(),
            cluster: self.cluster.clone(),
            namespace: self.namespace.clone(),
            name: self.name.clone(),
        }
    }
}

/// A stored document with what the service adds to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stored {
    #[serde(flatten)]
    pub document: Document,
    pub id: Uuid,
    pub project: String,
    pub generation: i64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

impl Stored {
    pub fn key(&self) -> Key {
        self.document.key(&self.project)
    }
}

/// A resource as the API shows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resource {
    #[serde(flatten)]
    pub stored: Stored,
    pub status: Status,
}

/// Covers what users write and nothing else. The id keeps it from matching a namesake made later.
pub fn etag(id: Uuid, generation: i64) -> String {
    format!("\"{}-{generation}\"", id.simple())
}

/// One page of a list.
#[derive(Debug, Serialize, Deserialize)]
pub struct Page<T> {
    pub items: Vec<T>,
    pub next_cursor: Option<String>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
