//! Who is calling, and what they may do.

use std::{
    collections::HashMap,
    sync::{PoisonError, RwLock},
    time::{Duration, Instant},
};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use sha2::{Digest, Sha256};

use super::{Code, Error, Result, Service};
use crate::model::{kind::Key, token::Role};

/// How long a token is trusted without asking the database. It bounds how long a revoked one works.
pub(super) const TRUSTED_FOR: Duration = Duration::from_secs(2);

pub(super) type TokenHash = [u8; 32];

#[derive(Clone)]
pub struct Caller {
    /// The token's name, for the audit trail.
    pub name: String,
    /// `None` for the instance admin, who has every project.
    pub project: Option<String>,
    pub role: Role,
    pub(super) hash: TokenHash,
}

impl Caller {
    /// Does what the holder of a token asked for earlier, in that token's name.
    pub(super) fn acting_for(name: &str, project: &str) -> Caller {
        Caller {
            name: name.into(),
            project: Some(project.into()),
            role: Role::Editor,
            hash: TokenHash::default(),
        }
    }

    /// Another project's names answer "not found", so that nobody learns which exist.
    pub fn require(&self, project: &str, role: Role) -> Result<()> {
        if self.project.as_ref().is_some_and(|own| own != project) {
            return Err(Error::not_found(&Key::project(project)));
        }
        if self.role < role {
            return Err(
                Code::Forbidden.error(format!("this needs the {role} role, and the token has {}", self.role))
            );
        }
        Ok(())
    }

    pub fn require_instance_admin(&self) -> Result<()> {
        if self.project.is_some() {
            return Err(Code::Forbidden.error("only the instance admin may do this"));
        }
        Ok(())
    }
}

pub(super) struct Tokens {
    admin: TokenHash,
    trusted: RwLock<HashMap<TokenHash, (Caller, Instant)>>,
}

impl Tokens {
    pub fn new(admin_token: &str) -> Tokens {
        Tokens { admin: hash(admin_token), trusted: RwLock::default() }
    }

    /// Makes a revocation hold on this replica at once.
    pub fn distrust_all(&self) {
        self.trusted.write().unwrap_or_else(PoisonError::into_inner).clear();
    }
}

pub fn generate_token() -> String {
    format!("fw_{}", URL_SAFE_NO_PAD.encode(rand::random::<[u8; 32]>()))
}

/// Tokens are random, so a fast hash is enough; and comparing hashes tells nothing of a token by its timing.
pub(super) fn hash(token: &str) -> TokenHash {
    Sha256::digest(token).into()
}

impl Service {
    pub async fn authenticate(&self, token: &str) -> Result<Caller> {
        self.caller(hash(token)).await
    }

    pub(super) async fn caller(&self, hash: TokenHash) -> Result<Caller> {
        if hash == self.tokens.admin {
            return Ok(Caller { name: "instance-admin".into(), project: None, role: Role::Admin, hash });
        }
        let trusted = self.tokens.trusted.read().unwrap_or_else(PoisonError::into_inner).get(&hash).cloned();
        let now = Instant::now();
        if let Some((caller, _)) = trusted.filter(|(_, until)| now < *until) {
            return Ok(caller);
        }
        let token = self.store.token_by_hash(&hash).await?;
        let token =
            token.ok_or_else(|| Code::Unauthenticated.error("the token is unknown, expired or revoked"))?;
        let life = token
            .expires_at
            .map(|expiry| expiry.duration_since(jiff::Timestamp::now()).try_into().unwrap_or_default());
        let caller = Caller { name: token.name, project: Some(token.project), role: token.role, hash };
        let mut trusted = self.tokens.trusted.write().unwrap_or_else(PoisonError::into_inner);
        trusted.retain(|_, (_, until)| now < *until);
        trusted.insert(hash, (caller.clone(), now + life.unwrap_or(TRUSTED_FOR).min(TRUSTED_FOR)));
        Ok(caller)
    }
}
