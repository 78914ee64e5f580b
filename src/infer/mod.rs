//! How sure the estimate is: intervals, comparisons and checks, all in logits.

mod bootstrap;
pub mod check;
mod clusters;
pub mod contrasts;
mod covariance;
pub mod elo;
pub mod heatmap;
mod intervals;
pub mod ranks;
mod refitting;
mod residuals;
pub mod summary;
pub mod tabulate;

pub use bootstrap::{Bootstrap, Refits, Resample};
pub use intervals::{Bound, Interval, Intervals};
