//! What is read from CCE on demand: the catalog, kubeconfigs and machines.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Cce, cluster::Clusters, cluster_fields::TIERS, in_cluster, node};
use crate::{
    cloud::{Call, Class, CloudError, Driver, Result, Scope, wire},
    model::{
        json,
        lookup::{Catalog, CatalogVersion, ClusterMachine, Kubeconfig, KubeconfigRequest},
        version::Version,
    },
};

const HOUR: Duration = Duration::from_hours(1);
const DAY: Duration = Duration::from_hours(24);
/// Huawei wants fifteen minutes by its own clock.
const SHORTEST_LIFE: Duration = Duration::from_mins(20);
const MOST_DAYS: u64 = 1825;

/// The newest in OTC's version policy.
const OTC_VERSIONS: [&str; 2] = ["1.32", "1.33"];

/// CCE has no call that lists tiers or systems, so those are the documented ones.
pub(super) async fn catalog(cce: Cce, scope: &Scope<'_>) -> Result<Catalog> {
    let systems = [cce.pick("Huawei Cloud EulerOS 2.0", "HCE OS 2.0"), "EulerOS 2.9", "Ubuntu 22.04"];
    Ok(Catalog {
        versions: if cce == Cce::Huawei { versions(scope).await? } else { otc_versions(scope).await? },
        tiers: TIERS.map(String::from).into(),
        systems: systems.map(String::from).into(),
    })
}

/// OTC has no call for these either, but a cluster that runs a later one shows that it is on offer.
async fn otc_versions(scope: &Scope<'_>) -> Result<Vec<CatalogVersion>> {
    let mut versions: BTreeSet<Version> = OTC_VERSIONS.iter().filter_map(|text| text.parse().ok()).collect();
    let newest = versions.last().copied();
    let clusters = Clusters(Cce::Otc).list(scope).await?;
    let running = clusters.iter().filter_map(|cluster| Some(cluster.version()?.minor_only()));
    versions.extend(running.filter(|version| Some(*version) > newest));
    let entry = |version: &Version| CatalogVersion { version: version.to_string(), upgrades_to: Vec::new() };
    Ok(versions.iter().map(entry).collect())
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
pub(super) async fn kubeconfig(
    cce: Cce,
    scope: &Scope<'_>,
    request: KubeconfigRequest,
) -> Result<Kubeconfig> {
    let cluster = scope.cluster();
    let (term, expires_at) = certificate_term(cce, request.ttl.map_or(HOUR, |ttl| ttl.0))?;
    let call = Call::post("CreateKubernetesClusterCert", &in_cluster("/clustercert"), &[&cluster.id]);
    let issued = scope.read(call.body(term)).await?;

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

/// The request for a certificate that lasts at least `ttl`, and when that ends. OTC counts whole days.
fn certificate_term(cce: Cce, ttl: Duration) -> Result<(Value, Timestamp)> {
    let days = ttl.as_secs().div_ceil(DAY.as_secs()).max(1);
    if days > MOST_DAYS {
        return Err(CloudError::new(
            Class::Invalid,
            format!("a CCE certificate lasts at most {MOST_DAYS} days"),
        ));
    }
    let end = Timestamp::now() + cce.pick(ttl.max(SHORTEST_LIFE), DAY * days as u32);
    let exact = json!({"expire_at": end.strftime("%F %T +0000 UTC").to_string()});
    Ok((cce.pick(exact, json!({"duration": days})), end))
}

/// CCE does not show its masters.
pub(super) async fn machines(cce: Cce, scope: &Scope<'_>) -> Result<Vec<ClusterMachine>> {
    let machine = |raw: &Value| {
        let text = |pointer| json::text(raw, pointer).map(String::from);
        let state = text("/status/phase").unwrap_or_default();
        ClusterMachine {
            id: node::id(raw).into(),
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
