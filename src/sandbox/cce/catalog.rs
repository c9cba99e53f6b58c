//! What CCE offers: versions, flavors, add-on templates and quotas.

use serde_json::{Value, json};

use super::{Operator, input, list_of};
use crate::sandbox::catalog::{Version, minors};
use crate::sandbox::http::{Outcome, Reply, Request};
use crate::sandbox::world::World;

/// A cluster's version is kept with its patch, which only the upgrade calls show.
pub fn version_of(text: &str) -> Version {
    Version::parse(text).unwrap_or_default()
}

/// The release of the minor that a text such as `v1.34` names.
pub fn release(text: &str) -> Option<Version> {
    let wanted = Version::parse(text).filter(|_| text.starts_with('v'))?;
    minors().find(|version| version.minor == wanted.minor)
}

pub fn in_full(version: Version) -> String {
    format!("v{version}-r0")
}

/// An upgrade may skip one minor.
pub fn targets(current: Version) -> Vec<String> {
    minors().filter(|version| version.minor > current.minor).take(2).map(in_full).collect()
}

pub fn list_upgrade_paths(world: &mut World, _: &Request) -> Outcome {
    let path = |version: Version| {
        let minor = format!("v1.{}", version.minor);
        json!({"version": minor, "platformVersion": "cce.4.0", "targetVersions": targets(version)})
    };
    let paths = world.list(minors().map(path)).items;
    Ok(Reply::ok(json!({"kind": "ClusterUpgradePaths", "apiVersion": "v3", "upgradePaths": paths})))
}

#[derive(Clone, Copy)]
pub struct Flavor {
    pub masters: usize,
    pub nodes: usize,
}

pub fn flavor(name: &str) -> Option<Flavor> {
    let (masters, nodes) = match name {
        "cce.s1.small" => (1, 50),
        "cce.s1.medium" => (1, 200),
        "cce.s1.large" => (1, 1000),
        "cce.s2.small" => (3, 50),
        "cce.s2.medium" => (3, 200),
        "cce.s2.large" => (3, 1000),
        "cce.s2.xlarge" => (3, 2000),
        _ => return None,
    };
    Some(Flavor { masters, nodes })
}

/// How many clusters a region has, and how many it may have.
pub fn cluster_quota(world: &World, region: &str) -> (usize, usize) {
    let used = world.clusters.values().filter(|cluster| cluster.region == region).count();
    (used, Operator::of(world).pick(50, 5))
}

pub fn show_quotas(world: &mut World, request: &Request) -> Outcome {
    let (used, limit) = cluster_quota(world, input::region(world, request)?);
    Ok(Reply::ok(json!({"quotas": [{"quotaKey": "cluster", "quotaLimit": limit, "used": used}]})))
}

pub struct Template {
    pub name: &'static str,
    pub description: &'static str,
    pub older: &'static str,
    pub newer: &'static str,
    /// Whether every cluster comes with it.
    pub required: bool,
}

const fn optional(
    name: &'static str,
    description: &'static str,
    [older, newer]: [&'static str; 2],
) -> Template {
    Template { name, description, older, newer, required: false }
}

pub static TEMPLATES: [Template; 6] = [
    Template { required: true, ..optional("coredns", "Cluster DNS", ["1.30.6", "1.30.33"]) },
    Template { required: true, ..optional("everest", "Container storage", ["2.4.134", "2.4.161"]) },
    optional("metrics-server", "Resource metrics", ["1.3.60", "1.3.104"]),
    optional("autoscaler", "Scales node pools", ["1.32.5", "1.32.38"]),
    optional("npd", "Detects node problems", ["1.19.20", "1.19.33"]),
    optional("nginx-ingress", "Ingress controller", ["3.0.34", "4.0.7"]),
];

/// A template's older version does not run on the minors after this.
const LAST_MINOR_OF_OLDER: u32 = 35;

pub fn template(name: &str) -> Option<&'static Template> {
    TEMPLATES.iter().find(|template| template.name == name)
}

impl Template {
    pub fn supports(&self, version: &str, kubernetes: Version) -> bool {
        version == self.newer || (version == self.older && kubernetes.minor <= LAST_MINOR_OF_OLDER)
    }

    /// The values that a version starts from.
    pub fn defaults(&self, version: &str) -> Value {
        json!({
            "basic": {
                "image_version": version, "swr_addr": "swr.sandbox.invalid:20202", "swr_user": "cce-addons",
            },
            "custom": {"multiAZEnabled": false},
            "flavor": {"name": "default", "replicas": 2},
        })
    }

    pub fn version_view(&self, version: &str) -> Value {
        let supported = minors().filter(|kubernetes| self.supports(version, *kubernetes));
        let minors: Vec<_> = supported.map(|kubernetes| kubernetes.minor.to_string()).collect();
        let pattern = format!("v1.({}).*", minors.join("|"));
        let defaults = self.defaults(version);
        json!({
            "version": version, "stable": true,
            "input": {
                "basic": defaults["basic"], "parameters": {"custom": defaults["custom"],
                "flavor1": defaults["flavor"]},
            },
            "supportVersions": [
                {"clusterType": "VirtualMachine", "clusterVersion": [pattern]},
                {"clusterType": "ARM64", "clusterVersion": [pattern]},
            ],
        })
    }
}

pub fn list_templates(world: &mut World, request: &Request) -> Outcome {
    let wanted = request.query("addon_template_name");
    let templates =
        TEMPLATES.iter().filter(|template| wanted.as_ref().is_none_or(|name| name == template.name));
    let view = |template: &Template| {
        let versions = [template.older, template.newer].map(|version| template.version_view(version));
        json!({
            "kind": "Addon", "apiVersion": "v3", "metadata": {"uid": template.name, "name": template.name},
            "spec": {
                "type": "helm", "description": template.description, "require": template.required,
                "versions": versions,
            },
        })
    };
    list_of(world, templates.map(view))
}
