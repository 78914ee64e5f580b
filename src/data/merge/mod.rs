//! Merging a stream of games into cells.

mod dictionary;
mod finish;
mod merger;

pub use dictionary::Dictionary;
pub use merger::{Merger, Outcome};
