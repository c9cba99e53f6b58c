//! Tencent Kubernetes Engine, through API 2018-05-25, with Auto Scaling and CVM for its machines.

mod addon;
mod api;
mod backing;
mod cluster;
mod codecs;
mod errors;
mod lookup;
mod machine;
mod node;
mod pool;
mod rules;
mod signer;
mod upgrade;

use async_trait::async_trait;
use jiff::Timestamp;

use super::{Call, Class, Cloud, CloudError, Driver, Profile, Reply, Request, Response, Result, Scope};
use crate::model::{
    json,
    kind::Kind,
    lookup::{AddonTemplate, Catalog, ClusterMachine, Kubeconfig, KubeconfigRequest},
    spec::AccountSpec,
};

pub struct Tencent;

#[async_trait]
impl Cloud for Tencent {
    fn profile(&self) -> Profile {
        Profile {
            title: "Tencent Kubernetes Engine",
            credentials: super::ACCESS_KEYS,
            settings: &[],
            // Each action allows 20 a second, which other tools draw on too.
            reads_per_second: 10.0,
            writes_per_second: 5.0,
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
            ("tencentcloud_kubernetes_cluster", Kind::Cluster),
            ("tencentcloud_kubernetes_node_pool", Kind::NodePool),
            ("tencentcloud_kubernetes_scale_worker", Kind::Node),
            ("tencentcloud_kubernetes_cluster_attachment", Kind::Node),
            ("tencentcloud_kubernetes_addon", Kind::Addon),
            ("tencentcloud_kubernetes_addon_attachment", Kind::Addon),
        ]
    }

    fn check_region(&self, _: &AccountSpec, region: &str) -> Result<(), String> {
        let is_word = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_lowercase());
        let well_formed = region.contains('-') && region.split('-').all(is_word);
        well_formed.then_some(()).ok_or_else(|| "must be a Tencent Cloud region such as ap-guangzhou".into())
    }

    fn home_region(&self, _: &AccountSpec) -> String {
        "ap-guangzhou".into()
    }

    fn request(&self, account: &AccountSpec, region: &str, call: &Call) -> Result<Request> {
        // Finance regions answer only at a host of their own, and every region has one.
        let host = format!("{}.{region}.tencentcloudapi.com", call.service);
        let mut request = Request::new(account, &host, call)?;
        request.header("content-type", "application/json");
        request.header("x-tc-action", call.operation);
        request.header("x-tc-version", api::version_of(call.service));
        request.header("x-tc-region", region);
        request.header("x-tc-language", "en-US");
        signer::sign(&mut request, call.service, &account.credentials, Timestamp::now());
        Ok(request)
    }

    /// Errors come with HTTP 200 too. Any other status is from something on the way.
    fn reply(&self, _: &Call, response: &Response) -> Result<Reply> {
        if response.status != 200 {
            return Err(CloudError::new(Class::Unknown, format!("HTTP {}", response.status)));
        }
        let envelope = response.json()?.get_mut("Response").map(std::mem::take);
        let body =
            envelope.filter(|body| body.is_object()).ok_or_else(|| CloudError::garbled("its envelope"))?;
        let request_id = json::text(&body, "/RequestId").map(String::from);
        match errors::within(&body) {
            Some(error) => Err(error.request_id(request_id.as_deref())),
            None => Ok(Reply { body, request_id }),
        }
    }

    async fn catalog(&self, scope: &Scope<'_>) -> Result<Catalog> {
        lookup::catalog(scope).await
    }

    async fn kubeconfig(&self, scope: &Scope<'_>, request: KubeconfigRequest) -> Result<Kubeconfig> {
        lookup::kubeconfig(scope, request).await
    }

    async fn machines(&self, scope: &Scope<'_>) -> Result<Vec<ClusterMachine>> {
        lookup::machines(scope).await
    }

    async fn addon_catalog(&self, scope: &Scope<'_>) -> Result<Vec<AddonTemplate>> {
        lookup::addon_catalog(scope).await
    }
}
