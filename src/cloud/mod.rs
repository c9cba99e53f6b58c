//! The seam to the clouds.
//!
//! A [`Cloud`] speaks one provider's protocol. It has a [`Driver`] for each kind, which reads objects
//! and turns the planner's goal into the next single write. Drivers never send a write themselves:
//! only the executor in `reconcile` does, after it has committed the intent.

pub mod alibaba;
mod budget;
mod call;
pub mod cce;
mod error;
pub mod ionos;
mod packed;
mod redact;
mod review;
mod session;
pub mod signing;
mod task;
pub mod tencent;
pub mod wire;

use async_trait::async_trait;
use serde_json::Value;
use uuid::Uuid;

pub use self::{
    call::{Call, Reply, Request, Response},
    error::{Class, CloudError, Result},
    packed::{Items, Roster},
    review::{PASSWORD_CLASSES, Review, classes_in},
    session::{Clouds, Index, LARGEST_REPLY, Scope, Session, SharedReads},
    task::{Create, Delete, Memo, Step, Subject, Update},
};
use crate::kube;
use crate::model::{
    errors::FieldErrors,
    field::Table,
    json,
    kind::Kind,
    lookup::{AddonTemplate, Catalog, ClusterMachine, Kubeconfig, KubeconfigRequest},
    object::Object,
    spec::{AccountSpec, Provider},
};

/// The tag, label or annotation key that carries an object's marker. Every cloud takes it as it is.
pub const MARKER_KEY: &str = "fleetwright-id";

/// The ways to sign in to a cloud that signs its requests: with a lasting key, or a temporary one.
pub const ACCESS_KEYS: &[&[&str]] =
    &[&["access_key_id", "secret_access_key"], &["access_key_id", "secret_access_key", "security_token"]];

/// The one place where clouds are registered.
pub fn of(provider: Provider) -> &'static dyn Cloud {
    match provider {
        Provider::Alibaba => &alibaba::Alibaba,
        Provider::Tencent => &tencent::Tencent,
        Provider::Huawei => &cce::Cce::Huawei,
        Provider::Otc => &cce::Cce::Otc,
        Provider::Ionos => &ionos::Ionos,
    }
}

/// The driver of `kind` on a cloud, if the cloud has that kind.
pub fn driver(provider: Provider, kind: Kind) -> Option<&'static dyn Driver> {
    kube::driver(kind).or_else(|| of(provider).driver(kind))
}

/// Fixed facts about a cloud.
pub struct Profile {
    pub title: &'static str,
    /// The ways to sign in: for each, the members of `credentials` that it needs.
    pub credentials: &'static [&'static [&'static str]],
    /// The members of an account's spec that not every cloud has, and this one does.
    pub settings: &'static [&'static str],
    /// The default call budget.
    pub reads_per_second: f64,
    pub writes_per_second: f64,
}

#[async_trait]
pub trait Cloud: Sync {
    fn profile(&self) -> Profile;

    fn driver(&self, kind: Kind) -> Option<&'static dyn Driver>;

    /// The resource types of its Terraform provider that `fleetwright import` takes.
    fn terraform_types(&self) -> &'static [(&'static str, Kind)];

    /// The region in such a resource's attributes, if they have it.
    fn terraform_region<'a>(&self, attributes: &'a Value) -> Option<&'a str> {
        json::text(attributes, "/region")
    }

    /// Whether it passes signed calls on to a cluster's Kubernetes API, so that no kubeconfig is needed.
    fn relays_kubernetes(&self) -> bool {
        false
    }

    /// Rules for an account's spec beyond its credentials.
    fn check_account(&self, _account: &AccountSpec, _errors: &mut FieldErrors) {}

    /// Refuses a region that is not one of this cloud's in form. It goes into host names.
    fn check_region(&self, account: &AccountSpec, region: &str) -> Result<(), String>;

    /// Where to try new credentials when the account has no cluster yet.
    fn home_region(&self, account: &AccountSpec) -> String;

    /// Addresses and signs a call.
    fn request(&self, account: &AccountSpec, region: &str, call: &Call) -> Result<Request>;

    /// Unwraps an answer, or classes its error by what to do next.
    fn reply(&self, call: &Call, response: &Response) -> Result<Reply>;

    async fn catalog(&self, scope: &Scope<'_>) -> Result<Catalog>;

    async fn kubeconfig(&self, scope: &Scope<'_>, request: KubeconfigRequest) -> Result<Kubeconfig>;

    /// Every machine of the scope's cluster, or an error.
    async fn machines(&self, scope: &Scope<'_>) -> Result<Vec<ClusterMachine>>;

    async fn addon_catalog(&self, _scope: &Scope<'_>) -> Result<Vec<AddonTemplate>> {
        Ok(Vec::new())
    }
}

/// One kind of object on one cloud.
///
/// `create`, `update` and `delete` may read (a version catalog, a task), and answer with one step.
/// They are asked afresh in each pass, so an operation of several calls is derived from what the
/// object looks like now, and survives a crash between any two.
#[async_trait]
pub trait Driver: Sync {
    fn table(&self) -> &'static Table;

    /// The table of one resource, where its spec decides how some fields change.
    fn table_for(&self, _spec: &Value) -> &'static Table {
        self.table()
    }

    /// Rules that span fields, checked at request time. The table's own have run already.
    fn check(&self, _review: &Review<'_>, _errors: &mut FieldErrors) {}

    /// Adds to a record's spec what the planner and this driver need to find there.
    fn complete(&self, _record: Uuid, _spec: &mut Value) {}

    /// All objects of this kind in the scope, or an error. Never a part of them.
    async fn list(&self, scope: &Scope<'_>) -> Result<Vec<Object>>;

    /// The same list, to be kept. Clusters can be so many that each must be packed as it is read.
    async fn roster(&self, scope: &Scope<'_>) -> Result<Roster> {
        self.list(scope).await.map(Roster::from_iter)
    }

    /// One cluster by id, to spare a long list. `None` proves nothing, and the list is read instead.
    async fn get(&self, _scope: &Scope<'_>, _id: &str) -> Result<Option<Object>> {
        Ok(None)
    }

    /// Completes objects with what no list returns, as far as each subject wants it.
    async fn inspect(&self, _scope: &Scope<'_>, _subjects: &mut [Subject<'_>]) -> Result<()> {
        Ok(())
    }

    async fn create(&self, scope: &Scope<'_>, task: &Create<'_>) -> Result<Step>;

    /// Asked while the object of an accepted create is not listed, for a cloud that tells how the create goes:
    /// a wait while it runs, and a refusal once it has failed.
    async fn follow_create(&self, _scope: &Scope<'_>, _memo: &mut Memo) -> Result<Option<Step>> {
        Ok(None)
    }

    async fn update(&self, scope: &Scope<'_>, task: &Update<'_>, memo: &mut Memo) -> Result<Step>;

    /// Asked in any state but `Deleting`, so that an object that is stuck can still be removed.
    async fn delete(&self, scope: &Scope<'_>, task: &Delete<'_>, memo: &mut Memo) -> Result<Step>;

    /// What outlives this delete and is still billed, in words, for the last event.
    fn leftovers(&self, _task: &Delete<'_>) -> Vec<String> {
        Vec::new()
    }
}
