//! `safety` and `compare`: bounds from the games alone, with no model.

mod compare;
mod grouping;
mod lost;
mod safety;
mod setting;
mod shifted;
mod survey;

pub use compare::{Compare, Difference, Differences};
pub use safety::{Claim, Safety, SafetyBound, SafetyBounds, Standing};
pub use setting::Evidence;
pub use shifted::{End, Shifted};
pub use survey::{BlueTerm, Choice, Survey};
