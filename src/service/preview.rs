//! Plans: what an apply would do, judged by the real planner from a fresh read of the cloud.

use std::collections::BTreeMap;

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Caller, Result, Service, draft::Draft, inventory::Inventory};
use crate::{
    model::{
        field::{self, Change},
        json,
        kind::{Key, Kind},
        object::{Object, State},
        policy::Management,
        preview::{Action, Effect, Plan, PlannedChange, PlannedField},
        secrets::{MASK, masked},
        status::{Phase, Reason},
        version::Version,
    },
    plan::{self, Goal, Verdict},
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
        let nothing = || Seen { objects: Vec::new(), at: began };
        let cluster_seen = match lists {
            _ if cluster.is_paused() => nothing(),
            Some(_) => observer.cluster_since(&cluster, began).await?,
            None => observer.cluster_now(&cluster).await?,
        };
        let object: Option<&Object> =
            plan::plan(&cluster.desired, &mut cluster.record.memory, &observer.view(&cluster_seen)).object;

        let is_asleep = object.is_some_and(|object| object.state == State::Hibernated);
        if object.is_some_and(|object| !object.state.can_be_compared()) {
            return Ok(drafts
                .iter()
                .map(|(index, draft)| (*index, unread_change(draft, "is being made or deleted")))
                .collect());
        }

        let mut planned = Vec::new();
        for &kind in Kind::ALL {
            let of_kind: Vec<_> = drafts.iter().filter(|(_, draft)| draft.record.kind() == kind).collect();
            if is_asleep && kind != Kind::Cluster {
                planned.extend(
                    of_kind.iter().map(|(index, draft)| (*index, unread_change(draft, "hibernates"))),
                );
                continue;
            }
            let mut members: Vec<Member> = of_kind
                .iter()
                .filter_map(|(_, draft)| Member::new(draft.record.clone(), record, account, began))
                .collect();
            let children_seen = match (members.first(), object) {
                (Some(first), Some(object)) if kind != Kind::Cluster => {
                    observer.children(object, first.driver, &members).await?
                }
                _ => nothing(),
            };
            let view = observer.view(if kind == Kind::Cluster { &cluster_seen } else { &children_seen });
            for (member, (index, draft)) in members.iter_mut().zip(of_kind) {
                let plan = plan::plan(&member.desired, &mut member.record.memory, &view);
                planned.push((*index, cloud_change(draft, member, &plan)));
            }
        }
        Ok(planned)
    }
}

/// The change as far as the stored record shows it.
fn stored_change(draft: &Draft) -> PlannedChange {
    let document = draft.record.document();
    let (cluster, namespace) = document.parents();
    let fields = match &draft.before {
        None => whole_spec(draft),
        Some(before) => {
            let (old, new) = (json!(before.document()), json!(document));
            let value = |record: &Record, document: &Value, path: &str| match document.get(path) {
                Some(outer) => outer.clone(),
                None => spec_value(record, path),
            };
            let field =
                |path: String| in_place(value(before, &old, &path), value(&draft.record, &new, &path), path);
            draft.changed_paths().into_iter().map(field).collect()
        }
    };
    let action = match &draft.before {
        None => Action::Create,
        Some(_) if fields.is_empty() => Action::None,
        Some(_) => Action::Update,
    };
    PlannedChange {
        kind: document.kind,
        name: document.name.clone(),
        cluster,
        namespace,
        action,
        fields,
        warnings: Vec::new(),
    }
}

fn unread_change(draft: &Draft, why: &str) -> PlannedChange {
    let warning = format!("the cluster {why}, so this is compared with the stored document, not the cloud");
    PlannedChange { warnings: vec![warning], ..stored_change(draft) }
}

/// The change as the cloud would see it, along with what changes only here.
fn cloud_change(draft: &Draft, member: &Member, plan: &plan::Plan) -> PlannedChange {
    let (mut change, desired) = (stored_change(draft), &member.desired);
    if member.is_paused() {
        change
            .warnings
            .push("it is paused: the document is stored, and the cloud is neither read nor changed".into());
        return change;
    }
    let is_ours = |path: &str| {
        ["labels", "policy", "cloud_id"].contains(&path)
            || field::row(desired.table, path).is_some_and(|row| !row.is_planned())
    };
    change.fields.retain(|field| draft.before.is_some() && is_ours(&field.path));
    let replaces = desired.policy.management() == Management::Manage
        && plan.differences.iter().any(|difference| difference.needs_successor);
    for difference in &plan.differences {
        let comes_later = plan::awaited_window(desired, difference).is_some();
        if comes_later || !(plan::is_due(desired, difference) || (replaces && difference.needs_successor)) {
            change.warnings.push(plan::why_left(desired, difference).message);
            if !comes_later {
                continue;
            }
        }
        let effect = match difference.field.change {
            _ if difference.needs_successor => Effect::RebuildsNodes,
            Change::RebuildsNodes => Effect::RebuildsNodes,
            Change::NewNodesOnly => Effect::NewNodesOnly,
            _ => Effect::InPlace,
        };
        if difference.destroys && effect == Effect::InPlace {
            change.warnings.push(format!("the change to {} stops running machines", difference.path()));
        }
        let drift = difference.as_drift(desired.kind);
        change.fields.push(PlannedField {
            path: drift.path,
            from: drift.observed,
            to: drift.desired,
            effect,
        });
    }
    change.warnings.extend(warnings(draft, plan));

    let had_object = draft
        .before
        .as_ref()
        .is_some_and(|before| before.engaged && before.document().cloud_id == desired.cloud_id);
    change.action = match plan.object {
        _ if replaces => Action::Replace,
        None if desired.cloud_id.is_some() && !had_object => Action::Adopt,
        None if matches!(plan.goal, Goal::Create { .. }) || draft.before.is_none() => {
            change.fields = whole_spec(draft);
            Action::Create
        }
        Some(_) if !had_object => Action::Adopt,
        _ if change.fields.is_empty() => Action::None,
        _ => Action::Update,
    };
    change
}

fn warnings(draft: &Draft, plan: &plan::Plan) -> Vec<String> {
    let mut warnings = Vec::new();
    match &plan.goal {
        Goal::Report(Verdict::Rest(Phase::Failed | Phase::Missing, Some(note))) => {
            warnings.push(note.message.clone())
        }
        Goal::Report(Verdict::Unsure(note)) if note.reason == Reason::NotListed => {
            warnings.push(note.message.clone())
        }
        _ => {}
    }
    let wanted = draft.record.spec_text("version").and_then(|text| text.parse::<Version>().ok());
    let versions =
        wanted.zip(plan.object.and_then(Object::version)).filter(|_| draft.record.kind() != Kind::Addon);
    if let Some((wanted, running)) =
        versions.filter(|(wanted, running)| wanted.minor_only() < running.minor_only())
    {
        warnings.push(format!(
            "version {wanted} is below the running {running}, which meets it; nothing is downgraded"
        ));
    }
    warnings
}

fn whole_spec(draft: &Draft) -> Vec<PlannedField> {
    let record = &draft.record;
    let plain = json::leaves(&record.document().spec).into_iter().filter(|(_, value)| *value != &json!({}));
    let plain = plain.map(|(keys, value)| in_place(Value::Null, value.clone(), keys.join(".")));
    plain.chain(record.secrets.paths().map(|path| in_place(Value::Null, MASK.into(), path.into()))).collect()
}

fn spec_value(record: &Record, path: &str) -> Value {
    let spec = record.secrets.join(&record.document().spec);
    match json::leaves(&record.document().spec).into_iter().find(|(keys, _)| keys.join(".") == path) {
        Some((_, value)) => value.clone(),
        None => masked(record.kind(), path, json::get(&spec, path)),
    }
}

fn in_place(from: Value, to: Value, path: String) -> PlannedField {
    PlannedField { path, from, to, effect: Effect::InPlace }
}
