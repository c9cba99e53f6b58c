//! Changes a running cluster. Each change shows only once its task has ended.

use serde_json::{Value, json};

use super::errors::{ensure, missing};
use super::input::{self, NAME};
use super::tasks::Task;
use super::{catalog, clusters};
use crate::sandbox::http::{Error, Fields, Outcome, Request};
use crate::sandbox::objects::Cluster;
use crate::sandbox::world::World;

#[rustfmt::skip]
const REPLACED: &[&str] = &[
    "deletion_protection", "vswitch_ids", "security_group_id", "timezone", "resource_group_id",
    "maintenance_window", "operation_policy", "control_plane_endpoints_config",
];

pub fn modify(world: &mut World, request: &Request) -> Outcome {
    let body = input::body(request, "ModifyCluster")?.clone();
    input::obey(&body, clusters::SETTINGS)?;
    input::obey(&body, &[("cluster_name", NAME)])?;
    let cluster = input::idle_cluster(world, request)?;
    if body["cluster_name"]
        .as_str()
        .is_some_and(|name| name != cluster.name && clusters::is_taken(world, name))
    {
        return Err(Error::new(400, "ErrorClusterNameAlreadyExist", "A cluster of this name exists."));
    }
    if let Some(tier) = body["cluster_spec"].as_str() {
        let stays_pro = is_pro(tier) && is_pro(cluster.wire["detail"]["cluster_spec"].text());
        ensure(stays_pro, "cluster_spec moves between Pro tiers only. MigrateCluster turns Basic into Pro.")?;
    }
    if body["api_server_eip"].is_true() && body["api_server_eip_id"].is_null() {
        return Err(missing("api_server_eip_id"));
    }
    change(world, request, "cluster_modify", "updating", move |cluster| apply(cluster, &body))
}

fn is_pro(tier: &str) -> bool {
    tier.starts_with("ack.pro.")
}

fn apply(cluster: &mut Cluster, body: &Value) {
    // A change of tier succeeds and silently drops whatever came with it.
    if !body["cluster_spec"].is_null() {
        cluster.wire["detail"]["cluster_spec"] = body["cluster_spec"].clone();
        return;
    }
    if let Some(name) = body["cluster_name"].as_str() {
        cluster.name = name.to_owned();
    }
    if let Some(is_public) = body["api_server_eip"].as_bool() {
        cluster.wire["public_ip"] = json!(is_public.then(clusters::public_ip));
    }
    let detail = &mut cluster.wire["detail"];
    detail.extend_with(&body.only(REPLACED));
    detail["rrsa_config"].extend_with(&json!({"enabled": body["enable_rrsa"]}));
    detail["control_plane_config"].extend_with(&body["control_plane_config"].without(&["login_password"]));

    let sans = &body["api_server_custom_cert_sans"];
    if !sans.is_null() {
        let kept = if sans["action"] == "append" { detail["extra_sans"].items() } else { &[] };
        detail["extra_sans"] = json!([kept, sans["subject_alternative_names"].items()].concat());
    }
}

pub fn upgrade(world: &mut World, request: &Request) -> Outcome {
    let body = input::body(request, "UpgradeCluster")?;
    let cluster = input::idle_cluster(world, request)?;
    let version = body["next_version"].text().to_owned();
    let is_next = catalog::next_version(&cluster.version).as_ref() == Some(&version);
    ensure(is_next, &format!("{version} is not an upgradable version of {}.", cluster.version))?;

    // ACK does not say what the default is, so it is the more disruptive one.
    let with_workers = !body["master_only"].is_true();
    change(world, request, "cluster_upgrade", "upgrading", move |cluster| {
        for node in cluster.nodes.values_mut() {
            if with_workers || node.wire["instance_role"] == "Master" {
                node.version.clone_from(&version);
            }
        }
        if with_workers {
            cluster.pools.values_mut().for_each(|pool| pool.version.clone_from(&version));
        }
        cluster.version = version;
    })
}

pub fn migrate(world: &mut World, request: &Request) -> Outcome {
    let detail = &input::idle_cluster(world, request)?.wire["detail"];
    let is_basic = detail["cluster_type"] == "ManagedKubernetes" && detail["cluster_spec"] == "ack.standard";
    ensure(is_basic, "Only a managed Basic cluster can be migrated.")?;
    change(world, request, "cluster_migrate", "migrating", |cluster| {
        cluster.wire["detail"]["cluster_spec"] = json!("ack.pro.small");
    })
}

fn change(
    world: &mut World,
    request: &Request,
    task_type: &str,
    state: &'static str,
    effect: impl FnOnce(&mut Cluster) + Send + 'static,
) -> Outcome {
    let id = request.param("cluster").to_owned();
    Task::new(task_type, &id, state)
        .start(world, move |world| world.clusters.get_mut(&id).map(effect))
        .reply(request)
}
