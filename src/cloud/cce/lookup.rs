//! What is read from CCE on demand: the catalog, kubeconfigs and machines.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{Cce, cluster_fields::TIERS, in_cluster, node};
use crate::{
    cloud::{Call, CloudError, Result, Scope, wire},
    model::{
        json,
        lookup::{Catalog, CatalogVersion, ClusterMachine, Kubeconfig, KubeconfigRequest},
        version::Version,
    },
};

const DAY: u64 = 24 * 3600;

/// CCE has no call that lists tiers or systems, so those are the documented ones. OTC has none for versions.
pub(super) async fn catalog(cce: Cce, scope: &Scope<'_>) -> Result<Catalog> {
    let systems = [cce.pick("Huawei Cloud EulerOS 2.0", "HCE OS 2.0"), "EulerOS 2.9", "Ubuntu 22.04"];
    Ok(Catalog {
        versions: if cce == Cce::Huawei { versions(scope).await? } else { Vec::new() },
        tiers: TIERS.map(String::from).into(),
        systems: systems.map(String::from).into(),
    })
}

/// CCE lists a path for each build of each version. Users choose among minor versions only.
async fn versions(scope: &Scope<'_>) -> Result<Vec<CatalogVersion>> {
    let call = Call::get("ListClusterUpgradePaths", "/api/v3/clusterupgradepaths", &[]);
    let minor = |version: &Value| Some(version.as_str()?.parse::<Version>().ok()?.minor_only());
    let mut steps: BTreeMap<Version, BTreeSet<Version>> = BTreeMap::new();
    for path in wire::items(scope.read_catalog(call).await?, "/upgradePaths")? {
        let Some(from) = minor(&path["version"]) else { continue };
        steps.entry(from).or_default();
        for to in json::list(&path, "/targetVersions").iter().filter_map(minor).filter(|to| *to > from) {
            steps.entry(from).or_default().insert(to);
            steps.entry(to).or_default();
        }
    }
    let entry = |(version, targets): (Version, BTreeSet<Version>)| CatalogVersion {
        version: version.to_string(),
        upgrades_to: targets.iter().map(Version::to_string).collect(),
    };
    Ok(steps.into_iter().map(entry).collect())
}

/// CCE's own file switches TLS verification off for the public address, so this one is put together anew.
pub(super) async fn kubeconfig(scope: &Scope<'_>, request: KubeconfigRequest) -> Result<Kubeconfig> {
    let cluster = scope.cluster();
    let days = request.ttl.map_or(1, |ttl| ttl.0.as_secs().div_ceil(DAY).max(1));
    let call = Call::post("CreateKubernetesClusterCert", &in_cluster("/clustercert"), &[&cluster.id]);
    let expires_at = Timestamp::now() + SignedDuration::from_secs((days * DAY).cast_signed());
    let issued = scope.read(call.body(json!({"duration": days}))).await?;

    let entries = json::list(&issued, "/clusters");
    let server_of =
        |name: &str| json::text(entries.iter().find(|entry| entry["name"] == name)?, "/cluster/server");
    let server =
        server_of("externalCluster").filter(|_| !request.private).or_else(|| server_of("internalCluster"));
    let authority = entries.iter().find_map(|entry| json::text(entry, "/cluster/certificate-authority-data"));
    let credential = |name: &str| json::text(&issued["users"][0]["user"], name);
    let (Some(server), Some(authority), Some(certificate), Some(key)) =
        (server, authority, credential("/client-certificate-data"), credential("/client-key-data"))
    else {
        return Err(CloudError::garbled("a server, its authority or the client's certificate"));
    };
    let name = &cluster.name;
    let config = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": name, "cluster": {"server": server, "certificate-authority-data": authority}}],
        "users": [{"name": name, "user": {"client-certificate-data": certificate, "client-key-data": key}}],
        "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
        "current-context": name,
    });
    Ok(Kubeconfig { kubeconfig: format!("{config:#}\n"), expires_at: Some(expires_at) })
}

/// CCE does not show its masters.
pub(super) async fn machines(cce: Cce, scope: &Scope<'_>) -> Result<Vec<ClusterMachine>> {
    let machine = |raw: &Value| {
        let text = |pointer| json::text(raw, pointer).map(String::from);
        let state = text("/status/phase").unwrap_or_default();
        ClusterMachine {
            id: text("/metadata/uid").unwrap_or_default(),
            role: "worker".into(),
            ready: state == "Active",
            state,
            name: text("/metadata/name"),
            pool_id: node::pool_id(raw).map(Into::into),
            server_id: text("/status/serverId"),
            r#type: text("/spec/flavor"),
            zone: text("/spec/az"),
            private_ip: text("/status/privateIP"),
            public_ip: text("/status/publicIP"),
            ..ClusterMachine::default()
        }
    };
    Ok(node::all(cce, scope).await?.iter().map(machine).collect())
}
