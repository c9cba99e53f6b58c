//! What users write and read: resource types, spec blocks, versions, selectors and the field-table
//! type. This module does no I/O and imports no other.

pub mod document;
pub mod errors;
pub mod event;
pub mod field;
pub mod formats;
pub mod json;
pub mod kind;
pub mod lookup;
pub mod object;
pub mod policy;
pub mod preview;
pub mod rollout;
pub mod schema;
pub mod secrets;
pub mod selector;
pub mod shape;
pub mod spec;
pub mod status;
pub mod token;
pub mod version;
pub mod window;
pub mod yaml;
