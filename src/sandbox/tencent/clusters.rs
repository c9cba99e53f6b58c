//! Clusters. `wire.shown` holds what the list returns, and the rest of `wire` what other actions do.

use serde_json::{Value, json};

use super::api::{self, Filters, defaulted, done, error, one_of, reply, require};
use super::servers::Disposal;
use super::{addons, catalog, logs, masters, network, nodes, settings, tags};
use crate::sandbox::http::{Error, Fields, Outcome, Request};
use crate::sandbox::objects::{Cluster, Node};
use crate::sandbox::world::World;

pub const MANAGED: &str = "MANAGED_CLUSTER";
pub const INDEPENDENT: &str = "INDEPENDENT_CLUSTER";
const RUNNING: &str = "Running";
const QUOTA: usize = 50;

/// The family of the code misleads, as it does in the cloud.
pub fn not_found() -> Error {
    error("InternalError.ClusterNotFound", "The cluster was not found.")
}

pub fn busy(state: &str) -> Error {
    error("ResourceUnavailable.ClusterState", format!("The cluster is {state}."))
}

pub fn over_quota() -> Error {
    error("InternalError.QuotaMaxClsLimit", "The cluster quota is used up.")
}

pub fn find<'w>(world: &'w World, request: &Request) -> Result<&'w Cluster, Error> {
    let cluster = world.clusters.get(request.json["ClusterId"].text());
    cluster.filter(|cluster| cluster.region == api::region(request)).ok_or_else(not_found)
}

/// The request's cluster, if it can take a write now.
pub fn running<'w>(world: &'w World, request: &Request) -> Result<&'w Cluster, Error> {
    let cluster = find(world, request)?;
    if cluster.state == RUNNING { Ok(cluster) } else { Err(busy(cluster.state)) }
}

pub fn running_mut<'w>(world: &'w mut World, request: &Request) -> Result<&'w mut Cluster, Error> {
    let id = running(world, request)?.id.clone();
    world.clusters.get_mut(&id).ok_or_else(not_found)
}

/// Those named in `ClusterIds`, or else all of the region. An unknown id is left out.
pub fn selected<'w>(world: &'w World, request: &Request) -> Vec<&'w Cluster> {
    let mut clusters: Vec<_> = match request.json["ClusterIds"].items() {
        [] => world.clusters.values().collect(),
        ids => ids.iter().filter_map(|id| world.clusters.get(id.text())).collect(),
    };
    clusters.retain(|cluster| cluster.region == api::region(request));
    clusters
}

/// Changes the request's cluster after the delay.
pub fn later(
    world: &mut World,
    request: &Request,
    change: impl FnOnce(&mut Cluster) + Send + 'static,
) -> Outcome {
    let id = request.json["ClusterId"].text().to_owned();
    world.later(move |world| world.clusters.get_mut(&id).map(change));
    done()
}

/// Like [`later`], and the cluster is busy in `state` until then.
pub fn work(
    world: &mut World,
    request: &Request,
    state: &'static str,
    change: impl FnOnce(&mut Cluster) + Send + 'static,
) -> Outcome {
    running_mut(world, request)?.state = state;
    later(world, request, |cluster| {
        cluster.state = RUNNING;
        change(cluster);
    })
}

pub fn create(world: &mut World, request: &Request) -> Outcome {
    if world.limits && selected(world, request).len() >= QUOTA {
        return Err(over_quota());
    }
    reply(json!({"ClusterId": add(world, api::region(request), &request.json)?}))
}

/// Names need not be unique.
pub fn add(world: &mut World, region: &str, body: &Value) -> Result<String, Error> {
    let (basic, advanced) = (&body["ClusterBasicSettings"], &body["ClusterAdvancedSettings"]);
    let version = basic["ClusterVersion"].as_str().unwrap_or("1.10.5").to_owned();
    if !catalog::offered().contains(&version) {
        return Err(catalog::version_not_supported(&version));
    }
    check_attributes(basic)?;
    let mut wire = settings::initial(advanced)?;
    wire["shown"] = attributes(body)?;
    wire["shown"]["ClusterNetworkSettings"] = network::settle(world, body)?;
    wire["logs"] = logs::initial(advanced);
    let mut cluster = Cluster {
        id: api::new_id("cls"),
        name: basic["ClusterName"].text().to_owned(),
        region: region.to_owned(),
        version,
        state: "Creating",
        wire,
        ..Cluster::default()
    };
    let machines = masters::machines(world, &cluster, body)?;
    masters::check_count(&cluster, machines.iter())?;
    let addons = addons::initial(&cluster, body)?;
    cluster.tags = tags::accept(world, &basic["TagSpecification"][0]["Tags"])?;

    let id = cluster.id.clone();
    network::register(world, &cluster);
    world.add_cluster(cluster);
    machines.into_iter().for_each(|node| world.add_node(&id, node));
    addons.into_iter().for_each(|addon| world.add_addon(&id, addon));
    let cluster_id = id.clone();
    world.later(move |world| world.clusters.get_mut(&cluster_id).map(|cluster| cluster.state = RUNNING));
    Ok(id)
}

fn check_attributes(fields: &Value) -> Result<(), Error> {
    require(fields["ClusterName"].text().chars().count() <= 50, "ClusterName may have 50 characters.")?;
    one_of(fields, "ClusterLevel", &catalog::LEVELS)
}

fn attributes(body: &Value) -> Result<Value, Error> {
    let (basic, advanced) = (&body["ClusterBasicSettings"], &body["ClusterAdvancedSettings"]);
    one_of(body, "ClusterType", &[MANAGED, INDEPENDENT])?;
    one_of(advanced, "NodeNameType", &["lan-ip", "hostname"])?;
    one_of(basic, "OsCustomizeType", &["GENERAL", "DOCKER_CUSTOMIZE"])?;
    catalog::check_runtime(advanced["ContainerRuntime"].as_str().unwrap_or("docker"))?;
    let (os, image) = catalog::system(basic["ClusterOs"].as_str().unwrap_or(catalog::DEFAULT_OS))?;

    let mut property = defaulted(advanced, json!({"NetworkType": "GR", "NodeNameType": "lan-ip"}));
    api::copy(&mut property, advanced, &["IsNonStaticIpMode", "VpcCniType", "EnableCustomizedPodCIDR"]);
    let mut shown = json!({
        "ClusterType": body["ClusterType"], "ClusterOs": os, "ImageId": image,
        "AutoUpgradeClusterLevel": basic["AutoUpgradeClusterLevel"]["IsAutoUpgrade"].or(true),
        "Property": property.to_string(), "EnableExternalNode": false, "CdcId": body["CdcId"].text(),
    });
    shown.extend_with(&defaulted(
        basic,
        json!({"ClusterDescription": "", "ClusterLevel": "L5", "ProjectId": 0, "OsCustomizeType": "GENERAL"}),
    ));
    shown.extend_with(&defaulted(
        advanced,
        json!({
            "ContainerRuntime": "containerd", "RuntimeVersion": catalog::DEFAULT_RUNTIME_VERSION,
            "DeletionProtection": false, "QGPUShareEnable": false, "IsHighAvailability": true,
        }),
    ));
    Ok(shown)
}

pub fn list(world: &mut World, request: &Request) -> Outcome {
    let names = ["ClusterName", "ClusterType", "ClusterStatus", "vpc-id", "tag-key", "tag-value", "Tags"];
    let filters = Filters::of(request, &names)?;
    let is_wanted = |cluster: &&Cluster| {
        let kind = &cluster.wire["shown"]["ClusterType"];
        request.json["ClusterType"].as_str().is_none_or(|wanted| kind == wanted)
            && filters.pass(|name, value| match name {
                "ClusterName" => cluster.name.contains(value),
                "ClusterType" => kind == value,
                "ClusterStatus" => cluster.state == value,
                "vpc-id" => network::vpc_id(cluster) == value,
                _ => tags::matches(&cluster.tags, name, value),
            })
    };
    let clusters = selected(world, request).into_iter().filter(is_wanted);
    api::listing("Clusters", api::page(world, request, clusters)?, show)
}

fn show(cluster: &Cluster) -> Value {
    let masters = cluster.nodes.values().filter(|node| nodes::is_master(node)).count();
    let tags = json!([{"ResourceType": "cluster", "Tags": tags::show(&cluster.tags)}]);
    let mut shown = json!({
        "ClusterId": cluster.id, "ClusterName": cluster.name, "ClusterVersion": cluster.version,
        "ClusterStatus": cluster.state, "CreatedTime": format!("{:.0}", cluster.created),
        "ClusterNodeNum": cluster.nodes.len() - masters, "ClusterMaterNodeNum": masters.max(1),
        "TagSpecification": (!cluster.tags.is_empty()).then_some(tags),
    });
    shown.extend_with(&cluster.wire["shown"]);
    shown
}

pub fn status(world: &mut World, request: &Request) -> Outcome {
    api::listing("ClusterStatusSet", world.list(selected(world, request)), |cluster| {
        let ready = cluster.nodes.values().filter(|node| node.ready).count();
        json!({
            "ClusterId": cluster.id, "ClusterState": cluster.state,
            "ClusterInstanceState": if cluster.nodes.is_empty() { "" } else { "AllNormal" },
            "ClusterRunningNodeNum": ready, "ClusterInitNodeNum": cluster.nodes.len() - ready,
            "ClusterFailedNodeNum": 0,
            "ClusterAuditEnabled": cluster.wire["logs"][logs::AUDIT]["Enable"],
            "ClusterDeletionProtection": cluster.wire["shown"]["DeletionProtection"],
        })
    })
}

pub fn modify(world: &mut World, request: &Request) -> Outcome {
    let (cluster, body) = (running_mut(world, request)?, &request.json);
    check_attributes(body)?;
    let (shown, level) = (&mut cluster.wire["shown"], body["ClusterLevel"].clone());
    require(level != shown["ClusterLevel"], "The cluster has this ClusterLevel already.")?;
    require(level.is_null() || shown["ClusterType"] == MANAGED, "Only a managed cluster has a level.")?;

    api::copy(shown, body, &["ProjectId", "QGPUShareEnable", "IsHighAvailability"]);
    shown.extend_with(&json!({
        "ClusterDescription": body["ClusterDesc"],
        "AutoUpgradeClusterLevel": body["AutoUpgradeClusterLevel"]["IsAutoUpgrade"],
    }));
    if let Some(name) = body["ClusterName"].as_str() {
        cluster.name = name.to_owned();
    }
    if !level.is_null() {
        work(world, request, "ClusterLevelUpgrading", |cluster| {
            cluster.wire["shown"]["ClusterLevel"] = level
        })?;
    }
    let mut echo = json!({});
    api::copy(
        &mut echo,
        body,
        &["ClusterName", "ClusterDesc", "ProjectId", "ClusterLevel", "AutoUpgradeClusterLevel"],
    );
    reply(echo)
}

pub fn protect(world: &mut World, request: &Request, protected: bool) -> Outcome {
    running_mut(world, request)?.wire["shown"]["DeletionProtection"] = json!(protected);
    done()
}

/// The scaling groups of its pools outlive it, and so do log topics that the cloud made for it.
pub fn delete(world: &mut World, request: &Request) -> Outcome {
    let cluster = running_mut(world, request)?;
    if cluster.wire["shown"]["DeletionProtection"].is_true() {
        return Err(error("OperationDenied.ClusterInDeletionProtection", "The cluster is protected."));
    }
    let disposal = Disposal::of(&request.json)?;
    cluster.nodes.values().try_for_each(|node: &Node| disposal.check(node))?;
    cluster.state = "Deleting";
    let id = cluster.id.clone();
    world.later(move |world| {
        let cluster = world.clusters.remove(&id)?;
        cluster.nodes.values().for_each(|node| disposal.release(world, node));
        for pool in cluster.pools.values() {
            world
                .leftovers
                .insert(pool.wire["shown"]["AutoscalingGroupId"].text().to_owned(), "scaling_group");
        }
        world.leftovers.extend(logs::own_topics(&cluster).map(|topic| (topic, "log_topic")));
        Some(())
    });
    done()
}
