//! Requests and replies as the emulators see them.

use std::collections::BTreeMap;

use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use axum::response::{AppendHeaders, IntoResponse, Response};
use percent_encoding::percent_decode_str;
use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Request {
    /// The id under which the cloud reports this request.
    pub id: String,
    pub method: String,
    /// Path and query, as received.
    pub target: String,
    /// By lower-case name.
    pub headers: BTreeMap<String, String>,
    pub body: String,
    /// The body, parsed. Null if it is empty or not JSON.
    pub json: Value,
    /// What the `{name}` segments of the route's path matched.
    pub params: BTreeMap<&'static str, String>,
}

impl Request {
    pub(super) fn new(parts: &Parts, body: String) -> Request {
        let headers = parts.headers.iter().map(|(name, value)| {
            (name.as_str().to_owned(), String::from_utf8_lossy(value.as_bytes()).into_owned())
        });
        Request {
            id: super::ids::uuid(),
            method: parts.method.to_string(),
            target: parts.uri.path_and_query().map(ToString::to_string).unwrap_or_default(),
            headers: headers.collect(),
            json: serde_json::from_str(&body).unwrap_or_default(),
            body,
            params: BTreeMap::new(),
        }
    }

    /// The path, still percent-encoded.
    pub fn path(&self) -> &str {
        self.target.split_once('?').map_or(&self.target, |(path, _)| path)
    }

    /// The decoded query, in the order sent.
    pub fn query_pairs(&self) -> Vec<(String, String)> {
        let query = self.target.split_once('?').map_or("", |(_, query)| query);
        url::form_urlencoded::parse(query.as_bytes()).into_owned().collect()
    }

    pub fn query(&self, name: &str) -> Option<String> {
        self.query_pairs().into_iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    /// A header by its lower-case name. Empty if absent.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    /// A path parameter. Empty if the route has none of that name.
    pub fn param(&self, name: &str) -> &str {
        self.params.get(name).map_or("", String::as_str)
    }

    /// Whether the path fits `pattern`, such as `/k8s/{cluster}`. If so, keeps the parameters.
    pub fn match_path(&mut self, pattern: &'static str) -> bool {
        if pattern.split('/').count() != self.path().split('/').count() {
            return false;
        }
        let mut params = BTreeMap::new();
        for (expected, found) in pattern.split('/').zip(self.path().split('/')) {
            if let Some(name) = expected.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
                params.insert(name, percent_decode_str(found).decode_utf8_lossy().into_owned());
            } else if expected != found {
                return false;
            }
        }
        self.params = params;
        true
    }
}

/// What a handler answers.
pub type Outcome = Result<Reply, Error>;

/// A refusal, before [`Emulator::render`](super::emulator::Emulator::render) puts it in its envelope.
#[derive(Clone, Debug)]
pub struct Error {
    pub status: u16,
    pub code: String,
    pub message: String,
}

impl Error {
    pub fn new(status: u16, code: impl Into<String>, message: impl Into<String>) -> Error {
        Error { status, code: code.into(), message: message.into() }
    }
}

#[derive(Clone, Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Body,
}

#[derive(Clone, Debug)]
pub enum Body {
    Empty,
    Json(Value),
    Text { content_type: &'static str, text: String },
}

impl Reply {
    pub fn ok(body: Value) -> Reply {
        Reply::json(200, body)
    }

    pub fn json(status: u16, body: Value) -> Reply {
        Reply { status, headers: Vec::new(), body: Body::Json(body) }
    }

    pub fn text(content_type: &'static str, text: String) -> Reply {
        Reply { status: 200, headers: Vec::new(), body: Body::Text { content_type, text } }
    }

    pub fn empty(status: u16) -> Reply {
        Reply { status, headers: Vec::new(), body: Body::Empty }
    }

    pub fn header(mut self, name: &'static str, value: impl ToString) -> Reply {
        self.headers.push((name, value.to_string()));
        self
    }

    /// A 200 whose body breaks off half-way.
    pub(super) fn garbled(self) -> Reply {
        let mut text = match self.body {
            Body::Empty => "{}".to_owned(),
            Body::Json(json) => json.to_string(),
            Body::Text { text, .. } => text,
        };
        text.truncate(text.floor_char_boundary(text.len() / 2));
        Reply { headers: self.headers, ..Reply::text("application/json", text) }
    }
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let body = match self.body {
            Body::Empty => ().into_response(),
            Body::Json(json) => axum::Json(json).into_response(),
            Body::Text { content_type, text } => ([(CONTENT_TYPE, content_type)], text).into_response(),
        };
        (status, AppendHeaders(self.headers), body).into_response()
    }
}

/// Reads JSON whose types have been checked already, so that what is absent may count as empty.
pub trait Fields {
    fn text(&self) -> &str;
    fn items(&self) -> &[Value];
    fn strings(&self) -> Vec<String>;
    fn is_true(&self) -> bool;
    /// This value, or `fallback` if it is null.
    fn or(&self, fallback: impl Into<Value>) -> Value;
    /// Copies every member of the object `other` that is not null.
    fn extend_with(&mut self, other: &Value);
    /// An object of just these members.
    fn only(&self, names: &[&str]) -> Value;
    /// A copy that lacks these members.
    fn without(&self, names: &[&str]) -> Value;
    /// Removes a member, and returns it or null.
    fn take_out(&mut self, name: &str) -> Value;
    /// Appends to a list, and starts one if there is none.
    fn push(&mut self, item: Value);
}

impl Fields for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn strings(&self) -> Vec<String> {
        self.items().iter().map(|item| item.text().to_owned()).collect()
    }

    fn is_true(&self) -> bool {
        self.as_bool() == Some(true)
    }

    fn or(&self, fallback: impl Into<Value>) -> Value {
        if self.is_null() { fallback.into() } else { self.clone() }
    }

    fn only(&self, names: &[&str]) -> Value {
        names.iter().filter_map(|name| Some((*name, self.get(name)?.clone()))).collect()
    }

    fn without(&self, names: &[&str]) -> Value {
        let mut copy = self.clone();
        for name in names {
            copy.take_out(name);
        }
        copy
    }

    fn take_out(&mut self, name: &str) -> Value {
        self.as_object_mut().and_then(|members| members.remove(name)).unwrap_or_default()
    }

    fn push(&mut self, item: Value) {
        match self {
            Value::Array(items) => items.push(item),
            _ => *self = Value::Array(vec![item]),
        }
    }

    fn extend_with(&mut self, other: &Value) {
        for (name, value) in other.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
            self[name] = value.clone();
        }
    }
}
