//! IONOS clusters. They take no tags, so the marker is the end of the name.

use std::{collections::BTreeSet, sync::LazyLock};

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{is_name, list, maintenance, state, versions};
use crate::{
    cloud::{Call, Create, Delete, Driver, Memo, Result, Review, Roster, Scope, Step, Update, wire},
    model::{
        errors::FieldErrors,
        field::{Codec, Compare, Field, Table, field, observed, refused},
        formats::Cidr,
        json,
        object::{Object, State},
        spec::ClusterSpec,
    },
};

const PUT: &str = "UpdateCluster";

static TABLE: LazyLock<Vec<Field>> = LazyLock::new(|| {
    let negated = Codec::Words(vec![(true.into(), false.into()), (false.into(), true.into())]);
    let bucket = Codec::With(
        |name| if json::is_blank(name) { json!([]) } else { json!([{"name": name}]) },
        |buckets| buckets.pointer("/0/name").cloned(),
    );
    vec![
        field("account").local(),
        field("region").send("/properties/location").local(),
        field("type").one_of(["managed"]).local(),
        field("deletion_protection").local(),
        field("cloud_name").wire("/properties/name").update(PUT),
        field("version").wire("/properties/k8sVersion").compare(Compare::Version).update(PUT),
        maintenance::row(PUT),
        field("endpoint.public")
            .one_of([true])
            .local()
            .note("The API server is always public; limit it with allowed_cidrs."),
        field("endpoint.allowed_cidrs")
            .wire("/properties/apiSubnetAllowList")
            .compare(Compare::With(same_ranges))
            .update(PUT),
        field("ionos.private_nodes").wire("/properties/public").codec(negated),
        field("ionos.nat_gateway_ip").wire("/properties/natGatewayIp"),
        field("ionos.node_subnet").wire("/properties/nodeSubnet"),
        field("ionos.audit_bucket")
            .wire("/properties/s3Buckets")
            .codec(bucket)
            .update(PUT)
            .note("An empty name removes it."),
        refused("tags", "IONOS has no tags on clusters; use labels"),
        observed("state", "/metadata/state"),
        observed("version", "/properties/k8sVersion"),
        observed("outputs.available_upgrade_versions", "/properties/availableUpgradeVersions"),
        observed("outputs.viable_node_pool_versions", "/properties/viableNodePoolVersions"),
    ]
});

pub struct Clusters;

#[async_trait]
impl Driver for Clusters {
    fn table(&self) -> &'static Table {
        &TABLE
    }

    fn check(&self, review: &Review<'_>, errors: &mut FieldErrors) {
        let spec: ClusterSpec = review.typed();
        maintenance::check(spec.maintenance_window.as_ref(), errors);
        if let Some(Err(rule)) = spec.cloud_name.as_deref().map(is_name) {
            errors.spec("cloud_name", rule);
        }
        if spec
            .ionos
            .node_subnet
            .is_some_and(|subnet| subnet.0.prefix_len() != 16 || !subnet.0.addr().is_ipv4())
        {
            errors.spec("ionos.node_subnet", "must be an IPv4 range of size /16");
        }
        let private = spec.ionos.private_nodes == Some(true);
        if private && spec.ionos.nat_gateway_ip.is_none() && !review.adopting {
            errors.spec("ionos.nat_gateway_ip", "is required with private_nodes");
        }
        for path in ["ionos.nat_gateway_ip", "ionos.node_subnet"] {
            if !private && review.has(path) {
                errors.spec(path, "needs ionos.private_nodes");
            }
        }
    }

    /// One host serves all locations, and a public cluster need not have one.
    async fn list(&self, scope: &Scope<'_>) -> Result<Vec<Object>> {
        listed(scope).await?.collect()
    }

    async fn roster(&self, scope: &Scope<'_>) -> Result<Roster> {
        listed(scope).await?.collect()
    }

    async fn get(&self, scope: &Scope<'_>, id: &str) -> Result<Option<Object>> {
        scope.read_if_found(Call::get("GetCluster", "/k8s/{}", &[id])).await?.map(object).transpose()
    }

    async fn create(&self, scope: &Scope<'_>, task: &Create<'_>) -> Result<Step> {
        // A chosen `cloud_name` is set by the first update, once the id is safely recorded.
        let mut body = task.body_with(|spec| spec["cloud_name"] = task.marked_name(63).into());
        if let Some(wanted) = task.version() {
            let offers = versions(scope).await?;
            let offers = offers.iter().map(String::as_str);
            let Some(version) = wanted.pick(offers.clone()) else {
                return Ok(Step::no_version(wanted, offers));
            };
            body["properties"]["k8sVersion"] = version.into();
        }
        Ok(Step::Send(Call::post("CreateCluster", "/k8s", &[]).body(body).id_at("/id")))
    }

    /// Sources disagree on whether a PUT keeps what it omits, so every mutable field is sent.
    async fn update(&self, _: &Scope<'_>, task: &Update<'_>, _: &mut Memo) -> Result<Step> {
        let mut body = task.whole_body(PUT);
        if let Some((wanted, running)) = task.version().zip(task.object.version()) {
            let offers = json::texts(&task.object.raw, "/properties/availableUpgradeVersions");
            let Some(step) = wanted.step_from(running, offers.clone()) else {
                return Ok(Step::no_version(wanted, offers));
            };
            body["properties"]["k8sVersion"] = step.into();
        }
        Ok(Step::Send(Call::put(PUT, "/k8s/{}", &[&task.object.id]).body(body)))
    }

    async fn delete(&self, _: &Scope<'_>, task: &Delete<'_>, _: &mut Memo) -> Result<Step> {
        Ok(match &task.object.state {
            State::Busy(message) => Step::wait(message),
            _ => Step::Send(Call::delete("DeleteCluster", "/k8s/{}", &[&task.object.id])),
        })
    }

    fn leftovers(&self, task: &Delete<'_>) -> Vec<String> {
        let kept = |what: &str, path| task.object.text(path).map(|name| format!("{what} {name}"));
        kept("reserved address", "ionos.nat_gateway_ip")
            .into_iter()
            .chain(kept("bucket", "ionos.audit_bucket"))
            .collect()
    }
}

async fn listed(scope: &Scope<'_>) -> Result<impl Iterator<Item = Result<Object>>> {
    let here =
        |raw: &Value| json::text(raw, "/properties/location").is_none_or(|location| location == scope.region);
    Ok(list(scope, "ListClusters", "/k8s", &[]).await?.filter(here).map(object))
}

/// A bare address reads back as a range of one.
fn same_ranges(desired: &Value, observed: &Value) -> bool {
    let ranges = |list| {
        json::texts(list, "").map(|text| text.parse::<Cidr>().map(|range| range.0)).collect::<BTreeSet<_>>()
    };
    ranges(desired) == ranges(observed)
}

fn object(raw: Value) -> Result<Object> {
    let mut object = wire::object(&TABLE, "/id", state(&raw), raw)?;
    object.marker = wire::marker_in_name(&object.name);
    Ok(object)
}
