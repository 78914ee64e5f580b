//! `table`: the wins and losses that an input amounts to.

#[expect(clippy::module_inception, reason = "every verb lays out its result in a table.rs")]
pub mod table;

use serde::Deserialize;

use super::define::{INPUTS, OUTPUT, READING, SharedOptions, Verb};
use super::request::{Reply, Request};
use crate::data::Games;
use crate::infer::tabulate::GameCounts;
use crate::message::questions::UseOfGames;
use crate::message::{Flag, Note, Result};
use crate::render::Table;

/// Write the wins and losses that the input amounts to
#[derive(clap::Args, Deserialize)]
#[command(after_help = "Example:
  arenafit example arena -o arena.csv
  arenafit table arena.csv --context none -o counts.csv")]
pub struct TableOptions {
    /// Write a row for each task of a matchup, so that a fit of the table keeps its clusters
    #[arg(long)]
    keep_tasks: bool,
}

impl Verb for TableOptions {
    const SHARED: &[SharedOptions] = &[INPUTS, OUTPUT, READING];
    const HAS_PICTURE: bool = false;

    fn run(self, request: &Request) -> Result<Reply> {
        let games = request.games(UseOfGames::Counts)?;
        let mut table = if self.keep_tasks { games.table_of_tasks() } else { games.table() };
        if !games.cells.layout.is_pairwise() {
            table.show_as(request.metric()?);
        }
        if self.keep_tasks && games.cells.clusterings.is_empty() {
            table.add_notes([Note::unused_option(Flag::Switch("keep-tasks"))]);
        }
        Ok(table.into())
    }
}

impl Games {
    /// The wins and losses in each cell. The table is valid input itself.
    pub fn table(&self) -> Table {
        table::counts(&GameCounts::new(self, false))
    }

    /// As [`table`](Self::table), with a row for each task of a cell if the games have tasks.
    /// Only this gives the same intervals when it is read back.
    pub fn table_of_tasks(&self) -> Table {
        table::counts(&GameCounts::new(self, true))
    }
}
