//! Removes pools and nodes that a create made after its record, or its place in it, was gone.

use std::collections::BTreeSet;

use super::{Member, Observer, execute::Executor};
use crate::{
    cloud,
    model::{
        kind::Kind,
        object::{Object, State},
        policy::Management,
        status::{Phase, Reason},
    },
    plan::Verdict,
};

/// Gives the verdict on a cluster that would be ready, if it holds such an object.
pub(super) async fn sweep(
    observer: &Observer<'_>,
    executor: &mut Executor<'_>,
    (cluster, object): (&mut Member, &Object),
    children: &[Member],
) -> Option<Verdict> {
    let now = observer.clock.now();
    cluster.record.memory.expire_strays(now);
    let kinds: BTreeSet<Kind> = cluster.record.memory.strays.iter().map(|stray| stray.kind).collect();
    for driver in kinds.into_iter().filter_map(|kind| cloud::driver(observer.session.provider, kind)) {
        // A list that fails is read again at the next check.
        let Ok(seen) = observer.children(object, driver, &[]).await else { continue };
        let is_loose = |late: &&Object| {
            late.state != State::Deleting && !children.iter().any(|child| child.claims(late))
        };
        for late in seen.objects.iter().filter(is_loose) {
            let strays = &mut cluster.record.memory.strays;
            let Some(stray) = strays.iter_mut().find(|stray| stray.made(late)) else { continue };
            if cluster.desired.policy.management() == Management::Manage
                && stray.take_turn(now, observer.settle_time)
            {
                executor.remove_unclaimed(cluster, object, driver, late).await;
            }
            let message = format!(
                "a create that arrived late has made {} ({}), which no record needs; \
                 if it does not go by itself, delete it in the cloud's console",
                late.name, late.id
            );
            return Some(Verdict::Rest(Phase::Drifted, Some(Reason::SurplusObject.note(message))));
        }
    }
    None
}
