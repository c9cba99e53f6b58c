//! Carries out a goal: asks the kind's driver for the next step, and takes it if it is its turn.

use serde_json::Value;

use super::{Member, Observer, Workers, write::Purpose};
use crate::{
    cloud::{self, CloudError, Create, Delete, Driver, Memo, Scope, Step, Update},
    model::{
        kind::Kind,
        object::{Object, State},
        policy::OnDelete,
        status::{Note, Phase, Reason},
        version::Version,
    },
    plan::{Goal, Plan, Verdict},
    store::Claim,
};

pub(super) struct Executor<'a> {
    pub(super) workers: &'a Workers,
    pub(super) claim: &'a Claim,
    pub(super) observer: &'a Observer<'a>,
    pub(super) cluster_stamp: i64,
    /// The cloud ids of the children that may be changed.
    managed_ids: Vec<String>,
    server_ids: Vec<String>,
    /// Why the cloud takes no further write in this pass. Clouds make one change in a cluster at a time.
    held_back: Option<Note>,
}

impl<'a> Executor<'a> {
    pub fn new(
        workers: &'a Workers,
        claim: &'a Claim,
        observer: &'a Observer<'a>,
        cluster_stamp: i64,
        children: &[Member],
    ) -> Self {
        let managed_ids = children.iter().filter_map(Member::managed_id).map(Into::into).collect();
        let server_ids =
            children.iter().filter_map(|child| child.record.spec_text("server_id")).map(Into::into).collect();
        Executor { workers, claim, observer, cluster_stamp, managed_ids, server_ids, held_back: None }
    }

    pub fn is_held(&self) -> bool {
        self.workers.settings.hold
    }

    pub fn hold_back(&mut self, why: Note) {
        self.held_back.get_or_insert(why);
    }

    /// Takes the next step toward the plan's goal, if there is one and it is its turn.
    pub async fn pursue(
        &mut self,
        member: &mut Member,
        scope: Scope<'_>,
        plan: Plan<'_>,
        pool_id: Option<&str>,
    ) {
        let verdict = match (plan.goal, self.obstacle(member)) {
            (Goal::Report(Verdict::Gone), Some(held)) if self.is_held() => held,
            (Goal::Report(verdict), _) if plan.object.is_none() && verdict != Verdict::Gone => {
                self.follow_create(member, &scope, plan.slot).await.unwrap_or(verdict)
            }
            (Goal::Report(verdict), _) | (_, Some(verdict)) => verdict,
            (Goal::Uncordon(_), None) => self.uncordon(member, &scope, plan.slot).await,
            (Goal::Drain(object), None) => match self.drain(member, &scope, plan.slot, object).await {
                Some(verdict) => verdict,
                // At once, since only this pass knows that the nodes are empty.
                None => {
                    let delete = Goal::Delete { object, surplus: false };
                    self.advance(member, &scope, plan.slot, &delete, None).await
                }
            },
            (goal, None) => self.advance(member, &scope, plan.slot, &goal, pool_id).await,
        };
        member.conclude(self.scrubbed(verdict), self.observer.clock.now());
    }

    /// Deletes one of the pools or nodes that others put into a cluster that is to go.
    pub async fn remove_unmanaged(
        &mut self,
        member: &mut Member,
        cluster: &Object,
        driver: &dyn Driver,
        objects: &[Object],
    ) -> Verdict {
        let Some(object) = objects.iter().find(|object| object.state != State::Deleting) else {
            return Verdict::Working(Reason::WaitingForChildren.note("waiting for its last machines to go"));
        };
        if !member.record.cascading {
            let message = format!(
                "it holds {}, which no record manages; delete it again with cascade=true",
                object.name
            );
            return Verdict::Rest(Phase::Failed, Some(Reason::UnmanagedChildren.note(message)));
        }
        self.remove_unclaimed(member, cluster, driver, object).await
    }

    /// Deletes a pool or node that has no record, in the name of its cluster's `member`.
    pub async fn remove_unclaimed(
        &mut self,
        member: &mut Member,
        cluster: &Object,
        driver: &dyn Driver,
        object: &Object,
    ) -> Verdict {
        if let Some(verdict) = self.obstacle(member) {
            return verdict;
        }
        // A server that somebody attached is theirs, and only leaves the cluster.
        let detach = object.get("server_id").is_some();
        let task = Delete {
            table: driver.table(),
            object,
            spec: &Value::Null,
            detach,
            cascade: true,
            server_ids: &self.server_ids,
        };
        match driver.delete(&self.observer.scope().within(cluster), &task, &mut Memo::new()).await {
            Ok(Step::Send(call) | Step::Prepare(call)) => self.write(member, 0, Purpose::Other, &call).await,
            Ok(Step::Wait(note)) => Verdict::Working(note),
            Ok(Step::Refuse(note)) => Verdict::Rejected(note),
            Ok(Step::Done) => Verdict::Working(
                Reason::WaitingForChildren.note(format!("waiting for {} to go", object.name)),
            ),
            Err(error) => verdict_of(&error),
        }
    }

    /// What keeps a member from writing now.
    fn obstacle(&self, member: &Member) -> Option<Verdict> {
        if self.is_held() {
            let note = Reason::Held.note("the service runs with --hold, so workers only read");
            return Some(Verdict::Rest(Phase::Paused, Some(note)));
        }
        if let Some(note) = member.record.memory.progress.backing_off(self.observer.clock.now()) {
            return Some(Verdict::Rest(Phase::Failed, Some(note.clone())));
        }
        self.held_back.clone().filter(|_| !member.desired.kind.in_kubernetes()).map(Verdict::Working)
    }

    /// What the cloud itself says of a create whose object is not listed.
    async fn follow_create(&self, member: &mut Member, scope: &Scope<'_>, slot: usize) -> Option<Verdict> {
        let slot = member.record.memory.slots.get_mut(slot).filter(|slot| slot.is_being_made())?;
        match member.driver.follow_create(scope, &mut slot.memo).await.ok()?? {
            Step::Wait(note) => Some(Verdict::Working(note)),
            Step::Refuse(note) => {
                Some(slot.fail_create(&member.desired, &self.observer.session.scrub(&note.message)))
            }
            Step::Send(_) | Step::Prepare(_) | Step::Done => None,
        }
    }

    async fn advance(
        &mut self,
        member: &mut Member,
        scope: &Scope<'_>,
        slot: usize,
        goal: &Goal<'_>,
        pool_id: Option<&str>,
    ) -> Verdict {
        match self.next_step(member, scope, slot, goal, pool_id).await {
            Ok(step) => self.take(member, slot, goal, step).await,
            Err(error) => verdict_of(&error),
        }
    }

    async fn next_step(
        &self,
        member: &mut Member,
        scope: &Scope<'_>,
        slot: usize,
        goal: &Goal<'_>,
        pool_id: Option<&str>,
    ) -> cloud::Result<Step> {
        let (driver, desired) = (member.driver, &member.desired);
        let (table, pinned) = (desired.table, member.record.spec_text("version").is_some());
        let slot = &mut member.record.memory.slots[slot];
        match goal {
            Goal::Create { name, size } => {
                let mut spec = desired.spec.clone();
                if desired.kind == Kind::NodePool {
                    start_pool(&mut spec, *size, scope.cluster().version().filter(|_| !pinned));
                }
                driver
                    .create(scope, &Create { table, name, marker: &slot.marker, spec: &spec, pool_id })
                    .await
            }
            Goal::Update { object, changes } => {
                let task = Update::new(table, object, &desired.spec, changes);
                driver.update(scope, &Update { managed_ids: &self.managed_ids, ..task }, &mut slot.memo).await
            }
            Goal::Delete { object, surplus } => {
                // Nobody asked for the machines of a surplus, so nobody wants to keep them.
                let detach = !surplus && desired.policy.on_delete() == OnDelete::Detach;
                let (cascade, server_ids) = (member.record.cascading, &self.server_ids);
                let task = Delete { table, object, spec: &desired.spec, detach, cascade, server_ids };
                slot.leftovers = driver.leftovers(&task);
                driver.delete(scope, &task, &mut slot.memo).await
            }
            Goal::Drain(_) | Goal::Uncordon(_) | Goal::Report(_) => Ok(Step::Done),
        }
    }

    async fn take(&mut self, member: &mut Member, slot: usize, goal: &Goal<'_>, step: Step) -> Verdict {
        match (step, goal) {
            (Step::Wait(note), _) => Verdict::Working(note),
            (Step::Refuse(note), _) => Verdict::Rejected(note),
            (Step::Send(call), Goal::Create { .. }) => self.write(member, slot, Purpose::Create, &call).await,
            (Step::Send(call), Goal::Update { changes, .. }) => {
                self.write(member, slot, Purpose::Update(changes), &call).await
            }
            (Step::Send(call), &Goal::Delete { surplus, .. }) => {
                self.write(member, slot, Purpose::Delete { surplus }, &call).await
            }
            (Step::Send(call) | Step::Prepare(call), _) => {
                self.write(member, slot, Purpose::Other, &call).await
            }
            (Step::Done, goal) => {
                if let Goal::Update { changes, .. } = goal {
                    let slot = &mut member.record.memory.slots[slot];
                    if member.desired.kind == Kind::Addon {
                        slot.disown(changes);
                    }
                    slot.settle(&member.desired, changes);
                }
                Verdict::Working(Reason::InProgress.note("reading it back"))
            }
        }
    }

    /// Drivers word their notes from what the cloud said, and that may quote a secret.
    fn scrubbed(&self, mut verdict: Verdict) -> Verdict {
        if let Verdict::Rest(_, Some(note)) | Verdict::Working(note) | Verdict::Rejected(note) = &mut verdict
            && matches!(
                note.reason,
                Reason::CloudFailed | Reason::InProgress | Reason::CloudBusy | Reason::Unsupported
            )
        {
            note.message = self.observer.session.scrub(&note.message);
        }
        verdict
    }
}

/// `running` is the cluster's version, which may be ahead of its spec, if the pool follows it.
fn start_pool(spec: &mut Value, size: Option<u64>, running: Option<Version>) {
    spec["size"] = size.into();
    // A successor must neither start below its size nor shrink while it is still empty.
    if let Some(min) = spec.pointer_mut("/autoscaling/min") {
        *min = size.into();
    }
    if let Some(running) = running {
        spec["version"] = running.minor_only().to_string().into();
    }
}

pub(super) fn verdict_of(error: &CloudError) -> Verdict {
    if error.is_lasting() { Verdict::Rejected(error.note()) } else { Verdict::Working(error.note()) }
}
