//! The rows and rules that pools, single nodes and masters share.
//!
//! A machine is ordered twice: its hardware from CVM or Auto Scaling, whose requests are nearly
//! alike, and its set-up as a node from TKE.

use serde_json::{Value, json};

use super::{
    codecs::{FLAGS, NUMERIC_SWITCH, SCRIPT, SPOT_BID},
    rules,
};
use crate::model::{
    errors::FieldErrors,
    field::{Codec, Compare, Field, Read, field},
    json,
    spec::{self, BillingMode, Disk, Machine, tencent::TencentMachine},
};

const AUTO_RENEW: &str = "NOTIFY_AND_AUTO_RENEW";
const MANUAL_RENEW: &str = "NOTIFY_AND_MANUAL_RENEW";
const SILENT_EXPIRY: &str = "DISABLE_NOTIFY_AND_MANUAL_RENEW";

/// Where a spec has its machine: the shared part, and Tencent's own.
#[derive(Clone, Copy)]
pub struct Paths {
    shared: &'static str,
    own: &'static str,
}

pub const WORKER: Paths = Paths { shared: "machine", own: "tencent.machine" };
pub const MASTER: Paths = Paths { shared: "control_plane.machine", own: "tencent.masters" };

impl Paths {
    fn shared(self, name: &str) -> Field {
        field(&format!("{}.{name}", self.shared))
    }

    fn own(self, name: &str) -> Field {
        field(&format!("{}.{name}", self.own))
    }

    /// What both a launch configuration and `RunInstances` take.
    pub fn hardware(self) -> Vec<Field> {
        let mut rows = vec![
            self.shared("type").wire("/InstanceType"),
            self.shared("system_disk.type").wire("/SystemDisk/DiskType").default("CLOUD_PREMIUM"),
            self.shared("system_disk.size_gib").wire("/SystemDisk/DiskSize").range(20, 2048).default(50),
            self.shared("data_disks").wire("/DataDisks").codec(Codec::Rows(data_disk())).range(0, 11),
            self.shared("login.key_pair")
                .wire("/LoginSettings/KeyIds")
                .codec(Codec::Single)
                .note("The key pair's id, which starts with skey-."),
            self.shared("login.password").send("/LoginSettings/Password"),
            self.shared("security_group_ids").wire("/SecurityGroupIds").note("The first takes precedence."),
            self.shared("role").wire("/CamRoleName"),
            self.shared("placement_group_id").wire("/DisasterRecoverGroupIds").codec(Codec::Single),
            self.own("security_agent").wire("/EnhancedService/SecurityService/Enabled"),
            self.own("monitoring_agent").wire("/EnhancedService/MonitorService/Enabled"),
        ];
        rows.extend(self.public_ip());
        rows.extend(self.billing());
        rows
    }

    fn public_ip(self) -> [Field; 4] {
        [
            self.shared("public_ip.enabled").wire("/InternetAccessible/PublicIpAssigned"),
            self.shared("public_ip.bandwidth_mbps").wire("/InternetAccessible/InternetMaxBandwidthOut"),
            self.shared("public_ip.charge_mode").wire("/InternetAccessible/InternetChargeType"),
            self.shared("public_ip.bandwidth_package_id").wire("/InternetAccessible/BandwidthPackageId"),
        ]
    }

    fn billing(self) -> [Field; 5] {
        let renewal = Codec::With(
            |renews| if renews == true { AUTO_RENEW } else { MANUAL_RENEW }.into(),
            |flag| Some((flag == AUTO_RENEW).into()),
        );
        let modes = [("on_demand", "POSTPAID_BY_HOUR"), ("prepaid", "PREPAID"), ("spot", "SPOTPAID")];
        [
            self.shared("billing.mode").wire("/InstanceChargeType").words(modes).default("on_demand"),
            self.shared("billing.period_months")
                .wire("/InstanceChargePrepaid/Period")
                .one_of((1..=12).chain([24, 36])),
            self.shared("billing.auto_renew").wire("/InstanceChargePrepaid/RenewFlag").codec(renewal),
            self.shared("billing.max_price").wire("/InstanceMarketOptions").codec(SPOT_BID),
            self.own("renew_flag").wire("/InstanceChargePrepaid/RenewFlag").one_of([
                AUTO_RENEW,
                MANUAL_RENEW,
                SILENT_EXPIRY,
            ]),
        ]
    }

    /// All that `RunInstances` takes for a server of its own.
    pub fn server(self) -> Vec<Field> {
        let mut rows = self.hardware();
        rows.push(self.own("host_name").send("/HostName").range(2, 60));
        rows.push(self.own("user_data").send("/UserData").codec(Codec::Base64));
        rows
    }

    /// What TKE does to the machine as it joins: its `InstanceAdvancedSettings`.
    pub fn setup(self) -> Vec<Field> {
        let rows = [
            self.shared("max_pods").send("/DesiredPodNumber").note("Needs the cluster's custom_pod_cidrs."),
            self.shared("pre_install").send("/PreStartUserScript").codec(SCRIPT),
            self.shared("post_install").send("/UserScript").codec(SCRIPT),
            self.own("data_disk_path").send("/MountTarget"),
            self.own("runtime_data_path").send("/DockerGraphPath"),
            self.own("kubelet_args").send("/ExtraArgs/Kubelet").codec(FLAGS).compare(Compare::Keys),
        ];
        rows.into_iter().map(|row| nested(row, "/InstanceAdvancedSettings", None)).collect()
    }

    fn machine(self, spec: &Value) -> Machine {
        json::get(spec, self.shared).map(spec::typed).unwrap_or_default()
    }

    /// The data disks as TKE mounts them. It tells them apart by type and size.
    pub fn mounts(self, spec: &Value) -> Vec<Value> {
        let mount = |disk: &Disk| {
            let mut mount = json!({
                "DiskType": disk.r#type.as_deref().unwrap_or("CLOUD_PREMIUM"),
                "DiskSize": disk.size_gib,
                "MountTarget": disk.mount.path.as_ref()?,
                "FileSystem": disk.mount.file_system.as_deref().unwrap_or("ext4"),
                "AutoFormatAndMount": true,
            });
            if let Some(device) = &disk.mount.device {
                mount["DiskPartition"] = device.as_str().into();
            }
            Some(mount)
        };
        self.machine(spec).data_disks.iter().filter_map(mount).collect()
    }

    /// What outlives the machines' deletion and is still billed.
    pub fn leftovers(self, spec: &Value, owner: &str) -> Vec<String> {
        let machine = self.machine(spec);
        let prepaid = machine.billing.mode == Some(BillingMode::Prepaid);
        let keeps_disks = machine.data_disks.iter().any(|disk| disk.delete_with_machine == Some(false));
        let kept = [(prepaid, "prepaid machines"), (keeps_disks, "data disks")];
        kept.iter().filter(|(stays, _)| *stays).map(|(_, what)| format!("{what} of {owner}")).collect()
    }

    /// `cluster` is the spec of the machine's cluster. `creates` is false for an adoption.
    pub fn check(self, spec: &Value, cluster: &Value, creates: bool, errors: &mut FieldErrors) {
        let machine = self.machine(spec);
        let own: TencentMachine = json::get(spec, self.own).map(spec::typed).unwrap_or_default();
        let mut refuse = |name: &str, rule: &str| errors.spec(&format!("{}.{name}", self.shared), rule);
        rules::login(&machine.login, &mut refuse);
        rules::public_ip(&machine.public_ip, &mut refuse);
        rules::data_disks(&machine.data_disks, spec.get("server_id").is_some(), &mut refuse);
        rules::script("pre_install", machine.pre_install.as_deref(), &mut refuse);
        rules::script("post_install", machine.post_install.as_deref(), &mut refuse);
        if creates {
            rules::billing(&machine.billing, &mut refuse);
        }
        if machine.os.is_some() && machine.image_id.is_some() {
            refuse("image_id", "set either os or image_id");
        }
        if machine.max_pods.is_some() && cluster["tencent"]["custom_pod_cidrs"] != true {
            refuse("max_pods", "needs a cluster with tencent.custom_pod_cidrs");
        }

        let mut refuse = |name: &str, rule: &str| errors.spec(&format!("{}.{name}", self.own), rule);
        rules::own_settings(&own, &machine, &mut refuse);
        if creates && own.host_name.is_none() && names_by_host(cluster) {
            refuse("host_name", "is required in a cluster that names its nodes by hostname");
        }
        rules::flags(&format!("{}.kubelet_args", self.own), &own.kubelet_args, errors);
    }
}

/// Whether a cluster's spec has its nodes named by host name, which must then be their server's name too.
pub fn names_by_host(cluster: &Value) -> bool {
    cluster["tencent"]["node_name_type"] == "hostname"
}

pub fn data_disk() -> Vec<Field> {
    vec![
        field("type").wire("/DiskType").default("CLOUD_PREMIUM"),
        field("size_gib").wire("/DiskSize").range(10, 32000).required(),
        field("snapshot_id").wire("/SnapshotId"),
        field("encrypted").wire("/Encrypt"),
        field("kms_key_id").wire("/KmsKeyId"),
        field("throughput_mbps").wire("/ThroughputPerformance"),
        field("delete_with_machine").wire("/DeleteWithInstance").default(true),
        field("mount.path"),
        field("mount.file_system").one_of(["ext3", "ext4", "xfs"]),
    ]
}

/// Whether a worker joins cordoned.
pub fn unschedulable() -> Field {
    field("unschedulable").send("/InstanceAdvancedSettings/Unschedulable").codec(NUMERIC_SWITCH)
}

/// Moves a row's pointers below `sent_in` of the request and `read_in` of the object, if it is read at all.
pub fn nested(row: Field, sent_in: &str, read_in: Option<&str>) -> Field {
    let read = match (&row.read, read_in) {
        (Read::At(pointer), Some(parent)) => Read::At(format!("{parent}{pointer}")),
        _ => Read::Never,
    };
    Field { create: row.create.as_ref().map(|pointer| format!("{sent_in}{pointer}")), read, ..row }
}

/// Adds a worker's mounts to the request that makes it. The disks are bought in another part.
pub fn add_mounts(body: &mut Value, spec: &Value) {
    let mounts = WORKER.mounts(spec);
    if !mounts.is_empty() {
        json::put(body, "/InstanceAdvancedSettings/DataDisks", mounts.into());
    }
}
