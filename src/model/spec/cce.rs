//! Settings that only CCE has.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Cluster settings that only CCE has.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct CceCluster {}

/// Pool settings that only CCE has.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct CcePool {}

/// Node settings that only CCE has.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct CceNode {}
