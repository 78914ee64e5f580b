//! `heatmap`: predicted against actual safety for every matchup.

pub mod table;

use serde::Deserialize;

use super::analysis::FitInUse;
use super::define::FitVerb;
use super::request::Request;
use crate::infer::Intervals;
use crate::infer::heatmap::{Heatmap, Purpose, Quantity, SafetyGrid};
use crate::message::words::Named;
use crate::message::{Caller, Error};
use crate::model::Fit;
use crate::options::output::OutputOptions;
use crate::options::syntax::Choice;
use crate::render::{Format, Table};

/// Set predicted against actual safety for every matchup
#[derive(clap::Args, Deserialize)]
#[command(after_help = "Example:
  arenafit example arena -o arena.csv
  arenafit heatmap arena.csv --matrix residual -o residuals.csv")]
pub struct HeatmapOptions {
    /// The term down the side, or A:B for each combination of two [default: the blue players]
    #[arg(long, value_name = "TERM")]
    rows: Option<String>,
    /// The same along the top [default: the red players]
    #[arg(long, value_name = "TERM")]
    columns: Option<String>,
    /// Write one quantity as a grid
    #[arg(long, value_name = "QUANTITY")]
    matrix: Option<Choice<Quantity>>,
}

/// Some figures are slow to find, and not every format shows them.
fn purpose(request: &Request) -> Result<Purpose, Error> {
    let output: OutputOptions = request.options()?;
    Ok(match output.format() {
        _ if request.caller == Caller::Python => Purpose::Anything,
        Format::Csv | Format::Json => Purpose::Rows,
        Format::Table if output.style.show.is_empty() => Purpose::Display,
        _ => Purpose::Anything,
    })
}

impl FitVerb for HeatmapOptions {
    const TAKES_BY: bool = false;
    const HAS_PICTURE: bool = true;

    fn answer(&self, used: &FitInUse) -> Result<Table, Error> {
        let mut heatmap = Heatmap::default();
        if let Some(term) = &self.rows {
            heatmap = heatmap.rows(term);
        }
        if let Some(term) = &self.columns {
            heatmap = heatmap.columns(term);
        }
        heatmap.purpose = purpose(used.request)?;
        // What cannot be drawn is refused before any interval is found.
        heatmap.axes(&used.fit().inner)?;
        let Some(Choice(quantity)) = self.matrix else {
            return used
                .fit()
                .heatmap(&used.intervals_on_demand()?.metric(used.metric()?), &heatmap);
        };
        // No grid holds a limit.
        used.fit().heatmap(
            &used.unrecorded().intervals_on_demand()?.metric(used.metric()?),
            &heatmap.matrix(quantity.name()),
        )
    }
}

impl Fit {
    /// Predicted against actual safety for each pair of levels of two terms.
    pub fn heatmap(&self, intervals: &Intervals, heatmap: &Heatmap) -> Result<Table, Error> {
        intervals.check_fit(self)?;
        Ok(table::table(&SafetyGrid::new(intervals, heatmap)?))
    }
}
