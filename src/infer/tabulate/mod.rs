//! Games as results: the wins and losses that inputs amount to, and simulated arenas.

mod counts;
mod simulated;
mod thresholds;

pub use counts::GameCounts;
pub use simulated::{SimulatedGames, TrueRatings};
pub use thresholds::Thresholds;
