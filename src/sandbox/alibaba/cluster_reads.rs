//! Shows clusters. The regional list, the global list and the detail each show more than the last.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::errors::{self, ensure};
use super::input::{self, passes};
use super::{catalog, tags, tasks};
use crate::sandbox::access;
use crate::sandbox::http::{Fields, Outcome, Reply, Request};
use crate::sandbox::objects::Cluster;
use crate::sandbox::world::World;

#[rustfmt::skip]
const DETAIL_ONLY: &[&str] = &[
    "node_cidr_mask", "control_plane_config", "control_plane_endpoints_config", "rrsa_config", "extra_sans",
    "auto_mode", "parameters", "worker_ram_role_name",
];
#[rustfmt::skip]
const NOT_IN_REGIONAL_LIST: &[&str] = &[
    "master_url", "meta_data", "maintenance_window", "operation_policy", "private_zone", "zone_id",
    "network_mode", "vswitch_id",
];

fn view(cluster: &Cluster) -> Value {
    let mut view = cluster.wire["detail"].clone();
    view.extend_with(&json!({
        "cluster_id": cluster.id, "name": cluster.name, "region_id": cluster.region, "state": cluster.state,
        "current_version": cluster.version,
        "next_version": catalog::next_version(&cluster.version).unwrap_or_default(),
        "size": cluster.nodes.len(), "tags": tags::view(&cluster.tags, &cluster.id),
        "created": tasks::time(cluster.created), "updated": tasks::time(cluster.created),
        "vswitch_id": view["vswitch_ids"].strings().join(","),
        "master_url": master_url(cluster), "meta_data": "", "parameters": {},
        // Real answers have such fields, which no model knows.
        "swarm_mode": false, "-": "",
    }));
    view
}

/// JSON inside a string, and an empty string until the API server is up.
fn master_url(cluster: &Cluster) -> String {
    if !has_api_server(cluster) {
        return String::new();
    }
    let public = cluster.wire["public_ip"].as_str().map(|address| format!("https://{address}:6443"));
    let endpoints = json!({
        "api_server_endpoint": public.unwrap_or_default(),
        "intranet_api_server_endpoint": "https://10.0.0.2:6443",
    });
    endpoints.to_string()
}

fn has_api_server(cluster: &Cluster) -> bool {
    !["initial", "failed"].contains(&cluster.state)
}

pub fn show(world: &mut World, request: &Request) -> Outcome {
    Ok(Reply::ok(view(input::cluster(world, request)?)))
}

pub fn list(world: &mut World, request: &Request) -> Outcome {
    list_without(DETAIL_ONLY, world, request, request.query("region_id"))
}

pub fn list_region(world: &mut World, request: &Request) -> Outcome {
    let region = Some(request.param("region").to_owned());
    list_without(&[DETAIL_ONLY, NOT_IN_REGIONAL_LIST].concat(), world, request, region)
}

fn list_without(hidden: &[&str], world: &World, request: &Request, region: Option<String>) -> Outcome {
    let id = request.query("cluster_id");
    let fragment = request.query("name").unwrap_or_default();
    let filters = ["cluster_type", "profile", "cluster_spec"].map(|field| (field, request.query(field)));
    let matching = world.clusters.values().filter(|cluster| {
        let fits = |(field, filter): &(&str, Option<String>)| {
            filter.is_none() || passes(filter, cluster.wire["detail"][field].text())
        };
        passes(&region, &cluster.region)
            && passes(&id, &cluster.id)
            && cluster.name.contains(&fragment)
            && filters.iter().all(fits)
    });
    let (clusters, page_info) = input::page(world, request, ["page_number", "page_size"], matching)?;
    let clusters: Vec<_> = clusters.into_iter().map(|cluster| view(cluster).without(hidden)).collect();
    Ok(Reply::ok(json!({"clusters": clusters, "page_info": page_info})))
}

pub fn resources(world: &mut World, request: &Request) -> Outcome {
    Ok(Reply::ok(input::cluster(world, request)?.wire["resources"].clone()))
}

pub fn kubeconfig(world: &mut World, request: &Request) -> Outcome {
    const THREE_YEARS: usize = 3 * 365 * 24 * 60;
    let cluster = input::cluster(world, request)?;
    if !has_api_server(cluster) {
        return Err(errors::busy(cluster.state));
    }
    let is_reachable = input::flag(request, "PrivateIpAddress")? || !cluster.wire["public_ip"].is_null();
    ensure(is_reachable, "The cluster has no public endpoint: set PrivateIpAddress.")?;
    let minutes = input::number(request, "TemporaryDurationMinutes", 15..=4320)?.unwrap_or(THREE_YEARS);
    let expiration = Timestamp::now() + SignedDuration::from_mins(minutes as i64);

    let access = world.access(cluster);
    let config = access::yaml(&access.kubeconfig("kubernetes", access.certificate_user()));
    Ok(Reply::ok(json!({"config": config, "expiration": format!("{expiration:.0}")})))
}
