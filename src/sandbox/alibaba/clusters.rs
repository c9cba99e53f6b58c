//! Creates and deletes clusters.
//!
//! A cluster's `wire` has `detail` (its fields as DescribeClusterDetail spells them), `public_ip`,
//! `default_pool`, `resources` and `tasks`.

use serde_json::{Value, json};

use super::errors::{self, ensure, missing};
use super::input::{self, CHARGE_TYPE, DISK, INSTANCE_TYPE, NAME, PASSWORD, SECURITY_GROUP, VSWITCH};
use super::tasks::{Started, Task};
use super::{addons, catalog, nodes, pools, tags};
use crate::sandbox::catalog::Version;
use crate::sandbox::http::{Error, Fields, Outcome, Reply, Request};
use crate::sandbox::ids;
use crate::sandbox::objects::Cluster;
use crate::sandbox::rules::{self, CIDR, Rule};
use crate::sandbox::world::World;

/// A cluster or pool that is created in this vSwitch is accepted, and then fails.
const EXHAUSTED_VSWITCH: &str = "vsw-exhausted";

/// What holds for both CreateCluster and ModifyCluster.
pub const SETTINGS: &[(&str, Rule)] = &[
    (
        "cluster_spec",
        Rule::OneOf(&[
            "ack.standard",
            "ack.pro.small",
            "ack.pro.xlarge",
            "ack.pro.2xlarge",
            "ack.pro.4xlarge",
        ]),
    ),
    ("vswitch_ids", Rule::Count(1, 5)),
    ("vswitch_ids.*", VSWITCH),
    ("security_group_id", SECURITY_GROUP),
    ("operation_policy.cluster_auto_upgrade.channel", Rule::OneOf(&["patch", "stable", "rapid"])),
    ("control_plane_config.size", Rule::Between(3, 5)),
    ("control_plane_config.instance_types.*", INSTANCE_TYPE),
    ("control_plane_config.system_disk_category", DISK),
    ("control_plane_config.system_disk_size", Rule::Between(40, 500)),
    ("control_plane_config.login_password", PASSWORD),
    ("control_plane_config.charge_type", CHARGE_TYPE),
    ("control_plane_config.period_unit", Rule::OneOf(&["Month"])),
];

const AT_CREATE: &[(&str, Rule)] = &[
    ("name", NAME),
    ("cluster_type", Rule::OneOf(&["ManagedKubernetes", "Kubernetes"])),
    ("profile", Rule::OneOf(&["Default", "Serverless"])),
    ("vpcid", Rule::Text("a VPC id", |text| text.starts_with("vpc-"))),
    ("pod_vswitch_ids.*", VSWITCH),
    ("container_cidr", CIDR),
    ("service_cidr", CIDR),
    ("node_cidr_mask", Rule::OneOf(&["24", "25", "26", "27", "28"])),
    ("proxy_mode", Rule::OneOf(&["ipvs", "iptables", "nftables"])),
    ("service_discovery_types.*", Rule::OneOf(&["CoreDNS", "PrivateZone"])),
];

/// The fields that read back under the name they were sent by.
#[rustfmt::skip]
const ECHOED: &[&str] = &[
    "cluster_type", "profile", "cluster_spec", "vswitch_ids", "container_cidr", "service_cidr", "proxy_mode",
    "node_cidr_mask", "deletion_protection", "security_group_id", "resource_group_id", "timezone", "ip_stack",
    "cluster_domain", "extra_sans", "maintenance_window", "operation_policy", "control_plane_config",
    "control_plane_endpoints_config", "rrsa_config", "auto_mode",
];

pub fn create(world: &mut World, request: &Request) -> Outcome {
    add(world, input::body(request, "CreateCluster")?)?.reply(request)
}

/// `client_token` is accepted and prevents nothing: ACK does not say what it does.
pub fn add(world: &mut World, body: &Value) -> Result<Started, Error> {
    input::obey(body, AT_CREATE)?;
    input::obey(body, SETTINGS)?;
    let cluster = build(body)?;
    check_network(body, &cluster)?;
    check_masters(body)?;
    let addons = addons::initial(&cluster, body)?;
    let pools = body["nodepools"].items().iter().map(|pool| pools::build(&cluster, pool));
    let pools = pools.collect::<Result<Vec<_>, _>>()?;
    if is_taken(world, &cluster.name) {
        return Err(Error::new(400, "ClusterNameAlreadyExist", "A cluster of this name exists."));
    }
    if world.limits && world.clusters.len() >= catalog::CLUSTER_QUOTA {
        return Err(errors::quota("Cluster"));
    }

    let id = cluster.id.clone();
    world.add_cluster(cluster);
    let failure = address_shortage(&body["vswitch_ids"]);
    let fails = failure.is_some();
    if !fails {
        addons.into_iter().for_each(|addon| world.add_addon(&id, addon));
        nodes::add_masters(world, &id);
        pools.into_iter().for_each(|pool| drop(pools::add(world, &id, pool)));
    }
    Ok(Task::new("cluster_create", &id, "initial").failing_with(failure).start(world, move |world| {
        // A failed create is not rolled back.
        world.clusters.get_mut(&id)?.state = if fails { "failed" } else { "running" };
        Some(())
    }))
}

/// Names are unique across regions, and until a cluster is wholly gone.
pub fn is_taken(world: &World, name: &str) -> bool {
    world.clusters.values().any(|cluster| cluster.name == name)
}

pub fn is_serverless(cluster: &Cluster) -> bool {
    cluster.wire["detail"]["profile"] == "Serverless"
}

pub fn address_shortage(vswitch_ids: &Value) -> Option<Error> {
    let is_short = vswitch_ids.items().iter().any(|id| id == EXHAUSTED_VSWITCH);
    is_short.then(|| Error::new(400, "InvalidVSwitchId.IpNotEnough", "The vSwitch has no free address."))
}

pub fn public_ip() -> String {
    format!("203.0.113.{}", rand::random_range(1..255))
}

fn build(body: &Value) -> Result<Cluster, Error> {
    let offered = catalog::versions();
    let version = body["kubernetes_version"].or(offered.last().cloned()).text().to_owned();
    ensure(offered.contains(&version), &format!("The version must be one of {}.", offered.join(", ")))?;

    let id = format!("c{}", ids::hex(32));
    let region = body["region_id"].text();
    let mut detail = json!({
        "profile": "Default", "cluster_spec": "ack.standard", "init_version": version,
        "vpc_id": body["vpcid"].or(format!("vpc-{}", ids::alphanumeric(21))),
        "vswitch_ids": [format!("vsw-{}", ids::alphanumeric(21))],
        "zone_id": body["zone_ids"][0].or(format!("{region}-a")),
        "security_group_id": format!("sg-{}", ids::alphanumeric(20)), "resource_group_id": "rg-default",
        "service_cidr": "172.19.0.0/20", "container_cidr": "", "node_cidr_mask": "26", "proxy_mode": "ipvs",
        "network_mode": "vpc", "ip_stack": "ipv4", "cluster_domain": "cluster.local",
        "timezone": "Asia/Shanghai",
        "deletion_protection": false, "rrsa_config": {"enabled": body["enable_rrsa"].is_true()},
        "maintenance_window": {"enable": false, "maintenance_time": "", "duration": "", "weekly_period": ""},
        "operation_policy": {"cluster_auto_upgrade": {"enabled": false}},
        "worker_ram_role_name": format!("KubernetesWorkerRole-{}", ids::uuid()),
        // It has read back false after being asked for.
        "private_zone": false,
    });
    detail.extend_with(&body.only(ECHOED));
    detail["control_plane_config"].take_out("login_password");

    let wire = json!({
        "detail": detail,
        "public_ip": body["endpoint_public_access"].is_true().then(public_ip),
        "default_pool": format!("np{}", ids::hex(32)),
        "resources": side_resources(body),
    });
    let (name, tags) = (body["name"].text().to_owned(), tags::read(&body["tags"])?);
    Ok(Cluster { id, name, region: region.to_owned(), version, tags, wire, ..Cluster::default() })
}

/// What ACK makes beside a cluster, as DescribeClusterResources lists it.
fn side_resources(body: &Value) -> Value {
    let has_private_zone = body["service_discovery_types"].items().contains(&json!("PrivateZone"));
    let candidates = [
        ("SLB", "lb", true),
        ("ALIYUN::VPC::NatGateway", "ngw", body["snat_entry"].is_true()),
        ("ALIYUN::VPC::EIP", "eip", body["endpoint_public_access"].is_true()),
        ("SLS_ControlPlane", "k8s-log", !body["controlplane_log_components"].items().is_empty()),
        ("PrivateZone", "zone", has_private_zone),
    ];
    let made = candidates.into_iter().filter(|(.., is_made)| *is_made);
    made.map(|(kind, prefix, _)| {
        json!({
            "resource_type": kind, "instance_id": format!("{prefix}-{}", ids::alphanumeric(21)),
            "state": "CREATE_COMPLETE", "auto_create": 1, "creator_type": "system",
            "delete_behavior": {"delete_by_default": !KEPT_BY_DEFAULT.contains(&kind), "changeable": true},
        })
    })
    .collect()
}

const KEPT_BY_DEFAULT: [&str; 4] = ["ALB", "SLS_Data", "SLS_ControlPlane", "PrivateZone"];

fn check_network(body: &Value, cluster: &Cluster) -> Result<(), Error> {
    if body["zone_ids"].items().is_empty()
        && let Some(name) = ["vpcid", "vswitch_ids"].into_iter().find(|name| body[name].is_null())
    {
        return Err(missing(name));
    }
    let detail = &cluster.wire["detail"];
    let (pods, services) = (detail["container_cidr"].text(), detail["service_cidr"].text());
    ensure(!rules::overlap(pods, services), "The container and service CIDRs overlap.")?;
    let prefix = services.parse::<ipnet::Ipv4Net>().map_or(0, |network| network.prefix_len());
    ensure((16..=24).contains(&prefix), "The service CIDR must be from /16 to /24.")?;
    let has_nftables = Version::parse(&cluster.version).is_some_and(|version| version.minor >= 35);
    ensure(detail["proxy_mode"] != "nftables" || has_nftables, "nftables needs Kubernetes 1.35.")?;
    if is_serverless(cluster) {
        return Ok(());
    }

    let addon = |name: &str| body["addons"].items().iter().find(|addon| addon["name"] == name);
    match (addon("flannel"), addon("terway-eniip")) {
        (Some(_), None) if pods.is_empty() => Err(missing("container_cidr")),
        (Some(_), None) => Ok(()),
        (None, Some(terway)) => {
            let has_vswitches = !body["pod_vswitch_ids"].items().is_empty()
                || terway["config"].text().contains("PodVswitchId");
            if has_vswitches { Ok(()) } else { Err(missing("pod_vswitch_ids")) }
        }
        _ => Err(errors::invalid("The add-ons must include either flannel or terway-eniip.")),
    }
}

fn check_masters(body: &Value) -> Result<(), Error> {
    let masters = &body["control_plane_config"];
    if body["cluster_type"] != "Kubernetes" {
        return ensure(masters.is_null(), "Only a dedicated cluster has a control_plane_config.");
    }
    if masters["instance_types"].items().is_empty() {
        return Err(missing("control_plane_config.instance_types"));
    }
    ensure(masters["size"] != 4, "A dedicated cluster has 3 or 5 masters.")?;
    let has_one_login = masters["key_pair"].is_null() != masters["login_password"].is_null();
    ensure(has_one_login, "The masters need either key_pair or login_password.")
}

pub fn delete(world: &mut World, request: &Request) -> Outcome {
    let cluster = input::cluster(world, request)?;
    if cluster.wire["detail"]["deletion_protection"].is_true() {
        return Err(Error::new(400, "ErrorClusterDeletionProtection", "Deletion protection is on."));
    }
    if !["running", "failed"].contains(&cluster.state) {
        return Err(errors::busy(cluster.state));
    }
    let mut kept = kept_resources(cluster, request)?;
    let keeps_all = input::flag(request, "retain_all_resources")?;
    let survivors = cluster.nodes.values().filter(|node| keeps_all || nodes::outlives(cluster, node));
    kept.extend(survivors.map(|node| (node.server_id.clone(), nodes::SERVER)));

    let id = cluster.id.clone();
    let started = Task::new("cluster_delete", &id, "deleting").start(world, move |world| {
        world.leftovers.extend(kept);
        world.remove(&id)
    });
    Ok(Reply { status: 202, ..started.reply(request)? })
}

fn kept_resources(cluster: &Cluster, request: &Request) -> Result<Vec<(String, &'static str)>, Error> {
    let keeps_all = input::flag(request, "retain_all_resources")?;
    let named = input::list(request, "retain_resources", "[string]")?;
    let options = input::list(request, "delete_options", "[DeleteOption]")?;
    let rules = [
        ("*.resource_type", Rule::OneOf(&["SLB", "ALB", "SLS_Data", "SLS_ControlPlane", "PrivateZone"])),
        ("*.delete_mode", Rule::OneOf(&["delete", "retain"])),
    ];
    input::obey(&options, &rules)?;

    let is_kept = |resource: &&Value| {
        let kind = &resource["resource_type"];
        let option = options.items().iter().find(|option| option["resource_type"] == *kind);
        let by_type =
            option.map_or(KEPT_BY_DEFAULT.contains(&kind.text()), |option| option["delete_mode"] == "retain");
        keeps_all || by_type || named.items().contains(&resource["instance_id"])
    };
    let kept = cluster.wire["resources"].items().iter().filter(is_kept);
    Ok(kept.map(|resource| (resource["instance_id"].text().to_owned(), "cluster_resource")).collect())
}
