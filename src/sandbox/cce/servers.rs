//! A node's server as the server service (ECS) and the key pair service (KPS) see it.

use serde_json::{Value, json};

use super::errors::ensure;
use super::{Operator, addresses, input};
use crate::sandbox::http::{Error, Fields, Outcome, Reply, Request};
use crate::sandbox::ids;
use crate::sandbox::objects::{Node, to_pairs};
use crate::sandbox::rules;
use crate::sandbox::world::World;

pub fn find<'w>(world: &'w mut World, id: &str) -> Result<&'w mut Node, Error> {
    world.server_mut(id).ok_or_else(|| Error::new(404, "Ecs.0114", "The server does not exist."))
}

pub fn show(world: &mut World, request: &Request) -> Outcome {
    let node = find(world, request.param("server"))?;
    let spec = &node.wire["spec"];
    let server = json!({
        "id": node.server_id, "name": node.wire["name"], "status": "ACTIVE",
        "key_name": spec["login"]["sshKey"],
        "flavor": {"id": spec["flavor"]}, "OS-EXT-AZ:availability_zone": spec["az"],
    });
    Ok(Reply::ok(json!({"server": server})))
}

pub fn interfaces(world: &mut World, request: &Request) -> Outcome {
    let node = find(world, request.param("server"))?;
    let port =
        json!({"port_id": addresses::twin(&node.server_id), "fixed_ips": [{"ip_address": node.private_ip}]});
    Ok(Reply::ok(json!({"interfaceAttachments": [port]})))
}

pub fn tags(world: &mut World, request: &Request) -> Outcome {
    let id = request.param("server");
    let cluster_id = world.cluster_of(id).map(|cluster| cluster.id.clone()).unwrap_or_default();
    let node = find(world, id)?;
    let mut tags = node.tags.clone();
    tags.insert("CCE-Cluster-ID".to_owned(), cluster_id);
    tags.insert("CCE-Dynamic-Provisioning-Node".to_owned(), node.id.clone());
    Ok(Reply::ok(json!({"tags": to_pairs(&tags, "key", "value")})))
}

pub fn change_tags(world: &mut World, request: &Request) -> Outcome {
    let body = input::body(request, "BatchCreateServerTagsRequestBody")?;
    let named = input::tags(Operator::of(world), &body["tags"])?;
    let node = find(world, request.param("server"))?;
    let mut tags = node.tags.clone();
    match body["action"].text() {
        "create" => tags.extend(named),
        "delete" => tags.retain(|key, _| !named.contains_key(key)),
        _ => return Err(Error::new(400, "Ecs.0005", "The action must be create or delete.")),
    }
    ensure(tags.len() <= 8, "A server has at most 10 tags, and two are CCE's.")?;
    node.tags = tags;
    Ok(Reply::empty(204))
}

/// Unlike CCE, ECS takes the password itself.
pub fn reset_password(world: &mut World, request: &Request) -> Outcome {
    let body = input::body(request, "ResetServerPasswordRequestBody")?;
    find(world, request.param("server"))?;
    if !rules::is_strong_password(body["reset-password"]["new_password"].text(), 8..=26) {
        return Err(Error::new(400, "Ecs.0005", "The password must be 8 to 26 characters of three classes."));
    }
    Ok(Reply::empty(204))
}

pub fn associate_key(world: &mut World, request: &Request) -> Outcome {
    let body = input::body(request, "AssociateKeypairRequestBody")?;
    swap_key(world, &body["server"], body["keypair_name"].clone(), "REPLACE")
}

pub fn disassociate_key(world: &mut World, request: &Request) -> Outcome {
    swap_key(world, &input::body(request, "DisassociateKeypairRequestBody")?["server"], Value::Null, "UNBIND")
}

/// The service logs in to a running server, so it needs the password or private key that works now.
fn swap_key(world: &mut World, server: &Value, key_pair: Value, verb: &'static str) -> Outcome {
    let server_id = server["id"].text().to_owned();
    find(world, &server_id)?;
    let auth = &server["auth"];
    if !["keypair", "password"].contains(&auth["type"].text()) || auth["key"].text().is_empty() {
        return Err(Error::new(400, "KPS.0002", "A running server needs auth.type and auth.key."));
    }
    let id = ids::uuid();
    let task = json!({"task_id": id, "server_id": server_id, "task_status": format!("RUNNING_{verb}")});
    let key = format!("key task/{id}");
    world.records.insert(key.clone(), task);
    world.later(move |world| {
        world.server_mut(&server_id)?.wire["spec"]["login"]["sshKey"] = key_pair;
        world.records.get_mut(&key)?["task_status"] = json!(format!("SUCCESS_{verb}"));
        Some(())
    });
    Ok(Reply::json(202, json!({"task_id": id})))
}

pub fn key_task(world: &mut World, request: &Request) -> Outcome {
    let task = world.records.get(&format!("key task/{}", request.param("task")));
    task.cloned().map(Reply::ok).ok_or_else(|| Error::new(404, "KPS.0004", "The task does not exist."))
}
