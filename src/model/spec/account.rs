//! A cloud account.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};
use utoipa::ToSchema;

use super::TextMap;

/// A cloud.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Provider {
    Alibaba,
    Tencent,
    Huawei,
    Otc,
    Ionos,
}

impl Provider {
    pub const ALL: &[Provider] = Provider::VARIANTS;
}

/// One set of credentials for one cloud.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct AccountSpec {
    #[schema(required)]
    pub provider: Option<Provider>,
    /// New credentials replace the old whole, and are tried with one read first.
    #[schema(write_only, inline)]
    pub credentials: Credentials,
    /// Huawei and OTC: the project id of each region that is used.
    pub project_ids: TextMap,
    /// Replaces every host of the cloud, as for the sandbox. Only the instance admin may set it.
    #[schema(max_length = 2000)]
    pub endpoint: Option<String>,
    pub rate_limit: RateLimit,
    /// Huawei: the account is of the international site, whose billing service has a host of its own.
    pub international: Option<bool>,
    /// IONOS: the contract to act under, for users who have several.
    pub contract_number: Option<u32>,
}

/// A key pair (Alibaba, Tencent, Huawei, OTC), or a token or a user name and password (IONOS).
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Credentials {
    pub access_key_id: Option<String>,
    pub secret_access_key: Option<String>,
    /// For temporary keys.
    pub security_token: Option<String>,
    pub token: Option<String>,
    pub username: Option<String>,
    pub password: Option<String>,
}

/// The call budget, shared by all replicas and all accounts with the same key. Each cloud has defaults.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct RateLimit {
    #[schema(minimum = 0.01)]
    pub reads_per_second: Option<f64>,
    #[schema(minimum = 0.01)]
    pub writes_per_second: Option<f64>,
}
