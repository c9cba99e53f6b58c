//! The direction of dependencies between modules, as ARCHITECTURE.md gives it.

use std::{collections::BTreeSet, fs, path::Path};

use regex::Regex;

use crate::support::repository;

/// Each module, and those that it may use. `cloud` and `kube` are one layer: `kube` is a driver of every cloud.
const LAYERS: &[(&str, &str)] = &[
    ("model", ""),
    ("plan", "model"),
    ("store", "model plan"),
    ("metrics", ""),
    ("cloud", "model plan store kube metrics"),
    ("kube", "model plan cloud"),
    ("reconcile", "model plan store cloud kube metrics"),
    ("service", "model plan store cloud kube reconcile"),
    ("console", ""),
    ("api", "model store service console metrics"),
    ("sandbox", ""),
    ("postgres", ""),
];

fn sources(path: &Path) -> Vec<String> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|ending| ending == "rs") => {
            vec![fs::read_to_string(path).unwrap()]
        }
        Err(_) => Vec::new(),
    }
}

#[test]
fn modules_depend_one_way() {
    // `crate::name`, or the names that start the lines of a `use crate::{…};` as rustfmt writes it.
    let (direct, group) =
        (Regex::new(r"\bcrate::(\w+)").unwrap(), Regex::new(r"(?ms)^use crate::\{(.*?)\};").unwrap());
    let in_group = Regex::new(r"(?m)(?:^ {4}|\A)(\w+)").unwrap();
    let modules: BTreeSet<&str> = LAYERS.iter().map(|(module, _)| *module).chain(["cli"]).collect();
    for (module, allowed) in LAYERS {
        let text = sources(&repository().join("src").join(module)).concat();
        let grouped = group
            .captures_iter(&text)
            .flat_map(|found| in_group.captures_iter(found.get(1).unwrap().as_str()));
        let used: BTreeSet<&str> =
            direct.captures_iter(&text).chain(grouped).map(|found| found.get(1).unwrap().as_str()).collect();
        let is_forbidden = |name: &&&str| *name != module && !allowed.split(' ').any(|other| other == **name);
        let forbidden: Vec<_> = used.intersection(&modules).filter(is_forbidden).collect();
        assert!(!text.is_empty() && forbidden.is_empty(), "{module} uses {forbidden:?}");
    }
}
