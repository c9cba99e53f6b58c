//! Which differences are carried out now, and why the others are left.

use jiff::Zoned;

use super::{Desired, Difference, Verdict};
use crate::model::{
    field::Change,
    object::{Object, State},
    policy::OnDrift,
    status::{Note, Phase, Reason},
};

/// Whether a difference is ours to carry out. Edits are; drift is as the policy says.
pub fn is_due(desired: &Desired, difference: &Difference) -> bool {
    let allowed = match desired.on_drift() {
        _ if difference.edit => true,
        OnDrift::Enforce => true,
        OnDrift::Repair => !difference.destroys,
        OnDrift::Report => false,
    };
    allowed
        && desired.manages()
        && difference.is_possible()
        && !difference.needs_successor
        && awaited_window(desired, difference).is_none()
}

/// The opening that a difference waits for, if it is an upgrade or a replacement that is otherwise due.
pub fn awaited_window<'d>(desired: &'d Desired, difference: &Difference) -> Option<&'d Zoned> {
    let is_wanted = difference.edit || desired.on_drift() == OnDrift::Enforce;
    desired.closed_until.as_ref().filter(|_| desired.manages() && is_wanted && difference.disrupts())
}

pub(super) fn at_rest(desired: &Desired, object: &Object, differences: &[Difference]) -> Verdict {
    let waiting = differences.iter().find(|difference| awaited_window(desired, difference).is_some());
    let Some(difference) = waiting.or(differences.first()) else {
        let note = if let State::Idle(message) = &object.state {
            Some(Reason::WaitingForConsumer.note(message))
        } else {
            None
        };
        return Verdict::Rest(Phase::Ready, note);
    };
    Verdict::Rest(Phase::Drifted, Some(why_left(desired, difference)))
}

/// Why a difference that is not due is left alone.
pub fn why_left(desired: &Desired, difference: &Difference) -> Note {
    let path = difference.path();
    if !desired.manages() {
        Reason::ObserveOnly.note(format!("{path} differs; set policy.management to manage to apply the spec"))
    } else if let Some(opening) = awaited_window(desired, difference) {
        let opening = opening.strftime("%A %F %H:%M %Z");
        Reason::OutsideWindow
            .note(format!("the change to {path} waits for the disruption window that opens on {opening}"))
    } else if difference.field.change == Change::Replace && !desired.policy.allows_replace() {
        Reason::ImmutableField.note(format!("{path} differs, and changes only with policy.allow_replace"))
    } else if !difference.is_possible() && difference.field.change != Change::Replace {
        Reason::ImmutableField
            .note(format!("{path} differs, and the cloud cannot change it; match the spec to the cloud"))
    } else if desired.on_drift() == OnDrift::Report {
        Reason::DriftReported.note(format!("{path} differs, and policy.on_drift is report"))
    } else {
        Reason::RepairWouldDestroy.note(format!(
            "{path} differs, and repairing it would remove or reinstall machines; \
             reconcile with {{\"enforce\": true}}, or match the spec to the cloud"
        ))
    }
}
