//! TKE clusters. The marker is a tag.

mod changes;
mod endpoints;
mod logs;
mod masters;
mod rules;
mod table;

use async_trait::async_trait;
use serde_json::{Value, json};

use self::table::TABLE;
use super::{
    api::{self, Listing, on_cluster, tke},
    backing, lookup,
    machine::MASTER,
};
use crate::{
    cloud::{
        Create, Delete, Driver, Items, Memo, Result, Review, Roster, Scope, Step, Subject, Update, wire,
    },
    model::{
        errors::FieldErrors,
        field::Table,
        json,
        object::{Object, State},
        spec::{self, ClusterSpec},
    },
};

const CLUSTERS: Listing = Listing::of("/Clusters", "/ClusterId");
const LONGEST_NAME: usize = 50;
const UNPROTECT: &str = "DisableClusterDeletionProtection";

pub struct Clusters;

#[async_trait]
impl Driver for Clusters {
    fn table(&self) -> &'static Table {
        &TABLE
    }

    fn check(&self, review: &Review<'_>, errors: &mut FieldErrors) {
        rules::check(review, errors);
    }

    async fn list(&self, scope: &Scope<'_>) -> Result<Vec<Object>> {
        listed(scope).await?.collect()
    }

    async fn roster(&self, scope: &Scope<'_>) -> Result<Roster> {
        listed(scope).await?.collect()
    }

    async fn get(&self, scope: &Scope<'_>, id: &str) -> Result<Option<Object>> {
        let reply = scope.read_if_found(tke("DescribeClusters", json!({"ClusterIds": [id]}))).await?;
        let mut clusters = reply.iter().flat_map(|reply| json::list(reply, CLUSTERS.items));
        clusters.find(|raw| raw["ClusterId"] == id).cloned().map(object).transpose()
    }

    async fn inspect(&self, scope: &Scope<'_>, subjects: &mut [Subject<'_>]) -> Result<()> {
        for subject in subjects {
            let id = subject.object.id.clone();
            let parts = [
                ("Endpoints", on_cluster("DescribeClusterEndpoints", &id, json!({}))),
                ("Args", on_cluster("DescribeClusterExtraArgs", &id, json!({}))),
                ("Auth", on_cluster("DescribeClusterAuthenticationOptions", &id, json!({}))),
                ("Autoscaler", on_cluster("DescribeClusterAsGroupOption", &id, json!({}))),
                ("Logs", tke("DescribeLogSwitches", json!({"ClusterIds": [id], "ClusterType": "tke"}))),
            ];
            for (key, call) in parts {
                let applies = key != "Auth" || subject.object.text("type") == Some("managed");
                if applies && backing::wants_part(&TABLE, subject, key) {
                    wire::attach(&TABLE, subject.object, key, scope.read(call).await?);
                }
            }
            if let Some(work) =
                changes::under_way(subject.object).filter(|_| subject.object.state == State::Ready)
            {
                subject.object.state = State::Settling(work);
            }
        }
        Ok(())
    }

    async fn create(&self, scope: &Scope<'_>, task: &Create<'_>) -> Result<Step> {
        // The API's own default version is long gone, so one is always named.
        let versions = lookup::versions(scope).await?;
        let mut offers = versions.iter().map(|(_, text)| text.as_str());
        let version = match task.version() {
            Some(wanted) if wanted.pick(offers.clone()).is_none() => {
                return Ok(Step::no_version(wanted, offers));
            }
            Some(wanted) => wanted.pick(offers),
            None => offers.next_back(),
        };
        let spec: ClusterSpec = spec::typed(task.spec);
        let mut body = create_body(task, &spec);
        body["ClusterBasicSettings"]["ClusterVersion"] = version.into();
        let call = tke("CreateCluster", body).id_at("/ClusterId");
        Ok(Step::Send(if spec.tencent.master_server_ids.is_empty() { call } else { call.once() }))
    }

    async fn update(&self, scope: &Scope<'_>, task: &Update<'_>, memo: &mut Memo) -> Result<Step> {
        changes::next(scope, task, memo).await
    }

    async fn delete(&self, _: &Scope<'_>, task: &Delete<'_>, _: &mut Memo) -> Result<Step> {
        let cluster = task.object;
        if cluster.raw["DeletionProtection"] == true {
            return Ok(match task.get("deletion_protection").is_some_and(|on| on == false) {
                true => Step::Prepare(on_cluster(UNPROTECT, &cluster.id, json!({}))),
                false => Step::unsupported(
                    "TKE protects the cluster from deletion; switch that off in its console",
                ),
            });
        }
        let spec: ClusterSpec = spec::typed(task.spec);
        let mode = |destroy| if destroy { "terminate" } else { "retain" };
        let disks =
            json!({"ResourceType": "CBS", "DeleteMode": mode(spec.tencent.delete_disks == Some(true))});
        let request = json!({
            "InstanceDeleteMode": mode(spec.tencent.master_server_ids.is_empty()),
            "ResourceDeleteOptions": [disks],
        });
        Ok(Step::Send(on_cluster("DeleteCluster", &cluster.id, request)))
    }

    fn leftovers(&self, task: &Delete<'_>) -> Vec<String> {
        let own = spec::typed::<ClusterSpec>(task.spec).tencent;
        let mut left = MASTER.leftovers(task.spec, "the control plane");
        left.extend(own.master_server_ids.iter().map(|id| format!("server {id}")));
        let kept = [
            (own.delete_disks != Some(true), "any cloud disks of its volumes and masters"),
            (own.audit.enabled == Some(true), "the audit log's topic"),
            (own.event_persistence.enabled == Some(true), "the event log's topic"),
        ];
        left.extend(kept.iter().filter(|(stays, _)| *stays).map(|(_, what)| what.to_string()));
        left
    }
}

async fn listed(scope: &Scope<'_>) -> Result<impl Iterator<Item = Result<Object>>> {
    let items: Items = CLUSTERS.read_into(scope, tke("DescribeClusters", json!({}))).await?;
    Ok(items.values().map(object))
}

fn create_body(task: &Create<'_>, spec: &ClusterSpec) -> Value {
    let mut body = task.marked_body("tags");
    let basics = &mut body["ClusterBasicSettings"];
    basics["ClusterName"] = api::shortened(task.name, LONGEST_NAME).into();
    basics["TagSpecification"][0]["ResourceType"] = "cluster".into();
    if spec.tier.is_some() {
        basics["AutoUpgradeClusterLevel"]["IsAutoUpgrade"] = false.into();
    }
    if spec.network.mode.as_deref() == Some("CiliumOverlay") {
        basics["SubnetId"] = json!(spec.network.subnet_ids.first());
    }
    match spec.network.proxy_mode.as_deref() {
        Some("kube-proxy-bpf") => body["ClusterAdvancedSettings"]["KubeProxyMode"] = "kube-proxy-bpf".into(),
        Some(mode) => body["ClusterAdvancedSettings"]["IPVS"] = (mode == "ipvs").into(),
        None => {}
    }
    masters::add(&mut body, task, spec);
    body
}

fn object(mut raw: Value) -> Result<Object> {
    wire::parse_embedded(&mut raw, "/Property");
    let network = &raw["ClusterNetworkSettings"];
    let proxy_mode = match json::text(network, "/KubeProxyMode") {
        Some("kube-proxy-bpf") => "kube-proxy-bpf",
        _ if network["Ipvs"] == true => "ipvs",
        _ => "iptables",
    };
    let mut object = wire::object(&TABLE, "/ClusterId", state(&raw), raw)?;
    json::set(&mut object.spec, "network.proxy_mode", proxy_mode.into());
    // Each type reports a value for what only the other has.
    let foreign = if object.text("type") == Some("dedicated") { "tier" } else { "control_plane" };
    json::remove(&mut object.spec, foreign);
    Ok(object)
}

fn state(raw: &Value) -> State {
    match json::text(raw, "/ClusterStatus").unwrap_or("no state") {
        "Running" | "Idling" => State::Ready,
        "Deleting" => State::Deleting,
        "Abnormal" => State::Failed("TKE reports Abnormal, and gives no reason; see its console".into()),
        word @ ("Isolated" | "ResourceIsolated") => {
            State::Failed(format!("TKE reports {word}; settle the account's bill"))
        }
        word => State::Busy(format!("TKE reports {word}")),
    }
}
