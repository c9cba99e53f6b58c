//! A cloud's errors, classed by what to do next.

use std::{fmt, time::Duration};

use crate::model::status::{Note, Reason};

pub type Result<T, E = CloudError> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
pub struct CloudError {
    pub class: Class,
    /// The cloud's own code; empty for an error of ours.
    pub code: String,
    pub message: String,
    pub request_id: Option<String>,
    pub retry_after: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Class {
    /// Never proof of absence; only lists are.
    NotFound,
    Exists,
    /// Try again soon.
    Busy,
    /// Slow down.
    Throttled,
    /// Stop all work with this key.
    Credentials,
    Permission,
    /// Out of quota, stock or money.
    Quota,
    Invalid,
    /// No connection was made, so nothing was done.
    Unreachable,
    /// A cluster's own API cannot be used, and nothing was done. That says nothing of its cloud.
    ClusterUnreachable,
    /// A write may or may not have happened.
    Unknown,
}

impl CloudError {
    pub fn new(class: Class, message: impl Into<String>) -> CloudError {
        CloudError {
            class,
            code: String::new(),
            message: message.into(),
            request_id: None,
            retry_after: None,
        }
    }

    pub fn code(self, code: &str) -> CloudError {
        CloudError { code: code.into(), ..self }
    }

    pub fn request_id(self, request_id: Option<&str>) -> CloudError {
        CloudError { request_id: request_id.map(Into::into), ..self }
    }

    pub fn retry_after(self, retry_after: Option<Duration>) -> CloudError {
        CloudError { retry_after, ..self }
    }

    /// A reply that lacks what it must have. Nothing may be concluded from it.
    pub fn garbled(what: &str) -> CloudError {
        CloudError::new(Class::Unknown, format!("the cloud's reply lacks {what}"))
    }

    /// Whether the other side gave no usable answer at all.
    pub fn is_silence(&self) -> bool {
        matches!(self.class, Class::Unreachable | Class::ClusterUnreachable | Class::Unknown)
    }

    pub fn about_cluster(self) -> CloudError {
        CloudError { class: Class::ClusterUnreachable, ..self }
    }

    /// Whether asking again unchanged is unlikely to help.
    pub fn is_lasting(&self) -> bool {
        matches!(
            self.class,
            Class::Exists | Class::Credentials | Class::Permission | Class::Quota | Class::Invalid
        )
    }

    /// The error as a status shows it, with what to do about it.
    pub fn note(&self) -> Note {
        let (reason, advice) = match self.class {
            Class::NotFound => (Reason::NotListed, "nothing is done until a list confirms that"),
            Class::Busy => (Reason::CloudBusy, "waiting for its turn"),
            Class::Throttled => (Reason::Throttled, "waiting for the call budget"),
            Class::Unreachable | Class::Unknown => (Reason::CloudUnreachable, "trying again"),
            Class::ClusterUnreachable => (Reason::ClusterUnreachable, "trying the cluster's API again"),
            Class::Exists => (Reason::NameTaken, "choose another name, or adopt the object with cloud_id"),
            Class::Credentials => (Reason::CredentialsRejected, "give the account new credentials"),
            Class::Permission => (Reason::PermissionDenied, "grant the account's key this permission"),
            Class::Quota => (Reason::QuotaExceeded, "raise the quota or ask for less"),
            Class::Invalid => (Reason::CloudRejected, "correct the spec"),
        };
        reason.note(format!("{self}; {advice}"))
    }
}

impl fmt::Display for CloudError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.code.is_empty() {
            write!(f, "{}: ", self.code)?;
        }
        f.write_str(self.message.trim_end_matches('.'))?;
        self.request_id.as_ref().map_or(Ok(()), |id| write!(f, " (request {id})"))
    }
}
