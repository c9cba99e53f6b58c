//! Tasks: how ACK reports on a write, and what keeps a cluster busy meanwhile.

use jiff::Timestamp;
use jiff::tz::{TimeZone, offset};
use serde_json::{Value, json};

use super::input;
use crate::sandbox::http::{Error, Fields, Outcome, Reply, Request};
use crate::sandbox::ids;
use crate::sandbox::world::World;

/// A task that is about to start.
pub struct Task {
    cluster_id: String,
    cluster_state: &'static str,
    record: Value,
}

pub struct Started {
    pub cluster_id: String,
    pub task_id: String,
}

impl Task {
    /// A task that holds its cluster in `cluster_state`.
    pub fn new(task_type: &str, cluster_id: &str, cluster_state: &'static str) -> Task {
        let now = time(Timestamp::now());
        let record = json!({
            "task_id": format!("T-{}", ids::hex(24)), "task_type": task_type, "state": "running",
            "cluster_id": cluster_id, "target": {"id": cluster_id, "type": "cluster"},
            "created": now, "updated": now, "task_result": [], "stages": [], "events": null,
        });
        Task { cluster_id: cluster_id.to_owned(), cluster_state, record }
    }

    pub fn on_pool(mut self, pool_id: &str) -> Task {
        self.record["target"] = json!({"id": pool_id, "type": "nodepool"});
        self
    }

    /// How each instance or add-on fared. The task succeeds even if some of them did not.
    pub fn with_results(mut self, results: &[(String, bool)]) -> Task {
        let result = |(data, done): &(String, bool)| {
            let status = if *done { "success" } else { "failed" };
            json!({"data": data, "status": status})
        };
        self.record["task_result"] = results.iter().map(result).collect();
        self
    }

    pub fn failing_with(mut self, error: Option<Error>) -> Task {
        self.record["error"] =
            json!(error.map(|error| json!({"code": error.code, "message": error.message})));
        self
    }

    pub fn start(
        self,
        world: &mut World,
        ending: impl FnOnce(&mut World) -> Option<()> + Send + 'static,
    ) -> Started {
        let Task { cluster_id, cluster_state, mut record } = self;
        let task_id = record["task_id"].text().to_owned();
        if let Some(cluster) = world.clusters.get_mut(&cluster_id) {
            cluster.state = cluster_state;
            cluster.wire["tasks"].push(json!(task_id));
        }
        let error = record["error"].take();
        world.records.insert(task_id.clone(), record);

        let started = Started { cluster_id: cluster_id.clone(), task_id: task_id.clone() };
        world.later(move |world| {
            let succeeded = ending(world).is_some() && error.is_null();
            let state = if succeeded { "success" } else { "fail" };
            let outcome = json!({"state": state, "error": error, "updated": time(Timestamp::now())});
            world.records.get_mut(&task_id)?.extend_with(&outcome);
            if cluster_state == "scaling" {
                // The cluster stays busy for a while after the pool looks finished.
                world.later(move |world| release(world, &cluster_id, cluster_state));
                return Some(());
            }
            release(world, &cluster_id, cluster_state)
        });
        started
    }
}

fn release(world: &mut World, cluster_id: &str, held_in: &str) -> Option<()> {
    world.clusters.get_mut(cluster_id).filter(|cluster| cluster.state == held_in)?.state = "running";
    Some(())
}

impl Started {
    pub fn reply(&self, request: &Request) -> Outcome {
        Ok(Reply::ok(
            json!({"cluster_id": self.cluster_id, "request_id": request.id, "task_id": self.task_id}),
        ))
    }

    pub fn pool_reply(&self, request: &Request, pool_id: &str) -> Outcome {
        Ok(Reply::ok(json!({"nodepool_id": pool_id, "request_id": request.id, "task_id": self.task_id})))
    }
}

/// ACK writes times in China's zone.
pub fn time(instant: Timestamp) -> String {
    instant.to_zoned(TimeZone::fixed(offset(8))).strftime("%Y-%m-%dT%H:%M:%S%:z").to_string()
}

pub fn show(world: &mut World, request: &Request) -> Outcome {
    let task = world.records.get(request.param("task"));
    task.cloned()
        .map(Reply::ok)
        .ok_or_else(|| Error::new(404, "ErrorTaskNotFound", "The task was not found."))
}

/// Newest first. The entries name no target.
pub fn list(world: &mut World, request: &Request) -> Outcome {
    let ids = input::cluster(world, request)?.wire["tasks"].items().iter().rev();
    let all = ids.filter_map(|id| world.records.get(id.text()));
    let (tasks, page_info) = input::page(world, request, ["page_number", "page_size"], all)?;
    let brief = ["task_id", "task_type", "state", "created", "updated", "error"];
    let tasks: Vec<_> = tasks.iter().map(|task| task.only(&brief)).collect();
    Ok(Reply::ok(json!({"tasks": tasks, "page_info": page_info, "requestId": request.id})))
}

/// Not every task can be paused, resumed or cancelled, so here none can.
pub fn interrupt(world: &mut World, request: &Request) -> Outcome {
    show(world, request)?;
    Err(Error::new(400, "TaskOperationNotSupported", "The task does not support this operation."))
}
