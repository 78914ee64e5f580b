//! `plan`: which games to run next.

pub mod table;

use std::path::Path;

use clap::Command;
use serde::Deserialize;

use super::define::{BY, INPUTS, OUTPUT, READING, SharedOptions, Verb};
use super::request::{Reply, Request};
use crate::message::questions::UseOfGames;
use crate::message::topics::options::{OptionError, OptionNote};
use crate::message::{Flag, Result};
use crate::options::key_of;
use crate::options::output::OutputOptions;
use crate::options::syntax::{Choice, TablePath};
use crate::plan::{Candidates, Goal, Plan, Schedule, read_candidates, read_costs};
use crate::read::Input;
use crate::render::{Format, Table};

/// Choose which games to run next
#[derive(clap::Args, Deserialize)]
#[command(after_help = "Example:
  arenafit example arena -o arena.csv
  arenafit plan arena.csv --blue protocol --budget 500 --goal best -o jobs.csv")]
pub struct PlanOptions {
    /// The most to spend, which a plan needs; without --costs, a game costs 1
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    budget: Option<f64>,
    /// A table of term,level,cost; a game costs the sum over its levels
    #[arg(long, value_name = "FILE")]
    costs: Vec<TablePath>,
    /// A table of the matchups that may be run, or all to add the players that never met [default: those played]
    #[arg(long, value_name = "FILE|all")]
    candidates: Vec<TablePath>,
    /// What to make precise: all ratings, the best player, or each protocol's worst matchup [default: ratings]
    #[arg(long)]
    goal: Option<Choice<Goal>>,
    /// Give it twice, to make one difference the goal
    #[arg(long, value_name = "LEVEL")]
    between: Vec<String>,
    /// Seeds the order of matchups that are equally needed
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u64,
}

/// How to fit the games once the planned ones are among them: the same input, read the same way.
fn fit_command(request: &Request) -> String {
    let reading = READING(BY(Command::new("reading")));
    let is_for_reading = |arg: &_| reading.get_arguments().any(|own| key_of(own) == key_of(arg));
    let mut typed = request.as_typed(is_for_reading, |path| path.display().to_string());
    typed.verb = "fit".to_owned();
    typed.flags.push(Flag::Switch("balance"));
    request.caller.call(&typed)
}

impl Verb for PlanOptions {
    const SHARED: &[SharedOptions] = &[BY, INPUTS, OUTPUT, READING];
    const HAS_PICTURE: bool = false;

    fn run(self, request: &Request) -> Result<Reply> {
        let mut plan = Plan {
            goal: self.goal.map(|goal| goal.0),
            between: self.between,
            seed: self.seed,
            ..Plan::new(self.budget.ok_or(OptionError::NoBudget)?)
        };
        plan.check()?;
        let mut notes = Vec::new();
        if let Some(costs) = request.tables("costs", self.costs) {
            plan.costs = read_costs(costs, &mut notes)?;
        }
        let columns = request.columns()?;
        let mut games = request.input()?.games_and_questions(&columns)?;
        plan.candidates = match request.tables("candidates", self.candidates) {
            None => Candidates::Played,
            Some(Input::Paths(paths)) if paths == [Path::new("all")] => Candidates::All,
            Some(input) => Candidates::Listed(read_candidates(input, &games, &mut notes)?),
        };
        games.ask_with(&mut notes, &columns, UseOfGames::Intervals)?;
        let command = fit_command(request);
        let mut table = table::table(&games.plan(&plan)?, &command);
        // Only the table for people has a place for the command.
        if request.options::<OutputOptions>()?.format() != Format::Table {
            notes.push(OptionNote::FitPlannedGames { command }.into());
        }
        table.add_notes(notes);
        Ok(table.into())
    }

    fn adjust(command: Command) -> Command {
        let help = "Model each category of this column on its own; they share the budget";
        command.mut_args(|arg| if key_of(&arg) == "by" { arg.help(help) } else { arg })
    }
}

impl Schedule {
    /// The jobs, with where the money goes and what it should buy.
    pub fn table(&self) -> Table {
        table::table(self, "Model::arena().balance(true).fit(&games)")
    }
}
