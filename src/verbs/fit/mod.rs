//! `fit`: every level's rating.

#[cfg(feature = "python")]
pub mod numbers;
pub mod table;

use std::path::Path;

use serde::Deserialize;

use super::analysis::FitInUse;
use super::define::FitVerb;
use crate::infer::Intervals;
use crate::infer::elo::shown_sections;
use crate::message::Error;
use crate::message::topics::options::{OptionError, OptionNote};
use crate::model::Fit;
use crate::options::check_take_text;
use crate::options::syntax::{OutputPath, joined};
use crate::render::Table;
use crate::scale::Scale;
use crate::store;

/// Rate every level, best first, with intervals
#[derive(clap::Args, Deserialize)]
#[command(after_help = "Example:
  arenafit example arena -o arena.csv
  arenafit fit arena.csv")]
pub struct FitOptions {
    /// Show only these terms
    #[arg(long, value_name = "TERMS")]
    term: Vec<String>,
    /// Also save the fit, for `arenafit predict`
    #[arg(long, value_name = "FILE", conflicts_with = "by")]
    save: Option<OutputPath>,
}

impl FitVerb for FitOptions {
    const TAKES_BY: bool = true;
    const HAS_PICTURE: bool = true;
    const TAKES_REVIEWS: bool = true;

    fn check(&self) -> Result<(), Error> {
        check_take_text(self.save.iter().map(|path| path.0.as_path()))
    }

    fn answer(&self, used: &FitInUse) -> Result<Table, Error> {
        let sections = shown_sections(&used.fit().inner, joined(&self.term).as_deref())?;
        let intervals =
            used.intervals_on_demand()?.with_ratings_of(&sections)?.metric(used.metric()?);
        if let Some(OutputPath(path)) = &self.save {
            // A file holds one fit.
            if used.is_of_a_category() {
                return Err(OptionError::NeedsOneFit.into());
            }
            used.fit().save(path, &intervals)?;
        }
        Ok(table::table(&intervals.ratings_of(&sections, used.rating_scale())))
    }
}

impl Fit {
    /// The ratings with their intervals, which must be this fit's own: any others are left
    /// out, with a warning. [`Intervals::ratings`] gives the same as numbers.
    pub fn ratings(&self, intervals: &Intervals, scale: Scale) -> Table {
        if intervals.check_fit(self).is_ok() {
            return table::table(&intervals.ratings(scale));
        }
        let mut blank = intervals.blank_for(self);
        blank.notes.push(OptionNote::ForeignIntervals.into());
        table::table(&blank.ratings(scale))
    }

    /// Writes the fit, and how its intervals were found, as versioned JSON that every later
    /// release can load. The file holds the merged games.
    pub fn save(&self, path: impl AsRef<Path>, intervals: &Intervals) -> Result<(), Error> {
        store::fit::save(path.as_ref(), self, intervals)
    }

    /// Reads a saved fit and its intervals, and checks that the file is whole.
    pub fn load(path: impl AsRef<Path>) -> Result<(Self, Intervals), Error> {
        store::fit::load(path.as_ref())?.with_intervals()
    }
}
