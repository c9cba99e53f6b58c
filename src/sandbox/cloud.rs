//! One emulated cloud: the way of a request through authentication, rate limits and faults to its handler.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::Router;
use axum::extract::State;
use axum::http::request::Parts;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::Options;
use super::access::Authority;
use super::emulator::{Action, Emulator, Kind, Refusal, Route};
use super::faults::{self, Effect, Fault};
use super::http::{Fields, Outcome, Reply, Request};
use super::journal::{Call, Journal};
use super::keys::Keys;
use super::kubernetes::gateway;
use super::limits::{Allowance, Buckets};
use super::world::World;

pub(super) struct Cloud {
    inner: Mutex<Inner>,
}

pub(super) struct Inner {
    pub emulator: Box<dyn Emulator>,
    /// The first is the manifest's account.
    pub accounts: Vec<World>,
    pub faults: Vec<Fault>,
    pub journal: Journal,
    pub keys: Keys,
    buckets: Buckets,
    /// Requests that were answered with an error and are yet to be carried out, each with its account.
    late: Vec<(usize, &'static Route, Request)>,
    /// Hanging requests wait for this.
    pub faults_cleared: CancellationToken,
    stop: CancellationToken,
    options: Options,
    pub authority: Arc<Authority>,
}

/// What is learnt about a request on its way in.
struct Passage {
    call: Call,
    allowance: Option<Allowance>,
    effect: Option<Effect>,
}

impl Cloud {
    pub fn new(
        emulator: Box<dyn Emulator>,
        options: &Options,
        authority: Arc<Authority>,
        stop: CancellationToken,
    ) -> Cloud {
        let mut inner = Inner {
            emulator,
            accounts: Vec::new(),
            faults: Vec::new(),
            journal: Journal::default(),
            keys: Keys::new(),
            buckets: Buckets::default(),
            late: Vec::new(),
            faults_cleared: stop.child_token(),
            stop,
            options: options.clone(),
            authority,
        };
        inner.open_account();
        Cloud { inner: Mutex::new(inner) }
    }

    /// The cloud as it is now, with every operation ended that is due.
    pub fn lock(&self) -> MutexGuard<'_, Inner> {
        let mut inner = self.inner.lock().unwrap_or_else(PoisonError::into_inner);
        inner.accounts.iter_mut().for_each(World::catch_up);
        inner
    }

    pub fn account_spec(&self, endpoint: &str) -> Value {
        let mut inner = self.lock();
        let provider = inner.emulator.dialect().cloud;
        let mut spec = json!({"provider": provider, "credentials": inner.issue_key(0), "endpoint": endpoint});
        spec.extend_with(&inner.emulator.account_extras());
        if !inner.options.limits {
            spec["rate_limit"] = json!({"reads_per_second": 100_000, "writes_per_second": 100_000});
        }
        spec
    }

    pub fn router(self: Arc<Cloud>) -> Router {
        Router::new().fallback(receive).with_state(self)
    }
}

async fn receive(State(cloud): State<Arc<Cloud>>, parts: Parts, body: String) -> Reply {
    let request = Request::new(&parts, body);
    let relayed_to = cloud.lock().emulator.relayed_cluster(&request);
    if let Some(cluster_id) = relayed_to {
        return gateway::by_relay(&cloud, &cluster_id, request).await;
    }
    let (reply, held_until) = cloud.lock().answer(request);
    if let Some(release) = held_until {
        release.cancelled().await;
    }
    let latency = cloud.lock().options.latency;
    if !latency.is_zero() {
        tokio::time::sleep(latency).await;
    }
    reply
}

impl Inner {
    pub fn open_account(&mut self) -> usize {
        self.accounts.push(World::new(self.emulator.dialect(), &self.options, self.authority.clone()));
        self.accounts.len() - 1
    }

    /// The account that has this cluster.
    pub fn world_of(&mut self, cluster_id: &str) -> Option<&mut World> {
        self.accounts.iter_mut().find(|world| world.clusters.contains_key(cluster_id))
    }

    /// A new key of an account, as credentials.
    pub fn issue_key(&mut self, account: usize) -> Value {
        let mut key = self.emulator.new_key();
        key.account = account;
        let credentials = self.emulator.credentials(&key);
        self.keys.insert(key.id.clone(), key);
        credentials
    }

    pub fn clear_faults(&mut self) {
        self.faults.clear();
        self.accounts.iter_mut().for_each(World::release_stalled);
        for (account, route, request) in std::mem::take(&mut self.late) {
            // Its sender was answered long ago, so nobody learns the outcome.
            let _ = self.emulator.handle(&mut self.accounts[account], &request, route);
        }
        std::mem::replace(&mut self.faults_cleared, self.stop.child_token()).cancel();
    }

    /// The reply, and what it must wait for.
    fn answer(&mut self, mut request: Request) -> (Reply, Option<CancellationToken>) {
        let route = self.emulator.route(&mut request);
        let mut passage = Passage { call: call_of(route, &request), allowance: None, effect: None };
        let outcome = self.admit(&request, route, &mut passage);
        let refused = outcome.is_err();
        let reply = self.emulator.render(&request, outcome, passage.allowance);
        let reply = match passage.effect {
            Some(Effect::Garble) => reply.garbled(),
            Some(Effect::Redirect) => {
                let location = format!("http://{}{}", request.header("host"), request.target);
                Reply::empty(307).header("location", location)
            }
            _ => reply,
        };
        self.journal.record(passage.call, request, reply.status, refused);
        let hangs = matches!(passage.effect, Some(Effect::Hang | Effect::HangAfter));
        (reply, hangs.then(|| self.faults_cleared.clone()))
    }

    fn admit(&mut self, request: &Request, route: Option<&'static Route>, passage: &mut Passage) -> Outcome {
        let account = self.emulator.authenticate(request, &self.keys)?.account;
        let route = route.ok_or_else(|| self.emulator.refusal(Refusal::UnknownOperation, Kind::Other))?;
        passage.call.action = self.emulator.action(&self.accounts[account], request, route);

        if self.options.limits {
            let allowance = self.buckets.take(account, self.emulator.limit(route));
            passage.allowance = Some(allowance);
            if allowance.retry_after.is_some() {
                return Err(self.emulator.refusal(Refusal::Throttled, route.kind));
            }
        }
        let Some(fault) = faults::strike(&mut self.faults, &passage.call, request) else {
            return self.emulator.handle(&mut self.accounts[account], request, route);
        };
        passage.effect = Some(fault.effect);
        self.suffer(fault, account, request, route)
    }

    fn suffer(&mut self, fault: Fault, account: usize, request: &Request, route: &'static Route) -> Outcome {
        let world = &mut self.accounts[account];
        let mut outcome = Ok(Reply::empty(200));
        if fault.effect.lets_through() {
            world.effect = Some(fault.effect);
            outcome = self.emulator.handle(world, request, route);
            world.effect = None;
        } else if fault.effect == Effect::Ignore {
            outcome = self.emulator.handle(&mut world.scratch_copy(), request, route);
        } else if fault.effect == Effect::Late {
            self.late.push((account, route, request.clone()));
        }

        let Some(refusal) = fault.effect.refusal() else { return outcome };
        let mut error = self.emulator.refusal(refusal, route.kind);
        error.message = fault.wording(error.message, request);
        Err(error)
    }
}

fn call_of(route: Option<&Route>, request: &Request) -> Call {
    match route {
        Some(&Route { operation, action, kind, .. }) => Call { operation, action, kind },
        None => {
            let action = if request.method == "GET" { Action::Get } else { Action::Update };
            Call { operation: "unknown", action, kind: Kind::Other }
        }
    }
}
