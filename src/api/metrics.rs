//! `/metrics`: this process's counters, and gauges of the whole installation.

use std::{
    sync::{Arc, atomic::AtomicU64},
    time::{Duration, Instant},
};

use axum::{
    extract::State,
    http::header,
    response::IntoResponse,
    routing::{MethodRouter, get},
};
use prometheus_client::{
    encoding::text::encode,
    metrics::{
        family::Family,
        gauge::{ConstGauge, Gauge},
    },
    registry::Registry,
};
use tokio::sync::Mutex;

use crate::{
    metrics::{METRICS, label, lane},
    service::Service,
    store::{Tally, Vitals},
};

const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
/// The route needs no token, so however often it is called, the database is asked this rarely.
const FRESH_FOR: Duration = Duration::from_secs(5);
/// A scrape matters most while the database is in trouble, and must not time out with it.
const PATIENCE: Duration = Duration::from_secs(2);

/// What the database last answered, if it did.
struct Reading {
    at: Instant,
    state: Option<(Vitals, Vec<Tally>)>,
}

pub fn route() -> MethodRouter<Arc<Service>> {
    let latest = Arc::new(Mutex::new(None));
    get(|State::<Arc<Service>>(service)| async move { scrape(&service, &latest).await })
}

async fn scrape(service: &Service, latest: &Mutex<Option<Reading>>) -> impl IntoResponse + use<> {
    let mut latest = latest.lock().await;
    let reading = match latest.take().filter(|reading| reading.at.elapsed() < FRESH_FOR) {
        Some(fresh) => fresh,
        None => {
            let state = tokio::time::timeout(PATIENCE, service.vitals()).await.ok().and_then(Result::ok);
            Reading { at: Instant::now(), state }
        }
    };
    let Reading { state, .. } = latest.insert(reading);

    let (mut registry, mut text) = (METRICS.registry(), String::new());
    registry.register(
        "database_up",
        "Whether the database answers",
        ConstGauge::new(i64::from(state.is_some())),
    );
    if let Some((vitals, tallies)) = state {
        add_vitals(&mut registry, vitals);
        add_resources(&mut registry, tallies);
    }
    encode(&mut text, &registry).expect("a string takes any text");
    ([(header::CONTENT_TYPE, MEDIA_TYPE)], text)
}

fn add_vitals(registry: &mut Registry, vitals: &Vitals) {
    let (lengths, ages) = (Family::<_, Gauge>::default(), Family::<_, Gauge<f64, AtomicU64>>::default());
    for (urgent, length, age) in
        [(true, vitals.changes_due, vitals.oldest_change), (false, vitals.checks_due, vitals.oldest_check)]
    {
        lengths.get_or_create(&[lane(urgent)]).set(length);
        ages.get_or_create(&[lane(urgent)]).set(age);
    }
    registry.register("queue_length", "Clusters that are due and that no worker has", lengths);
    registry.register("queue_age_seconds", "How long the oldest of them has been due", ages);
    registry.register(
        "observation_age_seconds",
        "Time since the least recently read cluster was read",
        ConstGauge::new(vitals.oldest_observation),
    );
    registry.register("keys_slowed", "Keys that their cloud throttles", ConstGauge::new(vitals.keys_slowed));
    registry.register(
        "keys_rejected",
        "Keys that their cloud rejects",
        ConstGauge::new(vitals.keys_rejected),
    );
}

fn add_resources(registry: &mut Registry, tallies: &[Tally]) {
    let resources = Family::<_, Gauge>::default();
    for Tally { kind, provider, phase, count, .. } in tallies {
        let labels = [label("kind", kind), label("provider", provider), label("phase", phase)];
        resources.get_or_create(&labels).inc_by(*count);
    }
    registry.register("resources", "Stored resources", resources);
}
