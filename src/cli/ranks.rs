//! `arenafit ranks`

use super::job::{By, Job};
use crate::api::verbs::RanksQuestion;
use crate::error::Result;

/// Show the ranks that each level could hold, and its chance of being first
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Example:\n  arenafit ranks data/arena.csv --term protocol")]
pub struct Args {
    /// The term to rank [default: the players]
    #[arg(long)]
    term: Option<String>,
    #[command(flatten)]
    by: By,
    #[command(flatten)]
    job: Job,
}

impl Args {
    pub fn run(self) -> Result<()> {
        self.job.run(RanksQuestion { term: self.term }, self.by.column)
    }
}
