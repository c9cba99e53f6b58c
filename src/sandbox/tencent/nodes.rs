//! Nodes: those of a pool, those bought singly, and servers that were attached.

use serde_json::{Value, json};

use super::api::{self, Filters, check_ids, done, invalid, reply, require, within};
use super::servers::{self, Disposal};
use super::{DIALECT, catalog, clusters, machines, network, pools};
use crate::sandbox::http::{Error, Fields, Outcome, Request};
use crate::sandbox::objects::{Cluster, Node, Pool, from_pairs, to_pairs};
use crate::sandbox::world::World;

const WORKER: &str = "WORKER";

pub fn is_master(node: &Node) -> bool {
    node.wire["role"] != WORKER
}

pub fn has_running_worker(cluster: &Cluster) -> bool {
    cluster.nodes.values().any(|node| node.ready && !is_master(node))
}

/// Those named in `InstanceIds`, or else all.
pub fn selected<'c>(cluster: &'c Cluster, request: &Request) -> impl Iterator<Item = &'c Node> + use<'c> {
    let ids = request.json["InstanceIds"].strings();
    cluster.nodes.values().filter(move |node| ids.is_empty() || ids.contains(&node.id))
}

fn names_by_host(cluster: &Cluster) -> bool {
    api::inner_json(&cluster.wire["shown"]["Property"])["NodeNameType"] == "hostname"
}

/// A worker that runs on `server`, with the cluster's version.
fn on_server(cluster: &Cluster, server: Value, joining: &Value) -> Node {
    let (id, private_ip) = (server["InstanceId"].text(), server["PrivateIpAddresses"][0].text());
    let name = if names_by_host(cluster) { server["HostName"].as_str().unwrap_or(id) } else { private_ip };
    Node {
        id: id.to_owned(),
        name: name.to_owned(),
        server_id: id.to_owned(),
        provider_id: format!("qcloud:///100001/{id}"),
        private_ip: private_ip.to_owned(),
        version: cluster.version.clone(),
        labels: from_pairs(&joining["Labels"], "Name", "Value"),
        taints: machines::read_taints(&joining["Taints"]),
        tags: from_pairs(&server["Tags"], "Key", "Value"),
        wire: json!({"role": WORKER, "joining": joining, "server": server}),
        ..Node::default()
    }
}

pub fn name_pool_node(cluster: &Cluster, pool: &Pool, node: &mut Node) {
    let (group, shown) = (&pool.wire["group"], &pool.wire["shown"]);
    let mut order = pool.wire["launch"].clone();
    order.extend_with(&json!({
        "Placement": {"Zone": group["ZoneSet"][0].or(format!("{}-1", cluster.region))},
        "VirtualPrivateCloud": {"VpcId": group["VpcId"], "SubnetId": group["SubnetIdSet"][0]},
        "ImageId": catalog::image(&shown["NodePoolOs"], &shown["ImageId"]),
        "InstanceName": format!("as-tke-{}", pool.id),
    }));
    let server = servers::build(&order, &api::new_id("ins"), &node.private_ip);
    let Node { pool_id, mut labels, taints, mut tags, .. } = std::mem::take(node);
    labels.insert("tke.cloud.tencent.com/nodepool-id".to_owned(), pool.id.clone());
    let group_id = shown["AutoscalingGroupId"].text().to_owned();
    tags.insert("tencentcloud:autoscaling:auto-scaling-group-id".to_owned(), group_id);
    *node = Node { pool_id, labels, taints, tags, ..on_server(cluster, server, &pool.wire["joining"]) };
}

/// The nodes that a `RunInstances` request would buy. The cluster's image overrides the one asked for.
pub fn bought(
    world: &mut World,
    cluster: &Cluster,
    order: &Value,
    joining: &Value,
) -> Result<Vec<Node>, Error> {
    let (placement, shown) = (&order["VirtualPrivateCloud"], &cluster.wire["shown"]);
    require(
        placement["VpcId"] == network::vpc_id(cluster),
        "VirtualPrivateCloud.VpcId is not the cluster's.",
    )?;
    check_ids(placement, "SubnetId", "subnet")?;
    require(
        order["Placement"]["Zone"].text().starts_with(&cluster.region),
        "The Zone is in another region.",
    )?;
    within(order, "InstanceCount", 1, 100)?;
    let names_agree = order["HostName"].is_string() && order["HostName"] == order["InstanceName"];
    require(
        names_agree || !names_by_host(cluster),
        "This cluster needs a HostName, and the same InstanceName.",
    )?;
    machines::check_joining(joining)?;
    machines::check_mounts(joining, order)?;
    let mut machine = machines::settle(order)?;
    machine["ImageId"] = json!(catalog::image(&shown["ClusterOs"], &shown["ImageId"]));
    let tags = super::tags::accept(world, &order["TagSpecification"][0]["Tags"])?;

    let buy = |index: u32| {
        let fixed = placement["PrivateIpAddresses"][index as usize].as_str();
        let private_ip = fixed.map_or_else(|| world.next_private_ip(), str::to_owned);
        let server = servers::build(&machine, &api::new_id("ins"), &private_ip);
        Node { tags: tags.clone(), ..on_server(cluster, server, joining) }
    };
    Ok((0..api::count(&order["InstanceCount"]).unwrap_or(1)).map(buy).collect())
}

/// The node that an existing server would become, given the fields of `AddExistedInstances`.
pub fn adopted(
    world: &mut World,
    cluster: &Cluster,
    id: &str,
    body: &Value,
    joining: &Value,
) -> Result<Node, Error> {
    let mut server = servers::find(world, &cluster.region, id).ok_or_else(|| invalid("It was not found."))?;
    require(server["InstanceChargeType"] != "SPOTPAID", "A spot instance cannot join.")?;
    require(world.cluster_of(id).is_none_or(|other| other.id == cluster.id), "It is in another cluster.")?;
    if world.node(id).is_none() && !world.records.contains_key(id) {
        server["PrivateIpAddresses"] = json!([world.next_private_ip()]);
    }
    api::copy(&mut server, body, &["HostName", "ImageId", "Tags"]);
    server["SecurityGroupIds"] = body["SecurityGroupIds"].or(json!(["sg-default0"]));
    server["LoginSettings"] = json!({"KeyIds": body["LoginSettings"]["KeyIds"]});
    Ok(Node { attached: true, ..on_server(cluster, server, joining) })
}

/// A cluster without its children, to build nodes for while the world changes.
pub fn outline(cluster: &Cluster) -> Cluster {
    let Cluster { id, region, version, wire, .. } = cluster;
    Cluster {
        id: id.clone(),
        region: region.clone(),
        version: version.clone(),
        wire: wire.clone(),
        ..Cluster::default()
    }
}

/// A repeat with the same `ClientToken` buys nothing.
pub fn create(world: &mut World, request: &Request) -> Outcome {
    let cluster = outline(clusters::running(world, request)?);
    let order = api::inner_json(&request.json["RunInstancePara"]);
    require(order["ClientToken"].text().len() <= 64, "ClientToken may have 64 characters.")?;
    let token = order["ClientToken"].as_str().map(|token| format!("token:{token}"));
    if let Some(ids) = token.as_ref().and_then(|token| world.records.get(token)) {
        return reply(json!({"InstanceIdSet": ids}));
    }
    let nodes = bought(world, &cluster, &order, &request.json["InstanceAdvancedSettings"])?;
    let ids: Value = nodes.iter().map(|node| node.id.clone()).collect();
    nodes.into_iter().for_each(|node| world.add_node(&cluster.id, node));
    world.records.extend(token.map(|token| (token, ids.clone())));
    reply(json!({"InstanceIdSet": ids}))
}

/// Reinstalls each server, even one that has joined already. A successful reply can carry failures.
pub fn attach(world: &mut World, request: &Request) -> Outcome {
    let (cluster, body) = (clusters::running(world, request)?, &request.json);
    let pool_id = match body["NodePool"]["AddToNodePool"].is_true() {
        true => Some(pools::normal(cluster, &body["NodePool"]["NodePoolId"])?.id.clone()),
        false => None,
    };
    machines::check_login(&body["LoginSettings"])?;
    require(body["SecurityGroupIds"].items().len() <= 1, "SecurityGroupIds may name one group.")?;
    machines::check_joining(&body["InstanceAdvancedSettings"])?;
    let cluster = outline(cluster);

    let (mut joined, mut failed, mut reasons) = (Vec::new(), Vec::new(), Vec::new());
    for (index, id) in body["InstanceIds"].strings().into_iter().enumerate() {
        let mut joining = body["InstanceAdvancedSettings"].clone();
        joining.extend_with(&body["InstanceAdvancedSettingsOverrides"][index]);
        match adopted(world, &cluster, &id, body, &joining) {
            Ok(node) => {
                world.add_node(&cluster.id, Node { pool_id: pool_id.clone(), ..node });
                joined.push(id);
            }
            Err(error) => {
                reasons.push(format!("{id}: {}", error.message));
                failed.push(id);
            }
        }
    }
    reply(json!({
        "SuccInstanceIds": joined, "FailedInstanceIds": failed, "FailedReasons": reasons,
        "TimeoutInstanceIds": null,
    }))
}

/// A pool keeps its size, and so replaces a node that is deleted.
pub fn delete(world: &mut World, request: &Request) -> Outcome {
    let (cluster, disposal) = (clusters::running(world, request)?, Disposal::of(&request.json)?);
    let forced = request.json["ForceDelete"].is_true();
    let (mut leaving, mut failed, mut missing) = (Vec::new(), Vec::new(), Vec::new());
    for id in request.json["InstanceIds"].strings() {
        match cluster.nodes.get(&id) {
            None => missing.push(id),
            Some(node) if is_master(node) || node.state == DIALECT.node_joining && !forced => failed.push(id),
            Some(node) => {
                disposal.check(node)?;
                leaving.push(id);
            }
        }
    }
    for id in &leaving {
        remove_later(world, id, disposal);
    }
    reply(json!({"SuccInstanceIds": leaving, "FailedInstanceIds": failed, "NotFoundInstanceIds": missing}))
}

pub fn remove_later(world: &mut World, id: &str, disposal: Disposal) -> Option<()> {
    let node = world.node(id)?.clone();
    world.retire_node(id);
    world.later(move |world| {
        disposal.release(world, &node);
        world.scale(&node.pool_id?)
    });
    Some(())
}

pub fn join_pool(world: &mut World, request: &Request) -> Outcome {
    move_nodes(world, request, None, request.json["NodePoolId"].as_str())
}

/// The nodes stay in the cluster.
pub fn leave_pool(world: &mut World, request: &Request) -> Outcome {
    move_nodes(world, request, request.json["NodePoolId"].as_str(), None)
}

fn move_nodes(world: &mut World, request: &Request, from: Option<&str>, to: Option<&str>) -> Outcome {
    let (cluster, ids) = (clusters::running_mut(world, request)?, request.json["InstanceIds"].strings());
    let pool_id = pools::normal(cluster, &request.json["NodePoolId"])?.id.clone();
    for id in &ids {
        let can_move = cluster.nodes.get(id).is_some_and(|node| node.pool_id.as_deref() == from);
        require(can_move, &format!("The instance {id} is not where this action expects it."))?;
    }
    for node in cluster.nodes.values_mut().filter(|node| ids.contains(&node.id)) {
        (node.pool_id, node.attached) = (to.map(str::to_owned), true);
    }
    world.scale(&pool_id);
    done()
}

/// Lists workers only, unless another role is asked for.
pub fn list(world: &mut World, request: &Request) -> Outcome {
    let cluster = clusters::find(world, request)?;
    api::one_of(&request.json, "InstanceRole", &[WORKER, "MASTER", "ETCD", "MASTER_ETCD", "ALL"])?;
    let role = request.json["InstanceRole"].as_str().unwrap_or(WORKER);
    let filters = Filters::of(request, &["nodepool-id", "nodepool-instance-type"])?;
    let is_wanted = |node: &&Node| {
        (role == "ALL" || node.wire["role"] == role)
            && filters.pass(|name, value| match (name, value) {
                ("nodepool-id", id) => node.is_in(id),
                (_, "MANUALLY_ADDED") => node.attached,
                (_, "AUTOSCALING_ADDED") => !node.attached,
                _ => true,
            })
    };
    let page = api::page(world, request, selected(cluster, request).filter(is_wanted))?;
    api::listing("InstanceSet", page, |node| show(cluster, node))
}

/// Even a healthy node has a `FailedReason`.
fn show(cluster: &Cluster, node: &Node) -> Value {
    let pool = node.pool_id.as_ref().and_then(|id| cluster.pools.get(id));
    let mut joining = json!({"MountTarget": "", "UserScript": "", "Unschedulable": 0, "DataDisks": null});
    joining.extend_with(&node.wire["joining"]);
    joining["DockerGraphPath"] = json!("");
    joining["Labels"] = to_pairs(&node.labels, "Name", "Value");
    joining["Taints"] = machines::show_taints(&node.taints);
    json!({
        "InstanceId": node.id, "InstanceRole": node.wire["role"], "InstanceState": node.state,
        "FailedReason": if node.ready { "=Ready:True" } else { "" }, "DrainStatus": "",
        "LanIP": node.private_ip, "CreatedTime": format!("{:.0}", node.created),
        "NodePoolId": pool.map_or("", |pool| &pool.id),
        "AutoscalingGroupId": pool.map_or("", |pool| pool.wire["shown"]["AutoscalingGroupId"].text()),
        "InstanceAdvancedSettings": joining,
    })
}
