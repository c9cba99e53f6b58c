//! Nodes: a pool's own, a dedicated cluster's masters, and servers that are attached by hand.
//! A node's id is its ECS instance id.

use serde_json::{Value, json};

use super::errors::{self, ensure};
use super::input::{self, PASSWORD, passes};
use super::tasks::{self, Started, Task};
use super::{catalog, clusters, pools};
use crate::sandbox::emulator::Kind;
use crate::sandbox::http::{Error, Fields, Outcome, Reply, Request};
use crate::sandbox::ids;
use crate::sandbox::objects::{Cluster, Node, Pool};
use crate::sandbox::rules::Rule;
use crate::sandbox::world::World;

pub const JOINING: &str = "initial";
pub const LEAVING: &str = "removing";
/// The type of a leftover machine.
pub const SERVER: &str = "server";

fn new_instance_id() -> String {
    format!("i-{}", ids::alphanumeric(20))
}

/// Gives a node that has its address the rest of its identity. `machine` overrides the wire's defaults.
fn identify(node: &mut Node, cluster: &Cluster, instance_id: String, machine: &Value) {
    node.name = format!("{}.{}", cluster.region, node.private_ip);
    node.provider_id = format!("{}.{instance_id}", cluster.region);
    node.wire = json!({
        "instance_role": "Worker", "instance_name": format!("worker-k8s-for-cs-{}", cluster.id),
        "instance_type": "ecs.g7.xlarge", "instance_charge_type": "PostPaid", "spot_strategy": "NoSpot",
        "image_id": catalog::IMAGE_ID, "source": "",
    });
    node.wire.extend_with(machine);
    (node.id, node.server_id) = (instance_id.clone(), instance_id);
}

pub fn name_pool_node(cluster: &Cluster, pool: &Pool, node: &mut Node) {
    let mut machine = pool.wire["scaling_group"].only(&["instance_charge_type", "spot_strategy", "image_id"]);
    machine.extend_with(&json!({"instance_type": pool.machine_type, "source": "ess_attach"}));
    identify(node, cluster, new_instance_id(), &machine);
    node.labels.insert("alibabacloud.com/nodepool-id".to_owned(), pool.id.clone());
    if pool.autoscaling.is_some() {
        node.labels.insert(pools::AUTOSCALED_LABEL.to_owned(), "true".to_owned());
    }
}

pub fn add_masters(world: &mut World, cluster_id: &str) -> Option<()> {
    let config = world.clusters.get(cluster_id)?.wire["detail"]["control_plane_config"].clone();
    let count = config["size"].as_u64().unwrap_or(3) as usize;
    for instance_type in config["instance_types"].items().iter().cycle().take(count) {
        let private_ip = world.next_private_ip();
        let cluster = world.clusters.get(cluster_id)?;
        let mut node = Node { private_ip, version: cluster.version.clone(), ..Node::default() };
        let machine = json!({
            "instance_role": "Master", "instance_name": format!("master-k8s-for-cs-{cluster_id}"),
            "instance_type": instance_type, "instance_charge_type": config["charge_type"],
            "image_id": config["image_id"],
        });
        identify(&mut node, cluster, new_instance_id(), &machine);
        world.add_node(cluster_id, node);
    }
    Some(())
}

fn is_prepaid(node: &Node) -> bool {
    node.wire["instance_charge_type"] == "PrePaid"
}

/// Whether a machine is still there after its pool or cluster is deleted.
pub fn outlives(cluster: &Cluster, node: &Node) -> bool {
    let pool = node.pool_id.as_ref().and_then(|id| cluster.pools.get(id));
    is_prepaid(node) || (node.attached && !pool.is_some_and(pools::has_desired_size))
}

/// Brings a pool to its size. Prepaid machines that leave it are never released.
pub fn scale(world: &mut World, pool_id: &str) -> Option<()> {
    world.scale(pool_id);
    let leaving = world.cluster_of(pool_id)?.nodes_of(pool_id).filter(|node| node.state == LEAVING);
    let kept: Vec<_> =
        leaving.filter(|node| is_prepaid(node)).map(|node| (node.id.clone(), SERVER)).collect();
    world.leftovers.extend(kept);
    Some(())
}

/// A pool with a desired size replaces an instance that was released behind its back.
pub fn refill(world: &mut World, request: &Request) -> Result<(), Error> {
    let pools = input::cluster(world, request)?.pools.values();
    let kept_full = pools.filter(|pool| pool.state == "active" && pools::has_desired_size(pool));
    for id in kept_full.map(|pool| pool.id.clone()).collect::<Vec<_>>() {
        scale(world, &id);
    }
    Ok(())
}

/// A worker with no pool of ours is in the default pool, and a master is in none.
pub fn pool_id<'a>(cluster: &'a Cluster, node: &'a Node) -> &'a str {
    match &node.pool_id {
        Some(id) => id,
        None if node.attached => cluster.wire["default_pool"].text(),
        None => "",
    }
}

fn view(cluster: &Cluster, node: &Node) -> Value {
    let mut view = json!({
        "instance_id": node.id, "node_name": node.name, "host_name": format!("iZ{}Z", &node.id[2..]),
        "nodepool_id": pool_id(cluster, node), "ip_address": [node.private_ip], "state": node.state,
        "node_status": if node.ready { "Ready" } else { "NotReady" }, "instance_status": "Running",
        "creation_time": tasks::time(node.created), "expired_time": "2099-12-31T15:59:00Z",
        "is_aliyun_node": true, "error_message": "",
    });
    view.extend_with(&node.wire);
    view
}

pub fn list(world: &mut World, request: &Request) -> Outcome {
    refill(world, request)?;
    let cluster = input::cluster(world, request)?;
    let (pool, state) = (request.query("nodepool_id"), request.query("state").filter(|state| state != "all"));
    let (ids, names) = (request.query("instanceIds"), request.query("nodeNames"));
    let among = |filter: &Option<String>, value: &str| {
        filter.as_ref().is_none_or(|joined| joined.split(',').any(|wanted| wanted == value))
    };
    // A pool's new machine is missing until it has registered.
    let registered = cluster.nodes.values().filter(|node| node.attached || node.state != JOINING);
    let matching = registered.filter(|node| {
        passes(&pool, pool_id(cluster, node))
            && passes(&state, node.state)
            && among(&ids, &node.id)
            && among(&names, &node.name)
    });
    let (nodes, page) = input::page(world, request, ["pageNumber", "pageSize"], matching)?;
    let nodes: Vec<_> = nodes.into_iter().map(|node| view(cluster, node)).collect();
    Ok(Reply::ok(json!({"nodes": nodes, "page": page})))
}

pub fn attach_to_pool(world: &mut World, request: &Request) -> Outcome {
    let started = attach(world, request, input::body(request, "AttachToPool")?, request.param("pool"))?;
    Ok(Reply::ok(json!({"request_id": request.id, "task_id": started.task_id})))
}

pub fn attach_to_cluster(world: &mut World, request: &Request) -> Outcome {
    let body = input::body(request, "AttachInstances")?;
    let pool_id = body["nodepool_id"].or(input::cluster(world, request)?.wire["default_pool"].clone());
    let verdict = |id: &Value| match world.node(id.text()) {
        None => json!({"code": "200", "instanceId": id, "message": "successful"}),
        Some(_) => {
            json!({"code": "400", "instanceId": id, "message": "The instance is in a cluster already."})
        }
    };
    let list: Value = body["instances"].items().iter().map(verdict).collect();
    let started = attach(world, request, body, pool_id.text())?;
    Ok(Reply::ok(json!({"list": list, "task_id": started.task_id})))
}

/// A server that is in a cluster already fails only in the task's results.
fn attach(world: &mut World, request: &Request, body: &Value, pool_id: &str) -> Result<Started, Error> {
    let instance = Rule::Text("an ECS instance id", |text| text.starts_with("i-"));
    input::obey(
        body,
        &[("instances", Rule::Count(1, 100)), ("instances.*", instance), ("password", PASSWORD)],
    )?;
    let cluster = input::idle_cluster(world, request)?;
    ensure(!clusters::is_serverless(cluster), "A serverless cluster has no nodes.")?;
    let mut template = Node { attached: true, version: cluster.version.clone(), ..Node::default() };
    if let Some(pool) = own_pool(cluster, pool_id)? {
        ensure(pool.autoscaling.is_none(), "An autoscaled pool takes no existing instances.")?;
        (template.pool_id, template.version) = (Some(pool.id.clone()), pool.version.clone());
        (template.labels, template.taints) = (pool.labels.clone(), pool.taints.clone());
    }

    let cluster_id = request.param("cluster");
    let mut results = Vec::new();
    for id in body["instances"].strings() {
        let is_free = world.node(&id).is_none();
        if is_free {
            let mut node = Node { private_ip: world.next_private_ip(), ..template.clone() };
            identify(&mut node, &world.clusters[cluster_id], id.clone(), &json!({"instance_name": id}));
            world.add_node(cluster_id, node);
        }
        results.push((id, is_free));
    }
    let task = Task::new("cluster_attach", cluster_id, "scaling").on_pool(pool_id).with_results(&results);
    Ok(task.start(world, |_| Some(())))
}

/// `None` for the default pool.
fn own_pool<'c>(cluster: &'c Cluster, id: &str) -> Result<Option<&'c Pool>, Error> {
    if cluster.wire["default_pool"] == id {
        return Ok(None);
    }
    cluster.pools.get(id).map(Some).ok_or_else(|| errors::not_found(Kind::Pool))
}

pub fn remove_from_pool(world: &mut World, request: &Request) -> Outcome {
    let cluster = input::idle_cluster(world, request)?;
    own_pool(cluster, request.param("pool"))?;
    let ids = input::list(request, "instance_ids", "[string]")?.strings();
    let is_member = |id: &String| {
        cluster.nodes.get(id).is_some_and(|node| pool_id(cluster, node) == request.param("pool"))
    };
    ensure(!ids.is_empty() && ids.iter().all(is_member), "instance_ids must name nodes of this pool.")?;
    let started = remove(world, request, ids, input::flag(request, "release_node")?)?;
    Ok(Reply::ok(json!({"request_id": request.id, "task_id": started.task_id})))
}

pub fn remove_by_name(world: &mut World, request: &Request) -> Outcome {
    let body = input::body(request, "DeleteClusterNodes")?;
    let names = body["nodes"].strings();
    let named = input::idle_cluster(world, request)?.nodes.values().filter(|node| names.contains(&node.name));
    let ids: Vec<_> = named.map(|node| node.id.clone()).collect();
    ensure(
        !ids.is_empty() && ids.len() == names.len(),
        "nodes must be Kubernetes names of this cluster's nodes.",
    )?;
    remove(world, request, ids, body["release_node"].is_true())?.reply(request)
}

/// A pool shrinks by what it loses, but an autoscaled one never below its minimum.
fn remove(world: &mut World, request: &Request, ids: Vec<String>, releases: bool) -> Result<Started, Error> {
    for id in ids {
        let cluster = input::cluster_mut(world, request)?;
        let node = &cluster.nodes[&id];
        let is_kept = !releases || is_prepaid(node);
        let pool = node.pool_id.as_ref().and_then(|pool_id| cluster.pools.get_mut(pool_id));
        if let Some(pool) = pool.filter(|_| !node.attached) {
            pool.size = pool.size.saturating_sub(1).max(pool.autoscaling.map_or(0, |bounds| bounds.min));
        }
        world.retire_node(&id);
        world.leftovers.extend(is_kept.then_some((id, SERVER)));
    }
    refill(world, request)?;
    Ok(Task::new("cluster_node_delete", request.param("cluster"), "removing").start(world, |_| Some(())))
}
