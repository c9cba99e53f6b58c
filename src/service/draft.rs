//! Turns what a user sent into the record that would be stored, or into a list of all that is wrong.

use std::sync::Arc;

use jiff::Timestamp;

use super::{
    Caller, Code, Error, Result, accounts,
    edit::{Edit, Mode, read_document},
    inventory::Inventory,
    rollouts, rules, support,
};
use crate::{
    model::{
        document::Document,
        errors::FieldErrors,
        formats, json,
        kind::{Key, Kind},
        policy::{Management, OnDelete},
        preview::Outcome,
        status::Phase,
    },
    reconcile::claim_of,
    store::Record,
};

/// A record as an edit would leave it.
pub(super) struct Draft {
    pub record: Record,
    pub before: Option<Arc<Record>>,
    /// A record that must not have been touched meanwhile, and is touched by this.
    pub guard: Option<Record>,
}

impl Draft {
    pub fn outcome(&self) -> Outcome {
        match &self.before {
            None => Outcome::Created,
            Some(before) if before.stored.generation == self.record.stored.generation => Outcome::Unchanged,
            Some(_) => Outcome::Updated,
        }
    }

    /// The paths in which it differs from the stored record: those of the spec, and `labels`, `policy`, `cloud_id`.
    pub fn changed_paths(&self) -> Vec<String> {
        let Some(before) = &self.before else { return Vec::new() };
        let (old, new) = (before.document(), self.record.document());
        let outer = [
            ("labels", old.labels != new.labels),
            ("policy", old.policy != new.policy),
            ("cloud_id", old.cloud_id != new.cloud_id),
        ];
        let mut paths: Vec<String> =
            outer.iter().filter(|(_, changed)| *changed).map(|(path, _)| path.to_string()).collect();
        paths.extend(json::differences(&old.spec, &new.spec));
        paths.extend(before.secrets.changed_paths(&self.record.secrets).map(String::from));
        paths.sort();
        paths.dedup();
        paths
    }
}

pub(super) fn draft(edit: &Edit, inventory: &Inventory, caller: &Caller, now: Timestamp) -> Result<Draft> {
    let key = &edit.key;
    let before = match (edit.mode, inventory.get(key)) {
        (Mode::Patch, None) => return Err(Error::not_found(key)),
        (Mode::Create | Mode::Put, Some(before)) if before.deleting => {
            return Err(Code::Deleting.error(format!("{key} is being deleted; wait until it is gone")));
        }
        (Mode::Create, Some(_)) => {
            return Err(Code::AlreadyExists.error(format!("{key} exists already; use PUT or PATCH")));
        }
        (_, before) => before,
    };
    let mut errors = FieldErrors::default();
    let mut document = read_document(edit, before, &mut errors)?;
    settle_policy(&mut document, edit, before, &mut errors);
    for (label, value) in &document.labels {
        if let Err(rule) = formats::label_key(label).and(formats::label_value(value)) {
            errors.add(format!("/labels/{}", json::escape(label)), rule);
        }
    }

    let mut record = before.cloned().unwrap_or_else(|| Record::new(key, now));
    let parent = parent(&document, key, before, inventory, &mut errors)?;
    record.parent_id = parent.map(Record::id).or(record.parent_id);
    record.provider = match key.kind {
        Kind::Account => document.spec["provider"].as_str().and_then(|provider| provider.parse().ok()),
        _ => parent.and_then(|parent| parent.provider),
    };
    match key.kind {
        Kind::Project => {}
        Kind::Rollout => rollouts::check(&document, before, &mut errors),
        Kind::Account => accounts::check(&document, before, caller, &mut errors)?,
        _ => {
            let candidate = Candidate { document: &document, before, parent, inventory, key };
            rules::check(&candidate, &mut errors);
            support::check(&candidate, &mut errors);
        }
    }
    if !errors.is_empty() {
        return Err(errors.into());
    }

    record.secrets = record.secrets.split(key.kind, &mut document.spec);
    record.stored.document = document;
    let resumed =
        record.phase == Phase::Halted && edit.mode == Mode::Patch && edit.body["spec"]["paused"] == false;
    if resumed
        || before
            .is_none_or(|before| before.document() != record.document() || before.secrets != record.secrets)
    {
        advance(&mut record, now, resumed);
    }
    // New rollouts take turns on their project's row, so that two cannot both find a cluster free.
    let guard = parent.filter(|_| key.kind == Kind::Rollout && before.is_none()).cloned();
    Ok(Draft { record, before: inventory.shared(key).cloned(), guard })
}

/// A reconciled document that has passed its schema, and all that its rules need to see.
pub(super) struct Candidate<'a> {
    pub key: &'a Key,
    /// With its secrets.
    pub document: &'a Document,
    pub before: Option<&'a Record>,
    /// A cluster's account, or a child's cluster. `None` has been reported.
    pub parent: Option<&'a Record>,
    pub inventory: &'a Inventory,
}

impl Candidate<'_> {
    /// Its object exists, or may, and so is bound by what the cloud can change.
    pub fn existing(&self) -> Option<&Record> {
        self.before.filter(|before| before.has_object())
    }
}

/// Fixes `management` and `on_delete`, so that a later file that omits them cannot disarm them.
fn settle_policy(document: &mut Document, edit: &Edit, before: Option<&Record>, errors: &mut FieldErrors) {
    if !document.kind.is_reconciled() {
        return;
    }
    let old = before.map(Record::document);
    let (old_id, live_id) =
        (old.and_then(|old| old.cloud_id.clone()), before.and_then(|before| before.memory.cloud_id()));
    // Naming the object that the record has anyway adopts nothing.
    if document.cloud_id.is_none() || document.cloud_id.as_deref() == live_id {
        document.cloud_id.clone_from(&old_id);
    }
    let adopts = document.cloud_id != old_id;
    if document.cloud_id.as_ref().is_some_and(|id| id.trim().is_empty()) {
        errors.add("/cloud_id", "must not be empty");
    } else if adopts && before.is_some_and(Record::has_object) {
        errors.add("/cloud_id", "this record has its object; another can be named only once that is missing");
    }

    let policy = &mut document.policy;
    let mentioned = |member: &str| edit.body.pointer(&format!("/policy/{member}")).is_some();
    let kept = old.filter(|_| !adopts).map(|old| old.policy.clone()).unwrap_or_default();
    if !mentioned("management") {
        policy.management = kept.management;
    }
    if !mentioned("on_delete") {
        policy.on_delete = kept.on_delete;
    }
    let (management, on_delete) = match (&document.cloud_id, document.spec.get("server_id")) {
        (Some(_), _) => (Management::Observe, OnDelete::Forget),
        (None, Some(_)) => (Management::Manage, OnDelete::Detach),
        (None, None) => (Management::Manage, OnDelete::Destroy),
    };
    policy.management.get_or_insert(management);
    policy.on_delete.get_or_insert(on_delete);
}

/// The record that this one depends on.
fn parent<'a>(
    document: &Document,
    key: &Key,
    before: Option<&Record>,
    inventory: &'a Inventory,
    errors: &mut FieldErrors,
) -> Result<Option<&'a Record>> {
    let (pointer, parent_key) = match key.kind {
        Kind::Project => return Ok(None),
        Kind::Account | Kind::Rollout => return Ok(inventory.get(&Key::project(&key.project))),
        Kind::Cluster => (
            "/spec/account",
            Key::new(Kind::Account, &key.project, document.spec["account"].as_str().unwrap_or_default()),
        ),
        _ => ("/cluster", key.cluster_key()),
    };
    let parent = inventory.get(&parent_key);
    match parent {
        None => errors.add(pointer, format!("there is no {parent_key} in this project")),
        Some(parent) if parent.deleting && before.is_none() => {
            return Err(Code::Deleting.error(format!("{parent_key} is being deleted")));
        }
        Some(_) => {}
    }
    Ok(parent)
}

/// Starts a new generation.
fn advance(record: &mut Record, now: Timestamp, resumed: bool) {
    record.stored.generation += 1;
    record.stored.updated_at = now;
    record.claim = claim_of(record);
    if !record.kind().is_reconciled() {
        record.report.observed_generation = record.stored.generation;
    }
    match record.kind() {
        Kind::Project | Kind::Account => record.phase = Phase::Ready,
        Kind::Rollout => rollouts::take_write(record, resumed),
        _ => set_to_work(record),
    }
}

/// From the moment a write is acknowledged, its resource shows as at work.
pub(super) fn set_to_work(record: &mut Record) {
    record.reconciling = true;
    record.phase = match record.phase {
        _ if record.deleting => Phase::Deleting,
        Phase::Creating => Phase::Creating,
        _ if record.engaged => Phase::Updating,
        _ => Phase::Pending,
    };
}
