//! Reads a kubeconfig as data: a server, its authority and inline credentials, and nothing else.

use base64::prelude::{BASE64_STANDARD, Engine};
use kube::{
    Config,
    config::{AuthInfo, Kubeconfig},
};
use rustls::pki_types::{CertificateDer, pem::PemObject};

/// The settings of the current context. An error never quotes the file.
pub fn read(text: &str) -> Result<Config, &'static str> {
    let file = Kubeconfig::from_yaml(text).map_err(|_| "is unreadable")?;
    let current = file.contexts.iter().find(|entry| Some(&entry.name) == file.current_context.as_ref());
    let context = current.or(file.contexts.first()).and_then(|entry| entry.context.as_ref());
    let context = context.ok_or("has no context")?;
    let cluster = file.clusters.iter().find(|entry| entry.name == context.cluster);
    let cluster = cluster.and_then(|entry| entry.cluster.as_ref()).ok_or("has no cluster")?;
    let user = file.auth_infos.iter().find(|entry| Some(&entry.name) == context.user.as_ref());
    let user = user.and_then(|entry| entry.auth_info.as_ref()).ok_or("has no user")?;

    let server = cluster.server.as_deref().filter(|server| server.starts_with("https://"));
    let mut config = Config::new(server.and_then(|url| url.parse().ok()).ok_or("names no https server")?);
    let authority = cluster.certificate_authority_data.as_deref().and_then(certificates);
    config.root_cert = Some(authority.ok_or("has no inline certificate authority")?);
    config.auth_info = inline_credentials(user).ok_or("has no inline credentials")?;
    // A retry could repeat a write, and would hide a disruption budget's 429.
    config.default_retry = false;
    Ok(config)
}

fn certificates(encoded: &str) -> Option<Vec<Vec<u8>>> {
    let pem = BASE64_STANDARD.decode(encoded).ok()?;
    let found: Vec<_> = CertificateDer::pem_slice_iter(&pem).flatten().map(|der| der.to_vec()).collect();
    (!found.is_empty()).then_some(found)
}

fn inline_credentials(user: &AuthInfo) -> Option<AuthInfo> {
    let has_certificate = user.client_certificate_data.is_some() && user.client_key_data.is_some();
    (has_certificate || user.token.is_some()).then(|| AuthInfo {
        token: user.token.clone(),
        client_certificate_data: user.client_certificate_data.clone(),
        client_key_data: user.client_key_data.clone(),
        ..AuthInfo::default()
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn file(cluster: Value, user: Value) -> String {
        let authority = rcgen::generate_simple_self_signed(["localhost".into()]).unwrap().cert.pem();
        let mut settings = json!({
            "server": "https://127.0.0.1:6443",
            "certificate-authority-data": BASE64_STANDARD.encode(authority),
        });
        json_patch::merge(&mut settings, &cluster);
        let file = json!({
            "clusters": [{"name": "c", "cluster": settings}],
            "users": [{"name": "u", "user": user}],
            "contexts": [{"name": "x", "context": {"cluster": "c", "user": "u"}}],
            "current-context": "x",
        });
        file.to_string()
    }

    #[test]
    fn commands_files_proxies_and_skipped_tls_are_inert() {
        let cluster = json!({
            "insecure-skip-tls-verify": true,
            "certificate-authority": "ca.pem",
            "proxy-url": "http://127.0.0.1:1",
        });
        let user = json!({
            "token": "t",
            "tokenFile": "token",
            "client-certificate": "cert.pem",
            "client-key": "key.pem",
            "exec": {"command": "false"},
            "auth-provider": {"name": "gcp", "config": {"cmd-path": "false"}},
            "as": "admin",
        });
        let config = read(&file(cluster, user)).unwrap();
        assert_eq!(json!(config.auth_info), json!({"token": "t"}));
        assert!(!config.accept_invalid_certs);
        assert_eq!((config.proxy_url, config.root_cert_file), (None, None));
    }

    #[test]
    fn a_file_that_depends_on_them_is_refused() {
        let token = || json!({"token": "t"});
        let no_authority = "has no inline certificate authority";
        for (cluster, user, expected) in [
            (json!({}), json!({"exec": {"command": "false"}}), "has no inline credentials"),
            (json!({}), json!({"tokenFile": "token"}), "has no inline credentials"),
            (json!({}), json!({"client-certificate": "a", "client-key": "b"}), "has no inline credentials"),
            (json!({"server": "http://127.0.0.1"}), token(), "names no https server"),
            (
                json!({"certificate-authority-data": null, "certificate-authority": "a"}),
                token(),
                no_authority,
            ),
            (
                json!({"certificate-authority-data": "", "insecure-skip-tls-verify": true}),
                token(),
                no_authority,
            ),
        ] {
            assert_eq!(read(&file(cluster, user)).err(), Some(expected));
        }
    }
}
