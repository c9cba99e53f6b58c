//! ACK node pools. Two may share a name, so the marker is a tag of the scaling group.

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{
    names, node,
    pool_fields::{self, MODIFY, TABLE, UPGRADE},
    purchase, tasks, upgrade,
};
use crate::{
    cloud::{Call, Create, Delete, Driver, Memo, Result, Review, Scope, Step, Subject, Update, wire},
    model::{
        errors::FieldErrors,
        field::Table,
        json,
        object::{Object, State},
        status::Reason,
    },
};

/// The memo's key for the task that takes the machines out of a pool that is detached.
const DETACH_TASK: &str = "detach_task";

pub struct Pools;

#[async_trait]
impl Driver for Pools {
    fn table(&self) -> &'static Table {
        &TABLE
    }

    fn check(&self, review: &Review<'_>, errors: &mut FieldErrors) {
        pool_fields::check(review, errors);
    }

    async fn list(&self, scope: &Scope<'_>) -> Result<Vec<Object>> {
        all(scope).await?.into_iter().filter(|raw| !is_idle_default(raw)).map(object).collect()
    }

    /// One list of the cluster's machines shows which of them differ from their pool's template.
    async fn inspect(&self, scope: &Scope<'_>, subjects: &mut [Subject<'_>]) -> Result<()> {
        // New nodes follow the template, so a pool with none outdated stays so until it is changed.
        let in_doubt = |subject: &Subject| {
            subject.settled.is_none_or(|last| last.outdated_nodes != Some(0))
                && json::count(&subject.object.raw, "/status/total_nodes") > 0
        };
        let nodes = if subjects.iter().any(in_doubt) { node::all(scope).await? } else { Vec::new() };
        for Subject { object: pool, .. } in subjects {
            let outdated = members(&nodes, pool).filter(|node| is_outdated(node, pool)).count();
            pool.observed["outdated_nodes"] = outdated.into();
            tasks::explain(scope, &scope.cluster().id, pool).await?;
        }
        Ok(())
    }

    async fn create(&self, scope: &Scope<'_>, task: &Create<'_>) -> Result<Step> {
        let mut body = task.marked_body("tags");
        complete(&mut body, Some(purchase::to_wire(task.spec)));
        let call = Call::post("CreateClusterNodePool", "/clusters/{}/nodepools", &[&scope.cluster().id]);
        Ok(Step::Send(call.body(body).id_at("/nodepool_id")))
    }

    async fn update(&self, scope: &Scope<'_>, task: &Update<'_>, memo: &mut Memo) -> Result<Step> {
        if let Some(step) = tasks::outcome(scope, memo).await? {
            return Ok(step);
        }
        match task.version().filter(|_| task.first_call() == UPGRADE) {
            Some(wanted) => upgrade::pool(scope, task.object, wanted, memo).await,
            None => Ok(Step::Send(change(scope, task))),
        }
    }

    async fn delete(&self, scope: &Scope<'_>, task: &Delete<'_>, memo: &mut Memo) -> Result<Step> {
        let pool = task.object;
        // The cluster stays busy for a while after work on a pool looks finished.
        if let (State::Busy(message), _) | (_, State::Busy(message)) = (&pool.state, &scope.cluster().state) {
            return Ok(Step::wait(message));
        }
        if let Some(step) = tasks::outcome(scope, memo).await? {
            return Ok(step);
        }
        if let Some(server) = guest(scope, task).await? {
            let message = format!(
                "ACK would release the attached server {server} with the pool; delete its Node first"
            );
            return Ok(Step::Wait(Reason::WaitingForChildren.note(message)));
        }
        if task.detach
            && let Some(step) = detach(scope, pool, memo).await?
        {
            return Ok(step);
        }
        // It would refill itself while it is deleted, and end in `delete_failed`.
        if pool.get("autoscaling.min").is_some_and(|min| min != 0) {
            return Ok(Step::Prepare(modify(scope, pool, fixed_size(0))));
        }
        let call = Call::delete(
            "DeleteClusterNodepool",
            "/clusters/{}/nodepools/{}",
            &[&scope.cluster().id, &pool.id],
        );
        Ok(Step::Send(tasks::tracked(call.query("force", true))))
    }

    fn leftovers(&self, task: &Delete<'_>) -> Vec<String> {
        match task.object.text("machine.billing.mode") {
            _ if task.detach => vec!["its machines, which keep running".into()],
            Some("prepaid") => {
                vec!["its prepaid machines, until they are converted and released in ECS".into()]
            }
            _ => Vec::new(),
        }
    }
}

/// Every pool of the scope's cluster, the default one included. This list has no pages.
pub async fn all(scope: &Scope<'_>) -> Result<Vec<Value>> {
    let call = Call::get("DescribeClusterNodePools", "/clusters/{}/nodepools", &[&scope.cluster().id]);
    wire::items(scope.read(call).await?, "/nodepools")
}

/// The pool that ACK makes by itself. Unless somebody sized it, it only holds attached servers.
pub fn is_idle_default(raw: &Value) -> bool {
    let size = raw["scaling_group"]["desired_size"].as_u64().unwrap_or(0);
    raw["nodepool_info"]["is_default"] == true && size == 0 && raw["auto_scaling"]["enable"] != true
}

fn object(raw: Value) -> Result<Object> {
    let mut pool = wire::object(&TABLE, "/nodepool_info/nodepool_id", state(&raw), raw)?;
    let (raw, spec) = (&pool.raw, &mut pool.spec);
    names::drop_own_keys(spec);
    purchase::read(&raw["scaling_group"], spec);
    let is_autoscaled = raw["auto_scaling"]["enable"] == true;
    if !is_autoscaled {
        json::remove(spec, "autoscaling");
    }
    if is_autoscaled || spec.get("size").is_none() {
        spec["size"] = json::count(raw, "/status/total_nodes").into();
    }
    pool.observed["size"] = spec["size"].clone();
    if let Some(kubelet) = json::list(raw, "/node_components").iter().find(|part| part["name"] == "kubelet") {
        pool.observed["version"] = kubelet["version"].clone();
    }
    Ok(pool)
}

fn state(raw: &Value) -> State {
    let least = match raw["auto_scaling"]["enable"] == true {
        true => &raw["auto_scaling"]["min_instances"],
        false => &raw["scaling_group"]["desired_size"],
    };
    let (least, serving, failed) = (
        least.as_u64().unwrap_or(0),
        json::count(raw, "/status/serving_nodes"),
        json::count(raw, "/status/failed_nodes"),
    );
    match json::text(raw, "/status/state").unwrap_or("no state") {
        "active" if serving >= least => State::Ready,
        "active" if failed > 0 => State::Failed(format!("{failed} of its nodes have failed")),
        "active" => State::Settling(format!("{serving} of {least} nodes are serving")),
        "deleting" => State::Deleting,
        word @ ("failed" | "delete_failed") => State::Failed(format!("ACK reports {word}")),
        word => State::Busy(format!("ACK reports {word}")),
    }
}

fn members<'a>(nodes: &'a [Value], pool: &Object) -> impl Iterator<Item = &'a Value> {
    nodes.iter().filter(|node| node["nodepool_id"] == pool.id)
}

/// Of all that shapes a machine, a node reports only its type, its image and how it is charged.
fn is_outdated(node: &Value, pool: &Object) -> bool {
    let group = &pool.raw["scaling_group"];
    let differs =
        |key| json::text(group, key).zip(json::text(node, key)).is_some_and(|(new, old)| new != old);
    !json::list(group, "/instance_types").contains(&node["instance_type"])
        || differs("/image_id")
        || differs("/instance_charge_type")
}

/// Adds to a request what the table cannot word.
fn complete(body: &mut Value, purchase: Option<Value>) {
    if let Some(purchase) = purchase {
        json_patch::merge(&mut body["scaling_group"], &purchase);
    }
    if let Some(bounds) = body.get_mut("auto_scaling") {
        bounds["enable"] = true.into();
        // ACK refuses a size while autoscaling is on.
        json::remove(body, "scaling_group.desired_size");
    }
    if let Some(Value::Array(disks)) = body.pointer_mut("/scaling_group/data_disks") {
        for disk in disks.iter_mut().filter(|disk| disk.get("mount_target").is_some()) {
            disk["auto_format"] = true.into();
        }
    }
}

fn modify(scope: &Scope<'_>, pool: &Object, body: Value) -> Call {
    tasks::tracked(
        Call::put(MODIFY, "/clusters/{}/nodepools/{}", &[&scope.cluster().id, &pool.id]).body(body),
    )
}

/// Autoscaling goes off only together with a size.
fn fixed_size(size: u64) -> Value {
    json!({"auto_scaling": {"enable": false}, "scaling_group": {"desired_size": size}})
}

/// Sends only what changes. Settings go before sizes, so that new nodes are made with them.
fn change(scope: &Scope<'_>, task: &Update<'_>) -> Call {
    let changed = task.changes_for(MODIFY).map(|change| change.field);
    let (sizes, settings): (Vec<_>, Vec<_>) =
        changed.partition(|row| ["size", "autoscaling"].contains(&&*row.path));
    let rows = if settings.is_empty() { sizes } else { settings };
    let paths: Vec<&str> = rows.iter().map(|row| row.path.as_str()).collect();

    let mut body = wire::update_body(rows, MODIFY, &task.target);
    complete(&mut body, purchase::changed(task));
    if paths.contains(&"autoscaling") && task.get("autoscaling").is_none() {
        body = fixed_size(task.target["size"].as_u64().or(task.object.size()).unwrap_or_default());
    }
    if paths.contains(&"node_labels") || paths.contains(&"taints") {
        body["update_nodes"] = true.into();
    }
    modify(scope, task.object, body).settles(paths)
}

/// A server in the pool that a `Node` has attached. Only that record tells it from the pool's own machines.
async fn guest<'t>(scope: &Scope<'_>, task: &Delete<'t>) -> Result<Option<&'t String>> {
    let nodes = if task.server_ids.is_empty() { Vec::new() } else { node::all(scope).await? };
    Ok(task.server_ids.iter().find(|id| members(&nodes, task.object).any(|node| node["instance_id"] == **id)))
}

/// Takes the machines out in one call, and once: a pool may buy replacements, which then go with it.
async fn detach(scope: &Scope<'_>, pool: &Object, memo: &mut Memo) -> Result<Option<Step>> {
    let step = tasks::outcome_of(scope, memo, DETACH_TASK).await?;
    if step.is_some() || memo.contains_key(DETACH_TASK) {
        return Ok(step);
    }
    let nodes = node::all(scope).await?;
    if (members(&nodes, pool).count() as u64) < json::count(&pool.raw, "/status/total_nodes") {
        return Ok(Some(Step::wait("waiting for all its machines to be listed, so that none is lost")));
    }
    // Prepaid machines outlive the pool anyway, and so would their replacements.
    let at_risk = members(&nodes, pool).filter(|node| node["instance_charge_type"] != "PrePaid");
    let ids: Vec<&str> = at_risk.filter_map(|node| node["instance_id"].as_str()).collect();
    let call = node::remove_from_pool(scope, &pool.id, &ids, false).keep(DETACH_TASK, "/task_id");
    Ok((!ids.is_empty()).then_some(Step::Prepare(call)))
}
