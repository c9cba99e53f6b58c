//! A cluster that somebody else made, from the requests that they would have sent.

use serde_json::json;

use super::errors::ensure;
use super::{Operator, clusters, nodes, operator, pools};
use crate::sandbox::emulator::Seed;
use crate::sandbox::http::Error;
use crate::sandbox::ids;
use crate::sandbox::world::World;

pub fn plant(world: &mut World, seed: &Seed) -> Result<String, Error> {
    let operator = Operator::of(world);
    let has_project = operator.projects().iter().any(|(region, _)| *region == seed.region);
    ensure(has_project, "The account has no project in this region.")?;
    let spec = json!({
        "type": "VirtualMachine", "flavor": "cce.s2.large",
        "version": seed.version.as_ref().map(|version| format!("v{}", version.trim_start_matches('v'))),
        "hostNetwork": {"vpc": ids::uuid(), "subnet": ids::uuid()},
        "containerNetwork": {"mode": "overlay_l2"},
    });
    let cluster =
        clusters::build(world, &seed.region, &json!({"metadata": {"name": seed.name}, "spec": spec}))?;

    let template = json!({
        "flavor": operator.pick("c6.large.2", "s3.large.2"), "az": operator::first_zone(&seed.region),
        "os": operator.pick("Huawei Cloud EulerOS 2.0", "HCE OS 2.0"), "login": {"sshKey": "ops"},
        "rootVolume": {"size": 40, "volumetype": "SSD"}, "dataVolumes": [{"size": 100, "volumetype": "SSD"}],
    });
    let mut built = Vec::new();
    for pool in &seed.pools {
        let spec = json!({"initialNodeCount": pool.size, "nodeTemplate": template});
        built.push(pools::build(
            operator,
            &cluster,
            &json!({"metadata": {"name": pool.name}, "spec": spec}),
        )?);
    }

    let id = cluster.id.clone();
    clusters::add(world, cluster);
    for pool in built {
        let pool_id = pool.id.clone();
        world.add_pool(&id, pool);
        nodes::scale(world, &pool_id);
    }
    Ok(id)
}
