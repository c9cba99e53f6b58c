//! Holds a spec against its cloud's field table: what the cloud has, takes, needs and can change.

use serde_json::Value;

use super::draft::Candidate;
use crate::{
    cloud::{self, Review},
    model::{
        errors::{FieldErrors, suggestion},
        field::{self, Change, Field, Role, Table},
        json,
        kind::Kind,
        policy::Management,
        spec::Provider,
    },
    plan,
    store::Record,
};

pub(super) fn check(candidate: &Candidate, errors: &mut FieldErrors) {
    let Some(provider) = candidate.parent.and_then(|parent| parent.provider) else { return };
    let (document, kind) = (candidate.document, candidate.key.kind);
    let Some(driver) = cloud::driver(provider, kind) else {
        return errors.add("/kind", format!("{provider} has no {}s", kind.noun()));
    };
    let adopting = document.cloud_id.is_some();
    let mut walk = Walk { provider, kind, errors, creates: !adopting };
    walk.members(driver.table(), "", &document.spec, "/spec");
    walk.required(driver.table(), &document.spec, "/spec");

    let existing = candidate.existing().filter(|_| document.policy.management() != Management::Observe);
    let old_spec = existing.map(|before| before.secrets.join(&before.document().spec));
    if let Some((before, old_spec)) = existing.zip(old_spec.as_ref()) {
        for row in driver.table_for(&document.spec).iter().filter(|row| row.role == Role::Input) {
            check_change(row, candidate, before, old_spec, errors);
        }
    }
    let cluster = candidate
        .parent
        .filter(|_| kind.in_cluster())
        .map_or(&Value::Null, |cluster| &cluster.document().spec);
    let (name, spec, policy) = (&document.name, &document.spec, &document.policy);
    driver.check(&Review { name, spec, before: old_spec.as_ref(), cluster, policy, adopting }, errors);
}

struct Walk<'a> {
    provider: Provider,
    kind: Kind,
    errors: &'a mut FieldErrors,
    creates: bool,
}

impl Walk<'_> {
    /// Checks each member of `value`, whose paths in `table` start with `prefix`.
    fn members(&mut self, table: &Table, prefix: &str, value: &Value, pointer: &str) {
        for (name, value) in value.as_object().into_iter().flatten() {
            let (path, pointer) = (format!("{prefix}{name}"), format!("{pointer}/{name}"));
            let below = format!("{path}.");
            match field::row(table, &path) {
                Some(row) => self.value(row, value, &pointer),
                None if table
                    .iter()
                    .any(|row| row.role != Role::Observed && row.path.starts_with(&below)) =>
                {
                    self.members(table, &below, value, &pointer);
                }
                None if json::is_blank(value) => {}
                None => {
                    let (provider, noun) = (self.provider, self.kind.noun());
                    self.errors.add(
                        pointer,
                        format!("a {noun} on {provider} does not have this setting; remove it"),
                    );
                }
            }
        }
    }

    fn value(&mut self, row: &Field, value: &Value, pointer: &str) {
        match row.role {
            Role::Refused => return self.errors.add(pointer, row.note.unwrap_or_default()),
            Role::Inherited => {
                return self
                    .errors
                    .add(pointer, format!("follows the cluster's on {}; remove it", self.provider));
            }
            Role::Input | Role::Observed => {}
        }
        if let Err(rule) = within_range(row, value) {
            self.errors.add(pointer, rule);
        }
        let items = value
            .as_array()
            .map(|items| items.iter().enumerate().map(|(index, item)| (item, format!("{pointer}/{index}"))));
        for (item, pointer) in items.map_or_else(|| vec![(value, pointer.to_owned())], Iterator::collect) {
            if !row.allowed.is_empty() && !row.allowed.contains(item) {
                let allowed: Vec<String> = row.allowed.iter().map(plain).collect();
                let fix = suggestion(&plain(item), allowed.iter().map(String::as_str));
                self.errors.add(&pointer, format!("{} does not take this value; {fix}", self.provider));
            }
            if !row.members().is_empty() {
                self.members(row.members(), "", item, &pointer);
                self.required(row.members(), item, &pointer);
            }
        }
    }

    fn required(&mut self, table: &Table, value: &Value, pointer: &str) {
        for row in table.iter().filter(|row| row.required && self.creates) {
            if json::get(value, &row.path).is_none_or(json::is_blank) {
                self.errors.add(
                    format!("{pointer}/{}", row.path.replace('.', "/")),
                    format!("is required on {}", self.provider),
                );
            }
        }
    }
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

fn within_range(row: &Field, value: &Value) -> Result<(), String> {
    let Some((min, max)) = row.range else { return Ok(()) };
    let (measure, verb, unit) = match value {
        Value::String(text) => (text.chars().count() as f64, "have", " characters"),
        Value::Array(items) => (items.len() as f64, "have", " members"),
        Value::Object(members) => (members.len() as f64, "have", " members"),
        number => (number.as_f64().unwrap_or_default(), "be", ""),
    };
    match (min as f64..=max as f64).contains(&measure) {
        true => Ok(()),
        false if min == max => {
            Err(format!("must {verb} exactly {min}{}", unit.trim_end_matches(|c| c == 's' && min == 1)))
        }
        false => Err(format!("must {verb} {min} to {max}{unit}")),
    }
}

/// Refuses a new value that the existing object cannot take.
fn check_change(
    row: &Field,
    candidate: &Candidate,
    before: &Record,
    old_spec: &Value,
    errors: &mut FieldErrors,
) {
    let old = json::get(old_spec, &row.path);
    let Some(new) = json::get(&candidate.document.spec, &row.path).filter(|new| old != Some(new)) else {
        return;
    };
    // What the object has: as last read if it differs from the spec, else the spec's, else the cloud's choice.
    let drifted =
        before.report.drift.iter().find(|drift| drift.path == row.path).map(|drift| &drift.observed);
    let name = before.report.cloud_name.as_deref().filter(|_| row.path == "cloud_name").map(Value::from);
    let chosen = before.chosen(&row.path);
    // A version is only a floor, so what runs may be ahead of the spec without any drift.
    let running = before.running_version().filter(|_| row.path == "version").map(Value::from);
    let known = running.as_ref().or(drifted).or(old).or(chosen).or(name.as_ref());
    let live = known.or(row.default.as_ref()).unwrap_or(&Value::Null);
    let is_baseline = old.is_none() && !row.is_readable() && before.document().cloud_id.is_some();
    if is_baseline || plan::matches(row, new, live) {
        return;
    }
    let noun = candidate.key.kind.noun();
    match row.change {
        Change::Replace if !candidate.document.policy.allows_replace() => errors.spec(
            &row.path,
            format!("is fixed when a {noun} is made; set policy.allow_replace to replace the {noun} with a new one"),
        ),
        Change::Never => {
            let reason = row.note.map(|note| format!(". {note}")).unwrap_or_default();
            errors.spec(&row.path, format!("cannot change once the {noun} exists{reason}"));
        }
        Change::GrowOnly if !row.grows(live, new) => errors.spec(&row.path, format!("can only grow from {}", plain(live))),
        _ => {}
    }
}
