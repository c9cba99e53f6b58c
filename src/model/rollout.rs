//! A rollout raises the version of many clusters, wave by wave.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::Display;
use utoipa::ToSchema;

use super::{formats::Duration, version::Version};

/// Raises the `version` of the clusters that `selector` matches when it starts. Only `paused` can change.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct RolloutSpec {
    /// Which clusters, by their labels. Empty means all of the project's.
    #[schema(format = "selector", example = "team=shop")]
    pub selector: String,
    #[schema(required)]
    pub version: Option<Version>,
    /// Each cluster is in the first wave that matches it. Without any, all go one at a time.
    pub waves: Vec<Wave>,
    /// No further cluster starts. A patch that sets it to false also resumes a halted rollout.
    pub paused: bool,
}

/// Clusters that are upgraded together. The next wave starts when all of them have been ready for `soak`.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Wave {
    /// Empty means all that are left.
    #[schema(format = "selector", example = "env=staging")]
    pub selector: String,
    /// The most clusters that upgrade at once. One by default.
    #[schema(minimum = 1)]
    pub max_parallel: Option<u32>,
    pub soak: Option<Duration>,
}

impl RolloutSpec {
    pub fn waves(&self) -> Vec<Wave> {
        if self.waves.is_empty() { vec![Wave::default()] } else { self.waves.clone() }
    }
}

/// How far a rollout has come.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RolloutProgress {
    /// Rollouts: the name of the token that started it, which is the author of its changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub started_by: Option<String>,
    /// Rollouts: the wave that is under way, counted from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wave: Option<u32>,
    /// Rollouts: since when all of that wave have been ready on the new version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub soaking_since: Option<Timestamp>,
    /// Rollouts: each cluster that the selector matched, in the order of their turns.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clusters: Vec<RolloutCluster>,
}

/// One cluster's part in a rollout.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RolloutCluster {
    pub name: String,
    pub state: RolloutState,
    /// Counted from 1. Absent for a cluster that falls in no wave.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wave: Option<u32>,
    /// The version that it ran when the rollout started.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// The versions that its cloud takes it through.
    pub steps: Vec<String>,
    /// Why it is skipped or has failed, or what it waits for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

/// Where one cluster of a rollout stands.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RolloutState {
    Pending,
    Upgrading,
    Upgraded,
    Failed,
    Skipped,
}
