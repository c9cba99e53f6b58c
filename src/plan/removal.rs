//! The goals that get rid of objects: for a delete, after a replacement, and for a surplus.

use super::{Desired, Goal, Located, Memory, Side, Slot, Verdict, View};
use crate::model::{
    object::{Object, State},
    policy::OnDelete,
    status::{Phase, Reason},
};

/// A delete: every object of ours goes, and the record only once none can still appear.
pub(super) fn goal<'a>(
    desired: &Desired,
    memory: &Memory,
    sides: &[Side<'a>],
    view: &View<'a>,
) -> (usize, Goal<'a>) {
    let goal = |slot: &Slot, side: &Side<'a>| {
        if desired.policy.on_delete() == OnDelete::Forget || memory.came_with_cluster(desired) {
            return None;
        }
        surplus(slot, view).or_else(|| retire(slot, side, view))
    };
    let mut goals = memory.slots.iter().zip(sides).enumerate().rev();
    let next = goals.find_map(|(index, (slot, side))| Some((index, goal(slot, side)?)));
    next.unwrap_or((0, Goal::Report(Verdict::Gone)))
}

/// The next step in getting rid of a slot's object, if one is left.
pub(super) fn retire<'a>(slot: &Slot, side: &Side<'a>, view: &View<'a>) -> Option<Goal<'a>> {
    match &side.located {
        Located::Found(object) if object.state == State::Deleting => {
            Some(Goal::wait(Reason::InProgress, "the cloud is deleting it"))
        }
        Located::Found(object) => Some(Goal::Delete { object, surplus: false }),
        Located::Unsure(note) => Some(Goal::Report(Verdict::Working(note.clone()))),
        Located::Lost(_) if slot.intent.as_ref().is_some_and(|intent| intent.accepted) => Some(Goal::rest(
            Phase::Failed,
            Reason::OutcomeUnknown,
            "the cloud took the create but lists nothing yet; \
             if its console shows no order either, delete with policy.on_delete forget",
        )),
        _ if slot.awaits_stray(view) => {
            Some(Goal::wait(Reason::OutcomeUnknown, "an unanswered create may still arrive; watching for it"))
        }
        Located::Vanished | Located::Unmade | Located::Lost(_) => None,
    }
}

/// The other objects with this slot's marker: a very late create made them, or lists hid them for long.
pub(super) fn twins<'a>(slot: &Slot, view: &View<'a>) -> impl Iterator<Item = &'a Object> {
    view.objects.iter().filter(|object| {
        object.marker.as_ref() == Some(&slot.marker)
            && slot.cloud_id.as_ref().is_some_and(|id| *id != object.id)
            && object.state != State::Deleting
    })
}

/// The removal of a twin that an unanswered create explains. One that has served may hold data.
pub(super) fn surplus<'a>(slot: &Slot, view: &View<'a>) -> Option<Goal<'a>> {
    let late = twins(slot, view).find(|twin| slot.strays > 0 && !slot.former_ids.contains(&twin.id));
    late.map(|object| Goal::Delete { object, surplus: true })
}
