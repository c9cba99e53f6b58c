//! `$VAR`, `${VAR}` and `${VAR:-default}` with its relatives, as the Compose specification defines them.

use std::collections::{BTreeMap, BTreeSet};

const MAX_NESTING: usize = 16;
/// What variables may add to one file: as much as a Kubernetes Secret holds.
const MAX_SUBSTITUTED_BYTES: usize = 1 << 20;
const MALFORMED: &str = "has a malformed `${…}`; write `$$` for a literal dollar sign";

/// Interpolated text, which is secret as a whole if a secret went into it.
#[derive(Clone, Default)]
pub struct Text {
    pub value: String,
    pub secret: bool,
}

pub struct Variables<'a> {
    plain: &'a BTreeMap<String, String>,
    secret: &'a BTreeMap<String, String>,
    project: &'a str,
    allowance: usize,
    unset: BTreeSet<String>,
}

impl<'a> Variables<'a> {
    pub fn new(
        project: &'a str,
        plain: &'a BTreeMap<String, String>,
        secret: &'a BTreeMap<String, String>,
    ) -> Self {
        Self { plain, secret, project, allowance: MAX_SUBSTITUTED_BYTES, unset: BTreeSet::new() }
    }

    pub fn interpolate(&mut self, template: &str) -> Result<Text, String> {
        let mut parser = Parser { rest: template };
        let parts = parser.parts(0)?;
        let mut text = Text::default();
        self.expand(&parts, &mut text)?;
        Ok(text)
    }

    /// A variable's value, if it is set.
    pub fn value(&mut self, name: &str) -> Result<Option<Text>, String> {
        let Some((value, secret)) = self.find(name) else { return Ok(None) };
        self.allowance =
            self.allowance.checked_sub(value.len()).ok_or("variables expand to more than 1 MiB")?;
        Ok(Some(Text { value: value.to_owned(), secret }))
    }

    /// The variables that were replaced by nothing since the last call.
    pub fn take_unset(&mut self) -> BTreeSet<String> {
        std::mem::take(&mut self.unset)
    }

    fn find(&self, name: &str) -> Option<(&'a str, bool)> {
        match (self.secret.get(name), self.plain.get(name)) {
            (Some(value), _) => Some((value, true)),
            (_, Some(value)) => Some((value, false)),
            _ => (name == "COMPOSE_PROJECT_NAME").then_some((self.project, false)),
        }
    }

    fn expand(&mut self, parts: &[Part], text: &mut Text) -> Result<(), String> {
        for part in parts {
            match part {
                Part::Literal(literal) => text.value.push_str(literal),
                Part::Variable(name) => self.substitute(name, text)?,
                Part::Choice(choice) => self.choose(choice, text)?,
            }
        }
        Ok(())
    }

    fn substitute(&mut self, name: &str, text: &mut Text) -> Result<(), String> {
        match self.value(name)? {
            Some(found) => {
                text.value.push_str(&found.value);
                text.secret |= found.secret;
            }
            None => {
                self.unset.insert(name.to_owned());
            }
        }
        Ok(())
    }

    fn choose(&mut self, choice: &Choice, text: &mut Text) -> Result<(), String> {
        let Choice { name, operator, empty_is_unset, argument, written } = choice;
        let is_set = self.find(name).is_some_and(|(value, _)| !(*empty_is_unset && value.is_empty()));
        match (operator, is_set) {
            (Operator::Default | Operator::Required, true) => self.substitute(name, text),
            (Operator::Default, false) | (Operator::Alternative, true) => self.expand(argument, text),
            (Operator::Alternative, false) => Ok(()),
            (Operator::Required, false) if written.is_empty() => Err(format!("needs a value for {name}")),
            // As written, not expanded: the explanation could name a secret.
            (Operator::Required, false) => Err(format!("needs a value for {name}: {written}")),
        }
    }
}

enum Part<'t> {
    Literal(&'t str),
    Variable(&'t str),
    Choice(Choice<'t>),
}

/// `${name:-argument}` and the like.
struct Choice<'t> {
    name: &'t str,
    operator: Operator,
    empty_is_unset: bool,
    argument: Vec<Part<'t>>,
    written: &'t str,
}

enum Operator {
    Default,
    Required,
    Alternative,
}

struct Parser<'t> {
    rest: &'t str,
}

impl<'t> Parser<'t> {
    /// Reads to the end of the text or, when nested, up to the brace that closes the expression.
    fn parts(&mut self, depth: usize) -> Result<Vec<Part<'t>>, &'static str> {
        if depth > MAX_NESTING {
            return Err("nests `${…}` too deeply");
        }
        let mut parts = Vec::new();
        // Braces in a default come in pairs, as in `${SETTINGS:-{}}`.
        let mut open_braces = 0_usize;
        loop {
            parts.push(Part::Literal(self.take_while(|c| !"${}".contains(c))));
            if self.rest.is_empty() || (depth > 0 && open_braces == 0 && self.rest.starts_with('}')) {
                return Ok(parts);
            }
            parts.push(if self.eat("$") {
                self.after_dollar(depth)?
            } else if self.eat("{") {
                open_braces += 1;
                Part::Literal("{")
            } else {
                self.eat("}");
                open_braces = open_braces.saturating_sub(1);
                Part::Literal("}")
            });
        }
    }

    fn after_dollar(&mut self, depth: usize) -> Result<Part<'t>, &'static str> {
        if self.eat("$") {
            return Ok(Part::Literal("$"));
        }
        if !self.eat("{") {
            return Ok(self.name().map_or(Part::Literal("$"), Part::Variable));
        }
        let name = self.name().ok_or(MALFORMED)?;
        if self.eat("}") {
            return Ok(Part::Variable(name));
        }
        let empty_is_unset = self.eat(":");
        let operator = self.operator().ok_or(MALFORMED)?;
        let start = self.rest;
        let argument = self.parts(depth + 1)?;
        let written = &start[..start.len() - self.rest.len()];
        if !self.eat("}") {
            return Err(MALFORMED);
        }
        Ok(Part::Choice(Choice { name, operator, empty_is_unset, argument, written }))
    }

    fn name(&mut self) -> Option<&'t str> {
        let begins = self.rest.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        begins.then(|| self.take_while(|c| c.is_ascii_alphanumeric() || c == '_'))
    }

    fn operator(&mut self) -> Option<Operator> {
        let operators = [("-", Operator::Default), ("?", Operator::Required), ("+", Operator::Alternative)];
        operators.into_iter().find(|(sign, _)| self.eat(sign)).map(|(_, operator)| operator)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else { return false };
        self.rest = rest;
        true
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'t str {
        let end = self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest;
        taken
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::tests::{seeded, variables};
    use super::*;

    fn interpolate(template: &str, set: &str) -> Result<Text, String> {
        let plain = variables(&[("SET", set), ("EMPTY", "")]);
        Variables::new("shop", &plain, &variables(&[("SECRET", "hunter2")])).interpolate(template)
    }

    #[test]
    fn each_form_of_the_specification() {
        let cases = [
            ("$SET/${SET}x/$SETx", "v/vx/"),
            ("${UNSET:-d} ${EMPTY:-d} ${SET:-d}", "d d v"),
            ("${UNSET-d} ${EMPTY-d} ${SET-d}", "d  v"),
            ("${UNSET:+a} ${EMPTY:+a} ${SET:+a}", "  a"),
            ("${UNSET+a} ${EMPTY+a} ${SET+a}", " a a"),
            ("${SET:?e}${EMPTY?e}", "v"),
            ("${UNSET:-${EMPTY:-$SET}}!", "v!"),
            ("${SET:-${UNSET:?never looked at}}", "v"),
            ("${UNSET:-{\"a\":{}}} ${SET:-{}} }", "{\"a\":{}} v }"),
            ("$$SET $${SET} $$$SET", "$SET ${SET} $v"),
            ("5$ $1 $(date) $", "5$ $1 $(date) $"),
            ("$COMPOSE_PROJECT_NAME[$PATH]", "shop[]"),
        ];
        for (template, expected) in cases {
            assert_eq!(interpolate(template, "v").unwrap().value, expected, "{template}");
        }
    }

    #[test]
    fn what_cannot_be_expanded_is_explained() {
        let deep = "${A:-".repeat(100_000);
        let cases = [
            ("${EMPTY:?ask $SECRET}", "needs a value for EMPTY: ask $SECRET"),
            ("${UNSET?}", "needs a value for UNSET"),
            ("${SET/a/b}", MALFORMED),
            ("${}", MALFORMED),
            ("${1}", MALFORMED),
            ("${SET:-open", MALFORMED),
            (&deep, "nests `${…}` too deeply"),
            (&"$SET".repeat(2000), "variables expand to more than 1 MiB"),
        ];
        for (template, expected) in cases {
            assert_eq!(interpolate(template, &"v".repeat(1000)).err().as_deref(), Some(expected));
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn doubling_each_dollar_keeps_any_text(text in "[${}:?+SET é-]{0,24}") {
            prop_assert_eq!(interpolate(&text.replace('$', "$$"), "v").unwrap().value, text);
        }

        #[test]
        fn a_value_is_never_interpolated_again(value in "(\\$SECRET|[${}a:-]){1,8}") {
            let text = interpolate("<${UNSET:-$SET}>", &value).unwrap();
            prop_assert_eq!(text.value, format!("<{value}>"));
            prop_assert!(!text.secret);
        }

        #[test]
        fn a_secret_always_marks_its_text_and_never_reaches_an_error(
            template in "(\\$|\\$\\{|\\}|\\{|SECRET|\\$SECRET|\\$\\{UNSET|\\$\\{SET|:|-|\\?|\\+|é){0,10}",
        ) {
            match interpolate(&template, "v") {
                Ok(text) => prop_assert_eq!(text.secret, text.value.contains("hunter2")),
                Err(message) => prop_assert!(!message.contains("hunter2")),
            }
        }
    }
}
