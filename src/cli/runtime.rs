//! The runtime of the service.

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use tokio::runtime::{Builder, Runtime};

const COLLECT_INTERVAL: Duration = Duration::from_secs(5);

pub(super) fn for_service() -> std::io::Result<Runtime> {
    Builder::new_multi_thread().enable_all().on_thread_park(return_freed_memory).build()
}

/// mimalloc gives memory back only as it allocates more, so a quiet process would stay at its peak.
fn return_freed_memory() {
    thread_local! {
        static COLLECTED: Cell<Instant> = Cell::new(Instant::now());
    }
    if COLLECTED.get().elapsed() >= COLLECT_INTERVAL {
        mimalloc::collect(true);
        COLLECTED.set(Instant::now());
    }
}
