//! Predicted against actual safety for each pair of levels of two terms.

mod grid;
mod held_out;
mod options;
mod squares;

pub use grid::{Axis, SafetyGrid};
pub use options::{Heatmap, Purpose, Quantity};
pub use squares::{Flag, Square};
