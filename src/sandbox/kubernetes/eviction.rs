//! Disruption budgets, and the evictions that they refuse.

use serde_json::{Value, json};

use super::controllers::deployment_of;
use super::failure::{Failure, Result};
use super::resources::{BUDGETS, PODS};
use super::selector::Selector;
use super::store::{Key, Store, is_deleting, is_finished, is_ready};
use crate::sandbox::http::Fields;

/// Refuses to evict a Pod that its budget cannot spare.
pub fn check(store: &Store, key: &Key) -> Result {
    let pod = store.require(key)?;
    if is_deleting(pod) || is_finished(pod) || pod["status"]["phase"] == "Pending" {
        return Ok(());
    }
    let budgets: Vec<_> =
        store.within(BUDGETS, &key.namespace).filter(|budget| covers(budget, pod)).collect();
    let budget = match budgets[..] {
        [] => return Ok(()),
        [budget] => budget,
        _ => {
            let why = "This pod has more than one PodDisruptionBudget, \
                       which the eviction subresource does not support.";
            return Err(Failure::new(500, "InternalError", why));
        }
    };
    let Health { current, desired, .. } = Health::of(store, budget);
    let spares_unready = current >= desired || budget["spec"]["unhealthyPodEvictionPolicy"] == "AlwaysAllow";
    if current > desired || (!is_ready(pod) && spares_unready) {
        return Ok(());
    }
    let name = budget["metadata"]["name"].text();
    let cause =
        format!("The disruption budget {name} needs {desired} healthy pods and has {current} currently");
    Err(Failure::new(
        429,
        "TooManyRequests",
        "Cannot evict pod as it would violate the pod's disruption budget.",
    )
    .with_details(json!({"causes": [{"reason": "DisruptionBudget", "message": cause}]})))
}

pub fn budget_status(store: &Store, budget: &Value) -> Value {
    let Health { current, desired, expected } = Health::of(store, budget);
    json!({
        "observedGeneration": budget["metadata"]["generation"],
        "currentHealthy": current,
        "desiredHealthy": desired,
        "expectedPods": expected,
        "disruptionsAllowed": current.saturating_sub(desired),
    })
}

struct Health {
    current: u64,
    desired: u64,
    expected: u64,
}

impl Health {
    fn of(store: &Store, budget: &Value) -> Health {
        let namespace = budget["metadata"]["namespace"].text();
        let pods: Vec<_> = store.within(PODS, namespace).filter(|pod| covers(budget, pod)).collect();
        let expected = expected_pods(store, &pods);
        let desired =
            match (share(&budget["spec"]["minAvailable"], expected), &budget["spec"]["maxUnavailable"]) {
                (Some(minimum), _) => minimum,
                (None, maximum) => expected.saturating_sub(share(maximum, expected).unwrap_or(expected)),
            };
        Health { current: pods.iter().filter(|pod| is_ready(pod)).count() as u64, desired, expected }
    }
}

fn covers(budget: &Value, pod: &Value) -> bool {
    let selector = &budget["spec"]["selector"];
    !selector.is_null() && Selector::of(selector).matches_labels(pod)
}

/// The replicas that the Pods' Deployments ask for, and each Pod that has none.
fn expected_pods(store: &Store, pods: &[&Value]) -> u64 {
    let mut wanted = std::collections::HashMap::new();
    for pod in pods {
        let owner = deployment_of(store, pod).unwrap_or(pod);
        wanted.insert(owner["metadata"]["uid"].text(), owner["spec"]["replicas"].as_u64().unwrap_or(1));
    }
    wanted.values().sum()
}

/// A count, or a percentage of `total` rounded up.
fn share(amount: &Value, total: u64) -> Option<u64> {
    let percent = || amount.text().strip_suffix('%')?.parse::<u8>().ok();
    amount.as_u64().or_else(|| Some((total * u64::from(percent()?)).div_ceil(100)))
}
