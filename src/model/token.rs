//! API tokens and their roles.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};
use utoipa::ToSchema;

use super::formats::Duration;

/// `viewer` reads; `editor` also writes and fetches kubeconfigs; `admin` also manages accounts and tokens.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema, Display, EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    Viewer,
    Editor,
    Admin,
}

/// Asks for a token. With neither expiry it lasts until it is deleted.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TokenRequest {
    /// Shown as the author of what the token does.
    #[schema(format = "name", example = "ci")]
    pub name: String,
    pub role: Role,
    pub expires_at: Option<Timestamp>,
    pub expires_in: Option<Duration>,
}

/// A token for one project. Only a hash of its secret is stored.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Token {
    pub name: String,
    pub project: String,
    pub role: Role,
    pub created_at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Timestamp>,
    /// The secret, only in the reply that creates it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token: Option<String>,
}
