//! `intervals`: the kinds of interval side by side.

pub mod table;
pub mod verdict;

use serde::Deserialize;

use super::analysis::FitInUse;
use super::define::FitVerb;
use crate::infer::Refits;
use crate::infer::comparison::IntervalComparison;
use crate::infer::elo::shown_sections;
use crate::message::Error;
use crate::model::Fit;
use crate::options::syntax::joined;
use crate::render::Table;
use crate::scale::Scale;

/// Set the kinds of interval side by side, and say which to quote
#[derive(clap::Args, Deserialize)]
#[command(after_help = "Example:
  arenafit example arena -o arena.csv
  arenafit intervals arena.csv --replicates 2000")]
pub struct IntervalsOptions {
    /// Show only these terms
    #[arg(long, value_name = "TERMS")]
    term: Vec<String>,
}

impl FitVerb for IntervalsOptions {
    const TAKES_BY: bool = false;
    const HAS_PICTURE: bool = true;

    fn answer(&self, used: &FitInUse) -> Result<Table, Error> {
        let term = joined(&self.term);
        let term = term.as_deref();
        // A wrong name is refused before the refits.
        shown_sections(&used.fit().inner, term)?;
        let refits = used.refits()?;
        let comparison = IntervalComparison::new(
            &refits,
            term,
            used.confidence(),
            used.anytime(),
            used.rating_scale(),
        )?;
        Ok(table::table(&comparison))
    }
}

impl Fit {
    /// Wald, robust and bootstrap intervals side by side.
    pub fn compare_intervals(
        &self,
        refits: &Refits,
        confidence: f64,
        scale: Scale,
    ) -> Result<Table, Error> {
        refits.check_fit(self)?;
        Ok(table::table(&IntervalComparison::new(refits, None, confidence, false, scale)?))
    }
}
