//! What each verb asks for.

mod check;
mod contrasts;
mod fit;
mod heatmap;
mod intervals;
mod predict;
mod ranks;
mod report;
mod simulate;
mod table;

pub use check::Check;
pub use contrasts::Contrasts;
pub use fit::Ratings;
pub use heatmap::Heatmap;
pub use intervals::CompareIntervals;
pub use predict::Predict;
pub use ranks::Ranks;
pub use report::Report;
pub use simulate::Simulate;
pub use table::Tabulate;
