//! Wald, robust and bootstrap intervals side by side, and where and why they differ.

mod rows;
mod verdict;

pub use rows::{Comparison, SideBySide};
pub use verdict::{Agreement, Cause, Choice, Departure, Direction, Verdict};
