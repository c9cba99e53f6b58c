//! What this process counts, for Prometheus. Label values come from our own small sets and never
//! from a user, so they tell nothing of any project and cannot grow without bound.

use std::{sync::LazyLock, time::Duration};

use prometheus_client::{
    metrics::{counter::Counter, family::Family, gauge::Gauge, histogram::Histogram},
    registry::Registry,
};

type Labels<const N: usize> = [(&'static str, String); N];
type Durations = Family<Labels<1>, Histogram>;

const BUCKETS: [f64; 12] = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 30.0];

pub static METRICS: LazyLock<Metrics> = LazyLock::new(Metrics::new);

pub struct Metrics {
    requests: Family<Labels<2>, Counter>,
    request_time: Durations,
    passes: Family<Labels<1>, Counter>,
    pass_time: Durations,
    cloud_calls: Family<Labels<3>, Counter>,
    cloud_call_time: Durations,
    budget_wait: Durations,
    budget_refusals: Family<Labels<1>, Counter>,
    pub requests_running: Gauge,
    pub streams_open: Gauge,
}

impl Metrics {
    fn new() -> Metrics {
        let durations = || Durations::new_with_constructor(|| Histogram::new(BUCKETS));
        Metrics {
            requests: Family::default(),
            request_time: durations(),
            passes: Family::default(),
            pass_time: durations(),
            cloud_calls: Family::default(),
            cloud_call_time: durations(),
            budget_wait: durations(),
            budget_refusals: Family::default(),
            requests_running: Gauge::default(),
            streams_open: Gauge::default(),
        }
    }

    /// A registry of these metrics, to which a scrape adds what it reads from the database.
    pub fn registry(&self) -> Registry {
        let mut all = Registry::with_prefix("fleetwright");
        all.register("requests", "API requests answered", self.requests.clone());
        all.register("request_seconds", "Time to answer, without long waits", self.request_time.clone());
        all.register(
            "requests_running",
            "Requests that count for --max-requests",
            self.requests_running.clone(),
        );
        all.register("streams_open", "Streams and long waits, for --max-streams", self.streams_open.clone());
        all.register("passes", "Passes over a cluster", self.passes.clone());
        all.register("pass_seconds", "Time that a pass took", self.pass_time.clone());
        all.register(
            "cloud_calls",
            "Calls to a cloud, by the class of their outcome",
            self.cloud_calls.clone(),
        );
        all.register("cloud_call_seconds", "Time that a cloud took to answer", self.cloud_call_time.clone());
        all.register("budget_wait_seconds", "Time that a call waited for its turn", self.budget_wait.clone());
        all.register("budget_refusals", "Calls put off by a spent budget", self.budget_refusals.clone());
        all
    }

    /// `took` is `None` for a request that asked to wait.
    pub fn request(&self, operation: &str, status: u16, took: Option<Duration>) {
        let operation = label("operation", operation);
        self.requests.get_or_create(&[operation.clone(), label("status", status)]).inc();
        if let Some(took) = took {
            self.request_time.get_or_create(&[operation]).observe(took.as_secs_f64());
        }
    }

    pub fn pass(&self, urgent: bool, finished: bool, took: Duration) {
        self.passes.get_or_create(&[label("outcome", if finished { "finished" } else { "aborted" })]).inc();
        self.pass_time.get_or_create(&[lane(urgent)]).observe(took.as_secs_f64());
    }

    /// `failure` is the class of the error, if there was one.
    pub fn cloud_call(&self, provider: impl ToString, write: bool, failure: Option<&str>, took: Duration) {
        let provider = label("provider", provider);
        let access = label("access", if write { "write" } else { "read" });
        self.cloud_calls
            .get_or_create(&[provider.clone(), access, label("class", failure.unwrap_or("ok"))])
            .inc();
        self.cloud_call_time.get_or_create(&[provider]).observe(took.as_secs_f64());
    }

    pub fn budget_granted(&self, provider: impl ToString, wait: Duration) {
        self.budget_wait.get_or_create(&[label("provider", provider)]).observe(wait.as_secs_f64());
    }

    pub fn budget_spent(&self, provider: impl ToString) {
        self.budget_refusals.get_or_create(&[label("provider", provider)]).inc();
    }
}

pub fn label(name: &'static str, value: impl ToString) -> (&'static str, String) {
    (name, value.to_string())
}

pub fn lane(urgent: bool) -> (&'static str, String) {
    label("lane", if urgent { "change" } else { "drift_check" })
}
