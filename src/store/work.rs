//! The work queue: claiming a cluster under a lease, and recording what a pass did.

use std::{collections::HashMap, time::Duration};

use jiff::Timestamp;
use jiff_sqlx::ToSqlx;
use sqlx::FromRow;
use uuid::Uuid;

use super::{NewEvent, Record, Result, Store, record::select_records};
use crate::{model::kind::Kind, plan::Memory};

/// An account's urgent work and its drift checks queue apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, FromRow)]
pub struct Lane {
    pub account_id: Uuid,
    pub urgent: bool,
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
    /// Claims up to `limit` due clusters. Urgent ones go first, accounts take turns, and no lane gets
    /// more than its width `(urgent, drift)` together with what is `running` in it.
    pub async fn claim(
        &self,
        limit: usize,
        widths: (i32, i32),
        running: &HashMap<Lane, i32>,
        lease: Duration,
    ) -> Result<Vec<Claim>> {
        // A claim that a crash undoes is harmless: its fence then matches nothing.
        let query = "
            WITH due AS MATERIALIZED (
                SELECT w.cluster_id, set_config('synchronous_commit', 'off', true)
                FROM resources a
                CROSS JOIN (VALUES (true, $2), (false, $3)) lane (urgent, width)
                LEFT JOIN unnest($4::uuid[], $5::boolean[], $6::integer[]) running (account_id, urgent, passes)
                    ON running.account_id = a.id AND running.urgent = lane.urgent
                CROSS JOIN LATERAL (
                    SELECT cluster_id, due_at FROM work
                    WHERE account_id = a.id AND urgent = lane.urgent AND due_at <= now() AND leased_until < now()
                    ORDER BY due_at LIMIT greatest(lane.width - coalesce(running.passes, 0), 0)
                    FOR UPDATE SKIP LOCKED) w
                WHERE a.kind = 'Account'
                ORDER BY lane.urgent DESC,
                    coalesce(running.passes, 0) + row_number() OVER (PARTITION BY a.id, lane.urgent ORDER BY w.due_at)
                LIMIT $1)
            UPDATE work SET fence = gen_random_uuid(), leased_until = now() + make_interval(secs => $7)
            WHERE cluster_id = ANY (ARRAY(SELECT cluster_id FROM due))
            RETURNING cluster_id, account_id, urgent, fence, wake, clock_timestamp() AS claimed_at, released_at, observed_at";
        Ok(sqlx::query_as(query)
            .bind(limit as i64)
            .bind(widths.0)
            .bind(widths.1)
            .bind(running.keys().map(|lane| lane.account_id).collect::<Vec<_>>())
            .bind(running.keys().map(|lane| lane.urgent).collect::<Vec<_>>())
            .bind(running.values().copied().collect::<Vec<_>>())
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
        let query = select_records!(
            "FROM (SELECT * FROM resources WHERE id = $1
                   UNION ALL SELECT * FROM resources WHERE parent_id = $1
                   UNION ALL SELECT * FROM resources WHERE id = (SELECT parent_id FROM resources WHERE id = $1)) r"
        );
        let rows = sqlx::query(query).bind(claim.cluster_id).fetch_all(&self.pool).await?;
        let mut records = rows.iter().map(|row| self.record(row)).collect::<Result<Vec<_>>>()?;
        records.sort_by_cached_key(Record::key);
        let mut records = records.into_iter();
        Ok(match (records.next(), records.next()) {
            (Some(account), Some(cluster)) if cluster.kind() == Kind::Cluster => {
                Some(Unit { account, cluster, children: records.collect() })
            }
            _ => None,
        })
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
