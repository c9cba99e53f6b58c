//! Reads and checks the parts of a request, and finds the objects that its path names.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use serde_json::Value;

use super::errors::{self, invalid, missing};
use crate::sandbox::emulator::Kind;
use crate::sandbox::http::{Error, Request};
use crate::sandbox::objects::{Cluster, Pool};
use crate::sandbox::rules::{self, Rule};
use crate::sandbox::shapes::{Flaw, Shapes};
use crate::sandbox::world::World;

static SHAPES: LazyLock<Shapes> = LazyLock::new(|| Shapes::parse(include_str!("requests.shapes")));

pub const NAME: Rule = Rule::Text("1 to 63 letters, digits or hyphens, with no hyphen first", |text| {
    let allowed = text.chars().all(|letter| letter.is_alphanumeric() || letter == '-');
    allowed && (1..=63).contains(&text.chars().count()) && !text.starts_with('-')
});
pub const PASSWORD: Rule =
    Rule::Text("8 to 30 characters of three classes", |text| rules::is_strong_password(text, 8..=30));
pub const VSWITCH: Rule = Rule::Text("a vSwitch id", |text| text.starts_with("vsw-"));
pub const SECURITY_GROUP: Rule = Rule::Text("a security group id", |text| text.starts_with("sg-"));
pub const INSTANCE_TYPE: Rule = Rule::Text("an ECS instance type", |text| text.starts_with("ecs."));
pub const CHARGE_TYPE: Rule = Rule::OneOf(&["PostPaid", "PrePaid"]);
pub const DISK: Rule =
    Rule::OneOf(&["cloud", "cloud_efficiency", "cloud_ssd", "cloud_essd", "cloud_auto", "cloud_essd_entry"]);

pub fn body<'r>(request: &'r Request, shape: &'static str) -> Result<&'r Value, Error> {
    check_shape(&request.json, shape)?;
    Ok(&request.json)
}

fn check_shape(value: &Value, shape: &'static str) -> Result<(), Error> {
    SHAPES.check(shape, value).map_err(|mismatch| match mismatch.flaw {
        Flaw::Missing => missing(&mismatch.path),
        Flaw::Unknown => invalid(mismatch.to_string()),
        Flaw::WrongType(_) => Error::new(400, "InvalidParameter.Format", mismatch.to_string()),
    })
}

pub fn obey(body: &Value, rules: &[(&str, Rule)]) -> Result<(), Error> {
    rules::check(body, rules).map_err(invalid)
}

pub fn required(request: &Request, name: &str) -> Result<String, Error> {
    request.query(name).ok_or_else(|| missing(name))
}

/// Python's SDK sends `True`, and Go's `true`.
pub fn flag(request: &Request, name: &str) -> Result<bool, Error> {
    let Some(text) = request.query(name) else { return Ok(false) };
    text.to_lowercase().parse().map_err(|_| invalid(format!("The parameter `{name}` must be true or false.")))
}

pub fn number(request: &Request, name: &str, range: RangeInclusive<usize>) -> Result<Option<usize>, Error> {
    let Some(text) = request.query(name) else { return Ok(None) };
    let number = text.parse().ok().filter(|number| range.contains(number));
    number.map(Some).ok_or_else(|| invalid(format!("The parameter `{name}` is out of range.")))
}

/// A list in a query is one parameter that holds JSON. Null if it is absent.
pub fn list(request: &Request, name: &str, shape: &'static str) -> Result<Value, Error> {
    let Some(text) = request.query(name) else { return Ok(Value::Null) };
    let list =
        serde_json::from_str(&text).map_err(|_| invalid(format!("The parameter `{name}` must be JSON.")))?;
    check_shape(&list, shape)?;
    Ok(list)
}

/// Whether a list's filter is absent or equals `value`.
pub fn passes(filter: &Option<String>, value: &str) -> bool {
    filter.as_ref().is_none_or(|wanted| wanted == value)
}

/// The page that a request asks for, and the `page_info` that goes with it.
pub fn page<T>(
    world: &World,
    request: &Request,
    [number_name, size_name]: [&str; 2],
    all: impl IntoIterator<Item = T>,
) -> Result<(Vec<T>, Value), Error> {
    let index = number(request, number_name, 1..=1_000_000)?.unwrap_or(1);
    let size = number(request, size_name, 1..=100)?.unwrap_or(10);
    let page = world.page(all, (index - 1) * size, size);
    Ok((page.items, serde_json::json!({"page_number": index, "page_size": size, "total_count": page.total})))
}

pub fn cluster<'w>(world: &'w World, request: &Request) -> Result<&'w Cluster, Error> {
    world.clusters.get(request.param("cluster")).ok_or_else(|| errors::not_found(Kind::Cluster))
}

pub fn cluster_mut<'w>(world: &'w mut World, request: &Request) -> Result<&'w mut Cluster, Error> {
    world.clusters.get_mut(request.param("cluster")).ok_or_else(|| errors::not_found(Kind::Cluster))
}

/// The cluster, if it can take a change now.
pub fn idle_cluster<'w>(world: &'w World, request: &Request) -> Result<&'w Cluster, Error> {
    let cluster = cluster(world, request)?;
    if cluster.state == "running" { Ok(cluster) } else { Err(errors::busy(cluster.state)) }
}

/// The pool and its cluster, if they can take a change now.
pub fn idle_pool<'w>(world: &'w World, request: &Request) -> Result<(&'w Cluster, &'w Pool), Error> {
    let cluster = cluster(world, request)?;
    errors::ensure(
        cluster.wire["default_pool"] != request.param("pool"),
        "The default pool cannot be changed.",
    )?;
    let pool = cluster.pools.get(request.param("pool")).ok_or_else(|| errors::not_found(Kind::Pool))?;
    if !["active", "failed", "delete_failed"].contains(&pool.state) {
        return Err(errors::pool_busy(pool.state));
    }
    Ok((idle_cluster(world, request)?, pool))
}
