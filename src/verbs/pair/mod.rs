//! `pair`: the match that a tournament should play next.

use clap::{Args, Command};
use serde::Deserialize;

use super::define::{OUTPUT, SharedOptions, Verb};
#[cfg(feature = "python")]
use super::replay::Standings;
use super::replay::run::{LogOptions, replayed_with};
use super::request::{Reply, Request};
use crate::message::{Note, Result};
use crate::online::constants::Effect;
use crate::online::system::System;
use crate::options::constants;
use crate::options::reading::{JournalOptions, RowOptions};
use crate::options::syntax::TablePath;
#[cfg(feature = "python")]
use crate::render::Table;
use crate::replay::next_match::{Pairing, read_embeddings};

/// Propose a tournament's next match, and how to judge it
#[derive(Args, Deserialize)]
#[command(after_help = "Example:
  arenafit example matches -o matches.csv
  arenafit pair matches.csv --seed 1")]
pub struct PairOptions {
    /// Pair this entrant with its nearest opponent
    #[arg(long, value_name = "ID")]
    focus: Option<String>,
    /// A vector for each entrant, by which unlike ideas are preferred
    #[arg(long, value_name = "FILE")]
    embeddings: Vec<TablePath>,
    /// Seeds the draw, together with the number of matches so far [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl PairOptions {
    fn pairing(self, request: &Request, notes: &mut Vec<Note>) -> Result<Pairing> {
        let tables = request.tables("embeddings", self.embeddings);
        let embeddings = tables.map(|tables| read_embeddings(tables, notes)).transpose()?;
        Ok(Pairing { focus: self.focus, embeddings, seed: self.seed })
    }

    /// The match after standings that were replayed earlier.
    #[cfg(feature = "python")]
    pub fn next_match(self, standings: &Standings, request: &Request) -> Result<Table> {
        let mut notes = Vec::new();
        let pairing = self.pairing(request, &mut notes)?;
        standings.paired(pairing, notes)
    }
}

impl Verb for PairOptions {
    const SHARED: &[SharedOptions] = &[
        LogOptions::augment_args,
        OUTPUT,
        RowOptions::augment_args,
        JournalOptions::augment_args,
        |command| command.args(constants::options(System::Tournament, Effect::Shows)),
    ];
    const HAS_PICTURE: bool = false;

    fn run(self, request: &Request) -> Result<Reply> {
        let mut notes = Vec::new();
        let pairing = self.pairing(request, &mut notes)?;
        let standings = replayed_with(System::Tournament, request, notes)?;
        let mut table = standings.replayed.next_match(pairing)?.table();
        table.add_notes(standings.replayed.unused_constants());
        Ok(table.into())
    }

    fn adjust(command: Command) -> Command {
        let help = "The matches so far, and any table of entrants with id and state";
        command.mut_arg("inputs", |inputs| inputs.help(help))
    }
}
