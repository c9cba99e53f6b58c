//! Look-ups: answers that come from a cloud on demand, or from its field tables.

use super::{Caller, Code, Error, Result, Service, inventory::Inventory};
use crate::{
    cloud::{self, Scope, Session},
    model::{
        event::EventType,
        field::{Field, Role},
        kind::{Key, Kind},
        lookup::{
            AddonTemplate, Catalog, ClusterMachine, FieldInfo, KindInfo, Kubeconfig, KubeconfigRequest,
            ProviderInfo,
        },
        object::Object,
        policy::Management,
        secrets::is_secret,
        spec::Provider,
    },
    store::{Commit, NewEvent, Record},
};

/// A cluster as its cloud has it now, and the means to ask more about it.
pub(super) struct LiveCluster {
    pub session: Session,
    region: String,
    object: Object,
}

impl LiveCluster {
    pub fn scope(&self) -> Scope<'_> {
        self.session.scope(&self.region).within(&self.object)
    }
}

impl Service {
    /// The answer is never stored; that it was asked for is.
    pub async fn kubeconfig(
        &self,
        caller: &Caller,
        key: &Key,
        request: KubeconfigRequest,
    ) -> Result<Kubeconfig> {
        let inventory = self.inventory([key.clone()]).await?;
        let record = inventory.require(key)?;
        let cluster = self.live_cluster(record, &inventory).await?;
        let kubeconfig = cluster.session.cloud().kubeconfig(&cluster.scope(), request).await?;
        let message = kubeconfig
            .expires_at
            .map_or("issued".into(), |expiry| format!("issued, valid until {expiry:.0}"));
        let events = vec![NewEvent::about(record, EventType::KubeconfigIssued, &caller.name, message)];
        self.store.commit(&Commit { author: &caller.name, events, ..Commit::default() }).await?;
        Ok(kubeconfig)
    }

    pub async fn machines(&self, key: &Key) -> Result<Vec<ClusterMachine>> {
        let cluster = self.live_cluster_at(key).await?;
        Ok(cluster.session.cloud().machines(&cluster.scope()).await?)
    }

    pub async fn addon_catalog(&self, key: &Key) -> Result<Vec<AddonTemplate>> {
        let cluster = self.live_cluster_at(key).await?;
        Ok(cluster.session.cloud().addon_catalog(&cluster.scope()).await?)
    }

    pub async fn catalog(&self, account: &Key, region: &str) -> Result<Catalog> {
        let session = self.session_in(account, region).await?;
        Ok(session.cloud().catalog(&session.scope(region)).await?)
    }

    /// A session of the account, once `region` has been found fit to go into a host name.
    pub(super) async fn session_in(&self, account: &Key, region: &str) -> Result<Session> {
        let session = self.session(self.inventory([account.clone()]).await?.require(account)?)?;
        session
            .cloud()
            .check_region(&session.account, region)
            .map_err(|rule| Error::field("/region", rule))?;
        Ok(session)
    }

    async fn live_cluster_at(&self, key: &Key) -> Result<LiveCluster> {
        let inventory = self.inventory([key.clone()]).await?;
        self.live_cluster(inventory.require(key)?, &inventory).await
    }

    pub(super) async fn live_cluster(&self, cluster: &Record, inventory: &Inventory) -> Result<LiveCluster> {
        let not_ready = |why: &str| Code::NotReady.error(format!("{} {why}", cluster.key()));
        if cluster.document().policy.management() == Management::Paused {
            return Err(not_ready("is paused, so no calls are made for it"));
        }
        let id = cluster.memory.cloud_id().ok_or_else(|| not_ready("does not exist in the cloud yet"))?;
        let session = self.session(inventory.account_of(cluster)?)?;
        let region = cluster.spec_text("region").unwrap_or_default().to_owned();
        let found = match cloud::driver(session.provider, Kind::Cluster) {
            Some(clusters) => clusters.get(&session.scope(&region), id).await?,
            None => None,
        };
        let object = found.ok_or_else(|| not_ready("is not to be found in the cloud"))?;
        Ok(LiveCluster { session, region, object })
    }
}

/// What each cloud supports, from its field tables.
pub fn providers() -> Vec<ProviderInfo> {
    let describe = |&provider: &Provider| {
        let kind = |&kind: &Kind| {
            let mut fields = Vec::new();
            describe_rows(kind, "", cloud::driver(provider, kind)?.table(), None, &mut fields);
            fields.sort_by(|a, b| a.path.cmp(&b.path));
            Some(KindInfo { kind: kind.to_string(), fields })
        };
        let title = cloud::of(provider).profile().title.into();
        ProviderInfo { name: provider.to_string(), title, kinds: Kind::ALL.iter().filter_map(kind).collect() }
    };
    Provider::ALL.iter().map(describe).collect()
}

/// A member of a list or block changes as its `parent` row does.
fn describe_rows(
    kind: Kind,
    prefix: &str,
    rows: &[Field],
    parent: Option<&Field>,
    fields: &mut Vec<FieldInfo>,
) {
    for row in rows.iter().filter(|row| row.role == Role::Input) {
        let (path, whole) = (format!("{prefix}{}", row.path), parent.unwrap_or(row));
        describe_rows(kind, &format!("{path}."), row.members(), Some(whole), fields);
        fields.push(FieldInfo {
            change: whole.change.to_string(),
            required: row.required,
            readable: row.is_readable() && whole.is_readable(),
            secret: is_secret(kind, &path),
            allowed: row.allowed.clone(),
            minimum: row.range.map(|(min, _)| min),
            maximum: row.range.map(|(_, max)| max),
            default: row.default.clone(),
            note: row.note.map(Into::into),
            path,
        });
    }
}
