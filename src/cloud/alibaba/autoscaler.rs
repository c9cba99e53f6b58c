//! The autoscaler's tuning. One call sets it whole, and it reads back as the config of an add-on.

use serde_json::{Value, json};

use super::addon;
use crate::{
    cloud::{Call, Result, Scope, Update, wire},
    model::{
        errors::FieldErrors,
        field::{Codec, Compare, Field, Table, field},
        formats::Duration,
        object::Object,
        spec::Autoscaler,
    },
};

pub const CONFIGURE: &str = "CreateAutoscalingConfig";

/// Each `scaler_type`, and its add-on.
const SCALERS: [(&str, &str); 2] =
    [("goatscaler", "ack-goatscaler"), ("cluster-autoscaler", "cluster-autoscaler")];

/// Settings that no field covers, as the call and the config name them. They are handed back unchanged.
const OTHERS: [(&str, &str); 5] = [
    ("scale_up_from_zero", "ScaleUpFromZero"),
    ("max_graceful_termination_sec", "MaxGracefulTerminationSec"),
    ("min_replica_count", "MinReplicaCount"),
    ("daemonset_eviction_for_nodes", "DaemonsetEvictionForEmptyNodes"),
    ("recycle_node_deletion_enabled", "RecycleNodeDeletionEnabled"),
];

pub fn rows() -> Vec<Field> {
    let setting = |name: &str, sent_as: &str, read_as: &str| {
        field(&format!("autoscaler.{name}"))
            .read(&format!("/autoscaler/{read_as}"))
            .update_at(CONFIGURE, &format!("/{sent_as}"))
    };
    let minutes = |row| duration(row, |value| format!("{}m", seconds(value).unwrap_or(0) / 60).into());
    let share = |row: Field| row.codec(Codec::With(to_share, from_share)).range(10, 100);
    vec![
        switch(setting("scale_down", "scale_down_enabled", "ScaleDownEnabled")),
        // ACK has these two names crossed.
        minutes(setting("scale_down_delay", "unneeded_duration", "ScaleDownDelayAfterAdd")),
        minutes(setting("scale_down_unneeded_time", "cool_down_duration", "ScaleDownUnneededTime")),
        share(setting("utilization_percent", "utilization_threshold", "ScaleDownUtilizationThreshold")),
        share(setting(
            "gpu_utilization_percent",
            "gpu_utilization_threshold",
            "ScaleDownGpuUtilizationThreshold",
        )),
        setting("expander", "expander", "Expander").one_of(["least-waste", "random", "priority"]),
        duration(setting("scan_interval", "scan_interval", "ScanInterval"), |value| {
            format!("{}s", seconds(value).unwrap_or(0)).into()
        }),
        switch(setting(
            "skip_nodes_with_local_storage",
            "skip_nodes_with_local_storage",
            "SkipNodesWithLocalStorage",
        )),
        switch(setting(
            "skip_nodes_with_system_pods",
            "skip_nodes_with_system_pods",
            "SkipNodesWithSystemPods",
        )),
    ]
}

pub fn check(tuning: &Autoscaler, errors: &mut FieldErrors) {
    let delays = [
        ("autoscaler.scale_down_delay", tuning.scale_down_delay),
        ("autoscaler.scale_down_unneeded_time", tuning.scale_down_unneeded_time),
    ];
    for (path, delay) in delays {
        if delay.is_some_and(|delay| !(1..=60).any(|minutes| delay.0.as_secs() == minutes * 60)) {
            errors.spec(path, "must be whole minutes, from 1m to 60m");
        }
    }
    if tuning.scan_interval.is_some_and(|every| ![15, 30, 60, 120, 180, 300].contains(&every.0.as_secs())) {
        errors.spec("autoscaler.scan_interval", "must be one of 15s, 30s, 1m, 2m, 3m and 5m");
    }
}

/// Reads the tuning from whichever scaler the cluster has.
pub async fn inspect(scope: &Scope<'_>, table: &Table, cluster: &mut Object) -> Result<()> {
    for (scaler_type, name) in SCALERS {
        if let Some(config) = addon::config(scope, &cluster.id, name).await? {
            wire::attach(table, cluster, "autoscaler", config);
            cluster.raw["scaler_type"] = scaler_type.into();
            break;
        }
    }
    Ok(())
}

/// What the call omits may return to its default, so it repeats every setting and the scaler in use.
pub fn configure(task: &Update<'_>) -> Call {
    let mut body = task.whole_body(CONFIGURE);
    for (sent_as, read_as) in OTHERS {
        let setting = task.object.raw["autoscaler"].get(read_as);
        if let Some(value) = setting.and_then(|value| wire::decode(&Codec::Text, value)) {
            body[sent_as] = value;
        }
    }
    if let Some(scaler_type) = task.object.raw.get("scaler_type") {
        body["scaler_type"] = scaler_type.clone();
    }
    Call::post(CONFIGURE, "/cluster/{}/autoscale/config/", &[&task.object.id]).body(body)
}

/// Some are on by default, so an absent one is not the same as one that is off.
fn switch(row: Field) -> Field {
    row.codec(Codec::With(Value::clone, |value| wire::decode(&Codec::Text, value)))
        .compare(Compare::With(Value::eq))
}

fn duration(row: Field, to_wire: fn(&Value) -> Value) -> Field {
    row.codec(Codec::With(to_wire, |value| seconds(value).map(|_| value.clone())))
        .compare(Compare::With(|desired, observed| seconds(desired) == seconds(observed)))
}

fn seconds(value: &Value) -> Option<u64> {
    Some(value.as_str()?.parse::<Duration>().ok()?.0.as_secs())
}

fn to_share(percent: &Value) -> Value {
    (percent.as_f64().unwrap_or_default() / 100.0).to_string().into()
}

fn from_share(share: &Value) -> Option<Value> {
    let share = wire::decode(&Codec::Text, share)?.as_f64()?;
    Some(json!((share * 100.0).round() as u64))
}
