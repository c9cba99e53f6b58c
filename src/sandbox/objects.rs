//! What every cloud holds. These types serialize as the control API's `/state`.
//!
//! The named fields are the truth, and the control API changes them behind a cloud's back. `wire` keeps
//! the rest in whatever form suits the cloud, which builds each reply from both. `state` and `version`
//! are in the cloud's own words.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};

use super::http::Fields;
use super::kubernetes::Store;

pub type Labels = BTreeMap<String, String>;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Cluster {
    pub id: String,
    pub name: String,
    pub region: String,
    pub version: String,
    pub state: &'static str,
    pub tags: Labels,
    #[serde(serialize_with = "as_list")]
    pub pools: BTreeMap<String, Pool>,
    /// Those of its pools too.
    #[serde(serialize_with = "as_list")]
    pub nodes: BTreeMap<String, Node>,
    #[serde(serialize_with = "as_list")]
    pub addons: BTreeMap<String, Addon>,
    #[serde(skip)]
    pub created: Timestamp,
    #[serde(skip)]
    pub wire: Value,
    #[serde(skip)]
    pub kubernetes: Store,
}

impl Cluster {
    pub fn nodes_of<'a>(&'a self, pool_id: &'a str) -> impl Iterator<Item = &'a Node> {
        self.nodes.values().filter(move |node| node.is_in(pool_id))
    }

    pub fn nodes_of_mut<'a>(&'a mut self, pool_id: &'a str) -> impl Iterator<Item = &'a mut Node> {
        self.nodes.values_mut().filter(move |node| node.is_in(pool_id))
    }

    pub fn addon_named(&self, name: &str) -> Option<&Addon> {
        self.addons.values().find(|addon| addon.name == name)
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Pool {
    pub id: String,
    pub name: String,
    pub state: &'static str,
    /// What new nodes get. If it is empty, they get the cluster's.
    pub version: String,
    /// The target count, without attached nodes.
    pub size: u32,
    pub autoscaling: Option<Bounds>,
    pub labels: Labels,
    pub taints: Vec<Taint>,
    pub tags: Labels,
    pub machine_type: String,
    #[serde(skip)]
    pub created: Timestamp,
    #[serde(skip)]
    pub wire: Value,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Node {
    pub id: String,
    /// Its name in Kubernetes.
    pub name: String,
    pub pool_id: Option<String>,
    pub state: &'static str,
    pub ready: bool,
    pub version: String,
    pub server_id: String,
    pub private_ip: String,
    /// How often an operating system was installed on its server.
    pub installs: u32,
    pub labels: Labels,
    pub taints: Vec<Taint>,
    pub tags: Labels,
    /// Its `spec.providerID` in Kubernetes.
    pub provider_id: String,
    /// Joined by hand, so its pool's size does not count it.
    #[serde(skip)]
    pub attached: bool,
    #[serde(skip)]
    pub created: Timestamp,
    #[serde(skip)]
    pub wire: Value,
}

impl Node {
    pub fn is_in(&self, pool_id: &str) -> bool {
        self.pool_id.as_deref() == Some(pool_id)
    }

    /// Follows a change of its pool's labels, and keeps those from elsewhere.
    pub fn swap_labels(&mut self, old: &Labels, new: &Labels) {
        self.labels.retain(|key, _| !old.contains_key(key));
        self.labels.extend(new.clone());
    }

    pub fn swap_taints(&mut self, old: &[Taint], new: &[Taint]) {
        self.taints.retain(|taint| !old.contains(taint) && !new.contains(taint));
        self.taints.extend_from_slice(new);
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Addon {
    /// Unique in the cloud, even where the cloud has no such id.
    pub id: String,
    pub name: String,
    pub version: String,
    pub state: &'static str,
    pub values: Value,
    #[serde(skip)]
    pub created: Timestamp,
    #[serde(skip)]
    pub wire: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bounds {
    pub min: u32,
    pub max: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Taint {
    pub key: String,
    pub value: String,
    pub effect: String,
}

impl Taint {
    pub const EFFECTS: [&str; 3] = ["NoSchedule", "PreferNoSchedule", "NoExecute"];

    /// Reads a list in Kubernetes' own spelling.
    pub fn list(list: &Value) -> Vec<Taint> {
        let read = |taint: &Value| {
            let [key, value, effect] = ["key", "value", "effect"].map(|name| taint[name].text().to_owned());
            Taint { key, value, effect }
        };
        list.items().iter().map(read).collect()
    }
}

/// Reads a list such as `[{"Key": "a", "Value": "b"}]`, given the names of its two members.
pub fn from_pairs(list: &Value, key: &str, value: &str) -> Labels {
    list.items().iter().map(|pair| (pair[key].text().to_owned(), pair[value].text().to_owned())).collect()
}

/// The reverse of [`from_pairs`].
pub fn to_pairs(labels: &Labels, key: &str, value: &str) -> Value {
    labels.iter().map(|(name, text)| json!({key: name, value: text})).collect()
}

fn as_list<T: Serialize, S: Serializer>(map: &BTreeMap<String, T>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(map.values())
}
