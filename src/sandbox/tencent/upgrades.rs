//! Upgrades: the control plane by two minors at a time, then the nodes by a call of their own.

use serde_json::{Value, json};

use super::api::{self, done, error, invalid, one_of, reply, require, within};
use super::{catalog, clusters, nodes};
use crate::sandbox::catalog::Version;
use crate::sandbox::http::{Fields, Outcome, Request};
use crate::sandbox::objects::{Cluster, Node};
use crate::sandbox::world::World;

const UPGRADE_TYPES: [&str; 3] = ["major", "hot", "reset"];

fn parse(version: &str) -> Version {
    Version::parse(version).unwrap_or_default()
}

fn targets_of(cluster: &Cluster) -> Vec<String> {
    let running = parse(&cluster.version);
    let mut targets = catalog::offered();
    targets.retain(|target| parse(target) > running && parse(target).minor <= running.minor + 2);
    targets
}

pub fn targets(world: &mut World, request: &Request) -> Outcome {
    if !request.json["ClusterId"].is_null() {
        return reply(json!({"Versions": targets_of(clusters::find(world, request)?), "Clusters": null}));
    }
    let show = |cluster: &Cluster| json!({"ClusterId": cluster.id, "Versions": targets_of(cluster)});
    let clusters: Value = clusters::selected(world, request).into_iter().map(show).collect();
    reply(json!({"Versions": null, "Clusters": clusters}))
}

pub fn upgrade_cluster(world: &mut World, request: &Request) -> Outcome {
    let target = request.json["DstVersion"].text().to_owned();
    if !targets_of(clusters::running(world, request)?).contains(&target) {
        return Err(catalog::version_not_supported(&target));
    }
    clusters::work(world, request, "Upgrading", |cluster| {
        for master in cluster.nodes.values_mut().filter(|node| nodes::is_master(node)) {
            master.version.clone_from(&target);
        }
        cluster.version = target;
        refresh_pool_versions(cluster);
    })
}

/// A pool has no version in this cloud, so `/state` shows that of its oldest node.
fn refresh_pool_versions(cluster: &mut Cluster) {
    for pool in cluster.pools.values_mut() {
        let versions = cluster.nodes.values().filter(|node| node.is_in(&pool.id)).map(|node| &node.version);
        pool.version.clone_from(versions.min_by_key(|version| parse(version)).unwrap_or(&cluster.version));
    }
}

fn can_upgrade(cluster: &Cluster, node: &Node, upgrade_type: &Value) -> bool {
    let (running, target) = (parse(&node.version), parse(&cluster.version));
    match upgrade_type.text() {
        "major" => running.minor < target.minor,
        "hot" => running.minor == target.minor && running < target,
        _ => running < target,
    }
}

/// A node that is up to date is not listed, so its version cannot be read.
pub fn outdated_nodes(world: &mut World, request: &Request) -> Outcome {
    let cluster = clusters::find(world, request)?;
    one_of(&request.json, "UpgradeType", &UPGRADE_TYPES)?;
    let outdated = nodes::selected(cluster, request)
        .filter(|node| can_upgrade(cluster, node, &request.json["UpgradeType"]));
    let page = api::page(world, request, outdated)?;
    let build = |version: &str| format!("{}-tke.1", parse(version));
    let latest = build(&cluster.version);
    let show = |node: &Node| json!({"InstanceId": node.id, "Version": build(&node.version), "LatestVersion": latest});
    let instances: Value = page.items.into_iter().map(show).collect();
    reply(json!({
        "ClusterVersion": latest, "LatestVersion": latest,
        "Total": page.total, "UpgradeAbleInstances": api::nullable(instances),
    }))
}

pub fn upgrade_nodes(world: &mut World, request: &Request) -> Outcome {
    let task_state = clusters::find(world, request)?.wire["node_upgrade"]["LifeState"].text();
    let (cluster_state, task_state) = match (request.json["Operation"].text(), task_state) {
        ("create", _) => return start(world, request),
        ("pause", "process") => ("Pause", "paused"),
        ("resume", "paused") => ("NodeUpgrading", "process"),
        ("abort", "process" | "paused") => ("Running", "aborted"),
        ("pause" | "resume" | "abort", _) => {
            return Err(error("FailedOperation.TaskLifeStateError", "No node upgrade is in such a state."));
        }
        _ => return Err(invalid("Operation must be one of create, pause, resume, abort.")),
    };
    let cluster = world.clusters.get_mut(request.json["ClusterId"].text()).ok_or_else(clusters::not_found)?;
    cluster.state = cluster_state;
    cluster.wire["node_upgrade"]["LifeState"] = json!(task_state);
    finish_later(world, request)
}

fn start(world: &mut World, request: &Request) -> Outcome {
    let (cluster, body) = (clusters::running_mut(world, request)?, &request.json);
    let complete = !body["UpgradeType"].is_null() && !body["InstanceIds"].items().is_empty();
    require(complete, "A new upgrade needs UpgradeType and InstanceIds.")?;
    one_of(body, "UpgradeType", &UPGRADE_TYPES)?;
    within(body, "Concurrent", 1, 15)?;
    for id in body["InstanceIds"].strings() {
        let can = cluster.nodes.get(&id).is_some_and(|node| can_upgrade(cluster, node, &body["UpgradeType"]));
        require(can, &format!("The instance {id} cannot take this type of upgrade."))?;
    }
    cluster.state = "NodeUpgrading";
    cluster.wire["node_upgrade"] = json!({"LifeState": "process", "InstanceIds": body["InstanceIds"], "UpgradeType": body["UpgradeType"]});
    finish_later(world, request)
}

/// Does nothing if the task has been paused or aborted by then.
fn finish_later(world: &mut World, request: &Request) -> Outcome {
    let cluster_id = request.json["ClusterId"].text().to_owned();
    world.later(move |world| {
        let cluster =
            world.clusters.get_mut(&cluster_id).filter(|cluster| cluster.state == "NodeUpgrading")?;
        let task = &mut cluster.wire["node_upgrade"];
        task["LifeState"] = json!("done");
        let (ids, reinstalls) = (task["InstanceIds"].strings(), task["UpgradeType"] == "reset");
        for node in cluster.nodes.values_mut().filter(|node| ids.contains(&node.id)) {
            node.version.clone_from(&cluster.version);
        }
        cluster.state = "Running";
        refresh_pool_versions(cluster);
        for id in ids.iter().filter(|_| reinstalls) {
            world.reinstall(id);
        }
        Some(())
    });
    done()
}

pub fn progress(world: &mut World, request: &Request) -> Outcome {
    let task = &clusters::find(world, request)?.wire["node_upgrade"];
    if task.is_null() {
        return Err(error("InternalError.TaskNotFound", "The cluster has had no node upgrade."));
    }
    let page = api::page(world, request, task["InstanceIds"].items())?;
    let state = &task["LifeState"];
    let instances: Value =
        page.items.iter().map(|id| json!({"InstanceID": id, "LifeState": state})).collect();
    let finished = if state == "done" { page.total } else { 0 };
    reply(json!({"LifeState": state, "Total": page.total, "Done": finished, "Instances": instances}))
}
