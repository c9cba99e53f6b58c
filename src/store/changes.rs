//! Users' writes. A change, its revision, its event and its wake-up commit together.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sqlx::PgExecutor;
use strum::IntoStaticStr;
use uuid::Uuid;

use super::{Error, NewEvent, Record, Result, Store, batch::Run};
use crate::model::{kind::Kind, selector};

/// From this many changes on, a commit takes megabytes.
const LARGE: usize = 1000;

/// What happens to a record. Each but `Insert` holds only if its stamp is still the one that was read.
#[derive(Clone, Copy, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    Insert,
    Update,
    /// Changes all but the document: stores a reconcile request, or a rollout's progress.
    Request,
    /// Leaves it to the workers to delete.
    Delete,
    /// Drops the record now.
    Remove,
}

/// All that one request writes. In a delete, children come before their parents.
#[derive(Default)]
pub struct Commit<'a> {
    pub author: &'a str,
    pub changes: Vec<(Action, &'a Record)>,
    pub events: Vec<NewEvent>,
    pub receipt: Option<(Uuid, &'a Receipt)>,
    /// Checks all that a commit would, and stores nothing.
    pub dry_run: bool,
}

/// The reply to a request with an `Idempotency-Key`. It is sealed, since request and reply may hold secrets.
#[derive(Clone, Serialize, Deserialize)]
pub struct Receipt {
    pub request_digest: String,
    pub created: bool,
    pub body: String,
    pub etag: Option<String>,
    pub location: Option<String>,
}

#[derive(sqlx::Type)]
#[sqlx(type_name = "resource_change")]
struct Change {
    action: String,
    id: Uuid,
    stamp: i64,
    engaged: bool,
    parent_id: Option<Uuid>,
    cluster_id: Option<Uuid>,
    kind: String,
    project: String,
    cluster: String,
    namespace: String,
    name: String,
    document: String,
    secrets: Option<Vec<u8>>,
    generation: i64,
    cascading: bool,
    request: Option<String>,
    labels: Vec<String>,
    provider: Option<String>,
    account: Option<String>,
    region: Option<String>,
    phase: String,
    reconciling: bool,
    report: String,
    claim: Option<String>,
    author: String,
}

/// What one request gives to `commit_changes`.
pub(super) struct Rows {
    changes: Vec<(Action, Change)>,
    events: Vec<NewEvent>,
    receipt: Option<(Uuid, Vec<u8>)>,
}

/// Commits the rows of one request, or with `in_company` those of several that have no receipt.
async fn write(executor: impl PgExecutor<'_>, requests: &[&Rows], in_company: bool) -> Result<()> {
    let (mut clusters, mut inserts, mut updates, mut others) = (vec![], vec![], vec![], vec![]);
    for (action, change) in requests.iter().flat_map(|rows| &rows.changes) {
        clusters.extend(change.cluster_id.filter(|id| (*action, *id) != (Action::Insert, change.id)));
        match action {
            Action::Insert => inserts.push(change),
            Action::Update => updates.push(change),
            Action::Request | Action::Delete | Action::Remove => others.push(change),
        }
    }
    let receipt = requests.iter().find_map(|rows| rows.receipt.as_ref());
    sqlx::query("SELECT commit_changes($1, $2, $3, $4, $5, $6, $7, $8, $9)")
        .bind(clusters)
        .bind(inserts)
        .bind(&updates)
        .bind(updates.iter().map(|change| change.id).collect::<Vec<_>>())
        .bind(others)
        .bind(requests.iter().flat_map(|rows| &rows.events).collect::<Vec<_>>())
        .bind(receipt.map(|(id, _)| id))
        .bind(receipt.map(|(_, sealed)| sealed))
        .bind(in_company)
        .execute(executor)
        .await?;
    Ok(())
}

impl Store {
    pub async fn commit(&self, commit: &Commit<'_>) -> Result<()> {
        let rows = Arc::new(self.rows(commit)?);
        let pool = if rows.changes.len() < LARGE { &self.pool } else { &self.pool.disposable() };
        if commit.dry_run {
            return pool
                .transaction(false, async |connection| write(connection, &[&rows], false).await)
                .await;
        }
        let is_small = matches!(commit.changes[..], [(_, record)] if record.kind().is_reconciled())
            && rows.receipt.is_none();
        if !(is_small && self.commit_in_company(rows.clone()).await?) {
            write(pool, &[&rows], false).await?;
        }
        self.signals.written();
        for (_, record) in commit.changes.iter().filter(|(action, _)| *action == Action::Remove) {
            record.cluster_id().into_iter().for_each(|cluster| self.signals.recorded(cluster));
        }
        Ok(())
    }

    /// False if the batch was rolled back, which may have been any member's doing.
    async fn commit_in_company(&self, rows: Arc<Rows>) -> Result<bool> {
        let run: Run<Arc<Rows>, ()> = |store, batch| {
            Box::pin(async move {
                write(&store.pool, &batch.iter().map(Arc::as_ref).collect::<Vec<_>>(), true).await?;
                Ok(vec![(); batch.len()])
            })
        };
        match self.batchers.commits.submit(self, rows, run).await {
            Err(error @ Error::Unavailable(_)) => Err(error),
            committed => Ok(committed.is_ok()),
        }
    }

    pub(super) async fn commit_on(&self, executor: impl PgExecutor<'_>, commit: &Commit<'_>) -> Result<()> {
        write(executor, &[&self.rows(commit)?], false).await
    }

    fn rows(&self, commit: &Commit<'_>) -> Result<Rows> {
        let changes = commit
            .changes
            .iter()
            .map(|&(action, record)| Ok((action, self.change(action, record, commit.author)?)));
        let receipt =
            commit.receipt.map(|(id, receipt)| self.keyring.seal(id, receipt).map(|sealed| (id, sealed)));
        Ok(Rows {
            changes: changes.collect::<Result<_>>()?,
            events: commit.events.clone(),
            receipt: receipt.transpose()?,
        })
    }

    pub async fn receipt(&self, id: Uuid) -> Result<Option<Receipt>> {
        let query = sqlx::query_scalar("SELECT sealed FROM receipts WHERE id = $1").bind(id);
        let sealed: Option<Vec<u8>> = query.fetch_optional(&self.pool).await?;
        sealed.map(|sealed| self.keyring.open(id, &sealed)).transpose()
    }

    fn change(&self, action: Action, record: &Record, author: &str) -> Result<Change> {
        let key = record.key();
        let of_cluster =
            |field| record.spec_text(field).filter(|_| key.kind == Kind::Cluster).map(String::from);
        Ok(Change {
            action: <&str>::from(action).into(),
            id: record.id(),
            stamp: record.stamp,
            engaged: record.engaged,
            parent_id: record.parent_id,
            cluster_id: record.cluster_id(),
            document: serde_json::to_string(&record.stored)?,
            secrets: (!record.secrets.is_unused())
                .then(|| self.keyring.seal(record.id(), &record.secrets))
                .transpose()?,
            generation: record.stored.generation,
            cascading: record.cascading,
            request: record.request.as_ref().map(serde_json::to_string).transpose()?,
            labels: selector::terms(&record.document().labels),
            provider: record.provider.map(|provider| provider.to_string()),
            account: of_cluster("account"),
            region: of_cluster("region"),
            phase: record.phase.to_string(),
            reconciling: record.phase.at_work(),
            report: serde_json::to_string(&record.report)?,
            claim: record.claim.clone(),
            author: author.into(),
            kind: key.kind.to_string(),
            project: key.project,
            cluster: key.cluster,
            namespace: key.namespace,
            name: key.name,
        })
    }
}
