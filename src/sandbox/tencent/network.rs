//! A cluster's networks.

use std::net::Ipv4Addr;

use ipnet::Ipv4Net;
use serde_json::{Value, json};

use super::api::{self, check_ids, defaulted, done, error, invalid, one_of, require, within};
use super::clusters;
use crate::sandbox::http::{Error, Fields, Outcome, Request};
use crate::sandbox::objects::Cluster;
use crate::sandbox::world::World;

pub fn vpc_id(cluster: &Cluster) -> &str {
    cluster.wire["shown"]["ClusterNetworkSettings"]["VpcId"].text()
}

/// The `ClusterNetworkSettings` that a create leads to. Both limits round up to a power of two.
pub fn settle(world: &World, body: &Value) -> Result<Value, Error> {
    let (basic, advanced) = (&body["ClusterBasicSettings"], &body["ClusterAdvancedSettings"]);
    let ranges = &body["ClusterCIDRSettings"];
    require(!basic["VpcId"].is_null(), "VpcId is required.")?;
    check_ids(basic, "VpcId", "vpc")?;
    check_ids(basic, "SubnetId", "subnet")?;
    check_ids(ranges, "EniSubnetIds", "subnet")?;
    one_of(advanced, "NetworkType", &["GR", "VPC-CNI", "CiliumOverlay"])?;
    one_of(advanced, "KubeProxyMode", &["", "kube-proxy-bpf"])?;
    within(ranges, "MaxNodePodNum", 16, 256)?;
    within(ranges, "MaxClusterServiceNum", 32, 32768)?;
    let limit = |field: &str| api::count(&ranges[field]).unwrap_or(256).next_power_of_two();

    let mode = advanced["NetworkType"].as_str().unwrap_or("GR");
    require(mode != "CiliumOverlay" || !basic["SubnetId"].is_null(), "CiliumOverlay needs a SubnetId.")?;
    let (pods, services) = if mode == "VPC-CNI" {
        require(!ranges["EniSubnetIds"].items().is_empty(), "VPC-CNI needs EniSubnetIds.")?;
        (String::new(), parse(&ranges["ServiceCIDR"], "ServiceCIDR")?)
    } else {
        let pods = parse(&ranges["ClusterCIDR"], "ClusterCIDR")?;
        check_conflict(world, basic["VpcId"].text(), pods, ranges)?;
        (pods.to_string(), carve(pods, limit("MaxClusterServiceNum"))?)
    };
    let mut settings = json!({
        "VpcId": basic["VpcId"], "SubnetId": basic["SubnetId"].text(), "Subnets": ranges["EniSubnetIds"],
        "ClusterCIDR": pods, "ServiceCIDR": services.to_string(), "Cni": true, "Ipvs": advanced["IPVS"].is_true(),
        "MaxNodePodNum": limit("MaxNodePodNum"), "MaxClusterServiceNum": limit("MaxClusterServiceNum"),
        "IgnoreClusterCIDRConflict": ranges["IgnoreClusterCIDRConflict"].is_true(),
        "IgnoreServiceCIDRConflict": ranges["IgnoreServiceCIDRConflict"].is_true(),
    });
    let defaults = json!({"KubeProxyMode": "", "CiliumMode": "", "IsDualStack": false, "DataPlaneV2": false});
    settings.extend_with(&defaulted(advanced, defaults));
    Ok(settings)
}

/// Services take the end of the pod range, whatever `ServiceCIDR` said.
fn carve(pods: Ipv4Net, services: u32) -> Result<Ipv4Net, Error> {
    let prefix = (32 - services.ilog2()) as u8;
    require(prefix > pods.prefix_len(), "ClusterCIDR is too small for MaxClusterServiceNum.")?;
    let first = Ipv4Addr::from_bits(pods.broadcast().to_bits() - (services - 1));
    Ok(Ipv4Net::new_assert(first, prefix))
}

fn parse(text: &Value, field: &str) -> Result<Ipv4Net, Error> {
    let network = text.text().parse::<Ipv4Net>().ok().filter(|network| *network == network.trunc());
    network.ok_or_else(|| invalid(format!("{field} must be an IPv4 network.")))
}

/// Lists a new cluster under its VPC, so that a conflict check reads only its neighbours.
pub fn register(world: &mut World, cluster: &Cluster) {
    world.records.entry(vpc_id(cluster).to_owned()).or_default()[&cluster.id] = json!(true);
}

fn check_conflict(world: &World, vpc_id: &str, range: Ipv4Net, options: &Value) -> Result<(), Error> {
    if options["IgnoreClusterCIDRConflict"].is_true() {
        return Ok(());
    }
    let ids = world.records.get(vpc_id).and_then(Value::as_object).into_iter().flat_map(|ids| ids.keys());
    for neighbour in ids.filter_map(|id| world.clusters.get(id)) {
        if pod_ranges(neighbour).any(|taken| taken.contains(&range) || range.contains(&taken)) {
            let message = format!("{range} conflicts with the cluster {}.", neighbour.id);
            return Err(error("InternalError.CidrConflictWithOtherCluster", message));
        }
    }
    Ok(())
}

fn pod_ranges(cluster: &Cluster) -> impl Iterator<Item = Ipv4Net> {
    let first = &cluster.wire["shown"]["ClusterNetworkSettings"]["ClusterCIDR"];
    cluster.wire["added_cidrs"].items().iter().chain([first]).filter_map(|range| range.text().parse().ok())
}

/// No action reads the added ranges back.
pub fn add_cidrs(world: &mut World, request: &Request) -> Outcome {
    let (cluster, added) = (clusters::running(world, request)?, &request.json["ClusterCIDRs"]);
    for range in added.items() {
        check_conflict(world, vpc_id(cluster), parse(range, "ClusterCIDRs")?, &request.json)?;
    }
    append(&mut clusters::running_mut(world, request)?.wire["added_cidrs"], added);
    done()
}

pub fn add_subnets(world: &mut World, request: &Request) -> Outcome {
    let (cluster, added) = (clusters::running_mut(world, request)?, &request.json["SubnetIds"]);
    require(request.json["VpcId"] == vpc_id(cluster), "VpcId is not the cluster's.")?;
    check_ids(&request.json, "SubnetIds", "subnet")?;
    let subnets = &mut cluster.wire["shown"]["ClusterNetworkSettings"]["Subnets"];
    require(!subnets.is_null(), "The cluster does not use VPC-CNI.")?;
    require(!added.items().iter().any(|id| subnets.items().contains(id)), "The subnet was added already.")?;
    append(subnets, added);
    done()
}

fn append(list: &mut Value, more: &Value) {
    *list = [list.items(), more.items()].concat().into();
}
