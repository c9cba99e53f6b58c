//! Label selectors, in Kubernetes' syntax.

use std::{collections::BTreeMap, str::FromStr};

use super::formats::{label_key, label_value};

/// Requirements that must all hold. The empty selector matches everything.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selector(pub Vec<Requirement>);

/// Holds when a resource has one of `terms`, or none of them if `negated`.
#[derive(Clone, Debug, PartialEq)]
pub struct Requirement {
    pub terms: Vec<String>,
    pub negated: bool,
}

/// What a selector can ask about a set of labels: `key` and `key=value` for each.
pub fn terms(labels: &BTreeMap<String, String>) -> Vec<String> {
    labels.iter().flat_map(|(key, value)| [key.clone(), format!("{key}={value}")]).collect()
}

impl Selector {
    const MAX_REQUIREMENTS: usize = 32;

    pub fn matches(&self, labels: &BTreeMap<String, String>) -> bool {
        let held = terms(labels);
        self.0.iter().all(|wanted| wanted.terms.iter().any(|term| held.contains(term)) != wanted.negated)
    }
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(text: &str) -> Result<Selector, String> {
        if text.trim().is_empty() {
            return Ok(Selector::default());
        }
        let mut in_set = false;
        let parts: Vec<&str> = text
            .split(|c| {
                in_set = (in_set || c == '(') && c != ')';
                c == ',' && !in_set
            })
            .map(str::trim)
            .collect();
        if parts.len() > Self::MAX_REQUIREMENTS {
            return Err(format!("a selector holds at most {} requirements", Self::MAX_REQUIREMENTS));
        }
        let read = |part| {
            requirement(part).map_err(|cause| {
                format!(
                    "cannot read `{part}`: {cause}; write it like env=prod, env!=dev, env in (a,b) or !env"
                )
            })
        };
        parts.into_iter().map(read).collect::<Result<_, _>>().map(Selector)
    }
}

fn requirement(text: &str) -> Result<Requirement, &'static str> {
    let (key, values, negated) = if let Some((key, value)) = text.split_once("!=") {
        (key, vec![value], true)
    } else if let Some((key, value)) = text.split_once("==").or_else(|| text.split_once('=')) {
        (key, vec![value], false)
    } else if let Some((head, set)) = text.split_once('(') {
        let values = set.strip_suffix(')').ok_or("the set is not closed")?.split(',').collect();
        match head.split_whitespace().collect::<Vec<_>>()[..] {
            [key, "in"] => (key, values, false),
            [key, "notin"] => (key, values, true),
            _ => return Err("a set follows `in` or `notin`"),
        }
    } else {
        (text.strip_prefix('!').unwrap_or(text), vec![], text.starts_with('!'))
    };
    let key = key.trim();
    label_key(key)?;
    let term = |value: &str| label_value(value.trim()).map(|()| format!("{key}={}", value.trim()));
    let terms = values.into_iter().map(term).collect::<Result<Vec<_>, _>>()?;
    Ok(Requirement { terms: if terms.is_empty() { vec![key.into()] } else { terms }, negated })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selectors_mean_what_they_mean_in_kubernetes() {
        let labels =
            BTreeMap::from([("env".into(), "prod".into()), ("example.com/tier".into(), String::new())]);
        for (text, matches) in [
            ("", true),
            ("env=prod", true),
            ("env == prod", true),
            ("env!=prod", false),
            ("team!=shop", true),
            ("env in (dev, prod),!team", true),
            ("env notin (dev,prod)", false),
            ("team notin (shop)", true),
            ("example.com/tier=", true),
            ("env,team", false),
        ] {
            assert_eq!(text.parse::<Selector>().unwrap().matches(&labels), matches, "{text}");
        }
    }

    #[test]
    fn broken_selectors_are_refused() {
        for text in ["=prod", "env=a b", "env in (a", "env within (a)", "env=prod,", "env>1", "!", "a=b=c"] {
            assert!(text.parse::<Selector>().is_err(), "{text}");
        }
    }
}
