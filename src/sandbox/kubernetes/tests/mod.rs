//! Over HTTP, against a running sandbox.

mod access;
mod objects;
mod workloads;

use std::time::Duration;

use reqwest::Method;
use serde_json::{Value, json};

use crate::sandbox::http::Fields;
use crate::sandbox::{Options, Sandbox};

const APPLY: &str = "application/apply-patch+yaml";
const MERGE: &str = "application/merge-patch+json";
const PODS: &str = "/api/v1/namespaces/default/pods";
const CLAIM: &str = "/api/v1/namespaces/default/persistentvolumeclaims/data";
const WEB: &str = "/apis/apps/v1/namespaces/default/deployments/web";

/// A sandbox with a cluster of two nodes.
struct Fixture {
    sandbox: Sandbox,
    http: reqwest::Client,
    cloud: &'static str,
    cluster: Value,
}

impl Fixture {
    async fn new() -> Fixture {
        Fixture::on("ionos", "de/fra", instant()).await
    }

    async fn on(cloud: &'static str, region: &str, options: Options) -> Fixture {
        let sandbox = Sandbox::start(options).await.unwrap();
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        let mut fixture = Fixture { sandbox, http, cloud, cluster: Value::Null };
        fixture.cluster = fixture.add_cluster("first", region).await;
        fixture
    }

    async fn add_cluster(&self, name: &str, region: &str) -> Value {
        let seed = json!({"name": name, "region": region, "pools": [{"name": "workers", "size": 2}]});
        let (status, cluster) = self.control(Method::POST, "/clusters", &seed).await;
        assert_eq!(status, 201, "{cluster}");
        cluster
    }

    fn request(&self, method: Method, path: &str) -> reqwest::RequestBuilder {
        self.http.request(method, format!("{}/clouds/{}{path}", self.sandbox.control_url(), self.cloud))
    }

    async fn control(&self, method: Method, path: &str, body: &Value) -> (u16, Value) {
        send(self.request(method, path).json(body)).await
    }

    async fn call(&self, method: Method, path: &str, media_type: &str, body: &Value) -> (u16, Value) {
        let path = format!("/clusters/{}/kubernetes{path}", self.cluster["id"].text());
        send(self.request(method, &path).header("content-type", media_type).body(body.to_string())).await
    }

    async fn get(&self, path: &str) -> Value {
        self.call(Method::GET, path, "application/json", &json!({})).await.1
    }

    async fn names(&self, path: &str) -> Vec<String> {
        let list = self.get(path).await;
        let items = list["items"].as_array().unwrap_or_else(|| panic!("{list}"));
        items.iter().map(|item| item["metadata"]["name"].text().to_owned()).collect()
    }

    async fn post(&self, path: &str, body: Value) -> (u16, Value) {
        self.call(Method::POST, path, "application/json", &body).await
    }

    async fn patch(&self, path: &str, body: Value) -> (u16, Value) {
        self.call(Method::PATCH, path, MERGE, &body).await
    }

    async fn delete(&self, path: &str, options: Value) -> (u16, Value) {
        self.call(Method::DELETE, path, "application/json", &options).await
    }

    /// `manager` may be followed by more of the query.
    async fn apply_as(&self, manager: &str, path: &str, mut body: Value) -> (u16, Value) {
        body["metadata"]["name"] = path.rsplit('/').next().into();
        self.call(Method::PATCH, &format!("{path}?fieldManager={manager}"), APPLY, &body).await
    }

    async fn apply(&self, path: &str, body: Value) -> Value {
        let (status, object) = self.apply_as("test", path, body).await;
        assert!(status < 300, "{object}");
        object
    }
}

fn instant() -> Options {
    Options { delay: Duration::ZERO, latency: Duration::ZERO, limits: false, kubeconfig: None }
}

async fn send(request: reqwest::RequestBuilder) -> (u16, Value) {
    let response = request.send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap_or_default())
}

fn namespace(labels: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"labels": labels}})
}

fn claim(class: Option<&str>, size: &str) -> Value {
    let mut spec = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}});
    spec.extend_with(&json!({"storageClassName": class}));
    json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "spec": spec})
}

fn deployment(replicas: u32, pod: Value) -> Value {
    let labels = json!({"app": "web"});
    let template = json!({"metadata": {"labels": labels}, "spec": pod});
    let spec = json!({"replicas": replicas, "selector": {"matchLabels": labels}, "template": template});
    json!({"apiVersion": "apps/v1", "kind": "Deployment", "spec": spec})
}

fn running(image: &str) -> Value {
    json!({"containers": [{"name": "web", "image": image}]})
}
