//! The three log switches: audit, events and the log agent.

use serde_json::{Value, json};

use super::api::{error, reply, require};
use super::clusters;
use crate::sandbox::http::{Error, Fields, Outcome, Request};
use crate::sandbox::ids;
use crate::sandbox::objects::Cluster;
use crate::sandbox::world::World;

pub const AUDIT: &str = "Audit";
pub const EVENTS: &str = "Event";
pub const AGENT: &str = "Log";

/// The switches of a new cluster.
pub fn initial(advanced: &Value) -> Value {
    let mut switches = json!({AUDIT: closed(), EVENTS: closed(), AGENT: closed()});
    if advanced["AuditEnabled"].is_true() {
        let target = json!({"LogsetId": advanced["AuditLogsetId"], "TopicId": advanced["AuditLogTopicId"]});
        switch_on(&mut switches, AUDIT, &target);
    }
    switches
}

/// The topics that the cloud made for switches that are still on.
pub fn own_topics(cluster: &Cluster) -> impl Iterator<Item = String> {
    let topics = [AUDIT, EVENTS].map(|name| cluster.wire["logs"]["own_topics"][name].as_str());
    topics.into_iter().flatten().map(str::to_owned)
}

/// The clusters come in another order than they were asked for.
pub fn describe(world: &mut World, request: &Request) -> Outcome {
    require(!request.json["ClusterIds"].items().is_empty(), "ClusterIds must not be empty.")?;
    let show = |cluster: &Cluster| {
        let logs = &cluster.wire["logs"];
        json!({"ClusterId": cluster.id, AUDIT: logs[AUDIT], EVENTS: logs[EVENTS], AGENT: logs[AGENT]})
    };
    let switches: Value = clusters::selected(world, request).into_iter().rev().map(show).collect();
    reply(json!({"SwitchSet": switches}))
}

/// A switch that is on must go off before it can point elsewhere.
pub fn open(world: &mut World, request: &Request, name: &'static str) -> Outcome {
    let switch = settled(world, request, name)?;
    if switch["Enable"].is_true() {
        return Err(error(
            "FailedOperation.ResourceExistAlready",
            format!("The {name} switch is on already."),
        ));
    }
    switch["Status"] = json!("opening");
    let target = request.json.clone();
    clusters::later(world, request, move |cluster| switch_on(&mut cluster.wire["logs"], name, &target))
}

pub fn close(world: &mut World, request: &Request, name: &'static str) -> Outcome {
    let audited = clusters::find(world, request)?.wire["logs"][AUDIT]["Enable"].is_true();
    require(name != AGENT || !audited, "Audit needs the log agent.")?;
    settled(world, request, name)?["Status"] = json!("closing");
    clusters::later(world, request, move |cluster| {
        cluster.wire["logs"][name] = closed();
        cluster.wire["logs"]["own_topics"][name] = Value::Null;
    })
}

fn settled<'w>(world: &'w mut World, request: &Request, name: &str) -> Result<&'w mut Value, Error> {
    let switch = &mut clusters::running_mut(world, request)?.wire["logs"][name];
    match switch["Status"].text() {
        "opening" | "closing" => Err(error("FailedOperation.TaskAlreadyRunning", "The switch is moving.")),
        _ => Ok(switch),
    }
}

fn closed() -> Value {
    json!({"Enable": false, "Status": "closed", "LogsetId": "", "TopicId": "", "TopicRegion": "", "ErrorMsg": ""})
}

/// The cloud makes a log set and a topic if it is given none. Audit brings the agent with it.
fn switch_on(switches: &mut Value, name: &str, target: &Value) {
    switches[name]
        .extend_with(&json!({"Enable": true, "Status": "opened", "TopicRegion": target["TopicRegion"]}));
    if name == AGENT {
        return;
    }
    for field in ["LogsetId", "TopicId"] {
        let given = target[field].as_str().filter(|id| !id.is_empty());
        switches[name][field] = json!(given.map_or_else(ids::uuid, str::to_owned));
    }
    if target["TopicId"].text().is_empty() {
        switches["own_topics"][name] = switches[name]["TopicId"].clone();
    }
    if name == AUDIT {
        switch_on(switches, AGENT, &Value::Null);
    }
}
