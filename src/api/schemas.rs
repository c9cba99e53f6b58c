//! The schemas that follow from a kind's document: its reply, its patch and its list.

use serde_json::{Map, Value, json};
use utoipa::ToSchema;

use crate::model::{
    document,
    kind::Kind,
    schema::{Components, referenced},
    status::Status,
    yaml,
};

/// References to the schemas of one kind.
pub struct KindSchemas {
    pub document: Value,
    pub resource: Value,
    pub patch: Value,
    pub list: Value,
}

impl KindSchemas {
    pub fn add(kind: Kind, components: &mut Components) -> KindSchemas {
        let document = components.add_document(kind);
        let written = components.0[&format!("{kind}Document")].clone();
        components.0[&format!("{kind}Document")]["examples"] = json!([example(kind)]);
        let mut patch = patch_of(&written, components);
        patch["description"] = format!("The changes to a {}. Null removes a member.", kind.noun()).into();
        // These say which resource it is, so a patch has no use for them.
        for member in ["kind", "name", "cluster", "namespace"] {
            patch["properties"].as_object_mut().and_then(|members| members.remove(member));
        }
        let resource = resource_of(kind, written, components);
        let resource = components.insert(kind.as_str(), resource);
        KindSchemas {
            document,
            patch: components.insert(&format!("{kind}Patch"), patch),
            list: page(&resource, components),
            resource,
        }
    }
}

fn example(kind: Kind) -> Value {
    let examples = yaml::parse(include_str!("examples.yaml")).unwrap_or_default();
    examples
        .iter()
        .map(|node| document::from_yaml(node, None))
        .find(|example| example["kind"] == kind.as_str())
        .into()
}

fn resource_of(kind: Kind, mut schema: Value, components: &mut Components) -> Value {
    let time = json!({"type": "string", "format": "date-time"});
    let added = json!({
        "id": {"type": "string", "format": "uuid"},
        "project": {"type": "string"},
        "generation": {"type": "integer", "format": "int64", "description": "Rises with each write that changes something."},
        "created_at": time,
        "updated_at": time,
        "status": components.add::<Status>(),
    });
    json_patch::merge(&mut schema["properties"], &added);
    let names = schema["properties"].as_object().into_iter().flat_map(|properties| properties.keys());
    schema["required"] = names.filter(|name| *name != "cloud_id").map(String::as_str).collect();
    schema["description"] =
        format!("A stored {}, with its status. Secret fields are never in it.", kind.noun()).into();
    schema
}

/// The same shape with nothing required, and null allowed wherever it removes something.
fn patch_of(schema: &Value, components: &mut Components) -> Value {
    if let Some(name) = referenced(schema).filter(|name| components.0[*name]["type"] == "object") {
        let patch = patch_of(&components.0[name].clone(), components);
        return components.insert(&format!("{name}Patch"), patch);
    }
    let mut patch = schema.clone();
    let mut removable = |member: &mut Value| {
        *member = match patch_of(member, components) {
            mut plain if plain["type"].is_string() && plain.get("enum").is_none() => {
                plain["type"] = json!([plain["type"], "null"]);
                plain
            }
            named if named.get("$ref").is_some() || named.get("enum").is_some() => {
                json!({"oneOf": [named, {"type": "null"}]})
            }
            any => any,
        };
    };
    if let Value::Object(keywords) = &mut patch {
        keywords.remove("required");
        keywords.get_mut("additionalProperties").into_iter().for_each(&mut removable);
        keywords
            .get_mut("properties")
            .and_then(Value::as_object_mut)
            .into_iter()
            .flat_map(|members| members.values_mut())
            .for_each(removable);
    }
    patch
}

pub fn page_of<T: ToSchema>(components: &mut Components) -> Value {
    page(&components.add::<T>(), components)
}

fn page(item: &Value, components: &mut Components) -> Value {
    let cursor = json!({"type": ["string", "null"], "description": "Pass it as `cursor` for the next page. Null on the last."});
    let schema = json!({
        "type": "object",
        "required": ["items", "next_cursor"],
        "properties": {"items": {"type": "array", "items": item}, "next_cursor": cursor},
    });
    components.insert(&format!("{}List", referenced(item).unwrap_or_default()), schema)
}

/// A list that always comes whole.
pub fn list_of<T: ToSchema>(components: &mut Components) -> Value {
    let items = json!({"type": "array", "items": components.add::<T>()});
    components.insert(
        &format!("{}List", T::name()),
        json!({"type": "object", "required": ["items"], "properties": {"items": items}}),
    )
}

/// Many documents of any kinds. No URL says here what a document is, so each must.
pub fn batch(components: &mut Components) -> Value {
    let (mut entries, mut mapping) = (Vec::new(), Map::new());
    for kind in Kind::applied() {
        let mut schema = components.0[&format!("{kind}Document")].clone();
        let identity = ["kind", "name", "cluster", "namespace"];
        schema["required"] =
            identity.into_iter().filter(|name| schema["properties"].get(name).is_some()).collect();
        let entry = components.insert(&format!("Batch{kind}"), schema);
        mapping.insert(kind.to_string(), entry["$ref"].clone());
        entries.push(entry);
    }
    let any_entry = json!({"oneOf": entries, "discriminator": {"propertyName": "kind", "mapping": mapping}});
    let any_entry = components.insert("BatchResource", any_entry);
    let schema = json!({
        "type": "object",
        "description": "Documents, each with its `kind`, its `name` and its parents.",
        "required": ["resources"],
        "properties": {"resources": {"type": "array", "items": any_entry}},
        "examples": [{"resources": [example(Kind::Cluster), example(Kind::NodePool)]}],
    });
    components.insert("Batch", schema)
}
