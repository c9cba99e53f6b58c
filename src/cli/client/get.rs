//! `get`.

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::{
    http::Client,
    output::{age, cell, coloured, table},
    targets::Targets,
};
use crate::{
    cli::Exit,
    model::{document::Resource, kind::Kind},
};

#[derive(Args)]
pub struct Get {
    #[command(flatten)]
    targets: Targets,
}

impl Get {
    pub async fn run(self, client: &Client) -> Result<Exit> {
        let resources = self.targets.resources(client).await?;
        match &resources[..] {
            [only] if self.targets.are_named() => client.format.print(only, || tables(&resources))?,
            all => print_list(client, all)?,
        }
        Ok(Exit::Done)
    }
}

pub fn print_list(client: &Client, resources: &[Resource]) -> Result<()> {
    client.format.print(&json!({"items": resources}), || {
        if resources.is_empty() {
            eprintln!("No resources found.");
        }
        tables(resources)
    })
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
        cells.insert(1, ("PHASE".into(), coloured(status.phase).to_string()));
        cells.push(("REASON".into(), cell(&json!(status.report.reason))));
    }
    cells
}
