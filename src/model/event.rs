//! History: events and revisions.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::IntoStaticStr;
use utoipa::ToSchema;

/// Something that happened in a project.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Event {
    /// Rises with each event, and serves as a cursor and as `Last-Event-ID`.
    pub id: i64,
    pub time: Timestamp,
    pub project: String,
    /// What happened, such as `updated`, `cloud_write` or `drift_found`. The set may grow.
    pub r#type: String,
    /// The kind of resource, or `Token`.
    pub kind: String,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generation: Option<i64>,
    /// The name of the token that asked, or `fleetwright` for the workers.
    pub actor: String,
    pub message: String,
    /// The cloud's id for a call that we made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_id: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum EventType {
    Created,
    Updated,
    DeleteRequested,
    ReconcileRequested,
    Deleted,
    Forgotten,
    KubeconfigIssued,
    CloudWrite,
    PhaseChanged,
    DriftFound,
    DriftRepaired,
    RolloutProgress,
    Failure,
}

/// A document as it was in one generation, without its secrets.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Revision {
    pub generation: i64,
    /// The name of the token that wrote it.
    pub author: String,
    pub created_at: Timestamp,
    #[schema(value_type = Object)]
    pub document: Value,
}
