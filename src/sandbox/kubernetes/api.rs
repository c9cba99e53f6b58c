//! Carries out one request on one cluster.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};

use super::failure::{Failure, Result};
use super::resources::{self, NAMESPACES};
use super::selector::Selector;
use super::store::{Key, Store, check_preconditions};
use super::target::{Target, Verb};
use super::{controllers, eviction, ownership};
use crate::sandbox::emulator::Refusal;
use crate::sandbox::http::{Fields, Reply, Request};
use crate::sandbox::ids;
use crate::sandbox::objects::Cluster;

const PERMANENT_NAMESPACES: [&str; 3] = ["default", "kube-public", "kube-system"];

/// The controllers run before, so that the answer is current, and after, so that the delay starts now.
pub fn answer(cluster: &mut Cluster, request: &Request, delay: std::time::Duration) -> Reply {
    let Some(target) = Target::of(request) else {
        let document =
            resources::discover(request.path(), &cluster.version).filter(|_| request.method == "GET");
        return document.map_or_else(|| Failure::from(Refusal::UnknownOperation).into(), Reply::ok);
    };
    controllers::settle(cluster, delay);
    let store = &mut cluster.kubernetes;
    let options = [&request.json, &request.json["deleteOptions"]];
    let is_dry_run =
        request.query("dryRun").is_some() || options.iter().any(|each| !each["dryRun"].items().is_empty());
    let outcome = if is_dry_run {
        carry_out(&mut store.clone(), &target, request)
    } else {
        carry_out(store, &target, request)
    };
    if !matches!(target.verb, Verb::List | Verb::Get) {
        controllers::settle(cluster, delay);
    }
    outcome.unwrap_or_else(Reply::from)
}

fn carry_out(store: &mut Store, target: &Target, request: &Request) -> Result<Reply> {
    let key = &target.key;
    match target.verb {
        Verb::List => list(store, key, request).map(Reply::ok),
        Verb::Get => store.render(key).map(Reply::ok),
        Verb::Create => create(store, key, request),
        Verb::Update => replace(store, target, &body(request)?, request),
        Verb::Patch => {
            let patched = patch(store.require(key)?.clone(), request)?;
            replace(store, target, &patched, request)
        }
        Verb::Apply => apply(store, key, request),
        Verb::Delete => delete(store, key, &request.json),
        Verb::Evict => {
            eviction::check(store, key)?;
            delete(store, key, &body(request)?["deleteOptions"])?;
            Ok(Reply::json(201, success(json!({"code": 201}))))
        }
    }
}

fn list(store: &Store, scope: &Key, request: &Request) -> Result<Value> {
    let query = |name| request.query(name).unwrap_or_default();
    if matches!(query("watch").as_str(), "true" | "1") {
        return Err(Failure::new(405, "MethodNotAllowed", "the sandbox does not support watch"));
    }
    let labels = Selector::parse(&query("labelSelector"))?;
    let fields = Selector::parse_fields(&query("fieldSelector"), scope.resource)?;
    let limit = query("limit").parse().ok().filter(|limit| *limit > 0).unwrap_or(usize::MAX);
    let after = BASE64_URL_SAFE_NO_PAD.decode(query("continue"));
    let after = after.map_err(|_| Failure::bad_request("continue key is not valid"))?;

    let mut keys = store
        .all(scope.resource)
        .filter(|object| labels.matches_labels(object) && fields.matches_fields(object))
        .map(|object| Key::of(scope.resource, object))
        .filter(|key| scope.namespace.is_empty() || key.namespace == scope.namespace)
        .filter(|key| key.position().into_bytes() > after);
    let page: Vec<Key> = keys.by_ref().take(limit).collect();
    let mut metadata = json!({"resourceVersion": store.revision().to_string()});
    if let (Some(last), Some(_)) = (page.last(), keys.next()) {
        metadata["continue"] = BASE64_URL_SAFE_NO_PAD.encode(last.position()).into();
    }
    let mut items = page.iter().map(|key| store.render(key)).collect::<Result<Vec<_>>>()?;
    // Only the list names the type.
    for item in items.iter_mut().filter_map(Value::as_object_mut) {
        item.retain(|name, _| name != "kind" && name != "apiVersion");
    }
    let kind = format!("{}List", scope.resource.kind);
    Ok(json!({"kind": kind, "apiVersion": scope.resource.api_version, "metadata": metadata, "items": items}))
}

fn create(store: &mut Store, scope: &Key, request: &Request) -> Result<Reply> {
    let object = body(request)?;
    let name = match (object["metadata"]["name"].as_str(), object["metadata"]["generateName"].as_str()) {
        (Some(name), _) => name.to_owned(),
        (None, Some(prefix)) => format!("{prefix}{}", ids::alphanumeric(5)),
        (None, None) => {
            return Err(Failure::invalid(
                scope,
                "metadata.name",
                "Required value: name or generateName is required",
            ));
        }
    };
    let key = Key { name, ..scope.clone() };
    if store.get(&key).is_some() {
        return Err(Failure::already_exists(&key));
    }
    store.put(&key, &object, &manager(request))?;
    Ok(Reply::json(201, store.render(&key)?))
}

fn replace(store: &mut Store, target: &Target, object: &Value, request: &Request) -> Result<Reply> {
    let key = &target.key;
    let old = store.require(key)?;
    if target.is_status {
        check_preconditions(key, Some(old), &object["metadata"])?;
        let status = super::admission::decode(key, object)?["status"].or(json!({}));
        store.edit(key, |object| object["status"] = status);
    } else {
        store.put(key, object, &manager(request))?;
    }
    store.render(key).map(Reply::ok)
}

fn patch(mut object: Value, request: &Request) -> Result<Value> {
    match media_type(request) {
        "application/merge-patch+json" => json_patch::merge(&mut object, &body(request)?),
        "application/strategic-merge-patch+json" => ownership::merge(&mut object, &body(request)?, ""),
        "application/json-patch+json" => {
            let steps: json_patch::Patch = serde_json::from_str(&request.body)
                .map_err(|error| Failure::bad_request(error.to_string()))?;
            json_patch::patch(&mut object, &steps)
                .map_err(|error| Failure::new(422, "Invalid", error.to_string()))?;
        }
        _ => return Err(unsupported_media_type()),
    }
    Ok(object)
}

fn apply(store: &mut Store, key: &Key, request: &Request) -> Result<Reply> {
    let Some(manager) = request.query("fieldManager") else {
        let why = "fieldManager: Required value: is required for apply patch";
        return Err(Failure::new(422, "Invalid", why));
    };
    let config = body(request)?;
    if config["apiVersion"] != key.resource.api_version || config["kind"] != key.resource.kind {
        return Err(Failure::bad_request(format!("invalid object type: expected {}", key.resource.kind)));
    }
    if !config["metadata"]["managedFields"].is_null() {
        return Err(Failure::bad_request("metadata.managedFields must be nil"));
    }
    // Odd as it is, a real server answers 500 to a document that does not fit the schema.
    let untyped =
        |why| Failure::new(500, "InternalError", format!("failed to create typed patch object: {why}"));
    let decoded = (key.resource.decode)(&config).map_err(|error| untyped(error.to_string()))?;
    if let Some(field) = undeclared_field(&config, &decoded) {
        return Err(untyped(format!("{field}: field not declared in schema")));
    }
    let status = match store.get(key) {
        Some(_) => 200,
        None if config["metadata"]["name"].is_null() => {
            return Err(Failure::bad_request("name must be provided"));
        }
        None => 201,
    };
    store.apply(key, &config, &manager, request.query("force").as_deref() == Some("true"))?;
    Ok(Reply::json(status, store.render(key)?))
}

/// The first field of `given` that did not survive decoding.
fn undeclared_field(given: &Value, decoded: &Value) -> Option<String> {
    match given {
        Value::Object(members) => members
            .iter()
            .find_map(|(name, member)| Some(format!(".{name}{}", undeclared_field(member, &decoded[name])?))),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .find_map(|(index, item)| Some(format!("[{index}]{}", undeclared_field(item, &decoded[index])?))),
        scalar => (decoded.is_null() && !scalar.is_null()).then(String::new),
    }
}

fn delete(store: &mut Store, key: &Key, options: &Value) -> Result<Reply> {
    let object = store.require(key)?;
    check_preconditions(key, Some(object), &options["preconditions"])?;
    if key.resource.kind == NAMESPACES.kind && PERMANENT_NAMESPACES.contains(&key.name.as_str()) {
        return Err(Failure::forbidden(key, "this namespace may not be deleted"));
    }
    let details = json!({"name": key.name, "kind": key.resource.plural, "uid": object["metadata"]["uid"]});
    let is_forced_pod = key.resource.kind == "Pod" && options["gracePeriodSeconds"] == 0;
    if is_forced_pod {
        store.remove(key)
    } else {
        store.delete(key)
    }
    Ok(Reply::ok(store.render(key).unwrap_or_else(|_| success(json!({"details": details})))))
}

fn success(extra: Value) -> Value {
    let mut status = json!({"kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Success"});
    status.extend_with(&extra);
    status
}

fn body(request: &Request) -> Result<Value> {
    let parsed = match media_type(request) {
        _ if request.json.is_object() => return Ok(request.json.clone()),
        yaml if yaml.ends_with("yaml") => serde_saphyr::from_str(&request.body).ok(),
        json if json.ends_with("json") => None,
        _ => return Err(unsupported_media_type()),
    };
    parsed.filter(Value::is_object).ok_or_else(|| Failure::bad_request("the body is not an object"))
}

fn media_type(request: &Request) -> &str {
    request.header("content-type").split(';').next().unwrap_or_default()
}

fn unsupported_media_type() -> Failure {
    Failure::new(415, "UnsupportedMediaType", "the body of the request was in an unknown format")
}

/// Without a `fieldManager`, the client's own name serves.
fn manager(request: &Request) -> String {
    let client = request.header("user-agent").split('/').next().filter(|name| !name.is_empty());
    request.query("fieldManager").unwrap_or_else(|| client.unwrap_or("unknown").to_owned())
}
