//! Reads documents from files, folders and standard input, and points errors back at their lines.

use std::{
    fs,
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;
use serde_json::Value;

use super::{http::Refusal, output};
use crate::model::{
    document,
    kind::{Key, Kind},
    yaml::{self, Node},
};

#[derive(Args)]
pub struct Files {
    /// Files or folders of YAML or JSON; `-` is standard input
    #[arg(short = 'f', long = "filename", alias = "file", value_name = "PATH", required = true, num_args = 1..)]
    pub paths: Vec<PathBuf>,
}

/// A document, and where it came from.
pub struct Source {
    pub document: Value,
    file: String,
    tree: Node,
}

impl Source {
    pub fn is_project(&self) -> bool {
        self.document["kind"] == Kind::Project.as_str()
    }

    pub fn key(&self, project: &str) -> Result<Key> {
        let kind: Kind = self.document["kind"]
            .as_str()
            .and_then(|kind| kind.parse().ok())
            .with_context(|| self.says("/kind", "is missing or unknown"))?;
        let part = |member: &str, applies: bool| match self.document[member].as_str().unwrap_or_default() {
            _ if !applies => Ok(String::new()),
            text => super::http::name(text).map_err(|rule| anyhow!(self.says(&format!("/{member}"), rule))),
        };
        let name = part("name", true)?;
        let project = if kind == Kind::Project { name.clone() } else { project.into() };
        Ok(Key {
            kind,
            project,
            cluster: part("cluster", kind.in_cluster())?,
            namespace: part("namespace", kind.in_namespace())?,
            name,
        })
    }

    fn says(&self, pointer: &str, message: &str) -> String {
        let field =
            pointer.split('/').skip(1).map(crate::model::json::unescape).collect::<Vec<_>>().join(".");
        let field = if field.is_empty() { field } else { format!("{field}: ") };
        output::inert(&format!("{}:{}: {field}{message}", self.file, self.tree.line_of(pointer)))
    }
}

pub fn read(paths: &[PathBuf]) -> Result<Vec<Source>> {
    let mut sources = Vec::new();
    for path in paths {
        read_path(path, &mut sources)?;
    }
    ensure!(
        !sources.is_empty(),
        "there are no documents in {}",
        paths.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(", ")
    );
    Ok(sources)
}

pub fn documents(sources: &[Source]) -> Vec<Value> {
    sources.iter().map(|source| source.document.clone()).collect()
}

/// The text of a file, or of standard input for `-`.
pub fn text(path: &Path) -> Result<String> {
    let mut text = String::new();
    let read = match path == Path::new("-") {
        true => std::io::stdin().read_to_string(&mut text),
        false => fs::File::open(path).and_then(|mut file| file.read_to_string(&mut text)),
    };
    match read {
        Err(error) if error.kind() == std::io::ErrorKind::InvalidData => {
            bail!("{} is not UTF-8 text; save it as UTF-8", path.display())
        }
        read => read.map(|_| text).with_context(|| format!("cannot read {}", path.display())),
    }
}

fn read_path(path: &Path, sources: &mut Vec<Source>) -> Result<()> {
    if path.is_dir() {
        let entries = fs::read_dir(path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let mut entries = entries.with_context(|| format!("cannot read {}", path.display()))?;
        entries.retain(|entry| {
            !entry.file_name().as_encoded_bytes().starts_with(b".") && holds_documents(entry)
        });
        entries.sort_by_key(fs::DirEntry::file_name);
        return entries.iter().try_for_each(|entry| read_path(&entry.path(), sources));
    }
    let file = if path == Path::new("-") { "(standard input)".into() } else { path.display().to_string() };
    let stream = yaml::parse(&text(path)?).map_err(|error| {
        anyhow!("{file}{}: {}", error.line.map(|line| format!(":{line}")).unwrap_or_default(), error.message)
    })?;
    let source = |tree: &Node| Source {
        document: document::from_yaml(tree, None),
        file: file.clone(),
        tree: tree.clone(),
    };
    sources.extend(document::documents_in(&stream).into_iter().map(source));
    Ok(())
}

/// A link to a folder is not followed, since it may lead in a circle.
fn holds_documents(entry: &fs::DirEntry) -> bool {
    let path = entry.path();
    let is_document = |ending| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending));
    entry.file_type().is_ok_and(|kind| kind.is_dir())
        || (path.is_file() && ["yaml", "yml", "json"].into_iter().any(is_document))
}

/// Rewrites a refusal of `sources` so that each bad field has its file and line.
pub fn locate(error: anyhow::Error, sources: &[Source]) -> anyhow::Error {
    let Some(Refusal(problem)) = error.downcast_ref().filter(|Refusal(problem)| !problem.errors.is_empty())
    else {
        return error;
    };
    let lines = problem.errors.iter().filter_map(|error| {
        let (index, pointer) = error.in_document();
        Some(sources.get(index)?.says(pointer, &error.message))
    });
    let lines: Vec<String> = lines.collect();
    anyhow!(
        "{}, and nothing was stored:\n{}",
        output::counted(lines.len(), "invalid field"),
        lines.join("\n")
    )
}
