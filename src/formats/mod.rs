//! Bytes to batches of typed columns.

pub mod account;
#[cfg(feature = "columnar")]
pub mod columnar;
pub mod datum;
pub mod inspect;
pub mod json;
pub mod sniff;
pub mod sqlite;
pub mod stream;
pub mod text;
pub mod tolerant;
pub mod xlsx;
