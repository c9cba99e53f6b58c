//! Tests through the real boundaries: the built binary, HTTP, PostgreSQL, and the sandbox on loopback.

#[macro_use]
mod support;

mod access;
mod adoption;
mod api;
mod cli;
mod clouds;
mod contract;
mod faults;
mod fields;
mod history;
#[macro_use]
mod kube;
mod layers;
mod limits;
mod manual;
mod operations;
mod parsers;
mod plans;
mod process;
mod reference;
mod releases;
mod replacement;
mod rollouts;
mod secrets;
