//! Existing ECS instances that join a cluster. ACK makes no single machines, and a node's id is its server's.

use std::sync::LazyLock;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{
    machine,
    names::{self, PAIRS},
    pool::Pools,
    tasks,
};
use crate::{
    cloud::{Call, Create, Delete, Driver, Memo, Result, Review, Scope, Step, Update, wire},
    model::{
        errors::FieldErrors,
        field::{Codec, Field, Table, field, observed, refused},
        json,
        lookup::ClusterMachine,
        object::{Object, State},
        spec::NodeSpec,
    },
};

/// What a server that joins a pool takes from that pool.
const SET_BY_POOL: [&str; 5] = [
    "machine.image_id",
    "machine.login.key_pair",
    "machine.post_install",
    "node_labels",
    "alibaba.cpu_policy",
];

static TABLE: LazyLock<Vec<Field>> = LazyLock::new(|| {
    vec![
        field("server_id").send("/instances/0").read("/instance_id").required(),
        field("pool")
            .local()
            .note("The pool must not be autoscaled. Without one, it joins ACK's default pool."),
        field("erase_disks").local(),
        field("machine.image_id").send("/image_id"),
        field("machine.login.key_pair").send("/key_pair"),
        field("machine.login.password").send("/password"),
        field("machine.post_install").send("/user_data").codec(Codec::Base64),
        field("node_labels").send("/tags").codec(PAIRS).range(0, 20),
        field("alibaba.format_disk").send("/format_disk"),
        field("alibaba.keep_instance_name").send("/keep_instance_name").default(true),
        field("alibaba.cpu_policy").send("/cpu_policy").one_of(machine::CPU_POLICIES),
        refused(
            "machine.type",
            "ACK makes no single machines; use a pool of size 1, or attach with server_id",
        ),
        observed("state", "/state"),
        observed("server_id", "/instance_id"),
        observed("private_ip", "/ip_address/0"),
        observed("outputs.node_name", "/node_name"),
        observed("outputs.pool_id", "/nodepool_id"),
    ]
});

pub struct Nodes;

#[async_trait]
impl Driver for Nodes {
    fn table(&self) -> &'static Table {
        &TABLE
    }

    fn check(&self, review: &Review<'_>, errors: &mut FieldErrors) {
        let spec: NodeSpec = review.typed();
        machine::check("machine", &spec.machine, errors);
        names::check_own_keys("node_labels", &spec.node_labels, errors);
        if spec.server_id.is_some_and(|id| !id.starts_with("i-")) {
            errors.spec("server_id", "must be the id of an ECS instance, which starts with i-");
        }
        if spec.pool.is_some() {
            review.forbid(&SET_BY_POOL, "comes from the pool that the server joins; set it there", errors);
        }
    }

    /// Nothing tells a server attached to a pool from the pool's own machines, except a record of it.
    async fn list(&self, scope: &Scope<'_>) -> Result<Vec<Object>> {
        let nodes = all(scope).await?;
        let pools = Pools.list(scope).await?;
        let read = |raw: Value| {
            let only_if_claimed = pools.iter().any(|pool| raw["nodepool_id"] == pool.id);
            let node = wire::object(&TABLE, "/instance_id", state(&raw), raw)?;
            Ok(Object { natural_key: Some(node.id.clone()), only_if_claimed, ..node })
        };
        // A machine that is still being bought has no id yet.
        let is_worker = |raw: &Value| !is_master(raw) && json::text(raw, "/instance_id").is_some();
        nodes.into_iter().filter(is_worker).map(read).collect()
    }

    async fn create(&self, scope: &Scope<'_>, task: &Create<'_>) -> Result<Step> {
        let cluster = &scope.cluster().id;
        let call = match task.pool_id {
            Some(pool) => {
                Call::post("AttachInstancesToNodePool", "/clusters/{}/nodepools/{}/attach", &[cluster, pool])
            }
            None => Call::post("AttachInstances", "/clusters/{}/attach", &[cluster]),
        };
        Ok(Step::Send(tasks::tracked(call.body(task.body()).once())))
    }

    async fn follow_create(&self, scope: &Scope<'_>, memo: &mut Memo) -> Result<Option<Step>> {
        tasks::outcome(scope, memo).await
    }

    async fn update(&self, _: &Scope<'_>, _: &Update<'_>, _: &mut Memo) -> Result<Step> {
        Ok(Step::unsupported("ACK changes nothing on a server that has joined"))
    }

    async fn delete(&self, scope: &Scope<'_>, task: &Delete<'_>, memo: &mut Memo) -> Result<Step> {
        if let Some(step) = tasks::outcome(scope, memo).await? {
            return Ok(step);
        }
        let (node, release) = (task.object, !task.detach);
        let call = match json::text(&node.raw, "/nodepool_id") {
            Some(pool) => remove_from_pool(scope, pool, &[&node.id], release),
            None => Call::post("DeleteClusterNodes", "/clusters/{}/nodes", &[&scope.cluster().id])
                .body(json!({"nodes": [node.raw["node_name"]], "drain_node": true, "release_node": release})),
        };
        Ok(Step::Send(tasks::tracked(call)))
    }

    fn leftovers(&self, task: &Delete<'_>) -> Vec<String> {
        let stays = task.detach || task.object.raw["instance_charge_type"] == "PrePaid";
        stays.then(|| format!("server {}", task.object.id)).into_iter().collect()
    }
}

/// Every machine of the scope's cluster, masters included.
pub async fn all(scope: &Scope<'_>) -> Result<Vec<Value>> {
    let page = |pages: usize, _| async move {
        let call = Call::get("DescribeClusterNodes", "/clusters/{}/nodes", &[&scope.cluster().id])
            .query("pageNumber", pages + 1)
            .query("pageSize", 100);
        let reply = scope.read(call).await?;
        let total = reply["page"]["total_count"].as_u64();
        Ok((wire::items(reply, "/nodes")?, total))
    };
    wire::all_pages("/instance_id", page).await
}

/// Drains nodes and takes them out of the cluster. `release` destroys the machines too.
pub fn remove_from_pool(scope: &Scope<'_>, pool_id: &str, ids: &[&str], release: bool) -> Call {
    Call::delete("RemoveNodePoolNodes", "/clusters/{}/nodepools/{}/nodes", &[&scope.cluster().id, pool_id])
        .query("instance_ids", json!(ids))
        .query("drain_node", true)
        .query("release_node", release)
}

pub fn machine(node: &Value) -> ClusterMachine {
    let text = |pointer| json::text(node, pointer).map(String::from);
    ClusterMachine {
        id: text("/instance_id").unwrap_or_default(),
        role: if is_master(node) { "master" } else { "worker" }.into(),
        state: text("/state").unwrap_or_default(),
        ready: state(node) == State::Ready,
        name: text("/node_name").or_else(|| text("/instance_name")),
        pool_id: text("/nodepool_id"),
        server_id: text("/instance_id"),
        r#type: text("/instance_type"),
        private_ip: text("/ip_address/0"),
        message: text("/error_message"),
        ..ClusterMachine::default()
    }
}

fn is_master(node: &Value) -> bool {
    node["instance_role"] == "Master"
}

fn state(node: &Value) -> State {
    match json::text(node, "/state").unwrap_or("no state") {
        "running" if node["node_status"] == "Ready" => State::Ready,
        "running" => State::Settling("the server runs, but its node is not Ready".into()),
        "removing" => State::Deleting,
        word @ ("failed" | "stopped") => {
            let reason = json::text(node, "/error_message").unwrap_or("it gives no reason");
            State::Failed(format!("ACK reports {word}: {reason}"))
        }
        word => State::Busy(format!("ACK reports {word}")),
    }
}
