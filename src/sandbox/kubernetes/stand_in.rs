//! A real API server that answers in place of every cluster's own.

use std::path::Path;

use kube::client::Body;
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Client, Config};

use super::failure::Failure;
use crate::sandbox::http::{Reply, Request};

/// Without `accept`, the server answers in plain JSON, as the sandbox's own API does.
const FORWARDED_HEADERS: [&str; 2] = ["content-type", "user-agent"];

#[derive(Clone)]
pub struct StandIn(Client);

impl StandIn {
    /// Uses the file's current context. Nothing is sent yet.
    pub async fn from_kubeconfig(path: &Path) -> anyhow::Result<StandIn> {
        let file = Kubeconfig::read_from(path)?;
        let mut config = Config::from_custom_kubeconfig(file, &KubeConfigOptions::default()).await?;
        // A 429 may be a disruption budget's answer, which the caller must get.
        config.default_retry = false;
        Ok(StandIn(Client::try_from(config)?))
    }

    pub async fn answer(&self, request: &Request) -> Reply {
        self.forward(request).await.unwrap_or_else(|error| {
            let why = format!("the API server of --kubeconfig did not answer: {error:#}");
            Failure::new(503, "ServiceUnavailable", why).into()
        })
    }

    async fn forward(&self, request: &Request) -> anyhow::Result<Reply> {
        let mut outgoing =
            axum::http::Request::builder().method(request.method.as_str()).uri(&request.target);
        for (name, value) in
            request.headers.iter().filter(|(name, _)| FORWARDED_HEADERS.contains(&name.as_str()))
        {
            outgoing = outgoing.header(name, value);
        }
        let response = self.0.send(outgoing.body(Body::from(request.body.clone().into_bytes()))?).await?;
        let (parts, body) = response.into_parts();
        let text = String::from_utf8(body.collect_bytes().await?.into())?;
        let mut reply =
            serde_json::from_str(&text).map_or_else(|_| Reply::text("text/plain", text), Reply::ok);
        reply.status = parts.status.as_u16();
        if let Some(seconds) = parts.headers.get("retry-after") {
            reply = reply.header("retry-after", seconds.to_str()?);
        }
        Ok(reply)
    }
}
