//! Fleetwright: one REST API for managed Kubernetes on five clouds. ARCHITECTURE.md is the map.

pub mod kube;
pub mod model;
pub mod postgres;
pub mod sandbox;
