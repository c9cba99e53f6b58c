//! What is wrong with a request, field by field.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// One bad field of a request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FieldError {
    /// The field, as a JSON pointer into the request body.
    #[schema(example = "/spec/machine/type")]
    pub pointer: String,
    /// What is wrong with it, and the fix.
    pub message: String,
    /// Its line, when the body was YAML.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
}

impl FieldError {
    /// Which of the request's documents it is about, and its pointer within that one.
    pub fn in_document(&self) -> (usize, &str) {
        let Some(rest) = self.pointer.strip_prefix("/resources/") else { return (0, &self.pointer) };
        let (index, pointer) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        (index.parse().unwrap_or_default(), pointer)
    }
}

/// Collects every bad field, so that one reply can list them all.
#[derive(Debug, Default)]
pub struct FieldErrors(Vec<FieldError>);

impl FieldErrors {
    /// Nobody reads further, and a hostile body must not make the reply large.
    pub const LIMIT: usize = 200;

    /// Records an error, unless it only follows from one about the same field or its parent.
    pub fn add(&mut self, pointer: impl Into<String>, message: impl Into<String>) {
        let pointer = pointer.into();
        if self.0.len() < Self::LIMIT && !self.is_about(&pointer) {
            self.0.push(FieldError { pointer, message: message.into(), line: None });
        }
    }

    /// Records an error about the spec's field at a dotted `path`.
    pub fn spec(&mut self, path: &str, message: impl Into<String>) {
        self.add(format!("/spec/{}", path.replace('.', "/")), message);
    }

    /// Records an error about one `key` of the spec's map at `path`.
    pub fn entry(&mut self, path: &str, key: &str, message: impl Into<String>) {
        self.add(format!("/spec/{}/{}", path.replace('.', "/"), super::json::escape(key)), message);
    }

    /// Records one of several errors about the same field, such as the lines of a Compose file.
    pub fn also(&mut self, pointer: impl Into<String>, message: impl Into<String>) {
        if self.0.len() < Self::LIMIT {
            self.0.push(FieldError { pointer: pointer.into(), message: message.into(), line: None });
        }
    }

    /// Takes over the errors of a document that stands at `prefix` in the body.
    pub fn nest(&mut self, prefix: &str, errors: FieldErrors) {
        for error in errors.0 {
            self.also(format!("{prefix}{}", error.pointer), error.message);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn into_vec(self) -> Vec<FieldError> {
        self.0
    }

    /// Whether the field at `pointer`, or a parent of it, has been reported.
    pub fn is_about(&self, pointer: &str) -> bool {
        let mut rests = self.0.iter().filter_map(|error| pointer.strip_prefix(&error.pointer));
        rests.any(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

impl From<Vec<FieldError>> for FieldErrors {
    fn from(errors: Vec<FieldError>) -> FieldErrors {
        FieldErrors(errors)
    }
}

/// The fix for a word that is not among `known`: the nearest one if it looks like a typo, or all.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let word: String = word.to_lowercase().chars().take(64).collect();
    let scored = known.iter().map(|name| (strsim::jaro_winkler(&word, &name.to_lowercase()), name));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, name)) if likeness > 0.88 => format!("did you mean `{name}`?"),
        _ => format!("use one of {}", known.join(", ")),
    }
}
