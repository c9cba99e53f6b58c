//! A cluster's add-ons. Their values read back with the template's defaults filled in.

use serde_json::{Value, json};

use super::catalog::{self, TEMPLATES, Template};
use super::errors::{self, ensure, invalid};
use super::{Operator, input, list_of, object};
use crate::sandbox::emulator::Kind;
use crate::sandbox::http::{Error, Fields, Outcome, Reply, Request};
use crate::sandbox::ids;
use crate::sandbox::objects::{Addon, Cluster};
use crate::sandbox::world::World;

fn build(template: &Template, version: &str, given: &Value) -> Addon {
    let mut values = template.defaults(version);
    json_patch::merge(&mut values, given);
    let (name, version) = (template.name.to_owned(), version.to_owned());
    Addon { id: ids::uuid(), name, version, state: "running", values, ..Addon::default() }
}

pub fn add_required(world: &mut World, cluster_id: &str) {
    for template in TEMPLATES.iter().filter(|template| template.required) {
        world.add_addon(cluster_id, build(template, template.newer, &json!({})));
    }
}

/// A cluster's upgrade also upgrades the add-ons that would not run on its new version.
pub fn follow_upgrade(cluster: &mut Cluster) {
    let kubernetes = catalog::version_of(&cluster.version);
    for addon in cluster.addons.values_mut() {
        if let Some(template) = catalog::template(&addon.name)
            && !template.supports(&addon.version, kubernetes)
        {
            addon.version = template.newer.to_owned();
        }
    }
}

fn view(cluster_id: &str, addon: &Addon) -> Value {
    let template = catalog::template(&addon.name);
    let time = format!("{:.0}", addon.created);
    let head =
        json!({"uid": addon.id, "name": addon.name, "creationTimestamp": time, "updateTimestamp": time});
    let spec = json!({
        "clusterID": cluster_id, "addonTemplateName": addon.name, "addonTemplateType": "helm",
        "version": addon.version, "values": addon.values,
        "description": template.map(|template| template.description),
    });
    let newer = template.map(|template| template.newer).filter(|newer| *newer != addon.version);
    let status = json!({
        "status": addon.state, "Reason": "", "message": "",
        "targetVersions": newer.map(|version| [version]),
        "currentVersion": template.map(|template| template.version_view(&addon.version)),
    });
    object("Addon", head, spec, status)
}

/// A call that came by a cluster's own host can be about no other cluster.
fn cluster<'w>(world: &'w World, request: &Request, id: &str) -> Result<&'w Cluster, Error> {
    ensure(!id.is_empty(), "The cluster's id is missing.")?;
    ensure(["", id].contains(&request.header(input::CLUSTER_HOST)), "The host is another cluster's.")?;
    input::cluster_by_id(world, request, id)
}

fn find<'w>(world: &'w World, request: &Request) -> Result<(&'w Cluster, &'w Addon), Error> {
    let id = request.param("addon");
    let needs_query = Operator::of(world).is_otc() && request.method != "PUT";
    ensure(!needs_query || request.query("cluster_id").is_some(), "The parameter cluster_id is missing.")?;
    let gone = || errors::not_found(Kind::Addon);
    let cluster = cluster(world, request, &world.cluster_of(id).ok_or_else(gone)?.id)?;
    Ok((cluster, cluster.addons.get(id).ok_or_else(gone)?))
}

pub fn list(world: &mut World, request: &Request) -> Outcome {
    let cluster = cluster(world, request, &request.query("cluster_id").unwrap_or_default())?;
    list_of(world, cluster.addons.values().map(|addon| view(&cluster.id, addon)))
}

pub fn show(world: &mut World, request: &Request) -> Outcome {
    let (cluster, addon) = find(world, request)?;
    Ok(Reply::ok(view(&cluster.id, addon)))
}

/// The add-on that a body asks for. `purpose` is `install` or `upgrade`, and an annotation must say so.
fn read<'w>(world: &'w World, request: &Request, purpose: &str) -> Result<(&'w Cluster, Addon), Error> {
    let body = input::document(request, "InstanceRequest", "Addon")?;
    let (spec, annotation) = (&body["spec"], format!("addon.{purpose}/type"));
    let is_declared = body["metadata"]["annotations"][&annotation] == purpose;
    ensure(is_declared, &format!("The annotation {annotation} must be {purpose}."))?;
    ensure(spec["values"].is_object(), "values must be an object.")?;
    let cluster = input::usable(cluster(world, request, spec["clusterID"].text())?)?;

    let name = spec["addonTemplateName"].text();
    let template =
        catalog::template(name).ok_or_else(|| invalid(format!("There is no add-on template {name}.")))?;
    let is_otc = Operator::of(world).is_otc();
    let default = if purpose == "install" && !is_otc { template.newer } else { "" };
    let version = spec["version"].as_str().unwrap_or(default);
    let is_supported = template.supports(version, catalog::version_of(&cluster.version));
    ensure(is_supported, &format!("{name} has no version `{version}` for this cluster."))?;
    let has_registry = ["swr_addr", "swr_user"].iter().all(|key| spec["values"]["basic"][key].is_string());
    ensure(has_registry || !is_otc, "values.basic must have the template's swr_addr and swr_user.")?;
    Ok((cluster, build(template, version, &spec["values"])))
}

/// Stores an add-on in a passing state. It runs after the delay.
fn roll_out(world: &mut World, cluster_id: &str, addon: Addon, status: u16) -> Outcome {
    let (id, meanwhile) = (addon.id.clone(), addon.state);
    let reply = view(cluster_id, &Addon { created: jiff::Timestamp::now(), ..addon.clone() });
    world.add_addon(cluster_id, addon);
    world.later(move |world| {
        world.addon_mut(&id).filter(|addon| addon.state == meanwhile)?.state = "running";
        Some(())
    });
    Ok(Reply::json(status, reply))
}

pub fn install(world: &mut World, request: &Request) -> Outcome {
    let (cluster, addon) = read(world, request, "install")?;
    if cluster.addon_named(&addon.name).is_some() {
        return Err(Error::new(409, "CCE.03409001", "The add-on is installed already."));
    }
    roll_out(world, &cluster.id.clone(), Addon { state: "installing", ..addon }, 201)
}

fn running<'w>(world: &'w World, request: &Request) -> Result<&'w Addon, Error> {
    let (cluster, addon) = find(world, request)?;
    input::usable(cluster)?;
    if addon.state == "running" { Ok(addon) } else { Err(errors::locked(addon.state)) }
}

/// A full replacement: the values that are omitted return to the template's defaults.
pub fn update(world: &mut World, request: &Request) -> Outcome {
    let old = running(world, request)?;
    let (cluster, addon) = read(world, request, "upgrade")?;
    ensure(
        cluster.addons.contains_key(&old.id) && addon.name == old.name,
        "The cluster and template are fixed.",
    )?;
    let is_downgrade = addon.version != old.version
        && catalog::template(&old.name).is_some_and(|template| template.newer == old.version);
    ensure(!is_downgrade, "An add-on cannot be downgraded.")?;
    let addon = Addon { id: old.id.clone(), state: "upgrading", ..addon };
    roll_out(world, &cluster.id.clone(), addon, 200)
}

/// The reply is not JSON.
pub fn delete(world: &mut World, request: &Request) -> Outcome {
    let id = running(world, request)?.id.clone();
    if let Some(addon) = world.addon_mut(&id) {
        addon.state = "deleting";
    }
    world.later(move |world| world.remove(&id));
    Ok(Reply::text("text/plain", "success".to_owned()))
}
