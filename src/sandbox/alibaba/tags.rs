//! Tags. They change at once, whatever the cluster is doing.

use serde_json::{Value, json};

use super::errors::{self, ensure, missing};
use super::input;
use crate::sandbox::emulator::Kind;
use crate::sandbox::http::{Error, Fields, Outcome, Reply, Request};
use crate::sandbox::objects::{Labels, from_pairs, to_pairs};
use crate::sandbox::world::World;

/// ACK puts this on every cluster and pool, with the cluster's id as its value.
const OWN_TAG: &str = "ack.aliyun.com";
const MOST_TAGS: usize = 20;

pub fn read(list: &Value) -> Result<Labels, Error> {
    let mut tags = from_pairs(list, "key", "value");
    tags.remove(OWN_TAG);
    ensure(tags.len() <= MOST_TAGS, "A resource has at most 20 tags.")?;
    for (key, value) in &tags {
        let is_reserved = [key, value].iter().any(|text| {
            text.starts_with("aliyun")
                || text.starts_with("acs:")
                || text.contains("http://")
                || text.contains("https://")
        });
        let fits = (1..=64).contains(&key.chars().count()) && value.chars().count() <= 128;
        ensure(
            fits && !is_reserved,
            &format!("The tag {key} is too long, has a reserved prefix or holds a URL."),
        )?;
    }
    Ok(tags)
}

fn with_own(tags: &Labels, cluster_id: &str) -> Labels {
    let mut tags = tags.clone();
    tags.insert(OWN_TAG.to_owned(), cluster_id.to_owned());
    tags
}

pub fn view(tags: &Labels, cluster_id: &str) -> Value {
    to_pairs(&with_own(tags, cluster_id), "key", "value")
}

/// The ids of the clusters that a call names, once all are known to exist in its region.
fn targets(world: &World, scope: &Value) -> Result<Vec<String>, Error> {
    ensure(scope["resource_type"] == "CLUSTER", "The resource_type must be CLUSTER.")?;
    let ids = scope["resource_ids"].strings();
    ensure((1..=50).contains(&ids.len()), "resource_ids must have 1 to 50 items.")?;
    let exists =
        |id: &String| world.clusters.get(id).is_some_and(|cluster| scope["region_id"] == cluster.region);
    if ids.iter().all(exists) { Ok(ids) } else { Err(errors::not_found(Kind::Cluster)) }
}

fn targets_in_query(world: &World, request: &Request) -> Result<Vec<String>, Error> {
    let scope = json!({
        "region_id": input::required(request, "region_id")?,
        "resource_type": input::required(request, "resource_type")?,
        "resource_ids": input::list(request, "resource_ids", "[string]")?,
    });
    targets(world, &scope)
}

pub fn list(world: &mut World, request: &Request) -> Outcome {
    let mut rows = Vec::new();
    for id in targets_in_query(world, request)? {
        let tags = with_own(&world.clusters[&id].tags, &id).into_iter();
        rows.extend(tags.map(|(key, value)| {
            json!({
                "resource_id": id, "resource_type": "CLUSTER", "tag_key": key, "tag_value": value,
            })
        }));
    }
    let rows = world.list(rows).items;
    Ok(Reply::ok(
        json!({"tag_resources": {"tag_resource": rows}, "next_token": "", "request_id": request.id}),
    ))
}

pub fn add(world: &mut World, request: &Request) -> Outcome {
    let body = input::body(request, "TagResources")?;
    let tags = read(&body["tags"])?;
    ensure(
        !tags.is_empty() && !tags.values().any(String::is_empty),
        "Tags and their values cannot be empty.",
    )?;
    for id in targets(world, body)? {
        let mut merged = world.clusters[&id].tags.clone();
        merged.extend(tags.clone());
        ensure(merged.len() <= MOST_TAGS, "A resource has at most 20 tags.")?;
        world.clusters.entry(id).and_modify(|cluster| cluster.tags = merged);
    }
    Ok(Reply::ok(json!({"RequestId": request.id})))
}

pub fn remove(world: &mut World, request: &Request) -> Outcome {
    let keys = input::list(request, "tag_keys", "[string]")?.strings();
    if keys.is_empty() && !input::flag(request, "all")? {
        return Err(missing("tag_keys"));
    }
    let stays = |key: &String| !keys.is_empty() && !keys.contains(key);
    for id in targets_in_query(world, request)? {
        world.clusters.entry(id).and_modify(|cluster| cluster.tags.retain(|key, _| stays(key)));
    }
    Ok(Reply::ok(json!({"RequestId": request.id})))
}

/// Other people's tags go too.
pub fn replace(world: &mut World, request: &Request) -> Outcome {
    input::cluster_mut(world, request)?.tags = read(input::body(request, "[Tag]")?)?;
    Ok(Reply::empty(200))
}
