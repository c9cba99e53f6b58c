//! What pools, dedicated masters and attached servers have in common.

use crate::{
    cloud::{PASSWORD_CLASSES, classes_in},
    model::{
        errors::FieldErrors,
        field::{Codec, Field, field},
        spec::Machine,
    },
};

pub const CPU_POLICIES: [&str; 2] = ["none", "static"];
const DISK_TYPES: [&str; 5] =
    ["cloud_efficiency", "cloud_ssd", "cloud_essd", "cloud_auto", "cloud_essd_entry"];

/// The rows of the machine at `path` that pools and masters spell alike, under the pointer `group`.
pub fn rows(path: &str, group: &str) -> Vec<Field> {
    let row = |name: &str, key: &str| field(&format!("{path}.{name}")).wire(&format!("{group}/{key}"));
    vec![
        row("os", "image_type"),
        row("image_id", "image_id"),
        row("system_disk.type", "system_disk_category").one_of(DISK_TYPES),
        row("login.key_pair", "key_pair"),
        // It reads back encrypted.
        field(&format!("{path}.login.password")).send(&format!("{group}/login_password")),
        row("placement_group_id", "deploymentset_id"),
    ]
}

pub fn data_disk() -> Codec {
    Codec::Rows(vec![
        field("type").wire("/category"),
        field("size_gib").wire("/size").range(40, 32768),
        field("encrypted").wire("/encrypted").codec(Codec::Text),
        field("kms_key_id").wire("/kms_key_id"),
        field("snapshot_id").wire("/snapshot_id"),
        field("mount.path").wire("/mount_target"),
        field("mount.file_system").wire("/file_system").one_of(["ext4", "xfs"]),
    ])
}

pub fn check(path: &str, machine: &Machine, errors: &mut FieldErrors) {
    if machine.login.password.as_deref().is_some_and(|password| !is_password(password)) {
        errors.spec(
            &format!("{path}.login.password"),
            "must be 8 to 30 characters of ASCII, with three of: upper case, lower case, digits, symbols",
        );
    }
}

fn is_password(password: &str) -> bool {
    (8..=30).contains(&password.len()) && classes_in(password, &PASSWORD_CLASSES) >= 3
}
