//! Versions are always written in full, and an upgrade crosses one minor at most.

use serde_json::json;

use crate::sandbox::catalog::{self, Version};
use crate::sandbox::http::{Outcome, Reply, Request};
use crate::sandbox::world::World;

pub const DEFAULT: &str = "1.35.3";

pub fn list(world: &mut World, _: &Request) -> Outcome {
    Ok(Reply::ok(json!(world.list(offered()).items)))
}

pub fn get_default(_: &mut World, _: &Request) -> Outcome {
    Ok(Reply::ok(json!(DEFAULT)))
}

pub fn offered() -> Vec<String> {
    matching(|_| true)
}

pub fn cluster_upgrades(running: &str) -> Vec<String> {
    let running = parse(running);
    matching(|version| version > running && version.minor <= running.minor + 1)
}

/// A pool may trail its cluster by two minors, and never lead it.
pub fn viable_for_pools(cluster_version: &str) -> Vec<String> {
    let cluster = parse(cluster_version);
    let mut viable = matching(|version| version < cluster && version.minor + 2 >= cluster.minor);
    viable.push(cluster_version.to_owned());
    viable
}

pub fn pool_upgrades(running: &str, cluster_version: &str) -> Vec<String> {
    let running = parse(running);
    let mut upgrades = viable_for_pools(cluster_version);
    upgrades.retain(|version| parse(version) > running && parse(version).minor <= running.minor + 1);
    upgrades
}

fn parse(text: &str) -> Version {
    Version::parse(text).unwrap_or_default()
}

fn matching(wanted: impl Fn(Version) -> bool) -> Vec<String> {
    catalog::versions().filter(|version| wanted(*version)).map(|version| version.to_string()).collect()
}
