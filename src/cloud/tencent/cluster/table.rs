//! The fields of a cluster.

use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::{
    cloud::tencent::{
        codecs::{self, FLAGS, TAGS},
        machine::{MASTER, nested},
    },
    model::field::{Codec, Compare, Field, field, observed, overridden, refused},
};

pub const PROTECT: &str = "EnableClusterDeletionProtection";
pub const MODIFY: &str = "ModifyClusterAttribute";
pub const RETAG: &str = "ModifyClusterTags";
pub const MODIFY_IMAGE: &str = "ModifyClusterImage";
pub const MODIFY_RUNTIME: &str = "ModifyClusterRuntimeConfig";
pub const UPGRADE: &str = "UpdateClusterVersion";
pub const ADD_SUBNETS: &str = "AddVpcCniSubnets";
pub const MODIFY_ARGS: &str = "ModifyClusterExtraArgs";
pub const MODIFY_AUTH: &str = "ModifyClusterAuthenticationOptions";
pub const ACQUIRE_ADMIN: &str = "AcquireClusterAdminRole";
pub const MODIFY_AUTOSCALER: &str = "ModifyClusterAsGroupOptionAttribute";
pub const INSTALL_AGENT: &str = "InstallLogAgent";
pub const ENABLE_AUDIT: &str = "EnableClusterAudit";
pub const ENABLE_EVENTS: &str = "EnableEventPersistence";
pub const OPEN_ENDPOINT: &str = "CreateClusterEndpoint";

/// Endpoints come last: they wait for a node, and must hold up no other change.
pub static TABLE: LazyLock<Vec<Field>> = LazyLock::new(|| {
    [basics(), node_defaults(), network(), masters(), control_plane(), autoscaler(), logs(), endpoints()]
        .concat()
});

/// A row of `ClusterBasicSettings`, which reads back at the cluster's top level.
fn basic(path: &str, name: &str) -> Field {
    field(path).send(&format!("/ClusterBasicSettings/{name}")).read(&format!("/{name}"))
}

/// The same for `ClusterAdvancedSettings`.
fn advanced(path: &str, name: &str) -> Field {
    field(path).send(&format!("/ClusterAdvancedSettings/{name}")).read(&format!("/{name}"))
}

fn basics() -> Vec<Field> {
    vec![
        field("account").local(),
        field("region").local(),
        field("type")
            .wire("/ClusterType")
            .words([("managed", "MANAGED_CLUSTER"), ("dedicated", "INDEPENDENT_CLUSTER")])
            .default("managed"),
        advanced("deletion_protection", "DeletionProtection").update(PROTECT),
        basic("cloud_name", "ClusterName").range(1, 50).update_at(MODIFY, "/ClusterName"),
        basic("description", "ClusterDescription").update_at(MODIFY, "/ClusterDesc"),
        basic("tencent.project_id", "ProjectId").update_at(MODIFY, "/ProjectId"),
        basic("tier", "ClusterLevel")
            .one_of(["L5", "L20", "L50", "L100", "L200", "L500", "L1000", "L3000", "L5000"])
            .update_at(MODIFY, "/ClusterLevel"),
        field("tencent.auto_upgrade_tier")
            .send("/ClusterBasicSettings/AutoUpgradeClusterLevel/IsAutoUpgrade")
            .read("/AutoUpgradeClusterLevel")
            .update_at(MODIFY, "/AutoUpgradeClusterLevel/IsAutoUpgrade"),
        basic("tags", "TagSpecification/0/Tags").codec(TAGS).compare(Compare::Keys).update_at(RETAG, "/Tags"),
        basic("version", "ClusterVersion").compare(Compare::Version).update(UPGRADE),
        field("tencent.delete_disks").at_delete(),
        observed("state", "/ClusterStatus"),
        observed("version", "/ClusterVersion"),
        observed("outputs.node_count", "/ClusterNodeNum"),
    ]
}

fn node_defaults() -> Vec<Field> {
    vec![
        basic("tencent.os", "ClusterOs").default("tlinux3.1x86_64").update(MODIFY_IMAGE).new_nodes_only(),
        basic("tencent.image_id", "ClusterOs").read("/ImageId").update(MODIFY_IMAGE).new_nodes_only(),
        basic("tencent.os_edition", "OsCustomizeType").one_of(["GENERAL", "DOCKER_CUSTOMIZE"]),
        // The API's own default is `docker`, which no current version runs.
        advanced("tencent.runtime", "ContainerRuntime")
            .one_of(["containerd", "docker"])
            .default("containerd")
            .update_at(MODIFY_RUNTIME, "/ClusterRuntimeConfig/RuntimeType")
            .new_nodes_only(),
        advanced("tencent.runtime_version", "RuntimeVersion")
            .update_at(MODIFY_RUNTIME, "/ClusterRuntimeConfig/RuntimeVersion")
            .new_nodes_only(),
        advanced("tencent.node_name_type", "NodeNameType")
            .read("/Property/NodeNameType")
            .one_of(["lan-ip", "hostname"]),
    ]
}

fn network() -> Vec<Field> {
    let range = |path, name: &str| {
        field(path)
            .send(&format!("/ClusterCIDRSettings/{name}"))
            .read(&format!("/ClusterNetworkSettings/{name}"))
    };
    let only_member = Codec::With(|list| list[0].clone(), |member| Some(json!([member])));
    let rounded_up = Compare::With(|wanted, found| {
        let rounded = |number: &Value| number.as_u64()?.checked_next_power_of_two();
        rounded(wanted) == rounded(found)
    });
    vec![
        basic("network.vpc_id", "VpcId").read("/ClusterNetworkSettings/VpcId").required(),
        advanced("network.mode", "NetworkType").read("/Property/NetworkType").one_of([
            "GR",
            "VPC-CNI",
            "CiliumOverlay",
        ]),
        field("network.subnet_ids").note("For CiliumOverlay, and for masters: one for each of their zones."),
        field("network.proxy_mode").read_by_driver().one_of(["iptables", "ipvs", "kube-proxy-bpf"]),
        range("network.pod_cidrs", "ClusterCIDR").codec(only_member).range(1, 1),
        range("network.service_cidr", "ServiceCIDR").note("Only with VPC-CNI."),
        range("network.pod_subnet_ids", "EniSubnetIds")
            .read("/ClusterNetworkSettings/Subnets")
            .compare(Compare::Set)
            .update(ADD_SUBNETS)
            .grow_only(),
        range("tencent.max_pods_per_node", "MaxNodePodNum").range(16, 256).compare(rounded_up),
        range("tencent.max_services", "MaxClusterServiceNum").range(32, 32768).compare(rounded_up),
        field("tencent.ignore_cidr_conflict").send("/ClusterCIDRSettings/IgnoreClusterCIDRConflict").local(),
        codecs::duration("tencent.pod_ip_retention", 1).send("/ClusterCIDRSettings/ClaimExpiredSeconds"),
        field("tencent.static_pod_ips")
            .send("/ClusterAdvancedSettings/IsNonStaticIpMode")
            .words([(true, false), (false, true)]),
        field("tencent.custom_pod_cidrs").send("/ClusterAdvancedSettings/EnableCustomizedPodCIDR"),
        field("tencent.base_pods_per_node").send("/ClusterAdvancedSettings/BasePodNumber"),
    ]
}

/// `/Master` is not TKE's: it holds the one order that `masters::add` places for each master.
fn masters() -> Vec<Field> {
    let order = MASTER.server().into_iter().map(|row| nested(row, "/Master", None));
    let others = [
        field("control_plane.size").read("/ClusterMaterNodeNum").range(3, 7),
        field("control_plane.zones").note("Masters are spread over them in turn."),
        field("tencent.master_server_ids").range(3, 7),
        field("tencent.erase_master_disks").local(),
    ];
    let no_spot = vec![
        field("control_plane.machine.billing.mode")
            .send("/Master/InstanceChargeType")
            .words([("on_demand", "POSTPAID_BY_HOUR"), ("prepaid", "PREPAID")]),
        refused("control_plane.machine.billing.max_price", "masters cannot be spot machines"),
    ];
    overridden(order.chain(MASTER.setup()).chain(others).collect(), no_spot)
}

fn control_plane() -> Vec<Field> {
    let flags = |name: &str, component: &str| {
        field(&format!("tencent.component_args.{name}"))
            .send(&format!("/ClusterAdvancedSettings/ExtraArgs/{component}"))
            .read(&format!("/Args/ClusterExtraArgs/{component}"))
            .codec(FLAGS)
            .compare(Compare::Keys)
            .update_at(MODIFY_ARGS, &format!("/ClusterExtraArgs/{component}"))
    };
    let tokens = |name: &str, option: &str| {
        field(&format!("tencent.service_accounts.{name}"))
            .read(&format!("/Auth/ServiceAccounts/{option}"))
            .update_at(MODIFY_AUTH, &format!("/ServiceAccounts/{option}"))
    };
    vec![
        flags("api_server", "KubeAPIServer"),
        flags("controller_manager", "KubeControllerManager"),
        flags("scheduler", "KubeScheduler"),
        tokens("issuer", "Issuer"),
        tokens("jwks_uri", "JWKSURI"),
        tokens("anonymous_discovery", "AutoCreateDiscoveryAnonymousAuth"),
        field("tencent.acquire_admin_role").one_of([true]).update(ACQUIRE_ADMIN),
    ]
}

fn autoscaler() -> Vec<Field> {
    let options = [
        (field("autoscaler.scale_down"), "IsScaleDownEnabled"),
        (field("autoscaler.expander").one_of(["random", "most-pods", "least-waste"]), "Expander"),
        (field("autoscaler.max_concurrent_scale_down"), "MaxEmptyBulkDelete"),
        (codecs::duration("autoscaler.scale_down_delay", 60), "ScaleDownDelay"),
        (codecs::duration("autoscaler.scale_down_unneeded_time", 60), "ScaleDownUnneededTime"),
        (field("autoscaler.utilization_percent"), "ScaleDownUtilizationThreshold"),
        (field("autoscaler.ignore_daemon_sets_utilization"), "IgnoreDaemonSetsUtilization"),
        (field("autoscaler.skip_nodes_with_local_storage"), "SkipNodesWithLocalStorage"),
        (field("autoscaler.skip_nodes_with_system_pods"), "SkipNodesWithSystemPods"),
    ];
    let place = |(row, option): (Field, &str)| {
        let pointer = format!("/ClusterAsGroupOption/{option}");
        row.read(&format!("/Autoscaler{pointer}")).update_at(MODIFY_AUTOSCALER, &pointer)
    };
    options.into_iter().map(place).collect()
}

fn logs() -> Vec<Field> {
    let mut rows = vec![
        field("tencent.log_agent.enabled").read("/Logs/SwitchSet/0/Log/Enable").update(INSTALL_AGENT),
        field("tencent.log_agent.kubelet_root_dir")
            .update_at(INSTALL_AGENT, "/KubeletRootDir")
            .restarts("tencent.log_agent.enabled")
            .note("A change reinstalls the agent, so the audit log must be off."),
    ];
    for (stream, switch, action) in
        [("audit", "Audit", ENABLE_AUDIT), ("event_persistence", "Event", ENABLE_EVENTS)]
    {
        let row = |name: &str, member: &str| {
            field(&format!("tencent.{stream}.{name}")).read(&format!("/Logs/SwitchSet/0/{switch}/{member}"))
        };
        let enabled = row("enabled", "Enable").update(action);
        rows.extend([
            enabled.clone(),
            row("logset_id", "LogsetId").update_at(action, "/LogsetId").restarts(&enabled.path),
            row("topic_id", "TopicId").update_at(action, "/TopicId").restarts(&enabled.path),
        ]);
    }
    rows
}

fn endpoints() -> Vec<Field> {
    let has_address = || Codec::With(Value::clone, |_| Some(true.into()));
    let row = |path, member: &str| field(path).read(&format!("/Endpoints/{member}")).update(OPEN_ENDPOINT);
    vec![
        row("endpoint.public", "ClusterExternalEndpoint")
            .codec(has_address())
            .note("Opens once a node runs."),
        row("endpoint.security_group_id", "SecurityGroup"),
        row("endpoint.private", "ClusterIntranetEndpoint")
            .codec(has_address())
            .note("Opens once a node runs."),
        row("endpoint.subnet_id", "ClusterIntranetSubnetId")
            .restarts("endpoint.private")
            .note("A change closes the endpoint for a while."),
        refused("endpoint.allowed_cidrs", "TKE guards its public endpoint with endpoint.security_group_id"),
        observed("public_endpoint", "/Endpoints/ClusterExternalEndpoint"),
        observed("private_endpoint", "/Endpoints/ClusterIntranetEndpoint"),
        observed("outputs.domain", "/Endpoints/ClusterDomain"),
        observed("outputs.certificate_authority", "/Endpoints/CertificationAuthority"),
        observed("outputs.allowed_cidrs", "/Endpoints/ClusterExternalACL"),
    ]
}
