//! Reading whole records.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use sqlx::{
    Arguments, Postgres, QueryBuilder, Row,
    postgres::{PgArguments, PgRow},
    query::Query,
};
use uuid::Uuid;

use super::{Error, Record, Result, Store, batch::Run, listing::push_labels};
use crate::model::{
    document::Stored,
    kind::{Key, Kind},
    selector::Selector,
};

/// The version of what the `document`, `report` and `memory` columns hold.
const FORMAT: i16 = 1;

/// Selects what [`Store::record`] reads, from `resources r`.
macro_rules! select_records {
    ($($rest:expr),+) => {
        concat!(
            "SELECT r.format, r.document, r.secrets, r.parent_id, r.provider, r.stamp, r.deleting, r.cascading, ",
            "r.request, r.phase, r.reconciling, r.report, r.observed_at, r.memory, r.engaged, r.claim ",
            $($rest),+
        )
    };
}
pub(super) use select_records;

/// The rows at the keys that [`key_arguments`] binds, each with the key's `position` from 1.
/// `LIMIT` keeps these as index probes, however small the table was when they were planned.
/// The subqueries hide how many keys there are, or PostgreSQL would plan anew for each few.
macro_rules! at_keys {
    () => {
        "unnest((SELECT $1::text[]), (SELECT $2::text[]), (SELECT $3::text[]), (SELECT $4::text[]), (SELECT $5::text[]))
             WITH ORDINALITY keys (k, p, c, ns, n, position),
         LATERAL (SELECT * FROM resources WHERE (kind, project, cluster, namespace, name) = (k, p, c, ns, n) LIMIT 1) resources"
    };
}
pub(super) use at_keys;

pub(super) fn key_arguments<'k>(keys: impl IntoIterator<Item = &'k Key>) -> Result<PgArguments> {
    let keys: Vec<[&str; 5]> = keys
        .into_iter()
        .map(|key| [key.kind.as_str(), &key.project, &key.cluster, &key.namespace, &key.name])
        .collect();
    let mut arguments = PgArguments::default();
    for column in 0..5 {
        arguments.add(keys.iter().map(|key| key[column]).collect::<Vec<_>>()).map_err(sqlx::Error::Encode)?;
    }
    Ok(arguments)
}

pub type Records = HashMap<Key, Arc<Record>>;

impl Store {
    /// The records at `keys` and the accounts of those that are clusters, perhaps among others.
    pub async fn records(&self, keys: Vec<Key>) -> Result<Arc<Records>> {
        // A large request would hold up those that shared its batch.
        if keys.len() > 16 {
            return self.load(keys.iter().collect()).await;
        }
        let run: Run<Vec<Key>, _> = |store, requests| {
            Box::pin(async move {
                Ok(vec![store.load(requests.iter().flatten().collect()).await?; requests.len()])
            })
        };
        self.batchers.records.submit(self, keys, run).await
    }

    async fn load(&self, keys: BTreeSet<&Key>) -> Result<Arc<Records>> {
        let query = select_records!(
            "FROM (WITH named AS (SELECT resources.* FROM ",
            at_keys!(),
            ") SELECT * FROM named
               UNION ALL SELECT resources.* FROM (SELECT DISTINCT parent_id FROM named WHERE kind = 'Cluster') parents,
                   LATERAL (SELECT * FROM resources WHERE id = parents.parent_id LIMIT 1) resources) r"
        );
        let rows = sqlx::query_with(query, key_arguments(keys)?).fetch_all(&self.pool).await?;
        let records = rows.iter().map(|row| self.record(row).map(|record| (record.key(), Arc::new(record))));
        Ok(Arc::new(records.collect::<Result<_>>()?))
    }

    /// Up to `limit` of the records of `kinds` directly under `parent`, by kind and name.
    pub async fn children(&self, parent: Uuid, kinds: &[Kind], limit: Option<i64>) -> Result<Vec<Record>> {
        let query = select_records!(
            "FROM resources r WHERE parent_id = $1 AND kind = ANY ($2) ORDER BY kind, namespace, name LIMIT $3"
        );
        let kinds: Vec<&str> = kinds.iter().map(|kind| kind.as_str()).collect();
        self.fetch_records(sqlx::query(query).bind(parent).bind(kinds).bind(limit)).await
    }

    /// A project's records of one kind that have these labels, by name.
    pub async fn records_of(&self, kind: Kind, project: &str, labels: &Selector) -> Result<Vec<Record>> {
        let mut query = QueryBuilder::<Postgres>::new(select_records!("FROM resources r WHERE kind = "));
        query.push_bind(kind.as_str()).push(" AND project = ").push_bind(project);
        push_labels(&mut query, labels);
        self.fetch_records(query.push(" ORDER BY cluster, namespace, name").build()).await
    }

    /// The pools of `clusters` that have a `version` of their own.
    pub async fn pinned_pools(&self, clusters: Vec<Uuid>) -> Result<Vec<Record>> {
        let query = select_records!(
            "FROM resources r WHERE parent_id = ANY ($1) AND kind = 'NodePool'
                 AND document::json->'spec'->'version' IS NOT NULL ORDER BY name"
        );
        self.fetch_records(sqlx::query(query).bind(clusters)).await
    }

    pub async fn running_rollouts(&self) -> Result<Vec<Record>> {
        let query = select_records!("FROM resources r WHERE kind = 'Rollout' AND phase = 'running'");
        self.fetch_records(sqlx::query(query)).await
    }

    /// Each is planned anew, since one parent has four children and another thousands.
    async fn fetch_records(&self, query: Query<'_, Postgres, PgArguments>) -> Result<Vec<Record>> {
        query.persistent(false).fetch_all(&self.pool).await?.iter().map(|row| self.record(row)).collect()
    }

    /// The region and cloud id of each of an account's clusters that exists in the cloud.
    pub async fn cluster_ids(&self, account: Uuid) -> Result<Vec<(String, String)>> {
        let query = "SELECT region, cloud_id FROM resources, json_extract_path_text(report::json, 'cloud_id') cloud_id
                     WHERE parent_id = $1 AND cloud_id IS NOT NULL AND phase NOT IN ('missing', 'deleting')";
        Ok(sqlx::query_as(query).bind(account).fetch_all(&self.pool).await?)
    }

    /// Those of `claims` that some record holds.
    pub async fn held_claims(&self, claims: &[String]) -> Result<Vec<String>> {
        let query = "SELECT claim FROM resources WHERE claim = ANY ($1)";
        Ok(sqlx::query_scalar(query).bind(claims).fetch_all(&self.pool).await?)
    }

    /// The name of each cluster in a project, with the cloud id that it has or is to adopt.
    pub async fn cluster_names(&self, project: &str) -> Result<Vec<(String, Option<String>)>> {
        let query =
            "SELECT name, coalesce(report::json->>'cloud_id', document::json->>'cloud_id') FROM resources
                     WHERE kind = 'Cluster' AND project = $1";
        Ok(sqlx::query_as(query).bind(project).fetch_all(&self.pool).await?)
    }

    pub(super) fn record(&self, row: &PgRow) -> Result<Record> {
        let format: i16 = row.try_get("format")?;
        if format != FORMAT {
            return Err(Error::Unreadable(format!("format {format} was written by a newer Fleetwright")));
        }
        let text = |column| row.try_get::<Option<&str>, _>(column);
        let unknown = |error: strum::ParseError| Error::Unreadable(error.to_string());
        let stored = Stored::parse(row.try_get("document")?)?;
        let sealed: Option<&[u8]> = row.try_get("secrets")?;
        Ok(Record {
            secrets: sealed
                .map(|sealed| self.keyring.open(stored.id, sealed))
                .transpose()?
                .unwrap_or_default(),
            stored,
            parent_id: row.try_get("parent_id")?,
            provider: text("provider")?.map(str::parse).transpose().map_err(unknown)?,
            stamp: row.try_get("stamp")?,
            deleting: row.try_get("deleting")?,
            cascading: row.try_get("cascading")?,
            request: text("request")?.map(serde_json::from_str).transpose()?,
            phase: text("phase")?.unwrap_or_default().parse().map_err(unknown)?,
            reconciling: row.try_get("reconciling")?,
            report: serde_json::from_str(row.try_get("report")?)?,
            observed_at: row
                .try_get::<Option<jiff_sqlx::Timestamp>, _>("observed_at")?
                .map(|time| time.to_jiff()),
            memory: text("memory")?.map(serde_json::from_str).transpose()?.unwrap_or_default(),
            engaged: row.try_get("engaged")?,
            claim: row.try_get("claim")?,
        })
    }
}
