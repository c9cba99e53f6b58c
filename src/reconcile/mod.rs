//! The workers. The unit of work is a cluster with everything in it, held under one lease.
//!
//! `pool` claims clusters and runs a `pass` for each: `observe`, plan, `execute`, record, release.

mod drain;
mod execute;
mod member;
mod observe;
mod pass;
mod pool;
mod schedule;
mod sweep;
mod write;

use std::time::{Duration, Instant};

use jiff::Timestamp;

pub use self::{
    member::{Member, claim_of, cluster_claim},
    observe::{ClusterLists, Observer, Seen},
    pool::Workers,
};

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub drift_interval: Duration,
    pub lease: Duration,
    pub settle_time: Duration,
    /// Only read, as after a database restore.
    pub hold: bool,
}

/// Tells the time from one reading of a shared clock, so that replicas' own clocks need not agree.
#[derive(Clone, Copy)]
pub struct Clock {
    time: Timestamp,
    read_at: Instant,
    /// How long the reading may have been on its way, and so how far behind this clock may be.
    lag: Duration,
}

impl Clock {
    pub fn starting_at(time: Timestamp) -> Clock {
        Clock::from_reply(time, Instant::now())
    }

    /// `time` has just come in reply to a question that left at `asked`.
    fn from_reply(time: Timestamp, asked: Instant) -> Clock {
        let read_at = Instant::now();
        Clock { time, read_at, lag: read_at - asked }
    }

    /// The latest that it can be now. Waits start from this, so that no pause shortens them.
    fn latest(&self) -> Timestamp {
        self.now() + self.lag
    }

    pub fn started_at(&self) -> Timestamp {
        self.time
    }

    pub fn now(&self) -> Timestamp {
        self.at(Instant::now())
    }

    fn at(&self, instant: Instant) -> Timestamp {
        self.time + instant.saturating_duration_since(self.read_at)
            - self.read_at.saturating_duration_since(instant)
    }
}
