//! A client of the API that fails a test with the whole reply in view.

use std::sync::LazyLock;

use reqwest::{Method, RequestBuilder, header::HeaderMap};
use serde_json::{Value, json};

use super::{eventually, items};

/// Idle connections would outlive the runtime of the test that opened them.
pub static HTTP: LazyLock<reqwest::Client> =
    LazyLock::new(|| reqwest::Client::builder().no_proxy().pool_max_idle_per_host(0).build().unwrap());

#[derive(Clone)]
pub struct Api {
    pub url: String,
    pub token: String,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    /// JSON if it parses, and else text.
    pub body: Value,
}

impl Reply {
    pub async fn to(request: RequestBuilder) -> Reply {
        let response = request.send().await.unwrap();
        let (status, headers, text) =
            (response.status().as_u16(), response.headers().clone(), response.text().await.unwrap());
        Reply { status, headers, body: serde_json::from_str(&text).unwrap_or(text.into()) }
    }

    /// The body, which must have come with this status.
    #[track_caller]
    pub fn expect(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{:#}", self.body);
        self.body
    }

    /// The pointers of a 422, sorted.
    #[track_caller]
    pub fn bad_fields(self) -> Vec<String> {
        let mut pointers: Vec<String> = items(&self.expect(422)["errors"])
            .iter()
            .map(|error| error["pointer"].as_str().unwrap().into())
            .collect();
        pointers.sort();
        pointers
    }
}

impl Api {
    /// A `path` without a leading slash is within the project `shop`.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let project = if path.starts_with('/') { "" } else { "/v1/projects/shop/" };
        HTTP.request(method, format!("{}{project}{path}", self.url)).bearer_auth(&self.token)
    }

    pub async fn get(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str, body: &Value) -> Reply {
        Reply::to(self.request(Method::POST, path).json(body)).await
    }

    pub async fn put(&self, path: &str, body: &Value) -> Reply {
        Reply::to(self.request(Method::PUT, path).json(body)).await
    }

    pub async fn patch(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::PATCH, path).json(&body)).await
    }

    pub async fn delete(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::DELETE, path)).await
    }

    pub async fn apply(&self, documents: &[Value]) -> Reply {
        self.post("apply", &json!({"resources": documents})).await
    }

    /// The resource, once it is at rest.
    pub async fn at_rest(&self, path: &str) -> Value {
        let resource = self.get(&format!("{path}?wait=60s")).await.expect(200);
        assert_eq!(
            resource["status"]["reconciling"], false,
            "{path} did not come to rest: {:#}",
            resource["status"]
        );
        resource
    }

    /// The status of the resource, which must come to rest as `ready`.
    pub async fn ready(&self, path: &str) -> Value {
        let status = self.at_rest(path).await["status"].take();
        assert_eq!(status["phase"], "ready", "{path}: {status:#}");
        status
    }

    /// Patches the spec, and waits until that is `ready`.
    pub async fn change(&self, path: &str, spec: Value) -> Value {
        self.patch(path, json!({"spec": spec})).await.expect(200);
        self.ready(path).await
    }

    /// The status, once its `member` has this value.
    pub async fn status_with(&self, path: &str, member: &str, value: &str) -> Value {
        eventually(&format!("{path} to have {member} {value}"), async || {
            let status = self.get(path).await.expect(200)["status"].take();
            if status[member] == value { Ok(status) } else { Err(format!("{status:#}")) }
        })
        .await
    }

    pub async fn gone(&self, path: &str) {
        self.get(&format!("{path}?wait=60s")).await.expect(404);
    }

    /// Waits until a resource has been checked against its cloud a few more times.
    pub async fn after_some_checks(&self, path: &str) {
        let mut times = std::collections::BTreeSet::new();
        eventually(&format!("drift checks of {path}"), async || {
            let status = self.get(path).await.expect(200)["status"].take();
            times.insert(status["observed_at"].to_string());
            if times.len() > 3 { Ok(()) } else { Err(format!("{status:#}")) }
        })
        .await;
    }

    /// Waits until `/metrics` has a series whose value passes `test`.
    pub async fn metric(&self, series: &str, test: impl Fn(f64) -> bool) {
        eventually(series, async || {
            let text = Reply::to(HTTP.get(format!("{}/metrics", self.url))).await.expect(200);
            let (text, prefix) = (text.as_str().unwrap(), format!("fleetwright_{series} "));
            let value = text.lines().find_map(|line| line.strip_prefix(&prefix)?.parse().ok());
            if value.is_some_and(&test) { Ok(()) } else { Err(format!("{value:?}")) }
        })
        .await;
    }

    /// A project's events that match `query`, oldest first.
    pub async fn events(&self, query: &str) -> Vec<Value> {
        items(&self.get(&format!("events?order=oldest&limit=500&{query}")).await.expect(200)["items"])
            .to_vec()
    }

    /// The message of the newest `deleted` event.
    pub async fn last_deletion(&self) -> String {
        self.events("type=deleted").await.last().unwrap()["message"].as_str().unwrap().into()
    }
}
