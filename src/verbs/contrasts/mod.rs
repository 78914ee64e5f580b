//! `contrasts`: differences between the levels of a term.

pub mod table;

use serde::Deserialize;

use super::analysis::FitInUse;
use super::define::FitVerb;
use crate::infer::Intervals;
use crate::infer::contrasts::{Contrasts, FEWER_PAIRS, check_sizes};
use crate::message::Error;
use crate::model::Fit;
use crate::options::syntax::joined;
use crate::render::Table;
use crate::scale::Scale;

/// Test whether one level is really better than another
#[derive(clap::Args, Deserialize)]
#[command(after_help = "Example:
  arenafit example arena -o arena.csv
  arenafit contrasts arena.csv --against trusted_monitoring")]
pub struct ContrastsOptions {
    /// The terms to compare within [default: the players]
    #[arg(long, value_name = "TERMS")]
    term: Vec<String>,
    /// Compare each level with this one, and not every pair
    #[arg(long, value_name = "LEVEL")]
    against: Option<String>,
}

impl FitVerb for ContrastsOptions {
    const TAKES_BY: bool = true;
    const HAS_PICTURE: bool = true;
    const TAKES_REVIEWS: bool = true;

    fn answer(&self, used: &FitInUse) -> Result<Table, Error> {
        let term = joined(&self.term);
        if self.against.is_none() {
            check_sizes(&used.fit().inner, term.as_deref(), FEWER_PAIRS)?;
        }
        let intervals = used.intervals_on_demand()?;
        used.fit().contrasts(
            &intervals,
            term.as_deref(),
            self.against.as_deref(),
            used.difference_scale(),
        )
    }
}

impl Fit {
    /// Differences within one term, or without `term` among the players: every pair, or each
    /// level `against` one. P-values are adjusted by Holm's method within each term.
    pub fn contrasts(
        &self,
        intervals: &Intervals,
        term: Option<&str>,
        against: Option<&str>,
        scale: Scale,
    ) -> Result<Table, Error> {
        intervals.check_fit(self)?;
        Ok(table::table(Contrasts::new(intervals, term, against, scale)?))
    }
}
