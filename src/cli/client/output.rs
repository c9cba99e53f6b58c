//! What the client prints: tables for people, JSON or YAML for scripts.

use std::io::Write;

use anyhow::Result;
use clap::ValueEnum;
use console::{Style, StyledObject, measure_text_width};
use jiff::Timestamp;
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::model::{kind::Key, status::Phase};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Table,
    Json,
    Yaml,
}

impl Format {
    /// Prints `data` for a script, or else what `for_people` makes.
    pub fn print(self, data: &impl Serialize, for_people: impl FnOnce() -> String) -> Result<()> {
        let data = serde_json::to_value(data)?;
        print(&match self {
            Format::Table => for_people(),
            Format::Json => format!("{}\n", serde_json::to_string_pretty(&Ordered(&data))?),
            Format::Yaml => yaml(&data)?,
        })
    }

    /// Prints documents so that `apply` reads them: as a YAML stream, unless JSON is asked for.
    pub fn print_documents(self, documents: &[Value]) -> Result<()> {
        if self == Format::Json {
            return self.print(&serde_json::json!({"resources": documents}), String::new);
        }
        print(&documents.iter().map(yaml).collect::<Result<Vec<_>>>()?.join("---\n"))
    }
}

pub fn print(text: &str) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    stdout.write_all(text.as_bytes())?;
    Ok(stdout.flush()?)
}

pub fn yaml(value: &Value) -> Result<String> {
    Ok(serde_saphyr::to_string(&Ordered(value))?)
}

/// Writes the members that say what something is before those that say more about it.
struct Ordered<'a>(&'a Value);

impl Serialize for Ordered<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        const FIRST: [&str; 9] =
            ["kind", "cluster", "namespace", "name", "cloud_id", "labels", "policy", "spec", "phase"];
        match self.0 {
            Value::Array(items) => serializer.collect_seq(items.iter().map(Ordered)),
            Value::Object(members) => {
                let mut members: Vec<_> = members.iter().collect();
                members.sort_by_key(|(name, _)| {
                    FIRST.iter().position(|first| first == name).unwrap_or(FIRST.len())
                });
                serializer.collect_map(members.into_iter().map(|(name, value)| (name, Ordered(value))))
            }
            scalar => scalar.serialize(serializer),
        }
    }
}

/// Aligned columns under `headings`, which are separated by spaces.
pub fn table(headings: &str, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let heading = headings.split(' ').map(|word| Style::new().bold().apply_to(word).to_string()).collect();
    let rows: Vec<Vec<String>> = std::iter::once(heading).chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let padded = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!("{cell}{}", " ".repeat(width + 3 - measure_text_width(cell))));
        format!("{}\n", padded.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}

/// Text from a user or a cloud, with nothing in it that a terminal would obey.
pub fn inert(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { ' ' } else { c }).collect()
}

/// A value in a cell: text as it is, nothing as a dash, the rest as JSON.
pub fn cell(value: &Value) -> String {
    match value {
        Value::Null => "-".into(),
        Value::String(text) => inert(text),
        other => inert(&other.to_string()),
    }
}

/// As the commands take it: `node-pool/shop/workers`.
pub fn label(key: &Key) -> String {
    format!("{}/{}", key.kind.slug(), key.full_name())
}

pub fn coloured(phase: Phase) -> StyledObject<Phase> {
    let style = match phase {
        Phase::Ready | Phase::Done => Style::new().green(),
        Phase::Failed | Phase::Missing | Phase::Halted => Style::new().red(),
        Phase::Drifted | Phase::Stalled => Style::new().yellow(),
        Phase::Paused | Phase::Hibernated => Style::new().dim(),
        Phase::Pending | Phase::Creating | Phase::Updating | Phase::Deleting | Phase::Running => {
            Style::new().cyan()
        }
    };
    style.apply_to(phase)
}

/// How long ago, in its largest unit.
pub fn age(time: Timestamp) -> String {
    let seconds = Timestamp::now().duration_since(time).as_secs().max(0);
    let (size, unit) = [(86_400, 'd'), (3600, 'h'), (60, 'm')]
        .into_iter()
        .find(|(size, _)| seconds >= *size)
        .unwrap_or((1, 's'));
    format!("{}{unit}", seconds / size)
}

/// `1 resource`, `2 resources`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The remark on an outcome that was only tried.
pub fn dry(dry_run: bool) -> &'static str {
    if dry_run { " (dry run)" } else { "" }
}
