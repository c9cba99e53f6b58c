//! Deleting: what must be asked for in so many words, and what is refused even then.

use super::{
    Caller, Code, Result, Service, WriteOptions, inventory::Inventory, save::abridged, until_current,
};
use crate::{
    cloud, kube,
    model::{
        event::EventType,
        kind::{Key, Kind},
        policy::{Management, OnDelete},
        status::Phase,
    },
    store::{Action, Commit, NewEvent, Record, Shown},
};

impl Service {
    /// Gives the resource if the workers have to delete it, and `None` if it is gone at once.
    pub async fn delete(
        &self,
        caller: &Caller,
        key: &Key,
        cascade: bool,
        options: &WriteOptions,
    ) -> Result<Option<Shown>> {
        let deleted = until_current(|| self.try_delete(caller, key, cascade, options)).await?;
        if key.kind == Kind::Project {
            self.tokens.distrust_all();
        }
        Ok(deleted)
    }

    async fn try_delete(
        &self,
        caller: &Caller,
        key: &Key,
        cascade: bool,
        options: &WriteOptions,
    ) -> Result<Option<Shown>> {
        let inventory = self.inventory([key.clone()]).await?;
        let record = inventory.require(key)?;
        options.check_match(Some(record))?;
        let cascade = cascade || record.cascading;
        let forgets = record.document().policy.on_delete() == OnDelete::Forget;
        let at_once = forgets || !key.kind.is_reconciled();
        let mut doomed = match forgets && key.kind == Kind::Namespace {
            true => Vec::new(),
            false => self.dependants(record).await?,
        };
        refuse_needed(key, &doomed, cascade)?;
        if !at_once {
            let cluster = inventory.require(&key.cluster_key())?;
            refuse_protected(record, cluster, &doomed)?;
            match key.kind {
                _ if cascade || !doomed.is_empty() => {}
                Kind::Cluster => self.refuse_unmanaged(record, &inventory).await?,
                Kind::Namespace if record.engaged => self.refuse_claims(key, cluster, &inventory).await?,
                _ => {}
            }
        }
        doomed.push(record.clone());
        let (action, what, message) = match (at_once, forgets) {
            (false, _) => (
                Action::Delete,
                EventType::DeleteRequested,
                if cascade { "delete, with all that it holds" } else { "delete" },
            ),
            (true, true) => (Action::Remove, EventType::Forgotten, "the cloud was not touched"),
            (true, false) => (Action::Remove, EventType::Deleted, "deleted"),
        };
        for record in &mut doomed {
            (record.deleting, record.cascading, record.phase, record.reconciling) =
                (true, cascade, Phase::Deleting, true);
        }
        let changes = doomed.iter().map(|record| (action, record)).collect();
        // A project takes its history with it.
        let told = doomed.iter().filter(|record| record.kind() != Kind::Project);
        let events = told.map(|record| NewEvent::about(record, what, &caller.name, message)).collect();
        self.store.commit(&Commit { changes, events, ..options.commit(caller, None) }).await?;
        Ok(doomed.last().filter(|_| !at_once).map(Record::shown).transpose()?)
    }

    /// The records that cannot outlive this one.
    async fn dependants(&self, record: &Record) -> Result<Vec<Record>> {
        let name = &record.document().name;
        let (parent, kinds, limit) = match record.kind() {
            Kind::Project | Kind::Account => (Some(record.id()), Kind::ALL, Some(11)),
            Kind::Cluster => (record.cluster_id(), Kind::ALL, None),
            Kind::NodePool => (record.cluster_id(), &[Kind::Node][..], None),
            Kind::Namespace => (record.cluster_id(), &[Kind::VolumeClaim, Kind::Application][..], None),
            _ => (None, Kind::ALL, None),
        };
        let Some(parent) = parent else { return Ok(Vec::new()) };
        let mut records = self.store.children(parent, kinds, limit).await?;
        records.retain(|other| match record.kind() {
            Kind::NodePool => other.spec_text("pool") == Some(name),
            Kind::Namespace => other.document().namespace == *name,
            _ => true,
        });
        Ok(records)
    }

    /// Looks for claims that no record manages. If the cluster cannot say now, the workers look again.
    async fn refuse_claims(&self, namespace: &Key, cluster: &Record, inventory: &Inventory) -> Result<()> {
        let Ok(live) = self.live_cluster(cluster, inventory).await else { return Ok(()) };
        let claims = kube::claims_in(&live.scope(), &namespace.name).await.unwrap_or_default();
        if claims.is_empty() {
            return Ok(());
        }
        let names = abridged(claims);
        Err(Code::CascadeRequired.error(format!(
            "{namespace} holds the volume claims {names}; add cascade=true to destroy them too"
        )))
    }

    /// Looks for pools and nodes that others added. If the cloud cannot say now, the workers look again.
    async fn refuse_unmanaged(&self, cluster: &Record, inventory: &Inventory) -> Result<()> {
        let Ok(live) = self.live_cluster(cluster, inventory).await else { return Ok(()) };
        for driver in [Kind::NodePool, Kind::Node]
            .into_iter()
            .filter_map(|kind| cloud::driver(live.session.provider, kind))
        {
            let mut found = driver.list(&live.scope()).await.unwrap_or_default();
            found.retain(|object| !object.only_if_claimed);
            if !found.is_empty() {
                let names = abridged(found.into_iter().map(|object| object.name).collect());
                let detail = format!(
                    "{} holds {names}, which no record manages; add cascade=true to destroy that too",
                    cluster.key()
                );
                return Err(Code::CascadeRequired.error(detail));
            }
        }
        Ok(())
    }
}

/// Refuses a delete that would take other records along unasked.
fn refuse_needed(key: &Key, dependants: &[Record], cascade: bool) -> Result<()> {
    let names = || abridged(dependants.iter().map(|dependant| dependant.key().to_string()).collect());
    if !dependants.is_empty() && matches!(key.kind, Kind::Project | Kind::Account | Kind::NodePool) {
        return Err(Code::InUse.error(format!("{key} is needed by {}; delete that first", names())));
    }
    if !cascade && dependants.iter().any(|dependant| !dependant.deleting) {
        let detail = format!("{key} holds {}; add cascade=true to include them", names());
        return Err(Code::CascadeRequired.error(detail));
    }
    Ok(())
}

/// Refuses a delete that would destroy something that its user has asked us to keep or leave alone.
fn refuse_protected(record: &Record, cluster: &Record, dependants: &[Record]) -> Result<()> {
    let refuse = |record: &Record, why: &str| Err(Code::Protected.error(format!("{} {why}", record.key())));
    if let Some(protected) = std::iter::once(record).chain(dependants).find(|other| is_protected(other)) {
        return refuse(protected, "has deletion_protection; set it to false first");
    }
    if cluster.document().policy.management() != Management::Manage && record.engaged {
        return refuse(
            cluster,
            "is not managed, so nothing in it is destroyed; set its policy.management to manage, or use on_delete: forget",
        );
    }
    for other in dependants.iter().filter(|other| other.kind() != Kind::Addon).chain([record]) {
        let policy = &other.document().policy;
        if policy.management() == Management::Paused {
            return refuse(other, "is paused; set its policy.management to manage first");
        }
        if policy.on_delete() == OnDelete::Forget && !other.deleting && other.phase != Phase::Missing {
            return refuse(
                other,
                "is set to be forgotten, not destroyed; give it policy.management manage and on_delete destroy first",
            );
        }
    }
    Ok(())
}

/// By its spec, or by the cloud's own setting if the spec is silent.
fn is_protected(record: &Record) -> bool {
    let chosen = record.chosen("deletion_protection");
    record.document().spec.get("deletion_protection").or(chosen).is_some_and(|protected| protected == true)
}
