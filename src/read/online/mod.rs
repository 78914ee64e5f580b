//! The online systems' logs, as events in order of play.

pub mod attempts;
pub mod bridge;
mod corrections;
mod embeddings;
mod entrants;
mod log;
pub mod matches;
pub mod rounds;
mod scores;
mod verdict;
