//! Opens, closes and changes the public and the private endpoint of a cluster's API.

use serde_json::{Value, json};

use super::table::OPEN_ENDPOINT;
use crate::{
    cloud::{
        Call, Memo, Result, Scope, Step, Update,
        tencent::api::{self, on_cluster},
    },
    model::{json, status::Reason},
};

/// In the memo while the outcome of a request to open an endpoint has not been reported.
const OPENING: &str = "opening_endpoint";

struct Endpoint {
    name: &'static str,
    switch: &'static str,
    /// The one thing that it needs, in the spec and in the request.
    setting: &'static str,
    parameter: &'static str,
}

const PUBLIC: Endpoint = Endpoint {
    name: "public",
    switch: "endpoint.public",
    setting: "endpoint.security_group_id",
    parameter: "SecurityGroup",
};

const PRIVATE: Endpoint = Endpoint {
    name: "private",
    switch: "endpoint.private",
    setting: "endpoint.subnet_id",
    parameter: "SubnetId",
};

pub async fn next(scope: &Scope<'_>, task: &Update<'_>, memo: &mut Memo) -> Result<Step> {
    let is_public = task.change(PUBLIC.switch).or(task.change(PUBLIC.setting)).is_some();
    let endpoint = if is_public { PUBLIC } else { PRIVATE };
    let (name, cluster_id) = (endpoint.name, &task.object.id);
    let which = json!({"IsExtranet": is_public});
    let call = |action, parameters: &Value| -> Call { on_cluster(action, cluster_id, parameters.clone()) };
    let mut opening = which.clone();
    if let Some(setting) = task.get(endpoint.setting) {
        opening[endpoint.parameter] = setting.clone();
    }

    let status = scope.read(call("DescribeClusterEndpointStatus", &which)).await?;
    let wanted = task.get(endpoint.switch).is_some_and(|open| open == true);
    let moves = task.change(endpoint.setting).is_some() && task.change(endpoint.switch).is_none();
    Ok(match json::text(&status, "/Status").unwrap_or("NotFound") {
        "Created" if moves && is_public => {
            Step::Send(call("ModifyClusterEndpointSP", &json!({"SecurityGroup": task.get(endpoint.setting)})))
        }
        // A private endpoint cannot move to another subnet; it is closed and opened again.
        "Created" | "DeletedFailed" if moves || !wanted => Step::Send(call("DeleteClusterEndpoint", &which)),
        "CreateFailed" if memo.remove(OPENING).is_some() => {
            let reason = json::text(&status, "/ErrorMsg").unwrap_or("it gives no reason");
            Step::failed(format!("TKE could not open the {name} endpoint: {reason}"))
        }
        "NotFound" | "Deleted" | "CreateFailed" if wanted => {
            match has_running_worker(scope, cluster_id).await? {
                true => Step::Send(call(OPEN_ENDPOINT, &opening).keep(OPENING, "/RequestId")),
                false => Step::Wait(
                    Reason::WaitingForChildren
                        .note(format!("TKE opens the {name} endpoint only once a node runs")),
                ),
            }
        }
        word => Step::wait(format!("TKE reports the {name} endpoint as {word}")),
    })
}

/// The cluster's own count of running nodes includes masters, and those do not suffice.
async fn has_running_worker(scope: &Scope<'_>, cluster_id: &str) -> Result<bool> {
    let workers = api::instances(scope, cluster_id, json!({})).await?;
    Ok(workers.iter().any(|worker| worker["InstanceState"] == "running"))
}
