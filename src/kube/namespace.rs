//! Namespaces.

use std::sync::LazyLock;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{
    api::{self, Api, CLAIMS, NAMESPACES},
    metadata,
};
use crate::{
    cloud::{Create, Delete, Driver, Memo, Result, Review, Scope, Step, Subject, Update},
    model::{
        errors::FieldErrors,
        field::{Field, Table},
        object::{Object, State},
        status::Reason,
    },
};

static TABLE: LazyLock<Vec<Field>> = LazyLock::new(metadata::rows);

pub struct Namespaces;

#[async_trait]
impl Driver for Namespaces {
    fn table(&self) -> &'static Table {
        &TABLE
    }

    fn check(&self, review: &Review<'_>, errors: &mut FieldErrors) {
        metadata::check(review, errors);
    }

    async fn list(&self, scope: &Scope<'_>) -> Result<Vec<Object>> {
        let read = |raw: Value| {
            let namespace = metadata::object(&TABLE, State::Ready, raw)?;
            let is_built_in = namespace.id == "default" || namespace.id.starts_with("kube-");
            Ok(Object { only_if_claimed: is_built_in, ..namespace })
        };
        Api::new(scope, NAMESPACES).list().await?.into_iter().map(read).collect()
    }

    async fn inspect(&self, _: &Scope<'_>, subjects: &mut [Subject<'_>]) -> Result<()> {
        metadata::tidy_for_discovery(subjects);
        Ok(())
    }

    async fn create(&self, scope: &Scope<'_>, task: &Create<'_>) -> Result<Step> {
        Ok(Step::Send(metadata::create(Api::new(scope, NAMESPACES), task)))
    }

    async fn update(&self, scope: &Scope<'_>, task: &Update<'_>, _: &mut Memo) -> Result<Step> {
        Ok(Step::Send(metadata::update(Api::new(scope, NAMESPACES), task, json!({}))))
    }

    async fn delete(&self, scope: &Scope<'_>, task: &Delete<'_>, _: &mut Memo) -> Result<Step> {
        if !task.cascade
            && let Some(claim) = claims_in(scope, &task.object.id).await?.first()
        {
            let message = format!("it holds volume claim {claim}; delete it again with cascade=true");
            return Ok(Step::Refuse(Reason::UnmanagedChildren.note(message)));
        }
        Ok(Step::Send(Api::new(scope, NAMESPACES).delete(&task.object.raw)))
    }
}

/// The names of the claims that deleting a namespace would destroy, whoever made them.
pub async fn claims_in(scope: &Scope<'_>, namespace: &str) -> Result<Vec<String>> {
    let claims = Api::new(scope, CLAIMS).within(namespace).list().await?;
    Ok(claims.iter().filter(|claim| !api::is_deleting(claim)).map(|claim| api::name(claim).into()).collect())
}
