//! Add-ons. They have no id in this cloud, so `/state` gives each `<cluster id>.<name>`.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::api::{self, done, error, invalid, one_of, reply, require};
use super::{clusters, nodes};
use crate::sandbox::http::{Error, Fields, Outcome, Request};
use crate::sandbox::objects::{Addon, Cluster};
use crate::sandbox::world::World;

const SUCCEEDED: &str = "Succeeded";
/// It comes with every cluster.
const PREINSTALLED: &str = "cbs";
/// The catalog names only the latest version. Any earlier one can be installed too.
const CHARTS: [(&str, &str); 10] = [
    (PREINSTALLED, "1.1.7"),
    ("cfs", "1.1.4"),
    ("cluster-autoscaler", "2.0.15"),
    ("cos", "1.0.10"),
    ("dnsautoscaler", "1.0.2"),
    ("ingressnginx", "1.5.1"),
    ("nodeproblemdetectorplus", "1.0.7"),
    ("nvidia-gpu", "1.0.5"),
    ("oomguard", "1.0.4"),
    ("tcr", "1.0.3"),
];

pub fn not_found() -> Error {
    error("ResourceNotFound", "The add-on was not found.")
}

pub fn charts(_: &mut World, _: &Request) -> Outcome {
    let label = json!({"arch": "amd64", "clusterType": "tke"}).to_string();
    let charts = CHARTS.map(|(name, latest)| json!({"Name": name, "LatestVersion": latest, "Label": label}));
    reply(json!({"AppCharts": charts}))
}

/// The add-ons of a new cluster.
pub fn initial(cluster: &Cluster, body: &Value) -> Result<Vec<Addon>, Error> {
    let disabled = body["DisableAddons"].strings();
    let asked = body["ExtensionAddons"].items().iter().map(|addon| addon["AddonName"].text().to_lowercase());
    let names = asked.chain([PREINSTALLED.to_owned()]).filter(|name| !disabled.contains(name));
    names.map(|name| Ok(Addon { state: SUCCEEDED, ..new(cluster, &name, &Value::Null)? })).collect()
}

fn new(cluster: &Cluster, name: &str, body: &Value) -> Result<Addon, Error> {
    Ok(Addon {
        id: format!("{}.{name}", cluster.id),
        name: name.to_owned(),
        version: offered_version(name, &body["AddonVersion"])?,
        state: "Installing",
        values: with_own_keys(cluster, raw_values(body)?),
        ..Addon::default()
    })
}

fn offered_version(name: &str, wanted: &Value) -> Result<String, Error> {
    let chart = CHARTS.iter().find(|(chart, _)| *chart == name);
    let (_, latest) = chart.ok_or_else(|| invalid(format!("No add-on is named {name}.")))?;
    let version = wanted.as_str().unwrap_or(latest);
    let numbers =
        |version: &str| version.split('.').map(|part| part.parse().ok()).collect::<Option<Vec<u32>>>();
    let exists =
        numbers(version).is_some_and(|parts| parts.len() == 3) && numbers(version) <= numbers(latest);
    require(exists, &format!("The add-on {name} has no version {version}."))?;
    Ok(version.to_owned())
}

fn raw_values(body: &Value) -> Result<Value, Error> {
    if body["RawValues"].is_null() {
        return Ok(json!({}));
    }
    let values = serde_json::from_str(&api::decode(body, "RawValues")?).ok();
    values.filter(Value::is_object).ok_or_else(|| invalid("RawValues must be a JSON object in base64."))
}

fn with_own_keys(cluster: &Cluster, mut values: Value) -> Value {
    if values != json!({}) {
        let about = json!({"id": cluster.id, "kubeversion": cluster.version, "type": "tke"});
        merge(
            &mut values,
            json!({"global": {"cluster": about, "image": {"host": "ccr.ccs.tencentyun.com"}}}),
        );
    }
    values
}

/// Unlike a merge patch, this never removes a key.
fn merge(values: &mut Value, changes: Value) {
    match changes {
        Value::Object(members) if values.is_object() => {
            members.into_iter().for_each(|(name, change)| merge(&mut values[name], change));
        }
        other => *values = other,
    }
}

/// An add-on's pods need somewhere to run, so it succeeds only once the cluster has a running worker.
fn wake(cluster: &mut Cluster) {
    if nodes::has_running_worker(cluster) {
        for addon in cluster.addons.values_mut().filter(|addon| waits_for_worker(addon)) {
            (addon.state, addon.wire) = (SUCCEEDED, Value::Null);
        }
    }
}

fn waits_for_worker(addon: &Addon) -> bool {
    addon.wire["waits_for_worker"].is_true()
}

/// Stores an add-on that is being installed or upgraded.
fn roll_out(world: &mut World, request: &Request, addon: Addon) -> Outcome {
    if request.json["DryRun"].is_true() {
        return done();
    }
    let id = addon.id.clone();
    world.add_addon(request.json["ClusterId"].text(), addon);
    world.later(move |world| {
        world.addon_mut(&id)?.wire = json!({"waits_for_worker": true});
        world.cluster_of_mut(&id).map(wake)
    });
    done()
}

fn named<'c>(cluster: &'c Cluster, request: &Request) -> Result<&'c Addon, Error> {
    cluster.addon_named(request.json["AddonName"].text()).ok_or_else(not_found)
}

fn at_rest<'c>(cluster: &'c Cluster, request: &Request) -> Result<&'c Addon, Error> {
    let addon = named(cluster, request)?;
    if addon.state == SUCCEEDED || waits_for_worker(addon) {
        return Ok(addon);
    }
    Err(error("ResourceUnavailable", format!("The add-on is {}.", addon.state)))
}

pub fn install(world: &mut World, request: &Request) -> Outcome {
    let cluster = clusters::running(world, request)?;
    if named(cluster, request).is_ok() {
        return Err(error("FailedOperation.ResourceExistAlready", "The add-on is installed already."));
    }
    let addon = new(cluster, request.json["AddonName"].text(), &request.json)?;
    roll_out(world, request, addon)
}

/// Values are merged, unless the strategy is `replace`.
pub fn update(world: &mut World, request: &Request) -> Outcome {
    let (cluster, body) = (clusters::running(world, request)?, &request.json);
    let mut addon = Addon { state: "Upgrading", wire: Value::Null, ..at_rest(cluster, request)?.clone() };
    require(
        !body["AddonVersion"].is_null() || !body["RawValues"].is_null(),
        "Send AddonVersion or RawValues.",
    )?;
    one_of(body, "UpdateStrategy", &["merge", "replace"])?;
    if !body["AddonVersion"].is_null() {
        addon.version = offered_version(&addon.name, &body["AddonVersion"])?;
    }
    if body["UpdateStrategy"] == "replace" {
        addon.values = json!({});
    }
    merge(&mut addon.values, raw_values(body)?);
    addon.values = with_own_keys(cluster, addon.values);
    roll_out(world, request, addon)
}

pub fn delete(world: &mut World, request: &Request) -> Outcome {
    let id = at_rest(clusters::running(world, request)?, request)?.id.clone();
    let addon = world.addon_mut(&id).ok_or_else(not_found)?;
    (addon.state, addon.wire) = ("Terminating", Value::Null);
    world.later(move |world| world.remove(&id));
    done()
}

pub fn list(world: &mut World, request: &Request) -> Outcome {
    if let Some(cluster) = world.clusters.get_mut(request.json["ClusterId"].text()) {
        wake(cluster);
    }
    let cluster = clusters::find(world, request)?;
    let addons = match request.json["AddonName"].text() {
        "" => cluster.addons.values().collect(),
        _ => vec![named(cluster, request)?],
    };
    let show = |addon: &Addon| {
        json!({
            "AddonName": addon.name, "AddonVersion": addon.version, "Phase": addon.state,
            "RawValues": BASE64_STANDARD.encode(addon.values.to_string()),
            "Reason": if waits_for_worker(addon) { "The cluster has no running node." } else { "" },
            "CreateTime": format!("{:.0}", addon.created),
        })
    };
    reply(json!({"Addons": world.list(addons).items.into_iter().map(show).collect::<Value>()}))
}

/// Here the values are plain JSON text.
pub fn values(world: &mut World, request: &Request) -> Outcome {
    let addon = named(clusters::find(world, request)?, request)?;
    reply(json!({"Values": addon.values.to_string(), "DefaultValues": "{}"}))
}
