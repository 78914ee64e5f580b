//! The ratings, and their covariance and draws as numbers.

mod numbers;
mod rows;
mod safeties;
mod weakest;

pub use rows::{Rating, Ratings};
