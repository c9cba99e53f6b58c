//! The fields of a node pool, and the rules between them.

use std::{collections::HashSet, sync::LazyLock};

use serde_json::{Value, json};

use super::{Cce, SOLE, Tables, machine, rules};
use crate::{
    cloud::{Review, wire},
    model::{
        errors::FieldErrors,
        field::{Codec, Compare, Field, field, observed, refused},
        spec::{BillingMode, NodePoolSpec},
    },
};

pub(super) const UPDATE: &str = "UpdateNodePool";
pub(super) const TEMPLATE: &str = "/spec/nodeTemplate";

pub(super) static TABLES: LazyLock<Tables> = LazyLock::new(|| Tables::new(huawei(), otc()));

fn huawei() -> Vec<Field> {
    let mut rows = vec![
        field("cloud_name").wire("/metadata/name").update(UPDATE),
        field("size").wire("/spec/initialNodeCount").range(0, 2000).update(UPDATE),
        field("autoscaling")
            .wire("/spec/autoscaling")
            .codec(Codec::Rows(vec![
                field("min").wire("/minNodeCount"),
                field("max").wire("/maxNodeCount").range(1, 2000),
            ]))
            .update(UPDATE)
            .note("Takes effect once the cluster has the add-on `autoscaler`."),
        field("cce.scale_down_cooldown")
            .wire("/spec/autoscaling/scaleDownCooldownTime")
            .codec(Codec::Duration(60))
            .compare(Compare::With(|ours, theirs| minutes(ours) == minutes(theirs)))
            .update(UPDATE),
        field("cce.priority")
            .wire("/spec/autoscaling/priority")
            .compare(Compare::With(|ours, theirs| ours.as_u64() == theirs.as_u64().or(Some(0))))
            .update(UPDATE),
        field("version").inherited().local().note("Nodes are upgraded along with their cluster."),
        zones().range(1, 20).note("With several, the nodes are spread evenly."),
        for_new_nodes(subnet(), "/nodeNicSpecUpdate/primaryNic/subnetId"),
        // The marker is the twentieth.
        field("node_labels")
            .wire("/spec/nodeTemplate/k8sTags")
            .compare(Compare::Keys)
            .range(0, 19)
            .update(UPDATE),
        field("taints").wire("/spec/nodeTemplate/taints").compare(Compare::Keys).range(0, 20).update(UPDATE),
        machine::tags(TEMPLATE).read("/spec/nodeTemplate/userTags").update(UPDATE),
        machine::key_pair(TEMPLATE).read("/spec/nodeTemplate/login/sshKey").update(UPDATE).new_nodes_only(),
        machine::password(TEMPLATE).update(UPDATE).new_nodes_only(),
        security_groups().update(UPDATE).new_nodes_only(),
        field("machine.placement_group_id").wire("/spec/nodeManagement/serverGroupReference").replace(),
        field("cce.server_type")
            .wire("/spec/type")
            .one_of(["vm", "ElasticBMS", "pm"])
            .default("vm")
            .replace(),
        field("cce.pod_security_group_ids")
            .wire("/spec/podSecurityGroups")
            .codec(Codec::Keyed("id"))
            .compare(Compare::Set)
            .range(0, 5)
            .replace(),
        refused("machine.fallback_types", "a pool has one type here; add a pool with a lower cce.priority"),
        observed("state", "/status/phase"),
        observed("outputs.current_nodes", "/status/currentNode"),
    ];
    rows.extend(machine::rows(Cce::Huawei, TEMPLATE, for_new_nodes));
    rows
}

/// Of a template, OTC changes only the labels, taints, tags and key pair.
fn otc() -> Vec<Field> {
    let mut rows = machine::rows(Cce::Otc, TEMPLATE, machine::unrevised);
    let zones = zones().range(1, 1).note("`random` spreads the nodes over all zones.");
    rows.extend([zones, subnet().replace(), security_groups().replace()]);
    rows
}

fn for_new_nodes(row: Field, pointer: &str) -> Field {
    row.update_at(UPDATE, &format!("{TEMPLATE}{pointer}")).new_nodes_only()
}

fn zones() -> Field {
    let row = field("zones").send("/spec/nodeTemplate/az").codec(SOLE).read_by_driver();
    row.compare(Compare::Set).default(json!(["random"])).replace()
}

fn subnet() -> Field {
    field("subnet_ids").wire("/spec/nodeTemplate/nodeNicSpec/primaryNic/subnetId").codec(SOLE).range(1, 1)
}

fn security_groups() -> Field {
    field("machine.security_group_ids").wire("/spec/customSecurityGroups").compare(Compare::Set)
}

/// CCE leaves a zero out of its replies.
fn minutes(duration: &Value) -> u64 {
    wire::encode(&Codec::Duration(60), duration).as_u64().unwrap_or(0)
}

pub(super) fn check(cce: Cce, review: &Review, errors: &mut FieldErrors) {
    let spec: NodePoolSpec = review.typed();
    // A successor's name has five more characters.
    let longest_name = if review.policy.allows_replace() { 45 } else { 50 };
    rules::name(review, 1..=longest_name, "-", errors);
    rules::tags(cce, &spec.tags, errors);
    review.require(&["machine.type"], "on CCE", errors);
    machine::check(cce, review, &spec.machine, spec.cce.storage.as_ref(), errors);
    machine::check_labels(&spec.node_labels, errors);
    if spec.zones.len() > 1 && !review.adopting {
        check_zones(&spec, errors);
    }
    if spec.cce.scale_down_cooldown.is_some_and(|cooldown| cooldown.0.as_millis() % 60_000 != 0) {
        errors.spec("cce.scale_down_cooldown", "must be whole minutes");
    }
    if review.cluster["network"]["mode"].as_str().is_some_and(|mode| mode != "eni") {
        review.forbid(&["cce.pod_security_group_ids"], "needs a cluster in the network mode eni", errors);
    }
}

fn check_zones(spec: &NodePoolSpec, errors: &mut FieldErrors) {
    let named: HashSet<_> = spec.zones.iter().filter(|zone| *zone != "random").collect();
    if named.len() < spec.zones.len() {
        errors.spec("zones", "must be different zones, and `random` only by itself");
    } else if spec.machine.billing.mode == Some(BillingMode::Prepaid) {
        errors.spec("zones", "a prepaid pool has one zone; add a pool for each");
    }
}
