//! The kinds of resource, and the key that names one.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};
use utoipa::ToSchema;

/// What a resource is.
// Declared in creation order: a kind depends only on those above it.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
pub enum Kind {
    Project,
    Account,
    Cluster,
    NodePool,
    Node,
    Addon,
    Namespace,
    VolumeClaim,
    Application,
    Rollout,
}

impl Kind {
    pub const ALL: &[Kind] = Kind::VARIANTS;

    /// The kinds that live in a cluster, in creation order.
    pub fn children() -> impl DoubleEndedIterator<Item = Kind> {
        Kind::ALL.iter().copied().filter(|kind| kind.in_cluster())
    }

    pub fn as_str(self) -> &'static str {
        self.into()
    }

    /// The kind as written in URLs and on the command line; collections add an `s`.
    pub fn slug(self) -> &'static str {
        match self {
            Kind::Project => "project",
            Kind::Account => "account",
            Kind::Cluster => "cluster",
            Kind::NodePool => "node-pool",
            Kind::Node => "node",
            Kind::Addon => "addon",
            Kind::Namespace => "namespace",
            Kind::VolumeClaim => "volume-claim",
            Kind::Application => "application",
            Kind::Rollout => "rollout",
        }
    }

    /// The kind as a word in a sentence.
    pub fn noun(self) -> String {
        self.slug().replace('-', " ")
    }

    /// The kinds that an apply takes. A project is in no project, and a rollout is started, not declared.
    pub fn applied() -> impl Iterator<Item = Kind> {
        Kind::ALL.iter().copied().filter(|kind| *kind == Kind::Account || kind.is_reconciled())
    }

    /// Whether workers keep an object in a cloud for it.
    pub fn is_reconciled(self) -> bool {
        self == Kind::Cluster || self.in_cluster()
    }

    pub fn in_cluster(self) -> bool {
        self.has_machines() || self == Kind::Addon || self.in_kubernetes()
    }

    pub fn has_machines(self) -> bool {
        matches!(self, Kind::NodePool | Kind::Node)
    }

    /// Whether it is reached through the cluster's own Kubernetes API instead of the cloud's.
    pub fn in_kubernetes(self) -> bool {
        self == Kind::Namespace || self.in_namespace()
    }

    pub fn in_namespace(self) -> bool {
        matches!(self, Kind::VolumeClaim | Kind::Application)
    }

    /// Whether an empty successor would hide a loss, so that a vanished one is not made again unasked.
    pub fn holds_data(self) -> bool {
        matches!(self, Kind::Cluster | Kind::Node | Kind::VolumeClaim)
    }
}

/// Where a resource lives. Parents that its kind does not have are empty.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub kind: Kind,
    pub project: String,
    pub cluster: String,
    pub namespace: String,
    pub name: String,
}

impl Key {
    /// The key of something that sits directly in a project.
    pub fn new(kind: Kind, project: &str, name: &str) -> Key {
        let (cluster, namespace) = Default::default();
        Key { kind, project: project.into(), cluster, namespace, name: name.into() }
    }

    pub fn project(name: &str) -> Key {
        Key::new(Kind::Project, name, name)
    }

    /// The cluster that this is, or is in.
    pub fn cluster_key(&self) -> Key {
        let name = if self.kind == Kind::Cluster { &self.name } else { &self.cluster };
        Key::new(Kind::Cluster, &self.project, name)
    }

    /// The URL path of the collection that holds it.
    pub fn collection_path(&self) -> String {
        let mut path = String::from("/v1");
        if self.kind != Kind::Project {
            path += &format!("/projects/{}", self.project);
        }
        if self.kind.in_cluster() {
            path += &format!("/clusters/{}", self.cluster);
        }
        if self.kind.in_namespace() {
            path += &format!("/namespaces/{}", self.namespace);
        }
        format!("{path}/{}s", self.kind.slug())
    }

    pub fn path(&self) -> String {
        format!("{}/{}", self.collection_path(), self.name)
    }

    /// The name after that of its namespace, if it has one: `web/uploads`.
    pub fn name_in_cluster(&self) -> String {
        Key { cluster: String::new(), ..self.clone() }.full_name()
    }

    /// The name after those of its parents: `shop/workers`.
    pub fn full_name(&self) -> String {
        let parts = [self.cluster.as_str(), &self.namespace, &self.name];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/")
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind.noun(), self.full_name())
    }
}
