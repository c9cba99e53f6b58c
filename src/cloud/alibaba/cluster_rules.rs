//! What ACK is known to refuse in a cluster.

use std::net::IpAddr;

use super::{
    autoscaler,
    cluster_fields::{BASIC_TIER, FLANNEL, RESOURCE_TYPES, TERWAY, TYPES},
    machine, maintenance, names,
};
use crate::{
    cloud::Review,
    model::{
        errors::{FieldErrors, suggestion},
        formats::Cidr,
        json,
        spec::{BillingMode, ClusterSpec},
    },
};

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
        review.forbid(paths, &format!("is only for clusters of type {}", types.join(" or ")), errors);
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
    if spec.maintenance_window.is_some() && spec.tier.as_deref().is_none_or(|tier| tier == BASIC_TIER) {
        errors.spec("maintenance_window", "ACK keeps to it only in a Pro cluster; set such a tier");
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
