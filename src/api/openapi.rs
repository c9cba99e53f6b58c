//! Writes the OpenAPI document from the routes.

use serde_json::{Map, Value, json};

use super::{
    problem::{self, Problem},
    route::{Access, Parameter, Reply, Route},
};
use crate::model::{
    kind::Kind,
    schema::{Components, referenced},
};

const INTRODUCTION: &str = "Store the clusters that you want; workers make the clouds match them, and keep them so.\n\n\
    Writes answer at once. To see one through, get the resource with `?wait=`, which answers when \
    `status.reconciling` is false. Bodies are JSON, or YAML with `Content-Type: application/yaml`. \
    An unknown field is refused, never dropped. `/v1/providers` tells which fields each cloud supports.";

pub fn document(routes: &[Route], mut components: Components) -> Value {
    let problem = json!({
        "description": "An error; `code` says which.",
        "headers": {"Retry-After": header("With 429 and 503: the seconds after which to try again.")},
        "content": {problem::MEDIA_TYPE: {"schema": components.add::<Problem>()}},
    });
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
            "responses": {"Problem": problem},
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
        operation["requestBody"] =
            json!({"required": body.required, "content": {body.media_type: {"schema": body.schema}}});
    }
    for reply in &route.replies {
        operation["responses"][reply.status.to_string()] = response(reply);
    }
    if route.streams {
        let frames =
            json!({"type": "string", "description": "Each frame has an `id`, and an `Event` as its `data`."});
        operation["responses"]["200"]["content"]["text/event-stream"] = json!({"schema": frames});
    }
    operation
}

fn response(reply: &Reply) -> Value {
    let mut response = json!({"description": reply.description});
    let Some(schema) = &reply.schema else { return response };
    response["content"] = json!({"application/json": {"schema": schema}});
    if Kind::ALL.iter().any(|kind| referenced(schema) == Some(kind.as_str())) {
        response["headers"]["ETag"] =
            header("For `If-Match`. It covers what users write, so a new status keeps it.");
        if reply.status == 201 {
            response["headers"]["Location"] = header("The path of the resource.");
        }
    }
    response
}

fn header(description: &str) -> Value {
    json!({"description": description, "schema": {"type": "string"}})
}

fn parameter(parameter: &Parameter, place: &str) -> Value {
    let Parameter { name, description, schema, required, .. } = parameter;
    json!({"name": name, "in": place, "description": description, "required": required, "schema": schema})
}
