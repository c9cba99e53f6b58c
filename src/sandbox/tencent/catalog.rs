//! What is on offer: versions (even minors only), runtimes, systems, levels and regions.

use serde_json::{Value, json};

use super::api::{error, invalid, listing, reply};
use crate::sandbox::catalog::minors;
use crate::sandbox::http::{Error, Fields, Outcome, Request};
use crate::sandbox::world::World;

pub const LEVELS: [&str; 9] = ["L5", "L20", "L50", "L100", "L200", "L500", "L1000", "L3000", "L5000"];
pub const DEFAULT_OS: &str = "tlinux3.1x86_64";
pub const DEFAULT_RUNTIME_VERSION: &str = "1.7.28";
const OS_FAMILIES: [&str; 6] = ["tlinux", "tencentos", "ubuntu", "centos", "redhat", "rocky"];
const IMAGES: [(&str, &str); 5] = [
    (DEFAULT_OS, "img-eb30mz89"),
    ("tlinux2.4x86_64", "img-hdt9xxkt"),
    ("tlinux4_x86_64_public", "img-6n21msk1"),
    ("ubuntu20.04x86_64", "img-22trbn9x"),
    ("ubuntu22.04x86_64", "img-487zeit5"),
];
const REGIONS: [&str; 8] = [
    "ap-guangzhou",
    "ap-shanghai",
    "ap-beijing",
    "ap-hongkong",
    "ap-singapore",
    "ap-tokyo",
    "eu-frankfurt",
    "na-ashburn",
];

pub fn offered() -> Vec<String> {
    minors().filter(|version| version.minor % 2 == 0).map(|version| version.to_string()).collect()
}

pub fn version_not_supported(version: &str) -> Error {
    error("FailedOperation.ClusterVersionNotSupport", format!("The version {version} is not supported."))
}

pub fn check_runtime(runtime: &str) -> Result<(), Error> {
    match runtime {
        "containerd" => Ok(()),
        _ => Err(invalid(format!("The runtime {runtime} is not supported from Kubernetes 1.24."))),
    }
}

/// How a system's name or an image's id reads back: the system, and the image if it is a custom one.
pub fn system(name: &str) -> Result<(&str, &str), Error> {
    if let Some((os, _)) = IMAGES.iter().find(|(_, image)| *image == name) {
        Ok((os, ""))
    } else if name.starts_with("img-") {
        Ok((DEFAULT_OS, name))
    } else if OS_FAMILIES.iter().any(|family| name.to_lowercase().starts_with(family)) {
        Ok((name, ""))
    } else {
        Err(error("InternalError.OsNotSupport", format!("The system {name} is not supported.")))
    }
}

/// The image that a machine gets, given what [`system`] returned.
pub fn image<'a>(os: &Value, custom_image: &'a Value) -> &'a str {
    let stock = IMAGES.iter().find(|(name, _)| os == name).unwrap_or(&IMAGES[0]).1;
    custom_image.as_str().filter(|id| !id.is_empty()).unwrap_or(stock)
}

pub fn versions(world: &mut World, _: &Request) -> Outcome {
    let show = |version| json!({"Name": "k8s", "Version": version, "Remark": ""});
    listing("VersionInstanceSet", world.list(offered()), show)
}

pub fn runtimes(_: &mut World, request: &Request) -> Outcome {
    let version = request.json["K8sVersion"].text();
    if !offered().iter().any(|offered| offered == version) {
        return Err(version_not_supported(version));
    }
    reply(json!({"OptionalRuntimes": [{
        "RuntimeType": "containerd",
        "RuntimeVersions": ["1.6.9", DEFAULT_RUNTIME_VERSION],
        "DefaultVersion": DEFAULT_RUNTIME_VERSION,
    }]}))
}

pub fn images(world: &mut World, _: &Request) -> Outcome {
    let show = |(os, id)| json!({"OsName": os, "ImageId": id, "Arch": "amd64", "Status": "online"});
    listing("OSImageSeriesSet", world.list(IMAGES), show)
}

pub fn levels(world: &mut World, _: &Request) -> Outcome {
    listing(
        "Items",
        world.list(LEVELS),
        |level| json!({"Name": level, "Alias": level, "NodeCount": level[1..].parse::<u32>().ok(), "Enable": true}),
    )
}

pub fn regions(world: &mut World, _: &Request) -> Outcome {
    listing("RegionInstanceSet", world.list(REGIONS), |name| json!({"RegionName": name, "Status": "alluser"}))
}
