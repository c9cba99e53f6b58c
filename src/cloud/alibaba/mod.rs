//! Alibaba Cloud Container Service for Kubernetes (ACK), through API 2015-12-15.

mod addon;
mod autoscaler;
mod cluster;
mod cluster_fields;
mod cluster_rules;
mod machine;
mod maintenance;
mod names;
mod node;
mod pool;
mod pool_fields;
mod protocol;
mod purchase;
mod tasks;
mod upgrade;
mod versions;

use async_trait::async_trait;
use serde_json::Value;

use super::{Call, Cloud, CloudError, Driver, Profile, Reply, Request, Response, Result, Scope};
use crate::model::{
    json,
    kind::Kind,
    lookup::{AddonTemplate, Catalog, ClusterMachine, Kubeconfig, KubeconfigRequest},
    spec::AccountSpec,
};

pub struct Alibaba;

#[async_trait]
impl Cloud for Alibaba {
    fn profile(&self) -> Profile {
        Profile {
            title: "Alibaba Cloud ACK",
            credentials: super::ACCESS_KEYS,
            settings: &[],
            // ACK publishes no rates, so these are modest.
            reads_per_second: 10.0,
            writes_per_second: 2.0,
        }
    }

    fn driver(&self, kind: Kind) -> Option<&'static dyn Driver> {
        match kind {
            Kind::Cluster => Some(&cluster::Clusters),
            Kind::NodePool => Some(&pool::Pools),
            Kind::Node => Some(&node::Nodes),
            Kind::Addon => Some(&addon::Addons),
            _ => None,
        }
    }

    fn terraform_types(&self) -> &'static [(&'static str, Kind)] {
        &[
            ("alicloud_cs_kubernetes", Kind::Cluster),
            ("alicloud_cs_managed_kubernetes", Kind::Cluster),
            ("alicloud_cs_serverless_kubernetes", Kind::Cluster),
            ("alicloud_cs_kubernetes_node_pool", Kind::NodePool),
            ("alicloud_cs_kubernetes_addon", Kind::Addon),
        ]
    }

    /// It is only in `*.{cluster id}.{region}.alicontainer.com`.
    fn terraform_region<'a>(&self, attributes: &'a Value) -> Option<&'a str> {
        json::text(attributes, "/connections/service_domain")?.rsplit('.').nth(2)
    }

    fn check_region(&self, _: &AccountSpec, region: &str) -> Result<(), String> {
        let well_formed = region.contains('-') && crate::model::formats::name(region).is_ok();
        well_formed.then_some(()).ok_or_else(|| "must be an Alibaba Cloud region such as cn-hangzhou".into())
    }

    fn home_region(&self, _: &AccountSpec) -> String {
        "cn-hangzhou".into()
    }

    fn request(&self, account: &AccountSpec, region: &str, call: &Call) -> Result<Request> {
        protocol::request(account, region, call)
    }

    fn reply(&self, _: &Call, response: &Response) -> Result<Reply> {
        protocol::reply(response)
    }

    async fn catalog(&self, scope: &Scope<'_>) -> Result<Catalog> {
        versions::catalog(scope).await
    }

    async fn kubeconfig(&self, scope: &Scope<'_>, request: KubeconfigRequest) -> Result<Kubeconfig> {
        let cluster = scope.cluster();
        let minutes = request.ttl.map_or(60, |ttl| ttl.0.as_secs().div_ceil(60));
        let call = Call::get("DescribeClusterUserKubeconfig", "/k8s/{}/user_config", &[&cluster.id])
            .query("PrivateIpAddress", request.private || cluster.spec["endpoint"]["public"] != true)
            .query("TemporaryDurationMinutes", minutes.clamp(15, 3 * 24 * 60));
        let reply = scope.read(call).await?;
        let config = json::text(&reply, "/config").ok_or_else(|| CloudError::garbled("the kubeconfig"))?;
        Ok(Kubeconfig {
            kubeconfig: config.into(),
            expires_at: json::text(&reply, "/expiration").and_then(|time| time.parse().ok()),
        })
    }

    async fn machines(&self, scope: &Scope<'_>) -> Result<Vec<ClusterMachine>> {
        Ok(node::all(scope).await?.iter().map(node::machine).collect())
    }

    async fn addon_catalog(&self, scope: &Scope<'_>) -> Result<Vec<AddonTemplate>> {
        addon::catalog(scope).await
    }
}
