//! The three online Elo systems. Their rules are pure functions of a log and some constants.

pub mod arena;
pub mod cohort;
pub mod constants;
pub mod elo;
pub mod journal;
mod medians;
pub mod pairing;
pub mod pools;
pub mod system;
#[cfg(test)]
mod tests;
pub mod tournament;
