//! What is particular to each cloud.

mod ionos;
