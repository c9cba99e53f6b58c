//! CCE's node spec, which is both a node's `spec` and a pool's `nodeTemplate`.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use sha_crypt::{PasswordHasher, ShaCrypt};

use super::{Cce, billing, disks};
use crate::{
    cloud::{Review, classes_in},
    model::{
        errors::FieldErrors,
        field::{Codec, Compare, Field, field, overridden, refused},
        json,
        object::Object,
        spec::{Machine, TextMap, cce::CceStorage},
    },
};

pub(super) const BILLING: &str = "machine.billing";
pub(super) const KEY_PAIR: &str = "machine.login.key_pair";
pub(super) const PASSWORD: &str = "machine.login.password";

/// CCE puts this label on every pool.
pub(super) const POOL_LABEL: &str = "cce.cloud.com/cce-nodepool";

const PASSWORD_MARKS: &str = "!@$%^-_=+[{}]:,./?";

/// Of both scripts together, once they are encoded.
const LONGEST_SCRIPTS: usize = 10240;

/// The rows of the node spec at `root`. `revise(row, pointer)` says what becomes of those that Huawei
/// lets a pool change for its new nodes, at that pointer of the template.
pub(super) fn rows(cce: Cce, root: &str, revise: fn(Field, &str) -> Field) -> Vec<Field> {
    let fixed = |row: Field, pointer: &str| row.wire(&format!("{root}{pointer}")).replace();
    let revised_at = |row: Field, pointer: &str, update: &str| revise(fixed(row, pointer), update);
    let revised = |row: Field, pointer: &str| revised_at(row, pointer, pointer);
    let script = |path: &str| field(path).codec(Codec::Base64);
    let mut rows = vec![
        fixed(field("machine.type"), "/flavor"),
        revised(field("machine.os"), "/os")
            .note("CCE may swap a retired system for a sibling, which shows as drift."),
        revised(field("machine.image_id"), "/extendParam/alpha.cce~1NodeImageID"),
        revised_at(disks::system_disk(cce), "/rootVolume", "/rootVolumeUpdate"),
        revised_at(disks::data_disks(cce), "/dataVolumes", "/dataVolumesUpdate"),
        revised(disks::storage(), "/storage"),
        revised(field("machine.runtime").one_of(["containerd", "docker"]), "/runtime/name"),
        revised(field("machine.role"), "/extendParam/agency_name"),
        revised(script("machine.pre_install"), "/extendParam/alpha.cce~1preInstall"),
        revised(script("machine.post_install"), "/extendParam/alpha.cce~1postInstall"),
        fixed(field("machine.max_pods").range(16, 256), "/extendParam/maxPods"),
    ];
    let terms = match cce {
        Cce::Huawei => {
            let price = field("machine.billing.max_price").codec(Codec::Text);
            let spot = vec![billing::mode(BILLING, root), fixed(price, "/extendParam/spotPrice")];
            overridden(billing::rows(BILLING, root), spot)
        }
        Cce::Otc => {
            rows.push(refused(PASSWORD, "OTC takes key pairs only; set machine.login.key_pair"));
            let no_spot = vec![refused("machine.billing.max_price", "OTC has no spot machines")];
            overridden(billing::otc_rows(BILLING, root), no_spot)
        }
    };
    rows.extend(terms.into_iter().map(Field::replace));
    rows
}

/// For [`rows`], where nothing can be revised.
pub(super) fn unrevised(row: Field, _: &str) -> Field {
    row
}

pub(super) fn key_pair(root: &str) -> Field {
    field(KEY_PAIR).send(&format!("{root}/login/sshKey"))
}

pub(super) fn password(root: &str) -> Field {
    field(PASSWORD).send(&format!("{root}/login/userPassword")).codec(Codec::With(root_password, |_| None))
}

pub(super) fn tags(root: &str) -> Field {
    let row = field("tags").send(&format!("{root}/userTags")).codec(Codec::Pairs("key", "value"));
    row.compare(Compare::Keys).range(0, 8)
}

/// CCE takes the base64 of a SHA-512 crypt string.
pub(super) fn root_password(password: &Value) -> Value {
    let password = password.as_str().unwrap_or_default();
    json!({"username": "root", "password": STANDARD.encode(crypt(password, &rand::random()))})
}

/// Twelve bytes make the longest salt that crypt(3) takes. CCE's examples leave the default rounds unsaid.
fn crypt(password: &str, salt: &[u8; 12]) -> String {
    let hash = ShaCrypt::SHA512.hash_password_with_salt(password.as_bytes(), salt);
    hash.expect("any password and salt can be hashed").as_str().replacen("rounds=5000$", "", 1)
}

/// Completes an object with what no row reads from its node spec at `root`.
pub(super) fn read_market(object: &mut Object, root: &str) {
    if json::text(&object.raw, &format!("{root}/extendParam/marketType")) == Some("spot") {
        json::set(&mut object.spec, "machine.billing.mode", json!("spot"));
    }
}

pub(super) fn check(
    cce: Cce,
    review: &Review,
    machine: &Machine,
    storage: Option<&CceStorage>,
    errors: &mut FieldErrors,
) {
    billing::check(BILLING, &machine.billing, review.adopting, errors);
    disks::check(machine, storage, errors);
    if machine.image_id.is_none() {
        review.require(&["machine.os"], "unless machine.image_id is set", errors);
    }
    match &machine.login.password {
        Some(password) if !is_strong(password) => errors.spec(
            PASSWORD,
            format!("must have 8 to 26 characters, from three of: A-Z, a-z, 0-9 and {PASSWORD_MARKS}"),
        ),
        Some(_) => {}
        None => review.require(&[KEY_PAIR], cce.pick("unless a password is set", "on otc"), errors),
    }
    let scripts = [&machine.pre_install, &machine.post_install].into_iter().flatten();
    if scripts.map(|script| STANDARD.encode(script).len()).sum::<usize>() > LONGEST_SCRIPTS {
        let path =
            if machine.post_install.is_some() { "machine.post_install" } else { "machine.pre_install" };
        errors.spec(path, format!("both scripts together may have about {} bytes", LONGEST_SCRIPTS / 4 * 3));
    }
    let uses_system_disk = storage.is_some_and(|storage| {
        storage.selectors.iter().any(|disks| disks.source.as_deref() == Some("system"))
    });
    if review.has("machine.data_disks") && machine.data_disks.is_empty() && !uses_system_disk {
        errors.spec(
            "machine.data_disks",
            "a node needs a data disk, unless cce.storage selects the system disk",
        );
    }
    let has_overlay = review.cluster["network"]["mode"] == "overlay_l2";
    if cce == Cce::Otc && has_overlay && machine.os.as_ref().is_some_and(|os| os.starts_with("Ubuntu")) {
        errors.spec("machine.os", "OTC does not run Ubuntu in the network mode overlay_l2");
    }
}

pub(super) fn check_labels(labels: &TextMap, errors: &mut FieldErrors) {
    let reserved = [POOL_LABEL, "kubernetes.io/", "os.architecture", "os.name", "os.version"];
    for key in labels.keys().filter(|key| reserved.iter().any(|start| key.starts_with(start))) {
        errors.entry("node_labels", key, "CCE sets this label itself; choose another");
    }
}

fn is_strong(password: &str) -> bool {
    let is_mark = |c: &char| PASSWORD_MARKS.contains(*c);
    let classes = [char::is_ascii_uppercase, char::is_ascii_lowercase, char::is_ascii_digit, is_mark];
    (8..=26).contains(&password.len()) && classes_in(password, &classes) >= 3
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_is_hashed_as_openssl_hashes_it() {
        // openssl passwd -6 -salt ................ 'Correct-h0rse'
        let expected = "$6$................$\
            HN3jfxmkKF4fQ9ou/QDzjVwwtaufzr4UzD077vMW3T8xcPntjdLv7D.nexaSSCcO3YkxgrP17gRDQbPpScBhP.";
        assert_eq!(crypt("Correct-h0rse", &[0; 12]), expected);
    }
}
