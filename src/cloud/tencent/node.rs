//! Single nodes: servers that TKE buys for a cluster, and existing ones that join it.
//!
//! A bought server's marker is a node label, which the node list shows. CVM's `ClientToken` is not
//! used: a node that is made again has the same marker, and would be answered with the dead server.

use std::sync::LazyLock;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{
    api::{self, on_cluster},
    backing::SERVERS,
    codecs::{self, LABELS, TAGS},
    machine::{self, WORKER, nested},
    rules,
};
use crate::{
    cloud::{Create, Delete, Driver, Memo, Result, Review, Scope, Step, Subject, Update, wire},
    model::{
        errors::FieldErrors,
        field::{Codec, Compare, Field, Table, field, observed, refused},
        json,
        object::{Object, State},
        spec::NodeSpec,
        status::Reason,
    },
};

/// What CVM reports as it was ordered. Its data disks, for one, include the pods' volumes.
const READ_FROM_SERVER: [&str; 5] = [
    "machine.type",
    "machine.system_disk.type",
    "machine.system_disk.size_gib",
    "machine.security_group_ids",
    "machine.billing.mode",
];

/// What only a server that is being bought can be given.
const FOR_PURCHASE: [&str; 10] = [
    "zone",
    "subnet_id",
    "cloud_name",
    "machine.type",
    "machine.system_disk",
    "machine.billing",
    "machine.public_ip",
    "machine.role",
    "machine.placement_group_id",
    "tencent.machine.user_data",
];

static TABLE: LazyLock<Vec<Field>> = LazyLock::new(|| {
    let ordered = |row: Field| {
        let row = if row.path == "machine.data_disks" { row.codec(disk_with_device()) } else { row };
        let read_in = READ_FROM_SERVER.contains(&row.path.as_str()).then_some("/Server");
        nested(row, "/RunInstancePara", read_in)
    };
    let placement = [
        field("cloud_name").wire("/InstanceName").range(1, 128),
        field("zone").wire("/Placement/Zone"),
        field("subnet_id").wire("/VirtualPrivateCloud/SubnetId"),
        field("tags").send("/TagSpecification/0/Tags").read("/Tags").codec(TAGS).compare(Compare::Keys),
    ];
    let joining = [
        field("machine.image_id").send("/RunInstancePara/ImageId"),
        field("node_labels").wire("/InstanceAdvancedSettings/Labels").codec(LABELS).compare(Compare::Keys),
        field("taints")
            .send("/InstanceAdvancedSettings/Taints")
            .codec(codecs::taints())
            .compare(Compare::Keys),
        machine::unschedulable(),
    ];
    // No action changes a single node.
    let settings = (placement.into_iter().map(|row| nested(row, "/RunInstancePara", Some("/Server"))))
        .chain(WORKER.server().into_iter().map(ordered))
        .chain(WORKER.setup())
        .chain(joining)
        .map(Field::replace);
    let others = [
        field("server_id"),
        field("pool").local(),
        field("erase_disks").local(),
        refused(
            "machine.os",
            "a single node runs the cluster's tencent.os; set machine.image_id for another",
        ),
        observed("state", "/InstanceState"),
        observed("server_id", "/InstanceId"),
        observed("private_ip", "/LanIP"),
        observed("public_ip", "/Server/PublicIpAddresses/0"),
        observed("outputs.security_group_ids", "/Server/SecurityGroupIds"),
    ];
    settings.chain(others).collect()
});

/// Only an attached server's disks exist already, under device names.
fn disk_with_device() -> Codec {
    Codec::Rows([machine::data_disk(), vec![field("mount.device")]].concat())
}

pub struct Nodes;

#[async_trait]
impl Driver for Nodes {
    fn table(&self) -> &'static Table {
        &TABLE
    }

    fn check(&self, review: &Review<'_>, errors: &mut FieldErrors) {
        let spec: NodeSpec = review.typed();
        if spec.server_id.is_some() {
            check_attached(review, &spec, errors);
        } else if !review.adopting {
            check_bought(review, &spec, errors);
        }
        WORKER.check(review.spec, review.cluster, !review.adopting, errors);
        rules::tags(&spec.tags, errors);
    }

    async fn list(&self, scope: &Scope<'_>) -> Result<Vec<Object>> {
        let workers = api::instances(scope, &scope.cluster().id, json!({})).await?;
        workers.into_iter().map(object).collect()
    }

    async fn inspect(&self, scope: &Scope<'_>, subjects: &mut [Subject<'_>]) -> Result<()> {
        SERVERS.attach(scope, &TABLE, subjects.iter_mut().collect()).await
    }

    async fn create(&self, scope: &Scope<'_>, task: &Create<'_>) -> Result<Step> {
        match json::text(task.spec, "/server_id") {
            Some(server_id) => attach(scope, task, server_id).await,
            None => Ok(buy(scope.cluster(), task)),
        }
    }

    async fn update(&self, _: &Scope<'_>, _: &Update<'_>, _: &mut Memo) -> Result<Step> {
        Ok(Step::unsupported("TKE cannot change a single node; set policy.allow_replace"))
    }

    async fn delete(&self, scope: &Scope<'_>, task: &Delete<'_>, _: &mut Memo) -> Result<Step> {
        // TKE can terminate hourly servers only.
        let stays = task.detach || task.get("machine.billing.mode").is_some_and(|mode| mode == "prepaid");
        let request = json!({
            "InstanceIds": [task.object.id],
            "InstanceDeleteMode": if stays { "retain" } else { "terminate" },
            "ForceDelete": task.object.state != State::Ready,
        });
        Ok(Step::Send(on_cluster("DeleteClusterInstances", &scope.cluster().id, request)))
    }

    fn leftovers(&self, task: &Delete<'_>) -> Vec<String> {
        match task.detach {
            true => vec![format!("server {}", task.object.id)],
            false => WORKER.leftovers(task.spec, &format!("node {}", task.object.id)),
        }
    }
}

fn check_attached(review: &Review<'_>, spec: &NodeSpec, errors: &mut FieldErrors) {
    review.forbid(&FOR_PURCHASE, "an attached server keeps its own; remove it", errors);
    if !review.adopting && spec.machine.security_group_ids.len() > 1 {
        errors.spec("machine.security_group_ids", "TKE attaches a server with one security group only");
    }
}

fn check_bought(review: &Review<'_>, spec: &NodeSpec, errors: &mut FieldErrors) {
    review.require(&["zone", "subnet_id", "machine.type"], "for a new server on tencent", errors);
    if review.has("machine.pre_install") {
        errors.spec(
            "machine.pre_install",
            "TKE runs it only on attached servers; use tencent.machine.user_data",
        );
    }
    let has_own_name = spec.cloud_name.is_some() && spec.cloud_name != spec.tencent.machine.host_name;
    if has_own_name && machine::names_by_host(review.cluster) {
        errors.spec("cloud_name", "must be the host name in a cluster that names its nodes by hostname");
    }
}

fn buy(cluster: &Object, task: &Create<'_>) -> Step {
    let mut body = task.marked_body("node_labels");
    machine::add_mounts(&mut body, task.spec);
    let order = &mut body["RunInstancePara"];
    order["InstanceCount"] = 1.into();
    order["VirtualPrivateCloud"]["VpcId"] = cluster.text("network.vpc_id").into();
    if machine::names_by_host(&cluster.spec) && order.get("HostName").is_some() {
        order["InstanceName"] = order["HostName"].clone();
    }
    if let Some(tags) = order.pointer_mut("/TagSpecification/0") {
        tags["ResourceType"] = "instance".into();
    }
    wire::stringify(&mut body, "/RunInstancePara");
    Step::Send(on_cluster("CreateClusterInstances", &cluster.id, body).id_at("/InstanceIdSet/0"))
}

async fn attach(scope: &Scope<'_>, task: &Create<'_>, server_id: &str) -> Result<Step> {
    let refusal = |obstacle: &str| {
        Ok(Step::Refuse(Reason::CloudRejected.note(format!("server {server_id} cannot join: {obstacle}"))))
    };
    let found = scope.read(api::tke("DescribeExistedInstances", json!({"InstanceIds": [server_id]}))).await?;
    let candidate = &found["ExistedInstanceSet"][0];
    // TKE would reinstall even a server that is in a cluster already.
    if let Some(cluster_id) = json::text(candidate, "/AlreadyInCluster") {
        return refusal(&format!("it is in cluster {cluster_id}"));
    }
    if candidate["Usable"] != true {
        return refusal(json::text(candidate, "/UnusableReason").unwrap_or("TKE does not list it"));
    }

    let mut body = attach_body(task, server_id);
    // Unless a group is named, TKE moves the server to the account's default one.
    if body.get("SecurityGroupIds").is_none() {
        let server = SERVERS.read(scope, &[candidate]).await?.remove(server_id).unwrap_or_default();
        match json::list(&server, "/SecurityGroupIds") {
            [] => {}
            [own] => body["SecurityGroupIds"] = json!([own]),
            _ => {
                return refusal(
                    "TKE keeps one of its security groups; name it in machine.security_group_ids",
                );
            }
        }
    }
    Ok(Step::Send(on_cluster("AddExistedInstances", &scope.cluster().id, body).once()))
}

fn attach_body(task: &Create<'_>, server_id: &str) -> Value {
    let mut body = task.body();
    machine::add_mounts(&mut body, task.spec);
    let order = json::remove(&mut body, "RunInstancePara").unwrap_or_default();
    for name in ["LoginSettings", "HostName", "SecurityGroupIds", "ImageId", "EnhancedService"] {
        if let Some(value) = order.get(name) {
            body[name] = value.clone();
        }
    }
    if let Some(tags) = order.pointer("/TagSpecification/0/Tags") {
        body["Tags"] = tags.clone();
    }
    if let Some(pool_id) = task.pool_id {
        body["NodePool"] = json!({"AddToNodePool": true, "NodePoolId": pool_id});
    }
    body["InstanceIds"] = json!([server_id]);
    body
}

fn object(raw: Value) -> Result<Object> {
    let mut object = wire::object(&TABLE, "/InstanceId", state(&raw), raw)?;
    object.natural_key = Some(object.id.clone());
    object.only_if_claimed = json::text(&object.raw, "/NodePoolId").is_some();
    // TKE does not say how a node came. One that we did not buy may be somebody's own server.
    if object.marker.is_none() {
        object.spec["server_id"] = object.id.as_str().into();
    }
    Ok(object)
}

fn state(raw: &Value) -> State {
    match json::text(raw, "/InstanceState").unwrap_or("no state") {
        "running" => State::Ready,
        "failed" => State::Failed(format!(
            "TKE reports failed: {}",
            json::text(raw, "/FailedReason").unwrap_or("no reason")
        )),
        word => State::Busy(format!("TKE reports {word}")),
    }
}
