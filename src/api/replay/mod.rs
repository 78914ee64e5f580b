//! The requests of `replay` and `pair`.

pub use crate::report::online::{Replay, Standings};
