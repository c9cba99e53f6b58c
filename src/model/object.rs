//! An object in a cloud, as its driver reports it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{json, version::Version};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Object {
    pub id: String,
    pub name: String,
    /// The marker that some Fleetwright stamped on it at creation.
    pub marker: Option<String>,
    /// For objects that cannot carry a marker and exist once per cluster: an add-on's template, a server's id.
    pub natural_key: Option<String>,
    /// It may just as well be a pool's own machine, so it counts only if a record claims it.
    pub only_if_claimed: bool,
    pub state: State,
    /// Its settings, in the spec's own shape.
    pub spec: Value,
    /// In the shape of `status.observed`.
    pub observed: Value,
    /// As the cloud sent it.
    pub raw: Value,
}

/// A cloud's many states, by what we may do in them. Each text goes into `status.message`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum State {
    #[default]
    Ready,
    /// As ready as it can get by itself: a claim that waits for its first consumer.
    Idle(String),
    /// Takes changes, but is not ready yet: a pool whose nodes are still joining.
    Settling(String),
    /// Takes no changes now. Any state that a driver does not know is this.
    Busy(String),
    Failed(String),
    Hibernated,
    Deleting,
}

impl State {
    /// Whether the object's settings are complete and steady enough to compare with a spec.
    pub fn can_be_compared(&self) -> bool {
        !matches!(self, State::Busy(_) | State::Deleting)
    }
}

impl Object {
    /// The setting at a dotted `path` of the spec.
    pub fn get(&self, path: &str) -> Option<&Value> {
        json::get(&self.spec, path)
    }

    pub fn text(&self, path: &str) -> Option<&str> {
        self.get(path)?.as_str()
    }

    /// The Kubernetes version that it runs.
    pub fn version(&self) -> Option<Version> {
        self.text("version")?.parse().ok()
    }

    /// The number of nodes that a pool aims for now.
    pub fn size(&self) -> Option<u64> {
        self.get("size")?.as_u64()
    }
}
