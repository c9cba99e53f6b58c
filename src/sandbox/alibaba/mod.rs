//! Alibaba Cloud Container Service for Kubernetes (ACK), API 2015-12-15.
//!
//! Every write starts a [task](tasks), and a cluster takes one at a time.

mod addons;
mod autoscaler;
mod catalog;
mod cluster_changes;
mod cluster_reads;
mod clusters;
mod errors;
mod input;
mod nodes;
mod pool_reads;
mod pool_settings;
mod pools;
mod routes;
mod seed;
mod signature;
mod tags;
mod tasks;

use serde_json::json;

use super::emulator::{Dialect, Emulator, Kind, Refusal, Route, Seed};
use super::http::{Error, Outcome, Reply, Request};
use super::ids;
use super::keys::{Key, Keys};
use super::limits::{Allowance, Limit};
use super::world::World;

static DIALECT: Dialect = Dialect {
    cloud: "alibaba",
    node_joining: nodes::JOINING,
    node_ready: "running",
    node_leaving: nodes::LEAVING,
    name_node: nodes::name_pool_node,
};

#[derive(Default)]
pub struct Alibaba {
    verifier: signature::Verifier,
}

impl Emulator for Alibaba {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn new_key(&self) -> Key {
        Key::new(format!("SANDBOX{}", ids::alphanumeric(17)), ids::alphanumeric(30))
    }

    /// The action and version headers must agree with the method and path.
    fn route(&self, request: &mut Request) -> Option<&'static Route> {
        let route = Route::find(routes::ROUTES, request)?;
        let named = (request.header("x-acs-action"), request.header("x-acs-version"));
        (named == (route.operation, "2015-12-15")).then_some(route)
    }

    fn authenticate<'k>(&mut self, request: &Request, keys: &'k Keys) -> Result<&'k Key, Error> {
        self.verifier.verify(request, keys)
    }

    /// Alibaba publishes no figures for ACK.
    fn limit(&self, route: &Route) -> Limit {
        if route.action.is_write() {
            Limit { bucket: "writes", per_second: 5.0, burst: 10.0 }
        } else {
            Limit { bucket: "reads", per_second: 20.0, burst: 50.0 }
        }
    }

    fn refusal(&self, refusal: Refusal, kind: Kind) -> Error {
        errors::refusal(refusal, kind)
    }

    fn render(&self, request: &Request, outcome: Outcome, allowance: Option<Allowance>) -> Reply {
        let mut reply = outcome.unwrap_or_else(|error| {
            let Error { status, code, message } = &error;
            let body = if errors::is_from_gateway(&error) {
                let host = request.header("host");
                json!({"Code": code, "Message": message, "RequestId": request.id, "HostId": host})
            } else {
                json!({"code": code, "message": message, "requestId": request.id, "status": status})
            };
            Reply::json(*status, body)
        });
        if let Some(wait) = allowance.and_then(|allowance| allowance.retry_after) {
            reply = reply.header("x-acs-retry-after", wait.as_millis() + 1);
        }
        reply.header("x-acs-request-id", &request.id)
    }

    fn seed(&self, world: &mut World, seed: &Seed) -> Result<String, Error> {
        seed::plant(world, seed)
    }
}
