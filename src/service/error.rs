//! Why a use case failed. The API turns each code into one HTTP status.

use strum::{Display, VariantArray};

use crate::{
    cloud::{Class, CloudError},
    model::{
        errors::{FieldError, FieldErrors},
        kind::Key,
    },
    store,
};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
#[error("{detail}")]
pub struct Error {
    pub code: Code,
    pub detail: String,
    pub errors: Vec<FieldError>,
}

/// The stable `code` of a problem reply.
#[derive(Clone, Copy, Debug, PartialEq, Display, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Code {
    Unreadable,
    Unauthenticated,
    Forbidden,
    NotFound,
    MethodNotAllowed,
    RequestTimeout,
    AlreadyExists,
    AlreadyManaged,
    InUse,
    CascadeRequired,
    Protected,
    Deleting,
    NotReady,
    CursorExpired,
    PreconditionFailed,
    TooLarge,
    UnsupportedMediaType,
    Invalid,
    IdempotencyKeyReused,
    CloudRefused,
    Throttled,
    Internal,
    Contended,
    CloudUnavailable,
    Unavailable,
}

impl Code {
    pub fn error(self, detail: impl Into<String>) -> Error {
        Error { code: self, detail: detail.into(), errors: Vec::new() }
    }
}

impl Error {
    pub fn not_found(key: &Key) -> Error {
        Code::NotFound.error(format!("there is no {key}"))
    }

    /// One bad field.
    pub fn field(pointer: &str, message: impl Into<String>) -> Error {
        let mut errors = FieldErrors::default();
        errors.add(pointer, message);
        errors.into()
    }
}

impl From<FieldErrors> for Error {
    fn from(errors: FieldErrors) -> Error {
        let errors = errors.into_vec();
        let detail = match &errors[..] {
            [only] => format!("{}: {}", only.pointer, only.message),
            all if all.len() == FieldErrors::LIMIT => {
                format!("many fields are invalid; these are the first {}", all.len())
            }
            all => format!("{} fields are invalid", all.len()),
        };
        Error { code: Code::Invalid, detail, errors }
    }
}

impl From<store::Error> for Error {
    fn from(error: store::Error) -> Error {
        match error {
            store::Error::Stale => Code::Contended.error("other writers kept changing it; try again"),
            store::Error::Claimed(_) => Code::AlreadyManaged.error(error.to_string()),
            store::Error::Unavailable(_) => {
                tracing::warn!(%error);
                Code::Unavailable.error("the database is unavailable; try again")
            }
            store::Error::Database(_) | store::Error::Unreadable(_) => {
                tracing::error!(%error);
                Code::Internal.error("an internal error; the service's log has it under this request's id")
            }
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Error {
        store::Error::from(error).into()
    }
}

impl From<CloudError> for Error {
    fn from(error: CloudError) -> Error {
        let code = match error.class {
            Class::Throttled => Code::Throttled,
            Class::Busy | Class::Unreachable | Class::ClusterUnreachable | Class::Unknown => {
                Code::CloudUnavailable
            }
            _ => Code::CloudRefused,
        };
        code.error(format!("the cloud could not be read: {error}"))
    }
}
