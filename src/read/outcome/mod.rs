//! Who won: finding the columns that say so, and reading them. Nothing is ever guessed.

pub mod doubts;
pub mod find;
pub mod game;
pub mod labels;
pub mod rates;
pub mod reader;
pub mod spec;
