//! Node pools. Work on a pool keeps its cluster busy too.

use std::net::{IpAddr, Ipv4Addr};

use ipnet::IpNet;
use serde_json::{Value, json};

use super::rules::{self, one_of, require, require_active};
use super::{account, clusters, versions, wire};
use crate::sandbox::http::{Error, Fields, Outcome, Reply, Request};
use crate::sandbox::ids;
use crate::sandbox::objects::{Bounds, Cluster, Pool, Taint};
use crate::sandbox::world::World;

pub fn find<'w>(world: &'w World, request: &Request) -> Result<(&'w Cluster, &'w Pool), Error> {
    let cluster = clusters::find(world, request)?;
    Ok((cluster, cluster.pools.get(request.param("pool")).ok_or_else(rules::not_found)?))
}

/// A pool that can take a write now.
pub fn find_active<'w>(world: &'w World, request: &Request) -> Result<(&'w Cluster, &'w Pool), Error> {
    let (cluster, pool) = find(world, request)?;
    require_active(pool.state)?;
    require_active(cluster.state)?;
    Ok((cluster, pool))
}

/// Puts a pool into `state` and its cluster into `UPDATING`. After the delay both are active and `ending` runs.
pub fn work_on(
    world: &mut World,
    pool_id: &str,
    state: &'static str,
    ending: impl FnOnce(&mut World, &str) -> Option<()> + Send + 'static,
) -> Option<()> {
    world.pool_mut(pool_id)?.state = state;
    let cluster = world.cluster_of_mut(pool_id)?;
    cluster.state = "UPDATING";
    let (cluster_id, pool_id) = (cluster.id.clone(), pool_id.to_owned());
    world.later(move |world| {
        clusters::set_state(world, &cluster_id, "ACTIVE")?;
        world.pool_mut(&pool_id)?.state = "ACTIVE";
        ending(world, &pool_id)
    });
    Some(())
}

pub fn list(world: &mut World, request: &Request) -> Outcome {
    let cluster = clusters::find(world, request)?;
    let pools = world.list(cluster.pools.values()).items;
    Ok(Reply::ok(collection(request, cluster, pools, wire::depth(request) > 0)))
}

pub fn get(world: &mut World, request: &Request) -> Outcome {
    let (cluster, pool) = find(world, request)?;
    Ok(Reply::ok(show(request, cluster, pool)))
}

pub fn create(world: &mut World, request: &Request) -> Outcome {
    let cluster = clusters::find(world, request)?;
    let properties = rules::properties(request, "PostPool")?;
    require_active(cluster.state)?;
    let id = add(world, request.param("cluster"), properties)?;
    let cluster = clusters::find(world, request)?;
    Ok(Reply::json(202, show(request, cluster, &cluster.pools[&id])))
}

/// Names need not be unique.
pub fn add(world: &mut World, cluster_id: &str, properties: &Value) -> Result<String, Error> {
    let cluster = &world.clusters[cluster_id];
    let blank = Pool {
        id: ids::uuid(),
        name: rules::name(properties)?,
        version: cluster.version.clone(),
        machine_type: format!("{} cores, {} MB", properties["coresCount"], properties["ramSize"]),
        wire: hardware(properties)?,
        ..Pool::default()
    };
    let pool = changed(world, cluster, blank, properties, &versions::viable_for_pools(&cluster.version))?;
    if !cluster.region.is_empty() {
        let location = json!(cluster.region);
        world.records.entry(properties["datacenterId"].text().to_owned()).or_insert(location);
    }
    let id = pool.id.clone();
    world.add_pool(cluster_id, pool);
    world.scale(&id);
    work_on(world, &id, "DEPLOYING", |_, _| Some(()));
    Ok(id)
}

/// As with a cluster, the new values show only once the update ends.
pub fn update(world: &mut World, request: &Request) -> Outcome {
    let properties = rules::properties(request, "PutPool")?;
    let (cluster, pool) = find_active(world, request)?;
    let upgrades = versions::pool_upgrades(&pool.version, &cluster.version);
    let next = changed(world, cluster, pool.clone(), properties, &upgrades)?;
    let rebuilds = next.version != pool.version || next.wire["serverType"] != pool.wire["serverType"];
    let reply = show(request, cluster, pool);

    work_on(world, request.param("pool"), "UPDATING", move |world, id| {
        let cluster = world.cluster_of_mut(id)?;
        cluster.nodes.retain(|_, node| !(rebuilds && node.is_in(id)));
        for node in cluster.nodes_of_mut(id) {
            (node.labels, node.taints) = (next.labels.clone(), next.taints.clone());
        }
        cluster.pools.insert(id.to_owned(), next);
        world.at_once(|world| world.scale(id))
    });
    Ok(Reply::json(202, reply))
}

pub fn delete(world: &mut World, request: &Request) -> Outcome {
    find_active(world, request)?;
    work_on(world, request.param("pool"), "DESTROYING", |world, id| {
        work_on(world, id, "TERMINATED", World::remove)
    });
    Ok(Reply::empty(202))
}

pub fn collection<'p>(
    request: &Request,
    cluster: &Cluster,
    pools: impl IntoIterator<Item = &'p Pool>,
    in_full: bool,
) -> Value {
    let item = |pool| if in_full { show(request, cluster, pool) } else { reference(request, cluster, pool) };
    wire::collection(request, &path(cluster), pools.into_iter().map(item))
}

pub fn path(cluster: &Cluster) -> String {
    format!("/k8s/{}/nodepools", cluster.id)
}

fn reference(request: &Request, cluster: &Cluster, pool: &Pool) -> Value {
    wire::reference(request, "nodepool", &path(cluster), &pool.id)
}

fn show(request: &Request, cluster: &Cluster, pool: &Pool) -> Value {
    let Bounds { min, max } = pool.autoscaling.unwrap_or(Bounds { min: 0, max: 0 });
    let mut properties = json!({
        "name": pool.name,
        "nodeCount": pool.size,
        "k8sVersion": pool.version,
        "autoScaling": {"minNodeCount": min, "maxNodeCount": max},
        "labels": pool.labels,
        "taints": pool.taints,
        "availableUpgradeVersions": versions::pool_upgrades(&pool.version, &cluster.version),
    });
    properties.extend_with(&pool.wire);
    wire::object(reference(request, cluster, pool), pool.state, pool.created, properties)
}

/// The properties that are fixed at creation.
fn hardware(properties: &Value) -> Result<Value, Error> {
    let number = |field: &str| properties[field].as_i64().unwrap_or_default();
    let is_uuid = uuid::Uuid::try_parse(properties["datacenterId"].text()).is_ok();
    require(is_uuid, "datacenterId", "Must be the UUID of a data center.")?;
    require(number("coresCount") >= 1, "coresCount", "Must be at least 1.")?;
    let ram = number("ramSize");
    require(ram >= 2048 && ram % 1024 == 0, "ramSize", "Must be a multiple of 1024, and at least 2048.")?;
    require(number("storageSize") >= 10, "storageSize", "Must be at least 10.")?;
    one_of(&properties["availabilityZone"], "availabilityZone", &["AUTO", "ZONE_1", "ZONE_2"])?;
    one_of(&properties["storageType"], "storageType", &["HDD", "SSD", "ESSENTIAL", "PERFORMANCE"])?;
    one_of(&properties["cpuFamily"], "cpuFamily", &account::CPU_FAMILIES)?;

    let mut hardware = json!({"cpuFamily": properties["cpuFamily"].or(account::CPU_FAMILIES[0])});
    for field in ["datacenterId", "coresCount", "ramSize", "storageSize", "availabilityZone", "storageType"] {
        hardware[field] = properties[field].clone();
    }
    Ok(hardware)
}

/// The pool as a POST or PUT leaves it. What is omitted is cleared, except for version and autoscaling.
fn changed(
    world: &World,
    cluster: &Cluster,
    mut pool: Pool,
    properties: &Value,
    other_versions: &[String],
) -> Result<Pool, Error> {
    let version = properties["k8sVersion"].as_str().unwrap_or(&pool.version).to_owned();
    if version != pool.version && !other_versions.contains(&version) {
        let message = format!("[VDC-14-1830] The version {version} is not viable for this node pool.");
        return Err(rules::broken_rule(&message));
    }
    pool.version = version;
    resize(&mut pool, properties)?;
    pool.labels = serde_json::from_value(properties["labels"].clone()).unwrap_or_default();
    pool.taints = taints(&properties["taints"])?;
    one_of(&properties["serverType"], "serverType", &["DedicatedCore", "VCPU"])?;
    check_public_ips(world, cluster, &pool, properties["publicIps"].items())?;
    let lans: Result<Vec<_>, _> = properties["lans"].items().iter().rev().map(lan).collect();
    pool.wire.extend_with(&json!({
        "serverType": properties["serverType"].or("DedicatedCore"),
        "maintenanceWindow": rules::maintenance_window(properties)?,
        "annotations": properties["annotations"].or(json!({})),
        "publicIps": properties["publicIps"].items(),
        // They come back in another order.
        "lans": lans?,
    }));
    Ok(pool)
}

/// `nodeCount` counts even under autoscaling, which only bounds that are both unset switch off.
fn resize(pool: &mut Pool, properties: &Value) -> Result<(), Error> {
    let count = |value: &Value| value.as_u64().and_then(|count| u32::try_from(count).ok()).unwrap_or(0);
    let bounds = &properties["autoScaling"];
    if bounds.is_object() && bounds["minNodeCount"].is_null() && bounds["maxNodeCount"].is_null() {
        pool.autoscaling = None;
    } else if !bounds.is_null() {
        let (min, max) = (count(&bounds["minNodeCount"]), count(&bounds["maxNodeCount"]));
        require(1 <= min && min <= max, "autoScaling", "Must hold 1 <= minNodeCount <= maxNodeCount.")?;
        pool.autoscaling = Some(Bounds { min, max });
    }
    pool.size = count(&properties["nodeCount"]);
    require((1..=1000).contains(&pool.size), "nodeCount", "Must be between 1 and 1000.")?;
    let within = pool.autoscaling.is_none_or(|Bounds { min, max }| (min..=max).contains(&pool.size));
    require(within, "nodeCount", "Must lie between minNodeCount and maxNodeCount.")
}

fn taints(list: &Value) -> Result<Vec<Taint>, Error> {
    require(list.items().len() <= 50, "taints", "At most 50 taints are allowed.")?;
    for taint in list.items() {
        one_of(&taint["effect"], "taints.effect", &Taint::EFFECTS)?;
    }
    Ok(serde_json::from_value(list.clone()).unwrap_or_default())
}

fn lan(lan: &Value) -> Result<Value, Error> {
    for route in lan["routes"].items() {
        require(route["network"].text().parse::<IpNet>().is_ok(), "lans.routes.network", "Must be a CIDR.")?;
        let is_address = route["gatewayIp"].text().parse::<IpAddr>().is_ok();
        require(is_address, "lans.routes.gatewayIp", "Must be an IP address.")?;
    }
    let mut shown = json!({"dhcp": true});
    shown.extend_with(lan);
    Ok(shown)
}

fn check_public_ips(world: &World, cluster: &Cluster, pool: &Pool, addresses: &[Value]) -> Result<(), Error> {
    if addresses.is_empty() {
        return Ok(());
    }
    require(cluster.wire["public"].is_true(), "publicIps", "A private cluster cannot have public IPs.")?;
    let well_formed = addresses.iter().all(|address| address.text().parse::<Ipv4Addr>().is_ok());
    require(well_formed, "publicIps", "Must hold IPv4 addresses.")?;
    let most_nodes = pool.autoscaling.map_or(pool.size, |bounds| bounds.max) as usize;
    require(
        addresses.len() > most_nodes,
        "publicIps",
        "Must hold one more address than there can be nodes.",
    )?;

    let others = world.clusters.values().flat_map(|cluster| cluster.pools.values());
    let mut taken =
        others.filter(|other| other.id != pool.id).flat_map(|other| other.wire["publicIps"].items());
    match taken.find(|address| addresses.contains(address)) {
        Some(address) => Err(Error::new(422, "410", format!("The IP {} is already in use.", address.text()))),
        None => Ok(()),
    }
}
