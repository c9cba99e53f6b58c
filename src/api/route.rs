//! One operation of the API: where it is, who may call it, what it takes, and what it answers.

use std::{sync::Arc, time::Instant};

use axum::{
    Router,
    extract::{RawPathParams, Request, State, rejection::RawPathParamsRejection},
    http::{Method, StatusCode, header},
    response::{IntoResponse, Response},
    routing::{MethodFilter, on},
};
use futures_util::{FutureExt, future::BoxFuture};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{admission::Admission, input::Input};
use crate::{
    metrics::METRICS,
    model::{kind::Kind, shape::Shape, token::Role},
    service::{Paging, Result, Service},
    store::Receipt,
};

pub struct Route {
    pub method: Method,
    pub path: String,
    pub id: String,
    pub tag: String,
    pub summary: String,
    pub description: &'static str,
    pub access: Access,
    /// The kind that the path names. It is `Project` where the path names nothing more.
    pub kind: Kind,
    pub query: Vec<Parameter>,
    pub headers: Vec<Parameter>,
    pub body: Option<Body>,
    pub replies: Vec<Reply>,
    /// It can also answer with server-sent events.
    pub streams: bool,
    handler: Box<dyn Fn(Input) -> BoxFuture<'static, Result<Response>> + Send + Sync>,
}

#[derive(Clone, Copy)]
pub enum Access {
    AnyToken,
    /// At least this role in the path's project.
    Project(Role),
    InstanceAdmin,
}

pub struct Parameter {
    pub name: &'static str,
    pub description: &'static str,
    pub schema: Value,
    pub shape: Shape,
    pub required: bool,
}

impl Parameter {
    fn new(name: &'static str, schema: Value, description: &'static str) -> Parameter {
        Parameter { name, description, shape: Shape::compile(&schema, &Map::new()), schema, required: false }
    }
}

pub struct Body {
    pub schema: Value,
    /// The one that OpenAPI names. Any route takes any of JSON's and YAML's.
    pub media_type: &'static str,
    pub required: bool,
    pub limit: usize,
}

pub struct Reply {
    pub status: u16,
    pub description: &'static str,
    pub schema: Option<Value>,
}

pub const MIB: usize = 1024 * 1024;

impl Route {
    pub fn new<F>(method: Method, path: impl Into<String>, access: Access, handler: fn(Input) -> F) -> Route
    where
        F: Future<Output = Result<Response>> + Send + 'static,
    {
        Route {
            method,
            path: path.into(),
            id: String::new(),
            tag: String::new(),
            summary: String::new(),
            description: "",
            access,
            kind: Kind::Project,
            query: Vec::new(),
            headers: Vec::new(),
            body: None,
            replies: Vec::new(),
            streams: false,
            handler: Box::new(move |input| handler(input).boxed()),
        }
    }

    /// Its operation id, and one line on what it does.
    pub fn named(self, id: impl Into<String>, summary: impl Into<String>) -> Route {
        Route { id: id.into(), summary: summary.into(), ..self }
    }

    pub fn describe(self, description: &'static str) -> Route {
        Route { description, ..self }
    }

    pub fn tag(self, tag: &str) -> Route {
        Route { tag: tag.into(), ..self }
    }

    /// Says which kind its path names, and files it under that kind.
    pub fn of(self, kind: Kind) -> Route {
        Route { kind, tag: format!("{}s", kind.slug()), ..self }
    }

    pub fn query(mut self, name: &'static str, schema: Value, description: &'static str) -> Route {
        self.query.push(Parameter::new(name, schema, description));
        self
    }

    pub fn required_query(mut self, name: &'static str, description: &'static str) -> Route {
        self.query.push(Parameter { required: true, ..Parameter::new(name, text(), description) });
        self
    }

    pub fn header(mut self, name: &'static str, description: &'static str) -> Route {
        self.headers.push(Parameter::new(name, text(), description));
        self
    }

    pub fn paged(self) -> Route {
        let limit = json!({"type": "integer", "minimum": 1, "maximum": Paging::MAX_LIMIT, "default": Paging::DEFAULT_LIMIT});
        self.query("limit", limit, "The most items in a page.").query(
            "cursor",
            text(),
            "The `next_cursor` of the page before.",
        )
    }

    /// Takes what every write takes.
    pub fn write(self) -> Route {
        let route = self.query("dry_run", flag(), "Check everything and answer as usual, but store nothing.");
        match route.method {
            Method::POST => route.header(
                "Idempotency-Key",
                "For 24 hours, a repeat with this key gets the first reply and changes nothing.",
            ),
            _ => route,
        }
    }

    pub fn streaming(self) -> Route {
        Route { streams: true, ..self.header("Last-Event-ID", "Resumes a stream after this event.") }
    }

    pub fn conditional(self) -> Route {
        self.header("If-Match", "Write only if the resource still has this ETag.")
    }

    pub fn body(self, schema: Value) -> Route {
        self.body_as(Body { schema, media_type: "application/json", required: true, limit: MIB })
    }

    pub fn optional_body(self, schema: Value) -> Route {
        self.body_as(Body { schema, media_type: "application/json", required: false, limit: MIB })
    }

    pub fn body_as(self, body: Body) -> Route {
        Route { body: Some(body), ..self }
    }

    pub fn reply(
        mut self,
        status: u16,
        description: &'static str,
        schema: impl Into<Option<Value>>,
    ) -> Route {
        self.replies.push(Reply { status, description, schema: schema.into() });
        self
    }

    pub fn mount(self, router: Router<Arc<Service>>, admission: Arc<Admission>) -> Router<Arc<Service>> {
        let filter = MethodFilter::try_from(self.method.clone()).expect("routes use the standard methods");
        let (path, route) = (self.path.clone(), Arc::new(self));
        let handler = |State(service),
                       names: Result<RawPathParams, RawPathParamsRejection>,
                       request: Request| async move {
            let (started, mut waited) = (Instant::now(), false);
            let answer = async {
                let mut place = admission.admit_request()?;
                let input = Input::read(&route, &admission, service, names.ok(), request).await?;
                let streams = route.streams && input.wants_stream();
                waited = input.query.get("wait").is_some();
                if waited || streams {
                    place = admission.admit_stream()?;
                }
                let response = (route.handler)(input).await?;
                Result::<_>::Ok(if streams { place.keep_for(response) } else { response })
            };
            let response = answer.await.into_response();
            METRICS.request(&route.id, response.status().as_u16(), (!waited).then(|| started.elapsed()));
            response
        };
        router.route(&path, on(filter, handler))
    }
}

pub fn text() -> Value {
    json!({"type": "string"})
}

pub fn flag() -> Value {
    json!({"type": "boolean", "default": false})
}

pub fn json_reply(body: &impl Serialize) -> Result<Response> {
    Ok(raw_reply(serde_json::to_string(body)?))
}

pub fn raw_reply(json: String) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], json).into_response()
}

/// `raw_reply` with a status and, where there are any, an ETag and a location.
pub fn resource_reply(
    status: StatusCode,
    json: String,
    etag: Option<String>,
    location: Option<String>,
) -> Response {
    let mut response = raw_reply(json);
    *response.status_mut() = status;
    for (name, value) in [(header::ETAG, etag), (header::LOCATION, location)] {
        response.headers_mut().extend(value.and_then(|value| Some((name, value.try_into().ok()?))));
    }
    response
}

pub fn receipt_reply(receipt: Receipt) -> Response {
    let status = if receipt.created { StatusCode::CREATED } else { StatusCode::OK };
    resource_reply(status, receipt.body, receipt.etag, receipt.location)
}
