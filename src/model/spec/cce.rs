//! Settings that only CCE has, on Huawei Cloud and on Open Telekom Cloud.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Billing, BillingMode, TextMap};
use crate::model::formats::{Cidr, Duration};

/// Cluster settings that only CCE has.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct CceCluster {
    /// The masters' hardware: `VirtualMachine` (x86) or `ARM64`.
    pub master_type: Option<String>,
    /// Lets CCE spread three masters over zones of its choice.
    pub multi_az: Option<bool>,
    /// Gives pods and services IPv6 addresses too.
    pub ipv6: Option<bool>,
    /// OTC: the range of the pod subnet, in the network mode `eni`.
    pub pod_subnet_cidr: Option<Cidr>,
    /// Further names and addresses for the API server's certificate.
    pub certificate_sans: Vec<String>,
    /// `rbac` or `authenticating_proxy`.
    pub authentication_mode: Option<String>,
    pub authenticating_proxy: CceAuthenticatingProxy,
    /// The enterprise project that it is accounted to.
    pub enterprise_project_id: Option<String>,
    pub billing: CceBilling,
    pub cleanup: CceCleanup,
}

/// How the control plane is paid for.
#[derive(Clone, Copy, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct CceBilling {
    pub mode: Option<BillingMode>,
    /// Prepaid: the term.
    pub period_months: Option<u32>,
    /// Prepaid: whether the term renews by itself.
    pub auto_renew: Option<bool>,
}

impl From<CceBilling> for Billing {
    fn from(CceBilling { mode, period_months, auto_renew }: CceBilling) -> Billing {
        Billing { mode, period_months, auto_renew, ..Billing::default() }
    }
}

/// The certificates of a proxy that authenticates users, each as PEM text.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct CceAuthenticatingProxy {
    /// The authority that signed the proxy's certificate.
    pub ca: Option<String>,
    /// A client certificate of that authority.
    pub cert: Option<String>,
    /// The certificate's key, without a passphrase.
    #[schema(write_only)]
    pub private_key: Option<String>,
}

/// What goes with a deleted cluster. Each is `delete`, `try` (a failure is ignored) or `keep`.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct CceCleanup {
    /// The EVS disks of its volumes. Kept by default.
    pub disks: Option<String>,
    /// The SFS shares of its volumes. Kept by default.
    pub shares: Option<String>,
    /// The SFS Turbo shares of its volumes. Kept by default.
    pub turbo_shares: Option<String>,
    /// The OBS buckets of its volumes. Kept by default.
    pub buckets: Option<String>,
    /// Its pods' network interfaces. Deleted by default.
    pub network_interfaces: Option<String>,
    /// The load balancers that its services made. Deleted by default.
    pub load_balancers: Option<String>,
}

/// Pool settings that only CCE has.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct CcePool {
    /// `vm`, or bare metal: `ElasticBMS` or `pm`.
    pub server_type: Option<String>,
    /// How long the autoscaler spares a new node, in whole minutes.
    pub scale_down_cooldown: Option<Duration>,
    /// The autoscaler grows the pool with the highest priority first.
    pub priority: Option<u32>,
    /// The pods' security groups, in the network mode `eni`.
    pub pod_security_group_ids: Vec<String>,
    pub storage: Option<CceStorage>,
}

/// Node settings that only CCE has.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct CceNode {
    /// A fixed address in the node's subnet.
    #[schema(format = "ip")]
    pub private_ip: Option<String>,
    pub storage: Option<CceStorage>,
    /// Lets an edit reinstall an attached server, which erases its disks and does not drain it first.
    pub allow_reinstall: Option<bool>,
    /// Huawei: the private key that opens the node now. It serves only to change `machine.login.key_pair`.
    #[schema(write_only)]
    pub private_key: Option<String>,
    /// OTC: a public SSH key for the node.
    pub public_key: Option<String>,
    /// OTC: labels on CCE's own record of the node. Kubernetes does not see them.
    pub labels: TextMap,
    /// OTC: annotations on CCE's own record of the node.
    pub annotations: TextMap,
}

/// Disk settings that only CCE has.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct CceDisk {
    /// Attaches it as a SCSI device, which bare metal needs.
    pub passthrough: Option<bool>,
    /// Further parameters for the disk service.
    pub parameters: TextMap,
}

/// How a node's disks are divided. By default the runtime gets 90% of the first data disk.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct CceStorage {
    /// Each disk goes to the first selector that it matches.
    pub selectors: Vec<CceDiskSelector>,
    pub groups: Vec<CceVolumeGroup>,
}

/// Picks disks of a node.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct CceDiskSelector {
    #[schema(required)]
    pub name: String,
    /// `evs` (the default), `local` or `system`.
    pub source: Option<String>,
    /// Only disks of this type.
    pub disk_type: Option<String>,
    /// Only disks of this size.
    pub size_gib: Option<u32>,
    /// Only disks that are, or are not, encrypted.
    pub encrypted: Option<bool>,
    /// Only disks that are encrypted with this key.
    pub kms_key_id: Option<String>,
    /// How many disks. All that match by default.
    pub count: Option<u32>,
}

/// An LVM volume group.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct CceVolumeGroup {
    /// `vgpaas` for the managed group.
    #[schema(required)]
    pub name: String,
    /// It holds Kubernetes and the runtime. True of exactly one group.
    pub managed: Option<bool>,
    /// The names of the selectors that give it its disks.
    pub selectors: Vec<String>,
    pub spaces: Vec<CceVolume>,
}

/// A logical volume.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct CceVolume {
    /// `kubernetes`, `runtime`, `share` (both in one) or `user`.
    #[schema(required)]
    pub name: String,
    /// Its share of the group.
    #[schema(required)]
    pub percent: u32,
    /// `linear` or `striped`, for any space but `runtime`.
    pub layout: Option<String>,
    /// `linear` or `striped`, for the space `runtime`.
    pub runtime_layout: Option<String>,
    /// Where a `user` space is mounted.
    pub path: Option<String>,
}
