//! Auto Scaling (`as`): the scaling group and the launch configuration behind each pool.

use serde_json::{Value, json};

use super::api::{self, Filters, check_ids, done, error, one_of, require, within};
use super::{catalog, clusters, machines, network, pools};
use crate::sandbox::http::{Error, Fields, Outcome, Request};
use crate::sandbox::objects::{Bounds, Cluster, Pool};
use crate::sandbox::world::World;

const GROUP_ID: &str = "AutoscalingGroupId";
const LAUNCH_ID: &str = "LaunchConfigurationId";
/// Lists that are written under one name and read under another.
const RENAMED: [(&str, &str); 5] = [
    ("SubnetIds", "SubnetIdSet"),
    ("Zones", "ZoneSet"),
    ("TerminationPolicies", "TerminationPolicySet"),
    ("LoadBalancerIds", "LoadBalancerIdSet"),
    ("ForwardLoadBalancers", "ForwardLoadBalancerSet"),
];

/// The family `SOLDOUT` stands for a type that is out of stock. A fallback type makes up for it.
pub fn is_sold_out(pool: &Pool) -> bool {
    pool.wire["launch"]["InstanceTypes"].items().iter().all(|name| name.text().starts_with("SOLDOUT."))
}

/// TKE names the group itself.
pub fn new_group(cluster: &Cluster, pool_id: &str, wanted: &Value) -> Result<Value, Error> {
    require(wanted["LaunchConfigurationId"].is_null(), "TKE makes the launch configuration itself.")?;
    let mut group = json!({
        "DefaultCooldown": 300, "ProjectId": 0, "RetryPolicy": "IMMEDIATE_RETRY", "ZoneSet": [],
        "MultiZoneSubnetPolicy": "PRIORITY", "TerminationPolicySet": ["OLDEST_INSTANCE"],
        "ServiceSettings": {"ScalingMode": "CLASSIC_SCALING", "ReplaceMonitorUnhealthy": false},
    });
    change_group(cluster, &mut group, wanted)?;
    group["AutoScalingGroupName"] = json!(format!("tke-{pool_id}"));
    Ok(group)
}

fn change_group(cluster: &Cluster, group: &mut Value, wanted: &Value) -> Result<(), Error> {
    let same_vpc = wanted["VpcId"].as_str().is_none_or(|id| id == network::vpc_id(cluster));
    require(same_vpc, "VpcId is not the cluster's.")?;
    require(wanted["SubnetIds"] != json!([]), "SubnetIds must not be empty.")?;
    check_ids(wanted, "SubnetIds", "subnet")?;
    one_of(wanted, "RetryPolicy", &["IMMEDIATE_RETRY", "INCREMENTAL_INTERVALS", "NO_RETRY"])?;
    one_of(wanted, "MultiZoneSubnetPolicy", &["PRIORITY", "EQUALITY"])?;
    one_of(&wanted["ServiceSettings"], "ScalingMode", &["CLASSIC_SCALING", "WAKE_UP_STOPPED_SCALING"])?;
    within(wanted, "DefaultCooldown", 0, 3600)?;
    for (field, value) in wanted.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        let renamed = RENAMED.iter().find(|(written, _)| written == field);
        group[renamed.map_or(field.as_str(), |(_, read)| read)] = value.clone();
    }
    Ok(())
}

pub fn new_launch_configuration(pool_id: &str, wanted: &Value) -> Result<Value, Error> {
    require(
        wanted["ImageId"].is_null() && wanted["UserData"].is_null(),
        "TKE sets ImageId and UserData itself.",
    )?;
    require(!wanted["SecurityGroupIds"].items().is_empty(), "LaunchConfigurePara needs SecurityGroupIds.")?;
    let mut launch = machines::settle(wanted)?;
    launch["InstanceTypes"] = wanted["InstanceTypes"].or(json!([wanted["InstanceType"]]));
    check_types(&launch["InstanceTypes"], wanted["InstanceType"].text())?;
    launch["VersionNumber"] = json!(1);
    launch["LaunchConfigurationName"] = json!(format!("tke-{pool_id}"));
    Ok(launch)
}

/// Counts a change of a launch configuration.
pub fn revise(launch: &mut Value) {
    launch["VersionNumber"] = json!(launch["VersionNumber"].as_u64().unwrap_or_default() + 1);
}

pub fn check_types(types: &Value, primary: &str) -> Result<(), Error> {
    require(
        types[0] == primary,
        "The first of InstanceTypes must be the pool's own type, which cannot change.",
    )?;
    require(types.items().len() <= 10, "InstanceTypes may hold 10 types.")?;
    types.items().iter().try_for_each(|name| machines::capacity(name.text()).map(drop))
}

/// The pool whose group or launch configuration, as `part` says, has this id.
fn owner<'w>(world: &'w World, request: &Request, part: &str, id: &Value) -> Option<(&'w Cluster, &'w Pool)> {
    let cluster = world.cluster_of(id.text()).filter(|cluster| cluster.region == api::region(request))?;
    Some((cluster, cluster.pools.values().find(|pool| pool.wire["shown"][part] == *id)?))
}

/// The owners of `ids`, or else every pool of the region.
fn owners<'w>(world: &'w World, request: &Request, part: &str, ids: &Value) -> Vec<(&'w Cluster, &'w Pool)> {
    if !ids.items().is_empty() {
        return ids.items().iter().filter_map(|id| owner(world, request, part, id)).collect();
    }
    let with_pools = |cluster: &'w Cluster| cluster.pools.values().map(move |pool| (cluster, pool));
    clusters::selected(world, request).into_iter().flat_map(with_pools).collect()
}

/// A page of those owners that pass the one filter there is, on the same id.
fn listing(
    world: &World,
    request: &Request,
    (part, ids_field, filter, set): (&str, &str, &str, &str),
    show: impl Fn((&Cluster, &Pool)) -> Value,
) -> Outcome {
    let filters = Filters::of(request, &[filter])?;
    let ids = request.json[ids_field].or(request.json["Filters"][0]["Values"].clone());
    let mut pools = owners(world, request, part, &ids);
    pools.retain(|(_, pool)| filters.pass(|_, id| pool.wire["shown"][part] == id));
    api::listing(set, api::page(world, request, pools)?, show)
}

pub fn launch_configurations(world: &mut World, request: &Request) -> Outcome {
    let names = (LAUNCH_ID, "LaunchConfigurationIds", "launch-configuration-id", "LaunchConfigurationSet");
    listing(world, request, names, |(_, pool)| {
        let shown = &pool.wire["shown"];
        let mut launch = pool.wire["launch"].clone();
        launch.extend_with(&json!({
            LAUNCH_ID: shown[LAUNCH_ID], "LaunchConfigurationStatus": "NORMAL",
            "ImageId": catalog::image(&shown["NodePoolOs"], &shown["ImageId"]),
        }));
        launch
    })
}

pub fn groups(world: &mut World, request: &Request) -> Outcome {
    let names = (GROUP_ID, "AutoScalingGroupIds", "auto-scaling-group-id", "AutoScalingGroupSet");
    listing(world, request, names, |(cluster, pool)| {
        let Bounds { min, max } = pools::bounds(pool);
        let ready = cluster.nodes_of(&pool.id).filter(|node| node.ready).count();
        let mut group = pool.wire["group"].clone();
        group.extend_with(&json!({
            "AutoScalingGroupId": pool.wire["shown"][GROUP_ID], LAUNCH_ID: pool.wire["shown"][LAUNCH_ID],
            "AutoScalingGroupStatus": "NORMAL", "EnabledStatus": "ENABLED",
            "InActivityStatus": if in_activity(cluster, pool) { "IN_ACTIVITY" } else { "NOT_IN_ACTIVITY" },
            "MinSize": min, "MaxSize": max, "DesiredCapacity": pool.size,
            "InstanceCount": cluster.nodes_of(&pool.id).count(), "InServiceInstanceCount": ready,
        }));
        group
    })
}

/// Each group's latest activity.
pub fn activities(world: &mut World, request: &Request) -> Outcome {
    let names = (GROUP_ID, "AutoScalingGroupIds", "auto-scaling-group-id", "ActivitySet");
    listing(world, request, names, |(cluster, pool)| {
        let (status, message) = match (is_sold_out(pool), in_activity(cluster, pool)) {
            (true, _) => ("FAILED", "ResourcesSoldOut.SpecifiedInstanceType: The instance type is sold out."),
            (_, true) => ("RUNNING", ""),
            _ => ("SUCCESSFUL", "Success"),
        };
        json!({
            "AutoScalingGroupId": pool.wire["shown"][GROUP_ID], "ActivityId": pool.id.replace("np-", "asa-"),
            "ActivityType": "SCALE_OUT", "StatusCode": status, "StatusMessage": message,
            "Cause": "The desired capacity differed from the actual capacity.",
        })
    })
}

fn in_activity(cluster: &Cluster, pool: &Pool) -> bool {
    pool.state != "normal" || cluster.nodes_of(&pool.id).any(|node| !node.ready)
}

/// Reaches new machines only.
pub fn modify_launch_configuration(world: &mut World, request: &Request) -> Outcome {
    let missing = || error("ResourceNotFound.LaunchConfigurationIdNotFound", "No such launch configuration.");
    let (_, pool) = owner(world, request, LAUNCH_ID, &request.json[LAUNCH_ID]).ok_or_else(missing)?;
    let mut launch = pool.wire["launch"].clone();
    launch.extend_with(&request.json);
    revise(&mut launch);
    check_types(&launch["InstanceTypes"], &pool.machine_type)?;
    let (pool_id, launch) = (pool.id.clone(), machines::settle(&launch)?);
    world.pool_mut(&pool_id).ok_or_else(missing)?.wire["launch"] = launch;
    done()
}

pub fn modify_group(world: &mut World, request: &Request) -> Outcome {
    let missing = || error("ResourceNotFound.AutoScalingGroupNotFound", "No such scaling group.");
    let (cluster, pool) =
        owner(world, request, GROUP_ID, &request.json["AutoScalingGroupId"]).ok_or_else(missing)?;
    if in_activity(cluster, pool) {
        return Err(error("ResourceUnavailable.AutoScalingGroupInActivity", "The group is scaling."));
    }
    if let Some(name) = request.json["AutoScalingGroupName"].as_str() {
        let has_name = |(_, other): &(_, &Pool)| {
            other.id != pool.id && other.wire["group"]["AutoScalingGroupName"] == name
        };
        if owners(world, request, GROUP_ID, &Value::Null).iter().any(has_name) {
            return Err(error("InvalidParameterValue.GroupNameDuplicated", "Another group has this name."));
        }
    }
    let mut changed = pool.clone();
    pools::set_sizes(&mut changed, &request.json, pool.autoscaling.is_some())?;
    change_group(cluster, &mut changed.wire["group"], &request.json)?;
    pools::update(world, changed)
}
