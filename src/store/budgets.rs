//! The call budgets of cloud keys.

use std::time::Duration;

use super::{Result, Store};

pub enum Grant {
    /// The call is booked, for after this wait, unless the budget's epoch has moved on by then.
    After { wait: Duration, on_probation: bool, epoch: i64 },
    /// The next turn is further off than the caller would wait, and is not booked.
    Spent(Duration),
    /// The cloud rejected the key with these words, and it is too early to try it again.
    Rejected(String),
}

/// The wish to make one call.
#[derive(sqlx::Type)]
#[sqlx(type_name = "booking")]
pub struct Booking {
    pub key: String,
    pub write: bool,
    pub per_second: f64,
    /// How many seconds the caller would wait for its turn.
    pub patience: f64,
}

impl Store {
    pub async fn take_budget(&self, booking: Booking) -> Result<Grant> {
        self.batchers.bookings.submit(self, booking, |store, all| Box::pin(store.take_budgets(all))).await
    }

    async fn take_budgets(self, bookings: Vec<Booking>) -> Result<Vec<Grant>> {
        // Every replica locks budgets in the order of their keys.
        let query = "SELECT turn.*
                     FROM (SELECT * FROM unnest((SELECT $1::booking[])) WITH ORDINALITY ORDER BY key, ordinality) b,
                         take_budget(key, is_write, per_second, patience) turn
                     ORDER BY ordinality";
        let turns: Vec<(f64, bool, Option<String>, i64)> =
            sqlx::query_as(query).bind(&bookings).fetch_all(&self.pool).await?;
        let grant = |((wait, on_probation, refusal, epoch), booking): (_, Booking)| match refusal {
            Some(message) => Grant::Rejected(message),
            None if wait > booking.patience => Grant::Spent(Duration::from_secs_f64(wait)),
            None => Grant::After { wait: Duration::from_secs_f64(wait), on_probation, epoch },
        };
        Ok(turns.into_iter().zip(bookings).map(grant).collect())
    }

    pub async fn budget_epoch(&self, key: &str) -> Result<Option<i64>> {
        let query = sqlx::query_scalar("SELECT epoch FROM budgets WHERE key = $1").bind(key);
        Ok(query.fetch_optional(&self.pool).await?)
    }

    /// Halves the rate for a minute, down to a sixteenth, and pauses for as long as the cloud asked.
    pub async fn slow_down(&self, key: &str, write: bool, pause: Duration) -> Result<()> {
        let query = "UPDATE budgets SET epoch = epoch + 1,
                         slowdown = CASE WHEN now() < slow_until THEN least(slowdown * 2, 16) ELSE 2 END,
                         slow_until = now() + interval '1 minute',
                         next_read_at = greatest(reads_paused_until, CASE WHEN $2 THEN now() ELSE resume END),
                         reads_paused_until = greatest(reads_paused_until, CASE WHEN NOT $2 THEN resume END),
                         next_write_at = CASE WHEN $2 THEN greatest(next_write_at, resume) ELSE next_write_at END
                     FROM (SELECT now() + make_interval(secs => least($3, 300)) AS resume) pause WHERE key = $1";
        sqlx::query(query).bind(key).bind(write).bind(pause.as_secs_f64()).execute(&self.pool).await?;
        Ok(())
    }

    /// Closes the budget for a second, then five times as long at each rejection. From the fifth on
    /// that is six minutes, which is longer than CCE keeps a key locked.
    pub async fn reject_key(&self, key: &str, message: &str) -> Result<()> {
        let query = "UPDATE budgets SET rejection = $2, rejections = least(rejections + 1, 10),
                         epoch = epoch + 1, next_read_at = now(),
                         closed_until = now() + make_interval(secs => least(5 ^ rejections, 360))
                     WHERE key = $1";
        sqlx::query(query).bind(key).bind(message).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn trust_key(&self, key: &str) -> Result<()> {
        let query =
            "UPDATE budgets SET rejections = 0, rejection = NULL, closed_until = '-infinity' WHERE key = $1";
        sqlx::query(query).bind(key).execute(&self.pool).await?;
        Ok(())
    }
}
