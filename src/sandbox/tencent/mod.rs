//! Tencent Kubernetes Engine (`tke`), with the parts of Auto Scaling (`as`) and `cvm` that it rests on.

mod addons;
mod api;
mod catalog;
mod clusters;
mod endpoints;
mod logs;
mod machines;
mod masters;
mod network;
mod nodes;
mod pools;
mod routes;
mod scaling;
mod servers;
mod settings;
mod signature;
mod tags;
mod upgrades;

use std::sync::LazyLock;

use serde_json::json;

use super::emulator::{Dialect, Emulator, Kind, Refusal, Route, Seed};
use super::http::{Body, Error, Fields, Outcome, Reply, Request};
use super::ids;
use super::keys::{Key, Keys};
use super::limits::{Allowance, Limit};
use super::shapes::{Flaw, Shapes};
use super::world::World;
use api::{error, require};

static SHAPES: LazyLock<Shapes> = LazyLock::new(|| Shapes::parse(include_str!("requests.shapes")));
const API_VERSIONS: [(&str, &str); 3] = [("tke", "2018-05-25"), ("as", "2018-04-19"), ("cvm", "2017-03-12")];

static DIALECT: Dialect = Dialect {
    cloud: "tencent",
    node_joining: "initializing",
    node_ready: "running",
    node_leaving: "deleting",
    name_node: nodes::name_pool_node,
};

pub struct Tencent;

impl Emulator for Tencent {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn new_key(&self) -> Key {
        Key::new(format!("AKID{}", ids::alphanumeric(32)), ids::alphanumeric(32))
    }

    fn route(&self, request: &mut Request) -> Option<&'static Route> {
        let service = signature::Scope::of(request)?.service;
        let action = request.header("x-tc-action");
        routes::ROUTES.iter().find(|route| route.operation == action && route.pattern == service)
    }

    fn authenticate<'k>(&mut self, request: &Request, keys: &'k Keys) -> Result<&'k Key, Error> {
        signature::verify(request, keys)
    }

    fn limit(&self, route: &Route) -> Limit {
        Limit { bucket: route.operation, per_second: 20.0, burst: 20.0 }
    }

    fn handle(&self, world: &mut World, request: &Request, route: &Route) -> Outcome {
        check_envelope(request, route)?;
        SHAPES.check(route.operation, &request.json).map_err(|mismatch| {
            let code = match mismatch.flaw {
                Flaw::Unknown => "UnknownParameter",
                Flaw::Missing => "MissingParameter",
                Flaw::WrongType(_) => "InvalidParameter",
            };
            error(code, mismatch.to_string())
        })?;
        (route.handler)(world, request)
    }

    fn refusal(&self, refusal: Refusal, kind: Kind) -> Error {
        match (refusal, kind) {
            (Refusal::UnknownOperation, _) => error("InvalidAction", "The action does not exist."),
            (Refusal::ServerError, _) => Error::new(500, "InternalError", "An internal error occurred."),
            (Refusal::Throttled, _) => error("RequestLimitExceeded", "The request rate exceeds the limit."),
            (Refusal::Busy, Kind::Pool) => pools::busy("updating"),
            (Refusal::Busy, _) => clusters::busy("Upgrading"),
            (Refusal::NotFound, Kind::Pool) => pools::query_failed(),
            (Refusal::NotFound, Kind::Addon) => addons::not_found(),
            (Refusal::NotFound, _) => clusters::not_found(),
            (Refusal::Invalid, _) => api::invalid("A parameter is not valid."),
            (Refusal::Quota, Kind::Cluster) => clusters::over_quota(),
            (Refusal::Quota, _) => error("InternalError.QuotaMaxNodLimit", "The node quota is used up."),
            (Refusal::Denied, _) => signature::unknown_key(),
        }
    }

    /// A refusal is HTTP 200 too.
    fn render(&self, request: &Request, outcome: Outcome, _: Option<Allowance>) -> Reply {
        let (status, mut response) = match outcome {
            Ok(Reply { body: Body::Json(fields), .. }) => (200, fields),
            Ok(reply) => return reply,
            Err(error) => (error.status, json!({"Error": {"Code": error.code, "Message": error.message}})),
        };
        response["RequestId"] = json!(request.id);
        Reply::json(status, json!({"Response": response}))
    }

    fn seed(&self, world: &mut World, seed: &Seed) -> Result<String, Error> {
        let vpc_id = api::new_id("vpc");
        let version = super::catalog::complete(seed.version.as_deref().unwrap_or("1.34"), catalog::offered());
        let cluster = json!({
            "ClusterType": clusters::MANAGED,
            "ClusterBasicSettings": {"ClusterName": seed.name, "ClusterVersion": version, "VpcId": vpc_id},
            "ClusterCIDRSettings": {"ClusterCIDR": "172.16.0.0/16"},
            "ClusterAdvancedSettings": {"ContainerRuntime": "containerd"},
        });
        let cluster_id = clusters::add(world, &seed.region, &cluster)?;
        for pool in &seed.pools {
            let subnets = [api::new_id("subnet")];
            let group =
                json!({"MinSize": pool.size, "MaxSize": pool.size, "VpcId": vpc_id, "SubnetIds": subnets});
            let launch = json!({
                "InstanceType": "S5.MEDIUM4",
                "SecurityGroupIds": [api::new_id("sg")],
                "LoginSettings": {"KeyIds": [api::new_id("skey")]},
            });
            let pool = json!({
                "Name": pool.name,
                "AutoScalingGroupPara": group.to_string(),
                "LaunchConfigurePara": launch.to_string(),
            });
            pools::add(world, &cluster_id, &pool)?;
        }
        Ok(cluster_id)
    }
}

fn check_envelope(request: &Request, route: &Route) -> Result<(), Error> {
    let is_json = request.header("content-type").starts_with("application/json");
    if request.method != "POST" || request.target != "/" || !is_json {
        return Err(error("UnsupportedProtocol", "Send JSON by POST to /."));
    }
    if !API_VERSIONS.contains(&(route.pattern, request.header("x-tc-version"))) {
        return Err(error("NoSuchVersion", "The API version does not exist."));
    }
    if api::region(request).is_empty() && route.operation != "DescribeRegions" {
        return Err(error("MissingParameter", "The required parameter `Region` is missing."));
    }
    let longest_list = ["ClusterIds", "InstanceIds", "LaunchConfigurationIds", "AutoScalingGroupIds"]
        .map(|name| request.json[name].items().len());
    require(longest_list.iter().all(|length| *length <= 100), "A request may name at most 100 ids.")
}
