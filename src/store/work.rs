//! The work queue: claiming a cluster under a lease, and recording what a pass did.

use std::{collections::HashMap, time::Duration};

use jiff::Timestamp;
use jiff_sqlx::ToSqlx;
use sqlx::{FromRow, Row, postgres::PgRow};
use uuid::Uuid;

use super::{NewEvent, Record, Result, Store, records::select_records};
use crate::{model::kind::Kind, plan::Memory};

/// An account's urgent work and its drift checks queue apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, FromRow)]
pub struct Lane {
    pub account_id: Uuid,
    pub urgent: bool,
}

/// How many passes this replica runs in a lane, and how many it may.
#[derive(Default)]
pub struct Load {
    pub passes: i32,
    pub width: Option<i32>,
}

/// The right to work on one cluster until the lease runs out.
#[derive(FromRow)]
pub struct Claim {
    pub cluster_id: Uuid,
    #[sqlx(flatten)]
    pub lane: Lane,
    fence: Uuid,
    wake: i64,
    claimed_at: jiff_sqlx::Timestamp,
    released_at: jiff_sqlx::Timestamp,
    observed_at: Option<jiff_sqlx::Timestamp>,
}

impl Claim {
    /// The database's time, which is the one clock that all replicas share.
    pub fn claimed_at(&self) -> Timestamp {
        self.claimed_at.to_jiff()
    }

    /// When the pass before this one ended.
    pub fn released_at(&self) -> Timestamp {
        self.released_at.to_jiff()
    }

    /// When the whole cluster was last read.
    pub fn observed_at(&self) -> Option<Timestamp> {
        self.observed_at.map(|time| time.to_jiff())
    }
}

/// A cluster with everything in it, and its account.
pub struct Unit {
    pub account: Record,
    pub cluster: Record,
    /// In creation order.
    pub children: Vec<Record>,
}

impl Unit {
    fn of(mut records: Vec<Record>) -> Option<Unit> {
        records.sort_by_cached_key(Record::key);
        let mut records = records.into_iter();
        let (account, cluster) = (records.next()?, records.next()?);
        (cluster.kind() == Kind::Cluster).then(|| Unit { account, cluster, children: records.collect() })
    }
}

/// What a pass changed of one record.
#[derive(sqlx::Type)]
#[sqlx(type_name = "pass_outcome")]
pub struct Outcome {
    id: Uuid,
    stamp: i64,
    gone: bool,
    phase: String,
    reconciling: bool,
    report: String,
    version: Option<String>,
    observed_at: Option<jiff_sqlx::Timestamp>,
    memory: String,
    engaged: bool,
    claim: Option<String>,
}

impl Outcome {
    pub fn new(record: &Record, gone: bool) -> Result<Outcome> {
        Ok(Outcome {
            id: record.id(),
            stamp: record.stamp,
            gone,
            phase: record.phase.to_string(),
            reconciling: record.reconciling,
            report: serde_json::to_string(&record.report)?,
            version: record.running_version().filter(|_| record.kind() == Kind::Cluster).map(Into::into),
            observed_at: record.observed_at.map(ToSqlx::to_sqlx),
            memory: serde_json::to_string(&record.memory)?,
            engaged: record.memory.is_engaged(),
            claim: record.claim.clone(),
        })
    }
}

/// The end of a pass.
#[derive(Default)]
pub struct Release {
    pub outcomes: Vec<Outcome>,
    pub events: Vec<NewEvent>,
    pub due_in: Duration,
    pub urgent: bool,
    /// Set if the whole cluster was read.
    pub observed_at: Option<Timestamp>,
}

impl Store {
    /// Claims up to `limit` due clusters. Urgent ones go first, accounts take turns, and no lane gets more
    /// passes than its width. `widths` are those of urgent lanes and of drift checks, where `loads` has none.
    pub async fn claim(
        &self,
        limit: usize,
        widths: (i32, i32),
        loads: &HashMap<Lane, Load>,
        lease: Duration,
    ) -> Result<Vec<Claim>> {
        Ok(sqlx::query_as(
            "SELECT *, clock_timestamp() AS claimed_at FROM claim_work($1, $2, $3, $4, $5, $6, $7, $8)",
        )
        .bind(limit as i32)
        .bind(widths.0)
        .bind(widths.1)
        .bind(loads.keys().map(|lane| lane.account_id).collect::<Vec<_>>())
        .bind(loads.keys().map(|lane| lane.urgent).collect::<Vec<_>>())
        .bind(loads.values().map(|load| load.passes).collect::<Vec<_>>())
        .bind(loads.values().map(|load| load.width).collect::<Vec<_>>())
        .bind(lease.as_secs_f64())
        .fetch_all(&self.pool)
        .await?)
    }

    /// Extends the lease. False if another worker has the cluster now.
    pub async fn renew(&self, claim: &Claim, lease: Duration) -> Result<bool> {
        let query = "UPDATE work SET leased_until = now() + make_interval(secs => $3) WHERE cluster_id = $1 AND fence = $2";
        let query = sqlx::query(query).bind(claim.cluster_id).bind(claim.fence).bind(lease.as_secs_f64());
        Ok(query.execute(&self.pool).await?.rows_affected() == 1)
    }

    /// `None` if the cluster has been forgotten meanwhile.
    pub async fn unit(&self, claim: &Claim) -> Result<Option<Unit>> {
        let rows =
            self.batchers.units.submit(self, claim.cluster_id, |store, ids| Box::pin(store.units(ids)));
        Ok(Unit::of(rows.await?.iter().map(|row| self.record(row)).collect::<Result<_>>()?))
    }

    async fn units(self, clusters: Vec<Uuid>) -> Result<Vec<Vec<PgRow>>> {
        let query = select_records!(
            ", position FROM unnest((SELECT $1::uuid[])) WITH ORDINALITY units (unit, position), LATERAL (
                 SELECT * FROM resources WHERE id = unit
                 UNION ALL SELECT * FROM resources WHERE parent_id = unit
                 UNION ALL SELECT * FROM resources WHERE id = (SELECT parent_id FROM resources WHERE id = unit)
                 OFFSET 0) r"
        );
        let mut units: Vec<_> = clusters.iter().map(|_| Vec::new()).collect();
        for row in sqlx::query(query).bind(clusters).fetch_all(&self.pool).await? {
            units[row.try_get::<i64, _>("position")? as usize - 1].push(row);
        }
        Ok(units)
    }

    /// Durably stores `memory` before a write to the cloud. False if that write must not be sent.
    pub async fn commit_intent(
        &self,
        claim: &Claim,
        cluster_stamp: i64,
        record: &Record,
        memory: &Memory,
    ) -> Result<bool> {
        Ok(sqlx::query_scalar("SELECT commit_intent($1, $2, $3, $4, $5, $6)")
            .bind(claim.cluster_id)
            .bind(claim.fence)
            .bind(cluster_stamp)
            .bind(record.id())
            .bind(record.stamp)
            .bind(serde_json::to_string(memory)?)
            .fetch_one(&self.pool)
            .await?)
    }

    /// Records a pass and gives up its lease. False if the lease was lost, and then nothing is stored.
    pub async fn release(&self, claim: &Claim, release: &Release) -> Result<bool> {
        let held = sqlx::query_scalar("SELECT record_pass($1, $2, $3, $4, $5, $6, $7, $8)")
            .bind(claim.cluster_id)
            .bind(claim.fence)
            .bind(claim.wake)
            .bind(&release.outcomes)
            .bind(&release.events)
            .bind(release.due_in.as_secs_f64())
            .bind(release.urgent)
            .bind(release.observed_at.map(ToSqlx::to_sqlx))
            .fetch_one(&self.pool)
            .await?;
        if held && !(release.outcomes.is_empty() && release.events.is_empty()) {
            self.signals.recorded(claim.cluster_id);
        }
        Ok(held)
    }
}
