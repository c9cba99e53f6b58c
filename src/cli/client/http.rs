//! The client's way to the API.

use std::{fmt, path::PathBuf, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use reqwest::{Certificate, Method, RequestBuilder, Response};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::OnceCell;

use super::output::Format;
use crate::{
    api::Problem,
    cli::local::{self, DevConnection},
    model::{
        document::{Page, Resource},
        formats,
        kind::{Key, Kind},
    },
};

const DEFAULT_URL: &str = "http://127.0.0.1:7070";

#[derive(Args)]
pub struct Connection {
    /// Where the private database and generated secrets are kept, and where clients find `dev`
    #[arg(long, global = true, env = "FLEETWRIGHT_DATA_DIR", value_name = "DIR", display_order = 100)]
    pub data_dir: Option<PathBuf>,
    /// The service. Defaults to a running `fleetwright dev`, or else http://127.0.0.1:7070
    #[arg(long, global = true, env = "FLEETWRIGHT_URL", help_heading = "Client options")]
    url: Option<String>,
    /// Your token
    #[arg(
        long,
        global = true,
        env = "FLEETWRIGHT_TOKEN",
        hide_env_values = true,
        help_heading = "Client options"
    )]
    token: Option<String>,
    /// The project. Needed only if the token has several
    #[arg(long, short, global = true, env = "FLEETWRIGHT_PROJECT", value_parser = name, help_heading = "Client options")]
    project: Option<String>,
    /// Trust only this CA certificate (PEM)
    #[arg(
        long,
        global = true,
        env = "FLEETWRIGHT_CA_CERT",
        value_name = "FILE",
        help_heading = "Client options"
    )]
    ca_cert: Option<PathBuf>,
    /// Tables for people, JSON or YAML for scripts
    #[arg(
        long,
        short,
        global = true,
        env = "FLEETWRIGHT_OUTPUT",
        default_value = "table",
        help_heading = "Client options"
    )]
    output: Format,
}

/// Names go into paths, so only well-formed ones get that far.
pub fn name(text: &str) -> Result<String, &'static str> {
    formats::name(text).map(|()| text.into())
}

pub struct Client {
    http: reqwest::Client,
    url: String,
    token: String,
    project: OnceCell<String>,
    pub format: Format,
}

/// The service said no.
#[derive(Debug)]
pub struct Refusal(pub Problem);

impl std::error::Error for Refusal {}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.detail.replace("cascade=true", "--cascade"))?;
        // The detail has a single error's words already.
        let mut several = self.0.errors.iter().filter(|_| self.0.errors.len() > 1);
        several.try_for_each(|error| write!(f, "\n  {}: {}", error.pointer, error.message))
    }
}

/// The status of the reply that made `error`, if it was one.
pub fn status_of(error: &anyhow::Error) -> Option<u16> {
    error.downcast_ref::<Refusal>().map(|refusal| refusal.0.status)
}

/// Its stable code.
pub fn code_of(error: &anyhow::Error) -> Option<&str> {
    error.downcast_ref::<Refusal>().map(|refusal| refusal.0.code.as_str())
}

/// Whether asking again may help: the service is restarting, or shedding load.
pub fn is_passing(error: &anyhow::Error) -> bool {
    status_of(error).is_none_or(|status| status == 429 || status >= 500)
}

impl Client {
    pub fn new(connection: Connection) -> Result<Client> {
        // `dev`'s token goes to `dev` alone.
        let is_meant = |dev: &DevConnection| {
            connection.url.as_ref().is_none_or(|url| url.trim_end_matches('/') == dev.url)
        };
        let dev = DevConnection::find(&local::data_dir(connection.data_dir)).filter(is_meant);
        let url = connection.url.or(dev.as_ref().map(|dev| dev.url.clone())).unwrap_or(DEFAULT_URL.into());
        ensure!(
            url.starts_with("http://") || url.starts_with("https://"),
            "--url must start with http:// or https://"
        );
        let project = connection
            .project
            .or(dev.as_ref().filter(|_| connection.token.is_none()).map(|dev| dev.project.clone()));
        let token = connection.token.or(dev.map(|dev| dev.token));
        let token = token.context(
            "there is no token; pass --token or set FLEETWRIGHT_TOKEN, or start `fleetwright dev`",
        )?;

        let mut builder = reqwest::Client::builder()
            .connect_timeout(Duration::from_secs(10))
            .redirect(reqwest::redirect::Policy::none());
        if let Some(path) = &connection.ca_cert {
            let pem = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
            builder = builder.tls_certs_only(Certificate::from_pem_bundle(&pem)?);
        } else if url.starts_with("http://") {
            // Loading the system's certificates takes longer than all the rest of a command.
            builder = builder.tls_certs_only([]);
        }
        let url = url.trim_end_matches('/').into();
        Ok(Client {
            http: builder.build()?,
            url,
            token: token.trim().into(),
            project: OnceCell::new_with(project),
            format: connection.output,
        })
    }

    /// The project given, or else the only one that the token sees.
    pub async fn project(&self) -> Result<&str> {
        let only = async || {
            let page: Page<Value> = self.json(self.request(Method::GET, "/v1/projects?limit=10")).await?;
            match page.items.iter().filter_map(|project| project["name"].as_str()).collect::<Vec<_>>()[..] {
                [name] => Ok(name.to_owned()),
                [] => bail!("there is no project yet; apply a document of kind Project"),
                ref several => bail!("choose a project with --project: {}", several.join(", ")),
            }
        };
        self.project.get_or_try_init(only).await.map(String::as_str)
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.url)).bearer_auth(&self.token)
    }

    /// A request to a path within the project.
    pub async fn in_project(&self, method: Method, path: &str) -> Result<RequestBuilder> {
        Ok(self.request(method, &format!("/v1/projects/{}/{path}", self.project().await?)))
    }

    pub async fn send(&self, request: RequestBuilder) -> Result<Response> {
        let unreachable = |error: reqwest::Error| {
            anyhow::anyhow!("cannot reach {}: {}", self.url, anyhow::Error::from(error).root_cause())
        };
        let response = request.send().await.map_err(unreachable)?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let problem = response
            .json()
            .await
            .with_context(|| format!("{} answered {status}; is that Fleetwright?", self.url))?;
        Err(Refusal(problem).into())
    }

    pub async fn json<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        self.send(request).await?.json().await.context("cannot read the service's reply")
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.json(self.request(Method::GET, path)).await
    }

    /// The resources of a kind that match `query`, in all of the project's clusters.
    pub async fn resources(&self, kind: Kind, query: &[(&str, Option<&str>)]) -> Result<Vec<Resource>> {
        let path = match kind {
            Kind::Project => Key::project("").collection_path(),
            _ => format!("/v1/projects/{}/{}s", self.project().await?, kind.slug()),
        };
        self.list(&path, query).await
    }

    /// What lives in a resource, or depends on it.
    pub async fn children(&self, parent: &Key) -> Result<Vec<Resource>> {
        let cluster = parent.cluster_key().name;
        let (kinds, filter): (Vec<Kind>, _) = match parent.kind {
            Kind::Project => return self.list(&format!("{}/accounts", parent.path()), &[]).await,
            Kind::Account => (vec![Kind::Cluster], ("account", Some(parent.name.as_str()))),
            Kind::Cluster | Kind::NodePool | Kind::Namespace => {
                (Kind::children().collect(), ("cluster", Some(cluster.as_str())))
            }
            _ => return Ok(Vec::new()),
        };
        let mut found = Vec::new();
        for kind in kinds {
            found.extend(self.resources(kind, &[filter]).await?);
        }
        found.retain(|child| match parent.kind {
            Kind::NodePool => child.stored.document.spec["pool"] == parent.name,
            Kind::Namespace => child.stored.document.namespace == parent.name,
            _ => true,
        });
        Ok(found)
    }

    /// Every page of a list.
    pub async fn list<T: DeserializeOwned>(
        &self,
        path: &str,
        query: &[(&str, Option<&str>)],
    ) -> Result<Vec<T>> {
        let (mut items, mut cursor) = (Vec::new(), None::<String>);
        loop {
            let request = self
                .request(Method::GET, path)
                .query(query)
                .query(&[("limit", Some("500")), ("cursor", cursor.as_deref())]);
            let page: Page<T> = self.json(request).await?;
            items.extend(page.items);
            cursor = page.next_cursor;
            if cursor.is_none() {
                return Ok(items);
            }
        }
    }
}
