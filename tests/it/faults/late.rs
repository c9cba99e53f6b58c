//! Creates that the cloud carries out long after it answered them with an error.

use serde_json::{Value, json};

use super::{
    on_all_clouds,
    stories::{self, Subject},
    trial::{Act, Trial},
};
use crate::support::merged;

/// Plays `acts`, whose first create lands only afterwards. What that makes must go again.
async fn land_after(trial: &mut Trial, acts: &[Act]) {
    trial.site.cloud.fault(json!({"effect": "late", "on": {"action": "create"}, "times": 1})).await;
    trial.play(acts).await;
    trial.site.cloud.heal().await;
    trial.settle().await;
}

#[tokio::test]
async fn a_late_object_is_removed_whatever_has_become_of_its_record() {
    on_all_clouds(async |provider| {
        let mut trial = Trial::new(provider).await;
        let (cluster, pool) = (stories::cluster(&trial.site), stories::pool(&trial.site, "workers"));
        land_after(&mut trial, &[cluster.create()]).await;
        land_after(&mut trial, &[pool.create(), pool.delete()]).await;
        trial.play(&stories::furnishing(&trial.site)[1..]).await;
        land_after(&mut trial, &[pool.create(), pool.replace().unwrap()]).await;
        trial.site.assert_quiet().await;
    })
    .await;
}

#[tokio::test]
async fn a_surplus_pool_is_destroyed_even_if_its_record_would_detach() {
    let mut trial = Trial::new("tencent").await;
    let (cluster, pool) = (stories::cluster(&trial.site), stories::pool(&trial.site, "workers"));
    let document = merged(&pool.document, json!({"policy": {"on_delete": "detach"}}));
    trial.play(&[cluster.create()]).await;
    land_after(&mut trial, &[Subject { document, ..pool }.create()]).await;
}

#[tokio::test]
async fn the_last_event_of_a_cluster_warns_of_a_create_that_may_still_land() {
    let mut trial = Trial::new("alibaba").await;
    let cluster = stories::cluster(&trial.site);
    trial.site.cloud.fault(json!({"effect": "late", "on": {"action": "create"}, "times": 1})).await;
    trial.play(&[cluster.create(), cluster.delete()]).await;
    trial.site.cloud.heal().await;

    let marker = trial.site.cloud.cluster().await["tags"]["fleetwright-id"].take();
    let last_words: Value = trial.site.events("type=deleted").await.pop().unwrap()["message"].take();
    assert!(last_words.as_str().unwrap().contains(marker.as_str().unwrap()), "{last_words}");
}
