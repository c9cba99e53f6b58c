//! Compares a spec with an object, row by row.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Desired, Slot};
use crate::model::{
    field::{Change, Compare, Field},
    json::{self, is_blank},
    kind::Kind,
    object::Object,
    policy::OnDrift,
    secrets::{is_secret, masked},
    status::Drift,
    version::Version,
};

/// Names one entry of a map (by the keys that lead to it) or of a list of taints (by key and effect).
pub type Key = Vec<String>;

/// One field in which an object differs from its spec.
#[derive(Clone)]
pub struct Difference {
    pub field: &'static Field,
    /// Absent if the field must be switched off or emptied of our keys.
    pub desired: Option<Value>,
    /// As far as it is ours: of a map, only our keys.
    pub observed: Option<Value>,
    /// Keys of ours that must go.
    pub removed: Vec<Key>,
    /// A user asked for it, as opposed to the cloud having moved.
    pub edit: bool,
    /// Carrying it out removes or reinstalls machines.
    pub destroys: bool,
    pub needs_successor: bool,
}

impl Difference {
    pub fn path(&self) -> &'static str {
        &self.field.path
    }

    /// What the field becomes when this change is made to `current`. Foreign keys stay.
    pub fn applied_to(&self, current: Option<&Value>) -> Value {
        if !matches!(self.field.compare, Compare::Keys) {
            return self.desired.clone().unwrap_or_default();
        }
        let mut merged = current.map(entries).unwrap_or_default();
        merged.retain(|key, _| !self.removed.contains(key));
        merged.extend(self.desired.iter().flat_map(entries));
        assemble(merged, self.path())
    }

    /// Whether the cloud can make this change to the object as it is.
    pub fn is_possible(&self) -> bool {
        match (self.field.change, &self.observed, &self.desired) {
            (Change::Never | Change::Replace, ..) => false,
            (Change::GrowOnly, Some(old), Some(new)) => self.field.grows(old, new),
            _ => true,
        }
    }

    /// Whether it is an upgrade or a replacement, which start only inside a disruption window.
    pub fn disrupts(&self) -> bool {
        let upgrades = matches!(self.field.compare, Compare::Version) && self.is_possible();
        upgrades || self.needs_successor || self.field.change == Change::RebuildsNodes
    }

    pub fn as_drift(&self, kind: Kind) -> Drift {
        let shown = |value: &Option<Value>| masked(kind, self.path(), value.as_ref());
        Drift { path: self.path().into(), desired: shown(&self.desired), observed: shown(&self.observed) }
    }
}

/// Lists what differs, and notes in `slot` what is confirmed.
pub(super) fn differences(desired: &Desired, slot: &mut Slot, object: &Object) -> Vec<Difference> {
    slot.compared = true;
    let rows = desired.table.iter().filter(|row| row.is_planned());
    let mut found: Vec<Difference> = rows.filter_map(|row| difference(desired, slot, object, row)).collect();
    let edits = found.iter().filter(|difference| difference.edit);
    let restarting: Vec<&str> = edits.filter_map(|edit| edit.field.restarts.as_deref()).collect();
    for difference in &mut found {
        difference.edit |= restarting.contains(&difference.path());
    }
    found
}

fn difference(
    desired: &Desired,
    slot: &mut Slot,
    object: &Object,
    row: &'static Field,
) -> Option<Difference> {
    let wanted = json::get(&desired.spec, &row.path);
    // A fixed size is a statement about autoscaling too.
    let must_be_off = row.path == "autoscaling" && json::get(&desired.spec, "size").is_some();
    if wanted.is_none() && !must_be_off && !slot.owned.contains_key(&row.path) {
        // A readable field is the cloud's again, and setting it once more will be an edit.
        if row.is_readable() {
            slot.applied.remove(&row.path);
        }
        return None;
    }
    let applied = slot.applied.get(&row.path);
    let current = if row.is_readable() { object.get(&row.path) } else { applied };
    let removed = removed_keys(desired, slot, row, current);
    let memento = wanted.map(|value| remembered(desired, row, value));
    let in_doubt = slot.doubts.contains_key(&row.path);
    let same = match (if row.is_readable() { wanted } else { memento.as_ref() }, current) {
        (Some(_), _) if in_doubt && !row.is_readable() => false,
        (Some(_), None) if !row.is_readable() && slot.adopted => true,
        (Some(wanted), Some(current)) if row.path == "cloud_name" && row.change == Change::Replace => {
            is_name_or_successor(wanted, current)
        }
        (Some(wanted), current) => matches(row, wanted, current.unwrap_or(&Value::Null)),
        (None, current) => !must_be_off || current.is_none(),
    };
    if same && removed.is_empty() {
        slot.confirm(desired, row, wanted);
        return None;
    }

    let edit = match wanted {
        None if must_be_off => applied.is_some() || !slot.applied.contains_key("size"),
        _ => memento.as_ref() != applied || !removed.is_empty() || in_doubt,
    };
    let replaceable = desired.kind.has_machines() && desired.policy.allows_replace();
    let needs_successor = replaceable
        && match row.change {
            Change::Replace => edit || (slot.converged && desired.on_drift() == OnDrift::Enforce),
            // A new object's first updates only finish its creation.
            Change::NewNodesOnly => edit && (slot.converged || applied.is_some()),
            _ => false,
        };
    Some(Difference {
        field: row,
        desired: wanted.cloned(),
        observed: current.map(|current| our_part(row, current, wanted, &removed)),
        destroys: row.change == Change::RebuildsNodes || stops_machines(&row.path, desired, object),
        removed,
        edit,
        needs_successor,
    })
}

/// Whether an object whose field is `observed` satisfies `desired`.
pub fn matches(row: &Field, desired: &Value, observed: &Value) -> bool {
    match row.compare {
        Compare::Value => covers(desired, observed),
        Compare::Set => {
            let (desired, observed) = (json::list(desired, ""), json::list(observed, ""));
            desired.iter().all(|item| observed.iter().any(|other| covers(item, other)))
                && observed.iter().all(|other| desired.iter().any(|item| covers(item, other)))
        }
        Compare::Keys if desired.is_string() => desired == observed,
        Compare::Keys => {
            let observed = entries(observed);
            entries(desired)
                .iter()
                .all(|(key, value)| observed.get(key).is_some_and(|other| covers(value, other)))
        }
        Compare::Version => {
            let parse = |value: &Value| value.as_str()?.parse::<Version>().ok();
            parse(observed).zip(parse(desired)).is_some_and(|(running, floor)| running.meets(floor))
        }
        Compare::With(same) => same(desired, observed),
    }
}

/// Equal in all that `desired` sets.
fn covers(desired: &Value, observed: &Value) -> bool {
    match (desired, observed) {
        (Value::Object(members), _) => members.iter().all(|(key, value)| covers(value, &observed[key])),
        (Value::Array(ours), Value::Array(theirs)) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(ours, theirs)| covers(ours, theirs))
        }
        (Value::Number(ours), Value::Number(theirs)) => ours.as_f64() == theirs.as_f64(),
        (Value::Bool(false), Value::Null) => true,
        _ => desired == observed || (is_blank(desired) && is_blank(observed)),
    }
}

/// The form in which an applied value is stored.
pub(super) fn remembered(desired: &Desired, row: &Field, value: &Value) -> Value {
    if is_secret(desired.kind, &row.path) { desired.secrets.fingerprint(value).into() } else { value.clone() }
}

/// The entries of a map or of a list of taints.
pub(super) fn entries(value: &Value) -> BTreeMap<Key, Value> {
    let taint = |taint: &Value| {
        let part = |name| json::text(taint, name).unwrap_or_default().to_owned();
        let (key, effect) = (part("/key"), part("/effect"));
        (vec![key.clone(), effect.clone()], json!({"key": key, "value": part("/value"), "effect": effect}))
    };
    match value {
        Value::Array(taints) => taints.iter().map(taint).collect(),
        Value::Object(_) => json::leaves(value).into_iter().map(|(key, leaf)| (key, leaf.clone())).collect(),
        _ => BTreeMap::new(),
    }
}

fn assemble(entries: BTreeMap<Key, Value>, path: &str) -> Value {
    if path == "taints" {
        return entries.into_values().collect();
    }
    let mut map = json!({});
    for (key, value) in entries {
        *key.iter().fold(&mut map, |map, step| json::member(map, step)) = value;
    }
    map
}

/// Keys that we applied, that the spec has dropped, and that the object still has.
fn removed_keys(desired: &Desired, slot: &Slot, row: &Field, current: Option<&Value>) -> Vec<Key> {
    let (Some(owned), Some(current)) = (slot.owned.get(&row.path), current) else { return Vec::new() };
    // `values` and `secret_values` fill one map, so a key that moves between them stays.
    let plain = row.path.strip_prefix("secret_").unwrap_or(&row.path);
    let twins = [plain.to_owned(), format!("secret_{plain}")];
    let kept: BTreeMap<_, _> =
        twins.iter().filter_map(|path| json::get(&desired.spec, path)).flat_map(entries).collect();
    let present = entries(current);
    owned.iter().filter(|key| present.contains_key(*key) && !kept.contains_key(*key)).cloned().collect()
}

fn our_part(row: &Field, current: &Value, wanted: Option<&Value>, removed: &[Key]) -> Value {
    if !matches!(row.compare, Compare::Keys) {
        return current.clone();
    }
    let wanted = wanted.map(entries).unwrap_or_default();
    let mut ours = entries(current);
    ours.retain(|key, _| wanted.contains_key(key) || removed.contains(key));
    assemble(ours, &row.path)
}

/// Where a name cannot change, a successor keeps the suffix that it needed beside its predecessor.
fn is_name_or_successor(wanted: &Value, current: &Value) -> bool {
    let suffix =
        wanted.as_str().zip(current.as_str()).and_then(|(wanted, current)| current.strip_prefix(wanted));
    suffix.is_some_and(|suffix| suffix.is_empty() || (suffix.len() == 5 && suffix.starts_with('-')))
}

/// Whether bringing `path` to the spec takes running machines away.
fn stops_machines(path: &str, desired: &Desired, object: &Object) -> bool {
    let number = |path| json::get(&desired.spec, path).and_then(Value::as_u64);
    match path {
        "size" | "autoscaling" => number("size")
            .or(number("autoscaling.max"))
            .zip(object.size())
            .is_some_and(|(most, live)| most < live),
        "hibernated" => desired.spec["hibernated"] == true,
        _ => false,
    }
}
