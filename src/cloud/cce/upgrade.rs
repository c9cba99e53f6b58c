//! Huawei's upgrade: a workflow, a pre-check, a backup, the upgrade itself and a post-check.
//!
//! The memo holds how far it has come. Masters, add-ons and nodes are upgraded together.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{cluster_fields::UPGRADE, document, in_cluster};
use crate::{
    cloud::{Call, CloudError, Memo, Result, Scope, Step, Update, wire},
    model::{json, version::Version},
    plan::UNFINISHED,
};

const WORKFLOW: &str = "workflow";
const PRE_CHECK: &str = "pre_check";
const PRE_CHECK_SENT: &str = "pre_check_sent";
const BACKUP: &str = "backup";
const POST_CHECK: &str = "post_check";

/// A pre-check's result expires, so one that waited this long is made again.
const PRE_CHECK_LIFETIME: SignedDuration = SignedDuration::from_mins(45);

/// CCE starts with one node and doubles each batch, up to this size. It is the console's default.
const LARGEST_BATCH: u32 = 20;

pub(super) async fn step(scope: &Scope<'_>, task: &Update<'_>, memo: &mut Memo) -> Result<Step> {
    let running = task.object.version().ok_or_else(|| CloudError::garbled("the cluster's version"))?;
    let mut upgrade = Upgrade { scope, cluster_id: &task.object.id, memo };
    match (upgrade.target(), task.version()) {
        (Some(target), _) if running.meets(target.minor_only()) => upgrade.finish().await,
        (Some(target), Some(wanted)) if target.minor_only() <= wanted => upgrade.advance().await,
        (None, Some(wanted)) => upgrade.open(running, wanted).await,
        _ => Ok(upgrade.forget(Step::wait("the upgrade is no longer wanted"))),
    }
}

struct Upgrade<'a> {
    scope: &'a Scope<'a>,
    cluster_id: &'a str,
    memo: &'a mut Memo,
}

impl Upgrade<'_> {
    /// Opens a workflow for the longest step toward `wanted`, or takes up one that is open.
    async fn open(&mut self, running: Version, wanted: Version) -> Result<Step> {
        let info = self.get("ShowClusterUpgradeInfo", "/upgradeinfo").await?;
        let info = &info["spec"]["versionInfo"];
        let offers = json::list(info, "/targetVersions").iter().filter_map(Value::as_str);
        let target = wanted.step_from(running, offers.clone().filter(|offer| is_later_minor(offer, running)));
        let Some(target) = target else { return Ok(Step::no_version(wanted, offers)) };

        if let Some(workflow) = self.open_workflow(target).await? {
            self.memo.insert(WORKFLOW.into(), workflow);
            return self.advance().await;
        }
        let current: Vec<&str> =
            ["/release", "/patch"].iter().filter_map(|part| json::text(info, part)).collect();
        let spec = json!({
            "clusterID": self.cluster_id,
            "clusterVersion": current.join("-"),
            "targetVersion": target,
        });
        let call = self.post("CreateUpgradeWorkFlow", "/operation/upgradeworkflows");
        Ok(Step::Send(call.body(document("WorkFlowTask", json!({"spec": spec}))).keep(WORKFLOW, "/spec")))
    }

    /// The spec of the workflow toward `target` that has not ended, if there is one.
    async fn open_workflow(&self, target: &str) -> Result<Option<Value>> {
        let workflows = self.get("ListUpgradeWorkFlows", "/operation/upgradeworkflows").await?;
        let is_open = |workflow: &&Value| {
            matches!(phase(workflow), "Init" | "Running" | "Pending")
                && json::text(workflow, "/spec/targetVersion").is_some_and(|other| other.starts_with(target))
        };
        Ok(json::list(&workflows, "/items").iter().find(is_open).map(|workflow| workflow["spec"].clone()))
    }

    async fn advance(&mut self) -> Result<Step> {
        if let Some(step) = self.watch_upgrade().await? {
            return Ok(step);
        }
        if let Some(step) = self.pre_check().await? {
            return Ok(step);
        }
        if let Some(step) = self.back_up().await? {
            return Ok(step);
        }
        self.memo.insert(UNFINISHED.into(), true.into());
        let strategy = json!({
            "type": "inPlaceRollingUpdate",
            "inPlaceRollingUpdate": {"userDefinedStep": LARGEST_BATCH},
        });
        let action = json!({"targetVersion": self.workflow("targetVersion"), "strategy": strategy});
        let metadata = document("UpgradeTask", json!({}));
        let body = json!({"metadata": metadata, "spec": {"clusterUpgradeAction": action}});
        Ok(Step::Send(self.post(UPGRADE, "/operation/upgrade").body(body)))
    }

    /// Follows an upgrade that was sent. The list finds it even if its reply was lost.
    async fn watch_upgrade(&mut self) -> Result<Option<Step>> {
        if !self.memo.contains_key(UNFINISHED) {
            return Ok(None);
        }
        let tasks = self.get("ListUpgradeClusterTasks", "/operation/upgrade/tasks").await?;
        let target = self.workflow("targetVersion");
        let ours = json::list(&tasks, "/items").iter().filter(|task| task["spec"]["targetVersion"] == target);
        Ok(ours.map(phase).min_by_key(|phase| *phase == "Failed").map(|phase| match phase {
            "Failed" => Step::failed("the upgrade failed; see why in CCE's console, and retry it there"),
            "Pause" => Step::wait("the upgrade is paused; continue it in CCE's console"),
            phase => Step::wait(format!("CCE reports the upgrade as {phase}")),
        }))
    }

    /// The next step of the pre-check, until it has passed.
    async fn pre_check(&mut self) -> Result<Option<Step>> {
        let sent = self.noted(PRE_CHECK_SENT).and_then(|time| time.parse::<Timestamp>().ok());
        let is_fresh = sent.is_some_and(|sent| Timestamp::now() < sent + PRE_CHECK_LIFETIME);
        let Some(id) = self.noted(PRE_CHECK).filter(|_| is_fresh) else {
            self.memo.remove(PRE_CHECK);
            self.memo.insert(PRE_CHECK_SENT.into(), json!(Timestamp::now()));
            let call = self.check("CreatePreCheck", "/operation/precheck", "PreCheckTask");
            return Ok(Some(Step::Send(call.keep(PRE_CHECK, "/metadata/uid"))));
        };
        let call =
            Call::get("ShowPreCheck", &in_cluster("/operation/precheck/tasks/{}"), &[self.cluster_id, id]);
        let task = self.scope.read(call).await?;
        Ok(match phase(&task) {
            "Success" => None,
            "Failed" | "Error" => {
                self.memo.remove(PRE_CHECK);
                Some(Step::failed(format!("the upgrade's pre-check failed: {}", findings(&task))))
            }
            _ => Some(Step::wait("CCE is checking whether the cluster can be upgraded")),
        })
    }

    /// The next step of the masters' backup, until it is complete.
    async fn back_up(&mut self) -> Result<Option<Step>> {
        let path = "/api/v3.1/projects/{project}/clusters/{}/operation/snapshot";
        let Some(id) = self.noted(BACKUP) else {
            let call = Call::post("CreateClusterMasterSnapshot", path, &[self.cluster_id]);
            return Ok(Some(Step::Send(call.keep(BACKUP, "/uid"))));
        };
        let call = Call::get("ListClusterMasterSnapshotTasks", &format!("{path}/tasks"), &[self.cluster_id]);
        let tasks = wire::items(self.scope.read(call).await?, "/items")?;
        Ok(match tasks.iter().find(|task| task["metadata"]["uid"] == id).map(phase) {
            Some("Success") => None,
            Some("Failed") => {
                self.memo.remove(BACKUP);
                Some(Step::failed("the backup before the upgrade failed; see why in CCE's console"))
            }
            _ => Some(Step::wait("CCE is backing up the masters")),
        })
    }

    /// The cluster runs the workflow's version. The post-check closes a workflow that we carried out.
    async fn finish(&mut self) -> Result<Step> {
        let target = self.workflow("targetVersion");
        let is_open = self.open_workflow(target.as_str().unwrap_or_default()).await?.is_some();
        Ok(match self.noted(POST_CHECK) {
            None if is_open && self.memo.contains_key(UNFINISHED) => {
                let call = self.check("CreatePostCheck", "/operation/postcheck", "PostCheckTask");
                Step::Send(call.keep(POST_CHECK, "/status/phase"))
            }
            Some("Failed" | "Error") => self.forget(Step::failed(
                "the cluster is upgraded, but its post-check failed; see CCE's console",
            )),
            _ => self.forget(Step::wait("the upgrade has ended")),
        })
    }

    fn forget(&mut self, step: Step) -> Step {
        self.memo.clear();
        step
    }

    fn noted(&self, key: &str) -> Option<&str> {
        self.memo.get(key)?.as_str()
    }

    /// The workflow spells both versions in full, and every later call must repeat them so.
    fn workflow(&self, member: &str) -> Value {
        self.memo.get(WORKFLOW).map_or(Value::Null, |workflow| workflow[member].clone())
    }

    fn target(&self) -> Option<Version> {
        self.workflow("targetVersion").as_str()?.parse().ok()
    }

    fn check(&self, operation: &'static str, path: &str, kind: &str) -> Call {
        let spec = json!({
            "clusterID": self.cluster_id,
            "clusterVersion": self.workflow("clusterVersion"),
            "targetVersion": self.workflow("targetVersion"),
        });
        self.post(operation, path).body(document(kind, json!({"spec": spec})))
    }

    fn post(&self, operation: &'static str, path: &str) -> Call {
        Call::post(operation, &in_cluster(path), &[self.cluster_id])
    }

    async fn get(&self, operation: &'static str, path: &str) -> Result<Value> {
        self.scope.read(Call::get(operation, &in_cluster(path), &[self.cluster_id])).await
    }
}

/// The offers include patches of the running minor, which lead nowhere.
fn is_later_minor(offer: &str, running: Version) -> bool {
    offer.parse::<Version>().is_ok_and(|offer| offer.minor_only() > running.minor_only())
}

fn phase(task: &Value) -> &str {
    json::text(task, "/status/phase").unwrap_or("Init")
}

/// What a failed pre-check says, of itself and of each item that failed.
fn findings(task: &Value) -> String {
    let status = &task["status"];
    let nodes = json::list(status, "/nodeCheckStatus/nodeStageStatus");
    let stages = [&status["clusterCheckStatus"], &status["addonCheckStatus"]].into_iter().chain(nodes);
    let items = stages.flat_map(|stage| json::list(stage, "/itemsStatus"));
    let failed = items.filter(|item| item["phase"] == "Failed").chain([status]);
    let said: Vec<&str> = failed
        .filter_map(|item| json::text(item, "/message").or_else(|| json::text(item, "/name")))
        .collect();
    if said.is_empty() { "see why in CCE's console".into() } else { said.join("; ") }
}
