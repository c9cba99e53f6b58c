//! Finds a slot's object in a list, and decides when to believe that there is none.

use super::{
    Desired, View,
    slot::{Absence, Slot},
};
use crate::model::{
    object::{Object, State},
    status::{Note, Reason},
};

pub(super) enum Located<'a> {
    Found(&'a Object),
    /// It was never made, and no request for it is in doubt.
    Unmade,
    /// It is not listed, but lists lag and lie.
    Unsure(Note),
    /// It existed, and its absence is believed.
    Vanished,
    /// A create that must not be repeated has left no trace.
    Lost(Note),
}

pub(super) fn locate<'a>(desired: &Desired, slot: &mut Slot, view: &View<'a>) -> Located<'a> {
    let has_our_key =
        |object: &Object| desired.natural_key.is_some() && object.natural_key == desired.natural_key;
    // A recorded id outranks markers.
    if let Some(id) = &slot.cloud_id {
        // In Kubernetes the id is a name, which somebody else's object can come to bear.
        let is_namesake = |object: &Object| {
            desired.kind.in_kubernetes() && !slot.adopted && object.marker.as_ref() != Some(&slot.marker)
        };
        let by_id = view.objects.iter().find(|object| object.id == *id && !is_namesake(object));
        // A server that is reinstalled may come back as a node with another id.
        let by_server =
            || view.objects.iter().find(|object| desired.kind.has_machines() && has_our_key(object));
        let Some(object) = by_id.or_else(by_server) else { return absent(slot, view) };
        slot.cloud_id = Some(object.id.clone());
        slot.found(object);
        return Located::Found(object);
    }
    let is_ours = |object: &&Object| {
        object.state != State::Deleting
            && (has_our_key(object) || object.marker.as_ref() == Some(&slot.marker))
    };
    if let Some(object) = view.objects.iter().filter(is_ours).min_by_key(|object| &object.id) {
        slot.found(object);
        return Located::Found(object);
    }
    let Some(intent) = &slot.intent else { return Located::Unmade };
    if let Some(failure) = &intent.failure {
        return Located::Lost(Reason::CloudFailed.note(failure));
    }
    if view.at < slot.quiet_from(view) {
        return Located::Unsure(match intent.accepted {
            true => {
                Reason::InProgress.note("the cloud took the request; waiting for the object to be listed")
            }
            false => {
                Reason::OutcomeUnknown.note("a create went unanswered; looking for it before sending another")
            }
        });
    }
    if intent.accepted || intent.once {
        return Located::Lost(Reason::OutcomeUnknown.note(
            "a request that must not be repeated has left no trace; \
             check the cloud's console, then reconcile with {\"recreate\": true} to send it again",
        ));
    }
    slot.intent = None;
    Located::Unmade
}

/// Absence is believed after two lists, the settle time apart, under the same credentials.
fn absent<'a>(slot: &mut Slot, view: &View) -> Located<'a> {
    let mistyped_id = slot.adopted && !slot.seen;
    if slot.delete_sent || mistyped_id {
        return Located::Vanished;
    }
    match &slot.absence {
        Some(first) if first.credentials == view.credentials => {
            if view.at > first.since && view.at >= first.since + view.settle_time {
                return Located::Vanished;
            }
        }
        _ => slot.absence = Some(Absence { since: view.at + view.lag, credentials: view.credentials }),
    }
    Located::Unsure(
        Reason::NotListed.note("the cloud does not list it just now; nothing is done until that is certain"),
    )
}
