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
use url::Url;

/// How long a query waits for a connection before the database counts as unavailable.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Debug)]
pub struct Pool {
    connections: PgPool,
    /// The URL has `pgbouncer=true`.
    pub through_pgbouncer: bool,
}

impl Pool {
    /// Connects and migrates.
    pub async fn open(url: &str, connections: u32) -> anyhow::Result<Pool> {
        let (options, through_pgbouncer) = options(url).context("the database URL is not valid")?;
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

fn options(url: &str) -> anyhow::Result<(PgConnectOptions, bool)> {
    let mut url: Url = url.parse()?;
    let (ours, theirs): (Vec<_>, Vec<_>) =
        url.query_pairs().into_owned().partition(|(name, _)| name == "pgbouncer");
    let through_pgbouncer = ours.last().map_or(Ok(false), |(_, value)| value.parse()).context("pgbouncer")?;
    url.query_pairs_mut().clear().extend_pairs(theirs);

    let mut options =
        PgConnectOptions::from_url(&url)?.application_name("fleetwright").disable_statement_logging();
    if through_pgbouncer {
        // PgBouncer refuses a connection that sets `extra_float_digits`.
        options = options.statement_cache_capacity(0).extra_float_digits(None);
    }
    Ok((options, through_pgbouncer))
}

/// Replicas that start together take turns. The lock ends with the transaction, unlike sqlx's own,
/// which PgBouncer would leave on a server connection that has passed to someone else.
async fn migrate(options: &PgConnectOptions) -> anyhow::Result<()> {
    // A pool would hide the cause of a failure behind its timeout.
    let mut connection = options.connect().await.map_err(|error| {
        let is_pgbouncer = error.to_string().contains("unsupported startup parameter");
        let advice = if is_pgbouncer { "; for PgBouncer, add ?pgbouncer=true to the URL" } else { "" };
        anyhow::Error::new(error).context(format!("cannot connect to the database{advice}"))
    })?;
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
