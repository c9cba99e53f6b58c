//! What is refused of an application at request time.

use serde_json::Value;

use super::{
    parts,
    release::{is_blue_green, translate},
};
use crate::{
    cloud::Review,
    kube::{claim::SIZE, quantity},
    model::{errors::FieldErrors, formats::label_value, json},
};

pub fn check(review: &Review<'_>, errors: &mut FieldErrors) {
    check_versions(review, errors);
    // The translation would only repeat these, or stumble over what is missing.
    if !review.has("compose") || errors.is_about("/spec/version") {
        return;
    }
    let id = format!("any/{}", review.name);
    match translate(&id, review.spec) {
        Err(refusals) => {
            refusals.iter().for_each(|refusal| errors.also("/spec/compose", refusal.to_string()))
        }
        Ok(manifests) => {
            let before = review.before.and_then(|spec| translate(&id, spec).ok());
            for old in before.iter().flat_map(|before| &before.claims) {
                let new = manifests.claims.iter().find(|claim| parts::is_same(claim, old));
                if let Some(rule) = new.and_then(|new| impossible_change(old, new)) {
                    errors.also("/spec/compose", format!("{} {rule}", parts::title(old)));
                }
            }
        }
    }
}

fn check_versions(review: &Review<'_>, errors: &mut FieldErrors) {
    let (version, live) = (json::text(review.spec, "/version"), json::text(review.spec, "/live_version"));
    for (path, value) in [("version", version), ("live_version", live)] {
        label_value(value.unwrap_or_default()).unwrap_or_else(|rule| errors.spec(path, rule));
    }
    if !is_blue_green(review.spec) {
        if live.is_some() {
            errors.spec("live_version", "needs strategy blue_green");
        }
    } else if version.is_none() {
        errors.spec("version", "is required with strategy blue_green");
    } else if review.before.is_some_and(|before| json::text(before, "/version").is_none()) {
        errors.spec("strategy", "cannot tell the running Pods from new ones; give them a version first");
    }
}

fn impossible_change(old: &Value, new: &Value) -> Option<&'static str> {
    let size = |claim: &Value| claim.pointer(SIZE).and_then(quantity::gib);
    let differs = |field: &str| old["spec"][field] != new["spec"][field];
    if size(new) < size(old) {
        return Some("can only grow");
    }
    (differs("storageClassName") || differs("accessModes"))
        .then_some("keeps its storage class and access mode")
}
