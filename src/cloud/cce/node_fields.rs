//! The fields of a single node, and the rules between them.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::{
    Cce, Tables, attach, billing,
    machine::{self, KEY_PAIR, PASSWORD},
    rules,
    server::{BIND, RESET_PASSWORD, RESIZE_BANDWIDTH, SWAP_KEY, TAG},
};
use crate::{
    cloud::Review,
    model::{
        errors::FieldErrors,
        field::{Codec, Compare, Field, Read, Table, field, observed, overridden, refused},
        json,
        spec::NodeSpec,
    },
};

pub(super) const RENAME: &str = "UpdateNode";
pub(super) const LONGEST_NAME: usize = 56;

pub(super) const ADDRESS_ID: &str = "machine.public_ip.id";
pub(super) const BANDWIDTH: &str = "machine.public_ip.bandwidth_mbps";
const NEW_ADDRESS: [&str; 3] = [BANDWIDTH, "machine.public_ip.type", "machine.public_ip.charge_mode"];

/// A pool's template reports these, but a node does not.
const UNREPORTED: [&str; 4] =
    ["machine.image_id", "machine.max_pods", "machine.pre_install", "machine.post_install"];

pub(super) static TABLES: LazyLock<Tables> = LazyLock::new(|| Tables::new(huawei(), otc()));

static WITH_REINSTALL: LazyLock<Tables> = LazyLock::new(|| Tables {
    huawei: attach::with_reinstall(&TABLES.huawei),
    otc: attach::with_reinstall(&TABLES.otc),
});

pub(super) fn table_for(cce: Cce, spec: &Value) -> &'static Table {
    let may_reinstall = json::get(spec, attach::ALLOW_REINSTALL) == Some(&json!(true));
    if may_reinstall { WITH_REINSTALL.of(cce) } else { TABLES.of(cce) }
}

fn huawei() -> Vec<Field> {
    let fixed_ip = Codec::With(|address| json!([address]), |address| Some(address.clone()));
    let mut rows = overridden(machine_rows(Cce::Huawei), vec![billing::renewal(machine::BILLING)]);
    rows.extend([
        field("cloud_name").wire("/metadata/name").update(RENAME),
        field("server_id"),
        field("erase_disks").local(),
        field(attach::ALLOW_REINSTALL).local(),
        field("zone").wire("/spec/az").replace(),
        field("subnet_id").wire("/spec/nodeNicSpec/primaryNic/subnetId").replace(),
        field("cce.private_ip")
            .send("/spec/nodeNicSpec/primaryNic/fixedIps")
            .read("/status/privateIP")
            .codec(fixed_ip)
            .replace(),
        field("node_labels").send("/spec/k8sTags").compare(Compare::With(same_labels)).range(0, 20).replace(),
        field("taints").send("/spec/taints").range(0, 20).replace(),
        field("machine.placement_group_id").wire("/spec/ecsGroupId").replace(),
        machine::tags("/spec").read("/server/tags").update(TAG),
        field("machine.public_ip.enabled").read_by_driver().replace(),
        field(ADDRESS_ID)
            .send("/spec/publicIP/ids/0")
            .read("/address/id")
            .update(BIND)
            .note("An empty id unbinds the address."),
        field(BANDWIDTH)
            .send("/spec/publicIP/eip/bandwidth/size")
            .read("/address/bandwidth_size")
            .range(1, 2000)
            .update(RESIZE_BANDWIDTH),
        field("machine.public_ip.type")
            .send("/spec/publicIP/eip/iptype")
            .replace()
            .note("`5_bgp` by default."),
        field("machine.public_ip.charge_mode")
            .send("/spec/publicIP/eip/bandwidth/chargemode")
            .one_of(["bandwidth", "traffic"])
            .replace(),
        machine::password("/spec").update(RESET_PASSWORD),
        // Last, since its end settles every change that is left.
        machine::key_pair("/spec").update(SWAP_KEY).note("A change needs `cce.private_key`."),
        field("cce.private_key").local(),
        refused("pool", "CCE does not tell an attached server from a pool's own; attach it without a pool"),
        observed("state", "/status/phase"),
        observed("server_id", "/status/serverId"),
        observed("private_ip", "/status/privateIP"),
        observed("public_ip", "/status/publicIP"),
        observed("outputs.key_pair", "/spec/login/sshKey"),
    ]);
    rows
}

fn otc() -> Vec<Field> {
    let mut rows = machine_rows(Cce::Otc);
    rows.extend([
        machine::key_pair("/spec").read("/spec/login/sshKey").replace(),
        field("cce.public_key").send("/spec/extendParam/publicKey").replace(),
        field("cce.labels").send("/metadata/labels").replace(),
        field("cce.annotations").send("/metadata/annotations").replace(),
        refused("cce.private_key", "OTC cannot change the key pair of a running node"),
    ]);
    rows
}

/// These cannot be read, so all of them are ours, and dropping one is a change too.
fn same_labels(desired: &Value, applied: &Value) -> bool {
    desired == applied || (json::is_blank(desired) && json::is_blank(applied))
}

fn machine_rows(cce: Cce) -> Vec<Field> {
    let mut rows = machine::rows(cce, "/spec", machine::unrevised);
    for row in rows.iter_mut().filter(|row| UNREPORTED.contains(&row.path.as_str())) {
        row.read = Read::Never;
    }
    rows
}

pub(super) fn check(cce: Cce, review: &Review, errors: &mut FieldErrors) {
    let spec: NodeSpec = review.typed();
    rules::name(review, 1..=LONGEST_NAME, cce.pick("-.", "-"), errors);
    rules::tags(cce, &spec.tags, errors);
    machine::check(cce, review, &spec.machine, spec.cce.storage.as_ref(), errors);
    machine::check_labels(&spec.node_labels, errors);
    match spec.server_id {
        Some(_) => attach::check(table_for(cce, review.spec), review, errors),
        None => {
            review.require(&["machine.type", "zone"], "unless server_id is set", errors);
            review.forbid(&[attach::ALLOW_REINSTALL], "needs server_id; use policy.allow_replace", errors);
        }
    }
    check_address(review, &spec, errors);
    if cce == Cce::Huawei {
        check_login_change(review, errors);
    }
    if review.policy.allows_replace() {
        let reason = "a successor cannot have the same address; remove this or policy.allow_replace";
        review.forbid(&["cce.private_ip", ADDRESS_ID], reason, errors);
    }
    if !spec.tags.is_empty() {
        review.forbid(&["cce.labels"], "OTC takes either these or tags", errors);
    }
}

fn check_address(review: &Review, spec: &NodeSpec, errors: &mut FieldErrors) {
    let brings_its_own = review.is_set(ADDRESS_ID);
    match spec.machine.public_ip.enabled {
        Some(false) if brings_its_own => errors.spec(ADDRESS_ID, "contradicts enabled: false"),
        _ if brings_its_own => {
            review.forbid(&NEW_ADDRESS, "is for a new address, not one with an id", errors)
        }
        Some(true) => {
            review.require(&[BANDWIDTH], "for a new address; or set the id of one of yours", errors)
        }
        _ => review.forbid(&NEW_ADDRESS, "needs machine.public_ip.enabled: true", errors),
    }
    if review.changes(ADDRESS_ID) && had(review, BANDWIDTH) {
        errors
            .spec(ADDRESS_ID, "the node has an address that was made for it, which this would leave billed");
    }
}

/// The key pair service logs in to the running server to swap its key.
fn check_login_change(review: &Review, errors: &mut FieldErrors) {
    for (path, other) in [(KEY_PAIR, PASSWORD), (PASSWORD, KEY_PAIR)] {
        if review.changes(path) && had(review, other) {
            errors.spec(path, "a running node keeps its kind of login; add a new node and delete this one");
        }
    }
    if review.changes(KEY_PAIR) && had(review, KEY_PAIR) && !review.has("cce.private_key") {
        errors.spec(
            "cce.private_key",
            "is required to change the key pair: the private key of the present one",
        );
    }
}

fn had(review: &Review, path: &str) -> bool {
    review.before.is_some_and(|before| json::get(before, path).is_some())
}
