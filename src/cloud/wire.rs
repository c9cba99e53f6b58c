//! The interpreter of field tables: specs to request bodies, and the cloud's objects back to specs.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use super::{CloudError, MARKER_KEY, Result};
use crate::model::{
    field::{Codec, Field, Read, Role, Table},
    formats::Duration,
    json,
    object::{Object, State},
};

/// Every field of `spec` that has a place in the create request, and the defaults of the others.
pub fn create_body(table: &Table, spec: &Value) -> Value {
    let mut body = json!({});
    for row in table {
        if let (Some(pointer), Some(value)) =
            (&row.create, json::get(spec, &row.path).or(row.default.as_ref()))
        {
            json::put(&mut body, pointer, encode(&row.codec, value));
        }
    }
    body
}

/// Those of `rows` that `call` changes, with their values in `target`.
pub fn update_body<'t>(rows: impl IntoIterator<Item = &'t Field>, call: &str, target: &Value) -> Value {
    let mut body = json!({});
    for row in rows {
        let pointer = row
            .update
            .as_ref()
            .filter(|update| update.call == call)
            .and_then(|update| update.pointer.as_ref());
        if let (Some(pointer), Some(value)) = (pointer, json::get(target, &row.path)) {
            json::put(&mut body, pointer, encode(&row.codec, value));
        }
    }
    body
}

/// Reads one of the cloud's objects. Its name is its `cloud_name`, or else its id; its marker is
/// whatever any of its maps holds under [`MARKER_KEY`].
pub fn object(table: &Table, id_pointer: &str, state: State, raw: Value) -> Result<Object> {
    let id = json::text(&raw, id_pointer).ok_or_else(|| CloudError::garbled("an object's id"))?.to_owned();
    let mut object = Object { id, state, spec: json!({}), observed: json!({}), raw, ..Object::default() };
    refresh(table, &mut object);
    object.name = object.text("cloud_name").unwrap_or(&object.id).to_owned();
    let mut maps = object.spec.as_object().into_iter().flatten();
    object.marker = maps.find_map(|(_, map)| map[MARKER_KEY].as_str()).map(Into::into);
    Ok(object)
}

/// Puts the reply to a further read into the raw object under `key`, and reads the rows that point there.
pub fn attach(table: &Table, object: &mut Object, key: &str, reply: Value) {
    *json::member(&mut object.raw, key) = reply;
    let prefix = format!("/{key}");
    let rows =
        table.iter().filter(|row| matches!(&row.read, Read::At(pointer) if pointer.starts_with(&prefix)));
    read_rows(rows, object);
}

/// Reads all rows again from the raw object.
pub fn refresh(table: &Table, object: &mut Object) {
    read_rows(table, object);
}

fn read_rows<'t>(rows: impl IntoIterator<Item = &'t Field>, object: &mut Object) {
    for row in rows {
        if let Some(value) = read(row, &object.raw) {
            let home = if row.role == Role::Observed { &mut object.observed } else { &mut object.spec };
            json::set(home, &row.path, value);
        }
    }
}

/// The rows' values in `raw`, in the spec's shape.
pub fn read_all(rows: &Table, raw: &Value) -> Value {
    let mut spec = json!({});
    for row in rows {
        if let Some(value) = read(row, raw) {
            json::set(&mut spec, &row.path, value);
        }
    }
    spec
}

fn read(row: &Field, raw: &Value) -> Option<Value> {
    let Read::At(pointer) = &row.read else { return None };
    decode(&row.codec, raw.pointer(pointer).filter(|value| !json::is_blank(value))?)
        .filter(|value| !json::is_blank(value))
}

/// The items of a list reply. A reply without its list is an error, never an empty list.
pub fn items(mut reply: Value, pointer: &str) -> Result<Vec<Value>> {
    match reply.pointer_mut(pointer).map(Value::take) {
        Some(Value::Array(items)) => Ok(items),
        Some(Value::Null) if !pointer.is_empty() => Ok(Vec::new()),
        _ => Err(CloudError::garbled("its list")),
    }
}

/// Reads every page of a list that states its total. `page(pages read, items read)` answers with a
/// page's items and that total. Pages may overlap; a list that falls short is an error.
pub async fn all_pages<C, F>(id_pointer: &str, mut page: impl FnMut(usize, usize) -> F) -> Result<C>
where
    C: Default + Extend<Value>,
    F: Future<Output = Result<(Vec<Value>, Option<u64>)>>,
{
    let (mut all, mut ids) = (C::default(), std::collections::HashSet::new());
    let (mut pages, mut offset, mut distinct) = (0, 0, 0);
    loop {
        let (mut items, total) = page(pages, offset).await?;
        let total = total.ok_or_else(|| CloudError::garbled("its total"))?;
        (pages, offset) = (pages + 1, offset + items.len());
        items.retain(|item| json::text(item, id_pointer).is_none_or(|id| ids.insert(id.to_owned())));
        distinct += items.len() as u64;
        if distinct < total && items.is_empty() {
            return Err(CloudError::garbled("some of the items that it counts"));
        }
        all.extend(items);
        if distinct >= total {
            return Ok(all);
        }
    }
}

/// The marker at the end of a name made by `Create::marked_name`.
pub fn marker_in_name(name: &str) -> Option<String> {
    let (_, suffix) = name.rsplit_once('-')?;
    (suffix.len() == 10 && suffix.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| suffix.into())
}

/// Turns the part of `body` at `pointer` into JSON text, for APIs that want JSON inside a string.
pub fn stringify(body: &mut Value, pointer: &str) {
    if let Some(part) = body.pointer_mut(pointer) {
        *part = part.to_string().into();
    }
}

/// The reverse, for replies. Text that is not JSON becomes null.
pub fn parse_embedded(raw: &mut Value, pointer: &str) {
    if let Some(part) = raw.pointer_mut(pointer).filter(|part| part.is_string()) {
        *part = part.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
    }
}

/// An add-on's plain and secret values as the one map that the cloud takes.
pub fn addon_values(spec: &Value) -> Value {
    let mut values = json!({});
    for part in ["values", "secret_values"].iter().filter_map(|path| json::get(spec, path)) {
        json_patch::merge(&mut values, part);
    }
    values
}

pub fn encode(codec: &Codec, value: &Value) -> Value {
    let text = || value.as_str().unwrap_or_default();
    match (codec, value) {
        (Codec::Pairs(key, member), Value::Object(map)) => {
            map.iter().map(|(k, v)| json!({*key: k, *member: v})).collect()
        }
        (Codec::Keyed(key), Value::Array(items)) => items.iter().map(|item| json!({*key: item})).collect(),
        (Codec::Rows(rows), Value::Array(items)) => {
            items.iter().map(|item| create_body(rows, item)).collect()
        }
        (Codec::Rows(rows), _) => create_body(rows, value),
        (Codec::Words(words), _) => {
            words.iter().find(|(ours, _)| ours == value).map_or(value, |(_, theirs)| theirs).clone()
        }
        (Codec::Text, _) => value.to_string().into(),
        (Codec::Scaled(factor), _) => value.as_i64().map(|number| number * factor).into(),
        (Codec::Duration(unit), _) => {
            text().parse().ok().map(|Duration(duration)| duration.as_secs() / unit).into()
        }
        (Codec::Base64, _) => STANDARD.encode(text()).into(),
        (Codec::Single, _) => json!([value]),
        (Codec::With(to_wire, _), _) => to_wire(value),
        _ => value.clone(),
    }
}

/// Lenient: what does not fit is absent.
pub fn decode(codec: &Codec, value: &Value) -> Option<Value> {
    Some(match (codec, value) {
        (Codec::Plain, _) => value.clone(),
        (Codec::Pairs(key, member), _) => {
            let pair = |pair: &Value| {
                Some((pair[key].as_str()?.to_owned(), pair[member].as_str().unwrap_or_default().into()))
            };
            Value::Object(value.as_array()?.iter().filter_map(pair).collect())
        }
        (Codec::Keyed(key), _) => {
            value.as_array()?.iter().filter_map(|item| item.get(key).cloned()).collect()
        }
        (Codec::Rows(rows), Value::Array(items)) => items.iter().map(|item| read_all(rows, item)).collect(),
        (Codec::Rows(rows), _) => read_all(rows, value),
        (Codec::Words(words), _) => {
            words.iter().find(|(_, theirs)| theirs == value).map_or(value, |(ours, _)| ours).clone()
        }
        (Codec::Text, Value::String(text)) => serde_json::from_str(text).ok()?,
        (Codec::Text, _) => value.clone(),
        (Codec::Scaled(factor), _) => (value.as_i64()? / factor).into(),
        (Codec::Duration(unit), _) => {
            json!(Duration(std::time::Duration::from_secs(value.as_u64()?.checked_mul(*unit)?)))
        }
        (Codec::Base64, _) => String::from_utf8(STANDARD.decode(value.as_str()?).ok()?).ok()?.into(),
        (Codec::Single, _) => value.get(0)?.clone(),
        (Codec::With(_, from_wire), _) => from_wire(value)?,
    })
}
