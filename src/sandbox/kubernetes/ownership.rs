//! Server-side apply: which manager owns which field, and what follows from that.
//!
//! A field is a path in the notation of `managedFields`: `f:name` steps into a map, `k:{…}` and `v:…`
//! pick an item of a list, and a final `.` is the item itself.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::failure::{Failure, Result};
use super::store::now;
use crate::sandbox::http::Fields;

type Path = Vec<String>;

/// Maps that are owned and replaced whole.
const ATOMIC_MAPS: [&str; 4] = ["selector", "nodeSelector", "labelSelector", "secretKeyRef"];
const OWNED_METADATA: [&str; 4] = ["labels", "annotations", "finalizers", "ownerReferences"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Owners(BTreeMap<Manager, Share>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Manager {
    operation: &'static str,
    name: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Share {
    paths: BTreeSet<Path>,
    time: String,
}

impl Owners {
    /// The live object with `config` applied: what the manager left out goes, unless another owns it too.
    pub fn apply(&mut self, name: &str, live: &Value, config: &Value, force: bool) -> Result<Value> {
        let manager = Manager { operation: "Apply", name: name.to_owned() };
        let (before, wanted) = (fields(live), fields(config));
        let changed = changed(&before, &wanted);
        if !force {
            self.refuse_conflicts(&manager, &changed)?;
        }
        let previous = self.0.remove(&manager).unwrap_or_default();
        self.release(|path| changed.contains(path));
        let paths: BTreeSet<Path> = wanted.into_keys().collect();
        let is_idle = changed.is_empty() && paths == previous.paths;
        self.0.insert(manager, Share { paths, time: if is_idle { previous.time } else { now() } });

        let mut merged = live.clone();
        merge(&mut merged, config, "");
        for path in previous.paths.iter().filter(|path| !self.is_held(path)) {
            remove(&mut merged, path, "");
        }
        self.forget_missing(&merged);
        Ok(merged)
    }

    /// Any other write takes over the fields that it changes, and never conflicts.
    pub fn update(&mut self, name: &str, old: &Value, new: &Value) {
        let changed = changed(&fields(old), &fields(new));
        if !changed.is_empty() {
            self.release(|path| changed.contains(path));
            let share = self.0.entry(Manager { operation: "Update", name: name.to_owned() }).or_default();
            share.paths.extend(changed);
            share.time = now();
        }
        self.forget_missing(new);
    }

    pub fn managed_fields(&self, api_version: &Value) -> Vec<Value> {
        let entry = |(manager, share): (&Manager, &Share)| {
            let mut tree = json!({});
            for path in &share.paths {
                path.iter().fold(&mut tree, |node, step| {
                    node[step] = node[step].or(json!({}));
                    &mut node[step]
                });
            }
            json!({
                "manager": manager.name, "operation": manager.operation, "apiVersion": api_version,
                "time": share.time, "fieldsType": "FieldsV1", "fieldsV1": tree,
            })
        };
        self.0.iter().map(entry).collect()
    }

    fn refuse_conflicts(&self, applier: &Manager, changed: &BTreeSet<Path>) -> Result {
        let others = self.0.iter().filter(|(manager, _)| *manager != applier);
        let conflicts: Vec<(String, String)> = others
            .flat_map(|(manager, share)| {
                let with = format!("conflict with {:?}", manager.name);
                share.paths.intersection(changed).map(move |path| (with.clone(), spell(path)))
            })
            .collect();
        let summary: Vec<_> = conflicts.iter().map(|(with, field)| format!("{with}: {field}")).collect();
        let message = match summary.len() {
            0 => return Ok(()),
            1 => format!("Apply failed with 1 conflict: {}", summary[0]),
            count => format!("Apply failed with {count} conflicts: {}", summary.join("\n")),
        };
        let cause =
            |(with, field)| json!({"reason": "FieldManagerConflict", "message": with, "field": field});
        let causes: Value = conflicts.into_iter().map(cause).collect();
        Err(Failure::new(409, "Conflict", message).with_details(json!({"causes": causes})))
    }

    /// Whether anyone owns this field, or something inside it.
    fn is_held(&self, path: &Path) -> bool {
        self.0
            .values()
            .any(|share| share.paths.range(path.clone()..).next().is_some_and(|next| next.starts_with(path)))
    }

    fn forget_missing(&mut self, object: &Value) {
        let present = fields(object);
        self.release(|path| {
            present.range(path.clone()..).next().is_none_or(|(next, _)| !next.starts_with(path))
        });
    }

    fn release(&mut self, is_lost: impl Fn(&Path) -> bool) {
        self.0.retain(|_, share| {
            share.paths.retain(|path| !is_lost(path));
            !share.paths.is_empty()
        });
    }
}

/// Merges as both apply and a strategic merge patch do: maps by key, lists by their items' identity.
pub fn merge(live: &mut Value, patch: &Value, field: &str) {
    match (live, patch) {
        (Value::Object(live), Value::Object(members)) if !ATOMIC_MAPS.contains(&field) => {
            for (name, value) in members {
                if value.is_null() {
                    live.remove(name);
                } else {
                    merge(live.entry(name).or_insert(Value::Null), value, name);
                }
            }
        }
        (Value::Array(live), Value::Array(items)) if identity(field, patch).is_some() => {
            let mut others = std::mem::take(live);
            for item in items {
                let same = others.iter().position(|other| identity(field, other) == identity(field, item));
                let mut merged = same.map_or(Value::Null, |index| others.remove(index));
                merge(&mut merged, item, "");
                live.push(merged);
            }
            live.append(&mut others);
        }
        (live, _) => *live = patch.clone(),
    }
}

/// The step that picks an item of the list `field`. `None` if that list is owned and replaced whole.
fn identity(field: &str, item: &Value) -> Option<String> {
    let key = match field {
        "containers" | "initContainers" | "env" | "volumes" | "imagePullSecrets" => {
            json!({"name": item["name"]})
        }
        "volumeMounts" => json!({"mountPath": item["mountPath"]}),
        "ownerReferences" => json!({"uid": item["uid"]}),
        "conditions" => json!({"type": item["type"]}),
        "ports" => {
            let number = if item["port"].is_null() { "containerPort" } else { "port" };
            json!({number: item[number], "protocol": item["protocol"].or("TCP")})
        }
        "finalizers" => return Some(format!("v:{item}")),
        _ => return None,
    };
    Some(format!("k:{key}"))
}

/// Every field of an object that can be owned, with its value.
fn fields(object: &Value) -> BTreeMap<Path, Value> {
    let mut found = BTreeMap::new();
    for (name, value) in object.as_object().into_iter().flatten() {
        match name.as_str() {
            "apiVersion" | "kind" | "status" => {}
            "metadata" => OWNED_METADATA.into_iter().for_each(|name| {
                collect(&value[name], name, vec!["f:metadata".into(), format!("f:{name}")], &mut found);
            }),
            _ => collect(value, name, vec![format!("f:{name}")], &mut found),
        }
    }
    found
}

fn collect(value: &Value, field: &str, path: Path, found: &mut BTreeMap<Path, Value>) {
    let below = |path: &Path, step: String| [path.as_slice(), &[step]].concat();
    match value {
        Value::Null => {}
        Value::Object(members) if !members.is_empty() && !ATOMIC_MAPS.contains(&field) => {
            for (name, member) in members {
                collect(member, name, below(&path, format!("f:{name}")), found);
            }
        }
        Value::Array(items) if identity(field, value).is_some() => {
            for item in items {
                let path = below(&path, identity(field, item).unwrap_or_default());
                if item.is_object() {
                    found.insert(below(&path, ".".into()), Value::Null);
                }
                collect(item, "", path, found);
            }
        }
        _ => _ = found.insert(path, value.clone()),
    }
}

fn changed(before: &BTreeMap<Path, Value>, after: &BTreeMap<Path, Value>) -> BTreeSet<Path> {
    // An empty map claims no more than that the map exists.
    let differs = |(path, value): &(&Path, &Value)| before.get(*path) != Some(value) && **value != json!({});
    after.iter().filter(differs).map(|(path, _)| path.clone()).collect()
}

/// Removes a field, and the maps and lists that this leaves empty.
fn remove(value: &mut Value, path: &[String], field: &str) {
    let Some((step, rest)) = path.split_first() else { return };
    match (value, step.strip_prefix("f:")) {
        (Value::Object(members), Some(name)) => {
            let Some(member) = members.get_mut(name) else { return };
            remove(member, rest, name);
            if rest.is_empty() || *member == json!({}) || *member == json!([]) {
                members.remove(name);
            }
        }
        (Value::Array(items), None) => {
            let is_it = |item: &Value| identity(field, item).as_ref() == Some(step);
            let Some(index) = items.iter().position(is_it) else { return };
            if rest.is_empty() || rest == ["."] {
                items.remove(index);
            } else {
                remove(&mut items[index], rest, "");
            }
        }
        _ => {}
    }
}

/// A path as conflicts name it: `.spec.containers[name="web"].image`.
fn spell(path: &Path) -> String {
    let spell_step = |step: &String| match step.split_once(':') {
        Some(("f", name)) => format!(".{name}"),
        Some(("k", key)) => {
            let key: BTreeMap<String, Value> = serde_json::from_str(key).unwrap_or_default();
            let pairs: Vec<_> = key.iter().map(|(name, value)| format!("{name}={value}")).collect();
            format!("[{}]", pairs.join(","))
        }
        Some((_, value)) => format!("[={value}]"),
        None => String::new(),
    };
    path.iter().map(spell_step).collect()
}
