//! Upgrades. The control plane moves first, two minors at a time, and nodes follow in place.

use serde_json::{Value, json};

use super::api::{self, Listing, column, on_cluster, texts};
use crate::{
    cloud::{Result, Scope, Step},
    model::{json, object::Object, status::Reason, version::Version},
};

const UPGRADABLE: Listing = Listing { items: "/UpgradeAbleInstances", total: "/Total", id: "/InstanceId" };

pub async fn control_plane(scope: &Scope<'_>, cluster: &Object, wanted: Version) -> Result<Step> {
    let Some(running) = cluster.version() else { return Ok(Step::wait("TKE reports no version yet")) };
    let reply = scope.read(on_cluster("DescribeAvailableClusterVersion", &cluster.id, json!({}))).await?;
    // Nodes may trail by one step only, and on a way of several steps their pools get no turn.
    if let Some(step) = nodes(scope, &cluster.id, running.minor_only(), None).await? {
        return Ok(step);
    }
    let offers = texts(&reply, "/Versions");
    Ok(match wanted.step_from(running, offers.clone()) {
        Some(next) => {
            Step::Send(on_cluster("UpdateClusterVersion", &cluster.id, json!({"DstVersion": next})))
        }
        None => Step::no_version(wanted, offers),
    })
}

pub async fn pool(scope: &Scope<'_>, pool: &Object, wanted: Version) -> Result<Step> {
    let cluster = scope.cluster();
    // Until the control plane has moved, TKE calls every node up to date.
    if !cluster.version().is_some_and(|running| running.meets(wanted)) {
        let message = format!("its cluster has not reached version {wanted}");
        return Ok(Step::Refuse(Reason::WaitingForCluster.note(message)));
    }
    Ok(nodes(scope, &cluster.id, wanted, Some(&pool.id)).await?.unwrap_or(Step::Done))
}

/// The next step in bringing one pool's workers, or all, to `floor`. `None` once they are there.
async fn nodes(
    scope: &Scope<'_>,
    cluster_id: &str,
    floor: Version,
    pool_id: Option<&str>,
) -> Result<Option<Step>> {
    // `major` crosses minors and `hot` patches. The third kind reinstalls, and is never used.
    for kind in ["major", "hot"] {
        let check = on_cluster("CheckInstancesUpgradeAble", cluster_id, json!({"UpgradeType": kind}));
        let mut behind = UPGRADABLE.read(scope, check).await?;
        behind.retain(|node| version_of(node).is_some_and(|version| !version.meets(floor)));
        if let Some(pool_id) = pool_id.filter(|_| !behind.is_empty()) {
            let filter = json!({"Filters": [{"Name": "nodepool-id", "Values": [pool_id]}]});
            let members = api::instances(scope, cluster_id, filter).await?;
            behind.retain(|node| members.iter().any(|member| member["InstanceId"] == node["InstanceId"]));
        }
        if !behind.is_empty() {
            return start(scope, cluster_id, kind, &column(&behind, "/InstanceId")).await.map(Some);
        }
    }
    Ok(None)
}

fn version_of(node: &Value) -> Option<Version> {
    json::text(node, "/Version")?.parse().ok()
}

/// A cluster runs one node upgrade at a time.
async fn start(scope: &Scope<'_>, cluster_id: &str, kind: &str, ids: &[&str]) -> Result<Step> {
    let progress = on_cluster("GetUpgradeInstanceProgress", cluster_id, json!({}));
    let progress = scope.read_if_found(progress).await?.unwrap_or_default();
    Ok(match json::text(&progress, "/LifeState") {
        None | Some("done" | "timeout" | "aborted") => {
            let request = json!({"Operation": "create", "UpgradeType": kind, "InstanceIds": ids});
            Step::Send(on_cluster("UpgradeClusterInstances", cluster_id, request))
        }
        Some("paused") => Step::failed("a node upgrade is paused; resume or abort it in TKE's console"),
        Some(_) => Step::wait(format!("{} of {} nodes are upgraded", progress["Done"], progress["Total"])),
    })
}
