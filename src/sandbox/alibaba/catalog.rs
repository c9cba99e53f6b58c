//! What ACK offers: versions, add-ons, regions and quotas.

use serde_json::{Value, json};

use super::errors::{self, invalid};
use super::input;
use crate::sandbox::catalog::{self, Version};
use crate::sandbox::emulator::Kind;
use crate::sandbox::http::{Error, Fields, Outcome, Reply, Request};
use crate::sandbox::world::World;

pub const CLUSTER_QUOTA: usize = 20;
pub const POOL_QUOTA: usize = 20;
pub const NODE_QUOTA: usize = 100;
pub const RUNTIME_VERSION: &str = "2.1.5";
pub const IMAGE_TYPE: &str = "AliyunLinux3ContainerOptimized";
pub const IMAGE_ID: &str = "aliyun_3_x64_20G_container_optimized_alibase_20260105.vhd";

#[rustfmt::skip]
const REGIONS: [&str; 19] = [
    "cn-hangzhou", "cn-shanghai", "cn-beijing", "cn-shenzhen", "cn-qingdao", "cn-zhangjiakou", "cn-chengdu",
    "cn-hongkong", "ap-southeast-1", "ap-southeast-3", "ap-southeast-5", "ap-southeast-6", "ap-northeast-1",
    "ap-northeast-2", "us-west-1", "us-east-1", "eu-central-1", "eu-west-1", "me-east-1",
];

pub fn spell(version: Version) -> String {
    format!("{version}-aliyun.1")
}

/// Oldest first.
pub fn versions() -> Vec<String> {
    catalog::minors().map(spell).collect()
}

/// An upgrade moves one minor.
pub fn next_version(current: &str) -> Option<String> {
    let current = Version::parse(current)?;
    catalog::minors().find(|version| version.minor == current.minor + 1).map(spell)
}

pub fn list_versions(world: &mut World, request: &Request) -> Outcome {
    input::required(request, "Region")?;
    input::required(request, "ClusterType")?;
    let with_upgrades = input::flag(request, "QueryUpgradableVersion")?;
    let wanted = request.query("KubernetesVersion");
    if with_upgrades && wanted.is_none() {
        return Err(errors::missing("KubernetesVersion"));
    }
    // A cluster may run a patch that is no longer offered, and can still ask where it may go.
    let listed = match wanted {
        Some(version) if version.contains("-aliyun.") => vec![version],
        Some(_) => Vec::new(),
        None => versions(),
    };
    let entries = listed.iter().rev().map(|version| {
        json!({
            "version": version, "creatable": versions().contains(version),
            "upgradable_versions": with_upgrades.then(|| Vec::from_iter(next_version(version))),
            "runtimes": [{"name": "containerd", "version": RUNTIME_VERSION}],
            "images": [{"image_id": IMAGE_ID, "image_type": IMAGE_TYPE, "architecture": "x86_64"}],
            "capabilities": {},
        })
    });
    Ok(Reply::ok(json!(world.list(entries).items)))
}

pub struct Template {
    pub name: &'static str,
    category: &'static str,
    /// Oldest first.
    pub versions: [&'static str; 2],
    pub by_default: bool,
    pub removable: bool,
}

const fn optional(name: &'static str, category: &'static str, versions: [&'static str; 2]) -> Template {
    Template { name, category, versions, by_default: false, removable: true }
}

pub static TEMPLATES: [Template; 12] = [
    Template {
        removable: false,
        ..optional("flannel", "network", ["v0.15.1.22-aliyun", "v0.15.1.23-aliyun"])
    },
    Template { removable: false, ..optional("terway-eniip", "network", ["v1.15.0", "v1.16.2"]) },
    Template {
        by_default: true,
        removable: false,
        ..optional("coredns", "network", ["v1.11.3.5-aliyun", "v1.12.1.2"])
    },
    Template { by_default: true, ..optional("csi-plugin", "storage", ["v1.33.1", "v1.34.3"]) },
    Template {
        by_default: true,
        ..optional("metrics-server", "monitor", ["v0.3.9.8-aliyun", "v0.3.10.0-aliyun"])
    },
    optional("logtail-ds", "monitor", ["v1.6.0.0-aliyun", "v2.1.14.0-aliyun"]),
    optional("loongcollector", "monitor", ["3.0.9", "3.1.6"]),
    optional("arms-prometheus", "monitor", ["1.1.31", "1.1.35"]),
    optional("ack-node-problem-detector", "monitor", ["1.2.26", "1.2.29"]),
    optional("nginx-ingress-controller", "network", ["v1.11.5-aliyun.1", "v1.13.4-release.1"]),
    optional("cluster-autoscaler", "autoscaling", ["v1.3.1-aliyun", "v1.4.0-aliyun"]),
    optional("ack-goatscaler", "autoscaling", ["v0.4.0", "v0.5.3"]),
];

pub fn template(name: &str) -> Result<&'static Template, Error> {
    TEMPLATES.iter().find(|template| template.name == name).ok_or_else(|| errors::not_found(Kind::Addon))
}

impl Template {
    pub fn newest(&self) -> &'static str {
        self.versions[1]
    }

    pub fn check_version(&self, version: &str) -> Result<(), Error> {
        errors::ensure(self.versions.contains(&version), &format!("{} has no version {version}.", self.name))
    }

    pub fn newer_than(&self, version: &str) -> Vec<&'static str> {
        self.versions.into_iter().skip_while(|known| *known != version).skip(1).collect()
    }

    fn view(&self, version: &str) -> Value {
        let mut actions = vec!["Install", "Upgrade", "Modify"];
        actions.extend(self.removable.then_some("Uninstall"));
        let schema = json!({"type": "object", "properties": {"MemoryLimit": {"type": "string"}}});
        json!({
            "name": self.name, "version": version, "category": self.category, "managed": false,
            "install_by_default": self.by_default, "supported_actions": actions,
            "config_schema": schema.to_string(), "architecture": ["amd64", "arm64"],
        })
    }
}

/// The add-on catalog is asked about one cluster, or about a kind of cluster described in full.
fn check_scope(world: &World, request: &Request) -> Result<(), Error> {
    match request.query("cluster_id") {
        Some(id) if world.clusters.contains_key(&id) => Ok(()),
        Some(_) => Err(errors::not_found(Kind::Cluster)),
        None => ["region_id", "cluster_type", "profile", "cluster_spec", "cluster_version"]
            .iter()
            .try_for_each(|name| input::required(request, name).map(drop)),
    }
}

pub fn list_addons(world: &mut World, request: &Request) -> Outcome {
    check_scope(world, request)?;
    let addons = TEMPLATES.iter().map(|template| template.view(template.newest()));
    Ok(Reply::ok(json!({"addons": world.list(addons).items})))
}

pub fn show_addon(world: &mut World, request: &Request) -> Outcome {
    check_scope(world, request)?;
    let template = template(request.param("addon"))?;
    let version = request.query("version").unwrap_or_else(|| template.newest().to_owned());
    template.check_version(&version)?;
    let mut view = template.view(&version);
    let newer = template.newer_than(&version).into_iter();
    view["newer_versions"] = newer.map(|version| json!({"version": version, "upgradable": true})).collect();
    Ok(Reply::ok(view))
}

pub fn list_regions(world: &mut World, request: &Request) -> Outcome {
    let regions = world.list(REGIONS.map(|region| json!({"regionId": region, "localName": region}))).items;
    Ok(Reply::ok(json!({"regions": regions, "requestId": request.id})))
}

pub fn show_quota(_: &mut World, _: &Request) -> Outcome {
    Ok(Reply::ok(json!({
        "cluster_quota": CLUSTER_QUOTA, "amk_cluster_quota": CLUSTER_QUOTA,
        "ask_cluster_quota": CLUSTER_QUOTA,
        "cluster_nodepool_quota": POOL_QUOTA, "node_quota": NODE_QUOTA,
    })))
}

/// The sandbox's account has granted every service role.
pub fn check_roles(_: &mut World, request: &Request) -> Outcome {
    let roles =
        request.json["roles"].as_array().ok_or_else(|| invalid("The parameter `roles` must be a list."))?;
    let roles: Vec<_> =
        roles.iter().map(|role| json!({"name": role["name"].text(), "granted": true})).collect();
    Ok(Reply::ok(json!({"roles": roles})))
}
