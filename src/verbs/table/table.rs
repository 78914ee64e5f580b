//! Games as tables: the wins and losses that inputs amount to, and simulated arenas.

use serde_json::json;

use crate::data::AuditRule;
use crate::infer::tabulate::{GameCounts, SimulatedGames, Thresholds, TrueRatings};
use crate::message::words::{Named, amount, count, percent};
use crate::render::{Block, Cell, Column, Shown, Table, Value, row};

/// Names as values that rows can share.
fn as_values(names: &[String]) -> Vec<Value> {
    names.iter().map(Cell::value).collect()
}

pub fn counts(counts: &GameCounts) -> Table {
    let mut columns: Vec<Column> = counts.columns.iter().map(|name| Column::text(name)).collect();
    columns.extend(counts.task_columns.iter().map(|name| Column::text(name)));
    columns.extend(counts.covariates.iter().map(|name| Column::number(name)));
    columns.extend(["blue_wins", "red_wins", "games"].map(Column::number));
    columns.extend([
        Column::safety("safety"),
        Column::number("unjudged"),
        Column::integer("tasks"),
    ]);
    columns.extend(counts.hides_unjudged_tries.then(|| Column::number("unjudged_tries")));
    let noun = if counts.task_columns.is_empty() { "cell" } else { "row" };
    let title = format!("{} in {}", amount(counts.games, "game"), count(counts.cells.len(), noun));
    let mut table = Table::new(title, &columns);

    let names: Vec<Vec<Value>> = counts.levels.iter().map(|names| as_values(names)).collect();
    for cell in &counts.cells {
        let levels = names.iter().zip(cell.levels);
        let levels = levels.map(|(names, &level)| names[level as usize].clone());
        let levels = levels.chain(cell.task.iter().map(Cell::value));
        let covariates = cell.covariates.iter().map(Cell::value);
        let figures =
            row![cell.blue_wins, cell.red_wins, cell.games, cell.safety, cell.unjudged, cell.tasks];
        let tries = counts.hides_unjudged_tries.then(|| cell.unjudged_tries.value());
        table.rows.push(levels.chain(covariates).chain(figures).chain(tries).collect());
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

fn simulated_table(subject: &str, seed: u64, columns: &[Column]) -> Table {
    let mut table = Table::new(format!("Simulated {subject}, from seed {seed}"), columns);
    table.fact("simulated", json!(true));
    table.fact("seed", json!(seed));
    table
}

pub fn simulated(simulated: &SimulatedGames) -> Table {
    let terms = simulated.terms.iter().map(|term| term.name);
    let columns: Vec<Column> = terms.chain(["task", "outcome"]).map(Column::text).collect();
    let mut table = simulated_table("games", simulated.seed, &columns);
    let names: Vec<Vec<Value>> =
        simulated.terms.iter().map(|term| as_values(&term.levels)).collect();
    let blue = "blue".value();
    let red = "red".value();
    for game in &simulated.games {
        let levels = names.iter().zip(game.levels).map(|(names, level)| names[level].clone());
        let task = simulated.task_name(game).value();
        let outcome = if game.blue_won { blue.clone() } else { red.clone() };
        table.rows.push(levels.chain([task, outcome]).collect());
    }
    table
}

pub fn truth(truth: &TrueRatings) -> Table {
    let columns =
        [Column::text("term"), Column::text("level"), Column::text("side"), Column::number("elo")];
    let mut table = simulated_table("true ratings", truth.seed, &columns);
    for rating in &truth.rows {
        table.rows.push(row![rating.term, rating.level, rating.side.name(), rating.elo]);
    }
    table
}
