//! IONOS node pools. The marker is an annotation.

use std::{net::IpAddr, sync::LazyLock};

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{is_name, list, maintenance, state};
use crate::{
    cloud::{Call, Create, Delete, Driver, Memo, Result, Review, Scope, Step, Update, wire},
    model::{
        errors::FieldErrors,
        field::{Change, Codec, Compare, Field, Table, field, observed, refused},
        json,
        object::{Object, State},
        policy::OnDelete,
        spec::NodePoolSpec,
        version::Version,
    },
};

const PUT: &str = "UpdateNodePool";

static TABLE: LazyLock<Vec<Field>> = LazyLock::new(|| {
    let bounds = vec![
        field("min").wire("/minNodeCount").range(1, 100),
        field("max").wire("/maxNodeCount").range(1, 100),
    ];
    let route = vec![field("network").wire("/network"), field("gateway_ip").wire("/gatewayIp")];
    let lan = vec![
        field("id").wire("/id"),
        field("dhcp").wire("/dhcp").default(true),
        field("routes").wire("/routes").codec(Codec::Rows(route)),
    ];
    let zone = Codec::With(|zones| zones[0].clone(), |zone| Some(json!([zone])));
    vec![
        field("cloud_name").wire("/properties/name").replace(),
        field("size").wire("/properties/nodeCount").range(1, 100).update(PUT),
        field("autoscaling").wire("/properties/autoScaling").codec(Codec::Rows(bounds)).update(PUT),
        field("version")
            .wire("/properties/k8sVersion")
            .compare(Compare::Version)
            .update(PUT)
            .rebuilds_nodes(),
        field("zones")
            .wire("/properties/availabilityZone")
            .codec(zone)
            .one_of(["AUTO", "ZONE_1", "ZONE_2"])
            .range(1, 1)
            .default(json!(["AUTO"]))
            .replace(),
        field("machine.cores").wire("/properties/coresCount").range(1, 256).required().replace(),
        field("machine.memory_gib")
            .wire("/properties/ramSize")
            .codec(Codec::Scaled(1024))
            .range(2, 1024)
            .required()
            .replace(),
        field("machine.system_disk.type")
            .wire("/properties/storageType")
            .one_of(["HDD", "SSD", "ESSENTIAL", "PERFORMANCE"])
            .default("SSD")
            .replace(),
        field("machine.system_disk.size_gib")
            .wire("/properties/storageSize")
            .range(10, 4096)
            .default(100)
            .replace(),
        field("node_labels").wire("/properties/labels").compare(Compare::Keys).update(PUT),
        field("node_annotations").wire("/properties/annotations").compare(Compare::Keys).update(PUT),
        field("taints").wire("/properties/taints").compare(Compare::Keys).range(0, 50).update(PUT),
        maintenance::row(PUT),
        field("ionos.datacenter_id").wire("/properties/datacenterId").required().replace(),
        field("ionos.cpu_family").wire("/properties/cpuFamily").range(1, 64).replace(),
        field("ionos.server_type")
            .wire("/properties/serverType")
            .one_of(["DedicatedCore", "VCPU"])
            .update(PUT)
            .rebuilds_nodes(),
        field("ionos.lans")
            .wire("/properties/lans")
            .codec(Codec::Rows(lan))
            .compare(Compare::Set)
            .update(PUT),
        field("ionos.public_ips").wire("/properties/publicIps").compare(Compare::Set).update(PUT),
        refused("machine.type", "IONOS has no instance types; set machine.cores and machine.memory_gib"),
        refused("tags", "IONOS has no tags on pools; use node_labels or node_annotations"),
        observed("state", "/metadata/state"),
        observed("version", "/properties/k8sVersion"),
        observed("size", "/properties/nodeCount"),
        observed("outputs.available_upgrade_versions", "/properties/availableUpgradeVersions"),
    ]
});

pub struct Pools;

#[async_trait]
impl Driver for Pools {
    fn table(&self) -> &'static Table {
        &TABLE
    }

    fn check(&self, review: &Review<'_>, errors: &mut FieldErrors) {
        let spec: NodePoolSpec = review.typed();
        maintenance::check(spec.maintenance_window.as_ref(), errors);
        if let Some(Err(rule)) = spec.cloud_name.as_deref().map(is_name) {
            errors.spec("cloud_name", rule);
        }
        if review.policy.on_delete == Some(OnDelete::Detach) {
            errors.add("/policy/on_delete", "IONOS cannot keep a pool's machines; use destroy or forget");
        }
        check_addresses(review, &spec, errors);
    }

    async fn list(&self, scope: &Scope<'_>) -> Result<Vec<Object>> {
        list(scope, "ListNodePools", "/k8s/{}/nodepools", &[&scope.cluster().id]).await?.map(object).collect()
    }

    async fn create(&self, scope: &Scope<'_>, task: &Create<'_>) -> Result<Step> {
        let mut body = task.marked_body("node_annotations");
        if let Some(wanted) = task.version() {
            let Some(version) = wanted.pick(viable_versions(scope)) else {
                return Ok(no_version(scope, wanted));
            };
            body["properties"]["k8sVersion"] = version.into();
        }
        Ok(Step::Send(
            Call::post("CreateNodePool", "/k8s/{}/nodepools", &[&scope.cluster().id]).body(body).id_at("/id"),
        ))
    }

    /// Sends every mutable field, with the node count just read: a stale one has shrunk live pools.
    async fn update(&self, scope: &Scope<'_>, task: &Update<'_>, _: &mut Memo) -> Result<Step> {
        let mut body = task.whole_body(PUT);
        if task.change("autoscaling").is_some_and(|change| change.desired.is_none()) {
            // Only unset bounds switch it off: an omitted block is kept, and zeros are refused.
            body["properties"]["autoScaling"] = json!({});
        }
        if let Some((wanted, running)) = task.version().zip(task.object.version()) {
            let offers = json::texts(&task.object.raw, "/properties/availableUpgradeVersions");
            let offers = offers.filter(|offer| viable_versions(scope).any(|viable| viable == *offer));
            let Some(step) = wanted.step_from(running, offers) else { return Ok(no_version(scope, wanted)) };
            body["properties"]["k8sVersion"] = step.into();
        }
        Ok(Step::Send(
            Call::put(PUT, "/k8s/{}/nodepools/{}", &[&scope.cluster().id, &task.object.id]).body(body),
        ))
    }

    async fn delete(&self, scope: &Scope<'_>, task: &Delete<'_>, _: &mut Memo) -> Result<Step> {
        Ok(match &task.object.state {
            State::Busy(message) => Step::wait(message),
            _ => Step::Send(Call::delete(
                "DeleteNodePool",
                "/k8s/{}/nodepools/{}",
                &[&scope.cluster().id, &task.object.id],
            )),
        })
    }

    fn leftovers(&self, task: &Delete<'_>) -> Vec<String> {
        json::texts(&task.object.raw, "/properties/publicIps")
            .map(|address| format!("reserved address {address}"))
            .collect()
    }
}

fn check_addresses(review: &Review<'_>, spec: &NodePoolSpec, errors: &mut FieldErrors) {
    let addresses = &spec.ionos.public_ips;
    let most = spec.autoscaling.map(|bounds| bounds.max).or(spec.size).unwrap_or(0) as usize;
    if addresses.iter().any(|address| address.parse::<IpAddr>().is_err()) {
        errors.spec("ionos.public_ips", "each must be an IP address such as 203.0.113.7");
    } else if !addresses.is_empty() && review.cluster["ionos"]["private_nodes"] == true {
        errors.spec("ionos.public_ips", "a cluster with private nodes takes none");
    } else if !addresses.is_empty() && addresses.len() <= most {
        let needed = most + 1;
        errors.spec(
            "ionos.public_ips",
            format!("needs {needed} addresses: one for each node, and a spare for rebuilds"),
        );
    } else if review.policy.allows_replace() && shares_addresses_with_successor(review, addresses) {
        errors.spec("ionos.public_ips", "the old pool holds these until its successor is ready; give others");
    }
}

fn shares_addresses_with_successor(review: &Review<'_>, addresses: &[String]) -> bool {
    let mut held = review.before.into_iter().flat_map(|before| json::texts(before, "/ionos/public_ips"));
    TABLE.iter().any(|row| row.change == Change::Replace && review.changes(&row.path))
        && held.any(|held| addresses.iter().any(|address| address == held))
}

fn viable_versions<'a>(scope: &Scope<'a>) -> impl Iterator<Item = &'a str> {
    json::texts(&scope.cluster().raw, "/properties/viableNodePoolVersions")
}

fn no_version(scope: &Scope<'_>, wanted: Version) -> Step {
    Step::no_version(wanted, viable_versions(scope))
}

fn object(raw: Value) -> Result<Object> {
    let mut object = wire::object(&TABLE, "/id", state(&raw), raw)?;
    if object.get("autoscaling.max").is_none_or(|max| max == 0) {
        json::remove(&mut object.spec, "autoscaling");
    }
    // A pool is `ACTIVE` only while all its nodes are, which spares a list of them.
    if object.state == State::Ready {
        object.observed["ready_nodes"] = object.size().into();
    }
    Ok(object)
}
