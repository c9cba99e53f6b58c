//! The control API: it shows state and calls, injects faults, and changes objects behind everyone's back.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::routing::{any, get, patch, post};
use axum::{Json, Router};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

use super::cloud::Cloud;
use super::emulator::Seed;
use super::faults::Fault;
use super::kubernetes::gateway;
use super::objects::{Bounds, Labels, Taint};
use super::world::World;

pub type Clouds = BTreeMap<&'static str, Arc<Cloud>>;
type OneCloud = State<Arc<Cloud>>;
type Problem = (StatusCode, Json<Value>);
type Created = (StatusCode, Json<Value>);

pub fn router(clouds: Clouds) -> Router {
    let mut router = Router::new().route("/state", get(all_states)).with_state(Arc::new(clouds.clone()));
    for (name, cloud) in clouds {
        let routes = Router::new()
            .route("/state", get(async |State(cloud): OneCloud| Json(state_of(&cloud))))
            .route("/calls", get(async |State(cloud): OneCloud| Json(json!(cloud.lock().journal.counts))))
            .route("/requests", get(requests))
            .route("/faults", get(list_faults).post(add_fault).delete(clear_faults))
            .route("/objects/{id}", patch(change_object).delete(remove_object))
            .route("/clusters", post(seed_cluster))
            .route("/clusters/{id}/kubernetes/{*path}", any(gateway::by_control))
            .route("/keys", post(issue_key));
        router = router.nest(&format!("/clouds/{name}"), routes.with_state(cloud));
    }
    router
}

async fn all_states(State(clouds): State<Arc<Clouds>>) -> Json<Value> {
    Json(clouds.iter().map(|(name, cloud)| (*name, state_of(cloud))).collect())
}

fn state_of(cloud: &Cloud) -> Value {
    let accounts = &cloud.lock().accounts;
    let clusters: Vec<_> = accounts.iter().flat_map(|world| world.clusters.values()).collect();
    let leftovers = accounts.iter().flat_map(|world| &world.leftovers);
    let leftovers: Vec<_> = leftovers.map(|(id, kind)| json!({"type": kind, "id": id})).collect();
    json!({"clusters": clusters, "leftovers": leftovers})
}

#[derive(Deserialize)]
struct RequestsQuery {
    #[serde(default)]
    after: u64,
}

async fn requests(State(cloud): OneCloud, Query(query): Query<RequestsQuery>) -> Json<Value> {
    Json(json!({"items": cloud.lock().journal.after(query.after)}))
}

async fn list_faults(State(cloud): OneCloud) -> Json<Value> {
    Json(json!({"items": cloud.lock().faults}))
}

async fn add_fault(State(cloud): OneCloud, Json(fault): Json<Fault>) -> Created {
    cloud.lock().faults.push(fault.clone());
    (StatusCode::CREATED, Json(json!(fault)))
}

async fn clear_faults(State(cloud): OneCloud) -> StatusCode {
    cloud.lock().clear_faults();
    StatusCode::NO_CONTENT
}

async fn seed_cluster(State(cloud): OneCloud, Json(seed): Json<Seed>) -> Result<Created, Problem> {
    let cloud = &mut *cloud.lock();
    let world = &mut cloud.accounts[0];
    let seeded = world.at_once(|world| cloud.emulator.seed(world, &seed));
    let id = seeded.map_err(|error| problem(StatusCode::UNPROCESSABLE_ENTITY, &error.message))?;
    Ok((StatusCode::CREATED, Json(json!(world.clusters.get(&id)))))
}

#[derive(Deserialize)]
struct KeyQuery {
    #[serde(default)]
    foreign: bool,
}

async fn issue_key(State(cloud): OneCloud, Query(query): Query<KeyQuery>) -> Created {
    let mut cloud = cloud.lock();
    let account = if query.foreign { cloud.open_account() } else { 0 };
    (StatusCode::CREATED, Json(json!({"credentials": cloud.issue_key(account)})))
}

async fn change_object(
    State(cloud): OneCloud,
    Path(id): Path<String>,
    Json(change): Json<Change>,
) -> Result<StatusCode, Problem> {
    in_any_account(&cloud, &id, |world| world.at_once(|world| change.apply(world, &id)))
}

async fn remove_object(State(cloud): OneCloud, Path(id): Path<String>) -> Result<StatusCode, Problem> {
    in_any_account(&cloud, &id, |world| world.remove(&id))
}

fn in_any_account(
    cloud: &Cloud,
    id: &str,
    attempt: impl FnMut(&mut World) -> Option<()>,
) -> Result<StatusCode, Problem> {
    match cloud.lock().accounts.iter_mut().find_map(attempt) {
        Some(()) => Ok(StatusCode::NO_CONTENT),
        None => Err(problem(StatusCode::NOT_FOUND, &format!("no cluster, pool, node or add-on is {id}"))),
    }
}

fn problem(status: StatusCode, message: &str) -> Problem {
    (status, Json(json!({"message": message})))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Change {
    name: Option<String>,
    version: Option<String>,
    size: Option<u32>,
    /// Absent keeps it, and null switches it off.
    #[serde(default, deserialize_with = "present")]
    autoscaling: Option<Option<Bounds>>,
    labels: Option<Labels>,
    taints: Option<Vec<Taint>>,
    tags: Option<Labels>,
    values: Option<Value>,
}

fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Option<Bounds>>, D::Error> {
    Option::deserialize(deserializer).map(Some)
}

impl Change {
    fn apply(&self, world: &mut World, id: &str) -> Option<()> {
        if let Some(cluster) = world.clusters.get_mut(id) {
            set(&mut cluster.name, &self.name);
            set(&mut cluster.version, &self.version);
            set(&mut cluster.tags, &self.tags);
        } else if let Some(node) = world.node_mut(id) {
            set(&mut node.name, &self.name);
            set(&mut node.version, &self.version);
            set(&mut node.labels, &self.labels);
            set(&mut node.taints, &self.taints);
            set(&mut node.tags, &self.tags);
        } else if let Some(addon) = world.addon_mut(id) {
            set(&mut addon.name, &self.name);
            set(&mut addon.version, &self.version);
            set(&mut addon.values, &self.values);
        } else {
            self.apply_to_pool(world, id)?;
        }
        Some(())
    }

    fn apply_to_pool(&self, world: &mut World, id: &str) -> Option<()> {
        let pool = world.pool_mut(id)?;
        set(&mut pool.name, &self.name);
        set(&mut pool.version, &self.version);
        set(&mut pool.size, &self.size);
        set(&mut pool.autoscaling, &self.autoscaling);
        set(&mut pool.labels, &self.labels);
        set(&mut pool.taints, &self.taints);
        set(&mut pool.tags, &self.tags);
        for node in world.cluster_of_mut(id)?.nodes_of_mut(id) {
            set(&mut node.version, &self.version);
        }
        if self.size.is_some() { world.scale(id) } else { Some(()) }
    }
}

fn set<T: Clone>(field: &mut T, value: &Option<T>) {
    if let Some(value) = value {
        field.clone_from(value);
    }
}
