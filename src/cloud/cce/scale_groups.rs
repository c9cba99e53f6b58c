//! Pools in several zones. The template is the pool's default scale group, and each further zone has its own.

use serde_json::{Value, json};

use super::{document, in_cluster};
use crate::{
    cloud::{Call, Scope},
    model::{json, object::Object},
};

pub(super) const SCALE: &str = "ScaleNodePool";

const GROUPS: &str = "extensionScaleGroups";

fn groups(spec: &Value) -> &[Value] {
    json::list(&spec[GROUPS], "")
}

/// Adds the further zones to a new pool's `spec`. It starts empty, since only scaling spreads nodes.
pub(super) fn add(spec: &mut Value, zones: &[String]) {
    let [_, further @ ..] = zones else { return };
    let (flavor, enable) = (&spec["nodeTemplate"]["flavor"], &spec["autoscaling"]["enable"]);
    let group = |zone| json!({"metadata": {"name": zone}, "spec": {"flavor": flavor, "az": zone, "autoscaling": {"enable": enable}}});
    if !further.is_empty() {
        spec[GROUPS] = further.iter().map(group).collect();
        spec["initialNodeCount"] = json!(0);
    }
}

/// Repeats the groups of the `old` spec in an update. Without its uid, a group would be made anew.
pub(super) fn keep(spec: &mut Value, old: &Value) {
    let mut kept = groups(old).to_vec();
    let is_on = spec["autoscaling"]["enable"] == true;
    if is_on != (old["autoscaling"]["enable"] == true) {
        kept.iter_mut().for_each(|group| json::put(group, "/spec/autoscaling/enable", is_on.into()));
    }
    if !kept.is_empty() {
        spec[GROUPS] = kept.into();
    }
}

pub(super) fn zones(pool: &Value) -> Vec<&str> {
    let further = groups(&pool["spec"]).iter().filter_map(|group| json::text(group, "/spec/az"));
    let mut zones = Vec::from_iter(json::text(pool, "/spec/nodeTemplate/az"));
    for zone in further {
        if !zones.contains(&zone) {
            zones.push(zone);
        }
    }
    zones
}

/// The name and size of each group, if the pool has more than the default one.
fn sizes(pool: &Value) -> Vec<(&str, u64)> {
    let statuses = json::list(pool, "/status/scaleGroupStatuses").iter();
    let sizes = statuses
        .filter_map(|group| Some((json::text(group, "/name")?, json::count(group, "/desiredNodeCount"))));
    if groups(&pool["spec"]).is_empty() { Vec::new() } else { sizes.collect() }
}

/// Despite its name, `initialNodeCount` is the live target. No source says if it covers further groups.
pub(super) fn total_size(pool: &Value) -> u64 {
    let sum = sizes(pool).into_iter().map(|(_, size)| size).reduce(u64::saturating_add);
    sum.unwrap_or_else(|| json::count(pool, "/spec/initialNodeCount"))
}

/// The next call that brings a pool of several groups to `size`. It can shrink only one group at a time.
pub(super) fn resize(scope: &Scope<'_>, pool: &Object, size: u64) -> Option<Call> {
    let (sizes, total) = (sizes(&pool.raw), pool.size().filter(|total| *total != size)?);
    let (largest, most) = sizes.iter().max_by_key(|(_, size)| size)?;
    let spec = if size > total {
        let options = json!({"scalePolicy": "AZBalance"});
        json!({"desiredNodeCount": size, "scaleGroups": of_default_type(&pool.raw["spec"]), "options": options})
    } else {
        let above_its_share = most - size / sizes.len() as u64;
        json!({"desiredNodeCount": size.max(total - above_its_share), "scaleGroups": [largest]})
    };
    let ids = [scope.cluster().id.as_str(), &pool.id];
    let call = Call::post(SCALE, &in_cluster("/nodepools/{}/operation/scale"), &ids);
    Some(call.body(document("NodePool", json!({"spec": spec}))))
}

/// Somebody else may have added groups of other machine types, which the spec does not ask for.
fn of_default_type(spec: &Value) -> Vec<&str> {
    let alike = groups(spec).iter().filter(|group| group["spec"]["flavor"] == spec["nodeTemplate"]["flavor"]);
    ["default"].into_iter().chain(alike.filter_map(|group| json::text(group, "/metadata/name"))).collect()
}
