//! Huawei's billing service (BSS): the orders and subscriptions of prepaid clusters and servers.

use serde_json::{Value, json};

use super::errors::ensure;
use super::{Operator, clusters, input};
use crate::sandbox::http::{Error, Fields, Outcome, Reply, Request};
use crate::sandbox::ids;
use crate::sandbox::rules::Rule;
use crate::sandbox::world::World;

const PROCESSING: u8 = 3;
const DONE: u8 = 5;
const UNPAID: u8 = 6;

pub struct Order {
    pub id: String,
    pub is_paid: bool,
}

/// Checks the billing fields of a cluster's or a node's spec.
pub fn check_terms(operator: Operator, spec: &Value) -> Result<(), Error> {
    const SWITCH: Rule = Rule::OneOf(&["true", "false"]);
    let rules = [
        ("billingMode", Rule::Between(0, operator.pick(1, 0))),
        ("extendParam.isAutoPay", SWITCH),
        ("extendParam.isAutoRenew", SWITCH),
    ];
    input::obey(spec, &rules)?;
    let terms = &spec["extendParam"];
    let period = (terms["periodType"].text(), terms["periodNum"].as_i64());
    let is_offered = matches!(period, ("month", Some(1..=9)) | ("year", Some(1..=3)));
    ensure(spec["billingMode"] != 1 || is_offered, "A prepaid period is 1 to 9 months or 1 to 3 years.")
}

/// What a resource with this spec keeps of its subscription. Null if it is paid by use.
pub fn subscription(spec: &Value) -> Value {
    json!((spec["billingMode"] == 1).then(|| json!({"renews": spec["extendParam"]["isAutoRenew"] == "true"})))
}

/// Orders the resources of a prepaid spec. Without `isAutoPay` the order waits for a person, for ever.
pub fn place(world: &mut World, spec: &Value, resource_ids: &[String]) -> Option<Order> {
    if spec["billingMode"] != 1 {
        return None;
    }
    let is_paid = spec["extendParam"]["isAutoPay"] == "true";
    let id = if is_paid { place_paid(world, resource_ids) } else { record(world, UNPAID, &[]) };
    Some(Order { id, is_paid })
}

pub fn place_paid(world: &mut World, resource_ids: &[String]) -> String {
    let id = record(world, PROCESSING, resource_ids);
    let key = format!("order/{id}");
    world.later(move |world| {
        world.records.get_mut(&key)?["status"] = json!(DONE);
        Some(())
    });
    id
}

fn record(world: &mut World, status: u8, resource_ids: &[String]) -> String {
    let id = format!("CS{}", ids::alphanumeric(15).to_uppercase());
    world.records.insert(format!("order/{id}"), json!({"status": status, "resource_ids": resource_ids}));
    id
}

fn find_order<'w>(world: &'w World, id: &str) -> Result<&'w Value, Error> {
    world
        .records
        .get(&format!("order/{id}"))
        .ok_or_else(|| Error::new(400, "CBC.30000010", "The order is not valid."))
}

pub fn show(world: &mut World, request: &Request) -> Outcome {
    let id = request.param("order");
    let info = json!({"order_id": id, "status": find_order(world, id)?["status"]});
    Ok(Reply::ok(json!({"order_info": info, "order_line_items": [], "total_count": 0})))
}

/// The subscription of a cluster, a node's server or its address.
fn subscription_of<'w>(world: &'w mut World, id: &str) -> Result<&'w mut Value, Error> {
    let wire = if world.clusters.contains_key(id) {
        world.clusters.get_mut(id).map(|cluster| &mut cluster.wire)
    } else if world.records.contains_key(&format!("address/{id}")) {
        world.records.get_mut(&format!("address/{id}"))
    } else {
        world.server_mut(id).map(|node| &mut node.wire)
    };
    let subscription =
        wire.and_then(|wire| wire.get_mut("subscription")).filter(|subscription| !subscription.is_null());
    subscription.ok_or_else(|| Error::new(400, "CBC.99003012", "The resource has no subscription."))
}

/// An order leads to its resources only once it is done.
pub fn list_resources(world: &mut World, request: &Request) -> Outcome {
    let body = input::body(request, "QueryResourcesReq")?;
    let mut ids = body["resource_ids"].strings();
    if let Some(order_id) = body["order_id"].as_str() {
        let order = find_order(world, order_id)?;
        ids = if order["status"] == DONE { order["resource_ids"].strings() } else { Vec::new() };
    }
    let mut entries = Vec::new();
    for id in ids {
        if let Ok(subscription) = subscription_of(world, &id) {
            let expire_policy = if subscription["renews"].is_true() { 3 } else { 0 };
            entries.push(json!({
                "resource_id": id, "is_main_resource": 1, "status": 2, "expire_policy": expire_policy,
            }));
        }
    }
    let page = world.list(entries);
    Ok(Reply::ok(json!({"data": page.items, "total_count": page.total})))
}

pub fn set_renewal(world: &mut World, request: &Request) -> Outcome {
    subscription_of(world, request.param("resource"))?["renews"] = json!(request.method == "POST");
    Ok(Reply::empty(204))
}

/// A cluster goes with its subscription. A server's node stays behind, broken, until it is deleted too.
pub fn unsubscribe(world: &mut World, request: &Request) -> Outcome {
    let body = input::body(request, "UnsubscribeResourcesReq")?;
    ensure(body["unsubscribe_type"] == 1, "unsubscribe_type must be 1.")?;
    for id in body["resource_ids"].strings() {
        if world.leftovers.remove(&id).is_some() {
            continue;
        }
        subscription_of(world, &id)?;
        if world.clusters.contains_key(&id) {
            clusters::destroy(world, &id)?;
        } else if let Some(node) = world.server_mut(&id) {
            (node.state, node.ready) = ("Abnormal", false);
        }
        subscription_of(world, &id)?.take();
    }
    Ok(Reply::ok(json!({"order_ids": [place_paid(world, &[])], "fail_resource_infos": []})))
}
