//! The fields of an ACK cluster.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::{autoscaler, machine, maintenance, names::PAIRS};
use crate::model::field::{Codec, Compare, Field, Read, field, observed, refused};

pub const MODIFY: &str = "ModifyCluster";
pub const UPGRADE: &str = "UpgradeCluster";
pub const TAG: &str = "TagResources";

pub const TYPES: [&str; 3] = ["managed", "dedicated", "serverless"];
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
        row("control_plane.machine.billing.renewal_months", "auto_renew_period").one_of([1, 2, 3, 6, 12]),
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
