//! What a request asks for, read from its method and path.

use std::collections::HashMap;
use std::sync::LazyLock;

use strum::{Display, EnumIter, IntoEnumIterator};

use super::resources::{self, Resource};
use super::store::Key;
use crate::sandbox::emulator::{Action, Kind};
use crate::sandbox::http::Request;
use crate::sandbox::journal::Call;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumIter)]
#[strum(serialize_all = "lowercase")]
pub enum Verb {
    List,
    Get,
    Create,
    Update,
    Patch,
    Apply,
    Delete,
    Evict,
}

pub struct Target {
    pub verb: Verb,
    /// Its name is empty for a collection, and its namespace too for a list across all of them.
    pub key: Key,
    pub is_status: bool,
}

/// The journal's name for each operation, such as `kubernetes:list:pods`.
static OPERATIONS: LazyLock<HashMap<(Verb, &str), String>> = LazyLock::new(|| {
    let pairs = Verb::iter().flat_map(|verb| resources::ALL.map(|resource| (verb, resource.plural)));
    pairs.map(|(verb, plural)| ((verb, plural), format!("kubernetes:{verb}:{plural}"))).collect()
});

impl Target {
    pub fn of(request: &Request) -> Option<Target> {
        let segments: Vec<&str> = request.path().trim_matches('/').split('/').collect();
        let (group, rest) = match segments.as_slice() {
            ["api", "v1", rest @ ..] => ("", rest),
            ["apis", group, "v1", rest @ ..] => (*group, rest),
            _ => return None,
        };
        let (namespace, rest) = match rest {
            ["namespaces", namespace, inner @ ..] if !matches!(inner, [] | ["status"]) => (*namespace, inner),
            _ => ("", rest),
        };
        let (plural, rest) = rest.split_first()?;
        let resource =
            resources::ALL.into_iter().find(|each| each.group == group && each.plural == *plural)?;
        let verb = verb(request, resource, rest)?;
        let spans_namespaces = verb == Verb::List && namespace.is_empty();
        if resource.namespaced == namespace.is_empty() && !spans_namespaces {
            return None;
        }
        let key = Key::new(resource, namespace, rest.first().unwrap_or(&""));
        Some(Target { verb, key, is_status: rest.get(1) == Some(&"status") })
    }
}

fn verb(request: &Request, resource: &Resource, rest: &[&str]) -> Option<Verb> {
    let is_apply = request.header("content-type").starts_with("application/apply-patch");
    Some(match (request.method.as_str(), rest) {
        ("GET", []) => Verb::List,
        ("POST", []) => Verb::Create,
        ("GET", [_] | [_, "status"]) => Verb::Get,
        ("PUT", [_] | [_, "status"]) => Verb::Update,
        ("PATCH", [_]) if is_apply => Verb::Apply,
        ("PATCH", [_] | [_, "status"]) => Verb::Patch,
        ("DELETE", [_]) => Verb::Delete,
        ("POST", [_, "eviction"]) if resource.kind == "Pod" => Verb::Evict,
        _ => return None,
    })
}

/// How a request is counted, and matched by faults.
pub fn call(request: &Request) -> Call {
    let Some(Target { verb, key, .. }) = Target::of(request) else {
        let action = if request.method == "GET" { Action::Get } else { Action::Update };
        return Call { operation: "kubernetes:other", action, kind: Kind::Kubernetes };
    };
    let action = match verb {
        Verb::List => Action::List,
        Verb::Get => Action::Get,
        Verb::Create => Action::Create,
        Verb::Update | Verb::Patch | Verb::Apply => Action::Update,
        Verb::Delete | Verb::Evict => Action::Delete,
    };
    Call { operation: &OPERATIONS[&(verb, key.resource.plural)], action, kind: Kind::Kubernetes }
}
