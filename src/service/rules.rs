//! Rules that span fields and hold on every cloud.

use std::collections::HashSet;

use super::draft::Candidate;
use crate::{
    cloud::{self, MARKER_KEY},
    model::{
        errors::FieldErrors,
        formats::{label_key, label_value},
        kind::{Key, Kind},
        policy::{Management, OnDelete},
        spec::{
            self, AccountSpec, BillingMode, ClusterSpec, Machine, NodePoolSpec, NodeSpec, Taint, TextMap,
        },
        version::Version,
        window::DisruptionWindow,
    },
};

pub(super) fn check(candidate: &Candidate, errors: &mut FieldErrors) {
    policy(candidate, errors);
    let spec = &candidate.document.spec;
    match candidate.key.kind {
        Kind::Cluster => cluster(candidate, &spec::typed(spec), errors),
        Kind::NodePool => pool(candidate, &spec::typed(spec), errors),
        Kind::Node => node(candidate, &spec::typed(spec), errors),
        Kind::Namespace | Kind::VolumeClaim | Kind::Application => adopted_name(candidate, errors),
        _ => {}
    }
    for (path, _) in spec.as_object().into_iter().flatten().filter(|(_, map)| map.get(MARKER_KEY).is_some()) {
        errors.spec(&format!("{path}.{MARKER_KEY}"), "this key marks what Fleetwright made; choose another");
    }
    if candidate.key.kind.has_machines()
        && candidate.parent.and_then(|cluster| cluster.spec_text("type")) == Some("serverless")
    {
        errors.add("/cluster", "a serverless cluster has no nodes");
    }
}

fn policy(candidate: &Candidate, errors: &mut FieldErrors) {
    let (document, has_machines) = (candidate.document, candidate.key.kind.has_machines());
    if document.policy.on_delete == Some(OnDelete::Detach) && !has_machines {
        errors.add("/policy/on_delete", "only node pools and nodes can be detached; use destroy or forget");
    }
    if document.policy.allows_replace() && !has_machines {
        errors.add("/policy/allow_replace", "only node pools and nodes are ever replaced");
    } else if document.policy.allows_replace() && document.spec.get("server_id").is_some() {
        errors.add("/policy/allow_replace", "an attached server cannot have a successor");
    }
    for (index, window) in document.policy.disruption_windows.iter().enumerate() {
        let pointer = format!("/policy/disruption_windows/{index}");
        if candidate.key.kind != Kind::Cluster {
            errors.add(
                "/policy/disruption_windows",
                "only a cluster has them; they hold for all that is in it",
            );
        }
        if window.days.is_empty() {
            errors.add(format!("{pointer}/days"), "must name at least one day");
        }
        if window
            .duration
            .is_some_and(|duration| !DisruptionWindow::DURATIONS.contains(&duration.0.as_secs()))
        {
            errors.add(format!("{pointer}/duration"), "must be five minutes to a week");
        }
    }
    if document.policy.management() == Management::Observe
        && document.cloud_id.is_none()
        && candidate.existing().is_none()
    {
        errors.add("/cloud_id", "is required to observe an object");
    }
}

/// Only a claim may have a name that no record can bear, so only a claim's may differ from its record's.
fn adopted_name(candidate: &Candidate, errors: &mut FieldErrors) {
    let (key, Some(id)) = (&candidate.key, &candidate.document.cloud_id) else { return };
    let is_neighbour = key.kind == Kind::VolumeClaim && id.starts_with(&format!("{}/", key.namespace));
    if *id != key.name_in_cluster() && !is_neighbour {
        errors.add(
            "/cloud_id",
            format!("must name the object in the cluster, as in {}", key.name_in_cluster()),
        );
    }
}

fn cluster(candidate: &Candidate, spec: &ClusterSpec, errors: &mut FieldErrors) {
    if spec.r#type.as_deref() == Some("swarm") {
        let fix = "Swarm clusters have been withdrawn; use a managed cluster, and deploy the Compose file to it as an Application";
        errors.spec("type", fix);
    }
    if let Some((account, provider)) = candidate.parent.and_then(|account| Some((account, account.provider?)))
    {
        let account: AccountSpec = spec::typed(&account.document().spec);
        if let Err(rule) = cloud::of(provider).check_region(&account, &spec.region) {
            errors.spec("region", rule);
        }
        if candidate.before.is_some_and(|before| before.provider != Some(provider)) {
            errors.spec("account", "is of another cloud; a cluster cannot move between clouds");
        }
    }
    for (field, new) in [("account", &spec.account), ("region", &spec.region)] {
        if let Some(old) =
            candidate.existing().and_then(|before| before.spec_text(field)).filter(|old| old != new)
        {
            errors.spec(field, format!("cannot change once the cluster exists; it is `{old}`"));
        }
    }
    let pods = &spec.network.pod_cidrs;
    for (index, range) in pods.iter().enumerate() {
        if let Some(other) = pods[..index].iter().find(|other| other.overlaps(*range)) {
            errors.spec(&format!("network.pod_cidrs.{index}"), format!("overlaps {other}"));
        }
    }
    if let Some(range) =
        pods.iter().find(|range| spec.network.service_cidr.is_some_and(|services| services.overlaps(**range)))
    {
        errors.spec("network.service_cidr", format!("overlaps the pod range {range}"));
    }
    machine("control_plane.machine", &spec.control_plane.machine, errors);
}

fn pool(candidate: &Candidate, spec: &NodePoolSpec, errors: &mut FieldErrors) {
    match (spec.size, spec.autoscaling) {
        (Some(_), Some(_)) => {
            errors.spec("size", "set either size or autoscaling; an autoscaled pool starts at its min")
        }
        (None, None) if candidate.document.cloud_id.is_none() && !errors.is_about("/spec/autoscaling") => {
            errors.spec("size", "set either size or autoscaling");
        }
        (_, Some(bounds)) if bounds.min > bounds.max => {
            errors.spec("autoscaling.max", "must be at least min")
        }
        _ => {}
    }
    let cluster_version = candidate.parent.and_then(|cluster| {
        [cluster.spec_text("version"), cluster.running_version()]
            .into_iter()
            .flatten()
            .filter_map(|text| text.parse::<Version>().ok())
            .max()
    });
    if let Some((_, cluster)) =
        spec.version.zip(cluster_version).filter(|(pool, cluster)| pool.minor_only() > cluster.minor_only())
    {
        errors.spec("version", format!("must not be ahead of the cluster's {cluster}; raise that first"));
    }
    machine("machine", &spec.machine, errors);
    node_settings(&spec.node_labels, &spec.taints, errors);
    for key in spec.node_annotations.keys() {
        label_key(key).unwrap_or_else(|rule| errors.entry("node_annotations", key, rule));
    }
}

fn node(candidate: &Candidate, spec: &NodeSpec, errors: &mut FieldErrors) {
    let attaches = spec.server_id.is_some() && candidate.document.cloud_id.is_none();
    if attaches && spec.erase_disks != Some(true) {
        errors.spec(
            "erase_disks",
            "must be true: joining a cluster reinstalls the server and erases its disks",
        );
    }
    for (field, set) in [("pool", spec.pool.is_some()), ("erase_disks", spec.erase_disks.is_some())] {
        if set && spec.server_id.is_none() {
            errors.spec(field, "is for attaching an existing server; set server_id too");
        }
    }
    let old_pool = candidate.before.and_then(|before| before.spec_text("pool"));
    if let Some(name) = spec.pool.as_deref().filter(|name| old_pool != Some(name)) {
        let pool = Key { kind: Kind::NodePool, name: name.into(), ..candidate.key.clone() };
        if candidate.existing().is_some() {
            errors.spec("pool", "cannot change once the server has joined");
        } else if candidate.inventory.get(&pool).is_none_or(|pool| pool.deleting) {
            errors.spec("pool", format!("there is no {pool}"));
        }
    }
    machine("machine", &spec.machine, errors);
    node_settings(&spec.node_labels, &spec.taints, errors);
}

fn machine(path: &str, machine: &Machine, errors: &mut FieldErrors) {
    let mut refuse = |field: &str, rule: &str| errors.spec(&format!("{path}.{field}"), rule);
    if machine.login.key_pair.is_some() && machine.login.password.is_some() {
        refuse("login", "set either key_pair or password");
    }
    let billing = &machine.billing;
    let terms = [
        ("period_months", billing.period_months.is_some()),
        ("auto_renew", billing.auto_renew == Some(true)),
        ("renewal_months", billing.renewal_months.is_some()),
    ];
    for (field, _) in terms.iter().filter(|(_, set)| *set && billing.mode != Some(BillingMode::Prepaid)) {
        refuse(&format!("billing.{field}"), "needs billing.mode prepaid");
    }
    if billing.max_price.is_some() && billing.mode != Some(BillingMode::Spot) {
        refuse("billing.max_price", "needs billing.mode spot");
    }
}

fn node_settings(labels: &TextMap, taints: &[Taint], errors: &mut FieldErrors) {
    for (key, value) in labels {
        label_key(key).and(label_value(value)).unwrap_or_else(|rule| errors.entry("node_labels", key, rule));
    }
    let mut seen = HashSet::new();
    for (index, taint) in taints.iter().enumerate() {
        let mut refuse = |field: &str, rule: &str| errors.spec(&format!("taints.{index}.{field}"), rule);
        label_key(&taint.key).unwrap_or_else(|rule| refuse("key", rule));
        label_value(taint.value.as_deref().unwrap_or_default()).unwrap_or_else(|rule| refuse("value", rule));
        if !seen.insert((&taint.key, taint.effect.map(|effect| effect as u8))) {
            refuse("key", "another taint has the same key and effect");
        }
    }
}
