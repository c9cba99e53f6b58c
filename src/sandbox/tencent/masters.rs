//! The machines that a cluster is created with, and the masters of an independent cluster.

use serde_json::Value;

use super::api::{self, one_of, require};
use super::servers::Disposal;
use super::{clusters, nodes};
use crate::sandbox::http::{Error, Fields, Outcome, Request};
use crate::sandbox::objects::{Cluster, Node};
use crate::sandbox::world::World;

/// The nodes that `RunInstancesForNode` or `ExistedInstancesForNode` ask for.
pub fn machines(world: &mut World, cluster: &Cluster, body: &Value) -> Result<Vec<Node>, Error> {
    let (new, existing) = (body["RunInstancesForNode"].items(), body["ExistedInstancesForNode"].items());
    require(new.is_empty() || existing.is_empty(), "Send new or existing machines, not both.")?;
    let joining = &body["InstanceAdvancedSettings"];
    let mut all = Vec::new();
    for group in new.iter().chain(existing) {
        one_of(group, "NodeRole", &["MASTER_ETCD", "WORKER"])?;
        let mut members = Vec::new();
        for order in group["RunInstancesPara"].items() {
            members.extend(nodes::bought(world, cluster, &api::inner_json(order), joining)?);
        }
        let servers = &group["ExistedInstancesPara"];
        for id in servers["InstanceIds"].strings() {
            members.push(nodes::adopted(world, cluster, &id, servers, joining)?);
        }
        members.iter_mut().for_each(|node| node.wire["role"] = group["NodeRole"].clone());
        all.extend(members);
    }
    Ok(all)
}

/// Checks the masters among the nodes that a cluster would have.
pub fn check_count<'n>(cluster: &Cluster, nodes: impl Iterator<Item = &'n Node>) -> Result<(), Error> {
    let masters: Vec<_> =
        nodes.filter(|node| nodes::is_master(node)).map(|node| &node.wire["server"]).collect();
    if cluster.wire["shown"]["ClusterType"] != clusters::INDEPENDENT {
        return require(masters.is_empty(), "A managed cluster has no masters of its own.");
    }
    require((3..=7).contains(&masters.len()), "An independent cluster needs 3 to 7 masters.")?;
    let is_large =
        |server: &&Value| server["CPU"].as_u64() >= Some(4) && server["Memory"].as_u64() >= Some(8);
    require(masters.iter().all(is_large), "A master needs at least 4 cores and 8 GB.")
}

pub fn scale_out(world: &mut World, request: &Request) -> Outcome {
    let outline = nodes::outline(clusters::running(world, request)?);
    let added = machines(world, &outline, &request.json)?;
    check_count(&outline, clusters::running(world, request)?.nodes.values().chain(&added))?;
    added.into_iter().for_each(|node| world.add_node(&outline.id, node));
    clusters::work(world, request, "MasterScaling", |_| {})
}

pub fn scale_in(world: &mut World, request: &Request) -> Outcome {
    let (cluster, leaving) = (clusters::running(world, request)?, request.json["ScaleInMasters"].items());
    let mut disposals = Vec::new();
    for master in leaving {
        let id = master["InstanceId"].text();
        require(cluster.nodes.get(id).is_some_and(nodes::is_master), &format!("{id} is not a master."))?;
        disposals.push((id, Disposal::of(master)?));
    }
    check_count(
        cluster,
        cluster.nodes.values().filter(|node| disposals.iter().all(|(id, _)| *id != node.id)),
    )?;
    for (id, disposal) in disposals {
        nodes::remove_later(world, id, disposal);
    }
    clusters::work(world, request, "MasterScaling", |_| {})
}
