//! Applications: a Compose file, kept as a set of Kubernetes objects.
//!
//! The spec cannot be read back from those objects. Its fields are compared with what was last
//! applied, and the derived field `objects` says whether the cluster holds what they translate to.

mod parts;
mod release;
mod rules;

use std::{collections::BTreeMap, sync::LazyLock};

use async_trait::async_trait;
use serde_json::{Value, json};
use uuid::Uuid;

use self::{
    parts::Parts,
    release::{Release, Task},
};
use super::{
    api::{self, Api, CLAIMS, SERVICES},
    compose::{APPLICATION_LABEL, MANAGED_BY},
};
use crate::{
    cloud::{Create, Delete, Driver, Memo, Result, Review, Scope, Step, Subject, Update},
    model::{
        errors::FieldErrors,
        field::{Compare, Field, Table, field},
        object::Object,
        status::Reason,
    },
};

const APPLY: &str = "Apply";
const OBJECTS: &str = "objects";
const IN_PLACE: &str = "as the Compose file has them";
/// Where a completed spec holds the record's id.
const DIGEST_KEY: &str = "digest_key";

static TABLE: LazyLock<Vec<Field>> = LazyLock::new(|| {
    let input = |path| field(path).update(APPLY).compare(Compare::With(Value::eq)).restarts(OBJECTS);
    vec![
        input("compose").required(),
        input("environment"),
        input("secret_environment"),
        input("version"),
        input("strategy"),
        input("live_version"),
        input("always_pull"),
        field("description").local(),
        field(OBJECTS).inherited().read_by_driver().update(APPLY),
    ]
});

pub struct Applications;

#[async_trait]
impl Driver for Applications {
    fn table(&self) -> &'static Table {
        &TABLE
    }

    fn check(&self, review: &Review<'_>, errors: &mut FieldErrors) {
        rules::check(review, errors);
    }

    /// No field of an application is left to the cluster, so dropping one is an edit like any other.
    fn complete(&self, record: Uuid, spec: &mut Value) {
        let mut whole = json!({
            "environment": {},
            "secret_environment": {},
            "version": "",
            "strategy": "rolling",
            "live_version": "",
            "always_pull": false,
            OBJECTS: IN_PLACE,
            DIGEST_KEY: record,
        });
        json_patch::merge(&mut whole, spec);
        *spec = whole;
    }

    async fn list(&self, scope: &Scope<'_>) -> Result<Vec<Object>> {
        let selector = format!("{}={}", MANAGED_BY.0, MANAGED_BY.1);
        let mut applications: BTreeMap<String, Vec<Value>> = BTreeMap::new();
        for resource in parts::KINDS {
            for mut part in Api::new(scope, resource).list_where(&[("labelSelector", &selector)]).await? {
                let Some(name) = api::label(&part, APPLICATION_LABEL) else { continue };
                let id = format!("{}/{name}", api::namespace(&part));
                part["kind"] = resource.kind.into();
                applications.entry(id).or_default().push(part);
            }
        }
        Ok(applications.into_iter().filter_map(|(id, parts)| parts::object(id, parts)).collect())
    }

    async fn inspect(&self, _: &Scope<'_>, subjects: &mut [Subject<'_>]) -> Result<()> {
        for Subject { object, spec, .. } in subjects {
            let (state, objects, warnings) = match Release::new(&object.id, spec, Parts::of(object)) {
                Ok(release) => {
                    let objects = release.next().map_or(IN_PLACE.into(), |task| task.to_string());
                    (release.state(), objects, release.warnings())
                }
                Err(why) => (object.state.clone(), why, Vec::new()),
            };
            object.state = state;
            object.spec = json!({OBJECTS: objects});
            if !warnings.is_empty() {
                object.observed["outputs"]["warnings"] = warnings.into();
            }
        }
        Ok(())
    }

    /// Makes one Service, by whose marker the application is found. Updates add the rest.
    async fn create(&self, scope: &Scope<'_>, task: &Create<'_>) -> Result<Step> {
        let release = match Release::new(task.name, task.spec, Parts::default()) {
            Ok(release) => release,
            Err(why) => return Ok(Step::unsupported(why)),
        };
        if let Some(wait) = api::await_namespace(scope, api::split_id(task.name).0).await? {
            return Ok(wait);
        }
        for manifest in release.manifests() {
            if let Some(refusal) = clash(scope, manifest).await? {
                return Ok(refusal);
            }
        }
        let first = release.manifests().find(|manifest| parts::resource(manifest) == SERVICES);
        Ok(first
            .map_or(Step::unsupported("it has no services"), |first| apply(scope, first, Some(task.marker))))
    }

    async fn update(&self, scope: &Scope<'_>, task: &Update<'_>, _: &mut Memo) -> Result<Step> {
        let release = match Release::new(&task.object.id, task.spec, Parts::of(task.object)) {
            Ok(release) => release,
            Err(why) => return Ok(Step::unsupported(why)),
        };
        let marker = task.object.marker.as_deref();
        Ok(match release.next() {
            None => Step::Done,
            Some(Task::Add(manifest)) => {
                clash(scope, manifest).await?.unwrap_or_else(|| apply(scope, manifest, marker))
            }
            Some(Task::Change(manifest)) => apply(scope, manifest, marker),
            Some(Task::Remove(part)) => remove(scope, part),
            Some(Task::Await(what)) => Step::wait(what),
            Some(lost @ Task::Restore(_)) => Step::Refuse(Reason::Vanished.note(format!(
                "{lost}; restore it, or delete the application and apply it again to start with an empty one"
            ))),
        })
    }

    async fn delete(&self, scope: &Scope<'_>, task: &Delete<'_>, _: &mut Memo) -> Result<Step> {
        Ok(Parts::of(task.object).removable().next().map_or(Step::Done, |part| remove(scope, part)))
    }

    fn leftovers(&self, task: &Delete<'_>) -> Vec<String> {
        Parts::of(task.object)
            .of_kind(CLAIMS)
            .map(|claim| format!("volume claim {}", api::id(claim)))
            .collect()
    }
}

fn api_of<'a>(scope: &Scope<'a>, part: &'a Value) -> Api<'a> {
    Api::new(scope, parts::resource(part)).within(api::namespace(part))
}

fn apply(scope: &Scope<'_>, manifest: &Value, marker: Option<&str>) -> Step {
    Step::Send(api_of(scope, manifest).apply(parts::marked(manifest, marker)))
}

fn remove(scope: &Scope<'_>, part: &Value) -> Step {
    Step::Send(api_of(scope, part).delete(part))
}

/// Refuses to apply over somebody else's object. Services have bare Compose names, so that is no rarity.
async fn clash(scope: &Scope<'_>, manifest: &Value) -> Result<Option<Step>> {
    let Some(existing) = api_of(scope, manifest).get(api::name(manifest)).await? else { return Ok(None) };
    let agree = |key| api::label(&existing, key) == api::label(manifest, key);
    if agree(APPLICATION_LABEL) && agree(MANAGED_BY.0) {
        return Ok(None);
    }
    let owner = api::label(&existing, APPLICATION_LABEL)
        .map_or("this application did not make".into(), |other| format!("belongs to {other}"));
    let title = parts::title(manifest);
    let message =
        format!("the namespace has a {title} that {owner}; choose another name in the Compose file");
    Ok(Some(Step::Refuse(Reason::NameTaken.note(message))))
}
