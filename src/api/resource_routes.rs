//! The routes that every kind has. They are written once, and registered for each kind.

use axum::{
    http::{Method, StatusCode},
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};

use super::{
    input::Input,
    route::{Access, Body, MIB, Route, flag, json_reply, raw_reply, receipt_reply, resource_reply, text},
    schemas::{self, KindSchemas},
};
use crate::{
    model::{
        event::Revision,
        formats::Duration,
        kind::{Key, Kind},
        preview::ReconcileRequest,
        schema::Components,
        spec::Provider,
        status::Phase,
        token::Role,
    },
    service::{Code, Edit, Mode, Result},
};

const LONGEST_WAIT: Duration = Duration(std::time::Duration::from_secs(3600));

pub fn all(components: &mut Components) -> Vec<Route> {
    let mut routes = Vec::new();
    for &kind in Kind::ALL {
        let schemas = KindSchemas::add(kind, components);
        let of_kind = [lists(kind, &schemas), documents(kind, &schemas), history(kind, &schemas, components)];
        routes.extend(of_kind.into_iter().flatten().map(|route| route.of(kind)));
    }
    routes
}

/// The path of one resource of `kind`, with its parameters in braces.
pub fn item_path(kind: Kind) -> String {
    // What other paths run through has the same parameter there and here.
    let is_parent = matches!(kind, Kind::Project | Kind::Cluster | Kind::Namespace);
    format!("{}/{{{}}}", collection_path(kind), if is_parent { kind.slug() } else { "name" })
}

fn collection_path(kind: Kind) -> String {
    Key { cluster: "{cluster}".into(), namespace: "{namespace}".into(), ..Key::new(kind, "{project}", "") }
        .collection_path()
}

fn identifier(kind: Kind) -> String {
    kind.slug().replace('-', "_")
}

fn lists(kind: Kind, schemas: &KindSchemas) -> Vec<Route> {
    let (id, noun, viewer) = (identifier(kind), kind.noun(), Access::Project(Role::Viewer));
    let access = if kind == Kind::Project { Access::AnyToken } else { viewer };
    let mut routes = vec![
        Route::new(Method::GET, collection_path(kind), access, list)
            .named(format!("list_{id}s"), format!("List {noun}s")),
    ];
    if kind == Kind::Cluster {
        let everywhere = Route::new(Method::GET, "/v1/clusters", Access::AnyToken, list);
        routes.push(
            everywhere.named("list_all_clusters", "List the clusters of every project that you may see"),
        );
    } else if kind.in_cluster() {
        let in_project =
            Route::new(Method::GET, format!("/v1/projects/{{project}}/{}s", kind.slug()), viewer, list);
        let in_project = in_project.query(
            "cluster",
            json!({"type": "string", "format": "name"}),
            "Only those in this cluster.",
        );
        routes.push(
            in_project.named(format!("list_project_{id}s"), format!("List the {noun}s of all clusters")),
        );
    }
    routes
        .into_iter()
        .map(|route| filtered(route.paged(), kind).reply(200, "One page, by name.", schemas.list.clone()))
        .collect()
}

fn filtered(mut route: Route, kind: Kind) -> Route {
    route = route
        .query(
            "labels",
            text(),
            "A Kubernetes label selector, such as `env=prod,team in (shop,search),!legacy`.",
        )
        .query("name_prefix", text(), "Only those whose name starts so.");
    if !matches!(kind, Kind::Project | Kind::Rollout) {
        route = route.query(
            "provider",
            json!({"type": "string", "enum": Provider::ALL}),
            "Only those on this cloud.",
        );
    }
    if !matches!(kind, Kind::Project | Kind::Account) {
        route =
            route.query("phase", json!({"type": "string", "enum": Phase::ALL}), "Only those in this phase.");
    }
    if kind == Kind::Cluster {
        route = route.query("account", text(), "Only those of this account.").query(
            "region",
            text(),
            "Only those in this region.",
        );
    }
    route
}

fn documents(kind: Kind, schemas: &KindSchemas) -> Vec<Route> {
    let (id, noun, item) = (identifier(kind), kind.noun(), item_path(kind));
    let writer = Access::Project(if matches!(kind, Kind::Project | Kind::Account) {
        Role::Admin
    } else {
        Role::Editor
    });
    let founder = if kind == Kind::Project { Access::InstanceAdmin } else { writer };
    let resource = || schemas.resource.clone();
    let patch = Body {
        schema: schemas.patch.clone(),
        media_type: "application/merge-patch+json",
        required: true,
        limit: MIB,
    };
    vec![
        Route::new(Method::POST, collection_path(kind), founder, |input| save(input, Mode::Create))
            .named(format!("create_{id}"), format!("Create one {noun}"))
            .write()
            .body(schemas.document.clone())
            .reply(201, "It is stored, and the workers take it from here.", resource()),
        Route::new(Method::GET, &item, Access::Project(Role::Viewer), get)
            .named(format!("get_{id}"), format!("Get one {noun}"))
            .query("wait", json!({"type": "string", "format": "time-span", "examples": ["30s"]}), WAIT)
            .reply(200, "The resource, with its ETag.", resource()),
        Route::new(Method::PUT, &item, writer, |input| save(input, Mode::Put))
            .named(format!("put_{id}"), format!("Create or replace one {noun}"))
            .describe("Secret fields, `cloud_id`, `policy.management` and `policy.on_delete` are kept if they are omitted.")
            .write()
            .conditional()
            .body(schemas.document.clone())
            .reply(200, "It is replaced. A write that changes nothing keeps its generation.", resource())
            .reply(201, "It is created.", resource()),
        Route::new(Method::PATCH, &item, writer, |input| save(input, Mode::Patch))
            .named(format!("patch_{id}"), format!("Change part of one {noun}"))
            .describe("A JSON merge patch (RFC 7396): objects merge, lists are replaced, and null removes.")
            .write()
            .conditional()
            .body_as(patch)
            .reply(200, "The resource after the patch.", resource()),
        Route::new(Method::DELETE, &item, founder, delete)
            .named(format!("delete_{id}"), format!("Delete one {noun}"))
            .describe("`policy.on_delete` says what becomes of the cloud's object. The record stays until that is confirmed.")
            .write()
            .conditional()
            .query("cascade", flag(), "Also delete what a cluster or namespace holds, managed or not.")
            .reply(202, "The cloud has work to do. The resource answers 404 once that is done.", resource())
            .reply(204, "It is gone.", None),
    ]
}

const WAIT: &str = "Answer as soon as `status.reconciling` is false, or after this long: an hour at most.";

fn history(kind: Kind, schemas: &KindSchemas, components: &mut Components) -> Vec<Route> {
    let (id, noun, item) = (identifier(kind), kind.noun(), item_path(kind));
    let mut routes = vec![
        Route::new(Method::GET, format!("{item}/revisions"), Access::Project(Role::Viewer), revisions)
            .named(format!("list_{id}_revisions"), format!("List the last 50 revisions of one {noun}"))
            .paged()
            .reply(200, "One page, newest first.", schemas::page_of::<Revision>(components)),
    ];
    if kind.is_reconciled() {
        routes.push(
            Route::new(Method::POST, format!("{item}/reconcile"), Access::Project(Role::Editor), reconcile)
                .named(format!("reconcile_{id}"), format!("Look at one {noun} now, and retry what failed"))
                .write()
                .conditional()
                .optional_body(components.add::<ReconcileRequest>())
                .reply(202, "The workers are on it.", schemas.resource.clone()),
        );
    }
    routes
}

async fn list(input: Input) -> Result<Response> {
    Ok(raw_reply(input.service.list(&input.caller, &input.key, &input.query()?).await?))
}

async fn get(input: Input) -> Result<Response> {
    let wait: Option<Duration> = serde_json::from_value(input.query["wait"].clone())?;
    if wait > Some(LONGEST_WAIT) {
        return Err(Code::Unreadable.error(format!("in the query, wait: must be at most {LONGEST_WAIT}")));
    }
    let shown = input.service.get(&input.key, wait.map(|wait| wait.0)).await?;
    Ok(resource_reply(StatusCode::OK, shown.json(), Some(shown.etag()), None))
}

async fn save(input: Input, mode: Mode) -> Result<Response> {
    let mut body = input.document().await?;
    let edit = Edit::new(input.key.clone(), mode, Value::take(&mut body.value));
    let saved = input.service.save(&input.caller, &edit, &input.write_options()?).await;
    saved.map(receipt_reply).map_err(|error| body.with_lines(error))
}

async fn delete(input: Input) -> Result<Response> {
    let cascade = input.query["cascade"] == true;
    Ok(match input.service.delete(&input.caller, &input.key, cascade, &input.write_options()?).await? {
        Some(shown) => resource_reply(StatusCode::ACCEPTED, shown.json(), Some(shown.etag()), None),
        None => StatusCode::NO_CONTENT.into_response(),
    })
}

async fn revisions(input: Input) -> Result<Response> {
    json_reply(&input.service.revisions(&input.key, &input.query()?).await?)
}

async fn reconcile(input: Input) -> Result<Response> {
    let reply = input
        .service
        .reconcile(&input.caller, &input.key, input.typed().await?, &input.write_options()?)
        .await?;
    Ok(resource_reply(StatusCode::ACCEPTED, reply.body, reply.etag, None))
}
