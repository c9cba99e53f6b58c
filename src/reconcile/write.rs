//! The only place from which a write reaches a cloud.
//!
//! The order is what makes a crash harmless: take budget, commit the intent under the fence, check
//! the deadline, send once, and note the answer.

use std::time::Instant;

use jiff::Timestamp;
use serde_json::Value;

use super::{
    Member,
    execute::{Executor, verdict_of},
};
use crate::{
    cloud::{self, Call, Class, CloudError, Reply},
    kube,
    model::{event::EventType, json, status::Reason},
    plan::{Answer, Difference, Memory, Repeat, Verdict},
};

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

/// One call, and its place in a member's memory.
struct Write<'a> {
    call: &'a Call,
    purpose: Purpose<'a>,
    slot: usize,
    digest: String,
}

impl Executor<'_> {
    pub(super) async fn write(
        &mut self,
        member: &mut Member,
        slot: usize,
        purpose: Purpose<'_>,
        call: &Call,
    ) -> Verdict {
        let (session, clock) = (self.observer.session, self.observer.clock);
        let write =
            Write { call, purpose, slot, digest: member.desired.secrets.fingerprint(&call.identity()) };
        if let Some(verdict) = self.against_repeat(member, &write) {
            return verdict;
        }
        let permit = match session.permit(call).await {
            Ok(permit) => permit,
            Err(error) => return self.failed(&error),
        };

        let timeout = self.workers.clouds.timeout;
        let deadline = Instant::now() + timeout;
        let intent = write.intent(member, clock.latest() + timeout);
        let committed =
            self.workers.store.commit_intent(self.claim, self.cluster_stamp, &member.record, &intent).await;
        if !matches!(committed, Ok(true)) {
            let note = Reason::InProgress.note("overtaken by a newer change; starting again");
            self.hold_back(note.clone());
            return Verdict::Working(note);
        }
        (member.record.memory, member.record.engaged) = (intent, true);

        let reply = session.write(permit, self.observer.region, call, deadline).await;
        write.remember(member, &reply, clock.latest());
        match reply {
            Ok(reply) => self.accepted(member, call, reply),
            Err(error) => self.not_accepted(member, &write, &error),
        }
    }

    fn against_repeat(&self, member: &Member, write: &Write) -> Option<Verdict> {
        // A create has its own, stricter wait after an unknown outcome.
        if matches!(write.purpose, Purpose::Create) {
            return None;
        }
        let (slot, operation) = (&member.record.memory.slots[write.slot], write.call.operation);
        let (now, settle_time) = (self.observer.clock.now(), self.observer.settle_time);
        Some(match slot.may_repeat(&write.digest, write.call.once, now, settle_time) {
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

    fn accepted(&mut self, member: &mut Member, call: &Call, reply: Reply) -> Verdict {
        let (resource, operation) = (member.record.key(), call.operation);
        tracing::info!(%resource, operation, request_id = reply.request_id, "cloud write");
        member.event(EventType::CloudWrite, operation).request_id = reply.request_id;
        if !call.kubernetes {
            // It names no resource, or each pass would rewrite every sibling that waits.
            self.hold_back(
                Reason::CloudBusy.note("waiting for its turn after another change in its cluster"),
            );
        }
        Verdict::Working(Reason::InProgress.note(format!("the cloud accepted {operation}")))
    }

    fn not_accepted(&mut self, member: &mut Member, write: &Write, error: &CloudError) -> Verdict {
        if let (Purpose::Evict(pod), kube::BUDGET_REFUSAL) = (write.purpose, error.code.as_str()) {
            let message = format!("pod {pod} cannot be evicted: {}", error.message);
            return Verdict::Working(Reason::DrainBlocked.note(message));
        }
        let operation = write.call.operation;
        tracing::warn!(resource = %member.record.key(), operation, %error, "cloud write failed");
        if error.class != Class::Unknown {
            return self.failed(error);
        }
        let message = format!("{operation} went unanswered: {error}");
        member.event(EventType::CloudWrite, &message).request_id.clone_from(&error.request_id);
        if !write.call.kubernetes {
            self.hold_back(Reason::CloudBusy.note("waiting for the outcome of another change"));
        }
        Verdict::Working(Reason::OutcomeUnknown.note(message))
    }

    /// A write was not made. If that is about the whole cluster or account, its siblings need not try.
    fn failed(&mut self, error: &CloudError) -> Verdict {
        if matches!(error.class, Class::Throttled | Class::Unreachable) {
            self.hold_back(error.note());
        }
        verdict_of(error)
    }
}

impl Write<'_> {
    /// The member's memory as it must be stored before the call, which may be on its way until `deadline`.
    fn intent(&self, member: &Member, deadline: Timestamp) -> Memory {
        let mut intent = member.record.memory.clone();
        let slot = &mut intent.slots[self.slot];
        slot.begin_call(&self.digest, deadline);
        match self.purpose {
            Purpose::Create => {
                slot.begin_create(&member.desired, self.call.once, deadline);
                // One request to recreate allows one create, also across a crash.
                intent.progress.handled_recreate = member.request_stamp();
            }
            Purpose::Update(changes) => {
                slot.begin_update(changes);
                slot.doubt(&self.call.settles);
            }
            Purpose::Delete { surplus: false } => slot.begin_delete(),
            Purpose::Delete { .. } | Purpose::Evict(_) | Purpose::Other => {}
        }
        intent
    }

    fn remember(&self, member: &mut Member, reply: &cloud::Result<Reply>, now: Timestamp) {
        let answer = match reply {
            Ok(_) => Answer::Accepted,
            Err(error) if error.class == Class::Unknown => Answer::Unknown,
            Err(_) => Answer::Refused,
        };
        if answer != Answer::Refused {
            member.record.memory.progress.wrote(now);
        }
        let (call, body) = (self.call, reply.as_ref().map_or(&Value::Null, |reply| &reply.body));
        let slot = &mut member.record.memory.slots[self.slot];
        slot.end_call(&self.digest, answer, now);
        let kept = |(key, pointer): &(&str, &str)| Some((key.to_string(), body.pointer(pointer)?.clone()));
        slot.memo.extend(call.keep.iter().filter_map(kept));
        match self.purpose {
            Purpose::Create => {
                let id = call.id_at.and_then(|pointer| json::text(body, pointer));
                slot.end_create(answer, id.map(Into::into), now);
            }
            Purpose::Update(changes) if answer == Answer::Accepted => {
                let settled = changes.iter().filter(|change| call.settles.contains(&change.path()));
                slot.settle(&member.desired, settled);
            }
            Purpose::Update(_) if answer == Answer::Refused => slot.dispel(&call.settles),
            Purpose::Delete { surplus } => slot.end_delete(answer, surplus),
            Purpose::Update(_) | Purpose::Evict(_) | Purpose::Other => {}
        }
    }
}
