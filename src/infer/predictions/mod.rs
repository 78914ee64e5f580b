//! The safety of new matchups.

mod design_row;
mod distinct;
mod reading;
mod rows;

pub use reading::Matchups;
pub use rows::{Prediction, Predictions};
