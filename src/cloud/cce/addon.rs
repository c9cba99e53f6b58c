//! CCE add-ons. A cluster has each template once, so that is their key.

use std::sync::LazyLock;

use async_trait::async_trait;
use regex::Regex;
use serde_json::{Value, json};

use super::{Cce, document};
use crate::{
    cloud::{Call, Create, Delete, Driver, Memo, Result, Scope, Step, Update, wire},
    model::{
        errors::suggestion,
        field::{Compare, Field, Table, field, observed},
        json,
        lookup::AddonTemplate,
        object::{Object, State},
        version::Version,
    },
};

pub(super) const DELETE: &str = "DeleteAddonInstance";
const UPDATE: &str = "UpdateAddonInstance";

static TABLE: LazyLock<Vec<Field>> = LazyLock::new(|| {
    let values = |path| field(path).read("/spec/values").compare(Compare::Keys).update(UPDATE);
    vec![
        field("template").wire("/spec/addonTemplateName"),
        field("version").wire("/spec/version").update(UPDATE),
        values("values")
            .note("Under `basic`, `custom` and `flavor`. A removed key returns to the template's default."),
        values("secret_values"),
        observed("state", "/status/status"),
        observed("version", "/spec/version"),
        observed("outputs.description", "/spec/description"),
        observed("outputs.upgrades_to", "/status/targetVersions"),
    ]
});

pub struct Addons(pub Cce);

#[async_trait]
impl Driver for Addons {
    fn table(&self) -> &'static Table {
        &TABLE
    }

    async fn list(&self, scope: &Scope<'_>) -> Result<Vec<Object>> {
        let call =
            Call::get("ListAddonInstances", "/api/v3/addons", &[]).query("cluster_id", &scope.cluster().id);
        let listed = wire::items(scope.read(self.routed(scope, call)).await?, "/items")?;
        listed.into_iter().filter(|raw| raw["status"]["status"] != "deleteSuccess").map(object).collect()
    }

    async fn create(&self, scope: &Scope<'_>, task: &Create<'_>) -> Result<Step> {
        let template = task.template();
        let release = match self.release(scope, template, json::text(task.spec, "/version")).await? {
            Ok(release) => release,
            Err(reason) => return Ok(Step::unsupported(reason)),
        };
        let mut values = json!({"basic": self.0.pick(json!({}), basic_values(&release))});
        json_patch::merge(&mut values, &wire::addon_values(task.spec));
        let body = instance(scope, "install", template, &release["version"], values);
        let call = Call::post("CreateAddonInstance", "/api/v3/addons", &[]).body(body);
        Ok(Step::Send(self.routed(scope, call).id_at("/metadata/uid")))
    }

    /// CCE replaces all values, so the ones that are not ours are sent again too.
    async fn update(&self, scope: &Scope<'_>, task: &Update<'_>, _: &mut Memo) -> Result<Step> {
        let addon = task.object;
        if addon.raw["status"]["status"] == "installFailed" {
            return Ok(Step::failed(
                "CCE does not update an add-on whose install failed; delete it and add it again",
            ));
        }
        let mut values = task.addon_values();
        if task.change("version").is_some() {
            let release = match self.release(scope, &addon.name, json::text(&task.target, "/version")).await?
            {
                Ok(release) => release,
                Err(reason) => return Ok(Step::unsupported(reason)),
            };
            // The basic values name the old release's images.
            json_patch::merge(&mut values, &json!({"basic": basic_values(&release)}));
            json_patch::merge(&mut values, &wire::addon_values(task.spec));
        } else if self.has_only_defaults_left(scope, task, &values).await? {
            return Ok(Step::Done);
        }
        let body = instance(scope, "upgrade", &addon.name, &task.target["version"], values);
        Ok(Step::Send(self.routed(scope, Call::put(UPDATE, "/api/v3/addons/{}", &[&addon.id]).body(body))))
    }

    async fn delete(&self, scope: &Scope<'_>, task: &Delete<'_>, _: &mut Memo) -> Result<Step> {
        let call = Call::delete(DELETE, "/api/v3/addons/{}", &[&task.object.id])
            .query("cluster_id", &scope.cluster().id);
        Ok(Step::Send(self.routed(scope, call)))
    }
}

impl Addons {
    pub(super) async fn catalog(&self, scope: &Scope<'_>) -> Result<Vec<AddonTemplate>> {
        let entry = |template: &Value| {
            let releases = releases(template, scope.cluster());
            Some(AddonTemplate {
                template: json::text(template, "/metadata/name")?.into(),
                description: json::text(template, "/spec/description").map(Into::into),
                built_in: template["spec"]["require"] == true,
                default_values: Some(default_values(releases.last()?)),
                versions: releases.iter().filter_map(|release| Some(version(release)?.into())).collect(),
            })
        };
        Ok(self.templates(scope).await?.iter().filter_map(entry).collect())
    }

    /// OTC serves add-ons only on the cluster's own host.
    fn routed(&self, scope: &Scope<'_>, call: Call) -> Call {
        if self.0 == Cce::Otc { call.on_cluster(&scope.cluster().id) } else { call }
    }

    async fn templates(&self, scope: &Scope<'_>) -> Result<Vec<Value>> {
        let call = self.routed(scope, Call::get("ListAddonTemplates", "/api/v3/addontemplates", &[]));
        wire::items(scope.read_catalog(call).await?, "/items")
    }

    /// The `wanted` release of a template or else its newest stable one, or why the cluster can have none.
    async fn release(
        &self,
        scope: &Scope<'_>,
        name: &str,
        wanted: Option<&str>,
    ) -> Result<Result<Value, String>> {
        let templates = self.templates(scope).await?;
        let Some(template) = templates.iter().find(|template| template["metadata"]["name"] == name) else {
            let known = templates.iter().filter_map(|template| json::text(template, "/metadata/name"));
            return Ok(Err(format!("CCE has no add-on {name}; {}", suggestion(name, known))));
        };
        let releases = releases(template, scope.cluster());
        let found = match wanted {
            Some(_) => releases.iter().find(|release| version(release) == wanted),
            None => releases.iter().max_by_key(|release| release["stable"] == true),
        };
        Ok(found.copied().cloned().ok_or_else(|| {
            let offers: Vec<&str> = releases.iter().filter_map(|release| version(release)).collect();
            format!("no such version of {name} fits this cluster; those that do: [{}]", offers.join(", "))
        }))
    }

    /// Whether sending `values` would change nothing, as each key that they drop is back at its default.
    async fn has_only_defaults_left(
        &self,
        scope: &Scope<'_>,
        task: &Update<'_>,
        values: &Value,
    ) -> Result<bool> {
        let release = self.release(scope, &task.object.name, task.object.text("version")).await?;
        let mut outcome = release.map_or(json!({}), |release| default_values(&release));
        json_patch::merge(&mut outcome, values);
        let at = |values: &Value, keys: &[String]| keys.iter().fold(values, |value, key| &value[key]).clone();
        let present = &task.object.spec["values"];
        let mut keys = json::leaves(present).into_iter().chain(json::leaves(values)).map(|(keys, _)| keys);
        Ok(keys.all(|keys| at(&outcome, &keys) == at(present, &keys)))
    }
}

fn instance(scope: &Scope<'_>, action: &str, template: &str, version: &Value, values: Value) -> Value {
    let mut body = json!({
        "metadata": {"annotations": {format!("addon.{action}/type"): action}},
        "spec": {"clusterID": scope.cluster().id, "addonTemplateName": template, "version": version},
    });
    body["spec"]["values"] = values;
    document("Addon", body)
}

/// The releases of a template that fit a cluster, oldest first.
fn releases<'t>(template: &'t Value, cluster: &Object) -> Vec<&'t Value> {
    // The patterns expect a patch level, which a cluster's version may lack.
    let running = json::text(&cluster.raw, "/spec/version").unwrap_or_default();
    let spellings = [running.to_owned(), format!("{running}.0")];
    let matches = |pattern: &Value| {
        let pattern = pattern.as_str().and_then(|pattern| Regex::new(pattern).ok());
        pattern.is_some_and(|pattern| spellings.iter().any(|version| pattern.is_match(version)))
    };
    let supports = |support: &Value| {
        support["clusterType"] == cluster.raw["spec"]["type"]
            && json::list(support, "/clusterVersion").iter().any(matches)
    };
    let fits = |release: &&Value| json::list(release, "/supportVersions").iter().any(supports);
    let mut releases: Vec<&Value> = json::list(template, "/spec/versions").iter().filter(fits).collect();
    releases.sort_by_key(|release| version(release)?.parse::<Version>().ok());
    releases
}

fn version(release: &Value) -> Option<&str> {
    json::text(release, "/version")
}

/// The region's registry and the release's images. OTC does not fill them in by itself.
fn basic_values(release: &Value) -> Value {
    json::get(release, "input.basic").cloned().unwrap_or(json!({}))
}

/// A template offers several sizes, of which the first is the default.
fn default_values(release: &Value) -> Value {
    let mut values = json!({"basic": basic_values(release)});
    let parameters = &release["input"]["parameters"];
    json_patch::merge(&mut values, &json!({"custom": parameters["custom"], "flavor": parameters["flavor1"]}));
    values
}

fn object(raw: Value) -> Result<Object> {
    let mut object = wire::object(&TABLE, "/metadata/uid", state(&raw), raw)?;
    object.natural_key = object.text("template").map(Into::into);
    object.name = object.natural_key.clone().unwrap_or(object.name);
    Ok(object)
}

fn state(raw: &Value) -> State {
    let status = json::text(raw, "/status/status").unwrap_or("no state");
    let report = match json::text(raw, "/status/message").or_else(|| json::text(raw, "/status/Reason")) {
        Some(reason) => format!("CCE reports {status}: {reason}"),
        None => format!("CCE reports {status}"),
    };
    match status {
        "running" | "available" => State::Ready,
        "deleting" => State::Deleting,
        // An install passes through this too, and it lasts while the cluster has no node.
        "abnormal" => State::Settling(report),
        _ if status.ends_with("Failed") || status == "unknown" => State::Failed(report),
        _ => State::Busy(report),
    }
}
