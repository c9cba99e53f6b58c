//! The state of the whole installation, in a few numbers.

use sqlx::FromRow;

use super::{Result, Store};

#[derive(FromRow)]
pub struct Vitals {
    /// Clusters that are due and unclaimed, with a change to carry out.
    pub changes_due: i64,
    /// For how many seconds the oldest of them has been due.
    pub oldest_change: f64,
    /// The same for drift checks.
    pub checks_due: i64,
    pub oldest_check: f64,
    /// Seconds since the least recently read cluster was read. Paused ones do not count.
    pub oldest_observation: f64,
    /// Cloud keys whose budget has shrunk because the cloud throttles.
    pub keys_slowed: i64,
    /// Cloud keys that are set aside because the cloud rejects them.
    pub keys_rejected: i64,
}

impl Store {
    pub async fn vitals(&self) -> Result<Vitals> {
        let query = "
            SELECT * FROM
                (SELECT count(*) FILTER (WHERE urgent) AS changes_due,
                        coalesce(max(age) FILTER (WHERE urgent), 0) AS oldest_change,
                        count(*) FILTER (WHERE NOT urgent) AS checks_due,
                        coalesce(max(age) FILTER (WHERE NOT urgent), 0) AS oldest_check
                 FROM (SELECT urgent, date_part('epoch', now() - greatest(due_at, leased_until)) AS age
                       FROM work WHERE greatest(due_at, leased_until) <= now()) due) queue,
                (SELECT coalesce(date_part('epoch', now() - min(work.observed_at)), 0) AS oldest_observation
                 FROM work JOIN resources ON id = cluster_id WHERE phase <> 'paused') observations,
                (SELECT count(*) FILTER (WHERE now() < slow_until) AS keys_slowed,
                        count(*) FILTER (WHERE now() < closed_until) AS keys_rejected
                 FROM budgets) keys";
        Ok(sqlx::query_as(query).fetch_one(&self.pool).await?)
    }
}
