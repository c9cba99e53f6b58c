//! What surrounds Kubernetes: the contract, data centers, locations and the request queue.

use serde_json::{Value, json};

use super::{rules, wire};
use crate::sandbox::http::{Error, Outcome, Reply, Request};
use crate::sandbox::world::World;

pub const CLUSTER_QUOTA: usize = 50;
pub const CPU_FAMILIES: [&str; 5] =
    ["INTEL_ICELAKE", "INTEL_SKYLAKE", "INTEL_XEON", "INTEL_SIERRAFOREST", "AMD_EPYC"];

pub fn over_quota() -> Error {
    rules::broken_rule("The request would exceed the resource limits of your contract.")
}

pub fn contracts(world: &mut World, request: &Request) -> Outcome {
    let limits = json!({
        "k8sClusterLimitTotal": CLUSTER_QUOTA, "k8sClustersProvisioned": world.clusters.len(),
        "coresPerServer": 62, "coresPerContract": 10_000, "coresProvisioned": 0,
        "ramPerServer": 235_520, "ramPerContract": 40_960_000, "ramProvisioned": 0,
    });
    let properties = json!({"contractNumber": 31_000_001, "status": "BILLABLE", "resourceLimits": limits});
    let contract = json!({"type": "contract", "properties": properties});
    Ok(Reply::ok(wire::collection(request, "/contracts", [contract])))
}

/// Writes to Kubernetes leave no trace in the queue, so it cannot lead to a lost id.
pub fn requests(_: &mut World, request: &Request) -> Outcome {
    Ok(Reply::ok(wire::collection(request, "/requests", [])))
}

/// Every UUID names a data center. It lies where the first cluster that used it does.
pub fn datacenter(world: &mut World, request: &Request) -> Outcome {
    let id = request.param("id");
    uuid::Uuid::try_parse(id).map_err(|_| rules::not_found())?;
    let location = world.records.get(id).cloned().unwrap_or(json!("de/fra"));
    let mut datacenter = wire::reference(request, "datacenter", "/datacenters", id);
    datacenter["properties"] = json!({"name": id, "location": location, "cpuArchitecture": processors()});
    Ok(Reply::ok(datacenter))
}

pub fn location(_: &mut World, request: &Request) -> Outcome {
    let id = format!("{}/{}", request.param("region"), request.param("site"));
    let mut location = wire::reference(request, "location", "/locations", &id);
    location["properties"] = json!({"name": request.param("site"), "cpuArchitecture": processors()});
    Ok(Reply::ok(location))
}

fn processors() -> Value {
    let describe = |family: &str| {
        let vendor = if family.starts_with("AMD") { "AuthenticAMD" } else { "GenuineIntel" };
        json!({"cpuFamily": family, "maxCores": 62, "maxRam": 235_520, "vendor": vendor})
    };
    CPU_FAMILIES.into_iter().map(describe).collect()
}
