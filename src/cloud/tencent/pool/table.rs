//! The fields of a pool, which is three objects: TKE's own, a scaling group and a launch configuration.

use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::{
    cloud::tencent::{
        codecs::{self, LABELS, TAGS},
        machine::{self, WORKER, nested},
    },
    model::field::{Codec, Compare, Field, field, observed, refused},
};

pub const MODIFY_POOL: &str = "ModifyClusterNodePool";
pub const MODIFY_TYPES: &str = "ModifyNodePoolInstanceTypes";
pub const MODIFY_LAUNCH: &str = "ModifyLaunchConfigurationAttributes";
pub const MODIFY_GROUP: &str = "ModifyAutoScalingGroup";
pub const RESIZE: &str = "ModifyNodePoolDesiredCapacityAboutAsg";
pub const UPGRADE: &str = "UpgradeClusterInstances";

/// The size comes after all that shapes a machine, so that new nodes are of the new kind.
pub static TABLE: LazyLock<Vec<Field>> =
    LazyLock::new(|| [pool(), setup(), launch_configuration(), scaling_group(), nodes()].concat());

fn pool() -> Vec<Field> {
    let entries = |path, pointer, codec| {
        field(path).wire(pointer).codec(codec).compare(Compare::Keys).update(MODIFY_POOL)
    };
    let system = |path| field(path).send("/NodePoolOs").update_at(MODIFY_POOL, "/OsName").new_nodes_only();
    vec![
        field("cloud_name").wire("/Name").update(MODIFY_POOL),
        entries("node_labels", "/Labels", LABELS),
        entries("node_annotations", "/Annotations", LABELS),
        entries("taints", "/Taints", codecs::taints()),
        entries("tags", "/Tags", TAGS),
        field("deletion_protection").wire("/DeletionProtection").update(MODIFY_POOL),
        system("machine.os").read("/NodePoolOs").note("Defaults to the cluster's."),
        system("machine.image_id").read("/ImageId"),
        field("tencent.os_edition")
            .wire("/OsCustomizeType")
            .one_of(["GENERAL", "DOCKER_CUSTOMIZE"])
            .update(MODIFY_POOL)
            .new_nodes_only(),
        field("machine.runtime")
            .send("/ContainerRuntime")
            .read("/RuntimeConfig/RuntimeType")
            .one_of(["containerd", "docker"])
            .default("containerd")
            .replace(),
    ]
}

/// A pool reports and changes these at its top level, not where its creation takes them.
fn setup() -> Vec<Field> {
    let place = |row: Field| {
        let pointer = row.create.clone().unwrap_or_default().replace("/InstanceAdvancedSettings", "");
        match row.path.as_str() {
            "machine.max_pods" => row.read("/DesiredPodNum").replace(),
            "tencent.machine.data_disk_path" => row.replace(),
            // It may read back empty whatever it is.
            "tencent.machine.runtime_data_path" => row.update_at(MODIFY_POOL, &pointer).new_nodes_only(),
            _ => row.read(&pointer).update_at(MODIFY_POOL, &pointer).new_nodes_only(),
        }
    };
    WORKER.setup().into_iter().chain([machine::unschedulable().default(false)]).map(place).collect()
}

fn launch_configuration() -> Vec<Field> {
    // In Auto Scaling's default style, machines can get the same host name, and so the same node name.
    let unique = Codec::With(
        |stem| json!({"HostName": stem, "HostNameStyle": "UNIQUE"}),
        |settings| settings.get("HostName").cloned(),
    );
    let names = [
        field("tencent.machine.host_name")
            .wire("/HostNameSettings")
            .codec(unique)
            .range(2, 40)
            .note("Each machine gets a suffix of its own."),
        field("tencent.instance_name").wire("/InstanceNameSettings/InstanceName").range(2, 60),
    ];
    let place = |row: Field| {
        let row = match row.path.as_str() {
            "machine.type" => row.required().replace(),
            "machine.security_group_ids" => row.required().update(MODIFY_LAUNCH).new_nodes_only(),
            _ => row.update(MODIFY_LAUNCH).new_nodes_only(),
        };
        nested(row, "/LaunchConfigurePara", Some("/Launch"))
    };
    let after_first = Codec::With(Value::clone, |types| Some(types.as_array()?.get(1..)?.into()));
    let fallbacks = field("machine.fallback_types")
        .read("/Launch/InstanceTypes")
        .codec(after_first)
        .range(0, 9)
        .update(MODIFY_TYPES)
        .new_nodes_only();
    WORKER.hardware().into_iter().chain(names).map(place).chain([fallbacks]).collect()
}

fn scaling_group() -> Vec<Field> {
    let setting = |name: &str| field(&format!("tencent.scaling_group.{name}"));
    let rows = [
        field("subnet_ids")
            .send("/SubnetIds")
            .read("/SubnetIdSet")
            .required()
            .update(MODIFY_GROUP)
            .new_nodes_only(),
        // TKE names the group itself, so ours is given afterwards.
        setting("name")
            .read("/AutoScalingGroupName")
            .range(1, 55)
            .update_at(MODIFY_GROUP, "/AutoScalingGroupName"),
        setting("project_id").read("/ProjectId").update_at(MODIFY_GROUP, "/ProjectId"),
        codecs::duration("tencent.scaling_group.cooldown", 1)
            .read("/DefaultCooldown")
            .update_at(MODIFY_GROUP, "/DefaultCooldown"),
        setting("termination_policy")
            .read("/TerminationPolicySet")
            .codec(Codec::Single)
            .one_of(["OLDEST_INSTANCE", "NEWEST_INSTANCE"])
            .update_at(MODIFY_GROUP, "/TerminationPolicies"),
        setting("retry_policy")
            .wire("/RetryPolicy")
            .one_of(["IMMEDIATE_RETRY", "INCREMENTAL_INTERVALS", "NO_RETRY"])
            .update(MODIFY_GROUP),
        setting("scaling_mode")
            .wire("/ServiceSettings/ScalingMode")
            .one_of(["CLASSIC_SCALING", "WAKE_UP_STOPPED_SCALING"])
            .update(MODIFY_GROUP),
        setting("subnet_policy")
            .wire("/MultiZoneSubnetPolicy")
            .one_of(["PRIORITY", "EQUALITY"])
            .update(MODIFY_GROUP),
    ];
    rows.into_iter().map(|row| nested(row, "/AutoScalingGroupPara", Some("/Group"))).collect()
}

fn nodes() -> Vec<Field> {
    let bounds = vec![
        field("min").read("/MinNodesNum").range(0, 2000),
        field("max").read("/MaxNodesNum").range(1, 2000),
    ];
    vec![
        field("size").read("/DesiredNodesNum").range(0, 2000).update(RESIZE),
        field("autoscaling").read("").codec(Codec::Rows(bounds)).update(RESIZE),
        field("version").compare(Compare::Version).update(UPGRADE).rebuilds_nodes().inherited(),
        refused("zones", "on TKE a pool's zones are those of its subnet_ids"),
        observed("state", "/LifeState"),
        observed("size", "/DesiredNodesNum"),
        observed("ready_nodes", "/NodeCountSummary/AutoscalingAdded/Normal"),
        observed("outputs.scaling_group_id", "/AutoscalingGroupId"),
        observed("outputs.launch_configuration_id", "/LaunchConfigurationId"),
        observed("outputs.scaled_nodes", "/NodeCountSummary/AutoscalingAdded/Total"),
        observed("outputs.attached_nodes", "/NodeCountSummary/ManuallyAdded/Total"),
        observed("outputs.node_count", "/NodeCount"),
    ]
}
