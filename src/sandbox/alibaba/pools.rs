//! Creates, changes and deletes node pools.
//!
//! A pool's `wire` is the request's groups, without what the named fields hold. It has a
//! `scaling_group.desired_size` only if ACK keeps the pool at its size; the number is the pool's `size`.

use serde_json::{Value, json};

use super::errors::{self, ensure};
use super::input::{self, CHARGE_TYPE, DISK, INSTANCE_TYPE, NAME, PASSWORD, SECURITY_GROUP, VSWITCH};
use super::tasks::{Started, Task};
use super::{catalog, clusters, nodes, tags};
use crate::sandbox::http::{Error, Fields, Outcome, Reply, Request};
use crate::sandbox::ids;
use crate::sandbox::keys::sha256_hex;
use crate::sandbox::objects::{Bounds, Cluster, Pool, Taint, from_pairs};
use crate::sandbox::rules::{BASE64, Rule};
use crate::sandbox::world::World;

/// ACK adds this label to an autoscaled pool.
pub const AUTOSCALED_LABEL: &str = "k8s.aliyun.com";

const RULES: &[(&str, Rule)] = &[
    ("nodepool_info.name", NAME),
    ("nodepool_info.type", Rule::OneOf(&["ess"])),
    ("scaling_group.vswitch_ids", Rule::Count(1, 8)),
    ("scaling_group.vswitch_ids.*", VSWITCH),
    ("scaling_group.instance_types", Rule::Count(1, 10)),
    ("scaling_group.instance_types.*", INSTANCE_TYPE),
    ("scaling_group.desired_size", Rule::Between(0, 2000)),
    ("scaling_group.login_password", PASSWORD),
    ("scaling_group.security_group_ids.*", SECURITY_GROUP),
    ("scaling_group.multi_az_policy", Rule::OneOf(&["PRIORITY", "COST_OPTIMIZED", "BALANCE"])),
    ("scaling_group.system_disk_category", DISK),
    ("scaling_group.system_disk_size", Rule::Between(20, 2048)),
    ("scaling_group.data_disks", Rule::Count(0, 10)),
    ("scaling_group.data_disks.*.category", DISK),
    ("scaling_group.data_disks.*.size", Rule::Between(40, 32768)),
    ("scaling_group.data_disks.*.encrypted", Rule::OneOf(&["true", "false"])),
    ("scaling_group.instance_charge_type", CHARGE_TYPE),
    ("scaling_group.period_unit", Rule::OneOf(&["Month", "Week"])),
    ("scaling_group.spot_strategy", Rule::OneOf(&["NoSpot", "SpotWithPriceLimit", "SpotAsPriceGo"])),
    ("kubernetes_config.taints.*.effect", Rule::OneOf(&Taint::EFFECTS)),
    ("kubernetes_config.cpu_policy", Rule::OneOf(&["none", "static"])),
    ("kubernetes_config.user_data", BASE64),
    ("kubernetes_config.pre_user_data", BASE64),
    ("auto_scaling.min_instances", Rule::Between(0, 2000)),
    ("auto_scaling.max_instances", Rule::Between(0, 2000)),
    ("auto_scaling.type", Rule::OneOf(&["cpu", "gpu", "gpushare", "spot"])),
];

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

/// The pool as a create or modify request leaves it. What is omitted stays, and an empty list clears.
fn revised(cluster: &Cluster, old: &Pool, body: &Value) -> Result<Pool, Error> {
    input::obey(body, RULES)?;
    let mut pool = old.clone();
    for (group, fields) in body.as_object().into_iter().flatten() {
        pool.wire[group].extend_with(&fields.without(&["name", "tags", "labels", "taints"]));
    }
    let (group, kubernetes) = (&body["scaling_group"], &body["kubernetes_config"]);
    if let Some(name) = body["nodepool_info"]["name"].as_str() {
        pool.name = name.to_owned();
    }
    if let Some(machine_type) = group["instance_types"][0].as_str() {
        pool.machine_type = machine_type.to_owned();
    }
    if group["tags"].is_array() {
        pool.tags = tags::read(&group["tags"])?;
    }
    if kubernetes["labels"].is_array() {
        pool.labels = from_pairs(&kubernetes["labels"], "key", "value");
        pool.labels.remove(AUTOSCALED_LABEL);
    }
    if kubernetes["taints"].is_array() {
        pool.taints = Taint::list(&kubernetes["taints"]);
    }
    set_login(&mut pool, group)?;
    set_size(&mut pool, body)?;
    set_management(cluster, &mut pool, &body["management"])?;
    check_billing(&pool.wire["scaling_group"])?;
    Ok(pool)
}

fn set_login(pool: &mut Pool, group: &Value) -> Result<(), Error> {
    let login = match (group["key_pair"].text(), group["login_password"].text()) {
        ("", "") => return Ok(()),
        (key_pair, "") => json!({"key_pair": key_pair, "login_password": ""}),
        // A password reads back encrypted.
        ("", password) => {
            json!({"key_pair": "", "login_password": sha256_hex(&(pool.id.clone() + password))})
        }
        _ => return Err(errors::invalid("key_pair and login_password exclude each other.")),
    };
    pool.wire["scaling_group"].extend_with(&login);
    Ok(())
}

fn set_size(pool: &mut Pool, body: &Value) -> Result<(), Error> {
    let count = |value: &Value| value.as_u64().map(|count| count as u32);
    let (scaling, desired) = (&body["auto_scaling"], count(&body["scaling_group"]["desired_size"]));
    if !scaling["enable"].as_bool().unwrap_or(pool.autoscaling.is_some()) {
        if pool.autoscaling.take().is_some() && desired.is_none() {
            return Err(errors::missing("scaling_group.desired_size"));
        }
        pool.size = desired.unwrap_or(pool.size);
        return Ok(());
    }
    if desired.is_some() {
        let message = "desired_size must be absent while autoscaling is on.";
        return Err(Error::new(400, "InvalidDesiredSizeOrCount.NotNull", message));
    }
    // Both bounds start at 0, so switching autoscaling on without them empties the pool.
    let old = pool.autoscaling.unwrap_or(Bounds { min: 0, max: 0 });
    let min = count(&scaling["min_instances"]).unwrap_or(old.min);
    let max = count(&scaling["max_instances"]).unwrap_or(old.max);
    ensure(min <= max, "min_instances cannot exceed max_instances.")?;
    (pool.autoscaling, pool.size) = (Some(Bounds { min, max }), pool.size.clamp(min, max));
    pool.wire["scaling_group"]["desired_size"] = json!(pool.size);
    Ok(())
}

fn set_management(cluster: &Cluster, pool: &mut Pool, management: &Value) -> Result<(), Error> {
    if !management["enable"].is_true() {
        return Ok(());
    }
    if cluster.addon_named("ack-node-problem-detector").is_none() {
        let message = "A managed node pool needs the add-on ack-node-problem-detector.";
        return Err(Error::new(400, "InvalidParameter.Management", message));
    }
    let stored = &mut pool.wire["management"];
    for switch in ["auto_repair", "auto_upgrade", "auto_vul_fix"] {
        stored[switch] = stored[switch].or(true);
    }
    Ok(())
}

fn check_billing(group: &Value) -> Result<(), Error> {
    if group["instance_charge_type"] != "PrePaid" {
        let lacks_limit =
            group["spot_strategy"] == "SpotWithPriceLimit" && group["spot_price_limit"].items().is_empty();
        return ensure(!lacks_limit, "SpotWithPriceLimit needs a spot_price_limit.");
    }
    let period = group["period"].as_u64().unwrap_or_default();
    let is_offered = match group["period_unit"].text() {
        "Week" => matches!(period, 1..=4),
        "Month" => matches!(period, 1..=9 | 12 | 24 | 36 | 48 | 60),
        _ => false,
    };
    ensure(is_offered, "A prepaid pool needs a period_unit and a period that is on offer.")?;
    ensure(group["spot_strategy"] == "NoSpot", "A prepaid pool cannot use spot instances.")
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

pub fn upgrade(world: &mut World, request: &Request) -> Outcome {
    let body = input::body(request, "UpgradePool")?;
    input::obey(body, &[("rolling_policy.max_parallelism", Rule::Between(1, 10))])?;
    let (cluster, pool) = input::idle_pool(world, request)?;
    let is_known = body["kubernetes_version"].as_str().is_none_or(|version| version == cluster.version);
    ensure(is_known, &format!("A pool can only move to its control plane's version, {}.", cluster.version))?;

    let names = body["node_names"].strings();
    let chosen = cluster.nodes_of(&pool.id).filter(|node| names.is_empty() || names.contains(&node.name));
    let node_ids: Vec<_> = chosen.map(|node| node.id.clone()).collect();
    let version = body["kubernetes_version"].or(pool.version.as_str()).text().to_owned();
    let (id, task) =
        (pool.id.clone(), Task::new("nodepool_upgrade", &cluster.id, "scaling").on_pool(&pool.id));
    if body["use_replace"].is_true() {
        node_ids.iter().for_each(|node_id| _ = world.reinstall(node_id));
    }
    set_state(world, &id, "updating");

    let body = body.clone();
    let started = task.start(world, move |world| {
        let pool = world.pool_mut(&id)?;
        (pool.state, pool.version) = ("active", version.clone());
        pool.wire["scaling_group"].extend_with(&body.only(&["image_id"]));
        pool.wire["kubernetes_config"].extend_with(&body.only(&["runtime_version"]));
        let image = pool.wire["scaling_group"]["image_id"].clone();
        for node in world.cluster_of_mut(&id)?.nodes_of_mut(&id).filter(|node| node_ids.contains(&node.id)) {
            node.version.clone_from(&version);
            if body["use_replace"].is_true() {
                node.wire["image_id"] = image.clone();
            }
        }
        Some(())
    });
    Ok(Reply::ok(json!({"RequestId": request.id, "task_id": started.task_id})))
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
