//! A machine's disks, and how CCE divides them.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::Cce;
use crate::model::{
    errors::FieldErrors,
    field::{Codec, Field, field},
    spec::{
        Disk, Machine,
        cce::{CceStorage, CceVolumeGroup},
    },
};

const LAYOUTS: [&str; 2] = ["linear", "striped"];

pub(super) fn system_disk(cce: Cce) -> Field {
    field("machine.system_disk")
        .codec(disk(cce, (cce.pick(20, 40), 1024)))
        .default(json!({"type": "SSD", "size_gib": 40}))
}

pub(super) fn data_disks(cce: Cce) -> Field {
    field("machine.data_disks")
        .codec(disk(cce, (cce.pick(10, 100), 32768)))
        .range(0, 16)
        .default(json!([{"type": "SSD", "size_gib": 100}]))
}

fn disk(cce: Cce, (smallest, largest): (i64, i64)) -> Codec {
    let types: &[&str] =
        cce.pick(&["SAS", "SSD", "GPSSD", "ESSD", "GPSSD2", "ESSD2"], &["SAS", "SSD", "GPSSD", "ESSD"]);
    let mut rows = vec![
        field("type").wire("/volumetype").one_of(types.iter().copied()).required(),
        field("size_gib").wire("/size").range(smallest, largest).required(),
        field("encrypted").wire("/metadata/__system__encrypted").words([(true, "1"), (false, "0")]),
        field("kms_key_id").wire("/metadata/__system__cmkid"),
        field("cce.parameters").wire("/extendParam"),
    ];
    if cce == Cce::Huawei {
        rows.extend([
            field("iops").wire("/iops"),
            field("throughput_mbps").wire("/throughput"),
            field("cce.passthrough").wire("/hw:passthrough"),
        ]);
    }
    Codec::Rows(rows)
}

pub(super) fn storage() -> Field {
    let selector = vec![
        field("name").wire("/name"),
        field("source").wire("/storageType").one_of(["evs", "local", "system"]).default("evs"),
        field("disk_type").wire("/matchLabels/volumeType"),
        field("size_gib").wire("/matchLabels/size").codec(Codec::Text),
        field("encrypted").wire("/matchLabels/metadataEncrypted").words([(true, "1"), (false, "0")]),
        field("kms_key_id").wire("/matchLabels/metadataCmkid"),
        field("count").wire("/matchLabels/count").codec(Codec::Text),
    ];
    let percent = Codec::With(
        |share| format!("{share}%").into(),
        |share| Some(share.as_str()?.strip_suffix('%')?.parse::<u32>().ok()?.into()),
    );
    let space = vec![
        field("name").wire("/name").one_of(["kubernetes", "runtime", "share", "user"]),
        field("percent").wire("/size").codec(percent).range(1, 100),
        field("layout").wire("/lvmConfig/lvType").one_of(LAYOUTS),
        field("path").wire("/lvmConfig/path"),
        field("runtime_layout").wire("/runtimeConfig/lvType").one_of(LAYOUTS),
    ];
    let group = vec![
        field("name").wire("/name"),
        field("managed").wire("/cceManaged"),
        field("selectors").wire("/selectorNames").required(),
        field("spaces").wire("/virtualSpaces").codec(Codec::Rows(space)).required(),
    ];
    field("cce.storage").codec(Codec::Rows(vec![
        field("selectors").wire("/storageSelectors").codec(Codec::Rows(selector)).required(),
        field("groups").wire("/storageGroups").codec(Codec::Rows(group)).required(),
    ]))
}

/// The layout that CCE made up for a template picks the first data disk by size and type. This is that
/// layout for a new first disk; left as it was, it would match no disk on a new node.
pub(super) fn refitted_storage(template: &Value, new_disk: &Value) -> Option<Value> {
    let mut storage = template.get("storage")?.clone();
    let labels = storage.pointer_mut("/storageSelectors/0/matchLabels")?.as_object_mut()?;
    let wanted =
        [("size", json!(new_disk.get("size")?.to_string())), ("volumeType", new_disk["volumetype"].clone())];
    for (label, value) in wanted {
        labels.entry(label).and_modify(|old| *old = value);
    }
    Some(storage)
}

pub(super) fn check(machine: &Machine, storage: Option<&CceStorage>, errors: &mut FieldErrors) {
    check_disk("machine.system_disk", &machine.system_disk, errors);
    for (index, disk) in machine.data_disks.iter().enumerate() {
        let path = format!("machine.data_disks.{index}");
        check_disk(&path, disk, errors);
        let smallest = match (storage, index) {
            (None, _) => 100,
            (Some(_), 0) => 20,
            (Some(_), _) => 10,
        };
        if disk.size_gib.is_some_and(|size| size < smallest) {
            let hint = if storage.is_none() { ", unless cce.storage lays the disks out" } else { "" };
            errors.spec(&format!("{path}.size_gib"), format!("must be at least {smallest}{hint}"));
        }
    }
    if let Some(storage) = storage {
        check_storage(storage, errors);
    }
}

fn check_disk(path: &str, disk: &Disk, errors: &mut FieldErrors) {
    if matches!(disk.r#type.as_deref(), Some("GPSSD2" | "ESSD2")) && disk.iops.is_none() {
        errors.spec(&format!("{path}.iops"), "is required for this type of disk");
    }
    if disk.kms_key_id.is_some() && disk.encrypted != Some(true) {
        errors.spec(&format!("{path}.kms_key_id"), "needs encrypted: true");
    }
}

fn check_storage(storage: &CceStorage, errors: &mut FieldErrors) {
    let mut unused = HashSet::new();
    for (index, selector) in storage.selectors.iter().enumerate() {
        if !unused.insert(&selector.name) {
            errors.spec(&format!("cce.storage.selectors.{index}.name"), "another selector has this name");
        }
    }
    for (index, group) in storage.groups.iter().enumerate() {
        let path = format!("cce.storage.groups.{index}");
        if let Some(name) = group.selectors.iter().find(|name| !unused.remove(name)) {
            errors
                .spec(&format!("{path}.selectors"), format!("`{name}` is no selector, or is in use already"));
        }
        check_spaces(&format!("{path}.spaces"), group, errors);
    }
    if storage.groups.iter().filter(|group| group.managed == Some(true)).count() != 1 {
        errors.spec("cce.storage.groups", "exactly one group must be managed");
    }
}

fn check_spaces(path: &str, group: &CceVolumeGroup, errors: &mut FieldErrors) {
    if group.spaces.iter().map(|space| u64::from(space.percent)).sum::<u64>() > 100 {
        errors.spec(path, "must add up to at most 100 percent");
    }
    for (index, space) in group.spaces.iter().enumerate() {
        let mut refuse = |field: &str, rule: &str| errors.spec(&format!("{path}.{index}.{field}"), rule);
        match space.name.as_str() {
            "runtime" if space.layout.is_some() => refuse("layout", "the space runtime takes runtime_layout"),
            "runtime" => {}
            _ if space.runtime_layout.is_some() => {
                refuse("runtime_layout", "is for the space runtime; set layout")
            }
            _ => {}
        }
        let can_be_mounted = space.name == "user" && space.layout.is_some();
        if space.path.as_ref().is_some_and(|path| !path.starts_with('/') || !can_be_mounted) {
            refuse("path", "must be an absolute path, on a space named user that has a layout");
        }
    }
}
