//! One cluster's objects, and what every write to them has in common.

use std::collections::BTreeMap;
use std::fmt;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::admission;
use super::controllers::Progress;
use super::failure::{Failure, Result};
use super::ownership::Owners;
use super::resources::{NAMESPACES, Resource};
use crate::sandbox::http::Fields;
use crate::sandbox::ids;

/// What a client cannot change once the object exists.
const SYSTEM_METADATA: [&str; 5] =
    ["uid", "creationTimestamp", "deletionTimestamp", "generation", "resourceVersion"];

#[derive(Clone, Debug)]
pub struct Key {
    pub resource: &'static Resource,
    pub namespace: String,
    pub name: String,
}

impl Key {
    pub fn new(resource: &'static Resource, namespace: &str, name: &str) -> Key {
        Key { resource, namespace: namespace.to_owned(), name: name.to_owned() }
    }

    pub fn of(resource: &'static Resource, object: &Value) -> Key {
        Key::new(resource, object["metadata"]["namespace"].text(), object["metadata"]["name"].text())
    }

    /// Its place in a list.
    pub fn position(&self) -> String {
        format!("{}/{}", self.namespace, self.name)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?}", self.resource.qualify(self.resource.plural), self.name)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Store {
    /// By plural, then by [`Key::position`].
    entries: BTreeMap<&'static str, BTreeMap<String, Entry>>,
    revision: u64,
    pub(super) progress: Progress,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Entry {
    object: Value,
    owners: Owners,
}

/// Reading.
impl Store {
    /// It moves with every change.
    pub(super) fn revision(&self) -> u64 {
        self.revision
    }

    pub(super) fn get(&self, key: &Key) -> Option<&Value> {
        Some(&self.entry(key)?.object)
    }

    pub(super) fn require(&self, key: &Key) -> Result<&Value> {
        self.get(key).ok_or_else(|| Failure::not_found(key))
    }

    pub(super) fn all(&self, resource: &Resource) -> impl Iterator<Item = &Value> + use<'_> {
        self.entries.get(resource.plural).into_iter().flat_map(BTreeMap::values).map(|entry| &entry.object)
    }

    pub(super) fn within<'a>(
        &'a self,
        resource: &Resource,
        namespace: &'a str,
    ) -> impl Iterator<Item = &'a Value> + use<'a> {
        self.all(resource).filter(move |object| object["metadata"]["namespace"] == namespace)
    }

    /// Copies, for whoever changes the store while going through them.
    pub(super) fn snapshot(&self, resource: &'static Resource) -> Vec<(Key, Value)> {
        self.all(resource).map(|object| (Key::of(resource, object), object.clone())).collect()
    }

    /// An object as a client gets it.
    pub(super) fn render(&self, key: &Key) -> Result<Value> {
        let Entry { mut object, owners } = self.entry(key).ok_or_else(|| Failure::not_found(key))?.clone();
        let managed_fields = owners.managed_fields(&object["apiVersion"]);
        if !managed_fields.is_empty() {
            object["metadata"]["managedFields"] = managed_fields.into();
        }
        Ok(object)
    }

    fn entry(&self, key: &Key) -> Option<&Entry> {
        self.entries.get(key.resource.plural)?.get(&key.position())
    }
}

/// Writing.
impl Store {
    /// Creates or replaces an object. Its status stays as it is.
    pub(super) fn put(&mut self, key: &Key, object: &Value, manager: &str) -> Result {
        let Entry { object: old, mut owners } = self.entry(key).cloned().unwrap_or_default();
        let object = self.admit(key, object)?;
        owners.update(manager, &old, &object);
        self.commit(key, Entry { object, owners });
        Ok(())
    }

    pub(super) fn apply(&mut self, key: &Key, config: &Value, manager: &str, force: bool) -> Result {
        let Entry { object: live, mut owners } = self.entry(key).cloned().unwrap_or_default();
        let merged = owners.apply(manager, &live, config, force)?;
        let object = self.admit(key, &merged)?;
        self.commit(key, Entry { object, owners });
        Ok(())
    }

    /// Changes an object as the cluster itself does, past all checks.
    pub(super) fn edit(&mut self, key: &Key, change: impl FnOnce(&mut Value)) {
        if let Some(mut entry) = self.entry(key).cloned() {
            change(&mut entry.object);
            self.commit(key, entry);
        }
    }

    /// Removes an object at once, or marks it for the controllers if something has to happen first.
    pub(super) fn delete(&mut self, key: &Key) {
        let Some(object) = self.get(key) else { return };
        let is_running = !object["spec"]["nodeName"].is_null() && !is_finished(object);
        let lingers = is_running || key.resource.kind == NAMESPACES.kind || has_finalizers(object);
        if !lingers {
            return self.remove(key);
        }
        self.edit(key, |object| {
            object["metadata"]["deletionTimestamp"] = object["metadata"]["deletionTimestamp"].or(now());
            if key.resource.kind == NAMESPACES.kind {
                object["status"]["phase"] = "Terminating".into();
            }
        });
    }

    pub(super) fn remove(&mut self, key: &Key) {
        let removed = self.entries.entry(key.resource.plural).or_default().remove(&key.position());
        self.revision += u64::from(removed.is_some());
    }

    /// The object as it would be stored, with its defaults and what only the server sets.
    fn admit(&self, key: &Key, given: &Value) -> Result<Value> {
        let old = self.get(key);
        check_preconditions(key, old, &given["metadata"])?;
        let mut object = admission::decode(key, given)?;
        if let Some(old) = old {
            for name in SYSTEM_METADATA {
                copy_member(&old["metadata"], &mut object["metadata"], name);
            }
        } else {
            let fresh = json!({"uid": ids::uuid(), "creationTimestamp": now()});
            SYSTEM_METADATA.into_iter().for_each(|name| copy_member(&fresh, &mut object["metadata"], name));
        }
        copy_member(old.unwrap_or(&Value::Null), &mut object, "status");
        admission::admit(self, key, old, &mut object)?;

        let has_generation = matches!(key.resource.kind, "Deployment" | "PodDisruptionBudget");
        if has_generation && old.is_none_or(|old| old["spec"] != object["spec"]) {
            object["metadata"]["generation"] =
                (object["metadata"]["generation"].as_u64().unwrap_or(0) + 1).into();
        }
        Ok(object)
    }

    /// A write that changes nothing keeps its resource version.
    fn commit(&mut self, key: &Key, mut entry: Entry) {
        if self.entry(key) != Some(&entry) {
            self.revision += 1;
            entry.object["metadata"]["resourceVersion"] = self.revision.to_string().into();
            self.entries.entry(key.resource.plural).or_default().insert(key.position(), entry);
        }
    }
}

/// Holds a write to the `uid` and `resourceVersion` in `expected`, where it names them.
pub fn check_preconditions(key: &Key, object: Option<&Value>, expected: &Value) -> Result {
    let found = &object.unwrap_or(&Value::Null)["metadata"];
    let differs = |name: &str| !expected[name].text().is_empty() && expected[name] != found[name];
    if differs("uid") {
        let (expected, found) = (expected["uid"].text(), found["uid"].text());
        let why =
            format!("Precondition failed: UID in precondition: {expected}, UID in object meta: {found}");
        return Err(Failure::conflict(key, &why));
    }
    if object.is_some() && differs("resourceVersion") {
        let why =
            "the object has been modified; please apply your changes to the latest version and try again";
        return Err(Failure::conflict(key, why));
    }
    Ok(())
}

fn copy_member(from: &Value, to: &mut Value, name: &str) {
    match (from.get(name), to.as_object_mut()) {
        (Some(value), Some(members)) => _ = members.insert(name.to_owned(), value.clone()),
        (None, Some(members)) => _ = members.remove(name),
        _ => {}
    }
}

pub fn now() -> String {
    Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}

pub fn is_deleting(object: &Value) -> bool {
    !object["metadata"]["deletionTimestamp"].is_null()
}

pub fn has_finalizers(object: &Value) -> bool {
    !object["metadata"]["finalizers"].items().is_empty()
}

pub fn is_finished(pod: &Value) -> bool {
    matches!(pod["status"]["phase"].text(), "Succeeded" | "Failed")
}

/// Whether a Pod or Node is ready and here to stay.
pub fn is_ready(object: &Value) -> bool {
    let conditions = object["status"]["conditions"].items();
    !is_deleting(object) && conditions.iter().any(|each| each["type"] == "Ready" && each["status"] == "True")
}
