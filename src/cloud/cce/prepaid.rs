//! Gets rid of prepaid servers. CCE only drops them from the cluster, and their subscriptions would run on.

use serde_json::{Value, json};

use super::{Cce, billing, node};
use crate::{
    cloud::{Call, Memo, Result, Scope, Step},
    model::{json, object::Object},
};

fn is_prepaid(node: &Value) -> bool {
    json::count(node, "/spec/billingMode") != 0
}

/// The call that must come before a node's delete, while its server has a subscription.
pub(super) async fn cancellation(scope: &Scope<'_>, node: &Value) -> Result<Option<Call>> {
    match json::text(node, "/status/serverId").filter(|_| is_prepaid(node)) {
        Some(server_id) => billing::cancellation(scope, server_id).await,
        None => Ok(None),
    }
}

/// The next step in removing prepaid nodes from a pool, newest first, until it is down to `size` nodes.
pub(super) async fn shrink(
    scope: &Scope<'_>,
    pool: &Object,
    size: u64,
    memo: &mut Memo,
) -> Result<Option<Step>> {
    let mut members = node::in_pool(Cce::Huawei, scope, &pool.id).await?;
    members.retain(|node| node["status"]["phase"] != "Deleting");
    let excess = members.len().saturating_sub(size as usize);
    members.retain(is_prepaid);
    if excess == 0 || members.is_empty() {
        return Ok(None);
    }
    if members.iter().any(|node| node["status"]["phase"] == "Build") {
        return Ok(Some(Step::wait("a prepaid server is still being built")));
    }
    members.sort_by_key(|node| node["metadata"]["creationTimestamp"].to_string());
    // They are chosen once. If the pool bought others in their place, this would otherwise never end.
    let newest = || members.iter().rev().take(excess).map(node::id).collect();
    let chosen = memo.entry(format!("leaving_for_{size}")).or_insert_with(newest);
    let Some(leaver) = members.iter().find(|node| json::list(chosen, "").contains(&json!(node::id(node))))
    else {
        let message = "CCE has bought new prepaid servers for the pool; unsubscribe from them in its console";
        return Ok(Some(Step::failed(message)));
    };
    let call = cancellation(scope, leaver).await?.unwrap_or_else(|| node::delete(scope, node::id(leaver)));
    Ok(Some(Step::Send(call)))
}
