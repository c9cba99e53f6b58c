//! The connection pool, which also works through PgBouncer in transaction mode.
//!
//! There, each transaction may get another server connection. sqlx prepares a statement and runs it
//! in two exchanges, so through PgBouncer no statement is kept, and each runs in a transaction.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use anyhow::Context;
use futures_util::{
    FutureExt, StreamExt, TryFutureExt, TryStreamExt,
    future::BoxFuture,
    stream::{self, BoxStream},
};
use sqlx::{
    ConnectOptions, Connection, Describe, Either, Execute, Executor, PgConnection, PgPool, Postgres, Result,
    SqlStr,
    pool::PoolConnection,
    postgres::{PgConnectOptions, PgPoolOptions, PgQueryResult, PgRow, PgStatement, PgTypeInfo},
};
use tokio::sync::{Semaphore, SemaphorePermit};

/// How long a query waits for a connection before the database counts as unavailable.
const PATIENCE: Duration = Duration::from_secs(5);

type Fetched = Either<PgQueryResult, PgRow>;

#[derive(Clone, Debug)]
pub struct Pool {
    connections: PgPool,
    /// Connections whose last statement ended well. sqlx pings each one that it gets back, which would
    /// double the round trips, so it gets only those that are in doubt.
    spare: Arc<Mutex<Vec<PoolConnection<Postgres>>>>,
    /// One for each connection, so that nobody waits for sqlx while one is spare.
    turns: Arc<Semaphore>,
    disposable: bool,
    /// Or through another pooler.
    pub through_pgbouncer: bool,
}

impl Pool {
    /// Connects and migrates.
    pub async fn open(url: &str, connections: u32) -> anyhow::Result<Pool> {
        let (options, through_pgbouncer) = options(url).await?;
        migrate(&options).await?;
        let turns = Arc::new(Semaphore::new(connections as usize));
        let connections = PgPoolOptions::new()
            .max_connections(connections)
            .acquire_timeout(PATIENCE)
            .test_before_acquire(false)
            .connect_lazy_with(options);
        Ok(Pool { connections, spare: Arc::default(), turns, disposable: false, through_pgbouncer })
    }

    /// For a large statement: its connection is closed afterwards, since both ends would keep the memory it took.
    pub fn disposable(&self) -> Pool {
        Pool { disposable: true, ..self.clone() }
    }

    /// Runs `work` in a transaction, and with `keep` commits it.
    pub async fn transaction<T, E: From<sqlx::Error>>(
        &self,
        keep: bool,
        work: impl AsyncFnOnce(&mut PgConnection) -> Result<T, E>,
    ) -> Result<T, E> {
        let (_turn, mut connection) = self.take().await?;
        let mut transaction = connection.begin().await?;
        let outcome = work(&mut transaction).await?;
        if keep { transaction.commit().await } else { transaction.rollback().await }?;
        self.put_back(connection);
        Ok(outcome)
    }

    async fn run<'q>(&self, query: impl Execute<'q, Postgres> + 'q) -> Result<Vec<Fetched>> {
        let (_turn, mut connection) = self.take().await?;
        let fetched = match self.through_pgbouncer {
            false => connection.fetch_many(query).try_collect().await,
            true => fetch_in_transaction(&mut connection, query).await,
        };
        match fetched {
            Ok(_) => self.put_back(connection),
            // If the server has gone, the spare ones are dead too. sqlx finds that out.
            Err(_) => self.release_spare(),
        }
        fetched
    }

    async fn take(&self) -> Result<(SemaphorePermit<'_>, PoolConnection<Postgres>)> {
        let take = async {
            let turn = self.turns.acquire().await.map_err(|_| sqlx::Error::PoolClosed)?;
            let spare = self.spare().pop();
            match spare {
                Some(connection) => Ok((turn, connection)),
                None => Ok((turn, self.connections.acquire().await?)),
            }
        };
        tokio::time::timeout(PATIENCE, take).await.unwrap_or(Err(sqlx::Error::PoolTimedOut))
    }

    fn put_back(&self, mut connection: PoolConnection<Postgres>) {
        if self.disposable { connection.close_on_drop() } else { self.spare().push(connection) }
    }

    fn spare(&self) -> MutexGuard<'_, Vec<PoolConnection<Postgres>>> {
        self.spare.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lets sqlx check the spare connections, and retire those that are old.
    pub fn release_spare(&self) {
        self.spare().clear();
    }

    /// A connection of its own, for whoever holds one for good.
    pub fn apart(&self) -> PgPool {
        let options = PgConnectOptions::clone(&self.connections.connect_options());
        PgPoolOptions::new().max_connections(1).connect_lazy_with(options)
    }

    pub async fn close(&self) {
        self.turns.close();
        self.release_spare();
        self.connections.close().await;
    }
}

async fn fetch_in_transaction<'q>(
    connection: &mut PgConnection,
    query: impl Execute<'q, Postgres> + 'q,
) -> Result<Vec<Fetched>> {
    let mut transaction = connection.begin().await?;
    let fetched = transaction.fetch_many(query).try_collect().await?;
    transaction.commit().await?;
    Ok(fetched)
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

    fn fetch_many<'e, 'q: 'e, E>(self, query: E) -> BoxStream<'e, Result<Fetched>>
    where
        'p: 'e,
        E: 'q + Execute<'q, Postgres>,
    {
        self.run(query).map_ok(|fetched| stream::iter(fetched).map(Ok)).try_flatten_stream().boxed()
    }

    fn fetch_optional<'e, 'q: 'e, E>(self, query: E) -> BoxFuture<'e, Result<Option<PgRow>>>
    where
        'p: 'e,
        E: 'q + Execute<'q, Postgres>,
    {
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
