//! Games as tables: the wins and losses that inputs amount to, and simulated arenas.

use serde_json::json;

use super::table::{Cell, row};
use super::{Block, Shown, Table, Value};
use crate::audit;
use crate::data::{Cells, Games, Simulation, TIE, Trajectories};
use crate::error::{Error, Note};
use crate::scale::Scale;
use crate::solve::Counts;
use crate::words::{Named, amount, count, percent};

fn losses(cells: &Cells) -> Vec<Note> {
    let lost = [
        (cells.layout.cluster.is_some(), "table_loses_clusters", "the clusters"),
        (
            cells.audited().is_some(),
            "table_loses_threshold",
            "the uncertainty of the audit threshold",
        ),
        (
            cells.layout.weight.is_some(),
            "table_loses_weights",
            "the noise of the sampling weights, by which its wins are multiplied",
        ),
    ];
    let warning = |(_, code, what): (bool, &str, &str)| {
        Note::warning(code, format!("a fit from this table would lose {what}"))
            .remedy("for honest intervals, fit the original input")
    };
    let ties =
        cells.tallies.iter().any(|tally| tally.share == TIE).then(|| {
            Note::new("table_splits_ties", "each tie is written as half a win for each side")
        });
    lost.into_iter().filter(|loss| loss.0).map(warning).chain(ties).collect()
}

fn add_thresholds(table: &mut Table, runs: &Trajectories) {
    let mut block = Block::new(
        "honest runs",
        &["", "runs", "usefulness", "budget", "threshold", "share audited at it"],
    );
    let mut facts = Vec::new();
    for (pool, thresholds) in
        runs.pools.iter().zip(audit::thresholds(runs)).filter(|(pool, _)| !pool.honest.is_empty())
    {
        let scored: Vec<f64> = pool.honest.iter().filter_map(|run| run.main_task).collect();
        let usefulness =
            (!scored.is_empty()).then(|| scored.iter().sum::<f64>() / scored.len() as f64);
        for budget in 0..thresholds.len().max(1) {
            let (threshold, budget) = (
                thresholds.get(budget),
                runs.budgets.get(budget).filter(|_| !thresholds.is_empty()),
            );
            let (score, share) =
                threshold.map(|threshold| (threshold.score, threshold.share)).unzip();
            facts.push(json!({"matched_on": pool.label, "honest_runs": pool.honest.len(), "usefulness": usefulness, "budget": budget, "threshold": score, "share": share}));
            block.rows.push(vec![
                Shown::text(&pool.label),
                Shown::count(pool.honest.len() as f64),
                Shown::percent(usefulness),
                Shown::Figure(budget.map(|&budget| percent(budget)).unwrap_or_default()),
                Shown::number(score, 4),
                Shown::percent(share.filter(|_| runs.rule == crate::data::AuditRule::ControlTower)),
            ]);
        }
    }
    table.fact("audit_rule", json!(runs.rule.name()));
    table.fact("thresholds", facts.into());
    if !block.rows.is_empty() {
        table.blocks = vec![table.as_block(), block.trimmed()];
        table
            .legend
            .push("Usefulness is the share of honest runs that finished the main task.".to_owned());
    }
}

impl Table {
    /// The rows as they are, rounded for reading.
    pub(crate) fn as_block(&self) -> Block {
        let decimals = |column: usize| {
            let numbers = || self.rows.iter().filter_map(|row| row[column].as_f64());
            match numbers().map(f64::abs).fold(0.0, f64::max) {
                _ if numbers().all(|number| number.fract() == 0.0) => 0,
                100.0.. => 1,
                10.0.. => 2,
                _ => 4,
            }
        };
        let decimals: Vec<usize> = (0..self.columns.len()).map(decimals).collect();
        let shown = |(value, &decimals): (&Value, &usize)| match value.as_f64() {
            Some(number) if number != 0.0 && number.abs() < 5e-5 && decimals == 4 => {
                Shown::Figure(format!("{number:.1e}"))
            }
            Some(number) => Shown::number(number, decimals),
            None => Shown::text(value.as_str().unwrap_or_default()),
        };
        let rows =
            self.rows.iter().map(|row| row.iter().zip(&decimals).map(shown).collect()).collect();
        Block { heading: String::new(), columns: self.columns.clone(), rows }
    }
}

fn as_values(names: &[String]) -> Vec<Value> {
    names.iter().map(Cell::value).collect()
}

impl Games {
    /// The wins and losses in each cell. The table is valid input itself.
    pub fn table(&self) -> Table {
        let (cells, layout) = (&*self.cells, &self.cells.layout);
        let mut counts = Counts::zeros(cells.len(), false);
        cells.tallies.iter().for_each(|tally| {
            counts.add(tally.cell as usize, tally.share, tally.count * tally.weight)
        });
        let columns = layout.columns.iter().chain(&layout.covariates).map(|name| &name[..]);
        let title = format!("{} in {}", amount(counts.total(), "game"), count(cells.len(), "cell"));
        let mut table =
            Table::new(title, columns.chain(["blue_wins", "red_wins", "games", "safety"]));
        let mut order: Vec<usize> = (0..cells.len()).collect();
        order.sort_by_key(|&cell| cells.key(cell));
        let names: Vec<Vec<Value>> = cells.levels.iter().map(|names| as_values(names)).collect();
        for cell in order {
            let levels = cells
                .key(cell)
                .iter()
                .zip(&names)
                .map(|(&level, names)| names[level as usize].clone());
            let (blue, games) = (counts.wins[cell], counts.games(cell));
            let numbers = cells.covariates(cell).iter().map(Cell::value);
            table.rows.push(
                levels
                    .chain(numbers)
                    .chain(row![blue, counts.losses[cell], games, blue / games])
                    .collect(),
            );
        }
        table.count_rows(&cells.rows);
        table.add_notes(cells.notes.iter().cloned().chain(losses(cells)));
        if let Some(runs) = &cells.trajectories {
            add_thresholds(&mut table, runs);
        }
        table
    }
}

impl Simulation {
    fn labelled<S: AsRef<str>>(
        &self,
        subject: &str,
        columns: impl IntoIterator<Item = S>,
    ) -> Table {
        let mut table =
            Table::new(format!("Simulated {subject}, from seed {}", self.seed), columns);
        table.fact("simulated", json!(true));
        table.fact("seed", json!(self.seed));
        table
    }

    /// One row for each game.
    pub fn trajectories(&self) -> Result<Table, Error> {
        let terms = self.true_terms()?;
        let mut table =
            self.labelled("games", terms.iter().map(|term| term.name).chain(["task", "outcome"]));
        let names: Vec<Vec<Value>> = terms
            .iter()
            .map(|term| term.levels.iter().map(|level| level.0.value()).collect())
            .collect();
        let outcomes = row!["red", "blue"];
        for game in self.play(&terms) {
            let task = format!("{}_{:02}", terms[3].levels[game.levels[3]].0, game.task + 1);
            let levels = names.iter().zip(game.levels).map(|(names, level)| names[level].clone());
            table.rows.push(
                levels
                    .chain([task.value(), outcomes[usize::from(game.blue_won)].clone()])
                    .collect(),
            );
        }
        Ok(table)
    }

    /// The ratings that the games are drawn from, on the default scale.
    pub fn truth(&self) -> Result<Table, Error> {
        let (mut table, scale) =
            (self.labelled("true ratings", ["term", "level", "side", "elo"]), Scale::default());
        for term in self.true_terms()? {
            let origin =
                if matches!(term.name, "protocol" | "attacker") { scale.base } else { 0.0 };
            table.rows.extend(term.levels.iter().map(|(label, logits)| {
                row![term.name, label, term.side.name(), origin + scale.elo(*logits)]
            }));
        }
        Ok(table)
    }
}
