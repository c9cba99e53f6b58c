//! `events`.

use std::time::Duration;

use anyhow::Result;
use clap::Args;
use reqwest::{Method, RequestBuilder, Response, header::ACCEPT};

use super::{
    http::{Client, is_passing},
    output::{self, Format, age, inert},
    targets,
};
use crate::{
    cli::Exit,
    model::{
        document::Page,
        event::Event,
        kind::{Key, Kind},
    },
};

#[derive(Args)]
pub struct Events {
    /// Only those about this kind
    #[arg(value_parser = targets::kind)]
    kind: Option<Kind>,
    /// Only those about resources of this name
    name: Option<String>,
    /// Only those of this cluster and all that is in it
    #[arg(long, short)]
    cluster: Option<String>,
    /// Only those of this type, such as `failure` or `cloud_write`
    #[arg(long)]
    r#type: Option<String>,
    /// How many of the latest to show
    #[arg(long, default_value_t = 50, value_parser = clap::value_parser!(u16).range(1..=500))]
    limit: u16,
    /// Go on showing new ones. JSON comes one event to a line
    #[arg(long, short, alias = "watch", short_alias = 'w')]
    follow: bool,
}

impl Events {
    pub async fn run(self, client: &Client) -> Result<Exit> {
        let mut latest = client
            .json::<Page<Event>>(self.request(client).await?.query(&[("limit", self.limit)]))
            .await?
            .items;
        latest.reverse();
        if !self.follow {
            client.format.print(&serde_json::json!({"items": latest}), || table(&latest))?;
            return Ok(Exit::Done);
        }
        latest.iter().try_for_each(|event| print_live(client.format, event))?;
        let mut last_id = latest.last().map(|event| event.id.to_string());
        loop {
            let mut request = self.request(client).await?.header(ACCEPT, "text/event-stream");
            if let Some(id) = &last_id {
                request = request.header("last-event-id", id);
            }
            match client.send(request).await {
                Ok(response) => read_stream(response, client.format, &mut last_id).await?,
                Err(error) if is_passing(&error) => eprintln!("{error:#}; trying again"),
                Err(error) => return Err(error),
            }
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }

    async fn request(&self, client: &Client) -> Result<RequestBuilder> {
        let (name, cluster) =
            match self.name.as_deref().and_then(|path| path.split_once('/').zip(path.rsplit_once('/'))) {
                Some(((cluster, _), (_, name))) => (Some(name), Some(cluster)),
                None => (self.name.as_deref(), self.cluster.as_deref()),
            };
        let query = [
            ("kind", self.kind.map(Kind::as_str)),
            ("name", name),
            ("cluster", cluster),
            ("type", self.r#type.as_deref()),
        ];
        Ok(client.in_project(Method::GET, "events").await?.query(&query))
    }
}

/// Prints events until the stream breaks off. The id moves on only when a whole frame has come.
async fn read_stream(mut response: Response, format: Format, last_id: &mut Option<String>) -> Result<()> {
    let mut pending = Vec::new();
    while let Ok(Some(chunk)) = response.chunk().await {
        pending.extend_from_slice(&chunk);
        while let Some(end) = pending.windows(2).position(|pair| pair == b"\n\n") {
            let frame: Vec<u8> = pending.drain(..end + 2).collect();
            for (field, value) in str::from_utf8(&frame)?.lines().filter_map(|line| line.split_once(": ")) {
                match field {
                    "id" => *last_id = Some(value.into()),
                    "data" => print_live(format, &serde_json::from_str(value)?)?,
                    _ => {}
                }
            }
        }
    }
    Ok(())
}

fn print_live(format: Format, event: &Event) -> Result<()> {
    output::print(&match format {
        Format::Table => format!("{}  {}\n", event.time.strftime("%FT%TZ"), cells(event).join("  ")),
        Format::Json => format!("{}\n", serde_json::to_string(event)?),
        Format::Yaml => format!("---\n{}", output::yaml(&serde_json::to_value(event)?)?),
    })
}

pub fn table(events: &[Event]) -> String {
    output::table(
        "AGE TYPE RESOURCE ACTOR MESSAGE",
        events.iter().map(|event| [vec![age(event.time)], cells(event)].concat()),
    )
}

fn cells(event: &Event) -> Vec<String> {
    let kind = event.kind.parse().map_or_else(|_| event.kind.to_lowercase(), |kind: Kind| kind.slug().into());
    let names = [Some(&kind), event.cluster.as_ref(), event.namespace.as_ref(), Some(&event.name)];
    let request = event.request_id.as_ref().map(|id| format!(" (request {id})")).unwrap_or_default();
    let resource = names.into_iter().flatten().map(String::as_str).collect::<Vec<_>>().join("/");
    vec![event.r#type.clone(), resource, event.actor.clone(), inert(&format!("{}{request}", event.message))]
}

/// Only the last event says what a delete has left in the cloud. That is all after its first semicolon.
pub async fn tell_what_is_left(client: &Client, key: &Key) {
    let Key { project, kind, name, .. } = key;
    let cluster = key.cluster_key().name;
    let path =
        format!("/v1/projects/{project}/events?type=deleted&cluster={cluster}&kind={kind}&name={name}");
    let events = client.get::<Page<Event>>(&path).await.map(|page| page.items).unwrap_or_default();
    let last = events.iter().find(|event| event.namespace.as_deref().unwrap_or_default() == key.namespace);
    if let Some((_, left)) = last.and_then(|event| event.message.split_once("; ")) {
        eprintln!("{}: {}", output::label(key), inert(left));
    }
}
