//! The web console: static files, embedded in the binary. It is a client of the public API like any other.

use axum::{Router, http::header, routing::get};

/// Nothing loads from elsewhere, nothing inline runs, and no string can be turned into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

macro_rules! assets {
    ($($name:literal),* $(,)?) => { [$((concat!("/console/", $name), include_str!(concat!("assets/", $name)))),*] };
}

pub fn router<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let pages = [
        ("/", include_str!("assets/index.html")),
        ("/console/starters.yaml", include_str!("../../examples/fleet.yaml")),
    ];
    let assets = assets![
        "api.js",
        "app.js",
        "cluster.js",
        "dialogs.js",
        "discovery.js",
        "dom.js",
        "editor.js",
        "fleet.js",
        "icon.svg",
        "review.js",
        "rollouts.js",
        "style.css",
        "widgets.js",
        "yaml.js",
    ];
    pages.into_iter().chain(assets).fold(Router::new(), |router, (path, text)| {
        let headers = [
            (header::CONTENT_TYPE, media_type(path)),
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (header::CACHE_CONTROL, "no-cache"),
        ];
        router.route(path, get((headers, text)))
    })
}

fn media_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("yaml") => "application/yaml",
        _ => "text/html; charset=utf-8",
    }
}
