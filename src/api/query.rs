//! Reads a query string by the parameters that its route declares.

use serde_json::{Map, Value};

use super::route::Route;
use crate::{
    model::{
        errors::{FieldErrors, suggestion},
        json,
        shape::Shape,
    },
    service::{Code, Error, Result},
};

/// An unknown parameter is refused like an unknown field: a misspelt `dry_run` must not write.
pub fn read(route: &Route, query: &str) -> Result<Value> {
    let (mut members, mut errors) = (Map::new(), FieldErrors::default());
    for (name, text) in url::form_urlencoded::parse(query.as_bytes()) {
        let pointer = format!("/{}", json::escape(&name));
        let Some(parameter) = route.query.iter().find(|parameter| parameter.name == name) else {
            let known = route.query.iter().map(|parameter| parameter.name);
            let fix = if route.query.is_empty() {
                "this route takes none".into()
            } else {
                suggestion(&name, known)
            };
            errors.add(pointer, format!("unknown parameter; {fix}"));
            continue;
        };
        let shape = &parameter.shape;
        let typed = serde_json::from_str(&text).ok().filter(|_| !matches!(shape, Shape::Text { .. }));
        let mut value = typed.unwrap_or_else(|| text.into());
        if shape.clean(&mut value, &pointer, &mut errors) && members.insert(name.into(), value).is_some() {
            errors.add(pointer, "is given twice");
        }
    }
    for parameter in
        route.query.iter().filter(|parameter| parameter.required && !members.contains_key(parameter.name))
    {
        errors.add(format!("/{}", parameter.name), "is required");
    }
    let errors = errors.into_vec();
    let Some(first) = errors.first() else { return Ok(members.into()) };
    Err(Error {
        code: Code::Unreadable,
        detail: format!("in the query, {}: {}", &first.pointer[1..], first.message),
        errors,
    })
}
