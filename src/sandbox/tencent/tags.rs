//! Tags.

use serde_json::{Value, json};

use super::api::{self, error, reply, require};
use super::clusters;
use crate::sandbox::http::{Error, Fields, Outcome, Request};
use crate::sandbox::objects::{Labels, from_pairs, to_pairs};
use crate::sandbox::world::World;

const RESERVED_KEYS: [&str; 3] = ["qcloud", "tencent", "project"];
const VALUES_PER_KEY: usize = 1000;

/// Checks a list of tags, and counts its values against the account's quota. A value is never freed.
pub fn accept(world: &mut World, list: &Value) -> Result<Labels, Error> {
    let tags = from_pairs(list, "Key", "Value");
    require(tags.len() <= 50, "A resource may have 50 tags.")?;
    for (key, value) in &tags {
        require(
            !key.is_empty() && !RESERVED_KEYS.contains(&key.as_str()),
            "A tag key is empty or reserved.",
        )?;
        if world.limits {
            let used = world.records.entry(format!("tag:{key}")).or_insert(json!({}));
            if used[value].is_null() && used.as_object().is_some_and(|used| used.len() >= VALUES_PER_KEY) {
                return Err(error(
                    "LimitExceeded.TagValue",
                    format!("The tag key {key} has too many values."),
                ));
            }
            used[value] = json!(true);
        }
    }
    Ok(tags)
}

pub fn show(tags: &Labels) -> Value {
    api::nullable(to_pairs(tags, "Key", "Value"))
}

pub fn matches(tags: &Labels, filter: &str, wanted: &str) -> bool {
    tags.iter().any(|(key, value)| match filter {
        "tag-key" => key == wanted,
        "tag-value" => value == wanted,
        "Tags" => wanted.split(':').eq([key, value]),
        _ => filter.strip_prefix("tag:") == Some(key) && value == wanted,
    })
}

/// Replaces the whole set, in the background.
pub fn modify(world: &mut World, request: &Request) -> Outcome {
    if clusters::running(world, request)?.wire["tag_task"] == "running" {
        return Err(error("FailedOperation.TaskAlreadyRunning", "The tags are being changed already."));
    }
    let tags = accept(world, &request.json["Tags"])?;
    let reaches_pools = request.json["SyncNodePoolTags"].is_true();
    clusters::running_mut(world, request)?.wire["tag_task"] = json!("running");
    clusters::later(world, request, move |cluster| {
        for pool in cluster.pools.values_mut().filter(|_| reaches_pools) {
            pool.tags.extend(tags.clone());
        }
        cluster.tags = tags;
        cluster.wire["tag_task"] = json!("done");
    })?;
    reply(json!({"Tags": request.json["Tags"]}))
}

pub fn status(world: &mut World, request: &Request) -> Outcome {
    match clusters::find(world, request)?.wire["tag_task"].as_str() {
        Some(status) => reply(json!({"Status": status})),
        None => Err(error("FailedOperation.TaskNotFound", "The cluster's tags were never changed.")),
    }
}
