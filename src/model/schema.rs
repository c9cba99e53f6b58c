//! JSON Schemas of the types that users write, and the shapes compiled from them.

use std::{collections::BTreeMap, sync::LazyLock};

use serde_json::{Map, Value, json};
use utoipa::ToSchema;

use super::{kind::Kind, policy::Policy, shape::Shape, spec};

/// The name that utoipa gives to `spec::TextMap`. It is written out in place instead.
const TEXT_MAP: &str = "BTreeMap";

/// Named schemas, as OpenAPI's `components.schemas` holds them.
#[derive(Clone, Default)]
pub struct Components(pub Map<String, Value>);

impl Components {
    /// Adds the schema of `T` with all that it refers to, and returns a reference to it.
    pub fn add<T: ToSchema>(&mut self) -> Value {
        let mut schemas = vec![(T::name().into_owned(), T::schema())];
        T::schemas(&mut schemas);
        for (name, schema) in schemas.into_iter().filter(|(name, _)| name != TEXT_MAP) {
            let mut schema = json!(schema);
            simplify(&mut schema);
            self.0.insert(name, schema);
        }
        reference(&T::name())
    }

    pub fn insert(&mut self, name: &str, schema: Value) -> Value {
        self.0.insert(name.into(), schema);
        reference(name)
    }

    /// Adds the schema of a kind's document, and returns a reference to it.
    pub fn add_document(&mut self, kind: Kind) -> Value {
        let name = |description| json!({"type": "string", "format": "name", "description": description});
        let labels = json!({
            "type": "object",
            "additionalProperties": {"type": "string"},
            "description": "Yours, for selectors. They are not sent to the cloud.",
        });
        let mut properties = json!({
            "kind": {"type": "string", "enum": [kind]},
            "name": name("A DNS label. Like `kind` and the parents, it may be left out where the URL implies it."),
            "labels": self.insert("Labels", labels),
            "spec": spec::add_schema(kind, self),
        });
        if kind.is_reconciled() {
            properties["policy"] = self.add::<Policy>();
            properties["cloud_id"] = json!({
                "type": "string",
                "maxLength": 200,
                "description": "Adopts the object that has this id in the cloud, instead of making one.",
            });
        }
        if kind.in_cluster() {
            properties["cluster"] = name("The cluster that it is in.");
        }
        if kind.in_namespace() {
            properties["namespace"] = name("The Kubernetes namespace that it is in, managed or not.");
        }
        let description = format!("What you write to declare a {}.", kind.noun());
        self.insert(
            &format!("{kind}Document"),
            json!({"type": "object", "description": description, "properties": properties}),
        )
    }
}

pub fn reference(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

/// The name of the component that `schema` refers to.
pub fn referenced(schema: &Value) -> Option<&str> {
    schema["$ref"].as_str()?.rsplit('/').next()
}

/// The shape of a request body of type `T`.
pub fn shape_of<T: ToSchema>() -> Shape {
    let mut components = Components::default();
    Shape::compile(&components.add::<T>(), &components.0)
}

struct Compiled {
    document: Shape,
    secret_paths: Vec<String>,
}

static COMPILED: LazyLock<BTreeMap<Kind, Compiled>> = LazyLock::new(|| {
    let compile = |&kind| {
        let mut components = Components::default();
        let document = Shape::compile(&components.add_document(kind), &components.0);
        let secret_paths = document.member("spec").map(Shape::secret_paths).unwrap_or_default();
        (kind, Compiled { document, secret_paths })
    };
    Kind::ALL.iter().map(compile).collect()
});

pub fn document_shape(kind: Kind) -> &'static Shape {
    &COMPILED[&kind].document
}

pub fn spec_shape(kind: Kind) -> &'static Shape {
    document_shape(kind).member("spec").unwrap_or(&Shape::Any)
}

/// The dotted paths of the secret fields in a kind's spec.
pub fn secret_paths(kind: Kind) -> &'static [String] {
    &COMPILED[&kind].secret_paths
}

/// Drops what Rust's types imply but the API does not: optional members are absent rather than null,
/// and an unset field belongs to the cloud rather than having a default.
fn simplify(schema: &mut Value) {
    let Value::Object(keywords) = schema else { return };
    keywords.remove("default");
    keywords.remove("propertyNames");
    if let Some(Value::Array(types)) = keywords.get("type") {
        let only = types.iter().find(|name| *name != "null").cloned();
        keywords.insert("type".into(), only.unwrap_or_default());
    }
    // `Option` of a named type, and a flattened struct.
    for combinator in ["oneOf", "allOf"] {
        let Some(Value::Array(parts)) = keywords.remove(combinator) else { continue };
        for mut part in parts.into_iter().filter(|part| part["type"] != "null") {
            simplify(&mut part);
            absorb(keywords, part);
        }
    }
    if keywords.get("$ref") == reference(TEXT_MAP).get("$ref") {
        keywords.remove("$ref");
        absorb(keywords, json!({"type": "object", "additionalProperties": {"type": "string"}}));
    }
    for keyword in ["items", "additionalProperties"] {
        keywords.get_mut(keyword).into_iter().for_each(simplify);
    }
    if let Some(Value::Object(properties)) = keywords.get_mut("properties") {
        properties.values_mut().for_each(simplify);
    }
}

fn absorb(keywords: &mut Map<String, Value>, part: Value) {
    let Value::Object(part) = part else { return };
    for (keyword, value) in part {
        match (keywords.get_mut(&keyword), value) {
            (Some(Value::Object(ours)), Value::Object(theirs)) => ours.extend(theirs),
            (Some(Value::Array(ours)), Value::Array(theirs)) => ours.extend(theirs),
            (Some(_), _) => {}
            (None, value) => drop(keywords.insert(keyword, value)),
        }
    }
    keywords.remove("default");
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A `write_only` that the schema loses would put a secret into every reply.
    #[test]
    fn these_fields_are_secret() {
        let paths = Kind::ALL
            .iter()
            .flat_map(|&kind| secret_paths(kind).iter().map(move |path| format!("{kind} {path}")));
        let expected = [
            "Account credentials",
            "Cluster cce.authenticating_proxy.private_key",
            "Cluster control_plane.machine.login.password",
            "NodePool machine.login.password",
            "Node cce.private_key",
            "Node machine.login.password",
            "Addon secret_values",
            "Application secret_environment",
        ];
        assert_eq!(paths.collect::<Vec<_>>(), expected);
    }
}
