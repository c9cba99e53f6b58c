//! Empties the nodes of a pool or node that has a successor, and undoes that after a change of mind.
//!
//! Each pass derives the next calls from the cluster as it is, so a drain survives any restart.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::api::{self, Api, NODES, PODS};
use crate::{
    cloud::{Call, Memo, Result, Scope},
    model::{
        json,
        lookup::ClusterMachine,
        object::Object,
        status::{Note, Reason},
    },
};

/// Holds the marker of the object whose drain cordoned a node. Other people's cordons are never lifted.
const CORDONED_FOR: &str = "fleetwright/cordoned-for";
const MIRROR_POD: &str = "kubernetes.io/config.mirror";
/// The memo's key for the node that is being emptied.
const CURRENT_NODE: &str = "draining";

pub struct Drain<'a> {
    pub object: &'a Object,
    pub marker: &'a str,
    /// The cloud's id for the pool or node that takes over.
    pub successor: &'a str,
}

pub enum Next {
    /// These calls are due, in any order. Meanwhile the note holds.
    Send(Vec<Write>, Note),
    Wait(Note),
    Done,
}

pub struct Write {
    pub call: Call,
    /// The Pod that it evicts, as `namespace/name`.
    pub pod: Option<String>,
}

/// Cordons all its nodes, so that no Pod moves twice, and then empties one after the other.
pub async fn drain(scope: &Scope<'_>, task: &Drain<'_>, memo: &mut Memo) -> Result<Next> {
    let nodes = Api::new(scope, NODES).list().await?;
    let machines = scope.cloud().machines(scope).await?;
    if let Some(machine) = machines_of(&machines, task.successor)
        .find(|machine| !node_of(machine, &nodes).is_some_and(|node| api::has_condition(node, "Ready")))
    {
        return Ok(Next::Wait(draining(format!(
            "waiting for the new machine {} to be a ready node",
            machine.id
        ))));
    }
    let leaving = match nodes_of(task.object, &machines, &nodes) {
        Ok(leaving) => leaving,
        Err(note) => return Ok(Next::Wait(note)),
    };
    let open = leaving.iter().filter(|node| node["spec"]["unschedulable"] != true);
    let cordons: Vec<_> = open.map(|node| cordon(scope, node, Some(task.marker))).collect();
    if !cordons.is_empty() {
        return Ok(Next::Send(cordons, draining(format!("cordoning the nodes of {}", task.object.name))));
    }
    evict(scope, leaving, memo).await
}

/// Lifts the cordons that the drain of the object with this marker has set.
pub async fn uncordon(scope: &Scope<'_>, marker: &str) -> Result<Next> {
    let nodes = Api::new(scope, NODES).list().await?;
    let ours = nodes.iter().filter(|node| api::annotation(node, CORDONED_FOR) == Some(marker));
    let writes: Vec<_> = ours.map(|node| cordon(scope, node, None)).collect();
    Ok(if writes.is_empty() { Next::Done } else { Next::Send(writes, draining("uncordoning its nodes")) })
}

async fn evict(scope: &Scope<'_>, mut nodes: Vec<&Value>, memo: &mut Memo) -> Result<Next> {
    // Starting where the last pass stopped spares a list for each empty node, until the last round.
    let current = nodes.iter().position(|node| memo.get(CURRENT_NODE) == Some(&node["metadata"]["name"]));
    nodes.rotate_left(current.unwrap_or(0));
    let api = Api::new(scope, PODS);
    for node in nodes {
        let name = api::name(node);
        let mut pods = api.list_where(&[("fieldSelector", &format!("spec.nodeName={name}"))]).await?;
        pods.retain(|pod| must_leave(pod, node));
        let Some(first) = pods.first() else { continue };
        memo.insert(CURRENT_NODE.into(), name.into());
        let note = draining(format!("draining node {name}: waiting for pod {} to leave", api::id(first)));
        let staying = pods.iter().filter(|pod| !api::is_deleting(pod));
        let evictions = staying.map(|pod| Write { call: api.evict(pod), pod: Some(api::id(pod)) });
        return Ok(Next::Send(evictions.collect(), note));
    }
    Ok(Next::Done)
}

fn must_leave(pod: &Value, node: &Value) -> bool {
    let owners = json::list(pod, "/metadata/ownerReferences");
    let belongs_to_node =
        owners.iter().any(|owner| owner["kind"] == "DaemonSet") || api::annotation(pod, MIRROR_POD).is_some();
    let has_ended = matches!(json::text(pod, "/status/phase"), Some("Succeeded" | "Failed"));
    // A dead node never confirms that a Pod has stopped.
    let deadline = json::text(pod, "/metadata/deletionTimestamp").and_then(|time| time.parse().ok());
    let is_stranded =
        !api::has_condition(node, "Ready") && deadline.is_some_and(|end| Timestamp::now() > end);
    !(belongs_to_node || has_ended || is_stranded)
}

/// Cordons for `marker`, or uncordons without one.
fn cordon(scope: &Scope<'_>, node: &Value, marker: Option<&str>) -> Write {
    let patch = json!({
        "metadata": {"annotations": {CORDONED_FOR: marker}},
        "spec": {"unschedulable": marker.map(|_| true)},
    });
    Write { call: Api::new(scope, NODES).patch(node, patch), pod: None }
}

/// The Nodes of a pool or single node. A running machine that cannot be found may hold Pods.
fn nodes_of<'n>(
    object: &Object,
    machines: &[ClusterMachine],
    nodes: &'n [Value],
) -> Result<Vec<&'n Value>, Note> {
    let expected = if object.size().is_some() { object.observed["ready_nodes"].as_u64() } else { Some(1) };
    if Some(machines_of(machines, &object.id).count() as u64) < expected {
        return Err(draining(format!("waiting for the cloud to list all machines of {}", object.name)));
    }
    let mut found = Vec::new();
    for machine in machines_of(machines, &object.id) {
        match node_of(machine, nodes) {
            Some(node) => found.push(node),
            None if machine.ready => {
                let message = format!("machine {} runs, but the cluster has no node for it", machine.id);
                return Err(Reason::DrainBlocked.note(message));
            }
            None => {}
        }
    }
    Ok(found)
}

fn machines_of<'m>(machines: &'m [ClusterMachine], id: &'m str) -> impl Iterator<Item = &'m ClusterMachine> {
    machines.iter().filter(move |machine| machine.id == id || machine.pool_id.as_deref() == Some(id))
}

/// Each cloud names its Nodes differently. The surest sign that matches decides.
fn node_of<'n>(machine: &ClusterMachine, nodes: &'n [Value]) -> Option<&'n Value> {
    let by_id = |node: &&Value| {
        let id = json::text(node, "/spec/providerID").and_then(|id| id.rsplit(['/', '.']).next());
        id.is_some_and(|id| id == machine.id || Some(id) == machine.server_id.as_deref())
    };
    let by_address = |node: &&Value| {
        let addresses = json::list(node, "/status/addresses");
        machine.private_ip.as_deref().is_some_and(|ip| addresses.iter().any(|entry| entry["address"] == ip))
    };
    let by_name = |node: &&Value| machine.name.as_deref() == Some(api::name(node));
    nodes.iter().find(by_id).or_else(|| nodes.iter().find(by_address)).or_else(|| nodes.iter().find(by_name))
}

fn draining(message: impl Into<String>) -> Note {
    Reason::Draining.note(message)
}
