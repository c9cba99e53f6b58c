//! Keeps a pool's capacity while a successor takes over from it.

use super::{Desired, Difference, Goal, is_due};
use crate::model::{field, object::Object};

/// The size of an old pool that has drifted above its spec, unless the policy would shrink it anyway.
pub(super) fn kept_size(desired: &Desired, differences: &[Difference]) -> Option<u64> {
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
    let change = Difference {
        field: field::row(desired.table, "autoscaling")?,
        desired: Some(closed),
        observed: Some(bounds.clone()),
        removed: Vec::new(),
        // So that a revert opens them again, whatever the policy says of drift.
        edit: true,
        destroys: false,
        needs_successor: false,
    };
    Some(Goal::Update { object: pool, changes: vec![change] })
}
