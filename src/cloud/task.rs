//! What a driver is asked, and what it may answer.

use serde_json::{Map, Value, json};

use super::{Call, wire};
use crate::{
    model::{
        field::{Compare, Role, Table},
        json,
        object::Object,
        spec,
        status::{Note, Observed, Reason},
        version::Version,
    },
    plan::Difference,
};

/// A driver's notes on an operation of several steps. They are stored, and cleared at rest.
pub type Memo = Map<String, Value>;

/// The next thing to do toward a goal.
pub enum Step {
    /// The create or the delete itself, or any step of an update.
    Send(Call),
    /// A write that must come before the create or the delete, such as waking a cluster.
    Prepare(Call),
    Wait(Note),
    /// It cannot be done as things stand. It is asked again later, and ever more rarely.
    Refuse(Note),
    /// Nothing is left to send: every change that cannot be read back counts as applied.
    Done,
}

impl Step {
    pub fn wait(message: impl Into<String>) -> Step {
        Step::Wait(Reason::InProgress.note(message))
    }

    /// The same as a step on the way to a create or a delete.
    pub fn preparing(self) -> Step {
        if let Step::Send(call) = self { Step::Prepare(call) } else { self }
    }

    pub fn unsupported(message: impl Into<String>) -> Step {
        Step::Refuse(Reason::Unsupported.note(message))
    }

    /// An operation that the cloud accepted has failed.
    pub fn failed(message: impl Into<String>) -> Step {
        Step::Refuse(Reason::CloudFailed.note(message))
    }

    /// The cloud has no such version, or no way there.
    pub fn no_version<'a>(wanted: Version, offers: impl IntoIterator<Item = &'a str>) -> Step {
        let offers: Vec<&str> = offers.into_iter().collect();
        let offers = if offers.is_empty() { "none".into() } else { offers.join(", ") };
        Step::unsupported(format!("the cloud offers no way to version {wanted}; it offers {offers}"))
    }
}

/// An object to complete, and how much of it is of interest.
pub struct Subject<'a> {
    pub object: &'a mut Object,
    /// The paths of the rows that will be compared; `None` for all, as in discovery.
    pub wanted: Option<Vec<&'a str>>,
    /// What it should be, with its secrets. Null in discovery.
    pub spec: &'a Value,
    /// What was last observed, if the resource has been ready and untouched since. It spares reads
    /// whose answer only a change of ours can alter.
    pub settled: Option<&'a Observed>,
}

impl Subject<'_> {
    /// Whether the field at `path`, or any below it, will be compared.
    pub fn wants(&self, path: &str) -> bool {
        let within = |wanted: &&str| {
            wanted.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        self.wanted.as_ref().is_none_or(|wanted| wanted.iter().any(within))
    }
}

pub struct Create<'a> {
    pub table: &'static Table,
    /// The object's name in the cloud.
    pub name: &'a str,
    /// Must be stamped on the object so that `list` reports it.
    pub marker: &'a str,
    /// With its secrets. A pool's `size` is the size to start at, even if it is autoscaled.
    pub spec: &'a Value,
    /// For a node that joins a pool: the pool's cloud id.
    pub pool_id: Option<&'a str>,
}

impl Create<'_> {
    /// The create request, as far as the table words it. `cloud_name` is [`Create::name`].
    pub fn body(&self) -> Value {
        self.body_with(|_| {})
    }

    /// The same with the marker added to the map at `path`, such as `tags`.
    pub fn marked_body(&self, path: &str) -> Value {
        self.body_with(|spec| json::set(spec, &format!("{path}.{}", super::MARKER_KEY), self.marker.into()))
    }

    /// The same for a spec that `adjust` has had a hand in.
    pub fn body_with(&self, adjust: impl FnOnce(&mut Value)) -> Value {
        let mut spec = self.spec.clone();
        json::set(&mut spec, "cloud_name", self.name.into());
        adjust(&mut spec);
        wire::create_body(self.table, &spec)
    }

    /// The name with the marker as its suffix, cut to `limit` characters; see [`wire::marker_in_name`].
    pub fn marked_name(&self, limit: usize) -> String {
        let stem: String = self.name.chars().take(limit - self.marker.len() - 1).collect();
        format!("{}-{}", stem.trim_end_matches(['-', '.', '_']), self.marker)
    }

    pub fn get(&self, path: &str) -> Option<&Value> {
        json::get(self.spec, path)
    }

    /// Of an add-on.
    pub fn template(&self) -> &str {
        spec::addon_template(self.name, self.spec)
    }

    pub fn version(&self) -> Option<Version> {
        self.get("version")?.as_str()?.parse().ok()
    }
}

pub struct Update<'a> {
    pub table: &'static Table,
    pub object: &'a Object,
    /// The whole desired spec, with its secrets. Only `changes` may be carried out.
    pub spec: &'a Value,
    /// In the table's order. Empty only while the memo holds [`crate::plan::UNFINISHED`].
    pub changes: &'a [Difference],
    /// What the object is to become: as it is now, with `changes` made. Foreign keys are in it, and so
    /// is a pool's live size, held within its autoscaling bounds. Send from this, never from `spec`.
    pub target: Value,
    /// The ids of the cluster's children that policy lets us change. No step may touch another's machines.
    pub managed_ids: &'a [String],
}

impl<'a> Update<'a> {
    pub fn new(
        table: &'static Table,
        object: &'a Object,
        spec: &'a Value,
        changes: &'a [Difference],
    ) -> Update<'a> {
        let mut target = object.spec.clone();
        // What the object does not report, or is not held to, can only come from the spec.
        for row in
            table.iter().filter(|row| row.role != Role::Observed && !(row.is_readable() && row.is_planned()))
        {
            if let Some(value) = json::get(spec, &row.path) {
                json::set(&mut target, &row.path, value.clone());
            }
        }
        for change in changes {
            let value = change.applied_to(json::get(&target, change.path()));
            json::set(&mut target, change.path(), value);
        }
        let number = |path| json::get(&target, path).and_then(Value::as_u64);
        if let (Some(size), Some(min), Some(max)) =
            (number("size"), number("autoscaling.min"), number("autoscaling.max"))
            && changes.iter().any(|change| change.path() == "autoscaling")
        {
            target["size"] = size.max(min).min(max).into();
        }
        Update { table, object, spec, changes, target, managed_ids: &[] }
    }

    pub fn change(&self, path: &str) -> Option<&Difference> {
        self.changes.iter().find(|change| change.path() == path)
    }

    pub fn get(&self, path: &str) -> Option<&Value> {
        json::get(&self.target, path)
    }

    /// The update call of the first change. A table's order is thus the order of an update's steps.
    pub fn first_call(&self) -> &'static str {
        self.changes.iter().find_map(|change| change.field.update.as_ref()).map_or("", |update| update.call)
    }

    /// The changes whose rows name `call`.
    pub fn changes_for(&self, call: &str) -> impl Iterator<Item = &Difference> {
        self.changes
            .iter()
            .filter(move |change| change.field.update.as_ref().is_some_and(|update| update.call == call))
    }

    /// The paths of those changes, for [`Call::settles`].
    pub fn paths_for(&self, call: &str) -> Vec<&'static str> {
        self.changes_for(call).map(Difference::path).collect()
    }

    /// The body of `call` with only the fields that change.
    pub fn changed_body(&self, call: &str) -> Value {
        wire::update_body(self.changes_for(call).map(|change| change.field), call, &self.target)
    }

    /// The body of `call` with all its fields, for a cloud that may drop what is omitted.
    pub fn whole_body(&self, call: &str) -> Value {
        wire::update_body(self.table, call, &self.target)
    }

    /// The version to upgrade to, if that is among the changes.
    pub fn version(&self) -> Option<Version> {
        self.change("version")?.desired.as_ref()?.as_str()?.parse().ok()
    }

    /// The keys that go from the flat map at `path`.
    pub fn removed_keys(&self, path: &str) -> Vec<&str> {
        self.change(path).iter().flat_map(|change| &change.removed).map(|key| key[0].as_str()).collect()
    }

    /// An add-on's whole values after this update: the cloud's, with the plain and secret changes made.
    /// The driver reports the cloud's values under both `values` and `secret_values`.
    pub fn addon_values(&self) -> Value {
        let changes = self.changes.iter().filter(|change| matches!(change.field.compare, Compare::Keys));
        let current = self.object.get("values").cloned().unwrap_or(json!({}));
        changes.fold(current, |values, change| change.applied_to(Some(&values)))
    }
}

pub struct Delete<'a> {
    pub table: &'static Table,
    pub object: &'a Object,
    /// With its secrets. Null for an unmanaged object that goes with its cluster.
    pub spec: &'a Value,
    /// The machines leave the cluster and keep running.
    pub detach: bool,
    /// What it holds may go with it.
    pub cascade: bool,
    /// The existing servers that the cluster's records have attached. They are no pool's to destroy.
    pub server_ids: &'a [String],
}

impl Delete<'_> {
    pub fn get(&self, path: &str) -> Option<&Value> {
        json::get(self.spec, path)
    }
}
