//! Reads the ids of clusters and their parts from a Terraform state. Nothing else in it is kept.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::model::{json, kind::Kind, spec::Provider};

/// Each resource type that is one of our kinds.
const TYPES: &[(&str, Provider, Kind)] = &[
    ("alicloud_cs_kubernetes", Provider::Alibaba, Kind::Cluster),
    ("alicloud_cs_managed_kubernetes", Provider::Alibaba, Kind::Cluster),
    ("alicloud_cs_serverless_kubernetes", Provider::Alibaba, Kind::Cluster),
    ("alicloud_cs_kubernetes_node_pool", Provider::Alibaba, Kind::NodePool),
    ("alicloud_cs_kubernetes_addon", Provider::Alibaba, Kind::Addon),
    ("tencentcloud_kubernetes_cluster", Provider::Tencent, Kind::Cluster),
    ("tencentcloud_kubernetes_node_pool", Provider::Tencent, Kind::NodePool),
    ("tencentcloud_kubernetes_scale_worker", Provider::Tencent, Kind::Node),
    ("tencentcloud_kubernetes_cluster_attachment", Provider::Tencent, Kind::Node),
    ("tencentcloud_kubernetes_addon", Provider::Tencent, Kind::Addon),
    ("tencentcloud_kubernetes_addon_attachment", Provider::Tencent, Kind::Addon),
    ("huaweicloud_cce_cluster", Provider::Huawei, Kind::Cluster),
    ("huaweicloud_cce_node_pool", Provider::Huawei, Kind::NodePool),
    ("huaweicloud_cce_node", Provider::Huawei, Kind::Node),
    ("huaweicloud_cce_node_attach", Provider::Huawei, Kind::Node),
    ("huaweicloud_cce_addon", Provider::Huawei, Kind::Addon),
    ("huaweicloud_cce_namespace", Provider::Huawei, Kind::Namespace),
    ("huaweicloud_cce_pvc", Provider::Huawei, Kind::VolumeClaim),
    ("opentelekomcloud_cce_cluster", Provider::Otc, Kind::Cluster),
    ("opentelekomcloud_cce_node_pool", Provider::Otc, Kind::NodePool),
    ("opentelekomcloud_cce_node", Provider::Otc, Kind::Node),
    ("opentelekomcloud_cce_node_attach", Provider::Otc, Kind::Node),
    ("opentelekomcloud_cce_addon", Provider::Otc, Kind::Addon),
    ("ionoscloud_k8s_cluster", Provider::Ionos, Kind::Cluster),
    ("ionoscloud_k8s_node_pool", Provider::Ionos, Kind::NodePool),
];

/// One instance of a resource in the state.
pub struct Instance {
    /// As Terraform writes it: `module.shop.ionoscloud_k8s_cluster.this["eu"]`.
    pub address: String,
    pub provider: Provider,
    pub kind: Kind,
    pub cluster_id: String,
    /// Where the state tells it.
    pub region: Option<String>,
    /// Each value that may be its object's id. Providers join ids in different ways.
    ids: Vec<String>,
}

impl Instance {
    /// Whether a discovered document of its cluster is this instance.
    pub fn is(&self, document: &Value) -> bool {
        let mut known_as = ["/cloud_id", "/spec/server_id", "/spec/template"]
            .into_iter()
            .filter_map(|pointer| json::text(document, pointer));
        document["kind"] == self.kind.as_str() && known_as.any(|id| self.ids.iter().any(|own| own == id))
    }
}

/// The instances that can be imported, and the addresses of the managed resources that cannot.
pub fn read(text: &str) -> Result<(Vec<Instance>, Vec<String>)> {
    let state = json::parse(text).context("it is not JSON; `terraform state pull` prints a state")?;
    ensure!(
        state["version"] == 4,
        "it is not a state of version 4; `terraform state pull` of 0.12 or later prints one"
    );
    let (mut found, mut skipped) = (Vec::new(), Vec::new());
    for resource in json::list(&state, "/resources").iter().filter(|resource| resource["mode"] == "managed") {
        let type_name = json::text(resource, "/type").unwrap_or_default();
        let known = TYPES.iter().find(|(name, ..)| *name == type_name.trim_end_matches("_v3"));
        for instance in json::list(resource, "/instances") {
            let module =
                json::text(resource, "/module").map(|module| format!("{module}.")).unwrap_or_default();
            let index = instance.get("index_key").map(|key| format!("[{key}]")).unwrap_or_default();
            let address =
                format!("{module}{type_name}.{}{index}", json::text(resource, "/name").unwrap_or_default());
            match known.filter(|_| instance.get("deposed").is_none()) {
                Some(&(_, provider, kind)) => {
                    found.push(read_instance(address, provider, kind, &instance["attributes"]))
                }
                None => skipped.push(address),
            }
        }
    }
    Ok((found, skipped))
}

fn read_instance(address: String, provider: Provider, kind: Kind, attributes: &Value) -> Instance {
    let text = |pointer| json::text(attributes, pointer);
    let id = text("/id").unwrap_or_default();
    let mut ids: Vec<String> = id.split([':', '#']).chain(text("/instance_id")).map(Into::into).collect();
    let workers = json::list(attributes, "/worker_instances_list").iter().filter(|_| kind == Kind::Node);
    ids.extend(workers.filter_map(|worker| json::text(worker, "/instance_id")).map(String::from));
    if kind.in_kubernetes() {
        ids.push([text("/namespace"), text("/name")].into_iter().flatten().collect::<Vec<_>>().join("/"));
    }
    let cluster_id =
        if kind == Kind::Cluster { Some(id) } else { text("/cluster_id").or(text("/k8s_cluster_id")) };
    // ACK has its region only in `*.{cluster id}.{region}.alicontainer.com`.
    let in_domain = text("/connections/service_domain").and_then(|domain| domain.rsplit('.').nth(2));
    let region = text("/region").or(text("/location")).or(in_domain).map(Into::into);
    Instance { address, provider, kind, cluster_id: cluster_id.unwrap_or_default().into(), region, ids }
}
