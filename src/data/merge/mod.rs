//! Merging a stream of games into cells.

mod dictionary;
mod finish;
mod gather;
mod merger;
mod singles;

pub use dictionary::Dictionary;
pub use dictionary::UNKNOWN;
pub use merger::{Merger, Outcome};
pub use singles::KnownGames;
