//! What a pool's own nodes run, and how many of them differ from its launch configuration.
//!
//! New nodes follow the control plane and the launch configuration, so a pool that is up to date stays so
//! until either changes, and costs no read. Both figures only inform: one that cannot be read is left out.

use serde_json::{Value, json};
use tokio::sync::OnceCell;

use crate::{
    cloud::{
        Result, Scope, Subject,
        tencent::{api, backing::SERVERS, upgrade},
    },
    model::{
        json,
        object::{Object, State},
    },
};

/// What CVM reports of a server just as a launch configuration spells it.
const COMPARABLE: [&str; 4] =
    ["/ImageId", "/InstanceChargeType", "/SystemDisk/DiskType", "/SystemDisk/DiskSize"];

pub async fn inspect(scope: &Scope<'_>, subjects: &mut [Subject<'_>]) {
    let mut pools: Vec<_> = subjects.iter_mut().filter(|pool| pool.object.state == State::Ready).collect();
    let listed = OnceCell::new();
    let outcomes =
        [add_versions(scope, &listed, &mut pools).await, count_outdated(scope, &listed, &mut pools).await];
    for error in outcomes.into_iter().filter_map(Result::err) {
        tracing::debug!(%error, "cannot read a pool's nodes");
    }
}

/// A pool's version is that of its oldest node.
async fn add_versions(
    scope: &Scope<'_>,
    listed: &OnceCell<Vec<Value>>,
    pools: &mut [&mut Subject<'_>],
) -> Result<()> {
    let cluster = scope.cluster();
    let Some(running) = cluster.version() else { return Ok(()) };
    let current = running.to_string();
    let may_trail =
        |pool: &Subject<'_>| pool.settled.is_none_or(|last| last.version.as_ref() != Some(&current));
    let behind = match pools.iter().any(|pool| may_trail(pool)) {
        true => upgrade::behind(scope, &cluster.id, running).await?,
        false => Vec::new(),
    };
    let nodes = if behind.is_empty() { &[] } else { scaled_nodes(scope, listed).await? };
    for Subject { object: pool, .. } in pools {
        let is_member = |id: &str| members(nodes, pool).any(|node| node["InstanceId"] == id);
        let oldest = behind.iter().filter(|(id, _)| is_member(id)).map(|(_, version)| *version).min();
        pool.observed["version"] = oldest.unwrap_or(running).to_string().into();
    }
    Ok(())
}

async fn count_outdated(
    scope: &Scope<'_>,
    listed: &OnceCell<Vec<Value>>,
    pools: &mut [&mut Subject<'_>],
) -> Result<()> {
    let may_differ = |pool: &Subject<'_>| {
        let launch = &pool.object.raw["Launch"];
        let was_modified = launch.is_object() && launch["VersionNumber"] != 1;
        was_modified && pool.settled.is_none_or(|last| last.outdated_nodes != Some(0))
    };
    let nodes =
        if pools.iter().any(|pool| may_differ(pool)) { scaled_nodes(scope, listed).await? } else { &[] };
    let servers = SERVERS.read(scope, &nodes.iter().collect::<Vec<_>>()).await?;
    for Subject { object: pool, .. } in pools {
        let Some(launch) = pool.raw.get("Launch") else { continue };
        let own = members(nodes, pool).filter_map(|node| servers.get(node["InstanceId"].as_str()?));
        let outdated = own.filter(|server| is_outdated(server, launch)).count();
        pool.observed["outdated_nodes"] = outdated.into();
    }
    Ok(())
}

/// The nodes of all the cluster's pools, without the servers that were attached to them. Both figures share one list.
async fn scaled_nodes<'a>(scope: &Scope<'_>, listed: &'a OnceCell<Vec<Value>>) -> Result<&'a [Value]> {
    let filter = json!({"Name": "nodepool-instance-type", "Values": ["AUTOSCALING_ADDED"]});
    let read = || api::instances(scope, &scope.cluster().id, json!({"Filters": [filter]}));
    Ok(listed.get_or_try_init(read).await?)
}

fn members<'a>(nodes: &'a [Value], pool: &Object) -> impl Iterator<Item = &'a Value> {
    nodes.iter().filter(|node| node["NodePoolId"] == pool.id)
}

fn is_outdated(server: &Value, launch: &Value) -> bool {
    let differs = |at: &&str| launch.pointer(at).zip(server.pointer(at)).is_some_and(|(new, old)| new != old);
    let mut types = json::list(launch, "/InstanceTypes").iter().chain([&launch["InstanceType"]]);
    types.all(|name| *name != server["InstanceType"]) || COMPARABLE.iter().any(differs)
}
