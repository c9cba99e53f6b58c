//! Writes the OpenAPI document from the routes.

use serde_json::{Map, Value, json};

use super::{
    problem::{self, Problem},
    route::{Access, Parameter, Route},
};
use crate::model::schema::Components;

const INTRODUCTION: &str = "Store the clusters that you want; workers make the clouds match them, and keep them so.\n\n\
    Writes answer at once. To see one through, get the resource with `?wait=`, which answers when \
    `status.reconciling` is false. Bodies are JSON, or YAML with `Content-Type: application/yaml`. \
    An unknown field is refused, never dropped. `/v1/providers` tells which fields each cloud supports.";

pub fn document(routes: &[Route], mut components: Components) -> Value {
    let problem = components.add::<Problem>();
    let mut paths = Map::new();
    for route in routes {
        paths.entry(&route.path).or_insert(json!({}))[route.method.as_str().to_lowercase()] =
            operation(route);
    }
    for (path, id, summary) in [
        ("/healthz", "health", "Whether the process runs"),
        ("/readyz", "readiness", "Whether it can reach its database"),
    ] {
        let ok =
            json!({"description": "It does.", "content": {"text/plain": {"schema": {"type": "string"}}}});
        let responses = json!({"200": ok, "503": {"$ref": "#/components/responses/Problem"}});
        let operation = json!({"operationId": format!("get_{id}"), "summary": summary, "tags": ["overview"], "security": [], "responses": responses});
        paths.insert(path.into(), json!({"get": operation}));
    }
    let mut tags: Vec<&str> = Vec::new();
    for route in routes {
        tags.extend(Some(route.tag.as_str()).filter(|tag| !tags.contains(tag)));
    }
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Fleetwright",
            "version": env!("CARGO_PKG_VERSION"),
            "description": INTRODUCTION,
            "license": {"name": "Apache-2.0", "identifier": "Apache-2.0"},
        },
        "tags": tags.iter().map(|name| json!({"name": name})).collect::<Value>(),
        "security": [{"bearer": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}},
            "responses": {"Problem": {"description": "An error; `code` says which.", "content": {problem::MEDIA_TYPE: {"schema": problem}}}},
            "schemas": components.0,
        },
    })
}

fn operation(route: &Route) -> Value {
    let in_path = route.path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
    let parameters = in_path
        .map(|name| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}}))
        .chain(route.query.iter().map(|query| parameter(query, "query")))
        .chain(route.headers.iter().map(|header| parameter(header, "header")));
    let access = match route.access {
        Access::AnyToken => "Any token may call it.".into(),
        Access::Project(role) => format!("Needs the {role} role."),
        Access::InstanceAdmin => "Needs the instance admin's token.".into(),
    };
    let mut operation = json!({
        "operationId": route.id,
        "summary": route.summary,
        "description": format!("{} {access}", route.description).trim_start(),
        "tags": [route.tag],
        "parameters": parameters.collect::<Value>(),
        "responses": {"default": {"$ref": "#/components/responses/Problem"}},
    });
    if let Some(body) = &route.body {
        let schema = |media_type| {
            if media_type == "application/yaml" { json!({"type": "string"}) } else { body.schema.clone() }
        };
        let content =
            body.media_types.iter().map(|&media_type| (media_type, json!({"schema": schema(media_type)})));
        operation["requestBody"] = json!({"required": body.required, "content": content.collect::<Value>()});
    }
    for reply in &route.replies {
        let response = &mut operation["responses"][reply.status.to_string()];
        response["description"] = reply.description.into();
        if let Some(schema) = &reply.schema {
            response["content"] = json!({"application/json": {"schema": schema}});
        }
    }
    operation
}

fn parameter(parameter: &Parameter, place: &str) -> Value {
    let Parameter { name, description, schema, required } = parameter;
    json!({"name": name, "in": place, "description": description, "required": required, "schema": schema})
}
