//! Shows clusters, and hands out their kubeconfigs.

use serde_json::{Value, json};

use super::errors::ensure;
use super::{Operator, catalog, input, list_of, metadata, nodes, object};
use crate::sandbox::http::{Fields, Outcome, Reply, Request};
use crate::sandbox::objects::{Cluster, to_pairs};
use crate::sandbox::world::World;

const PRIVATE_ENDPOINT: &str = "https://10.0.0.2:5443";

/// An available cluster reads as scaling while nodes come or go.
pub fn phase(cluster: &Cluster) -> &'static str {
    let has = |state| cluster.nodes.values().any(|node| node.state == state);
    match cluster.state {
        "Available" if has(nodes::JOINING) => "ScalingUp",
        "Available" if has(nodes::LEAVING) => "ScalingDown",
        state => state,
    }
}

fn public_endpoint(cluster: &Cluster) -> Option<String> {
    cluster.wire["public_ip"].as_str().map(|address| format!("https://{address}:5443"))
}

pub fn view(operator: Operator, cluster: &Cluster) -> Value {
    let mut head = metadata(&cluster.id, &cluster.name, cluster.created);
    head.extend_with(&cluster.wire["metadata"]);
    let mut spec = cluster.wire["spec"].clone();
    spec["version"] = json!(format!("v1.{}", catalog::version_of(&cluster.version).minor));

    let public = public_endpoint(cluster);
    let endpoints = if operator.is_otc() {
        let own_host = format!("https://{}.cce.{}.sandbox.invalid", cluster.id, cluster.region);
        let external = public.unwrap_or_default();
        json!({"internal": PRIVATE_ENDPOINT, "external": external, "external_otc": own_host})
    } else {
        spec["clusterTags"] = to_pairs(&cluster.tags, "key", "value");
        let external = public.map(|url| json!({"url": url, "type": "External"}));
        [json!({"url": PRIVATE_ENDPOINT, "type": "Internal"})].into_iter().chain(external).collect()
    };
    let mut status = json!({"phase": phase(cluster)});
    if cluster.state != "Creating" {
        status["endpoints"] = endpoints;
    }
    object("Cluster", head, spec, status)
}

fn view_as_asked(world: &World, request: &Request, cluster: &Cluster) -> Value {
    let mut view = view(Operator::of(world), cluster);
    if request.query("detail").is_some_and(|detail| detail == "true") {
        let addons = cluster
            .addons
            .values()
            .map(|addon| json!({"addonTemplateName": addon.name, "version": addon.version}));
        view["metadata"]["annotations"] = json!({
            "totalNodesNumber": cluster.nodes.len().to_string(),
            "activeNodesNumber": cluster.nodes.values().filter(|node| node.ready).count().to_string(),
            "installedAddonInstances": addons.collect::<Value>().to_string(),
        });
    }
    view
}

pub fn show(world: &mut World, request: &Request) -> Outcome {
    Ok(Reply::ok(view_as_asked(world, request, input::cluster(world, request)?)))
}

/// CCE does not promise that the list has the tags, so it does not.
pub fn list(world: &mut World, request: &Request) -> Outcome {
    let region = input::region(world, request)?;
    let filters = [("status", "/status/phase"), ("type", "/spec/type"), ("version", "/spec/version")];
    let mut views = Vec::new();
    for cluster in world.clusters.values().filter(|cluster| cluster.region == region) {
        let mut view = view_as_asked(world, request, cluster);
        view["spec"].take_out("clusterTags");
        views.push(view);
    }
    for (name, pointer) in filters {
        if let Some(wanted) = request.query(name) {
            views.retain(|view| view.pointer(pointer).is_some_and(|value| *value == wanted));
        }
    }
    list_of(world, views)
}

pub fn endpoints(world: &mut World, request: &Request) -> Outcome {
    let cluster = input::cluster(world, request)?;
    let public = public_endpoint(cluster).unwrap_or_default();
    let status = json!({"privateEndpoint": PRIVATE_ENDPOINT, "publicEndpoint": public});
    let spec = json!({"elasticIp": cluster.wire["public_ip"].text()});
    Ok(Reply::ok(json!({"metadata": {}, "spec": spec, "status": status})))
}

pub fn tags(world: &mut World, request: &Request) -> Outcome {
    Ok(Reply::ok(json!({"tags": to_pairs(&input::cluster(world, request)?.tags, "key", "value")})))
}

/// With a public address, the current context turns TLS verification off and names no authority.
pub fn kubeconfig(world: &mut World, request: &Request) -> Outcome {
    let body = input::body(request, "ClusterCertDuration")?;
    let operator = Operator::of(world);
    let is_valid = match body["duration"].as_i64() {
        Some(days) => days == -1 || (1..=operator.pick(1827, 1825)).contains(&days),
        None => {
            let end = jiff::Timestamp::strptime("%F %T %z UTC", body["expire_at"].text());
            let earliest = jiff::Timestamp::now() + jiff::SignedDuration::from_mins(15);
            !operator.is_otc() && end.is_ok_and(|end| end >= earliest)
        }
    };
    ensure(is_valid, "The certificate's duration or expire_at is out of range.")?;
    let cluster = input::cluster(world, request)?;
    if ["Creating", "Deleting"].contains(&cluster.state) {
        input::usable(cluster)?;
    }

    let access = world.access(cluster);
    let mut entries = vec![(
        "internal",
        json!({"server": access.server, "certificate-authority-data": access.certificate_authority}),
    )];
    if public_endpoint(cluster).is_some() {
        entries.push(("external", json!({"server": access.server, "insecure-skip-tls-verify": true})));
    }
    let mut config = json!({
        "kind": "Config", "apiVersion": "v1", "preferences": {},
        "users": [{"name": "user", "user": access.certificate_user()}],
    });
    for (name, entry) in entries {
        let cluster_name = format!("{name}Cluster");
        config["clusters"].push(json!({"name": cluster_name, "cluster": entry}));
        config["contexts"].push(json!({"name": name, "context": {"cluster": cluster_name, "user": "user"}}));
        config["current-context"] = json!(name);
    }
    Ok(Reply::ok(config))
}
