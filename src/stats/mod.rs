//! Statistics that know nothing of games.

mod anytime;
mod bound;
mod holm;
mod percentiles;
mod reference;
mod sample;

pub use anytime::Boundary;
pub use bound::{LowerBound, Unit};
pub use holm::holm;
pub use percentiles::{percentile_p_value, quantile, standard_deviation};
pub use reference::Reference;
pub use sample::Sample;
