//! A Kubernetes cluster.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Machine, TextMap, alibaba, cce, ionos, tencent};
use crate::model::{
    formats::{Cidr, Duration},
    version::Version,
};

/// A cluster's settings. A field left unset is the cloud's, and is not compared.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct ClusterSpec {
    /// The name of an account in this project.
    #[schema(required, format = "name")]
    pub account: String,
    /// In the cloud's spelling, such as `cn-hangzhou` or `de/fra`.
    #[schema(required)]
    pub region: String,
    pub version: Option<Version>,
    /// `managed` (the default), `dedicated` (you run the masters) or `serverless`.
    pub r#type: Option<String>,
    /// The control plane's size or service level, in the cloud's spelling.
    pub tier: Option<String>,
    /// Its name in the cloud. Defaults to the name, with a suffix where that must serve as our marker.
    pub cloud_name: Option<String>,
    pub description: Option<String>,
    pub network: Network,
    pub endpoint: Endpoint,
    pub control_plane: ControlPlane,
    pub autoscaler: Autoscaler,
    pub maintenance_window: Option<MaintenanceWindow>,
    /// Stops the control plane, and its bill.
    pub hibernated: Option<bool>,
    /// Refuses a delete. Fleetwright enforces it on every cloud, and sets the cloud's own where there is one.
    pub deletion_protection: Option<bool>,
    /// The cloud's resource tags. Keys that others added stay.
    pub tags: TextMap,
    pub alibaba: alibaba::AlibabaCluster,
    pub tencent: tencent::TencentCluster,
    pub cce: cce::CceCluster,
    pub ionos: ionos::IonosCluster,
}

/// The networks of a cluster.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Network {
    pub vpc_id: Option<String>,
    /// The control plane's subnets.
    pub subnet_ids: Vec<String>,
    /// The pod network, in the cloud's spelling.
    pub mode: Option<String>,
    /// Pod addresses, for overlay and routed modes.
    pub pod_cidrs: Vec<Cidr>,
    /// Pod subnets, for modes that give pods addresses of the VPC.
    pub pod_subnet_ids: Vec<String>,
    pub service_cidr: Option<Cidr>,
    /// kube-proxy's mode.
    pub proxy_mode: Option<String>,
    /// The nodes' default security group.
    pub security_group_id: Option<String>,
}

/// How the Kubernetes API is reached.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Endpoint {
    /// From the internet.
    pub public: Option<bool>,
    /// From inside the VPC.
    pub private: Option<bool>,
    /// Who may connect. An empty list lets everyone.
    pub allowed_cidrs: Vec<Cidr>,
    /// Guards the public endpoint.
    pub security_group_id: Option<String>,
    /// Holds the private endpoint.
    pub subnet_id: Option<String>,
    /// An elastic IP of yours, for the public endpoint.
    pub eip_id: Option<String>,
}

/// The masters, where the cloud lets you choose them.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct ControlPlane {
    pub size: Option<u32>,
    pub zones: Vec<String>,
    pub machine: Machine,
}

/// Tuning for the cluster's autoscaler.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Autoscaler {
    /// Whether nodes are removed at all.
    pub scale_down: Option<bool>,
    /// How long after adding a node none is removed.
    pub scale_down_delay: Option<Duration>,
    /// How long a node must be idle before it is removed.
    pub scale_down_unneeded_time: Option<Duration>,
    /// Below this share of its resources in use, a node is idle.
    #[schema(maximum = 100)]
    pub utilization_percent: Option<u32>,
    /// The same, for nodes with a GPU.
    #[schema(maximum = 100)]
    pub gpu_utilization_percent: Option<u32>,
    /// How it picks the pool to grow.
    pub expander: Option<String>,
    /// The most empty nodes removed at once.
    pub max_concurrent_scale_down: Option<u32>,
    pub scan_interval: Option<Duration>,
    pub ignore_daemon_sets_utilization: Option<bool>,
    pub skip_nodes_with_local_storage: Option<bool>,
    pub skip_nodes_with_system_pods: Option<bool>,
}

/// When the cloud may do its own maintenance.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct MaintenanceWindow {
    #[schema(required)]
    pub days: Vec<Weekday>,
    /// The start, in UTC.
    #[schema(required, format = "time-of-day", example = "03:30")]
    pub time: String,
    pub duration: Option<Duration>,
}

/// A day of the week.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Weekday {
    Monday,
    Tuesday,
    Wednesday,
    Thursday,
    Friday,
    Saturday,
    Sunday,
}
