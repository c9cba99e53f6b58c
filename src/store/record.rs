//! A whole row of `resources`, for those who decide something from it.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Result, Shown};
use crate::{
    model::{
        document::{Document, Stored},
        json,
        kind::{Key, Kind},
        preview::ReconcileRequest,
        secrets::Secrets,
        spec::Provider,
        status::{Phase, Report},
    },
    plan::Memory,
};

#[derive(Clone, Debug)]
pub struct Record {
    pub stored: Stored,
    pub secrets: Secrets,
    pub parent_id: Option<Uuid>,
    /// Of all but projects.
    pub provider: Option<Provider>,
    /// Rises with every change by a user; zero before it is stored.
    pub stamp: i64,
    pub deleting: bool,
    pub cascading: bool,
    pub request: Option<Request>,
    pub phase: Phase,
    pub reconciling: bool,
    pub report: Report,
    pub observed_at: Option<jiff::Timestamp>,
    pub memory: Memory,
    pub engaged: bool,
    pub claim: Option<String>,
}

/// A reconcile request, and the stamp that it gave its resource.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Request {
    pub asked: ReconcileRequest,
    pub stamp: i64,
}

impl Record {
    /// A record that is not stored yet, with an empty document.
    pub fn new(key: &Key, now: jiff::Timestamp) -> Record {
        let Key { kind, project, cluster, namespace, name } = key.clone();
        let (cloud_id, labels, policy, spec) = Default::default();
        let document = Document { kind, name, cluster, namespace, cloud_id, labels, policy, spec };
        let id = Uuid::now_v7();
        Record {
            stored: Stored { document, id, project, generation: 0, created_at: now, updated_at: now },
            secrets: Secrets::default(),
            parent_id: None,
            provider: None,
            stamp: 0,
            deleting: false,
            cascading: false,
            request: None,
            phase: Phase::Pending,
            reconciling: false,
            report: Report::default(),
            observed_at: None,
            memory: Memory::default(),
            engaged: false,
            claim: None,
        }
    }

    pub fn id(&self) -> Uuid {
        self.stored.id
    }

    pub fn kind(&self) -> Kind {
        self.stored.document.kind
    }

    pub fn key(&self) -> Key {
        self.stored.key()
    }

    pub fn document(&self) -> &Document {
        &self.stored.document
    }

    /// The text of the spec's top-level field `name`.
    pub fn spec_text(&self, name: &str) -> Option<&str> {
        json::get(&self.document().spec, name)?.as_str()
    }

    /// The version that its object was last seen to run.
    pub fn running_version(&self) -> Option<&str> {
        self.report.observed.as_ref()?.version.as_deref()
    }

    /// What the cloud chose for a field that the spec leaves unset.
    pub fn chosen(&self, path: &str) -> Option<&serde_json::Value> {
        self.report.observed.as_ref()?.chosen.get(path)
    }

    /// Whether its object exists, or may.
    pub fn has_object(&self) -> bool {
        self.engaged && self.phase != Phase::Missing
    }

    /// The cluster whose lease covers it.
    pub fn cluster_id(&self) -> Option<Uuid> {
        match self.kind() {
            Kind::Cluster => Some(self.id()),
            kind => self.parent_id.filter(|_| kind.in_cluster()),
        }
    }

    /// As the API shows it.
    pub fn shown(&self) -> Result<Shown> {
        Ok(Shown {
            id: self.id(),
            cluster_id: self.cluster_id(),
            generation: self.stored.generation,
            document: serde_json::to_string(&self.stored)?,
            phase: self.phase.to_string(),
            reconciling: self.reconciling,
            deleting: self.deleting,
            observed_at: self.observed_at.map(Into::into),
            report: serde_json::to_string(&self.report)?,
        })
    }
}
