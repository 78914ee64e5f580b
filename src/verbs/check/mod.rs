//! `check`: whether the model fits, and what each term adds.

pub mod table;

use serde::Deserialize;

use super::analysis::FitInUse;
use super::define::FitVerb;
use crate::infer::check::Checks;
use crate::message::Error;
use crate::model::Fit;
use crate::render::Table;
use crate::scale::Scale;

/// Check whether the model fits, and what each term adds
#[derive(clap::Args, Deserialize)]
#[command(after_help = "Example:
  arenafit example arena -o arena.csv
  arenafit check arena.csv")]
pub struct CheckOptions {}

impl FitVerb for CheckOptions {
    const TAKES_BY: bool = false;
    const HAS_PICTURE: bool = true;

    fn answer(&self, used: &FitInUse) -> Result<Table, Error> {
        let checks = Checks::new(used.fit(), used.seed(), used.difference_scale())?;
        Ok(table::table(&Checks { fit: checks.fit.shown_as(used.metric()?), ..checks }))
    }
}

impl Fit {
    /// Whether the model fits and what each term adds. `seed` draws the cross-validation's folds.
    pub fn check(&self, seed: u64, scale: Scale) -> Result<Table, Error> {
        Ok(table::table(&Checks::new(self, seed, scale)?))
    }
}
