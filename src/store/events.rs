//! The event log.

use sqlx::{Postgres, QueryBuilder, Row, postgres::PgRow};

use super::{Record, Result, Store};
use crate::model::event::{Event, EventType};

/// An event before it has its number.
#[derive(Clone, Debug, Default, sqlx::Type)]
#[sqlx(type_name = "new_event")]
pub struct NewEvent {
    project: String,
    what: String,
    kind: String,
    cluster: Option<String>,
    namespace: Option<String>,
    name: String,
    generation: Option<i64>,
    actor: String,
    message: String,
    pub request_id: Option<String>,
}

impl NewEvent {
    pub fn about(record: &Record, what: EventType, actor: &str, message: impl Into<String>) -> NewEvent {
        let document = record.document();
        let (cluster, namespace) = document.parents();
        NewEvent {
            kind: document.kind.to_string(),
            cluster,
            namespace,
            generation: Some(record.stored.generation),
            ..NewEvent::about_token(&record.stored.project, &document.name, what, actor, message)
        }
    }

    pub fn about_token(
        project: &str,
        name: &str,
        what: EventType,
        actor: &str,
        message: impl Into<String>,
    ) -> NewEvent {
        NewEvent {
            project: project.into(),
            what: <&str>::from(what).into(),
            kind: "Token".into(),
            name: name.into(),
            actor: actor.into(),
            message: message.into(),
            ..NewEvent::default()
        }
    }
}

/// Which events to read. `None` matches any.
#[derive(Clone, Default)]
pub struct EventFilter {
    pub project: Option<String>,
    /// The cluster itself, and all that is in it.
    pub cluster: Option<String>,
    pub kind: Option<String>,
    pub name: Option<String>,
    pub r#type: Option<String>,
}

impl EventFilter {
    pub fn matches(&self, event: &Event) -> bool {
        let cluster = if event.kind == "Cluster" { Some(&event.name) } else { event.cluster.as_ref() };
        let values =
            [Some(&event.project), cluster, Some(&event.kind), Some(&event.name), Some(&event.r#type)];
        self.columns()
            .into_iter()
            .zip(values)
            .all(|((_, wanted), value)| wanted.is_none() || wanted.as_ref() == value)
    }

    fn columns(&self) -> [(&'static str, &Option<String>); 5] {
        [
            ("project", &self.project),
            ("CASE WHEN kind = 'Cluster' THEN name ELSE cluster END", &self.cluster),
            ("kind", &self.kind),
            ("name", &self.name),
            ("type", &self.r#type),
        ]
    }
}

impl Store {
    /// Gives every committed event its id, which makes it readable.
    pub async fn number_events(&self) -> Result<()> {
        sqlx::query("SELECT number_events()").execute(&self.pool).await?;
        Ok(())
    }

    /// The events past `cursor`: the newer ones oldest first, or with `backwards` the older ones newest first.
    pub async fn events(
        &self,
        filter: &EventFilter,
        cursor: i64,
        backwards: bool,
        limit: i64,
    ) -> Result<Vec<Event>> {
        let mut query = QueryBuilder::<Postgres>::new("SELECT * FROM events WHERE id ");
        query.push(if backwards { "< " } else { "> " }).push_bind(cursor);
        for (column, value) in filter.columns() {
            if let Some(value) = value {
                query.push(format_args!(" AND {column} = ")).push_bind(value);
            }
        }
        query
            .push(if backwards { " ORDER BY id DESC LIMIT " } else { " ORDER BY id LIMIT " })
            .push_bind(limit);
        // Which index is best depends on a filter's values, and PostgreSQL ignores those of a kept statement.
        query
            .build()
            .persistent(filter.project.is_none())
            .fetch_all(&self.pool)
            .await?
            .iter()
            .map(event)
            .collect()
    }

    /// The highest id that retention has removed, and the highest that has been given out.
    pub async fn event_range(&self) -> Result<(i64, i64)> {
        let query = "SELECT id, greatest(id, (SELECT max(id) FROM events)) FROM event_floor";
        Ok(sqlx::query_as(query).fetch_one(&self.pool).await?)
    }
}

fn event(row: &PgRow) -> Result<Event> {
    Ok(Event {
        id: row.try_get("id")?,
        time: row.try_get::<jiff_sqlx::Timestamp, _>("time")?.to_jiff(),
        project: row.try_get("project")?,
        r#type: row.try_get("type")?,
        kind: row.try_get("kind")?,
        name: row.try_get("name")?,
        cluster: row.try_get("cluster")?,
        namespace: row.try_get("namespace")?,
        generation: row.try_get("generation")?,
        actor: row.try_get("actor")?,
        message: row.try_get("message")?,
        request_id: row.try_get("request_id")?,
    })
}
