//! Label and field selectors.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::failure::{Failure, Result};
use super::resources::Resource;
use crate::sandbox::http::Fields;

static TERM: LazyLock<Regex> = LazyLock::new(|| {
    let comparison = r"(?<sign>==?|!=)\s*(?<value>[\w.-]*)";
    let membership = r"\s(?<word>in|notin)\s*\((?<values>[\w\s.,-]*)\)";
    let term = format!(r"^\s*(?<not>!)?(?<key>[\w./-]+)\s*(?:{comparison}|{membership})?\s*(?:,|$)");
    Regex::new(&term).expect("the pattern is valid")
});

pub struct Selector(Vec<Requirement>);

struct Requirement {
    key: String,
    /// `None` asks only that the key exists.
    values: Option<Vec<String>>,
    negated: bool,
}

impl Selector {
    /// From a query, such as `app=web,tier notin (a,b),!canary`.
    pub fn parse(mut text: &str) -> Result<Selector> {
        let mut requirements = Vec::new();
        while !text.trim().is_empty() {
            let unreadable = || Failure::bad_request(format!("unable to parse requirement: {text:?}"));
            let term = TERM.captures(text).ok_or_else(unreadable)?;
            let part = |name| term.name(name).map(|found| found.as_str());
            let values = part("value").or(part("values"));
            requirements.push(Requirement {
                key: term["key"].to_owned(),
                values: values.map(|values| values.split(',').map(|value| value.trim().to_owned()).collect()),
                negated: matches!(part("sign").or(part("word")).or(part("not")), Some("!=" | "notin" | "!")),
            });
            text = &text[term[0].len()..];
        }
        Ok(Selector(requirements))
    }

    /// As [`Selector::parse`], for the few fields that a kind can be selected by.
    pub fn parse_fields(text: &str, resource: &Resource) -> Result<Selector> {
        let selector = Selector::parse(text)?;
        let is_supported = |field: &str| {
            matches!(
                (resource.kind, field),
                (_, "metadata.name" | "metadata.namespace")
                    | ("Pod", "spec.nodeName")
                    | ("Pod" | "Namespace", "status.phase")
                    | ("Node", "spec.unschedulable")
                    | ("Secret", "type")
                    | ("Service", "spec.type")
            )
        };
        match selector.0.iter().find(|requirement| !is_supported(&requirement.key)) {
            Some(other) => Err(Failure::bad_request(format!("field label not supported: {}", other.key))),
            None => Ok(selector),
        }
    }

    /// From an object's `matchLabels` and `matchExpressions`.
    pub fn of(selector: &Value) -> Selector {
        let labels = selector["matchLabels"].as_object().into_iter().flatten();
        let labels = labels.map(|(key, value)| Requirement {
            key: key.clone(),
            values: Some(vec![value.text().to_owned()]),
            negated: false,
        });
        let expressions = selector["matchExpressions"].items().iter().map(|expression| {
            let operator = expression["operator"].text();
            Requirement {
                key: expression["key"].text().to_owned(),
                values: matches!(operator, "In" | "NotIn").then(|| expression["values"].strings()),
                negated: matches!(operator, "NotIn" | "DoesNotExist"),
            }
        });
        Selector(labels.chain(expressions).collect())
    }

    pub fn matches_labels(&self, object: &Value) -> bool {
        let labels = &object["metadata"]["labels"];
        self.0.iter().all(|requirement| requirement.holds(labels[&requirement.key].as_str()))
    }

    pub fn matches_fields(&self, object: &Value) -> bool {
        self.0.iter().all(|requirement| {
            let value = requirement.key.split('.').fold(object, |value, name| &value[name]);
            let text = match requirement.key.as_str() {
                "spec.unschedulable" => &value.is_true().to_string(),
                _ => value.text(),
            };
            requirement.holds(Some(text))
        })
    }
}

impl Requirement {
    fn holds(&self, found: Option<&str>) -> bool {
        let is_wanted =
            |found| self.values.as_ref().is_none_or(|values| values.iter().any(|each| each == found));
        found.is_some_and(is_wanted) != self.negated
    }
}
