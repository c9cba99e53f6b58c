//! The planner: from what is desired, what was applied and what is observed to one goal.
//!
//! It does no I/O and reads no clock. Plans, drift reports and the real run all use it.

mod calls;
mod diff;
mod drift;
mod locate;
mod memory;
mod progress;
mod removal;
pub mod rollout;
mod slot;
mod strays;
mod succession;
#[cfg(test)]
mod tests;
mod upkeep;

use std::time::Duration;

use jiff::{Timestamp, Zoned};
use serde_json::Value;
use uuid::Uuid;

use self::locate::{Located, locate};
pub use self::{
    calls::{Answer, Repeat},
    diff::{Difference, matches},
    drift::{awaited_window, is_due, why_left},
    memory::Memory,
    progress::{Progress, Verdict},
    slot::{Slot, Stage, UNFINISHED},
    strays::Stray,
};
use crate::model::{
    field::Table,
    json,
    kind::Kind,
    object::Object,
    policy::{Management, OnDrift, Policy},
    preview::ReconcileRequest,
    secrets::Secrets,
    status::{Phase, Reason},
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
        true => removal::goal(desired, memory, &sides, view),
        false => upkeep::goal(desired, memory, sides, view),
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
        slot.twins = removal::twins(slot, view).map(|twin| twin.id.clone()).collect();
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
