//! The one source of every kubeconfig's server, certificate authority and client credentials.

use std::collections::HashMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use anyhow::Context;
use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::{
    BasicConstraints, Certificate, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa,
    KeyPair, KeyUsagePurpose, SanType,
};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};
use serde_json::{Value, json};

use super::kubernetes::stand_in::StandIn;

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

/// Issues each cluster's credentials, and recognises them.
pub(super) struct Authority {
    /// Where the Kubernetes APIs listen.
    address: SocketAddr,
    issued: Mutex<HashMap<String, Credentials>>,
    /// The real cluster that stands in for all emulated ones.
    pub stand_in: Option<StandIn>,
}

struct Credentials {
    certificate: Certificate,
    token: String,
}

impl Authority {
    pub async fn new(address: SocketAddr, kubeconfig: Option<&Path>) -> anyhow::Result<Authority> {
        let mut stand_in = None;
        if let Some(path) = kubeconfig {
            let read = StandIn::from_kubeconfig(path).await;
            stand_in = Some(read.with_context(|| format!("cannot use {}", path.display()))?);
        }
        Ok(Authority { address, issued: Mutex::default(), stand_in })
    }

    pub fn access(&self, cluster_id: &str) -> Access {
        let mut issued = self.issued.lock().unwrap_or_else(PoisonError::into_inner);
        let credentials = issued.entry(cluster_id.to_owned()).or_insert_with(|| Credentials {
            certificate: PKI.client_certificate(cluster_id).expect("the parameters are valid"),
            token: super::ids::alphanumeric(48),
        });
        Access {
            server: format!("https://{}/clusters/{cluster_id}", self.address),
            certificate_authority: BASE64_STANDARD.encode(PKI.authority.pem()),
            client_certificate: BASE64_STANDARD.encode(credentials.certificate.pem()),
            client_key: BASE64_STANDARD.encode(PKI.client_key.serialize_pem()),
            token: credentials.token.clone(),
        }
    }

    /// Whether a bearer token, or a certificate that TLS has verified, was issued for this very cluster.
    pub fn admits(&self, cluster_id: &str, token: Option<&str>, certificate: Option<&[u8]>) -> bool {
        let issued = self.issued.lock().unwrap_or_else(PoisonError::into_inner);
        issued
            .get(cluster_id)
            .is_some_and(|own| token == Some(&own.token) || certificate == Some(own.certificate.der()))
    }
}

/// The TLS settings of the Kubernetes listener.
pub(super) fn server_config() -> Arc<ServerConfig> {
    PKI.server_config.clone()
}

/// Made once per process, so that starting another sandbox stays cheap.
static PKI: LazyLock<Pki> = LazyLock::new(|| Pki::new().expect("the parameters are valid"));

struct Pki {
    authority: CertifiedIssuer<'static, KeyPair>,
    client_key: KeyPair,
    server_config: Arc<ServerConfig>,
}

impl Pki {
    fn new() -> anyhow::Result<Pki> {
        let mut params = named("fleetwright-sandbox");
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        let authority = CertifiedIssuer::self_signed(params, KeyPair::generate()?)?;

        let mut params = named("kube-apiserver");
        params.subject_alt_names = vec![SanType::IpAddress(Ipv4Addr::LOCALHOST.into())];
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        let server_key = KeyPair::generate()?;
        let chain = vec![params.signed_by(&server_key, &authority)?.der().clone()];

        let mut roots = RootCertStore::empty();
        roots.add(authority.der().clone())?;
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        // A client without a certificate may still have a token.
        let clients = WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone())
            .allow_unauthenticated()
            .build()?;
        let config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_client_cert_verifier(clients)
            .with_single_cert(chain, server_key.into())?;
        Ok(Pki { authority, client_key: KeyPair::generate()?, server_config: config.into() })
    }

    fn client_certificate(&self, cluster_id: &str) -> Result<Certificate, rcgen::Error> {
        let mut params = named(cluster_id);
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ClientAuth];
        params.signed_by(&self.client_key, &self.authority)
    }
}

fn named(common_name: &str) -> CertificateParams {
    let mut params = CertificateParams::default();
    params.distinguished_name.push(DnType::CommonName, common_name);
    params.use_authority_key_identifier_extension = true;
    params
}
