//! What runs in a cluster: add-ons, namespaces, volume claims and applications.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::TextMap;

/// One of the cloud's add-ons. One that came with the cluster is taken over.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct AddonSpec {
    /// The add-on's name in the cloud's catalog. Defaults to the resource's name.
    pub template: Option<String>,
    /// Defaults to the newest that fits the cluster.
    pub version: Option<String>,
    /// Its settings. Keys that others added stay.
    pub values: BTreeMap<String, Value>,
    /// Settings that are merged into `values` and never shown.
    #[schema(write_only, inline)]
    pub secret_values: SecretValues,
}

/// A type of its own, because utoipa drops `write_only` from a plain map.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct SecretValues(pub BTreeMap<String, Value>);

/// A Kubernetes namespace.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct NamespaceSpec {
    pub labels: TextMap,
    pub annotations: TextMap,
}

/// A persistent volume claim.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct VolumeClaimSpec {
    /// Defaults to the cluster's default class.
    pub storage_class: Option<String>,
    /// Defaults to `ReadWriteOnce`.
    pub access_modes: Vec<String>,
    /// It can grow, but not shrink.
    #[schema(required, minimum = 1)]
    pub size_gib: u32,
    pub labels: TextMap,
    pub annotations: TextMap,
}

/// A Docker Compose file, deployed to a namespace.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct ApplicationSpec {
    /// The Compose file, as text.
    #[schema(required)]
    pub compose: String,
    /// The variables that `${NAME}` in the file refers to.
    pub environment: TextMap,
    /// Variables that reach the containers through a Secret, and are never shown.
    #[schema(write_only)]
    pub secret_environment: TextMap,
    /// Your name for this release.
    pub version: Option<String>,
    pub strategy: Option<Strategy>,
    /// With `blue_green`, the version that takes traffic. A new `version` stands by until this names it.
    pub live_version: Option<String>,
    /// Pull the newest image of each tag whenever a container starts.
    pub always_pull: Option<bool>,
    pub description: Option<String>,
}

/// `rolling` (the default) or `blue_green`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Strategy {
    Rolling,
    BlueGreen,
}
