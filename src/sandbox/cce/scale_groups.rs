//! The scale groups of a pool: `default`, which is its template, and any further ones.
//!
//! A node's `wire` names its `group`. A pool's has the groups that are `growing`, which get its new nodes.

use serde_json::{Value, json};

use super::errors::ensure;
use super::nodes::LEAVING;
use crate::sandbox::http::{Error, Fields};
use crate::sandbox::ids;
use crate::sandbox::objects::{Cluster, Node, Pool};

pub const DEFAULT: &str = "default";

fn further(pool: &Pool) -> &[Value] {
    pool.wire["spec"]["extensionScaleGroups"].items()
}

fn name(group: &Value) -> &str {
    group["metadata"]["name"].text()
}

pub fn names(pool: &Pool) -> impl Iterator<Item = &str> {
    [DEFAULT].into_iter().chain(further(pool).iter().map(name))
}

/// The ids of a group's nodes.
pub fn members(cluster: &Cluster, pool: &Pool, group: &str) -> Vec<String> {
    let is_member = |node: &&Node| node.state != LEAVING && !node.attached && node.wire["group"] == group;
    cluster.nodes_of(&pool.id).filter(is_member).map(|node| node.id.clone()).collect()
}

/// Sets the further groups whole. Gives the nodes of the old ones that are not repeated with their uid.
pub fn replace(cluster: &Cluster, pool: &mut Pool, given: &Value) -> Result<Vec<String>, Error> {
    let mut groups = given.items().to_vec();
    let has_zone = pool.wire["spec"]["nodeTemplate"]["az"] != "random";
    ensure(groups.is_empty() || has_zone, "A pool with scale groups cannot have a random az.")?;
    ensure(
        groups.iter().all(|group| !["", DEFAULT].contains(&name(group))),
        "A scale group needs a name of its own.",
    )?;
    let is_kept =
        |old: &&Value| groups.iter().any(|group| group["metadata"]["uid"] == old["metadata"]["uid"]);
    let dropped = further(pool).iter().filter(|old| old["metadata"]["uid"].is_string() && !is_kept(old));
    let homeless = dropped.flat_map(|group| members(cluster, pool, name(group))).collect();
    for group in &mut groups {
        group["metadata"]["uid"] = group["metadata"]["uid"].or(ids::uuid());
    }
    pool.wire["spec"]["extensionScaleGroups"] = groups.into();
    Ok(homeless)
}

/// Puts a new node into the emptiest of the growing groups.
pub fn place(cluster: &Cluster, pool: &Pool, node: &mut Node) {
    let growing = pool.wire["growing"].strings();
    let candidates = names(pool).filter(|group| growing.iter().any(|name| name == group));
    let emptiest = candidates.min_by_key(|group| members(cluster, pool, group).len()).unwrap_or(DEFAULT);
    node.wire["group"] = json!(emptiest);
    if let Some(group) = further(pool).iter().find(|group| name(group) == emptiest) {
        node.wire["spec"].extend_with(&group["spec"].only(&["flavor", "az"]));
    }
}

/// How many of the pool's nodes `initialNodeCount` leaves out: it is about the default group alone.
pub fn beyond_default(cluster: &Cluster, pool: &Pool) -> u32 {
    further(pool).iter().map(|group| members(cluster, pool, name(group)).len() as u32).sum()
}

pub fn statuses(cluster: &Cluster, pool: &Pool) -> Value {
    names(pool)
        .map(|name| json!({"name": name, "desiredNodeCount": members(cluster, pool, name).len()}))
        .collect()
}
