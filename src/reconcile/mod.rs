//! The workers. The unit of work is a cluster with everything in it, held under one lease.
//!
//! `pool` claims clusters and runs a `pass` for each: `observe`, plan, `execute`, record, release.

mod drain;
mod execute;
mod member;
mod observe;
mod pass;
mod pool;
mod sweep;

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
}

impl Clock {
    pub fn starting_at(time: Timestamp) -> Clock {
        Clock { time, read_at: Instant::now() }
    }

    pub fn now(&self) -> Timestamp {
        self.at(Instant::now())
    }

    fn at(&self, instant: Instant) -> Timestamp {
        self.time + instant.saturating_duration_since(self.read_at)
            - self.read_at.saturating_duration_since(instant)
    }
}
