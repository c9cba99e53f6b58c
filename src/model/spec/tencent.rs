//! Settings that only Tencent TKE has.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::TextMap;
use crate::model::formats::Duration;

/// Cluster settings that only Tencent TKE has.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct TencentCluster {
    /// The Tencent Cloud project that it belongs to.
    pub project_id: Option<u64>,
    /// The cloud raises the tier as the cluster grows. Leave `tier` unset.
    pub auto_upgrade_tier: Option<bool>,
    /// The operating system of masters, single nodes and pools that name none.
    pub os: Option<String>,
    /// A custom image in place of `os`.
    pub image_id: Option<String>,
    /// `GENERAL` or `DOCKER_CUSTOMIZE`.
    pub os_edition: Option<String>,
    /// The container runtime of new nodes.
    pub runtime: Option<String>,
    /// The runtime's version.
    pub runtime_version: Option<String>,
    /// What nodes are named after in Kubernetes: `lan-ip` or `hostname`.
    pub node_name_type: Option<String>,
    /// Rounded up to a power of two.
    pub max_pods_per_node: Option<u32>,
    /// Rounded up to a power of two.
    pub max_services: Option<u32>,
    /// Accept a pod range that overlaps another cluster's or a route.
    pub ignore_cidr_conflict: Option<bool>,
    /// Each node gets a pod range that fits its own `machine.max_pods`.
    pub custom_pod_cidrs: Option<bool>,
    /// With `custom_pod_cidrs`: the fewest pods that a node may be sized for.
    pub base_pods_per_node: Option<u32>,
    /// VPC-CNI: a pod keeps its address when it is made again.
    pub static_pod_ips: Option<bool>,
    /// VPC-CNI: how long the address of a pod that is gone stays reserved.
    pub pod_ip_retention: Option<Duration>,
    pub component_args: TencentComponentArgs,
    pub service_accounts: TencentServiceAccounts,
    pub audit: TencentLog,
    pub event_persistence: TencentLog,
    pub log_agent: TencentLogAgent,
    /// Grants the account's key the `tke:admin` role in the cluster. It cannot be taken back.
    pub acquire_admin_role: Option<bool>,
    pub masters: TencentMachine,
    /// Existing servers that become a dedicated cluster's masters. Needs `erase_master_disks`.
    pub master_server_ids: Vec<String>,
    /// Your consent that `master_server_ids` are reinstalled.
    pub erase_master_disks: Option<bool>,
    /// Deleting the cluster destroys its cloud disks, persistent volumes included.
    pub delete_disks: Option<bool>,
}

/// Flags for the control plane, without their dashes. Flags that others added stay.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct TencentComponentArgs {
    pub api_server: TextMap,
    pub controller_manager: TextMap,
    pub scheduler: TextMap,
}

/// How a managed cluster issues service account tokens.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct TencentServiceAccounts {
    /// The URL in each token's `iss` claim.
    pub issuer: Option<String>,
    /// Where the keys that verify tokens are published.
    pub jwks_uri: Option<String>,
    /// Anyone may read the cluster's OpenID discovery documents.
    pub anonymous_discovery: Option<bool>,
}

/// A stream of records from the cluster to Cloud Log Service.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct TencentLog {
    pub enabled: Option<bool>,
    /// The cloud makes a log set if this is unset.
    pub logset_id: Option<String>,
    /// The cloud makes a topic if this is unset.
    pub topic_id: Option<String>,
}

/// The agent that collects container logs.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct TencentLogAgent {
    pub enabled: Option<bool>,
    /// The kubelet's directory, if the nodes have moved it.
    pub kubelet_root_dir: Option<String>,
}

/// Machine settings that only Tencent has.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct TencentMachine {
    /// Required in a cluster whose `node_name_type` is `hostname`.
    pub host_name: Option<String>,
    /// Installs Tencent's security agent. On unless switched off.
    pub security_agent: Option<bool>,
    /// Installs Tencent's monitoring agent. On unless switched off.
    pub monitoring_agent: Option<bool>,
    /// Prepaid: renewal and its notices in the cloud's spelling, in place of `billing.auto_renew`.
    pub renew_flag: Option<String>,
    /// What cloud-init runs at first boot, as plain text.
    pub user_data: Option<String>,
    /// Where a machine's only data disk is mounted. The disk may be formatted.
    pub data_disk_path: Option<String>,
    /// Where the container runtime keeps its data.
    pub runtime_data_path: Option<String>,
    /// Flags for the kubelet, without their dashes. Tencent must have allowed the account to set them.
    pub kubelet_args: TextMap,
}

/// Pool settings that only Tencent TKE has.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct TencentPool {
    pub machine: TencentMachine,
    /// What the pool's machines are called in the console.
    pub instance_name: Option<String>,
    /// `GENERAL` or `DOCKER_CUSTOMIZE`.
    pub os_edition: Option<String>,
    pub scaling_group: TencentScalingGroup,
}

/// The Auto Scaling group behind a pool.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct TencentScalingGroup {
    /// Unique in the account.
    pub name: Option<String>,
    /// The Tencent Cloud project that its machines belong to.
    pub project_id: Option<u64>,
    /// The pause after a scaling activity.
    pub cooldown: Option<Duration>,
    /// Which machine goes first when the pool shrinks.
    pub termination_policy: Option<String>,
    /// What follows a failed attempt to add machines.
    pub retry_policy: Option<String>,
    /// Whether stopped machines are woken before new ones are bought.
    pub scaling_mode: Option<String>,
    /// Whether subnets are filled in order or evenly.
    pub subnet_policy: Option<String>,
}

/// Node settings that only Tencent TKE has.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct TencentNode {
    pub machine: TencentMachine,
}
