//! Upgrades. The control plane moves first, two minors at a time, and nodes follow in place.

use serde_json::{Value, json};

use super::api::{self, Listing, column, on_cluster};
use crate::{
    cloud::{Result, Scope, Step, Update},
    model::{json, object::Object, status::Reason, version::Version},
};

const UPGRADABLE: Listing = Listing { items: "/UpgradeAbleInstances", total: "/Total", id: "/InstanceId" };

pub async fn control_plane(scope: &Scope<'_>, task: &Update<'_>, wanted: Version) -> Result<Step> {
    let cluster = task.object;
    let Some(running) = cluster.version() else { return Ok(Step::wait("TKE reports no version yet")) };
    let reply = scope.read(on_cluster("DescribeAvailableClusterVersion", &cluster.id, json!({}))).await?;
    // Nodes may trail by one step only, and on a way of several steps their pools get no turn.
    if let Some(step) = nodes(scope, cluster, running.minor_only(), Reach::All(task.managed_ids)).await? {
        return Ok(step);
    }
    let offers = json::texts(&reply, "/Versions");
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
    Ok(nodes(scope, cluster, wanted, Reach::Pool(&pool.id)).await?.unwrap_or(Step::Done))
}

#[derive(Clone, Copy)]
enum Reach<'a> {
    Pool(&'a str),
    /// Every worker must follow, but only these nodes and those of these pools may be made to.
    All(&'a [String]),
}

/// The workers that run less than `floor`, with their versions. TKE does not list those that are up to date.
pub async fn behind(scope: &Scope<'_>, cluster_id: &str, floor: Version) -> Result<Vec<(String, Version)>> {
    // Asked about a reinstall, it also lists the nodes that it could not upgrade in place.
    let check = on_cluster("CheckInstancesUpgradeAble", cluster_id, json!({"UpgradeType": "reset"}));
    let read = |node: &Value| {
        Some((
            json::text(node, "/InstanceId")?.into(),
            json::text(node, "/Version")?.parse::<Version>().ok()?,
        ))
    };
    let nodes = UPGRADABLE.read(scope, check).await?;
    Ok(nodes.iter().filter_map(read).filter(|(_, version)| !version.meets(floor)).collect())
}

/// The next step in bringing workers to `floor`. `None` once they are there.
async fn nodes(
    scope: &Scope<'_>,
    cluster: &Object,
    floor: Version,
    reach: Reach<'_>,
) -> Result<Option<Step>> {
    let behind = behind(scope, &cluster.id, floor).await?;
    if behind.is_empty() {
        return Ok(None);
    }
    let allowed = reach.node_ids(scope, &cluster.id).await?;
    let ours = behind.iter().filter(|(id, _)| allowed.contains(id));
    if let Some(minor) = ours.clone().map(|(_, version)| version.minor()).min() {
        // `major` crosses minors and `hot` patches. Neither reinstalls.
        let kind = if cluster.version().is_some_and(|to| to.minor() == minor) { "hot" } else { "major" };
        let ids: Vec<&str> = ours.filter(|(_, at)| at.minor() == minor).map(|(id, _)| id.as_str()).collect();
        return start(scope, &cluster.id, kind, api::first_batch(&ids)).await.map(Some);
    }
    let others: Vec<&str> = behind.iter().map(|(id, _)| id.as_str()).collect();
    let message = format!(
        "nodes {} must run {floor} before the next step, but are paused, observed or unmanaged; \
         manage them, or upgrade them in TKE's console",
        others.join(", ")
    );
    Ok(matches!(reach, Reach::All(_)).then(|| Step::Refuse(Reason::UnmanagedChildren.note(message))))
}

impl Reach<'_> {
    async fn node_ids(self, scope: &Scope<'_>, cluster_id: &str) -> Result<Vec<String>> {
        let (pools, mut ids): (Vec<String>, Vec<String>) = match self {
            Reach::Pool(id) => (vec![id.into()], Vec::new()),
            Reach::All(managed) => managed.iter().cloned().partition(|id| id.starts_with("np-")),
        };
        for pool_id in pools {
            let filter = json!({"Filters": [{"Name": "nodepool-id", "Values": [pool_id]}]});
            let members = api::instances(scope, cluster_id, filter).await?;
            ids.extend(column(&members, "/InstanceId").into_iter().map(String::from));
        }
        Ok(ids)
    }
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
