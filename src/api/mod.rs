//! The HTTP API. Each [`route::Route`] gives a handler, its access rule and its OpenAPI entry at once.

mod admission;
mod body;
mod input;
mod metrics;
mod openapi;
mod problem;
mod project_routes;
mod query;
mod resource_routes;
mod route;
mod schemas;

use std::{sync::Arc, time::Instant};

use axum::{
    Router,
    body::Bytes,
    extract::{Request, State},
    http::{HeaderValue, Method, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::get,
};
use tower::ServiceBuilder;
use tower_http::catch_panic::CatchPanicLayer;
use tracing::Instrument;
use utoipa_swagger_ui::{Config, SwaggerUi};

use self::{admission::Admission, route::Route};
pub use self::{admission::Limits, problem::Problem};
use crate::{
    console,
    model::schema::Components,
    service::{Code, Result, Service},
};

/// The routes, and the OpenAPI document that describes them.
fn routes() -> (Vec<Route>, String) {
    let mut components = Components::default();
    let mut routes = resource_routes::all(&mut components);
    routes.extend(project_routes::all(&mut components));
    let document = format!("{:#}\n", openapi::document(&routes, components));
    (routes, document)
}

/// The OpenAPI document, as it is served and committed.
pub fn openapi() -> String {
    routes().1
}

/// The whole API.
pub fn router(service: Service, limits: Limits) -> Router {
    let admission = Admission::new(limits);
    let (routes, document) = routes();
    let document = Bytes::from(document);
    let docs = SwaggerUi::new("/docs").config(Config::new(["/openapi.json"]).validator_url("none"));
    let router =
        routes.into_iter().fold(Router::new(), |router, route| route.mount(router, admission.clone()));
    let router = router
        .route("/openapi.json", get(|| async { ([(header::CONTENT_TYPE, "application/json")], document) }))
        .merge(console::router())
        .merge(docs);
    finish(router, service)
}

/// All that a worker serves.
pub fn health_router(service: Service) -> Router {
    finish(Router::new(), service)
}

fn finish(router: Router<Arc<Service>>, service: Service) -> Router {
    let layers = ServiceBuilder::new()
        .layer(middleware::from_fn(trace))
        .layer(CatchPanicLayer::custom(|_| Code::Internal.error("an internal error").into_response()));
    router
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(ready))
        .route("/metrics", metrics::route())
        .fallback(async || Code::NotFound.error("there is no such route; /docs lists them all"))
        .method_not_allowed_fallback(async || {
            Code::MethodNotAllowed.error("this route does not take that method")
        })
        .layer(layers)
        .with_state(Arc::new(service))
}

async fn ready(State(service): State<Arc<Service>>) -> Result<&'static str> {
    service.check_ready().await.map(|()| "ok\n")
}

/// Gives each request an id, in its reply and on its log lines. Reads that succeed are logged at debug level.
async fn trace(request: Request, next: Next) -> Response {
    const REQUEST_ID: &str = "x-request-id";
    let is_fit =
        |id: &&HeaderValue| (1..=64).contains(&id.len()) && id.as_bytes().iter().all(u8::is_ascii_graphic);
    let given = request.headers().get(REQUEST_ID).filter(is_fit).cloned();
    let id = given.unwrap_or_else(|| {
        HeaderValue::from_str(&format!("{:016x}", rand::random::<u64>())).expect("hex digits")
    });
    let span = tracing::info_span!("request", request_id = id.to_str().unwrap_or_default());
    let (method, uri, started) = (request.method().clone(), request.uri().clone(), Instant::now());

    let mut response = next.run(request).instrument(span.clone()).await;
    let (path, status, elapsed) = (uri.path(), response.status().as_u16(), started.elapsed());
    if method == Method::GET && status < 400 {
        tracing::debug!(parent: &span, %method, path, status, ?elapsed);
    } else {
        tracing::info!(parent: &span, %method, path, status, ?elapsed);
    }
    response.headers_mut().insert(REQUEST_ID, id);
    response
}
