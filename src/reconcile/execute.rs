//! Carries out a goal. This is the only place from which a write reaches a cloud.
//!
//! The order is what makes a crash harmless: take budget, commit the intent under the fence, check
//! the deadline, send once, and note the answer.

use std::time::Instant;

use serde_json::Value;

use super::{Member, Observer, Workers};
use crate::{
    cloud::{self, Call, Class, CloudError, Create, Delete, Driver, Memo, Reply, Scope, Step, Update},
    kube,
    model::{
        event::EventType,
        json,
        kind::Kind,
        object::{Object, State},
        policy::OnDelete,
        status::{Note, Phase, Reason},
    },
    plan::{Answer, Difference, Goal, Plan, Repeat, Verdict},
    store::Claim,
};

pub(super) struct Executor<'a> {
    workers: &'a Workers,
    claim: &'a Claim,
    observer: &'a Observer<'a>,
    cluster_stamp: i64,
    /// The cloud ids of the children that may be changed.
    managed_ids: Vec<String>,
    /// Why the cloud takes no further write in this pass. Clouds make one change in a cluster at a time.
    held_back: Option<Note>,
}

/// What a call is for, which decides what is remembered of it.
#[derive(Clone, Copy)]
pub(super) enum Purpose<'a> {
    Create,
    Update(&'a [Difference]),
    Delete {
        surplus: bool,
    },
    /// Of the Pod with this name.
    Evict(&'a str),
    Other,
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
        Executor { workers, claim, observer, cluster_stamp, managed_ids, held_back: None }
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
        let task = Delete { table: driver.table(), object, spec: &Value::Null, detach, cascade: true };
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
                    spec["size"] = (*size).into();
                    // A successor must neither start below its size nor shrink while it is still empty.
                    if let Some(min) = spec.pointer_mut("/autoscaling/min") {
                        *min = (*size).into();
                    }
                    // The cluster may have moved ahead of its spec, and a new pool starts where it is.
                    if let Some(running) = scope.cluster().version().filter(|_| !pinned) {
                        spec["version"] = running.minor_only().to_string().into();
                    }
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
                let task =
                    Delete { table, object, spec: &desired.spec, detach, cascade: member.record.cascading };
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
                let slot = &mut member.record.memory.slots[slot];
                match goal {
                    Goal::Update { changes, .. } if member.desired.kind == Kind::Addon => {
                        slot.disown(changes);
                        slot.settle(&member.desired, changes);
                    }
                    Goal::Update { changes, .. } => slot.settle(&member.desired, changes),
                    _ => {}
                }
                Verdict::Working(Reason::InProgress.note("reading it back"))
            }
        }
    }

    pub(super) async fn write(
        &mut self,
        member: &mut Member,
        slot: usize,
        purpose: Purpose<'_>,
        call: &Call,
    ) -> Verdict {
        let (session, clock, operation) = (self.observer.session, self.observer.clock, call.operation);
        let digest = member.desired.secrets.fingerprint(&call.identity());
        // A create has its own, stricter wait after an unknown outcome.
        if !matches!(purpose, Purpose::Create) {
            let repeat = member.record.memory.slots[slot].may_repeat(
                &digest,
                call.once,
                clock.now(),
                self.observer.settle_time,
            );
            if let Some(verdict) = against_repeat(repeat, operation) {
                return verdict;
            }
        }
        let permit = match session.permit(call).await {
            Ok(permit) => permit,
            Err(error) => return self.failed(&error),
        };

        let timeout = self.workers.clouds.timeout;
        let (local_deadline, deadline) = (Instant::now() + timeout, clock.latest() + timeout);
        let mut intent = member.record.memory.clone();
        intent.slots[slot].begin_call(&digest, deadline);
        match purpose {
            Purpose::Create => {
                intent.slots[slot].begin_create(&member.desired, call.once, deadline);
                // One request to recreate allows one create, also across a crash.
                intent.progress.handled_recreate = member.request_stamp();
            }
            Purpose::Update(changes) => {
                intent.slots[slot].begin_update(changes);
                intent.slots[slot].doubt(&call.settles);
            }
            Purpose::Delete { surplus: false } => intent.slots[slot].begin_delete(),
            Purpose::Delete { .. } | Purpose::Evict(_) | Purpose::Other => {}
        }
        let committed =
            self.workers.store.commit_intent(self.claim, self.cluster_stamp, &member.record, &intent).await;
        if !matches!(committed, Ok(true)) {
            let note = Reason::InProgress.note("overtaken by a newer change; starting again");
            self.hold_back(note.clone());
            return Verdict::Working(note);
        }
        member.record.memory = intent;
        member.record.engaged = true;

        let reply = session.write(permit, self.observer.region, call, local_deadline).await;
        remember(member, slot, purpose, call, &digest, &reply, clock.latest());
        match reply {
            Ok(reply) => {
                tracing::info!(resource = %member.record.key(), operation, request_id = reply.request_id, "cloud write");
                member.event(EventType::CloudWrite, operation).request_id = reply.request_id;
                if !call.kubernetes {
                    self.hold_back(
                        Reason::CloudBusy.note(format!("waiting for its turn after {}", member.record.key())),
                    );
                }
                Verdict::Working(Reason::InProgress.note(format!("the cloud accepted {operation}")))
            }
            Err(error) => {
                if let (Purpose::Evict(pod), kube::BUDGET_REFUSAL) = (purpose, error.code.as_str()) {
                    let message = format!("pod {pod} cannot be evicted: {}", error.message);
                    return Verdict::Working(Reason::DrainBlocked.note(message));
                }
                tracing::warn!(resource = %member.record.key(), operation, %error, "cloud write failed");
                if error.class == Class::Unknown {
                    let message = format!("{operation} went unanswered: {error}");
                    member.event(EventType::CloudWrite, &message).request_id.clone_from(&error.request_id);
                    if !call.kubernetes {
                        self.hold_back(Reason::CloudBusy.note("waiting for the outcome of another change"));
                    }
                    return Verdict::Working(Reason::OutcomeUnknown.note(message));
                }
                self.failed(&error)
            }
        }
    }

    /// A write was not made. If that is about the whole cluster or account, its siblings need not try.
    fn failed(&mut self, error: &CloudError) -> Verdict {
        if matches!(error.class, Class::Throttled | Class::Unreachable) {
            self.hold_back(error.note());
        }
        verdict_of(error)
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

/// Notes a call's answer in the slot that it was about.
fn remember(
    member: &mut Member,
    slot: usize,
    purpose: Purpose,
    call: &Call,
    digest: &str,
    reply: &cloud::Result<Reply>,
    now: jiff::Timestamp,
) {
    let answer = match reply {
        Ok(_) => Answer::Accepted,
        Err(error) if error.class == Class::Unknown => Answer::Unknown,
        Err(_) => Answer::Refused,
    };
    if answer != Answer::Refused {
        member.record.memory.progress.wrote(now);
    }
    let body = reply.as_ref().map_or(&Value::Null, |reply| &reply.body);
    let slot = &mut member.record.memory.slots[slot];
    slot.end_call(digest, answer, now);
    slot.memo.extend(
        call.keep.iter().filter_map(|(key, pointer)| Some((key.to_string(), body.pointer(pointer)?.clone()))),
    );
    match purpose {
        Purpose::Create => slot.end_create(
            answer,
            call.id_at.and_then(|pointer| json::text(body, pointer)).map(Into::into),
            now,
        ),
        Purpose::Update(changes) if answer == Answer::Accepted => {
            slot.settle(
                &member.desired,
                changes.iter().filter(|change| call.settles.contains(&change.path())),
            );
        }
        Purpose::Update(_) if answer == Answer::Refused => slot.dispel(&call.settles),
        Purpose::Delete { surplus } => slot.end_delete(answer, surplus),
        Purpose::Update(_) | Purpose::Evict(_) | Purpose::Other => {}
    }
}

fn against_repeat(repeat: Repeat, operation: &str) -> Option<Verdict> {
    Some(match repeat {
        Repeat::Go => return None,
        Repeat::TooSoon => Verdict::Working(Reason::InProgress.note(format!("waiting for {operation} to show"))),
        Repeat::Futile => Verdict::Rejected(Reason::NotApplied.note(format!(
            "the cloud accepts {operation}, but the change does not show; see status.drift for what it keeps"
        ))),
        Repeat::Forbidden => Verdict::Rejected(Reason::OutcomeUnknown.note(format!(
            "{operation} erases disks and has been sent once; check the machine, then reconcile to send it again"
        ))),
    })
}

fn verdict_of(error: &CloudError) -> Verdict {
    if error.is_lasting() { Verdict::Rejected(error.note()) } else { Verdict::Working(error.note()) }
}
