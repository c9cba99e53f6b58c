//! Turns what a pass found into a phase, and says when to look again.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Desired, Memory};
use crate::model::{
    policy::Timeouts,
    status::{Note, Phase, Reason},
};

/// Where a pass left a resource.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Rest(Phase, Option<Note>),
    Working(Note),
    /// Nothing could be learnt, so the phase stands.
    Unsure(Note),
    /// The cloud said no. It is asked again later, and ever more rarely.
    Rejected(Note),
    /// The cloud refuses to be read. The same, but the first read that works ends it.
    Unreadable(Note),
    /// The record can go.
    Gone,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// The stamps of the resource and its account when this stretch of work began.
    stamps: (i64, i64),
    /// Since when it has been away from rest.
    since: Option<Timestamp>,
    last_write: Option<Timestamp>,
    failure: Option<Failure>,
    /// Its object has been at rest before, so further work is an update.
    established: bool,
    /// The paths that have drifted, so that each drift makes one event.
    drifted: Vec<String>,
    /// The stamp of the last reconcile request that has been carried out.
    pub handled_request: i64,
    /// The stamp of the last one whose leave to recreate has been used, or has lapsed.
    pub handled_recreate: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Failure {
    note: Note,
    on_read: bool,
    count: u32,
    retry_at: Timestamp,
}

const FIRST_POLL: Duration = Duration::from_millis(100);
const SLOWEST_POLL: Duration = Duration::from_secs(30);
const FIRST_RETRY: Duration = Duration::from_secs(2);
const RAREST_RETRY: Duration = Duration::from_secs(3600);

impl Memory {
    /// Anything new from a user, to the resource or its account, clears back-off and restarts the clocks.
    /// Returns whether there was anything.
    pub fn notice(&mut self, stamps: (i64, i64)) -> bool {
        let touched = self.progress.stamps != stamps;
        if touched {
            if self.progress.stamps.0 != stamps.0 {
                self.forget_calls();
            }
            self.progress = Progress { stamps, since: None, failure: None, ..self.progress.clone() };
        }
        touched
    }
}

impl Progress {
    /// The last rejection, while it is too early to ask again.
    pub fn backing_off(&self, now: Timestamp) -> Option<&Note> {
        self.failure
            .as_ref()
            .filter(|failure| !failure.on_read && now < failure.retry_at)
            .map(|failure| &failure.note)
    }

    /// Notes which paths have drifted now, and gives those that newly have and those that no longer have.
    pub fn track_drift(&mut self, paths: Vec<&str>) -> (Vec<String>, Vec<String>) {
        let before = std::mem::replace(&mut self.drifted, paths.into_iter().map(Into::into).collect());
        let missing_from = |these: &[String], those: &[String]| {
            these.iter().filter(|path| !those.contains(path)).cloned().collect()
        };
        (missing_from(&self.drifted, &before), missing_from(&before, &self.drifted))
    }

    pub(super) fn is_established(&self) -> bool {
        self.established
    }

    pub fn wrote(&mut self, now: Timestamp) {
        self.last_write = Some(now);
    }

    /// Records `verdict`, and gives the phase and note for the status.
    pub fn conclude(
        &mut self,
        verdict: Verdict,
        desired: &Desired,
        before: Phase,
        exists: bool,
        now: Timestamp,
    ) -> (Phase, Option<Note>) {
        let on_read = matches!(verdict, Verdict::Unreadable(_));
        match verdict {
            Verdict::Rest(phase, note) => {
                self.established |= matches!(phase, Phase::Ready | Phase::Drifted | Phase::Hibernated);
                self.established &= phase != Phase::Missing;
                if phase != Phase::Failed {
                    self.failure = None;
                }
                (self.since, self.last_write) = (None, None);
                (phase, note)
            }
            Verdict::Rejected(note) | Verdict::Unreadable(note) => {
                let count = self.failure.as_ref().map_or(0, |failure| failure.count);
                let pause = (FIRST_RETRY * 2_u32.pow(count.min(16))).min(RAREST_RETRY);
                self.failure =
                    Some(Failure { note: note.clone(), on_read, count: count + 1, retry_at: now + pause });
                (self.since, self.last_write) = (None, None);
                (Phase::Failed, Some(note))
            }
            Verdict::Unsure(note) if !before.at_work() => {
                self.since.get_or_insert(now);
                (before, Some(note))
            }
            Verdict::Working(note) | Verdict::Unsure(note) => self.at_work(note, desired, exists, now),
            Verdict::Gone => (Phase::Deleting, None),
        }
    }

    fn at_work(
        &mut self,
        note: Note,
        desired: &Desired,
        exists: bool,
        now: Timestamp,
    ) -> (Phase, Option<Note>) {
        let timeouts = desired.policy.timeouts.unwrap_or_default();
        let (phase, timeout) = match (desired.deleting, self.established, exists) {
            (true, ..) => (Phase::Deleting, timeouts.delete),
            (_, true, _) => (Phase::Updating, timeouts.update),
            (_, _, true) => (Phase::Creating, timeouts.create),
            _ => (Phase::Pending, timeouts.create),
        };
        let timeout = timeout.unwrap_or(Timeouts::DEFAULT);
        if now > *self.since.get_or_insert(now) + timeout.0 {
            let message = format!("still {phase} after {timeout}, and work goes on: {}", note.message);
            return (Phase::Stalled, Some(Note { message, ..note }));
        }
        let drain_is_stuck = desired.kind.has_machines()
            && matches!(note.reason, Reason::DrainBlocked | Reason::ClusterUnreachable);
        (if drain_is_stuck { Phase::Stalled } else { phase }, Some(note))
    }

    /// How soon to look again: at once after a write, and ever more slowly as the operation ages.
    /// `None` at rest, where the drift interval is soon enough.
    pub fn next_look(&self, now: Timestamp) -> Option<Duration> {
        let between =
            |from: Timestamp, to: Timestamp| to.duration_since(from).try_into().unwrap_or(Duration::ZERO);
        match (self.since, &self.failure) {
            (Some(since), _) => {
                let age = between(self.last_write.map_or(since, |write| write.max(since)), now);
                Some((age / 5).clamp(FIRST_POLL, SLOWEST_POLL))
            }
            (None, Some(failure)) if now < failure.retry_at => Some(between(now, failure.retry_at)),
            (None, _) => None,
        }
    }
}
