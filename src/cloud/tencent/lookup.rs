//! What is read on demand: catalogs, kubeconfigs and machines.

use serde_json::{Value, json};

use super::{
    api::{self, column, on_cluster, tke},
    backing::SERVERS,
};
use crate::{
    cloud::{Class, CloudError, Result, Scope, wire},
    model::{
        json,
        lookup::{AddonTemplate, Catalog, CatalogVersion, ClusterMachine, Kubeconfig, KubeconfigRequest},
        version::Version,
    },
};

/// TKE ships even minors only.
const UPGRADE_STRIDE: u16 = 2;

async fn offers(scope: &Scope<'_>, action: &'static str, pointer: &str) -> Result<Vec<Value>> {
    wire::items(scope.read_catalog(tke(action, json!({}))).await?, pointer)
}

/// The versions for new clusters, oldest first.
pub async fn versions(scope: &Scope<'_>) -> Result<Vec<(Version, String)>> {
    let offers = offers(scope, "DescribeVersions", "/VersionInstanceSet").await?;
    let parse = |text: &str| Some((text.parse().ok()?, text.to_owned()));
    let mut versions: Vec<_> = column(&offers, "/Version").into_iter().filter_map(parse).collect();
    versions.sort();
    Ok(versions)
}

pub async fn images(scope: &Scope<'_>) -> Result<Vec<Value>> {
    let mut images = offers(scope, "DescribeOSImages", "/OSImageSeriesSet").await?;
    images.retain(|image| image["Status"] != "offline");
    Ok(images)
}

pub async fn catalog(scope: &Scope<'_>) -> Result<Catalog> {
    let versions = versions(scope).await?;
    let entry = |(from, text): &(Version, String)| {
        let steps =
            versions.iter().filter(|(to, _)| to > from && to.minor() <= from.minor() + UPGRADE_STRIDE);
        CatalogVersion { version: text.clone(), upgrades_to: steps.map(|(_, text)| text.clone()).collect() }
    };
    let tiers = offers(scope, "DescribeClusterLevelAttribute", "/Items").await?;
    let tier = |tier: &Value| Some(format!("L{}", tier["NodeCount"].as_u64()?));
    Ok(Catalog {
        versions: versions.iter().map(entry).collect(),
        // A tier's `Name` is for display. Requests spell it by its node count.
        tiers: tiers.iter().filter_map(tier).collect(),
        systems: column(&images(scope).await?, "/OsName").into_iter().map(Into::into).collect(),
    })
}

/// TKE tells only the latest version of each add-on.
pub async fn addon_catalog(scope: &Scope<'_>) -> Result<Vec<AddonTemplate>> {
    let charts = scope.read_catalog(tke("GetTkeAppChartList", json!({"ClusterType": "tke"}))).await?;
    let template = |chart: &Value| {
        let name = json::text(chart, "/Name")?;
        Some(AddonTemplate {
            template: name.into(),
            versions: json::text(chart, "/LatestVersion").into_iter().map(Into::into).collect(),
            built_in: name == "cbs",
            ..AddonTemplate::default()
        })
    };
    Ok(wire::items(charts, "/AppCharts")?.iter().filter_map(template).collect())
}

/// TKE hands out a kubeconfig for a closed endpoint too, so the endpoint is looked at first.
pub async fn kubeconfig(scope: &Scope<'_>, request: KubeconfigRequest) -> Result<Kubeconfig> {
    let cluster_id = &scope.cluster().id;
    let endpoints = scope.read(on_cluster("DescribeClusterEndpoints", cluster_id, json!({}))).await?;
    let public = !request.private && json::text(&endpoints, "/ClusterExternalEndpoint").is_some();
    if !public && json::text(&endpoints, "/ClusterIntranetEndpoint").is_none() {
        let fields = if request.private { "endpoint.private" } else { "endpoint.public or endpoint.private" };
        return Err(CloudError::new(Class::Invalid, format!("the cluster's API is closed; set {fields}")));
    }
    let call = on_cluster("DescribeClusterKubeconfig", cluster_id, json!({"IsExtranet": public}));
    let reply = scope.read(call).await?;
    let text = json::text(&reply, "/Kubeconfig").ok_or_else(|| CloudError::garbled("the kubeconfig"))?;
    Ok(Kubeconfig { kubeconfig: text.into(), expires_at: None })
}

pub async fn machines(scope: &Scope<'_>) -> Result<Vec<ClusterMachine>> {
    let cluster = scope.cluster();
    let mut nodes = api::instances(scope, &cluster.id, json!({})).await?;
    if cluster.text("type") == Some("dedicated") {
        nodes.extend(api::instances(scope, &cluster.id, json!({"InstanceRole": "MASTER_ETCD"})).await?);
    }
    let servers = SERVERS.read(scope, &nodes.iter().collect::<Vec<_>>()).await?;
    let server_of = |node| json::text(node, "/InstanceId").and_then(|id| servers.get(id));
    Ok(nodes.iter().map(|node| machine(node, server_of(node).unwrap_or(&Value::Null))).collect())
}

fn machine(node: &Value, server: &Value) -> ClusterMachine {
    let text = |raw, pointer| json::text(raw, pointer).map(String::from);
    let state = text(node, "/InstanceState").unwrap_or_default();
    let ready = state == "running";
    ClusterMachine {
        id: text(node, "/InstanceId").unwrap_or_default(),
        role: if node["InstanceRole"] == "MASTER_ETCD" { "master" } else { "worker" }.into(),
        state,
        ready,
        name: text(server, "/InstanceName"),
        pool_id: text(node, "/NodePoolId"),
        server_id: text(node, "/InstanceId"),
        r#type: text(server, "/InstanceType"),
        zone: text(server, "/Placement/Zone"),
        version: None,
        private_ip: text(node, "/LanIP"),
        public_ip: text(server, "/PublicIpAddresses/0"),
        // A healthy node has a "reason" too.
        message: text(node, "/FailedReason").filter(|_| !ready),
    }
}
