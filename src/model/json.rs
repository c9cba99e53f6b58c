//! Reading and writing JSON by path. Specs use dotted paths, wire bodies JSON pointers.

use std::collections::BTreeSet;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value, map::Entry};

/// Reads what a user sent. A key that is given twice is refused, since either value could be meant.
pub fn parse(text: &str) -> serde_json::Result<Value> {
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map(|Unambiguous(value)| value)
}

struct Unambiguous(Value);

impl<'de> Deserialize<'de> for Unambiguous {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NoRepeatedKey).map(Unambiguous)
    }
}

struct NoRepeatedKey;

macro_rules! accept {
    ($($visit:ident($scalar:ty)),*) => {
        $(fn $visit<E>(self, scalar: $scalar) -> Result<Value, E> { Ok(scalar.into()) })*
    };
}

impl<'de> Visitor<'de> for NoRepeatedKey {
    type Value = Value;

    accept!(visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut list = Vec::new();
        while let Some(Unambiguous(item)) = items.next_element()? {
            list.push(item);
        }
        Ok(list.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Value, A::Error> {
        let mut map = Map::new();
        while let Some((key, Unambiguous(value))) = members.next_entry::<String, _>()? {
            match map.entry(key) {
                Entry::Vacant(place) => place.insert(value),
                Entry::Occupied(first) => {
                    return Err(de::Error::custom(format_args!("the key `{}` is given twice", first.key())));
                }
            };
        }
        Ok(map.into())
    }
}

/// The value at a dotted `path`. Null counts as absent.
pub fn get<'a>(value: &'a Value, path: &str) -> Option<&'a Value> {
    path.split('.').try_fold(value, |value, key| value.get(key)).filter(|value| !value.is_null())
}

/// Sets the value at a dotted `path`, making its parents.
pub fn set(value: &mut Value, path: &str, new: Value) {
    *path.split('.').fold(value, member) = new;
}

/// Takes out the value at a dotted `path`.
pub fn remove(value: &mut Value, path: &str) -> Option<Value> {
    let mut keys = path.split('.');
    let last = keys.next_back()?;
    keys.try_fold(value, |value, key| value.get_mut(key))?.as_object_mut()?.remove(last)
}

/// Sets the value at a JSON `pointer`, making its parents. A numeric step makes a list.
pub fn put(value: &mut Value, pointer: &str, new: Value) {
    let slot = pointer.split('/').skip(1).fold(value, |value, step| match step.parse() {
        Ok(index) => element(value, index),
        Err(_) => member(value, &unescape(step)),
    });
    *slot = new;
}

/// The text at a JSON `pointer`. Clouds write "unset" as absent, null or empty alike.
pub fn text<'a>(value: &'a Value, pointer: &str) -> Option<&'a str> {
    value.pointer(pointer)?.as_str().filter(|text| !text.is_empty())
}

/// The list at a JSON `pointer`; empty if there is none.
pub fn list<'a>(value: &'a Value, pointer: &str) -> &'a [Value] {
    value.pointer(pointer).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// The texts in the list at a JSON `pointer`.
pub fn texts<'a>(value: &'a Value, pointer: &str) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
    list(value, pointer).iter().filter_map(Value::as_str)
}

/// The count at a JSON `pointer`, or zero. Kubernetes leaves a zero out, and TKE writes a count that it
/// could not read as null or a negative number.
pub fn count(value: &Value, pointer: &str) -> u64 {
    value.pointer(pointer).and_then(Value::as_u64).unwrap_or(0)
}

/// Whether a value says nothing: null, or an empty text, list or map.
pub fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

/// Every value that is not a map with members, with the keys that lead to it.
pub fn leaves(value: &Value) -> Vec<(Vec<String>, &Value)> {
    fn collect<'a>(value: &'a Value, keys: &mut Vec<String>, found: &mut Vec<(Vec<String>, &'a Value)>) {
        match value {
            Value::Object(members) if !members.is_empty() || keys.is_empty() => {
                for (key, member) in members {
                    keys.push(key.clone());
                    collect(member, keys, found);
                    keys.pop();
                }
            }
            _ => found.push((keys.clone(), value)),
        }
    }
    let mut found = Vec::new();
    collect(value, &mut Vec::new(), &mut found);
    found
}

/// The dotted paths of the leaves in which two maps differ.
pub fn differences(old: &Value, new: &Value) -> Vec<String> {
    let names = [old, new].into_iter().filter_map(Value::as_object).flat_map(Map::keys);
    let differing: BTreeSet<&String> = names.filter(|name| old.get(name) != new.get(name)).collect();
    let paths = |name: &String| match differences(&old[name], &new[name]) {
        inner if inner.is_empty() => vec![name.clone()],
        inner => inner.iter().map(|path| format!("{name}.{path}")).collect(),
    };
    differing.into_iter().flat_map(paths).collect()
}

/// The member `key`, made if it is missing. Anything but a map gives way to one.
pub fn member<'a>(value: &'a mut Value, key: &str) -> &'a mut Value {
    if !value.is_object() {
        *value = Value::Object(Map::new());
    }
    &mut value[key]
}

fn element(value: &mut Value, index: usize) -> &mut Value {
    if !value.is_array() {
        *value = Value::Array(Vec::new());
    }
    if let Value::Array(items) = value {
        items.resize(items.len().max(index + 1), Value::Null);
    }
    &mut value[index]
}

/// One step of a JSON pointer.
pub fn escape(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

pub fn unescape(step: &str) -> String {
    step.replace("~1", "/").replace("~0", "~")
}
