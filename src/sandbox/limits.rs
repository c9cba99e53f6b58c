//! Rate limits, as token buckets.

use std::collections::HashMap;
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// Calls of one account that name the same bucket share it.
    pub bucket: &'static str,
    pub per_second: f64,
    pub burst: f64,
}

/// Where a call left its bucket.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    pub limit: Limit,
    pub remaining: u32,
    /// Set if the call was refused.
    pub retry_after: Option<Duration>,
}

#[derive(Default)]
pub(super) struct Buckets(HashMap<(usize, &'static str), Bucket>);

struct Bucket {
    tokens: f64,
    filled_at: Instant,
}

impl Buckets {
    pub fn take(&mut self, account: usize, limit: Limit) -> Allowance {
        let now = Instant::now();
        let full = Bucket { tokens: limit.burst, filled_at: now };
        let bucket = self.0.entry((account, limit.bucket)).or_insert(full);
        let earned = (now - bucket.filled_at).as_secs_f64() * limit.per_second;
        *bucket = Bucket { tokens: limit.burst.min(bucket.tokens + earned), filled_at: now };

        if bucket.tokens < 1.0 {
            let wait = Duration::from_secs_f64((1.0 - bucket.tokens) / limit.per_second);
            return Allowance { limit, remaining: 0, retry_after: Some(wait) };
        }
        bucket.tokens -= 1.0;
        Allowance { limit, remaining: bucket.tokens as u32, retry_after: None }
    }
}
