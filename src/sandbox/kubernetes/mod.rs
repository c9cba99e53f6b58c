//! Each cluster's small Kubernetes API.
//!
//! A request comes in through the [`gateway`], is carried out by [`api`] on the cluster's [`Store`], and
//! the [`controllers`] catch up whenever the cluster is looked at. Refusals have a real API
//! server's codes and reasons.

mod admission;
mod api;
mod controllers;
mod eviction;
mod failure;
pub(super) mod gateway;
mod ownership;
mod resources;
mod selector;
pub(super) mod stand_in;
mod store;
mod target;
#[cfg(test)]
mod tests;

pub use store::Store;
