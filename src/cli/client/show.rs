//! `get`, `describe` and `kubeconfig`.

use std::{fmt::Write, time::Duration};

use anyhow::Result;
use clap::Args;
use console::style;
use reqwest::Method;
use serde_json::{Value, json};

use super::{
    events,
    http::Client,
    output::{self, age, cell, inert, label, phase_style, table},
    targets::Targets,
};
use crate::{
    cli::{Exit, serve::duration},
    model::{
        document::{Page, Resource},
        event::Event,
        formats,
        kind::{Key, Kind},
        lookup::Kubeconfig,
    },
};

#[derive(Args)]
pub struct Get {
    #[command(flatten)]
    targets: Targets,
}

impl Get {
    pub async fn run(self, client: &Client) -> Result<Exit> {
        let resources = self.targets.resources(client).await?;
        let data = match &resources[..] {
            [only] if self.targets.are_named() => json!(only),
            all => json!({"items": all}),
        };
        client.format.print(&data, || {
            if resources.is_empty() {
                eprintln!("No resources found.");
            }
            tables(&resources)
        })?;
        Ok(Exit::Done)
    }
}

/// One table for each kind.
pub fn tables(resources: &[Resource]) -> String {
    let of_kind = |&kind: &Kind| {
        let rows: Vec<_> =
            resources.iter().filter(|resource| resource.stored.document.kind == kind).map(row).collect();
        let headings =
            rows.first()?.iter().map(|(heading, _)| heading.as_str()).collect::<Vec<_>>().join(" ");
        Some(table(&headings, rows.iter().map(|row| row.iter().map(|(_, cell)| cell.clone()).collect())))
    };
    Kind::ALL.iter().filter_map(of_kind).collect::<Vec<_>>().join("\n")
}

/// Each cell with its heading.
fn row(resource: &Resource) -> Vec<(String, String)> {
    let (document, status) = (&resource.stored.document, &resource.status);
    let (spec, observed) = (&document.spec, json!(status.report.observed));
    let version = || cell(observed.get("version").unwrap_or(&spec["version"]));
    let middle = match document.kind {
        Kind::Project => vec![("DESCRIPTION", cell(&spec["description"]))],
        Kind::Account => vec![("PROVIDER", cell(&spec["provider"])), ("ENDPOINT", cell(&spec["endpoint"]))],
        Kind::Cluster => vec![
            ("ACCOUNT", cell(&spec["account"])),
            ("REGION", cell(&spec["region"])),
            ("VERSION", version()),
        ],
        Kind::NodePool => {
            let bounds = spec
                .get("autoscaling")
                .map_or("-".into(), |bounds| format!("{}-{}", bounds["min"], bounds["max"]));
            let size = cell(observed.get("size").unwrap_or(&spec["size"]));
            vec![("NODES", format!("{}/{size}", cell(&observed["ready_nodes"]))), ("AUTOSCALING", bounds)]
        }
        Kind::Node => {
            vec![("TYPE", cell(&spec["machine"]["type"])), ("ADDRESS", cell(&observed["private_ip"]))]
        }
        Kind::Addon | Kind::Application => vec![("VERSION", version())],
        Kind::VolumeClaim => vec![("GIB", cell(&spec["size_gib"])), ("STATE", cell(&observed["state"]))],
        Kind::Namespace => Vec::new(),
        Kind::Rollout => vec![("VERSION", version()), ("WAVE", cell(&json!(status.report.rollout.wave)))],
    };
    let mut cells = vec![(document.kind.slug().to_uppercase(), resource.stored.key().full_name())];
    cells.extend(middle.into_iter().map(|(heading, cell)| (heading.into(), cell)));
    cells.push(("AGE".into(), age(resource.stored.created_at)));
    if !matches!(document.kind, Kind::Project | Kind::Account) {
        cells.insert(1, ("PHASE".into(), phase_style(status.phase).apply_to(status.phase).to_string()));
        cells.push(("REASON".into(), cell(&json!(status.report.reason))));
    }
    cells
}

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
            let (children, events) = (children(client, &key).await?, recent_events(client, &key).await?);
            pages.push(description(&resource, &children, &events)?);
            data.push(json!({"resource": resource, "children": children, "events": events}));
        }
        let data = if let [only] = &data[..] { only.clone() } else { json!({"items": data}) };
        client.format.print(&data, || pages.join("\n"))?;
        Ok(Exit::Done)
    }
}

async fn children(client: &Client, parent: &Key) -> Result<Vec<Resource>> {
    let mut found: Vec<Resource> = Vec::new();
    let (cluster, project) = (parent.cluster_key().name, &parent.project);
    if parent.kind == Kind::Account {
        return client
            .list(&format!("/v1/projects/{project}/clusters"), &[("account", Some(&parent.name))])
            .await;
    }
    for kind in Kind::children().filter(|kind| {
        parent.kind == Kind::Cluster || (parent.kind == Kind::Namespace && kind.in_namespace())
    }) {
        found.extend(
            client
                .list(&format!("/v1/projects/{project}/{}s", kind.slug()), &[("cluster", Some(&cluster))])
                .await?,
        );
    }
    found.retain(|child| parent.kind == Kind::Cluster || child.stored.document.namespace == parent.name);
    Ok(found)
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
    let (stored, status, report) = (&resource.stored, &resource.status, &resource.status.report);
    let pairs = |value: Value| {
        let pairs =
            value.as_object().into_iter().flatten().map(|(key, value)| format!("{key}={}", cell(value)));
        Some(pairs.collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())
    };
    let facts = [
        ("Phase", Some(phase_style(status.phase).apply_to(status.phase).to_string())),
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
    let mut page = format!("{}\n", style(label(&stored.key())).bold());
    for (name, fact) in facts.into_iter().filter_map(|(name, fact)| Some((name, fact?))) {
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

#[derive(Args)]
pub struct FetchKubeconfig {
    #[command(flatten)]
    targets: Targets,
    /// How long it should last, where the cloud lets us choose
    #[arg(long, value_parser = duration, value_name = "DURATION")]
    ttl: Option<Duration>,
    /// Name the private endpoint even if there is a public one
    #[arg(long)]
    private: bool,
}

impl FetchKubeconfig {
    pub async fn run(self, client: &Client) -> Result<Exit> {
        let key = self.targets.of_kind(Kind::Cluster).one(client).await?;
        let request = client.request(Method::POST, &format!("{}/kubeconfig", key.path()));
        let reply: Kubeconfig = client
            .json(request.json(&json!({"ttl": self.ttl.map(formats::Duration), "private": self.private})))
            .await?;
        client.format.print(&reply, || format!("{}\n", reply.kubeconfig.trim_end()))?;
        Ok(Exit::Done)
    }
}
