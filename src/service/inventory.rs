//! The records that one request is judged against.

use std::sync::Arc;

use jiff::Timestamp;

use super::{Edit, Error, Result, Service};
use crate::{
    model::kind::{Key, Kind},
    store::{Record, Records},
};

pub(super) struct Inventory {
    stored: Arc<Records>,
    drafted: Records,
}

impl Inventory {
    pub fn get(&self, key: &Key) -> Option<&Record> {
        self.shared(key).map(Arc::as_ref)
    }

    pub fn shared(&self, key: &Key) -> Option<&Arc<Record>> {
        self.drafted.get(key).or_else(|| self.stored.get(key))
    }

    pub fn require(&self, key: &Key) -> Result<&Record> {
        self.get(key).ok_or_else(|| Error::not_found(key))
    }

    /// Later documents of the same request see this one.
    pub fn insert(&mut self, record: Record) {
        self.drafted.insert(record.key(), Arc::new(record));
    }

    /// Stands in for an invalid document, so that its children's errors are found too, and only theirs.
    pub fn stand_in(&mut self, edit: &Edit, now: Timestamp) {
        if self.get(&edit.key).is_some() {
            return;
        }
        let mut record = Record::new(&edit.key, now);
        record.stored.document.spec = edit.body["spec"].clone();
        if edit.key.kind == Kind::Cluster {
            record.provider = self.account_of(&record).ok().and_then(|account| account.provider);
        }
        self.insert(record);
    }

    pub fn account_of(&self, cluster: &Record) -> Result<&Record> {
        self.require(&Key::new(
            Kind::Account,
            &cluster.stored.project,
            cluster.spec_text("account").unwrap_or_default(),
        ))
    }
}

impl Service {
    /// The records at `keys` with their clusters and accounts, in one round trip.
    pub(super) async fn inventory(&self, keys: impl IntoIterator<Item = Key>) -> Result<Inventory> {
        let with_cluster = |key: Key| [key.kind.in_cluster().then(|| key.cluster_key()), Some(key)];
        let stored = self.store.records(keys.into_iter().flat_map(with_cluster).flatten().collect()).await?;
        Ok(Inventory { stored, drafted: Records::new() })
    }
}
