//! `token`.

use std::time::Duration;

use anyhow::Result;
use clap::Subcommand;
use reqwest::Method;
use serde_json::json;

use super::{
    http::{Client, name},
    output::{age, table},
};
use crate::{
    cli::{Exit, serve::positive},
    model::{formats, token::Token},
};

#[derive(Subcommand)]
pub enum Tokens {
    /// Create a token, and print its secret this once
    Create {
        #[arg(value_parser = name)]
        name: String,
        /// What it may do
        #[arg(long, default_value = "viewer", value_parser = ["viewer", "editor", "admin"])]
        role: String,
        /// How long it lasts, such as `720h`. Without this, until it is revoked
        #[arg(long, alias = "ttl", value_parser = positive, value_name = "DURATION")]
        expires_in: Option<Duration>,
    },
    /// List tokens
    List,
    /// Revoke a token
    #[command(alias = "delete")]
    Revoke {
        #[arg(value_parser = name)]
        name: String,
    },
}

impl Tokens {
    pub async fn run(self, client: &Client) -> Result<Exit> {
        match self {
            Tokens::Create { name, role, expires_in } => {
                let body =
                    json!({"name": name, "role": role, "expires_in": expires_in.map(formats::Duration)});
                let token: Token =
                    client.json(client.in_project(Method::POST, "tokens").await?.json(&body)).await?;
                client
                    .format
                    .print(&token, || format!("{}\n", token.token.as_deref().unwrap_or_default()))?;
            }
            Tokens::List => {
                let tokens: Vec<Token> =
                    client.list(&format!("/v1/projects/{}/tokens", client.project().await?), &[]).await?;
                let expiry = |token: &Token| {
                    token.expires_at.map_or("never".into(), |time| time.strftime("%FT%TZ").to_string())
                };
                let rows = tokens.iter().map(|token| {
                    vec![token.name.clone(), token.role.to_string(), age(token.created_at), expiry(token)]
                });
                client.format.print(&json!({"items": tokens}), || table("TOKEN ROLE AGE EXPIRES", rows))?;
            }
            Tokens::Revoke { name } => {
                client.send(client.in_project(Method::DELETE, &format!("tokens/{name}")).await?).await?;
                client.format.print(&json!({"name": name, "outcome": "revoked"}), || {
                    format!("token/{name} revoked\n")
                })?;
            }
        }
        Ok(Exit::Done)
    }
}
