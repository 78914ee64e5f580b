//! How sure the estimate is: estimands, their intervals, and each verb's typed result.

mod bootstrap;
pub mod check;
mod clustered;
mod clusters;
pub mod comparison;
pub mod contrasts;
mod corrected;
mod covariance;
pub mod elo;
pub mod estimand;
pub mod heatmap;
mod intervals;
pub mod matchups;
mod partition;
pub mod predictions;
pub mod ranks;
pub mod ratings;
mod refitting;
mod residuals;
pub mod summary;
pub mod tabulate;
mod weakest;

pub use bootstrap::{Bootstrap, Refits, Resample};
pub use intervals::{Interval, Intervals, Limits, anytime_boundary};
pub use ratings::{Rating, Ratings};
