//! Reviews of a judge's verdicts, from a column of the games or from sheets, and the list of games
//! that a sheet is drawn from.
//!
//! A row's games are marked as they are read, with the reviewer's verdict or with their number in
//! the list. The mark stays with them while they are merged, and while their tasks are found.

pub mod files;
pub mod list;
pub mod load;
pub mod marker;
mod matcher;
pub mod report;
pub mod sample;
pub mod sheet;
mod verdicts;
