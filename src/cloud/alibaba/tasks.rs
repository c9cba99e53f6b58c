//! ACK's tasks. Nearly every write starts one, and only the task says why a change failed.

use serde_json::Value;

use crate::{
    cloud::{Call, Memo, Result, Scope, Step},
    model::{
        json,
        object::{Object, State},
    },
};

/// The memo's key for the task of the last write.
const TASK: &str = "task";

/// Makes the call's task the one that [`outcome`] follows.
pub fn tracked(call: Call) -> Call {
    call.keep(TASK, "/task_id")
}

/// The step to take while the last write's task runs, or once if it has failed. `None` frees the way.
pub async fn outcome(scope: &Scope<'_>, memo: &mut Memo) -> Result<Option<Step>> {
    outcome_of(scope, memo, TASK).await
}

/// The same for a task kept under `key`. Unless that task runs or has succeeded, the key is removed.
pub async fn outcome_of(scope: &Scope<'_>, memo: &mut Memo, key: &str) -> Result<Option<Step>> {
    let Some(id) = memo.get(key).and_then(Value::as_str).map(String::from) else { return Ok(None) };
    let Some(task) = scope.read_if_found(Call::get("DescribeTaskInfo", "/tasks/{}", &[&id])).await? else {
        memo.remove(key);
        return Ok(None);
    };
    if has_failed(&task) {
        memo.remove(key);
        return Ok(Some(Step::failed(failure(&task))));
    }
    if has_succeeded(&task) {
        memo.insert(key.into(), true.into());
        return Ok(None);
    }
    Ok(Some(Step::wait(format!("waiting for ACK's task {id}"))))
}

/// Adds to a failed object's state the reason that the cluster's latest failed task gives.
pub async fn explain(scope: &Scope<'_>, cluster_id: &str, object: &mut Object) -> Result<()> {
    let State::Failed(message) = &mut object.state else { return Ok(()) };
    let call = Call::get("DescribeClusterTasks", "/clusters/{}/tasks", &[cluster_id]).query("page_size", 50);
    let reply = scope.read_if_found(call).await?.unwrap_or_default();
    let failed = json::list(&reply, "/tasks").iter().filter(|task| has_failed(task));
    if let Some(task) = failed.max_by_key(|task| json::text(task, "/created")) {
        *message = format!("{message}; {}", failure(task));
    }
    Ok(())
}

fn has_succeeded(task: &Value) -> bool {
    matches!(json::text(task, "/state"), Some("success" | "succeeded"))
}

/// A task can succeed although it failed for a server or an add-on.
fn has_failed(task: &Value) -> bool {
    matches!(json::text(task, "/state"), Some("fail" | "failed" | "error" | "canceled" | "cancelled"))
        || (has_succeeded(task) && !casualties(task).is_empty())
}

fn casualties(task: &Value) -> Vec<&str> {
    let failed = json::list(task, "/task_result").iter().filter(|result| result["status"] == "failed");
    failed.filter_map(|result| json::text(result, "/data")).collect()
}

fn failure(task: &Value) -> String {
    let mut text = format!("task {} failed", json::text(task, "/task_id").unwrap_or_default());
    if let names @ [_, ..] = &casualties(task)[..] {
        text = format!("{text} for {}", names.join(", "));
    }
    let reasons = ["/error/code", "/error/message"].into_iter().filter_map(|part| json::text(task, part));
    reasons.fold(text, |text, reason| format!("{text}: {reason}"))
}
