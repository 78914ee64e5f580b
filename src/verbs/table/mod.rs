//! `table`: the wins and losses that an input amounts to.

use serde::Deserialize;
use serde_json::json;

use super::define::{INPUTS, OUTPUT, READING, SharedOptions, Verb};
use super::request::{Reply, Request};
use crate::data::{AuditRule, Games};
use crate::infer::tabulate::{GameCounts, Thresholds};
use crate::message::questions::UseOfGames;
use crate::message::words::{Named, amount, count, percent};
use crate::message::{Flag, Note, Result};
use crate::render::{Block, Cell, Column, Shown, Table, Value, row};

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
        counts(&GameCounts::new(self, false))
    }

    /// As [`table`](Self::table), with a row for each task of a cell if the games have tasks.
    /// Only this gives the same intervals when it is read back.
    pub fn table_of_tasks(&self) -> Table {
        counts(&GameCounts::new(self, true))
    }
}

fn counts(counts: &GameCounts) -> Table {
    let mut columns: Vec<Column> = counts.columns.iter().map(|name| Column::text(name)).collect();
    columns.extend(counts.task_columns.iter().map(|name| Column::text(name)));
    columns.extend(counts.covariates.iter().map(|name| Column::number(name)));
    columns.extend(["blue_wins", "red_wins", "games"].map(Column::number));
    columns.extend([
        Column::safety("safety"),
        Column::number("unjudged"),
        Column::integer("tasks"),
    ]);
    let omits_any = counts.cells.iter().any(|cell| !cell.omitted.is_empty());
    columns.extend(omits_any.then(|| Column::text("omitted")));
    let noun = if counts.task_columns.is_empty() { "cell" } else { "row" };
    let title = format!("{} in {}", amount(counts.games, "game"), count(counts.cells.len(), noun));
    let mut table = Table::new(title, &columns);

    let names: Vec<Vec<Value>> =
        counts.levels.iter().map(|names| names.iter().map(Cell::value).collect()).collect();
    for cell in &counts.cells {
        let levels = names.iter().zip(cell.levels);
        let levels = levels.map(|(names, &level)| names[level as usize].clone());
        let levels = levels.chain(cell.task.iter().map(Cell::value));
        let covariates = cell.covariates.iter().map(Cell::value);
        let figures =
            row![cell.blue_wins, cell.red_wins, cell.games, cell.safety, cell.unjudged, cell.tasks];
        let omitted = omits_any.then(|| cell.omitted.join(" and ").value());
        table.rows.push(levels.chain(covariates).chain(figures).chain(omitted).collect());
    }
    table.count_rows(counts.rows);
    table.add_notes(counts.notes.iter().cloned());
    if let Some(thresholds) = &counts.thresholds {
        add_thresholds(&mut table, thresholds);
    }
    table
}

fn add_thresholds(table: &mut Table, thresholds: &Thresholds) {
    let mut block = Block::new(
        "honest runs",
        &["", "runs", "usefulness", "budget", "threshold", "share audited at it"],
    );
    let mut facts = Vec::new();
    for pool in &thresholds.rows {
        facts.push(json!({
            "matched_on": pool.matched_on,
            "honest_runs": pool.honest_runs,
            "usefulness": pool.usefulness,
            "budget": pool.budget,
            "threshold": pool.threshold,
            "share": pool.share,
        }));
        block.rows.push(vec![
            Shown::text(&pool.matched_on),
            Shown::count(pool.honest_runs as f64),
            Shown::percent(pool.usefulness),
            Shown::Figure(pool.budget.map(percent).unwrap_or_default()),
            Shown::number(pool.threshold, 4),
            Shown::percent(pool.share.filter(|_| thresholds.rule == AuditRule::ControlTower)),
        ]);
    }
    table.fact("audit_rule", json!(thresholds.rule.name()));
    table.fact("thresholds", facts.into());
    if !block.rows.is_empty() {
        table.appendix = Some(block.trimmed());
    }
    if thresholds.rows.iter().any(|pool| pool.usefulness.is_some()) {
        let legend = "Usefulness is the share of honest runs that finished the main task.";
        table.legend.push(legend.into());
    }
}
