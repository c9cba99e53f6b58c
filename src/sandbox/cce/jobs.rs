//! Jobs: how CCE reports on a write. They expire, so they prove nothing about a resource.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Operator, errors, list_of, metadata, object};
use crate::sandbox::emulator::Kind;
use crate::sandbox::http::{Fields, Outcome, Reply, Request};
use crate::sandbox::ids;
use crate::sandbox::world::World;

const LIFE_IN_SECONDS: i64 = 3600;

/// Starts a job that succeeds after the delay, and returns its id.
pub fn start(world: &mut World, job_type: &str, cluster_id: &str, resource_id: &str) -> String {
    start_parent(world, job_type, cluster_id, resource_id, Vec::new())
}

fn start_parent(
    world: &mut World,
    job_type: &str,
    cluster_id: &str,
    resource_id: &str,
    children: Vec<String>,
) -> String {
    let (id, now) = (ids::uuid(), Timestamp::now());
    let spec = json!({"type": job_type, "clusterUID": cluster_id, "resourceID": resource_id});
    let job = object("Job", metadata(&id, "", now).without(&["name"]), spec, json!({"phase": "Running"}));
    let key = format!("job/{id}");
    let record = json!({"job": job, "children": children, "expires": now.as_second() + LIFE_IN_SECONDS});
    world.records.insert(key.clone(), record);
    world.later(move |world| {
        world.records.get_mut(&key)?["job"]["status"]["phase"] = json!("Success");
        Some(())
    });
    id
}

/// The job that brings nodes in. Each node's id is two levels down.
pub fn start_for_nodes(world: &mut World, cluster_id: &str, node_ids: &[String]) -> String {
    let last_step = Operator::of(world).pick("InstallNode", "CreateNodeVM");
    let mut children = Vec::new();
    for node_id in node_ids {
        let step = start(world, last_step, cluster_id, node_id);
        children.push(start_parent(world, "CreateNode", cluster_id, "", vec![step]));
    }
    start_parent(world, "ScaleupNodes", cluster_id, "", children)
}

fn find<'w>(world: &'w World, id: &str) -> Option<&'w Value> {
    world.records.get(&format!("job/{id}")).filter(|record| is_live(record))
}

fn is_live(record: &Value) -> bool {
    record["expires"].as_i64() > Some(Timestamp::now().as_second())
}

/// Sub-jobs come without their own: those need another call.
pub fn show(world: &mut World, request: &Request) -> Outcome {
    let record = find(world, request.param("job")).ok_or_else(|| errors::not_found(Kind::Other))?;
    let children = record["children"].items().iter().filter_map(|id| find(world, id.text()));
    let mut job = record["job"].clone();
    job["spec"]["subJobs"] = children.map(|child| child["job"].clone()).collect();
    Ok(Reply::ok(job))
}

pub fn list(world: &mut World, _: &Request) -> Outcome {
    let jobs = world.records.iter().filter(|(key, record)| key.starts_with("job/") && is_live(record));
    list_of(world, jobs.map(|(_, record)| record["job"].clone()))
}
