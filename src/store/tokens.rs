//! API tokens, stored as hashes.

use jiff_sqlx::ToSqlx;
use sqlx::{Row, postgres::PgRow};
use uuid::Uuid;

use super::{Commit, Error, Result, Store};
use crate::model::token::Token;

impl Store {
    /// `commit` carries the token's event and receipt.
    pub async fn insert_token(
        &self,
        project: Uuid,
        token: &Token,
        hash: &[u8],
        commit: &Commit<'_>,
    ) -> Result<()> {
        let insert = sqlx::query("INSERT INTO tokens VALUES ($1, $2, $3, $4, $5, $6, $7)")
            .bind(hash)
            .bind(project)
            .bind(&token.project)
            .bind(&token.name)
            .bind(token.role.to_string())
            .bind(token.created_at.to_sqlx())
            .bind(token.expires_at.map(ToSqlx::to_sqlx));
        self.write_token(insert, commit).await
    }

    pub async fn delete_token(&self, token: &Token, commit: &Commit<'_>) -> Result<()> {
        let delete = sqlx::query("DELETE FROM tokens WHERE project = $1 AND name = $2");
        self.write_token(delete.bind(&token.project).bind(&token.name), commit).await
    }

    async fn write_token(
        &self,
        statement: sqlx::query::Query<'_, sqlx::Postgres, sqlx::postgres::PgArguments>,
        commit: &Commit<'_>,
    ) -> Result<()> {
        let both = async |connection: &mut sqlx::PgConnection| {
            statement.execute(&mut *connection).await?;
            self.commit_on(connection, commit).await
        };
        self.pool.transaction(!commit.dry_run, both).await?;
        self.signals.written();
        Ok(())
    }

    /// The token with this hash, unless it has expired.
    pub async fn token_by_hash(&self, hash: &[u8]) -> Result<Option<Token>> {
        let query = "SELECT * FROM tokens WHERE hash = $1 AND (expires_at IS NULL OR expires_at > now())";
        sqlx::query(query).bind(hash).fetch_optional(&self.pool).await?.as_ref().map(token).transpose()
    }

    pub async fn token_by_name(&self, project: &str, name: &str) -> Result<Option<Token>> {
        let query =
            sqlx::query("SELECT * FROM tokens WHERE project = $1 AND name = $2").bind(project).bind(name);
        query.fetch_optional(&self.pool).await?.as_ref().map(token).transpose()
    }

    pub async fn tokens(&self, project: &str, after: &str, limit: i64) -> Result<Vec<Token>> {
        let query =
            sqlx::query("SELECT * FROM tokens WHERE project = $1 AND name > $2 ORDER BY name LIMIT $3");
        query.bind(project).bind(after).bind(limit).fetch_all(&self.pool).await?.iter().map(token).collect()
    }
}

fn token(row: &PgRow) -> Result<Token> {
    Ok(Token {
        name: row.try_get("name")?,
        project: row.try_get("project")?,
        role: row
            .try_get::<&str, _>("role")?
            .parse()
            .map_err(|_| Error::Unreadable("a token's role".into()))?,
        created_at: row.try_get::<jiff_sqlx::Timestamp, _>("created_at")?.to_jiff(),
        expires_at: row.try_get::<Option<jiff_sqlx::Timestamp>, _>("expires_at")?.map(|time| time.to_jiff()),
        token: None,
    })
}
