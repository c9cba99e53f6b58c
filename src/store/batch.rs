//! Lets concurrent requests share a round trip, and a commit.
//!
//! Nobody waits for company: a request goes at once unless enough are under way, and then it goes
//! with all that arrived meanwhile. Its query thus starts after it came, and sees every earlier write.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures_util::future::BoxFuture;
use tokio::sync::oneshot;

use super::{Error, Result, Store};

/// One batch can be put together while another is in the database.
const IN_FLIGHT: usize = 2;
const LARGEST: usize = 128;

/// Answers each of a batch's inputs, in order.
pub(super) type Run<I, O> = fn(Store, Vec<I>) -> BoxFuture<'static, Result<Vec<O>>>;

pub(super) struct Batcher<I, O>(Arc<Mutex<Queue<I, O>>>);

type Answer<O> = oneshot::Sender<Result<O>>;

struct Queue<I, O> {
    waiting: Vec<(I, Answer<O>)>,
    in_flight: usize,
}

impl<I, O> Default for Batcher<I, O> {
    fn default() -> Self {
        Batcher(Arc::new(Mutex::new(Queue { waiting: Vec::new(), in_flight: 0 })))
    }
}

impl<I: Send + 'static, O: Send + 'static> Batcher<I, O> {
    /// If the batch fails, each of its members gets that error.
    pub async fn submit(&self, store: &Store, input: I, run: Run<I, O>) -> Result<O> {
        let (sender, answer) = oneshot::channel();
        {
            let mut queue = self.queue();
            queue.waiting.push((input, sender));
            if queue.in_flight < IN_FLIGHT {
                queue.in_flight += 1;
                // A task of its own, since any one caller may hang up.
                tokio::spawn(Batcher(self.0.clone()).drain(store.clone(), run));
            }
        }
        answer.await.unwrap_or_else(|_| Err(Error::Unavailable(sqlx::Error::WorkerCrashed.into())))
    }

    async fn drain(self, store: Store, run: Run<I, O>) {
        loop {
            // Requests that have arrived, but have not had their turn yet, come along.
            tokio::task::yield_now().await;
            let Some((inputs, senders)) = self.next_batch() else { return };
            let answers: Vec<Result<O>> = match run(store.clone(), inputs).await {
                Ok(outputs) => outputs.into_iter().map(Ok).collect(),
                Err(error) => senders.iter().map(|_| Err(error.clone())).collect(),
            };
            for (sender, answer) in senders.into_iter().zip(answers) {
                // It fails only if that caller has hung up.
                let _ = sender.send(answer);
            }
        }
    }

    fn next_batch(&self) -> Option<(Vec<I>, Vec<Answer<O>>)> {
        let mut queue = self.queue();
        let count = queue.waiting.len().min(LARGEST);
        if count == 0 {
            queue.in_flight -= 1;
            return None;
        }
        Some(queue.waiting.drain(..count).unzip())
    }

    fn queue(&self) -> MutexGuard<'_, Queue<I, O>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
