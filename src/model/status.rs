//! What was last seen of a resource in its cloud.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};
use utoipa::ToSchema;

use super::rollout::RolloutProgress;

/// At work: `pending`, `creating`, `updating`, `deleting`, `stalled`. The others are at rest.
/// A rollout is `running`, `paused`, `halted` or `done`.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    ToSchema,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Phase {
    #[default]
    Pending,
    Creating,
    Updating,
    Deleting,
    Stalled,
    Ready,
    Drifted,
    Hibernated,
    Failed,
    Missing,
    Paused,
    Running,
    Halted,
    Done,
}

impl Phase {
    pub const ALL: &[Phase] = Phase::VARIANTS;

    pub fn at_work(self) -> bool {
        matches!(
            self,
            Phase::Pending
                | Phase::Creating
                | Phase::Updating
                | Phase::Deleting
                | Phase::Stalled
                | Phase::Running
        )
    }

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// What was last seen in the cloud, and what Fleetwright is doing about it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Status {
    pub phase: Phase,
    /// True from the moment a write is acknowledged until that generation is at rest. A cluster's
    /// covers its children.
    pub reconciling: bool,
    /// Present and true once a delete has been asked for.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub deleting: bool,
    /// When the cloud was last read for this resource.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_at: Option<Timestamp>,
    #[serde(flatten)]
    #[schema(inline)]
    pub report: Report,
}

/// The part of a status that only workers write.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Report {
    /// The generation that the rest of this status speaks of.
    pub observed_generation: i64,
    /// A stable code for why it is in this phase. The set may grow.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What it waits for or what to do, with the cloud's own code and request id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cloud_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cloud_name: Option<String>,
    /// The fields in which the cloud differs from the spec.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub drift: Vec<Drift>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed: Option<Observed>,
    /// A cluster's children, counted by phase.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub children: BTreeMap<String, u32>,
    #[serde(flatten)]
    #[schema(inline)]
    pub rollout: RolloutProgress,
}

/// A field in which the cloud differs from the spec. Secret values are masked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Drift {
    #[schema(example = "node_labels")]
    pub path: String,
    pub desired: Value,
    pub observed: Value,
}

/// What the cloud reports. Each kind has the members that apply to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Observed {
    /// The object's state, in the cloud's own word.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
    /// The running version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub public_endpoint: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub private_endpoint: Option<String>,
    /// The number of nodes that a pool aims for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ready_nodes: Option<u32>,
    /// Nodes made before the last change that reaches new nodes only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outdated_nodes: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub private_ip: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub public_ip: Option<String>,
    /// An application's services.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub services: Vec<ServiceStatus>,
    /// What the cloud chose for fields that the spec leaves unset, by path.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub chosen: BTreeMap<String, Value>,
    /// Facts that only this cloud has, such as the id of a scaling group.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub outputs: BTreeMap<String, Value>,
}

/// One service of an application.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ServiceStatus {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    pub replicas: u32,
    pub ready_replicas: u32,
}

/// The codes of `status.reason`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Reason {
    InProgress,
    CloudBusy,
    WaitingForCluster,
    WaitingForChildren,
    WaitingForPool,
    WaitingForConsumer,
    NotListed,
    OutcomeUnknown,
    Throttled,
    CloudUnreachable,
    ClusterUnreachable,
    Draining,
    DrainBlocked,
    OutsideWindow,
    Soaking,
    ClusterFailed,
    Held,
    Paused,
    ObserveOnly,
    DriftReported,
    RepairWouldDestroy,
    ImmutableField,
    Vanished,
    NameTaken,
    SurplusObject,
    UnmanagedChildren,
    CredentialsRejected,
    PermissionDenied,
    QuotaExceeded,
    CloudRejected,
    CloudFailed,
    NotApplied,
    Unsupported,
}

/// Why a resource is where it is: a stable code, and a sentence for people.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub reason: Reason,
    pub message: String,
}

impl Reason {
    pub fn note(self, message: impl Into<String>) -> Note {
        Note { reason: self, message: message.into() }
    }
}
