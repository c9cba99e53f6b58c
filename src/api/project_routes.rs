//! The routes that are not about one stored resource: batches, events, tokens and look-ups.

use std::convert::Infallible;

use std::collections::BTreeMap;

use axum::{
    http::{Method, StatusCode, header},
    response::{
        IntoResponse, Response, Sse,
        sse::{self, KeepAlive},
    },
};
use futures_util::{StreamExt, stream};
use serde_json::json;

use super::{
    input::Input,
    resource_routes::item_path,
    route::{Access, Body, MIB, Route, flag, json_reply, receipt_reply, text},
    schemas::{self, list_of, page_of},
};
use crate::{
    model::{
        event::Event,
        kind::Kind,
        lookup::{AddonTemplate, Catalog, ClusterMachine, Kubeconfig, KubeconfigRequest, ProviderInfo},
        preview::{Applied, Plan},
        schema::Components,
        token::{Role, Token, TokenRequest},
    },
    service::{self, Code, Result, Summary},
};

const PROJECT: &str = "/v1/projects/{project}";
const VIEWER: Access = Access::Project(Role::Viewer);
const EDITOR: Access = Access::Project(Role::Editor);
const ADMIN: Access = Access::Project(Role::Admin);

pub fn all(components: &mut Components) -> Vec<Route> {
    [batches, history, tokens, lookups].into_iter().flat_map(|group| group(components)).collect()
}

fn batches(components: &mut Components) -> Vec<Route> {
    let batch = schemas::batch(components);
    let documents =
        || Body { schema: batch.clone(), media_type: "application/json", required: true, limit: 16 * MIB };
    vec![
        Route::new(Method::POST, format!("{PROJECT}/apply"), EDITOR, apply)
            .named("apply", "Create or replace many resources")
            .describe("Takes up to 5,000 documents in any order, as JSON or, with `Content-Type: application/yaml`, as a YAML stream. It stores all or nothing, and never deletes.")
            .tag("batches")
            .write()
            .body_as(documents())
            .reply(200, "All are stored.", components.add::<Applied>()),
        Route::new(Method::POST, format!("{PROJECT}/plan"), EDITOR, plan)
            .named("plan", "Show what an apply would do")
            .describe("Reads the clouds afresh, and writes nothing.")
            .tag("batches")
            .body_as(documents())
            .reply(200, "What would change.", components.add::<Plan>()),
        Route::new(Method::GET, format!("{PROJECT}/export"), VIEWER, export)
            .named("export", "Get every cluster and all that is in it, as documents")
            .tag("batches")
            .reply(200, "Ready for apply. Secret fields are left out, and an apply keeps them.", batch.clone()),
        Route::new(Method::GET, format!("{}/discovery", item_path(Kind::Account)), EDITOR, discover)
            .named("discover", "List the clusters that an account runs and no record manages")
            .of(Kind::Account)
            .required_query("region", "The region to look in.")
            .query("kubernetes", flag(), "Also list each cluster's namespaces and volume claims.")
            .reply(200, "Documents that adopt them and their children. Applying them only reads.", batch.clone()),
    ]
}

fn history(components: &mut Components) -> Vec<Route> {
    vec![
        Route::new(Method::GET, format!("{PROJECT}/events"), VIEWER, events)
            .named("list_events", "List or follow a project's events")
            .describe(
                "With `Accept: text/event-stream` the reply is a live stream of server-sent events, each an `Event`. \
                 It starts after `Last-Event-ID` or `cursor`, or else now. An id that is no longer kept gets 410.",
            )
            .tag("events")
            .paged()
            .query("order", json!({"type": "string", "enum": ["newest", "oldest"], "default": "newest"}), "Which come first.")
            .query("cluster", text(), "Only those of this cluster and all that is in it.")
            .query("kind", text(), "Only those about this kind.")
            .query("name", text(), "Only those about resources of this name.")
            .query("type", text(), "Only those of this type.")
            .streaming()
            .reply(200, "One page.", page_of::<Event>(components)),
    ]
}

fn tokens(components: &mut Components) -> Vec<Route> {
    let (collection, item, token) =
        (format!("{PROJECT}/tokens"), format!("{PROJECT}/tokens/{{name}}"), components.add::<Token>());
    let routes = [
        Route::new(Method::GET, &collection, ADMIN, list_tokens)
            .named("list_tokens", "List tokens")
            .paged()
            .reply(200, "One page, by name.", page_of::<Token>(components)),
        Route::new(Method::POST, &collection, ADMIN, create_token)
            .named("create_token", "Create a token")
            .write()
            .body(components.add::<TokenRequest>())
            .reply(201, "The only reply that has its secret.", token.clone()),
        Route::new(Method::GET, &item, ADMIN, get_token).named("get_token", "Get a token").reply(
            200,
            "Without its secret.",
            token,
        ),
        Route::new(Method::DELETE, &item, ADMIN, delete_token)
            .named("delete_token", "Revoke a token")
            .write()
            .reply(204, "It stops working everywhere within 5 seconds.", None),
    ];
    routes.into_iter().map(|route| route.tag("tokens")).collect()
}

fn lookups(components: &mut Components) -> Vec<Route> {
    let cluster = item_path(Kind::Cluster);
    vec![
        Route::new(Method::POST, format!("{cluster}/kubeconfig"), EDITOR, kubeconfig)
            .named("create_kubeconfig", "Fetch a kubeconfig from the cloud")
            .describe("It is short-lived where the cloud allows, and never stored.")
            .of(Kind::Cluster)
            .optional_body(components.add::<KubeconfigRequest>())
            .reply(200, "A secret.", components.add::<Kubeconfig>()),
        Route::new(Method::GET, format!("{cluster}/machines"), VIEWER, machines)
            .named("list_machines", "List a cluster's machines, from the cloud")
            .of(Kind::Cluster)
            .reply(200, "All of them.", list_of::<ClusterMachine>(components)),
        Route::new(Method::GET, format!("{cluster}/addon-catalog"), VIEWER, addon_catalog)
            .named("list_addon_templates", "List the add-ons that a cluster can install")
            .of(Kind::Cluster)
            .reply(200, "All of them.", list_of::<AddonTemplate>(components)),
        Route::new(Method::GET, format!("{}/catalog", item_path(Kind::Account)), VIEWER, catalog)
            .named("get_catalog", "Get the versions, tiers and systems on offer")
            .of(Kind::Account)
            .required_query("region", "The region to ask about.")
            .reply(200, "What the cloud offers.", components.add::<Catalog>()),
        Route::new(Method::GET, "/v1/providers", Access::AnyToken, providers)
            .named("list_providers", "List each cloud's fields, and how they change")
            .tag("overview")
            .reply(200, "All five.", list_of::<ProviderInfo>(components)),
        Route::new(Method::GET, "/v1/summary", Access::AnyToken, summary)
            .named("get_summary", "Count the resources of every project that you may see")
            .tag("overview")
            .reply(200, "The counts.", components.add::<Summary>()),
    ]
}

async fn apply(input: Input) -> Result<Response> {
    let body = input.documents().await?;
    let applied =
        input.service.apply(&input.caller, &input.key.project, &body.value, &input.write_options()?).await;
    applied.map(receipt_reply).map_err(|error| body.with_lines(error))
}

async fn plan(input: Input) -> Result<Response> {
    let body = input.documents().await?;
    let plan = input.service.plan(&input.caller, &input.key.project, &body.value).await;
    json_reply(&plan.map_err(|error| body.with_lines(error))?)
}

async fn export(input: Input) -> Result<Response> {
    json_reply(&BTreeMap::from([("resources", input.service.export(&input.key.project).await?)]))
}

async fn discover(input: Input) -> Result<Response> {
    let kubernetes = input.query["kubernetes"] == true;
    json_reply(
        &json!({"resources": input.service.discover(&input.caller, &input.key, region(&input), kubernetes).await?}),
    )
}

async fn events(input: Input) -> Result<Response> {
    let (project, query) = (&input.key.project, input.query()?);
    if !input.wants_stream() {
        return json_reply(&input.service.events(project, &query).await?);
    }
    let last_seen = input.header("last-event-id")?.map(str::parse).transpose();
    let last_seen =
        last_seen.map_err(|_| Code::Unreadable.error("Last-Event-ID must be the id of an event"))?;
    let (start, events) = input.service.follow(&input.caller, project, &query, last_seen).await?;
    // The first frame has no data, but gives a reader that is cut off before any event an id to resume from.
    let opening = stream::iter([sse::Event::default().id(start.to_string())]);
    let frames = opening
        .chain(events.map(|live| sse::Event::default().id(live.event.id.to_string()).data(&live.json)));
    Ok(Sse::new(frames.map(Ok::<_, Infallible>)).keep_alive(KeepAlive::default()).into_response())
}

async fn list_tokens(input: Input) -> Result<Response> {
    json_reply(&input.service.tokens(&input.key.project, &input.query()?).await?)
}

async fn create_token(input: Input) -> Result<Response> {
    let (request, options) = (input.typed().await?, input.write_options()?);
    Ok(secret(receipt_reply(
        input.service.create_token(&input.caller, &input.key.project, &request, &options).await?,
    )))
}

async fn get_token(input: Input) -> Result<Response> {
    json_reply(&input.service.token(&input.key.project, &input.key.name).await?)
}

async fn delete_token(input: Input) -> Result<Response> {
    input
        .service
        .delete_token(&input.caller, &input.key.project, &input.key.name, &input.write_options()?)
        .await?;
    Ok(StatusCode::NO_CONTENT.into_response())
}

async fn kubeconfig(input: Input) -> Result<Response> {
    json_reply(&input.service.kubeconfig(&input.caller, &input.key, input.typed().await?).await?).map(secret)
}

async fn machines(input: Input) -> Result<Response> {
    json_reply(&json!({"items": input.service.machines(&input.key).await?}))
}

async fn addon_catalog(input: Input) -> Result<Response> {
    json_reply(&json!({"items": input.service.addon_catalog(&input.key).await?}))
}

async fn catalog(input: Input) -> Result<Response> {
    json_reply(&input.service.catalog(&input.key, region(&input)).await?)
}

async fn providers(_: Input) -> Result<Response> {
    json_reply(&json!({"items": service::providers()}))
}

async fn summary(input: Input) -> Result<Response> {
    json_reply(&input.service.summary(&input.caller).await?)
}

fn region(input: &Input) -> &str {
    input.query["region"].as_str().unwrap_or_default()
}

fn secret(response: Response) -> Response {
    ([(header::CACHE_CONTROL, "no-store")], response).into_response()
}
