//! A cluster's add-ons. Their `config` is JSON inside a string, and reads back with more keys than were sent.

use serde_json::{Map, Value, json};

use super::catalog::{self, TEMPLATES, Template};
use super::errors::{self, ensure, invalid};
use super::tasks::{Started, Task};
use super::{clusters, input};
use crate::sandbox::emulator::Kind;
use crate::sandbox::http::{Error, Fields, Outcome, Reply, Request};
use crate::sandbox::objects::{Addon, Cluster};
use crate::sandbox::world::World;

/// The add-on that an entry with `version` and `config` asks for.
pub fn build(cluster: &Cluster, template: &Template, entry: &Value) -> Result<Addon, Error> {
    let version = entry["version"].or(template.newest()).text().to_owned();
    template.check_version(&version)?;
    Ok(Addon {
        id: format!("{}.{}", cluster.id, template.name),
        name: template.name.to_owned(),
        version,
        state: "active",
        values: values(&entry["config"])?,
        ..Addon::default()
    })
}

fn values(config: &Value) -> Result<Value, Error> {
    let mut values = json!({"CpuRequest": "100m", "MemoryLimit": "2Gi"});
    if !config.text().is_empty() {
        let given: Map<_, _> = serde_json::from_str(config.text())
            .map_err(|_| invalid("An add-on's config must be a JSON object."))?;
        values.extend_with(&given.into());
    }
    Ok(values)
}

/// What a new cluster starts with: the add-ons that its request names, and the defaults that it does not.
pub fn initial(cluster: &Cluster, body: &Value) -> Result<Vec<Addon>, Error> {
    let named = body["addons"].items();
    let mut addons = Vec::new();
    for entry in named.iter().filter(|entry| !entry["disabled"].is_true()) {
        let name = entry["name"].text();
        let template = catalog::template(name).map_err(|_| invalid(format!("There is no add-on {name}.")))?;
        addons.push(build(cluster, template, entry)?);
    }
    let is_unnamed = |template: &&Template| named.iter().all(|entry| entry["name"] != template.name);
    if !clusters::is_serverless(cluster) {
        for template in TEMPLATES.iter().filter(|template| template.by_default).filter(is_unnamed) {
            addons.push(build(cluster, template, &Value::Null)?);
        }
    }
    Ok(addons)
}

fn find<'c>(cluster: &'c Cluster, name: &str) -> Result<&'c Addon, Error> {
    cluster.addon_named(name).ok_or_else(|| errors::not_found(Kind::Addon))
}

fn brief(addon: &Addon) -> Value {
    json!({"name": addon.name, "version": addon.version, "state": addon.state})
}

pub fn list(world: &mut World, request: &Request) -> Outcome {
    let addons = input::cluster(world, request)?.addons.values().map(brief);
    Ok(Reply::ok(json!({"addons": world.list(addons).items})))
}

pub fn show(world: &mut World, request: &Request) -> Outcome {
    let addon = find(input::cluster(world, request)?, request.param("addon"))?;
    let mut view = brief(addon);
    view["config"] = json!(addon.values.to_string());
    Ok(Reply::ok(view))
}

pub fn progress(world: &mut World, request: &Request) -> Outcome {
    let cluster = input::cluster(world, request)?;
    let mut reply = json!({});
    for name in input::list(request, "componentIds", "[string]")?.strings() {
        let addon = find(cluster, &name)?;
        reply[&name] = json!({
            "addon_info": {"component_name": name, "version": addon.version},
            "can_upgrade": addon.version != catalog::template(&name)?.newest(),
            "tasks": {"status": if addon.state == "active" { "Success" } else { "Running" }, "message": ""},
        });
    }
    Ok(Reply::ok(reply))
}

/// Holds add-ons in `state` until the task ends, and then makes them what is given.
pub fn roll_out(
    world: &mut World,
    task: Task,
    cluster_id: &str,
    state: &'static str,
    addons: Vec<Addon>,
) -> Started {
    for addon in &addons {
        match world.addon_mut(&addon.id) {
            Some(installed) => installed.state = state,
            None => world.add_addon(cluster_id, Addon { state, ..addon.clone() }),
        }
    }
    task.start(world, move |world| {
        for addon in addons {
            if state == "deleting" {
                world.remove(&addon.id);
            } else {
                let installed = world.addon_mut(&addon.id)?;
                (installed.state, installed.version, installed.values) =
                    ("active", addon.version, addon.values);
            }
        }
        Some(())
    })
}

/// Carries out a call that lists several add-ons. It succeeds unless every one of them fails.
fn each(
    world: &mut World,
    request: &Request,
    [shape, name_field, task_type, state]: [&'static str; 4],
    prepare: fn(&Cluster, &Template, &Value) -> Result<Addon, Error>,
) -> Outcome {
    let entries = input::body(request, shape)?.items();
    let cluster = input::idle_cluster(world, request)?;
    let mut refusal = invalid("The request names no add-on.");
    let (mut addons, mut results) = (Vec::new(), Vec::new());
    for entry in entries {
        let name = entry[name_field].text();
        let prepared = catalog::template(name).and_then(|template| prepare(cluster, template, entry));
        results.push((name.to_owned(), prepared.is_ok()));
        match prepared {
            Ok(addon) => addons.push(addon),
            Err(error) => refusal = error,
        }
    }
    if addons.is_empty() {
        return Err(refusal);
    }
    let task = Task::new(task_type, &cluster.id, "updating").with_results(&results);
    roll_out(world, task, request.param("cluster"), state, addons).reply(request)
}

/// ACK has no state for an add-on that is being installed, and lists none whose install has failed.
pub fn install(world: &mut World, request: &Request) -> Outcome {
    let is_broken =
        |entry: &Value| values(&entry["config"]).is_ok_and(|values| !values["MemoryLimit"].is_string());
    if input::body(request, "[InstallAddon]")?.items().iter().any(is_broken) {
        let task = Task::new("cluster_addon_install", &input::idle_cluster(world, request)?.id, "updating");
        let failure = invalid("MemoryLimit must be a quantity such as 1Gi.");
        return task.failing_with(Some(failure)).start(world, |_| Some(())).reply(request);
    }
    each(
        world,
        request,
        ["[InstallAddon]", "name", "cluster_addon_install", "updating"],
        |cluster, template, entry| {
            ensure(
                cluster.addon_named(template.name).is_none(),
                &format!("{} is installed already.", template.name),
            )?;
            build(cluster, template, entry)
        },
    )
}

pub fn upgrade(world: &mut World, request: &Request) -> Outcome {
    let call = ["[UpgradeAddon]", "component_name", "cluster_addon_upgrade", "upgrading"];
    each(world, request, call, |cluster, template, entry| {
        let mut addon = find(cluster, template.name)?.clone();
        let version = entry["next_version"].text();
        let is_newer = template.newer_than(&addon.version).contains(&version);
        ensure(is_newer, &format!("{} cannot move from {} to {version}.", addon.name, addon.version))?;
        addon.version = version.to_owned();
        if !entry["config"].is_null() {
            addon.values = values(&entry["config"])?;
        }
        Ok(addon)
    })
}

pub fn uninstall(world: &mut World, request: &Request) -> Outcome {
    each(
        world,
        request,
        ["[UninstallAddon]", "name", "cluster_addon_uninstall", "deleting"],
        |cluster, template, _| {
            let addon = find(cluster, template.name)?;
            ensure(template.removable, &format!("{} does not support Uninstall.", template.name))?;
            Ok(addon.clone())
        },
    )
}

/// The config is replaced whole, and the reply has no task id.
pub fn configure(world: &mut World, request: &Request) -> Outcome {
    let values = values(&input::body(request, "ModifyClusterAddon")?["config"])?;
    let cluster = input::idle_cluster(world, request)?;
    let addon = Addon { values, ..find(cluster, request.param("addon"))?.clone() };
    let task = Task::new("cluster_addon_modify", &cluster.id, "updating");
    roll_out(world, task, request.param("cluster"), "updating", vec![addon]);
    Ok(Reply::empty(200))
}
