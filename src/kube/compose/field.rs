//! Walks the file. Each value is interpolated as it is read, and one refusal does not hide the next.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt::Display;

use super::interpolate::{Text, Variables};
use super::{Input, Refusal};
use crate::model::yaml::{Content, Node};

/// The extension for what Kubernetes needs to know and Compose cannot say.
pub const EXTENSION: &str = "x-fleetwright";

pub type Result<T = ()> = std::result::Result<T, Refusal>;

/// What one pass over a file has found so far.
pub struct Reading<'a> {
    variables: RefCell<Variables<'a>>,
    refusals: RefCell<BTreeSet<Refusal>>,
    warnings: RefCell<BTreeSet<Refusal>>,
}

impl<'a> Reading<'a> {
    pub fn new(input: &Input<'a>) -> Self {
        let variables = Variables::new(input.name, input.environment, input.secret_environment);
        Self { variables: variables.into(), refusals: RefCell::default(), warnings: RefCell::default() }
    }

    pub fn root<'f>(&'f self, node: &'f Node) -> Field<'f, 'a> {
        Field { path: String::new(), node, reading: self }
    }

    /// The refusals and the warnings, each by line.
    pub fn finish(self) -> (Vec<Refusal>, Vec<Refusal>) {
        (self.refusals.take().into_iter().collect(), self.warnings.take().into_iter().collect())
    }
}

/// A place in the file, kept for a check that must wait until the rest has been read.
#[derive(Clone)]
pub struct Place {
    line: u64,
    path: String,
}

impl Place {
    pub fn refusal(&self, reason: impl Display) -> Refusal {
        let subject = if self.path.is_empty() { "the Compose file" } else { &self.path };
        Refusal { line: Some(self.line), message: format!("{subject} {reason}") }
    }
}

pub struct Field<'f, 'a> {
    path: String,
    node: &'f Node,
    reading: &'f Reading<'a>,
}

impl Field<'_, '_> {
    pub fn place(&self) -> Place {
        Place { line: self.node.line, path: self.path.clone() }
    }

    pub fn refuse<T>(&self, reason: impl Display) -> Result<T> {
        Err(self.place().refusal(reason))
    }

    pub fn unsupported(&self) -> Result {
        self.refuse("is not supported")
    }

    /// Keeps a refusal, so that reading can go on.
    pub fn record(&self, outcome: Result) {
        self.reading.refusals.borrow_mut().extend(outcome.err());
    }

    pub fn is_null(&self) -> bool {
        self.node.value == Content::Null
    }

    pub fn is_list(&self) -> bool {
        matches!(self.node.value, Content::List(_))
    }

    pub fn is_map(&self) -> bool {
        matches!(self.node.value, Content::Map(_))
    }

    pub fn has(&self, key: &str) -> bool {
        self.node.get(key).is_some()
    }

    /// Visits a map whose keys are the user's own names.
    pub fn each_entry(&self, mut visit: impl FnMut(&str, &Field) -> Result) -> Result {
        match &self.node.value {
            Content::Null => {}
            Content::Map(entries) => {
                for (key, node) in entries {
                    let path =
                        if self.path.is_empty() { key.clone() } else { format!("{}.{key}", self.path) };
                    self.record(visit(key, &Field { path, node, reading: self.reading }));
                }
            }
            _ => return self.refuse("must be a map"),
        }
        Ok(())
    }

    /// Visits a map of settings, passing over other tools' `x-` extensions as Compose does.
    pub fn each_setting(&self, mut visit: impl FnMut(&str, &Field) -> Result) -> Result {
        self.each_entry(|key, field| {
            let is_foreign = key.starts_with("x-") && key != EXTENSION;
            if is_foreign { Ok(()) } else { visit(key, field) }
        })
    }

    pub fn each_item(&self, mut visit: impl FnMut(&Field) -> Result) -> Result {
        match &self.node.value {
            Content::Null => {}
            Content::List(items) => {
                for (index, node) in items.iter().enumerate() {
                    let path = format!("{}[{index}]", self.path);
                    self.record(visit(&Field { path, node, reading: self.reading }));
                }
            }
            _ => return self.refuse("must be a list"),
        }
        Ok(())
    }

    /// Visits a map, or a list of `NAME=value`. A name may come without a value.
    pub fn each_pair(&self, mut visit: impl FnMut(&str, Option<Text>, &Field) -> Result) -> Result {
        if !self.is_list() {
            return self.each_entry(|name, field| {
                let value = if field.is_null() { None } else { Some(field.text_or_secret()?) };
                visit(name, value, field)
            });
        }
        self.each_item(|item| {
            // The name is interpolated apart from the value, which proves that no secret is in it.
            let written = item.written()?;
            let Some((name, value)) = split_at_equals(written) else {
                let whole = item.text()?;
                let (name, value) = whole.split_once('=').unzip();
                let value = value.map(|value| Text { value: value.to_owned(), secret: false });
                return visit(name.unwrap_or(&whole), value, item);
            };
            visit(&item.public(item.interpolate(name)?)?, Some(item.interpolate(value)?), item)
        })
    }

    /// A scalar that may end up in the Secret.
    pub fn text_or_secret(&self) -> Result<Text> {
        self.interpolate(self.written()?)
    }

    /// A scalar that anyone who can look at the cluster will see.
    pub fn text(&self) -> Result<String> {
        self.public(self.text_or_secret()?)
    }

    pub fn public(&self, text: Text) -> Result<String> {
        if text.secret {
            return self.refuse(
                "would reveal a secret variable; those fit only values of `environment`, \
                 `command`, `entrypoint` and a health check's `test`",
            );
        }
        Ok(text.value)
    }

    pub fn parse<T>(&self, parse: impl FnOnce(&str) -> std::result::Result<T, &'static str>) -> Result<T> {
        parse(&self.text()?).or_else(|reason| self.refuse(reason))
    }

    pub fn one_of(&self, allowed: &[&'static str]) -> Result<&'static str> {
        let text = self.text()?;
        match allowed.iter().find(|word| **word == text) {
            Some(word) => Ok(word),
            None => self.refuse(format!("can only be `{}` here", allowed.join("` or `"))),
        }
    }

    /// The value of a variable that is passed through by name.
    pub fn variable(&self, name: &str) -> Result<Option<Text>> {
        self.reading.variables.borrow_mut().value(name).or_else(|reason| self.refuse(reason))
    }

    fn written(&self) -> Result<&str> {
        self.node.text().map_or_else(|| self.refuse("must be a single value"), Ok)
    }

    fn interpolate(&self, template: &str) -> Result<Text> {
        let mut variables = self.reading.variables.borrow_mut();
        let outcome = variables.interpolate(template);
        for name in variables.take_unset() {
            let warning = self.place().refusal(format!("uses {name}, which is not set and counts as empty"));
            self.reading.warnings.borrow_mut().insert(warning);
        }
        outcome.or_else(|reason| self.refuse(reason))
    }
}

/// Splits `NAME=value`, unless the first `=` is inside a `${…}`.
fn split_at_equals(written: &str) -> Option<(&str, &str)> {
    written.split_once('=').filter(|(name, _)| name.matches("${").count() <= name.matches('}').count())
}
