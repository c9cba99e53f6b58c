//! Keeps secrets out of what a cloud says, even when it quotes our request back.

use std::{cmp::Reverse, collections::BTreeSet, sync::LazyLock};

use base64::{Engine, engine::general_purpose::STANDARD};
use regex::Regex;

use crate::model::secrets::MASK;

/// Signatures, hashed passwords and encoded values are all long runs of this alphabet.
static ENCODED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("[A-Za-z0-9+]{40,}[A-Za-z0-9+/=]*").expect("a valid pattern"));

const LONGEST_MESSAGE: usize = 1000;

#[derive(Clone, Default)]
pub struct Redactor {
    /// Longest first, so that a secret that contains another goes whole.
    spellings: BTreeSet<(Reverse<usize>, String)>,
}

impl Redactor {
    pub fn conceal(&mut self, secrets: impl IntoIterator<Item = String>) {
        for secret in secrets.into_iter().filter(|secret| !secret.is_empty()) {
            let quoted = in_json(&secret);
            let twice = in_json(&quoted);
            let spellings = [in_json(&twice), twice, quoted, STANDARD.encode(&secret), secret];
            self.spellings.extend(spellings.map(|spelling| (Reverse(spelling.len()), spelling)));
        }
    }

    /// `text` without secrets or control characters, and short enough for a status.
    pub fn scrub(&self, text: &str) -> String {
        // A quoted request holds secrets in more encodings than can be listed, so none of it is kept.
        let text = match text.find("{\"").or_else(|| text.find("{\\\"")) {
            Some(start) if !self.spellings.is_empty() => format!("{}(JSON left out)", &text[..start]),
            _ => text.to_owned(),
        };
        let text = self.spellings.iter().fold(text, |text, (_, secret)| text.replace(secret, MASK));
        let text = ENCODED.replace_all(&text, MASK);
        text.chars().map(|c| if c.is_control() { ' ' } else { c }).take(LONGEST_MESSAGE).collect()
    }
}

/// As it reads between the quotes of a JSON string.
fn in_json(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_goes_in_every_spelling_and_ids_stay() {
        let mut redactor = Redactor::default();
        redactor.conceal([r#"pa"ss\w0rd"#.to_owned()]);
        let id = "c0123456789abcdef0123456789abcdef";
        for (said, shown) in [
            (r#"bad password pa"ss\w0rd"#.to_owned(), "bad password (secret)".to_owned()),
            (r#"near pa\"ss\\w0rd"#.into(), "near (secret)".into()),
            (format!("got {}", STANDARD.encode(r#"pa"ss\w0rd"#)), "got (secret)".into()),
            (format!("Signature={}", "ab".repeat(32)), "Signature=(secret)".into()),
            (r#"bad body {"RawValues":"eyJhIjoiYiJ9"}"#.into(), "bad body (JSON left out)".into()),
            (format!("cluster {id}\0 is busy"), format!("cluster {id}  is busy")),
        ] {
            assert_eq!(redactor.scrub(&said), shown);
        }
    }
}
