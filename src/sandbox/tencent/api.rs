//! What all actions have in common: errors, ids, paging, filters and encodings.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::sandbox::http::{Error, Fields, Outcome, Reply, Request};
use crate::sandbox::ids;
use crate::sandbox::rules::{self, Rule};
use crate::sandbox::world::{Page, World};

pub fn reply(fields: Value) -> Outcome {
    Ok(Reply::ok(fields))
}

pub fn done() -> Outcome {
    reply(json!({}))
}

pub fn error(code: &str, message: impl Into<String>) -> Error {
    Error::new(200, code, message)
}

pub fn invalid(message: impl Into<String>) -> Error {
    error("InvalidParameter.Param", message)
}

pub fn require(holds: bool, message: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(invalid(message)) }
}

/// Passes if the field is absent.
pub fn one_of(object: &Value, field: &str, allowed: &'static [&'static str]) -> Result<(), Error> {
    rules::check(object, &[(field, Rule::OneOf(allowed))]).map_err(invalid)
}

/// Passes if the field is absent.
pub fn within(object: &Value, field: &str, min: i64, max: i64) -> Result<(), Error> {
    rules::check(object, &[(field, Rule::Between(min, max))]).map_err(invalid)
}

/// A number that [`within`] has passed.
pub fn count(value: &Value) -> Option<u32> {
    value.as_u64().and_then(|number| number.try_into().ok())
}

pub fn region(request: &Request) -> &str {
    request.header("x-tc-region")
}

pub fn new_id(prefix: &str) -> String {
    format!("{prefix}-{}", ids::alphanumeric(8))
}

pub fn is_id(text: &str, prefix: &str) -> bool {
    let is_suffix = |suffix: &str| !suffix.is_empty() && suffix.chars().all(|c| c.is_ascii_alphanumeric());
    text.split_once('-').is_some_and(|(start, suffix)| start == prefix && is_suffix(suffix))
}

/// Checks a field that holds one id or a list of them. Passes if it is absent.
pub fn check_ids(object: &Value, field: &str, prefix: &str) -> Result<(), Error> {
    let mut ids = object[field].items().iter().map(Value::text).chain(object[field].as_str());
    require(ids.all(|id| is_id(id, prefix)), &format!("{field} must read like {prefix}-xxxxxxxx."))
}

/// JSON inside a string, whose shape has been checked.
pub fn inner_json(text: &Value) -> Value {
    serde_json::from_str(text.text()).unwrap_or_default()
}

/// The text in a base64 field. Empty if the field is absent.
pub fn decode(object: &Value, field: &str) -> Result<String, Error> {
    let bytes = BASE64_STANDARD.decode(object[field].text()).ok();
    bytes
        .and_then(|bytes| String::from_utf8(bytes).ok())
        .ok_or_else(|| invalid(format!("{field} must be base64.")))
}

/// Copies those of the named fields that are present.
pub fn copy(to: &mut Value, from: &Value, fields: &[&str]) {
    for field in fields.iter().filter(|field| !from[**field].is_null()) {
        to[*field] = from[*field].clone();
    }
}

/// `defaults`, with whatever `given` has for the same fields.
pub fn defaulted(given: &Value, mut defaults: Value) -> Value {
    for (field, value) in defaults.as_object_mut().into_iter().flatten() {
        *value = given[field].or(value.take());
    }
    defaults
}

/// An empty list often arrives as null.
pub fn nullable(list: Value) -> Value {
    if list.items().is_empty() { Value::Null } else { list }
}

pub fn page<T>(world: &World, request: &Request, all: impl IntoIterator<Item = T>) -> Result<Page<T>, Error> {
    within(&request.json, "Limit", 0, 100)?;
    within(&request.json, "Offset", 0, i64::from(u32::MAX))?;
    let number = |field: &str, default| count(&request.json[field]).unwrap_or(default) as usize;
    Ok(world.page(all, number("Offset", 0), number("Limit", 20)))
}

/// Answers with a page's items under `name`, and their total.
pub fn listing<T>(name: &str, page: Page<T>, show: impl Fn(T) -> Value) -> Outcome {
    reply(json!({"TotalCount": page.total, name: page.items.into_iter().map(show).collect::<Value>()}))
}

pub struct Filters<'r>(&'r [Value]);

impl<'r> Filters<'r> {
    /// A known name that ends in `:` is a prefix.
    pub fn of(request: &'r Request, known: &[&str]) -> Result<Filters<'r>, Error> {
        let filters = request.json["Filters"].items();
        for name in filters.iter().map(|filter| filter["Name"].text()) {
            let is_known = |known: &&str| name == *known || known.ends_with(':') && name.starts_with(known);
            require(known.iter().any(is_known), &format!("The filter {name} is not supported."))?;
        }
        Ok(Filters(filters))
    }

    /// Whether each filter has a value that `matches`, which is given the filter's name and that value.
    pub fn pass(&self, matches: impl Fn(&str, &str) -> bool) -> bool {
        self.0.iter().all(|filter| {
            filter["Values"].items().iter().any(|value| matches(filter["Name"].text(), value.text()))
        })
    }
}
