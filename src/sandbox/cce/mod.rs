//! Cloud Container Engine (CCE v3) on Huawei Cloud and on Open Telekom Cloud, with as much of the
//! billing, server, address and key pair services as a node needs.
//!
//! OTC runs an older CCE. Where it differs, the code asks [`Operator::of`].

mod addons;
mod addresses;
mod attach;
mod catalog;
mod cluster_changes;
mod cluster_reads;
mod clusters;
mod errors;
mod input;
mod jobs;
mod machine;
mod nodes;
mod operator;
mod orders;
mod pool_reads;
mod pools;
mod routes;
mod scale_groups;
mod seed;
mod servers;
mod signature;
mod upgrade;

use serde_json::{Value, json};

use super::emulator::{Dialect, Emulator, Kind, Refusal, Route, Seed};
use super::http::{Error, Outcome, Reply, Request};
use super::ids;
use super::keys::{Key, Keys};
use super::limits::{Allowance, Limit};
use super::world::World;
pub use operator::Operator;

const fn dialect(cloud: &'static str) -> Dialect {
    Dialect {
        cloud,
        node_joining: nodes::JOINING,
        node_ready: "Active",
        node_leaving: nodes::LEAVING,
        name_node: nodes::name_pool_node,
    }
}

static HUAWEI: Dialect = dialect("huawei");
static OTC: Dialect = dialect("otc");

pub struct Cce {
    operator: Operator,
    verifier: signature::Verifier,
}

impl Cce {
    pub fn new(operator: Operator) -> Cce {
        Cce { operator, verifier: signature::Verifier::default() }
    }
}

impl Emulator for Cce {
    fn dialect(&self) -> &'static Dialect {
        self.operator.pick(&HUAWEI, &OTC)
    }

    fn new_key(&self) -> Key {
        Key::new(format!("SANDBOX{}", ids::alphanumeric(13).to_uppercase()), ids::alphanumeric(40))
    }

    fn account_extras(&self) -> Value {
        let projects = self.operator.projects().iter().map(|(region, id)| (*region, id.as_str()));
        json!({"project_ids": projects.collect::<Value>()})
    }

    fn route(&self, request: &mut Request) -> Option<&'static Route> {
        // OTC serves add-ons on the per-cluster host only.
        let has_addons = self.operator == Operator::Huawei || !request.header(input::CLUSTER_HOST).is_empty();
        let addons = if has_addons { routes::ADDONS } else { &[] };
        let tables = [routes::COMMON, addons, self.operator.pick(routes::HUAWEI_ONLY, routes::OTC_ONLY)];
        tables.into_iter().find_map(|table| Route::find(table, request))
    }

    fn relayed_cluster(&self, request: &Request) -> Option<String> {
        let is_kubernetes =
            ["/api/v1/", "/apis/", "/version"].iter().any(|root| request.path().starts_with(root));
        request.headers.get(input::CLUSTER_HOST).filter(|_| is_kubernetes).cloned()
    }

    fn authenticate<'k>(&mut self, request: &Request, keys: &'k Keys) -> Result<&'k Key, Error> {
        self.verifier.verify(request, keys)
    }

    fn limit(&self, route: &Route) -> Limit {
        if !is_cce(route) {
            Limit { bucket: "other services", per_second: 10.0, burst: 20.0 }
        } else if route.action.is_write() {
            Limit { bucket: "writes", per_second: 10.0 / 60.0, burst: 10.0 }
        } else {
            Limit { bucket: "reads", per_second: 20.0, burst: 50.0 }
        }
    }

    fn handle(&self, world: &mut World, request: &Request, route: &Route) -> Outcome {
        if is_cce(route) && !request.header("content-type").starts_with("application/json") {
            return Err(Error::new(400, "CCE.01400006", "The content type must be application/json."));
        }
        // Billing is the one global service.
        if !request.path().starts_with("/v2/orders/") {
            input::region(world, request)?;
        }
        (route.handler)(world, request)
    }

    fn refusal(&self, refusal: Refusal, kind: Kind) -> Error {
        errors::refusal(refusal, kind)
    }

    fn render(&self, request: &Request, outcome: Outcome, _: Option<Allowance>) -> Reply {
        let reply =
            outcome.unwrap_or_else(|error| Reply::json(error.status, errors::envelope(&error, request)));
        reply.header("x-request-id", &request.id)
    }

    fn seed(&self, world: &mut World, seed: &Seed) -> Result<String, Error> {
        seed::plant(world, seed)
    }
}

fn is_cce(route: &Route) -> bool {
    route.pattern.contains(" /api/")
}

/// A CCE object.
fn object(kind: &str, metadata: Value, spec: Value, status: Value) -> Value {
    json!({"kind": kind, "apiVersion": "v3", "metadata": metadata, "spec": spec, "status": status})
}

/// A list that has no paging.
fn list_of(world: &World, items: impl IntoIterator<Item = Value>) -> Outcome {
    Ok(Reply::ok(json!({"kind": "List", "apiVersion": "v3", "items": world.list(items).items})))
}

/// Times look as Go prints them, not as RFC 3339.
fn metadata(uid: &str, name: &str, created: jiff::Timestamp) -> Value {
    let time = created.strftime("%Y-%m-%d %H:%M:%S%.f +0000 UTC").to_string();
    json!({"uid": uid, "name": name, "creationTimestamp": time, "updateTimestamp": time})
}
