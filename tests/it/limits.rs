//! What is too large, too slow or too much is turned away, and the service carries on.

use std::convert::Infallible;

use axum::body::{Body, Bytes};
use futures_util::{future::select_all, stream};
use reqwest::Method;
use serde_json::{Map, Value, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};

use crate::support::{Api, CLUSTER, HTTP, Reply, Setup, World, merged, small_cluster};

const MIB: usize = 1024 * 1024;

fn with_labels(count: usize) -> Value {
    let labels: Map<_, _> = (0..count).map(|number| (format!("k{number}"), json!("v"))).collect();
    merged(&small_cluster("shop"), json!({"labels": labels}))
}

/// Nine lines that stand for a billion values.
fn nested_aliases() -> String {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(10));
    "a0: &a0 x\n".to_owned() + &(1..10).map(level).collect::<String>()
}

/// Opens a connection and sends the start of a request.
async fn begin(api: &Api, text: &str) -> TcpStream {
    let mut connection = TcpStream::connect(api.url.trim_start_matches("http://")).await.unwrap();
    connection.write_all(text.as_bytes()).await.unwrap();
    connection
}

fn head(api: &Api, request: &str, header: &str) -> String {
    let (method, path) = request.split_once(' ').unwrap();
    format!(
        "{method} /v1/projects/shop/{path} HTTP/1.1\r\nhost: test\r\nconnection: close\r\n\
         authorization: Bearer {}\r\ncontent-type: application/json\r\n{header}\r\n\r\n",
        api.token
    )
}

/// All that the service says before it hangs up, which it may do with a reset.
async fn last_words(mut connection: TcpStream) -> String {
    let mut bytes = Vec::new();
    let ended = tokio::time::timeout(std::time::Duration::from_secs(60), connection.read_to_end(&mut bytes));
    drop(ended.await.expect("the service hangs up"));
    String::from_utf8(bytes).unwrap()
}

#[tokio::test]
async fn each_limit_on_a_body_is_named_when_it_is_passed() {
    let world = World::api_only(&["ionos"]).await;
    let long_text =
        merged(&small_cluster("shop"), json!({"spec": {"description": "x".repeat(256 * 1024 + 1)}}));
    let too_many: Vec<_> = (0..5001).map(|number| small_cluster(&format!("c{number}"))).collect();
    for (path, format, body, status, says) in [
        ("clusters", "json", "[".repeat(129), 400, "recursion limit"),
        ("apply", "yaml", format!("{}x", "- ".repeat(70)), 400, "64 levels"),
        ("apply", "yaml", nested_aliases(), 400, "aliases expand"),
        ("apply", "json", json!({"resources": too_many}).to_string(), 413, "5000"),
        ("clusters", "json", with_labels(1001).to_string(), 422, "1000"),
        ("clusters", "json", long_text.to_string(), 422, "262144"),
    ] {
        let request =
            world.api.request(Method::POST, path).header("content-type", format!("application/{format}"));
        let problem = Reply::to(request.body(body)).await.expect(status).to_string();
        assert!(problem.contains(says), "{says}: {problem}");
    }
    world.api.post("clusters", &with_labels(1000)).await.expect(201);
}

#[tokio::test]
async fn too_large_a_request_is_refused_before_its_end() {
    let world = World::api_only(&[]).await;
    let api = &world.api;
    let chunk = format!("{:x}\r\n{}", MIB + 1, " ".repeat(MIB + 1));
    for (start, status) in [
        (head(api, "POST apply", &format!("content-length: {}", 16 * MIB + 1)), 413),
        (head(api, "POST clusters", "transfer-encoding: chunked") + &chunk, 413),
        (format!("GET /healthz HTTP/1.1\r\nx-padding: {}", "x".repeat(64 * 1024)), 431),
    ] {
        let reply = last_words(begin(api, &start).await).await;
        assert!(reply.starts_with(&format!("HTTP/1.1 {status}")), "{reply}");
    }
}

#[tokio::test]
async fn a_client_that_stalls_is_cut_off_but_a_long_wait_is_not() {
    let world =
        World::start(Setup::default().with("ROLE", "api").with("CLIENT_TIMEOUT", "1s"), &["ionos"]).await;
    let api = &world.api;
    api.apply(&[small_cluster("shop")]).await.expect(200);
    let mut stalled = Vec::new();
    for (start, says) in [
        (String::new(), ""),
        ("GET /healthz HTTP/1.1\r\nhost".into(), ""),
        ("GET /healthz HTTP/1.1\r\nhost: test\r\n\r\nGET /heal".into(), "200 OK"),
        (head(api, "POST clusters", "content-length: 9") + "{", "took more than 1s"),
        (head(api, "GET clusters/shop?wait=2s", "accept: */*"), "\"phase\":\"pending\""),
    ] {
        stalled.push((begin(api, &start).await, says));
    }
    for (connection, says) in stalled {
        let reply = last_words(connection).await;
        assert!(reply.contains(says), "{says}: {reply}");
    }
}

async fn assert_shed(request: reqwest::RequestBuilder, says: &str) {
    let reply = Reply::to(request).await;
    assert_eq!(reply.headers["retry-after"], "2", "{reply:?}");
    assert!(reply.expect(429)["detail"].as_str().unwrap().contains(says));
}

#[tokio::test]
async fn overload_is_shed_and_those_who_wait_have_their_own_allowance() {
    let setup = Setup::default().with("ROLE", "api").with("MAX_REQUESTS", "2").with("MAX_STREAMS", "4");
    let world = World::start(setup, &["ionos"]).await;
    let api = &world.api;
    api.apply(&[small_cluster("shop")]).await.expect(200);

    let mut waiting = Vec::new();
    for request in ["GET events", "GET clusters/shop?wait=1h"].repeat(2) {
        waiting.push(begin(api, &head(api, request, "accept: text/event-stream")).await);
        api.metric("streams_open", |open| open == waiting.len() as f64).await;
    }
    assert_shed(api.request(Method::GET, "events").header("accept", "text/event-stream"), "streams").await;
    assert_shed(api.request(Method::GET, "clusters/shop?wait=1s"), "long waits").await;
    api.get(CLUSTER).await.expect(200);

    let unfinished = head(api, "POST clusters", "content-length: 9");
    let busy = [begin(api, &unfinished).await, begin(api, &unfinished).await];
    api.metric("requests_running", |running| running == 2.0).await;
    assert_shed(api.request(Method::GET, CLUSTER), "too many requests").await;
    Reply::to(HTTP.get(format!("{}/readyz", api.url))).await.expect(200);

    drop((waiting, busy));
    api.metric("requests_running", |running| running == 0.0).await;
    api.metric("streams_open", |open| open == 0.0).await;
    api.get("clusters/shop?wait=10ms").await.expect(200);
}

#[tokio::test]
async fn large_bodies_share_a_bounded_allowance() {
    let world = World::api_only(&[]).await;
    let api = &world.api;
    let nearly_whole =
        head(api, "POST apply", &format!("content-length: {}", 16 * MIB)) + &" ".repeat(16 * MIB - 1);
    let mut uploads = Vec::new();
    for _ in 0..8 {
        uploads.push(begin(api, &nearly_whole).await);
    }
    uploads.push(begin(api, &(head(api, "POST apply", "content-length: 100") + &" ".repeat(99))).await);

    // Whichever of them arrives last is one too many.
    let (reply, _, others) = select_all(uploads.into_iter().map(|upload| Box::pin(last_words(upload)))).await;
    assert!(reply.starts_with("HTTP/1.1 429") && reply.contains("large bodies"), "{reply}");
    drop(others);
    api.metric("requests_running", |running| running == 0.0).await;
    api.post("plan", &json!({"resources": []})).await.expect(200);
}

#[tokio::test]
async fn a_cloud_reply_without_end_is_given_up() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    let endless =
        async || Body::from_stream(stream::repeat(Ok::<_, Infallible>(Bytes::from(vec![b' '; MIB]))));
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(endless)).into_future());

    let world = World::start(Setup::default().with("ROLE", "api").with("LEASE", "30s"), &[]).await;
    let account =
        json!({"spec": {"provider": "ionos", "credentials": {"token": "any"}, "endpoint": endpoint}});
    world.api.put("accounts/endless", &account).await.expect(201);
    let problem = world.api.get("accounts/endless/discovery?region=de/fra").await.expect(503);
    assert!(problem["detail"].as_str().unwrap().contains("larger than 64 MiB"), "{problem}");
}
