//! One resource during a pass: its record, what is desired of it, and the status that comes of it.

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::{
    cloud::{self, CloudError, Driver},
    model::{
        event::EventType,
        field::{self, Compare},
        json,
        kind::Kind,
        object::Object,
        policy::{Management, OnDelete},
        preview::ReconcileRequest,
        secrets::is_secret,
        spec::{Provider, natural_key},
        status::{Note, Observed, Phase, Reason},
        window,
    },
    plan::{Desired, Plan, Verdict},
    store::{NewEvent, Record},
};

/// The actor of the workers' events.
const ACTOR: &str = "fleetwright";

pub struct Member {
    pub record: Record,
    pub desired: Desired,
    pub driver: &'static dyn Driver,
    /// A user has touched it, its cluster or its account since the last pass.
    pub(super) touched: bool,
    pub(super) gone: bool,
    pub(super) events: Vec<NewEvent>,
}

impl Member {
    /// `None` for a record that no driver reconciles. A cluster is its own `cluster`.
    pub fn new(mut record: Record, cluster: &Record, account: &Record, now: Timestamp) -> Option<Member> {
        let driver = cloud::driver(record.provider?, record.kind())?;
        let document = record.document();
        let mut spec = record.secrets.join(&document.spec);
        let follows_cluster =
            document.kind == Kind::NodePool && field::row(driver.table(), "version").is_some();
        if let Some(version) =
            cluster.spec_text("version").filter(|_| follows_cluster && spec.get("version").is_none())
        {
            spec["version"] = version.into();
        }
        driver.complete(record.id(), &mut spec);
        let mut policy = document.policy.clone();
        policy.management = Some(policy.management().max(cluster.document().policy.management()));
        let desired = Desired {
            id: record.id(),
            kind: document.kind,
            name: record.key().name_in_cluster(),
            natural_key: natural_key(document.kind, &document.name, &spec).map(Into::into),
            spec,
            secrets: record.secrets.clone(),
            table: driver.table_for(&document.spec),
            policy,
            cloud_id: document.cloud_id.clone(),
            deleting: record.deleting,
            closed_until: window::closed_until(&cluster.document().policy.disruption_windows, now)
                .filter(|_| !record.memory.is_past_stopping()),
            request: open_request(&record),
        };
        let touched = record.memory.notice((record.stamp, cluster.stamp + account.stamp));
        record.memory.prepare(&desired);
        Some(Member { record, desired, driver, touched, gone: false, events: Vec::new() })
    }

    pub fn is_paused(&self) -> bool {
        self.desired.policy.management() == Management::Paused
    }

    /// The id of its object, if its policy lets us change that.
    pub(super) fn managed_id(&self) -> Option<&str> {
        self.record.memory.cloud_id().filter(|_| self.desired.policy.management() == Management::Manage)
    }

    /// Whether its delete is complete without a look at the cloud.
    pub(super) fn is_done_with(&self) -> bool {
        self.record.deleting
            && (self.desired.policy.on_delete() == OnDelete::Forget || !self.record.memory.is_engaged())
    }

    pub(super) fn claims(&self, object: &Object) -> bool {
        self.record.memory.claims(&self.desired, object)
    }

    pub(super) fn settled(&self) -> Option<&Observed> {
        self.record.report.observed.as_ref().filter(|_| self.record.phase == Phase::Ready && !self.touched)
    }

    /// The paths that the planner will compare, so that nothing else costs a read.
    pub(super) fn compared_paths(&self) -> Vec<&str> {
        let rows = self.desired.table.iter().filter(|row| row.is_planned());
        let set =
            rows.map(|row| row.path.as_str()).filter(|path| json::get(&self.desired.spec, path).is_some());
        set.chain(self.record.memory.owned_paths()).collect()
    }

    pub(super) fn event(&mut self, what: EventType, message: impl Into<String>) -> &mut NewEvent {
        self.events.push_mut(NewEvent::about(&self.record, what, ACTOR, message))
    }

    /// Puts what the plan saw into the status.
    pub(super) fn show(&mut self, plan: &Plan, at: Timestamp) {
        self.record.observed_at = Some(at);
        let Some(object) = plan.object else { return };
        let mut observed: Observed = serde_json::from_value(object.observed.clone()).unwrap_or_default();
        let report = &mut self.record.report;
        report.cloud_name = Some(object.name.clone());
        if !object.state.can_be_compared() || self.record.deleting {
            observed.chosen = report.observed.take().unwrap_or_default().chosen;
            report.observed = Some(observed);
            return;
        }
        observed.chosen = chosen(&self.desired, object);
        report.observed = Some(observed);
        report.drift =
            plan.differences.iter().map(|difference| difference.as_drift(self.desired.kind)).collect();

        let drifted =
            plan.differences.iter().filter(|difference| !difference.edit).map(|difference| difference.path());
        let (found, repaired) = self.record.memory.progress.track_drift(drifted.collect());
        if !found.is_empty() {
            self.event(EventType::DriftFound, format!("{} changed in the cloud", found.join(", ")));
        }
        if !repaired.is_empty() {
            self.event(EventType::DriftRepaired, format!("{} no longer differs", repaired.join(", ")));
        }
    }

    /// Ends its part in the pass.
    pub(super) fn conclude(&mut self, verdict: Verdict, now: Timestamp) {
        if verdict == Verdict::Gone {
            return self.depart();
        }
        // A user's change, also to its cluster, is not at rest before it has been compared with the cloud.
        let verdict = match verdict {
            Verdict::Unsure(note) if self.touched => Verdict::Working(note),
            verdict => verdict,
        };
        let (before, old_message) = (self.record.phase, self.record.report.message.take());
        let memory = &mut self.record.memory;
        let exists = memory.is_engaged();
        let (phase, note) = memory.progress.conclude(verdict, &self.desired, before, exists, now);
        if !phase.at_work() {
            self.finish_request(note.as_ref());
        }
        let record = &mut self.record;
        let old_reason = record.report.reason.take();
        (record.phase, record.reconciling) = (phase, phase.at_work());
        record.report.observed_generation = record.stored.generation;
        record.report.cloud_id = record.memory.cloud_id().map(Into::into);
        record.claim = claim_of(record);
        (record.report.reason, record.report.message) =
            note.map(|note| (note.reason.to_string(), note.message)).unzip();

        let message = record.report.message.clone();
        if phase == Phase::Failed && (before != phase || old_reason != record.report.reason) {
            self.event(EventType::Failure, message.or(old_message).unwrap_or_default());
        } else if before != phase {
            self.event(
                EventType::PhaseChanged,
                message.map_or_else(|| phase.to_string(), |message| format!("{phase}: {message}")),
            );
        }
    }

    pub(super) fn request_stamp(&self) -> i64 {
        self.record.request.map_or(0, |request| request.stamp)
    }

    /// A request to enforce outlasts a pause in the work that it began: a rejection, or a closed window.
    fn finish_request(&mut self, why_at_rest: Option<&Note>) {
        let (stamp, memory) = (self.request_stamp(), &mut self.record.memory);
        memory.progress.handled_recreate = stamp;
        if !memory.is_replacing() && why_at_rest.is_none_or(|note| note.reason != Reason::OutsideWindow) {
            memory.progress.handled_request = stamp;
        }
    }

    fn depart(&mut self) {
        self.gone = true;
        let memory = &self.record.memory;
        let leftovers: Vec<&str> =
            memory.slots.iter().flat_map(|slot| &slot.leftovers).map(String::as_str).collect();
        let (what, message) = match () {
            () if self.desired.policy.on_delete() == OnDelete::Forget => {
                (EventType::Forgotten, "the cloud was not touched".into())
            }
            () if memory.came_with_cluster(&self.desired) => {
                (EventType::Forgotten, "it was there before this record, and stays".into())
            }
            () if leftovers.is_empty() => (EventType::Deleted, "it is gone from the cloud".into()),
            () => (
                EventType::Deleted,
                format!("it is gone from the cloud; left, and still billed: {}", leftovers.join(", ")),
            ),
        };
        let loose_ends =
            if what == EventType::Deleted { memory.loose_ends(&self.desired) } else { Vec::new() };
        // The record is going, so no status can show these. They go where people look for trouble.
        for loose_end in &loose_ends {
            tracing::warn!(resource = %self.record.key(), "{loose_end}");
            self.event(EventType::Failure, loose_end);
        }
        self.event(what, [vec![message], loose_ends].concat().join("; "));
    }
}

/// What is left to do of the user's last `POST /reconcile`.
fn open_request(record: &Record) -> ReconcileRequest {
    let progress = &record.memory.progress;
    let Some(request) = record.request.filter(|request| request.stamp > progress.handled_request) else {
        return ReconcileRequest::default();
    };
    let recreate = request.asked.recreate && request.stamp > progress.handled_recreate;
    ReconcileRequest { recreate, ..request.asked }
}

/// The verdict after a read that failed.
pub(super) fn unread(error: &CloudError) -> Verdict {
    if error.is_lasting() { Verdict::Unreadable(error.note()) } else { Verdict::Unsure(error.note()) }
}

/// What the cloud chose for the fields that the spec leaves unset.
fn chosen(desired: &Desired, object: &Object) -> BTreeMap<String, serde_json::Value> {
    let open = desired.table.iter().filter(|row| {
        let shown_elsewhere = ["size", "version", "cloud_name"].contains(&row.path.as_str());
        let private = is_secret(desired.kind, &row.path) || matches!(row.compare, Compare::Keys);
        row.is_planned() && !shown_elsewhere && !private && json::get(&desired.spec, &row.path).is_none()
    });
    open.filter_map(|row| Some((row.path.clone(), object.get(&row.path)?.clone()))).collect()
}

/// Names the cloud object that a record manages. No two records may hold the same name.
pub fn claim_of(record: &Record) -> Option<String> {
    let (document, provider) = (record.document(), record.provider?);
    if !document.kind.is_reconciled() || document.policy.management() == Management::Observe {
        return None;
    }
    let id = natural_key(document.kind, &document.name, &document.spec)
        .or(record.memory.id_given(document.cloud_id.as_deref()))?;
    Some(match document.kind {
        Kind::Cluster => cluster_claim(provider, id),
        kind => format!("{}/{kind}/{id}", record.parent_id?),
    })
}

pub fn cluster_claim(provider: Provider, cloud_id: &str) -> String {
    format!("{provider}/{cloud_id}")
}
