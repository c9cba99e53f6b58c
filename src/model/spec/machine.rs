//! One machine type for pools, nodes and dedicated masters.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// What a machine is made of.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Machine {
    /// The cloud's instance type.
    pub r#type: Option<String>,
    /// On a cloud without instance types.
    pub cores: Option<u32>,
    /// On a cloud without instance types.
    pub memory_gib: Option<u32>,
    /// Tried in order when `type` is out of stock.
    pub fallback_types: Vec<String>,
    /// The operating system, in the cloud's spelling.
    pub os: Option<String>,
    /// A custom image.
    pub image_id: Option<String>,
    pub system_disk: Disk,
    pub data_disks: Vec<Disk>,
    pub login: Login,
    pub billing: Billing,
    pub public_ip: PublicIp,
    pub security_group_ids: Vec<String>,
    /// The cloud role or agency that the machine acts as.
    pub role: Option<String>,
    pub placement_group_id: Option<String>,
    pub max_pods: Option<u32>,
    /// The container runtime.
    pub runtime: Option<String>,
    /// A script that runs before the node joins, as plain text.
    pub pre_install: Option<String>,
    /// A script that runs after the node joins, as plain text.
    pub post_install: Option<String>,
}

/// A disk of a machine.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Disk {
    /// In the cloud's spelling.
    pub r#type: Option<String>,
    pub size_gib: Option<u32>,
    pub encrypted: Option<bool>,
    pub kms_key_id: Option<String>,
    /// The snapshot that it starts from.
    pub snapshot_id: Option<String>,
    /// Operations a second, for types that are bought by them.
    pub iops: Option<u32>,
    /// Throughput bought on top of its type's, in MB/s.
    pub throughput_mbps: Option<u32>,
    /// Whether it is deleted along with its machine.
    pub delete_with_machine: Option<bool>,
    pub mount: Mount,
    pub cce: super::cce::CceDisk,
}

/// Where a data disk is mounted. Mounting formats it.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Mount {
    pub path: Option<String>,
    pub file_system: Option<String>,
    /// On an attached server: the device or partition that holds the disk.
    pub device: Option<String>,
}

/// How to log in to a machine: one of the two.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Login {
    /// The name or id of a key pair in the cloud.
    pub key_pair: Option<String>,
    /// As plain text; it is hashed where the cloud wants that.
    #[schema(write_only)]
    pub password: Option<String>,
}

/// How something is paid for.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Billing {
    pub mode: Option<BillingMode>,
    /// Prepaid: the term.
    pub period_months: Option<u32>,
    /// Prepaid: whether the term renews by itself.
    pub auto_renew: Option<bool>,
    /// Prepaid: the term of each renewal.
    pub renewal_months: Option<u32>,
    /// Spot: the highest price for an hour, in the account's currency.
    #[schema(minimum = 0)]
    pub max_price: Option<f64>,
}

/// `on_demand` (the default), `prepaid` or `spot`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum BillingMode {
    OnDemand,
    Prepaid,
    Spot,
}

/// A machine's public address: a new one with some bandwidth, or one of yours.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct PublicIp {
    pub enabled: Option<bool>,
    /// An elastic IP of yours.
    pub id: Option<String>,
    /// The kind of line, in the cloud's spelling.
    pub r#type: Option<String>,
    pub bandwidth_mbps: Option<u32>,
    /// How traffic is charged, in the cloud's spelling.
    pub charge_mode: Option<String>,
    /// A shared bandwidth package to draw on.
    pub bandwidth_package_id: Option<String>,
}
