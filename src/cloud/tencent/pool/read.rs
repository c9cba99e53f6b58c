//! Reads pools, and what Auto Scaling knows of them.

use serde_json::{Value, json};

use super::{members, table::TABLE};
use crate::{
    cloud::{
        CloudError, Result, Scope, Subject,
        tencent::{
            api::{self, Listing, on_cluster},
            backing::Backing,
        },
        wire,
    },
    model::{
        json,
        object::{Object, State},
    },
};

const LAUNCH_CONFIGURATIONS: Backing = Backing {
    noun: "launch configuration",
    service: "as",
    action: "DescribeLaunchConfigurations",
    ids_parameter: "LaunchConfigurationIds",
    listing: Listing::of("/LaunchConfigurationSet", "/LaunchConfigurationId"),
    named_at: "/LaunchConfigurationId",
    id_prefix: "asc-",
    key: "Launch",
    refine: add_mounts,
};

const SCALING_GROUPS: Backing = Backing {
    noun: "scaling group",
    service: "as",
    action: "DescribeAutoScalingGroups",
    ids_parameter: "AutoScalingGroupIds",
    listing: Listing::of("/AutoScalingGroupSet", "/AutoScalingGroupId"),
    named_at: "/AutoscalingGroupId",
    id_prefix: "asg-",
    key: "Group",
    refine: |_| {},
};

/// This list has no pages.
pub async fn list(scope: &Scope<'_>) -> Result<Vec<Object>> {
    let reply = scope.read(on_cluster("DescribeClusterNodePools", &scope.cluster().id, json!({}))).await?;
    let total = json::count(&reply, "/TotalCount");
    let pools = wire::items(reply, "/NodePoolSet")?;
    if (pools.len() as u64) < total {
        return Err(CloudError::garbled("some of the pools that it counts"));
    }
    pools.into_iter().filter(|raw| raw["LifeState"] != "deleted").map(object).collect()
}

pub async fn inspect(scope: &Scope<'_>, subjects: &mut [Subject<'_>]) -> Result<()> {
    for backing in [&LAUNCH_CONFIGURATIONS, &SCALING_GROUPS] {
        backing.attach_wanted(scope, &TABLE, subjects).await?;
    }
    members::inspect(scope, subjects).await;
    for Subject { object, .. } in subjects {
        if matches!(object.state, State::Settling(_))
            && let Some(reason) = scaling_failure(scope, object).await?
        {
            object.state = State::Failed(format!("Auto Scaling cannot reach the pool's size: {reason}"));
        }
    }
    Ok(())
}

fn object(mut raw: Value) -> Result<Object> {
    let total = |origin| json::count(&raw["NodeCountSummary"][origin], "/Total");
    raw["NodeCount"] = (total("AutoscalingAdded") + total("ManuallyAdded")).into();
    let mut object = wire::object(&TABLE, "/NodePoolId", state(&raw), raw)?;
    // A pool of a fixed size has bounds too.
    if object.raw["AutoscalingGroupStatus"] != "enabled" {
        json::remove(&mut object.spec, "autoscaling");
    }
    Ok(object)
}

/// A pool is `normal` long before its machines exist.
fn state(raw: &Value) -> State {
    let nodes = &raw["NodeCountSummary"]["AutoscalingAdded"];
    let (size, ready, present) =
        (json::count(raw, "/DesiredNodesNum"), json::count(nodes, "/Normal"), json::count(nodes, "/Total"));
    match (json::text(raw, "/LifeState").unwrap_or("no state"), json::text(raw, "/AutoscalingGroupStatus")) {
        ("deleting", _) => State::Deleting,
        ("normal", Some(word @ ("enabling" | "disabling"))) => {
            State::Busy(format!("TKE is {word} autoscaling"))
        }
        ("normal", _) if ready < size => State::Settling(format!("{ready} of {size} nodes are ready")),
        ("normal", _) if present > size => {
            State::Settling(format!("shrinking from {present} nodes to {size}"))
        }
        ("normal", _) => State::Ready,
        (word, _) => State::Busy(format!("TKE reports {word}")),
    }
}

/// A pool has no failed state. Only its group's latest activity tells why machines do not come.
async fn scaling_failure(scope: &Scope<'_>, pool: &Object) -> Result<Option<String>> {
    let group =
        json!({"AutoScalingGroupIds": [pool.raw["AutoscalingGroupId"]], "ExcludeCancelledActivity": true});
    let reply = scope.read(api::action("as", "DescribeAutoScalingGroupLastActivities", group)).await?;
    let activity = &reply["ActivitySet"][0];
    let has_failed = matches!(json::text(activity, "/StatusCode"), Some("FAILED" | "PARTIALLY_SUCCESSFUL"));
    Ok(has_failed.then(|| json::text(activity, "/StatusMessage").unwrap_or("it gives no reason").into()))
}

/// Gives each of the launch configuration's disks the pool's mount of the same type and size.
fn add_mounts(pool: &mut Object) {
    let Some(disks) = pool.spec.pointer_mut("/machine/data_disks").and_then(Value::as_array_mut) else {
        return;
    };
    for mount in json::list(&pool.raw, "/DataDisks") {
        let fits = |disk: &&mut Value| {
            disk["type"] == mount["DiskType"]
                && disk["size_gib"] == mount["DiskSize"]
                && disk["mount"].is_null()
        };
        let Some(disk) = disks.iter_mut().find(fits) else { continue };
        for (path, pointer) in [("mount.path", "/MountTarget"), ("mount.file_system", "/FileSystem")] {
            if let Some(text) = json::text(mount, pointer) {
                json::set(disk, path, text.into());
            }
        }
    }
}
