//! IONOS Cloud Managed Kubernetes, Cloud API v6.

mod account;
mod clusters;
mod nodes;
mod pools;
mod rules;
mod versions;
mod wire;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::emulator::Action::{self, Create, Delete, Get, List, Update, Upgrade};
use super::emulator::Kind::{self, Cluster, Node, Other, Pool};
use super::emulator::{Dialect, Emulator, Refusal, Route, Seed};
use super::http::{Error, Outcome, Reply, Request};
use super::ids;
use super::keys::{Key, Keys};
use super::limits::{Allowance, Limit};
use super::world::World;

const BASE_PATH: &str = "/cloudapi/v6";

static DIALECT: Dialect = Dialect {
    cloud: "ionos",
    node_joining: "PROVISIONING",
    node_ready: "READY",
    node_leaving: "TERMINATING",
    name_node: nodes::name,
};

#[rustfmt::skip]
static ROUTES: &[Route] = &[
    Route::new("GET /cloudapi/v6/k8s/versions", "k8s_versions_get", List, Other, versions::list),
    Route::new("GET /cloudapi/v6/k8s/versions/default", "k8s_versions_default_get", Get, Other, versions::get_default),
    Route::new("GET /cloudapi/v6/k8s", "k8s_get", List, Cluster, clusters::list),
    Route::new("POST /cloudapi/v6/k8s", "k8s_post", Create, Cluster, clusters::create),
    Route::new("GET /cloudapi/v6/k8s/{cluster}", "k8s_find_by_cluster_id", Get, Cluster, clusters::get),
    Route::new("PUT /cloudapi/v6/k8s/{cluster}", "k8s_put", Update, Cluster, clusters::update),
    Route::new("DELETE /cloudapi/v6/k8s/{cluster}", "k8s_delete", Delete, Cluster, clusters::delete),
    Route::new("GET /cloudapi/v6/k8s/{cluster}/kubeconfig", "k8s_kubeconfig_get", Get, Other, clusters::kubeconfig),
    Route::new("GET /cloudapi/v6/k8s/{cluster}/nodepools", "k8s_nodepools_get", List, Pool, pools::list),
    Route::new("POST /cloudapi/v6/k8s/{cluster}/nodepools", "k8s_nodepools_post", Create, Pool, pools::create),
    Route::new("GET /cloudapi/v6/k8s/{cluster}/nodepools/{pool}", "k8s_nodepools_find_by_id", Get, Pool, pools::get),
    Route::new("PUT /cloudapi/v6/k8s/{cluster}/nodepools/{pool}", "k8s_nodepools_put", Update, Pool, pools::update),
    Route::new("DELETE /cloudapi/v6/k8s/{cluster}/nodepools/{pool}", "k8s_nodepools_delete", Delete, Pool, pools::delete),
    Route::new("GET /cloudapi/v6/k8s/{cluster}/nodepools/{pool}/nodes", "k8s_nodepools_nodes_get", List, Node, nodes::list),
    Route::new("GET /cloudapi/v6/k8s/{cluster}/nodepools/{pool}/nodes/{node}", "k8s_nodepools_nodes_find_by_id", Get, Node, nodes::get),
    Route::new("DELETE /cloudapi/v6/k8s/{cluster}/nodepools/{pool}/nodes/{node}", "k8s_nodepools_nodes_delete", Delete, Node, nodes::delete),
    Route::new("POST /cloudapi/v6/k8s/{cluster}/nodepools/{pool}/nodes/{node}/replace", "k8s_nodepools_nodes_replace_post", Update, Node, nodes::replace),
    Route::new("GET /cloudapi/v6/contracts", "contracts_get", List, Other, account::contracts),
    Route::new("GET /cloudapi/v6/requests", "requests_get", List, Other, account::requests),
    Route::new("GET /cloudapi/v6/datacenters/{id}", "datacenters_find_by_id", Get, Other, account::datacenter),
    Route::new("GET /cloudapi/v6/locations/{region}/{site}", "locations_find_by_region_id_and_id", Get, Other, account::location),
];

pub struct Ionos;

impl Emulator for Ionos {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn new_key(&self) -> Key {
        Key::new(ids::alphanumeric(20), ids::alphanumeric(40))
    }

    /// A token is `user.password`, so the same key serves Basic authentication.
    fn credentials(&self, key: &Key) -> Value {
        json!({"token": format!("{}.{}", key.id, key.secret)})
    }

    fn route(&self, request: &mut Request) -> Option<&'static Route> {
        Route::find(ROUTES, request)
    }

    /// An upgrade is a PUT that names another version.
    fn action(&self, world: &World, request: &Request, route: &Route) -> Action {
        let running = match (route.action, route.kind) {
            (Update, Cluster) => world.clusters.get(request.param("cluster")).map(|cluster| &cluster.version),
            (Update, Pool) => world.pool(request.param("pool")).map(|pool| &pool.version),
            _ => None,
        };
        match (running, request.json["properties"]["k8sVersion"].as_str()) {
            (Some(running), Some(wanted)) if running != wanted => Upgrade,
            _ => route.action,
        }
    }

    fn authenticate<'k>(&mut self, request: &Request, keys: &'k Keys) -> Result<&'k Key, Error> {
        login(request.header("authorization"))
            .and_then(|(user, password)| keys.get(&user).filter(|key| key.secret == password))
            .ok_or_else(|| self.refusal(Refusal::Denied, Other))
    }

    fn limit(&self, route: &Route) -> Limit {
        if route.action.is_write() {
            Limit { bucket: "writes", per_second: 2.0, burst: 50.0 }
        } else {
            Limit { bucket: "reads", per_second: 10.0, burst: 300.0 }
        }
    }

    fn refusal(&self, refusal: Refusal, _: Kind) -> Error {
        match refusal {
            Refusal::UnknownOperation | Refusal::NotFound => rules::not_found(),
            Refusal::ServerError => Error::new(500, "300", "An internal error occurred."),
            Refusal::Throttled => Error::new(429, "429", "Too many requests."),
            Refusal::Busy => rules::busy("UPDATING"),
            Refusal::Invalid => Error::new(422, "100", "[(root).properties] The request is not valid."),
            Refusal::Quota => account::over_quota(),
            Refusal::Denied => Error::new(401, "315", "Unauthorized"),
        }
    }

    fn render(&self, _: &Request, outcome: Outcome, allowance: Option<Allowance>) -> Reply {
        match (outcome, allowance) {
            (Ok(reply), None) => reply,
            (Ok(reply), Some(Allowance { limit, remaining, .. })) => reply
                .header("x-ratelimit-limit", limit.per_second * 60.0)
                .header("x-ratelimit-burst", limit.burst)
                .header("x-ratelimit-remaining", remaining),
            (Err(Error { status, code, message }), _) => {
                let messages = json!([{"errorCode": code, "message": message}]);
                let reply = Reply::json(status, json!({"httpStatus": status, "messages": messages}));
                match allowance.and_then(|allowance| allowance.retry_after) {
                    Some(wait) => reply.header("retry-after", wait.as_secs() + 1),
                    None => reply,
                }
            }
        }
    }

    fn seed(&self, world: &mut World, seed: &Seed) -> Result<String, Error> {
        let version =
            seed.version.as_deref().map(|minor| super::catalog::complete(minor, versions::offered()));
        let properties = json!({"name": seed.name, "location": seed.region, "k8sVersion": version});
        let cluster_id = clusters::add(world, &properties)?;
        let datacenter_id = ids::uuid();
        for pool in &seed.pools {
            let properties = json!({
                "name": pool.name, "nodeCount": pool.size, "datacenterId": datacenter_id,
                "coresCount": 2, "ramSize": 4096, "availabilityZone": "AUTO",
                "storageType": "SSD", "storageSize": 100,
            });
            pools::add(world, &cluster_id, &properties)?;
        }
        Ok(cluster_id)
    }
}

/// The user and password in a Bearer or Basic header.
fn login(header: &str) -> Option<(String, String)> {
    let (text, separator) = match header.split_once(' ')? {
        ("Bearer", token) => (token.to_owned(), '.'),
        ("Basic", encoded) => (String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()?, ':'),
        _ => return None,
    };
    text.split_once(separator).map(|(user, password)| (user.to_owned(), password.to_owned()))
}
