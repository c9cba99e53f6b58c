//! One call to a cloud: as a driver words it, as it goes on the wire, and as it is answered.

use std::{collections::BTreeMap, time::Duration};

use reqwest::{Method, header::HeaderMap};
use serde_json::{Value, json, value::RawValue};
use url::Url;

use super::{Class, CloudError, Items, Result, signing};
use crate::model::{json, spec::AccountSpec};

/// A call, before it is addressed and signed. Not `Debug`, since its body may hold secrets.
#[derive(Clone, Default)]
pub struct Call {
    /// The cloud's name for it, shown in events.
    pub operation: &'static str,
    /// Which of the cloud's services takes it; empty for its Kubernetes service.
    pub service: &'static str,
    /// The cluster whose own host takes it, on a cloud that has such hosts.
    pub cluster_id: Option<String>,
    /// It is for that cluster's Kubernetes API, and not for the cloud's.
    pub kubernetes: bool,
    pub method: Method,
    /// Already escaped.
    pub path: String,
    pub query: BTreeMap<String, String>,
    pub body: Option<Value>,
    /// Where it is not plain JSON.
    pub content_type: Option<&'static str>,
    /// Where the reply to a create has the new object's id. Without one, its marker finds it.
    pub id_at: Option<&'static str>,
    /// Parts of the reply to keep in the memo: `(memo key, JSON pointer)`.
    pub keep: Vec<(&'static str, &'static str)>,
    /// The paths of unreadable fields that count as applied once the cloud accepts this call.
    pub settles: Vec<&'static str>,
    /// It erases disks, so it is never sent a second time unasked.
    pub once: bool,
}

impl Call {
    /// Each `{}` in `template` takes the next of `segments`, escaped.
    pub fn new(operation: &'static str, method: Method, template: &str, segments: &[&str]) -> Call {
        let fill = |path: String, segment: &&str| path.replacen("{}", &signing::escape(segment), 1);
        Call { operation, method, path: segments.iter().fold(template.into(), fill), ..Call::default() }
    }

    pub fn get(operation: &'static str, template: &str, segments: &[&str]) -> Call {
        Call::new(operation, Method::GET, template, segments)
    }

    pub fn post(operation: &'static str, template: &str, segments: &[&str]) -> Call {
        Call::new(operation, Method::POST, template, segments)
    }

    pub fn put(operation: &'static str, template: &str, segments: &[&str]) -> Call {
        Call::new(operation, Method::PUT, template, segments)
    }

    pub fn delete(operation: &'static str, template: &str, segments: &[&str]) -> Call {
        Call::new(operation, Method::DELETE, template, segments)
    }

    pub fn service(self, service: &'static str) -> Call {
        Call { service, ..self }
    }

    pub fn on_cluster(self, id: &str) -> Call {
        Call { cluster_id: Some(id.into()), ..self }
    }

    pub fn query(mut self, name: &str, value: impl ToString) -> Call {
        self.query.insert(name.into(), value.to_string());
        self
    }

    pub fn body(self, body: Value) -> Call {
        Call { body: Some(body), ..self }
    }

    pub fn id_at(self, pointer: &'static str) -> Call {
        Call { id_at: Some(pointer), ..self }
    }

    pub fn keep(mut self, memo_key: &'static str, pointer: &'static str) -> Call {
        self.keep.push((memo_key, pointer));
        self
    }

    pub fn settles(mut self, paths: impl IntoIterator<Item = &'static str>) -> Call {
        self.settles.extend(paths);
        self
    }

    pub fn once(self) -> Call {
        Call { once: true, ..self }
    }

    pub fn content_type(&self) -> &'static str {
        self.content_type.unwrap_or("application/json")
    }

    /// All that makes it this call and no other. A fresh salt in its body must not earn one a second go.
    pub fn identity(&self) -> Value {
        let body = self.body.as_ref().filter(|_| !self.once);
        json!([self.operation, self.cluster_id, self.path, self.query, body])
    }
}

/// A call as it goes on the wire.
pub struct Request {
    pub method: Method,
    pub url: Url,
    /// By lower-case name, which is the order that every signature wants.
    pub headers: BTreeMap<String, String>,
    pub body: String,
}

impl Request {
    /// Addresses `call` to `host`, or to the account's `endpoint` if it has one, and sets `host`.
    pub fn new(account: &AccountSpec, host: &str, call: &Call) -> Result<Request> {
        let base = account.endpoint.clone().unwrap_or_else(|| format!("https://{host}"));
        let unusable =
            || CloudError::new(Class::Invalid, format!("{} has no usable address", call.operation));
        let mut url =
            Url::parse(&format!("{}{}", base.trim_end_matches('/'), call.path)).map_err(|_| unusable())?;
        // An id of `..` would otherwise climb to another operation.
        if !url.path().ends_with(&call.path) {
            return Err(unusable());
        }
        url.set_query(Some(signing::canonical_query(&call.query).as_str()).filter(|query| !query.is_empty()));
        let headers = BTreeMap::from([("host".into(), url.authority().into())]);
        let body = call.body.as_ref().map(Value::to_string).unwrap_or_default();
        Ok(Request { method: call.method.clone(), url, headers, body })
    }

    pub fn header(&mut self, name: &str, value: impl Into<String>) {
        self.headers.insert(name.to_lowercase(), value.into());
    }
}

/// An answer as it came off the wire.
pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Response {
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The body. An empty one is null; one that is cut off or not JSON leaves the outcome unknown.
    pub fn json(&self) -> Result<Value> {
        if self.text.trim().is_empty() {
            return Ok(Value::Null);
        }
        let unreadable =
            |_| CloudError::new(Class::Unknown, format!("HTTP {} with an unreadable body", self.status));
        serde_json::from_str(&self.text).map_err(unreadable)
    }

    /// Takes the list under the top-level `member` out of the body, if there is one.
    pub(super) fn take_items(&mut self, member: &str) -> Option<Items> {
        let mut members: BTreeMap<String, &RawValue> = serde_json::from_str(&self.text).ok()?;
        let items = serde_json::from_str(members.remove(member)?.get()).ok()?;
        self.text = serde_json::to_string(&members).ok()?;
        Some(items)
    }

    /// `Retry-After`, in seconds that may have a fraction.
    pub fn retry_after(&self) -> Option<Duration> {
        Duration::try_from_secs_f64(self.header("retry-after")?.parse().ok()?).ok()
    }
}

/// A successful answer, out of its envelope.
pub struct Reply {
    pub body: Value,
    pub request_id: Option<String>,
}

impl Reply {
    pub fn text(&self, pointer: &str) -> Option<&str> {
        json::text(&self.body, pointer)
    }
}
