//! Compose's scalar types, and Kubernetes' rules for names. An error completes "this field …".

use jiff::SignedDuration;

pub type Parsed<T> = Result<T, &'static str>;

pub const LABEL_VALUE_RULE: &str =
    "must be at most 63 letters, digits, `-`, `_` and `.`, beginning and ending with a letter or digit";

pub fn boolean(text: &str) -> Parsed<bool> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" => Ok(true),
        "false" | "no" | "off" => Ok(false),
        _ => Err("must be true or false"),
    }
}

/// A number that fits Kubernetes' signed 32 bits.
pub fn count(text: &str) -> Parsed<u32> {
    let number = text.parse::<i32>().ok().and_then(|number| number.try_into().ok());
    number.ok_or("must be a whole number, 0 or more")
}

/// A duration such as `1m30s`, rounded up to the whole seconds that Kubernetes counts in.
pub fn seconds(text: &str) -> Parsed<u32> {
    const RULE: &str = "must be a duration such as 30s or 1m30s";
    let duration: SignedDuration = if text == "0" { "0s" } else { text }.parse().map_err(|_| RULE)?;
    if duration.is_negative() || duration.as_secs() >= i32::MAX.into() {
        return Err(RULE);
    }
    Ok(duration.as_secs_f64().ceil() as u32)
}

/// A size such as `512m` or `1.5gb`. Compose's units are binary.
pub fn bytes(text: &str) -> Parsed<u64> {
    const RULE: &str = "must be a size such as 512m or 2g";
    let text = text.to_ascii_lowercase();
    let (amount, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let factor = match unit {
        "" | "b" => 1_u64,
        "k" | "kb" | "kib" => 1 << 10,
        "m" | "mb" | "mib" => 1 << 20,
        "g" | "gb" | "gib" => 1 << 30,
        _ => return Err(RULE),
    };
    scaled(amount.trim_end(), factor).ok_or(RULE)
}

pub fn millicores(text: &str) -> Parsed<u64> {
    scaled(text, 1000).ok_or("must be a number of cores such as 0.5")
}

/// Never rounds down to zero, which would mean "no limit".
fn scaled(amount: &str, factor: u64) -> Option<u64> {
    let product = amount.parse::<f64>().ok()? * factor as f64;
    (0.0..1e15).contains(&product).then(|| (product.round() as u64).max(u64::from(product > 0.0)))
}

/// A size as the API server spells it, so that it reads back unchanged.
pub fn memory_quantity(bytes: u64) -> String {
    let binary = [(1 << 40, "Ti"), (1 << 30, "Gi"), (1 << 20, "Mi"), (1 << 10, "Ki")];
    let decimal = [(1_000_000_000_000, "T"), (1_000_000_000, "G"), (1_000_000, "M"), (1000, "k")];
    let fits = |(factor, _): &(u64, &str)| bytes.is_multiple_of(*factor);
    let (factor, suffix) = binary.into_iter().chain(decimal).find(fits).unwrap_or((1, ""));
    format!("{}{suffix}", bytes / factor)
}

pub fn cpu_quantity(millicores: u64) -> String {
    if millicores.is_multiple_of(1000) { (millicores / 1000).to_string() } else { format!("{millicores}m") }
}

pub fn absolute_path(text: &str) -> Parsed<String> {
    text.starts_with('/').then(|| text.to_owned()).ok_or("needs an absolute path in the container")
}

pub fn dns_label(text: &str) -> Parsed<String> {
    let rule = "must be at most 63 lowercase letters, digits and hyphens";
    is_dns_label(text).then(|| text.to_owned()).ok_or(rule)
}

pub fn dns_name(text: &str) -> Parsed<String> {
    let rule = "must be a Kubernetes name: lowercase letters, digits, hyphens and dots";
    is_dns_name(text).then(|| text.to_owned()).ok_or(rule)
}

pub fn is_dns_label(text: &str) -> bool {
    is_label_value(text) && !text.contains(|c: char| c.is_ascii_uppercase() || c == '_' || c == '.')
}

fn is_dns_name(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(is_dns_label)
}

pub fn is_label_value(text: &str) -> bool {
    let is_alphanumeric = |c: char| c.is_ascii_alphanumeric();
    text.len() <= 63 && is_word(text) && text.starts_with(is_alphanumeric) && text.ends_with(is_alphanumeric)
}

pub fn is_annotation_key(text: &str) -> bool {
    match text.split_once('/') {
        Some((prefix, name)) => is_dns_name(prefix) && is_label_value(name),
        None => is_label_value(text),
    }
}

/// Whether it can name a variable, and be part of a key in a Secret.
pub fn is_variable_name(text: &str) -> bool {
    text.len() <= 128 && is_word(text) && text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
}

fn is_word(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}
