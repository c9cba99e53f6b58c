//! Whole lives in which every write is interrupted, and changes of mind while an outcome is unknown.

use serde_json::{Value, json};

use super::{
    is_wide, on_all_clouds,
    stories::{self, Subject},
    trial::{Act, Trial, place},
};
use crate::support::{PROVIDERS, eventually, items};

/// Where a write is interrupted, and how.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Blow {
    /// The cloud answers 5xx and does nothing.
    ServerError,
    /// The cloud does it, and answers 5xx.
    LostReply,
    /// The service is killed after it has stored its intent, and the cloud does nothing.
    KillBeforeTheCall,
    /// The service is killed after the cloud has done it, and before that is recorded.
    KillAfterTheCall,
}

use Blow::*;

impl Blow {
    const ALL: [Blow; 4] = [ServerError, LostReply, KillBeforeTheCall, KillAfterTheCall];

    fn effect(self) -> &'static str {
        match self {
            ServerError => "server_error",
            LostReply => "lose_reply",
            KillBeforeTheCall => "hang",
            KillAfterTheCall => "hang_after",
        }
    }

    fn kills(self) -> bool {
        matches!(self, KillBeforeTheCall | KillAfterTheCall)
    }

    fn lets_through(self) -> bool {
        matches!(self, LostReply | KillAfterTheCall)
    }

    /// Strikes the write after the next `skip`, or each write if that does not keep it from happening.
    async fn aim(self, trial: &Trial, skip: u32) {
        let times = (self != LostReply).then_some(1);
        let fault = json!({"effect": self.effect(), "on": {"write": true}, "skip": skip, "times": times});
        trial.site.cloud.fault(fault).await;
    }

    /// If it has struck, finishes what it began and aims it at the next write. A repeat gets through.
    async fn follow_up(self, trial: &mut Trial) {
        let faults = trial.site.cloud.get("faults").await;
        if items(&faults["items"]).iter().all(|fault| fault["hits"] == 0) {
            return;
        }
        // CCE's pre-check is known only by its reply, so it is sent again even if it was carried out.
        let needs_repeat = !self.lets_through() || last_write_is_a_repeat(trial).await;
        if self == LostReply && !needs_repeat {
            return;
        }
        if self.kills() {
            trial.site.world.crash();
        }
        trial.site.cloud.heal().await;
        self.aim(trial, u32::from(needs_repeat)).await;
        if self.kills() {
            trial.site.world.restart();
        }
    }

    /// Plays `acts` one after another, and strikes each write that they take.
    async fn strike_each_write(self, trial: &mut Trial, acts: &[Act]) {
        for act in acts {
            let writes = trial.site.cloud.writes().await;
            self.aim(trial, 0).await;
            trial.act(act).await;
            let what = format!("{self:?} on {}", trial.label());
            // Each write has the whole patience to itself.
            loop {
                let before = trial.site.cloud.writes().await;
                let at_rest = eventually(&what, async || {
                    self.follow_up(trial).await;
                    self.confirm_erasure(trial, act).await;
                    match trial.is_at_rest().await {
                        Err(_) if trial.site.cloud.writes().await > before => Ok(false),
                        rest => rest.map(|()| true),
                    }
                });
                if at_rest.await {
                    break;
                }
                assert!(before < writes + 40, "a storm of writes: {what}");
            }
            trial.assert_true().await;
            trial.site.cloud.heal().await;
        }
    }

    /// The one case that needs a person: a call that erases disks was lost on its way.
    async fn confirm_erasure(self, trial: &Trial, act: &Act) {
        let Act::Create(document) = act else { return };
        if document["spec"]["erase_disks"] != true || self.lets_through() {
            return;
        }
        let status = trial.site.get(&place(document)).await.expect(200)["status"].take();
        if status["phase"] == "failed" && status["reason"] == "outcome_unknown" {
            let path = format!("{}/reconcile", place(document));
            trial.site.post(&path, &json!({"recreate": true})).await.expect(202);
        }
    }
}

async fn last_write_is_a_repeat(trial: &Trial) -> bool {
    let requests = trial.site.cloud.requests().await;
    let writes = requests.iter().rev().filter(|request| request["write"] == true);
    let mut calls = writes.map(|write| [&write["operation"], &write["target"], &write["body"]]);
    calls.next() == calls.next()
}

/// The stories take turns at the blows, so that by default each cloud meets every blow in some story.
fn blows(provider: &str, story: usize) -> Vec<Blow> {
    let turn = PROVIDERS.iter().position(|other| *other == provider).unwrap() + story;
    if is_wide() { Blow::ALL.into() } else { vec![Blow::ALL[turn % 4]] }
}

async fn furnished(provider: &'static str) -> Trial {
    let mut trial = Trial::new(provider).await;
    trial.play(&stories::furnishing(&trial.site)).await;
    trial
}

async fn live(provider: &'static str, story: usize, subjects: fn(&Trial) -> Vec<Subject>) {
    for blow in blows(provider, story) {
        let mut trial = furnished(provider).await;
        for subject in subjects(&trial) {
            blow.strike_each_write(&mut trial, &stories::life_of(&subject)).await;
        }
        trial.site.assert_quiet().await;
    }
}

#[tokio::test]
async fn every_write_in_the_life_of_a_cluster() {
    on_all_clouds(async |provider| {
        for blow in blows(provider, 0) {
            let mut trial = Trial::new(provider).await;
            let life = stories::life_of_a_cluster(&trial.site);
            blow.strike_each_write(&mut trial, &life).await;
        }
    })
    .await;
}

#[tokio::test]
async fn every_write_in_the_life_of_a_pool() {
    on_all_clouds(async |provider| {
        live(provider, 1, |trial| vec![stories::pool(&trial.site, "workers")]).await
    })
    .await;
}

#[tokio::test]
async fn every_write_in_the_lives_of_nodes_and_addons() {
    on_all_clouds(async |provider| live(provider, 2, |trial| stories::extras(&trial.site)).await).await;
}

#[tokio::test]
async fn every_write_in_the_lives_of_the_kubernetes_kinds() {
    on_all_clouds(async |provider| live(provider, 3, |_| stories::kubernetes_kinds()).await).await;
}

/// Does `first`, and `second` while the service does not know what came of that.
async fn race(trial: &mut Trial, blow: Blow, first: &Act, second: &Act) {
    let effect = if blow.lets_through() { "hang_after" } else { "hang" };
    trial.site.cloud.fault(json!({"effect": effect, "on": {"write": true}, "times": 1})).await;
    trial.act(first).await;
    trial.site.cloud.struck(1).await;
    trial.act(second).await;
    if blow.kills() {
        trial.site.world.crash();
        trial.site.cloud.heal().await;
        trial.site.world.restart();
    }
    // Without a kill, the call hangs until the service gives it up.
    eventually(&format!("{blow:?} on {}", trial.label()), async || trial.is_at_rest().await).await;
    trial.assert_true().await;
    trial.site.cloud.heal().await;
}

async fn change_minds(trial: &mut Trial, blow: Blow, subject: &Subject) {
    race(trial, blow, &subject.create(), &subject.delete()).await;
    let Some((update, revert)) = subject.update().zip(subject.revert()) else { return };
    race(trial, blow, &subject.create(), &update).await;
    race(trial, blow, &revert, &update).await;
    race(trial, blow, &revert, &subject.delete()).await;
}

#[tokio::test]
async fn edits_and_deletes_race_an_unknown_outcome() {
    on_all_clouds(async |provider| {
        for blow in blows(provider, 3) {
            let mut trial = furnished(provider).await;
            let mut subjects = vec![stories::pool(&trial.site, "workers")];
            if is_wide() {
                subjects.extend(stories::extras(&trial.site));
                subjects.extend(stories::kubernetes_kinds());
            }
            for subject in subjects {
                change_minds(&mut trial, blow, &subject).await;
            }
            let cluster = stories::cluster(&trial.site);
            trial.play(&[cluster.delete()]).await;
            change_minds(&mut trial, blow, &cluster).await;
        }
    })
    .await;
}

#[tokio::test]
async fn a_lost_attach_does_not_block_a_delete() {
    let mut trial = furnished("alibaba").await;
    let node = stories::attached_node(&trial.site).unwrap();
    race(&mut trial, ServerError, &node.create(), &node.delete()).await;
}

#[tokio::test]
async fn one_request_to_attach_again_sends_one_call_even_across_a_kill() {
    let mut trial = furnished("alibaba").await;
    let node = stories::attached_node(&trial.site).unwrap();
    trial.site.cloud.fault(json!({"effect": "hang", "on": {"write": true}})).await;
    trial.act(&node.create()).await;
    trial.site.status_with(&node.path(), "phase", "failed").await;
    trial.site.post(&format!("{}/reconcile", node.path()), &json!({"recreate": true})).await.expect(202);
    trial.site.cloud.struck(2).await;
    trial.site.world.crash();
    trial.site.world.restart();
    trial.site.status_with(&node.path(), "phase", "failed").await;
    assert_eq!(trial.site.cloud.get("faults").await["items"][0]["hits"], 2);
}

#[tokio::test]
async fn a_revert_that_cannot_be_read_back_is_sent_if_the_edit_may_have_been_made() {
    let mut trial = furnished("alibaba").await;
    let path = stories::pool(&trial.site, "base").path();
    let login = |password| {
        Act::Edit(path.clone(), json!({"machine": {"login": {"key_pair": null, "password": password}}}))
    };
    trial.play(&[login("First-pass1")]).await;
    race(&mut trial, LostReply, &login("Second-pass2"), &login("First-pass1")).await;
    let requests = trial.site.cloud.requests().await;
    let last_write: &Value = requests.iter().rfind(|request| request["write"] == true).unwrap();
    assert!(last_write["body"].as_str().unwrap().contains("First-pass1"), "{last_write}");
}

#[tokio::test]
async fn a_cluster_is_not_at_rest_before_its_unread_pools_have_followed_an_upgrade() {
    let mut trial = furnished("ionos").await;
    let cloud = trial.site.cloud.clone();
    cloud.fault(json!({"effect": "server_error", "on": {"action": "list", "kind": "pool"}})).await;
    trial.act(&stories::upgrade(&trial.site).unwrap()).await;
    let status = trial.site.status_with(&stories::cluster(&trial.site).path(), "phase", "ready").await;
    assert_eq!(status["reconciling"], true, "{status}");
    cloud.heal().await;
    eventually("the pool to follow", async || trial.is_at_rest().await).await;
    trial.assert_true().await;
}
