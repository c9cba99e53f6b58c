//! What lives inside a cluster, written once for all clouds.
//!
//! Namespaces, claims and applications have drivers like any other kind. Their calls go to the
//! cluster's own API, through its [`Gateway`] or its cloud's relay.

mod api;
mod application;
mod claim;
pub mod compose;
pub mod drain;
mod gateway;
mod kubeconfig;
mod metadata;
mod namespace;
mod quantity;
mod reply;

pub use self::{
    gateway::{Gateway, Gateways, WRITE_DEADLINE},
    namespace::claims_in,
    reply::{BUDGET_REFUSAL, reply},
};
use crate::{cloud::Driver, model::kind::Kind};

pub fn driver(kind: Kind) -> Option<&'static dyn Driver> {
    match kind {
        Kind::Namespace => Some(&namespace::Namespaces),
        Kind::VolumeClaim => Some(&claim::Claims),
        Kind::Application => Some(&application::Applications),
        _ => None,
    }
}
