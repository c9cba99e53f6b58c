//! The one HTTP client: every call has a budget, a deadline, and its errors scrubbed of secrets.

mod cluster;
mod scope;
mod shared;

use std::{
    collections::HashMap,
    error::Error as _,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use serde_json::Value;

pub use self::{scope::Scope, shared::SharedReads};
use super::{
    Call, Class, Cloud, CloudError, Reply, Request, Response, Result, budget::Budget, redact::Redactor,
};
use crate::{
    kube::Gateways,
    metrics::METRICS,
    model::{
        secrets::Secrets,
        spec::{self, AccountSpec, Provider},
    },
    store::Store,
};

pub const LARGEST_REPLY: usize = 64 * 1024 * 1024;
/// No cloud allows more. Under a larger budget, our own delays would pass for the cloud's.
const MOST_READS_PER_SECOND: f64 = 200.0;

/// Objects by id, as JSON text, which takes a tenth of the room.
pub type Index = HashMap<Box<str>, Box<str>>;

/// What all calls of this process share.
#[derive(Clone)]
pub struct Clouds {
    http: reqwest::Client,
    store: Store,
    /// The longest that one call may take.
    pub timeout: Duration,
    catalogs: Arc<Mutex<HashMap<String, (Instant, Value)>>>,
    gateways: Arc<Gateways>,
    pub indexes: Arc<SharedReads<Arc<Index>>>,
}

impl Clouds {
    pub fn new(store: Store, timeout: Duration) -> reqwest::Result<Clouds> {
        let http = reqwest::Client::builder()
            .user_agent(concat!("fleetwright/", env!("CARGO_PKG_VERSION")))
            // A redirect would carry credentials elsewhere, and a retry could repeat a write.
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .connect_timeout(timeout / 2)
            .build()?;
        Ok(Clouds {
            http,
            store,
            timeout,
            catalogs: Arc::default(),
            gateways: Arc::default(),
            indexes: Arc::default(),
        })
    }

    /// `spec` is an account's, without its `secrets`.
    pub fn session(&self, provider: Provider, spec: &Value, secrets: &Secrets) -> Session {
        let account: AccountSpec = spec::typed(&secrets.join(spec));
        let mut session = Session {
            clouds: self.clone(),
            provider,
            budget: Budget::new(self.store.clone(), provider, &account),
            account,
            redactor: Redactor::default(),
            in_a_hurry: false,
            on_trial: false,
            shares_since: None,
            latency: Arc::default(),
        };
        session.conceal(secrets);
        session
    }
}

/// Calls on behalf of one account.
#[derive(Clone)]
pub struct Session {
    clouds: Clouds,
    pub provider: Provider,
    pub account: AccountSpec,
    budget: Budget,
    redactor: Redactor,
    in_a_hurry: bool,
    on_trial: bool,
    shares_since: Option<Instant>,
    /// The least time that an answer has taken.
    latency: Arc<Mutex<Option<Duration>>>,
}

/// Leave to send one write now.
pub struct Permit {
    on_probation: bool,
}

impl Session {
    /// For trying credentials that are not stored yet: what comes of them must not close, nor be
    /// kept from, the budget of a working key with the same id.
    pub fn on_trial(self) -> Session {
        Session { on_trial: true, ..self }
    }

    /// Lets [`Scope::read_shared`] answer with what was read for others at `since` or later.
    pub fn share_reads(&mut self, since: Instant) {
        self.shares_since = Some(since);
    }

    /// Keeps a resource's secrets out of errors too.
    pub fn conceal(&mut self, secrets: &Secrets) {
        self.redactor.conceal(secrets.texts());
    }

    pub fn scrub(&self, text: &str) -> String {
        self.redactor.scrub(text)
    }

    pub fn cloud(&self) -> &'static dyn Cloud {
        super::of(self.provider)
    }

    pub fn budget_key(&self) -> &str {
        &self.budget.key
    }

    /// How many reads must be under way at once to use up the budget, to judge by the answers so far.
    pub fn reads_at_once(&self) -> f64 {
        let latency = self.latency.lock().unwrap_or_else(PoisonError::into_inner).unwrap_or_default();
        latency.as_secs_f64() * self.budget.reads_per_second.min(MOST_READS_PER_SECOND)
    }

    pub async fn permit(&self, call: &Call) -> Result<Permit> {
        if call.kubernetes {
            return self.admit_to_cluster(call).await.map(|()| Permit { on_probation: false });
        }
        Ok(Permit { on_probation: self.budget.take(true).await? })
    }

    /// Sends a write, once. It is given up at `deadline`.
    pub async fn write(&self, permit: Permit, region: &str, call: &Call, deadline: Instant) -> Result<Reply> {
        if call.kubernetes {
            return self.write_to_cluster(region, call, deadline).await;
        }
        let reply = self.exchange(region, call, true, deadline, |_| ()).await;
        self.budget.learn(true, permit.on_probation, reply.as_ref().err()).await;
        reply
    }

    async fn read(&self, region: &str, call: &Call, prepare: impl FnOnce(&mut Response)) -> Result<Reply> {
        let on_probation = !self.on_trial && self.budget.take(false).await?;
        let reply = self.exchange(region, call, false, Instant::now() + self.clouds.timeout, prepare).await;
        if !self.on_trial {
            self.budget.learn(false, on_probation, reply.as_ref().err()).await;
        }
        reply
    }

    /// `prepare` sees a cloud's response before it is parsed.
    async fn exchange(
        &self,
        region: &str,
        call: &Call,
        write: bool,
        deadline: Instant,
        prepare: impl FnOnce(&mut Response),
    ) -> Result<Reply> {
        let started = Instant::now();
        let exchange = async {
            if call.kubernetes {
                return self.exchange_with_cluster(region, call, deadline).await;
            }
            let request = self.cloud().request(&self.account, region, call)?;
            let mut response = self.send(request, deadline).await?;
            prepare(&mut response);
            self.cloud().reply(call, &response)
        };
        let reply = exchange.await.map_err(|error| CloudError {
            code: self.scrub(&error.code),
            message: self.scrub(&error.message),
            request_id: error.request_id.as_deref().map(|id| self.scrub(id)),
            ..error
        });
        if reply.is_ok() {
            let mut latency = self.latency.lock().unwrap_or_else(PoisonError::into_inner);
            *latency = Some(latency.unwrap_or(Duration::MAX).min(started.elapsed()));
        }
        let failure = reply.as_ref().err().map(|error| error.class.into());
        METRICS.cloud_call(self.provider, write, failure, started.elapsed());
        let error = reply.as_ref().err().map(tracing::field::display);
        tracing::debug!(cloud = %self.provider, call.operation, elapsed = ?started.elapsed(), error, "cloud call");
        reply
    }

    async fn send(&self, request: Request, deadline: Instant) -> Result<Response> {
        let Some(time_left) = deadline.checked_duration_since(Instant::now()) else {
            return Err(CloudError::new(Class::Unreachable, "the call's deadline passed before it was sent"));
        };
        let mut builder =
            self.clouds.http.request(request.method, request.url).timeout(time_left).body(request.body);
        for (name, value) in request.headers {
            builder = builder.header(name, value);
        }
        let mut response = builder.send().await.map_err(transport_error)?;
        if response.status().is_redirection() {
            return Err(CloudError::new(
                Class::Unknown,
                "the cloud answered with a redirect, which is never followed",
            ));
        }
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(transport_error)? {
            if body.len() + chunk.len() > LARGEST_REPLY {
                return Err(CloudError::new(Class::Unknown, "the cloud's reply is larger than 64 MiB"));
            }
            body.extend_from_slice(&chunk);
        }
        let (status, headers) = (response.status().as_u16(), std::mem::take(response.headers_mut()));
        Ok(Response { status, headers, text: String::from_utf8_lossy(&body).into_owned() })
    }
}

fn transport_error(error: reqwest::Error) -> CloudError {
    let class = if error.is_connect() || error.is_builder() { Class::Unreachable } else { Class::Unknown };
    let cause = std::iter::successors(error.source(), |&cause| cause.source()).last();
    let cause = cause.map_or_else(|| "the request failed".into(), ToString::to_string);
    CloudError::new(class, format!("no answer from the cloud: {cause}"))
}
