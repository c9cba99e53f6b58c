//! One document of a request: what it names, and the whole document that it makes.

use serde_json::{Value, json};

use super::{Error, Result};
use crate::{
    model::{
        document::{Document, REPLY_MEMBERS},
        errors::{FieldErrors, suggestion},
        formats, json,
        kind::{Key, Kind},
        schema,
    },
    store::Record,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Create,
    /// Creates or replaces.
    Put,
    /// RFC 7396.
    Patch,
}

/// One document of a request.
pub struct Edit {
    /// A part that neither URL nor body gave, or gave badly, is empty; `draft` reports it.
    pub key: Key,
    pub mode: Mode,
    pub body: Value,
}

impl Edit {
    /// `implied` has the parts of the key that the URL gives; the body gives the others.
    pub fn new(mut key: Key, mode: Mode, body: Value) -> Edit {
        let parts =
            [("cluster", key.kind.in_cluster()), ("namespace", key.kind.in_namespace()), ("name", true)];
        for ((member, applies), part) in
            parts.into_iter().zip([&mut key.cluster, &mut key.namespace, &mut key.name])
        {
            if let Some(given) = body[member]
                .as_str()
                .filter(|given| applies && part.is_empty() && formats::name(given).is_ok())
            {
                *part = given.into();
            }
        }
        if key.kind == Kind::Project {
            key.project.clone_from(&key.name);
        }
        Edit { key, mode, body }
    }

    /// One document of an apply, which says for itself what it is.
    pub(super) fn of_document(project: &str, body: Value) -> Result<Edit, FieldErrors> {
        let word = body["kind"].as_str().unwrap_or_default();
        if let Some(kind) = Kind::applied().find(|kind| kind.as_str() == word) {
            return Ok(Edit::new(Key::new(kind, project, ""), Mode::Put, body));
        }
        let mut errors = FieldErrors::default();
        let fix = suggestion(word, Kind::applied().map(Kind::as_str));
        match (body.is_object(), word) {
            (false, _) => errors.add("", "must be an object with kind, name and spec"),
            (_, "") => errors.add("/kind", format!("is required; {fix}")),
            (_, "Project") => {
                errors.add("/kind", "a project is not applied; create it with POST /v1/projects")
            }
            (_, "Rollout") => errors.add(
                "/kind",
                "a rollout is not applied; start it with `fleetwright rollout start`, or POST it",
            ),
            _ => errors.add("/kind", format!("unknown kind; {fix}")),
        }
        Err(errors)
    }

    /// The other records that it refers to.
    pub(super) fn references(&self) -> impl Iterator<Item = Key> {
        let named = |pointer| json::text(&self.body, pointer).filter(|name| formats::name(name).is_ok());
        let account = named("/spec/account").map(|name| Key::new(Kind::Account, &self.key.project, name));
        let pool = named("/spec/pool").map(|name| Key {
            kind: Kind::NodePool,
            name: name.into(),
            ..self.key.clone()
        });
        // A patch is about something that exists, so its project does.
        let project = (self.mode != Mode::Patch).then(|| Key::project(&self.key.project));
        [Some(self.key.clone()), account, pool, project].into_iter().flatten()
    }
}

/// The whole document that the edit makes, with its secrets, and without the parts that fail the schema.
pub(super) fn read_document(
    edit: &Edit,
    before: Option<&Record>,
    errors: &mut FieldErrors,
) -> Result<Document> {
    let Value::Object(members) = &edit.body else { return Err(Error::field("", "must be an object")) };
    let given = members.iter().filter(|(name, _)| !REPLY_MEMBERS.contains(&name.as_str()));
    let mut body: Value = given.map(|(name, value)| (name.clone(), value.clone())).collect();
    match before {
        Some(before) if edit.mode == Mode::Patch => {
            let mut whole = json!(before.document());
            before.secrets.restore(&mut whole["spec"]);
            before.secrets.drop_superseded(&body["spec"], &mut whole["spec"]);
            json_patch::merge(&mut whole, &body);
            body = whole;
        }
        Some(before) if body["spec"].is_object() => before.secrets.keep_omitted(&mut body["spec"]),
        _ => {}
    }
    if body["spec"].is_null() {
        body["spec"] = json!({});
    }

    let key = &edit.key;
    schema::document_shape(key.kind).clean(&mut body, "", errors);
    let parts = [
        ("cluster", key.kind.in_cluster(), &key.cluster),
        ("namespace", key.kind.in_namespace(), &key.namespace),
        ("name", true, &key.name),
    ];
    for (member, _, part) in parts.into_iter().filter(|(_, applies, _)| *applies) {
        if part.is_empty() {
            errors.add(format!("/{member}"), "is required");
        } else if body.get(member).is_some_and(|given| given != part) {
            errors.add(
                format!("/{member}"),
                format!("must be `{part}`, as in the URL; nothing can be renamed or moved"),
            );
        } else if let Err(rule) = formats::name(part) {
            errors.add(format!("/{member}"), rule);
        }
        body[member] = part.as_str().into();
    }
    body["kind"] = key.kind.as_str().into();
    if body.get("spec").is_none() {
        body["spec"] = json!({});
    }
    Ok(serde_json::from_value(body)?)
}
