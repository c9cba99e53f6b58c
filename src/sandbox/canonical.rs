//! The canonical request that Alibaba's and Huawei's signatures are both computed from.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use super::http::Request;
use super::keys::sha256_hex;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

fn escape(text: &str) -> String {
    percent_encode(text.as_bytes(), ESCAPED).to_string()
}

/// The path with each segment escaped exactly once.
pub fn path(request: &Request) -> String {
    let segments = request.path().split('/').map(|segment| percent_decode_str(segment).decode_utf8_lossy());
    segments.map(|segment| escape(&segment)).collect::<Vec<_>>().join("/")
}

/// The hash of the canonical request. `signed` is the list of header names that the client declared.
pub fn digest(request: &Request, path: &str, signed: &str) -> String {
    let mut pairs = request.query_pairs();
    pairs.sort();
    let query: Vec<_> =
        pairs.iter().map(|(key, value)| format!("{}={}", escape(key), escape(value))).collect();
    let headers: String =
        signed.split(';').map(|name| format!("{name}:{}\n", request.header(name).trim())).collect();
    let lines = [&request.method, path, &query.join("&"), &headers, signed, &sha256_hex(&request.body)];
    sha256_hex(&lines.join("\n"))
}
