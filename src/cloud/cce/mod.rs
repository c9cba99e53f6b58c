//! Cloud Container Engine (CCE), as Huawei Cloud and Open Telekom Cloud run it.

mod addon;
mod attach;
mod billing;
mod cluster;
mod cluster_fields;
mod disks;
mod lookup;
mod machine;
mod node;
mod node_fields;
mod pool;
mod pool_fields;
mod prepaid;
mod protocol;
mod rules;
mod scale_groups;
mod server;
mod upgrade;

use async_trait::async_trait;
use serde_json::{Value, json};

use self::{addon::Addons, cluster::Clusters, node::Nodes, pool::Pools};
use super::{Call, Cloud, Driver, Profile, Reply, Request, Response, Result, Scope};
use crate::model::{
    errors::FieldErrors,
    field::{Codec, Field, Table, overridden},
    formats,
    kind::Kind,
    lookup::{AddonTemplate, Catalog, ClusterMachine, Kubeconfig, KubeconfigRequest},
    spec::AccountSpec,
};

/// CCE, by who runs it.
#[derive(Clone, Copy, PartialEq)]
pub enum Cce {
    Huawei,
    Otc,
}

impl Cce {
    fn pick<T>(self, huawei: T, otc: T) -> T {
        match self {
            Cce::Huawei => huawei,
            Cce::Otc => otc,
        }
    }

    fn usual_region(self) -> &'static str {
        self.pick("cn-north-4", "eu-de")
    }
}

#[async_trait]
impl Cloud for Cce {
    fn profile(&self) -> Profile {
        Profile {
            title: self.pick("Huawei Cloud CCE", "Open Telekom Cloud CCE"),
            credentials: super::ACCESS_KEYS,
            settings: self.pick(&["project_ids", "international"], &["project_ids"]),
            // CCE documents no limit, but has been seen to take about ten writes a minute.
            reads_per_second: 10.0,
            writes_per_second: 0.15,
        }
    }

    fn relays_kubernetes(&self) -> bool {
        true
    }

    fn driver(&self, kind: Kind) -> Option<&'static dyn Driver> {
        match kind {
            Kind::Cluster => Some(self.pick(&Clusters(Cce::Huawei), &Clusters(Cce::Otc))),
            Kind::NodePool => Some(self.pick(&Pools(Cce::Huawei), &Pools(Cce::Otc))),
            Kind::Node => Some(self.pick(&Nodes(Cce::Huawei), &Nodes(Cce::Otc))),
            Kind::Addon => Some(self.pick(&Addons(Cce::Huawei), &Addons(Cce::Otc))),
            _ => None,
        }
    }

    fn check_account(&self, account: &AccountSpec, errors: &mut FieldErrors) {
        if account.project_ids.is_empty() {
            errors.spec("project_ids", "is required: the project id of each region that is used");
        }
        for (region, id) in &account.project_ids {
            if formats::name(region).is_err() {
                let usual = self.usual_region();
                errors.entry("project_ids", region, format!("the key must be a region such as {usual}"));
            } else if id.len() != 32 || !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
                errors.entry(
                    "project_ids",
                    region,
                    "must be 32 hex digits; see My Credentials in the console",
                );
            }
        }
    }

    fn terraform_types(&self) -> &'static [(&'static str, Kind)] {
        match self {
            Cce::Huawei => &[
                ("huaweicloud_cce_cluster", Kind::Cluster),
                ("huaweicloud_cce_node_pool", Kind::NodePool),
                ("huaweicloud_cce_node", Kind::Node),
                ("huaweicloud_cce_node_attach", Kind::Node),
                ("huaweicloud_cce_addon", Kind::Addon),
                ("huaweicloud_cce_namespace", Kind::Namespace),
                ("huaweicloud_cce_pvc", Kind::VolumeClaim),
                ("huaweicloud_cce_cluster_v3", Kind::Cluster),
                ("huaweicloud_cce_node_v3", Kind::Node),
            ],
            Cce::Otc => &[
                ("opentelekomcloud_cce_cluster_v3", Kind::Cluster),
                ("opentelekomcloud_cce_node_pool_v3", Kind::NodePool),
                ("opentelekomcloud_cce_node_v3", Kind::Node),
                ("opentelekomcloud_cce_node_attach_v3", Kind::Node),
                ("opentelekomcloud_cce_addon_v3", Kind::Addon),
            ],
        }
    }

    fn check_region(&self, account: &AccountSpec, region: &str) -> Result<(), String> {
        if account.project_ids.contains_key(region) {
            return Ok(());
        }
        let known: Vec<&str> = account.project_ids.keys().map(String::as_str).collect();
        Err(format!("must be a region in the account's project_ids, which has {}", known.join(", ")))
    }

    fn home_region(&self, account: &AccountSpec) -> String {
        account.project_ids.keys().next().map_or(self.usual_region(), String::as_str).into()
    }

    fn request(&self, account: &AccountSpec, region: &str, call: &Call) -> Result<Request> {
        protocol::request(*self, account, region, call)
    }

    fn reply(&self, call: &Call, response: &Response) -> Result<Reply> {
        protocol::reply(*self, call, response)
    }

    async fn catalog(&self, scope: &Scope<'_>) -> Result<Catalog> {
        lookup::catalog(*self, scope).await
    }

    async fn kubeconfig(&self, scope: &Scope<'_>, request: KubeconfigRequest) -> Result<Kubeconfig> {
        lookup::kubeconfig(*self, scope, request).await
    }

    async fn machines(&self, scope: &Scope<'_>) -> Result<Vec<ClusterMachine>> {
        lookup::machines(*self, scope).await
    }

    async fn addon_catalog(&self, scope: &Scope<'_>) -> Result<Vec<AddonTemplate>> {
        Addons(*self).catalog(scope).await
    }
}

/// A list of one as its only member.
const SOLE: Codec = Codec::With(|list| list[0].clone(), |member| Some(json!([member])));

/// The field table of one kind on both clouds.
struct Tables {
    huawei: Vec<Field>,
    otc: Vec<Field>,
}

impl Tables {
    fn new(huawei: Vec<Field>, otc_overrides: Vec<Field>) -> Tables {
        Tables { otc: overridden(huawei.clone(), otc_overrides), huawei }
    }

    fn of(&self, cce: Cce) -> &Table {
        cce.pick(&self.huawei, &self.otc)
    }
}

/// The path template of `rest` below a cluster, whose id is its first segment.
fn in_cluster(rest: &str) -> String {
    format!("/api/v3/projects/{{project}}/clusters/{{}}{rest}")
}

/// `body` as one of CCE's Kubernetes-style documents.
fn document(kind: &str, mut body: Value) -> Value {
    body["kind"] = json!(kind);
    body["apiVersion"] = json!("v3");
    body
}
