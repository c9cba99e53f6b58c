//! Node pools and single nodes.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Machine, MaintenanceWindow, TextMap, alibaba, cce, ionos, tencent};
use crate::model::version::Version;

/// A group of alike nodes. Set either `size` or `autoscaling`.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct NodePoolSpec {
    /// A fixed number of nodes.
    pub size: Option<u32>,
    pub autoscaling: Option<Autoscaling>,
    pub machine: Machine,
    pub zones: Vec<String>,
    pub subnet_ids: Vec<String>,
    /// Kubernetes labels for every node. Keys that others added stay.
    pub node_labels: TextMap,
    /// Kubernetes annotations for every node. Keys that others added stay.
    pub node_annotations: TextMap,
    /// Taints that others added stay.
    pub taints: Vec<Taint>,
    /// New nodes join cordoned.
    pub unschedulable: Option<bool>,
    /// The cloud's tags for the machines. Keys that others added stay.
    pub tags: TextMap,
    /// Pins the nodes' version, where the cloud can. Otherwise they follow the cluster's.
    pub version: Option<Version>,
    pub maintenance_window: Option<MaintenanceWindow>,
    /// Its name in the cloud. Defaults to the name, with a suffix for a successor.
    pub cloud_name: Option<String>,
    /// Refuses a delete of the pool or its cluster, where the cloud protects pools too.
    pub deletion_protection: Option<bool>,
    pub alibaba: alibaba::AlibabaPool,
    pub tencent: tencent::TencentPool,
    pub cce: cce::CcePool,
    pub ionos: ionos::IonosPool,
}

/// The pool starts at `min`; from then on its size is the autoscaler's.
#[derive(Clone, Copy, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Autoscaling {
    #[schema(required)]
    pub min: u32,
    #[schema(required, minimum = 1)]
    pub max: u32,
}

/// A Kubernetes taint.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Taint {
    #[schema(required)]
    pub key: String,
    pub value: Option<String>,
    #[schema(required)]
    pub effect: Option<TaintEffect>,
}

/// What a taint does to pods that do not tolerate it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub enum TaintEffect {
    NoSchedule,
    PreferNoSchedule,
    NoExecute,
}

/// One machine: a new one, or with `server_id` an existing server that joins the cluster.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct NodeSpec {
    pub machine: Machine,
    pub zone: Option<String>,
    pub subnet_id: Option<String>,
    pub node_labels: TextMap,
    pub taints: Vec<Taint>,
    /// The node joins cordoned.
    pub unschedulable: Option<bool>,
    /// The cloud's tags for the machine.
    pub tags: TextMap,
    /// Its name in the cloud. Defaults to the name, with a suffix where that must serve as our marker.
    pub cloud_name: Option<String>,
    /// An existing server to attach. Needs `erase_disks`.
    pub server_id: Option<String>,
    /// The name of the node pool that an attached server joins.
    #[schema(format = "name")]
    pub pool: Option<String>,
    /// Your consent that attaching reinstalls the server.
    pub erase_disks: Option<bool>,
    pub alibaba: alibaba::AlibabaNode,
    pub tencent: tencent::TencentNode,
    pub cce: cce::CceNode,
}
