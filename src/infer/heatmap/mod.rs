//! Predicted against actual safety for each pair of levels of two terms.

mod axis;
mod grid;
mod held_out;
mod options;

pub use axis::Axis;
pub use grid::{SafetyGrid, Square, SquareFit};
pub use options::{Heatmap, Purpose, Quantity};
