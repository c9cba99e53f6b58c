//! What a driver sees of a session.

use std::{
    borrow::Borrow,
    ops::Deref,
    sync::{Arc, PoisonError},
    time::{Duration, Instant},
};

use futures_util::{FutureExt, future::BoxFuture};
use serde_json::{Value, json};

use super::{Index, Session};
use crate::{
    cloud::{Call, Class, Cloud, Items, Result, wire},
    model::{
        object::Object,
        spec::{AccountSpec, Provider},
    },
};

const CATALOG_LIFETIME: Duration = Duration::from_secs(300);

/// Where a driver is working: an account, a region and perhaps a cluster. It can only read.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    session: Opaque<'a>,
    pub region: &'a str,
    cluster: Option<&'a Object>,
}

/// Hides the database, HTTP and Kubernetes clients from the compiler, as the box around a read does.
/// It would prove anew for each method of each driver that they are `Send`, which doubles build time.
#[derive(Clone, Copy)]
struct Opaque<'a>(&'a (dyn Borrow<Session> + Sync));

impl Deref for Opaque<'_> {
    type Target = Session;

    fn deref(&self) -> &Session {
        self.0.borrow()
    }
}

impl Session {
    pub fn scope<'a>(&'a self, region: &'a str) -> Scope<'a> {
        Scope { session: Opaque(self), region, cluster: None }
    }
}

impl<'a> Scope<'a> {
    pub fn within(self, cluster: &'a Object) -> Scope<'a> {
        Scope { cluster: Some(cluster), ..self }
    }

    pub fn account(&self) -> &AccountSpec {
        &self.session.account
    }

    pub fn cloud(&self) -> &'static dyn Cloud {
        self.session.cloud()
    }

    pub fn provider(&self) -> Provider {
        self.session.provider
    }

    /// The cluster that a child's driver, or a look-up, works in.
    pub fn cluster(&self) -> &'a Object {
        self.cluster.expect("children and look-ups are only asked about within a cluster")
    }

    /// Makes a call that changes nothing.
    pub fn read(&self, call: Call) -> BoxFuture<'_, Result<Value>> {
        Box::pin(self.send_read(call))
    }

    async fn send_read(&self, call: Call) -> Result<Value> {
        let reply = match call.kubernetes {
            true => self.session.read_cluster(self, &call).await,
            false => self.session.read(self.region, &call, |_| ()).await,
        };
        Ok(reply?.body)
    }

    /// Reads a list that has no pages and may be long, from the reply's top-level `member`.
    pub async fn read_items(&self, call: Call, member: &str) -> Result<Items> {
        let mut items = None;
        let reply = self.session.read(self.region, &call, |response| items = response.take_items(member));
        let rest = reply.boxed().await?.body;
        items.map_or_else(|| wire::items(rest, &format!("/{member}")).map(|_| Items::default()), Ok)
    }

    /// Reads a catalog, which changes so rarely that a reply serves for some minutes.
    pub async fn read_catalog(&self, call: Call) -> Result<Value> {
        let key = json!([self.session.budget.key, self.region, call.identity()]).to_string();
        let catalogs = || self.session.clouds.catalogs.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, reply)) = catalogs().get(&key).filter(|(at, _)| at.elapsed() < CATALOG_LIFETIME) {
            return Ok(reply.clone());
        }
        let reply = self.read(call).await?;
        let mut catalogs = catalogs();
        catalogs.retain(|_, (at, _)| at.elapsed() < CATALOG_LIFETIME);
        catalogs.insert(key, (Instant::now(), reply.clone()));
        Ok(reply)
    }

    /// A list of the whole region, which the drift checks of all its clusters share. It began after our
    /// last write to this cluster. `None` outside a drift check, where nothing that old will do.
    pub async fn read_shared(&self, name: &str, read: impl Future<Output = Index>) -> Option<Arc<Index>> {
        let (since, clouds) = (self.session.shares_since?, &self.session.clouds);
        let key = format!("{} {} {name}", self.session.budget.key, self.region);
        Some(clouds.indexes.get(key, |began, _| began >= since, read.map(Arc::new)).await.1)
    }

    /// Reads one object by id, where "not found" is an answer.
    pub async fn read_if_found(&self, call: Call) -> Result<Option<Value>> {
        match self.read(call).await {
            Err(error) if error.class == Class::NotFound => Ok(None),
            reply => reply.map(Some),
        }
    }
}
