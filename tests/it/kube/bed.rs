//! A ready cluster with a pool of two, and a way to its Kubernetes API that the service does not see.

use std::ops::{Deref, DerefMut};

use reqwest::Method;
use serde_json::{Value, json};
use tokio::sync::{Mutex, MutexGuard};
use tokio_util::task::AbortOnDropHandle;

use super::controllers;
use crate::support::{HTTP, Reply, Setup, Site, eventually, items};

/// The record of the namespace that tests work in.
pub const NAMESPACE: &str = "clusters/shop/namespaces/web";
pub const NODES: &str = "/api/v1/nodes";
pub const PODS: &str = "/api/v1/namespaces/web/pods";

/// There is only one real server, so tests take turns on it.
static REAL_SERVER: Mutex<()> = Mutex::const_new(());

pub struct Bed {
    _controllers: Option<AbortOnDropHandle<()>>,
    site: Site,
    pub kube: Kube,
    _turn: Option<MutexGuard<'static, ()>>,
}

impl Bed {
    pub async fn new(provider: &'static str) -> Bed {
        Bed::with(provider, Setup::default()).await
    }

    pub async fn with(provider: &'static str, mut setup: Setup) -> Bed {
        let (mut turn, mut running) = (None, None);
        if let Ok(file) = std::env::var("FLEETWRIGHT_TEST_KUBECONFIG") {
            setup.sandbox_flags.push(format!("--kubeconfig={file}"));
            turn = Some(REAL_SERVER.lock().await);
        }
        let site = Site::with(provider, setup).await;
        site.build().await;
        let id = site.cloud.cluster().await["id"].take();
        let kube = Kube(format!("{}/clusters/{}/kubernetes", site.cloud.url, id.as_str().unwrap()));
        if turn.is_some() {
            running = Some(controllers::start(kube.clone(), site.cloud.clone()).await);
        }
        Bed { _controllers: running, site, kube, _turn: turn }
    }

    /// Brings a resource with this spec to `ready`.
    pub async fn add(&self, path: &str, spec: Value) -> Value {
        self.put(path, &json!({"spec": spec})).await.expect(201);
        self.ready(path).await
    }

    /// The operations that the cloud and the cluster have been asked for so far.
    pub async fn operations(&self) -> Vec<String> {
        self.cloud.requests().await.iter().map(|call| call["operation"].as_str().unwrap().into()).collect()
    }
}

impl Deref for Bed {
    type Target = Site;

    fn deref(&self) -> &Site {
        &self.site
    }
}

impl DerefMut for Bed {
    fn deref_mut(&mut self) -> &mut Site {
        &mut self.site
    }
}

#[derive(Clone)]
pub struct Kube(String);

impl Kube {
    pub async fn send(&self, method: Method, path: &str, body: Value) -> Reply {
        let media = if method == Method::PATCH { "application/merge-patch+json" } else { "application/json" };
        let request = HTTP.request(method, format!("{}{path}", self.0)).header("content-type", media);
        Reply::to(if body.is_null() { request } else { request.body(body.to_string()) }).await
    }

    /// Null if there is no such object.
    pub async fn get(&self, path: &str) -> Value {
        let reply = self.send(Method::GET, path, Value::Null).await;
        if reply.status == 404 { Value::Null } else { reply.expect(200) }
    }

    pub async fn list(&self, path: &str) -> Vec<Value> {
        items(&self.get(path).await["items"]).to_vec()
    }

    pub async fn names(&self, path: &str) -> Vec<String> {
        self.list(path).await.iter().map(|object| name(object).into()).collect()
    }

    pub async fn create(&self, path: &str, object: Value) {
        self.send(Method::POST, path, object).await.expect(201);
    }

    pub async fn patch(&self, path: &str, patch: Value) {
        self.send(Method::PATCH, path, patch).await.expect(200);
    }

    pub async fn delete(&self, path: &str) {
        self.send(Method::DELETE, path, Value::Null).await.expect(200);
    }

    /// Waits until what is at `path` passes `test`.
    pub async fn until(&self, path: &str, test: impl Fn(&Value) -> bool) {
        eventually(path, async || {
            let object = self.get(path).await;
            if test(&object) { Ok(()) } else { Err(format!("{object:#}")) }
        })
        .await;
    }
}

pub fn name(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap()
}
