//! CCE's rules for names and tags, which all kinds share.

use std::ops::RangeInclusive;

use super::Cce;
use crate::{
    cloud::Review,
    model::{errors::FieldErrors, json, spec::TextMap},
};

/// Checks the name that the object is to have in the cloud. `marks` are what it may hold besides
/// letters and digits.
pub(super) fn name(review: &Review, lengths: RangeInclusive<usize>, marks: &str, errors: &mut FieldErrors) {
    let chosen = json::text(review.spec, "/cloud_name");
    let name = chosen.unwrap_or(review.name);
    let is_valid = lengths.contains(&name.len())
        && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || marks.contains(c))
        && name.starts_with(|c: char| c.is_ascii_lowercase())
        && !name.ends_with(|c| marks.contains(c));
    let rule = format!(
        "on CCE it must be {} to {} of a-z 0-9 {marks}, from a letter to a letter or digit",
        lengths.start(),
        lengths.end()
    );
    match chosen {
        _ if is_valid => {}
        Some(_) => errors.spec("cloud_name", rule),
        None if review.adopting => {}
        None => errors.add("/name", format!("{rule}; choose another, or set spec.cloud_name")),
    }
}

pub(super) fn tags(cce: Cce, tags: &TextMap, errors: &mut FieldErrors) {
    let (longest_key, longest_value) = cce.pick((128, 255), (36, 43));
    let marks = cce.pick("-_@.:=+/ ", "-_@");
    let is_plain = |text: &str| text.chars().all(|c| c.is_alphanumeric() || marks.contains(c));
    for (key, value) in tags {
        let mut refuse = |rule: &str| errors.entry("tags", key, rule);
        if ["CCE-", "_sys_", "__type_baremetal"].iter().any(|prefix| key.starts_with(prefix)) {
            refuse("this key is the cloud's own; choose another");
        } else if !(1..=longest_key).contains(&key.chars().count()) || value.chars().count() > longest_value {
            refuse(&format!("a key has 1 to {longest_key} characters, and a value at most {longest_value}"));
        } else if !is_plain(key) || !is_plain(value) {
            refuse(&format!("may hold only letters, digits and `{marks}`"));
        }
    }
}
