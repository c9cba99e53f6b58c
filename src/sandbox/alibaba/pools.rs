//! Creates, changes and deletes node pools.
//!
//! A pool's `wire` is the request's groups, without what the named fields hold. It has a
//! `scaling_group.desired_size` only if ACK keeps the pool at its size; the number is the pool's `size`.

use serde_json::{Value, json};

use super::errors::{self, ensure};
use super::pool_settings::revised;
use super::tasks::{Started, Task};
use super::{catalog, clusters, input, nodes};
use crate::sandbox::http::{Error, Fields, Outcome, Reply, Request};
use crate::sandbox::ids;
use crate::sandbox::objects::{Cluster, Node, Pool};
use crate::sandbox::rules::Rule;
use crate::sandbox::world::World;

/// ACK adds this label to an autoscaled pool.
pub const AUTOSCALED_LABEL: &str = "k8s.aliyun.com";

/// A pool with ACK's defaults.
pub fn blank(cluster: &Cluster, id: String) -> Pool {
    let detail = &cluster.wire["detail"];
    let wire = json!({
        "nodepool_info": {
            "type": "ess", "is_default": false, "resource_group_id": detail["resource_group_id"],
        },
        "scaling_group": {
            "scaling_group_id": format!("asg-{}", &id[2..22]), "vswitch_ids": detail["vswitch_ids"],
            "instance_types": [], "instance_charge_type": "PostPaid", "spot_strategy": "NoSpot",
            "image_type": catalog::IMAGE_TYPE, "image_id": catalog::IMAGE_ID,
            "system_disk_category": "cloud_efficiency", "system_disk_size": 120, "data_disks": [],
            "security_group_ids": [detail["security_group_id"]], "multi_az_policy": "PRIORITY",
            "key_pair": "", "login_password": "", "period": 0, "period_unit": "", "auto_renew": false,
            "internet_max_bandwidth_out": 0, "spot_price_limit": null, "rds_instances": null,
        },
        "kubernetes_config": {
            "runtime": "containerd", "runtime_version": catalog::RUNTIME_VERSION, "cpu_policy": "none",
            "cms_enabled": false, "unschedulable": false, "user_data": "", "pre_user_data": "",
        },
        "auto_scaling": {"enable": false, "min_instances": 0, "max_instances": 0, "type": "cpu"},
        "management": {"enable": false},
    });
    Pool { id, state: "active", version: cluster.version.clone(), wire, ..Pool::default() }
}

pub fn has_desired_size(pool: &Pool) -> bool {
    pool.autoscaling.is_some() || !pool.wire["scaling_group"]["desired_size"].is_null()
}

pub fn build(cluster: &Cluster, body: &Value) -> Result<Pool, Error> {
    ensure(!clusters::is_serverless(cluster), "A serverless cluster has no node pools.")?;
    revised(cluster, &blank(cluster, format!("np{}", ids::hex(32))), body)
}

fn check_node_quota(world: &World, cluster: &Cluster, pool: &Pool) -> Result<(), Error> {
    let others = cluster.nodes.values().filter(|node| !node.is_in(&pool.id)).count();
    let is_over = world.limits && others + pool.size as usize > catalog::NODE_QUOTA;
    if is_over { Err(errors::quota("Node")) } else { Ok(()) }
}

/// Two pools may have the same name.
pub fn create(world: &mut World, request: &Request) -> Outcome {
    let body = input::body(request, "CreatePool")?;
    let cluster = input::idle_cluster(world, request)?;
    let pool = build(cluster, body)?;
    if world.limits && cluster.pools.len() >= catalog::POOL_QUOTA {
        return Err(errors::quota("Nodepool"));
    }
    check_node_quota(world, cluster, &pool)?;
    let id = pool.id.clone();
    add(world, request.param("cluster"), pool).pool_reply(request, &id)
}

pub fn add(world: &mut World, cluster_id: &str, pool: Pool) -> Started {
    let id = pool.id.clone();
    let failure = clusters::address_shortage(&pool.wire["scaling_group"]["vswitch_ids"]);
    let outcome = if failure.is_some() { "failed" } else { "active" };
    world.add_pool(cluster_id, Pool { state: "initial", ..pool });
    if failure.is_none() {
        world.scale(&id);
    }
    let task = Task::new("nodepool_create", cluster_id, "scaling").on_pool(&id).failing_with(failure);
    task.start(world, move |world| set_state(world, &id, outcome))
}

fn set_state(world: &mut World, pool_id: &str, state: &'static str) -> Option<()> {
    world.pool_mut(pool_id)?.state = state;
    Some(())
}

/// Holds a pool in `state` while its nodes follow its size.
pub fn work(world: &mut World, task: Task, pool_id: &str, state: &'static str) -> Started {
    set_state(world, pool_id, state);
    nodes::scale(world, pool_id);
    let id = pool_id.to_owned();
    task.on_pool(pool_id).start(world, move |world| set_state(world, &id, "active"))
}

/// A pool is a template: only labels and taints can reach the nodes that exist, and only if asked.
pub fn modify(world: &mut World, request: &Request) -> Outcome {
    let body = input::body(request, "ModifyPool")?;
    let (cluster, old) = input::idle_pool(world, request)?;
    let pool = revised(cluster, old, body)?;
    ensure(
        pool.wire["auto_scaling"]["type"] == old.wire["auto_scaling"]["type"],
        "auto_scaling.type is fixed.",
    )?;
    check_node_quota(world, cluster, &pool)?;

    let (old, cluster) = (old.clone(), input::cluster_mut(world, request)?);
    if body["update_nodes"].is_true() {
        for node in cluster.nodes_of_mut(&old.id) {
            node.swap_labels(&old.labels, &pool.labels);
            node.swap_taints(&old.taints, &pool.taints);
        }
    }
    let state = if pool.size == old.size { "updating" } else { "scaling" };
    cluster.pools.insert(old.id.clone(), pool);
    let task = Task::new("nodepool_update", &cluster.id, "scaling");
    work(world, task, &old.id, state).pool_reply(request, &old.id)
}

/// The count is added, so a repeated request buys twice.
pub fn grow(world: &mut World, request: &Request) -> Outcome {
    let body = input::body(request, "ScalePool")?;
    input::obey(body, &[("count", Rule::Between(1, 500))])?;
    let (cluster, old) = input::idle_pool(world, request)?;
    ensure(old.autoscaling.is_none(), "An autoscaled pool cannot be scaled by hand.")?;
    let pool = Pool { size: old.size + body["count"].as_u64().unwrap_or_default() as u32, ..old.clone() };
    check_node_quota(world, cluster, &pool)?;

    let task = Task::new("cluster_scaleout", &cluster.id, "scaling");
    input::cluster_mut(world, request)?.pools.insert(pool.id.clone(), pool);
    let started = work(world, task, request.param("pool"), "scaling");
    Ok(Reply::ok(json!({"task_id": started.task_id})))
}

/// This is the one write that the default pool takes.
pub fn upgrade(world: &mut World, request: &Request) -> Outcome {
    let (body, id) = (input::body(request, "UpgradePool")?.clone(), request.param("pool").to_owned());
    input::obey(&body, &[("rolling_policy.max_parallelism", Rule::Between(1, 10))])?;
    if input::cluster(world, request)?.wire["default_pool"] != id {
        input::idle_pool(world, request)?;
    }
    let cluster = input::idle_cluster(world, request)?;
    let is_known = body["kubernetes_version"].as_str().is_none_or(|version| version == cluster.version);
    ensure(is_known, &format!("A pool can only move to its control plane's version, {}.", cluster.version))?;

    let names = body["node_names"].strings();
    let is_chosen = |node: &&Node| {
        nodes::pool_id(cluster, node) == id && (names.is_empty() || names.contains(&node.name))
    };
    let node_ids: Vec<_> = cluster.nodes.values().filter(is_chosen).map(|node| node.id.clone()).collect();
    let task = Task::new("nodepool_upgrade", &cluster.id, "scaling").on_pool(&id);
    if body["use_replace"].is_true() {
        node_ids.iter().for_each(|node_id| _ = world.reinstall(node_id));
    }
    set_state(world, &id, "updating");
    let started = task.start(world, move |world| finish_upgrade(world, &id, &node_ids, &body));
    Ok(Reply::ok(json!({"RequestId": request.id, "task_id": started.task_id})))
}

fn finish_upgrade(world: &mut World, pool_id: &str, node_ids: &[String], body: &Value) -> Option<()> {
    let version = body["kubernetes_version"].as_str();
    let mut machine = json!({});
    if let Some(pool) = world.pool_mut(pool_id) {
        (pool.state, pool.version) = ("active", version.unwrap_or(&pool.version).to_owned());
        pool.wire["scaling_group"].extend_with(&body.only(&["image_id"]));
        pool.wire["kubernetes_config"].extend_with(&body.only(&["runtime_version"]));
        if body["use_replace"].is_true() {
            machine = pool.wire["scaling_group"].only(&["image_id"]);
        }
    }
    for id in node_ids {
        let Some(node) = world.node_mut(id) else { continue };
        node.version = version.unwrap_or(&node.version).to_owned();
        node.wire.extend_with(&machine);
    }
    Some(())
}

pub fn delete(world: &mut World, request: &Request) -> Outcome {
    let (cluster, pool) = input::idle_pool(world, request)?;
    let refills = pool.autoscaling.is_some_and(|bounds| bounds.min > 0);
    if refills && pool.state == "delete_failed" {
        return Err(errors::pool_busy(pool.state));
    }
    let is_empty = cluster.nodes_of(&pool.id).next().is_none();
    ensure(input::flag(request, "force")? || is_empty, "The node pool still has nodes.")?;
    let survivors = cluster.nodes_of(&pool.id).filter(|node| nodes::outlives(cluster, node));
    let kept: Vec<_> = survivors.map(|node| (node.server_id.clone(), nodes::SERVER)).collect();

    let failure =
        refills.then(|| Error::new(400, "DeleteNodepoolFailed", "Autoscaling refills the node pool."));
    let task = Task::new("nodepool_delete", &cluster.id, "scaling").on_pool(&pool.id).failing_with(failure);
    let id = pool.id.clone();
    set_state(world, &id, "deleting");
    let started = task.start(world, move |world| {
        if refills {
            return set_state(world, &id, "delete_failed");
        }
        world.leftovers.extend(kept);
        world.remove(&id)
    });
    Ok(Reply::ok(json!({"request_id": request.id, "task_id": started.task_id})))
}
