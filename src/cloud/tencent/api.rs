//! How Tencent's actions are worded and its lists are read.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::{
    cloud::{Call, Result, Scope, Subject, wire},
    model::{
        field::{Read, Table},
        json,
        object::State,
    },
};

const LARGEST_PAGE: usize = 100;

pub fn version_of(service: &str) -> &'static str {
    match service {
        "as" => "2018-04-19",
        "cvm" => "2017-03-12",
        _ => "2018-05-25",
    }
}

pub fn action(service: &'static str, name: &'static str, parameters: Value) -> Call {
    Call::post(name, "/", &[]).service(service).body(parameters)
}

pub fn tke(name: &'static str, parameters: Value) -> Call {
    action("tke", name, parameters)
}

/// An action of TKE on one cluster.
pub fn on_cluster(name: &'static str, cluster_id: &str, mut parameters: Value) -> Call {
    parameters["ClusterId"] = cluster_id.into();
    tke(name, parameters)
}

/// Where the reply to a paged action has its items, their total, and each item's id.
pub struct Listing {
    pub items: &'static str,
    pub total: &'static str,
    pub id: &'static str,
}

impl Listing {
    pub const fn of(items: &'static str, id: &'static str) -> Listing {
        Listing { items, total: "/TotalCount", id }
    }

    pub async fn read(&self, scope: &Scope<'_>, call: Call) -> Result<Vec<Value>> {
        let page = |_, offset: usize| {
            let mut parameters = call.body.clone().unwrap_or_default();
            parameters["Offset"] = offset.into();
            parameters["Limit"] = LARGEST_PAGE.into();
            let call = call.clone().body(parameters);
            async move {
                let reply = scope.read(call).await?;
                let total = reply.pointer(self.total).and_then(Value::as_u64);
                Ok((wire::items(reply, self.items)?, total))
            }
        };
        wire::all_pages(self.id, page).await
    }
}

/// The cluster's nodes that `parameters` select: without a role, its workers.
pub async fn instances(scope: &Scope<'_>, cluster_id: &str, parameters: Value) -> Result<Vec<Value>> {
    let call = on_cluster("DescribeClusterInstances", cluster_id, parameters);
    Listing::of("/InstanceSet", "/InstanceId").read(scope, call).await
}

/// Objects of another service that stand behind TKE's own, and are read by id in batches.
pub struct Backing {
    pub noun: &'static str,
    pub service: &'static str,
    pub action: &'static str,
    pub ids_parameter: &'static str,
    pub listing: Listing,
    /// Where TKE's object names it.
    pub named_at: &'static str,
    /// Under which key of TKE's object the table's rows look for it.
    pub key: &'static str,
}

pub const SERVERS: Backing = Backing {
    noun: "server",
    service: "cvm",
    action: "DescribeInstances",
    ids_parameter: "InstanceIds",
    listing: Listing::of("/InstanceSet", "/InstanceId"),
    named_at: "/InstanceId",
    key: "Server",
};

impl Backing {
    /// Those that stand behind `owners`, by id.
    pub async fn read(&self, scope: &Scope<'_>, owners: &[&Value]) -> Result<HashMap<String, Value>> {
        let ids: Vec<&str> = owners.iter().filter_map(|owner| json::text(owner, self.named_at)).collect();
        let mut found = HashMap::new();
        for batch in ids.chunks(LARGEST_PAGE) {
            let call = action(self.service, self.action, json!({self.ids_parameter: batch}));
            for item in self.listing.read(scope, call).await? {
                found.insert(json::text(&item, self.listing.id).unwrap_or_default().into(), item);
            }
        }
        Ok(found)
    }

    /// Completes those of `subjects` that `needs_it`.
    pub async fn attach(
        &self,
        scope: &Scope<'_>,
        table: &Table,
        subjects: &mut [Subject<'_>],
        needs_it: impl Fn(&Subject<'_>) -> bool,
    ) -> Result<()> {
        let needy: Vec<_> = subjects.iter_mut().filter(|subject| needs_it(subject)).collect();
        let owners: Vec<&Value> = needy.iter().map(|subject| &subject.object.raw).collect();
        let mut found = self.read(scope, &owners).await?;
        for Subject { object, .. } in needy {
            match json::text(&object.raw, self.named_at).and_then(|id| found.remove(id)) {
                Some(item) => wire::attach(table, object, self.key, item),
                // Comparing half an object would show drift that is not there.
                None => object.state = State::Busy(format!("Tencent does not list its {}", self.noun)),
            }
        }
        Ok(())
    }
}

/// Whether a field that will be compared is read from what gets attached under `key`.
pub fn wants_part(table: &Table, subject: &Subject<'_>, key: &str) -> bool {
    let reads_part =
        |read: &Read| matches!(read, Read::At(pointer) if pointer.split('/').nth(1) == Some(key));
    table.iter().any(|row| row.is_planned() && reads_part(&row.read) && subject.wants(&row.path))
}

/// The text at `pointer` of each of `items`.
pub fn column<'a>(items: &'a [Value], pointer: &str) -> Vec<&'a str> {
    items.iter().filter_map(|item| json::text(item, pointer)).collect()
}

/// The start of `name`, for the default names that are longer than TKE allows.
pub fn shortened(name: &str, limit: usize) -> String {
    name.chars().take(limit).collect::<String>().trim_end_matches('-').into()
}
