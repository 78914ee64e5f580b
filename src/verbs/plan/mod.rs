//! `plan`: which games to run next.

use std::path::Path;

use clap::Command;
use serde::Deserialize;
use serde_json::json;

use super::define::{BY, INPUTS, OUTPUT, READING, SharedOptions, Verb};
use super::request::{Reply, Request};
use crate::message::questions::UseOfGames;
use crate::message::topics::options::{OptionError, OptionNote};
use crate::message::words::{Named, amount, count, grouped, quoted};
use crate::message::{Flag, Result};
use crate::options::key_of;
use crate::options::output::OutputOptions;
use crate::options::syntax::{Choice, TablePath};
use crate::plan::{
    Candidates, Forecast, Goal, Plan, Schedule, Spending, read_candidates, read_costs,
};
use crate::read::Input;
use crate::render::{Block, Cell, Column, Format, Paragraph, Shown, Table, row};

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
        let mut table = table(&games.plan(&plan)?, &command);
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
        table(self, "Model::arena().balance(true).fit(&games)")
    }
}

/// So many levels or matchups are listed for people.
const MOST_LISTED: usize = 12;

fn spending(schedule: &Schedule) -> Vec<Block> {
    let mut blocks = Vec::new();
    for (term, items) in schedule.spending.iter().filter(|(_, items)| !items.is_empty()) {
        let mut block = Block::new(format!("by {term}"), &["", "games", "cost", "share"]);
        let (listed, rest) =
            items.split_at(if items.len() > MOST_LISTED + 1 { MOST_LISTED } else { items.len() });
        let line = |name: &str, items: &[Spending]| {
            let games: f64 = items.iter().map(|item| item.games).sum();
            let cost: f64 = items.iter().map(|item| item.cost).sum();
            let share = Shown::percent(cost / schedule.cost);
            vec![Shown::text(name), Shown::count(games), Shown::count(cost), share]
        };
        block.rows = listed.chunks(1).map(|one| line(&one[0].name, one)).collect();
        if !rest.is_empty() {
            block.rows.push(line(&count(rest.len(), "other"), rest));
        }
        blocks.push(block);
    }
    blocks
}

fn forecasts(schedule: &Schedule) -> Block {
    let mut block = Block::new("forecast standard errors, in Elo", &["", "before", "after"]);
    let error = |error: Option<f64>| {
        error.map_or(Shown::Figure("unknown".to_owned()), |error| Shown::number(error, 1))
    };
    for Forecast { name, before, after } in &schedule.forecasts {
        block.rows.push(vec![Shown::text(name), error(*before), error(*after)]);
    }
    block
}

fn aim(plan: &Plan) -> String {
    match (&plan.between[..], plan.goal.unwrap_or_default()) {
        ([level, versus], _) => {
            format!("the difference between {} and {}", quoted(level), quoted(versus))
        }
        (_, Goal::Ratings) => "every player's rating".to_owned(),
        (_, Goal::Best) => "the best player".to_owned(),
        (_, Goal::Worst) => "each protocol's weakest matchup".to_owned(),
    }
}

/// `command` is how the games are fitted once the new ones are among them.
fn table(schedule: &Schedule, command: &str) -> Table {
    let plan = &schedule.plan;
    let mut columns: Vec<Column> = schedule.columns.iter().map(|name| Column::text(name)).collect();
    columns.extend([Column::text("task"), Column::integer("games")]);
    columns.extend(["cost", "games_so_far", "predicted"].map(Column::number));
    let title = format!(
        "A plan of {} for {}, which spends {} of {}",
        amount(schedule.games, "game"),
        aim(plan),
        grouped(schedule.cost),
        grouped(plan.budget)
    );
    let mut table = Table::new(title, &columns);
    for job in &schedule.jobs {
        let figures = row![job.task, job.games as usize, job.cost, job.games_so_far, job.predicted];
        table.rows.push(job.levels.iter().map(Cell::value).chain(figures).collect());
    }
    table.blocks = spending(schedule);
    if schedule.forecasts.is_empty() {
        let reason = "With clusters there is no forecast here, since it would be too hopeful.";
        table
            .legend
            .push(Paragraph::advising(|to| format!("{reason} {} gives one.", to.verb("power"))));
    } else {
        table.blocks.push(forecasts(schedule));
    }
    table.legend.push("The jobs are the rows of the CSV. Spend the whole budget in about four batches, and plan again after each.".into());
    table.legend.push("Planned games are uneven, so a plain fit would mislead. Add them to the input, and then run:".into());
    table.command = Some(command.to_owned());
    let forecasts = schedule.forecasts.iter().map(|forecast| json!({"of": forecast.name, "se_before": forecast.before, "se_after": forecast.after}));
    let goal =
        if plan.between.is_empty() { plan.goal.unwrap_or_default().name() } else { "between" };
    table.fact("goal", json!(goal));
    table.fact("budget", json!(plan.budget));
    table.fact("cost", json!(schedule.cost));
    table.fact("seed", json!(plan.seed));
    table.fact("forecasts", forecasts.collect());
    table.fact("fit_with", json!(command));
    table.count_rows(&schedule.rows);
    table.add_notes(schedule.notes().iter().cloned());
    table
}
