//! `power`: how many tasks and games a question needs.

pub mod table;

use serde::Deserialize;

use super::analysis::FitInUse;
use super::define::FitVerb;
use crate::message::topics::options::OptionError;
use crate::message::{Flag, Note, Result};
use crate::options::syntax::{EloOrPoints, joined};
use crate::plan::{Needs, Power};
use crate::render::Table;

/// Forecast from a pilot how many tasks and games a question needs
#[derive(clap::Args, Deserialize)]
#[command(after_help = "Example:
  arenafit example arena -o arena.csv
  arenafit power arena.csv --term protocol --half-width 2%")]
pub struct PowerOptions {
    /// The half-width to reach, in Elo or with % in points of safety
    #[arg(long, value_name = "SIZE")]
    half_width: Option<EloOrPoints>,
    /// The true difference to find: in Elo for contrasts, or with % in points of safety for compare
    #[arg(long, value_name = "SIZE", conflicts_with = "half_width")]
    gap: Option<EloOrPoints>,
    /// The chance of finding that gap [default: 0.8]
    #[arg(long, value_name = "SHARE")]
    power: Option<f64>,
    /// The terms to ask about [default: the players]
    #[arg(long, value_name = "TERMS")]
    term: Vec<String>,
    /// Ask about each level's difference from this one
    #[arg(long, value_name = "LEVEL")]
    against: Option<String>,
    /// Give it twice, to ask about one difference
    #[arg(long, value_name = "LEVEL")]
    between: Vec<String>,
}

impl PowerOptions {
    fn question(&self) -> Result<Power> {
        let size = match (self.half_width, self.gap) {
            (Some(size), None) => Power::half_width(size.0),
            (None, Some(size)) => Power::gap(size.0, self.power.unwrap_or(0.8)),
            _ => return Err(OptionError::NoSize.into()),
        };
        let (against, between) = (self.against.clone(), self.between.clone());
        Ok(Power { term: joined(&self.term), against, between, ..size })
    }
}

impl FitVerb for PowerOptions {
    const TAKES_BY: bool = true;
    const HAS_PICTURE: bool = false;

    fn check(&self) -> Result<()> {
        self.question()?.check()
    }

    fn answer(&self, used: &FitInUse) -> Result<Table> {
        let needs = used
            .intervals_on_demand()?
            .metric(used.metric()?)
            .power(&self.question()?, used.difference_scale())?;
        let mut table = table::table(&needs, used.is_of_a_category());
        if self.power.is_some() && self.gap.is_none() {
            table.add_notes([Note::unused_option(Flag::Named("power"))]);
        }
        Ok(table)
    }
}

impl Needs {
    /// The rows, with what would help.
    pub fn table(&self) -> Table {
        table::table(self, false)
    }
}
