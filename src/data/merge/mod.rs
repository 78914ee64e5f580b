//! Merging a stream of games into cells.

mod finish;
mod gatherer;
mod merger;
mod regroup;
mod singles;
mod units;

pub use merger::{Dictionary, Merger, Outcome, UNKNOWN};
pub use singles::KnownGames;
