//! A cluster that somebody else made, from the requests that they would have sent.

use serde_json::{Value, json};

use super::{catalog, clusters};
use crate::sandbox::catalog::complete;
use crate::sandbox::emulator::{Seed, SeedPool};
use crate::sandbox::http::Error;
use crate::sandbox::ids;
use crate::sandbox::world::World;

pub fn plant(world: &mut World, seed: &Seed) -> Result<String, Error> {
    let vswitch = format!("vsw-{}", ids::alphanumeric(21));
    let pool = |pool: &SeedPool| {
        json!({
            "nodepool_info": {"name": pool.name},
            "scaling_group": {
                "vswitch_ids": [vswitch], "instance_types": ["ecs.g7.xlarge"], "key_pair": "ops",
                "system_disk_category": "cloud_essd", "system_disk_size": 40, "desired_size": pool.size,
            },
        })
    };
    let body = json!({
        "name": seed.name, "region_id": seed.region,
        "kubernetes_version": seed.version.as_deref().map(|minor| complete(minor, catalog::versions())),
        "cluster_type": "ManagedKubernetes", "cluster_spec": "ack.pro.small", "endpoint_public_access": true,
        "vpcid": format!("vpc-{}", ids::alphanumeric(21)), "vswitch_ids": [vswitch],
        "container_cidr": "172.20.0.0/16", "service_cidr": "172.21.0.0/20", "addons": [{"name": "flannel"}],
        "nodepools": seed.pools.iter().map(pool).collect::<Value>(),
    });
    Ok(clusters::add(world, &body)?.cluster_id)
}
