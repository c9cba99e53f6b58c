//! Clusters. `wire` holds their properties, except for name and version.

use std::net::{IpAddr, Ipv4Addr};

use ipnet::{IpNet, Ipv4Net};
use serde_json::{Value, json};

use super::rules::{self, require, require_active};
use super::{account, pools, versions, wire};
use crate::sandbox::http::{Error, Fields, Outcome, Reply, Request};
use crate::sandbox::objects::Cluster;
use crate::sandbox::world::World;
use crate::sandbox::{access, ids};

pub fn find<'w>(world: &'w World, request: &Request) -> Result<&'w Cluster, Error> {
    world.clusters.get(request.param("cluster")).ok_or_else(rules::not_found)
}

pub fn set_state(world: &mut World, id: &str, state: &'static str) -> Option<()> {
    world.clusters.get_mut(id)?.state = state;
    Some(())
}

/// No depth makes this list spell out pools.
pub fn list(world: &mut World, request: &Request) -> Outcome {
    let item = |cluster: &Cluster| match wire::depth(request) {
        0 => wire::reference(request, "k8s", "/k8s", &cluster.id),
        depth => show(request, cluster, (depth - 1).min(1)),
    };
    let items = world.list(world.clusters.values()).items.into_iter().map(item);
    Ok(Reply::ok(wire::collection(request, "/k8s", items)))
}

pub fn get(world: &mut World, request: &Request) -> Outcome {
    Ok(Reply::ok(show(request, find(world, request)?, wire::depth(request))))
}

pub fn create(world: &mut World, request: &Request) -> Outcome {
    let properties = rules::properties(request, "PostCluster")?;
    if world.limits && world.clusters.len() >= account::CLUSTER_QUOTA {
        return Err(account::over_quota());
    }
    let id = add(world, properties)?;
    Ok(Reply::json(202, show(request, &world.clusters[&id], 0)))
}

/// Names need not be unique.
pub fn add(world: &mut World, properties: &Value) -> Result<String, Error> {
    let version = properties["k8sVersion"].as_str().unwrap_or(versions::DEFAULT).to_owned();
    if !versions::offered().contains(&version) {
        return Err(version_not_offered(&version));
    }
    let mut wire = placement(properties)?;
    wire.extend_with(&mutable(properties)?);
    let id = ids::uuid();
    world.add_cluster(Cluster {
        id: id.clone(),
        name: rules::name(properties)?,
        region: properties["location"].text().to_owned(),
        version,
        state: "DEPLOYING",
        wire,
        ..Cluster::default()
    });
    let cluster_id = id.clone();
    world.later(move |world| set_state(world, &cluster_id, "ACTIVE"));
    Ok(id)
}

/// The reply still says `ACTIVE`, and reads show the old values until the update ends.
pub fn update(world: &mut World, request: &Request) -> Outcome {
    let cluster = find(world, request)?;
    let properties = rules::properties(request, "PutCluster")?;
    require_active(cluster.state)?;
    let version = properties["k8sVersion"].as_str().unwrap_or(&cluster.version).to_owned();
    if version != cluster.version && !versions::cluster_upgrades(&cluster.version).contains(&version) {
        return Err(version_not_offered(&version));
    }
    let (name, changes) = (rules::name(properties)?, mutable(properties)?);
    let (id, reply) = (cluster.id.clone(), show(request, cluster, 0));

    set_state(world, &id, "UPDATING");
    world.later(move |world| {
        let cluster = world.clusters.get_mut(&id)?;
        (cluster.name, cluster.version, cluster.state) = (name, version, "ACTIVE");
        cluster.wire.extend_with(&changes);
        Some(())
    });
    Ok(Reply::json(202, reply))
}

pub fn delete(world: &mut World, request: &Request) -> Outcome {
    let cluster = find(world, request)?;
    require_active(cluster.state)?;
    if !cluster.pools.is_empty() {
        return Err(rules::broken_rule("A cluster that has node pools cannot be deleted."));
    }
    let id = cluster.id.clone();
    set_state(world, &id, "DESTROYING");
    world.later(move |world| {
        set_state(world, &id, "TERMINATED")?;
        world.later(move |world| world.remove(&id));
        Some(())
    });
    Ok(Reply::empty(202))
}

pub fn kubeconfig(world: &mut World, request: &Request) -> Outcome {
    let cluster = find(world, request)?;
    if !matches!(cluster.state, "ACTIVE" | "UPDATING") {
        return Err(rules::busy(cluster.state));
    }
    let access = world.access(cluster);
    let kubeconfig = access.kubeconfig(&cluster.name, json!({"token": access.token}));
    if request.header("accept") == "application/json" {
        return Ok(Reply::ok(kubeconfig));
    }
    Ok(Reply::text("application/yaml", access::yaml(&kubeconfig)))
}

fn show(request: &Request, cluster: &Cluster, depth: u32) -> Value {
    let mut properties = json!({
        "name": cluster.name,
        "k8sVersion": cluster.version,
        "availableUpgradeVersions": versions::cluster_upgrades(&cluster.version),
        "viableNodePoolVersions": versions::viable_for_pools(&cluster.version),
    });
    properties.extend_with(&cluster.wire);
    let reference = wire::reference(request, "k8s", "/k8s", &cluster.id);
    let mut object = wire::object(reference, cluster.state, cluster.created, properties);
    let pools = cluster.pools.values().filter(|_| depth > 0);
    object["entities"] = json!({"nodepools": pools::collection(request, cluster, pools, depth > 1)});
    object
}

fn version_not_offered(version: &str) -> Error {
    rules::broken_rule(&format!("[VDC-14-1829] The Kubernetes version {version} is not available."))
}

/// The properties that are fixed at creation.
fn placement(properties: &Value) -> Result<Value, Error> {
    let (location, gateway) = (&properties["location"], &properties["natGatewayIp"]);
    require(location.is_null() || location.text().contains('/'), "location", "Must read like de/fra.")?;
    if properties["public"] != false {
        for field in ["natGatewayIp", "nodeSubnet"] {
            require(properties[field].is_null(), field, "Only a private cluster can have this attribute.")?;
        }
        return Ok(json!({"public": true, "location": location}));
    }
    require(!location.is_null(), "location", "A private cluster needs a location.")?;
    require(gateway.text().parse::<Ipv4Addr>().is_ok(), "natGatewayIp", "Must be a reserved IPv4 address.")?;
    let subnet = properties["nodeSubnet"].as_str().unwrap_or("192.168.0.0/16");
    let is_sixteen = subnet.parse::<Ipv4Net>().is_ok_and(|subnet| subnet.prefix_len() == 16);
    require(is_sixteen, "nodeSubnet", "Must be an IPv4 network with a 16-bit prefix.")?;
    Ok(json!({"public": false, "location": location, "natGatewayIp": gateway, "nodeSubnet": subnet}))
}

/// The properties that a PUT replaces, whether it names them or not.
fn mutable(properties: &Value) -> Result<Value, Error> {
    let buckets = properties["s3Buckets"].items();
    require(buckets.len() <= 1, "s3Buckets", "Only one bucket is supported.")?;
    let allowed: Result<Vec<_>, _> = properties["apiSubnetAllowList"].items().iter().map(network).collect();
    Ok(json!({
        "maintenanceWindow": rules::maintenance_window(properties)?,
        "apiSubnetAllowList": allowed?,
        "s3Buckets": buckets,
    }))
}

/// A bare address reads back with its prefix length.
fn network(entry: &Value) -> Result<String, Error> {
    let parsed = entry.text().parse().or_else(|_| entry.text().parse::<IpAddr>().map(IpNet::from));
    let network =
        parsed.map_err(|_| rules::invalid("apiSubnetAllowList", "Must hold addresses or networks."))?;
    Ok(network.to_string())
}
