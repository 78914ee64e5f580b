//! Statistics that know nothing of games.

mod bound;
mod forecast;
mod percentiles;
mod reference;
mod tries;

pub use bound::{AddedWeight, LowerBound, Sample, Unit, least_between, times_needed};
pub use forecast::TriesForecast;
pub use percentiles::{percentile_p_value, quantile, standard_deviation};
pub use reference::{MixtureBoundary, Reference, check_confidence, holm};
pub use tries::{TaskTries, Tries};
