//! What lives inside a cluster, written once for all clouds.

pub mod compose;
