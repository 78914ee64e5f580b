//! Who won: finding the columns that say so, and reading them. Nothing is ever guessed.

pub mod labels;
pub mod reader;
pub mod spec;
