//! The planner: from what is desired, what was applied and what is observed to one goal.
//!
//! It does no I/O and reads no clock. Plans, drift reports and the real run all use it.

mod diff;
mod locate;
mod memory;
mod progress;
pub mod rollout;
mod strays;
mod succession;
#[cfg(test)]
mod tests;

use std::time::Duration;

use jiff::{Timestamp, Zoned};
use serde_json::Value;
use uuid::Uuid;

use self::locate::{Located, locate};
pub use self::{
    diff::{Difference, matches},
    memory::{Answer, Memory, Repeat, Slot, Stage, UNFINISHED},
    progress::{Progress, Verdict},
    strays::Stray,
};
use crate::model::{
    field::{Change, Table},
    json,
    kind::Kind,
    object::{Object, State},
    policy::{Management, OnDelete, OnDrift, Policy},
    preview::ReconcileRequest,
    secrets::Secrets,
    status::{Note, Phase, Reason},
};

/// What a user wants of one resource.
pub struct Desired {
    pub id: Uuid,
    pub kind: Kind,
    /// After that of its namespace, if it has one: `web/uploads`.
    pub name: String,
    /// With its secrets, and with the cluster's version if it is a pool that follows it.
    pub spec: Value,
    pub secrets: Secrets,
    pub table: &'static Table,
    /// With `management` as its cluster binds it.
    pub policy: Policy,
    pub cloud_id: Option<String>,
    pub natural_key: Option<String>,
    pub deleting: bool,
    pub request: ReconcileRequest,
    /// While its cluster's disruption windows are all closed, when the next one opens.
    pub closed_until: Option<Zoned>,
}

impl Desired {
    /// The name that its object should have.
    pub fn cloud_name(&self) -> &str {
        json::text(&self.spec, "/cloud_name").unwrap_or(&self.name)
    }

    fn manages(&self) -> bool {
        self.policy.management() == Management::Manage
    }

    fn on_drift(&self) -> OnDrift {
        if self.request.enforce { OnDrift::Enforce } else { self.policy.on_drift.unwrap_or_default() }
    }
}

/// A complete list of the objects that could be this resource's.
pub struct View<'a> {
    pub objects: &'a [Object],
    /// When the read began.
    pub at: Timestamp,
    /// How much later than `at` that may have been.
    pub lag: Duration,
    /// How long an absence is distrusted.
    pub settle_time: Duration,
    /// Changes with the account's credentials, which may see other objects.
    pub credentials: i64,
}

pub struct Plan<'a> {
    pub goal: Goal<'a>,
    /// The index of the slot that the goal is about.
    pub slot: usize,
    /// The object that stands for the resource in its status.
    pub object: Option<&'a Object>,
    /// Every field in which `object` differs from the spec, whether or not the goal covers it.
    pub differences: Vec<Difference>,
}

pub enum Goal<'a> {
    /// There is nothing to send.
    Report(Verdict),
    Create {
        name: String,
        size: Option<u64>,
    },
    Update {
        object: &'a Object,
        changes: Vec<Difference>,
    },
    Delete {
        object: &'a Object,
        surplus: bool,
    },
    /// Cordon its nodes and evict their pods, since a successor is ready.
    Drain(&'a Object),
    /// Undo a drain that a change of mind overtook.
    Uncordon(&'a Object),
}

impl Goal<'_> {
    fn wait(reason: Reason, message: impl Into<String>) -> Self {
        Goal::Report(Verdict::Working(reason.note(message)))
    }

    fn rest(phase: Phase, reason: Reason, message: impl Into<String>) -> Self {
        Goal::Report(Verdict::Rest(phase, Some(reason.note(message))))
    }
}

/// Picks the next goal, and notes in `memory` what the view has taught.
pub fn plan<'a>(desired: &Desired, memory: &mut Memory, view: &View<'a>) -> Plan<'a> {
    memory.prepare(desired);
    let mut sides: Vec<Side> = memory.slots.iter_mut().map(|slot| Side::of(desired, slot, view)).collect();
    // One of two that is gone needs no further thought.
    if let Some(gone) =
        sides.iter().position(|side| sides.len() == 2 && matches!(side.located, Located::Vanished))
    {
        sides.remove(gone);
        memory.drop_slot(desired, gone);
    }
    let shown = sides.iter().find(|side| side.object().is_some()).unwrap_or(&sides[0]);
    let (object, differences) = (shown.object(), shown.differences.clone());
    let (slot, goal) = match desired.deleting {
        true => removal(desired, memory, &sides, view),
        false => upkeep(desired, memory, sides, view),
    };
    Plan { goal, slot, object, differences }
}

/// One slot, as the view shows it.
struct Side<'a> {
    located: Located<'a>,
    differences: Vec<Difference>,
}

impl<'a> Side<'a> {
    fn of(desired: &Desired, slot: &mut Slot, view: &View<'a>) -> Side<'a> {
        let located = locate(desired, slot, view);
        slot.twins = twins(slot, view).map(|twin| twin.id.clone()).collect();
        let differences = match located {
            Located::Found(object) if object.state.can_be_compared() && !desired.deleting => {
                diff::differences(desired, slot, object)
            }
            _ => Vec::new(),
        };
        Side { located, differences }
    }

    fn object(&self) -> Option<&'a Object> {
        if let Located::Found(object) = self.located { Some(object) } else { None }
    }

    /// Whether its object can be brought to the spec without a successor.
    fn fits(&self) -> bool {
        !self.differences.iter().any(|difference| difference.needs_successor)
    }
}

/// A delete: every object of ours goes, and the record only once none can still appear.
fn removal<'a>(desired: &Desired, memory: &Memory, sides: &[Side<'a>], view: &View<'a>) -> (usize, Goal<'a>) {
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
fn retire<'a>(slot: &Slot, side: &Side<'a>, view: &View<'a>) -> Option<Goal<'a>> {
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

/// Keeps one object true to the spec. If it needs a successor, the old one goes only once that is ready.
fn upkeep<'a>(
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

    let mut goal = keep(desired, &mut memory.slots[keeper], &sides[keeper], predecessor, view);
    let Some(leaver) = leaver.filter(|_| desired.manages()) else { return (keeper, goal) };
    if let Goal::Create { size, .. } = &mut goal {
        *size = succession::kept_size(desired, &sides[leaver].differences).or(*size);
    }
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
        Located::Unmade => create(desired, predecessor, view),
        Located::Lost(note) if !desired.request.recreate => {
            Goal::Report(Verdict::Rest(Phase::Failed, Some(note.clone())))
        }
        Located::Vanished | Located::Lost(_) => {
            let harmless = !desired.kind.holds_data() && slot.seen && desired.on_drift() != OnDrift::Report;
            if desired.manages() && (harmless || desired.request.recreate) {
                slot.start_over();
                return create(desired, predecessor, view);
            }
            let message = "the cloud does not list it; wait for it to return, point cloud_id at another object, \
                           delete the record, or reconcile with {\"recreate\": true} to make an empty one";
            Goal::rest(Phase::Missing, Reason::Vanished, message)
        }
    }
}

fn create<'a>(desired: &Desired, predecessor: Option<&Object>, view: &View<'a>) -> Goal<'a> {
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
        None => {
            let number = |path| json::get(&desired.spec, path).and_then(Value::as_u64);
            let live = predecessor.and_then(Object::size).unwrap_or(0);
            let autoscaled = number("autoscaling.min").zip(number("autoscaling.max"));
            Goal::Create {
                name,
                size: number("size").or(autoscaled.map(|(min, max)| live.max(min).min(max))),
            }
        }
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
    // The other of two may hold the name, and a hibernating cluster takes nothing but a wake-up.
    let possible = |path: &str| {
        !(has_twin && path == "cloud_name") && (object.state != State::Hibernated || path == "hibernated")
    };
    let due =
        differences.iter().filter(|difference| possible(difference.path()) && is_due(desired, difference));
    let due = due.filter(|difference| !(has_twin && succession::only_lowers_min(difference)));
    let changes: Vec<Difference> = due.cloned().collect();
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

fn at_rest(desired: &Desired, object: &Object, differences: &[Difference]) -> Verdict {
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

/// The other objects with this slot's marker: a very late create made them, or lists hid them for long.
fn twins<'a>(slot: &Slot, view: &View<'a>) -> impl Iterator<Item = &'a Object> {
    view.objects.iter().filter(|object| {
        object.marker.as_ref() == Some(&slot.marker)
            && slot.cloud_id.as_ref().is_some_and(|id| *id != object.id)
            && object.state != State::Deleting
    })
}

/// The removal of a twin that an unanswered create explains. One that has served may hold data.
fn surplus<'a>(slot: &Slot, view: &View<'a>) -> Option<Goal<'a>> {
    let late = twins(slot, view).find(|twin| slot.strays > 0 && !slot.former_ids.contains(&twin.id));
    late.map(|object| Goal::Delete { object, surplus: true })
}
