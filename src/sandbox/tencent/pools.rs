//! Node pools. A pool is three objects: `wire.shown` is TKE's, `wire.group` and `wire.launch` are those of `as`.

use serde_json::{Value, json};

use super::api::{self, Filters, decode, defaulted, done, error, reply, require, within};
use super::servers::Disposal;
use super::{catalog, clusters, machines, scaling, tags};
use crate::sandbox::http::{Error, Fields, Outcome, Request};
use crate::sandbox::objects::{Bounds, Cluster, Node, Pool, from_pairs, to_pairs};
use crate::sandbox::world::World;

const NORMAL: &str = "normal";
const MAX_SIZE: i64 = 2000;
/// What a create takes in `InstanceAdvancedSettings`, and a modify beside the pool's other fields.
const JOINING: [&str; 6] =
    ["UserScript", "PreStartUserScript", "ExtraArgs", "Unschedulable", "DockerGraphPath", "GPUArgs"];

/// Does not tell a missing pool from a failed query.
pub fn query_failed() -> Error {
    error("FailedOperation.NodePoolQueryFailed", "The node pool could not be queried.")
}

pub fn busy(state: &str) -> Error {
    error("ResourceUnavailable.NodePoolStateNotNormal", format!("The node pool is {state}."))
}

/// A pool that can take a write now.
pub fn normal<'c>(cluster: &'c Cluster, id: &Value) -> Result<&'c Pool, Error> {
    let missing = || error("InternalError.Param", format!("Node pool {}: Not Found", id.text()));
    let pool = cluster.pools.get(id.text()).ok_or_else(missing)?;
    if pool.state == NORMAL { Ok(pool) } else { Err(busy(pool.state)) }
}

fn to_change(world: &World, request: &Request) -> Result<Pool, Error> {
    normal(clusters::running(world, request)?, &request.json["NodePoolId"]).cloned()
}

/// A pool has bounds with autoscaling off too. They stretch around a size that the control API has set.
pub fn bounds(pool: &Pool) -> Bounds {
    let kept = |field: &str| api::count(&pool.wire["group"][field]).unwrap_or_default();
    let fixed = Bounds { min: kept("MinSize").min(pool.size), max: kept("MaxSize").max(pool.size) };
    pool.autoscaling.unwrap_or(fixed)
}

/// Sets what is given, from fields with the names of `as`. The size must lie within the bounds afterwards.
pub fn set_sizes(pool: &mut Pool, sizes: &Value, autoscaled: bool) -> Result<(), Error> {
    ["MinSize", "MaxSize", "DesiredCapacity"]
        .iter()
        .try_for_each(|field| within(sizes, field, 0, MAX_SIZE))?;
    let before = bounds(pool);
    let min = api::count(&sizes["MinSize"]).unwrap_or(before.min);
    let max = api::count(&sizes["MaxSize"]).unwrap_or(before.max);
    pool.size = api::count(&sizes["DesiredCapacity"]).unwrap_or(pool.size);
    require(min <= pool.size && pool.size <= max, "The desired size must lie between minimum and maximum.")?;
    pool.wire["group"].extend_with(&json!({"MinSize": min, "MaxSize": max}));
    pool.autoscaling = autoscaled.then_some(Bounds { min, max });
    Ok(())
}

/// Stores a changed pool, which is `updating` until the delay has passed. TKE rewrites its launch configuration.
pub fn update(world: &mut World, changed: Pool) -> Outcome {
    let pool = world.pool_mut(&changed.id).ok_or_else(query_failed)?;
    *pool = Pool { state: "updating", ..changed };
    scaling::revise(&mut pool.wire["launch"]);
    let id = pool.id.clone();
    settle_later(world, id);
    done()
}

/// A pool turns `normal` before its machines exist.
fn settle_later(world: &mut World, id: String) {
    world.later(move |world| {
        let pool = world.pool_mut(&id)?;
        pool.state = NORMAL;
        if scaling::is_sold_out(pool) { None } else { world.scale(&id) }
    });
}

pub fn create(world: &mut World, request: &Request) -> Outcome {
    let cluster_id = clusters::running(world, request)?.id.clone();
    reply(json!({"NodePoolId": add(world, &cluster_id, &request.json)?}))
}

/// Names need not be unique.
pub fn add(world: &mut World, cluster_id: &str, body: &Value) -> Result<String, Error> {
    let (cluster, name) = (&world.clusters[cluster_id], body["Name"].text());
    let is_legal = name.len() <= 25 && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    require(is_legal, "Name may have 25 letters, digits, `-`, `_` and `.`.")?;
    let (id, joining) = (api::new_id("np"), &body["InstanceAdvancedSettings"]);
    let mut group = api::inner_json(&body["AutoScalingGroupPara"]);
    group["DesiredCapacity"] = group["DesiredCapacity"].or(group["MinSize"].clone());
    let launch = scaling::new_launch_configuration(&id, &api::inner_json(&body["LaunchConfigurePara"]))?;
    machines::check_joining(joining)?;
    machines::check_mounts(joining, &launch)?;

    let mut pool = Pool {
        name: name.to_owned(),
        state: "creating",
        version: cluster.version.clone(),
        machine_type: launch["InstanceType"].text().to_owned(),
        wire: json!({
            "shown": attributes(cluster, body)?,
            "group": scaling::new_group(cluster, &id, &group)?,
            "launch": launch,
            "joining": joining.or(json!({})),
        }),
        id: id.clone(),
        ..Pool::default()
    };
    set_sizes(&mut pool, &group, body["EnableAutoscale"].is_true())?;
    set_attributes(world, &mut pool, body, &body["NodePoolOs"])?;
    for part in ["AutoscalingGroupId", "LaunchConfigurationId"] {
        world.index(pool.wire["shown"][part].text(), cluster_id);
    }
    world.add_pool(cluster_id, pool);
    settle_later(world, id.clone());
    Ok(id)
}

/// System and runtime default to the cluster's.
fn attributes(cluster: &Cluster, body: &Value) -> Result<Value, Error> {
    let inherited = &cluster.wire["shown"];
    catalog::check_runtime(body["ContainerRuntime"].as_str().unwrap_or("containerd"))?;
    let runtime_version = body["RuntimeVersion"].or(inherited["RuntimeVersion"].clone());
    Ok(json!({
        "AutoscalingGroupId": api::new_id("asg"), "LaunchConfigurationId": api::new_id("asc"),
        "RuntimeConfig": {"RuntimeType": "containerd", "RuntimeVersion": runtime_version},
        "NodePoolOs": inherited["ClusterOs"], "ImageId": inherited["ImageId"], "OsCustomizeType": "GENERAL",
        "DeletionProtection": false, "Annotations": null,
    }))
}

/// An absent list is kept, and one that is sent replaces the old one.
fn set_attributes(world: &mut World, pool: &mut Pool, body: &Value, os: &Value) -> Result<(), Error> {
    machines::check_joining(body)?;
    if let Some(os) = os.as_str() {
        let (os, image) = catalog::system(os)?;
        pool.wire["shown"].extend_with(&json!({"NodePoolOs": os, "ImageId": image}));
    }
    api::copy(&mut pool.wire["shown"], body, &["Annotations", "DeletionProtection", "OsCustomizeType"]);
    api::copy(&mut pool.wire["joining"], body, &JOINING);
    if body["Labels"].is_array() {
        pool.labels = from_pairs(&body["Labels"], "Name", "Value");
    }
    if body["Taints"].is_array() {
        pool.taints = machines::read_taints(&body["Taints"]);
    }
    if body["Tags"].is_array() {
        pool.tags = tags::accept(world, &body["Tags"])?;
    }
    Ok(())
}

pub fn modify(world: &mut World, request: &Request) -> Outcome {
    let (before, body) = (to_change(world, request)?, &request.json);
    let mut pool = before.clone();
    if let Some(name) = body["Name"].as_str() {
        // The rule differs from that of a create.
        let is_legal = name.len() <= 63 && name.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_'));
        require(is_legal, "Name may have 63 lower-case letters, digits and `_`.")?;
        pool.name = name.to_owned();
    }
    let autoscaled = body["EnableAutoscale"].as_bool().unwrap_or(pool.autoscaling.is_some());
    set_sizes(
        &mut pool,
        &json!({"MinSize": body["MinNodesNum"], "MaxSize": body["MaxNodesNum"]}),
        autoscaled,
    )?;
    set_attributes(world, &mut pool, body, &body["OsName"])?;

    if !body["IgnoreExistedNode"].is_true() {
        for node in clusters::running_mut(world, request)?.nodes_of_mut(&pool.id) {
            node.swap_labels(&before.labels, &pool.labels);
            node.taints.clone_from(&pool.taints);
        }
    }
    update(world, pool)
}

pub fn resize(world: &mut World, request: &Request) -> Outcome {
    let mut pool = to_change(world, request)?;
    let autoscaled = pool.autoscaling.is_some();
    set_sizes(&mut pool, &request.json, autoscaled)?;
    update(world, pool)
}

pub fn modify_types(world: &mut World, request: &Request) -> Outcome {
    let mut pool = to_change(world, request)?;
    scaling::check_types(&request.json["InstanceTypes"], &pool.machine_type)?;
    pool.wire["launch"]["InstanceTypes"] = request.json["InstanceTypes"].clone();
    update(world, pool)
}

pub fn delete(world: &mut World, request: &Request) -> Outcome {
    let (cluster, ids) = (clusters::running(world, request)?, &request.json["NodePoolIds"]);
    for id in ids.items() {
        if normal(cluster, id)?.wire["shown"]["DeletionProtection"].is_true() {
            return Err(error(
                "OperationDenied",
                format!("The node pool {} has deletion protection.", id.text()),
            ));
        }
    }
    let disposal = Disposal::of_pool(request.json["KeepInstance"].is_true());
    for id in ids.strings() {
        world.pool_mut(&id).ok_or_else(query_failed)?.state = "deleting";
        world.later(move |world| {
            let nodes: Vec<Node> = world.cluster_of(&id)?.nodes_of(&id).cloned().collect();
            nodes.iter().for_each(|node| disposal.release(world, node));
            world.remove(&id)
        });
    }
    done()
}

pub fn list(world: &mut World, request: &Request) -> Outcome {
    let cluster = clusters::find(world, request)?;
    let filters = Filters::of(request, &["NodePoolsName", "NodePoolsId", "Tags", "tag-key", "tag-value"])?;
    let is_wanted = |pool: &&Pool| {
        filters.pass(|name, value| match name {
            "NodePoolsName" => pool.name.contains(value),
            "NodePoolsId" => pool.id == value,
            _ => tags::matches(&pool.tags, name, value),
        })
    };
    api::listing("NodePoolSet", world.list(cluster.pools.values().filter(is_wanted)), |pool| {
        show(cluster, pool)
    })
}

pub fn get(world: &mut World, request: &Request) -> Outcome {
    let cluster = clusters::find(world, request)?;
    let pool = cluster.pools.get(request.json["NodePoolId"].text()).ok_or_else(query_failed)?;
    reply(json!({"NodePool": show(cluster, pool)}))
}

/// Scripts come back decoded.
fn show(cluster: &Cluster, pool: &Pool) -> Value {
    let (Bounds { min, max }, joining) = (bounds(pool), &pool.wire["joining"]);
    let count = |attached: bool| {
        let nodes = || cluster.nodes_of(&pool.id).filter(move |node| node.attached == attached);
        let (total, ready) = (nodes().count(), nodes().filter(|node| node.ready).count());
        json!({"Joining": 0, "Initializing": total - ready, "Normal": ready, "Total": total})
    };
    let mut shown = json!({
        "NodePoolId": pool.id, "Name": pool.name, "ClusterInstanceId": cluster.id, "LifeState": pool.state,
        "AutoscalingGroupStatus": if pool.autoscaling.is_some() { "enabled" } else { "disabled" },
        "MinNodesNum": min, "MaxNodesNum": max, "DesiredNodesNum": pool.size,
        "NodeCountSummary": {"AutoscalingAdded": count(false), "ManuallyAdded": count(true)},
        "Labels": to_pairs(&pool.labels, "Name", "Value"),
        "Taints": machines::show_taints(&pool.taints),
        "Tags": tags::show(&pool.tags),
        "UserScript": decode(joining, "UserScript").ok(),
        "PreStartUserScript": decode(joining, "PreStartUserScript").ok(),
        "DesiredPodNum": joining["DesiredPodNumber"].or(0),
        "DockerGraphPath": "",
    });
    let defaults =
        json!({"ExtraArgs": {"Kubelet": null}, "Unschedulable": 0, "DataDisks": null, "GPUArgs": null});
    shown.extend_with(&defaulted(joining, defaults));
    shown.extend_with(&pool.wire["shown"]);
    shown
}
