//! Counts the calls that a cloud receives, and keeps the latest exactly as they came.

use std::collections::{BTreeMap, VecDeque};

use jiff::Timestamp;
use serde::Serialize;

use super::emulator::{Action, Kind};
use super::http::Request;

const KEPT_REQUESTS: usize = 10_000;

/// What a request means.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Call {
    pub operation: &'static str,
    pub action: Action,
    pub kind: Kind,
}

#[derive(Default)]
pub struct Journal {
    pub counts: Counts,
    entries: VecDeque<Entry>,
}

#[derive(Default, Serialize)]
pub struct Counts {
    reads: u64,
    writes: u64,
    /// Those of the reads and writes that were answered with an error.
    refused: u64,
    operations: BTreeMap<&'static str, u64>,
}

#[derive(Serialize)]
pub struct Entry {
    n: u64,
    /// Unix microseconds.
    at: i64,
    #[serde(flatten)]
    call: Call,
    write: bool,
    method: String,
    target: String,
    headers: BTreeMap<String, String>,
    body: String,
    status: u16,
    request_id: String,
}

impl Journal {
    pub fn record(&mut self, call: Call, request: Request, status: u16, refused: bool) {
        let write = call.action.is_write();
        self.counts.reads += u64::from(!write);
        self.counts.writes += u64::from(write);
        self.counts.refused += u64::from(refused);
        *self.counts.operations.entry(call.operation).or_default() += 1;

        if self.entries.len() == KEPT_REQUESTS {
            self.entries.pop_front();
        }
        let Request { id: request_id, method, target, headers, body, .. } = request;
        let (n, at) = (self.counts.reads + self.counts.writes, Timestamp::now().as_microsecond());
        self.entries.push_back(Entry {
            n,
            at,
            call,
            write,
            method,
            target,
            headers,
            body,
            status,
            request_id,
        });
    }

    pub fn after(&self, n: u64) -> Vec<&Entry> {
        self.entries.range(self.entries.partition_point(|entry| entry.n <= n)..).collect()
    }
}
