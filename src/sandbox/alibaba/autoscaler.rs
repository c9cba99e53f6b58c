//! The autoscaler's settings. No call reads them back: they become the config of the scaler's add-on.

use serde_json::{Value, json};

use super::tasks::Task;
use super::{addons, catalog, input};
use crate::sandbox::http::{Fields, Outcome, Request};
use crate::sandbox::rules::Rule;
use crate::sandbox::world::World;

const MINUTES: Rule = Rule::Text("from 1m to 60m", |text| {
    text.strip_suffix('m')
        .and_then(|minutes| minutes.parse().ok())
        .is_some_and(|minutes| (1..=60).contains(&minutes))
});
const SHARE: Rule =
    Rule::Text("from 0.1 to 1", |text| text.parse().is_ok_and(|share: f64| (0.1..=1.0).contains(&share)));

const RULES: &[(&str, Rule)] = &[
    ("scaler_type", Rule::OneOf(&["goatscaler", "cluster-autoscaler"])),
    ("cool_down_duration", MINUTES),
    ("unneeded_duration", MINUTES),
    ("utilization_threshold", SHARE),
    ("gpu_utilization_threshold", SHARE),
    ("expander", Rule::OneOf(&["least-waste", "random", "priority"])),
];

/// A setting that is omitted returns to its default.
fn config(body: &Value) -> Value {
    json!({
        // These two names are crossed in the real cloud.
        "ScaleDownUnneededTime": body["cool_down_duration"].or("10m"),
        "ScaleDownDelayAfterAdd": body["unneeded_duration"].or("10m"),
        "ScaleDownUtilizationThreshold": body["utilization_threshold"].or("0.5"),
        "ScaleDownGpuUtilizationThreshold": body["gpu_utilization_threshold"].or("0.3"),
        "ScanInterval": body["scan_interval"].or("60s"),
        "Expander": body["expander"].or("least-waste"),
        "ScaleDownEnabled": body["scale_down_enabled"].or(true),
        "ScaleUpFromZero": body["scale_up_from_zero"].or(true),
        "SkipNodesWithSystemPods": body["skip_nodes_with_system_pods"].or(true),
        "SkipNodesWithLocalStorage": body["skip_nodes_with_local_storage"].or(false),
        "DaemonsetEvictionForEmptyNodes": body["daemonset_eviction_for_nodes"].or(false),
        "RecycleNodeDeletionEnabled": body["recycle_node_deletion_enabled"].or(false),
        "MaxGracefulTerminationSec": body["max_graceful_termination_sec"].or(14400),
        "MinReplicaCount": body["min_replica_count"].or(0),
    })
}

pub fn configure(world: &mut World, request: &Request) -> Outcome {
    let body = input::body(request, "CreateAutoscalingConfig")?;
    input::obey(body, RULES)?;
    let cluster = input::idle_cluster(world, request)?;
    let name =
        if body["scaler_type"] == "cluster-autoscaler" { "cluster-autoscaler" } else { "ack-goatscaler" };
    let version = cluster.addon_named(name).map(|addon| &addon.version);
    let entry = json!({"version": version, "config": config(body).to_string()});
    let addon = addons::build(cluster, catalog::template(name)?, &entry)?;
    let task = Task::new("cluster_autoscaling_config", &cluster.id, "updating");
    addons::roll_out(world, task, request.param("cluster"), "updating", vec![addon]).reply(request)
}
