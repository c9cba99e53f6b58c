//! How Tencent's actions are worded and its lists are read.

use serde_json::Value;

use crate::{
    cloud::{Call, Result, Scope, wire},
    model::json,
};

pub const LARGEST_PAGE: usize = 100;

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
        self.read_into(scope, call).await
    }

    pub async fn read_into<C: Default + Extend<Value>>(&self, scope: &Scope<'_>, call: Call) -> Result<C> {
        wire::all_pages(self.id, |_, offset| self.page(scope, &call, offset)).await
    }

    /// The items from `offset` on, and the total.
    pub async fn page(
        &self,
        scope: &Scope<'_>,
        call: &Call,
        offset: usize,
    ) -> Result<(Vec<Value>, Option<u64>)> {
        let mut parameters = call.body.clone().unwrap_or_default();
        parameters["Offset"] = offset.into();
        parameters["Limit"] = LARGEST_PAGE.into();
        let reply = scope.read(call.clone().body(parameters)).await?;
        let total = reply.pointer(self.total).and_then(Value::as_u64);
        Ok((wire::items(reply, self.items)?, total))
    }
}

/// The cluster's nodes that `parameters` select: without a role, its workers.
pub async fn instances(scope: &Scope<'_>, cluster_id: &str, parameters: Value) -> Result<Vec<Value>> {
    let call = on_cluster("DescribeClusterInstances", cluster_id, parameters);
    Listing::of("/InstanceSet", "/InstanceId").read(scope, call).await
}

/// As many of `ids` as one write may name. The next pass finds the rest.
pub fn first_batch<T>(ids: &[T]) -> &[T] {
    &ids[..ids.len().min(LARGEST_PAGE)]
}

/// The text at `pointer` of each of `items`.
pub fn column<'a>(items: &'a [Value], pointer: &str) -> Vec<&'a str> {
    items.iter().filter_map(|item| json::text(item, pointer)).collect()
}

/// The start of `name`, for the default names that are longer than TKE allows.
pub fn shortened(name: &str, limit: usize) -> String {
    name.chars().take(limit).collect::<String>().trim_end_matches('-').into()
}
