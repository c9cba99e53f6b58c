//! Checks a JSON body for unknown, missing and mistyped fields.
//!
//! A cloud lists its request types in a text file, one to a paragraph of words:
//!
//! ```text
//! # A comment.
//! CreatePool: Name* Size:int Tags:[Tag]
//!     Template:json<Machine>
//! Tag: Key* Value
//! ```
//!
//! `*` marks a required field. A field is a string unless it names a type: `int`, `num`, `bool`, `map`
//! (of strings), `any`, a list such as `[string]`, `json<T>` for JSON inside a string, or another entry.

use std::collections::HashMap;
use std::fmt;

use serde_json::Value;

pub struct Shapes(HashMap<&'static str, Vec<Field>>);

struct Field {
    name: &'static str,
    shape: &'static str,
    required: bool,
}

/// The first thing that is wrong with a body. `path` reads like `Tags.0.Key`.
#[derive(Debug, PartialEq, Eq)]
pub struct Mismatch {
    pub path: String,
    pub flaw: Flaw,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Flaw {
    Unknown,
    Missing,
    WrongType(&'static str),
}

impl fmt::Display for Mismatch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.flaw {
            Flaw::Unknown => write!(formatter, "The parameter `{}` is not recognized.", self.path),
            Flaw::Missing => write!(formatter, "The required parameter `{}` is missing.", self.path),
            Flaw::WrongType(shape) => write!(formatter, "The parameter `{}` must be {shape}.", self.path),
        }
    }
}

impl Shapes {
    pub fn parse(text: &'static str) -> Shapes {
        let mut shapes: HashMap<_, Vec<Field>> = HashMap::new();
        let mut current = "";
        for word in text.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace) {
            if let Some(name) = word.strip_suffix(':') {
                current = name;
                shapes.insert(name, Vec::new());
                continue;
            }
            // The last colon, because a field's name may hold one.
            let (name, shape) = word.rsplit_once(':').unwrap_or((word, "string"));
            let field = Field { name: name.trim_end_matches('*'), shape, required: name.ends_with('*') };
            shapes.entry(current).or_default().push(field);
        }
        Shapes(shapes)
    }

    /// A null counts as an absent field.
    pub fn check(&self, shape: &'static str, value: &Value) -> Result<(), Mismatch> {
        let wrong_type = || Mismatch { path: String::new(), flaw: Flaw::WrongType(shape) };
        if let Some(inner) = shape.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            let mut items = value.as_array().ok_or_else(wrong_type)?.iter().enumerate();
            return items.try_for_each(|(index, item)| self.check(inner, item).map_err(under(index)));
        }
        if let Some(inner) = shape.strip_prefix("json<").and_then(|rest| rest.strip_suffix('>')) {
            let parsed = value.as_str().and_then(|text| serde_json::from_str(text).ok());
            return self.check(inner, &parsed.ok_or_else(wrong_type)?);
        }
        let fits = match shape {
            "any" => true,
            "string" => value.is_string(),
            "int" => value.is_i64(),
            "num" => value.is_number(),
            "bool" => value.is_boolean(),
            "map" => value.as_object().is_some_and(|map| map.values().all(Value::is_string)),
            _ => match (self.0.get(shape), value.is_object()) {
                (Some(fields), true) => return self.check_fields(fields, value),
                _ => false,
            },
        };
        fits.then_some(()).ok_or_else(wrong_type)
    }

    fn check_fields(&self, fields: &[Field], object: &Value) -> Result<(), Mismatch> {
        let mut names = object.as_object().into_iter().flat_map(|members| members.keys());
        if let Some(name) = names.find(|name| fields.iter().all(|field| field.name != *name)) {
            return Err(Mismatch { path: name.clone(), flaw: Flaw::Unknown });
        }
        fields.iter().try_for_each(|field| match &object[field.name] {
            Value::Null if field.required => Err(Mismatch { path: field.name.into(), flaw: Flaw::Missing }),
            Value::Null => Ok(()),
            value => self.check(field.shape, value).map_err(under(field.name)),
        })
    }
}

fn under(parent: impl fmt::Display) -> impl FnOnce(Mismatch) -> Mismatch {
    move |Mismatch { path, flaw }| {
        let path = if path.is_empty() { parent.to_string() } else { format!("{parent}.{path}") };
        Mismatch { path, flaw }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_mismatch_names_its_field_at_any_depth() {
        let shapes = Shapes::parse("Pool: Name* Size:int\n  Tags:[Tag] Extra:json<Tag>\nTag: Key* Value");
        let cases = [
            (json!({"Name": "a", "Size": 1, "Tags": [{"Key": "k"}], "Extra": r#"{"Key":"k"}"#}), None),
            (json!({"Name": null}), Some(("Name", Flaw::Missing))),
            (json!({"Name": "a", "Size": "1"}), Some(("Size", Flaw::WrongType("int")))),
            (json!({"Name": "a", "Tags": [{"key": "k"}]}), Some(("Tags.0.key", Flaw::Unknown))),
            (json!({"Name": "a", "Extra": "{}"}), Some(("Extra.Key", Flaw::Missing))),
            (json!({"Name": "a", "Extra": {"Key": "k"}}), Some(("Extra", Flaw::WrongType("json<Tag>")))),
        ];
        for (body, expected) in cases {
            let expected = expected.map(|(path, flaw)| Mismatch { path: path.to_owned(), flaw });
            assert_eq!(shapes.check("Pool", &body).err(), expected, "{body}");
        }
    }
}
