//! How Fleetwright treats a resource. None of it is sent to a cloud.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{formats::Duration, window::DisruptionWindow};

/// How Fleetwright treats this resource. A PUT that omits `management` or `on_delete` keeps them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Policy {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub management: Option<Management>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_drift: Option<OnDrift>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_delete: Option<OnDelete>,
    /// Replace a pool or node for a change that it cannot take in place, or that would reach new
    /// nodes only. The successor is ready before the old one is drained.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allow_replace: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeouts: Option<Timeouts>,
    /// Clusters: upgrades and replacements, of the cluster and all in it, start only inside one of these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub disruption_windows: Vec<DisruptionWindow>,
}

/// `manage` (the default), `observe` (reads only; the default with `cloud_id`) or `paused` (no calls).
/// A cluster's `observe` or `paused` binds its children.
// Ordered by restraint, so that the stricter of a parent's and a child's is their maximum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Management {
    #[default]
    Manage,
    Observe,
    Paused,
}

/// `repair` (the default: all but steps that remove or reinstall machines), `enforce` (those too)
/// or `report`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum OnDrift {
    #[default]
    Repair,
    Enforce,
    Report,
}

/// `destroy` (the default), `detach` (machines leave the cluster and keep running; the default for
/// attached servers) or `forget` (the cloud is not touched; the default for what was adopted).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum OnDelete {
    #[default]
    Destroy,
    Detach,
    Forget,
}

/// Past its timeout a resource is `stalled`, and work goes on. Each defaults to one hour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Timeouts {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub create: Option<Duration>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub update: Option<Duration>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delete: Option<Duration>,
}

impl Timeouts {
    pub const DEFAULT: Duration = Duration(std::time::Duration::from_secs(3600));
}

impl Policy {
    pub fn management(&self) -> Management {
        self.management.unwrap_or_default()
    }

    /// Observing never writes, so all that it can do on a delete is forget.
    pub fn on_delete(&self) -> OnDelete {
        match self.management() {
            Management::Observe => OnDelete::Forget,
            _ => self.on_delete.unwrap_or_default(),
        }
    }

    pub fn allows_replace(&self) -> bool {
        self.allow_replace.unwrap_or_default()
    }
}
