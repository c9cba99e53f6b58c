//! The test bed. Each test has a service, a database and a sandbox of its own.

mod api;
mod cloud;
mod process;
mod run;
mod site;

use std::time::{Duration, Instant};

pub use api::{Api, HTTP, Reply};
pub use cloud::Cloud;
use fleetwright::model::{document, yaml};
pub use process::{ADMIN_TOKEN, Database, Process, Service, Setup, fleetwright, isolated};
pub use run::Run;
use serde_json::Value;
pub use site::{CLUSTER, POOL, Site, World};

pub const PROVIDERS: [&str; 5] = ["alibaba", "tencent", "huawei", "otc", "ionos"];

/// Makes a test of each `async fn(Site)` for each cloud, named like `scenario::ionos`.
macro_rules! on_every_cloud {
    ($($scenario:ident),* $(,)?) => { $(on_clouds!([alibaba, tencent, huawei, otc, ionos] $scenario);)* };
}

/// The same for some clouds, optionally with a setting of the service.
macro_rules! on_clouds {
    ([$($provider:ident),*] $scenario:ident $(, $name:literal = $value:literal)?) => {
        mod $scenario {
            async fn run(provider: &'static str) {
                let setup = crate::support::Setup::default()$(.with($name, $value))?;
                super::$scenario(crate::support::Site::with(provider, setup).await).await;
            }

            $(#[tokio::test]
            async fn $provider() {
                run(stringify!($provider)).await;
            })*
        }
    };
}

/// Waits until `probe` gives `Ok`. Its `Err` says what it saw instead, for when patience runs out.
pub async fn eventually<T>(what: &str, mut probe: impl AsyncFnMut() -> Result<T, String>) -> T {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        match probe().await {
            Ok(found) => return found,
            Err(seen) if Instant::now() > deadline => panic!("gave up waiting for {what}; last saw {seen}"),
            Err(_) => tokio::time::sleep(Duration::from_millis(40)).await,
        }
    }
}

/// The documents of a YAML stream.
pub fn documents(text: &str) -> Vec<Value> {
    document::documents_in(&yaml::parse(text).unwrap())
        .into_iter()
        .map(|node| document::from_yaml(node, None))
        .collect()
}

/// A file of the repository.
pub fn file(path: &str) -> String {
    std::fs::read_to_string(repository().join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

pub fn repository() -> &'static std::path::Path {
    env!("CARGO_MANIFEST_DIR").as_ref()
}

/// `document` with a merge patch applied.
pub fn merged(document: &Value, patch: Value) -> Value {
    let mut document = document.clone();
    json_patch::merge(&mut document, &patch);
    document
}

/// The example fleet's cluster and pool on a cloud.
pub fn example_on(provider: &str) -> [Value; 2] {
    let fleet = documents(&file("examples/fleet.yaml"));
    let at = fleet.iter().position(|document| document["spec"]["account"] == provider).unwrap();
    [fleet[at].clone(), fleet[at + 1].clone()]
}

/// The smallest cluster that the account `ionos` takes.
pub fn small_cluster(name: &str) -> Value {
    serde_json::json!({"kind": "Cluster", "name": name, "spec": {"account": "ionos", "region": "de/fra"}})
}

/// The `name` of each member of a JSON list.
pub fn names(list: &Value) -> Vec<&str> {
    items(list).iter().map(|item| item["name"].as_str().unwrap()).collect()
}

/// The members of a JSON list.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap_or_else(|| panic!("not a list: {list}"))
}

/// The path of a document within its project.
pub fn path_of(document: &Value) -> String {
    let document: document::Document =
        serde_json::from_value(merged(&serde_json::json!({"spec": {}}), document.clone())).unwrap();
    document.key("shop").path()
}
