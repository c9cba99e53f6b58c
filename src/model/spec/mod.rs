//! The shape of each kind's spec. How a field behaves on a cloud is in that cloud's field table.
//!
//! Specs are stored as the JSON that users wrote. These types give the schema, and typed access for
//! the rules that span several fields.

mod account;
pub mod alibaba;
pub mod cce;
mod cluster;
pub mod ionos;
mod machine;
mod nodes;
pub mod tencent;
mod workloads;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

pub use self::{account::*, cluster::*, machine::*, nodes::*, workloads::*};
use super::{json, kind::Kind, rollout::RolloutSpec, schema::Components};

pub type TextMap = BTreeMap<String, String>;

/// A project groups accounts, clusters and the tokens that may reach them.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct ProjectSpec {
    #[schema(max_length = 1000)]
    pub description: Option<String>,
}

/// Reads a spec that has passed its schema.
pub fn typed<'a, T: Deserialize<'a> + Default>(spec: &'a Value) -> T {
    // Every member has a default, and `Shape::clean` has removed whatever would not parse.
    T::deserialize(spec).unwrap_or_default()
}

/// What an object that cannot carry a marker is known by, on every cloud.
pub fn natural_key<'a>(kind: Kind, name: &'a str, spec: &'a Value) -> Option<&'a str> {
    match kind {
        Kind::Addon => Some(addon_template(name, spec)),
        Kind::Node => json::text(spec, "/server_id"),
        _ => None,
    }
}

pub fn addon_template<'a>(name: &'a str, spec: &'a Value) -> &'a str {
    json::text(spec, "/template").unwrap_or(name)
}

pub(super) fn add_schema(kind: Kind, components: &mut Components) -> Value {
    match kind {
        Kind::Project => components.add::<ProjectSpec>(),
        Kind::Account => components.add::<AccountSpec>(),
        Kind::Cluster => components.add::<ClusterSpec>(),
        Kind::NodePool => components.add::<NodePoolSpec>(),
        Kind::Node => components.add::<NodeSpec>(),
        Kind::Addon => components.add::<AddonSpec>(),
        Kind::Namespace => components.add::<NamespaceSpec>(),
        Kind::VolumeClaim => components.add::<VolumeClaimSpec>(),
        Kind::Application => components.add::<ApplicationSpec>(),
        Kind::Rollout => components.add::<RolloutSpec>(),
    }
}
