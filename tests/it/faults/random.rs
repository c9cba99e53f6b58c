//! Seeded runs of edits, changes behind the service's back, and faults.
//!
//! A seed fixes the moves. Which call a fault strikes still depends on timing.

use futures_util::future::join_all;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

use super::{
    is_wide,
    stories::{self, Subject},
    trial::{Act, Trial},
};
use crate::support::{PROVIDERS, eventually};

const MOVES: usize = 30;

struct Run {
    seed: u64,
    dice: StdRng,
    trial: Trial,
    /// The children that exist, and those that may yet be made.
    present: Vec<Subject>,
    unmade: Vec<Subject>,
}

#[tokio::test]
async fn every_run_ends_with_the_cloud_equal_to_the_spec_and_then_no_writes() {
    let seeds: Vec<u64> = match std::env::var("FLEETWRIGHT_SEED") {
        Ok(seeds) => seeds.split(',').map(|seed| seed.parse().unwrap()).collect(),
        Err(_) => (0..if is_wide() { 40 } else { 5 }).collect(),
    };
    for batch in seeds.chunks(PROVIDERS.len()) {
        join_all(batch.iter().map(|seed| run(*seed))).await;
    }
}

async fn run(seed: u64) {
    // Lists lie for less than the settle time, as the service assumes.
    let setup = Trial::setup().with("SETTLE_TIME", "3s");
    let mut trial = Trial::with(PROVIDERS[seed as usize % PROVIDERS.len()], setup).await;
    trial.context = format!("FLEETWRIGHT_SEED={seed}");
    let site = &trial.site;
    let pools = ["alpha", "beta", "gamma", "delta"].map(|name| stories::pool(site, name));
    let others = [stories::bought_node(site), stories::addon(site)].into_iter().flatten();
    let unmade = pools.into_iter().chain(others).chain(stories::kubernetes_kinds()).collect();
    trial.play(&stories::furnishing(site)).await;

    let mut run = Run { seed, dice: StdRng::seed_from_u64(seed), trial, present: Vec::new(), unmade };
    for _ in 0..MOVES {
        run.make_a_move().await;
    }
    let mut trial = run.trial;
    trial.site.cloud.heal().await;
    trial.settle().await;
    trial.site.assert_quiet().await;
    trial.play(&[stories::cluster(&trial.site).delete()]).await;
}

impl Run {
    async fn make_a_move(&mut self) {
        if self.dice.random_bool(0.7) {
            let fault = self.fault();
            println!("seed {}: {fault}", self.seed);
            self.trial.site.cloud.heal().await;
            self.trial.site.cloud.fault(fault).await;
        }
        if self.dice.random_bool(0.2) {
            self.tamper().await;
        } else if let Some(act) = self.act() {
            println!("seed {}: {act:?}", self.seed);
            self.trial.act(&act).await;
        }
        self.let_some_calls_pass().await;
    }

    fn fault(&mut self) -> Value {
        let (write, read, list) =
            (json!({"write": true}), json!({"write": false}), json!({"action": "list"}));
        let faults = [
            ("lose_reply", &write),
            ("server_error", &write),
            ("garble", &write),
            ("throttle", &write),
            ("busy", &write),
            ("not_found", &write),
            ("hang", &write),
            ("hang_after", &write),
            ("server_error", &read),
            ("garble", &read),
            ("throttle", &read),
            ("not_found", &read),
            ("hang", &read),
            ("hide", &list),
            ("partial", &list),
        ];
        let (effect, on) = faults.choose(&mut self.dice).unwrap();
        let skip = if *on == &write { 0 } else { self.dice.random_range(0..4) };
        json!({"effect": effect, "on": on, "skip": skip, "times": self.dice.random_range(1..=2)})
    }

    fn act(&mut self) -> Option<Act> {
        let site = &self.trial.site;
        let (cluster, base) = (stories::cluster(site), stories::pool(site, "base"));
        match self.dice.random_range(0..10) {
            0..3 if !self.unmade.is_empty() => {
                let subject = self.unmade.swap_remove(self.dice.random_range(0..self.unmade.len()));
                Some(self.present.push_mut(subject).create())
            }
            3 if !self.present.is_empty() => {
                Some(self.present.swap_remove(self.dice.random_range(0..self.present.len())).delete())
            }
            4 => stories::upgrade(site),
            5 => self.present.choose(&mut self.dice)?.replace(),
            _ => {
                let subjects: Vec<&Subject> = self.present.iter().chain([&cluster, &base]).collect();
                let subject = subjects.choose(&mut self.dice)?;
                if self.dice.random() { subject.update() } else { subject.revert() }
            }
        }
    }

    /// Changes the pool that is always there in a way that the default policy repairs.
    async fn tamper(&mut self) {
        let path = stories::pool(&self.trial.site, "base").path();
        let changes = [
            Some(json!({"size": 1})),
            Some(json!({"labels": {"role": "other"}})),
            Some(json!({"labels": {"example.com/added": "yes"}})),
            None,
        ];
        let change = changes.choose(&mut self.dice).unwrap();
        println!("seed {}: tampers with {change:?}", self.seed);
        let Ok(pool) = self.trial.object(&path).await else { return };
        let cloud = &self.trial.site.cloud;
        match change {
            Some(change) => {
                let mut both = json!({"labels": pool["labels"]});
                json_patch::merge(&mut both, change);
                cloud.tamper(&pool, both).await;
            }
            // One that vanishes before the service has ever seen it is reported, not made again.
            None => {
                let status = self.trial.site.get(&path).await.expect(200)["status"].take();
                if status["phase"] == "ready" && status["cloud_id"] == pool["id"] {
                    cloud.vanish(&pool).await;
                    self.trial.expect_another(&path);
                }
            }
        }
    }

    async fn let_some_calls_pass(&mut self) {
        let cloud = &self.trial.site.cloud;
        let reads = async || cloud.get("calls").await["reads"].as_u64().unwrap();
        let enough = reads().await + self.dice.random_range(0..12);
        let what = format!("reads on {}", self.trial.label());
        eventually(&what, async || if reads().await >= enough { Ok(()) } else { Err("too few".into()) })
            .await;
    }
}
