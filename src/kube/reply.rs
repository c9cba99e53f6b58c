//! Classes the answers of a cluster's API by what to do next.

use serde_json::Value;

use crate::{
    cloud::{Class, CloudError, Reply, Response, Result},
    model::json,
};

/// The code of an eviction that a disruption budget refuses.
pub const BUDGET_REFUSAL: &str = "DisruptionBudget";
/// The code of a call whose credentials the cluster does not take.
pub(super) const UNAUTHORIZED: &str = "Unauthorized";

/// Never `Credentials` or `Throttled`: those are about an account, and one cluster must not stop the rest.
pub fn reply(response: &Response) -> Result<Reply> {
    if response.is_success() {
        return Ok(Reply { body: response.json()?, request_id: None });
    }
    let body = response.json().unwrap_or_default();
    let message = ["/message", "/error_msg"].iter().find_map(|pointer| json::text(&body, pointer));
    let message = message.unwrap_or("it gives no reason");
    if response.status == 401 {
        return Err(CloudError::new(Class::ClusterUnreachable, message).code(UNAUTHORIZED));
    }
    if body["kind"] != "Status" {
        // A relay or a load balancer has answered, so not even a 404 is about the object.
        let class = if response.status < 500 { Class::ClusterUnreachable } else { Class::Unknown };
        return Err(CloudError::new(class, message).code(&format!("HTTP {}", response.status)));
    }
    if let Some(why) = budget_refusal(&body, message) {
        return Err(CloudError::new(Class::Busy, why).code(BUDGET_REFUSAL));
    }
    let reason = json::text(&body, "/reason").unwrap_or_default();
    Err(CloudError::new(class(response.status, reason, message), message).code(reason))
}

/// The budget is named in a cause. A Pod under two budgets is refused too, but with a bare 500.
fn budget_refusal<'a>(status: &'a Value, message: &'a str) -> Option<&'a str> {
    let cause = json::list(status, "/details/causes").iter().find(|cause| cause["reason"] == BUDGET_REFUSAL);
    let overlap = message.contains("more than one PodDisruptionBudget").then_some(message);
    cause.and_then(|cause| json::text(cause, "/message")).or(overlap)
}

fn class(status: u16, reason: &str, message: &str) -> Class {
    match status {
        403 if message.contains("exceeded quota") => Class::Quota,
        403 if message.contains("being terminated") => Class::Busy,
        403 => Class::Permission,
        404 => Class::NotFound,
        409 if reason == "AlreadyExists" => Class::Exists,
        409 | 410 | 429 => Class::Busy,
        400..500 => Class::Invalid,
        _ => Class::Unknown,
    }
}
