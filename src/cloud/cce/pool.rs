//! CCE node pools. The marker is a node label.

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{
    Cce, attach, billing, disks, document, in_cluster,
    machine::{self, KEY_PAIR, PASSWORD, POOL_LABEL},
    node,
    pool_fields::{self as fields, TABLES, TEMPLATE, UPDATE},
    prepaid, scale_groups,
};
use crate::{
    cloud::{Call, Create, Delete, Driver, Memo, Result, Review, Scope, Step, Update, wire},
    model::{
        errors::FieldErrors,
        field::Table,
        json,
        object::{Object, State},
        spec::{self, NodePoolSpec},
    },
};

/// Without these, a change of labels, taints or tags may reach new nodes only.
const REFRESH_POLICIES: [&str; 3] =
    ["labelPolicyOnExistingNodes", "taintPolicyOnExistingNodes", "userTagsPolicyOnExistingNodes"];

/// In one call that takes nodes out of a cluster.
const MOST_REMOVALS: usize = 200;

const TROUBLES: [&str; 4] = ["QuotaInsufficient", "ResourceInsufficient", "UnexpectedError", "Error"];

pub struct Pools(pub Cce);

#[async_trait]
impl Driver for Pools {
    fn table(&self) -> &'static Table {
        TABLES.of(self.0)
    }

    fn check(&self, review: &Review<'_>, errors: &mut FieldErrors) {
        fields::check(self.0, review, errors);
    }

    /// The list leaves out `DefaultPool`, the home of single nodes, unless it is asked for.
    async fn list(&self, scope: &Scope<'_>) -> Result<Vec<Object>> {
        let call = Call::get("ListNodePools", &in_cluster("/nodepools"), &[&scope.cluster().id]);
        wire::items(scope.read(call).await?, "/items")?
            .into_iter()
            .map(|raw| self.object(scope, raw))
            .collect()
    }

    async fn create(&self, scope: &Scope<'_>, task: &Create<'_>) -> Result<Step> {
        let spec: NodePoolSpec = spec::typed(task.spec);
        let mut body = task.marked_body("node_labels");
        body["spec"]["autoscaling"]["enable"] = json!(spec.autoscaling.is_some());
        billing::complete(&mut body["spec"]["nodeTemplate"], &spec.machine.billing);
        scale_groups::add(&mut body["spec"], &spec.zones);
        let call = Call::post("CreateNodePool", &in_cluster("/nodepools"), &[&scope.cluster().id]);
        Ok(Step::Send(call.body(document("NodePool", body)).id_at("/metadata/uid")))
    }

    async fn update(&self, scope: &Scope<'_>, task: &Update<'_>, memo: &mut Memo) -> Result<Step> {
        let (pool, size) = (task.object, task.get("size").and_then(Value::as_u64).unwrap_or(0));
        if Some(size) < pool.size()
            && billing::is_prepaid(pool, machine::BILLING)
            && let Some(step) = prepaid::shrink(scope, pool, size, memo).await?
        {
            return Ok(step);
        }
        if let Some(call) = scale_groups::resize(scope, pool, size) {
            return Ok(Step::Send(call));
        }
        let mut body = task.whole_body(UPDATE);
        body["spec"]["autoscaling"]["enable"] = json!(task.get("autoscaling").is_some());
        if self.0 == Cce::Huawei {
            narrow(&mut body["spec"], task);
            keep_foreign_settings(&mut body["spec"], &pool.raw["spec"]);
        }
        if let Some(Value::Object(labels)) = body.pointer_mut("/spec/nodeTemplate/k8sTags") {
            labels.remove(POOL_LABEL);
        }
        Ok(Step::Send(put(scope, task.object).body(body).settles(task.paths_for(UPDATE))))
    }

    async fn delete(&self, scope: &Scope<'_>, task: &Delete<'_>, memo: &mut Memo) -> Result<Step> {
        let pool = task.object;
        // Even a pool that is paid by use may hold servers that someone has turned into prepaid ones.
        if self.0 == Cce::Huawei
            && !task.detach
            && let Some(step) = prepaid::shrink(scope, pool, 0, memo).await?
        {
            return Ok(step.preparing());
        }
        let (joining, leaving) = (count(&pool.raw, "creatingNode"), count(&pool.raw, "deletingNode"));
        // A node that never finishes joining would block the delete for ever.
        if joining > 0 && pool.size() != Some(0) && !task.detach {
            return Ok(Step::Prepare(empty(scope, pool)));
        }
        if joining + leaving > 0 {
            return Ok(Step::wait("CCE deletes a pool only while none of its nodes is joining or leaving"));
        }
        if task.detach
            && let Some(step) = self.release_machines(scope, task, memo).await?
        {
            return Ok(step);
        }
        let ids = [scope.cluster().id.as_str(), &pool.id];
        Ok(Step::Send(Call::delete("DeleteNodePool", &in_cluster("/nodepools/{}"), &ids)))
    }

    fn leftovers(&self, task: &Delete<'_>) -> Vec<String> {
        let servers = task.detach.then(|| format!("the servers of pool {}, reinstalled", task.object.name));
        servers.into_iter().collect()
    }
}

impl Pools {
    fn object(&self, scope: &Scope<'_>, raw: Value) -> Result<Object> {
        let size = scale_groups::total_size(&raw);
        let current = count(&raw, "currentNode");
        let ready =
            self.0.pick(count(&raw, "activeNode"), current.saturating_sub(count(&raw, "creatingNode")));
        let mut object = wire::object(self.table(), "/metadata/uid", state(&raw, ready, size), raw)?;
        machine::read_market(&mut object, TEMPLATE);
        if object.raw["spec"]["autoscaling"]["enable"] != true {
            json::remove(&mut object.spec, "autoscaling");
        } else if object.get("autoscaling.min").is_none() {
            json::set(&mut object.spec, "autoscaling.min", json!(0));
        }
        object.spec["zones"] = json!(scale_groups::zones(&object.raw));
        object.spec["size"] = json!(size);
        object.observed["size"] = json!(size);
        object.observed["ready_nodes"] = json!(ready);
        object.observed["version"] = json!(scope.cluster().version());
        let up_to_date = object.raw["status"]["configurationSyncedNodeCount"].as_u64();
        object.observed["outdated_nodes"] = json!(up_to_date.map(|nodes| current.saturating_sub(nodes)));
        Ok(object)
    }

    /// Takes the pool's machines out of the cluster, until none is left to keep.
    async fn release_machines(
        &self,
        scope: &Scope<'_>,
        task: &Delete<'_>,
        memo: &mut Memo,
    ) -> Result<Option<Step>> {
        let members = node::in_pool(self.0, scope, &task.object.id).await?;
        let mut ids: Vec<&str> = members.iter().map(node::id).collect();
        // Only the first members are kept: the pool may make new ones in their place.
        let first = memo.entry("members").or_insert_with(|| json!(ids));
        ids.retain(|id| json::list(first, "").iter().any(|member| member == id));
        ids.truncate(MOST_REMOVALS);
        Ok((!ids.is_empty()).then(|| attach::remove(scope, task, &ids).preparing()))
    }
}

fn put(scope: &Scope<'_>, pool: &Object) -> Call {
    Call::put(UPDATE, &in_cluster("/nodepools/{}"), &[&scope.cluster().id, &pool.id])
}

fn empty(scope: &Scope<'_>, pool: &Object) -> Call {
    let by_group = scale_groups::resize(scope, pool, 0).filter(|_| pool.get("autoscaling").is_none());
    let spec = json!({"initialNodeCount": 0, "autoscaling": {"enable": false}, "nodeTemplate": {}});
    by_group.unwrap_or_else(|| put(scope, pool).body(json!({"metadata": {"name": pool.name}, "spec": spec})))
}

/// No source says that an update keeps what it omits of the autoscaler's tuning, or of the scale groups.
fn keep_foreign_settings(spec: &mut Value, old: &Value) {
    for name in ["scaleDownUnneededTime", "scaleDownUtilizationThreshold"] {
        if let Some(value) = old["autoscaling"].get(name) {
            spec["autoscaling"][name] = value.clone();
        }
    }
    scale_groups::keep(spec, old);
}

/// Huawei can leave alone what does not change, above all the size, which the autoscaler may be changing.
/// OTC cannot, and gets the size that was just read: without one it would empty the pool.
fn narrow(spec: &mut Value, task: &Update<'_>) {
    if task.get("size") == task.object.get("size") {
        json::remove(spec, "initialNodeCount");
        spec["ignoreInitialNodeCount"] = json!(true);
    }
    for policy in REFRESH_POLICIES {
        spec[policy] = json!("refresh");
    }
    let changed = task.changed_body(UPDATE);
    let mut template = changed.pointer(TEMPLATE).cloned().unwrap_or(json!({}));
    let old = &task.object.raw["spec"]["nodeTemplate"];
    if json::get(task.spec, "cce.storage").is_none()
        && let Some(storage) = disks::refitted_storage(old, &template["dataVolumesUpdate"][0])
    {
        template["storage"] = storage;
    }
    // One kind of login does not displace the other by itself.
    if task.change(PASSWORD).is_some() && task.object.get(KEY_PAIR).is_some() {
        template["login"]["removeSSHKey"] = json!(true);
    }
    if task.change(KEY_PAIR).is_some() && json::text(old, "/login/userPassword/password").is_some() {
        template["login"]["removeUserPassword"] = json!(true);
    }
    spec["nodeTemplate"] = template;
}

fn count(raw: &Value, name: &str) -> u64 {
    raw["status"][name].as_u64().unwrap_or(0)
}

/// The phase says little: it is empty when all is well, and `Synchronized` while the pool still scales.
fn state(raw: &Value, ready: u64, size: u64) -> State {
    let conditions =
        json::list(raw, "/status/conditions").iter().filter(|condition| condition["status"] == "True");
    let holds = |kind: &str| conditions.clone().find(|condition| condition["type"] == kind);
    let trouble = TROUBLES.into_iter().find_map(|kind| Some((kind, holds(kind)?)));
    let is_scaling = ready != size || count(raw, "creatingNode") + count(raw, "deletingNode") > 0;
    let is_refreshing = ["LabelSynchronizing", "TaintSynchronizing", "UserTagsSynchronizing"].map(holds);
    match (json::text(raw, "/status/phase").unwrap_or_default(), trouble) {
        ("Deleting", _) => State::Deleting,
        // A condition outlasts its cause, so it counts only while nodes are lacking.
        (_, Some((kind, condition))) if ready < size => State::Failed(format!(
            "CCE reports {kind}: {}",
            json::text(condition, "/message").unwrap_or("no reason")
        )),
        ("SoldOut", _) if ready < size => {
            State::Failed("its machine type is sold out, or over the quota".into())
        }
        ("Error", _) => State::Failed("CCE reports Error; see why in its console".into()),
        ("" | "Synchronizing" | "Synchronized" | "SoldOut", _) if is_scaling => {
            State::Settling(format!("{ready} of {size} nodes are ready"))
        }
        _ if is_refreshing.iter().any(Option::is_some) => State::Settling("CCE is updating its nodes".into()),
        ("" | "Synchronized" | "SoldOut", _) => State::Ready,
        (phase, _) => State::Busy(format!("CCE reports {phase}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pool_is_judged_by_its_nodes_before_its_phase() {
        let no_quota = json!([{"type": "QuotaInsufficient", "status": "True", "message": "no cores"}]);
        for (status, ready, expected) in [
            (json!({"phase": ""}), 2, State::Ready),
            (json!({"phase": "Synchronized"}), 1, State::Settling("1 of 2 nodes are ready".into())),
            (
                json!({"conditions": no_quota}),
                1,
                State::Failed("CCE reports QuotaInsufficient: no cores".into()),
            ),
            (json!({"phase": "SoldOut", "conditions": no_quota}), 2, State::Ready),
            (json!({"phase": "Novel"}), 2, State::Busy("CCE reports Novel".into())),
        ] {
            assert_eq!(state(&json!({"status": status}), ready, 2), expected);
        }
    }
}
