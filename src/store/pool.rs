//! The connection pool, which also works through PgBouncer in transaction mode.
//!
//! There, each transaction may get another server connection. sqlx prepares a statement and runs it
//! in two exchanges, so through PgBouncer no statement is kept, and each runs in a transaction.

use std::time::Duration;

use anyhow::Context;
use futures_util::{
    FutureExt, StreamExt, TryFutureExt, TryStreamExt,
    future::BoxFuture,
    stream::{self, BoxStream},
};
use sqlx::{
    ConnectOptions, Connection, Describe, Either, Execute, Executor, PgPool, Postgres, Result, SqlStr,
    Transaction,
    postgres::{PgConnectOptions, PgPoolOptions, PgQueryResult, PgRow, PgStatement, PgTypeInfo},
};

/// How long a query waits for a connection before the database counts as unavailable.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Debug)]
pub struct Pool {
    connections: PgPool,
    /// Or through another pooler.
    pub through_pgbouncer: bool,
}

impl Pool {
    /// Connects and migrates.
    pub async fn open(url: &str, connections: u32) -> anyhow::Result<Pool> {
        let (options, through_pgbouncer) = options(url).await?;
        migrate(&options).await?;
        let connections = PgPoolOptions::new()
            .max_connections(connections)
            .acquire_timeout(PATIENCE)
            .test_before_acquire(false)
            .connect_lazy_with(options);
        Ok(Pool { connections, through_pgbouncer })
    }

    pub async fn begin(&self) -> Result<Transaction<'static, Postgres>> {
        self.connections.begin().await
    }

    /// A connection of its own, for whoever holds one for good.
    pub fn apart(&self) -> PgPool {
        let options = PgConnectOptions::clone(&self.connections.connect_options());
        PgPoolOptions::new().max_connections(1).connect_lazy_with(options)
    }

    pub async fn close(&self) {
        self.connections.close().await;
    }
}

/// How to connect, and whether that is through a pooler.
async fn options(url: &str) -> anyhow::Result<(PgConnectOptions, bool)> {
    let options: PgConnectOptions = url.parse().context("the database URL is not valid")?;
    // PgBouncer refuses a connection that sets `extra_float_digits`.
    let options =
        options.application_name("fleetwright").extra_float_digits(None).disable_statement_logging();
    // A pool would hide the cause of a failure behind its timeout.
    let mut connection = options.connect().await.context("cannot connect to the database")?;
    // Only on a direct connection does the server get the name at start-up; a pooler sets it later, if at all.
    let probe = "SELECT FROM pg_settings WHERE name = 'application_name' AND source = 'client'";
    let pooled = sqlx::raw_sql(probe).fetch_all(&mut connection).await?.is_empty();
    connection.close().await?;
    if pooled {
        tracing::info!("the database is behind a pooler, so no prepared statement is kept");
    }
    Ok((if pooled { options.statement_cache_capacity(0) } else { options }, pooled))
}

/// Replicas that start together take turns. The lock ends with the transaction, unlike sqlx's own,
/// which PgBouncer would leave on a server connection that has passed to someone else.
async fn migrate(options: &PgConnectOptions) -> anyhow::Result<()> {
    let mut connection = options.connect().await?;
    let mut transaction = connection.begin().await?;
    transaction.execute("SELECT pg_advisory_xact_lock(hashtext('fleetwright.migrations'))").await?;
    let mut migrator = sqlx::migrate!();
    migrator.set_locking(false).run(&mut *transaction).await.context("cannot migrate the database")?;
    transaction.commit().await?;
    Ok(connection.close().await?)
}

impl<'p> Executor<'p> for &'p Pool {
    type Database = Postgres;

    fn fetch_many<'e, 'q: 'e, E>(self, query: E) -> BoxStream<'e, Result<Either<PgQueryResult, PgRow>>>
    where
        'p: 'e,
        E: 'q + Execute<'q, Postgres>,
    {
        if !self.through_pgbouncer {
            return self.connections.fetch_many(query);
        }
        let fetch = async move {
            let mut transaction = self.begin().await?;
            let results: Vec<_> = transaction.fetch_many(query).try_collect().await?;
            transaction.commit().await?;
            Ok(stream::iter(results).map(Ok))
        };
        fetch.try_flatten_stream().boxed()
    }

    fn fetch_optional<'e, 'q: 'e, E>(self, query: E) -> BoxFuture<'e, Result<Option<PgRow>>>
    where
        'p: 'e,
        E: 'q + Execute<'q, Postgres>,
    {
        if !self.through_pgbouncer {
            return self.connections.fetch_optional(query);
        }
        self.fetch_all(query).map_ok(|rows| rows.into_iter().next()).boxed()
    }

    fn prepare_with<'e>(self, sql: SqlStr, parameters: &'e [PgTypeInfo]) -> BoxFuture<'e, Result<PgStatement>>
    where
        'p: 'e,
    {
        self.connections.prepare_with(sql, parameters)
    }

    fn describe<'e>(self, sql: SqlStr) -> BoxFuture<'e, Result<Describe<Postgres>>>
    where
        'p: 'e,
    {
        self.connections.describe(sql)
    }
}
