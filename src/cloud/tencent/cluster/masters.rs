//! The masters of a dedicated cluster, which TKE calls independent.

use serde_json::{Value, json};

use crate::{
    cloud::{Create, Review, tencent::machine::MASTER},
    model::{errors::FieldErrors, json, spec::ClusterSpec},
};

const ROLE: &str = "MASTER_ETCD";
const DEFAULT_COUNT: u32 = 3;

/// What only masters that are being bought can be given.
const FOR_PURCHASE: [&str; 10] = [
    "control_plane.size",
    "control_plane.zones",
    "control_plane.machine.type",
    "control_plane.machine.system_disk",
    "control_plane.machine.data_disks",
    "control_plane.machine.billing",
    "control_plane.machine.public_ip",
    "control_plane.machine.role",
    "control_plane.machine.placement_group_id",
    "tencent.masters.user_data",
];

pub fn check(review: &Review<'_>, spec: &ClusterSpec, errors: &mut FieldErrors) {
    if spec.r#type.as_deref() != Some("dedicated") {
        let paths = ["control_plane", "tencent.masters", "tencent.master_server_ids"];
        return review.forbid(&paths, "needs type dedicated", errors);
    }
    MASTER.check(review.spec, review.spec, !review.adopting, errors);
    if review.adopting {
        return;
    }
    if !spec.tencent.master_server_ids.is_empty() {
        review.forbid(&FOR_PURCHASE, "existing servers keep their own; remove it", errors);
        if spec.tencent.erase_master_disks != Some(true) {
            errors.spec("tencent.erase_master_disks", "must be true: the servers are reinstalled as masters");
        }
        return;
    }
    if spec.control_plane.machine.pre_install.is_some() {
        let rule = "TKE runs it only on tencent.master_server_ids; use tencent.masters.user_data";
        errors.spec("control_plane.machine.pre_install", rule);
    }
    if spec.control_plane.machine.r#type.is_none() {
        errors.spec(
            "control_plane.machine.type",
            "is required for a dedicated cluster: at least 4 cores and 8 GiB",
        );
    }
    if spec.control_plane.zones.is_empty() {
        errors.spec("control_plane.zones", "is required for a dedicated cluster");
    } else if spec.control_plane.zones.len() != spec.network.subnet_ids.len() {
        errors.spec(
            "network.subnet_ids",
            "must name one subnet for each of control_plane.zones, in their order",
        );
    }
}

/// Turns the table's one order for a master into what `CreateCluster` takes.
pub fn add(body: &mut Value, task: &Create<'_>, spec: &ClusterSpec) {
    let order = json::remove(body, "Master").unwrap_or_default();
    if !spec.tencent.master_server_ids.is_empty() {
        let mut servers = json!({"InstanceIds": spec.tencent.master_server_ids});
        for name in ["LoginSettings", "SecurityGroupIds", "EnhancedService", "HostName"] {
            if let Some(value) = order.get(name) {
                servers[name] = value.clone();
            }
        }
        body["ExistedInstancesForNode"] = json!([{"NodeRole": ROLE, "ExistedInstancesPara": servers}]);
    } else if spec.r#type.as_deref() == Some("dedicated") {
        body["RunInstancesForNode"] =
            json!([{"NodeRole": ROLE, "RunInstancesPara": orders(&order, task, spec)}]);
        let mounts = MASTER.mounts(task.spec);
        let in_zone =
            |zone| json!({"InstanceType": order["InstanceType"], "Zone": zone, "DataDisks": mounts});
        if !mounts.is_empty() {
            body["InstanceDataDiskMountSettings"] = spec.control_plane.zones.iter().map(in_zone).collect();
        }
    }
}

/// One request to CVM for each master, as JSON text.
fn orders(template: &Value, task: &Create<'_>, spec: &ClusterSpec) -> Vec<String> {
    let places = spec.control_plane.zones.iter().zip(&spec.network.subnet_ids).cycle();
    let order = |(number, (zone, subnet_id))| {
        let mut order = template.clone();
        order["InstanceCount"] = 1.into();
        order["InstanceName"] = format!("{}-master-{number}", task.name).into();
        order["Placement"] = json!({"Zone": zone});
        order["VirtualPrivateCloud"] = json!({"VpcId": spec.network.vpc_id, "SubnetId": subnet_id});
        if let Some(stem) = &spec.tencent.masters.host_name {
            order["HostName"] = format!("{stem}-{number}").into();
            order["InstanceName"] = order["HostName"].clone();
        }
        order.to_string()
    };
    (1..=spec.control_plane.size.unwrap_or(DEFAULT_COUNT)).zip(places).map(order).collect()
}
