//! The one source of every kubeconfig's server, certificate authority and client credentials.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::Context;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::http::Fields;

/// How to reach one cluster's Kubernetes API. Certificates and key are PEM in base64, as in a kubeconfig.
#[derive(Clone, Debug)]
pub struct Access {
    pub server: String,
    pub certificate_authority: String,
    pub client_certificate: String,
    pub client_key: String,
    pub token: String,
}

impl Access {
    /// A kubeconfig's `user` that logs in with the client certificate.
    pub fn certificate_user(&self) -> Value {
        json!({"client-certificate-data": self.client_certificate, "client-key-data": self.client_key})
    }

    /// A kubeconfig with one context.
    pub fn kubeconfig(&self, name: &str, user: Value) -> Value {
        let cluster =
            json!({"server": self.server, "certificate-authority-data": self.certificate_authority});
        json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": name, "cluster": cluster}],
            "users": [{"name": "admin", "user": user}],
            "contexts": [{"name": name, "context": {"cluster": name, "user": "admin"}}],
            "current-context": name,
        })
    }
}

pub fn yaml(kubeconfig: &Value) -> String {
    serde_saphyr::to_string(kubeconfig).expect("JSON can always be written as YAML")
}

pub(super) struct Authority {
    /// The real cluster that stands in for all emulated ones.
    stand_in: Option<Access>,
}

/// A certificate and its key, made on first use so that starting stays cheap.
static IDENTITY: LazyLock<(String, String)> = LazyLock::new(|| {
    let made = rcgen::generate_simple_self_signed(["sandbox.invalid".to_owned()]).expect("the name is valid");
    (BASE64_STANDARD.encode(made.cert.pem()), BASE64_STANDARD.encode(made.signing_key.serialize_pem()))
});

impl Authority {
    pub fn new(kubeconfig: Option<&Path>) -> anyhow::Result<Authority> {
        let read = |path: &Path| read(path).with_context(|| format!("cannot use {}", path.display()));
        Ok(Authority { stand_in: kubeconfig.map(read).transpose()? })
    }

    pub fn access(&self, cluster_id: &str) -> Access {
        self.stand_in.clone().unwrap_or_else(|| Access {
            server: format!("https://{cluster_id}.sandbox.invalid"),
            certificate_authority: IDENTITY.0.clone(),
            client_certificate: IDENTITY.0.clone(),
            client_key: IDENTITY.1.clone(),
            token: super::ids::alphanumeric(48),
        })
    }
}

/// The current context of a kubeconfig whose credentials are inline.
fn read(path: &Path) -> anyhow::Result<Access> {
    let file: Value = serde_saphyr::from_str(&std::fs::read_to_string(path)?)?;
    let entry = |kind: &str, name: &Value| {
        let found = file[format!("{kind}s")].items().iter().find(|entry| entry["name"] == *name);
        found.map(|entry| &entry[kind]).with_context(|| format!("it has no {kind} named {name}"))
    };
    let context = entry("context", &file["current-context"])?;
    let (cluster, user) = (entry("cluster", &context["cluster"])?, entry("user", &context["user"])?);
    Ok(Access {
        server: cluster["server"].text().to_owned(),
        certificate_authority: cluster["certificate-authority-data"].text().to_owned(),
        client_certificate: user["client-certificate-data"].text().to_owned(),
        client_key: user["client-key-data"].text().to_owned(),
        token: user["token"].text().to_owned(),
    })
}
