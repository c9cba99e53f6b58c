//! TKE add-ons. They carry no marker, and a cluster has one of each.

use std::sync::LazyLock;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::api::on_cluster;
use crate::{
    cloud::{Create, Delete, Driver, Memo, Result, Scope, Step, Update, wire},
    model::{
        field::{Codec, Compare, Field, Table, field, observed},
        json,
        object::{Object, State},
    },
};

const UPDATE: &str = "UpdateAddon";

/// Values travel as JSON in base64.
const VALUES: Codec = Codec::With(
    |values| wire::encode(&Codec::Base64, &values.to_string().into()),
    |encoded| serde_json::from_str(wire::decode(&Codec::Base64, encoded)?.as_str()?).ok(),
);

static TABLE: LazyLock<Vec<Field>> = LazyLock::new(|| {
    let values = |path| field(path).read("/RawValues").codec(VALUES).compare(Compare::Keys).update(UPDATE);
    vec![
        field("template").wire("/AddonName"),
        field("version").wire("/AddonVersion").update(UPDATE),
        values("values"),
        values("secret_values"),
        observed("state", "/Phase"),
        observed("version", "/AddonVersion"),
    ]
});

pub struct Addons;

#[async_trait]
impl Driver for Addons {
    fn table(&self) -> &'static Table {
        &TABLE
    }

    async fn list(&self, scope: &Scope<'_>) -> Result<Vec<Object>> {
        let reply = scope.read(on_cluster("DescribeAddon", &scope.cluster().id, json!({}))).await?;
        wire::items(reply, "/Addons")?.into_iter().map(object).collect()
    }

    async fn create(&self, scope: &Scope<'_>, task: &Create<'_>) -> Result<Step> {
        let mut body = task.body();
        body["AddonName"] = task.template().into();
        body["RawValues"] = wire::encode(&VALUES, &wire::addon_values(task.spec));
        Ok(Step::Send(on_cluster("InstallAddon", &scope.cluster().id, body)))
    }

    /// The default strategy merges, and so could never remove a key.
    async fn update(&self, scope: &Scope<'_>, task: &Update<'_>, _: &mut Memo) -> Result<Step> {
        let mut body = task.whole_body(UPDATE);
        body["AddonName"] = task.object.id.as_str().into();
        body["RawValues"] = wire::encode(&VALUES, &task.addon_values());
        body["UpdateStrategy"] = "replace".into();
        Ok(Step::Send(on_cluster(UPDATE, &scope.cluster().id, body)))
    }

    async fn delete(&self, scope: &Scope<'_>, task: &Delete<'_>, _: &mut Memo) -> Result<Step> {
        Ok(Step::Send(on_cluster("DeleteAddon", &scope.cluster().id, json!({"AddonName": task.object.id}))))
    }
}

fn object(raw: Value) -> Result<Object> {
    let mut object = wire::object(&TABLE, "/AddonName", state(&raw), raw)?;
    object.natural_key = Some(object.id.clone());
    Ok(object)
}

fn state(raw: &Value) -> State {
    match json::text(raw, "/Phase").unwrap_or("no phase") {
        "Succeeded" => State::Ready,
        "Terminating" => State::Deleting,
        phase if phase.ends_with("Failed") => State::Failed(format!(
            "TKE reports {phase}: {}",
            json::text(raw, "/Reason").unwrap_or("no reason")
        )),
        phase => State::Busy(format!("TKE reports {phase}")),
    }
}
