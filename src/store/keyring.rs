//! Seals secrets with XChaCha20-Poly1305, bound to the row that holds them.

use std::str::FromStr;

use base64::{Engine, engine::general_purpose::STANDARD};
use chacha20poly1305::{
    XChaCha20Poly1305, XNonce,
    aead::{Aead, KeyInit, Payload},
};
use serde::{Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::{Error, Result};

/// A sealed value is the id of its key, a random nonce, and the ciphertext.
pub(super) type KeyId = [u8; 4];

/// The first key seals; all of them open.
#[derive(Clone)]
pub struct Keyring(Vec<(KeyId, XChaCha20Poly1305)>);

impl Keyring {
    /// A new key, as `--secret-key` takes it.
    pub fn generate() -> String {
        STANDARD.encode(rand::random::<[u8; 32]>())
    }

    pub(super) fn ids(&self) -> Vec<KeyId> {
        self.0.iter().map(|(id, _)| *id).collect()
    }

    pub(super) fn seal(&self, row: Uuid, value: &impl Serialize) -> Result<Vec<u8>> {
        let (id, cipher) = &self.0[0];
        let nonce: [u8; 24] = rand::random();
        let sealed = cipher
            .encrypt(&XNonce::from(nonce), Payload { msg: &serde_json::to_vec(value)?, aad: row.as_bytes() });
        let sealed = sealed.map_err(|_| Error::Unreadable("a secret is too long to seal".into()))?;
        Ok([&id[..], &nonce, &sealed].concat())
    }

    pub(super) fn open<T: DeserializeOwned>(&self, row: Uuid, sealed: &[u8]) -> Result<T> {
        let open = || {
            let (id, rest) = sealed.split_first_chunk()?;
            let (nonce, msg) = rest.split_first_chunk::<24>()?;
            let (_, cipher) = self.0.iter().find(|(known, _)| known == id)?;
            let plain = cipher.decrypt(&XNonce::from(*nonce), Payload { msg, aad: row.as_bytes() }).ok()?;
            serde_json::from_slice(&plain).ok()
        };
        open().ok_or_else(|| Error::Unreadable(format!("no --secret-key opens the secrets of {row}")))
    }
}

impl FromStr for Keyring {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Keyring, Self::Err> {
        let key = |text: &str| {
            let bytes = STANDARD.decode(text.trim()).ok()?;
            Some((*Sha256::digest(&bytes).first_chunk()?, XChaCha20Poly1305::new_from_slice(&bytes).ok()?))
        };
        let keys: Option<_> = text.split(',').map(key).collect();
        keys.map(Keyring)
            .ok_or("a secret key must be 32 bytes in base64; make one with `openssl rand -base64 32`")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_opens_only_in_its_own_row_and_with_its_own_key() {
        let (old, new, row) = (Keyring::generate(), Keyring::generate(), Uuid::new_v4());
        let open = |keys: &str, row, sealed: &[u8]| {
            keys.parse::<Keyring>().unwrap().open::<String>(row, sealed).ok()
        };
        let sealed = old.parse::<Keyring>().unwrap().seal(row, &"hunter2").unwrap();

        assert_eq!(open(&format!("{new},{old}"), row, &sealed).as_deref(), Some("hunter2"));
        assert_eq!(open(&new, row, &sealed), None);
        assert_eq!(open(&old, Uuid::new_v4(), &sealed), None);
        assert_eq!(open(&old, row, &sealed[..10]), None);
    }
}
