//! Creates and deletes clusters.
//!
//! A cluster's `wire` has `spec` and `metadata` as CCE shows them, `public_ip`, `subscription` and the
//! tasks of its upgrades.

use serde_json::{Value, json};

use super::errors::{self, ensure};
use super::input::{self, UUID};
use super::{Operator, addons, catalog, cluster_reads, jobs, nodes, orders};
use crate::sandbox::catalog::minors;
use crate::sandbox::emulator::{Kind, Refusal};
use crate::sandbox::http::{Error, Fields, Outcome, Reply, Request};
use crate::sandbox::ids;
use crate::sandbox::objects::{Cluster, Node};
use crate::sandbox::rules::{self, BASE64, CIDR, Rule};
use crate::sandbox::world::World;

/// What holds for the spec of both a create and an update.
pub const SETTINGS: &[(&str, Rule)] = &[
    ("description", Rule::Text("at most 200 bytes", |text| text.len() <= 200)),
    ("hostNetwork.SecurityGroup", UUID),
    ("containerNetwork.cidrs", Rule::Count(0, 20)),
    ("containerNetwork.cidrs.*.cidr", CIDR),
    ("eniNetwork.subnets.*.subnetID", UUID),
];

const AT_CREATE: &[(&str, Rule)] = &[
    ("type", Rule::OneOf(&["VirtualMachine", "ARM64"])),
    ("category", Rule::OneOf(&["CCE", "Turbo"])),
    ("hostNetwork.vpc", UUID),
    ("hostNetwork.subnet", UUID),
    ("containerNetwork.mode", Rule::OneOf(&["overlay_l2", "vpc-router", "eni"])),
    ("containerNetwork.cidr", CIDR),
    ("serviceNetwork.IPv4CIDR", CIDR),
    ("kubernetesSvcIpRange", CIDR),
    ("publicAccess.cidrs.*", CIDR),
    ("kubeProxyMode", Rule::OneOf(&["iptables", "ipvs", "nftables"])),
    ("authentication.mode", Rule::OneOf(&["rbac", "authenticating_proxy"])),
    ("authentication.authenticatingProxy.ca", BASE64),
    ("authentication.authenticatingProxy.cert", BASE64),
    ("authentication.authenticatingProxy.privateKey", BASE64),
    (
        "extendParam.clusterExternalIP",
        Rule::Text("an address", |text| text.parse::<std::net::Ipv4Addr>().is_ok()),
    ),
    ("clusterTags", Rule::Count(0, 20)),
];

pub fn create(world: &mut World, request: &Request) -> Outcome {
    let body = input::document(request, "Cluster", "Cluster")?;
    let mut cluster = build(world, input::region(world, request)?, body)?;
    let mut reply = cluster_reads::view(Operator::of(world), &cluster);
    if let Some(order) = orders::place(world, &body["spec"], &[cluster.id.clone()]) {
        // Only the order leads to a prepaid cluster's id.
        reply["metadata"].take_out("uid");
        reply["spec"]["extendParam"]["orderID"] = json!(order.id);
        if !order.is_paid {
            return Ok(Reply::json(201, reply));
        }
        cluster.wire["subscription"] = orders::subscription(&body["spec"]);
    }
    reply["status"]["jobID"] = json!(add(world, cluster));
    Ok(Reply::json(201, reply))
}

/// Returns the job's id.
pub fn add(world: &mut World, cluster: Cluster) -> String {
    let id = cluster.id.clone();
    world.add_cluster(cluster);
    addons::add_required(world, &id);
    become_later(world, &id, "Creating", "Available");
    jobs::start(world, "CreateCluster", &id, &id)
}

/// Holds a cluster in one phase until the delay has passed, and then moves it to the next.
pub fn become_later(
    world: &mut World,
    id: &str,
    meanwhile: &'static str,
    afterwards: &'static str,
) -> Option<()> {
    world.clusters.get_mut(id)?.state = meanwhile;
    let id = id.to_owned();
    world.later(move |world| {
        world.clusters.get_mut(&id).filter(|cluster| cluster.state == meanwhile)?.state = afterwards;
        Some(())
    });
    Some(())
}

pub fn build(world: &World, region: &str, body: &Value) -> Result<Cluster, Error> {
    let operator = Operator::of(world);
    let (name, given) = (body["metadata"]["name"].text(), &body["spec"]);
    input::check_name(name, 4..=128)?;
    input::obey(given, SETTINGS)?;
    input::obey(given, AT_CREATE)?;
    orders::check_terms(operator, given)?;
    check_control_plane(operator, region, given)?;
    let version = given["version"].as_str().map_or(minors().last(), catalog::release);
    let version = version.ok_or_else(|| Error::new(400, "CCE.01400015", "The version is not on offer."))?;

    // Networks are checked first, so a repeated create can meet this before it meets its own name.
    let spec = with_defaults(operator, given, version.minor);
    let spec = with_pod_network(world, spec)?;
    let alias = operator.pick(body["metadata"]["alias"].or(name), Value::Null);
    check_unique(world, region, "", &[name, alias.text()])?;
    if world.limits && matches!(catalog::cluster_quota(world, region), (used, limit) if used >= limit) {
        return Err(errors::refusal(Refusal::Quota, Kind::Cluster));
    }

    let public_ip = &given["extendParam"]["clusterExternalIP"];
    // Labels and annotations are not stored.
    let metadata = json!({"alias": alias, "timezone": body["metadata"]["timezone"]});
    Ok(Cluster {
        id: ids::uuid(),
        name: name.to_owned(),
        region: region.to_owned(),
        version: format!("v{version}"),
        state: "Creating",
        tags: input::tags(operator, &given["clusterTags"])?,
        created: jiff::Timestamp::now(),
        wire: json!({"spec": spec, "metadata": metadata, "public_ip": public_ip}),
        ..Cluster::default()
    })
}

/// Names and aliases share one namespace.
pub fn check_unique(world: &World, region: &str, own_id: &str, names: &[&str]) -> Result<(), Error> {
    let mut others = world.clusters.values().filter(|other| other.region == region && other.id != own_id);
    let clashes = |other: &Cluster| {
        let alias = other.wire["metadata"]["alias"].as_str();
        names.iter().any(|name| *name == other.name || Some(*name) == alias)
    };
    if others.any(clashes) {
        return Err(Error::new(409, "CCE.01409001", "A cluster of this name or alias exists."));
    }
    Ok(())
}

fn check_control_plane(operator: Operator, region: &str, spec: &Value) -> Result<(), Error> {
    ensure(!operator.is_otc() || spec["type"] == "VirtualMachine", "The type must be VirtualMachine.")?;
    let flavor = catalog::flavor(spec["flavor"].text());
    let flavor = flavor.ok_or_else(|| Error::new(400, "CCE.01400016", "The flavor is not on offer."))?;
    let masters = spec["masters"].items();
    let in_region = masters.iter().all(|master| master["availabilityZone"].text().starts_with(region));
    let fits = [0, flavor.masters].contains(&masters.len()) && in_region;
    ensure(fits, "masters must name one zone of this region for each master of the flavor.")?;
    let may_spread = flavor.masters > 1 && masters.is_empty();
    ensure(
        spec["extendParam"]["clusterAZ"] != "multi_az" || may_spread,
        "multi_az needs an s2 flavor and no masters.",
    )?;

    let authentication = &spec["authentication"];
    let has_proxy = ["ca", "cert", "privateKey"]
        .iter()
        .all(|part| authentication["authenticatingProxy"][part].is_string());
    ensure(
        authentication["mode"] != "authenticating_proxy" || has_proxy,
        "The proxy needs ca, cert and privateKey.",
    )
}

fn with_defaults(operator: Operator, given: &Value, minor: u32) -> Value {
    let mut spec = json!({
        "type": "VirtualMachine", "platformVersion": "cce.4.0", "billingMode": 0, "eniNetwork": {},
        "category": if given["containerNetwork"]["mode"] == "eni" { "Turbo" } else { "CCE" },
        "kubeProxyMode": if minor >= 35 { "nftables" } else { "iptables" },
    });
    spec.extend_with(&given.without(&["version", "clusterTags", "serviceNetwork"]));
    spec["hostNetwork"]["SecurityGroup"] = given["hostNetwork"]["SecurityGroup"].or(ids::uuid());
    spec["authentication"] =
        json!({"mode": given["authentication"]["mode"].or("rbac"), "authenticatingProxy": {}});
    spec["extendParam"]["enterpriseProjectId"] = given["extendParam"]["enterpriseProjectId"].or("0");

    let older_field = given["kubernetesSvcIpRange"].or("10.247.0.0/16");
    let services = operator.pick(given["serviceNetwork"]["IPv4CIDR"].or(older_field.clone()), older_field);
    spec["kubernetesSvcIpRange"] = services.clone();
    if !operator.is_otc() {
        spec["serviceNetwork"] = json!({"IPv4CIDR": services});
    }
    spec
}

fn with_pod_network(world: &World, mut spec: Value) -> Result<Value, Error> {
    let is_turbo = spec["containerNetwork"]["mode"] == "eni";
    ensure(is_turbo == (spec["category"] == "Turbo"), "A Turbo cluster, and no other, has the mode eni.")?;
    if is_turbo {
        let eni = &mut spec["eniNetwork"];
        let is_complete = eni["eniSubnetId"].is_string() && eni["eniSubnetCIDR"].is_string();
        ensure(
            is_complete || !Operator::of(world).is_otc(),
            "A Turbo cluster needs eniSubnetId and eniSubnetCIDR.",
        )?;
        let first = eni["eniSubnetId"].or(eni["subnets"][0]["subnetID"].clone());
        ensure(first.is_string(), "A Turbo cluster needs eniNetwork.subnets.")?;
        eni["subnets"] = eni["subnets"].or(json!([{"subnetID": first}]));
        eni["eniSubnetId"] = first;
        eni["eniSubnetCIDR"] = eni["eniSubnetCIDR"].or("192.168.64.0/18");
        return Ok(spec);
    }

    let mut cidrs = pod_cidrs(&spec);
    if cidrs.is_empty() {
        let mut candidates = (16..=31).map(|second| format!("172.{second}.0.0/16"));
        let free = candidates.find(|cidr| check_pod_cidr(world, &spec, cidr).is_ok());
        cidrs.push(spec["containerNetwork"]["cidr"].or(free).text().to_owned());
    }
    cidrs.iter().try_for_each(|cidr| check_pod_cidr(world, &spec, cidr))?;
    spec["containerNetwork"]["cidr"] = json!(cidrs[0]);
    spec["containerNetwork"]["cidrs"] = cidrs.iter().map(|cidr| json!({"cidr": cidr})).collect();
    Ok(spec)
}

pub fn pod_cidrs(spec: &Value) -> Vec<String> {
    spec["containerNetwork"]["cidrs"].items().iter().map(|entry| entry["cidr"].text().to_owned()).collect()
}

/// Routed pod networks may not overlap within a VPC.
pub fn check_pod_cidr(world: &World, spec: &Value, cidr: &str) -> Result<(), Error> {
    let is_routed = |spec: &Value| spec["containerNetwork"]["mode"] == "vpc-router";
    let mut taken = vec![spec["kubernetesSvcIpRange"].text().to_owned()];
    if is_routed(spec) {
        let others = world.clusters.values().map(|cluster| &cluster.wire["spec"]);
        let neighbours = others
            .filter(|other| is_routed(other) && other["hostNetwork"]["vpc"] == spec["hostNetwork"]["vpc"]);
        taken.extend(neighbours.flat_map(pod_cidrs));
    }
    if cidr.is_empty() || taken.iter().any(|other| rules::overlap(cidr, other)) {
        return Err(Error::new(400, "CCE.01400005", format!("The container CIDR {cidr} is in use.")));
    }
    Ok(())
}

pub fn delete(world: &mut World, request: &Request) -> Outcome {
    let operator = Operator::of(world);
    let options = delete_options(operator, request)?;
    let cluster = input::cluster_mut(world, request)?;
    let mut reply = cluster_reads::view(operator, cluster);
    if options["tobedeleted"] == "true" {
        cluster.wire["delete_options"] = options;
        return Ok(Reply::ok(reply));
    }
    ensure(cluster.wire["subscription"].is_null(), "A prepaid cluster is deleted by unsubscribing from it.")?;
    cluster.wire["delete_options"] = options;
    reply["status"] = json!({"phase": "Deleting", "jobID": destroy(world, request.param("cluster"))?});
    Ok(Reply::ok(reply))
}

fn delete_options(operator: Operator, request: &Request) -> Result<Value, Error> {
    let mut options = json!({});
    for (name, value) in request.query_pairs() {
        let allowed: &[&str] = match name.as_str() {
            _ if name.starts_with("delete_") => &["true", "block", "try", "false", "skip"],
            _ if operator.is_otc() => continue,
            "ondemand_node_policy" => &["delete", "reset", "retain"],
            "periodic_node_policy" => &["reset", "retain"],
            "tobedeleted" => &["true"],
            _ => continue,
        };
        ensure(allowed.contains(&value.as_str()), &format!("{name} must be one of {}.", allowed.join(", ")))?;
        options[name] = json!(value);
    }
    Ok(options)
}

/// Starts to delete a cluster under the options that it has recorded, and returns the job's id.
pub fn destroy(world: &mut World, id: &str) -> Result<String, Error> {
    let cluster = world.clusters.get_mut(id).ok_or_else(|| errors::not_found(Kind::Cluster))?;
    if cluster.wire["spec"]["deletionProtection"].is_true() {
        return Err(Error::new(400, "CCE.01400034", "Deletion protection is on."));
    }
    match cluster_reads::phase(cluster) {
        "Available" | "ScalingDown" => cluster.state = "Deleting",
        "Hibernation" => {
            return Err(errors::invalid("A hibernated cluster must be woken before it is deleted."));
        }
        "ScalingUp" => return Err(Error::new(400, "CCE.01400024", "A node is being created.")),
        phase => return Err(errors::locked(phase)),
    }
    let policy = cluster.wire["delete_options"]["ondemand_node_policy"].as_str();
    let survives =
        |node: &&Node| nodes::is_prepaid(node) || policy.map_or(node.attached, |policy| policy != "delete");
    let kept: Vec<_> = cluster.nodes.values().filter(survives).map(nodes::as_leftover).collect();

    let doomed = id.to_owned();
    world.later(move |world| {
        world.leftovers.extend(kept);
        world.remove(&doomed)
    });
    Ok(jobs::start(world, "DeleteCluster", id, id))
}
