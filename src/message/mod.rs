//! Everything that arenafit says besides a result: errors, questions, warnings and notes.
//!
//! Each is a variant of an enum in [`topics`], which holds its facts and words them. Other code
//! builds a variant and turns it into an [`Error`] or a [`Note`], and never reads the words back.

mod caller;
mod define;
mod error;
mod metric;
pub mod nested;
pub mod questions;
pub mod topics;
pub mod unknown_roles;
pub mod words;

#[cfg(any(feature = "python", test))]
pub(crate) use caller::keyword;
pub(crate) use caller::{Caller, Flag, Invocation};
pub(crate) use error::{Concern, Message, Result, require};
pub use error::{Error, ErrorKind, Note};
pub use metric::Metric;
#[cfg(test)]
pub(crate) use {define::Severity, error::NOTE_ENTRIES};
