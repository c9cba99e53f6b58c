//! Shows node pools.
//!
//! Every cluster with machines also lists a `default-nodepool`. It is nobody's inventory, so it exists
//! only in these replies, and its nodes are those that have no pool.

use serde_json::{Value, json};

use super::{clusters, errors, input, nodes, pools, tags, tasks};
use crate::sandbox::emulator::Kind;
use crate::sandbox::http::{Error, Fields, Outcome, Reply, Request};
use crate::sandbox::objects::{Cluster, Node, Pool, to_pairs};
use crate::sandbox::world::World;

fn default_pool(cluster: &Cluster) -> Option<Pool> {
    let mut pool = pools::blank(cluster, cluster.wire["default_pool"].text().to_owned());
    (pool.name, pool.created) = ("default-nodepool".to_owned(), cluster.created);
    pool.wire["nodepool_info"]["is_default"] = json!(true);
    (!clusters::is_serverless(cluster)).then_some(pool)
}

fn find(cluster: &Cluster, id: &str) -> Result<Pool, Error> {
    let pool = cluster.pools.get(id).cloned().or_else(|| default_pool(cluster).filter(|pool| pool.id == id));
    pool.ok_or_else(|| errors::not_found(Kind::Pool))
}

fn members<'a>(cluster: &'a Cluster, pool: &Pool) -> Vec<&'a Node> {
    cluster.nodes.values().filter(|node| nodes::pool_id(cluster, node) == pool.id).collect()
}

fn view(cluster: &Cluster, pool: &Pool) -> Value {
    let mut view = pool.wire.clone();
    let time = tasks::time(pool.created);
    view["nodepool_info"].extend_with(&json!({
        "nodepool_id": pool.id, "name": pool.name, "region_id": cluster.region, "created": time,
        "updated": time,
    }));

    let mut labels = pool.labels.clone();
    view["auto_scaling"]["enable"] = json!(pool.autoscaling.is_some());
    if let Some(bounds) = pool.autoscaling {
        labels.insert(pools::AUTOSCALED_LABEL.to_owned(), "true".to_owned());
        view["auto_scaling"].extend_with(&json!({"min_instances": bounds.min, "max_instances": bounds.max}));
    }
    let is_fixed = pool.autoscaling.is_none() && pools::has_desired_size(pool);
    view["scaling_group"]["desired_size"] = json!(is_fixed.then_some(pool.size));
    view["scaling_group"]["tags"] = tags::view(&pool.tags, &cluster.id);
    view["kubernetes_config"]["labels"] = to_pairs(&labels, "key", "value");
    view["kubernetes_config"]["taints"] = json!(pool.taints);

    let members = members(cluster, pool);
    // ACK does not promise to list the kubelet, and here an empty pool has none.
    let kubelet = members.first().map(|_| json!([{"name": "kubelet", "version": pool.version}]));
    view["node_components"] = json!(kubelet);
    view["status"] = status(pool, &members);
    view
}

fn status(pool: &Pool, members: &[&Node]) -> Value {
    let count = |state: &str| members.iter().filter(|node| node.state == state).count();
    json!({
        "state": pool.state, "total_nodes": members.len(), "serving_nodes": count("running"),
        "initial_nodes": count(nodes::JOINING), "removing_nodes": count(nodes::LEAVING),
        "failed_nodes": 0, "offline_nodes": 0,
        // Healthy does not mean Ready.
        "healthy_nodes": members.len() - count(nodes::LEAVING),
    })
}

pub fn list(world: &mut World, request: &Request) -> Outcome {
    nodes::refill(world, request)?;
    let cluster = input::cluster(world, request)?;
    let fragment = request.query("NodepoolName").unwrap_or_default();
    let default = default_pool(cluster);
    let matching = default.iter().chain(cluster.pools.values()).filter(|pool| pool.name.contains(&fragment));
    let mut views = world.list(matching.map(|pool| view(cluster, pool))).items;
    for view in &mut views {
        view["scaling_group"].take_out("instance_metadata_options");
    }
    Ok(Reply::ok(json!({"nodepools": views})))
}

pub fn show(world: &mut World, request: &Request) -> Outcome {
    let cluster = input::cluster(world, request)?;
    let mut view = view(cluster, &find(cluster, request.param("pool"))?);
    view["status"]["conditions"] = json!([]);
    Ok(Reply::ok(view))
}

/// The one place where a node's Kubernetes version shows.
pub fn kubelets(world: &mut World, request: &Request) -> Outcome {
    let cluster = input::cluster(world, request)?;
    let pool = find(cluster, request.param("pool"))?;
    errors::ensure(request.param("component") == "kubelet", "The pool has no such component.")?;
    let offset = input::number(request, "next_token", 0..=1_000_000)?.unwrap_or(0);
    let limit = input::number(request, "max_results", 1..=100)?.unwrap_or(10);
    let page = world.page(members(cluster, &pool), offset, limit);
    let entry = |node: &&Node| {
        let component = json!({"name": "kubelet", "version": node.version});
        json!({"instance_id": node.id, "node_name": node.name, "component": component})
    };
    Ok(Reply::ok(json!({
        "node_list": page.items.iter().map(entry).collect::<Value>(),
        "total_count": page.total, "max_results": limit,
        "next_token": (offset + limit < page.total).then(|| (offset + limit).to_string()),
    })))
}
