//! Existing servers that join a cluster, and nodes that leave it as servers. Both reinstall them.

use serde_json::{Value, json};

use super::{
    document, in_cluster,
    machine::{self, KEY_PAIR, PASSWORD},
    node_fields::ADDRESS_ID,
    rules,
};
use crate::{
    cloud::{Call, Create, Delete, Review, Scope, Step, wire},
    model::{
        errors::FieldErrors,
        field::{self, Change, Field, Table},
        json,
    },
};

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

pub(super) fn check(table: &Table, review: &Review, errors: &mut FieldErrors) {
    rules::require(review, &["machine.os"], "to attach a server", errors);
    let is_taken = |path: &str| {
        ["cloud_name", ADDRESS_ID].contains(&path) || PLACES.iter().any(|(taken, _)| *taken == path)
    };
    for row in table.iter().filter(|row| row.create.is_some() || row.change == Change::Replace) {
        let path = row.path.as_str();
        if !is_taken(path) && !review.adopting {
            rules::forbid(review, &[path], "an attached server comes with its own; remove it", errors);
        } else if row.change == Change::Replace && review.changes(path) && !review.adopting {
            let fix =
                "on an attached server this takes a reinstall: delete the node, then attach the server again";
            errors.also(format!("/spec/{}", path.replace('.', "/")), fix);
        }
    }
}

pub(super) fn add(scope: &Scope<'_>, task: &Create<'_>, server_id: &str) -> Call {
    let moved = |(path, pointer): &(&str, &str)| Some(field::row(task.table, path)?.clone().send(pointer));
    let rows: Vec<Field> = PLACES.iter().filter_map(moved).collect();
    let mut spec = wire::create_body(&rows, task.spec);
    spec["name"] = json!(task.name);
    let list = json!({"nodeList": [{"serverID": server_id, "spec": spec}]});
    Call::post("AddNode", &in_cluster("/nodes/add"), &[&scope.cluster().id])
        .body(document("List", list))
        .once()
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
