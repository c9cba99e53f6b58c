//! Attaches existing servers, resets nodes and removes them again. Each of these reinstalls the server.

use serde_json::{Value, json};

use super::errors::ensure;
use super::input::{self, UUID};
use super::machine::{self, IMAGE, SCRIPTS};
use super::{Operator, jobs, nodes};
use crate::sandbox::http::{Error, Fields, Outcome, Reply, Request};
use crate::sandbox::objects::{Cluster, Node};
use crate::sandbox::world::World;

/// The hardware of every server that the sandbox is asked to attach.
fn existing_server(operator: Operator) -> Value {
    json!({
        "flavor": operator.pick("c6.large.2", "s3.large.2"), "az": "random",
        "rootVolume": {"size": 40, "volumetype": "SSD"}, "dataVolumes": [{"size": 100, "volumetype": "SSD"}],
    })
}

/// The node that a server becomes under a reinstall spec, which spells the node spec's fields differently.
fn reinstalled(operator: Operator, cluster: &Cluster, server: &Node, given: &Value) -> Result<Node, Error> {
    let (options, lifecycle) = (&given["k8sOptions"], &given["lifecycle"]);
    let mut spec = server.wire["spec"].without(&["storage", "runtime"]);
    spec.extend_with(&json!({
        "os": given["os"], "login": given["login"], "userTags": given["serverConfig"]["userTags"],
        "storage": given["volumeConfig"]["storage"], "runtime": given["runtimeConfig"]["runtime"],
        "k8sTags": options["labels"], "taints": options["taints"],
    }));
    spec["extendParam"].extend_with(&json!({
        "maxPods": options["maxPods"], IMAGE: given["serverConfig"]["rootVolume"]["imageID"],
        SCRIPTS[0]: lifecycle["preInstall"], SCRIPTS[1]: lifecycle["postInstall"],
    }));
    let name = given["name"].or(server.wire["name"].clone());
    let machine = machine::read(operator, cluster, &spec)?;
    let mut node = nodes::build(cluster, name.text(), server.private_ip.clone(), &machine);
    node.wire.extend_with(&server.wire.only(&["address_id", "revision", "group"]));
    node.wire["subscription"] = server.wire["subscription"].clone();
    Ok(Node {
        server_id: server.server_id.clone(),
        attached: server.attached,
        pool_id: server.pool_id.clone(),
        ..node
    })
}

/// The servers that a request names, each as a node that is yet to be installed.
fn free_servers(world: &mut World, request: &Request, entries: &Value) -> Result<Vec<Node>, Error> {
    input::obey(entries, &[("*.serverID", UUID)])?;
    nodes::receptive_cluster(world, request, entries.items().len() as u32)?;
    let mut servers = Vec::new();
    for id in entries.items().iter().map(|entry| entry["serverID"].text()) {
        ensure(world.server_mut(id).is_none(), &format!("The server {id} is in a cluster already."))?;
        let wire = json!({"name": format!("ecs-{}", &id[..8]), "spec": existing_server(Operator::of(world))});
        let private_ip = world.next_private_ip();
        servers.push(Node { server_id: id.to_owned(), private_ip, attached: true, wire, ..Node::default() });
    }
    Ok(servers)
}

fn job_reply(world: &mut World, request: &Request, nodes: Vec<Node>) -> Outcome {
    ensure(!nodes.is_empty(), "nodeList is empty.")?;
    Ok(Reply::ok(json!({"jobid": nodes::add(world, request.param("cluster"), nodes)})))
}

pub fn add(world: &mut World, request: &Request) -> Outcome {
    let entries = &input::document(request, "AddNodeList", "List")?["nodeList"];
    let servers = free_servers(world, request, entries)?;
    let (operator, cluster) = (Operator::of(world), input::cluster(world, request)?);
    let pairs = servers.iter().zip(entries.items());
    let nodes = pairs.map(|(server, entry)| reinstalled(operator, cluster, server, &entry["spec"]));
    let nodes = nodes.collect::<Result<_, _>>()?;
    job_reply(world, request, nodes)
}

/// The pool's template stands in for a spec.
pub fn add_to_pool(world: &mut World, request: &Request) -> Outcome {
    let entries = &input::document(request, "AddNodesToNodePoolList", "List")?["nodeList"];
    let mut servers = free_servers(world, request, entries)?;
    let cluster = input::cluster(world, request)?;
    let pool = input::pool(cluster, request)?;
    for node in &mut servers {
        let server_id = node.server_id.clone();
        (node.labels, node.taints, node.tags) = (pool.labels.clone(), pool.taints.clone(), pool.tags.clone());
        nodes::name_pool_node(cluster, pool, node);
        (node.server_id, node.pool_id, node.version) =
            (server_id, Some(pool.id.clone()), cluster.version.clone());
    }
    job_reply(world, request, servers)
}

/// CCE does not promise that a node keeps its id, so it gets a new one.
pub fn reset(world: &mut World, request: &Request) -> Outcome {
    let entries = input::document(request, "ResetNodeList", "List")?["nodeList"].items();
    let cluster = input::usable_cluster(world, request)?;
    let mut successors = Vec::new();
    for entry in entries {
        let old = nodes::steady(cluster, entry["nodeID"].text())?;
        successors.push(reinstalled(Operator::of(world), cluster, old, &entry["spec"])?);
    }
    for entry in entries {
        world.remove(entry["nodeID"].text());
    }
    job_reply(world, request, successors)
}

/// The servers stay, and are still billed.
pub fn remove(world: &mut World, request: &Request) -> Outcome {
    let spec = &input::body(request, "RemoveNodesTask")?["spec"];
    let login = machine::login(Operator::of(world), &spec["login"])?;
    let cluster = input::usable_cluster(world, request)?;
    let ids: Vec<_> = spec["nodes"].items().iter().map(|node| node["uid"].text()).collect();
    let kept: Result<Vec<_>, _> =
        ids.iter().map(|id| nodes::steady(cluster, id).map(nodes::as_leftover)).collect();
    world.leftovers.extend(kept?);
    for id in ids {
        world.reinstall(id);
        nodes::retire(world, id, true);
    }
    let job = jobs::start(world, "RemoveNode", request.param("cluster"), "");
    let spec = json!({"login": login, "nodes": spec["nodes"]});
    Ok(Reply::ok(
        json!({"kind": "RemoveNodesTask", "apiVersion": "v3", "spec": spec, "status": {"jobID": job}}),
    ))
}
