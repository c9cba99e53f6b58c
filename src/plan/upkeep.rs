//! The goals of a resource that is to exist: make its object, change it, or replace it.

use super::{
    Desired, Difference, Goal, Located, Memory, Side, Slot, Stage, UNFINISHED, Verdict, View,
    drift::{at_rest, is_due},
    removal::{retire, surplus},
    succession,
};
use crate::model::{
    object::{Object, State},
    policy::OnDrift,
    status::{Phase, Reason},
};

/// Keeps one object true to the spec. If it needs a successor, the old one goes only once that is ready.
pub(super) fn goal<'a>(
    desired: &Desired,
    memory: &mut Memory,
    mut sides: Vec<Side<'a>>,
    view: &View<'a>,
) -> (usize, Goal<'a>) {
    if sides.len() == 1 && !sides[0].fits() && desired.manages() && desired.closed_until.is_none() {
        memory.add_slot(desired.id);
        sides.push(Side { located: Located::Unmade, differences: Vec::new() });
    }
    // The oldest that fits is kept, so a revert keeps the original. If a second edit leaves neither
    // fitting, the original serves while the newer one makes room.
    let staying = |index: &usize| memory.slots[*index].stage != Stage::Drained || sides.len() == 1;
    let candidates = || (0..sides.len()).filter(staying);
    let keeper = candidates().find(|index| sides[*index].fits()).or_else(|| candidates().next()).unwrap_or(0);
    let leaver = (sides.len() == 2).then(|| 1 - keeper);
    let predecessor = leaver.and_then(|index| sides[index].object());

    let leaver = leaver.filter(|_| desired.manages());
    let size = succession::start_size(desired, leaver.map(|index| &sides[index]));
    let (slot, side) = (&mut memory.slots[keeper], &sides[keeper]);
    let goal = succession::fill(desired, slot, side, size, view)
        .unwrap_or_else(|| keep(desired, slot, side, predecessor, size, view));
    let Some(leaver) = leaver else { return (keeper, goal) };
    let slot = &memory.slots[leaver];
    let keeper_serves = matches!(goal, Goal::Report(Verdict::Rest(Phase::Ready | Phase::Drifted, _)));
    match (predecessor, retire(slot, &sides[leaver], view)) {
        (_, None) => {
            memory.drop_slot(desired, leaver);
            (0, Goal::wait(Reason::InProgress, "the replacement is being wound up"))
        }
        _ if !keeper_serves => (keeper, goal),
        (Some(object), Some(Goal::Delete { .. })) if slot.stage != Stage::Drained => {
            (leaver, succession::pin(desired, object).unwrap_or(Goal::Drain(object)))
        }
        (_, Some(goal)) => (leaver, goal),
    }
}

fn keep<'a>(
    desired: &Desired,
    slot: &mut Slot,
    side: &Side<'a>,
    predecessor: Option<&Object>,
    size: Option<u64>,
    view: &View<'a>,
) -> Goal<'a> {
    match &side.located {
        Located::Found(object) => {
            converge(desired, slot, object, &side.differences, predecessor.is_some(), view)
        }
        Located::Unsure(note) => Goal::Report(Verdict::Unsure(note.clone())),
        Located::Unmade if !desired.manages() => Goal::rest(
            Phase::Missing,
            Reason::ObserveOnly,
            "it is only observed, and has no cloud_id to look for",
        ),
        Located::Unmade => create(desired, predecessor, size, view),
        Located::Lost(note) if !desired.request.recreate => {
            Goal::Report(Verdict::Rest(Phase::Failed, Some(note.clone())))
        }
        Located::Vanished | Located::Lost(_) => {
            let harmless = !desired.kind.holds_data() && slot.seen && desired.on_drift() != OnDrift::Report;
            if desired.manages() && (harmless || desired.request.recreate) {
                slot.start_over();
                return create(desired, predecessor, size, view);
            }
            let message = "the cloud does not list it; wait for it to return, point cloud_id at another object, \
                           delete the record, or reconcile with {\"recreate\": true} to make an empty one";
            Goal::rest(Phase::Missing, Reason::Vanished, message)
        }
    }
}

fn create<'a>(
    desired: &Desired,
    predecessor: Option<&Object>,
    size: Option<u64>,
    view: &View<'a>,
) -> Goal<'a> {
    let mut name = desired.cloud_name().to_owned();
    if let Some(old) = predecessor.filter(|old| old.name == name) {
        name = format!("{name}-{}", &desired.secrets.fingerprint(&old.id.as_str().into())[..4]);
    }
    // Objects with a natural key are told apart by it; their names are free.
    match view.objects.iter().find(|object| object.name == name && desired.natural_key.is_none()) {
        Some(other) if other.state == State::Deleting => {
            Goal::wait(Reason::CloudBusy, format!("an older object named {name} is still being deleted"))
        }
        Some(other) => {
            let message = format!(
                "the cloud has an object named {name} that this record did not make; \
                 to adopt it set cloud_id to {}, or else choose another name",
                other.id
            );
            Goal::rest(Phase::Failed, Reason::NameTaken, message)
        }
        None => Goal::Create { name, size },
    }
}

/// The goal for an object that exists.
fn converge<'a>(
    desired: &Desired,
    slot: &mut Slot,
    object: &'a Object,
    differences: &[Difference],
    has_twin: bool,
    view: &View<'a>,
) -> Goal<'a> {
    if slot.may_be_writing(view.at) {
        return Goal::wait(
            Reason::OutcomeUnknown,
            "a call may still be on its way; waiting for its deadline",
        );
    }
    let changes = due_changes(desired, object, differences, has_twin);
    let surplus = surplus(slot, view).filter(|_| desired.manages());
    match &object.state {
        State::Deleting => {
            Goal::wait(Reason::CloudBusy, "the cloud is deleting it, though not at our request")
        }
        State::Busy(message) if slot.has_written() => Goal::wait(Reason::InProgress, message),
        State::Busy(message) => Goal::wait(Reason::CloudBusy, message),
        _ if slot.stage != Stage::Serving && desired.manages() => Goal::Uncordon(object),
        _ if !changes.is_empty() => Goal::Update { object, changes },
        State::Ready if slot.memo.contains_key(UNFINISHED) && desired.manages() => {
            Goal::Update { object, changes }
        }
        State::Settling(message) => Goal::wait(Reason::InProgress, message),
        State::Failed(message) => Goal::rest(Phase::Failed, Reason::CloudFailed, message),
        State::Hibernated => Goal::Report(Verdict::Rest(Phase::Hibernated, None)),
        State::Ready | State::Idle(_) => match (surplus, slot.twins.first()) {
            (Some(goal), _) => goal,
            (None, Some(id)) => {
                let message = format!("object {id} has this record's marker too; check it, and delete one");
                Goal::rest(Phase::Drifted, Reason::SurplusObject, message)
            }
            (None, None) => {
                slot.come_to_rest(differences.is_empty());
                Goal::Report(at_rest(desired, object, differences))
            }
        },
    }
}

fn due_changes(
    desired: &Desired,
    object: &Object,
    differences: &[Difference],
    has_twin: bool,
) -> Vec<Difference> {
    let must_wait = |difference: &Difference| {
        // The other of two may hold the name, and a hibernating cluster takes nothing but a wake-up.
        let for_twin = difference.path() == "cloud_name" || succession::only_lowers_min(difference);
        (has_twin && for_twin) || (object.state == State::Hibernated && difference.path() != "hibernated")
    };
    let due = differences.iter().filter(|difference| is_due(desired, difference) && !must_wait(difference));
    due.cloned().collect()
}
