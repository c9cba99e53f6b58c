//! ACK clusters: managed, dedicated and serverless. The marker is a tag.

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{
    autoscaler,
    cluster_fields::{BASIC_TIER, FLANNEL, MODIFY, RESOURCE_TYPES, TABLE, TAG, TERWAY, UPGRADE},
    cluster_rules,
    names::{self, PAIRS},
    tasks, upgrade, versions,
};
use crate::{
    cloud::{
        Call, Create, Delete, Driver, Items, Memo, Result, Review, Roster, Scope, Step, Subject, Update, wire,
    },
    model::{
        errors::FieldErrors,
        field::{Codec, Field, Read, Table},
        json,
        object::{Object, State},
        spec::{self, BillingMode, ClusterSpec},
        status::Reason,
    },
    plan::Difference,
};

pub struct Clusters;

#[async_trait]
impl Driver for Clusters {
    fn table(&self) -> &'static Table {
        &TABLE
    }

    fn check(&self, review: &Review<'_>, errors: &mut FieldErrors) {
        cluster_rules::check(review, errors);
    }

    /// The regional list lacks endpoints and maintenance windows, which would cost a read for each cluster.
    async fn list(&self, scope: &Scope<'_>) -> Result<Vec<Object>> {
        listed(scope).await?.collect()
    }

    async fn roster(&self, scope: &Scope<'_>) -> Result<Roster> {
        listed(scope).await?.collect()
    }

    async fn get(&self, scope: &Scope<'_>, id: &str) -> Result<Option<Object>> {
        scope.read_if_found(detail(id)).await?.filter(is_hosted).map(object).transpose()
    }

    async fn inspect(&self, scope: &Scope<'_>, subjects: &mut [Subject<'_>]) -> Result<()> {
        for subject in subjects {
            let id = subject.object.id.clone();
            tasks::explain(scope, &id, subject.object).await?;
            if TABLE.iter().any(|row| needs_detail(row) && subject.wants(&row.path)) {
                wire::attach(&TABLE, subject.object, "detail", scope.read(detail(&id)).await?);
            }
            if subject.object.state != State::Ready {
                continue;
            }
            if subject.wants("autoscaler") {
                autoscaler::inspect(scope, &TABLE, subject.object).await?;
            }
            if let Some(known) = subject.settled.and_then(|last| last.outputs.get("nat_gateway_id")) {
                json::set(&mut subject.object.observed, "outputs.nat_gateway_id", known.clone());
            } else if subject.wants("alibaba.nat_gateway") {
                wire::attach(&TABLE, subject.object, "nat_gateway", nat_gateway(scope, &id).await?);
            }
        }
        Ok(())
    }

    async fn create(&self, scope: &Scope<'_>, task: &Create<'_>) -> Result<Step> {
        let spec: ClusterSpec = spec::typed(task.spec);
        let mut body = task.marked_body("tags");
        complete(&mut body, &spec);
        if let Some(wanted) = task.version() {
            let offers = versions::creatable(scope, spec.r#type.as_deref()).await?;
            let offers = offers.iter().map(String::as_str);
            let Some(version) = wanted.pick(offers.clone()) else {
                return Ok(Step::no_version(wanted, offers));
            };
            body["kubernetes_version"] = version.into();
        }
        Ok(Step::Send(Call::post("CreateCluster", "/clusters", &[]).body(body).id_at("/cluster_id")))
    }

    /// One change to a call: ACK has been seen to accept two, and to ignore the second.
    async fn update(&self, scope: &Scope<'_>, task: &Update<'_>, memo: &mut Memo) -> Result<Step> {
        if let State::Failed(message) = &task.object.state {
            return Ok(Step::failed(message));
        }
        if let Some(step) = tasks::outcome(scope, memo).await? {
            return Ok(step);
        }
        Ok(match task.first_call() {
            call if call == UPGRADE || task.changes.is_empty() => {
                upgrade::control_plane(scope, task, memo).await?
            }
            TAG => Step::Send(retag(scope, task)),
            autoscaler::CONFIGURE => Step::Send(tasks::tracked(autoscaler::configure(task))),
            _ => change_setting(task, &task.changes[0]),
        })
    }

    async fn delete(&self, scope: &Scope<'_>, task: &Delete<'_>, memo: &mut Memo) -> Result<Step> {
        if let State::Busy(message) = &task.object.state {
            return Ok(Step::wait(message));
        }
        if let Some(step) = tasks::outcome(scope, memo).await? {
            return Ok(step);
        }
        if task.object.spec["deletion_protection"] == true {
            return Ok(unprotect(task));
        }
        let mut call = Call::delete("DeleteCluster", "/clusters/{}", &[&task.object.id]);
        if let Some(ids) = task.get("alibaba.retain_resources") {
            call = call.query("retain_resources", ids);
        }
        if let Some(options) = task.get("alibaba.delete_options") {
            call = call.query(
                "delete_options",
                wire::encode(&Codec::Pairs("resource_type", "delete_mode"), options),
            );
        }
        Ok(Step::Send(tasks::tracked(call)))
    }

    fn leftovers(&self, task: &Delete<'_>) -> Vec<String> {
        let spec: ClusterSpec = spec::typed(task.spec);
        let mut left = spec.alibaba.retain_resources;
        left.extend(spec.endpoint.eip_id.map(|id| format!("elastic IP {id}")));
        if spec.control_plane.machine.billing.mode == Some(BillingMode::Prepaid) {
            left.push("its prepaid masters".into());
        }
        let is_kept =
            |name: &str| spec.alibaba.delete_options.get(name).map_or(name != "SLB", |mode| mode == "retain");
        left.extend(
            RESOURCE_TYPES.iter().filter(|(name, _)| is_kept(name)).map(|(_, words)| words.to_string()),
        );
        left
    }
}

async fn listed(scope: &Scope<'_>) -> Result<impl Iterator<Item = Result<Object>>> {
    let page = |pages: usize, _| async move {
        let call = Call::get("DescribeClustersV1", "/api/v1/clusters", &[])
            .query("region_id", scope.region)
            .query("page_number", pages + 1)
            .query("page_size", 50);
        let reply = scope.read(call).await?;
        let total = reply["page_info"]["total_count"].as_u64();
        Ok((wire::items(reply, "/clusters")?, total))
    };
    let items: Items = wire::all_pages("/cluster_id", page).await?;
    Ok(items.values().filter(is_hosted).map(object))
}

fn detail(id: &str) -> Call {
    Call::get("DescribeClusterDetail", "/clusters/{}", &[id])
}

fn needs_detail(row: &Field) -> bool {
    matches!(&row.read, Read::At(pointer) if pointer.starts_with("/detail/"))
}

/// The gateway that ACK made. It never changes, so a cached reply serves.
async fn nat_gateway(scope: &Scope<'_>, id: &str) -> Result<Value> {
    let call = Call::get("DescribeClusterResources", "/clusters/{}/resources", &[id]);
    let resources = wire::items(scope.read_catalog(call).await?, "")?;
    let is_gateway = |resource: &Value| {
        json::text(resource, "/resource_type").is_some_and(|name| name.ends_with("NatGateway"))
    };
    Ok(resources.into_iter().find(is_gateway).unwrap_or_default())
}

/// A deleted cluster stays listed for a while, and a registered one runs somewhere else.
fn is_hosted(raw: &Value) -> bool {
    raw["state"] != "deleted" && raw["cluster_type"] != "ExternalKubernetes"
}

fn object(mut raw: Value) -> Result<Object> {
    wire::parse_embedded(&mut raw, "/master_url");
    if let Some((id, region)) = json::text(&raw, "/cluster_id").zip(json::text(&raw, "/region_id")) {
        raw["service_domain"] = format!("*.{id}.{region}.alicontainer.com").into();
    }
    let mut object = wire::object(&TABLE, "/cluster_id", state(&raw), raw)?;
    let (raw, spec) = (&object.raw, &mut object.spec);
    names::drop_own_keys(spec);
    spec["type"] = cluster_type(raw).into();
    json::set(spec, "endpoint.public", object.observed.get("public_endpoint").is_some().into());
    if spec["type"] != "serverless" {
        // Only Flannel has a pod range, which spares a list of add-ons.
        let mode = if json::text(raw, "/container_cidr").is_some() { FLANNEL } else { TERWAY };
        json::set(spec, "network.mode", mode.into());
    }
    Ok(object)
}

fn cluster_type(raw: &Value) -> &'static str {
    match (json::text(raw, "/cluster_type"), json::text(raw, "/profile")) {
        (Some("Ask"), _) | (_, Some("Serverless")) => "serverless",
        (Some("Kubernetes"), _) => "dedicated",
        _ => "managed",
    }
}

fn state(raw: &Value) -> State {
    match json::text(raw, "/state").unwrap_or("no state") {
        "running" => State::Ready,
        "deleting" => State::Deleting,
        "failed" => {
            State::Failed("ACK could not create it, and does not retry; delete it and start again".into())
        }
        "inactive" => State::Failed("ACK reports inactive, as it does for an unpaid bill".into()),
        word @ ("unavailable" | "delete_failed") => State::Failed(format!("ACK reports {word}")),
        word => State::Busy(format!("ACK reports {word}")),
    }
}

/// Adds to a create request what follows from several fields.
fn complete(body: &mut Value, spec: &ClusterSpec) {
    let (cluster_type, profile) = versions::flavour(spec.r#type.as_deref());
    body["cluster_type"] = cluster_type.into();
    match profile {
        Some(profile) => body["profile"] = profile.into(),
        None => complete_masters(&mut body["control_plane_config"], spec),
    }
    let plug_in = (profile != Some("Serverless")).then(|| json!({"name": cluster_rules::network_mode(spec)}));
    let disabled = spec.alibaba.disabled_addons.iter().map(|name| json!({"name": name, "disabled": true}));
    body["addons"] = plug_in.into_iter().chain(disabled).collect();
    // The user's address is bound afterwards, and ACK must not buy one first.
    if spec.endpoint.eip_id.is_some() {
        body["endpoint_public_access"] = false.into();
    }
}

fn complete_masters(config: &mut Value, spec: &ClusterSpec) {
    let (size, machine) = (spec.control_plane.size.unwrap_or(3), &spec.control_plane.machine);
    config["size"] = size.into();
    if let Some(instance_type) = &machine.r#type {
        config["instance_types"] = json!(vec![instance_type; size as usize]);
    }
    if machine.billing.mode == Some(BillingMode::Prepaid) {
        config["period_unit"] = "Month".into();
        // ACK would renew unasked.
        config["auto_renew"] = machine.billing.auto_renew.unwrap_or(false).into();
    }
}

fn modify(cluster: &Object, body: Value) -> Call {
    tasks::tracked(Call::put(MODIFY, "/api/v2/clusters/{}", &[&cluster.id]).body(body))
}

fn change_setting(task: &Update<'_>, change: &Difference) -> Step {
    let cluster = task.object;
    match change.path() {
        "endpoint.public" | "endpoint.eip_id" => change_endpoint(task),
        "tier" if task.target["tier"] == BASIC_TIER => {
            Step::unsupported("a Pro cluster cannot return to ack.standard")
        }
        // This leads to the smallest Pro tier, from which a second call goes on.
        "tier" if cluster.text("tier") == Some(BASIC_TIER) => {
            Step::Send(tasks::tracked(Call::post("MigrateCluster", "/clusters/{}/migrate", &[&cluster.id])))
        }
        _ => Step::Send(modify(cluster, wire::update_body([change.field], MODIFY, &task.target))),
    }
}

fn change_endpoint(task: &Update<'_>) -> Step {
    let body = match (task.get("endpoint.eip_id"), task.target["endpoint"]["public"] == true) {
        (Some(eip), _) => json!({"api_server_eip": true, "api_server_eip_id": eip}),
        (None, false) => json!({"api_server_eip": false}),
        (None, true) => {
            return Step::unsupported("ACK provides an address only at creation; set endpoint.eip_id");
        }
    };
    Step::Send(modify(task.object, body).settles(["endpoint.eip_id"]))
}

/// Removes first, which makes room under the limit. Neither call touches the tags of others.
fn retag(scope: &Scope<'_>, task: &Update<'_>) -> Call {
    let (ids, removed) = (json!([task.object.id]), task.removed_keys("tags"));
    if !removed.is_empty() {
        return Call::delete("UntagResources", "/tags", &[])
            .query("region_id", scope.region)
            .query("resource_type", "CLUSTER")
            .query("resource_ids", ids)
            .query("tag_keys", json!(removed));
    }
    let tags = wire::encode(&PAIRS, &task.spec["tags"]);
    Call::put(TAG, "/tags", &[]).body(
        json!({"region_id": scope.region, "resource_type": "CLUSTER", "resource_ids": ids, "tags": tags}),
    )
}

/// Protection that was switched on in the cloud stands until the spec says otherwise.
fn unprotect(task: &Delete<'_>) -> Step {
    if task.spec["deletion_protection"] == false {
        return Step::Prepare(modify(task.object, json!({"deletion_protection": false})));
    }
    Step::Refuse(Reason::CloudRejected.note(
        "deletion protection is on in the cloud; switch it off there, or set deletion_protection to false",
    ))
}
