//! The next call that changes a cluster.

use serde_json::{Value, json};

use super::{
    UNPROTECT, endpoints, logs,
    table::{
        ADD_SUBNETS, ENABLE_AUDIT, ENABLE_EVENTS, INSTALL_AGENT, MODIFY_ARGS, MODIFY_AUTH, MODIFY_IMAGE,
        MODIFY_RUNTIME, OPEN_ENDPOINT, PROTECT, UPGRADE,
    },
};
use crate::{
    cloud::{
        Memo, Result, Scope, Step, Update,
        tencent::{
            api::{column, on_cluster},
            lookup, upgrade,
        },
    },
    model::{json, object::Object},
};

pub async fn next(scope: &Scope<'_>, task: &Update<'_>, memo: &mut Memo) -> Result<Step> {
    if let Some(work) = under_way(task.object) {
        return Ok(Step::wait(work));
    }
    let action = task.first_call();
    if let Some(wanted) = task.version().filter(|_| action == UPGRADE) {
        return upgrade::control_plane(scope, task, wanted).await;
    }
    let (action, parameters) = match action {
        OPEN_ENDPOINT => return endpoints::next(scope, task, memo).await,
        MODIFY_IMAGE => return image(scope, task).await,
        INSTALL_AGENT | ENABLE_AUDIT | ENABLE_EVENTS => return Ok(logs::next(task)),
        PROTECT if task.target["deletion_protection"] == true => (PROTECT, json!({})),
        PROTECT => (UNPROTECT, json!({})),
        ADD_SUBNETS => (action, new_subnets(task)),
        MODIFY_RUNTIME => (action, runtime(task)),
        MODIFY_ARGS => (action, component_args(task)),
        MODIFY_AUTH => (action, task.whole_body(action)),
        _ => (action, task.changed_body(action)),
    };
    Ok(Step::Send(on_cluster(action, &task.object.id, parameters).settles(task.paths_for(action))))
}

/// Work that goes on while the cluster says `Running`.
pub fn under_way(cluster: &Object) -> Option<String> {
    if cluster.raw["Auth"]["LatestOperationState"] == "Updating" {
        return Some("TKE is updating the service account settings".into());
    }
    logs::under_way(cluster)
}

fn new_subnets(task: &Update<'_>) -> Value {
    let present = json::texts(&task.object.spec, "/network/pod_subnet_ids");
    let wanted = json::texts(&task.target, "/network/pod_subnet_ids");
    let new: Vec<&str> = wanted.filter(|id| present.clone().all(|other| other != *id)).collect();
    json!({"VpcId": task.get("network.vpc_id"), "SubnetIds": new})
}

/// A version belongs to its runtime, so the runtime is always named and the old version never is.
fn runtime(task: &Update<'_>) -> Value {
    let mut body = task.changed_body(MODIFY_RUNTIME);
    body["ClusterRuntimeConfig"]["RuntimeType"] = json!(task.get("tencent.runtime"));
    body
}

/// The flags of all components are replaced at once, etcd's among them.
fn component_args(task: &Update<'_>) -> Value {
    let mut body = task.whole_body(MODIFY_ARGS);
    let etcd = json::list(&task.object.raw, "/Args/ClusterExtraArgs/Etcd");
    if !etcd.is_empty() {
        body["ClusterExtraArgs"]["Etcd"] = etcd.into();
    }
    body
}

/// Creation takes a system's name, but a change only an image's id.
async fn image(scope: &Scope<'_>, task: &Update<'_>) -> Result<Step> {
    let modify = |id: &Value| Step::Send(on_cluster(MODIFY_IMAGE, &task.object.id, json!({"ImageId": id})));
    if let Some(id) = json::get(task.spec, "tencent.image_id") {
        return Ok(modify(id));
    }
    let (images, os) = (lookup::images(scope).await?, &task.target["tencent"]["os"]);
    Ok(match images.iter().find(|image| image["OsName"] == *os) {
        Some(image) => modify(&image["ImageId"]),
        None => Step::unsupported(format!(
            "TKE has no system {os}; it offers {}",
            column(&images, "/OsName").join(", ")
        )),
    })
}
