//! Unpacks a request: who is calling, what the path names, the query, and the body.

use std::sync::Arc;

use axum::{
    body::Bytes,
    extract::{RawPathParams, Request},
    http::{HeaderMap, Method, header},
};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tokio::sync::OwnedSemaphorePermit;
use utoipa::ToSchema;

use super::{
    admission::Admission,
    body::{check_media_type, media_type, receive},
    query,
    route::{Access, Route},
};
use crate::{
    model::{
        document,
        errors::FieldErrors,
        formats, json,
        kind::{Key, Kind},
        schema::shape_of,
        token::Role,
        yaml::{self, Node},
    },
    service::{Caller, Code, Error, Idempotency, Result, Service, WriteOptions},
};

pub struct Input {
    pub service: Arc<Service>,
    pub caller: Caller,
    /// What the path names. The parts that it does not give are empty.
    pub key: Key,
    /// The members have the types that the route declares.
    pub query: Value,
    pub headers: HeaderMap,
    path: String,
    body: Bytes,
    _body_share: OwnedSemaphorePermit,
}

/// What a body held, and for YAML the trees that know its lines.
pub struct Parsed<T> {
    pub value: T,
    trees: Vec<Node>,
}

impl Input {
    /// Access is settled before anything else of the request is looked at.
    pub async fn read(
        route: &Route,
        admission: &Admission,
        service: Arc<Service>,
        names: Option<RawPathParams>,
        request: Request,
    ) -> Result<Input> {
        let (parts, body) = request.into_parts();
        let caller = service.authenticate(bearer(&parts.headers)?).await?;
        let names = names.ok_or_else(|| Code::NotFound.error("the path is not valid UTF-8"))?;
        let key = key(route.kind, &names);
        if !key.project.is_empty() {
            caller.require(
                &key.project,
                if let Access::Project(role) = route.access { role } else { Role::Viewer },
            )?;
        }
        if matches!(route.access, Access::InstanceAdmin) {
            caller.require_instance_admin()?;
        }
        if let Some(rule) = names.iter().find_map(|(_, name)| formats::name(name).err()) {
            let names_new_resource = parts.method == Method::PUT && formats::name(&key.name).is_err();
            return Err(if names_new_resource {
                Error::field("/name", rule)
            } else {
                Code::NotFound.error(format!("a name {rule}"))
            });
        }
        let query = query::read(route, parts.uri.query().unwrap_or_default())?;
        let mut share = admission.admit_bytes(0)?;
        let body = match &route.body {
            Some(wanted) => receive(body, wanted.limit, admission, &mut share).await?,
            None => Bytes::new(),
        };
        route.body.iter().try_for_each(|wanted| check_media_type(wanted, &parts.headers, &body))?;
        let (path, headers) = (parts.uri.path().into(), parts.headers);
        Ok(Input { service, caller, key, query, path, headers, body, _body_share: share })
    }

    pub fn query<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(T::deserialize(&self.query)?)
    }

    pub fn header(&self, name: &str) -> Result<Option<&str>> {
        let unreadable = |_| Code::Unreadable.error(format!("the {name} header must be ASCII"));
        self.headers.get(name).map(|value| value.to_str().map_err(unreadable)).transpose()
    }

    pub fn wants_stream(&self) -> bool {
        self.header("accept").is_ok_and(|accept| accept.unwrap_or_default().contains("text/event-stream"))
    }

    pub fn write_options(&self) -> Result<WriteOptions> {
        let dry_run = self.query["dry_run"] == true;
        let key = self.header("idempotency-key")?.filter(|_| !dry_run);
        if key.is_some_and(|key| !(1..=255).contains(&key.len())) {
            return Err(Code::Unreadable.error("an Idempotency-Key must have 1 to 255 characters"));
        }
        let idempotency = key.map(|key| Idempotency::new(&self.caller, &self.path, key, &self.body));
        Ok(WriteOptions { dry_run, if_match: self.header("if-match")?.map(Into::into), idempotency })
    }

    /// A small request of a fixed shape. No body at all is the same as `{}`.
    pub async fn typed<T: ToSchema + DeserializeOwned>(&self) -> Result<T> {
        let (shape, mut errors) = (shape_of::<T>(), FieldErrors::default());
        let mut body = match self.body.is_empty() {
            true => Parsed { value: Value::Object(Map::new()), trees: Vec::new() },
            false => self.single(|tree| shape.read_yaml(tree)).await?,
        };
        shape.clean(&mut body.value, "", &mut errors);
        if errors.is_empty() {
            Ok(serde_json::from_value(body.value)?)
        } else {
            Err(body.with_lines(errors.into()))
        }
    }

    /// One document of the path's kind.
    pub async fn document(&self) -> Result<Parsed<Value>> {
        self.single(|tree| document::from_yaml(tree, Some(self.key.kind))).await
    }

    /// Many documents: `{"resources": [...]}`, or a YAML stream.
    pub async fn documents(&self) -> Result<Parsed<Vec<Value>>> {
        if self.is_yaml() {
            let trees: Vec<Node> = document::documents_in(&self.yaml().await?).into_iter().cloned().collect();
            return Ok(Parsed {
                value: trees.iter().map(|tree| document::from_yaml(tree, None)).collect(),
                trees,
            });
        }
        let mut members = if let Value::Object(members) = self.json()? { members } else { Map::new() };
        match (members.remove("resources"), members.keys().next()) {
            (Some(Value::Array(value)), None) => Ok(Parsed { value, trees: Vec::new() }),
            (Some(Value::Array(_)), Some(other)) => {
                Err(Error::field(&format!("/{}", json::escape(other)), "unknown field"))
            }
            _ => {
                Err(Error::field("/resources", r#"must be a list of documents, as in {"resources": [...]}"#))
            }
        }
    }

    async fn single(&self, convert: impl Fn(&Node) -> Value) -> Result<Parsed<Value>> {
        if !self.is_yaml() {
            return Ok(Parsed { value: self.json()?, trees: Vec::new() });
        }
        match self.yaml().await? {
            trees if trees.len() == 1 => Ok(Parsed { value: convert(&trees[0]), trees }),
            trees => Err(Code::Unreadable.error(format!(
                "the body has {} documents, and this route takes one; apply takes many",
                trees.len()
            ))),
        }
    }

    fn is_yaml(&self) -> bool {
        media_type(&self.headers).ends_with("yaml")
    }

    fn json(&self) -> Result<Value> {
        json::parse(text(&self.body)?)
            .map_err(|error| Code::Unreadable.error(format!("the body is not valid JSON: {error}")))
    }

    async fn yaml(&self) -> Result<Vec<Node>> {
        let body = self.body.clone();
        let parse = move || {
            yaml::parse(text(&body)?)
                .map_err(|error| Code::Unreadable.error(format!("the body is not valid YAML: {error}")))
        };
        tokio::task::spawn_blocking(parse)
            .await
            .map_err(|_| Code::Internal.error("reading the YAML failed"))?
    }
}

impl<T> Parsed<T> {
    /// Gives each bad field its line, if the body was YAML.
    pub fn with_lines(&self, mut error: Error) -> Error {
        for field in &mut error.errors {
            let (index, pointer) = field.in_document();
            field.line = self.trees.get(index).map(|tree| tree.line_of(pointer));
        }
        error
    }
}

fn text(body: &[u8]) -> Result<&str> {
    str::from_utf8(body)
        .map_err(|error| Code::Unreadable.error(format!("the body must be UTF-8 text: {error}")))
}

fn bearer(headers: &HeaderMap) -> Result<&str> {
    let credentials =
        headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let token = credentials
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| token.trim());
    token.ok_or_else(|| Code::Unauthenticated.error("send a token, as in `Authorization: Bearer TOKEN`"))
}

fn key(kind: Kind, names: &RawPathParams) -> Key {
    let name =
        |wanted: &str| names.iter().find(|(name, _)| *name == wanted).map(|(_, value)| value.to_owned());
    Key {
        kind,
        project: name("project").unwrap_or_default(),
        cluster: name("cluster").filter(|_| kind.in_cluster()).unwrap_or_default(),
        namespace: name("namespace").filter(|_| kind.in_namespace()).unwrap_or_default(),
        name: name("name").or_else(|| name(kind.slug())).unwrap_or_default(),
    }
}
