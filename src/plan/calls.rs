//! The calls sent for an object since it was last at rest, so that none is repeated in haste or in vain.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Slot;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Sent {
    times: u32,
    accepted: u32,
    last: Timestamp,
}

/// What came of a call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Answer {
    Accepted,
    /// Nothing was done.
    Refused,
    Unknown,
}

/// Whether a call may be sent, given what has been sent before.
#[derive(Debug, PartialEq)]
pub enum Repeat {
    Go,
    /// The same call was just sent, and reads may lag behind it.
    TooSoon,
    /// The cloud keeps accepting it without effect.
    Futile,
    /// It erases disks, and was sent before.
    Forbidden,
}

impl Slot {
    pub fn begin_call(&mut self, digest: &str, deadline: Timestamp) {
        self.writing_until = Some(deadline);
        // Calls that differ each time must not grow the record without end.
        if self.sent.len() >= 64 {
            self.sent.pop_first();
        }
        let sent = self.sent.entry(digest.into()).or_insert(Sent { times: 0, accepted: 0, last: deadline });
        sent.times += 1;
        sent.last = deadline;
    }

    pub fn end_call(&mut self, digest: &str, answer: Answer, now: Timestamp) {
        self.writing_until = None;
        let Some(sent) = self.sent.get_mut(digest) else { return };
        sent.last = now;
        match answer {
            Answer::Accepted => sent.accepted += 1,
            Answer::Refused => sent.times -= 1,
            Answer::Unknown => {}
        }
        self.sent.retain(|_, sent| sent.times > 0);
    }

    pub fn may_repeat(&self, digest: &str, once: bool, now: Timestamp, settle_time: Duration) -> Repeat {
        let Some(sent) = self.sent.get(digest) else { return Repeat::Go };
        let pause = (settle_time / 16).max(Duration::from_millis(100)) * 2_u32.pow(sent.times.min(8));
        match now < sent.last + pause {
            true if sent.accepted >= 3 => Repeat::Futile,
            true => Repeat::TooSoon,
            false if once => Repeat::Forbidden,
            false => Repeat::Go,
        }
    }

    pub(super) fn has_written(&self) -> bool {
        !self.sent.is_empty()
    }

    pub(super) fn may_be_writing(&self, at: Timestamp) -> bool {
        self.writing_until.is_some_and(|deadline| at < deadline)
    }
}
