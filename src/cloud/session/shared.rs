//! Region-wide lists, read once for all the clusters that are checked at about the same time.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

/// The latest reply under each key, and when its read began.
pub struct SharedReads<T>(Mutex<HashMap<String, Latest<T>>>);

type Latest<T> = Arc<tokio::sync::Mutex<Option<(Instant, T)>>>;

impl<T> Default for SharedReads<T> {
    fn default() -> Self {
        SharedReads(Mutex::default())
    }
}

impl<T: Clone> SharedReads<T> {
    /// The latest reply if it `serves`, and else that of `read`. Callers that overlap share one read.
    pub async fn get(
        &self,
        key: String,
        serves: impl FnOnce(Instant, &T) -> bool,
        read: impl Future<Output = T>,
    ) -> (Instant, T) {
        let shared = self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        let mut latest = shared.lock().await;
        // An old reply goes first, so that memory never holds both.
        latest.take_if(|(began, reply)| !serves(*began, reply));
        match &*latest {
            Some(latest) => latest.clone(),
            None => latest.insert((Instant::now(), read.await)).clone(),
        }
    }

    pub fn evict(&self, older_than: Duration) {
        let is_recent = |(began, _): &(Instant, T)| began.elapsed() <= older_than;
        let in_use = |latest: &Latest<T>| {
            Arc::strong_count(latest) > 1
                || latest.try_lock().is_ok_and(|latest| latest.as_ref().is_some_and(is_recent))
        };
        self.0.lock().unwrap_or_else(PoisonError::into_inner).retain(|_, latest| in_use(latest));
    }
}
