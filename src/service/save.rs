//! Creating and changing resources: one at a time, or many in an apply.

use std::collections::BTreeMap;

use futures_util::FutureExt;
use jiff::Timestamp;
use serde_json::Value;

use super::{
    Caller, Code, Edit, Error, Idempotency, Mode, Result, Service,
    draft::{Draft, draft, set_to_work},
    idempotency::receipt,
    inventory::Inventory,
    until_current,
};
use crate::{
    model::{
        document::etag,
        errors::FieldErrors,
        event::EventType,
        kind::{Key, Kind},
        preview::{Applied, AppliedResource, Outcome, ReconcileRequest},
        status::Phase,
        token::Role,
    },
    store::{self, Action, Commit, NewEvent, Receipt, Record, Request},
};

/// The most documents that one apply or plan takes.
pub const MAX_DOCUMENTS: usize = 5000;

#[derive(Default)]
pub struct WriteOptions {
    pub dry_run: bool,
    pub if_match: Option<String>,
    pub idempotency: Option<Idempotency>,
}

impl WriteOptions {
    pub(super) fn check_match(&self, current: Option<&Record>) -> Result<()> {
        let Some(wanted) = &self.if_match else { return Ok(()) };
        let current = current.map(|record| etag(record.id(), record.stored.generation));
        if current
            .is_some_and(|current| wanted.split(',').map(str::trim).any(|tag| tag == "*" || tag == current))
        {
            return Ok(());
        }
        Err(Code::PreconditionFailed
            .error("it has changed since that ETag was read; read it again and redo the edit"))
    }

    /// A commit that stores `reply` under the request's key.
    pub(super) fn commit<'a>(&self, caller: &'a Caller, reply: Option<&'a Receipt>) -> Commit<'a> {
        let receipt = self.idempotency.as_ref().map(|idempotency| idempotency.id).zip(reply);
        Commit { author: &caller.name, receipt, dry_run: self.dry_run, ..Commit::default() }
    }

    fn showing(&self, record: &Record) -> Result<Receipt> {
        let shown = record.shown()?;
        Ok(Receipt { etag: Some(shown.etag()), ..receipt(self.idempotency.as_ref(), shown.json()) })
    }
}

impl Service {
    pub async fn save(&self, caller: &Caller, edit: &Edit, options: &WriteOptions) -> Result<Receipt> {
        let attempt = || async {
            let inventory = self.inventory(edit.references()).await?;
            let key = &edit.key;
            if key.kind.in_cluster() {
                inventory.require(&key.cluster_key())?;
            } else if key.kind != Kind::Project && edit.mode != Mode::Patch {
                inventory.require(&Key::project(&key.project))?;
            }
            if edit.mode != Mode::Patch || inventory.get(key).is_some() {
                options.check_match(inventory.get(key))?;
            }
            let draft = self.draft_tried(edit, &inventory, caller, Timestamp::now()).await?;
            let created = draft.before.is_none();
            let reply =
                Receipt { created, location: created.then(|| key.path()), ..options.showing(&draft.record)? };
            self.commit_drafts(caller, &[draft], options, &reply).await?;
            Ok(reply)
        };
        until_current(|| self.once(options.idempotency.as_ref(), attempt())).await
    }

    /// Stores all of `documents` or none. It never removes what they do not mention.
    pub async fn apply(
        &self,
        caller: &Caller,
        project: &str,
        documents: &[Value],
        options: &WriteOptions,
    ) -> Result<Receipt> {
        let attempt = || async {
            let (drafts, _) = self.draft_all(caller, project, documents).await?;
            let resources = drafts.iter().map(applied).collect();
            let reply = receipt(options.idempotency.as_ref(), serde_json::to_string(&Applied { resources })?);
            self.commit_drafts(caller, &drafts, options, &reply).await?;
            Ok(reply)
        };
        until_current(|| self.once(options.idempotency.as_ref(), attempt())).await
    }

    /// Asks the workers to look at a resource now, and to retry whatever failed.
    pub async fn reconcile(
        &self,
        caller: &Caller,
        key: &Key,
        asked: ReconcileRequest,
        options: &WriteOptions,
    ) -> Result<Receipt> {
        let attempt = || async {
            let mut record = self.inventory([key.clone()]).await?.require(key)?.clone();
            options.check_match(Some(&record))?;
            if asked.recreate && !matches!(record.phase, Phase::Missing | Phase::Failed) {
                return Err(Code::NotReady
                    .error(format!("{key} is {}; only a missing one can be recreated", record.phase)));
            }
            record.request = Some(Request { asked, stamp: record.stamp + 1 });
            set_to_work(&mut record);
            let flags = [(asked.enforce, ", with enforce"), (asked.recreate, ", with recreate")];
            let message: String = flags.iter().filter(|(set, _)| *set).map(|(_, words)| *words).collect();
            let event = NewEvent::about(
                &record,
                EventType::ReconcileRequested,
                &caller.name,
                format!("look now{message}"),
            );
            let reply = options.showing(&record)?;
            let changes = vec![(Action::Request, &record)];
            self.store
                .commit(&Commit { changes, events: vec![event], ..options.commit(caller, Some(&reply)) })
                .await?;
            Ok(reply)
        };
        until_current(|| self.once(options.idempotency.as_ref(), attempt())).await
    }

    /// Drafts many documents, parents first, and gives the drafts in the documents' order.
    pub(super) async fn draft_all(
        &self,
        caller: &Caller,
        project: &str,
        documents: &[Value],
    ) -> Result<(Vec<Draft>, Inventory)> {
        if documents.len() > MAX_DOCUMENTS {
            return Err(Code::TooLarge
                .error(format!("one request takes at most {MAX_DOCUMENTS} documents; split it")));
        }
        let mut errors: BTreeMap<usize, FieldErrors> = BTreeMap::new();
        let mut edits = Vec::new();
        for (index, document) in documents.iter().enumerate() {
            match Edit::of_document(project, document.clone()) {
                Ok(edit) => edits.push((index, edit)),
                Err(found) => drop(errors.insert(index, found)),
            }
        }
        if edits.iter().any(|(_, edit)| edit.key.kind == Kind::Account) {
            caller.require(project, Role::Admin)?;
        }
        let keys = edits.iter().flat_map(|(_, edit)| edit.references()).chain([Key::project(project)]);
        let mut inventory = self.inventory(keys.collect::<Vec<_>>()).await?;
        inventory.require(&Key::project(project))?;

        edits.sort_by(|(_, a), (_, b)| a.key.cmp(&b.key));
        let (mut drafts, now) = (BTreeMap::new(), Timestamp::now());
        for (position, (index, edit)) in edits.iter().enumerate() {
            let twin = edits[..position]
                .last()
                .filter(|(_, other)| other.key == edit.key && !edit.key.name.is_empty());
            let drafted = match twin {
                Some((other, _)) => {
                    Err(Error::field("/name", format!("document {} is {} too", other + 1, edit.key)))
                }
                None => self.draft_tried(edit, &inventory, caller, now).await,
            };
            match drafted {
                Ok(draft) => {
                    inventory.insert(draft.record.clone());
                    drafts.insert(*index, draft);
                }
                Err(error) if error.code == Code::Invalid => {
                    inventory.stand_in(edit, now);
                    errors.insert(*index, error.errors.into());
                }
                Err(error) => return Err(error),
            }
            tokio::task::consume_budget().await;
        }
        let mut all = FieldErrors::default();
        errors.into_iter().for_each(|(index, found)| all.nest(&format!("/resources/{index}"), found));
        if all.is_empty() { Ok((drafts.into_values().collect(), inventory)) } else { Err(all.into()) }
    }

    async fn draft_tried(
        &self,
        edit: &Edit,
        inventory: &Inventory,
        caller: &Caller,
        now: Timestamp,
    ) -> Result<Draft> {
        let mut draft = draft(edit, inventory, caller, now)?;
        // Boxed, or every write would carry the room that these two need.
        match edit.key.kind {
            Kind::Account => self.try_credentials(&draft).boxed().await?,
            Kind::Rollout if draft.before.is_none() => {
                self.chart_rollout(caller, &mut draft.record).boxed().await?
            }
            _ => {}
        }
        Ok(draft)
    }

    async fn commit_drafts(
        &self,
        caller: &Caller,
        drafts: &[Draft],
        options: &WriteOptions,
        reply: &Receipt,
    ) -> Result<()> {
        let mut changed: Vec<&Draft> =
            drafts.iter().filter(|draft| draft.outcome() != Outcome::Unchanged).collect();
        // Events tell of parents first.
        changed.sort_by_key(|draft| draft.record.kind());
        let mut commit = options.commit(caller, Some(reply));
        for draft in &changed {
            let (action, what, message) = match draft.before {
                None => (Action::Insert, EventType::Created, "created".into()),
                Some(_) => (Action::Update, EventType::Updated, what_changed(draft)),
            };
            commit.changes.extend(draft.guard.iter().map(|guard| (Action::Request, guard)));
            commit.changes.push((action, &draft.record));
            commit.events.push(NewEvent::about(&draft.record, what, &caller.name, message));
        }
        if changed.is_empty() && commit.receipt.is_none() {
            return Ok(());
        }
        match self.store.commit(&commit).await {
            Err(store::Error::Claimed(detail)) => {
                let contested = |draft: &&&Draft| {
                    draft.record.claim.as_ref().is_some_and(|claim| detail.contains(&format!("({claim})")))
                };
                let key = changed
                    .iter()
                    .rfind(contested)
                    .map(|draft| draft.record.key().to_string())
                    .unwrap_or_default();
                Err(Code::AlreadyManaged
                    .error(format!("another record already manages the cloud object of {key}")))
            }
            committed => Ok(committed?),
        }
    }
}

fn what_changed(draft: &Draft) -> String {
    // The one write that counts although it changes no field resumes a halted rollout.
    Some(draft.changed_paths())
        .filter(|paths| !paths.is_empty())
        .map_or("resumed".into(), |paths| format!("changed {}", abridged(paths)))
}

/// Names the first few of many things.
pub(super) fn abridged(mut names: Vec<String>) -> String {
    const SHOWN: usize = 10;
    if names.len() > SHOWN {
        names.truncate(SHOWN);
        names.push("and more".into());
    }
    names.join(", ")
}

fn applied(draft: &Draft) -> AppliedResource {
    let document = draft.record.document();
    let (cluster, namespace) = document.parents();
    let (outcome, generation) = (draft.outcome(), draft.record.stored.generation);
    AppliedResource {
        kind: document.kind,
        name: document.name.clone(),
        cluster,
        namespace,
        outcome,
        generation,
    }
}
