//! Chores: numbering and pruning history, and moving secrets to the newest key.

use std::time::Duration;

use anyhow::ensure;
use uuid::Uuid;

use super::{Result, Store};
use crate::model::secrets::Secrets;

const EVENT_RETENTION_DAYS: i32 = 30;
const MOST_EVENTS: i64 = 2_000_000;
const RECEIPT_RETENTION_HOURS: i32 = 24;

impl Store {
    /// Does the chores for ever. Any number of replicas may.
    pub async fn keep_up(&self) {
        for second in 0_u64.. {
            let chores = async {
                self.number_events().await?;
                self.refresh_statistics().await?;
                if second % 60 == 0 {
                    self.pool.release_spare();
                    self.prune().await?;
                    self.reseal().await?;
                }
                Result::<()>::Ok(())
            };
            if let Err(error) = chores.await {
                tracing::warn!(%error, "upkeep failed, and will be tried again");
            }
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }

    /// Until autovacuum notices a large apply, lists by label would be planned for a small table.
    async fn refresh_statistics(&self) -> Result<()> {
        let query = "SELECT pg_relation_size(oid) / 8192 > 2 * relpages + 50 FROM pg_class WHERE oid = 'resources'::regclass";
        if sqlx::query_scalar(query).fetch_one(&self.pool).await? {
            sqlx::query("ANALYZE (SKIP_LOCKED) resources, work").execute(&self.pool).await?;
        }
        Ok(())
    }

    async fn prune(&self) -> Result<()> {
        // Ids follow time, so only the oldest rows need a look.
        let events = "
            WITH expired AS (
                SELECT max(id) AS id FROM (SELECT id, time FROM events ORDER BY id LIMIT 200000) oldest
                WHERE time < now() - make_interval(days => $1) OR id <= (SELECT max(id) FROM events) - $2),
            removed AS (DELETE FROM events WHERE id <= (SELECT id FROM expired))
            UPDATE event_floor SET id = expired.id FROM expired WHERE expired.id > event_floor.id";
        sqlx::query(events).bind(EVENT_RETENTION_DAYS).bind(MOST_EVENTS).execute(&self.pool).await?;
        let receipts = "DELETE FROM receipts WHERE created_at < now() - make_interval(hours => $1)";
        sqlx::query(receipts).bind(RECEIPT_RETENTION_HOURS).execute(&self.pool).await?;
        Ok(())
    }

    async fn reseal(&self) -> Result<()> {
        let [newest, _, ..] = self.keyring.ids()[..] else { return Ok(()) };
        let query = sqlx::query_as("SELECT id, secrets FROM resources WHERE substring(secrets FOR 4) <> $1")
            .bind(newest);
        let stale: Vec<(Uuid, Vec<u8>)> = query.fetch_all(&self.pool).await?;
        for (id, old) in &stale {
            let new = self.keyring.seal(*id, &self.keyring.open::<Secrets>(*id, old)?)?;
            let update = sqlx::query("UPDATE resources SET secrets = $2 WHERE id = $1 AND secrets = $3");
            update.bind(id).bind(new).bind(old).execute(&self.pool).await?;
        }
        if !stale.is_empty() {
            tracing::info!(records = stale.len(), "sealed all secrets with the first key");
        }
        Ok(())
    }

    pub(super) async fn check_keys(&self) -> anyhow::Result<()> {
        let query =
            sqlx::query_scalar("SELECT count(*) FROM resources WHERE substring(secrets FOR 4) <> ALL ($1)");
        let locked: i64 = query.bind(self.keyring.ids()).fetch_one(&self.pool).await?;
        ensure!(
            locked == 0,
            "the secrets of {locked} stored records were sealed with another key; \
             pass that key in --secret-key (several may be given, separated by commas)"
        );
        Ok(())
    }
}
