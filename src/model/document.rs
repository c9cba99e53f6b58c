//! A document is what a user writes; a resource is a stored document.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use uuid::Uuid;

use super::{
    kind::{Key, Kind},
    policy::Policy,
    schema,
    shape::Shape,
    status::Status,
    yaml::{Content, Node},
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
    /// Its cluster and its namespace, as far as it has them.
    pub fn parents(&self) -> (Option<String>, Option<String>) {
        let present = |name: &String| Some(name.clone()).filter(|name| !name.is_empty());
        (present(&self.cluster), present(&self.namespace))
    }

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
    /// Skims the text twice, which takes half as long as the copy that `flatten` makes.
    pub fn parse(text: &str) -> serde_json::Result<Stored> {
        #[derive(Deserialize)]
        struct Added {
            id: Uuid,
            project: String,
            generation: i64,
            created_at: Timestamp,
            updated_at: Timestamp,
        }
        let Added { id, project, generation, created_at, updated_at } = serde_json::from_str(text)?;
        Ok(Stored { document: serde_json::from_str(text)?, id, project, generation, created_at, updated_at })
    }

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

/// A document from YAML, read by the schema of the kind that it names, or else of `kind`.
pub fn from_yaml(node: &Node, kind: Option<Kind>) -> Value {
    let named = || node.get("kind")?.to_json().as_str()?.parse().ok();
    kind.or_else(named).map_or(&Shape::Any, schema::document_shape).read_yaml(node)
}

/// The documents of a YAML stream. Each may also be a list of them, bare or under `resources` or `items`.
pub fn documents_in(stream: &[Node]) -> Vec<&Node> {
    fn unwrapped(node: &Node) -> &[Node] {
        let wrapped = node.get("resources").or(node.get("items")).filter(|_| node.get("kind").is_none());
        match &wrapped.unwrap_or(node).value {
            Content::List(nodes) => nodes,
            _ => std::slice::from_ref(node),
        }
    }
    stream.iter().flat_map(unwrapped).collect()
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
