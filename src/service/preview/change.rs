//! Tells a user what one document would change.

use serde_json::{Value, json};

use crate::{
    model::{
        field::{self, Change},
        json,
        kind::Kind,
        object::Object,
        policy::Management,
        preview::{Action, Effect, PlannedChange, PlannedField},
        secrets::{MASK, masked},
        status::{Phase, Reason},
        version::Version,
    },
    plan::{self, Difference, Goal, Verdict},
    reconcile::Member,
    service::draft::Draft,
    store::Record,
};

/// The change as far as the stored record shows it.
pub(super) fn stored_change(draft: &Draft) -> PlannedChange {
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

pub(super) fn unread_change(draft: &Draft, why: &str) -> PlannedChange {
    let warning = format!("the cluster {why}, so this is compared with the stored document, not the cloud");
    PlannedChange { warnings: vec![warning], ..stored_change(draft) }
}

/// The change as the cloud would see it, along with what changes only here.
pub(super) fn cloud_change(draft: &Draft, member: &Member, plan: &plan::Plan) -> PlannedChange {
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
        let effect = effect_of(difference);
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

fn effect_of(difference: &Difference) -> Effect {
    match difference.field.change {
        _ if difference.needs_successor => Effect::RebuildsNodes,
        Change::RebuildsNodes => Effect::RebuildsNodes,
        Change::NewNodesOnly => Effect::NewNodesOnly,
        _ => Effect::InPlace,
    }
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
