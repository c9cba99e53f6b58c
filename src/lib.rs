//! Fleetwright: one REST API for managed Kubernetes on five clouds. ARCHITECTURE.md is the map.

pub mod api;
pub mod cli;
pub mod cloud;
pub mod console;
pub mod kube;
pub mod metrics;
pub mod model;
pub mod plan;
pub mod postgres;
pub mod reconcile;
pub mod sandbox;
pub mod service;
pub mod store;
