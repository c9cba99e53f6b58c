//! A spec at request time, and the checks that the rules of several clouds are made of.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::Value;

use crate::model::{errors::FieldErrors, json, policy::Policy, spec};

pub struct Review<'a> {
    pub name: &'a str,
    /// With its secrets, and without the fields that failed the schema.
    pub spec: &'a Value,
    /// The spec before this write, if its object exists.
    pub before: Option<&'a Value>,
    /// For a child, its cluster's spec; otherwise null.
    pub cluster: &'a Value,
    pub policy: &'a Policy,
    /// It has a `cloud_id`, so nothing that only a create needs is required.
    pub adopting: bool,
}

impl Review<'_> {
    pub fn typed<T: for<'de> Deserialize<'de> + Default>(&self) -> T {
        spec::typed(self.spec)
    }

    pub fn has(&self, path: &str) -> bool {
        json::get(self.spec, path).is_some()
    }

    /// Whether this write gives `path` another value than the existing object was given.
    pub fn changes(&self, path: &str) -> bool {
        self.has(path)
            && self.before.is_some_and(|before| json::get(before, path) != json::get(self.spec, path))
    }

    /// Whether `path` holds more than an empty text, list or map.
    pub fn is_set(&self, path: &str) -> bool {
        json::get(self.spec, path).is_some_and(|value| !json::is_blank(value))
    }

    /// Requires the fields at `paths` of an object that is still to be made.
    pub fn require(&self, paths: &[&str], reason: &str, errors: &mut FieldErrors) {
        for path in paths.iter().filter(|path| !self.adopting && !self.is_set(path)) {
            errors.spec(path, format!("is required {reason}"));
        }
    }

    /// Refuses whichever of the fields at `paths` are set.
    pub fn forbid(&self, paths: &[&str], message: &str, errors: &mut FieldErrors) {
        for path in paths.iter().filter(|path| self.is_set(path)) {
            errors.spec(path, message);
        }
    }
}

/// The classes of a cloud that takes any symbol.
pub const PASSWORD_CLASSES: [fn(&char) -> bool; 4] =
    [char::is_ascii_uppercase, char::is_ascii_lowercase, char::is_ascii_digit, char::is_ascii_punctuation];

/// How many of `classes` a password draws on. None at all, if it has a character outside them.
pub fn classes_in(password: &str, classes: &[fn(&char) -> bool]) -> usize {
    let class_of = |c: char| classes.iter().position(|is_member| is_member(&c));
    password.chars().map(class_of).collect::<Option<HashSet<usize>>>().map_or(0, |used| used.len())
}
