//! The fields of a cluster, and the rules between them.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::{Cce, SOLE, Tables, billing, rules};
use crate::{
    cloud::{MARKER_KEY, Review},
    model::{
        errors::FieldErrors,
        field::{Codec, Compare, Field, field, observed, overridden, refused},
        json,
        spec::{BillingMode, ClusterSpec},
        version::Version,
    },
};

pub(super) const UPDATE: &str = "UpdateCluster";
pub(super) const TAG: &str = "BatchCreateClusterTags";
pub(super) const BIND: &str = "UpdateClusterEip";
pub(super) const RESIZE: &str = "ResizeCluster";
pub(super) const UPGRADE: &str = "UpgradeCluster";
pub(super) const HIBERNATE: &str = "HibernateCluster";

pub(super) const BILLING: &str = "cce.billing";

/// Smallest first. `s1` has one master and `s2` three.
pub(super) const TIERS: [&str; 7] = [
    "cce.s1.small",
    "cce.s1.medium",
    "cce.s1.large",
    "cce.s2.small",
    "cce.s2.medium",
    "cce.s2.large",
    "cce.s2.xlarge",
];

/// CCE's 200 bytes, less the marker.
const LONGEST_DESCRIPTION: usize = 174;

const PROXY: [&str; 3] =
    ["cce.authenticating_proxy.ca", "cce.authenticating_proxy.cert", "cce.authenticating_proxy.private_key"];

/// One kind of thing that a delete can take along.
pub(super) struct Cleanup {
    pub path: &'static str,
    pub parameter: &'static str,
    pub noun: &'static str,
    pub kept_by_default: bool,
}

pub(super) const CLEANUP: [Cleanup; 6] = {
    const fn kept(path: &'static str, parameter: &'static str, noun: &'static str) -> Cleanup {
        Cleanup { path, parameter, noun, kept_by_default: true }
    }
    const fn deleted(path: &'static str, parameter: &'static str, noun: &'static str) -> Cleanup {
        Cleanup { path, parameter, noun, kept_by_default: false }
    }
    [
        kept("cce.cleanup.disks", "delete_evs", "disks"),
        kept("cce.cleanup.shares", "delete_sfs", "SFS shares"),
        kept("cce.cleanup.turbo_shares", "delete_efs", "SFS Turbo shares"),
        kept("cce.cleanup.buckets", "delete_obs", "buckets"),
        deleted("cce.cleanup.network_interfaces", "delete_eni", "network interfaces"),
        deleted("cce.cleanup.load_balancers", "delete_net", "load balancers"),
    ]
};

pub(super) static TABLES: LazyLock<Tables> = LazyLock::new(|| Tables::new(huawei(), otc()));

fn huawei() -> Vec<Field> {
    let multi_az = Codec::With(
        |on| json!(if on == true { "multi_az" } else { "" }),
        |zone| (zone == "multi_az").then_some(json!(true)),
    );
    let unmarked = Codec::With(Value::clone, |text| Some(split_description(text.as_str()?).0.into()));
    let mut rows = vec![
        field("account").local(),
        field("region").local(),
        field("type").one_of(["managed"]).local(),
        field("cloud_name").wire("/metadata/name"),
        field("description").wire("/spec/description").codec(unmarked).update(UPDATE),
        field("deletion_protection").wire("/spec/deletionProtection").update(UPDATE),
        field("network.vpc_id").wire("/spec/hostNetwork/vpc").required(),
        field("network.subnet_ids").wire("/spec/hostNetwork/subnet").codec(SOLE).range(1, 1).required().note(
            "The subnet's network id. Without the cloud's own DNS servers, nodes never finish installing.",
        ),
        field("network.mode")
            .wire("/spec/containerNetwork/mode")
            .one_of(["overlay_l2", "vpc-router", "eni"])
            .required()
            .note("`eni` makes a Turbo cluster."),
        field("network.pod_cidrs")
            .wire("/spec/containerNetwork/cidrs")
            .codec(Codec::Keyed("cidr"))
            .compare(Compare::Set)
            .range(0, 20)
            .update(UPDATE)
            .grow_only()
            .note("Only the mode `vpc-router` takes more than one."),
        field("network.pod_subnet_ids")
            .wire("/spec/eniNetwork/subnets")
            .codec(Codec::Keyed("subnetID"))
            .compare(Compare::Set)
            .update(UPDATE)
            .grow_only()
            .note("IPv4 subnet ids, which differ from network ids."),
        field("network.service_cidr").wire("/spec/serviceNetwork/IPv4CIDR"),
        field("network.proxy_mode").wire("/spec/kubeProxyMode").one_of(["iptables", "ipvs", "nftables"]),
        security_group().update(UPDATE).new_nodes_only(),
        field("control_plane.zones")
            .wire("/spec/masters")
            .codec(Codec::Keyed("availabilityZone"))
            .compare(Compare::Set),
        field("endpoint.private").one_of([true]).local(),
        field("endpoint.allowed_cidrs").wire("/spec/publicAccess/cidrs").compare(Compare::Set),
        field("cce.certificate_sans").wire("/spec/customSan").compare(Compare::Set).update(UPDATE),
        master_type().one_of(["VirtualMachine", "ARM64"]),
        field("cce.multi_az").wire("/spec/extendParam/clusterAZ").codec(multi_az),
        field("cce.ipv6").wire("/spec/ipv6enable"),
        field("cce.authentication_mode")
            .wire("/spec/authentication/mode")
            .one_of(["rbac", "authenticating_proxy"]),
        field(PROXY[0]).send("/spec/authentication/authenticatingProxy/ca").codec(Codec::Base64),
        field(PROXY[1]).send("/spec/authentication/authenticatingProxy/cert").codec(Codec::Base64),
        field(PROXY[2]).send("/spec/authentication/authenticatingProxy/privateKey").codec(Codec::Base64),
        field("cce.enterprise_project_id").wire("/spec/extendParam/enterpriseProjectId"),
        tags().send("/spec/clusterTags"),
        field("endpoint.eip_id")
            .read_by_driver()
            .update(BIND)
            .note("Binding restarts the API server. An empty id unbinds the address."),
        field("tier")
            .wire("/spec/flavor")
            .one_of(TIERS)
            .required()
            .update_at(RESIZE, "/flavorResize")
            .grow_only(),
        version()
            .update(UPGRADE)
            .rebuilds_nodes()
            .note("Masters, add-ons and nodes are upgraded together, in place."),
        refused("endpoint.public", "CCE allocates no address; set endpoint.eip_id to an elastic IP of yours"),
        refused("control_plane.size", "follows the tier: cce.s1 has one master, and cce.s2 three"),
        refused("autoscaler", "on CCE these are values of the add-on `autoscaler`"),
        observed("state", "/status/phase"),
        observed("version", "/spec/version").codec(VERSION),
        observed("outputs.category", "/spec/category"),
        observed("outputs.platform_version", "/spec/platformVersion"),
        observed("outputs.pod_subnet_cidr", "/spec/eniNetwork/eniSubnetCIDR"),
    ];
    let cleanup = |part: Cleanup| field(part.path).one_of(["delete", "try", "keep"]).at_delete();
    rows.extend(CLEANUP.map(cleanup));
    rows.extend(overridden(billing::rows(BILLING, "/spec"), vec![billing::renewal(BILLING)]));
    rows.push(hibernated());
    rows
}

fn otc() -> Vec<Field> {
    let mut rows = vec![
        field("deletion_protection").local(),
        field("network.pod_subnet_ids").wire("/spec/eniNetwork/eniSubnetId").codec(SOLE).range(1, 1),
        field("cce.pod_subnet_cidr").wire("/spec/eniNetwork/eniSubnetCIDR"),
        field("network.service_cidr").wire("/spec/kubernetesSvcIpRange"),
        security_group(),
        master_type().one_of(["VirtualMachine"]),
        // OTC does not document tags in a create, so they follow it.
        tags(),
        version()
            .note("OTC has no upgrade API: upgrade the cluster in its console, then raise the version here."),
        refused("endpoint.allowed_cidrs", "OTC has no allow list; use the masters' security group"),
    ];
    rows.extend(billing::otc_rows(BILLING, "/spec"));
    rows.push(hibernated());
    rows
}

/// CCE takes a minor version and picks the patch itself.
const VERSION: Codec = Codec::With(
    |version| parse_version(version).map(|version| format!("v{}", version.minor_only())).into(),
    |version| Some(json!(parse_version(version)?)),
);

fn parse_version(version: &Value) -> Option<Version> {
    version.as_str()?.parse().ok()
}

fn version() -> Field {
    field("version").wire("/spec/version").codec(VERSION).compare(Compare::Version)
}

fn tags() -> Field {
    let row = field("tags").read("/spec/clusterTags").codec(Codec::Pairs("key", "value"));
    row.compare(Compare::Keys).range(0, 20).update(TAG)
}

/// It must be the last row, since updates go in the table's order and a sleeping cluster takes none.
fn hibernated() -> Field {
    field("hibernated").read_by_driver().update(HIBERNATE)
}

fn security_group() -> Field {
    field("network.security_group_id").wire("/spec/hostNetwork/SecurityGroup")
}

fn master_type() -> Field {
    field("cce.master_type").wire("/spec/type").default("VirtualMachine")
}

/// The marker ends the description, since the cluster list need not show tags.
pub(super) fn marked_description(description: Option<&Value>, marker: &str) -> Value {
    match description.and_then(Value::as_str).filter(|text| !text.is_empty()) {
        Some(text) => format!("{text} {MARKER_KEY}:{marker}").into(),
        None => format!("{MARKER_KEY}:{marker}").into(),
    }
}

/// The user's own words, and the marker.
pub(super) fn split_description(description: &str) -> (&str, Option<&str>) {
    let (text, last_word) = description.rsplit_once(' ').unwrap_or(("", description));
    match last_word.split_once(':') {
        Some((MARKER_KEY, marker)) => (text, Some(marker)),
        _ => (description, None),
    }
}

pub(super) fn check(cce: Cce, review: &Review, errors: &mut FieldErrors) {
    let spec: ClusterSpec = review.typed();
    rules::name(review, 4..=128, "-", errors);
    rules::tags(cce, &spec.tags, errors);
    billing::check(BILLING, &spec.cce.billing.into(), review.adopting, errors);
    check_network(cce, review, &spec, errors);
    check_masters(review, &spec, errors);

    if spec.version.is_some_and(|version| version != version.minor_only()) && !review.adopting {
        errors.spec("version", "CCE picks the patch itself; give the minor version alone, such as \"1.34\"");
    }
    let description = spec.description.as_deref().unwrap_or_default();
    if description.len() > LONGEST_DESCRIPTION {
        errors.spec("description", format!("must have at most {LONGEST_DESCRIPTION} bytes"));
    } else if let Some(mark) = description.chars().find(|c| "~$%^&*<>[]{}()'\"#\\".contains(*c)) {
        errors.spec("description", format!("CCE does not take the character {mark}"));
    }
    match spec.cce.authentication_mode.as_deref() {
        Some("authenticating_proxy") => review.require(&PROXY, "in this authentication mode", errors),
        _ => review.forbid(&PROXY, "needs cce.authentication_mode authenticating_proxy", errors),
    }
    if spec.hibernated == Some(true) && spec.cce.billing.mode == Some(BillingMode::Prepaid) {
        errors.spec("hibernated", "a prepaid cluster cannot hibernate");
    }
}

fn check_network(cce: Cce, review: &Review, spec: &ClusterSpec, errors: &mut FieldErrors) {
    let pod_subnets: &[&str] =
        cce.pick(&["network.pod_subnet_ids"], &["network.pod_subnet_ids", "cce.pod_subnet_cidr"]);
    let Some(mode) = spec.network.mode.as_deref() else { return };
    if mode == "eni" {
        review.require(pod_subnets, "in the network mode eni", errors);
        let reason = "in the mode eni, pods take their addresses from pod_subnet_ids";
        review.forbid(&["network.pod_cidrs"], reason, errors);
    } else {
        review.forbid(pod_subnets, "needs network.mode eni", errors);
    }
    if mode == "overlay_l2" && spec.network.pod_cidrs.len() > 1 {
        errors.spec("network.pod_cidrs", "the mode overlay_l2 takes one range; only vpc-router takes more");
    }
}

fn check_masters(review: &Review, spec: &ClusterSpec, errors: &mut FieldErrors) {
    let masters_of = |tier: &str| if tier.starts_with("cce.s1.") { 1 } else { 3 };
    let Some(masters) = spec.tier.as_deref().map(masters_of) else { return };
    let old_tier = review.before.and_then(|before| json::text(before, "/tier"));
    if old_tier.is_some_and(|tier| masters_of(tier) != masters) {
        errors.spec("tier", "cannot change the number of masters; stay within cce.s1 or cce.s2");
    }
    let zones = spec.control_plane.zones.len();
    if zones != 0 && zones != masters {
        errors.spec(
            "control_plane.zones",
            format!("must name a zone for each master, and this tier has {masters}"),
        );
    }
    if spec.cce.multi_az == Some(true) && (masters == 1 || zones != 0) {
        errors.spec("cce.multi_az", "needs a cce.s2 tier, and no control_plane.zones");
    }
}
