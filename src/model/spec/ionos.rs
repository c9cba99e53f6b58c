//! Settings that only IONOS has.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::model::formats::Cidr;

/// Cluster settings that only IONOS has.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct IonosCluster {
    /// Nodes get no public address, and reach out through `nat_gateway_ip`.
    pub private_nodes: Option<bool>,
    /// An address reserved in the cluster's region.
    #[schema(format = "ip")]
    pub nat_gateway_ip: Option<String>,
    /// The private nodes' addresses: an IPv4 /16.
    pub node_subnet: Option<Cidr>,
    /// An existing Object Storage bucket for the API server's audit log.
    pub audit_bucket: Option<String>,
}

/// Pool settings that only IONOS has.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct IonosPool {
    /// An existing virtual data center in the cluster's region.
    pub datacenter_id: Option<String>,
    /// `DedicatedCore` or `VCPU`.
    pub server_type: Option<String>,
    /// Such as `INTEL_ICELAKE`.
    pub cpu_family: Option<String>,
    /// Private LANs of the data center that the nodes join.
    pub lans: Vec<IonosLan>,
    /// Reserved addresses for the nodes: one more than the most nodes, as a spare for rebuilds.
    pub public_ips: Vec<String>,
}

/// A private LAN that a pool's nodes join.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct IonosLan {
    #[schema(required)]
    pub id: u32,
    /// On unless switched off.
    pub dhcp: Option<bool>,
    pub routes: Vec<IonosRoute>,
}

/// A static route on a LAN.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct IonosRoute {
    #[schema(required)]
    pub network: Option<Cidr>,
    #[schema(required, format = "ip")]
    pub gateway_ip: String,
}
