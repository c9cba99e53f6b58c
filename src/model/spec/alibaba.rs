//! Settings that only Alibaba ACK has.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Cluster settings that only Alibaba ACK has.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct AlibabaCluster {}

/// Pool settings that only Alibaba ACK has.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct AlibabaPool {}

/// Node settings that only Alibaba ACK has.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct AlibabaNode {}
