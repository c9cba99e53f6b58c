//! Long lists, kept as JSON text. An account may have thousands of clusters, and parsed JSON takes ten
//! times the memory of its text.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use super::{CloudError, Result};
use crate::model::object::Object;

/// The items of a list, as the cloud sent them.
#[derive(Default, Deserialize)]
pub struct Items(Vec<Box<RawValue>>);

impl Items {
    /// An item that cannot be parsed becomes null, which has no id and so fails the list.
    pub fn values(self) -> impl Iterator<Item = Value> {
        self.0.into_iter().map(|item| serde_json::from_str(item.get()).unwrap_or_default())
    }
}

impl Extend<Value> for Items {
    fn extend<I: IntoIterator<Item = Value>>(&mut self, values: I) {
        let pack = |value| serde_json::value::to_raw_value(&value).unwrap_or_default();
        self.0.extend(values.into_iter().map(pack));
    }
}

/// A complete list of objects, in which each can be found by its id, its marker and its name.
#[derive(Default)]
pub struct Roster {
    objects: Vec<Box<RawValue>>,
    handles: BTreeSet<(Box<str>, usize)>,
}

impl Roster {
    /// The objects that have one of `handles`, in the order of the list.
    pub fn find<'h>(&self, handles: impl IntoIterator<Item = &'h str>) -> Result<Vec<Object>> {
        let positions: BTreeSet<usize> =
            handles.into_iter().flat_map(|handle| self.bearers(handle)).collect();
        let unpack = |at: usize| serde_json::from_str(self.objects[at].get());
        positions.into_iter().map(|at| unpack(at).map_err(|_| CloudError::garbled("an object"))).collect()
    }

    pub fn has(&self, handle: &str) -> bool {
        self.bearers(handle).next().is_some()
    }

    fn bearers(&self, handle: &str) -> impl Iterator<Item = usize> {
        self.handles.range((handle.into(), 0)..=(handle.into(), usize::MAX)).map(|(_, position)| *position)
    }
}

impl FromIterator<Object> for Roster {
    fn from_iter<I: IntoIterator<Item = Object>>(objects: I) -> Roster {
        let mut roster = Roster::default();
        for (position, object) in objects.into_iter().enumerate() {
            roster.objects.push(serde_json::value::to_raw_value(&object).unwrap_or_default());
            let handles = [Some(object.id), object.marker, Some(object.name)].into_iter().flatten();
            roster.handles.extend(handles.map(|handle| (handle.into(), position)));
        }
        roster
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_roster_finds_every_bearer_of_a_handle_once() {
        let object = |id: &str, name: &str, marker: Option<&str>| Object {
            id: id.into(),
            name: name.into(),
            marker: marker.map(Into::into),
            ..Object::default()
        };
        let objects =
            [object("1", "shop", Some("m")), object("2", "shop", None), object("3", "sho", Some("m"))];
        let roster: Roster = objects.into_iter().collect();
        for (handles, ids) in [(&["1", "shop"][..], "12"), (&["m"], "13"), (&["sh", "4"], ""), (&["3"], "3")]
        {
            let found = roster.find(handles.iter().copied()).unwrap();
            assert_eq!(found.into_iter().map(|object| object.id).collect::<String>(), ids, "{handles:?}");
        }
    }
}
