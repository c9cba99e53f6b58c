//! Every field works: `tests/fields/<provider>.yaml` creates with each, and changes each that can change.
//!
//! Each YAML document of such a file is a stage: a list of resources. The first mention of a resource
//! creates it, and each later one is a merge patch. After each stage all must be at rest with no
//! drift, which means that each readable field was read back, and the cloud must get no more writes.

use std::collections::{BTreeMap, BTreeSet};

use fleetwright::{
    cloud,
    model::{
        document,
        field::{Change, Field, Role},
        json,
        kind::Kind,
        schema,
        shape::Shape,
        spec::Provider,
        yaml,
    },
};
use serde_json::Value;

use crate::support::{Site, file, items, merged, path_of};

on_every_cloud!(every_field_is_created_read_back_and_changed);

async fn every_field_is_created_read_back_and_changed(site: Site) {
    let mut known: BTreeMap<String, Value> = BTreeMap::new();
    let (mut set, mut changed) = (BTreeSet::new(), BTreeSet::new());
    let provider: Provider = site.provider.parse().unwrap();
    for stage in yaml::parse(&file(&format!("tests/fields/{provider}.yaml"))).unwrap() {
        let mut batch = Vec::new();
        for node in document::documents_in(std::slice::from_ref(&stage)) {
            let patch = document::from_yaml(node, None);
            let (path, kind) = (path_of(&patch), patch["kind"].as_str().unwrap().parse().unwrap());
            let old = known.get(&path).cloned();
            let new = merged(old.as_ref().unwrap_or(&Value::Null), patch);
            for row in cloud::driver(provider, kind).unwrap().table() {
                let value = json::get(&new["spec"], &row.path);
                set.extend(paths_set(row, value).into_iter().map(|path| (kind, path)));
                if old.as_ref().is_some_and(|old| json::get(&old["spec"], &row.path) != value) {
                    changed.insert((kind, row.path.clone()));
                }
            }
            batch.push(new.clone());
            known.insert(path, new);
        }
        site.apply(&batch).await.expect(200);
        assert_at_rest(&site, &known, stage.line).await;
    }

    let mut untested = Vec::new();
    for (kind, row) in rows(provider).filter(|(kind, _)| !kind.in_kubernetes()) {
        let unset = all_paths(row).into_iter().filter(|path| !set.contains(&(kind, path.clone())));
        untested.extend(unset.map(|path| format!("{kind} {path} is never set")));
        let can_change = matches!(
            row.change,
            Change::InPlace | Change::NewNodesOnly | Change::RebuildsNodes | Change::GrowOnly
        );
        if can_change && !changed.contains(&(kind, row.path.clone())) {
            untested.push(format!("{kind} {} is never changed", row.path));
        }
    }
    assert!(untested.is_empty(), "{untested:#?}");
}

async fn assert_at_rest(site: &Site, known: &BTreeMap<String, Value>, line: u64) {
    let clusters =
        || known.iter().filter(|(_, document)| document["kind"] == "Cluster").map(|(path, _)| path);
    for path in known.keys().rev() {
        let status = site.at_rest(path).await["status"].take();
        let rests =
            status["phase"] == "hibernated" || (status["phase"] == "ready" && status.get("drift").is_none());
        assert!(rests, "after the stage at line {line}, {path} is {status:#}");
    }
    let writes = site.cloud.writes().await;
    futures_util::future::join_all(clusters().map(|path| site.after_some_checks(path))).await;
    assert_eq!(site.cloud.writes().await, writes, "a write at rest after the stage at line {line}");
    assert_eq!(site.events("type=drift_found").await, [] as [Value; 0], "after the stage at line {line}");
}

fn rows(provider: Provider) -> impl Iterator<Item = (Kind, &'static Field)> {
    let tables =
        Kind::ALL.iter().filter_map(move |&kind| Some((kind, cloud::driver(provider, kind)?.table())));
    tables.flat_map(|(kind, table)| {
        table.iter().filter(|row| row.role == Role::Input).map(move |row| (kind, row))
    })
}

/// The row's path, and those of its members.
fn all_paths(row: &Field) -> Vec<String> {
    let members = row.members().iter().filter(|member| member.role == Role::Input).flat_map(all_paths);
    members.map(|path| format!("{}.{path}", row.path)).chain([row.path.clone()]).collect()
}

/// Those of [`all_paths`] that `value` sets.
fn paths_set(row: &Field, value: Option<&Value>) -> Vec<String> {
    let Some(value) = value else { return Vec::new() };
    let holders = if value.is_array() { items(value) } else { std::slice::from_ref(value) };
    let members = holders.iter().flat_map(|holder| {
        row.members().iter().flat_map(|member| paths_set(member, json::get(holder, &member.path)))
    });
    members.map(|path| format!("{}.{path}", row.path)).chain([row.path.clone()]).collect()
}

/// The shape at a dotted path, looking through lists.
fn shape_at<'s>(shape: &'s Shape, path: &str) -> Option<&'s Shape> {
    path.split('.').try_fold(shape, |shape, name| {
        if let Shape::List(item) = shape { item.member(name) } else { shape.member(name) }
    })
}

/// The dotted paths of the fields that hold no further ones.
fn leaf_paths(shape: &Shape) -> Vec<String> {
    match shape {
        Shape::List(item) => leaf_paths(item),
        Shape::Object(members) if members.is_empty() => Vec::new(),
        Shape::Object(members) => members
            .iter()
            .flat_map(|(name, member)| {
                leaf_paths(&member.shape)
                    .into_iter()
                    .map(move |rest| format!("{name}.{rest}").trim_end_matches('.').to_owned())
            })
            .collect(),
        _ => vec![String::new()],
    }
}

#[test]
fn every_row_names_a_field_of_the_schema() {
    for &provider in Provider::ALL {
        for (kind, row) in rows(provider) {
            for path in all_paths(row) {
                assert!(
                    shape_at(schema::spec_shape(kind), &path).is_some(),
                    "{provider} has a row for {kind} {path}"
                );
            }
        }
    }
}

/// A block's structs serve pools, nodes and masters alike, so a row on any of them counts.
#[test]
fn no_field_of_a_clouds_own_block_is_without_a_row() {
    let rows: Vec<&Field> =
        Provider::ALL.iter().flat_map(|&provider| rows(provider)).map(|(_, row)| row).collect();
    let ends =
        |path: &str| (path.split('.').next().map(String::from), path.rsplit('.').next().map(String::from));
    let mapped: BTreeSet<_> = rows.iter().flat_map(|row| all_paths(row)).map(|path| ends(&path)).collect();
    let is_own = |path: &String| {
        ["alibaba.", "tencent.", "cce.", "ionos."].iter().any(|block| path.starts_with(block))
    };
    for &kind in Kind::ALL {
        for path in leaf_paths(schema::spec_shape(kind)).into_iter().filter(is_own) {
            let goes_whole =
                |row: &&Field| row.members().is_empty() && path.starts_with(&format!("{}.", row.path));
            assert!(
                mapped.contains(&ends(&path)) || rows.iter().any(goes_whole),
                "no cloud has a row for {kind} {path}"
            );
        }
    }
}
