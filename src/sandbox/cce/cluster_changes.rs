//! Changes a cluster: its settings, address, tags and flavor, and whether it sleeps.

use serde_json::{Value, json};

use super::errors::{self, ensure};
use super::{Operator, addresses, catalog, cluster_reads, clusters, input, jobs, orders};
use crate::sandbox::http::{Error, Fields, Outcome, Reply, Request};
use crate::sandbox::objects::Labels;
use crate::sandbox::world::World;

pub fn update(world: &mut World, request: &Request) -> Outcome {
    let body = input::body(request, "ClusterInformation")?;
    let (operator, given) = (Operator::of(world), &body["spec"]);
    input::obey(given, clusters::SETTINGS)?;
    let is_plain = !given["description"].text().contains(|sign| "~$%^&*<>[]{}()'\"#\\".contains(sign));
    ensure(is_plain, "The description has a character that an update does not allow.")?;

    let cluster = input::usable_cluster(world, request)?;
    let mut wire = cluster.wire.clone();
    wire["spec"].extend_with(&given.only(&["description", "customSan"]));
    append_pod_cidrs(world, &mut wire["spec"], given)?;
    // OTC ignores the rest.
    if !operator.is_otc() {
        if let Some(alias) = body["metadata"]["alias"].as_str() {
            clusters::check_unique(world, &cluster.region, &cluster.id, &[alias])?;
            wire["metadata"]["alias"] = json!(alias);
        }
        wire["spec"].extend_with(&given.only(&["deletionProtection", "agencyName", "secretConfig"]));
        wire["spec"]["hostNetwork"].extend_with(&given["hostNetwork"]);
        replace_pod_subnets(&mut wire["spec"], &given["eniNetwork"])?;
    }
    let cluster = input::cluster_mut(world, request)?;
    cluster.wire = wire;
    Ok(Reply::ok(cluster_reads::view(operator, cluster)))
}

/// The request has only the additions, so one that repeats a CIDR clashes with the cluster itself.
fn append_pod_cidrs(world: &World, spec: &mut Value, given: &Value) -> Result<(), Error> {
    for cidr in clusters::pod_cidrs(given) {
        ensure(
            spec["containerNetwork"]["mode"] == "vpc-router",
            "Only a vpc-router cluster takes more CIDRs.",
        )?;
        clusters::check_pod_cidr(world, spec, &cidr)?;
        spec["containerNetwork"]["cidrs"].push(json!({"cidr": cidr}));
    }
    Ok(())
}

/// Here the request has the whole list.
fn replace_pod_subnets(spec: &mut Value, given: &Value) -> Result<(), Error> {
    let Some(subnets) = given["subnets"].as_array() else { return Ok(()) };
    ensure(spec["category"] == "Turbo", "Only a Turbo cluster has container subnets.")?;
    let keeps_all = spec["eniNetwork"]["subnets"].items().iter().all(|old| subnets.contains(old));
    ensure(keeps_all, "A container subnet cannot be removed.")?;
    spec["eniNetwork"]["subnets"] = json!(subnets);
    Ok(())
}

/// This takes the address's id, while a create takes the address itself.
pub fn bind_address(world: &mut World, request: &Request) -> Outcome {
    let spec = &input::body(request, "MasterEIPRequest")?["spec"];
    let is_bound = input::usable_cluster(world, request)?.wire["public_ip"].is_string();
    let address = match spec["action"].text() {
        "bind" if !is_bound => {
            addresses::find(world, spec["spec"]["id"].text())?["public_ip_address"].clone()
        }
        "unbind" if is_bound => Value::Null,
        _ => return Err(errors::invalid("The action must be bind without an address, or unbind with one.")),
    };
    input::cluster_mut(world, request)?.wire["public_ip"] = address;
    // The API server restarts.
    clusters::become_later(world, request.param("cluster"), "Unavailable", "Available");
    cluster_reads::endpoints(world, request)
}

pub fn hibernate(world: &mut World, request: &Request) -> Outcome {
    let cluster = input::idle_cluster(world, request)?;
    ensure(cluster.wire["subscription"].is_null(), "A prepaid cluster cannot hibernate.")?;
    clusters::become_later(world, request.param("cluster"), "Hibernating", "Hibernation");
    Ok(Reply::empty(200))
}

pub fn awake(world: &mut World, request: &Request) -> Outcome {
    match input::cluster(world, request)?.state {
        "Hibernation" => clusters::become_later(world, request.param("cluster"), "Awaking", "Available"),
        "Available" => return Err(errors::invalid("The cluster is awake.")),
        state => return Err(errors::locked(state)),
    };
    Ok(Reply::empty(200))
}

pub fn resize(world: &mut World, request: &Request) -> Outcome {
    let body = input::body(request, "ResizeClusterRequestBody")?;
    let cluster = input::idle_cluster(world, request)?;
    let wanted = body["flavorResize"].clone();
    let flavors = catalog::flavor(cluster.wire["spec"]["flavor"].text()).zip(catalog::flavor(wanted.text()));
    if !flavors.is_some_and(|(old, new)| new.masters == old.masters && new.nodes > old.nodes) {
        return Err(Error::new(400, "CCE.01400016", "The flavor must be larger and have as many masters."));
    }

    let id = cluster.id.clone();
    let terms =
        json!({"billingMode": cluster.wire["spec"]["billingMode"], "extendParam": body["extendParam"]});
    let mut reply = json!({});
    if let Some(order) = orders::place(world, &terms, std::slice::from_ref(&id)) {
        reply["orderID"] = json!(order.id);
        if !order.is_paid {
            return Ok(Reply::json(201, reply));
        }
    }
    clusters::become_later(world, &id, "Resizing", "Available");
    reply["jobID"] = json!(jobs::start(world, "ResizeCluster", &id, &id));
    world.later(move |world| {
        world.clusters.get_mut(&id)?.wire["spec"]["flavor"] = wanted;
        Some(())
    });
    Ok(Reply::json(201, reply))
}

fn named_tags(world: &World, request: &Request) -> Result<Labels, Error> {
    input::tags(Operator::of(world), &input::body(request, "BatchCreateClusterTagsRequestBody")?["tags"])
}

pub fn add_tags(world: &mut World, request: &Request) -> Outcome {
    let mut tags = input::cluster(world, request)?.tags.clone();
    tags.extend(named_tags(world, request)?);
    ensure(tags.len() <= 20, "A cluster has at most 20 tags.")?;
    input::cluster_mut(world, request)?.tags = tags;
    Ok(Reply::empty(204))
}

pub fn remove_tags(world: &mut World, request: &Request) -> Outcome {
    let named = named_tags(world, request)?;
    input::cluster_mut(world, request)?.tags.retain(|key, _| !named.contains_key(key));
    Ok(Reply::empty(204))
}
