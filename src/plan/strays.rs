//! Unanswered creates that outlive their slot. Their cluster goes on watching for what they may make.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Desired, Memory, Slot};
use crate::model::{kind::Kind, object::Object};

const WATCH: Duration = Duration::from_hours(24);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stray {
    pub kind: Kind,
    marker: String,
    /// The objects that the slot has stood for. If one is listed again, no late create made it.
    known_ids: Vec<String>,
    /// When the create was sent, and later when its object was last to be removed.
    since: Timestamp,
    removals: u32,
}

impl Stray {
    /// Only pools and bought nodes are known by a marker within a cluster, and can be made twice.
    fn of(desired: &Desired, slot: &Slot) -> Option<Stray> {
        let is_marked = desired.kind.has_machines() && desired.natural_key.is_none();
        Some(Stray {
            kind: desired.kind,
            marker: slot.marker.clone(),
            known_ids: slot.former_ids.iter().chain(&slot.cloud_id).cloned().collect(),
            since: slot.create_deadline.filter(|_| is_marked && slot.strays > 0)?,
            removals: 0,
        })
    }

    pub fn made(&self, object: &Object) -> bool {
        object.marker.as_ref() == Some(&self.marker) && !self.known_ids.contains(&object.id)
    }

    /// Whether to try a removal now. Tries get ever rarer, but stay within the watch.
    pub fn take_turn(&mut self, now: Timestamp, settle_time: Duration) -> bool {
        let pause = (settle_time / 4 * 2_u32.pow(self.removals.min(16))).min(WATCH / 24);
        let is_due = self.removals == 0 || now >= self.since + pause;
        if is_due {
            (self.since, self.removals) = (now, self.removals + 1);
        }
        is_due
    }
}

impl Memory {
    pub(super) fn drop_slot(&mut self, desired: &Desired, index: usize) {
        let slot = self.slots.remove(index);
        self.strays.extend(Stray::of(desired, &slot));
    }

    /// Gives up the strays of dropped slots, and if the record is `gone` those of all.
    pub fn hand_over_strays(&mut self, desired: &Desired, gone: bool) -> Vec<Stray> {
        let last = self.slots.iter().filter(|_| gone).filter_map(|slot| Stray::of(desired, slot));
        self.strays.drain(..).chain(last).collect()
    }

    pub fn expire_strays(&mut self, now: Timestamp) {
        self.strays.retain(|stray| now < stray.since + WATCH);
    }

    /// For the last event: what the cloud may hold that nothing watches any longer.
    pub fn loose_ends(&self, desired: &Desired) -> Vec<String> {
        let mut ends = Vec::new();
        for slot in &self.slots {
            ends.extend(slot.twins.iter().map(|id| format!("object {id} has its marker too, and stays")));
            if desired.kind == Kind::Cluster && slot.strays > 0 {
                ends.push(format!(
                    "a create went unanswered, so if discovery ever shows a cluster marked {}, delete that too",
                    slot.marker
                ));
            }
        }
        ends
    }
}
