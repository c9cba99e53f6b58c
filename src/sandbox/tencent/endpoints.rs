//! The public and the private way to a cluster's API server. A new cluster has neither.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::api::{check_ids, done, error, reply, require};
use super::{clusters, nodes};
use crate::sandbox::access;
use crate::sandbox::http::{Error, Fields, Outcome, Request};
use crate::sandbox::objects::Cluster;
use crate::sandbox::world::World;

const PUBLIC: &str = "public_endpoint";
const PRIVATE: &str = "private_endpoint";

fn side(request: &Request) -> &'static str {
    if request.json["IsExtranet"].is_true() { PUBLIC } else { PRIVATE }
}

/// Null unless the endpoint is ready.
fn created<'c>(cluster: &'c Cluster, side: &str) -> &'c Value {
    if cluster.wire[side]["Status"] == "Created" { &cluster.wire[side] } else { &Value::Null }
}

fn require_created(endpoint: &Value) -> Result<(), Error> {
    match endpoint["Status"].as_str() {
        Some("Created") => Ok(()),
        Some(status) => {
            Err(error("FailedOperation.TaskAlreadyRunning", format!("The endpoint is {status}.")))
        }
        None => Err(error("FailedOperation.RecordNotFound", "The cluster has no such endpoint.")),
    }
}

/// Either endpoint needs a running worker.
pub fn create(world: &mut World, request: &Request) -> Outcome {
    let (cluster, body, side) = (clusters::running_mut(world, request)?, &request.json, side(request));
    let (needed, prefix, address) = match side {
        PUBLIC => ("SecurityGroup", "sg", "203.0.113.10"),
        _ => ("SubnetId", "subnet", "10.0.0.2"),
    };
    require(!body[needed].is_null(), &format!("This endpoint needs a {needed}."))?;
    check_ids(body, needed, prefix)?;
    if !cluster.wire[side].is_null() {
        require_created(&cluster.wire[side])?;
        return Err(error("FailedOperation.ResourceExistAlready", "The endpoint exists already."));
    }
    if !nodes::has_running_worker(cluster) {
        return Err(error("InternalError.EmptyClusterNotSupport", "The cluster has no running node."));
    }
    cluster.wire[side] = json!({"Status": "Creating", "Address": address});
    cluster.wire[side].extend_with(body);
    clusters::later(world, request, move |cluster| cluster.wire[side]["Status"] = json!("Created"))
}

pub fn delete(world: &mut World, request: &Request) -> Outcome {
    let side = side(request);
    let endpoint = &mut clusters::running_mut(world, request)?.wire[side];
    require_created(endpoint)?;
    endpoint["Status"] = json!("Deleting");
    clusters::later(world, request, move |cluster| cluster.wire[side] = Value::Null)
}

pub fn modify(world: &mut World, request: &Request) -> Outcome {
    let endpoint = &mut clusters::running_mut(world, request)?.wire[PUBLIC];
    require_created(endpoint)?;
    check_ids(&request.json, "SecurityGroup", "sg")?;
    endpoint.extend_with(&request.json);
    done()
}

pub fn status(world: &mut World, request: &Request) -> Outcome {
    let endpoint = &clusters::find(world, request)?.wire[side(request)];
    reply(json!({"Status": endpoint["Status"].or("NotFound"), "ErrorMsg": ""}))
}

pub fn describe(world: &mut World, request: &Request) -> Outcome {
    let cluster = clusters::find(world, request)?;
    let (public, private) = (created(cluster, PUBLIC), created(cluster, PRIVATE));
    let authority = BASE64_STANDARD.decode(world.access(cluster).certificate_authority).unwrap_or_default();
    reply(json!({
        "CertificationAuthority": String::from_utf8_lossy(&authority),
        "ClusterDomain": domain(cluster),
        "ClusterExternalEndpoint": public["Address"].text(),
        "ClusterExternalDomain": public["Domain"].text(),
        "ClusterExternalACL": public["SecurityPolicies"],
        "SecurityGroup": public["SecurityGroup"].text(),
        "ClusterIntranetEndpoint": private["Address"].text(),
        "ClusterIntranetDomain": private["Domain"].text(),
        "ClusterIntranetSubnetId": private["SubnetId"].text(),
    }))
}

/// With the endpoint closed this still succeeds, and names a server that nobody can reach.
pub fn kubeconfig(world: &mut World, request: &Request) -> Outcome {
    let cluster = clusters::find(world, request)?;
    let mut access = world.access(cluster);
    if created(cluster, side(request)).is_null() {
        // Nothing listens on port 0, and a client that tries stays on this machine.
        access.server = "https://127.0.0.1:0".to_owned();
    }
    reply(json!({"Kubeconfig": access::yaml(&access.kubeconfig(&cluster.id, access.certificate_user()))}))
}

/// Every key of the sandbox is the root account's, which has all rights and a lasting certificate already.
pub fn grant(world: &mut World, request: &Request) -> Outcome {
    clusters::running(world, request)?;
    done()
}

fn domain(cluster: &Cluster) -> String {
    format!("{}.ccs.tencent-cloud.com", cluster.id)
}
