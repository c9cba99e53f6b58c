//! The planner against a model of a cloud, through random stories of edits, lies and lost replies.

use std::sync::LazyLock;

use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use serde_json::json;

use super::*;
use crate::model::field::{Field, field};

const SETTLE_TIME: Duration = Duration::from_secs(120);
const PASS: Duration = Duration::from_secs(25);

static TABLE: LazyLock<Vec<Field>> = LazyLock::new(|| {
    vec![
        field("size").wire("/size").update("Resize"),
        field("machine.type").wire("/type").replace(),
        field("machine.login.password").send("/password").update("Reset"),
    ]
});

#[derive(Clone, Copy, Debug)]
enum Happening {
    Pass(Fate),
    /// Passes whose lists are empty, for less than the settle time.
    Blackout(u32),
    Edit(&'static str, u64),
    Drift(u64),
    LateCreatesLand,
}

/// What becomes of the write of a pass.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    Accepted,
    Refused,
    Dropped,
    ReplyLost,
    Late,
}

struct Model {
    desired: Desired,
    memory: Memory,
    cloud: Vec<Object>,
    late: Vec<Object>,
    /// What its cluster watches for.
    strays: Vec<Stray>,
    now: Timestamp,
    writes: u32,
    verdict: Option<Verdict>,
}

impl Model {
    fn new(policy: Policy) -> Model {
        let desired = Desired {
            id: Uuid::nil(),
            kind: Kind::NodePool,
            name: "workers".into(),
            spec: json!({"size": 2, "machine": {"type": 1, "login": {"password": 1}}}),
            secrets: Secrets::default(),
            table: &TABLE,
            policy,
            cloud_id: None,
            natural_key: None,
            deleting: false,
            request: ReconcileRequest::default(),
            closed_until: None,
        };
        let (memory, cloud, late, strays, now) = Default::default();
        Model { desired, memory, cloud, late, strays, now, writes: 0, verdict: None }
    }

    fn live(&mut self, story: &[Happening]) {
        for happening in story {
            match *happening {
                Happening::Pass(fate) => self.pass(fate, true),
                Happening::Blackout(passes) => {
                    (0..passes).for_each(|_| self.pass(Fate::Refused, false));
                    self.pass(Fate::Refused, true);
                }
                Happening::Edit("machine.type", _) if !self.desired.policy.allows_replace() => {}
                Happening::Edit(path, value) => json::set(&mut self.desired.spec, path, value.into()),
                Happening::Drift(size) => {
                    self.cloud.iter_mut().for_each(|pool| pool.spec["size"] = size.into())
                }
                Happening::LateCreatesLand => self.cloud.append(&mut self.late),
            }
        }
    }

    fn calm_down(&mut self) {
        self.live(&[Happening::Pass(Fate::Accepted); 40]);
    }

    /// Plans from memory as it would be stored, checks the goal, and carries it out as the executor does.
    fn pass(&mut self, fate: Fate, lists_truly: bool) {
        self.now += PASS;
        self.memory = serde_json::from_value(json!(self.memory)).unwrap();
        let objects = if lists_truly { self.cloud.clone() } else { Vec::new() };
        let view = view_of(&objects, self.now);
        let plan = plan(&self.desired, &mut self.memory, &view);
        self.check(&plan);
        self.verdict = None;
        match plan.goal {
            Goal::Report(verdict) => self.verdict = Some(verdict),
            Goal::Drain(_) => self.memory.slots[plan.slot].stage = Stage::Drained,
            Goal::Uncordon(_) => self.memory.slots[plan.slot].stage = Stage::Serving,
            goal => self.write(plan.slot, goal, fate),
        }
        self.strays.extend(self.memory.hand_over_strays(&self.desired, self.verdict == Some(Verdict::Gone)));
        self.sweep();
    }

    fn check(&self, plan: &Plan) {
        let slot = &self.memory.slots[plan.slot];
        match &plan.goal {
            Goal::Create { .. } => {
                let made_already = self.cloud.iter().any(|pool| slot.cloud_id.as_ref() == Some(&pool.id));
                assert!(!made_already && slot.former_ids.is_empty(), "a lying list was believed");
            }
            Goal::Update { changes, .. } => {
                let enforces = self.desired.on_drift() == OnDrift::Enforce;
                assert!(changes.iter().all(|change| change.edit || !change.destroys || enforces));
            }
            Goal::Delete { object, surplus: true } => assert_ne!(slot.cloud_id.as_ref(), Some(&object.id)),
            Goal::Delete { object, .. } if !self.desired.deleting => {
                assert!(self.desired.policy.allows_replace() && slot.stage == Stage::Drained);
                assert!(self.cloud.iter().any(|other| other.id != object.id), "the last pool was to go");
            }
            Goal::Report(Verdict::Rest(Phase::Ready, _)) => {
                let kept = self.cloud.iter().find(|pool| slot.cloud_id.as_ref() == Some(&pool.id));
                assert_eq!(kept.map(|pool| &pool.spec), Some(&self.desired.spec), "ready is not true");
            }
            _ => {}
        }
    }

    fn write(&mut self, slot: usize, goal: Goal, fate: Fate) {
        self.writes += 1;
        let (answer, is_done) = match fate {
            Fate::Accepted => (Answer::Accepted, true),
            Fate::Refused => (Answer::Refused, false),
            Fate::ReplyLost => (Answer::Unknown, true),
            Fate::Dropped | Fate::Late => (Answer::Unknown, false),
        };
        let slot = &mut self.memory.slots[slot];
        match goal {
            Goal::Create { name, .. } => {
                let (id, marker) = (format!("pool-{:03}", self.writes), Some(slot.marker.clone()));
                slot.begin_create(&self.desired, false, self.now);
                slot.end_create(answer, (answer == Answer::Accepted).then(|| id.clone()), self.now);
                let pool = Object { id, name, marker, spec: self.desired.spec.clone(), ..Object::default() };
                if is_done {
                    self.cloud.push(pool);
                } else if fate == Fate::Late {
                    self.late.push(pool);
                }
            }
            Goal::Update { object, changes } => {
                let paths: Vec<&str> = changes.iter().map(Difference::path).collect();
                slot.begin_update(&changes);
                slot.doubt(&paths);
                match answer {
                    Answer::Accepted => slot.settle(&self.desired, &changes),
                    Answer::Refused => slot.dispel(&paths),
                    Answer::Unknown => {}
                }
                let pool = self.cloud.iter_mut().find(|pool| pool.id == object.id).unwrap();
                for change in changes.iter().filter(|_| is_done) {
                    json::set(&mut pool.spec, change.path(), change.applied_to(None));
                }
            }
            Goal::Delete { object, surplus } => {
                slot.end_delete(answer, surplus);
                self.cloud.retain(|pool| !is_done || pool.id != object.id);
            }
            _ => unreachable!("it is no write"),
        }
    }

    fn sweep(&mut self) {
        self.cloud.retain(|pool| !self.strays.iter().any(|stray| stray.made(pool)));
    }
}

fn view_of(objects: &[Object], at: Timestamp) -> View<'_> {
    View { objects, at, lag: Duration::ZERO, settle_time: SETTLE_TIME, credentials: 1 }
}

fn stories() -> impl Strategy<Value = Vec<Happening>> {
    let fates = vec![Fate::Accepted, Fate::Refused, Fate::Dropped, Fate::ReplyLost, Fate::Late];
    let paths: Vec<&'static str> = TABLE.iter().map(|row| row.path.as_str()).collect();
    let happening = prop_oneof![
        12 => select(fates).prop_map(Happening::Pass),
        1 => (1..4_u32).prop_map(Happening::Blackout),
        4 => (select(paths), 1..4_u64).prop_map(|(path, value)| Happening::Edit(path, value)),
        1 => (1..6_u64).prop_map(Happening::Drift),
        1 => Just(Happening::LateCreatesLand),
    ];
    prop::collection::vec(happening, 0..80)
}

fn policies() -> impl Strategy<Value = Policy> {
    let on_drift = select(vec![OnDrift::Repair, OnDrift::Enforce, OnDrift::Report]);
    (on_drift, any::<bool>()).prop_map(|(on_drift, allow_replace)| Policy {
        on_drift: Some(on_drift),
        allow_replace: Some(allow_replace),
        ..Policy::default()
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn it_comes_to_rest_with_one_object_and_then_writes_nothing(policy in policies(), story in stories()) {
        let mut model = Model::new(policy);
        model.live(&story);
        model.calm_down();
        let (writes, memory) = (model.writes, model.memory.clone());
        model.calm_down();
        prop_assert_eq!((model.writes, &model.memory), (writes, &memory));
        let may_drift = model.desired.on_drift() != OnDrift::Enforce;
        let Some(Verdict::Rest(phase, _)) = model.verdict else { panic!("not at rest: {:?}", model.verdict) };
        prop_assert!(phase == Phase::Ready || (phase == Phase::Drifted && may_drift), "{:?}", model.verdict);
        prop_assert_eq!(model.cloud.len(), 1);
    }

    #[test]
    fn a_delete_ends_and_leaves_nothing_unwatched(policy in policies(), before in stories(), after in stories()) {
        let mut model = Model::new(policy);
        model.live(&before);
        model.desired.deleting = true;
        for happening in after.iter().chain(&[Happening::Pass(Fate::Accepted); 40]) {
            if model.verdict != Some(Verdict::Gone) {
                model.live(&[*happening]);
            }
        }
        model.live(&[Happening::LateCreatesLand]);
        model.sweep();
        prop_assert_eq!(&model.verdict, &Some(Verdict::Gone));
        prop_assert_eq!(model.cloud.len(), 0);
    }

    #[test]
    fn observing_never_writes(policy in policies(), before in stories(), after in stories(), deleting: bool) {
        let mut model = Model::new(policy);
        model.live(&before);
        let writes = model.writes;
        model.desired.policy.management = Some(Management::Observe);
        model.desired.deleting = deleting;
        model.live(&after);
        prop_assert_eq!(model.writes, writes);
    }
}

#[test]
fn an_object_that_lists_hid_for_too_long_is_reported_and_never_taken_for_a_surplus() {
    let mut model = Model::new(Policy::default());
    model.calm_down();
    let original = model.cloud.remove(0);
    let mut pass = |objects: &[Object], answer: Answer| {
        model.now += SETTLE_TIME;
        let view = view_of(objects, model.now);
        match plan(&model.desired, &mut model.memory, &view).goal {
            Goal::Report(verdict) => return Some(verdict),
            Goal::Create { .. } => model.memory.slots[0].begin_create(&model.desired, false, model.now),
            _ => panic!("only creates are due"),
        }
        model.memory.slots[0].end_create(answer, Some("second".into()), model.now);
        None
    };
    for answer in [Answer::Refused, Answer::Unknown, Answer::Accepted] {
        pass(&[], answer);
    }
    let second = Object { id: "second".into(), ..original.clone() };
    let Some(Verdict::Rest(Phase::Drifted, Some(note))) = pass(&[original, second], Answer::Refused) else {
        panic!("it is not reported")
    };
    assert_eq!(note.reason, Reason::SurplusObject);
}

#[test]
fn an_absence_counts_from_the_latest_time_at_which_it_may_have_been_seen() {
    let mut model = Model::new(Policy::default());
    model.calm_down();
    let believes = |model: &mut Model, after: Duration, lag: Duration| {
        let view = View { lag, ..view_of(&[], model.now + after) };
        matches!(plan(&model.desired, &mut model.memory, &view).goal, Goal::Create { .. })
    };
    assert!(!believes(&mut model, Duration::ZERO, SETTLE_TIME));
    assert!(!believes(&mut model, SETTLE_TIME + PASS, Duration::ZERO));
    assert!(believes(&mut model, SETTLE_TIME * 2, Duration::ZERO));
}
