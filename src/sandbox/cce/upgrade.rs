//! Huawei's upgrade workflow: open it, pre-check, upgrade, post-check. Each step needs the one before.
//!
//! A cluster's `wire` keeps the tasks of each step, oldest first, under the step's word in the path.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::errors::{self, ensure};
use super::{addons, catalog, input, list_of, object};
use crate::sandbox::emulator::Kind;
use crate::sandbox::http::{Error, Fields, Outcome, Reply, Request};
use crate::sandbox::ids;
use crate::sandbox::objects::Cluster;
use crate::sandbox::rules::Rule;
use crate::sandbox::world::World;

const WORKFLOW: &str = "upgradeworkflows";
const PRECHECK: &str = "precheck";
const UPGRADE: &str = "upgrade";
const PRECHECK_LIFE: SignedDuration = SignedDuration::from_hours(1);

pub fn info(world: &mut World, request: &Request) -> Outcome {
    let version = catalog::version_of(&input::cluster(world, request)?.version);
    let info =
        json!({"release": format!("v{version}"), "patch": "r0", "targetVersions": catalog::targets(version)});
    Ok(Reply::ok(object("UpgradeInfo", json!({}), json!({"versionInfo": info}), json!({}))))
}

fn latest<'c>(cluster: &'c Cluster, step: &str) -> &'c Value {
    cluster.wire["tasks"][step].items().last().unwrap_or(&Value::Null)
}

fn set_phase(cluster: &mut Cluster, step: &str, phase: &str) -> Option<()> {
    cluster.wire["tasks"][step].as_array_mut()?.last_mut()?["status"]["phase"] = json!(phase);
    Some(())
}

/// Adds a running task to a step, and returns it.
fn add_task(cluster: &mut Cluster, step: &str, kind: &str, spec: Value) -> Value {
    let now = Timestamp::now();
    let head = json!({"uid": ids::uuid(), "creationTimestamp": now});
    let expiry = (step == PRECHECK).then_some(now + PRECHECK_LIFE);
    let task = object(kind, head, spec, json!({"phase": "Running", "expireTimeStamp": expiry}));
    cluster.wire["tasks"][step].push(task.clone());
    task
}

fn succeed_later(world: &mut World, request: &Request, step: &'static str) {
    let id = request.param("cluster").to_owned();
    let index = world.clusters[&id].wire["tasks"][step].items().len() - 1;
    world.later(move |world| {
        world.clusters.get_mut(&id)?.wire["tasks"][step][index]["status"]["phase"] = json!("Success");
        Some(())
    });
}

/// Short versions are accepted here, and the reply has the full ones that every later step demands.
pub fn open_workflow(world: &mut World, request: &Request) -> Outcome {
    let wish = &input::document(request, "PrecheckClusterRequestBody", "WorkFlowTask")?["spec"];
    input::idle_cluster(world, request)?;
    let cluster = input::cluster_mut(world, request)?;
    let current = catalog::version_of(&cluster.version);
    let is_current = catalog::version_of(wish["clusterVersion"].text()).minor == current.minor;
    ensure(
        is_current && wish["clusterID"] == cluster.id,
        "clusterID and clusterVersion must be the cluster's.",
    )?;
    let target = catalog::release(wish["targetVersion"].text()).map(catalog::in_full);
    let target = target.filter(|target| catalog::targets(current).contains(target));
    let target =
        target.ok_or_else(|| Error::new(400, "CCE.01400015", "The version is not an upgrade target."))?;

    if latest(cluster, WORKFLOW)["status"]["phase"] == "Running" {
        set_phase(cluster, WORKFLOW, "Cancel");
    }
    let current = catalog::in_full(current);
    let spec = json!({"clusterID": cluster.id, "clusterVersion": current, "targetVersion": target});
    Ok(Reply::json(201, add_task(cluster, WORKFLOW, "WorkFlowTask", spec)))
}

/// The versions that a check names, which must be those of the latest workflow.
fn workflow_versions(cluster: &Cluster, request: &Request, kind: &str) -> Result<Value, Error> {
    let spec = &input::document(request, "PrecheckClusterRequestBody", kind)?["spec"];
    let versions = spec.without(&["skippedCheckItemList"]);
    ensure(versions == latest(cluster, WORKFLOW)["spec"], "The versions must be the workflow's, in full.")?;
    Ok(versions)
}

pub fn precheck(world: &mut World, request: &Request) -> Outcome {
    let versions = workflow_versions(input::idle_cluster(world, request)?, request, "PreCheckTask")?;
    let task = add_task(input::cluster_mut(world, request)?, PRECHECK, "PreCheckTask", versions);
    succeed_later(world, request, PRECHECK);
    Ok(Reply::ok(task))
}

pub fn snapshot(world: &mut World, request: &Request) -> Outcome {
    input::idle_cluster(world, request)?;
    let task =
        add_task(input::cluster_mut(world, request)?, "snapshot", "SnapshotTask", json!({"items": []}));
    succeed_later(world, request, "snapshot");
    Ok(Reply::ok(
        json!({"uid": task["metadata"]["uid"], "metadata": {"apiVersion": "v3.1", "kind": "Snapshot"}}),
    ))
}

pub fn start(world: &mut World, request: &Request) -> Outcome {
    let action = &input::body(request, "UpgradeClusterRequestBody")?["spec"]["clusterUpgradeAction"];
    let rules = [
        ("strategy.type", Rule::OneOf(&["inPlaceRollingUpdate"])),
        ("strategy.inPlaceRollingUpdate.userDefinedStep", Rule::Between(1, 120)),
    ];
    input::obey(action, &rules)?;
    input::idle_cluster(world, request)?;
    let cluster = input::cluster_mut(world, request)?;
    let current = catalog::in_full(catalog::version_of(&cluster.version));
    let check = latest(cluster, PRECHECK);
    let is_fresh =
        check["status"]["expireTimeStamp"].text().parse().is_ok_and(|end: Timestamp| end > Timestamp::now());
    let is_for_this = check["spec"]["clusterVersion"] == current
        && check["spec"]["targetVersion"] == action["targetVersion"];
    if !(is_fresh && is_for_this && check["status"]["phase"] == "Success") {
        return Err(Error::new(
            400,
            "CCE.01400075",
            "No pre-check for this version has passed, or it has expired.",
        ));
    }

    cluster.state = "Upgrading";
    let spec = json!({"version": current, "targetVersion": action["targetVersion"]});
    let task = add_task(cluster, UPGRADE, "UpgradeTask", spec);
    finish_later(world, request);
    Ok(Reply::ok(
        json!({"metadata": task["metadata"].only(&["uid"]), "spec": {"clusterUpgradeAction": action}}),
    ))
}

/// Control plane, add-ons and nodes move together.
fn finish_later(world: &mut World, request: &Request) {
    let id = request.param("cluster").to_owned();
    world.later(move |world| {
        let cluster = world.clusters.get_mut(&id)?;
        let task = Some(latest(cluster, UPGRADE)).filter(|task| task["status"]["phase"] == "Running")?;
        let version = format!("v{}", catalog::version_of(task["spec"]["targetVersion"].text()));
        cluster.pools.values_mut().for_each(|pool| pool.version.clone_from(&version));
        cluster.nodes.values_mut().for_each(|node| node.version.clone_from(&version));
        (cluster.version, cluster.state) = (version, "Available");
        addons::follow_upgrade(cluster);
        set_phase(cluster, UPGRADE, "Success")
    });
}

fn switch(world: &mut World, request: &Request, from: &str, to: &str) -> Outcome {
    let cluster = input::cluster_mut(world, request)?;
    ensure(
        latest(cluster, UPGRADE)["status"]["phase"] == from,
        &format!("No upgrade is in the phase {from}."),
    )?;
    set_phase(cluster, UPGRADE, to);
    Ok(Reply::empty(200))
}

pub fn pause(world: &mut World, request: &Request) -> Outcome {
    switch(world, request, "Running", "Pause")
}

pub fn resume(world: &mut World, request: &Request) -> Outcome {
    let from = if request.path().ends_with("/retry") { "Failed" } else { "Pause" };
    let reply = switch(world, request, from, "Running")?;
    finish_later(world, request);
    Ok(reply)
}

pub fn postcheck(world: &mut World, request: &Request) -> Outcome {
    let versions = workflow_versions(input::usable_cluster(world, request)?, request, "PostCheckTask")?;
    let cluster = input::cluster_mut(world, request)?;
    let has_arrived = versions["targetVersion"] == catalog::in_full(catalog::version_of(&cluster.version));
    ensure(has_arrived, "The upgrade has not been carried out.")?;
    set_phase(cluster, WORKFLOW, "Success");
    Ok(Reply::ok(object("PostCheckTask", json!({"uid": ids::uuid()}), versions, json!({"phase": "Success"}))))
}

/// The tasks of the step that the path names after `/operation/`.
fn tasks<'w>(world: &'w World, request: &Request) -> Result<&'w [Value], Error> {
    let step = request.path().split('/').skip_while(|segment| *segment != "operation").nth(1);
    Ok(input::cluster(world, request)?.wire["tasks"][step.unwrap_or_default()].items())
}

pub fn list_tasks(world: &mut World, request: &Request) -> Outcome {
    list_of(world, tasks(world, request)?.iter().cloned())
}

pub fn show_task(world: &mut World, request: &Request) -> Outcome {
    let task = tasks(world, request)?.iter().find(|task| task["metadata"]["uid"] == request.param("task"));
    task.cloned().map(Reply::ok).ok_or_else(|| errors::not_found(Kind::Other))
}
