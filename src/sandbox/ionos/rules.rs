//! Refusals, and the checks that clusters and pools share.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use crate::sandbox::http::{Error, Fields, Request};
use crate::sandbox::shapes::{Flaw, Shapes};

static SHAPES: LazyLock<Shapes> = LazyLock::new(|| Shapes::parse(include_str!("requests.shapes")));
static NAME: LazyLock<Regex> = LazyLock::new(|| pattern("^[A-Za-z0-9]([A-Za-z0-9._-]{0,61}[A-Za-z0-9])?$"));
static TIME: LazyLock<Regex> =
    LazyLock::new(|| pattern("^([01][0-9]|2[0-3])(:[0-5][0-9]){2}(Z|[+-][0-9]{2}:[0-9]{2})?$"));
const DAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

pub fn not_found() -> Error {
    Error::new(404, "309", "Resource does not exist")
}

/// Has the same status and code as a permanent refusal.
pub fn busy(state: &str) -> Error {
    broken_rule(&format!("Operation cannot be executed while the resource is in state {state}."))
}

pub fn broken_rule(message: &str) -> Error {
    Error::new(422, "200", message)
}

pub fn invalid(field: &str, message: &str) -> Error {
    Error::new(422, "100", format!("[(root).properties.{field}] {message}"))
}

pub fn require(holds: bool, field: &str, message: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(invalid(field, message)) }
}

pub fn require_active(state: &str) -> Result<(), Error> {
    if state == "ACTIVE" { Ok(()) } else { Err(busy(state)) }
}

/// Passes if the value is absent.
pub fn one_of(value: &Value, field: &str, allowed: &[&str]) -> Result<(), Error> {
    let message = format!("Attribute must be one of {}.", allowed.join(", "));
    require(value.is_null() || allowed.contains(&value.text()), field, &message)
}

/// The `properties` of a body that has the given shape.
pub fn properties<'r>(request: &'r Request, shape: &'static str) -> Result<&'r Value, Error> {
    if !request.header("content-type").starts_with("application/json") {
        return Err(Error::new(415, "121", "The media type is not supported."));
    }
    if !request.json.is_object() {
        return Err(Error::new(400, "123", "The request body could not be parsed."));
    }
    SHAPES.check(shape, &request.json).map_err(|mismatch| {
        let complaint = match mismatch.flaw {
            Flaw::Unknown => "Attribute is unknown, read-only or immutable.".to_owned(),
            Flaw::Missing => "Attribute is required.".to_owned(),
            Flaw::WrongType(shape) => format!("Attribute must be of type {shape}."),
        };
        Error::new(422, "100", format!("[(root).{}] {complaint}", mismatch.path))
    })?;
    Ok(&request.json["properties"])
}

pub fn name(properties: &Value) -> Result<String, Error> {
    let name = properties["name"].text();
    require(NAME.is_match(name), "name", "Must be at most 63 characters, alphanumeric at both ends.")?;
    Ok(name.to_owned())
}

/// The window as sent, or the one that the cloud picks.
pub fn maintenance_window(properties: &Value) -> Result<Value, Error> {
    let window =
        properties["maintenanceWindow"].or(json!({"dayOfTheWeek": "Wednesday", "time": "02:41:17Z"}));
    one_of(&window["dayOfTheWeek"], "maintenanceWindow.dayOfTheWeek", &DAYS)?;
    require(TIME.is_match(window["time"].text()), "maintenanceWindow.time", "Must read HH:mm:ss.")?;
    Ok(window)
}
