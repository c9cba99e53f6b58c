//! A project's tokens.

use jiff::Timestamp;

use super::{
    Caller, Code, Error, Paging, Result, Service, WriteOptions,
    auth::{generate_token, hash},
    idempotency::receipt,
    read::bad_cursor,
    until_current,
};
use crate::{
    model::{
        document::Page,
        event::EventType,
        formats,
        kind::Key,
        token::{Token, TokenRequest},
    },
    store::{Commit, NewEvent, Receipt},
};

impl Service {
    pub async fn create_token(
        &self,
        caller: &Caller,
        project: &str,
        request: &TokenRequest,
        options: &WriteOptions,
    ) -> Result<Receipt> {
        let attempt = || async {
            let (name, now) = (&request.name, Timestamp::now());
            let expires_at = expiry(request, now)?;
            let project_id = self.get(&Key::project(project), None).await?.id;
            if self.store.token_by_name(project, name).await?.is_some() {
                return Err(Code::AlreadyExists
                    .error(format!("token {name} exists already; delete it, or choose another name")));
            }
            let secret = generate_token();
            let token = Token {
                name: name.clone(),
                project: project.into(),
                role: request.role,
                created_at: now,
                expires_at,
                token: Some(secret.clone()).filter(|_| !options.dry_run),
            };
            let location = Some(format!("{}/tokens/{name}", Key::project(project).path()));
            let reply = Receipt {
                created: true,
                location,
                ..receipt(options.idempotency.as_ref(), serde_json::to_string(&token)?)
            };
            let event = NewEvent::about_token(
                project,
                name,
                EventType::Created,
                &caller.name,
                format!("role {}", token.role),
            );
            let commit = Commit { events: vec![event], ..options.commit(caller, Some(&reply)) };
            self.store.insert_token(project_id, &token, &hash(&secret), &commit).await?;
            Ok(reply)
        };
        until_current(|| self.once(options.idempotency.as_ref(), attempt())).await
    }

    pub async fn token(&self, project: &str, name: &str) -> Result<Token> {
        self.store
            .token_by_name(project, name)
            .await?
            .ok_or_else(|| Code::NotFound.error(format!("there is no token {name}")))
    }

    pub async fn tokens(&self, project: &str, paging: &Paging) -> Result<Page<Token>> {
        self.get(&Key::project(project), None).await?;
        let after = paging
            .cursor
            .as_deref()
            .map(|name| formats::name(name).map(|()| name).map_err(|_| bad_cursor()))
            .transpose()?;
        paging.page(self.store.tokens(project, after.unwrap_or_default(), paging.fetch()).await?, |last| {
            Ok(last.name.clone())
        })
    }

    pub async fn delete_token(
        &self,
        caller: &Caller,
        project: &str,
        name: &str,
        options: &WriteOptions,
    ) -> Result<()> {
        let token = self.token(project, name).await?;
        let event = NewEvent::about_token(project, name, EventType::Deleted, &caller.name, "revoked");
        self.store
            .delete_token(&token, &Commit { events: vec![event], ..options.commit(caller, None) })
            .await?;
        self.tokens.distrust_all();
        Ok(())
    }
}

fn expiry(request: &TokenRequest, now: Timestamp) -> Result<Option<Timestamp>> {
    let (pointer, expiry) = match (request.expires_at, request.expires_in) {
        (None, None) => return Ok(None),
        (Some(_), Some(_)) => return Err(Error::field("/expires_in", "set either expires_at or expires_in")),
        (Some(time), None) => ("/expires_at", time),
        (None, Some(life)) => ("/expires_in", now + life.0),
    };
    if expiry > now { Ok(Some(expiry)) } else { Err(Error::field(pointer, "must lie in the future")) }
}
