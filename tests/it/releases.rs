//! A database of each release is kept in `tests/releases/`, and later migrations are held to it.
//!
//! Beside each dump are the replies that its own release gave, so nothing here knows a table.
//! `scripts/save-database` saves the current version's.

use std::{collections::BTreeMap, fs, path::Path};

use fleetwright::model::kind::Kind;
use jiff::{Timestamp, civil::Date, tz::TimeZone};
use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Connection, PgConnection};

use crate::support::{
    Api, Database, PROVIDERS, Service, Setup, World, documents, file, items, merged, path_of, repository,
};

const EVENTS: &str = "events?order=oldest&limit=500";
const POOL: &str = "clusters/shop-beijing/node-pools/workers";

#[derive(Serialize, Deserialize)]
struct Expected {
    saved_on: Date,
    /// The secret of an editor's token.
    token: String,
    /// Documents with their secret fields, as they were applied.
    secrets: Vec<Value>,
    /// By path.
    replies: BTreeMap<String, Value>,
}

#[tokio::test]
async fn the_database_of_every_release_opens_whole() {
    let releases = repository().join("tests/releases");
    assert!(releases.join(env!("CARGO_PKG_VERSION")).exists(), "run scripts/save-database");
    for release in fs::read_dir(releases).unwrap() {
        assert_opens_whole(&release.unwrap().path()).await;
    }
}

#[tokio::test]
async fn a_database_that_is_saved_now_opens_whole() {
    let mut world = World::start(Setup::default().with("DRIFT_INTERVAL", "1m"), &PROVIDERS).await;
    let (token, secrets) = furnish(&world).await;
    world.restart_with("ROLE", "api");
    let expected = Expected { saved_on: today(), token, secrets, replies: replies(&world.api).await };

    let scratch = tempfile::tempdir().unwrap();
    let folder =
        std::env::var_os("FLEETWRIGHT_SAVE_TO").map_or(scratch.path().into(), |to| repository().join(to));
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("database.sql"), portable(&world.dump().await)).unwrap();
    fs::write(folder.join("expected.json"), format!("{:#}\n", json!(expected))).unwrap();
    assert_opens_whole(&folder).await;
}

/// Stores every kind, with secrets, revisions and a rollout. Gives a token, and the documents that hold secrets.
async fn furnish(world: &World) -> (String, Vec<Value>) {
    let fleet = documents(&file("examples/fleet.yaml"));
    let child =
        |kind, name, spec| json!({"kind": kind, "cluster": "shop-beijing", "name": name, "spec": spec});
    let in_namespace = |document| merged(&document, json!({"namespace": "web"}));
    let login = json!({"key_pair": null, "password": "Saved-pass_W0rd"});
    let machine = merged(&fleet[5]["spec"]["machine"], json!({"login": login}));
    let compose = "services: {front: {image: nginx, environment: [KEY]}} # 店 Grüße";
    let mut secrets = vec![
        child("Node", "single", json!({"zone": "cn-north-4a", "machine": machine})),
        child("Addon", "metrics-server", json!({"secret_values": {"custom": {"key": "of-the-addon"}}})),
        in_namespace(child(
            "Application",
            "front",
            json!({"compose": compose, "secret_environment": {"KEY": "ours"}}),
        )),
    ];
    let plain = [
        child("Namespace", "web", json!({})),
        in_namespace(child("VolumeClaim", "data", json!({"size_gib": 10}))),
    ];
    world.run("apply -f - --wait", json!([&fleet[..], &plain, &secrets].concat()).to_string()).expect(0, &[]);

    let editor = world.api_as("shop", "editor").await;
    editor.change(POOL, json!({"size": 3})).await;
    world.run("token create yearly --expires-in 8760h", "").expect(0, &[]);
    world
        .run("rollout start spring --version 1.35 -l env=staging --max-parallel 2 --wait", "")
        .expect(0, &["is done"]);
    world.run("wait", "").expect(0, &[]);
    secrets.extend(
        PROVIDERS
            .map(|name| json!({"kind": "Account", "name": name, "spec": world.manifest["accounts"][name]})),
    );
    (editor.token, secrets)
}

/// All that the API tells without asking a cloud.
async fn replies(api: &Api) -> BTreeMap<String, Value> {
    let mut paths: Vec<String> =
        ["/v1/summary", "tokens", EVENTS, "clusters?labels=env=prod"].map(Into::into).into();
    for &kind in Kind::ALL {
        let list = if kind == Kind::Project { "/v1/projects".into() } else { format!("{}s", kind.slug()) };
        let page = api.get(&list).await.expect(200);
        assert!(!items(&page["items"]).is_empty(), "no {kind} is stored");
        paths.extend(items(&page["items"]).iter().map(|resource| format!("{}/revisions", path_of(resource))));
        paths.push(list);
    }
    let mut replies = BTreeMap::new();
    for path in paths {
        let reply = api.get(&path).await.expect(200);
        replies.insert(path, reply);
    }
    replies
}

/// Without what only psql or a newer server would understand, and without pg_dump's remarks.
fn portable(dump: &str) -> String {
    let is_noise = |line: &str| {
        line.is_empty() || ["--", "\\", "SET transaction_timeout"].iter().any(|start| line.starts_with(start))
    };
    dump.lines().filter(|line| !is_noise(line)).flat_map(|line| [line, "\n"]).collect()
}

fn today() -> Date {
    Timestamp::now().to_zoned(TimeZone::UTC).date()
}

/// Moves every date in `text` as if it had been saved yesterday, or its events would be past their retention.
fn rejuvenated(text: &str, saved_on: Date) -> String {
    let age = today().yesterday().unwrap() - saved_on;
    let moved = |found: &Captures| format!("{}{}", found[1].parse::<Date>().unwrap() + age, &found[2]);
    Regex::new(r"(\d{4}-\d\d-\d\d)([ T]\d\d:)").unwrap().replace_all(text, moved).into()
}

/// Only the API runs, and none of these requests leads to a cloud.
async fn assert_opens_whole(folder: &Path) {
    let [dump, expected] =
        ["database.sql", "expected.json"].map(|name| fs::read_to_string(folder.join(name)).unwrap());
    let saved_on = serde_json::from_str::<Expected>(&expected).unwrap().saved_on;
    let expected: Expected = serde_json::from_str(&rejuvenated(&expected, saved_on)).unwrap();
    let database = Database::create().await;
    let url = database.url.clone();
    let mut database = PgConnection::connect(&url).await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(rejuvenated(&dump, saved_on))).execute(&mut database).await.unwrap();
    let service = Service::start(&Setup::default().with("DATABASE_URL", &url).with("ROLE", "api"));
    let admin = service.api();

    for (path, reply) in &expected.replies {
        assert_holds(&admin.get(path).await.expect(200), reply, path);
    }
    // A document is unchanged only if its sealed fields open to the same values.
    let applied = admin.apply(&expected.secrets).await.expect(200);
    assert!(items(&applied["resources"]).iter().all(|each| each["outcome"] == "unchanged"), "{applied:#}");
    let other_secret =
        merged(&expected.secrets[1], json!({"spec": {"secret_values": {"custom": {"key": "other"}}}}));
    assert_eq!(admin.apply(&[other_secret]).await.expect(200)["resources"][0]["outcome"], "updated");

    let editor = Api { token: expected.token, ..admin };
    editor.get("tokens").await.expect(403);
    assert_eq!(editor.patch(POOL, json!({"spec": {"size": 4}})).await.expect(200)["generation"], 3);
    let last_saved = &items(&expected.replies[EVENTS]["items"]).last().unwrap()["id"];
    let since = editor.events(&format!("cursor={last_saved}")).await;
    assert_eq!(since.iter().map(|event| &event["name"]).collect::<Vec<_>>(), ["metrics-server", "workers"]);
}

/// A later release may add members to a reply, and nothing else.
fn assert_holds(now: &Value, saved: &Value, place: &str) {
    match (now, saved) {
        (Value::Object(_), Value::Object(members)) => members
            .iter()
            .for_each(|(name, value)| assert_holds(&now[name], value, &format!("{place} .{name}"))),
        (Value::Array(now), Value::Array(saved)) if now.len() == saved.len() => {
            now.iter().zip(saved).for_each(|(now, saved)| assert_holds(now, saved, place))
        }
        _ => assert_eq!(now, saved, "{place}"),
    }
}
