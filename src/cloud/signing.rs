//! The steps that the clouds' signature schemes share.

use hmac::{Hmac, KeyInit, Mac};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use sha2::{Digest, Sha256};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// Escapes all but RFC 3986's unreserved characters.
pub fn escape(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

/// The pairs, sorted and escaped. The same text is signed and sent.
pub fn canonical_query<'a>(pairs: impl IntoIterator<Item = (&'a String, &'a String)>) -> String {
    let mut pairs: Vec<_> = pairs.into_iter().collect();
    pairs.sort();
    pairs
        .iter()
        .map(|(name, value)| format!("{}={}", escape(name), escape(value)))
        .collect::<Vec<_>>()
        .join("&")
}

/// The canonical request and its list of signed header names. `headers` come sorted by lower-case name.
pub fn canonical_request<'a>(
    method: &str,
    path: &str,
    query: &str,
    headers: impl IntoIterator<Item = (&'a String, &'a String)>,
    body: &str,
) -> (String, String) {
    let (names, block): (Vec<&str>, String) = headers
        .into_iter()
        .map(|(name, value)| (name.as_str(), format!("{name}:{}\n", value.trim())))
        .unzip();
    let names = names.join(";");
    ([method, path, query, &block, &names, &sha256_hex(body)].join("\n"), names)
}

pub fn sha256_hex(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

pub fn hmac_sha256(key: impl AsRef<[u8]>, message: &str) -> Vec<u8> {
    let mac = Hmac::<Sha256>::new_from_slice(key.as_ref()).expect("HMAC takes a key of any length");
    mac.chain_update(message).finalize().into_bytes().to_vec()
}
