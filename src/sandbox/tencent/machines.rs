//! The rules for buying a machine, which a launch configuration and `RunInstances` share.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::api::{check_ids, decode, invalid, one_of, require, within};
use super::settings;
use crate::sandbox::http::{Error, Fields};
use crate::sandbox::objects::Taint;
use crate::sandbox::rules;

pub const HOURLY: &str = "POSTPAID_BY_HOUR";
const DISK_TYPES: [&str; 8] = [
    "CLOUD_PREMIUM",
    "CLOUD_SSD",
    "CLOUD_BSSD",
    "CLOUD_HSSD",
    "CLOUD_TSSD",
    "CLOUD_BASIC",
    "LOCAL_BASIC",
    "LOCAL_SSD",
];

static TYPE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\w+\.(SMALL|MEDIUM|LARGE|([0-9]{1,3})XLARGE)([0-9]{1,4})$").expect("the pattern is valid")
});

/// The cores and gigabytes that a type's name spells, such as 4 and 8 for `S5.LARGE8`.
pub fn capacity(machine_type: &str) -> Result<(u32, u32), Error> {
    let parts = TYPE
        .captures(machine_type)
        .ok_or_else(|| invalid(format!("No InstanceType is `{machine_type}`.")))?;
    let number = |index: usize| parts[index].parse::<u32>().unwrap_or_default();
    let cores = match &parts[1] {
        "SMALL" => 1,
        "MEDIUM" => 2,
        "LARGE" => 4,
        _ => 4 * number(2),
    };
    Ok((cores, number(3)))
}

/// Checks a purchase, and fills in the cloud's defaults. The password is not kept.
pub fn settle(order: &Value) -> Result<Value, Error> {
    capacity(order["InstanceType"].text())?;
    check_disks(order)?;
    check_billing(order)?;
    check_login(&order["LoginSettings"])?;
    check_ids(order, "SecurityGroupIds", "sg")?;
    decode(order, "UserData")?;

    let mut machine = json!({"InstanceChargeType": HOURLY, "CamRoleName": "", "DataDisks": null});
    machine.extend_with(order);
    machine["LoginSettings"] = json!({"KeyIds": order["LoginSettings"]["KeyIds"]});
    machine["SystemDisk"] = json!({"DiskType": "CLOUD_PREMIUM", "DiskSize": 50});
    machine["SystemDisk"].extend_with(&order["SystemDisk"]);
    let bandwidth = order["InternetAccessible"]["InternetMaxBandwidthOut"].as_i64().unwrap_or(0);
    machine["InternetAccessible"] = json!({
        "InternetChargeType": "TRAFFIC_POSTPAID_BY_HOUR",
        "InternetMaxBandwidthOut": bandwidth,
        "PublicIpAssigned": bandwidth > 0,
    });
    machine["InternetAccessible"].extend_with(&order["InternetAccessible"]);
    let has_address = machine["InternetAccessible"]["PublicIpAssigned"].is_true();
    require(bandwidth > 0 || !has_address, "A public address needs InternetMaxBandwidthOut.")?;
    Ok(machine)
}

fn check_disks(order: &Value) -> Result<(), Error> {
    one_of(&order["SystemDisk"], "DiskType", &DISK_TYPES)?;
    within(&order["SystemDisk"], "DiskSize", 20, 2048)?;
    order["DataDisks"].items().iter().try_for_each(|disk| {
        one_of(disk, "DiskType", &DISK_TYPES)?;
        within(disk, "DiskSize", 10, 32000)
    })
}

fn check_billing(order: &Value) -> Result<(), Error> {
    one_of(order, "InstanceChargeType", &[HOURLY, "PREPAID", "SPOTPAID"])?;
    match order["InstanceChargeType"].text() {
        "PREPAID" => {
            let months = order["InstanceChargePrepaid"]["Period"].as_i64();
            let is_sold = matches!(months, Some(1..=12 | 24 | 36 | 48 | 60));
            require(is_sold, "InstanceChargePrepaid.Period must be 1 to 12, 24, 36, 48 or 60.")
        }
        "SPOTPAID" => {
            require(order["InstanceMarketOptions"].is_object(), "SPOTPAID needs InstanceMarketOptions.")
        }
        _ => Ok(()),
    }
}

pub fn check_login(login: &Value) -> Result<(), Error> {
    check_ids(login, "KeyIds", "skey")?;
    let Some(password) = login["Password"].as_str() else { return Ok(()) };
    require(login["KeyIds"].items().is_empty(), "LoginSettings takes Password or KeyIds, not both.")?;
    require(
        (8..=30).contains(&password.len()) && rules::character_classes(password) >= 2,
        "Password needs 8 to 30 characters of two classes.",
    )
}

/// Checks how a machine joins its cluster: `InstanceAdvancedSettings`, or the same fields of a pool.
pub fn check_joining(joining: &Value) -> Result<(), Error> {
    decode(joining, "UserScript")?;
    decode(joining, "PreStartUserScript")?;
    settings::check_flags(&joining["ExtraArgs"]["Kubelet"])?;
    joining["Taints"].items().iter().try_for_each(|taint| one_of(taint, "Effect", &Taint::EFFECTS))
}

/// A data disk is declared twice, and one that is mounted must have been bought.
pub fn check_mounts(joining: &Value, order: &Value) -> Result<(), Error> {
    let enough = joining["DataDisks"].items().len() <= order["DataDisks"].items().len();
    require(enough, "InstanceAdvancedSettings mounts a data disk that the machine does not have.")
}

pub fn read_taints(list: &Value) -> Vec<Taint> {
    let read = |taint: &Value| {
        let [key, value, effect] = ["Key", "Value", "Effect"].map(|field| taint[field].text().to_owned());
        Taint { key, value, effect }
    };
    list.items().iter().map(read).collect()
}

pub fn show_taints(taints: &[Taint]) -> Value {
    let show = |taint: &Taint| json!({"Key": taint.key, "Value": taint.value, "Effect": taint.effect});
    super::api::nullable(taints.iter().map(show).collect())
}
