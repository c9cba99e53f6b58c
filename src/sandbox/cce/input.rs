//! Reads and checks the parts of a request, and finds the objects that it names.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use serde_json::Value;

use super::errors::{self, ensure, invalid};
use super::{Operator, cluster_reads};
use crate::sandbox::emulator::Kind;
use crate::sandbox::http::{Error, Request};
use crate::sandbox::objects::{Cluster, Labels, Node, Pool, from_pairs};
use crate::sandbox::rules::{self, Rule};
use crate::sandbox::shapes::Shapes;
use crate::sandbox::world::World;

/// One port serves every host, so this header stands for a cluster's own.
pub const CLUSTER_HOST: &str = "x-cluster-id";

pub const UUID: Rule = Rule::Text("a UUID", is_uuid);

static SHAPES: LazyLock<Shapes> = LazyLock::new(|| Shapes::parse(include_str!("requests.shapes")));

pub fn is_uuid(text: &str) -> bool {
    text.parse::<uuid::fmt::Hyphenated>().is_ok()
}

pub fn body<'r>(request: &'r Request, shape: &'static str) -> Result<&'r Value, Error> {
    SHAPES.check(shape, &request.json).map_err(|mismatch| invalid(mismatch.to_string()))?;
    Ok(&request.json)
}

/// A body that must also name its kind.
pub fn document<'r>(request: &'r Request, shape: &'static str, kind: &str) -> Result<&'r Value, Error> {
    let body = body(request, shape)?;
    ensure(body["kind"] == kind && body["apiVersion"] == "v3", &format!("The body must be a v3 {kind}."))?;
    Ok(body)
}

pub fn obey(body: &Value, rules: &[(&str, Rule)]) -> Result<(), Error> {
    rules::check(body, rules).map_err(invalid)
}

pub fn check_name(name: &str, length: RangeInclusive<usize>) -> Result<(), Error> {
    let is_allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-');
    let has_good_ends = name.starts_with(|first: char| first.is_ascii_lowercase()) && !name.ends_with('-');
    let fits = length.contains(&name.len()) && name.bytes().all(is_allowed) && has_good_ends;
    let (min, max) = length.into_inner();
    ensure(
        fits,
        &format!("The name must be {min} to {max} of a-z, 0-9 and -, with a letter first and no - last."),
    )
}

pub fn tags(operator: Operator, list: &Value) -> Result<Labels, Error> {
    let tags = from_pairs(list, "key", "value");
    let (key_length, value_length) = operator.pick((128, 255), (36, 43));
    let signs = operator.pick("-_@ .:/=+", "-_@");
    let fits = |text: &str, length| {
        text.chars().count() <= length
            && text.chars().all(|letter| letter.is_alphanumeric() || signs.contains(letter))
    };
    for (key, value) in &tags {
        let is_reserved = key.is_empty() || key.starts_with("CCE-") || key.starts_with("_sys_");
        let is_valid = !is_reserved && fits(key, key_length) && fits(value, value_length);
        ensure(is_valid, &format!("The tag {key} is reserved, too long or has a forbidden character."))?;
    }
    Ok(tags)
}

/// The region of the project that both the header and the path must name.
pub fn region(world: &World, request: &Request) -> Result<&'static str, Error> {
    let project = request.header("x-project-id");
    let agrees = ["", project].contains(&request.param("project"));
    let found = Operator::of(world).projects().iter().find(|(_, id)| agrees && id == project);
    found.map(|(region, _)| *region).ok_or_else(|| errors::denied("the project is not the account's"))
}

pub fn cluster_by_id<'w>(world: &'w World, request: &Request, id: &str) -> Result<&'w Cluster, Error> {
    let region = region(world, request)?;
    let cluster = world.clusters.get(id).filter(|cluster| cluster.region == region);
    cluster.ok_or_else(|| errors::not_found(Kind::Cluster))
}

pub fn cluster<'w>(world: &'w World, request: &Request) -> Result<&'w Cluster, Error> {
    cluster_by_id(world, request, request.param("cluster"))
}

pub fn cluster_mut<'w>(world: &'w mut World, request: &Request) -> Result<&'w mut Cluster, Error> {
    cluster(world, request)?;
    world.clusters.get_mut(request.param("cluster")).ok_or_else(|| errors::not_found(Kind::Cluster))
}

/// The cluster, if it is available. Nodes may be coming or going.
pub fn usable(cluster: &Cluster) -> Result<&Cluster, Error> {
    if cluster.state == "Available" { Ok(cluster) } else { Err(errors::locked(cluster.state)) }
}

pub fn usable_cluster<'w>(world: &'w World, request: &Request) -> Result<&'w Cluster, Error> {
    usable(cluster(world, request)?)
}

/// The cluster, if nothing at all is going on in it.
pub fn idle_cluster<'w>(world: &'w World, request: &Request) -> Result<&'w Cluster, Error> {
    let cluster = cluster(world, request)?;
    match cluster_reads::phase(cluster) {
        "Available" => Ok(cluster),
        phase => Err(errors::locked(phase)),
    }
}

pub fn pool<'c>(cluster: &'c Cluster, request: &Request) -> Result<&'c Pool, Error> {
    cluster.pools.get(request.param("pool")).ok_or_else(|| errors::not_found(Kind::Pool))
}

pub fn node<'c>(cluster: &'c Cluster, id: &str) -> Result<&'c Node, Error> {
    cluster.nodes.get(id).ok_or_else(|| errors::not_found(Kind::Node))
}
