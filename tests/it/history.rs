//! Events: what they say, and that the live stream has no gap and no repeat.

use futures_util::future::join_all;
use reqwest::{Method, Response};
use serde_json::{Value, json};

use crate::support::{Api, POOL, Reply, Service, Site, World, small_cluster};

/// A client of the live stream.
struct Reader {
    response: Response,
    pending: String,
    last_id: String,
}

impl Reader {
    async fn open(api: &Api, last_id: Option<&str>) -> Reader {
        let request = api.request(Method::GET, "events?kind=Cluster").header("accept", "text/event-stream");
        let response = last_id
            .into_iter()
            .fold(request, |request, id| request.header("last-event-id", id))
            .send()
            .await
            .unwrap();
        Reader {
            response: response.error_for_status().unwrap(),
            pending: String::new(),
            last_id: String::new(),
        }
    }

    async fn next(&mut self) -> Value {
        loop {
            let Some(end) = self.pending.find("\n\n") else {
                self.pending += str::from_utf8(&self.response.chunk().await.unwrap().unwrap()).unwrap();
                continue;
            };
            let frame: String = self.pending.drain(..end + 2).collect();
            let field = |name| frame.lines().find_map(|line| line.strip_prefix(name));
            self.last_id = field("id: ").unwrap_or(&self.last_id).into();
            if let Some(data) = field("data: ") {
                return serde_json::from_str(data).unwrap();
            }
        }
    }
}

#[tokio::test]
async fn a_stream_resumes_across_replicas_with_no_gap_or_repeat_under_concurrent_writers() {
    let world = World::api_only(&["ionos"]).await;
    let replica = Service::start(&world.setup);
    let apis = [world.api.clone(), replica.api()];
    let mut reader = Reader::open(&apis[0], None).await;

    let write = join_all((0..8).map(async |writer: usize| {
        for number in 0..20 {
            apis[writer % 2]
                .post("clusters", &small_cluster(&format!("c{writer}-{number}")))
                .await
                .expect(201);
        }
    }));
    let read = async {
        let mut seen = Vec::new();
        for count in 1..=160 {
            seen.push(reader.next().await);
            if count % 13 == 0 {
                reader = Reader::open(&apis[count % 2], Some(&reader.last_id)).await;
            }
        }
        seen
    };
    let (_, seen) = tokio::join!(write, read);
    assert_eq!(seen, world.api.events("kind=Cluster").await);
}

#[tokio::test]
async fn a_cursor_that_retention_has_passed_is_gone() {
    let mut world = World::api_only(&["ionos"]).await;
    let first = world.api.events("").await[0]["id"].to_string();
    sqlx::query("UPDATE events SET time = time - interval '31 days'")
        .execute(&mut world.database().await)
        .await
        .unwrap();
    world.restart();
    crate::support::eventually("old events to go", async || {
        world.api.events("").await.is_empty().then_some(()).ok_or("some".into())
    })
    .await;

    let resume = world
        .api
        .request(Method::GET, "events")
        .header("accept", "text/event-stream")
        .header("last-event-id", &first);
    assert_eq!(Reply::to(resume).await.expect(410)["code"], "cursor_expired");
    world.api.get(&format!("events?order=oldest&cursor={first}")).await.expect(410);
}

#[tokio::test]
async fn events_say_who_changed_what_and_each_cloud_write_with_its_request_id() {
    let site = Site::new("tencent").await;
    site.build().await;
    let before = site.events("").await.last().unwrap()["id"].clone();
    site.world.api_as("shop", "editor").await.change(POOL, json!({"node_labels": {"role": "db"}})).await;

    let events = site.events(&format!("cursor={before}&kind=NodePool")).await;
    let told: Vec<_> =
        events.iter().map(|event| json!([event["type"], event["actor"], event["message"]])).collect();
    let story = json!([
        ["updated", "editor", "changed node_labels.role"],
        ["cloud_write", "fleetwright", "ModifyClusterNodePool"],
        ["phase_changed", "fleetwright", "ready"],
    ]);
    assert_eq!(json!(told), story);
    let requests = site.cloud.requests().await;
    assert_eq!(
        events[1]["request_id"],
        requests.iter().rfind(|request| request["write"] == true).unwrap()["request_id"]
    );
}
