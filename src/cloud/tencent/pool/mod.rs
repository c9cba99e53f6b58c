//! TKE node pools. The marker is a tag.

mod changes;
mod members;
mod read;
mod table;

use std::time::Duration;

use async_trait::async_trait;
use serde_json::json;

use self::table::{MODIFY_POOL, TABLE};
use super::{
    api::{self, column, on_cluster},
    machine::{self, WORKER},
    rules,
};
use crate::{
    cloud::{Create, Delete, Driver, Memo, Result, Review, Scope, Step, Subject, Update, wire},
    model::{
        errors::FieldErrors,
        field::Table,
        json,
        object::Object,
        spec::{self, NodePoolSpec},
    },
};

const LONGEST_NAME: usize = 25;
const LONGEST_COOLDOWN: Duration = Duration::from_secs(3600);

pub struct Pools;

#[async_trait]
impl Driver for Pools {
    fn table(&self) -> &'static Table {
        &TABLE
    }

    fn check(&self, review: &Review<'_>, errors: &mut FieldErrors) {
        let spec: NodePoolSpec = review.typed();
        WORKER.check(review.spec, review.cluster, !review.adopting, errors);
        rules::tags(&spec.tags, errors);
        let is_sent = !review.adopting || review.changes("cloud_name");
        if is_sent && spec.cloud_name.is_some_and(|name| !is_name(&name)) {
            let rule =
                "must be up to 25 lower-case letters, digits or _, start with a letter and not end in _";
            errors.spec("cloud_name", rule);
        }
        if spec.machine.r#type.is_some_and(|primary| spec.machine.fallback_types.contains(&primary)) {
            errors.spec("machine.fallback_types", "must not repeat machine.type");
        }
        let cooldown = spec.tencent.scaling_group.cooldown;
        if cooldown.is_some_and(|pause| pause.0 > LONGEST_COOLDOWN || pause.0.subsec_nanos() != 0) {
            errors.spec("tencent.scaling_group.cooldown", "must be whole seconds, and at most 1h");
        }
        let remounts =
            review.before.is_some_and(|before| WORKER.mounts(before) != WORKER.mounts(review.spec));
        if remounts && review.has("machine.data_disks") && !review.policy.allows_replace() {
            let rule =
                "mounted disks are fixed when a pool is made; set policy.allow_replace to replace the pool";
            errors.spec("machine.data_disks", rule);
        }
    }

    async fn list(&self, scope: &Scope<'_>) -> Result<Vec<Object>> {
        read::list(scope).await
    }

    async fn inspect(&self, scope: &Scope<'_>, subjects: &mut [Subject<'_>]) -> Result<()> {
        read::inspect(scope, subjects).await
    }

    async fn create(&self, scope: &Scope<'_>, task: &Create<'_>) -> Result<Step> {
        let (cluster, spec) = (scope.cluster(), spec::typed::<NodePoolSpec>(task.spec));
        let mut body = task.marked_body("tags");
        machine::add_mounts(&mut body, task.spec);
        body["Name"] = api::shortened(task.name, LONGEST_NAME).into();
        body["EnableAutoscale"] = spec.autoscaling.is_some().into();
        if let Some(os) = cluster.get("tencent.os").filter(|_| body.get("NodePoolOs").is_none()) {
            body["NodePoolOs"] = os.clone();
        }

        let size = spec.size.unwrap_or(0);
        let (min, max) = spec.autoscaling.map_or((0, size), |bounds| (bounds.min, bounds.max));
        let vpc_id = cluster.text("network.vpc_id");
        let group = json!({"MinSize": min, "MaxSize": max, "DesiredCapacity": size, "VpcId": vpc_id});
        json_patch::merge(&mut body["AutoScalingGroupPara"], &group);
        wire::stringify(&mut body, "/AutoScalingGroupPara");
        wire::stringify(&mut body, "/LaunchConfigurePara");
        Ok(Step::Send(on_cluster("CreateClusterNodePool", &cluster.id, body).id_at("/NodePoolId")))
    }

    async fn update(&self, scope: &Scope<'_>, task: &Update<'_>, _: &mut Memo) -> Result<Step> {
        changes::next(scope, task).await
    }

    async fn delete(&self, scope: &Scope<'_>, task: &Delete<'_>, _: &mut Memo) -> Result<Step> {
        let (cluster_id, pool) = (&scope.cluster().id, task.object);
        if pool.raw["DeletionProtection"] == true {
            let unprotect = json!({"NodePoolId": pool.id, "DeletionProtection": false});
            return Ok(match task.get("deletion_protection").is_some_and(|on| on == false) {
                true => Step::Prepare(on_cluster(MODIFY_POOL, cluster_id, unprotect)),
                false => Step::unsupported(format!(
                    "TKE protects pool {} from deletion; switch that off in its console",
                    pool.name
                )),
            });
        }
        // Servers that were attached are not the pool's to destroy. They stay in the cluster.
        if json::count(&pool.raw, "/NodeCountSummary/ManuallyAdded/Total") > 0 {
            let filters = json!({"Filters": [
                {"Name": "nodepool-id", "Values": [pool.id]},
                {"Name": "nodepool-instance-type", "Values": ["MANUALLY_ADDED"]},
            ]});
            let guests = api::instances(scope, cluster_id, filters).await?;
            if guests.is_empty() {
                return Ok(Step::wait("TKE still counts attached servers in the pool"));
            }
            let ids = column(&guests, "/InstanceId");
            let request = json!({"NodePoolId": pool.id, "InstanceIds": api::first_batch(&ids)});
            return Ok(Step::Prepare(on_cluster("RemoveNodeFromNodePool", cluster_id, request)));
        }
        let request = json!({"NodePoolIds": [pool.id], "KeepInstance": task.detach});
        Ok(Step::Send(on_cluster("DeleteClusterNodePool", cluster_id, request)))
    }

    fn leftovers(&self, task: &Delete<'_>) -> Vec<String> {
        let owner = format!("pool {}", task.object.id);
        if task.detach { vec![format!("machines of {owner}")] } else { WORKER.leftovers(task.spec, &owner) }
    }
}

/// TKE has one rule for a new pool's name and another for a changed one. This meets both.
fn is_name(name: &str) -> bool {
    name.len() <= LONGEST_NAME
        && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_')
        && name.starts_with(|c: char| c.is_ascii_lowercase())
        && !name.ends_with('_')
}
