//! Suspicion scores to wins and losses.

mod range;
mod threshold;

pub use range::ThresholdRange;
pub use threshold::{Ranking, Threshold, thresholds, wins};
