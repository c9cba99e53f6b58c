//! What is known of one cloud object, and how each write and its answer change that.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Answer, Desired, Difference, Verdict, View, calls::Sent, diff};
use crate::model::{
    field::{Change, Compare, Field},
    json,
    object::Object,
    status::{Phase, Reason},
};

/// While a memo holds this key, the driver is asked to update a ready object even if nothing differs.
/// It is for an operation whose last step comes after its effect shows.
pub const UNFINISHED: &str = "unfinished";

/// One cloud object of a resource, from before its creation until after its deletion.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Slot {
    /// Stamped on the object, to find it when a create's answer is lost.
    pub marker: String,
    pub cloud_id: Option<String>,
    pub stage: Stage,
    /// The driver's own notes on an operation of several steps.
    pub memo: Map<String, Value>,
    /// What the delete leaves behind, for the last event.
    pub leftovers: Vec<String>,
    /// The objects that it stood for before they vanished.
    pub(super) former_ids: Vec<String>,
    /// The other objects with its marker in the latest view.
    pub(super) twins: Vec<String>,
    /// Somebody else made it.
    pub(super) adopted: bool,
    /// It was there by its natural key before we asked for it.
    pub(super) taken_over: bool,
    pub(super) seen: bool,
    /// It has been in a state in which it could be compared.
    pub(super) compared: bool,
    /// It has matched the whole spec at some time.
    pub(super) converged: bool,
    pub(super) delete_sent: bool,
    /// An upgrade has begun, and goes on even if its window closes.
    pub(super) disrupting: bool,
    pub(super) intent: Option<Intent>,
    /// Creates that went unanswered and that no object accounts for yet.
    pub(super) strays: u32,
    /// The time after which the last create cannot have left this process.
    pub(super) create_deadline: Option<Timestamp>,
    pub(super) absence: Option<Absence>,
    /// By path, the value that the object is known to have taken. A secret is kept as its fingerprint.
    pub(super) applied: BTreeMap<String, Value>,
    /// By path, the unanswered calls by which the object may hold another value than `applied`.
    pub(super) doubts: BTreeMap<String, u32>,
    /// By path, the keys that we have put there and so may remove.
    pub(super) owned: BTreeMap<String, Vec<diff::Key>>,
    /// The deadline of a call that was sent and whose answer is not recorded.
    pub(super) writing_until: Option<Timestamp>,
    /// The calls sent since it was last at rest, by digest.
    pub(super) sent: BTreeMap<String, Sent>,
}

/// How far the drain of an object that is being replaced has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    #[default]
    Serving,
    /// Some of its nodes may be cordoned.
    Draining,
    /// Its delete may have reached the cloud, so not even a revert can keep it.
    Drained,
}

/// A create whose object has no known id yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Intent {
    pub accepted: bool,
    pub once: bool,
    /// Why it has failed, if the cloud has said so.
    pub failure: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Absence {
    pub since: Timestamp,
    pub credentials: i64,
}

impl Slot {
    /// Records, before it is sent, that a create will be.
    pub fn begin_create(&mut self, desired: &Desired, once: bool, deadline: Timestamp) {
        self.intent = Some(Intent { accepted: false, once, failure: None });
        let earlier = Some(std::mem::take(&mut self.applied)).filter(|_| self.strays > 0);
        self.strays += 1;
        self.create_deadline = Some(deadline);
        for row in desired.table.iter().filter(|row| row.is_planned()) {
            let Some(value) = json::get(&desired.spec, &row.path) else { continue };
            // What can change in place counts as applied only once it has been read back.
            let confirmed_later =
                row.is_readable() && matches!(row.change, Change::InPlace | Change::GrowOnly);
            let sent_later = row.create.is_none() && row.update.is_some();
            if !confirmed_later && !sent_later {
                let memento = diff::remembered(desired, row, value);
                // The object that turns up may come from an earlier create, with another value.
                if earlier.as_ref().is_some_and(|earlier| earlier.get(&row.path) != Some(&memento)) {
                    self.doubt(&[&row.path]);
                }
                self.applied.insert(row.path.clone(), memento);
            }
            if matches!(row.compare, Compare::Keys) {
                self.own(&row.path, value);
            }
        }
    }

    pub fn end_create(&mut self, answer: Answer, id: Option<String>, now: Timestamp) {
        self.create_deadline = Some(now);
        if answer == Answer::Unknown {
            return;
        }
        self.strays = self.strays.saturating_sub(1);
        // If nothing of ours can have landed, whatever turns up was there before.
        if answer == Answer::Refused && self.strays == 0 {
            self.create_deadline = None;
        }
        if id.is_some() {
            self.doubts.clear();
        }
        self.cloud_id = id;
        let unlisted = answer == Answer::Accepted && self.cloud_id.is_none();
        self.intent =
            self.intent.take().filter(|_| unlisted).map(|intent| Intent { accepted: true, ..intent });
    }

    /// Whether the cloud has accepted a create whose object has never been usable.
    pub fn is_being_made(&self) -> bool {
        let is_accepted = self.intent.as_ref().map_or(self.cloud_id.is_some(), |intent| intent.accepted);
        is_accepted && self.create_deadline.is_some() && !self.compared
    }

    /// That create has failed and left nothing. What holds data, as a server does, is not tried again unasked.
    pub fn fail_create(&mut self, desired: &Desired, reason: &str) -> Verdict {
        (self.cloud_id, self.intent) = (None, None);
        if !desired.kind.holds_data() {
            return Verdict::Rejected(Reason::CloudFailed.note(reason));
        }
        let failure = format!("{reason}; put that right, then reconcile with recreate set to true");
        self.intent = Some(Intent { accepted: false, once: true, failure: Some(failure.clone()) });
        Verdict::Rest(Phase::Failed, Some(Reason::CloudFailed.note(failure)))
    }

    /// Records, before they are sent, that `changes` will be.
    pub fn begin_update(&mut self, changes: &[Difference]) {
        for change in changes {
            self.disrupting |= change.disrupts();
            // Until it is read back the object may hold either value, so a revert is an edit too.
            if change.edit && change.field.is_readable() {
                self.applied.remove(change.path());
            }
            if let (Compare::Keys, Some(value)) = (change.field.compare, &change.desired) {
                self.own(change.path(), value);
            }
        }
    }

    /// Records, before it is sent, a call that changes `paths`. Without an answer, they may hold either value.
    pub fn doubt(&mut self, paths: &[&str]) {
        for path in paths {
            *self.doubts.entry((*path).into()).or_default() += 1;
        }
    }

    /// That call was refused.
    pub fn dispel(&mut self, paths: &[&str]) {
        self.doubts.retain(|path, calls| {
            *calls -= u32::from(paths.contains(&path.as_str()));
            *calls > 0
        });
    }

    /// Takes the cloud's word for changes that cannot be read back.
    pub fn settle<'c>(&mut self, desired: &Desired, changes: impl IntoIterator<Item = &'c Difference>) {
        for change in changes.into_iter().filter(|change| !change.field.is_readable()) {
            self.confirm(desired, change.field, change.desired.as_ref());
        }
    }

    /// Gives up the keys that `changes` remove. An add-on's removed value stays, at its default.
    pub fn disown(&mut self, changes: &[Difference]) {
        for change in changes {
            if let Some(owned) = self.owned.get_mut(change.path()) {
                owned.retain(|key| !change.removed.contains(key));
            }
        }
    }

    /// Records, before it is sent, that a delete will be.
    pub fn begin_delete(&mut self) {
        if self.stage == Stage::Draining {
            self.stage = Stage::Drained;
        }
    }

    /// Only an accepted delete lets a single list prove that the object is gone.
    pub fn end_delete(&mut self, answer: Answer, surplus: bool) {
        match surplus {
            true if answer == Answer::Accepted => self.strays = self.strays.saturating_sub(1),
            true => {}
            false if answer == Answer::Refused && self.stage == Stage::Drained && !self.delete_sent => {
                self.stage = Stage::Draining;
            }
            false => self.delete_sent |= answer == Answer::Accepted,
        }
    }

    pub(super) fn found(&mut self, object: &Object) {
        if self.cloud_id.is_none() {
            let answered = self.intent.take().is_some_and(|intent| intent.accepted);
            self.taken_over = self.create_deadline.is_none() && object.marker.as_ref() != Some(&self.marker);
            self.adopted = self.create_deadline.is_none();
            self.strays = self.strays.saturating_sub(u32::from(!answered));
            self.writing_until = None;
            self.cloud_id = Some(object.id.clone());
        }
        self.seen = true;
        self.absence = None;
    }

    /// Keeps the marker, so that an object that was only hidden shows up as a twin.
    pub(super) fn start_over(&mut self) {
        let Slot { marker, mut former_ids, cloud_id, .. } = std::mem::take(self);
        former_ids.extend(cloud_id);
        *self = Slot { marker, former_ids, ..Slot::default() };
    }

    pub(super) fn come_to_rest(&mut self, matching: bool) {
        self.converged |= matching;
        self.disrupting = false;
        self.delete_sent = false;
        self.writing_until = None;
        self.sent.clear();
        self.memo.clear();
    }

    pub(super) fn confirm(&mut self, desired: &Desired, row: &Field, value: Option<&Value>) {
        self.owned.remove(&row.path);
        self.doubts.remove(&row.path);
        let Some(value) = value else {
            self.applied.remove(&row.path);
            return;
        };
        self.applied.insert(row.path.clone(), diff::remembered(desired, row, value));
        if matches!(row.compare, Compare::Keys) {
            self.own(&row.path, value);
        }
    }

    fn own(&mut self, path: &str, value: &Value) {
        let owned = self.owned.entry(path.into()).or_default();
        owned.extend(diff::entries(value).into_keys());
        owned.sort();
        owned.dedup();
    }

    /// From when on a list that lacks the object shows that the last create did not make it.
    pub(super) fn quiet_from(&self, view: &View) -> Timestamp {
        self.create_deadline.map_or(Timestamp::MIN, |deadline| deadline + view.settle_time)
    }

    pub(super) fn awaits_stray(&self, view: &View) -> bool {
        self.strays > 0 && view.at < self.quiet_from(view)
    }
}
