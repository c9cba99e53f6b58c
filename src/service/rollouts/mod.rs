//! Rollouts: `start` settles who takes part and how, and `run` sees them through.

mod run;
mod start;

use crate::{
    model::{document::Document, errors::FieldErrors, rollout::RolloutState, status::Phase},
    store::Record,
};

/// A rollout's course is settled when it starts.
pub(super) fn check(document: &Document, before: Option<&Record>, errors: &mut FieldErrors) {
    let Some(old) = before.map(|before| &before.document().spec) else { return };
    for field in
        ["selector", "version", "waves"].into_iter().filter(|field| old[field] != document.spec[field])
    {
        errors.spec(field, "cannot change; cancel this rollout by deleting it, and start another");
    }
}

/// Gives a rollout its phase after a write by a user.
pub(super) fn take_write(record: &mut Record, resumed: bool) {
    let phase = match record.phase {
        Phase::Done => Phase::Done,
        _ if record.document().spec["paused"] == true => Phase::Paused,
        Phase::Halted if !resumed => Phase::Halted,
        _ => Phase::Running,
    };
    if std::mem::replace(&mut record.phase, phase) != phase {
        (record.report.reason, record.report.message) = (None, None);
    }
    record.reconciling = phase.at_work();
}

/// The clusters that no other rollout may take.
fn held_by(rollout: &Record) -> impl Iterator<Item = &str> {
    let clusters = rollout.report.rollout.clusters.iter().filter(|_| rollout.phase != Phase::Done);
    clusters.filter(|cluster| cluster.state != RolloutState::Skipped).map(|cluster| cluster.name.as_str())
}
