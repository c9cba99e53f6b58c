//! Creates that the cloud carries out long after it answered them with an error.

use serde_json::{Value, json};

use super::{
    on_all_clouds,
    stories::{self, Subject},
    trial::{Act, Trial},
};
use crate::support::{CLUSTER, Setup, Site, merged};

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
async fn a_deleted_cluster_warns_of_a_create_that_may_still_land() {
    let mut trial = Trial::new("alibaba").await;
    let cluster = stories::cluster(&trial.site);
    trial.site.cloud.fault(json!({"effect": "late", "on": {"action": "create"}, "times": 1})).await;
    trial.play(&[cluster.create(), cluster.delete()]).await;
    trial.site.cloud.heal().await;

    let marker = trial.site.cloud.cluster().await["tags"]["fleetwright-id"].take();
    let marker = marker.as_str().unwrap();
    let failure: Value = trial.site.events("type=failure").await.pop().unwrap();
    trial.site.world.run("wait --gone cluster shop", "").expect(0, &[marker]);
    for told in
        [trial.site.last_deletion().await, failure.to_string(), trial.site.world.service.process.log()]
    {
        assert!(told.contains(marker), "{told}");
    }
}

#[tokio::test]
async fn a_pause_just_after_a_claim_does_not_shorten_the_settle_time() {
    let site = Site::with("ionos", Setup::default().with("LEASE", "20s")).await;
    // The first claim reaches the worker two seconds after the database has read its clock.
    let delay = "
        CREATE SEQUENCE claims;
        CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN PERFORM pg_sleep(2) WHERE nextval('claims') = 1; RETURN NULL; END $$;
        CREATE TRIGGER dawdle AFTER UPDATE ON work FOR EACH ROW
        WHEN (NEW.fence IS NOT NULL) EXECUTE FUNCTION dawdle()";
    sqlx::raw_sql(delay).execute(&mut site.world.database().await).await.unwrap();
    site.cloud.fault(json!({"effect": "server_error", "on": {"action": "create"}, "times": 1})).await;
    site.apply(std::slice::from_ref(&site.cluster)).await.expect(200);
    site.ready(CLUSTER).await;

    let creates = site.cloud.requests().await.into_iter().filter(|request| request["action"] == "create");
    let microseconds: Vec<i64> = creates.map(|request| request["at"].as_i64().unwrap()).collect();
    assert!(matches!(microseconds[..], [first, second] if second - first >= 1_500_000), "{microseconds:?}");
}
