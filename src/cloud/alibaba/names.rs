//! ACK's rules for names and tags, and the keys that it adds by itself.

use serde_json::Value;

use crate::model::{errors::FieldErrors, field::Codec, spec::TextMap};

/// Tags and labels on the wire.
pub const PAIRS: Codec = Codec::Pairs("key", "value");

const RESERVED_PREFIXES: [&str; 2] = ["aliyun", "acs:"];
const URL_SCHEMES: [&str; 2] = ["http://", "https://"];
const OWN_KEYS: [&str; 3] = ["ack.aliyun.com", "ack.playeraccount", "k8s.aliyun.com"];

pub fn check_name(name: Option<&str>, errors: &mut FieldErrors) {
    let Some(name) = name else { return };
    let allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || ('\u{4e00}'..='\u{9fff}').contains(&c);
    if !(1..=63).contains(&name.chars().count()) || name.starts_with('-') || !name.chars().all(allowed) {
        let rule = "must be 1 to 63 letters, digits, Chinese characters or hyphens, with no hyphen first";
        errors.spec("cloud_name", rule);
    }
}

pub fn check_tags(tags: &TextMap, errors: &mut FieldErrors) {
    let is_reserved = |text: &str| {
        RESERVED_PREFIXES.iter().any(|prefix| text.starts_with(prefix))
            || URL_SCHEMES.iter().any(|scheme| text.contains(scheme))
    };
    check_own_keys("tags", tags, errors);
    for (key, value) in tags {
        if is_reserved(key) || is_reserved(value) {
            errors.entry("tags", key, "must not start with aliyun or acs:, nor contain http:// or https://");
        } else if !(1..=64).contains(&key.chars().count()) || !(1..=128).contains(&value.chars().count()) {
            errors.entry("tags", key, "needs a key of 1 to 64 characters, and a value of 1 to 128");
        }
    }
}

pub fn check_own_keys(path: &str, map: &TextMap, errors: &mut FieldErrors) {
    for key in map.keys().filter(|key| OWN_KEYS.contains(&key.as_str())) {
        errors.entry(path, key, "ACK sets this key by itself; remove it");
    }
}

/// Takes ACK's own keys out of a spec that was read, so that no update sends them back.
pub fn drop_own_keys(spec: &mut Value) {
    for path in ["tags", "node_labels"] {
        if let Some(Value::Object(map)) = spec.get_mut(path) {
            map.retain(|key, _| !OWN_KEYS.contains(&key.as_str()) && !key.starts_with("acs:"));
        }
    }
}
