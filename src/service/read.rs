//! Reading what is stored.

use std::{collections::BTreeMap, time::Duration};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::time::Instant;
use utoipa::ToSchema;

use super::{Caller, Code, Error, Result, Service};
use crate::{
    model::{
        document::Page,
        event::Revision,
        formats,
        kind::{Key, Kind},
        version::Version,
    },
    store::{Filter, Shown},
};

/// A wait is told of changes; it looks for itself this often, in case a notice got lost.
const WAIT_POLL: Duration = Duration::from_secs(1);

#[derive(Default, Deserialize)]
pub struct Paging {
    limit: Option<i64>,
    pub(super) cursor: Option<String>,
}

impl Paging {
    pub const DEFAULT_LIMIT: i64 = 100;
    pub const MAX_LIMIT: i64 = 500;

    /// One more than the page holds, to learn whether another follows.
    pub(super) fn fetch(&self) -> i64 {
        self.limit.unwrap_or(Self::DEFAULT_LIMIT) + 1
    }

    /// Cuts what was fetched to a page.
    pub(super) fn page<T>(
        &self,
        mut items: Vec<T>,
        cursor: impl Fn(&T) -> Result<String>,
    ) -> Result<Page<T>> {
        let more = items.len() as i64 == self.fetch() && items.pop().is_some();
        Ok(Page { next_cursor: items.last().filter(|_| more).map(cursor).transpose()?, items })
    }

    pub(super) fn number(&self) -> Result<Option<i64>> {
        self.cursor
            .as_deref()
            .map(|cursor| cursor.parse().ok().filter(|id| *id >= 0).ok_or_else(bad_cursor))
            .transpose()
    }
}

pub(super) fn bad_cursor() -> Error {
    Code::Unreadable.error("the cursor is not one that this list gave out; pass `next_cursor` as it is")
}

#[derive(Default, Deserialize)]
pub struct ListQuery {
    #[serde(flatten)]
    paging: Paging,
    cluster: Option<String>,
    labels: Option<String>,
    phase: Option<String>,
    provider: Option<String>,
    account: Option<String>,
    region: Option<String>,
    name_prefix: Option<String>,
}

/// Counts across every project that the caller may see.
#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct Summary {
    pub clusters: i64,
    pub by_provider: BTreeMap<String, i64>,
    pub by_phase: BTreeMap<String, i64>,
    /// By running minor version.
    pub by_version: BTreeMap<String, i64>,
    /// Every kind, clusters included, by phase.
    pub resources: BTreeMap<String, BTreeMap<String, i64>>,
}

impl Service {
    /// With `wait`, answers as soon as the resource is at rest, is gone, or the time is up.
    pub async fn get(&self, key: &Key, wait: Option<Duration>) -> Result<Shown> {
        let show = || async { self.store.show(key).await?.ok_or_else(|| Error::not_found(key)) };
        let Some(wait) = wait else { return show().await };
        // Subscribed before the first read, so that no change falls between the two.
        let (mut recorded, deadline) = (self.store.signals.subscribe(), Instant::now() + wait);
        loop {
            let shown = show().await?;
            if !shown.reconciling || Instant::now() >= deadline {
                return Ok(shown);
            }
            let changed =
                async { while recorded.recv().await.is_ok_and(|id| Some(id) != shown.cluster_id) {} };
            tokio::select! {
                () = changed => {}
                () = tokio::time::sleep_until(deadline.min(Instant::now() + WAIT_POLL)) => {}
                () = self.stopping.cancelled() => return Ok(shown),
            }
        }
    }

    /// The JSON of one page. The parts of `scope` that are empty match any, within what the caller may see.
    pub async fn list(&self, caller: &Caller, scope: &Key, query: &ListQuery) -> Result<String> {
        let given = |part| Some(part).filter(|part: &&str| !part.is_empty());
        let labels = query.labels.as_deref().unwrap_or_default().parse();
        let filter = Filter {
            project: given(&scope.project).or(caller.project.as_deref()),
            cluster: given(&scope.cluster).or(query.cluster.as_deref()),
            namespace: given(&scope.namespace),
            labels: labels.map_err(|cause| Code::Unreadable.error(format!("labels: {cause}")))?,
            phase: query.phase.as_deref(),
            provider: query.provider.as_deref(),
            account: query.account.as_deref(),
            region: query.region.as_deref(),
            name_prefix: query.name_prefix.as_deref(),
            after: query
                .paging
                .cursor
                .as_deref()
                .map(|cursor| decode_cursor(scope.kind, cursor).ok_or_else(bad_cursor))
                .transpose()?,
        };
        let rows = self.store.list(scope.kind, &filter, query.paging.fetch()).await?;
        if rows.is_empty() && !scope.project.is_empty() {
            self.get(
                &if scope.cluster.is_empty() { Key::project(&scope.project) } else { scope.cluster_key() },
                None,
            )
            .await?;
        }
        let page = query.paging.page(rows, |last| Ok(encode_cursor(&last.stored()?.key())))?;

        let mut json = String::with_capacity(page.items.iter().map(Shown::size).sum::<usize>() + 256);
        json.push_str(r#"{"items":["#);
        for (index, item) in page.items.iter().enumerate() {
            json.push_str(if index == 0 { "" } else { "," });
            item.write_json(&mut json);
        }
        Ok(json + r#"],"next_cursor":"# + &serde_json::to_string(&page.next_cursor)? + "}")
    }

    pub async fn revisions(&self, key: &Key, paging: &Paging) -> Result<Page<Revision>> {
        let id = self.get(key, None).await?.id;
        let revisions =
            self.store.revisions(id, paging.number()?.unwrap_or(i64::MAX), paging.fetch()).await?;
        paging.page(revisions, |last| Ok(last.generation.to_string()))
    }

    /// A project's clusters and all that is in them, as documents. Accounts are left out with their secrets.
    /// They are read a page at a time and kept as text, since a project may hold a great many.
    pub async fn export(&self, project: &str) -> Result<Vec<Box<RawValue>>> {
        self.get(&Key::project(project), None).await?;
        let mut by_cluster: BTreeMap<String, Vec<Box<RawValue>>> = BTreeMap::new();
        for &kind in Kind::ALL.iter().filter(|kind| kind.is_reconciled()) {
            let mut filter = Filter { project: Some(project), ..Filter::default() };
            while let page @ [.., last] = &self.store.list(kind, &filter, Paging::MAX_LIMIT).await?[..] {
                filter.after = Some(last.stored()?.key());
                for shown in page.iter().filter(|shown| !shown.deleting) {
                    let stored = shown.stored()?;
                    let family = by_cluster.entry(stored.key().cluster_key().name).or_default();
                    family.push(serde_json::value::to_raw_value(&stored.document)?);
                }
            }
        }
        Ok(by_cluster.into_values().flatten().collect())
    }

    pub async fn summary(&self, caller: &Caller) -> Result<Summary> {
        let mut summary = Summary::default();
        for tally in self.store.tally(caller.project.as_deref()).await? {
            *summary
                .resources
                .entry(tally.kind.clone())
                .or_default()
                .entry(tally.phase.clone())
                .or_default() += tally.count;
            if tally.kind == Kind::Cluster.as_str() {
                let version = tally.version.and_then(|text| text.parse::<Version>().ok());
                let version = version.map_or("unknown".into(), |version| version.minor_only().to_string());
                summary.clusters += tally.count;
                *summary.by_provider.entry(tally.provider).or_default() += tally.count;
                *summary.by_phase.entry(tally.phase).or_default() += tally.count;
                *summary.by_version.entry(version).or_default() += tally.count;
            }
        }
        Ok(summary)
    }
}

fn encode_cursor(key: &Key) -> String {
    URL_SAFE_NO_PAD.encode([key.project.as_str(), &key.cluster, &key.namespace, &key.name].join("/"))
}

fn decode_cursor(kind: Kind, cursor: &str) -> Option<Key> {
    let text = String::from_utf8(URL_SAFE_NO_PAD.decode(cursor).ok()?).ok()?;
    let parts: Vec<String> = text.split('/').map(Into::into).collect();
    let well_formed = parts.iter().all(|part| part.is_empty() || formats::name(part).is_ok());
    let [project, cluster, namespace, name] = parts.try_into().ok().filter(|_| well_formed)?;
    Some(Key { kind, project, cluster, namespace, name })
}
