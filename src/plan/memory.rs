//! What workers remember of a resource between passes. It is stored, so it outlives any process.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::{Desired, Progress, Slot, Stray};
use crate::model::object::Object;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// The resource's object, and during a replacement its successor. Oldest first.
    pub slots: Vec<Slot>,
    pub progress: Progress,
    /// Unanswered creates whose slots are gone. A child hands them to its cluster.
    pub strays: Vec<Stray>,
    /// How many slots it has had; each gets a marker of its own.
    made: u32,
    /// The document's `cloud_id` as last seen, to notice a new one.
    given_id: Option<String>,
}

impl Memory {
    /// Whether an object exists or may exist, so that the record must not be dropped or moved lightly.
    pub fn is_engaged(&self) -> bool {
        self.slots.iter().any(|slot| slot.cloud_id.is_some() || slot.intent.is_some() || slot.strays > 0)
    }

    pub fn cloud_id(&self) -> Option<&str> {
        self.slots.iter().find_map(|slot| slot.cloud_id.as_deref())
    }

    /// The id of its object once it has taken note of `given`, the document's `cloud_id`.
    pub fn id_given<'a>(&'a self, given: Option<&'a str>) -> Option<&'a str> {
        given.filter(|_| given != self.given_id.as_deref()).or(self.cloud_id())
    }

    /// Whether its object was there before the record, which never asked to adopt it.
    pub fn came_with_cluster(&self, desired: &Desired) -> bool {
        desired.cloud_id.is_none() && self.slots.iter().any(|slot| slot.taken_over)
    }

    pub fn is_replacing(&self) -> bool {
        self.slots.len() > 1
    }

    /// Whether an upgrade or a replacement is under way, or its object is still being made.
    pub fn is_past_stopping(&self) -> bool {
        self.is_replacing()
            || self.slots.iter().any(|slot| {
                slot.disrupting || !(slot.converged || slot.adopted || self.progress.is_established())
            })
    }

    /// Whether its object has got past its creation.
    pub fn has_been_usable(&self) -> bool {
        self.slots.iter().any(|slot| slot.compared)
    }

    /// Whether a read of one known object shows all that is ours, with no late create to watch for.
    pub fn only_object(&self) -> Option<&str> {
        match &self.slots[..] {
            [slot] if slot.strays == 0 => slot.cloud_id.as_deref(),
            _ => None,
        }
    }

    /// Whether `object` is this resource's, or may be.
    pub fn claims(&self, desired: &Desired, object: &Object) -> bool {
        let by_slot = |slot: &Slot| {
            slot.cloud_id.as_ref() == Some(&object.id) || object.marker.as_ref() == Some(&slot.marker)
        };
        self.slots.iter().any(by_slot)
            || (desired.natural_key.is_some() && object.natural_key == desired.natural_key)
    }

    /// The paths that must be read although the spec no longer sets them.
    pub fn owned_paths(&self) -> impl Iterator<Item = &str> {
        self.slots.iter().flat_map(|slot| slot.owned.keys()).map(String::as_str)
    }

    /// Makes sure of a slot, and points it at the document's `cloud_id` if that is new.
    pub fn prepare(&mut self, desired: &Desired) {
        if desired.cloud_id.is_some()
            && desired.cloud_id != self.given_id
            && desired.cloud_id.as_deref() != self.cloud_id()
        {
            self.slots.clear();
            self.add_slot(desired.id);
            self.slots[0].cloud_id.clone_from(&desired.cloud_id);
            self.slots[0].adopted = true;
        }
        self.given_id.clone_from(&desired.cloud_id);
        if self.slots.is_empty() {
            self.add_slot(desired.id);
        }
        // A successor that starts at a drifted size takes over the drift, and not an order to shrink.
        if let [old, new] = &mut self.slots[..]
            && let Some(size) = old.applied.get("size").filter(|_| !new.compared)
        {
            new.applied.insert("size".into(), size.clone());
        }
    }

    /// Markers derive from the record's id, so that even a restored database finds its objects.
    pub(super) fn add_slot(&mut self, resource: Uuid) {
        let digest = Sha256::new().chain_update(resource).chain_update(self.made.to_be_bytes()).finalize();
        self.made += 1;
        self.slots.push(Slot { marker: hex::encode(&digest[..5]), ..Slot::default() });
    }

    /// A user has stepped in, so every call may be tried afresh.
    pub(super) fn forget_calls(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.sent.clear());
    }
}
