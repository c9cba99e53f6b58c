//! What TKE is known to refuse in a cluster.

use std::time::Duration;

use ipnet::IpNet;

use super::masters;
use crate::{
    cloud::{Review, tencent::rules},
    model::{errors::FieldErrors, json, spec::ClusterSpec},
};

pub fn check(review: &Review<'_>, errors: &mut FieldErrors) {
    let spec: ClusterSpec = review.typed();
    rules::tags(&spec.tags, errors);
    masters::check(review, &spec, errors);
    control_plane(review, &spec, errors);
    node_defaults(&spec, errors);
    network_mode(review, &spec, errors);
    pod_addresses(review, &spec, errors);
    switches(review, &spec, errors);
    autoscaler(&spec, errors);
}

fn control_plane(review: &Review<'_>, spec: &ClusterSpec, errors: &mut FieldErrors) {
    if spec.r#type.as_deref() == Some("dedicated") {
        let paths = ["tier", "tencent.auto_upgrade_tier", "tencent.service_accounts"];
        review.forbid(&paths, "is only for a managed cluster", errors);
        if review.changes("tencent.component_args") {
            errors.spec("tencent.component_args", "cannot change once a dedicated cluster exists");
        }
    }
    if spec.tencent.auto_upgrade_tier == Some(true) {
        review.forbid(
            &["tier"],
            "is the cloud's to choose under tencent.auto_upgrade_tier; remove it",
            errors,
        );
    }
    let had_tier = review.before.is_some_and(|before| before.get("tier").is_some());
    if had_tier && review.changes("tier") && spec.tier.as_deref() == Some("L5") {
        errors.spec("tier", "a cluster cannot go back to L5");
    }
    if spec.version.is_some_and(|version| version.minor() % 2 == 1) {
        errors.spec("version", "TKE has even minors only, such as 1.34");
    }
    let args = &spec.tencent.component_args;
    rules::flags("tencent.component_args.api_server", &args.api_server, errors);
    rules::flags("tencent.component_args.controller_manager", &args.controller_manager, errors);
    rules::flags("tencent.component_args.scheduler", &args.scheduler, errors);
}

fn node_defaults(spec: &ClusterSpec, errors: &mut FieldErrors) {
    let own = &spec.tencent;
    if own.os.is_some() && own.image_id.is_some() {
        errors.spec("tencent.image_id", "set either os or image_id");
    }
    if own.runtime.as_deref() == Some("docker") && spec.version.is_none_or(|version| version.minor() >= 24) {
        errors.spec("tencent.runtime", "must be containerd from Kubernetes 1.24 on");
    }
}

fn network_mode(review: &Review<'_>, spec: &ClusterSpec, errors: &mut FieldErrors) {
    let mode = spec.network.mode.as_deref();
    if mode == Some("VPC-CNI") {
        review.require(&["network.service_cidr", "network.pod_subnet_ids"], "with VPC-CNI", errors);
        review.forbid(&["network.pod_cidrs"], "with VPC-CNI, pods take addresses of pod_subnet_ids", errors);
    } else {
        review.require(&["network.pod_cidrs"], "unless network.mode is VPC-CNI", errors);
        let paths = ["network.pod_subnet_ids", "tencent.static_pod_ips", "tencent.pod_ip_retention"];
        review.forbid(&paths, "needs network.mode VPC-CNI", errors);
        let rule = "TKE takes it from the end of pod_cidrs; size it with tencent.max_services";
        review.forbid(&["network.service_cidr"], rule, errors);
    }
    if mode == Some("CiliumOverlay") {
        review.require(&["network.subnet_ids"], "with CiliumOverlay", errors);
    } else if spec.r#type.as_deref() != Some("dedicated") {
        review.forbid(&["network.subnet_ids"], "is only for CiliumOverlay and for dedicated masters", errors);
    }
}

fn pod_addresses(review: &Review<'_>, spec: &ClusterSpec, errors: &mut FieldErrors) {
    const RETENTION: std::ops::Range<Duration> = Duration::from_secs(300)..Duration::from_secs(15_768_000);
    let is_private = |range: IpNet| matches!(range, IpNet::V4(range) if range.broadcast().is_private());
    if !review.adopting && !spec.network.pod_cidrs.iter().all(|range| is_private(range.0)) {
        errors.spec("network.pod_cidrs", "must be a private IPv4 range, such as 172.24.0.0/16");
    }
    if spec.tencent.pod_ip_retention.is_some_and(|time| !RETENTION.contains(&time.0)) {
        errors.spec("tencent.pod_ip_retention", "must be at least 5m and less than 4380h");
    }
    if spec.tencent.custom_pod_cidrs != Some(true) {
        review.forbid(&["tencent.base_pods_per_node"], "needs tencent.custom_pod_cidrs", errors);
    }
}

/// Settings that exist only while their switch is on.
fn switches(review: &Review<'_>, spec: &ClusterSpec, errors: &mut FieldErrors) {
    let dependents: [(&str, &[&str]); 5] = [
        ("endpoint.public", &["endpoint.security_group_id"]),
        ("endpoint.private", &["endpoint.subnet_id"]),
        ("tencent.audit.enabled", &["tencent.audit.logset_id", "tencent.audit.topic_id"]),
        (
            "tencent.event_persistence.enabled",
            &["tencent.event_persistence.logset_id", "tencent.event_persistence.topic_id"],
        ),
        ("tencent.log_agent.enabled", &["tencent.log_agent.kubelet_root_dir"]),
    ];
    for (switch, settings) in dependents {
        if json::get(review.spec, switch).is_none_or(|on| on == false) {
            review.forbid(settings, &format!("needs {switch}: true"), errors);
        } else if switch.starts_with("endpoint.") {
            review.require(settings, &format!("with {switch}"), errors);
        }
    }
    if spec.tencent.audit.enabled == Some(true) && spec.tencent.log_agent.enabled == Some(false) {
        errors.spec("tencent.log_agent.enabled", "the audit log needs the agent");
    }
}

fn autoscaler(spec: &ClusterSpec, errors: &mut FieldErrors) {
    let times = [
        ("autoscaler.scale_down_delay", spec.autoscaler.scale_down_delay),
        ("autoscaler.scale_down_unneeded_time", spec.autoscaler.scale_down_unneeded_time),
    ];
    for (path, time) in times {
        if time.is_some_and(|time| time.0.as_millis() % 60_000 != 0) {
            errors.spec(path, "must be whole minutes on tencent");
        }
    }
}
