//! Plans: what an apply would do, judged by the real planner from a fresh read of the cloud.

mod change;

use std::collections::BTreeMap;

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use serde_json::Value;

use self::change::{cloud_change, stored_change, unread_change};
use super::{Caller, Result, Service, draft::Draft, inventory::Inventory};
use crate::{
    model::{
        kind::{Key, Kind},
        object::{Object, State},
        preview::{Plan, PlannedChange},
        status::Phase,
    },
    plan,
    reconcile::{Clock, ClusterLists, Member, Observer, Seen},
    store::Record,
};

/// How many clusters are read at once.
pub(super) const CONCURRENT_CLUSTERS: usize = 16;

type Numbered<T> = Vec<(usize, T)>;

impl Service {
    pub async fn plan(&self, caller: &Caller, project: &str, documents: &[Value]) -> Result<Plan> {
        let (drafts, inventory) = self.draft_all(caller, project, documents).await?;
        let mut by_cluster: BTreeMap<Key, Numbered<&Draft>> = BTreeMap::new();
        for (index, draft) in
            drafts.iter().enumerate().filter(|(_, draft)| draft.record.kind().is_reconciled())
        {
            by_cluster.entry(draft.record.key().cluster_key()).or_default().push((index, draft));
        }
        let (lists, clock) = (ClusterLists::default(), Clock::starting_at(Timestamp::now()));
        let lists = Some(&lists).filter(|_| by_cluster.len() > 1);
        let reads: Vec<_> = by_cluster
            .iter()
            .map(|(key, drafts)| self.plan_cluster(key, drafts, &inventory, lists, clock))
            .collect();
        let planned: Vec<_> = stream::iter(reads).buffer_unordered(CONCURRENT_CLUSTERS).try_collect().await?;
        let mut planned: BTreeMap<usize, PlannedChange> = planned.into_iter().flatten().collect();
        let change = |(index, draft)| planned.remove(&index).unwrap_or_else(|| stored_change(draft));
        Ok(Plan { changes: drafts.iter().enumerate().map(change).collect() })
    }

    /// Plans the drafts of one cluster with one list for each kind, as a drift check does.
    /// Without `lists` to share with other clusters, it reads this one by its id.
    async fn plan_cluster(
        &self,
        key: &Key,
        drafts: &[(usize, &Draft)],
        inventory: &Inventory,
        lists: Option<&ClusterLists>,
        clock: Clock,
    ) -> Result<Numbered<PlannedChange>> {
        let (record, began) = (inventory.require(key)?, clock.started_at());
        let account = inventory.account_of(record)?;
        let mut session = self.session(account)?;
        drafts.iter().for_each(|(_, draft)| session.conceal(&draft.record.secrets));
        let region = record.spec_text("region").unwrap_or_default();
        let own_lists = ClusterLists::default();
        let observer = Observer {
            session: &session,
            account,
            region,
            lists: lists.unwrap_or(&own_lists),
            clock,
            settle_time: self.settle_time,
            // A cluster that is still being made cannot be asked about its parts.
            thorough: record.phase != Phase::Creating || record.memory.has_been_usable(),
        };
        let Some(mut cluster) = Member::new(record.clone(), record, account, began) else {
            return Ok(Vec::new());
        };
        let seen = match lists {
            _ if cluster.is_paused() => Seen { objects: Vec::new(), at: began },
            Some(_) => observer.cluster_since(&cluster, began).await?,
            None => observer.cluster_now(&cluster).await?,
        };
        let object = plan::plan(&cluster.desired, &mut cluster.record.memory, &observer.view(&seen)).object;
        plan_drafts(&observer, (record, object), &seen, drafts).await
    }
}

/// Plans each draft against a cluster that has been read, and reads its children as far as it must.
async fn plan_drafts(
    observer: &Observer<'_>,
    (cluster, object): (&Record, Option<&Object>),
    cluster_seen: &Seen,
    drafts: &[(usize, &Draft)],
) -> Result<Numbered<PlannedChange>> {
    let (mut planned, began) = (Vec::new(), observer.clock.started_at());
    for &kind in Kind::ALL {
        let of_kind: Vec<_> = drafts.iter().filter(|(_, draft)| draft.record.kind() == kind).collect();
        if let Some(why) = object.and_then(|object| why_unreadable(object, kind)) {
            planned.extend(of_kind.iter().map(|(index, draft)| (*index, unread_change(draft, why))));
            continue;
        }
        let member = |draft: &Draft| Member::new(draft.record.clone(), cluster, observer.account, began);
        let mut members: Vec<Member> = of_kind.iter().filter_map(|(_, draft)| member(draft)).collect();
        let seen = match (members.first(), object) {
            _ if kind == Kind::Cluster => cluster_seen,
            (Some(first), Some(object)) => &observer.children(object, first.driver, &members).await?,
            _ => &Seen { objects: Vec::new(), at: began },
        };
        for (member, (index, draft)) in members.iter_mut().zip(of_kind) {
            let plan = plan::plan(&member.desired, &mut member.record.memory, &observer.view(seen));
            planned.push((*index, cloud_change(draft, member, &plan)));
        }
    }
    Ok(planned)
}

fn why_unreadable(cluster: &Object, kind: Kind) -> Option<&'static str> {
    match cluster.state {
        State::Hibernated if kind != Kind::Cluster => Some("hibernates"),
        _ if !cluster.state.can_be_compared() => Some("is being made or deleted"),
        _ => None,
    }
}
