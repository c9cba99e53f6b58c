//! The fields of an ACK node pool, and the rules that span them.

use std::sync::LazyLock;

use super::{
    machine,
    names::{self, PAIRS},
};
use crate::{
    cloud::Review,
    model::{
        errors::FieldErrors,
        field::{Codec, Compare, Field, field, observed, refused},
        spec::{BillingMode, NodePoolSpec},
    },
};

pub const MODIFY: &str = "ModifyClusterNodePool";
pub const UPGRADE: &str = "UpgradeClusterNodepool";

pub static TABLE: LazyLock<Vec<Field>> = LazyLock::new(|| {
    let for_new_nodes = |row: Field| row.update(MODIFY).new_nodes_only();
    let mut rows: Vec<Field> = template().into_iter().chain(purchase()).map(for_new_nodes).collect();
    rows.extend(general());
    rows
});

fn group(path: &str, key: &str) -> Field {
    field(path).wire(&format!("/scaling_group/{key}"))
}

fn kubernetes(path: &str, key: &str) -> Field {
    field(path).wire(&format!("/kubernetes_config/{key}"))
}

/// What new machines are made of.
fn template() -> Vec<Field> {
    let mut rows = vec![
        group("subnet_ids", "vswitch_ids").compare(Compare::Set).range(1, 8).required(),
        group("machine.system_disk.size_gib", "system_disk_size").range(20, 2048),
        group("machine.system_disk.encrypted", "system_disk_encrypted"),
        group("machine.system_disk.kms_key_id", "system_disk_kms_key_id"),
        group("machine.data_disks", "data_disks").codec(machine::data_disk()).range(0, 10),
        group("machine.security_group_ids", "security_group_ids").compare(Compare::Set),
        group("machine.public_ip.bandwidth_mbps", "internet_max_bandwidth_out")
            .range(0, 100)
            .note("Above 0, each node gets a public address."),
        group("machine.public_ip.charge_mode", "internet_charge_type")
            .one_of(["PayByBandwidth", "PayByTraffic"]),
        kubernetes("machine.pre_install", "pre_user_data").codec(Codec::Base64),
        kubernetes("machine.post_install", "user_data").codec(Codec::Base64),
        kubernetes("unschedulable", "unschedulable"),
        kubernetes("alibaba.cpu_policy", "cpu_policy").one_of(machine::CPU_POLICIES),
        kubernetes("alibaba.cloud_monitor", "cms_enabled"),
        group("alibaba.system_disk_performance", "system_disk_performance_level")
            .one_of(["PL0", "PL1", "PL2", "PL3"]),
    ];
    rows.extend(machine::rows("machine", "/scaling_group"));
    rows
}

/// Which machines are bought, and on what terms. `purchase.rs` maps these together.
fn purchase() -> Vec<Field> {
    let rows = [
        field("machine.type").required(),
        field("machine.fallback_types").range(0, 9),
        field("machine.billing.mode").note("ACK never releases prepaid machines."),
        field("machine.billing.period_months").one_of((1..=9).chain([12, 24, 36, 48, 60])),
        field("machine.billing.auto_renew"),
        field("machine.billing.renewal_months").one_of([1, 2, 3, 6, 12, 24, 36, 48, 60]),
        field("machine.billing.max_price").note("Holds for each of the instance types."),
        field("alibaba.period_weeks").range(1, 4),
        field("alibaba.renewal_weeks").range(1, 3),
    ];
    rows.map(Field::read_by_driver).into()
}

fn general() -> Vec<Field> {
    let bounds = Codec::Rows(vec![
        field("min").wire("/min_instances").range(0, 2000),
        field("max").wire("/max_instances").range(1, 2000),
    ]);
    // ACK would switch on each task that is not mentioned.
    let management = Codec::Rows(vec![
        field("enabled").wire("/enable"),
        field("auto_repair").wire("/auto_repair").default(false),
        field("auto_upgrade").wire("/auto_upgrade").default(false),
        field("auto_patch").wire("/auto_vul_fix").default(false),
    ]);
    vec![
        field("cloud_name").wire("/nodepool_info/name").update(MODIFY),
        group("size", "desired_size").range(0, 2000).update(MODIFY),
        field("autoscaling").wire("/auto_scaling").codec(bounds).update(MODIFY),
        kubernetes("node_labels", "labels").codec(PAIRS).compare(Compare::Keys).update(MODIFY),
        kubernetes("taints", "taints").compare(Compare::Keys).update(MODIFY),
        group("tags", "tags").codec(PAIRS).compare(Compare::Keys).range(0, 19).update(MODIFY),
        kubernetes("machine.runtime", "runtime").one_of(["containerd"]).replace(),
        group("machine.role", "ram_role_name").replace(),
        field("machine.max_pods").wire("/node_config/kubelet_configuration/maxPods").replace(),
        group("alibaba.multi_zone_policy", "multi_az_policy")
            .one_of(["PRIORITY", "COST_OPTIMIZED", "BALANCE"])
            .update(MODIFY),
        field("alibaba.resource_group_id").wire("/nodepool_info/resource_group_id").update(MODIFY),
        field("alibaba.management").wire("/management").codec(management).update(MODIFY),
        field("version").compare(Compare::Version).update(UPGRADE).rebuilds_nodes().inherited(),
        refused("zones", "on ACK the zones follow from subnet_ids"),
        observed("state", "/status/state"),
        observed("ready_nodes", "/status/serving_nodes"),
        observed("outputs.total_nodes", "/status/total_nodes"),
        observed("outputs.scaling_group_id", "/scaling_group/scaling_group_id"),
    ]
}

pub fn check(review: &Review<'_>, errors: &mut FieldErrors) {
    let spec: NodePoolSpec = review.typed();
    names::check_name(spec.cloud_name.as_deref(), errors);
    names::check_tags(&spec.tags, errors);
    names::check_own_keys("node_labels", &spec.node_labels, errors);
    machine::check("machine", &spec.machine, errors);
    check_term(&spec, errors);
    for (index, disk) in spec.machine.data_disks.iter().enumerate() {
        if disk.mount.file_system.is_some() && disk.mount.path.is_none() {
            errors.spec(&format!("machine.data_disks.{index}.mount.path"), "is required with file_system");
        }
    }
    let management = &spec.alibaba.management;
    let needs_key_pair = management.enabled || spec.machine.os.as_deref() == Some("ContainerOS");
    if needs_key_pair && spec.machine.login.password.is_some() {
        errors.spec("machine.login.password", "a managed pool and ContainerOS take only a key_pair");
    }
    let tasks = [management.auto_repair, management.auto_upgrade, management.auto_patch];
    if !management.enabled && tasks.contains(&Some(true)) {
        errors.spec("alibaba.management", "must be enabled for any of its tasks to run");
    }
}

fn check_term(spec: &NodePoolSpec, errors: &mut FieldErrors) {
    let (billing, own) = (&spec.machine.billing, &spec.alibaba);
    if own.period_weeks.is_some() && billing.mode != Some(BillingMode::Prepaid) {
        errors.spec("alibaba.period_weeks", "needs machine.billing.mode prepaid");
    }
    if own.period_weeks.is_some() && billing.period_months.or(billing.renewal_months).is_some() {
        errors.spec("alibaba.period_weeks", "a term and its renewals are in weeks or in months, not both");
    }
    if own.renewal_weeks.is_some() && own.period_weeks.is_none() {
        errors.spec("alibaba.renewal_weeks", "needs alibaba.period_weeks");
    }
}
