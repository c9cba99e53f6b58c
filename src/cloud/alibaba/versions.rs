//! The Kubernetes versions on offer. ACK takes them only in full, such as `1.34.1-aliyun.1`.

use std::collections::BTreeSet;

use serde_json::Value;

use super::cluster_fields::TIERS;
use crate::{
    cloud::{Call, Result, Scope, wire},
    model::{
        json,
        lookup::{Catalog, CatalogVersion},
    },
};

/// ACK's `cluster_type` and `profile` for one of our cluster types.
pub fn flavour(cluster_type: Option<&str>) -> (&'static str, Option<&'static str>) {
    match cluster_type {
        Some("dedicated") => ("Kubernetes", None),
        Some("serverless") => ("ManagedKubernetes", Some("Serverless")),
        _ => ("ManagedKubernetes", Some("Default")),
    }
}

pub async fn creatable(scope: &Scope<'_>, cluster_type: Option<&str>) -> Result<Vec<String>> {
    let entries = read(scope, metadata(scope, cluster_type)).await?;
    Ok(entries.iter().filter_map(|entry| json::text(entry, "/version")).map(Into::into).collect())
}

/// Where one upgrade leads from `running`. Some minors never existed, so only ACK knows.
pub async fn upgrades(scope: &Scope<'_>, cluster_type: Option<&str>, running: &str) -> Result<Vec<String>> {
    let call = metadata(scope, cluster_type)
        .query("Mode", "supported")
        .query("KubernetesVersion", running)
        .query("QueryUpgradableVersion", true);
    let entries = read(scope, call).await?;
    let steps = entries.iter().flat_map(|entry| json::list(entry, "/upgradable_versions"));
    Ok(steps.filter_map(Value::as_str).map(Into::into).collect())
}

pub async fn catalog(scope: &Scope<'_>) -> Result<Catalog> {
    let mut versions = Vec::new();
    for version in creatable(scope, None).await? {
        versions.push(CatalogVersion { upgrades_to: upgrades(scope, None, &version).await?, version });
    }
    let entries = read(scope, metadata(scope, None)).await?;
    let images = entries.iter().flat_map(|entry| json::list(entry, "/images"));
    let systems: BTreeSet<&str> = images.filter_map(|image| json::text(image, "/image_type")).collect();
    Ok(Catalog {
        versions,
        tiers: TIERS.map(Into::into).into(),
        systems: systems.into_iter().map(Into::into).collect(),
    })
}

fn metadata(scope: &Scope<'_>, cluster_type: Option<&str>) -> Call {
    let (cluster_type, profile) = flavour(cluster_type);
    let call = Call::get("DescribeKubernetesVersionMetadata", "/api/v1/metadata/versions", &[])
        .query("Region", scope.region)
        .query("ClusterType", cluster_type);
    match profile {
        Some(profile) => call.query("Profile", profile),
        None => call,
    }
}

async fn read(scope: &Scope<'_>, call: Call) -> Result<Vec<Value>> {
    wire::items(scope.read_catalog(call).await?, "")
}
