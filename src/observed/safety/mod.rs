//! How safe each protocol is against the worst attacker that it met.

mod coverage;
mod gate;
mod matchup;
mod needs;
mod protocol;
mod request;
mod rows;
mod usefulness;

pub use request::Safety;
pub use rows::{Claim, SafetyBound, SafetyBounds, Standing};
