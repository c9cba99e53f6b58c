//! What a cloud's folder gives the core.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::http::{Error, Outcome, Reply, Request};
use super::keys::{Key, Keys};
use super::limits::{Allowance, Limit};
use super::objects::{Cluster, Node, Pool};
use super::world::World;

/// One cloud's protocol. The core calls it under that cloud's lock, one request at a time.
pub trait Emulator: Send {
    fn dialect(&self) -> &'static Dialect;

    /// A fresh key in the cloud's format.
    fn new_key(&self) -> Key;

    /// A key as an account's `credentials`.
    fn credentials(&self, key: &Key) -> Value {
        json!({"access_key_id": key.id, "secret_access_key": key.secret})
    }

    /// What an account needs besides provider, credentials and endpoint.
    fn account_extras(&self) -> Value {
        json!({})
    }

    /// The operation that a request asks for. REST clouds use [`Route::find`].
    fn route(&self, request: &mut Request) -> Option<&'static Route>;

    /// The cluster whose Kubernetes API a request is for, if the cloud relays such requests.
    fn relayed_cluster(&self, _request: &Request) -> Option<String> {
        None
    }

    /// What a request means, where one operation has several meanings.
    fn action(&self, _world: &World, _request: &Request, route: &Route) -> Action {
        route.action
    }

    /// Verifies the signature or token, and returns the key that made it.
    fn authenticate<'k>(&mut self, request: &Request, keys: &'k Keys) -> Result<&'k Key, Error>;

    /// The rate limit that a call counts against.
    fn limit(&self, route: &Route) -> Limit;

    /// Carries out a request. Checks that hold for every operation go here.
    fn handle(&self, world: &mut World, request: &Request, route: &Route) -> Outcome {
        (route.handler)(world, request)
    }

    /// The cloud's own status, code and words for a refusal that the core decided on.
    fn refusal(&self, refusal: Refusal, kind: Kind) -> Error;

    /// Puts an outcome into the cloud's envelope, with its headers.
    fn render(&self, request: &Request, outcome: Outcome, allowance: Option<Allowance>) -> Reply;

    /// Adds a cluster and its pools as another user would have, and returns its id.
    /// The core ends at once every operation that this starts.
    fn seed(&self, world: &mut World, seed: &Seed) -> Result<String, Error>;
}

/// What the core must know of a cloud to add and remove a pool's nodes by itself.
pub struct Dialect {
    /// The cloud's name in the manifest and the control API.
    pub cloud: &'static str,
    pub node_joining: &'static str,
    pub node_ready: &'static str,
    pub node_leaving: &'static str,
    /// Gives a pool's new node its ids, name and wire fields. Address, version and labels are set already.
    pub name_node: fn(&Cluster, &Pool, &mut Node),
}

pub type Handler = fn(&mut World, &Request) -> Outcome;

/// One operation of a cloud's API.
pub struct Route {
    /// Method and path, such as `GET /k8s/{cluster}`, or whatever else the cloud tells operations by.
    pub pattern: &'static str,
    /// The vendor's name for it.
    pub operation: &'static str,
    pub action: Action,
    pub kind: Kind,
    pub handler: Handler,
}

impl Route {
    pub const fn new(
        pattern: &'static str,
        operation: &'static str,
        action: Action,
        kind: Kind,
        handler: Handler,
    ) -> Route {
        Route { pattern, operation, action, kind, handler }
    }

    /// The first route with the request's method and path. Fills in the request's path parameters.
    pub fn find(routes: &'static [Route], request: &mut Request) -> Option<&'static Route> {
        routes.iter().find(|route| {
            let (method, path) = route.pattern.split_once(' ').unwrap_or_default();
            method == request.method && request.match_path(path)
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    List,
    Get,
    Create,
    Update,
    Upgrade,
    Delete,
}

impl Action {
    pub fn is_write(self) -> bool {
        !matches!(self, Action::List | Action::Get)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Cluster,
    Pool,
    Node,
    Addon,
    Kubernetes,
    Other,
}

/// The refusals that every cloud has in some form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    UnknownOperation,
    ServerError,
    Throttled,
    Busy,
    NotFound,
    Invalid,
    Quota,
    Denied,
}

/// A cluster that somebody else made.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Seed {
    pub name: String,
    pub region: String,
    pub version: Option<String>,
    #[serde(default)]
    pub pools: Vec<SeedPool>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SeedPool {
    pub name: String,
    pub size: u32,
}
