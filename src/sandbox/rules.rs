//! Checks the values in a body whose [shape](super::shapes) is right already.

use std::ops::RangeInclusive;

use base64::prelude::{BASE64_STANDARD, Engine};
use ipnet::Ipv4Net;
use serde_json::Value;

use super::http::Fields;

pub enum Rule {
    OneOf(&'static [&'static str]),
    Between(i64, i64),
    /// The number of items in a list or map.
    Count(usize, usize),
    /// What the text must be, in words and as a test.
    Text(&'static str, fn(&str) -> bool),
}

pub const CIDR: Rule = Rule::Text("an IPv4 CIDR", |text| text.parse::<Ipv4Net>().is_ok());
pub const BASE64: Rule = Rule::Text("base64", |text| BASE64_STANDARD.decode(text).is_ok());

impl Rule {
    /// What `value` should have been, if it breaks the rule.
    fn demand(&self, value: &Value) -> Option<String> {
        match *self {
            Rule::OneOf(words) => {
                (!words.contains(&value.text())).then(|| format!("be one of {}", words.join(", ")))
            }
            Rule::Between(min, max) => {
                let fits = value.as_i64().is_some_and(|number| (min..=max).contains(&number));
                (!fits).then(|| format!("be from {min} to {max}"))
            }
            Rule::Count(min, max) => {
                let count = value.as_object().map_or(value.items().len(), |members| members.len());
                (!(min..=max).contains(&count)).then(|| format!("have {min} to {max} items"))
            }
            Rule::Text(wanted, test) => (!test(value.text())).then(|| format!("be {wanted}")),
        }
    }
}

/// Describes the first broken rule. A path reads like `disks.*.size`, and an absent value breaks no rule.
pub fn check(body: &Value, rules: &[(&str, Rule)]) -> Result<(), String> {
    for (path, rule) in rules {
        if let Some(demand) = values_at(body, path).into_iter().find_map(|value| rule.demand(value)) {
            return Err(format!("The parameter `{path}` must {demand}."));
        }
    }
    Ok(())
}

fn values_at<'a>(body: &'a Value, path: &str) -> Vec<&'a Value> {
    let mut found = vec![body];
    for step in path.split('.') {
        found = match step {
            "*" => found.into_iter().flat_map(Value::items).collect(),
            name => found.into_iter().map(|value| &value[name]).filter(|value| !value.is_null()).collect(),
        };
    }
    found
}

/// Whether two CIDRs share an address.
pub fn overlap(left: &str, right: &str) -> bool {
    match (left.parse::<Ipv4Net>(), right.parse::<Ipv4Net>()) {
        (Ok(left), Ok(right)) => left.contains(&right) || right.contains(&left),
        _ => false,
    }
}

/// Whether a password has the length, and three of capitals, small letters, digits and signs.
pub fn is_strong_password(text: &str, length: RangeInclusive<usize>) -> bool {
    length.contains(&text.len()) && character_classes(text) >= 3
}

pub fn character_classes(text: &str) -> usize {
    let classes =
        [u8::is_ascii_uppercase, u8::is_ascii_lowercase, u8::is_ascii_digit, u8::is_ascii_punctuation];
    classes.into_iter().filter(|class| text.as_bytes().iter().any(class)).count()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_broken_rule_names_its_path() {
        let rules =
            [("disks", Rule::Count(0, 2)), ("disks.*.size", Rule::Between(40, 50)), ("net.cidr", CIDR)];
        let cases = [
            (json!({}), None),
            (json!({"disks": [{"size": 40}, {}], "net": {"cidr": "10.0.0.0/8"}}), None),
            (json!({"disks": [{}, {}, {}]}), Some("The parameter `disks` must have 0 to 2 items.")),
            (
                json!({"disks": [{}, {"size": 51}]}),
                Some("The parameter `disks.*.size` must be from 40 to 50."),
            ),
            (json!({"net": {"cidr": "10.0.0.0"}}), Some("The parameter `net.cidr` must be an IPv4 CIDR.")),
        ];
        for (body, expected) in cases {
            assert_eq!(check(&body, &rules).err().as_deref(), expected, "{body}");
        }
    }
}
