//! A whole row of `resources`, for those who decide something from it.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use serde::{Deserialize, Serialize};
use sqlx::{
    Arguments, Row,
    postgres::{PgArguments, PgRow},
};
use uuid::Uuid;

use super::{Error, Result, Shown, Store, batch::Run};
use crate::{
    model::{
        document::{Document, Stored},
        json,
        kind::{Key, Kind},
        preview::ReconcileRequest,
        secrets::Secrets,
        spec::Provider,
        status::{Phase, Report},
    },
    plan::Memory,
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

#[derive(Clone, Debug)]
pub struct Record {
    pub stored: Stored,
    pub secrets: Secrets,
    pub parent_id: Option<Uuid>,
    /// Of all but projects.
    pub provider: Option<Provider>,
    /// Rises with every change by a user; zero before it is stored.
    pub stamp: i64,
    pub deleting: bool,
    pub cascading: bool,
    pub request: Option<Request>,
    pub phase: Phase,
    pub reconciling: bool,
    pub report: Report,
    pub observed_at: Option<jiff::Timestamp>,
    pub memory: Memory,
    pub engaged: bool,
    pub claim: Option<String>,
}

/// A reconcile request, and the stamp that it gave its resource.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Request {
    pub asked: ReconcileRequest,
    pub stamp: i64,
}

impl Record {
    /// A record that is not stored yet, with an empty document.
    pub fn new(key: &Key, now: jiff::Timestamp) -> Record {
        let Key { kind, project, cluster, namespace, name } = key.clone();
        let (cloud_id, labels, policy, spec) = Default::default();
        let document = Document { kind, name, cluster, namespace, cloud_id, labels, policy, spec };
        let id = Uuid::now_v7();
        Record {
            stored: Stored { document, id, project, generation: 0, created_at: now, updated_at: now },
            secrets: Secrets::default(),
            parent_id: None,
            provider: None,
            stamp: 0,
            deleting: false,
            cascading: false,
            request: None,
            phase: Phase::Pending,
            reconciling: false,
            report: Report::default(),
            observed_at: None,
            memory: Memory::default(),
            engaged: false,
            claim: None,
        }
    }

    pub fn id(&self) -> Uuid {
        self.stored.id
    }

    pub fn kind(&self) -> Kind {
        self.stored.document.kind
    }

    pub fn key(&self) -> Key {
        self.stored.key()
    }

    pub fn document(&self) -> &Document {
        &self.stored.document
    }

    /// The text of the spec's top-level field `name`.
    pub fn spec_text(&self, name: &str) -> Option<&str> {
        json::get(&self.document().spec, name)?.as_str()
    }

    /// The version that its object was last seen to run.
    pub fn running_version(&self) -> Option<&str> {
        self.report.observed.as_ref()?.version.as_deref()
    }

    /// What the cloud chose for a field that the spec leaves unset.
    pub fn chosen(&self, path: &str) -> Option<&serde_json::Value> {
        self.report.observed.as_ref()?.chosen.get(path)
    }

    /// Whether its object exists, or may.
    pub fn has_object(&self) -> bool {
        self.engaged && self.phase != Phase::Missing
    }

    /// The cluster whose lease covers it.
    pub fn cluster_id(&self) -> Option<Uuid> {
        match self.kind() {
            Kind::Cluster => Some(self.id()),
            kind => self.parent_id.filter(|_| kind.in_cluster()),
        }
    }

    /// As the API shows it.
    pub fn shown(&self) -> Result<Shown> {
        Ok(Shown {
            id: self.id(),
            cluster_id: self.cluster_id(),
            generation: self.stored.generation,
            document: serde_json::to_string(&self.stored)?,
            phase: self.phase.to_string(),
            reconciling: self.reconciling,
            deleting: self.deleting,
            observed_at: self.observed_at.map(Into::into),
            report: serde_json::to_string(&self.report)?,
        })
    }
}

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

    /// Up to `limit` of the records directly under `parent`, by kind and name.
    pub async fn children(&self, parent: Uuid, limit: Option<i64>) -> Result<Vec<Record>> {
        let query =
            select_records!("FROM resources r WHERE parent_id = $1 ORDER BY kind, namespace, name LIMIT $2");
        let rows = sqlx::query(query).bind(parent).bind(limit).fetch_all(&self.pool).await?;
        rows.iter().map(|row| self.record(row)).collect()
    }

    /// All of a project's records of one kind, by name.
    pub async fn records_of(&self, kind: Kind, project: &str) -> Result<Vec<Record>> {
        let query = select_records!(
            "FROM resources r WHERE kind = $1 AND project = $2 ORDER BY cluster, namespace, name"
        );
        let rows = sqlx::query(query).bind(kind.as_str()).bind(project).fetch_all(&self.pool).await?;
        rows.iter().map(|row| self.record(row)).collect()
    }

    pub async fn running_rollouts(&self) -> Result<Vec<Record>> {
        let query = select_records!("FROM resources r WHERE kind = 'Rollout' AND phase = 'running'");
        sqlx::query(query).fetch_all(&self.pool).await?.iter().map(|row| self.record(row)).collect()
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
