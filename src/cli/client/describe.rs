//! `describe`.

use std::fmt::Write;

use anyhow::Result;
use clap::Args;
use console::style;
use reqwest::Method;
use serde_json::{Value, json};

use super::{
    events,
    get::tables,
    http::Client,
    output::{self, age, cell, coloured, inert, label, table},
    targets::Targets,
};
use crate::{
    cli::Exit,
    model::{
        document::{Page, Resource},
        event::Event,
        kind::{Key, Kind},
    },
};

#[derive(Args)]
pub struct Describe {
    #[command(flatten)]
    targets: Targets,
}

impl Describe {
    pub async fn run(self, client: &Client) -> Result<Exit> {
        let (mut data, mut pages) = (Vec::new(), Vec::new());
        for resource in self.targets.resources(client).await? {
            let key = resource.stored.key();
            let (children, events) = (client.children(&key).await?, recent_events(client, &key).await?);
            pages.push(description(&resource, &children, &events)?);
            data.push(json!({"resource": resource, "children": children, "events": events}));
        }
        let data = if let [only] = &data[..] { only.clone() } else { json!({"items": data}) };
        client.format.print(&data, || pages.join("\n"))?;
        Ok(Exit::Done)
    }
}

async fn recent_events(client: &Client, key: &Key) -> Result<Vec<Event>> {
    let cluster = key.kind.is_reconciled().then(|| key.cluster_key().name);
    let itself = !matches!(key.kind, Kind::Cluster | Kind::Project);
    let query = [
        ("cluster", cluster.as_deref()),
        ("kind", itself.then_some(key.kind.as_str())),
        ("name", itself.then_some(key.name.as_str())),
    ];
    let request =
        client.request(Method::GET, &format!("/v1/projects/{}/events?limit=15", key.project)).query(&query);
    Ok(client.json::<Page<Event>>(request).await?.items.into_iter().rev().collect())
}

fn description(resource: &Resource, children: &[Resource], events: &[Event]) -> Result<String> {
    let (stored, report) = (&resource.stored, &resource.status.report);
    let mut page = format!("{}\n", style(label(&stored.key())).bold());
    for (name, fact) in facts(resource) {
        writeln!(page, "  {:12}{fact}", format!("{name}:"))?;
    }
    let drift = report
        .drift
        .iter()
        .map(|drift| vec![inert(&drift.path), cell(&drift.desired), cell(&drift.observed)]);
    let sections = [
        ("Drift", (!report.drift.is_empty()).then(|| table("FIELD DESIRED OBSERVED", drift))),
        ("Spec", Some(output::yaml(&stored.document.spec)?)),
        ("Observed", report.observed.as_ref().map(|observed| output::yaml(&json!(observed))).transpose()?),
        ("Children", (!children.is_empty()).then(|| tables(children))),
        ("Events", (!events.is_empty()).then(|| events::table(events))),
    ];
    for (title, body) in sections.into_iter().filter_map(|(title, body)| Some((title, body?))) {
        writeln!(page, "\n{}", style(title).bold())?;
        body.lines().try_for_each(|line| writeln!(page, "{}", format!("  {line}").trim_end()))?;
    }
    Ok(page)
}

/// Each with its heading.
fn facts(Resource { stored, status }: &Resource) -> impl Iterator<Item = (&'static str, String)> {
    let report = &status.report;
    let pairs = |value: Value| {
        let pairs =
            value.as_object().into_iter().flatten().map(|(key, value)| format!("{key}={}", cell(value)));
        Some(pairs.collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())
    };
    let facts = [
        ("Phase", Some(coloured(status.phase).to_string())),
        ("Reason", report.reason.clone()),
        ("Message", report.message.as_deref().map(inert)),
        ("Cloud id", report.cloud_id.as_deref().map(inert)),
        ("Cloud name", report.cloud_name.as_deref().map(inert)),
        ("Labels", pairs(json!(stored.document.labels))),
        ("Policy", pairs(json!(stored.document.policy))),
        ("Generation", Some(format!("{} (observed {})", stored.generation, report.observed_generation))),
        ("Created", Some(format!("{} ago", age(stored.created_at)))),
        ("Last read", status.observed_at.map(|time| format!("{} ago", age(time)))),
    ];
    facts.into_iter().filter_map(|(name, fact)| Some((name, fact?)))
}
