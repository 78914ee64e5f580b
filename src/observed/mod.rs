//! `safety` and `compare`: bounds from the games alone, with no model.

mod compare;
mod grouping;
mod lost;
mod safety;
mod setting;
mod shifted;

pub use compare::{Compare, Difference, Differences, PairSamples, PilotPair};
pub use grouping::CellSubset;
pub use safety::{BestProtocol, Claim, JudgeErrors, Safety, SafetyBound, SafetyBounds, Standing};
pub use setting::{ObservedBasis, Recall};
pub use shifted::{End, Shifted};
