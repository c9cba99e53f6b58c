//! Sheds load. What would overfill this replica is turned away at once, with `Retry-After`,
//! so that what is under way still finishes and memory stays bounded.

use std::{sync::Arc, time::Duration};

use axum::{body::Body, response::Response};
use futures_util::StreamExt;
use prometheus_client::metrics::gauge::Gauge;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::route::MIB;
use crate::{
    metrics::METRICS,
    service::{Code, Result},
};

/// For the bodies of all running requests together.
const MOST_BODY_BYTES: usize = 128 * MIB;

/// The limits that an operator may set.
#[derive(Clone, Copy)]
pub struct Limits {
    /// Requests at once, apart from long waits and streams.
    pub requests: usize,
    /// Long waits and streams at once. They cost next to nothing, and may last for hours.
    pub streams: usize,
    /// How long a client may take over a request's headers, and again over its body.
    pub client_timeout: Duration,
}

pub struct Admission {
    requests: Arc<Semaphore>,
    streams: Arc<Semaphore>,
    body_bytes: Arc<Semaphore>,
    pub client_timeout: Duration,
}

impl Admission {
    pub fn new(limits: Limits) -> Arc<Admission> {
        let [requests, streams, body_bytes] =
            [limits.requests, limits.streams, MOST_BODY_BYTES].map(|count| Arc::new(Semaphore::new(count)));
        Arc::new(Admission { requests, streams, body_bytes, client_timeout: limits.client_timeout })
    }

    pub fn admit_request(&self) -> Result<Place> {
        Ok(Place::new(take(&self.requests, 1, "requests")?, &METRICS.requests_running))
    }

    pub fn admit_stream(&self) -> Result<Place> {
        Ok(Place::new(take(&self.streams, 1, "streams and long waits")?, &METRICS.streams_open))
    }

    /// Bytes are counted as they arrive, so that announcing a large body reserves nothing.
    pub fn admit_bytes(&self, count: usize) -> Result<OwnedSemaphorePermit> {
        take(&self.body_bytes, count, "large bodies")
    }
}

fn take(allowance: &Arc<Semaphore>, count: usize, what: &str) -> Result<OwnedSemaphorePermit> {
    let full = |_| Code::Throttled.error(format!("this replica has too many {what} at once; try again"));
    allowance.clone().try_acquire_many_owned(count.try_into().unwrap_or(u32::MAX)).map_err(full)
}

/// One request's share of an allowance, given back on drop.
pub struct Place {
    _permit: OwnedSemaphorePermit,
    running: &'static Gauge,
}

impl Place {
    fn new(permit: OwnedSemaphorePermit, running: &'static Gauge) -> Place {
        running.inc();
        Place { _permit: permit, running }
    }

    /// Holds the place until the body of `response` has ended, or its reader has gone.
    pub fn keep_for(self, response: Response) -> Response {
        let hold = move |_: &_| {
            let _place = &self;
        };
        response.map(|body| Body::from_stream(body.into_data_stream().inspect(hold)))
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.running.dec();
    }
}
