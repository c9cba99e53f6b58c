//! IONOS Managed Kubernetes, through Cloud API v6.

mod cluster;
mod maintenance;
mod pool;

use async_trait::async_trait;
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::Value;

use super::{Call, Class, Cloud, CloudError, Driver, Profile, Reply, Request, Response, Result, Scope};
use crate::model::{
    errors::FieldErrors,
    json,
    kind::Kind,
    lookup::{Catalog, CatalogVersion, ClusterMachine, Kubeconfig, KubeconfigRequest},
    object::State,
    spec::AccountSpec,
    version::Version,
};

pub struct Ionos;

#[async_trait]
impl Cloud for Ionos {
    fn profile(&self) -> Profile {
        Profile {
            title: "IONOS Managed Kubernetes",
            credentials: &[&["token"], &["username", "password"]],
            settings: &["contract_number"],
            // Half of a contract's allowance, which other tools draw on too.
            reads_per_second: 5.0,
            writes_per_second: 1.0,
        }
    }

    fn driver(&self, kind: Kind) -> Option<&'static dyn Driver> {
        match kind {
            Kind::Cluster => Some(&cluster::Clusters),
            Kind::NodePool => Some(&pool::Pools),
            _ => None,
        }
    }

    fn terraform_types(&self) -> &'static [(&'static str, Kind)] {
        &[("ionoscloud_k8s_cluster", Kind::Cluster), ("ionoscloud_k8s_node_pool", Kind::NodePool)]
    }

    fn terraform_region<'a>(&self, attributes: &'a Value) -> Option<&'a str> {
        json::text(attributes, "/location")
    }

    fn check_region(&self, _: &AccountSpec, region: &str) -> Result<(), String> {
        let is_part = |part: &str| {
            !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
        };
        let well_formed = (2..=3).contains(&region.split('/').count()) && region.split('/').all(is_part);
        well_formed.then_some(()).ok_or_else(|| "must be an IONOS location such as de/fra".into())
    }

    fn home_region(&self, _: &AccountSpec) -> String {
        "de/fra".into()
    }

    fn request(&self, account: &AccountSpec, _: &str, call: &Call) -> Result<Request> {
        let call = Call { path: format!("/cloudapi/v6{}", call.path), ..call.clone() };
        let mut request = Request::new(account, "api.ionos.com", &call)?;
        let credentials = &account.credentials;
        let authorization = match (&credentials.token, &credentials.username, &credentials.password) {
            (None, Some(user), Some(password)) => {
                format!("Basic {}", STANDARD.encode(format!("{user}:{password}")))
            }
            (token, ..) => format!("Bearer {}", token.as_deref().unwrap_or_default()),
        };
        request.header("authorization", authorization);
        request.header("accept", "application/json");
        if call.body.is_some() {
            request.header("content-type", "application/json");
        }
        if let Some(contract) = account.contract_number {
            request.header("x-contract-number", contract.to_string());
        }
        Ok(request)
    }

    fn reply(&self, _: &Call, response: &Response) -> Result<Reply> {
        // Where a write names its request at all, it does so as `…/requests/{id}/status`.
        let request_id =
            response.header("location").and_then(|url| url.strip_suffix("/status")?.rsplit('/').next());
        let request_id = request_id.or_else(|| response.header("x-request-id"));
        if response.is_success() {
            return Ok(Reply { body: response.json()?, request_id: request_id.map(Into::into) });
        }
        let body = response.json().unwrap_or_default();
        let messages =
            json::list(&body, "/messages").iter().filter_map(|entry| json::text(entry, "/message"));
        let message = messages.collect::<Vec<_>>().join("; ");
        let code = json::text(&body, "/messages/0/errorCode")
            .map(|code| format!(", code {code}"))
            .unwrap_or_default();
        Err(CloudError::new(class(response.status, &message), message)
            .code(&format!("HTTP {}{code}", response.status))
            .request_id(request_id)
            .retry_after(response.retry_after()))
    }

    async fn catalog(&self, scope: &Scope<'_>) -> Result<Catalog> {
        let offers = versions(scope).await?;
        let parsed: Vec<(Version, &String)> =
            offers.iter().filter_map(|text| Some((text.parse().ok()?, text))).collect();
        let entry = |(version, text): &(Version, &String)| CatalogVersion {
            version: (*text).clone(),
            upgrades_to: parsed
                .iter()
                .filter(|(other, _)| other > version && other.minor() <= version.minor() + 1)
                .map(|(_, text)| (*text).clone())
                .collect(),
        };
        Ok(Catalog { versions: parsed.iter().map(entry).collect(), ..Catalog::default() })
    }

    async fn kubeconfig(&self, scope: &Scope<'_>, _: KubeconfigRequest) -> Result<Kubeconfig> {
        let config =
            scope.read(Call::get("GetKubeconfig", "/k8s/{}/kubeconfig", &[&scope.cluster().id])).await?;
        Ok(Kubeconfig {
            kubeconfig: config.as_str().map_or_else(|| config.to_string(), Into::into),
            expires_at: None,
        })
    }

    async fn machines(&self, scope: &Scope<'_>) -> Result<Vec<ClusterMachine>> {
        let mut machines = Vec::new();
        for pool in pool::Pools.list(scope).await? {
            let nodes =
                list(scope, "ListNodes", "/k8s/{}/nodepools/{}/nodes", &[&scope.cluster().id, &pool.id])
                    .await?;
            machines.extend(nodes.map(|node| machine(&node, &pool.id)));
        }
        Ok(machines)
    }

    fn check_account(&self, account: &AccountSpec, errors: &mut FieldErrors) {
        if account.credentials.username.as_ref().is_some_and(|user| user.contains(':')) {
            errors.spec("credentials.username", "must not contain a colon");
        }
    }
}

/// Busy and out of quota have no status of their own: both come as 422, and only the words differ.
fn class(status: u16, message: &str) -> Class {
    let says = |words: &[&str]| words.iter().any(|word| message.contains(word));
    match status {
        401 => Class::Credentials,
        402 | 403 => Class::Permission,
        404 => Class::NotFound,
        429 => Class::Throttled,
        422 if says(&["DEPLOYING", "UPDATING", "MAINTENANCE", "BUSY", "DESTROYING"]) => Class::Busy,
        422 if says(&["limit", "quota"]) => Class::Quota,
        400..500 => Class::Invalid,
        _ => Class::Unknown,
    }
}

/// These lists have no pages. Depth 1 brings each item's properties.
async fn list(
    scope: &Scope<'_>,
    operation: &'static str,
    path: &str,
    ids: &[&str],
) -> Result<impl Iterator<Item = Value> + use<>> {
    let call = Call::get(operation, path, ids).query("depth", 1).query("pretty", false);
    Ok(scope.read_items(call, "items").await?.values())
}

async fn versions(scope: &Scope<'_>) -> Result<Vec<String>> {
    let offers = scope.read_catalog(Call::get("ListVersions", "/k8s/versions", &[])).await?;
    Ok(json::texts(&offers, "").map(Into::into).collect())
}

fn state(raw: &Value) -> State {
    match json::text(raw, "/metadata/state").unwrap_or("UNKNOWN") {
        "ACTIVE" | "AVAILABLE" => State::Ready,
        "DESTROYING" | "TERMINATED" => State::Deleting,
        word if word.starts_with("FAILED") || word == "SUSPENDED" => {
            State::Failed(format!("IONOS reports {word}, and gives no reason; see its console or support"))
        }
        word => State::Busy(format!("IONOS reports {word}")),
    }
}

fn is_name(name: &str) -> Result<(), &'static str> {
    crate::model::formats::label_value(name)
}

fn machine(node: &Value, pool_id: &str) -> ClusterMachine {
    let text = |pointer| json::text(node, pointer).map(String::from);
    let state = text("/metadata/state").unwrap_or_default();
    ClusterMachine {
        id: text("/id").unwrap_or_default(),
        role: "worker".into(),
        ready: state == "READY",
        state,
        name: text("/properties/name"),
        pool_id: Some(pool_id.into()),
        server_id: text("/id"),
        version: text("/properties/k8sVersion"),
        private_ip: text("/properties/privateIP"),
        public_ip: text("/properties/publicIP"),
        ..ClusterMachine::default()
    }
}
