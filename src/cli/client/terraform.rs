//! Reads the ids of clusters and their parts from a Terraform state. Nothing else in it is kept.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::{
    cloud,
    model::{json, kind::Kind, spec::Provider},
};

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
        let known = meaning(type_name);
        for instance in json::list(resource, "/instances") {
            let module =
                json::text(resource, "/module").map(|module| format!("{module}.")).unwrap_or_default();
            let index = instance.get("index_key").map(|key| format!("[{key}]")).unwrap_or_default();
            let address =
                format!("{module}{type_name}.{}{index}", json::text(resource, "/name").unwrap_or_default());
            match known.filter(|_| instance.get("deposed").is_none()) {
                Some((provider, kind)) => {
                    found.push(read_instance(address, provider, kind, &instance["attributes"]))
                }
                None => skipped.push(address),
            }
        }
    }
    Ok((found, skipped))
}

/// The cloud and kind of a resource type, if it is one of ours.
fn meaning(type_name: &str) -> Option<(Provider, Kind)> {
    Provider::ALL.iter().find_map(|&provider| {
        let types = cloud::of(provider).terraform_types();
        types.iter().find(|(name, _)| *name == type_name).map(|&(_, kind)| (provider, kind))
    })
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
    let region = cloud::of(provider).terraform_region(attributes).map(Into::into);
    Instance { address, provider, kind, cluster_id: cluster_id.unwrap_or_default().into(), region, ids }
}
