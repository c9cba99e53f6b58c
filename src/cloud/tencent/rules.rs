//! What Tencent is known to refuse in machines, tags and flags.

use crate::{
    cloud::{PASSWORD_CLASSES, classes_in},
    model::{
        errors::FieldErrors,
        formats,
        spec::{Billing, BillingMode, Disk, Login, Machine, PublicIp, TextMap, tencent::TencentMachine},
    },
};

const LARGEST_SCRIPT: usize = 16 * 1024;

/// Takes a field's path within the machine, and the rule that it breaks.
type Refuse<'a> = &'a mut dyn FnMut(&str, &str);

pub fn login(login: &Login, refuse: Refuse<'_>) {
    if login.key_pair.as_ref().is_some_and(|id| !id.starts_with("skey-")) {
        refuse("login.key_pair", "must be the key pair's id, such as skey-abcd1234");
    }
    let Some(password) = &login.password else { return };
    if !(8..=30).contains(&password.len()) || classes_in(password, &PASSWORD_CLASSES) < 2 {
        refuse(
            "login.password",
            "must be 8 to 30 characters of ASCII, with two of: upper case, lower case, digits, symbols",
        );
    }
}

pub fn public_ip(address: &PublicIp, refuse: Refuse<'_>) {
    if address.enabled == Some(true) && address.bandwidth_mbps.unwrap_or(0) == 0 {
        refuse("public_ip.bandwidth_mbps", "must be above 0 for a public address");
    }
}

pub fn billing(billing: &Billing, refuse: Refuse<'_>) {
    match billing.mode {
        Some(BillingMode::Prepaid) if billing.period_months.is_none() => {
            refuse("billing.period_months", "is required for prepaid machines");
        }
        Some(BillingMode::Spot) if billing.max_price.is_none() => {
            refuse("billing.max_price", "is required for spot machines");
        }
        _ => {}
    }
}

pub fn data_disks(disks: &[Disk], attached: bool, refuse: Refuse<'_>) {
    for (index, disk) in disks.iter().enumerate() {
        let mut refuse = |name: &str, rule: &str| refuse(&format!("data_disks.{index}.{name}"), rule);
        let mount = &disk.mount;
        if disk.size_gib.is_some_and(|size| size % 10 != 0) && !attached {
            refuse("size_gib", "must be a multiple of 10");
        }
        if disk.kms_key_id.is_some() && disk.encrypted != Some(true) {
            refuse("kms_key_id", "needs encrypted: true");
        }
        let is_fast = matches!(disk.r#type.as_deref(), Some("CLOUD_HSSD" | "CLOUD_TSSD"));
        if disk.throughput_mbps > Some(0) && !(is_fast && disk.size_gib > Some(460)) {
            refuse("throughput_mbps", "needs a CLOUD_HSSD or CLOUD_TSSD disk of more than 460 GiB");
        }
        if mount.path.is_none() && (attached || mount.file_system.is_some()) {
            refuse("mount.path", "is required to mount the disk");
        }
        match (attached, &mount.device) {
            (true, None) => refuse("mount.device", "is required for a disk of an attached server"),
            (false, Some(_)) => refuse("mount.device", "is only for a disk of an attached server"),
            _ => {}
        }
        let for_purchase = [
            ("snapshot_id", disk.snapshot_id.is_some()),
            ("encrypted", disk.encrypted.is_some()),
            ("throughput_mbps", disk.throughput_mbps.is_some()),
            ("delete_with_machine", disk.delete_with_machine.is_some()),
        ];
        for (name, _) in for_purchase.iter().filter(|(_, set)| *set && attached) {
            refuse(name, "a disk of an attached server keeps its own; remove it");
        }
    }
}

pub fn script(name: &str, text: Option<&str>, refuse: Refuse<'_>) {
    if text.is_some_and(|text| text.len() > LARGEST_SCRIPT) {
        refuse(name, "must be at most 16 KiB");
    }
}

pub fn own_settings(own: &TencentMachine, machine: &Machine, refuse: Refuse<'_>) {
    script("user_data", own.user_data.as_deref(), refuse);
    if own.renew_flag.is_some() && machine.billing.mode != Some(BillingMode::Prepaid) {
        refuse("renew_flag", "needs billing.mode prepaid");
    } else if own.renew_flag.is_some() && machine.billing.auto_renew.is_some() {
        refuse("renew_flag", "set either this or billing.auto_renew");
    }
    if own.data_disk_path.is_some() && machine.data_disks.len() > 1 {
        refuse("data_disk_path", "is for machines with one data disk; give each disk a mount instead");
    }
    let is_label = |part: &str| formats::name(part).is_ok();
    if own.host_name.as_ref().is_some_and(|name| !name.split('.').all(is_label)) {
        refuse("host_name", "must be lower-case letters and digits, with hyphens or dots between them");
    }
}

pub fn flags(path: &str, flags: &TextMap, errors: &mut FieldErrors) {
    for name in flags.keys().filter(|name| name.is_empty() || name.starts_with('-') || name.contains('=')) {
        errors.entry(path, name, "must be a flag's name without its dashes, such as max-pods");
    }
}

pub fn tags(tags: &TextMap, errors: &mut FieldErrors) {
    let is_reserved = |key: &&String| {
        let stem = key.split(':').next().unwrap_or_default();
        ["qcloud", "tencent", "project"].contains(&stem)
    };
    for key in tags.keys().filter(is_reserved) {
        errors.entry("tags", key, "Tencent reserves this key; choose another");
    }
}
