//! Tests through the real boundaries: the built binary, HTTP, PostgreSQL, and the sandbox on loopback.

#[macro_use]
mod support;

mod clouds;
mod contract;
mod fields;
mod reference;
