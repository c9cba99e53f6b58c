//! A project's events: page by page, or live.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use futures_util::{Stream, stream};
use serde::Deserialize;
use tokio::{sync::broadcast, time::Instant};

use super::{Caller, Code, Paging, Result, Service, auth::TRUSTED_FOR};
use crate::{
    model::{document::Page, event::Event, kind::Key},
    store::EventFilter,
};

const BATCH: i64 = 500;
const FEED_POLL: Duration = Duration::from_millis(500);

#[derive(Default, Deserialize)]
pub struct EventQuery {
    #[serde(flatten)]
    paging: Paging,
    order: Option<String>,
    cluster: Option<String>,
    kind: Option<String>,
    name: Option<String>,
    r#type: Option<String>,
}

impl EventQuery {
    fn filter(&self, project: &str) -> EventFilter {
        let EventQuery { cluster, kind, name, r#type, .. } = self;
        EventFilter {
            project: Some(project.into()),
            cluster: cluster.clone(),
            kind: kind.clone(),
            name: name.clone(),
            r#type: r#type.clone(),
        }
    }
}

/// An event with its JSON, written once for all streams.
pub struct LiveEvent {
    pub event: Event,
    pub json: String,
}

/// Consecutive events of all projects: those after `after`.
struct Batch {
    after: i64,
    events: Vec<Arc<LiveEvent>>,
}

/// One reader of the log for all of this replica's streams, which so hold no connection.
pub(super) struct Feed {
    batches: broadcast::Sender<Arc<Batch>>,
}

impl Default for Feed {
    fn default() -> Feed {
        Feed { batches: broadcast::Sender::new(64) }
    }
}

impl Service {
    /// Newest first, or with `order=oldest` oldest first.
    pub async fn events(&self, project: &str, query: &EventQuery) -> Result<Page<Event>> {
        let (cursor, backwards) = (query.paging.number()?, query.order.as_deref() != Some("oldest"));
        self.open_log(project, cursor.filter(|_| !backwards)).await?;
        let cursor = cursor.unwrap_or(if backwards { i64::MAX } else { 0 });
        let events =
            self.store.events(&query.filter(project), cursor, backwards, query.paging.fetch()).await?;
        query.paging.page(events, |last| Ok(last.id.to_string()))
    }

    /// The events after `last_seen`, or else after the query's cursor, or else from now on. The stream
    /// ends when its token is revoked; a reader that lags is served from the database, at its own pace.
    /// Also gives the id that it starts after.
    pub async fn follow(
        &self,
        caller: &Caller,
        project: &str,
        query: &EventQuery,
        last_seen: Option<i64>,
    ) -> Result<(i64, impl Stream<Item = Arc<LiveEvent>> + use<>)> {
        let (live, cursor) = (self.feed.batches.subscribe(), last_seen.or(query.paging.number()?));
        let newest = self.open_log(project, cursor).await?;
        let follower = Follower {
            service: self.clone(),
            caller: caller.clone(),
            checked_at: Instant::now(),
            filter: query.filter(project),
            live,
            position: cursor.unwrap_or(newest).min(newest),
            behind: true,
            pending: VecDeque::new(),
        };
        self.store.signals.events.notify_one();
        let start = follower.position;
        let events = stream::unfold(follower, |mut follower| async move {
            Some((follower.next().await.ok().flatten()?, follower))
        });
        Ok((start, events))
    }

    /// Makes all committed events readable, refuses a cursor that has expired, and gives the newest id.
    async fn open_log(&self, project: &str, cursor: Option<i64>) -> Result<i64> {
        self.get(&Key::project(project), None).await?;
        self.store.number_events().await?;
        let (floor, newest) = self.store.event_range().await?;
        if cursor.is_some_and(|cursor| cursor < floor) {
            return Err(Code::CursorExpired.error(
                "events after that id are no longer kept; list the resources again, and follow from now",
            ));
        }
        Ok(newest)
    }

    /// Feeds this replica's streams, for ever.
    pub async fn run_feed(&self) {
        let mut position = None;
        loop {
            let _ = tokio::time::timeout(FEED_POLL, self.store.signals.events.notified()).await;
            if self.feed.batches.receiver_count() == 0 {
                position = None;
                tokio::time::sleep(Duration::from_millis(5)).await;
            } else if let Err(error) = self.feed_streams(&mut position).await {
                tracing::debug!(%error, "cannot read events");
                tokio::time::sleep(FEED_POLL).await;
            }
        }
    }

    async fn feed_streams(&self, position: &mut Option<i64>) -> Result<()> {
        self.store.number_events().await?;
        let (after, events) = match *position {
            Some(after) => (after, self.store.events(&EventFilter::default(), after, false, BATCH).await?),
            // An empty batch tells streams where the feed begins, so that they fill any gap before it.
            None => (self.store.event_range().await?.1, Vec::new()),
        };
        if events.len() as i64 == BATCH {
            self.store.signals.events.notify_one();
        }
        let reached = Some(events.last().map_or(after, |last| last.id));
        if std::mem::replace(position, reached) != reached {
            // It fails only if the last stream has just ended.
            let _ = self
                .feed
                .batches
                .send(Arc::new(Batch { after, events: events.into_iter().map(live).collect() }));
        }
        Ok(())
    }
}

fn live(event: Event) -> Arc<LiveEvent> {
    Arc::new(LiveEvent { json: serde_json::json!(event).to_string(), event })
}

struct Follower {
    service: Service,
    caller: Caller,
    checked_at: Instant,
    filter: EventFilter,
    live: broadcast::Receiver<Arc<Batch>>,
    /// Every event up to this id has been sent, is pending, or does not match.
    position: i64,
    /// The feed may have passed events that this stream has not seen.
    behind: bool,
    pending: VecDeque<Arc<LiveEvent>>,
}

impl Follower {
    async fn next(&mut self) -> Result<Option<Arc<LiveEvent>>> {
        loop {
            if self.checked_at.elapsed() >= TRUSTED_FOR {
                self.service.caller(self.caller.hash).await?;
                self.checked_at = Instant::now();
            }
            if let Some(event) = self.pending.pop_front() {
                return Ok(Some(event));
            }
            if self.behind {
                self.catch_up().await?;
                continue;
            }
            tokio::select! {
                batch = self.live.recv() => match batch {
                    Ok(batch) if batch.after <= self.position => self.take(&batch),
                    _ => self.behind = true,
                },
                () = tokio::time::sleep_until(self.checked_at + TRUSTED_FOR) => {}
                () = self.service.stopping.cancelled() => return Ok(None),
            }
        }
    }

    async fn catch_up(&mut self) -> Result<()> {
        let store = &self.service.store;
        let (floor, newest) = store.event_range().await?;
        if self.position < floor {
            return Err(Code::CursorExpired.error("the reader fell behind what is kept"));
        }
        let events = store.events(&self.filter, self.position, false, BATCH).await?;
        self.behind = events.len() as i64 == BATCH;
        let last = events.last().map_or(self.position, |last| last.id);
        self.position = if self.behind { last } else { last.max(newest) };
        self.pending.extend(events.into_iter().map(live));
        Ok(())
    }

    fn take(&mut self, batch: &Batch) {
        let new = batch
            .events
            .iter()
            .filter(|live| live.event.id > self.position && self.filter.matches(&live.event));
        self.pending.extend(new.cloned());
        self.position = batch.events.last().map_or(self.position, |last| last.event.id.max(self.position));
    }
}
