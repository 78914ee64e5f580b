//! Running a log of games against an online system's state, and what follows from it.

pub mod cohort;
pub mod compare;
mod logs;
pub mod next_match;
mod pools;
mod setup;
mod standings;

pub use setup::{Inputs, Replay};
pub use standings::Standings;
