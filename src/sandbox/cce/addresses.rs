//! Public addresses (EIP). Any well-formed id names one, until it is released.
//!
//! A node's `address_id` is the truth about a binding. The address's record only hints at the server.

use std::net::Ipv4Addr;

use serde_json::{Value, json};

use super::{input, servers};
use crate::sandbox::http::{Error, Fields, Outcome, Reply, Request};
use crate::sandbox::ids;
use crate::sandbox::keys::sha256_hex;
use crate::sandbox::rules::Rule;
use crate::sandbox::world::World;

const SIZE: &[(&str, Rule)] = &[("bandwidth.size", Rule::Between(1, 2000))];

/// An id's address, in the range that is reserved for benchmarks.
pub fn address_of(id: &str) -> String {
    let offset = u32::from_str_radix(&sha256_hex(id)[..4], 16).unwrap_or_default();
    Ipv4Addr::from_bits(Ipv4Addr::new(198, 18, 0, 0).to_bits() + offset).to_string()
}

/// A server's port and an address's bandwidth have ids of their own. This leads from each to the other.
pub fn twin(id: &str) -> String {
    id.split('-').map(|group| group.chars().rev().collect::<String>()).collect::<Vec<_>>().join("-")
}

pub fn find<'w>(world: &'w mut World, id: &str) -> Result<&'w mut Value, Error> {
    let gone = || Error::new(404, "VPC.0504", "The public IP address does not exist.");
    if !input::is_uuid(id) {
        return Err(gone());
    }
    let record = world.records.entry(format!("address/{id}")).or_insert_with(|| {
        json!({
            "id": id, "public_ip_address": address_of(id), "type": "5_bgp", "ip_version": 4,
            "bandwidth_id": twin(id), "bandwidth_size": 1, "bandwidth_share_type": "PER",
        })
    });
    if record.is_null() { Err(gone()) } else { Ok(record) }
}

/// The id of the server that an address is bound to.
fn holder(world: &mut World, id: &str) -> Option<String> {
    let server_id = find(world, id).ok()?["server_id"].as_str()?.to_owned();
    (world.server_mut(&server_id)?.wire["address_id"] == id).then_some(server_id)
}

fn view(world: &mut World, id: &str) -> Result<Value, Error> {
    let mut view = find(world, id)?.without(&["server_id", "subscription"]);
    let port = holder(world, id).map(|server_id| twin(&server_id));
    view.extend_with(&json!({"status": if port.is_some() { "ACTIVE" } else { "DOWN" }, "port_id": port}));
    Ok(view)
}

fn attach(world: &mut World, id: &str, server_id: &str) -> Result<(), Error> {
    let is_taken = holder(world, id).is_some();
    find(world, id)?;
    let node = servers::find(world, server_id)?;
    if is_taken || node.wire["address_id"].is_string() {
        return Err(Error::new(409, "VPC.0510", "The address or the port is bound already."));
    }
    node.wire["address_id"] = json!(id);
    find(world, id)?["server_id"] = json!(server_id);
    Ok(())
}

/// Gives a new node the address that its spec asks for, once. A prepaid node's is prepaid too.
pub fn equip(world: &mut World, node_id: &str) -> Option<()> {
    let node = world.node_mut(node_id)?;
    let (wish, server_id) = (node.wire["spec"].take_out("publicIP"), node.server_id.clone());
    let subscription = wish["eip"].is_object().then(|| node.wire["subscription"].clone());
    // A pool's template has the new address's fields one level further up.
    let new = wish["eip"].or(wish.clone());
    let id =
        wish["ids"][0].as_str().map(str::to_owned).or_else(|| new["iptype"].is_string().then(ids::uuid))?;
    find(world, &id)
        .ok()?
        .extend_with(&json!({"type": new["iptype"], "bandwidth_size": new["bandwidth"]["size"], "subscription": subscription}));
    attach(world, &id, &server_id).ok()
}

pub fn show(world: &mut World, request: &Request) -> Outcome {
    Ok(Reply::ok(json!({"publicip": view(world, request.param("address"))?})))
}

pub fn list(world: &mut World, request: &Request) -> Outcome {
    let mut ids: Vec<_> =
        world.records.keys().filter_map(|key| key.strip_prefix("address/")).map(str::to_owned).collect();
    ids.extend(request.query("id").filter(|id| !ids.contains(id)));
    ids.sort();
    let mut views: Vec<_> = ids.iter().filter_map(|id| view(world, id).ok()).collect();
    for name in ["id", "port_id", "public_ip_address"] {
        if let Some(wanted) = request.query(name) {
            views.retain(|view| view[name] == wanted);
        }
    }
    Ok(Reply::ok(json!({"publicips": world.list(views).items})))
}

pub fn create(world: &mut World, request: &Request) -> Outcome {
    let body = input::body(request, "CreatePublicipRequestBody")?;
    input::obey(body, SIZE)?;
    let (id, wish) = (ids::uuid(), &body["publicip"]);
    let settings =
        json!({"type": wish["type"], "alias": wish["alias"], "bandwidth_size": body["bandwidth"]["size"]});
    find(world, &id)?.extend_with(&settings);
    if let Some(port) = wish["port_id"].as_str() {
        attach(world, &id, &twin(port))?;
    }
    Ok(Reply::ok(json!({"publicip": view(world, &id)?})))
}

/// Without a port, this unbinds.
pub fn bind(world: &mut World, request: &Request) -> Outcome {
    let id = request.param("address");
    let port = input::body(request, "UpdatePublicipsRequestBody")?["publicip"]["port_id"].text();
    if !port.is_empty() {
        attach(world, id, &twin(port))?;
    } else if let Some(server_id) = holder(world, id) {
        servers::find(world, &server_id)?.wire.take_out("address_id");
    }
    show(world, request)
}

pub fn delete(world: &mut World, request: &Request) -> Outcome {
    let id = request.param("address");
    if holder(world, id).is_some() {
        return Err(Error::new(409, "VPC.0517", "The address must be unbound before it is released."));
    }
    find(world, id)?.take();
    Ok(Reply::empty(204))
}

pub fn resize(world: &mut World, request: &Request) -> Outcome {
    let body = input::body(request, "UpdateBandwidthRequestBody")?;
    input::obey(body, SIZE)?;
    let id = request.param("bandwidth");
    let address = find(world, &twin(id))?;
    address.extend_with(&json!({"bandwidth_size": body["bandwidth"]["size"]}));
    Ok(Reply::ok(json!({"bandwidth": {"id": id, "size": address["bandwidth_size"], "share_type": "PER"}})))
}
