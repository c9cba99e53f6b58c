//! Sees rollouts through. Any number of replicas may: each step is stored only if the rollout is
//! unchanged since it was read, and what follows from a step is derived from it again until it holds.

use std::{collections::HashMap, time::Duration};

use jiff::Timestamp;
use serde_json::json;

use super::start::left_alone;
use crate::{
    model::{
        event::EventType,
        kind::{Key, Kind},
        policy::Management,
        preview::ReconcileRequest,
        rollout::{RolloutSpec, RolloutState},
        spec,
        status::{Phase, Reason},
        version::Version,
    },
    plan::rollout::{Standing, advance},
    service::{Caller, Code, Edit, Mode, Result, Service, WriteOptions},
    store::{Action, Commit, NewEvent, Record},
};

const POLL: Duration = Duration::from_millis(300);

impl Service {
    /// Runs for ever.
    pub async fn run_rollouts(&self) {
        loop {
            tokio::time::sleep(POLL).await;
            for rollout in self.store.running_rollouts().await.unwrap_or_default() {
                let key = rollout.key();
                match self.step(rollout).await {
                    Err(error) if error.code != Code::Contended => {
                        tracing::warn!(rollout = key.name, %error, "cannot move a rollout on")
                    }
                    _ => {}
                }
            }
        }
    }

    async fn step(&self, before: Record) -> Result<()> {
        let (project, spec) = (&before.stored.project, spec::typed::<RolloutSpec>(&before.document().spec));
        let (Some(target), progress) = (spec.version, &before.report.rollout) else { return Ok(()) };
        let author = Caller::acting_for(progress.started_by.as_deref().unwrap_or_default(), project);
        let key = |name: &str| Key::new(Kind::Cluster, project, name);
        let wave = progress.clusters.iter().filter(|cluster| {
            cluster.wave == progress.wave.or(Some(1)) && cluster.state != RolloutState::Skipped
        });

        // A rollout runs with a failed cluster in it only just after it was resumed.
        for cluster in wave.clone().filter(|cluster| cluster.state == RolloutState::Failed) {
            match self
                .reconcile(
                    &author,
                    &key(&cluster.name),
                    ReconcileRequest::default(),
                    &WriteOptions::default(),
                )
                .await
            {
                Err(error) if error.code != Code::NotFound => return Err(error),
                _ => {}
            }
        }
        let inventory =
            self.inventory(wave.clone().map(|cluster| key(&cluster.name)).collect::<Vec<_>>()).await?;
        let mut standings = HashMap::new();
        for cluster in wave {
            let standing = match inventory.get(&key(&cluster.name)).map(|record| (record, left_alone(record)))
            {
                None => Standing::LeftAlone("it is gone".into()),
                Some((_, Some(why))) => Standing::LeftAlone(why),
                Some(_) if cluster.state == RolloutState::Pending => Standing::Behind(None),
                Some((record, None)) => self.bring_on(&author, record, target).await?,
            };
            standings.insert(cluster.name.as_str(), standing);
        }

        let mut rollout = before.clone();
        let standing = |name: &str| standings.get(name).cloned().unwrap_or(Standing::Behind(None));
        let (phase, note) = advance(&mut rollout.report.rollout, &spec.waves(), standing, Timestamp::now());
        (rollout.report.reason, rollout.report.message) =
            note.map(|note| (note.reason.to_string(), note.message)).unzip();
        rollout.phase = phase;
        if (rollout.phase, &rollout.report) == (before.phase, &before.report) {
            return Ok(());
        }
        let commit = Commit {
            author: &author.name,
            changes: vec![(Action::Request, &rollout)],
            events: events(&before, &rollout, &author),
            ..Commit::default()
        };
        Ok(self.store.commit(&commit).await?)
    }

    /// Raises a started cluster's version, or raises it again after an older file has lowered it, and
    /// tells how the cluster stands.
    async fn bring_on(&self, author: &Caller, cluster: &Record, target: Version) -> Result<Standing> {
        let meets = |text: Option<&str>| {
            text.and_then(|text| text.parse::<Version>().ok()).is_some_and(|version| version >= target)
        };
        if !meets(cluster.spec_text("version")) {
            let edit = Edit::new(cluster.key(), Mode::Patch, json!({"spec": {"version": target}}));
            return match self.save(author, &edit, &WriteOptions::default()).await {
                Err(error) if error.code == Code::Invalid => Ok(Standing::Failed(error.detail)),
                saved => saved.map(|_| Standing::Behind(None)),
            };
        }
        // While the cluster itself is at work, what is stored of its pools may predate the change.
        let has_word = !cluster.phase.at_work()
            && cluster.report.children.keys().any(|phase| phase != Phase::Ready.as_str());
        let children = if has_word {
            self.store.children(cluster.id(), &[Kind::NodePool], None).await?
        } else {
            Vec::new()
        };
        let pools =
            children.iter().filter(|child| child.document().policy.management() == Management::Manage);
        let runs_target = cluster
            .running_version()
            .and_then(|text| text.parse::<Version>().ok())
            .is_some_and(|running| running.meets(target));
        let mut standing =
            if runs_target && !cluster.reconciling { Standing::Upgraded } else { Standing::Behind(None) };
        for record in [cluster].into_iter().chain(pools) {
            let message = record.report.message.as_deref().unwrap_or_default();
            let why = || {
                if record.kind() == Kind::Cluster {
                    message.into()
                } else {
                    format!("{}: {message}", record.key())
                }
            };
            let trails = record.phase == Phase::Drifted
                && record.report.drift.iter().any(|drift| drift.path == "version");
            if record.report.reason == Some(Reason::OutsideWindow.to_string()) && trails {
                standing = Standing::Behind(Some(why()));
            } else if trails || matches!(record.phase, Phase::Failed | Phase::Missing | Phase::Stalled) {
                return Ok(Standing::Failed(why()));
            }
        }
        Ok(standing)
    }
}

fn events(before: &Record, after: &Record, author: &Caller) -> Vec<NewEvent> {
    let pairs = before.report.rollout.clusters.iter().zip(&after.report.rollout.clusters);
    let moved = pairs.filter(|(old, new)| old.state != new.state);
    let mut told: Vec<_> = moved
        .map(|(_, new)| (EventType::RolloutProgress, format!("cluster {}: {}", new.name, new.state)))
        .collect();
    let message = after.report.message.clone().unwrap_or_else(|| after.phase.to_string());
    match after.phase {
        Phase::Halted => told.push((EventType::Failure, message)),
        Phase::Done => told.push((EventType::PhaseChanged, message)),
        _ if before.report.message != after.report.message => {
            told.push((EventType::RolloutProgress, message))
        }
        _ => {}
    }
    told.into_iter().map(|(what, message)| NewEvent::about(after, what, &author.name, message)).collect()
}
