//! Settings that only Tencent TKE has.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Cluster settings that only Tencent TKE has.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct TencentCluster {}

/// Pool settings that only Tencent TKE has.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct TencentPool {}

/// Node settings that only Tencent TKE has.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct TencentNode {}
