//! Persistent volume claims.

use std::sync::LazyLock;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{
    api::{self, Api, CLAIMS, STORAGE_CLASSES},
    metadata, quantity,
};
use crate::{
    cloud::{Class, Create, Delete, Driver, Memo, Result, Review, Scope, Step, Subject, Update},
    model::{
        errors::FieldErrors,
        field::{Codec, Compare, Field, Table, field, observed},
        json,
        object::{Object, State},
    },
};

pub const SIZE: &str = "/spec/resources/requests/storage";
const CAPACITY: &str = "/status/capacity/storage";
/// The scheduler sets this once a Pod wants the claim.
const SELECTED_NODE: &str = "volume.kubernetes.io/selected-node";

static TABLE: LazyLock<Vec<Field>> = LazyLock::new(|| {
    let gib = Codec::With(|gib| format!("{gib}Gi").into(), |size| quantity::gib(size).map(Into::into));
    let mut rows = vec![
        field("storage_class").wire("/spec/storageClassName"),
        field("access_modes")
            .wire("/spec/accessModes")
            .compare(Compare::Set)
            .one_of(["ReadWriteOnce", "ReadWriteOncePod", "ReadWriteMany", "ReadOnlyMany"])
            .default(json!(["ReadWriteOnce"])),
        field("size_gib")
            .wire(SIZE)
            .codec(gib.clone())
            .required()
            .update(metadata::APPLY)
            .grow_only()
            .note("It grows once it is bound, if its storage class allows that."),
        observed("outputs.volume", "/spec/volumeName"),
        observed("outputs.capacity_gib", CAPACITY).codec(gib),
    ];
    rows.extend(metadata::rows());
    rows
});

pub struct Claims;

#[async_trait]
impl Driver for Claims {
    fn table(&self) -> &'static Table {
        &TABLE
    }

    fn check(&self, review: &Review<'_>, errors: &mut FieldErrors) {
        metadata::check(review, errors);
    }

    async fn list(&self, scope: &Scope<'_>) -> Result<Vec<Object>> {
        let claims = Api::new(scope, CLAIMS).list().await?;
        claims.into_iter().map(|raw| metadata::object(&TABLE, state(&raw), raw)).collect()
    }

    /// Only its storage class tells whether a pending claim is waiting for a disk or for a Pod.
    async fn inspect(&self, scope: &Scope<'_>, subjects: &mut [Subject<'_>]) -> Result<()> {
        metadata::tidy_for_discovery(subjects);
        for claim in subjects.iter_mut().map(|subject| &mut *subject.object) {
            let unwanted = is_pending(&claim.raw) && api::annotation(&claim.raw, SELECTED_NODE).is_none();
            if let Some(class) = claim.text("storage_class").filter(|_| unwanted) {
                claim.state = state_in_class(scope, class).await?;
            }
        }
        Ok(())
    }

    async fn create(&self, scope: &Scope<'_>, task: &Create<'_>) -> Result<Step> {
        let (namespace, _) = api::split_id(task.name);
        let create = Step::Send(metadata::create(Api::new(scope, CLAIMS).within(namespace), task));
        Ok(api::await_namespace(scope, namespace).await?.unwrap_or(create))
    }

    async fn update(&self, scope: &Scope<'_>, task: &Update<'_>, _: &mut Memo) -> Result<Step> {
        let live = &task.object.raw;
        let growth = task.change("size_gib").and_then(|change| change.desired.as_ref());
        let size = match growth {
            Some(gib) if !is_pending(live) => Some(format!("{gib}Gi")),
            Some(_) if task.changes.len() == 1 => {
                return Ok(Step::wait("Kubernetes grows a claim only once it is bound"));
            }
            _ => json::text(live, SIZE).map(Into::into),
        };
        let body = json!({"spec": {"resources": {"requests": {"storage": size}}}});
        Ok(Step::Send(metadata::update(Api::new(scope, CLAIMS).within(api::namespace(live)), task, body)))
    }

    async fn delete(&self, scope: &Scope<'_>, task: &Delete<'_>, _: &mut Memo) -> Result<Step> {
        Ok(Step::Send(Api::new(scope, CLAIMS).delete(&task.object.raw)))
    }
}

fn is_pending(claim: &Value) -> bool {
    !matches!(json::text(claim, "/status/phase"), Some("Bound" | "Lost"))
}

fn state(claim: &Value) -> State {
    let bytes = |pointer| claim.pointer(pointer).and_then(quantity::parse);
    match json::text(claim, "/status/phase") {
        Some("Lost") => State::Failed("the claim has lost its volume".into()),
        Some("Bound") if bytes(CAPACITY) >= bytes(SIZE) => State::Ready,
        Some("Bound") if api::has_condition(claim, "FileSystemResizePending") => {
            State::Idle("its disk has grown, and its file system will when a Pod next mounts it".into())
        }
        Some("Bound") => State::Settling("its volume is growing".into()),
        _ => State::Settling("waiting for a volume".into()),
    }
}

/// The state of a pending claim that no Pod has asked for.
async fn state_in_class(scope: &Scope<'_>, name: &str) -> Result<State> {
    match scope.read_catalog(Api::new(scope, STORAGE_CLASSES).read(name)).await {
        Ok(class) if class["volumeBindingMode"] == "WaitForFirstConsumer" => {
            Ok(State::Idle(format!("storage class {name} makes the volume when a Pod first uses the claim")))
        }
        Ok(_) => Ok(State::Settling(format!("waiting for a volume of storage class {name}"))),
        Err(error) if error.class == Class::NotFound => {
            Ok(State::Settling(format!("waiting for a volume, but the cluster has no storage class {name}")))
        }
        Err(error) => Err(error),
    }
}
