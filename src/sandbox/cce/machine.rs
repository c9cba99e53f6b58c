//! The node spec: a single node's `spec`, and a pool's `nodeTemplate`.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::errors::{ensure, invalid};
use super::input::{self, UUID};
use super::{Operator, orders};
use crate::sandbox::http::{Error, Fields};
use crate::sandbox::objects::{Cluster, Labels, Taint};
use crate::sandbox::rules::{BASE64, Rule};

/// CCE adds this label to every pool, with the pool's name as its value.
pub const POOL_LABEL: &str = "cce.cloud.com/cce-nodepool";
pub const SCRIPTS: [&str; 2] = ["alpha.cce/preInstall", "alpha.cce/postInstall"];
pub const IMAGE: &str = "alpha.cce/NodeImageID";

const VOLUME_TYPE: Rule = Rule::OneOf(&["SAS", "SSD", "GPSSD", "ESSD", "GPSSD2", "ESSD2"]);
const RULES: &[(&str, Rule)] = &[
    ("rootVolume.volumetype", VOLUME_TYPE),
    ("dataVolumes", Rule::Count(0, 16)),
    ("dataVolumes.*.volumetype", VOLUME_TYPE),
    ("nodeNicSpec.primaryNic.subnetId", UUID),
    ("ecsGroupId", UUID),
    ("publicIP.ids.*", UUID),
    ("runtime.name", Rule::OneOf(&["containerd", "docker"])),
    ("k8sTags", Rule::Count(0, 20)),
    ("taints", Rule::Count(0, 20)),
    ("taints.*.effect", Rule::OneOf(&Taint::EFFECTS)),
    ("userTags", Rule::Count(0, 8)),
    ("extendParam.maxPods", Rule::Between(16, 256)),
    ("storage.storageSelectors.*.storageType", Rule::OneOf(&["evs", "local", "system"])),
    (
        "storage.storageGroups.*.virtualSpaces.*.name",
        Rule::OneOf(&["kubernetes", "runtime", "user", "share"]),
    ),
];

/// A checked spec, with what CCE fills in. Labels, taints and tags are apart from the rest.
pub struct Machine {
    pub spec: Value,
    pub labels: Labels,
    pub taints: Vec<Taint>,
    pub tags: Labels,
}

pub fn read(operator: Operator, cluster: &Cluster, given: &Value) -> Result<Machine, Error> {
    input::obey(given, RULES)?;
    orders::check_terms(operator, given)?;
    check_volumes(operator, given)?;
    check_scripts(&given["extendParam"])?;
    let zone = given["az"].text();
    ensure(
        zone == "random" || zone.starts_with(&cluster.region),
        "The zone is not in the cluster's region.",
    )?;

    let mut spec =
        json!({"billingMode": 0, "runtime": {"name": "containerd"}, "storage": default_storage(given)});
    spec.extend_with(&given.without(&["k8sTags", "taints", "userTags", "count"]));
    spec["os"] = json!(system(operator, cluster, given["os"].as_str())?);
    spec["login"] = login(operator, &given["login"])?;
    spec["extendParam"]["maxPods"] = given["extendParam"]["maxPods"].or(110);
    let subnet = &mut spec["nodeNicSpec"]["primaryNic"]["subnetId"];
    *subnet = subnet.or(cluster.wire["spec"]["hostNetwork"]["subnet"].clone());
    for volume in spec["dataVolumes"].as_array_mut().into_iter().flatten() {
        volume["extendParam"]["useType"] = volume["extendParam"]["useType"].or("docker");
    }

    let mut labels: Labels = serde_json::from_value(given["k8sTags"].clone()).unwrap_or_default();
    labels.remove(POOL_LABEL);
    let (taints, tags) = (Taint::list(&given["taints"]), input::tags(operator, &given["userTags"])?);
    Ok(Machine { spec, labels, taints, tags })
}

/// A retired system is swapped for a sibling without a word.
fn system<'a>(operator: Operator, cluster: &Cluster, wanted: Option<&'a str>) -> Result<&'a str, Error> {
    let own = operator.pick("Huawei Cloud EulerOS 2.0", "HCE OS 2.0");
    let has_overlay = cluster.wire["spec"]["containerNetwork"]["mode"] == "overlay_l2";
    match wanted.unwrap_or(own) {
        "EulerOS 2.5" => Ok("EulerOS 2.9"),
        name @ "Ubuntu 22.04" if !(operator.is_otc() && has_overlay) => Ok(name),
        name @ ("CentOS 7.6" | "EulerOS 2.10" | "Huawei Cloud EulerOS 1.1") if !operator.is_otc() => Ok(name),
        name if name == own || name == "EulerOS 2.9" => Ok(name),
        name => Err(Error::new(400, "CCE.01400018", format!("This cluster does not support {name}."))),
    }
}

/// The login as it reads back: a password is masked.
pub fn login(operator: Operator, given: &Value) -> Result<Value, Error> {
    const MASK: &str = "******";
    match (given["sshKey"].text(), given["userPassword"]["password"].text()) {
        (key, "") if !key.is_empty() => Ok(json!({"sshKey": key, "userPassword": {}})),
        _ if operator.is_otc() => Err(invalid("The login must be a key pair.")),
        ("", password) if password == MASK || is_hashed(password) => {
            Ok(json!({"userPassword": {"username": "root", "password": MASK}}))
        }
        _ => Err(invalid("The login must be either a key pair or the base64 of a SHA-512 crypt string.")),
    }
}

fn is_hashed(password: &str) -> bool {
    let crypt = BASE64_STANDARD.decode(password).unwrap_or_default();
    let parts: Vec<_> = crypt.split(|byte| *byte == b'$').collect();
    matches!(parts[..], [b"", b"6", salt, hash] if salt.len() <= 16 && hash.len() == 86)
}

fn check_scripts(extend_param: &Value) -> Result<(), Error> {
    let scripts = json!({"scripts": SCRIPTS.map(|name| extend_param[name].text())});
    input::obey(&scripts, &[("scripts.*", BASE64)])?;
    ensure(scripts["scripts"].strings().concat().len() <= 10240, "The scripts exceed 10240 characters.")
}

fn check_volumes(operator: Operator, spec: &Value) -> Result<(), Error> {
    let has_layout = !spec["storage"].is_null();
    let smallest_data_disk = if has_layout && !operator.is_otc() { 10 } else { 100 };
    let sizes = [
        ("rootVolume.size", Rule::Between(operator.pick(20, 40), 1024)),
        ("dataVolumes.*.size", Rule::Between(smallest_data_disk, 32768)),
    ];
    input::obey(spec, &sizes)?;
    for volume in spec["dataVolumes"].items().iter().chain([&spec["rootVolume"]]) {
        let is_provisioned = volume["volumetype"].text().ends_with('2');
        ensure(!is_provisioned || volume["iops"].is_number(), "GPSSD2 and ESSD2 disks need iops.")?;
        let metadata = &volume["metadata"];
        let is_consistent = metadata["__system__cmkid"].is_null() || metadata["__system__encrypted"] == "1";
        ensure(is_consistent, "A disk with a key must set __system__encrypted to \"1\".")?;
    }
    let selectors = spec["storage"]["storageSelectors"].items();
    let uses_system_disk = selectors.iter().any(|selector| selector["storageType"] == "system");
    ensure(uses_system_disk || !spec["dataVolumes"].items().is_empty(), "A node needs a data disk.")?;
    if has_layout { check_groups(spec["storage"]["storageGroups"].items(), selectors) } else { Ok(()) }
}

fn check_groups(groups: &[Value], selectors: &[Value]) -> Result<(), Error> {
    let managed = groups.iter().filter(|group| group["cceManaged"].is_true());
    ensure(managed.count() == 1, "Exactly one storage group must be cceManaged.")?;
    for group in groups {
        let is_known = |name: &Value| selectors.iter().any(|selector| selector["name"] == *name);
        ensure(
            group["selectorNames"].items().iter().all(is_known),
            "A storage group names an unknown selector.",
        )?;
        let share = |space: &Value| space["size"].text().strip_suffix('%')?.parse::<u8>().ok().map(u32::from);
        let total: Option<u32> = group["virtualSpaces"].items().iter().map(share).sum();
        ensure(total.is_some_and(|total| total <= 100), "Virtual spaces are whole percents, 100% at most.")?;
    }
    Ok(())
}

fn default_storage(spec: &Value) -> Value {
    let disk = &spec["dataVolumes"][0];
    let labels = json!({"size": disk["size"].to_string(), "volumeType": disk["volumetype"], "count": "1"});
    json!({
        "storageSelectors": [{"name": "cceUse", "storageType": "evs", "matchLabels": labels}],
        "storageGroups": [{
            "name": "vgpaas", "cceManaged": true, "selectorNames": ["cceUse"],
            "virtualSpaces": [{"name": "runtime", "size": "90%"}, {"name": "kubernetes", "size": "10%"}],
        }],
    })
}
