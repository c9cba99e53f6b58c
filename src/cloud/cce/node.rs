//! Single CCE nodes. Only its name reads back, so the marker ends it; an attached server is known by its id.

use std::collections::HashSet;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{
    Cce, attach, billing, document, in_cluster,
    machine::{self, BILLING},
    node_fields::{self as fields, ADDRESS_ID, BANDWIDTH, LONGEST_NAME, RENAME, TABLES},
    prepaid,
    server::{self, Server},
};
use crate::{
    cloud::{
        Call, CloudError, Create, Delete, Driver, Memo, Result, Review, Scope, Step, Subject, Update, wire,
    },
    model::{
        errors::FieldErrors,
        field::Table,
        json,
        object::{Object, State},
        spec::{self, NodeSpec},
    },
};

pub(super) const CREATE: &str = "CreateNode";

const LARGEST_PAGE: u32 = 2000;

pub struct Nodes(pub Cce);

#[async_trait]
impl Driver for Nodes {
    fn table(&self) -> &'static Table {
        TABLES.of(self.0)
    }

    fn table_for(&self, spec: &Value) -> &'static Table {
        fields::table_for(self.0, spec)
    }

    fn check(&self, review: &Review<'_>, errors: &mut FieldErrors) {
        fields::check(self.0, review, errors);
    }

    async fn list(&self, scope: &Scope<'_>) -> Result<Vec<Object>> {
        let single = all(self.0, scope).await?.into_iter().filter(|raw| pool_id(raw).is_none());
        single.map(|raw| self.object(scope, raw)).collect()
    }

    async fn inspect(&self, scope: &Scope<'_>, subjects: &mut [Subject<'_>]) -> Result<()> {
        for subject in subjects {
            let Some(id) = subject.object.natural_key.clone() else { continue };
            let server = Server { scope, id: &id };
            if subject.wants("tags") {
                wire::attach(self.table(), subject.object, "server", server.tags().await?);
            }
            if subject.wants(ADDRESS_ID) || subject.wants(BANDWIDTH) {
                wire::attach(self.table(), subject.object, "address", server.address().await?);
            }
            billing::inspect(scope, subject, BILLING, &id).await?;
        }
        Ok(())
    }

    async fn create(&self, scope: &Scope<'_>, task: &Create<'_>) -> Result<Step> {
        if let Some(phase @ ("ScalingUp" | "ScalingDown")) = json::text(&scope.cluster().raw, "/status/phase")
        {
            return Ok(Step::wait(format!("CCE adds no node while the cluster is {phase}")));
        }
        let spec: NodeSpec = spec::typed(task.spec);
        if let Some(server_id) = &spec.server_id {
            return Ok(Step::Send(attach::add(scope, task, server_id)));
        }
        // A chosen `cloud_name` is set by the first update, once the id is safely recorded.
        let mut body = task.body_with(|spec| {
            spec["cloud_name"] = task.marked_name(LONGEST_NAME).into();
            if task.get(ADDRESS_ID).is_some_and(json::is_blank) {
                json::remove(spec, ADDRESS_ID);
            }
        });
        body["spec"]["count"] = json!(1);
        billing::complete(&mut body["spec"], &spec.machine.billing);
        if spec.machine.public_ip.bandwidth_mbps.is_some() {
            let address = &mut body["spec"]["publicIP"];
            address["count"] = json!(1);
            address["eip"]["iptype"] = json!(spec.machine.public_ip.r#type.as_deref().unwrap_or("5_bgp"));
            address["eip"]["bandwidth"]["sharetype"] = json!("PER");
        }
        // The id in the reply is not to be relied on, so the marker finds the node.
        let call = Call::post(CREATE, &in_cluster("/nodes"), &[&scope.cluster().id]);
        Ok(Step::Send(call.body(document("Node", body))))
    }

    async fn update(&self, scope: &Scope<'_>, task: &Update<'_>, memo: &mut Memo) -> Result<Step> {
        let Some(id) = task.object.natural_key.as_deref() else {
            return Ok(Step::wait("the node has no server yet"));
        };
        let server = Server { scope, id };
        Ok(match task.first_call() {
            RENAME => {
                let call =
                    Call::put(RENAME, &in_cluster("/nodes/{}"), &[&scope.cluster().id, &task.object.id]);
                Step::Send(call.body(task.changed_body(RENAME)))
            }
            attach::RESET => Step::Send(attach::reset(scope, task)),
            billing::RENEW => Step::Send(billing::set_renewal(id, task.get("machine.billing.auto_renew"))),
            server::TAG => Step::Send(server.change_tags(task)),
            server::BIND => server.change_address(task).await?,
            server::RESIZE_BANDWIDTH => server::resize_bandwidth(task),
            server::RESET_PASSWORD => Step::Send(server.reset_password(task)),
            _ => server.swap_key(task, memo).await?,
        })
    }

    async fn delete(&self, scope: &Scope<'_>, task: &Delete<'_>, _: &mut Memo) -> Result<Step> {
        let node = task.object;
        if task.detach {
            return Ok(attach::remove(scope, task, &[&node.id]));
        }
        if let Some(call) = address_cancellation(scope, task).await? {
            return Ok(Step::Prepare(call));
        }
        Ok(match prepaid::cancellation(scope, &node.raw).await? {
            Some(call) => Step::Prepare(call),
            None => Step::Send(delete(scope, &node.id)),
        })
    }

    fn leftovers(&self, task: &Delete<'_>) -> Vec<String> {
        let server = task.object.natural_key.as_ref().filter(|_| task.detach);
        let address = task.get(ADDRESS_ID).and_then(Value::as_str).filter(|id| !id.is_empty());
        let server = server.map(|id| format!("server {id}, reinstalled"));
        server.into_iter().chain(address.map(|id| format!("elastic IP {id}"))).collect()
    }
}

impl Nodes {
    fn object(&self, scope: &Scope<'_>, raw: Value) -> Result<Object> {
        let mut object = wire::object(self.table(), "/metadata/uid", state(&raw), raw)?;
        machine::read_market(&mut object, "/spec");
        object.marker = wire::marker_in_name(&object.name);
        object.natural_key = json::text(&object.raw, "/status/serverId").map(Into::into);
        object.observed["version"] = json!(scope.cluster().version());
        let is_public = json::text(&object.raw, "/status/publicIP").is_some();
        json::set(&mut object.spec, "machine.public_ip.enabled", is_public.into());
        Ok(object)
    }
}

/// An address that was ordered with a prepaid server has a subscription of its own.
async fn address_cancellation(scope: &Scope<'_>, task: &Delete<'_>) -> Result<Option<Call>> {
    let was_ordered = task.get(BANDWIDTH).is_some() && billing::is_prepaid(task.object, BILLING);
    let Some(id) = task.object.natural_key.as_deref().filter(|_| was_ordered) else { return Ok(None) };
    match json::text(&Server { scope, id }.address().await?, "/id") {
        Some(address_id) => billing::cancellation(scope, address_id).await,
        None => Ok(None),
    }
}

/// It destroys the server, and lowers the size of the node's pool.
pub(super) fn delete(scope: &Scope<'_>, id: &str) -> Call {
    Call::delete("DeleteNode", &in_cluster("/nodes/{}"), &[&scope.cluster().id, id])
}

pub(super) async fn in_pool(cce: Cce, scope: &Scope<'_>, pool: &str) -> Result<Vec<Value>> {
    Ok(all(cce, scope).await?.into_iter().filter(|raw| pool_id(raw) == Some(pool)).collect())
}

pub(super) fn id(raw: &Value) -> &str {
    json::text(raw, "/metadata/uid").unwrap_or_default()
}

/// Every node of the scope's cluster, in a pool or not. OTC's list has no pages.
pub(super) async fn all(cce: Cce, scope: &Scope<'_>) -> Result<Vec<Value>> {
    let list = Call::get("ListNodes", &in_cluster("/nodes"), &[&scope.cluster().id]);
    let mut call = cce.pick(list.clone().query("limit", LARGEST_PAGE), list);
    let (mut nodes, mut markers) = (Vec::new(), HashSet::new());
    loop {
        let page = scope.read(call.clone()).await?;
        let next = json::text(&page, "/pageInfo/nextMarker").map(String::from);
        nodes.extend(wire::items(page, "/items")?);
        match next {
            None => return Ok(nodes),
            Some(marker) if markers.insert(marker.clone()) => call = call.query("marker", marker),
            Some(_) => return Err(CloudError::garbled("an end to its pages")),
        }
    }
}

/// A single node has `zone#type#system` in place of a pool's id.
pub(super) fn pool_id(raw: &Value) -> Option<&str> {
    json::text(raw, "/metadata/annotations/kubernetes.io~1node-pool.id").filter(|id| !id.contains('#'))
}

fn state(raw: &Value) -> State {
    match json::text(raw, "/status/phase").unwrap_or("no state") {
        "Active" => State::Ready,
        "Deleting" => State::Deleting,
        phase @ ("Abnormal" | "Error" | "RepairFailed") => {
            State::Failed(format!("CCE reports {phase}; see why in its console"))
        }
        phase => State::Busy(format!("CCE reports {phase}")),
    }
}
