//! Secret fields: split off a spec at the edge, and joined to it again only on the way to a cloud.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::{json, kind::Kind, schema::secret_paths};

/// Stands for a secret wherever its value would show.
pub const MASK: &str = "(secret)";

/// The secret fields of one resource.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Secrets {
    /// Sealed along with the values, so that a fingerprint in the open cannot be used to guess one.
    salt: Uuid,
    values: BTreeMap<String, Value>,
}

impl Secrets {
    /// Takes the secret fields out of `spec`. The salt carries over from `self`.
    pub fn split(&self, kind: Kind, spec: &mut Value) -> Secrets {
        let take = |path: &String| Some((path.clone(), json::remove(spec, path)?));
        let values: BTreeMap<_, _> = secret_paths(kind).iter().filter_map(take).collect();
        let salt = if self.salt.is_nil() && !values.is_empty() { Uuid::new_v4() } else { self.salt };
        Secrets { salt, values }
    }

    /// `spec` with its secrets back in place.
    pub fn join(&self, spec: &Value) -> Value {
        let mut spec = spec.clone();
        self.restore(&mut spec);
        spec
    }

    pub fn restore(&self, spec: &mut Value) {
        for (path, value) in &self.values {
            json::set(spec, path, value.clone());
        }
    }

    /// For a PUT: puts back each secret that `spec` does not mention, since nobody can read one to send
    /// it again. An explicit null removes a secret, and so does giving its alternative.
    pub fn keep_omitted(&self, spec: &mut Value) {
        for (path, value) in &self.values {
            if !mentions(spec, path) && !gives_alternative(spec, path) {
                json::set(spec, path, value.clone());
            }
        }
    }

    /// For a PATCH: takes out of `spec` each secret that `patch` replaces whole instead of merging into.
    pub fn drop_superseded(&self, patch: &Value, spec: &mut Value) {
        for path in self.values.keys() {
            if gives_alternative(patch, path) || (path == "credentials" && mentions(patch, path)) {
                json::remove(spec, path);
            }
        }
    }

    /// Tells whether a value changed without keeping the value.
    pub fn fingerprint(&self, value: &Value) -> String {
        hex::encode(&Sha256::new().chain_update(self.salt).chain_update(value.to_string()).finalize()[..16])
    }

    /// Every secret as text, to scrub from what a cloud says.
    pub fn texts(&self) -> Vec<String> {
        fn collect(value: &Value, found: &mut Vec<String>) {
            match value {
                Value::String(text) => found.push(text.clone()),
                Value::Number(number) => found.push(number.to_string()),
                Value::Array(items) => items.iter().for_each(|item| collect(item, found)),
                Value::Object(members) => members.values().for_each(|member| collect(member, found)),
                Value::Null | Value::Bool(_) => {}
            }
        }
        let mut found = Vec::new();
        self.values.values().for_each(|value| collect(value, &mut found));
        found
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.values.keys().map(String::as_str)
    }

    /// The paths at which `other` differs.
    pub fn changed_paths<'a>(&'a self, other: &'a Secrets) -> impl Iterator<Item = &'a str> {
        let added = other.values.keys().filter(|path| !self.values.contains_key(*path));
        let paths = self.values.keys().chain(added);
        paths.filter(|path| self.values.get(*path) != other.values.get(*path)).map(String::as_str)
    }

    pub fn is_unused(&self) -> bool {
        self.salt.is_nil()
    }
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.values.keys()).finish()
    }
}

fn mentions(spec: &Value, path: &str) -> bool {
    path.split('.').try_fold(spec, |value, key| value.get(key)).is_some()
}

/// A key pair takes the place of a password.
fn gives_alternative(spec: &Value, path: &str) -> bool {
    path.strip_suffix("login.password")
        .is_some_and(|machine| json::get(spec, &format!("{machine}login.key_pair")).is_some())
}

/// Whether the field at `path` is a secret or holds one.
pub fn is_secret(kind: Kind, path: &str) -> bool {
    let holds = |secret: &String| {
        secret.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    secret_paths(kind).iter().any(holds)
}

/// `value`, or the mask if the field at `path` is secret.
pub fn masked(kind: Kind, path: &str, value: Option<&Value>) -> Value {
    value.map_or(Value::Null, |value| if is_secret(kind, path) { MASK.into() } else { value.clone() })
}
