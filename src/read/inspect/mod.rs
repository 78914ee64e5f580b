//! Inspect logs as one table with a row for each sample.

mod copies;
mod identity;
pub mod log;
mod lookup;
mod monitors;
mod players;
mod presets;
mod sample;
pub mod table;
