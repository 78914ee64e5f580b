//! The requests of `replay` and `pair`.

pub use crate::replay::Replay;
pub use crate::report::online::Standings;
