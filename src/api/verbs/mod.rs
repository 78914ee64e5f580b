//! What each verb asks for.

mod check;
mod contrasts;
mod fit;
mod heatmap;
mod intervals;
#[cfg(feature = "python")]
mod numbers;
mod observed;
mod plan;
mod power;
mod predict;
mod ranks;
mod report;
mod simulate;
mod table;

pub use check::CheckQuestion;
pub use contrasts::ContrastsQuestion;
pub use fit::RatingsQuestion;
pub use heatmap::HeatmapQuestion;
pub use intervals::IntervalsQuestion;
#[cfg(feature = "python")]
pub use numbers::{ByRating, CovarianceQuestion, DrawsQuestion};
pub use observed::{CompareRequest, SafetyRequest};
pub use plan::PlanRequest;
pub use power::{PowerOptions, PowerQuestion};
pub use predict::PredictQuestion;
pub use ranks::RanksQuestion;
pub use report::ReportQuestion;
pub use simulate::SimulateRequest;
pub use table::TableRequest;
