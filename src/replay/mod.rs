//! Running a log of games against an online system's state, and the typed results of that.

pub mod arena;
pub mod cohort;
pub mod compare;
mod fitted;
mod logs;
pub mod next_match;
pub mod profile;
mod replayed;
mod run;
pub mod tournament;

pub use replayed::{Basis, Replayed};
pub use run::{Inputs, Setup};
