//! `replay`: an online Elo system after its log.

mod cohort;
mod compare;
mod pools;
pub mod run;
mod tables;

use clap::Args;
use serde::Deserialize;

use super::define::{OUTPUT, SharedOptions, Verb};
use super::request::{Reply, Request};
use crate::ledger::Ledger;
use crate::message::Result;
use crate::online::constants::Effect;
use crate::online::system::System;
use crate::options::check_take_text;
use crate::options::constants;
use crate::options::output::{OutputOptions, write_beside};
use crate::options::reading::{JournalOptions, RowOptions, SessionOptions};
use crate::options::syntax::OutputPath;
use crate::render::Table;
use crate::replay::Standings;
use crate::replay::cohort::LeagueView;
use run::{ArenaStart, CohortStart, LogOptions};

const ROWS: SharedOptions = RowOptions::augment_args;

impl Standings {
    /// The ratings as the system itself would show them.
    pub fn leaderboard(&self) -> Table {
        match self.system {
            System::Arena => self.arena_board(),
            System::Tournament => self.tournament_board(),
            System::Cohort => cohort::board(&LeagueView::new(self), None),
        }
    }

    /// Each rating after each game that moved it. As a picture, it is the ratings over time.
    pub fn history(&self) -> Table {
        match self.system {
            System::Arena | System::Tournament => self.history_of_pools(),
            System::Cohort => cohort::history(&LeagueView::new(self)),
        }
    }
}

#[derive(Args, Deserialize)]
pub struct ViewOptions {
    /// Also write the ratings over time
    #[arg(long, value_name = "FILE")]
    history: Option<OutputPath>,
    /// Show each rating's range over reshuffled orders, and the order-free fit
    #[arg(long)]
    compare: bool,
    /// The number of reshuffles, which turns on --compare [default: 1000]
    #[arg(long, value_name = "N")]
    shuffles: Option<usize>,
    /// Seeds the reshuffles [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl ViewOptions {
    pub fn reshuffled(&self, standings: &Standings) -> Result<Table> {
        standings.compare(self.shuffles.unwrap_or(1000), self.seed.unwrap_or(0))
    }

    /// The table that was `chosen`, or else the one that these options and the format ask for.
    fn table(
        self,
        standings: &Standings,
        chosen: Option<Table>,
        request: &Request,
    ) -> Result<Table> {
        let mut ledger = Ledger::default();
        ledger.give_if(self.seed.is_some(), "--seed");
        let mut table = match chosen {
            Some(table) => table,
            None if self.compare || self.shuffles.is_some() => {
                ledger.mark("--seed");
                self.reshuffled(standings)?
            }
            None if request.options::<OutputOptions>()?.format().is_picture() => {
                standings.history()
            }
            None => standings.leaderboard(),
        };
        table.add_notes(ledger.unused());
        if let Some(OutputPath(path)) = &self.history {
            table.add_notes(write_beside(path, &standings.history())?);
        }
        table.add_notes(standings.ledger.unused());
        Ok(table)
    }
}

/// Attackers and defenders in two pools, with a fixed K
#[derive(Args, Deserialize)]
#[command(after_help = "Example:
  arenafit example rounds -o rounds.csv
  arenafit replay arena rounds.csv --compare")]
pub struct ArenaOptions {
    /// Also write the arena's own JSON
    #[arg(long, value_name = "FILE")]
    export: Option<OutputPath>,
    /// Also write every rating at each snapshot
    #[arg(long, value_name = "FILE")]
    snapshots: Option<OutputPath>,
    #[command(flatten)]
    view: ViewOptions,
}

impl Verb for ArenaOptions {
    const SHARED: &[SharedOptions] = &[
        ArenaStart::augment_args,
        LogOptions::augment_args,
        OUTPUT,
        ROWS,
        SessionOptions::augment_args,
        |command| command.args(constants::options(System::Arena, Effect::Pairs)),
    ];
    const HAS_PICTURE: bool = true;

    fn run(self, request: &Request) -> Result<Reply> {
        check_take_text(self.export.iter().chain(&self.snapshots).map(|path| path.0.as_path()))?;
        let standings = run::replayed(System::Arena, request, Vec::new())?;
        if let Some(OutputPath(path)) = &self.export {
            standings.export(path)?;
        }
        let mut notes = Vec::new();
        if let Some(OutputPath(path)) = &self.snapshots {
            notes = write_beside(path, &standings.snapshots()?)?;
        }
        let mut table = self.view.table(&standings, None, request)?;
        table.add_notes(notes);
        Ok(table.into())
    }
}

/// One pool of hypotheses, with K by experience
#[derive(Args, Deserialize)]
#[command(after_help = "Example:
  arenafit example matches -o matches.csv
  arenafit replay tournament matches.csv --state tournament.json")]
pub struct TournamentOptions {
    #[command(flatten)]
    view: ViewOptions,
}

impl Verb for TournamentOptions {
    const SHARED: &[SharedOptions] =
        &[LogOptions::augment_args, OUTPUT, ROWS, JournalOptions::augment_args, |command| {
            command.args(constants::options(System::Tournament, Effect::Pairs))
        }];
    const HAS_PICTURE: bool = true;

    fn run(self, request: &Request) -> Result<Reply> {
        let standings = run::replayed(System::Tournament, request, Vec::new())?;
        Ok(self.view.table(&standings, None, request)?.into())
    }
}

/// Agents scored against the median of their cohort
#[derive(Args, Deserialize)]
#[command(after_help = "Example:
  arenafit example attempts -o attempts.csv
  arenafit replay cohort attempts.csv --category debugging")]
pub struct CohortOptions {
    /// Show one category's leaderboard
    #[arg(long, value_name = "NAME", conflicts_with_all = ["agent", "compare", "shuffles"])]
    category: Option<String>,
    /// Show one agent's profile
    #[arg(long, value_name = "NAME", conflicts_with_all = ["compare", "shuffles"])]
    agent: Option<String>,
    #[command(flatten)]
    view: ViewOptions,
}

impl Verb for CohortOptions {
    const SHARED: &[SharedOptions] =
        &[CohortStart::augment_args, LogOptions::augment_args, OUTPUT, ROWS, |command| {
            command.args(constants::options(System::Cohort, Effect::Pairs))
        }];
    const HAS_PICTURE: bool = true;

    fn run(self, request: &Request) -> Result<Reply> {
        let standings = run::replayed(System::Cohort, request, Vec::new())?;
        let chosen = match (&self.category, &self.agent) {
            (Some(category), _) => Some(standings.category(category)?),
            (_, Some(agent)) => Some(standings.profile(agent)?),
            _ => None,
        };
        Ok(self.view.table(&standings, chosen, request)?.into())
    }
}
