//! Settles a new rollout's course: each cluster's wave and steps, or why it is left out.

use std::collections::{HashMap, hash_map::Entry};

use super::held_by;
use crate::{
    cloud,
    model::{
        field::{self, Change},
        kind::{Key, Kind},
        lookup::CatalogVersion,
        policy::Management,
        rollout::{RolloutCluster, RolloutSpec, RolloutState},
        selector::Selector,
        spec,
        status::Phase,
        version::Version,
    },
    plan::rollout::steps,
    service::{Caller, Code, Error, Result, Service},
    store::Record,
};

/// The versions on offer, by account and region.
type Catalogs = HashMap<(String, String), Vec<CatalogVersion>>;

impl Service {
    pub(in crate::service) async fn chart_rollout(
        &self,
        caller: &Caller,
        rollout: &mut Record,
    ) -> Result<()> {
        let (project, spec) = (&rollout.stored.project, spec::typed::<RolloutSpec>(&rollout.document().spec));
        let target = spec.version.ok_or_else(|| Error::field("/spec/version", "is required"))?;
        let selector = |text: &str| text.parse::<Selector>().unwrap_or_default();
        let waves: Vec<Selector> = spec.waves().iter().map(|wave| selector(&wave.selector)).collect();
        let clusters = self.store.records_of(Kind::Cluster, project, &selector(&spec.selector)).await?;
        if clusters.is_empty() {
            return Err(Error::field("/spec/selector", "matches no cluster of this project"));
        }
        let pinned =
            pinned_below(target, self.store.pinned_pools(clusters.iter().map(Record::id).collect()).await?);

        let (mut catalogs, mut course) = (Catalogs::new(), Vec::new());
        for cluster in &clusters {
            let name = &cluster.document().name;
            let wave = waves
                .iter()
                .position(|wave| wave.matches(&cluster.document().labels))
                .map(|index| index as u32 + 1);
            let way = match (left_alone(cluster), wave, pinned.get(name)) {
                (Some(why), ..) => Err(why),
                (_, None, _) => Err("it falls in no wave".into()),
                (_, _, Some(pool)) => Err(format!("its pool {pool} is pinned to an older version")),
                _ => self.way_to(target, cluster, &mut catalogs).await?,
            };
            let state = if way.is_ok() { RolloutState::Pending } else { RolloutState::Skipped };
            let (from, message) = (cluster.running_version().map(Into::into), way.as_ref().err().cloned());
            course.push(RolloutCluster {
                name: name.clone(),
                state,
                wave,
                from,
                steps: way.unwrap_or_default(),
                message,
            });
        }
        course.sort_by_key(|cluster| cluster.wave.unwrap_or(u32::MAX));
        rollout.report.rollout.clusters = course;
        rollout.report.rollout.started_by = Some(caller.name.clone());
        self.refuse_overlap(rollout).await
    }

    /// The steps, or why there is no way.
    async fn way_to(
        &self,
        target: Version,
        cluster: &Record,
        catalogs: &mut Catalogs,
    ) -> Result<Result<Vec<String>, String>> {
        let running = cluster.running_version().and_then(|text| text.parse::<Version>().ok());
        let Some((running, provider)) = running.zip(cluster.provider) else {
            return Ok(Err("it does not run yet".into()));
        };
        if running.meets(target) {
            return Ok(Ok(Vec::new()));
        }
        let row =
            cloud::driver(provider, Kind::Cluster).and_then(|driver| field::row(driver.table(), "version"));
        if row.is_none_or(|row| row.change == Change::Never) {
            return Ok(Err(format!("{provider} has no upgrade API; upgrade it in the cloud's console")));
        }
        let [account, region] =
            ["account", "region"].map(|field| cluster.spec_text(field).unwrap_or_default());
        let catalog = match catalogs.entry((account.into(), region.into())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => unknown.insert(
                self.catalog(&Key::new(Kind::Account, &cluster.stored.project, account), region)
                    .await?
                    .versions,
            ),
        };
        Ok(steps(catalog, running, target)
            .ok_or_else(|| format!("{provider} offers no way from {running} to {target}")))
    }

    async fn refuse_overlap(&self, rollout: &Record) -> Result<()> {
        let others =
            self.store.records_of(Kind::Rollout, &rollout.stored.project, &Selector::default()).await?;
        let holders: HashMap<&str, &Record> =
            others.iter().flat_map(|other| held_by(other).map(move |cluster| (cluster, other))).collect();
        match held_by(rollout).find_map(|cluster| Some((cluster, holders.get(cluster)?))) {
            Some((cluster, holder)) => Err(Code::InUse
                .error(format!("{} holds cluster {cluster}; let it finish, or cancel it", holder.key()))),
            None => Ok(()),
        }
    }
}

/// Why a rollout must not touch this cluster, if so.
pub(super) fn left_alone(cluster: &Record) -> Option<String> {
    let why = match cluster.document().policy.management() {
        Management::Observe => "it is only observed",
        Management::Paused => "it is paused",
        Management::Manage if cluster.deleting => "it is being deleted",
        Management::Manage if cluster.phase == Phase::Hibernated => "it hibernates",
        Management::Manage => return None,
    };
    Some(why.into())
}

/// By cluster, a managed pool whose own `version` would keep it from following.
fn pinned_below(target: Version, pools: Vec<Record>) -> HashMap<String, String> {
    let is_pinned = |pool: &&Record| {
        let pin = pool.spec_text("version").and_then(|text| text.parse::<Version>().ok());
        pin.is_some_and(|pin| !pin.meets(target)) && pool.document().policy.management() == Management::Manage
    };
    pools
        .iter()
        .filter(is_pinned)
        .map(|pool| (pool.document().cluster.clone(), pool.document().name.clone()))
        .collect()
}
