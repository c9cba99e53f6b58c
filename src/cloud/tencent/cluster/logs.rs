//! Switches the log agent, the audit log and the event log.

use serde_json::json;

use super::table::{ENABLE_AUDIT, ENABLE_EVENTS, INSTALL_AGENT, TABLE};
use crate::{
    cloud::{Step, Update, tencent::api::on_cluster, wire},
    model::{json, object::Object},
};

#[derive(Clone, Copy)]
struct Switch {
    path: &'static str,
    on: &'static str,
    off: &'static str,
}

const AGENT: Switch =
    Switch { path: "tencent.log_agent.enabled", on: INSTALL_AGENT, off: "UninstallLogAgent" };
const AUDIT: Switch = Switch { path: "tencent.audit.enabled", on: ENABLE_AUDIT, off: "DisableClusterAudit" };
const EVENTS: Switch =
    Switch { path: "tencent.event_persistence.enabled", on: ENABLE_EVENTS, off: "DisableEventPersistence" };

pub fn next(task: &Update<'_>) -> Step {
    let is_wanted = |switch: Switch| task.get(switch.path).is_some_and(|on| on == true);
    // Auditing needs the agent, which is thus the first to come and the last to go.
    let agent_comes = is_wanted(AGENT) && task.change(AGENT.path).is_some();
    let order = if agent_comes { [AGENT, AUDIT, EVENTS] } else { [AUDIT, EVENTS, AGENT] };
    let is_due = |switch: &Switch| task.changes_for(switch.on).next().is_some();
    let switch = order.into_iter().find(is_due).unwrap_or(AGENT);
    // What is on takes no new settings; it is switched off and on again.
    if !is_wanted(switch) || task.change(switch.path).is_none() {
        return match switch.path == AGENT.path && is_wanted(AUDIT) {
            true => {
                Step::unsupported("the log agent cannot be removed or reinstalled while the audit log is on")
            }
            false => Step::Send(on_cluster(switch.off, &task.object.id, json!({}))),
        };
    }
    // From the spec alone: a topic that the cloud once chose may be gone, or in another log set.
    let parameters = wire::update_body(TABLE.iter(), switch.on, task.spec);
    Step::Send(on_cluster(switch.on, &task.object.id, parameters).settles(task.paths_for(switch.on)))
}

pub fn under_way(cluster: &Object) -> Option<String> {
    let switches = [("Log", "log agent"), ("Audit", "audit log"), ("Event", "event log")];
    switches.into_iter().find_map(|(switch, noun)| {
        let status = json::text(&cluster.raw, &format!("/Logs/SwitchSet/0/{switch}/Status"))?;
        matches!(status, "opening" | "closing").then(|| format!("TKE is {status} the {noun}"))
    })
}
