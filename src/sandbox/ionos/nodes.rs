//! The nodes of a pool.

use serde_json::{Value, json};

use super::{DIALECT, pools, rules, wire};
use crate::sandbox::http::{Error, Fields, Outcome, Reply, Request};
use crate::sandbox::ids;
use crate::sandbox::objects::{Cluster, Node, Pool};
use crate::sandbox::world::World;

pub fn name(cluster: &Cluster, pool: &Pool, node: &mut Node) {
    node.id = ids::uuid();
    node.server_id = node.id.clone();
    node.provider_id = format!("ionos://{}", node.id);
    node.name = format!("{}-{}", pool.name.to_lowercase(), ids::alphanumeric(10));
    node.wire = if cluster.wire["public"].is_true() {
        json!({"publicIP": public_ip(cluster, pool)})
    } else {
        json!({"privateIP": node.private_ip})
    };
}

fn public_ip(cluster: &Cluster, pool: &Pool) -> Value {
    let is_free =
        |address: &&Value| cluster.nodes_of(&pool.id).all(|node| node.wire["publicIP"] != **address);
    let reserved = pool.wire["publicIps"].items().iter().find(is_free).cloned();
    reserved.unwrap_or_else(|| json!(format!("198.51.100.{}", cluster.nodes.len() % 254 + 1)))
}

pub fn list(world: &mut World, request: &Request) -> Outcome {
    let (cluster, pool) = pools::find(world, request)?;
    let path = path(cluster, pool);
    let item = |node: &Node| match wire::depth(request) {
        0 => wire::reference(request, "node", &path, &node.id),
        _ => show(request, &path, node),
    };
    let items = world.list(cluster.nodes_of(&pool.id)).items.into_iter().map(item);
    Ok(Reply::ok(wire::collection(request, &path, items)))
}

pub fn get(world: &mut World, request: &Request) -> Outcome {
    let (cluster, pool) = pools::find(world, request)?;
    Ok(Reply::ok(show(request, &path(cluster, pool), find(cluster, request)?)))
}

/// The pool shrinks, and does not refill.
pub fn delete(world: &mut World, request: &Request) -> Outcome {
    let (cluster, pool) = pools::find_active(world, request)?;
    find(cluster, request)?;
    if pool.size <= pool.autoscaling.map_or(1, |bounds| bounds.min) {
        return Err(rules::broken_rule("[VDC-14-1826] The node pool would fall below its minimum size."));
    }
    world.retire_node(request.param("node"));
    pools::work_on(world, request.param("pool"), "UPDATING", |world, pool_id| {
        let pool = world.pool_mut(pool_id)?;
        pool.size = pool.size.saturating_sub(1);
        Some(())
    });
    Ok(Reply::empty(202))
}

/// The new node joins before the old one leaves.
pub fn replace(world: &mut World, request: &Request) -> Outcome {
    let (cluster, _) = pools::find_active(world, request)?;
    let old_id = find(cluster, request)?.id.clone();
    world.add_pool_node(request.param("pool"));
    pools::work_on(world, request.param("pool"), "UPDATING", move |world, _| world.remove(&old_id));
    Ok(Reply::empty(202))
}

fn find<'c>(cluster: &'c Cluster, request: &Request) -> Result<&'c Node, Error> {
    let node = cluster.nodes.get(request.param("node"));
    node.filter(|node| node.is_in(request.param("pool"))).ok_or_else(rules::not_found)
}

fn path(cluster: &Cluster, pool: &Pool) -> String {
    format!("{}/{}/nodes", pools::path(cluster), pool.id)
}

/// A node that is still being provisioned has no id yet.
fn show(request: &Request, path: &str, node: &Node) -> Value {
    let mut properties = json!({"name": node.name, "k8sVersion": node.version});
    properties.extend_with(&node.wire);
    let reference = if node.state == DIALECT.node_joining {
        json!({"type": "node"})
    } else {
        wire::reference(request, "node", path, &node.id)
    };
    wire::object(reference, node.state, node.created, properties)
}
