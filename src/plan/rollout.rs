//! The course of a rollout: which clusters start next, when a wave ends, and when it all halts.

use jiff::Timestamp;

use crate::model::{
    lookup::CatalogVersion,
    rollout::{RolloutProgress, RolloutState, Wave},
    status::{Note, Phase, Reason},
    version::Version,
};

/// How a cluster stands toward the rollout's version, with its pools.
#[derive(Clone)]
pub enum Standing {
    Upgraded,
    /// Not there yet, and what it waits for.
    Behind(Option<String>),
    Failed(String),
    /// It is gone, paused or only observed.
    LeftAlone(String),
}

/// The versions that take a cluster from `running` to `target`, if the catalog has a way.
pub fn steps(catalog: &[CatalogVersion], mut running: Version, target: Version) -> Option<Vec<String>> {
    let mut steps = Vec::new();
    while !running.meets(target) {
        // An old patch may have left the catalog, and goes where its minor goes.
        let of_minor = |entry: &&CatalogVersion| {
            entry.version.parse().is_ok_and(|own: Version| own.minor_only() == running.minor_only())
        };
        let offers = catalog
            .iter()
            .filter(of_minor)
            .flat_map(|entry| entry.upgrades_to.iter().chain([&entry.version]));
        let step = target.step_from(running, offers.map(String::as_str))?;
        running = step.parse().ok()?;
        steps.push(step.to_owned());
    }
    Some(steps)
}

/// Moves a running rollout on. `standing` is asked only about clusters of the wave that is under way.
pub fn advance(
    progress: &mut RolloutProgress,
    waves: &[Wave],
    standing: impl Fn(&str) -> Standing,
    now: Timestamp,
) -> (Phase, Option<Note>) {
    let number = *progress.wave.get_or_insert(1);
    let Some(wave) = waves.get(number as usize - 1) else { return (Phase::Done, None) };
    let mut members: Vec<_> =
        progress.clusters.iter_mut().filter(|cluster| cluster.wave == Some(number)).collect();
    for cluster in members.iter_mut().filter(|cluster| cluster.state != RolloutState::Skipped) {
        (cluster.state, cluster.message) = match (cluster.state, standing(&cluster.name)) {
            (_, Standing::LeftAlone(why)) => (RolloutState::Skipped, Some(why)),
            (RolloutState::Pending, _) => continue,
            (_, Standing::Upgraded) => (RolloutState::Upgraded, None),
            (_, Standing::Behind(waiting)) => (RolloutState::Upgrading, waiting),
            (_, Standing::Failed(why)) => (RolloutState::Failed, Some(why)),
        };
    }
    if let Some(failed) = members.iter().find(|cluster| cluster.state == RolloutState::Failed) {
        progress.soaking_since = None;
        let message =
            format!("cluster {} failed: {}", failed.name, failed.message.as_deref().unwrap_or_default());
        return (Phase::Halted, Some(Reason::ClusterFailed.note(message)));
    }

    let upgrading = members.iter().filter(|cluster| cluster.state == RolloutState::Upgrading).count();
    let room = (wave.max_parallel.unwrap_or(1) as usize).saturating_sub(upgrading);
    for cluster in members.iter_mut().filter(|cluster| cluster.state == RolloutState::Pending).take(room) {
        cluster.state = RolloutState::Upgrading;
    }
    if members.iter().any(|cluster| cluster.state == RolloutState::Upgrading) {
        progress.soaking_since = None;
        return (
            Phase::Running,
            Some(Reason::InProgress.note(format!("wave {number} of {} is upgrading", waves.len()))),
        );
    }
    let soak = wave.soak.filter(|_| members.iter().any(|cluster| cluster.state == RolloutState::Upgraded));
    let until = *progress.soaking_since.get_or_insert(now) + soak.map(|soak| soak.0).unwrap_or_default();
    if now < until {
        let message =
            format!("wave {number} of {} is soaking until {}", waves.len(), until.strftime("%FT%TZ"));
        return (Phase::Running, Some(Reason::Soaking.note(message)));
    }
    progress.soaking_since = None;
    if number as usize == waves.len() {
        return (Phase::Done, None);
    }
    progress.wave = Some(number + 1);
    (Phase::Running, Some(Reason::InProgress.note(format!("wave {number} of {} is done", waves.len()))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::rollout::RolloutCluster;

    #[test]
    fn a_cluster_that_falls_back_during_the_soak_starts_it_anew() {
        let cluster = |name: &str, wave| RolloutCluster {
            name: name.into(),
            state: RolloutState::Pending,
            wave: Some(wave),
            from: None,
            steps: vec![],
            message: None,
        };
        let mut progress = RolloutProgress {
            clusters: vec![cluster("a", 1), cluster("b", 2)],
            ..RolloutProgress::default()
        };
        let waves = [Wave { soak: "10s".parse().ok(), ..Wave::default() }, Wave::default()];
        for (second, ready, wave) in
            [(0, false, 1), (1, true, 1), (9, false, 1), (10, true, 1), (19, true, 1), (20, true, 2)]
        {
            let standing = |_: &str| if ready { Standing::Upgraded } else { Standing::Behind(None) };
            advance(&mut progress, &waves, standing, Timestamp::from_second(second).unwrap());
            assert_eq!(
                (progress.wave, progress.clusters[1].state),
                (Some(wave), RolloutState::Pending),
                "at {second}s"
            );
        }
    }
}
