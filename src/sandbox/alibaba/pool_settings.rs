//! Checks what a request says of a pool, and applies it.

use serde_json::{Value, json};

use super::errors::{self, ensure};
use super::input::{self, CHARGE_TYPE, DISK, INSTANCE_TYPE, NAME, PASSWORD, SECURITY_GROUP, VSWITCH};
use super::pools::AUTOSCALED_LABEL;
use super::tags;
use crate::sandbox::http::{Error, Fields};
use crate::sandbox::keys::sha256_hex;
use crate::sandbox::objects::{Bounds, Cluster, Pool, Taint, from_pairs};
use crate::sandbox::rules::{BASE64, Rule};

const RULES: &[(&str, Rule)] = &[
    ("nodepool_info.name", NAME),
    ("nodepool_info.type", Rule::OneOf(&["ess"])),
    ("scaling_group.vswitch_ids", Rule::Count(1, 8)),
    ("scaling_group.vswitch_ids.*", VSWITCH),
    ("scaling_group.instance_types", Rule::Count(1, 10)),
    ("scaling_group.instance_types.*", INSTANCE_TYPE),
    ("scaling_group.desired_size", Rule::Between(0, 2000)),
    ("scaling_group.login_password", PASSWORD),
    ("scaling_group.security_group_ids.*", SECURITY_GROUP),
    ("scaling_group.multi_az_policy", Rule::OneOf(&["PRIORITY", "COST_OPTIMIZED", "BALANCE"])),
    ("scaling_group.system_disk_category", DISK),
    ("scaling_group.system_disk_size", Rule::Between(20, 2048)),
    ("scaling_group.data_disks", Rule::Count(0, 10)),
    ("scaling_group.data_disks.*.category", DISK),
    ("scaling_group.data_disks.*.size", Rule::Between(40, 32768)),
    ("scaling_group.data_disks.*.encrypted", Rule::OneOf(&["true", "false"])),
    ("scaling_group.instance_charge_type", CHARGE_TYPE),
    ("scaling_group.period_unit", Rule::OneOf(&["Month", "Week"])),
    ("scaling_group.spot_strategy", Rule::OneOf(&["NoSpot", "SpotWithPriceLimit", "SpotAsPriceGo"])),
    ("kubernetes_config.taints.*.effect", Rule::OneOf(&Taint::EFFECTS)),
    ("kubernetes_config.cpu_policy", Rule::OneOf(&["none", "static"])),
    ("kubernetes_config.user_data", BASE64),
    ("kubernetes_config.pre_user_data", BASE64),
    ("auto_scaling.min_instances", Rule::Between(0, 2000)),
    ("auto_scaling.max_instances", Rule::Between(0, 2000)),
    ("auto_scaling.type", Rule::OneOf(&["cpu", "gpu", "gpushare", "spot"])),
];

/// The pool as a create or modify request leaves it. What is omitted stays, and an empty list clears.
pub fn revised(cluster: &Cluster, old: &Pool, body: &Value) -> Result<Pool, Error> {
    input::obey(body, RULES)?;
    let mut pool = old.clone();
    for (group, fields) in body.as_object().into_iter().flatten() {
        pool.wire[group].extend_with(&fields.without(&["name", "tags", "labels", "taints"]));
    }
    let (group, kubernetes) = (&body["scaling_group"], &body["kubernetes_config"]);
    if let Some(name) = body["nodepool_info"]["name"].as_str() {
        pool.name = name.to_owned();
    }
    if let Some(machine_type) = group["instance_types"][0].as_str() {
        pool.machine_type = machine_type.to_owned();
    }
    if group["tags"].is_array() {
        pool.tags = tags::read(&group["tags"])?;
    }
    if kubernetes["labels"].is_array() {
        pool.labels = from_pairs(&kubernetes["labels"], "key", "value");
        pool.labels.remove(AUTOSCALED_LABEL);
    }
    if kubernetes["taints"].is_array() {
        pool.taints = Taint::list(&kubernetes["taints"]);
    }
    set_login(&mut pool, group)?;
    set_size(&mut pool, body)?;
    set_management(cluster, &mut pool, &body["management"])?;
    let group = &pool.wire["scaling_group"];
    let needs_key_pair = pool.wire["management"]["enable"].is_true() || group["image_type"] == "ContainerOS";
    ensure(!needs_key_pair || group["login_password"] == "", "This pool takes only a key_pair.")?;
    check_billing(group)?;
    Ok(pool)
}

fn set_login(pool: &mut Pool, group: &Value) -> Result<(), Error> {
    let login = match (group["key_pair"].text(), group["login_password"].text()) {
        ("", "") => return Ok(()),
        (key_pair, "") => json!({"key_pair": key_pair, "login_password": ""}),
        // A password reads back encrypted.
        ("", password) => {
            json!({"key_pair": "", "login_password": sha256_hex(&(pool.id.clone() + password))})
        }
        _ => return Err(errors::invalid("key_pair and login_password exclude each other.")),
    };
    pool.wire["scaling_group"].extend_with(&login);
    Ok(())
}

fn set_size(pool: &mut Pool, body: &Value) -> Result<(), Error> {
    let count = |value: &Value| value.as_u64().map(|count| count as u32);
    let (scaling, desired) = (&body["auto_scaling"], count(&body["scaling_group"]["desired_size"]));
    if !scaling["enable"].as_bool().unwrap_or(pool.autoscaling.is_some()) {
        if pool.autoscaling.take().is_some() && desired.is_none() {
            return Err(errors::missing("scaling_group.desired_size"));
        }
        pool.size = desired.unwrap_or(pool.size);
        return Ok(());
    }
    if desired.is_some() {
        let message = "desired_size must be absent while autoscaling is on.";
        return Err(Error::new(400, "InvalidDesiredSizeOrCount.NotNull", message));
    }
    // Both bounds start at 0, so switching autoscaling on without them empties the pool.
    let old = pool.autoscaling.unwrap_or(Bounds { min: 0, max: 0 });
    let min = count(&scaling["min_instances"]).unwrap_or(old.min);
    let max = count(&scaling["max_instances"]).unwrap_or(old.max);
    ensure(min <= max, "min_instances cannot exceed max_instances.")?;
    (pool.autoscaling, pool.size) = (Some(Bounds { min, max }), pool.size.clamp(min, max));
    pool.wire["scaling_group"]["desired_size"] = json!(pool.size);
    Ok(())
}

fn set_management(cluster: &Cluster, pool: &mut Pool, management: &Value) -> Result<(), Error> {
    if !management["enable"].is_true() {
        return Ok(());
    }
    if cluster.addon_named("ack-node-problem-detector").is_none() {
        let message = "A managed node pool needs the add-on ack-node-problem-detector.";
        return Err(Error::new(400, "InvalidParameter.Management", message));
    }
    let stored = &mut pool.wire["management"];
    for switch in ["auto_repair", "auto_upgrade", "auto_vul_fix"] {
        stored[switch] = stored[switch].or(true);
    }
    Ok(())
}

fn check_billing(group: &Value) -> Result<(), Error> {
    if group["instance_charge_type"] != "PrePaid" {
        let lacks_limit =
            group["spot_strategy"] == "SpotWithPriceLimit" && group["spot_price_limit"].items().is_empty();
        return ensure(!lacks_limit, "SpotWithPriceLimit needs a spot_price_limit.");
    }
    let period = group["period"].as_u64().unwrap_or_default();
    let is_offered = match group["period_unit"].text() {
        "Week" => matches!(period, 1..=4),
        "Month" => matches!(period, 1..=9 | 12 | 24 | 36 | 48 | 60),
        _ => false,
    };
    ensure(is_offered, "A prepaid pool needs a period_unit and a period that is on offer.")?;
    ensure(group["spot_strategy"] == "NoSpot", "A prepaid pool cannot use spot instances.")
}
