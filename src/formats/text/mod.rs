//! Delimited text, cut into blocks of whole rows so that threads can parse them at once.

pub mod blocks;
pub mod dialect;
pub mod fields;
pub mod open;
mod quotes;
mod runs;
pub mod sniff;
