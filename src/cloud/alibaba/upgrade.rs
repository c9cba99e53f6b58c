//! Upgrades. The control plane moves first, one step at a time, and nodes follow in place.

use serde_json::{Value, json};

use super::{cluster_fields, node, pool, pool_fields, tasks, versions};
use crate::{
    cloud::{Call, Class, CloudError, Memo, Result, Scope, Step, Update},
    model::{json, object::Object, status::Reason, version::Version},
    plan::UNFINISHED,
};

/// The memo's keys for the task that upgrades a pool, and for which pool and version that is.
const TASK: &str = "upgrade_task";
const GOAL: &str = "upgrade_goal";

/// The next step, or once the version is reached, whatever the last step has left to do.
pub async fn control_plane(scope: &Scope<'_>, task: &Update<'_>, memo: &mut Memo) -> Result<Step> {
    let cluster = task.object;
    let Some((running, spelt)) = cluster.version().zip(cluster.text("version")) else {
        return Ok(Step::wait("ACK reports no version yet"));
    };
    if memo.contains_key(UNFINISHED)
        && let Some(step) = workers(&scope.within(cluster), task, running.minor_only(), memo).await?
    {
        return Ok(step);
    }
    let Some(wanted) = task.version() else {
        memo.remove(UNFINISHED);
        return Ok(Step::Done);
    };
    let offers = versions::upgrades(scope, cluster.text("type"), spelt).await?;
    let offers = offers.iter().map(String::as_str);
    let Some(next) = wanted.step_from(running, offers.clone()) else {
        return Ok(Step::no_version(wanted, offers));
    };
    memo.insert(UNFINISHED.into(), true.into());
    let call = Call::post(cluster_fields::UPGRADE, "/api/v2/clusters/{}/upgrade", &[&cluster.id]);
    Ok(Step::Send(tasks::tracked(call.body(json!({"next_version": next, "master_only": true})))))
}

/// Makes the managed workers follow a step that nothing else would make them follow: the default pool has
/// no record, and the other pools get their turn only after the last step.
async fn workers(
    scope: &Scope<'_>,
    task: &Update<'_>,
    floor: Version,
    memo: &mut Memo,
) -> Result<Option<Step>> {
    let is_managed = |id: &Value| task.managed_ids.iter().any(|managed| id == managed);
    for raw in pool::all(scope).await?.iter().filter(|raw| json::count(raw, "/status/total_nodes") > 0) {
        let id = &raw["nodepool_info"]["nodepool_id"];
        let mut names = Vec::new();
        if pool::is_idle_default(raw) {
            let nodes = node::all(scope).await?;
            let ours =
                nodes.iter().filter(|node| node["nodepool_id"] == *id && is_managed(&node["instance_id"]));
            names.extend(ours.map(|node| node["node_name"].clone()));
        }
        let is_due = !names.is_empty() || (is_managed(id) && task.version().is_some());
        let nodes = Nodes { pool_id: id.as_str().unwrap_or_default(), names };
        if is_due && let Some(step) = nodes.catch_up(scope, floor, memo).await? {
            return Ok(Some(step));
        }
    }
    Ok(None)
}

pub async fn pool(scope: &Scope<'_>, pool: &Object, wanted: Version, memo: &mut Memo) -> Result<Step> {
    let Some(running) = scope.cluster().version() else {
        return Ok(Step::wait("ACK reports no version for its cluster yet"));
    };
    let floor = if running.meets(wanted) { wanted } else { running };
    let nodes = Nodes { pool_id: &pool.id, names: Vec::new() };
    if json::count(&pool.raw, "/status/total_nodes") > 0
        && let Some(step) = nodes.catch_up(scope, floor, memo).await?
    {
        return Ok(step);
    }
    Ok(match running.meets(wanted) {
        true => Step::Done,
        false => Step::Refuse(
            Reason::WaitingForCluster.note(format!("its cluster has not reached version {wanted}")),
        ),
    })
}

/// The nodes of one pool that have these names. Without names, all of them.
struct Nodes<'a> {
    pool_id: &'a str,
    names: Vec<Value>,
}

impl Nodes<'_> {
    /// The next step toward the control plane's version. `None` once they meet `floor`.
    async fn catch_up(&self, scope: &Scope<'_>, floor: Version, memo: &mut Memo) -> Result<Option<Step>> {
        let cluster = scope.cluster();
        let version = cluster.text("version").unwrap_or_default();
        let goal = format!("{} {version}", self.pool_id);
        if memo.get(GOAL).is_some_and(|under_way| *under_way == goal) {
            if let Some(step) = tasks::outcome_of(scope, memo, TASK).await? {
                return Ok(Some(step));
            }
            if let Some(success) = memo.remove(TASK) {
                memo.insert(goal.clone(), success);
            }
        }
        // Where the nodes do not tell, the success of an upgrade is all there is to go by.
        if self.oldest_kubelet(scope).await?.map_or(memo.contains_key(&goal), |oldest| oldest.meets(floor)) {
            return Ok(None);
        }
        memo.remove(TASK);
        memo.insert(GOAL.into(), goal.into());
        let one_at_a_time = json!({"max_parallelism": 1});
        let mut body =
            json!({"kubernetes_version": version, "use_replace": false, "rolling_policy": one_at_a_time});
        if !self.names.is_empty() {
            body["node_names"] = json!(self.names);
        }
        let call = Call::post(
            pool_fields::UPGRADE,
            "/clusters/{}/nodepools/{}/upgrade",
            &[&cluster.id, self.pool_id],
        );
        Ok(Some(Step::Send(call.body(body).keep(TASK, "/task_id"))))
    }

    /// Neither pools nor nodes have a version. Their kubelets do, where ACK lists them.
    async fn oldest_kubelet(&self, scope: &Scope<'_>) -> Result<Option<Version>> {
        let path = "/clusters/{}/nodepools/{}/component_instances/kubelet/nodes";
        let first =
            Call::get("ListNodePoolComponentInstanceNodes", path, &[&scope.cluster().id, self.pool_id])
                .query("max_results", 100);
        let is_meant = |node: &&Value| self.names.is_empty() || self.names.contains(&node["node_name"]);
        let (mut call, mut versions) = (first.clone(), Vec::<Version>::new());
        loop {
            let page = match scope.read(call.clone()).await {
                Err(error) if matches!(error.class, Class::NotFound | Class::Invalid) => return Ok(None),
                page => page?,
            };
            let nodes = json::list(&page, "/node_list").iter().filter(is_meant);
            versions.extend(
                nodes.filter_map(|node| json::text(node, "/component/version")?.parse::<Version>().ok()),
            );
            match json::text(&page, "/next_token") {
                None => return Ok(versions.into_iter().min()),
                Some(token) if call.query.get("next_token").is_some_and(|last| last == token) => {
                    return Err(CloudError::garbled("its next page"));
                }
                Some(token) => call = first.clone().query("next_token", token),
            }
        }
    }
}
