//! `plan`.

use std::fmt::Write;

use anyhow::Result;
use clap::Args;
use console::{Style, style};
use reqwest::Method;
use serde_json::{Value, json};

use super::{
    apply::key,
    files::{self, Files, documents},
    http::Client,
    output::{self, inert, label},
};
use crate::{
    cli::Exit,
    model::preview::{Action, Effect, Plan, PlannedChange, PlannedField},
};

#[derive(Args)]
pub struct Preview {
    #[command(flatten)]
    files: Files,
}

impl Preview {
    pub async fn run(self, client: &Client) -> Result<Exit> {
        let sources = files::read(&self.files.paths)?;
        let request =
            client.in_project(Method::POST, "plan").await?.json(&json!({"resources": documents(&sources)}));
        let plan: Plan = client.json(request).await.map_err(|error| files::locate(error, &sources))?;
        client.format.print(&plan, || plan.changes.iter().map(diff).chain([summary(&plan)]).collect())?;
        Ok(if plan.changes.iter().all(|change| change.action == Action::None) {
            Exit::Done
        } else {
            Exit::ChangesPending
        })
    }
}

fn diff(change: &PlannedChange) -> String {
    let (sign, colour) = match change.action {
        Action::None if change.warnings.is_empty() => return String::new(),
        Action::None => ("=", Style::new()),
        Action::Create => ("+", Style::new().green()),
        Action::Adopt => (">", Style::new().cyan()),
        Action::Update => ("~", Style::new().yellow()),
        Action::Replace => ("!", Style::new().red()),
    };
    let name = label(&key("", change.kind, &change.cluster, &change.namespace, &change.name));
    let mut text = format!("{}\n", colour.bold().apply_to(format!("{sign} {name}: {}", change.action)));
    for field in &change.fields {
        let _ = writeln!(text, "    {}", field_diff(field));
    }
    for warning in &change.warnings {
        let _ = writeln!(text, "    {} {}", style("warning:").yellow(), inert(warning));
    }
    text + "\n"
}

fn field_diff(field: &PlannedField) -> String {
    let path = inert(&field.path);
    let effect = match field.effect {
        Effect::InPlace => style(""),
        Effect::NewNodesOnly => style("  (new nodes only)").dim(),
        Effect::RebuildsNodes => style("  (rebuilds nodes)").red(),
    };
    let [old, new] = [&field.from, &field.to].map(|value| value.as_str().unwrap_or_default());
    if old.contains('\n') || new.contains('\n') {
        return format!("{path}:{effect}{}", text_diff(old, new));
    }
    let shown = |value: &Value| if value.is_null() { "(unset)".into() } else { output::cell(value) };
    let from =
        if field.from.is_null() { String::new() } else { format!("{} -> ", style(shown(&field.from)).red()) };
    format!("{path}: {from}{}{effect}", style(shown(&field.to)).green())
}

/// A script or a Compose file, line by line. All from the first change to the last counts as changed.
fn text_diff(old: &str, new: &str) -> String {
    let [old, new]: [Vec<&str>; 2] = [old, new].map(|text| text.lines().collect());
    let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let parts = [
        (' ', Style::new().dim(), &old[..head]),
        ('-', Style::new().red(), &old[head..old.len() - tail]),
        ('+', Style::new().green(), &new[head..new.len() - tail]),
        (' ', Style::new().dim(), &old[old.len() - tail..]),
    ];
    let mut text = String::new();
    for (sign, colour, lines) in parts {
        for line in lines {
            let _ = write!(text, "\n      {}", colour.apply_to(format!("{sign} {}", inert(line))));
        }
    }
    text
}

fn summary(plan: &Plan) -> String {
    let count = |action| plan.changes.iter().filter(|change| change.action == action).count();
    let actions = [Action::Create, Action::Adopt, Action::Update, Action::Replace]
        .into_iter()
        .filter(|action| count(*action) > 0);
    let parts: Vec<String> = actions.map(|action| format!("{} to {action}", count(action))).collect();
    if parts.is_empty() {
        "No changes.\n".into()
    } else {
        format!("Plan: {}, {} unchanged.\n", parts.join(", "), count(Action::None))
    }
}
