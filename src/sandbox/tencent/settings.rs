//! A cluster's settings that have actions of their own.

use serde_json::{Value, json};

use super::api::{done, error, one_of, reply, require, within};
use super::{catalog, clusters, pools};
use crate::sandbox::http::{Error, Fields, Outcome, Request};
use crate::sandbox::world::World;

const STOCK_ISSUER: &str = "https://kubernetes.default.svc.cluster.local";
const COMPONENTS: [&str; 4] = ["KubeAPIServer", "KubeControllerManager", "KubeScheduler", "Etcd"];

/// The settings of a new cluster.
pub fn initial(advanced: &Value) -> Result<Value, Error> {
    Ok(json!({
        "arguments": checked_arguments(&advanced["ExtraArgs"])?,
        "authentication": {
            "ServiceAccounts": {
                "UseTKEDefault": null, "Issuer": STOCK_ISSUER, "JWKSURI": "",
                "AutoCreateDiscoveryAnonymousAuth": null,
            },
            "OIDCConfig": null,
            "LatestOperationState": "Success",
        },
        "autoscaler": {
            "IsScaleDownEnabled": false, "Expander": "random", "MaxEmptyBulkDelete": 10, "ScaleDownDelay": 10,
            "ScaleDownUnneededTime": 10, "ScaleDownUtilizationThreshold": 50, "SkipNodesWithLocalStorage": true,
            "SkipNodesWithSystemPods": true, "IgnoreDaemonSetsUtilization": null,
        },
    }))
}

pub fn check_flags(flags: &Value) -> Result<(), Error> {
    let well_formed = |flag: &Value| flag.text().contains('=') && !flag.text().starts_with('-');
    require(flags.items().iter().all(well_formed), "An extra argument must read key=value, without dashes.")
}

fn checked_arguments(arguments: &Value) -> Result<Value, Error> {
    COMPONENTS.iter().try_for_each(|component| check_flags(&arguments[component]))?;
    Ok(COMPONENTS.iter().map(|component| (*component, arguments[component].clone())).collect())
}

fn require_managed(world: &World, request: &Request) -> Result<(), Error> {
    let kind = &clusters::running(world, request)?.wire["shown"]["ClusterType"];
    require(kind == clusters::MANAGED, "Only a managed cluster supports this action.")
}

pub fn arguments(world: &mut World, request: &Request) -> Outcome {
    reply(json!({"ClusterExtraArgs": clusters::find(world, request)?.wire["arguments"]}))
}

/// A component that is left out loses its arguments.
pub fn modify_arguments(world: &mut World, request: &Request) -> Outcome {
    require_managed(world, request)?;
    let arguments = checked_arguments(&request.json["ClusterExtraArgs"])?;
    clusters::work(world, request, "Upgrading", |cluster| cluster.wire["arguments"] = arguments)
}

pub fn autoscaler(world: &mut World, request: &Request) -> Outcome {
    reply(json!({"ClusterAsGroupOption": clusters::find(world, request)?.wire["autoscaler"]}))
}

pub fn modify_autoscaler(world: &mut World, request: &Request) -> Outcome {
    let options = &request.json["ClusterAsGroupOption"];
    one_of(options, "Expander", &["random", "most-pods", "least-waste", "priority"])?;
    within(options, "ScaleDownUtilizationThreshold", 0, 100)?;
    clusters::running_mut(world, request)?.wire["autoscaler"].extend_with(options);
    done()
}

pub fn authentication(world: &mut World, request: &Request) -> Outcome {
    reply(clusters::find(world, request)?.wire["authentication"].clone())
}

pub fn modify_authentication(world: &mut World, request: &Request) -> Outcome {
    require_managed(world, request)?;
    let cluster = clusters::running_mut(world, request)?;
    let (mut accounts, oidc) = (request.json["ServiceAccounts"].clone(), request.json["OIDCConfig"].clone());
    if accounts["UseTKEDefault"].is_true() {
        let has_own = !accounts["Issuer"].text().is_empty() || !accounts["JWKSURI"].text().is_empty();
        require(!has_own, "UseTKEDefault excludes Issuer and JWKSURI.")?;
        let issuer = format!("https://{}-oidc.tke.tencentcs.com/id/{}", cluster.region, cluster.id);
        accounts.extend_with(&json!({"JWKSURI": format!("{issuer}/openid/v1/jwks"), "Issuer": issuer}));
    }
    let state = &mut cluster.wire["authentication"]["LatestOperationState"];
    if state == "Updating" {
        return Err(error("FailedOperation.TaskAlreadyRunning", "The options are being changed already."));
    }
    *state = json!("Updating");
    clusters::later(world, request, move |cluster| {
        let options = &mut cluster.wire["authentication"];
        options["ServiceAccounts"].extend_with(&accounts);
        options["OIDCConfig"].extend_with(&oidc);
        options["LatestOperationState"] = json!("Success");
    })
}

pub fn modify_image(world: &mut World, request: &Request) -> Outcome {
    let (os, image) = catalog::system(request.json["ImageId"].text())?;
    clusters::running_mut(world, request)?.wire["shown"]
        .extend_with(&json!({"ClusterOs": os, "ImageId": image}));
    done()
}

pub fn modify_runtime(world: &mut World, request: &Request) -> Outcome {
    let cluster = clusters::running_mut(world, request)?;
    let (own, of_pools) =
        (&request.json["ClusterRuntimeConfig"], request.json["NodePoolRuntimeConfig"].items());
    for runtime in of_pools.iter().chain([own]).filter_map(|config| config["RuntimeType"].as_str()) {
        catalog::check_runtime(runtime)?;
    }
    for config in of_pools {
        let pool = cluster.pools.get_mut(config["NodePoolId"].text()).ok_or_else(pools::query_failed)?;
        pool.wire["shown"]["RuntimeConfig"].extend_with(&json!({"RuntimeVersion": config["RuntimeVersion"]}));
    }
    cluster.wire["shown"].extend_with(&json!({"RuntimeVersion": own["RuntimeVersion"]}));
    done()
}
