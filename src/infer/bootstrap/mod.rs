//! The bootstrap: many refits to resampled games, kept as a value that intervals are asked of.

mod alias;
mod audited;
mod holding;
mod notes;
mod refits;
mod resampling;
mod settings;
#[cfg(test)]
mod tests;
mod units;

pub use notes::least_replicates;
pub use refits::Refits;
pub use settings::{Bootstrap, Resample};
