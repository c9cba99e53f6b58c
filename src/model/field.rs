//! The field table: one row for each field that a cloud supports.
//!
//! Spec structs own a field's shape; its row owns its behaviour on one cloud. Validation, plans,
//! drift, the wire mapping and the reference docs all read these rows and nothing else.

use serde_json::Value;
use strum::Display;

/// The rows of one kind on one cloud. A field with no row is refused.
pub type Table = [Field];

#[derive(Clone, Debug)]
pub struct Field {
    /// Dotted, in the spec. Rows made by [`observed`] point into `status.observed` instead.
    pub path: String,
    pub role: Role,
    /// JSON pointer in the create request. Without one, the driver or a later update sends it.
    pub create: Option<String>,
    pub read: Read,
    pub update: Option<Update>,
    pub change: Change,
    /// The path of a switch that goes off and on again for a change, which is then no drift.
    pub restarts: Option<String>,
    pub compare: Compare,
    pub codec: Codec,
    pub required: bool,
    /// Sent at creation when the spec is silent. It is never compared.
    pub default: Option<Value>,
    pub allowed: Vec<Value>,
    /// Bounds on a number, or on the length of a text, list or map.
    pub range: Option<(i64, i64)>,
    pub note: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// Users set it.
    Input,
    /// Users may not set it, but it is reconciled: a pool's version where it can only follow the cluster's.
    Inherited,
    /// The cloud reports it.
    Observed,
    /// Known, and refused with the row's note as the reason.
    Refused,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Read {
    /// The cloud never reports it, so it is compared with what was last applied.
    Never,
    /// At this JSON pointer of the cloud's object.
    At(String),
    /// The driver works it out.
    ByDriver,
}

/// The call that changes a field, and the field's JSON pointer in that call's body.
#[derive(Clone, Debug)]
pub struct Update {
    pub call: &'static str,
    pub pointer: Option<String>,
}

/// How an existing object takes a new value.
#[derive(Clone, Copy, Debug, PartialEq, Display)]
#[strum(serialize_all = "snake_case")]
pub enum Change {
    InPlace,
    NewNodesOnly,
    /// In place, but the cloud reinstalls or replaces the machines.
    RebuildsNodes,
    /// In place, but a number only rises and a list only gains members.
    GrowOnly,
    /// Only by a successor, with `policy.allow_replace`.
    Replace,
    Never,
    /// Read only when the object is deleted.
    AtDelete,
    /// Never compared with the cloud: ours alone, or a switch that matters only to another call.
    Local,
}

#[derive(Clone, Copy, Debug)]
pub enum Compare {
    /// Equal in all that the spec sets. Absent, null and empty are alike, as are absent and false.
    Value,
    /// The same, in any order.
    Set,
    /// Only the keys that we applied are ours: maps, taints and add-on values.
    Keys,
    /// The desired version is a floor.
    Version,
    /// `same(desired, observed)`.
    With(fn(&Value, &Value) -> bool),
}

/// How a value is spelt on the wire.
#[derive(Clone, Debug)]
pub enum Codec {
    Plain,
    /// A map as a list of objects with these two keys.
    Pairs(&'static str, &'static str),
    /// Each of our values and the cloud's word for it.
    Words(Vec<(Value, Value)>),
    /// A number or boolean as text.
    Text,
    /// A number in a unit this many times smaller.
    Scaled(i64),
    /// A duration as a count of units of this many seconds.
    Duration(u64),
    Base64,
    /// A value as a list of one.
    Single,
    /// Each member of a list as an object with this one key.
    Keyed(&'static str),
    /// An object, or each object of a list, by rows whose paths and pointers are relative to it.
    Rows(Vec<Field>),
    /// `(to the wire, from the wire)`.
    With(fn(&Value) -> Value, fn(&Value) -> Option<Value>),
}

/// A row for the spec's field at `path`: so far fixed at creation, and not on the wire.
pub fn field(path: &str) -> Field {
    Field {
        path: path.into(),
        role: Role::Input,
        create: None,
        read: Read::Never,
        update: None,
        change: Change::Never,
        restarts: None,
        compare: Compare::Value,
        codec: Codec::Plain,
        required: false,
        default: None,
        allowed: Vec::new(),
        range: None,
        note: None,
    }
}

/// A row that fills `status.observed`: `size`, say, or `outputs.scaling_group_id`.
pub fn observed(path: &str, pointer: &str) -> Field {
    Field { role: Role::Observed, ..field(path).read(pointer) }
}

/// A row that refuses a field with a better reason than "not supported".
pub fn refused(path: &str, reason: &'static str) -> Field {
    Field { role: Role::Refused, ..field(path).note(reason) }
}

/// `base`, with each row of `overrides` in place of the one of the same path.
pub fn overridden(mut base: Vec<Field>, overrides: Vec<Field>) -> Vec<Field> {
    let key = |row: &Field| (row.role == Role::Observed, row.path.clone());
    base.retain(|row| !overrides.iter().any(|other| key(other) == key(row)));
    base.extend(overrides);
    base
}

/// The row of the spec's field at `path`.
pub fn row<'t>(table: &'t Table, path: &str) -> Option<&'t Field> {
    table.iter().find(|row| row.path == path && row.role != Role::Observed)
}

impl Field {
    /// Sent at creation and read back at the same pointer.
    pub fn wire(self, pointer: &str) -> Field {
        self.send(pointer).read(pointer)
    }

    /// Sent at creation.
    pub fn send(self, pointer: &str) -> Field {
        Field { create: Some(pointer.into()), ..self }
    }

    pub fn read(self, pointer: &str) -> Field {
        Field { read: Read::At(pointer.into()), ..self }
    }

    pub fn read_by_driver(self) -> Field {
        Field { read: Read::ByDriver, ..self }
    }

    /// Changed in place by `call`, at the pointer that creation uses, or by hand if there is none.
    pub fn update(self, call: &'static str) -> Field {
        let pointer = self.create.clone();
        Field { update: Some(Update { call, pointer }), change: Change::InPlace, ..self }
    }

    /// Changed in place by `call`, at a pointer of its own.
    pub fn update_at(self, call: &'static str, pointer: &str) -> Field {
        Field {
            update: Some(Update { call, pointer: Some(pointer.into()) }),
            change: Change::InPlace,
            ..self
        }
    }

    pub fn new_nodes_only(self) -> Field {
        Field { change: Change::NewNodesOnly, ..self }
    }

    pub fn rebuilds_nodes(self) -> Field {
        Field { change: Change::RebuildsNodes, ..self }
    }

    pub fn grow_only(self) -> Field {
        Field { change: Change::GrowOnly, ..self }
    }

    pub fn replace(self) -> Field {
        Field { change: Change::Replace, update: None, ..self }
    }

    pub fn at_delete(self) -> Field {
        Field { change: Change::AtDelete, ..self }
    }

    pub fn local(self) -> Field {
        Field { change: Change::Local, ..self }
    }

    pub fn inherited(self) -> Field {
        Field { role: Role::Inherited, ..self }
    }

    pub fn restarts(self, switch: &str) -> Field {
        Field { restarts: Some(switch.into()), ..self }
    }

    pub fn compare(self, compare: Compare) -> Field {
        Field { compare, ..self }
    }

    pub fn codec(self, codec: Codec) -> Field {
        Field { codec, ..self }
    }

    /// Limits the field to our values in `words`, and spells each as the cloud does.
    pub fn words<A: Into<Value>, B: Into<Value>>(self, words: impl IntoIterator<Item = (A, B)>) -> Field {
        let words: Vec<_> = words.into_iter().map(|(ours, theirs)| (ours.into(), theirs.into())).collect();
        Field {
            allowed: words.iter().map(|(ours, _)| ours.clone()).collect(),
            codec: Codec::Words(words),
            ..self
        }
    }

    pub fn required(self) -> Field {
        Field { required: true, ..self }
    }

    pub fn default(self, value: impl Into<Value>) -> Field {
        Field { default: Some(value.into()), ..self }
    }

    /// Limits the field, or each member of a list, to these values.
    pub fn one_of<T: Into<Value>>(self, values: impl IntoIterator<Item = T>) -> Field {
        Field { allowed: values.into_iter().map(Into::into).collect(), ..self }
    }

    pub fn range(self, min: i64, max: i64) -> Field {
        Field { range: Some((min, max)), ..self }
    }

    /// A sentence for the reference docs and `/v1/providers`.
    pub fn note(self, note: &'static str) -> Field {
        Field { note: Some(note), ..self }
    }

    /// Whether the planner compares this field with the cloud.
    pub fn is_planned(&self) -> bool {
        matches!(self.role, Role::Input | Role::Inherited)
            && !matches!(self.change, Change::AtDelete | Change::Local)
    }

    pub fn is_readable(&self) -> bool {
        self.read != Read::Never
    }

    /// Whether `new` only adds to `old`: a number that rises, a list that gains members, or a later
    /// one of the allowed values. Any other pair is for the driver's own rules to judge.
    pub fn grows(&self, old: &Value, new: &Value) -> bool {
        let rank = |value| self.allowed.iter().position(|allowed| allowed == value);
        match (old, new) {
            (Value::Array(old), Value::Array(new)) => old.iter().all(|member| new.contains(member)),
            (Value::Number(old), Value::Number(new)) => old.as_f64() <= new.as_f64(),
            _ => rank(old) <= rank(new),
        }
    }

    /// The rows of its members, if it is mapped by rows of its own.
    pub fn members(&self) -> &Table {
        match &self.codec {
            Codec::Rows(rows) => rows,
            _ => &[],
        }
    }
}
