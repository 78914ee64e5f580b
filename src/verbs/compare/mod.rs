//! `compare`: differences of safety, like for like.

pub mod table;

use clap::{Args, Command};
use serde::Deserialize;

use super::define::{BY, INPUTS, OUTPUT, READING, SharedOptions, Verb};
use super::request::{Reply, Request};
use crate::message::Result;
use crate::message::questions::UseOfGames;
use crate::observed::{Compare, Differences};
use crate::options::reading::UsefulnessOptions;
use crate::options::syntax::{Confidence, Percent};
use crate::render::Table;

/// Compare the safety of two protocols, or of old runs and new, like for like
#[derive(Args, Deserialize)]
#[command(after_help = "Example:
  arenafit example arena -o arena.csv
  arenafit compare arena.csv --against trusted_monitoring")]
pub struct CompareOptions {
    /// The column whose levels are compared, such as file or week [default: blue's players]
    #[arg(long, value_name = "COL")]
    term: Option<String>,
    /// Compare each level with this one, and not every pair
    #[arg(long, value_name = "LEVEL")]
    against: Option<String>,
    /// Fail, with exit status 4, unless every level is shown to be less than this far below --against, as in 2%
    #[arg(long, value_name = "PERCENT", allow_hyphen_values = true)]
    margin: Option<Percent>,
    /// Let a level be within the margin although it lacks a protocol, attacker or condition that --against has
    #[arg(long)]
    allow_unplayed: bool,
    /// The confidence of each interval
    #[arg(long, value_name = "SHARE", default_value = "0.95")]
    confidence: Confidence,
}

impl Verb for CompareOptions {
    const SHARED: &[SharedOptions] =
        &[UsefulnessOptions::augment_args, BY, INPUTS, OUTPUT, READING];
    const HAS_PICTURE: bool = true;

    fn adjust(command: Command) -> Command {
        let help = "Also compare this column of usefulness, from 0 to 1";
        command.mut_arg("usefulness", |usefulness| usefulness.help(help))
    }

    fn run(self, request: &Request) -> Result<Reply> {
        let compare = Compare {
            term: self.term,
            against: self.against,
            margin: self.margin.map(|share| share.0),
            allow_unplayed: self.allow_unplayed,
            confidence: self.confidence.0,
            metric: request.metric()?,
        };
        compare.check()?;
        let mut columns = request.columns()?;
        if let Some(term) = &compare.term {
            columns = columns.compared(term);
        }
        Ok(request
            .input()?
            .games(&columns, UseOfGames::Comparison)?
            .compare(&compare)?
            .table()
            .into())
    }
}

impl Differences {
    /// The rows, with what they show and their picture.
    pub fn table(&self) -> Table {
        table::table(self)
    }
}
