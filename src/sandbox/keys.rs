//! The keys that a cloud accepts, and the hashes that signature verifiers are made of.

use std::collections::HashMap;

use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};

#[derive(Clone, Debug)]
pub struct Key {
    pub id: String,
    pub secret: String,
    /// Which of the cloud's accounts it opens.
    pub(super) account: usize,
}

impl Key {
    pub fn new(id: String, secret: String) -> Key {
        Key { id, secret, account: 0 }
    }
}

/// By key id.
pub type Keys = HashMap<String, Key>;

pub fn sha256_hex(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

pub fn hmac_sha256(key: &[u8], message: &str) -> Vec<u8> {
    let mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    mac.chain_update(message).finalize().into_bytes().to_vec()
}

/// The value of `name` in a header such as `SCHEME Credential=a, SignedHeaders=b, Signature=c`.
pub fn authorization_part<'a>(header: &'a str, name: &str) -> Option<&'a str> {
    header.split([' ', ',']).find_map(|part| part.strip_prefix(name)?.strip_prefix('='))
}
