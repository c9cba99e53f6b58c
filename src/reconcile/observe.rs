//! Reads what the planner needs to know, with as few calls as the clouds' lists allow.

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;

use super::{Clock, Member};
use crate::{
    cloud::{Driver, Result, Roster, Scope, Session, SharedReads, Subject},
    model::object::{Object, State},
    plan::View,
    store::Record,
};

/// A complete read, and when it began.
pub struct Seen {
    pub objects: Vec<Object>,
    pub at: Timestamp,
}

/// The latest cluster list of each account and region, shared by all their clusters.
pub type ClusterLists = SharedReads<Result<Arc<Roster>>>;

/// Reads one account's objects in one region.
pub struct Observer<'a> {
    pub session: &'a Session,
    pub account: &'a Record,
    pub region: &'a str,
    pub lists: &'a ClusterLists,
    pub clock: Clock,
    pub settle_time: Duration,
    /// Also complete and compare objects that are busy. A plan wants that; a pass would only wait.
    pub thorough: bool,
}

impl<'a> Observer<'a> {
    pub fn scope(&self) -> Scope<'a> {
        self.session.scope(self.region)
    }

    pub fn view<'s>(&self, seen: &'s Seen) -> View<'s> {
        View {
            objects: &seen.objects,
            at: seen.at,
            lag: self.clock.lag,
            settle_time: self.settle_time,
            credentials: self.account.stored.generation,
        }
    }

    /// The cluster as it is now: by its id if that will do, and else from the list.
    pub async fn cluster_now(&self, cluster: &Member) -> Result<Seen> {
        let at = self.clock.now();
        if let Some(id) = cluster.record.memory.only_object()
            && let Some(object) = cluster.driver.get(&self.scope(), id).await?
        {
            return self
                .complete(self.scope(), Seen { objects: vec![object], at }, std::slice::from_ref(cluster))
                .await;
        }
        self.cluster_since(cluster, at).await
    }

    /// The cluster from a list that began at `since` or later. Callers that overlap share one.
    pub async fn cluster_since(&self, cluster: &Member, since: Timestamp) -> Result<Seen> {
        let key = format!("{} {} {}", self.account.id(), self.account.stored.generation, self.region);
        // An error is shared only with those who waited for it.
        let serves = |began, listed: &Result<_>| {
            self.clock.at(began) >= since && (listed.is_ok() || began >= self.clock.read_at)
        };
        let list = async { cluster.driver.roster(&self.scope()).await.map(Arc::new) };
        let (began, listed) = self.lists.get(key, serves, list).await;
        let (slots, name) = (&cluster.record.memory.slots, cluster.desired.cloud_name());
        let handles = slots.iter().flat_map(|slot| slot.cloud_id.iter().chain([&slot.marker]));
        let mut objects = listed?.find(handles.map(String::as_str).chain([name]))?;
        objects.retain(|object| cluster.claims(object) || object.name == name);
        let seen = Seen { objects, at: self.clock.at(began) };
        self.complete(self.scope(), seen, std::slice::from_ref(cluster)).await
    }

    /// All objects of the driver's kind in a cluster, with those of `members` completed.
    pub async fn children(&self, cluster: &Object, driver: &dyn Driver, members: &[Member]) -> Result<Seen> {
        let (scope, at) = (self.scope().within(cluster), self.clock.now());
        let mut objects = driver.list(&scope).await?;
        objects
            .retain(|object| !object.only_if_claimed || members.iter().any(|member| member.claims(object)));
        self.complete(scope, Seen { objects, at }, members).await
    }

    /// Makes the further reads that the members' specs force.
    async fn complete(&self, scope: Scope<'_>, mut seen: Seen, members: &[Member]) -> Result<Seen> {
        let mut subjects = Vec::new();
        for object in &mut seen.objects {
            if self.thorough && matches!(object.state, State::Busy(_)) {
                object.state = State::Ready;
            }
            let owner = members.iter().find(|member| !member.record.deleting && member.claims(object));
            if let Some(member) = owner.filter(|_| object.state.can_be_compared()) {
                subjects.push(Subject {
                    spec: &member.desired.spec,
                    object,
                    wanted: Some(member.compared_paths()),
                    settled: member.settled(),
                });
            }
        }
        if let Some(member) = members.first().filter(|_| !subjects.is_empty()) {
            member.driver.inspect(&scope, &mut subjects).await?;
        }
        Ok(seen)
    }
}
