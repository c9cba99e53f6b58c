//! Prepaid and spot terms, and the subscriptions behind prepaid clusters and servers. Huawei only.

use serde_json::{Value, json};

use super::protocol::BILLING;
use crate::{
    cloud::{Call, Result, Scope, Subject, wire},
    model::{
        errors::FieldErrors,
        field::{Codec, Field, field, refused},
        json,
        object::Object,
        spec::{Billing, BillingMode},
    },
};

pub(super) const RENEW: &str = "AutoRenewalResources";

const RENEWS_AT_EXPIRY: u8 = 3;
const IN_FORCE: u8 = 2;

/// The rows of the `billing` block at `block`, for the cloud's spec at `root`. All are fixed.
pub(super) fn rows(block: &str, root: &str) -> Vec<Field> {
    vec![
        mode(block, root).one_of(["on_demand", "prepaid"]),
        field(&format!("{block}.period_months"))
            .send(&format!("{root}/extendParam/periodNum"))
            .one_of([1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 24, 36]),
        auto_renew(block, root),
    ]
}

/// Spot is a kind of pay-per-use, which only `marketType` tells apart.
pub(super) fn mode(block: &str, root: &str) -> Field {
    let words = [("on_demand", 0), ("prepaid", 1), ("spot", 0)];
    field(&format!("{block}.mode")).wire(&format!("{root}/billingMode")).words(words)
}

fn auto_renew(block: &str, root: &str) -> Field {
    field(&format!("{block}.auto_renew")).wire(&format!("{root}/extendParam/isAutoRenew")).codec(Codec::Text)
}

/// The row of an object that has a subscription of its own, which the billing service reads and changes.
pub(super) fn renewal(block: &str) -> Field {
    auto_renew(block, "/spec").read_by_driver().update(RENEW)
}

pub(super) fn otc_rows(block: &str, root: &str) -> Vec<Field> {
    let terms = ["period_months", "auto_renew"];
    let mut rows = terms.map(|term| refused(&format!("{block}.{term}"), "OTC bills by use only")).to_vec();
    rows.push(mode(block, root).one_of(["on_demand"]));
    rows
}

pub(super) fn check(block: &str, billing: &Billing, adopting: bool, errors: &mut FieldErrors) {
    let prepaid = billing.mode == Some(BillingMode::Prepaid);
    match billing.period_months {
        None if prepaid && !adopting => {
            errors.spec(&format!("{block}.period_months"), "is required with prepaid")
        }
        Some(_) if !prepaid => errors.spec(&format!("{block}.period_months"), "needs billing.mode prepaid"),
        _ => {}
    }
    if billing.auto_renew == Some(true) && !prepaid {
        errors.spec(&format!("{block}.auto_renew"), "needs billing.mode prepaid");
    }
}

/// Adds to the cloud's `spec` of a new object the terms that no single row words.
pub(super) fn complete(spec: &mut Value, billing: &Billing) {
    if billing.mode == Some(BillingMode::Spot) {
        spec["extendParam"]["marketType"] = json!("spot");
    }
    if let Some(months) = billing.period_months {
        let (unit, count) = if months < 12 { ("month", months) } else { ("year", months / 12) };
        let terms = &mut spec["extendParam"];
        terms["periodType"] = json!(unit);
        terms["periodNum"] = json!(count);
        // Otherwise the order waits for a person to pay it.
        terms["isAutoPay"] = json!("true");
    }
}

pub(super) fn is_prepaid(object: &Object, block: &str) -> bool {
    object.text(&format!("{block}.mode")) == Some("prepaid")
}

/// The subscription of a cluster or a server, while it is in force.
async fn subscription(scope: &Scope<'_>, resource_id: &str) -> Result<Option<Value>> {
    let query = json!({"resource_ids": [resource_id], "only_main_resource": 1, "status_list": [IN_FORCE]});
    let call = Call::post("ListPayPerUseCustomerResources", "/v2/orders/suscriptions/resources/query", &[]);
    let found = wire::items(scope.read(call.service(BILLING).body(query)).await?, "/data")?;
    Ok(found.into_iter().find(|entry| entry["resource_id"] == resource_id))
}

/// Reads whether a prepaid subject renews. The object itself only repeats what its order said.
pub(super) async fn inspect(
    scope: &Scope<'_>,
    subject: &mut Subject<'_>,
    block: &str,
    id: &str,
) -> Result<()> {
    let path = format!("{block}.auto_renew");
    if subject.wants(&path) && is_prepaid(subject.object, block) {
        let renews =
            subscription(scope, id).await?.is_some_and(|entry| entry["expire_policy"] == RENEWS_AT_EXPIRY);
        json::set(&mut subject.object.spec, &path, renews.into());
    }
    Ok(())
}

pub(super) fn set_renewal(resource_id: &str, renews: Option<&Value>) -> Call {
    let path = "/v2/orders/subscriptions/resources/autorenew/{}";
    match renews == Some(&Value::Bool(true)) {
        true => Call::post(RENEW, path, &[resource_id]).service(BILLING),
        false => Call::delete("CancelAutoRenewalResources", path, &[resource_id]).service(BILLING),
    }
}

/// Ends a subscription at once, and with it the resource.
pub(super) fn unsubscribe(resource_id: &str) -> Call {
    Call::post("CancelResourcesSubscription", "/v2/orders/subscriptions/resources/unsubscribe", &[])
        .service(BILLING)
        .body(json!({"resource_ids": [resource_id], "unsubscribe_type": 1}))
}

/// The same if the resource still has one.
pub(super) async fn cancellation(scope: &Scope<'_>, resource_id: &str) -> Result<Option<Call>> {
    Ok(subscription(scope, resource_id).await?.map(|_| unsubscribe(resource_id)))
}
