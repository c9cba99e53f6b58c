//! Existing servers that join a cluster, change in it, and leave it again. Each of these reinstalls them.

use serde_json::{Value, json};

use super::{
    document, in_cluster,
    machine::{self, KEY_PAIR, PASSWORD},
    node_fields::ADDRESS_ID,
};
use crate::{
    cloud::{Call, Create, Delete, Review, Scope, Step, Update, wire},
    model::{
        errors::FieldErrors,
        field::{self, Change, Field, Table},
        json,
    },
};

pub(super) const RESET: &str = "ResetNode";
pub(super) const ALLOW_REINSTALL: &str = "cce.allow_reinstall";

/// The fields that an attach takes, and where: it words them unlike a create.
const PLACES: [(&str, &str); 12] = [
    ("machine.os", "/os"),
    ("machine.image_id", "/serverConfig/rootVolume/imageID"),
    (KEY_PAIR, "/login/sshKey"),
    (PASSWORD, "/login/userPassword"),
    ("machine.runtime", "/runtimeConfig/runtime/name"),
    ("machine.max_pods", "/k8sOptions/maxPods"),
    ("machine.pre_install", "/lifecycle/preInstall"),
    ("machine.post_install", "/lifecycle/postInstall"),
    ("node_labels", "/k8sOptions/labels"),
    ("taints", "/k8sOptions/taints"),
    ("tags", "/serverConfig/userTags"),
    ("cce.storage", "/volumeConfig/storage"),
];

/// A node's table, with the fixed fields that a reinstall can change.
pub(super) fn with_reinstall(table: &Table) -> Vec<Field> {
    let revise = |row: &Field| match row.change == Change::Replace && is_placed(&row.path) {
        true => row.clone().update(RESET).rebuilds_nodes(),
        false => row.clone(),
    };
    table.iter().map(revise).collect()
}

fn is_placed(path: &str) -> bool {
    PLACES.iter().any(|(placed, _)| *placed == path)
}

pub(super) fn check(table: &Table, review: &Review, errors: &mut FieldErrors) {
    review.require(&["machine.os"], "to attach a server", errors);
    let is_taken = |path: &str| ["cloud_name", ADDRESS_ID].contains(&path) || is_placed(path);
    for row in table.iter().filter(|row| row.create.is_some() || row.change == Change::Replace) {
        let path = row.path.as_str();
        if !is_taken(path) && !review.adopting {
            review.forbid(&[path], "an attached server comes with its own; remove it", errors);
        } else if row.change == Change::Replace && review.changes(path) && !review.adopting {
            let fix = format!("on an attached server this erases the disks, and needs {ALLOW_REINSTALL}");
            errors.also(format!("/spec/{}", path.replace('.', "/")), fix);
        }
    }
}

pub(super) fn add(scope: &Scope<'_>, task: &Create<'_>, server_id: &str) -> Call {
    let entry = json!({"serverID": server_id, "spec": installation(task.table, task.name, task.spec)});
    install(scope, "AddNode", "/nodes/add", entry)
}

/// A reinstall keeps nothing, so it takes the whole spec, as an attach does.
pub(super) fn reset(scope: &Scope<'_>, task: &Update<'_>) -> Call {
    let entry =
        json!({"nodeID": task.object.id, "spec": installation(task.table, &task.object.name, task.spec)});
    install(scope, RESET, "/nodes/reset", entry).settles(task.paths_for(RESET))
}

fn install(scope: &Scope<'_>, operation: &'static str, path: &str, entry: Value) -> Call {
    let list = document("List", json!({"nodeList": [entry]}));
    Call::post(operation, &in_cluster(path), &[&scope.cluster().id]).body(list).once()
}

fn installation(table: &Table, name: &str, spec: &Value) -> Value {
    let moved = |(path, pointer): &(&str, &str)| Some(field::row(table, path)?.clone().send(pointer));
    let rows: Vec<Field> = PLACES.iter().filter_map(moved).collect();
    let mut installation = wire::create_body(&rows, spec);
    installation["name"] = json!(name);
    installation
}

/// Takes nodes out of the cluster and keeps their servers, which get the login of the task's node or pool.
pub(super) fn remove(scope: &Scope<'_>, task: &Delete<'_>, node_ids: &[&str]) -> Step {
    let reported = task.object.get(KEY_PAIR).or_else(|| json::get(&task.object.observed, "outputs.key_pair"));
    let login = match (task.get(PASSWORD), task.get(KEY_PAIR).or(reported)) {
        (Some(password), _) => json!({"userPassword": machine::root_password(password)}),
        (None, Some(key_pair)) => json!({"sshKey": key_pair}),
        (None, None) => {
            return Step::unsupported(
                "CCE reinstalls a server that leaves, and needs machine.login for that",
            );
        }
    };
    let nodes: Vec<Value> = node_ids.iter().map(|id| json!({"uid": id})).collect();
    let call = Call::put("RemoveNode", &in_cluster("/nodes/operation/remove"), &[&scope.cluster().id]);
    Step::Send(call.body(document("RemoveNodesTask", json!({"spec": {"login": login, "nodes": nodes}}))))
}
