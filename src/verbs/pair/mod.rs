//! `pair`: the match that a tournament should play next.

use std::path::Path;

use clap::{Args, Command};
use serde::Deserialize;

use super::define::{OUTPUT, SharedOptions, Verb};

use super::replay::run::{LogOptions, replayed};
use super::request::{Reply, Request};
use crate::message::words::Named;
use crate::message::{Note, Result};
use crate::online::constants::Effect;
use crate::online::system::System;
use crate::options::constants;
use crate::options::reading::{JournalOptions, RowOptions};
use crate::options::syntax::TablePath;
use crate::read::{Columns, Input};
use crate::render::{Table, columns};
use crate::replay::Standings;
use crate::replay::next_match::{NextMatch, Pairing, read_embeddings};

columns! {
    const COLUMNS;
    fn values(next: &NextMatch) {
        text "hyp_a" = next.a.id,
        text "hyp_b" = next.b.id,
        text "mode" = next.mode.name(),
        text "bucket" = next.bucket.name(),
        number "rating_a" = next.a.rating,
        number "rating_b" = next.b.rating,
    }
}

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
        let standings = replayed(System::Tournament, request, notes)?;
        let mut table = standings.paired(pairing, Vec::new())?;
        table.add_notes(standings.ledger.unused());
        Ok(table.into())
    }

    fn adjust(command: Command) -> Command {
        let help = "The matches so far, and any table of entrants with id and state";
        command.mut_arg("inputs", |inputs| inputs.help(help))
    }
}

impl Standings {
    /// Proposes the tournament's next match and how to judge it. `embeddings` names a file of
    /// vectors, by which unlike ideas are preferred.
    pub fn next_match(
        &self,
        focus: Option<&str>,
        embeddings: Option<&Path>,
        seed: u64,
    ) -> Result<Table> {
        let mut notes = Vec::new();
        let read = |path| read_embeddings(Input::file(path), &mut notes);
        let pairing = Pairing {
            focus: focus.map(str::to_owned),
            embeddings: embeddings.map(read).transpose()?,
            // A caller cannot leave the seed out, so it is no mistake beside a focus.
            seed: focus.is_none().then_some(seed),
        };
        self.paired(pairing, notes)
    }

    /// The next match, with the notes of its embeddings. The codes that the replay accepted hold
    /// for their questions too.
    fn paired(&self, pairing: Pairing, mut notes: Vec<Note>) -> Result<Table> {
        Columns::default().accept(&self.accepted).ask(&mut notes)?;
        let next = self.choose_match(pairing)?;
        let mut table = self.table("The next match", COLUMNS);
        table.rows.push(values(&next));
        table.add_notes([next.notes, notes].concat());
        Ok(table)
    }
}
