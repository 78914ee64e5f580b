//! The ranks that each level could hold, and its chance of being first.

mod rows;
mod simultaneous;

pub use rows::{Rank, RankedGroup, Ranks};
