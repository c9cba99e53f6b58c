//! Each cluster's small Kubernetes API.
//!
//! A request comes in through the [`gateway`], is carried out by [`api`] on the cluster's [`Store`], and
//! the [`controllers`] catch up whenever the cluster is looked at. Where a real API server has words
//! for a refusal, these are its words.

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

pub use store::Store;
