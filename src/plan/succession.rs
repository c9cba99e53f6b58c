//! Starts a pool at its size, and keeps its capacity while a successor takes over from it.

use serde_json::Value;

use super::{Desired, Difference, Goal, Side, Slot, View, is_due};
use crate::model::{
    field, json,
    object::{Object, State},
};

/// The size at which a new pool starts, beside the `old` one if it has a predecessor.
pub(super) fn start_size(desired: &Desired, old: Option<&Side>) -> Option<u64> {
    let number = |path| json::get(&desired.spec, path).and_then(Value::as_u64);
    let live = old.and_then(Side::object).and_then(Object::size).unwrap_or(0);
    let autoscaled = number("autoscaling.min").zip(number("autoscaling.max"));
    let kept = old.and_then(|old| kept_size(desired, &old.differences));
    kept.or(number("size")).or(autoscaled.map(|(min, max)| live.max(min).min(max)))
}

/// Some pools can only be made empty. Such a one gets its `size` first, even if that is the autoscaler's.
pub(super) fn fill<'a>(
    desired: &Desired,
    slot: &Slot,
    side: &Side<'a>,
    size: Option<u64>,
    view: &View,
) -> Option<Goal<'a>> {
    let is_new = !slot.converged && !slot.adopted && !slot.may_be_writing(view.at) && desired.manages();
    let pool = side.object().filter(|pool| is_new && pool.state == State::Ready && pool.size() == Some(0))?;
    let change = change(desired, pool, "size", size.filter(|size| *size > 0)?.into())?;
    Some(Goal::Update { object: pool, changes: vec![change] })
}

/// The size of an old pool that has drifted above its spec, unless the policy would shrink it anyway.
fn kept_size(desired: &Desired, differences: &[Difference]) -> Option<u64> {
    let size = differences.iter().find(|difference| difference.path() == "size")?;
    size.observed.as_ref().filter(|_| size.destroys && !is_due(desired, size))?.as_u64()
}

/// A successor starts with its `min` at the live size. That stays until it has taken over the Pods.
pub(super) fn only_lowers_min(difference: &Difference) -> bool {
    let bounds = difference.desired.as_ref().zip(difference.observed.as_ref());
    difference.path() == "autoscaling"
        && bounds
            .is_some_and(|(new, old)| new["max"] == old["max"] && new["min"].as_u64() < old["min"].as_u64())
}

/// Holds an autoscaled pool at its size before it is drained. Its autoscaler would otherwise answer
/// each eviction with a new node of the old kind. Closing the bounds works on every cloud;
/// switching autoscaling off does not.
pub(super) fn pin<'a>(desired: &Desired, pool: &'a Object) -> Option<Goal<'a>> {
    let (bounds, size) = pool.get("autoscaling").zip(pool.size().filter(|size| *size > 0))?;
    if bounds["min"] == bounds["max"] {
        return None;
    }
    let mut closed = bounds.clone();
    (closed["min"], closed["max"]) = (size.into(), size.into());
    // As an edit, so that a revert opens them again, whatever the policy says of drift.
    let change = Difference { edit: true, ..change(desired, pool, "autoscaling", closed)? };
    Some(Goal::Update { object: pool, changes: vec![change] })
}

/// A change that the spec does not ask for.
fn change(desired: &Desired, pool: &Object, path: &str, value: Value) -> Option<Difference> {
    Some(Difference {
        field: field::row(desired.table, path)?,
        desired: Some(value),
        observed: pool.get(path).cloned(),
        removed: Vec::new(),
        edit: false,
        destroys: false,
        needs_successor: false,
    })
}
