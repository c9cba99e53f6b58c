//! Reads YAML, and so JSON, into a tree that remembers lines and how each number was written.
//!
//! Lines let an error point into the user's file. The written form keeps `version: 1.30` from becoming 1.3.

#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::fmt;

use serde_json::{Number, Value};
use serde_saphyr::granit_parser::{ErrorKind, Event, Options, Parser, ScalarStyle, ScanError, StrInput, Tag};

const MAX_DEPTH: usize = 64;
/// The memory that anchors and aliases may copy: a fixed allowance, plus some for each byte of input.
const COPY_ALLOWANCE: usize = 4 << 20;
const COPY_ALLOWANCE_PER_BYTE: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// Counted from 1. A map entry has the line of its key.
    pub line: u64,
    pub value: Content,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Null,
    Text(String),
    /// An unquoted number or boolean, with the text that a field of type string takes instead.
    Plain {
        value: Value,
        text: String,
    },
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

/// Why a text is unreadable. It never quotes the text, which may hold secrets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub line: Option<u64>,
    pub message: String,
}

/// Reads every document of a stream, leaving out the empty ones.
pub fn parse(text: &str) -> Result<Vec<Node>, Error> {
    let mut reader = Reader::new(text);
    let mut documents = Vec::new();
    loop {
        match reader.next_event()? {
            (Event::StreamEnd { .. }, _) => return Ok(documents),
            (Event::DocumentStart { .. }, _) => reader.anchors.clear(),
            (event, line) if event.is_node() => {
                let document = reader.node(event, line, 0)?;
                if document.value != Content::Null {
                    documents.push(document);
                }
            }
            _ => {}
        }
    }
}

impl Node {
    /// The same data as JSON. Numbers become numbers: where text is wanted, use [`Node::text`].
    pub fn to_json(&self) -> Value {
        match &self.value {
            Content::Null => Value::Null,
            Content::Text(text) => Value::String(text.clone()),
            Content::Plain { value, .. } => value.clone(),
            Content::List(items) => items.iter().map(Node::to_json).collect(),
            Content::Map(entries) => {
                entries.iter().map(|(key, node)| (key.clone(), node.to_json())).collect()
            }
        }
    }

    /// A scalar as it was written, be it text, a number or a boolean.
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Content::Text(text) | Content::Plain { text, .. } => Some(text),
            _ => None,
        }
    }

    /// A map's entry, or a list's item by its index.
    pub fn get(&self, key: &str) -> Option<&Node> {
        match &self.value {
            Content::Map(entries) => entries.iter().find(|(name, _)| name == key).map(|(_, node)| node),
            Content::List(items) => items.get(key.parse::<usize>().ok()?),
            _ => None,
        }
    }

    /// The line of what a JSON pointer names, or else of its nearest ancestor that exists.
    pub fn line_of(&self, json_pointer: &str) -> u64 {
        let mut node = self;
        for token in json_pointer.split('/').skip(1) {
            match node.get(&token.replace("~1", "/").replace("~0", "~")) {
                Some(child) => node = child,
                None => break,
            }
        }
        node.line
    }

    /// Roughly the memory that a copy takes, and the levels of nesting in it.
    fn measure(&self) -> (usize, usize) {
        let own = (size_of::<Node>() + self.text().map_or(0, str::len), 0);
        let add = |(bytes, depth): (usize, usize), key: &str, child: &Node| {
            let (child_bytes, child_depth) = child.measure();
            (bytes + key.len() + child_bytes, depth.max(child_depth + 1))
        };
        match &self.value {
            Content::List(items) => items.iter().fold(own, |sum, item| add(sum, "", item)),
            Content::Map(entries) => entries.iter().fold(own, |sum, (key, node)| add(sum, key, node)),
            _ => own,
        }
    }
}

struct Reader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Node>,
    copy_allowance: usize,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str) -> Self {
        let mut options = Options::default();
        options.set_emit_comments(false);
        Self {
            parser: Parser::new_from_str_with_options(text, options),
            anchors: HashMap::new(),
            copy_allowance: COPY_ALLOWANCE + text.len() * COPY_ALLOWANCE_PER_BYTE,
        }
    }

    fn next_event(&mut self) -> Result<(Event<'a>, u64), Error> {
        let ended = || Error { line: None, message: "the text ends too early".into() };
        let (event, span) = self.parser.next_event().ok_or_else(ended)??;
        Ok((event, span.start.line() as u64))
    }

    /// Reads the node that `event` begins.
    fn node(&mut self, event: Event<'a>, line: u64, depth: usize) -> Result<Node, Error> {
        check_depth(depth, line)?;
        if event.tag().is_some_and(|tag| !tag.is_yaml_core_schema()) {
            return Err(Error::at(line, "tags are not supported; quote a value that starts with `!`"));
        }
        let value = match &event {
            Event::Scalar { value, style, tag, .. } => scalar(value, *style, tag.as_deref()),
            Event::SequenceStart { .. } => self.list(depth)?,
            Event::MappingStart { .. } => self.map(depth)?,
            Event::Alias { anchor_id, .. } => self.alias(*anchor_id, line, depth)?,
            _ => return Err(Error::at(line, "expected a value")),
        };
        let node = Node { line, value };
        if let Some(anchor) = event.anchor_id() {
            self.spend(node.measure().0, line)?;
            self.anchors.insert(anchor, node.clone());
        }
        Ok(node)
    }

    fn alias(&mut self, anchor: usize, line: u64, depth: usize) -> Result<Content, Error> {
        let Some(original) = self.anchors.get(&anchor) else {
            return Err(Error::at(line, "an alias cannot be used inside its own anchor"));
        };
        let (bytes, levels) = original.measure();
        check_depth(depth + levels, line)?;
        self.spend(bytes, line)?;
        Ok(self.anchors[&anchor].value.clone())
    }

    fn spend(&mut self, bytes: usize, line: u64) -> Result<(), Error> {
        let exhausted = || Error::at(line, "aliases expand to too much data; nest or repeat them less");
        self.copy_allowance = self.copy_allowance.checked_sub(bytes).ok_or_else(exhausted)?;
        Ok(())
    }

    fn list(&mut self, depth: usize) -> Result<Content, Error> {
        let mut items = Vec::new();
        loop {
            match self.next_event()? {
                (Event::SequenceEnd { .. }, _) => return Ok(Content::List(items)),
                (event, line) => items.push(self.node(event, line, depth + 1)?),
            }
        }
    }

    fn map(&mut self, depth: usize) -> Result<Content, Error> {
        let mut entries = Vec::new();
        let mut inherited = Vec::new();
        let mut key_lines = HashMap::new();
        loop {
            let (event, line) = self.next_event()?;
            if matches!(event, Event::MappingEnd { .. }) {
                break;
            }
            let is_merge = matches!(event.scalar(), Some(("<<", ScalarStyle::Plain { .. })));
            let key = self.key(event, line, depth)?;
            if let Some(first) = key_lines.insert(key.clone(), line) {
                return Err(Error::at(line, format!("duplicate key: it is already set on line {first}")));
            }
            let (event, _) = self.next_event()?;
            let node = self.node(event, line, depth + 1)?;
            if is_merge {
                inherited = merged_entries(node)?;
            } else {
                entries.push((key, node));
            }
        }
        // A map's own keys outrank merged ones, and earlier merged maps outrank later ones.
        inherited.retain(|(key, node)| key_lines.insert(key.clone(), node.line).is_none());
        entries.append(&mut inherited);
        Ok(Content::Map(entries))
    }

    fn key(&mut self, event: Event<'a>, line: u64, depth: usize) -> Result<String, Error> {
        let written = event.scalar().map(|(text, _)| text.to_owned());
        let node = self.node(event, line, depth + 1)?;
        written
            .or_else(|| node.text().map(str::to_owned))
            .ok_or_else(|| Error::at(line, "a key must be text; quote a value that starts with `{` or `[`"))
    }
}

fn check_depth(depth: usize, line: u64) -> Result<(), Error> {
    if depth > MAX_DEPTH {
        return Err(Error::at(line, format!("nested more than {MAX_DEPTH} levels deep")));
    }
    Ok(())
}

/// The entries that `<<` brings in from a map or a list of maps.
fn merged_entries(source: Node) -> Result<Vec<(String, Node)>, Error> {
    let maps = match source.value {
        Content::List(items) => items,
        _ => vec![source],
    };
    let mut merged = Vec::new();
    for map in maps {
        let Content::Map(entries) = map.value else {
            return Err(Error::at(map.line, "`<<` takes a map or a list of maps"));
        };
        merged.extend(entries);
    }
    Ok(merged)
}

fn scalar(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Content {
    let is_quoted = !matches!(style, ScalarStyle::Plain { .. });
    let is_text = tag.map_or(is_quoted, |tag| tag.is_yaml_core_schema_tag("str"));
    let value = match text {
        _ if is_text => None,
        "" | "~" | "null" | "Null" | "NULL" => return Content::Null,
        "true" | "True" | "TRUE" => Some(Value::Bool(true)),
        "false" | "False" | "FALSE" => Some(Value::Bool(false)),
        _ => number(text).map(Value::Number),
    };
    match value {
        Some(value) => Content::Plain { value, text: text.to_owned() },
        None => Content::Text(text.to_owned()),
    }
}

/// Only what JSON calls a number is one, so `0123` and `0x1F` stay text. So does an id too long for 64 bits.
fn number(text: &str) -> Option<Number> {
    let number: Number = text.parse().ok()?;
    let lost_digits = number.is_f64() && !text.contains(['.', 'e', 'E']);
    (!lost_digits).then_some(number)
}

impl Error {
    fn at(line: u64, message: impl Into<String>) -> Self {
        Self { line: Some(line), message: message.into() }
    }
}

impl From<ScanError> for Error {
    fn from(error: ScanError) -> Self {
        let message = match error.kind() {
            // The parser's own message would show the character.
            ErrorKind::UnexpectedCharacter { .. } => "unexpected character; put the value in quotes".into(),
            _ if error.info().starts_with("mapping values are not allowed") => {
                "a colon is out of place; check the indentation, put a plain space after each key's colon, \
                 and quote a value that has `: ` in it"
                    .into()
            }
            _ => error.info(),
        };
        Self::at(error.marker().line() as u64, message)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "line {line}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}
