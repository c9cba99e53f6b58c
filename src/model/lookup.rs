//! What is read from a cloud on demand and never stored.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::formats::Duration;

/// Asks for a cluster's kubeconfig.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct KubeconfigRequest {
    /// How long it should last, where the cloud lets us choose. One hour by default, or the cloud's shortest.
    pub ttl: Option<Duration>,
    /// Name the private endpoint even if there is a public one.
    #[serde(default)]
    pub private: bool,
}

/// Credentials for a cluster's Kubernetes API.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Kubeconfig {
    /// The file's text.
    pub kubeconfig: String,
    /// Absent where the cloud issues only long-lived credentials.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Timestamp>,
}

/// One machine of a cluster, managed or not.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct ClusterMachine {
    /// The cloud's id for the node.
    pub id: String,
    /// `worker` or `master`.
    pub role: String,
    /// In the cloud's own word.
    pub state: String,
    pub ready: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The cloud's id for its pool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pool_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub r#type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zone: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub private_ip: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub public_ip: Option<String>,
    /// What the cloud says of a machine in trouble.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

/// What a cloud offers in a region.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Catalog {
    pub versions: Vec<CatalogVersion>,
    pub tiers: Vec<String>,
    /// Operating systems, as `machine.os` takes them.
    pub systems: Vec<String>,
}

/// A Kubernetes version on offer.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct CatalogVersion {
    pub version: String,
    /// The versions that one upgrade reaches from it.
    pub upgrades_to: Vec<String>,
}

/// An add-on that a cluster can install.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct AddonTemplate {
    pub template: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The versions that fit this cluster.
    pub versions: Vec<String>,
    /// Whether it comes with the cluster.
    pub built_in: bool,
    #[schema(value_type = Option<Object>)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default_values: Option<Value>,
}

/// What one cloud supports.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ProviderInfo {
    pub name: String,
    pub title: String,
    pub kinds: Vec<KindInfo>,
}

/// The fields of one kind that a cloud supports. Any other is refused.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct KindInfo {
    pub kind: String,
    pub fields: Vec<FieldInfo>,
}

/// How a cloud treats one field.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct FieldInfo {
    pub path: String,
    /// `in_place`, `new_nodes_only`, `rebuilds_nodes`, `grow_only`, `replace`, `never`, `at_delete` or `local`.
    pub change: String,
    pub required: bool,
    /// Whether the cloud reports it, so that drift shows.
    pub readable: bool,
    pub secret: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub allowed: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub minimum: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub maximum: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}
