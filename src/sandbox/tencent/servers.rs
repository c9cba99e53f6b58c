//! Machines as `cvm` knows them. A node keeps its own in `wire.server`, and a free one is a record.

use serde_json::{Value, json};

use super::api::{self, Filters, done, error, one_of, require};
use super::{clusters, machines, tags};
use crate::sandbox::http::{Error, Fields, Outcome, Request};
use crate::sandbox::objects::Node;
use crate::sandbox::world::World;

/// A new server, from a purchase that [`machines::settle`] has passed.
pub fn build(order: &Value, id: &str, private_ip: &str) -> Value {
    let (cores, memory) = machines::capacity(order["InstanceType"].text()).unwrap_or_default();
    let last_octet = private_ip.rsplit('.').next().unwrap_or_default();
    let has_address = order["InternetAccessible"]["PublicIpAssigned"].is_true();
    let mut server = json!({
        "InstanceId": id, "InstanceName": "Unnamed", "InstanceState": "RUNNING", "CPU": cores, "Memory": memory,
        "PrivateIpAddresses": [private_ip],
        "PublicIpAddresses": has_address.then(|| [format!("198.51.100.{last_octet}")]),
        "RenewFlag": order["InstanceChargePrepaid"]["RenewFlag"],
        "DisasterRecoverGroupId": order["DisasterRecoverGroupIds"][0].text(),
    });
    api::copy(
        &mut server,
        order,
        &["InstanceName", "InstanceType", "InstanceChargeType", "ImageId", "HostName"],
    );
    api::copy(
        &mut server,
        order,
        &["Placement", "VirtualPrivateCloud", "InternetAccessible", "SecurityGroupIds"],
    );
    api::copy(&mut server, order, &["SystemDisk", "DataDisks", "LoginSettings", "CamRoleName"]);
    api::copy(&mut server, order, &["DisableApiTermination", "DisasterRecoverGroupIds"]);
    server
}

/// Any well-formed id names a server, until it is terminated.
pub fn find(world: &World, region: &str, id: &str) -> Option<Value> {
    if let Some(node) = world.node(id) {
        return Some(of_node(node));
    }
    if let Some(record) = world.records.get(id) {
        return Some(record.clone()).filter(|server| !server.is_null());
    }
    let order = json!({
        "InstanceType": "S5.LARGE8", "Placement": {"Zone": format!("{region}-1")}, "SecurityGroupIds": ["sg-own00000"],
    });
    api::is_id(id, "ins").then_some(build(&machines::settle(&order).ok()?, id, "10.0.0.3"))
}

fn of_node(node: &Node) -> Value {
    let mut server = node.wire["server"].clone();
    server["Tags"] = tags::show(&node.tags);
    server
}

/// What becomes of the machines that leave a cluster.
#[derive(Clone, Copy)]
pub struct Disposal {
    terminate: bool,
    terminate_disks: bool,
    skip_protection: bool,
}

impl Disposal {
    pub fn of(body: &Value) -> Result<Disposal, Error> {
        one_of(body, "InstanceDeleteMode", &["terminate", "retain"])?;
        let options = body["ResourceDeleteOptions"].items();
        for option in options {
            one_of(option, "ResourceType", &["CBS", "CLB", "CVM"])?;
            one_of(option, "DeleteMode", &["terminate", "retain"])?;
        }
        let option = |kind: &str| options.iter().find(|option| option["ResourceType"] == kind);
        Ok(Disposal {
            terminate: body["InstanceDeleteMode"] == "terminate",
            terminate_disks: option("CBS").is_some_and(|option| option["DeleteMode"] == "terminate"),
            skip_protection: option("CVM").is_some_and(|option| option["SkipDeletionProtection"].is_true()),
        })
    }

    pub fn of_pool(keep_machines: bool) -> Disposal {
        Disposal { terminate: !keep_machines, terminate_disks: false, skip_protection: false }
    }

    pub fn check(self, node: &Node) -> Result<(), Error> {
        if self.terminate && !self.skip_protection && node.wire["server"]["DisableApiTermination"].is_true() {
            return Err(error("FailedOperation.CvmDeletionProtection", format!("{} is protected.", node.id)));
        }
        Ok(())
    }

    /// A prepaid machine is never terminated, and a data disk only if somebody said so.
    pub fn release(self, world: &mut World, node: &Node) {
        let server = of_node(node);
        if !self.terminate || server["InstanceChargeType"] == "PREPAID" {
            world.leftovers.insert(node.id.clone(), "server");
            world.records.insert(node.id.clone(), server);
            return;
        }
        world.records.insert(node.id.clone(), Value::Null);
        let was_scaled_out = node.pool_id.is_some() && !node.attached;
        for disk in server["DataDisks"].items() {
            if !self.terminate_disks && !disk["DeleteWithInstance"].as_bool().unwrap_or(was_scaled_out) {
                world.leftovers.insert(api::new_id("disk"), "disk");
            }
        }
    }
}

pub fn list(world: &mut World, request: &Request) -> Outcome {
    let filters = Filters::of(request, &["tag:", "tag-key", "tag-value"])?;
    let ids = request.json["InstanceIds"].items();
    require(ids.is_empty() || request.json["Filters"].is_null(), "Send InstanceIds or Filters, not both.")?;
    let servers: Vec<Value> = if ids.is_empty() {
        let nodes = clusters::selected(world, request).into_iter().flat_map(|cluster| cluster.nodes.values());
        nodes
            .filter(|node| filters.pass(|name, value| tags::matches(&node.tags, name, value)))
            .map(of_node)
            .collect()
    } else {
        ids.iter().filter_map(|id| find(world, api::region(request), id.text())).collect()
    };
    api::listing("InstanceSet", api::page(world, request, servers)?, |server| server)
}

/// TKE's view of the servers that might join a cluster.
pub fn candidates(world: &mut World, request: &Request) -> Outcome {
    let mut ids = request.json["InstanceIds"].strings();
    if ids.is_empty() {
        ids.extend(world.leftovers.keys().cloned());
    }
    let servers = ids.iter().filter_map(|id| find(world, api::region(request), id));
    api::listing("ExistedInstanceSet", api::page(world, request, servers)?, |server| {
        let cluster_id = world.cluster_of(server["InstanceId"].text()).map(|cluster| cluster.id.as_str());
        let mut shown = json!({
            "Usable": cluster_id.is_none(),
            "UnusableReason": cluster_id.map_or("", |_| "The instance is in a cluster already."),
            "AlreadyInCluster": cluster_id.unwrap_or_default(),
        });
        api::copy(&mut shown, &server, &["InstanceId", "InstanceName", "InstanceType", "InstanceChargeType"]);
        shown
    })
}

pub fn terminate(world: &mut World, request: &Request) -> Outcome {
    let ids = request.json["InstanceIds"].strings();
    if let Some(id) = ids.iter().find(|id| find(world, api::region(request), id).is_none()) {
        return Err(error("InvalidInstanceId.NotFound", format!("The instance {id} was not found.")));
    }
    for id in ids {
        world.remove(&id);
        world.leftovers.remove(&id);
        world.records.insert(id, Value::Null);
    }
    done()
}
