//! Creates, changes and deletes node pools.
//!
//! A pool's `wire` has its `spec`, without what the named fields hold, and a `revision` that counts the
//! changes of its template that existing nodes do not get.

use serde_json::{Value, json};

use super::errors::{self, ensure};
use super::input::{self, UUID};
use super::machine::{self, Machine};
use super::{Operator, jobs, nodes, orders, pool_reads, scale_groups};
use crate::sandbox::http::{Error, Fields, Outcome, Reply, Request};
use crate::sandbox::ids;
use crate::sandbox::objects::{Bounds, Cluster, Pool};
use crate::sandbox::rules::Rule;
use crate::sandbox::world::World;

const POLICY: Rule = Rule::OneOf(&["refresh", "ignore"]);
const POLICIES: [&str; 3] =
    ["labelPolicyOnExistingNodes", "taintPolicyOnExistingNodes", "userTagsPolicyOnExistingNodes"];
const RULES: &[(&str, Rule)] = &[
    ("type", Rule::OneOf(&["vm", "ElasticBMS", "pm"])),
    ("initialNodeCount", Rule::Between(0, 2000)),
    ("autoscaling.minNodeCount", Rule::Between(0, 2000)),
    ("autoscaling.maxNodeCount", Rule::Between(0, 2000)),
    ("customSecurityGroups.*", UUID),
    ("podSecurityGroups", Rule::Count(0, 5)),
    (POLICIES[0], POLICY),
    (POLICIES[1], POLICY),
    (POLICIES[2], POLICY),
];

/// A count that is omitted is zero.
fn count(value: &Value) -> u32 {
    value.as_u64().unwrap_or_default() as u32
}

/// Sets what a create and an update both give whole. An omitted `autoscaling` switches it off.
fn configure(pool: &mut Pool, body: &Value, machine: Machine) -> Result<(), Error> {
    let spec = &body["spec"];
    pool.name = body["metadata"]["name"].text().to_owned();
    input::check_name(&pool.name, 1..=50)?;
    input::obey(spec, RULES)?;

    let scaling = spec["autoscaling"].or(json!({}));
    let bounds = Bounds { min: count(&scaling["minNodeCount"]), max: count(&scaling["maxNodeCount"]) };
    pool.autoscaling = scaling["enable"].is_true().then_some(bounds);
    ensure(bounds.min <= bounds.max, "minNodeCount cannot exceed maxNodeCount.")?;
    pool.wire["spec"]["autoscaling"] = scaling;

    pool.machine_type = machine.spec["flavor"].text().to_owned();
    pool.wire["spec"]["nodeTemplate"] = machine.spec;
    (pool.labels, pool.taints, pool.tags) = (machine.labels, machine.taints, machine.tags);
    Ok(())
}

/// Two pools may have the same name.
pub fn build(operator: Operator, cluster: &Cluster, body: &Value) -> Result<Pool, Error> {
    let (given, template) = (&body["spec"], &body["spec"]["nodeTemplate"]);
    let has_system = template["os"].is_string() || template["extendParam"][machine::IMAGE].is_string();
    ensure(has_system, "A node pool needs an os.")?;
    let is_turbo = cluster.wire["spec"]["category"] == "Turbo";
    ensure(
        is_turbo || given["podSecurityGroups"].items().is_empty(),
        "Pod security groups need a Turbo cluster.",
    )?;

    let mut spec = json!({"type": "vm", "nodeManagement": {}});
    if !operator.is_otc() {
        spec.extend_with(&POLICIES.into_iter().zip(["refresh", "refresh", "ignore"]).collect());
    }
    spec.extend_with(given);
    let mut pool = Pool {
        id: ids::uuid(),
        version: cluster.version.clone(),
        size: count(&given["initialNodeCount"]),
        created: jiff::Timestamp::now(),
        wire: json!({"spec": spec, "revision": 1}),
        ..Pool::default()
    };
    configure(&mut pool, body, machine::read(operator, cluster, template)?)?;
    ensure(
        !operator.is_otc() || given["extensionScaleGroups"].is_null(),
        "extensionScaleGroups is unknown.",
    )?;
    scale_groups::replace(cluster, &mut pool, &given["extensionScaleGroups"])?;
    Ok(pool)
}

pub fn create(world: &mut World, request: &Request) -> Outcome {
    let body = input::document(request, "NodePool", "NodePool")?;
    let cluster = input::usable_cluster(world, request)?;
    let pool = build(Operator::of(world), cluster, body)?;
    nodes::check_room(world, cluster, pool.size)?;
    let id = pool.id.clone();
    world.add_pool(request.param("cluster"), pool);
    nodes::scale(world, &id);
    Ok(Reply::json(201, pool_reads::view_by_id(world, &id)))
}

fn changeable<'w>(world: &'w World, request: &Request) -> Result<(&'w Cluster, &'w Pool), Error> {
    let cluster = input::usable_cluster(world, request)?;
    match input::pool(cluster, request)? {
        pool if pool.state == "Deleting" => Err(errors::locked(pool.state)),
        pool => Ok((cluster, pool)),
    }
}

/// The old template with an update laid over it. Omitted labels, taints and tags stay, and empty ones clear.
fn updated_template(operator: Operator, pool: &Pool, given: &Value) -> Result<Value, Error> {
    let mut template = pool_reads::template(pool);
    template["k8sTags"].take_out(machine::POOL_LABEL);
    for fixed in ["flavor", "az"] {
        ensure(
            given[fixed].is_null() || given[fixed] == template[fixed],
            &format!("{fixed} cannot change."),
        )?;
    }
    template.extend_with(&given.only(&["k8sTags", "taints", "userTags", "login"]));
    if !operator.is_otc() {
        template.extend_with(&given.only(&["os", "runtime", "storage", "publicIP", "initializedConditions"]));
        template.extend_with(
            &json!({"rootVolume": given["rootVolumeUpdate"], "dataVolumes": given["dataVolumesUpdate"]}),
        );
        template["extendParam"].extend_with(&given["extendParam"]);
        template["nodeNicSpec"]["primaryNic"].extend_with(&given["nodeNicSpecUpdate"]["primaryNic"]);
    }
    Ok(template)
}

pub fn update(world: &mut World, request: &Request) -> Outcome {
    let body = input::body(request, "NodePoolUpdate")?;
    let (operator, given) = (Operator::of(world), &body["spec"]);
    let (cluster, old) = changeable(world, request)?;
    let mut pool = old.clone();
    let template = updated_template(operator, old, &given["nodeTemplate"])?;
    configure(&mut pool, body, machine::read(operator, cluster, &template)?)?;
    if pool.wire["spec"]["nodeTemplate"] != old.wire["spec"]["nodeTemplate"] {
        pool.wire["revision"] = json!(count(&old.wire["revision"]) + 1);
    }
    let homeless = scale_groups::replace(cluster, &mut pool, &given["extensionScaleGroups"])?;
    pool.size = pool.size.saturating_sub(homeless.len() as u32);
    // OTC does not know the switch, so there it does not keep a pool from being emptied.
    if operator.is_otc() || !given["ignoreInitialNodeCount"].is_true() {
        pool.size = count(&given["initialNodeCount"]) + scale_groups::beyond_default(cluster, &pool);
        pool.wire["growing"] = json!([scale_groups::DEFAULT]);
    }
    nodes::check_room(world, cluster, pool.size.saturating_sub(old.size))?;
    if !operator.is_otc() {
        let spec = &mut pool.wire["spec"];
        spec.extend_with(&given.only(&POLICIES));
        spec.extend_with(&given.only(&["customSecurityGroups", "repairPolicy"]));
        spec["nodeManagement"].extend_with(&given["nodeManagementUpdate"]);
        let is_same = spec["nodeManagement"] == old.wire["spec"]["nodeManagement"];
        ensure(is_same || old.size == 0, "The server group can change only while the pool is empty.")?;
    }

    // A policy that the update does not repeat counts as `ignore`.
    let refreshes = POLICIES.map(|policy| operator.is_otc() || given[policy] == "refresh");
    let (old, cluster) = (old.clone(), input::cluster_mut(world, request)?);
    refresh_nodes(cluster, &old, &pool, refreshes);
    cluster.pools.insert(old.id.clone(), pool);
    retire_all(world, &homeless);
    nodes::scale(world, &old.id);
    Ok(Reply::ok(pool_reads::view_by_id(world, &old.id)))
}

fn retire_all(world: &mut World, node_ids: &[String]) {
    for id in node_ids {
        world.retire_node(id);
    }
}

fn refresh_nodes(cluster: &mut Cluster, old: &Pool, new: &Pool, [labels, taints, tags]: [bool; 3]) {
    for node in cluster.nodes_of_mut(&new.id) {
        if labels {
            node.swap_labels(&old.labels, &new.labels);
        }
        if taints {
            node.swap_taints(&old.taints, &new.taints);
        }
        if tags {
            node.tags.retain(|key, _| !old.tags.contains_key(key));
            node.tags.extend(new.tags.clone());
        }
    }
}

/// OTC's way to put a pool's labels, taints and tags back on its nodes.
pub fn sync(world: &mut World, request: &Request) -> Outcome {
    let pool = changeable(world, request)?.1.clone();
    refresh_nodes(input::cluster_mut(world, request)?, &pool, &pool, [true; 3]);
    Ok(Reply::empty(200))
}

/// The count is the whole pool's, and the autoscaler's bounds do not limit it.
pub fn scale(world: &mut World, request: &Request) -> Outcome {
    let spec = &input::document(request, "ScaleNodePoolRequestBody", "NodePool")?["spec"];
    input::obey(spec, &[("desiredNodeCount", Rule::Between(0, 2000)), ("scaleGroups", Rule::Count(1, 20))])?;
    let (cluster, pool) = changeable(world, request)?;
    let size = count(&spec["desiredNodeCount"]);
    ensure(size != pool.size, "No scale task needed with desired node count.")?;
    nodes::check_room(world, cluster, size.saturating_sub(pool.size))?;
    let groups = spec["scaleGroups"].strings();
    let is_known = |group: &String| scale_groups::names(pool).any(|name| name == group);
    ensure(groups.iter().all(is_known), "The node pool has no such scale group.")?;
    let (mut leavers, excess) =
        (scale_groups::members(cluster, pool, &groups[0]), pool.size.saturating_sub(size) as usize);
    ensure(
        excess == 0 || (groups.len() == 1 && excess <= leavers.len()),
        "Only one scale group can shrink at a time.",
    )?;
    leavers.truncate(excess);

    let buys = size > pool.size && pool.wire["spec"]["nodeTemplate"]["billingMode"] == 1;
    let id = request.param("pool");
    input::cluster_mut(world, request)?.pools.entry(id.to_owned()).and_modify(|pool| {
        (pool.size, pool.wire["growing"]) = (size, json!(groups));
    });
    retire_all(world, &leavers);
    nodes::scale(world, id);
    Ok(Reply::ok(if buys { json!({"orderID": orders::place_paid(world, &[])}) } else { json!({}) }))
}

/// Reinstalls nodes from the template: those named, or else all that are out of date.
pub fn reset_nodes(world: &mut World, request: &Request) -> Outcome {
    let spec = &input::body(request, "UpgradeNodePool")?["spec"];
    input::obey(spec, &[("maxUnavailable", Rule::Between(1, 20))])?;
    input::idle_cluster(world, request)?;
    let pool = changeable(world, request)?.1.clone();
    let named = spec["nodeIDs"].strings();
    let mut ids = Vec::new();
    for node in input::cluster_mut(world, request)?.nodes_of_mut(&pool.id) {
        if named.contains(&node.id) || (named.is_empty() && node.wire["revision"] != pool.wire["revision"]) {
            let template = &pool.wire["spec"]["nodeTemplate"];
            node.wire["spec"].extend_with(&template.only(&[
                "os",
                "login",
                "runtime",
                "storage",
                "extendParam",
            ]));
            node.wire["revision"] = pool.wire["revision"].clone();
            ids.push(node.id.clone());
        }
    }
    for id in ids {
        world.reinstall(&id);
    }
    Ok(Reply::ok(json!({"jobid": jobs::start(world, "UpgradeNodePool", request.param("cluster"), &pool.id)})))
}

/// Each of these refusals is a 403, and each passes with time.
pub fn delete(world: &mut World, request: &Request) -> Outcome {
    let cluster = input::cluster(world, request)?;
    let pool = input::pool(cluster, request)?;
    let refuse =
        |code, reason| Err(Error::new(403, code, format!("The node pool cannot be deleted: {reason}.")));
    if cluster.state != "Available" {
        return refuse("CCE.01403009", "the cluster is not available");
    } else if pool.state == "Deleting" {
        return refuse("CCE.01403003", "it is being deleted");
    } else if cluster.nodes_of(&pool.id).any(nodes::is_in_transit) {
        return refuse("CCE.01403006", "a node is being installed or deleted");
    }
    ensure(
        !cluster.nodes_of(&pool.id).any(nodes::is_prepaid),
        "A pool's prepaid nodes must be removed first.",
    )?;

    let id = pool.id.clone();
    let members: Vec<_> = cluster.nodes_of(&id).map(|node| node.id.clone()).collect();
    input::cluster_mut(world, request)?.pools.entry(id.clone()).and_modify(|pool| pool.state = "Deleting");
    retire_all(world, &members);
    nodes::settle(world, request.param("cluster"));
    let reply = Reply::ok(pool_reads::view_by_id(world, &id));
    world.later(move |world| world.remove(&id));
    Ok(reply)
}
