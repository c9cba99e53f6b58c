//! What namespaces and claims have in common: labels, annotations and the marker among them.

use serde_json::{Value, json};

use super::api::{self, Api};
use crate::{
    cloud::{Call, Create, Result, Review, Subject, Update, wire},
    model::{
        errors::FieldErrors,
        field::{Compare, Field, Table, field, observed},
        formats::{label_key, label_value},
        json,
        object::{Object, State},
    },
};

pub const APPLY: &str = "Apply";
const MAPS: [&str; 2] = ["labels", "annotations"];

/// Keys that Kubernetes and kubectl keep for themselves start like this.
const BOOKKEEPING: [&str; 5] = [
    "kubernetes.io/metadata.name",
    "kubectl.kubernetes.io/",
    "pv.kubernetes.io/",
    "volume.kubernetes.io/",
    "volume.beta.kubernetes.io/storage-provisioner",
];

pub fn rows() -> Vec<Field> {
    let map = |name| field(name).wire(&format!("/metadata/{name}")).compare(Compare::Keys).update(APPLY);
    vec![
        map("labels"),
        map("annotations"),
        observed("state", "/status/phase"),
        observed("outputs.uid", "/metadata/uid"),
        observed("outputs.created_at", "/metadata/creationTimestamp"),
    ]
}

pub fn check(review: &Review<'_>, errors: &mut FieldErrors) {
    for map in MAPS {
        for (key, value) in review.spec[map].as_object().into_iter().flatten() {
            let value = value.as_str().filter(|_| map == "labels").unwrap_or_default();
            label_key(key).and(label_value(value)).unwrap_or_else(|rule| errors.entry(map, key, rule));
        }
    }
}

/// `state` counts unless the object is being deleted.
pub fn object(table: &Table, state: State, raw: Value) -> Result<Object> {
    let (id, state) = (api::id(&raw), if api::is_deleting(&raw) { State::Deleting } else { state });
    Ok(Object { name: id.clone(), id, ..wire::object(table, "/metadata/name", state, raw)? })
}

/// Keeps Kubernetes' own keys out of a discovered document.
pub fn tidy_for_discovery(subjects: &mut [Subject<'_>]) {
    for subject in subjects.iter_mut().filter(|subject| subject.wanted.is_none()) {
        for map in MAPS {
            if let Some(Value::Object(entries)) = subject.object.spec.get_mut(map) {
                entries.retain(|key, _| !BOOKKEEPING.iter().any(|start| key.starts_with(start)));
            }
        }
    }
}

pub fn create(api: Api<'_>, task: &Create<'_>) -> Call {
    let mut body = task.marked_body("annotations");
    json::put(&mut body, "/metadata/name", api::split_id(task.name).1.into());
    api.create(body)
}

/// The next write of an update. `body` holds what is to be applied besides the metadata.
pub fn update(api: Api<'_>, task: &Update<'_>, mut body: Value) -> Call {
    let live = &task.object.raw;
    // The uid keeps the write from making the object anew, or from reaching a namesake.
    let mut metadata = json!({"name": api::name(live), "uid": live["metadata"]["uid"]});
    // An apply removes only what an earlier apply put there, and a create or an adoption is none.
    if let Some(map) = MAPS.into_iter().find(|map| !task.removed_keys(map).is_empty()) {
        metadata[map] = task.removed_keys(map).into_iter().map(|key| (key, Value::Null)).collect();
        return api.patch(live, json!({"metadata": metadata}));
    }
    for map in MAPS {
        let ours = task.spec[map].as_object().into_iter().flatten();
        metadata[map] = ours.filter_map(|(key, _)| Some((key, task.target[map].get(key)?.clone()))).collect();
    }
    body["metadata"] = metadata;
    api.apply(body)
}
