//! ACK's add-ons. A cluster has each at most once, so its name is its id and its natural key.

use std::sync::LazyLock;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::tasks;
use crate::{
    cloud::{Call, Create, Delete, Driver, Memo, Result, Scope, Step, Subject, Update, wire},
    model::{
        errors::suggestion,
        field::{Compare, Field, Table, field, observed},
        json,
        lookup::AddonTemplate,
        object::{Object, State},
    },
};

const UPGRADE: &str = "UpgradeClusterAddons";
const CONFIGURE: &str = "ModifyClusterAddon";

static TABLE: LazyLock<Vec<Field>> = LazyLock::new(|| {
    vec![
        field("template").read("/name"),
        field("version").read("/version").update(UPGRADE).note("As ACK spells it, and upward only."),
        field("values").read("/config").compare(Compare::Keys).update(CONFIGURE),
        field("secret_values").read("/config").compare(Compare::Keys).update(CONFIGURE),
        observed("state", "/state"),
        observed("version", "/version"),
    ]
});

pub struct Addons;

#[async_trait]
impl Driver for Addons {
    fn table(&self) -> &'static Table {
        &TABLE
    }

    async fn list(&self, scope: &Scope<'_>) -> Result<Vec<Object>> {
        let call =
            Call::get("ListClusterAddonInstances", "/clusters/{}/addon_instances", &[&scope.cluster().id]);
        wire::items(scope.read(call).await?, "/addons")?.into_iter().map(object).collect()
    }

    async fn inspect(&self, scope: &Scope<'_>, subjects: &mut [Subject<'_>]) -> Result<()> {
        // Discovery leaves values out, since they may hold credentials.
        for subject in subjects.iter_mut().filter(|subject| subject.wanted.is_some()) {
            if subject.wants("values") || subject.wants("secret_values") {
                let reply = scope.read(instance(&scope.cluster().id, &subject.object.id)).await?;
                wire::attach(&TABLE, subject.object, "config", config_in(reply));
            }
        }
        Ok(())
    }

    async fn create(&self, scope: &Scope<'_>, task: &Create<'_>) -> Result<Step> {
        let name = task.template();
        let templates = templates(scope).await?;
        let Some(template) = templates.iter().find(|template| template["name"] == name) else {
            let fix = suggestion(name, templates.iter().filter_map(|template| template["name"].as_str()));
            return Ok(Step::unsupported(format!("this cluster has no add-on {name} on offer; {fix}")));
        };
        let mut addon = json!({"name": name, "version": task.get("version").unwrap_or(&template["version"])});
        let values = wire::addon_values(task.spec);
        if !json::is_blank(&values) {
            addon["config"] = values.to_string().into();
        }
        let call =
            Call::post("InstallClusterAddons", "/clusters/{}/components/install", &[&scope.cluster().id]);
        Ok(Step::Send(tasks::tracked(call.body(json!([addon])))))
    }

    async fn follow_create(&self, scope: &Scope<'_>, memo: &mut Memo) -> Result<Option<Step>> {
        tasks::outcome(scope, memo).await
    }

    async fn update(&self, scope: &Scope<'_>, task: &Update<'_>, memo: &mut Memo) -> Result<Step> {
        if let Some(step) = tasks::outcome(scope, memo).await? {
            return Ok(step);
        }
        if task.first_call() == UPGRADE {
            return upgrade(scope, task.object, &task.target["version"]).await;
        }
        let call = Call::post(
            CONFIGURE,
            "/clusters/{}/components/{}/config",
            &[&scope.cluster().id, &task.object.id],
        );
        Ok(Step::Send(call.body(json!({"config": task.addon_values().to_string()}))))
    }

    async fn delete(&self, scope: &Scope<'_>, task: &Delete<'_>, memo: &mut Memo) -> Result<Step> {
        if let Some(step) = tasks::outcome(scope, memo).await? {
            return Ok(step);
        }
        let name = &task.object.id;
        let is_fixed = |template: &Value| {
            template["name"] == *name
                && !json::list(template, "/supported_actions").contains(&"Uninstall".into())
        };
        if templates(scope).await?.iter().any(is_fixed) {
            return Ok(Step::unsupported(format!(
                "ACK cannot remove {name}; set policy.on_delete to forget"
            )));
        }
        let call =
            Call::post("UnInstallClusterAddons", "/clusters/{}/components/uninstall", &[&scope.cluster().id]);
        Ok(Step::Send(tasks::tracked(call.body(json!([{"name": name, "cleanup_cloud_resources": false}])))))
    }
}

pub async fn catalog(scope: &Scope<'_>) -> Result<Vec<AddonTemplate>> {
    let entry = |template: &Value| {
        Some(AddonTemplate {
            template: json::text(template, "/name")?.into(),
            description: json::text(template, "/category").map(Into::into),
            versions: json::text(template, "/version").into_iter().map(Into::into).collect(),
            built_in: template["install_by_default"] == true,
            default_values: None,
        })
    };
    Ok(templates(scope).await?.iter().filter_map(entry).collect())
}

/// The values of an add-on, if the cluster has it.
pub async fn config(scope: &Scope<'_>, cluster_id: &str, name: &str) -> Result<Option<Value>> {
    Ok(scope.read_if_found(instance(cluster_id, name)).await?.map(config_in))
}

fn instance(cluster_id: &str, name: &str) -> Call {
    Call::get("GetClusterAddonInstance", "/clusters/{}/addon_instances/{}", &[cluster_id, name])
}

fn config_in(mut instance: Value) -> Value {
    wire::parse_embedded(&mut instance, "/config");
    instance["config"].clone()
}

async fn templates(scope: &Scope<'_>) -> Result<Vec<Value>> {
    let call = Call::get("ListAddons", "/addons", &[]).query("cluster_id", &scope.cluster().id);
    wire::items(scope.read_catalog(call).await?, "/addons")
}

fn object(raw: Value) -> Result<Object> {
    let state = match json::text(&raw, "/state").unwrap_or("no state") {
        "active" => State::Ready,
        "deleting" => State::Deleting,
        word => State::Busy(format!("ACK reports {word}")),
    };
    let addon = wire::object(&TABLE, "/name", state, raw)?;
    Ok(Object { natural_key: Some(addon.id.clone()), ..addon })
}

/// Versions are free text with no order, so only ACK knows which are newer.
async fn upgrade(scope: &Scope<'_>, addon: &Object, wanted: &Value) -> Result<Step> {
    let (cluster_id, running) = (&scope.cluster().id, addon.text("version").unwrap_or_default());
    let call = Call::get("DescribeAddon", "/addons/{}", &[&addon.id]).query("cluster_id", cluster_id);
    let template = scope.read(call.query("version", running)).await?;
    let newer = json::list(&template, "/newer_versions").iter().filter(|offer| offer["upgradable"] != false);
    let offers: Vec<&Value> = newer.map(|offer| &offer["version"]).collect();
    if !offers.contains(&wanted) {
        return Ok(Step::unsupported(format!(
            "{running} has no upgrade to {wanted}; it has {}",
            json!(offers)
        )));
    }
    let call = Call::post(UPGRADE, "/clusters/{}/components/upgrade", &[cluster_id]);
    Ok(Step::Send(tasks::tracked(call.body(json!([{"component_name": addon.id, "next_version": wanted}])))))
}
