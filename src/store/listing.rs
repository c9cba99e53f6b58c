//! Reads for replies. Stored JSON goes out as it is, without being parsed.

use std::fmt::Write;

use sqlx::{FromRow, Postgres, QueryBuilder, Row, postgres::PgRow};
use uuid::Uuid;

use super::{
    Result, Store,
    records::{at_keys, key_arguments},
};
use crate::model::{
    document::{Stored, etag},
    event::Revision,
    kind::{Key, Kind},
    selector::Selector,
};

/// A pass that finds nothing new notes its time only on the cluster's work row.
macro_rules! select_shown {
    ($($rest:expr),+) => {
        concat!(
            "SELECT id, CASE WHEN kind = 'Cluster' THEN id WHEN cluster <> '' THEN parent_id END AS cluster_id,
                 generation, document, phase, reconciling, deleting, report,
                 CASE WHEN observed_at IS NULL OR phase IN ('paused', 'failed')
                     OR (phase = 'hibernated' AND kind <> 'Cluster') THEN observed_at
                 ELSE greatest(observed_at, (SELECT w.observed_at FROM work w
                     WHERE w.cluster_id = CASE WHEN kind = 'Cluster' THEN id ELSE parent_id END)) END AS observed_at",
            $($rest),+
        )
    };
}

/// A resource on its way into a reply.
pub struct Shown {
    pub id: Uuid,
    pub cluster_id: Option<Uuid>,
    pub generation: i64,
    pub(super) document: String,
    pub(super) phase: String,
    pub reconciling: bool,
    pub deleting: bool,
    pub(super) observed_at: Option<jiff_sqlx::Timestamp>,
    pub(super) report: String,
}

/// By position, since a page has many rows and a name costs a look-up in each.
impl FromRow<'_, PgRow> for Shown {
    fn from_row(row: &PgRow) -> sqlx::Result<Shown> {
        let (id, cluster_id, generation, document, phase, reconciling, deleting, report, observed_at) =
            FromRow::from_row(row)?;
        Ok(Shown { id, cluster_id, generation, document, phase, reconciling, deleting, observed_at, report })
    }
}

impl Shown {
    pub fn etag(&self) -> String {
        etag(self.id, self.generation)
    }

    pub fn stored(&self) -> Result<Stored> {
        Ok(Stored::parse(&self.document)?)
    }

    /// Appends the JSON of a `Resource`. Document and report are both objects with members.
    pub fn write_json(&self, out: &mut String) {
        let members = self.document.strip_suffix('}').unwrap_or_default();
        let _ = write!(
            out,
            r#"{members},"status":{{"phase":"{}","reconciling":{},"#,
            self.phase, self.reconciling
        );
        if self.deleting {
            out.push_str(r#""deleting":true,"#);
        }
        if let Some(time) = self.observed_at {
            let _ = write!(out, r#""observed_at":"{}","#, time.to_jiff());
        }
        out.push_str(self.report.strip_prefix('{').unwrap_or_default());
        out.push('}');
    }

    /// Enough bytes for its JSON.
    pub fn size(&self) -> usize {
        self.document.len() + self.report.len() + 128
    }

    pub fn json(&self) -> String {
        let mut out = String::with_capacity(self.size());
        self.write_json(&mut out);
        out
    }
}

/// Which resources of a kind to list. `None` matches any.
#[derive(Default)]
pub struct Filter<'a> {
    pub project: Option<&'a str>,
    pub cluster: Option<&'a str>,
    pub namespace: Option<&'a str>,
    pub labels: Selector,
    pub phase: Option<&'a str>,
    pub provider: Option<&'a str>,
    pub account: Option<&'a str>,
    pub region: Option<&'a str>,
    pub name_prefix: Option<&'a str>,
    /// The last key of the page before.
    pub after: Option<Key>,
}

/// How many resources share these traits.
#[derive(FromRow)]
pub struct Tally {
    pub kind: String,
    pub provider: String,
    pub phase: String,
    pub version: Option<String>,
    pub count: i64,
}

impl Store {
    pub async fn show(&self, key: &Key) -> Result<Option<Shown>> {
        self.batchers.shows.submit(self, key.clone(), |store, keys| Box::pin(store.show_all(keys))).await
    }

    async fn show_all(self, keys: Vec<Key>) -> Result<Vec<Option<Shown>>> {
        let query = sqlx::query_with(select_shown!(", position FROM ", at_keys!()), key_arguments(&keys)?);
        let mut found: Vec<Option<Shown>> = keys.iter().map(|_| None).collect();
        for row in query.fetch_all(&self.pool).await? {
            found[row.try_get::<i64, _>("position")? as usize - 1] = Some(Shown::from_row(&row)?);
        }
        Ok(found)
    }

    /// In key order, so that a page deep in the list costs what the first does.
    pub async fn list(&self, kind: Kind, filter: &Filter<'_>, limit: i64) -> Result<Vec<Shown>> {
        let mut query = QueryBuilder::<Postgres>::new(select_shown!(" FROM resources WHERE kind = "));
        query.push_bind(kind.as_str());
        let after = filter.after.as_ref();
        let key_columns = [
            ("project", filter.project, after.map(|key| &key.project)),
            (
                "cluster",
                if kind.in_cluster() { filter.cluster } else { Some("") },
                after.map(|key| &key.cluster),
            ),
            (
                "namespace",
                if kind.in_namespace() { filter.namespace } else { Some("") },
                after.map(|key| &key.namespace),
            ),
            ("name", None, after.map(|key| &key.name)),
        ];
        let others = [
            ("phase", filter.phase),
            ("provider", filter.provider),
            ("account", filter.account),
            ("region", filter.region),
        ];
        for (column, value) in key_columns.iter().map(|&(column, value, _)| (column, value)).chain(others) {
            if let Some(value) = value {
                query.push(format_args!(" AND {column} = ")).push_bind(value);
            }
        }
        if let Some(prefix) = filter.name_prefix {
            // `~` sorts after every character of a name.
            query
                .push(" AND name >= ")
                .push_bind(prefix)
                .push(" AND name < ")
                .push_bind(format!("{prefix}~"));
        }
        push_labels(&mut query, &filter.labels);
        // The index can seek only by a comparison that starts at the first column left open.
        let open: Vec<_> = key_columns.iter().skip_while(|(_, fixed, _)| fixed.is_some()).collect();
        let order = open.iter().map(|(column, ..)| *column).collect::<Vec<_>>().join(", ");
        if after.is_some() {
            let mut values = query.push(format_args!(" AND ({order}) > (")).separated(", ");
            for (_, _, value) in &open {
                values.push_bind(*value);
            }
            query.push(")");
        }
        query.push(format_args!(" ORDER BY {order} LIMIT ")).push_bind(limit);
        // Which index is best depends on a filter's values, and PostgreSQL ignores those of a kept statement.
        let is_plain = filter.labels.0.is_empty() && others.iter().all(|(_, value)| value.is_none());
        Ok(query.build_query_as().persistent(is_plain).fetch_all(&self.pool).await?)
    }

    /// Newest first.
    pub async fn revisions(&self, resource: Uuid, before: i64, limit: i64) -> Result<Vec<Revision>> {
        let query = "SELECT author, document
                     FROM (SELECT id, generation, author, document FROM resources UNION ALL TABLE revisions) known
                     WHERE id = $1 AND generation < $2 ORDER BY generation DESC LIMIT $3";
        let rows: Vec<(String, String)> =
            sqlx::query_as(query).bind(resource).bind(before).bind(limit).fetch_all(&self.pool).await?;
        let revision = |(author, text): (String, String)| {
            let Stored { document, generation, updated_at, .. } = Stored::parse(&text)?;
            Ok(Revision {
                generation,
                author,
                created_at: updated_at,
                document: serde_json::to_value(document)?,
            })
        };
        rows.into_iter().map(revision).collect()
    }

    pub async fn tally(&self, project: Option<&str>) -> Result<Vec<Tally>> {
        let query = "SELECT kind, provider, phase, version, count(*)
                     FROM resources WHERE kind NOT IN ('Project', 'Account', 'Rollout') AND ($1::text IS NULL OR project = $1)
                     GROUP BY kind, provider, phase, version";
        Ok(sqlx::query_as(query).bind(project).fetch_all(&self.pool).await?)
    }
}

pub(super) fn push_labels(query: &mut QueryBuilder<Postgres>, labels: &Selector) {
    for requirement in &labels.0 {
        let condition = if requirement.negated { " AND NOT labels && " } else { " AND labels && " };
        query.push(condition).push_bind(&requirement.terms);
    }
}
