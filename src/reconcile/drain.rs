//! Carries out a drain, or its undoing. Unlike a cloud, a cluster takes many writes in one pass.

use super::{Member, execute::Executor, write::Purpose};
use crate::{
    cloud::{self, Scope},
    kube::drain::{self, Drain, Next, Write},
    model::{
        object::Object,
        status::{Note, Reason},
    },
    plan::{Stage, Verdict},
};

/// Keeps a pass short, so that the cluster's other changes get their turn.
const WRITES_PER_PASS: usize = 30;

impl Executor<'_> {
    /// Gives what the drain waits for, or `None` if the object's nodes are empty right now.
    pub(super) async fn drain(
        &mut self,
        member: &mut Member,
        scope: &Scope<'_>,
        index: usize,
        object: &Object,
    ) -> Option<Verdict> {
        let slots = &mut member.record.memory.slots;
        let successor = slots[1 - index].cloud_id.clone().unwrap_or_default();
        let slot = &mut slots[index];
        let task = Drain { object, marker: &slot.marker, successor: &successor };
        let next = drain::drain(scope, &task, &mut slot.memo).await;
        if matches!(next, Ok(Next::Send(..) | Next::Done)) {
            // It is committed with the intent of the first cordon, so no cordon is ever forgotten.
            slot.stage = Stage::Draining;
        }
        self.follow(member, index, next).await
    }

    pub(super) async fn uncordon(&mut self, member: &mut Member, scope: &Scope<'_>, index: usize) -> Verdict {
        let next = drain::uncordon(scope, &member.record.memory.slots[index].marker).await;
        self.follow(member, index, next).await.unwrap_or_else(|| {
            member.record.memory.slots[index].stage = Stage::Serving;
            Verdict::Working(Reason::InProgress.note("its nodes take Pods again"))
        })
    }

    async fn follow(
        &mut self,
        member: &mut Member,
        slot: usize,
        next: cloud::Result<Next>,
    ) -> Option<Verdict> {
        match next {
            Ok(Next::Done) => None,
            Ok(Next::Wait(note)) => Some(Verdict::Working(note)),
            Ok(Next::Send(writes, note)) => Some(self.send_all(member, slot, &writes, note).await),
            Err(error) => Some(Verdict::Working(error.note())),
        }
    }

    /// A drain counts as blocked only when a budget refuses and nothing else moves.
    async fn send_all(&mut self, member: &mut Member, slot: usize, writes: &[Write], note: Note) -> Verdict {
        let (mut blocked, mut moves) = (None, false);
        for Write { call, pod } in writes.iter().take(WRITES_PER_PASS) {
            let purpose = pod.as_deref().map_or(Purpose::Other, Purpose::Evict);
            match self.write(member, slot, purpose, call).await {
                Verdict::Working(why) if why.reason == Reason::DrainBlocked => {
                    blocked = blocked.or(Some(why))
                }
                Verdict::Working(why) if matches!(why.reason, Reason::InProgress | Reason::NotListed) => {
                    moves = true;
                }
                verdict => return verdict,
            }
        }
        Verdict::Working(blocked.filter(|_| !moves).unwrap_or(note))
    }
}
