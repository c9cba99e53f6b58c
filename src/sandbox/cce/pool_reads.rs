//! Shows node pools.

use serde_json::{Value, json};

use super::machine::POOL_LABEL;
use super::{Operator, input, list_of, metadata, nodes, object, scale_groups};
use crate::sandbox::http::{Fields, Outcome, Reply, Request};
use crate::sandbox::objects::{Cluster, Pool, to_pairs};
use crate::sandbox::world::World;

pub fn template(pool: &Pool) -> Value {
    let mut template = pool.wire["spec"]["nodeTemplate"].clone();
    template.extend_with(&json!({
        "k8sTags": pool.labels, "taints": pool.taints, "userTags": to_pairs(&pool.tags, "key", "value"),
    }));
    template["k8sTags"][POOL_LABEL] = json!(pool.name);
    template
}

fn view(operator: Operator, cluster: &Cluster, pool: &Pool) -> Value {
    let mut spec = pool.wire["spec"].clone();
    spec["nodeTemplate"] = template(pool);
    // Despite its name, this is the live target.
    spec["initialNodeCount"] = json!(pool.size.saturating_sub(scale_groups::beyond_default(cluster, pool)));
    spec["autoscaling"]["enable"] = json!(pool.autoscaling.is_some());
    if let Some(bounds) = pool.autoscaling {
        spec["autoscaling"].extend_with(&json!({"minNodeCount": bounds.min, "maxNodeCount": bounds.max}));
    }
    object("NodePool", metadata(&pool.id, &pool.name, pool.created), spec, status(operator, cluster, pool))
}

fn status(operator: Operator, cluster: &Cluster, pool: &Pool) -> Value {
    let total = cluster.nodes_of(&pool.id).count();
    let active = cluster.nodes_of(&pool.id).filter(|node| node.ready).count();
    let deleting = cluster.nodes_of(&pool.id).filter(|node| node.state == nodes::LEAVING).count();
    let broken = cluster.nodes_of(&pool.id).filter(|node| node.state == "Abnormal").count();
    // A settled pool has the empty phase, and `Synchronized` means that it is still scaling.
    let phase = if pool.state.is_empty() && active < total { "Synchronized" } else { pool.state };
    let mut status = json!({
        "phase": phase, "currentNode": total - deleting,
        "creatingNode": total - deleting - broken - active, "deletingNode": deleting,
    });
    if !operator.is_otc() {
        let synced = cluster.nodes_of(&pool.id).filter(|node| node.wire["revision"] == pool.wire["revision"]);
        status.extend_with(&json!({
            "activeNode": active, "configurationSyncedNodeCount": synced.count(),
            "conditions": [{"type": "Scalable", "status": "True"}],
            "scaleGroupStatuses": scale_groups::statuses(cluster, pool),
        }));
    }
    status
}

pub fn view_by_id(world: &World, id: &str) -> Value {
    let found = world.cluster_of(id).zip(world.pool(id));
    found.map(|(cluster, pool)| view(Operator::of(world), cluster, pool)).unwrap_or_default()
}

pub fn show(world: &mut World, request: &Request) -> Outcome {
    let pool = input::pool(input::cluster(world, request)?, request)?;
    Ok(Reply::ok(view_by_id(world, &pool.id)))
}

pub fn list(world: &mut World, request: &Request) -> Outcome {
    let cluster = input::cluster(world, request)?;
    let default = request.query("showDefaultNodePool").filter(|wanted| wanted == "true").map(|_| {
        let loose = cluster.nodes.values().filter(|node| node.pool_id.is_none()).count();
        let head = metadata("DefaultPool", "DefaultPool", cluster.created);
        object(
            "NodePool",
            head,
            json!({"initialNodeCount": loose}),
            json!({"phase": "", "currentNode": loose}),
        )
    });
    let pools = cluster.pools.values().map(|pool| view(Operator::of(world), cluster, pool));
    list_of(world, default.into_iter().chain(pools))
}
