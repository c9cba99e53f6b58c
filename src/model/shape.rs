//! Checks JSON against its schema, and reports every bad field where serde would stop at the first.

use std::{
    collections::BTreeMap,
    fmt::{self, Display},
};

use serde_json::{Map, Value};

use super::{
    errors::{FieldErrors, suggestion},
    formats, json,
    yaml::{Content, Node},
};

/// The part of JSON Schema that our types use, with references resolved.
#[derive(Debug)]
pub enum Shape {
    Any,
    Flag,
    Number { whole: bool, min: f64, max: f64 },
    Text { allowed: Vec<String>, format: String, max_length: usize },
    List(Box<Shape>),
    Map(Box<Shape>),
    Object(BTreeMap<String, Member>),
}

#[derive(Debug)]
pub struct Member {
    pub shape: Shape,
    pub required: bool,
    pub secret: bool,
}

/// The most members that a list or map may have.
const MAX_MEMBERS: usize = 1000;
const MAX_TEXT_BYTES: usize = 256 * 1024;

impl Shape {
    pub fn compile(schema: &Value, components: &Map<String, Value>) -> Shape {
        if let Some(name) = super::schema::referenced(schema) {
            return Shape::compile(&components[name], components);
        }
        let nested = |schema| Box::new(Shape::compile(schema, components));
        match schema["type"].as_str() {
            Some("boolean") => Shape::Flag,
            Some(kind @ ("integer" | "number")) => Shape::Number {
                whole: kind == "integer",
                min: schema["minimum"].as_f64().unwrap_or(i32::MIN.into()),
                max: schema["maximum"].as_f64().unwrap_or(i32::MAX.into()),
            },
            Some("string") => Shape::Text {
                allowed: json::list(schema, "/enum")
                    .iter()
                    .filter_map(Value::as_str)
                    .map(Into::into)
                    .collect(),
                format: json::text(schema, "/format").unwrap_or_default().into(),
                max_length: schema["maxLength"].as_u64().map_or(MAX_TEXT_BYTES, |max| max as usize),
            },
            Some("array") => Shape::List(nested(&schema["items"])),
            Some("object") => match schema["properties"].as_object() {
                None => Shape::Map(nested(&schema["additionalProperties"])),
                Some(properties) => {
                    let member = |(name, property): (&String, &Value)| {
                        let required = json::list(schema, "/required").iter().any(|other| other == name);
                        let secret = property["writeOnly"] == true;
                        (
                            name.clone(),
                            Member { shape: Shape::compile(property, components), required, secret },
                        )
                    };
                    Shape::Object(properties.iter().map(member).collect())
                }
            },
            _ => Shape::Any,
        }
    }

    /// The shape of the member `key` of an object or map.
    pub fn member(&self, key: &str) -> Option<&Shape> {
        match self {
            Shape::Object(members) => members.get(key).map(|member| &member.shape),
            Shape::Map(values) => Some(values),
            _ => None,
        }
    }

    /// The dotted paths of all secret fields.
    pub fn secret_paths(&self) -> Vec<String> {
        let Shape::Object(members) = self else { return Vec::new() };
        let paths = |(name, member): (&String, &Member)| match member.secret {
            true => vec![name.clone()],
            false => member.shape.secret_paths().iter().map(|rest| format!("{name}.{rest}")).collect(),
        };
        members.iter().flat_map(paths).collect()
    }

    /// Turns YAML into JSON. Where text is wanted a scalar stays as typed, so `1.30` is not `1.3`.
    pub fn read_yaml(&self, node: &Node) -> Value {
        match (self, &node.value) {
            (Shape::Text { .. }, Content::Plain { text, .. }) => text.as_str().into(),
            (Shape::List(item), Content::List(nodes)) => {
                nodes.iter().map(|node| item.read_yaml(node)).collect()
            }
            (_, Content::Map(entries)) => entries
                .iter()
                .map(|(key, node)| (key.clone(), self.member(key).unwrap_or(&Shape::Any).read_yaml(node)))
                .collect(),
            _ => node.to_json(),
        }
    }

    /// Reports what is wrong with `value` and takes it out, so that later checks can run on the rest.
    /// Returns whether any of `value` is usable. Messages never quote a value: it may be a secret.
    pub fn clean(&self, value: &mut Value, pointer: &str, errors: &mut FieldErrors) -> bool {
        self.clean_at(value, &pointer, errors)
    }

    /// A pointer is written out only for an error.
    fn clean_at(&self, value: &mut Value, pointer: &dyn Display, errors: &mut FieldErrors) -> bool {
        let checked = match (self, value) {
            (Shape::Any, value) => free_form(value),
            (Shape::Flag, Value::Bool(_)) => Ok(()),
            (&Shape::Number { whole, min, max }, Value::Number(number)) => match number.as_f64() {
                _ if whole && number.is_f64() => Err("must be a whole number".into()),
                Some(number) if number < min => Err(format!("must be at least {min}")),
                Some(number) if number > max => Err(format!("must be at most {max}")),
                _ => Ok(()),
            },
            (Shape::Text { allowed, format, max_length }, Value::String(text)) => {
                check_text(text, allowed, format, *max_length)
            }
            (Shape::List(item), Value::Array(items)) => few_enough(items.len()).map(|()| {
                let mut indexes = 0..;
                items.retain_mut(|value| {
                    item.clean_at(value, &format_args!("{pointer}/{}", indexes.next().unwrap_or(0)), errors)
                });
            }),
            (Shape::Map(_) | Shape::Object(_), Value::Object(members)) => {
                few_enough(members.len()).map(|()| self.clean_members(members, pointer, errors))
            }
            (Shape::Text { .. }, Value::Number(_) | Value::Bool(_)) => {
                Err("must be text; put it in quotes".into())
            }
            (Shape::Number { .. } | Shape::Flag, Value::String(_)) => {
                Err(format!("must be {}, without quotes", self.noun()))
            }
            (shape, _) => Err(format!("must be {}", shape.noun())),
        };
        checked.map_err(|message| errors.add(pointer.to_string(), message)).is_ok()
    }

    fn clean_members(
        &self,
        members: &mut Map<String, Value>,
        pointer: &dyn Display,
        errors: &mut FieldErrors,
    ) {
        members.retain(|key, value| {
            let pointer = fmt::from_fn(|f| write!(f, "{pointer}/{}", json::escape(key)));
            match (self.member(key), self) {
                (None, Shape::Object(known)) => {
                    errors.add(
                        pointer.to_string(),
                        format!("unknown field; {}", suggestion(key, known.keys().map(String::as_str))),
                    );
                    false
                }
                (Some(_), _) if let Err(rule) = check_key(key) => {
                    errors.add(pointer.to_string(), rule);
                    false
                }
                (Some(_), Shape::Object(_)) if value.is_null() => false,
                (shape, _) => shape.is_some_and(|shape| shape.clean_at(value, &pointer, errors)),
            }
        });
        if let Shape::Object(known) = self {
            for (name, _) in
                known.iter().filter(|(name, member)| member.required && !members.contains_key(*name))
            {
                errors.add(format!("{pointer}/{name}"), "is required");
            }
        }
    }

    /// What a value of this shape is called.
    pub fn noun(&self) -> &'static str {
        match self {
            Shape::Any => "any value",
            Shape::Flag => "true or false",
            Shape::Number { whole: true, .. } => "a whole number",
            Shape::Number { .. } => "a number",
            Shape::Text { .. } => "text",
            Shape::List(_) => "a list",
            Shape::Map(_) | Shape::Object(_) => "an object",
        }
    }
}

fn check_text(text: &str, allowed: &[String], format: &str, max_length: usize) -> Result<(), String> {
    if text.len() > max_length {
        return Err(format!("must be at most {max_length} bytes long"));
    }
    if text.contains('\0') {
        return Err("must not contain a NUL character".into());
    }
    if !allowed.is_empty() && !allowed.iter().any(|word| word == text) {
        return Err(format!("unknown value; {}", suggestion(text, allowed.iter().map(String::as_str))));
    }
    Ok(formats::check(format, text)?)
}

fn check_key(key: &str) -> Result<(), String> {
    if key.is_empty() || key.contains('\0') {
        return Err("a key must not be empty or contain a NUL character".into());
    }
    // serde_json reads the text under such a key as JSON, in place of the whole map.
    if key.starts_with("$serde_json::") {
        return Err("a key must not start with `$serde_json::`".into());
    }
    Ok(())
}

fn few_enough(count: usize) -> Result<(), String> {
    if count > MAX_MEMBERS { Err(format!("must have at most {MAX_MEMBERS} members")) } else { Ok(()) }
}

fn free_form(value: &Value) -> Result<(), String> {
    match value {
        Value::String(text) => check_text(text, &[], "", MAX_TEXT_BYTES),
        Value::Array(items) => items.iter().try_for_each(free_form),
        Value::Object(members) => members.iter().try_for_each(|(key, value)| {
            if key.is_empty() { Ok(()) } else { check_key(key) }.and(free_form(value))
        }),
        _ => Ok(()),
    }
}
