//! What an apply would do, and what it did.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::Display;
use utoipa::ToSchema;

use super::kind::Kind;

/// What applying some documents would do, judged from a fresh read of the cloud.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Plan {
    /// One entry for each document, in the order given.
    pub changes: Vec<PlannedChange>,
}

/// What would happen to one resource.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct PlannedChange {
    pub kind: Kind,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    pub action: Action,
    pub fields: Vec<PlannedField>,
    pub warnings: Vec<String>,
}

/// What would be done to a resource as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    None,
    Create,
    Adopt,
    Update,
    Replace,
}

/// One field that would change. Secret values are masked.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct PlannedField {
    /// A path in the spec, or `labels`, `policy` or `cloud_id`.
    pub path: String,
    pub from: Value,
    pub to: Value,
    pub effect: Effect,
}

/// What a change does to running machines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Effect {
    InPlace,
    NewNodesOnly,
    RebuildsNodes,
}

/// What an apply did to one document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    Created,
    Updated,
    Unchanged,
}

/// The reply to an apply.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Applied {
    /// One entry for each document, in the order given.
    pub resources: Vec<AppliedResource>,
}

/// What an apply did to one resource.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct AppliedResource {
    pub kind: Kind,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    pub outcome: Outcome,
    pub generation: i64,
}

/// Asks the workers to look, and to retry, now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ReconcileRequest {
    /// This once, also repair drift whose repair removes or reinstalls machines.
    #[serde(default)]
    pub enforce: bool,
    /// Make a `missing` resource again, empty.
    #[serde(default)]
    pub recreate: bool,
}
