//! The fields of an ACK cluster, and the rules that span them.

use std::{net::IpAddr, sync::LazyLock};

use serde_json::{Value, json};

use super::{
    autoscaler, machine, maintenance,
    names::{self, PAIRS},
};
use crate::{
    cloud::Review,
    model::{
        errors::{FieldErrors, suggestion},
        field::{Codec, Compare, Field, Read, field, observed, refused},
        formats::Cidr,
        json,
        spec::{BillingMode, ClusterSpec},
    },
};

pub const MODIFY: &str = "ModifyCluster";
pub const UPGRADE: &str = "UpgradeCluster";
pub const TAG: &str = "TagResources";

const TYPES: [&str; 3] = ["managed", "dedicated", "serverless"];
pub const BASIC_TIER: &str = "ack.standard";
pub const TIERS: [&str; 5] =
    [BASIC_TIER, "ack.pro.small", "ack.pro.xlarge", "ack.pro.2xlarge", "ack.pro.4xlarge"];
pub const FLANNEL: &str = "flannel";
pub const TERWAY: &str = "terway-eniip";

/// What a delete can keep or take along, and each in words. Only the first goes by default.
pub const RESOURCE_TYPES: [(&str, &str); 5] = [
    ("SLB", "the load balancers of its Services"),
    ("ALB", "any ALB instances of its Ingresses"),
    ("SLS_Data", "any log project of its workloads"),
    ("SLS_ControlPlane", "any log project of its control plane"),
    ("PrivateZone", "any private DNS zone"),
];

/// Rows that read from `/detail` cost a call, since no list has them.
pub static TABLE: LazyLock<Vec<Field>> =
    LazyLock::new(|| [general(), network(), masters(), autoscaler::rows(), own(), reported()].concat());

fn general() -> Vec<Field> {
    vec![
        field("account").local(),
        field("region").send("/region_id").local(),
        field("type").read_by_driver().one_of(TYPES).note(
            "ACK lets only some accounts create dedicated and serverless clusters. Any can be adopted.",
        ),
        field("deletion_protection").wire("/deletion_protection").update(MODIFY),
        field("cloud_name").wire("/name").update_at(MODIFY, "/cluster_name"),
        field("tags").wire("/tags").codec(PAIRS).compare(Compare::Keys).range(0, 19).update(TAG),
        field("tier")
            .wire("/cluster_spec")
            .one_of(TIERS)
            .update(MODIFY)
            .note("There is no way back to ack.standard."),
        field("version").read("/current_version").compare(Compare::Version).update(UPGRADE),
        maintenance::row(MODIFY),
        refused("hibernated", "ACK cannot stop a control plane; scale its pools to 0"),
    ]
}

fn network() -> Vec<Field> {
    let one_range = Codec::With(|ranges| ranges[0].clone(), |range| Some(json!([range])));
    vec![
        field("network.vpc_id").wire("/vpcid").read("/vpc_id"),
        field("network.subnet_ids").wire("/vswitch_ids").compare(Compare::Set).range(1, 5).update(MODIFY),
        field("network.mode")
            .read_by_driver()
            .one_of([FLANNEL, TERWAY])
            .note("Flannel by default, and Terway with pod_subnet_ids."),
        field("network.pod_cidrs").wire("/container_cidr").codec(one_range).range(1, 1),
        field("network.pod_subnet_ids").send("/pod_vswitch_ids").compare(Compare::Set).range(1, 10),
        field("network.service_cidr").wire("/service_cidr"),
        field("network.proxy_mode").wire("/proxy_mode").one_of(["ipvs", "iptables", "nftables"]),
        field("network.security_group_id").wire("/security_group_id").update(MODIFY),
        field("control_plane.zones")
            .send("/zone_ids")
            .compare(Compare::Set)
            .range(1, 5)
            .note("In place of network.vpc_id and network.subnet_ids: ACK makes a VPC in these zones."),
        field("endpoint.eip_id").update(MODIFY),
        field("endpoint.public")
            .send("/endpoint_public_access")
            .read_by_driver()
            .update(MODIFY)
            .note("Switching it on later needs endpoint.eip_id."),
        field("endpoint.private").one_of([true]).local().note("The private endpoint is always there."),
        refused("endpoint.allowed_cidrs", "ACK has no allow list; set one on the API server's load balancer"),
    ]
}

fn masters() -> Vec<Field> {
    let row = |path: &str, key: &str| field(path).wire(&format!("/control_plane_config/{key}"));
    let mut rows = vec![
        row("control_plane.size", "size").one_of([3, 5]),
        field("control_plane.machine.type").read("/control_plane_config/instance_types/0"),
        row("control_plane.machine.system_disk.size_gib", "system_disk_size").range(40, 500),
        row("control_plane.machine.billing.mode", "charge_type")
            .words([("on_demand", "PostPaid"), ("prepaid", "PrePaid")]),
        row("control_plane.machine.billing.period_months", "period").one_of([1, 2, 3, 6, 12, 24, 36, 48, 60]),
        row("control_plane.machine.billing.auto_renew", "auto_renew"),
        row("control_plane.machine.billing.renewal_months", "auto_renew_period"),
        row("alibaba.master_types", "instance_types").range(3, 5),
        row("alibaba.cpu_policy", "cpu_policy").one_of(machine::CPU_POLICIES),
        row("alibaba.cloud_monitor", "cloud_monitor_flags"),
    ];
    rows.extend(machine::rows("control_plane.machine", "/control_plane_config"));
    rows.into_iter().map(from_detail).collect()
}

fn own() -> Vec<Field> {
    let auto_upgrade = Codec::Rows(vec![
        field("enabled").wire("/enabled"),
        field("channel").wire("/channel").one_of(["patch", "stable", "rapid"]),
    ]);
    vec![
        field("alibaba.nat_gateway").send("/snat_entry"),
        from_detail(field("alibaba.node_cidr_mask").wire("/node_cidr_mask")).codec(Codec::Text).range(24, 28),
        field("alibaba.resource_group_id").wire("/resource_group_id").update(MODIFY),
        field("alibaba.timezone").wire("/timezone").update(MODIFY),
        field("alibaba.cluster_domain").wire("/cluster_domain"),
        field("alibaba.user_ca").send("/user_ca"),
        field("alibaba.service_account_roles")
            .read("/detail/rrsa_config/enabled")
            .update_at(MODIFY, "/enable_rrsa"),
        field("alibaba.auto_upgrade")
            .wire("/operation_policy/cluster_auto_upgrade")
            .codec(auto_upgrade)
            .update(MODIFY),
        field("alibaba.disabled_addons").compare(Compare::Set),
        // `private_zone` has been seen to read false while it was on.
        field("alibaba.service_discovery")
            .send("/service_discovery_types")
            .compare(Compare::Set)
            .one_of(["CoreDNS", "PrivateZone"]),
        field("alibaba.public_ssh").send("/ssh_flags"),
        field("alibaba.retain_resources").at_delete(),
        field("alibaba.delete_options").at_delete(),
    ]
}

fn reported() -> Vec<Field> {
    let host = |url: &Value| Some(url::Url::parse(url.as_str()?).ok()?.host_str()?.into());
    let address = |path, pointer| observed(path, pointer).codec(Codec::With(Value::clone, host));
    vec![
        observed("state", "/state"),
        observed("version", "/current_version"),
        observed("public_endpoint", "/master_url/api_server_endpoint"),
        observed("private_endpoint", "/master_url/intranet_api_server_endpoint"),
        address("public_ip", "/master_url/api_server_endpoint"),
        address("private_ip", "/master_url/intranet_api_server_endpoint"),
        observed("outputs.zone_id", "/zone_id"),
        observed("outputs.next_version", "/next_version"),
        observed("outputs.service_domain", "/service_domain"),
        observed("outputs.nat_gateway_id", "/nat_gateway/instance_id"),
    ]
}

fn from_detail(row: Field) -> Field {
    match row.read.clone() {
        Read::At(pointer) => row.read(&format!("/detail{pointer}")),
        _ => row,
    }
}

pub fn check(review: &Review<'_>, errors: &mut FieldErrors) {
    let spec: ClusterSpec = review.typed();
    names::check_name(spec.cloud_name.as_deref(), errors);
    names::check_tags(&spec.tags, errors);
    maintenance::check(spec.maintenance_window.as_ref(), errors);
    autoscaler::check(&spec.autoscaler, errors);
    machine::check("control_plane.machine", &spec.control_plane.machine, errors);
    check_type(review, &spec, errors);
    check_masters(review, &spec, errors);
    check_network(review, &spec, errors);
    check_changes(review, &spec, errors);
    if !review.adopting {
        check_needs(review, &spec, errors);
    }
    for (resource_type, mode) in &spec.alibaba.delete_options {
        let known = RESOURCE_TYPES.map(|(name, _)| name);
        if !known.contains(&resource_type.as_str()) {
            errors.entry("alibaba.delete_options", resource_type, suggestion(resource_type, known));
        } else if mode != "delete" && mode != "retain" {
            errors.entry("alibaba.delete_options", resource_type, "must be delete or retain");
        }
    }
}

/// Refuses the fields that only other types of cluster have.
fn check_type(review: &Review<'_>, spec: &ClusterSpec, errors: &mut FieldErrors) {
    let cluster_type = spec.r#type.as_deref().unwrap_or("managed");
    if !TYPES.contains(&cluster_type) {
        return;
    }
    let limits: [(&[&str], &[&str]); 4] = [
        (
            &["dedicated"],
            &[
                "control_plane.size",
                "control_plane.machine",
                "alibaba.master_types",
                "alibaba.cpu_policy",
                "alibaba.cloud_monitor",
                "alibaba.public_ssh",
            ],
        ),
        (&["serverless"], &["alibaba.service_discovery"]),
        (&["managed", "serverless"], &["tier"]),
        (
            &["managed", "dedicated"],
            &[
                "network.mode",
                "network.pod_cidrs",
                "network.pod_subnet_ids",
                "alibaba.node_cidr_mask",
                "autoscaler",
            ],
        ),
    ];
    for (types, paths) in limits.iter().filter(|(types, _)| !types.contains(&cluster_type)) {
        for path in paths.iter().filter(|path| review.has(path)) {
            errors.spec(path, format!("is only for clusters of type {}", types.join(" or ")));
        }
    }
}

fn check_masters(review: &Review<'_>, spec: &ClusterSpec, errors: &mut FieldErrors) {
    let (masters, types) = (&spec.control_plane, &spec.alibaba.master_types);
    if !types.is_empty() && masters.machine.r#type.is_some() {
        errors.spec("control_plane.machine.type", "set either this or alibaba.master_types");
    }
    if !types.is_empty() && types.len() != masters.size.unwrap_or(3) as usize {
        errors.spec("alibaba.master_types", "needs one type for each master of control_plane.size");
    }
    if review.adopting || spec.r#type.as_deref() != Some("dedicated") {
        return;
    }
    if types.is_empty() && masters.machine.r#type.is_none() {
        errors.spec("control_plane.machine.type", "is required for a dedicated cluster");
    }
    if masters.machine.login.key_pair.is_none() && masters.machine.login.password.is_none() {
        errors.spec("control_plane.machine.login", "needs a key_pair or a password");
    }
    let billing = &masters.machine.billing;
    if billing.mode == Some(BillingMode::Prepaid) && billing.period_months.is_none() {
        errors.spec("control_plane.machine.billing.period_months", "is required with mode prepaid");
    }
}

/// The network plug-in that a spec asks for.
pub fn network_mode(spec: &ClusterSpec) -> &str {
    let implied = if spec.network.pod_subnet_ids.is_empty() { FLANNEL } else { TERWAY };
    spec.network.mode.as_deref().unwrap_or(implied)
}

fn check_network(review: &Review<'_>, spec: &ClusterSpec, errors: &mut FieldErrors) {
    let (network, mode) = (&spec.network, network_mode(spec));
    let owners = [
        ("network.pod_cidrs", FLANNEL),
        ("alibaba.node_cidr_mask", FLANNEL),
        ("network.pod_subnet_ids", TERWAY),
    ];
    for (path, owner) in owners.iter().filter(|(path, owner)| review.has(path) && *owner != mode) {
        errors.spec(path, format!("is only for network.mode {owner}"));
    }
    let fits = |range: Cidr| is_private(range) && (16..=24).contains(&range.0.prefix_len());
    if network.service_cidr.is_some_and(|range| !fits(range)) {
        errors.spec("network.service_cidr", "must be a private IPv4 range of size /16 to /24");
    }
    if network.proxy_mode.as_deref() == Some("nftables")
        && spec.version.is_some_and(|version| version.minor() < 35)
    {
        errors.spec("network.proxy_mode", "nftables needs version 1.35 or later");
    }
    if spec.endpoint.eip_id.is_some() && spec.endpoint.public == Some(false) {
        errors.spec("endpoint.eip_id", "makes the endpoint public; remove it, or set endpoint.public");
    }
}

fn is_private(range: Cidr) -> bool {
    matches!(range.0.addr(), IpAddr::V4(address) if address.is_private())
}

/// What only a create needs.
fn check_needs(review: &Review<'_>, spec: &ClusterSpec, errors: &mut FieldErrors) {
    let makes_vpc = !spec.control_plane.zones.is_empty();
    for path in ["network.vpc_id", "network.subnet_ids"] {
        match (makes_vpc, review.has(path)) {
            (false, false) => errors.spec(path, "is required, unless control_plane.zones asks for a new VPC"),
            (true, true) if review.before.is_none() => {
                errors.spec(
                    "control_plane.zones",
                    "asks for a new VPC; the zones of yours follow from its subnets",
                );
            }
            _ => {}
        }
    }
    let mode = network_mode(spec);
    let pod_addresses = if mode == FLANNEL { "network.pod_cidrs" } else { "network.pod_subnet_ids" };
    let given = review.has(pod_addresses) || (mode == TERWAY && makes_vpc);
    if !given && spec.r#type.as_deref() != Some("serverless") {
        errors.spec(pod_addresses, format!("is required with network.mode {mode}"));
    }
}

fn check_changes(review: &Review<'_>, spec: &ClusterSpec, errors: &mut FieldErrors) {
    let Some(before) = review.before else { return };
    if spec.tier.as_deref() == Some(BASIC_TIER)
        && json::text(before, "/tier").is_some_and(|old| old != BASIC_TIER)
    {
        errors.spec("tier", "a Pro cluster cannot return to ack.standard");
    }
    let opens = spec.endpoint.public == Some(true) && before["endpoint"]["public"] == false;
    if opens && spec.endpoint.eip_id.is_none() {
        errors.spec("endpoint.public", "ACK provides an address only at creation; set endpoint.eip_id too");
    }
}
