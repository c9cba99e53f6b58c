//! How many passes each lane may run, and when to look for more work.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashMap},
    ops::RangeInclusive,
    time::Duration,
};

use tokio::time::Instant;

use super::pass::Ended;
use crate::store::{Lane, Load};

/// Passes at once for one account's changes.
const URGENT_WIDTH: i32 = 128;
/// The same for its drift checks: as many as use up its budget, and no more, so that a user's change
/// never queues behind many of them.
const CHECK_WIDTHS: RangeInclusive<i32> = 4..=64;
/// The widths of lanes that have no load.
pub(super) const WIDTHS: (i32, i32) = (URGENT_WIDTH, *CHECK_WIDTHS.start());

/// Finds the work that no wake-up announced: drift checks, expired leases, lost notices.
const POLL: Duration = Duration::from_millis(250);
/// While checks keep falling due, they are taken a few at a time: a burst would hold up an edit.
const BUSY_POLL: Duration = Duration::from_millis(15);
/// What is due sooner than this gets an alarm; a poll finds the rest soon enough.
const SOON: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Schedule {
    pub loads: HashMap<Lane, Load>,
    alarms: BinaryHeap<Reverse<Instant>>,
    last_start: Option<Instant>,
}

impl Schedule {
    pub fn started(&mut self, lane: Lane) {
        self.loads.entry(lane).or_default().passes += 1;
        self.last_start = Some(Instant::now());
    }

    /// `ended` is `None` for a pass that was not recorded.
    pub fn finished(&mut self, lane: Lane, ended: Option<Ended>) {
        let load = self.loads.entry(lane).or_default();
        load.passes -= 1;
        let Some(Ended { due_in, reads_at_once }) = ended else { return };
        if !lane.urgent {
            // A check also spends time between its calls.
            let width = (reads_at_once * 1.25).ceil() as i32;
            load.width = Some(width.clamp(*CHECK_WIDTHS.start(), *CHECK_WIDTHS.end()));
        }
        if due_in < SOON {
            self.alarms.push(Reverse(Instant::now() + due_in));
        }
    }

    /// When to claim again, after a claim that was sent at `asked`.
    pub fn next_claim(&mut self, asked: Instant) -> Instant {
        self.loads.retain(|_, load| load.passes > 0);
        while self.alarms.peek().is_some_and(|&Reverse(alarm)| alarm <= asked) {
            self.alarms.pop();
        }
        let is_busy = self.last_start.is_some_and(|start| start.elapsed() < POLL);
        let poll = Instant::now() + if is_busy { BUSY_POLL } else { POLL };
        self.alarms.peek().map_or(poll, |&Reverse(alarm)| poll.min(alarm))
    }
}
