//! Nodes, single or in a pool.
//!
//! Kubernetes knows a node by its address. Its `wire` has CCE's `name`, `labels` and `spec`, its pool's
//! `revision`, its `address_id` and its `subscription`.

use std::ops::Bound::{Excluded, Unbounded};

use serde_json::{Value, json};

use super::errors::{self, ensure};
use super::machine::{self, Machine};
use super::{
    Operator, addresses, catalog, cluster_reads, input, jobs, list_of, metadata, object, operator, orders,
    scale_groups,
};
use crate::sandbox::http::{Error, Fields, Outcome, Reply, Request};
use crate::sandbox::ids;
use crate::sandbox::objects::{Cluster, Node, Pool};
use crate::sandbox::rules::Rule;
use crate::sandbox::world::World;

pub const JOINING: &str = "Build";
pub const LEAVING: &str = "Deleting";

/// This subnet lacks the cloud's DNS, so its nodes stay `Installing` for ever.
const SUBNET_WITHOUT_DNS: &str = "00000000-0000-4000-8000-00000000dead";

pub fn is_in_transit(node: &Node) -> bool {
    [JOINING, LEAVING].contains(&node.state)
}

pub fn is_prepaid(node: &Node) -> bool {
    !node.wire["subscription"].is_null()
}

pub fn as_leftover(node: &Node) -> (String, &'static str) {
    (node.server_id.clone(), "server")
}

/// Gives a node that has its address its ids and wire fields.
fn identify(node: &mut Node, cluster: &Cluster, name: &str, spec: &Value) {
    (node.id, node.server_id) = (ids::uuid(), ids::uuid());
    (node.name, node.provider_id) = (node.private_ip.clone(), node.id.clone());
    node.wire = json!({"name": name, "spec": spec, "subscription": orders::subscription(spec)});
    if spec["az"] == "random" {
        node.wire["spec"]["az"] = json!(operator::first_zone(&cluster.region));
    }
    node.labels.insert("os.architecture".to_owned(), "amd64".to_owned());
}

pub fn name_pool_node(cluster: &Cluster, pool: &Pool, node: &mut Node) {
    let name = format!("{}-{}", pool.name, ids::alphanumeric(5));
    identify(node, cluster, &name, &pool.wire["spec"]["nodeTemplate"]);
    node.wire["revision"] = pool.wire["revision"].clone();
    scale_groups::place(cluster, pool, node);
    node.labels.insert(machine::POOL_LABEL.to_owned(), pool.name.clone());
}

/// A node that belongs to no pool.
pub fn build(cluster: &Cluster, name: &str, private_ip: String, machine: &Machine) -> Node {
    let mut node = Node {
        version: cluster.version.clone(),
        private_ip,
        labels: machine.labels.clone(),
        taints: machine.taints.clone(),
        tags: machine.tags.clone(),
        ..Node::default()
    };
    identify(&mut node, cluster, name, &machine.spec);
    node
}

pub fn scale(world: &mut World, pool_id: &str) -> Option<()> {
    world.scale(pool_id);
    settle(world, &world.cluster_of(pool_id)?.id.clone())
}

/// Does what is CCE's own for the nodes that have just begun to come or go.
pub fn settle(world: &mut World, cluster_id: &str) -> Option<()> {
    let (mut kept, mut arrivals) = (Vec::new(), Vec::new());
    for node in world.clusters.get_mut(cluster_id)?.nodes.values_mut() {
        if node.state == LEAVING && (is_prepaid(node) || node.attached) {
            kept.push(as_leftover(node));
        } else if node.state == JOINING {
            arrivals.push(node.id.clone());
            if node.wire["spec"]["nodeNicSpec"]["primaryNic"]["subnetId"] == SUBNET_WITHOUT_DNS {
                node.state = "Installing";
            }
        }
    }
    world.leftovers.extend(kept);
    for id in arrivals {
        addresses::equip(world, &id);
    }
    Some(())
}

pub fn check_room(world: &World, cluster: &Cluster, more: u32) -> Result<(), Error> {
    let limit = catalog::flavor(cluster.wire["spec"]["flavor"].text()).map_or(0, |flavor| flavor.nodes);
    if world.limits && more > 0 && cluster.nodes.len() + more as usize > limit {
        return Err(Error::new(400, "CCE.01400014", "The cluster's flavor does not allow so many nodes."));
    }
    Ok(())
}

/// The cluster, if a node may be created in it or attached to it now.
pub fn receptive_cluster<'w>(world: &'w World, request: &Request, count: u32) -> Result<&'w Cluster, Error> {
    let cluster = input::usable_cluster(world, request)?;
    if cluster_reads::phase(cluster) != "Available" {
        let (status, code) = Operator::of(world).pick((400, "CCE.01400023"), (403, "CCE.01403001"));
        return Err(Error::new(status, code, "A node cannot be created while the cluster is scaling."));
    }
    check_room(world, cluster, count)?;
    Ok(cluster)
}

/// Labels, taints and tags are write-only, and so are scripts, `maxPods` and address settings.
fn view(operator: Operator, cluster: &Cluster, node: &Node) -> Value {
    let mut spec = node.wire["spec"].without(&["publicIP"]);
    spec["extendParam"] = spec["extendParam"].without(&machine::SCRIPTS).without(&["maxPods"]);
    spec["nodeNicSpec"]["primaryNic"].take_out("fixedIps");

    let pool = node.pool_id.as_ref().and_then(|id| cluster.pools.get(id));
    let made_up_pool = || ["az", "flavor", "os"].map(|name| spec[name].text()).join("#");
    let mut head = metadata(&node.id, node.wire["name"].text(), node.created);
    head["annotations"] =
        json!({"kubernetes.io/node-pool.id": node.pool_id.clone().unwrap_or_else(made_up_pool)});
    let mut status = json!({"phase": node.state, "serverId": node.server_id, "privateIP": node.private_ip});
    status.extend_with(&json!({"publicIP": node.wire["address_id"].as_str().map(addresses::address_of)}));
    if operator.is_otc() {
        head.extend_with(&node.wire.only(&["labels"]));
    } else if let Some(pool) = pool {
        head["ownerReferences"] = json!({"nodepoolID": pool.id, "nodepoolName": pool.name});
        status["configurationUpToDate"] = json!(node.wire["revision"] == pool.wire["revision"]);
    }
    object("Node", head, spec, status)
}

fn view_by_path(world: &World, request: &Request) -> Result<Value, Error> {
    let cluster = input::cluster(world, request)?;
    Ok(view(Operator::of(world), cluster, input::node(cluster, request.param("node"))?))
}

pub fn show(world: &mut World, request: &Request) -> Outcome {
    view_by_path(world, request).map(Reply::ok)
}

pub fn list(world: &mut World, request: &Request) -> Outcome {
    let (operator, cluster) = (Operator::of(world), input::cluster(world, request)?);
    if operator.is_otc() {
        return list_of(world, cluster.nodes.values().map(|node| view(operator, cluster, node)));
    }
    let limit = request.query("limit").map_or(Some(2000), |text| text.parse().ok());
    let limit = limit.filter(|limit| (1..=2000).contains(limit));
    let limit = limit.ok_or_else(|| errors::invalid("limit must be from 1 to 2000."))?;
    let after = request.query("marker").map_or(Unbounded, Excluded);
    let page = world.page(cluster.nodes.range((after, Unbounded)).map(|(_, node)| node), 0, limit);

    let mut page_info = json!({"currentCount": page.total.min(limit)});
    if let Some(last) = page.items.last().filter(|_| page.total > limit) {
        page_info["nextMarker"] = json!(last.id);
    }
    let items: Value = page.items.iter().map(|node| view(operator, cluster, node)).collect();
    Ok(Reply::ok(json!({"kind": "List", "apiVersion": "v3", "items": items, "pageInfo": page_info})))
}

/// Names need not be unique, so a repeated request buys a second server. The reply has no node id.
pub fn create(world: &mut World, request: &Request) -> Outcome {
    let body = input::document(request, "NodeCreateRequest", "Node")?;
    input::obey(body, &[("spec.count", Rule::Between(1, 500))])?;
    let count = body["spec"]["count"].as_u64().unwrap_or(1) as u32;
    let cluster = receptive_cluster(world, request, count)?;
    let machine = machine::read(Operator::of(world), cluster, &body["spec"])?;
    let name = body["metadata"]["name"].or(format!("node-{}", ids::alphanumeric(5))).text().to_owned();
    input::check_name(&name.replace('.', "-"), 1..=56)?;
    let fixed_ip = machine.spec["nodeNicSpec"]["primaryNic"]["fixedIps"][0].as_str();
    let is_free = |ip| count == 1 && cluster.nodes.values().all(|node| node.private_ip != ip);
    ensure(fixed_ip.is_none_or(is_free), "The fixed IP address is in use.")?;

    let cluster_id = request.param("cluster");
    let mut nodes = Vec::new();
    for _ in 0..count {
        let name = if count == 1 { name.clone() } else { format!("{name}-{}", ids::alphanumeric(5)) };
        let private_ip = fixed_ip.map_or_else(|| world.next_private_ip(), str::to_owned);
        let mut node = build(&world.clusters[cluster_id], &name, private_ip, &machine);
        node.wire["labels"] = body["metadata"]["labels"].clone();
        nodes.push(node);
    }

    let mut reply = object("Node", json!({"name": name}), body["spec"].clone(), json!({}));
    reply["spec"]["login"] = machine.spec["login"].clone();
    let servers: Vec<_> = nodes.iter().map(|node| node.server_id.clone()).collect();
    let order = orders::place(world, &machine.spec, &servers);
    if let Some(order) = &order {
        reply["spec"]["extendParam"]["orderID"] = json!(order.id);
    }
    if order.is_none_or(|order| order.is_paid) {
        reply["status"]["jobID"] = json!(add(world, cluster_id, nodes));
    }
    Ok(Reply::json(201, reply))
}

/// Returns the job's id.
pub fn add(world: &mut World, cluster_id: &str, nodes: Vec<Node>) -> String {
    let ids: Vec<_> = nodes.iter().map(|node| node.id.clone()).collect();
    nodes.into_iter().for_each(|node| world.add_node(cluster_id, node));
    settle(world, cluster_id);
    jobs::start_for_nodes(world, cluster_id, &ids)
}

/// The name is all that CCE can change.
pub fn rename(world: &mut World, request: &Request) -> Outcome {
    let name = &input::body(request, "ClusterNodeInformation")?["metadata"]["name"];
    input::check_name(&name.text().replace('.', "-"), 1..=56)?;
    let id = input::node(input::usable_cluster(world, request)?, request.param("node"))?.id.clone();
    input::cluster_mut(world, request)?.nodes.entry(id).and_modify(|node| node.wire["name"] = name.clone());
    show(world, request)
}

/// The node, unless it is coming or going.
pub fn steady<'c>(cluster: &'c Cluster, id: &str) -> Result<&'c Node, Error> {
    let node = input::node(cluster, id)?;
    if is_in_transit(node) { Err(errors::locked(node.state)) } else { Ok(node) }
}

/// Starts to take a node out of its cluster, and out of its pool's target if `shrinks`.
pub fn retire(world: &mut World, id: &str, shrinks: bool) -> Option<()> {
    world.retire_node(id);
    let node = world.node(id).filter(|node| !node.attached)?;
    let pool_id = node.pool_id.clone()?;
    let pool = world.pool_mut(&pool_id)?;
    pool.size = pool.size.saturating_sub(shrinks.into());
    scale(world, &pool_id)
}

/// Destroys the server, even one that was attached.
pub fn delete(world: &mut World, request: &Request) -> Outcome {
    let id = request.param("node");
    let node = steady(input::usable_cluster(world, request)?, id)?;
    ensure(!is_prepaid(node), "A prepaid node's server must be unsubscribed from first.")?;
    let address_id = node.wire["address_id"].text().to_owned();
    if addresses::find(world, &address_id).is_ok_and(|address| !address["subscription"].is_null()) {
        world.leftovers.insert(address_id, "address");
    }
    input::cluster_mut(world, request)?.nodes.entry(id.to_owned()).and_modify(|node| {
        node.pool_id.take_if(|_| node.attached);
        node.attached = false;
    });
    retire(world, id, request.query("nodepoolScaleDown").is_none_or(|policy| policy != "NoScaleDown"));
    let mut reply = view_by_path(world, request)?;
    reply["status"]["jobID"] = json!(jobs::start(world, "DeleteNode", request.param("cluster"), id));
    Ok(Reply::ok(reply))
}
