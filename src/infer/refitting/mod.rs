//! Refitting one model to many sets of counts.

mod refitter;
mod samples;
mod spanning;

pub use refitter::refit_all;
pub use samples::{Samples, fill_from_counts};
