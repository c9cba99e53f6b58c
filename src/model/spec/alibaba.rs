//! Settings that only Alibaba ACK has.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::TextMap;

/// Cluster settings that only Alibaba ACK has.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct AlibabaCluster {
    /// Gives the VPC a NAT gateway, so that nodes and pods reach the internet.
    pub nat_gateway: Option<bool>,
    /// Flannel: the prefix length of each node's share of the pod range.
    pub node_cidr_mask: Option<u32>,
    /// The resource group that it belongs to.
    pub resource_group_id: Option<String>,
    /// Such as `Asia/Shanghai`.
    pub timezone: Option<String>,
    /// The DNS suffix of Services; `cluster.local` by default.
    pub cluster_domain: Option<String>,
    /// A certificate authority of yours for the cluster, in PEM.
    pub user_ca: Option<String>,
    /// Lets service accounts assume RAM roles (RRSA).
    pub service_account_roles: Option<bool>,
    /// ACK upgrades the control plane by itself, in the maintenance window.
    pub auto_upgrade: AlibabaAutoUpgrade,
    /// Default add-ons that are left out at creation.
    pub disabled_addons: Vec<String>,
    /// Serverless: how Services are found, by `CoreDNS` or `PrivateZone`.
    pub service_discovery: Vec<String>,
    /// Dedicated: opens SSH to the internet.
    pub public_ssh: Option<bool>,
    /// Dedicated: one instance type for each master, where they differ.
    pub master_types: Vec<String>,
    /// Dedicated: the masters' CPU manager policy.
    pub cpu_policy: Option<String>,
    /// Dedicated: installs the CloudMonitor agent on the masters.
    pub cloud_monitor: Option<bool>,
    /// Ids of resources that ACK made and that outlive the cluster.
    pub retain_resources: Vec<String>,
    /// `delete` or `retain` for each of `SLB`, `ALB`, `SLS_Data`, `SLS_ControlPlane` and `PrivateZone`.
    pub delete_options: TextMap,
}

/// ACK's own upgrades of a control plane.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct AlibabaAutoUpgrade {
    #[schema(required)]
    pub enabled: bool,
    /// `patch`, `stable` or `rapid`.
    pub channel: Option<String>,
}

/// Pool settings that only Alibaba ACK has.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct AlibabaPool {
    /// The CPU manager policy: `none` or `static`.
    pub cpu_policy: Option<String>,
    /// Installs the CloudMonitor agent.
    pub cloud_monitor: Option<bool>,
    /// How new machines are spread over the subnets: `PRIORITY`, `COST_OPTIMIZED` or `BALANCE`.
    pub multi_zone_policy: Option<String>,
    /// The performance level of an ESSD system disk, `PL0` to `PL3`.
    pub system_disk_performance: Option<String>,
    /// The resource group of the machines.
    pub resource_group_id: Option<String>,
    /// Prepaid: a term in weeks, in place of `machine.billing.period_months`.
    pub period_weeks: Option<u32>,
    /// Prepaid by the week: the term of each renewal.
    pub renewal_weeks: Option<u32>,
    /// What ACK may do to the nodes by itself. Needs the add-on `ack-node-problem-detector`.
    pub management: AlibabaManagement,
}

/// ACK's own care of a pool's nodes. Each task is off unless it is switched on.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct AlibabaManagement {
    #[schema(required)]
    pub enabled: bool,
    /// Repairs nodes that fail.
    pub auto_repair: Option<bool>,
    /// Upgrades the kubelet in the maintenance window.
    pub auto_upgrade: Option<bool>,
    /// Patches vulnerabilities of the operating system.
    pub auto_patch: Option<bool>,
}

/// Node settings that only Alibaba ACK has.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct AlibabaNode {
    /// Formats the last data disk, and keeps containers and images on it.
    pub format_disk: Option<bool>,
    /// Whether the server keeps its name in ECS; it does by default.
    pub keep_instance_name: Option<bool>,
    /// The CPU manager policy: `none` or `static`.
    pub cpu_policy: Option<String>,
}
