//! One pass over a cluster and all that is in it: what goes first, and who waits for whom.

use std::time::Duration;

use super::{Clock, Member, Observer, Workers, execute::Executor, member::unread, sweep::sweep};
use crate::{
    cloud::{self, Class, CloudError},
    model::{
        kind::Kind,
        object::{Object, State},
        status::{Note, Phase, Reason},
    },
    plan::{self, Goal, Plan, Verdict},
    store::{self, Claim, Outcome, Record, Release, Unit},
};

/// What a pass that was recorded tells the pool.
pub(super) struct Ended {
    pub due_in: Duration,
    /// How many reads at once would use up its account's budget.
    pub reads_at_once: f64,
}

pub(super) async fn run(workers: &Workers, claim: &Claim, clock: Clock) -> store::Result<Ended> {
    let (store, settings) = (&workers.store, workers.settings);
    let Some(Unit { account, cluster: stored, children: stored_children }) = store.unit(claim).await? else {
        return Ok(Ended { due_in: settings.drift_interval, reads_at_once: 0.0 });
    };
    let member = |record: &Record| {
        let unknown = || store::Error::Unreadable(format!("no driver knows {}", record.key()));
        Member::new(record.clone(), &stored, &account, clock.now()).ok_or_else(unknown)
    };
    let mut cluster = member(&stored)?;
    let mut children = stored_children.iter().map(member).collect::<store::Result<Vec<_>>>()?;

    let provider =
        stored.provider.ok_or_else(|| store::Error::Unreadable("a cluster has no provider".into()))?;
    let mut session =
        workers.clouds.session(provider, &account.document().spec, &account.secrets).in_a_hurry();
    stored_children.iter().chain([&stored]).for_each(|record| session.conceal(&record.secrets));
    if !claim.lane.urgent {
        let idle = claim.claimed_at().duration_since(claim.released_at()).try_into().unwrap_or_default();
        session.share_reads(clock.read_at - settings.drift_interval.min(idle));
    }
    let observer = Observer {
        session: &session,
        account: &account,
        region: stored.spec_text("region").unwrap_or_default(),
        lists: &workers.lists,
        clock,
        settle_time: settings.settle_time,
        thorough: false,
    };
    let check_is_due = claim.observed_at().is_none_or(|last| clock.now() >= last + settings.drift_interval);
    let mut pass = Pass {
        executor: Executor::new(workers, claim, &observer, stored.stamp, &children),
        observer: &observer,
        claim,
        drift_interval: settings.drift_interval,
        reads_all: check_is_due || cluster.touched || !claim.lane.urgent,
        read_failed: false,
    };
    let began = clock.now();
    pass.visit(&mut cluster, &mut children).await;

    for child in &mut children {
        cluster.record.memory.strays.extend(child.record.memory.hand_over_strays(&child.desired, child.gone));
    }
    summarise(&mut cluster, &children);
    let mut release = Release {
        due_in: settings.drift_interval,
        observed_at: (pass.reads_all && !pass.read_failed).then_some(began),
        ..Release::default()
    };
    for (member, before) in children.into_iter().zip(&stored_children).chain([(cluster, &stored)]) {
        note_down(&mut release, member, before, clock)?;
    }
    store.release(claim, &release).await?;
    Ok(Ended { due_in: release.due_in, reads_at_once: session.reads_at_once() })
}

struct Pass<'a> {
    observer: &'a Observer<'a>,
    executor: Executor<'a>,
    claim: &'a Claim,
    drift_interval: Duration,
    /// Otherwise only the kinds in which something is going on are read.
    reads_all: bool,
    read_failed: bool,
}

impl Pass<'_> {
    async fn visit(&mut self, cluster: &mut Member, children: &mut [Member]) {
        let now = self.observer.clock.now();
        if cluster.is_done_with() && !self.executor.is_held() {
            return cluster.conclude(Verdict::Gone, now);
        }
        if cluster.is_paused() {
            self.read_failed = true;
            return children.iter_mut().chain([cluster]).for_each(|member| member.conclude(paused(), now));
        }
        // A drift check shares a list with the account's other clusters; all else needs a read of its own.
        let checking = !self.claim.lane.urgent
            && !cluster.record.phase.at_work()
            && cluster.record.phase != Phase::Failed;
        let seen = match checking {
            true => {
                self.observer
                    .cluster_since(cluster, self.claim.released_at().max(now - self.drift_interval))
                    .await
            }
            false => self.observer.cluster_now(cluster).await,
        };
        let seen = match seen {
            Ok(seen) => seen,
            Err(error) => return self.give_up(children.iter_mut().chain([cluster]), &error),
        };
        let mut plan = plan::plan(&cluster.desired, &mut cluster.record.memory, &self.observer.view(&seen));
        cluster.show(&plan, seen.at);
        if seen.at < now && !matches!(plan.goal, Goal::Report(_)) {
            plan.goal =
                Goal::Report(Verdict::Working(Reason::InProgress.note("drift found; reading it afresh")));
        }
        match cluster.record.deleting {
            true => self.tear_down(cluster, plan, children).await,
            false => self.build_up(cluster, plan, children).await,
        }
    }

    /// The cluster goes first; its children follow as soon as it is usable, which may be before it is ready.
    async fn build_up(&mut self, cluster: &mut Member, mut plan: Plan<'_>, children: &mut [Member]) {
        let object = plan.object;
        if let (Some(object), Goal::Report(Verdict::Rest(Phase::Ready | Phase::Drifted, _))) =
            (object, &plan.goal)
            && let Some(verdict) = sweep(self.observer, &mut self.executor, (cluster, object), children).await
        {
            plan.goal = Goal::Report(verdict);
        }
        let upgrading = plan.differences.iter().any(|difference| difference.path() == "version");
        self.executor.pursue(cluster, self.observer.scope(), plan, None).await;
        let upgrading = upgrading && cluster.record.phase.at_work();

        let object = match object.map(|object| (object, &object.state)) {
            Some((object, State::Busy(message))) if cluster.record.memory.has_been_usable() => {
                self.executor
                    .hold_back(Reason::CloudBusy.note(format!("waiting for its cluster: {message}")));
                object
            }
            Some((object, State::Ready | State::Idle(_) | State::Settling(_))) => object,
            _ => return self.bind(children, cluster),
        };
        if upgrading {
            self.executor
                .hold_back(Reason::WaitingForCluster.note("waiting for the control plane's upgrade"));
        }
        for kind in Kind::children() {
            self.visit_kind(kind, object, children).await;
        }
    }

    /// Nodes go first, then pools, then whatever unmanaged machines are left, then the cluster.
    async fn tear_down(&mut self, cluster: &mut Member, mut plan: Plan<'_>, children: &mut [Member]) {
        let now = self.observer.clock.now();
        let with_cluster = Reason::WaitingForCluster.note("it goes with its cluster");
        let in_the_way = match plan.goal {
            // A hibernating cluster must be woken before anything in it can go; its driver sees to that.
            Goal::Delete { object, surplus: false } if object.state != State::Hibernated => {
                self.clear(cluster, object, children).await
            }
            _ => {
                children
                    .iter_mut()
                    .for_each(|child| child.conclude(Verdict::Working(with_cluster.clone()), now));
                None
            }
        };
        if let Some(verdict) = in_the_way {
            plan.goal = Goal::Report(verdict);
        }
        self.executor.pursue(cluster, self.observer.scope(), plan, None).await;
    }

    /// Works on emptying a cluster of machines, and says what the cluster still waits for.
    async fn clear(
        &mut self,
        cluster: &mut Member,
        object: &Object,
        children: &mut [Member],
    ) -> Option<Verdict> {
        for kind in [Kind::Node, Kind::NodePool] {
            self.visit_kind(kind, object, children).await;
            let left = children.iter().filter(|child| child.record.kind() == kind && !child.gone);
            if let Some(child) = left.max_by_key(|child| child.record.phase == Phase::Failed) {
                let why = child.record.report.message.as_deref().unwrap_or_default();
                let note =
                    Reason::WaitingForChildren.note(format!("waiting for {}: {why}", child.record.key()));
                let stuck = !child.record.phase.at_work();
                return Some(if stuck {
                    Verdict::Rest(Phase::Failed, Some(note))
                } else {
                    Verdict::Working(note)
                });
            }
        }
        for driver in [Kind::Node, Kind::NodePool]
            .into_iter()
            .filter_map(|kind| cloud::driver(self.observer.session.provider, kind))
        {
            match self.observer.children(object, driver, &[]).await {
                Ok(seen) if seen.objects.is_empty() => {}
                Ok(seen) => {
                    return Some(
                        self.executor.remove_unmanaged(cluster, object, driver, &seen.objects).await,
                    );
                }
                Err(error) => return Some(unread(&error)),
            }
        }
        None
    }

    async fn visit_kind(&mut self, kind: Kind, cluster: &Object, children: &mut [Member]) {
        let now = self.observer.clock.now();
        let start = children.partition_point(|child| child.record.kind() < kind);
        let (earlier, rest) = children.split_at_mut(start);
        let count = rest.partition_point(|child| child.record.kind() == kind);
        let members = &mut rest[..count];

        let held = self.executor.is_held();
        let needs_cloud = |member: &Member| !member.is_paused() && (held || !member.is_done_with());
        for member in members.iter_mut().filter(|member| !needs_cloud(member)) {
            member.conclude(if member.is_done_with() { Verdict::Gone } else { paused() }, now);
        }
        let is_restless =
            |member: &Member| member.touched || !matches!(member.record.phase, Phase::Ready | Phase::Drifted);
        let Some(first) =
            members.iter().find(|member| needs_cloud(member) && (self.reads_all || is_restless(member)))
        else {
            return;
        };
        let seen = match self.observer.children(cluster, first.driver, members).await {
            Ok(seen) => seen,
            Err(error) => return self.give_up(members.iter_mut(), &error),
        };
        for member in members.iter_mut().filter(|member| needs_cloud(member)) {
            let mut plan = plan::plan(&member.desired, &mut member.record.memory, &self.observer.view(&seen));
            member.show(&plan, seen.at);
            let pool = member.record.spec_text("pool").map(|name| (name, pool_id(earlier, name)));
            if let (Goal::Create { .. }, Some((name, None))) = (&plan.goal, pool) {
                plan.goal = Goal::Report(Verdict::Working(
                    Reason::WaitingForPool.note(format!("waiting for node pool {name}")),
                ));
            }
            let pool_id = pool.and_then(|(_, id)| id);
            self.executor.pursue(member, self.observer.scope().within(cluster), plan, pool_id).await;
        }
    }

    /// Gives children the standing of a cluster that they cannot work in.
    fn bind(&mut self, children: &mut [Member], cluster: &Member) {
        let (now, phase) = (self.observer.clock.now(), cluster.record.phase);
        let note = |message: String| -> Note { Reason::WaitingForCluster.note(message) };
        for child in children {
            let verdict = match phase {
                _ if (child.is_done_with() || (child.record.deleting && phase == Phase::Missing))
                    && !self.executor.is_held() =>
                {
                    Verdict::Gone
                }
                _ if child.is_paused() => paused(),
                Phase::Failed | Phase::Missing | Phase::Hibernated | Phase::Paused => {
                    Verdict::Rest(phase, Some(note(format!("its cluster is {phase}"))))
                }
                _ => Verdict::Unsure(note("waiting for its cluster".into())),
            };
            child.conclude(verdict, now);
        }
    }

    /// Nothing could be read, so nothing is concluded but that.
    fn give_up<'m>(&mut self, members: impl Iterator<Item = &'m mut Member>, error: &CloudError) {
        self.read_failed = true;
        if error.class != Class::Throttled {
            tracing::warn!(%error, "cannot read the cloud");
        }
        for member in members.filter(|member| !member.is_paused() && !member.gone) {
            member.conclude(unread(error), self.observer.clock.now());
        }
    }
}

fn paused() -> Verdict {
    Verdict::Rest(
        Phase::Paused,
        Some(Reason::Paused.note("policy.management is paused, here or on its cluster")),
    )
}

fn pool_id<'m>(members: &'m [Member], name: &str) -> Option<&'m str> {
    let is_pool = |member: &&Member| member.record.kind() == Kind::NodePool && member.desired.name == name;
    members.iter().find(is_pool)?.record.memory.cloud_id()
}

/// A cluster's status covers its children.
fn summarise(cluster: &mut Member, children: &[Member]) {
    let record = &mut cluster.record;
    record.report.children.clear();
    record.reconciling = record.phase.at_work();
    for child in children.iter().filter(|child| !child.gone) {
        *record.report.children.entry(child.record.phase.to_string()).or_default() += 1;
        record.reconciling |= child.record.reconciling;
    }
}

/// Adds a member to the release. One that has not changed is not written.
fn note_down(release: &mut Release, member: Member, before: &Record, clock: Clock) -> store::Result<()> {
    let record = &member.record;
    let status = |record: &Record| {
        (record.phase, record.reconciling, record.claim.clone(), record.observed_at.is_some())
    };
    let changed =
        status(record) != status(before) || record.report != before.report || record.memory != before.memory;
    if changed || member.gone || record.memory.is_engaged() != before.engaged || !member.events.is_empty() {
        release.outcomes.push(Outcome::new(record, member.gone)?);
    }
    if let Some(wait) = record.memory.progress.next_look(clock.now()).filter(|_| !member.gone) {
        release.due_in = release.due_in.min(wait);
    }
    release.urgent |= record.phase.at_work() && !member.gone;
    release.events.extend(member.events);
    Ok(())
}
