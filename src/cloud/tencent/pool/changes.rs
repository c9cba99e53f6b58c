//! The next call that changes a pool.

use serde_json::{Value, json};

use super::table::{MODIFY_GROUP, MODIFY_LAUNCH, MODIFY_POOL, MODIFY_TYPES, RESIZE};
use crate::{
    cloud::{
        Call, Result, Scope, Step, Update,
        tencent::{
            api::{self, on_cluster},
            upgrade,
        },
    },
    model::json,
};

pub async fn next(scope: &Scope<'_>, task: &Update<'_>) -> Result<Step> {
    let on_pool = |action, mut parameters: Value| {
        parameters["NodePoolId"] = task.object.id.as_str().into();
        on_cluster(action, &scope.cluster().id, parameters)
    };
    let action = task.first_call();
    let call = match action {
        MODIFY_POOL => on_pool(action, task.changed_body(action)),
        MODIFY_TYPES => on_pool(action, instance_types(task)),
        MODIFY_LAUNCH => launch_configuration(task),
        MODIFY_GROUP => scaling_group(task),
        RESIZE => {
            let (action, parameters) = resize(task);
            on_pool(action, parameters)
        }
        _ => match task.version() {
            Some(wanted) => return upgrade::pool(scope, task.object, wanted).await,
            None => return Ok(Step::Done),
        },
    };
    Ok(Step::Send(call.settles(task.paths_for(action))))
}

/// The primary type cannot change, and must lead the list.
fn instance_types(task: &Update<'_>) -> Value {
    let fallbacks = json::list(&task.target, "/machine/fallback_types");
    let types: Vec<&Value> = task.get("machine.type").into_iter().chain(fallbacks).collect();
    json!({"InstanceTypes": types})
}

/// A part that is sent may replace the old one, so each part that changes goes whole.
fn launch_configuration(task: &Update<'_>) -> Call {
    let (changed, whole) = (task.changed_body(MODIFY_LAUNCH), task.whole_body(MODIFY_LAUNCH));
    let terms = match json::text(&changed, "/InstanceChargeType") {
        Some("PREPAID") => "InstanceChargePrepaid",
        Some("SPOTPAID") => "InstanceMarketOptions",
        _ => "",
    };
    let mut body = json!({"LaunchConfigurationId": task.object.raw["LaunchConfigurationId"]});
    for (part, value) in whole.as_object().into_iter().flatten() {
        // A new login takes the place of the old, and the two may not be sent together.
        if (changed.get(part).is_some() && part != "LoginSettings") || part == terms {
            body[part] = value.clone();
        }
    }
    json_patch::merge(&mut body, &changed);
    api::action("as", MODIFY_LAUNCH, body)
}

fn scaling_group(task: &Update<'_>) -> Call {
    let mut body = task.changed_body(MODIFY_GROUP);
    // A service setting that is left out returns to its default.
    if let Some(changed) = body.get_mut("ServiceSettings") {
        let mut settings = task.object.raw["Group"]["ServiceSettings"].clone();
        json_patch::merge(&mut settings, changed);
        *changed = settings;
    }
    body["AutoScalingGroupId"] = task.object.raw["AutoscalingGroupId"].clone();
    api::action("as", MODIFY_GROUP, body)
}

/// Bounds and size are set by two actions, and the size must lie within the bounds after each.
/// So the autoscaler is stopped if it is to go, then: widen, resize, narrow.
fn resize(task: &Update<'_>) -> (&'static str, Value) {
    let pool = &task.object.raw;
    let (min, max, live) = (
        json::count(pool, "/MinNodesNum"),
        json::count(pool, "/MaxNodesNum"),
        json::count(pool, "/DesiredNodesNum"),
    );
    let size = task.get("size").and_then(Value::as_u64).unwrap_or(live);
    match task.get("autoscaling") {
        None if task.object.get("autoscaling").is_some() => (MODIFY_POOL, json!({"EnableAutoscale": false})),
        _ if size < min || size > max => {
            (MODIFY_POOL, json!({"MinNodesNum": min.min(size), "MaxNodesNum": max.max(size)}))
        }
        Some(bounds) if size == live => {
            let (min, max) = (&bounds["min"], &bounds["max"]);
            (MODIFY_POOL, json!({"MinNodesNum": min, "MaxNodesNum": max, "EnableAutoscale": true}))
        }
        _ => (RESIZE, json!({"DesiredCapacity": size})),
    }
}
