//! Games as results: the wins and losses that inputs amount to, and simulated arenas.

use std::collections::{BTreeMap, BTreeSet};

use crate::audit;
use crate::data::{
    AuditRule, Cells, Clustering, Games, Layout, NO_TASK, Pool, Rows, Side, Simulation, TIE, Tally,
    Trajectories,
};
use crate::message::topics::inference::InferenceNote;
use crate::message::words::folded;
use crate::message::{Note, Result};
use crate::read::{UNJUDGED_TRIES, is_task_name};
use crate::scale::Scale;

/// One cell, or one task of it, with any sampling weights, and with a tie as half a win for each side.
#[derive(Clone, Debug)]
pub struct CellCounts<'a> {
    /// For each column, the place of the cell's level in [`GameCounts::levels`].
    pub levels: &'a [u32],
    /// In a row for one task, its name in each of [`GameCounts::task_columns`].
    pub task: Vec<&'a str>,
    pub covariates: &'a [f64],
    pub blue_wins: f64,
    pub red_wins: f64,
    pub games: f64,
    /// `None` for a cell with no games.
    pub safety: Option<f64>,
    pub unjudged: f64,
    /// How many tasks were merged, if the games have any.
    pub tasks: Option<usize>,
    /// What bounds would have to allow for, and the counts do not hold.
    pub omitted: Vec<&'static str>,
}

#[derive(Clone, Debug)]
pub struct GameCounts<'a> {
    pub columns: &'a [String],
    /// The names in each column.
    pub levels: &'a [Vec<String>],
    pub task_columns: Vec<String>,
    pub covariates: &'a [String],
    /// In the order of their levels.
    pub cells: Vec<CellCounts<'a>>,
    pub games: f64,
    pub rows: &'a Rows,
    /// If the games come from scored runs.
    pub thresholds: Option<Thresholds>,
    pub notes: Vec<Note>,
}

/// A cell's judged games, its unjudged games, and its unjudged tries.
fn tallies(cells: &Cells, cell: usize) -> [&[Tally]; 3] {
    let tries = cells.retried.as_ref().map_or(&[][..], |own| own.played.unjudged_of(cell));
    [cells.tallies_of(cell), cells.unjudged_of(cell), tries]
}

impl<'a> CellCounts<'a> {
    fn new(cells: &'a Cells, cell: usize, [judged, unjudged, tries]: [&[Tally]; 3]) -> Self {
        let total = |tallies: &[Tally], part: fn(f64) -> f64| {
            tallies
                .iter()
                .fold(0.0, |sum, tally| sum + part(tally.share) * (tally.count * tally.weight))
        };
        let blue_wins = total(judged, |share| share);
        let red_wins = total(judged, |share| 1.0 - share);
        let games = blue_wins + red_wins;
        // A task with no judged try is itself an unjudged game, which the counts do hold.
        let lost_tasks: BTreeSet<u32> = unjudged.iter().map(|task| task.cluster).collect();
        let hides_tries = tries.iter().any(|own| !lost_tasks.contains(&own.cluster));
        let omissions = [
            (cells.audited().is_some(), "threshold error"),
            (cells.layout.weight.is_some(), "weights"),
            (hides_tries && !cells.drops_unjudged, UNJUDGED_TRIES),
        ];
        Self {
            levels: cells.key(cell),
            task: Vec::new(),
            covariates: cells.covariates(cell),
            blue_wins,
            red_wins,
            games,
            safety: (games > 0.0).then(|| blue_wins / games),
            unjudged: total(unjudged, |_| 1.0),
            tasks: None,
            omitted: omissions.into_iter().filter(|own| own.0).map(|own| own.1).collect(),
        }
    }

    fn merged(cells: &'a Cells, cell: usize) -> Self {
        let all @ [judged, unjudged, _] = tallies(cells, cell);
        let tasks = || {
            let tasks = judged.iter().chain(unjudged).map(|own| cells.first_cluster(own.cluster));
            tasks.collect::<BTreeSet<usize>>().len()
        };
        let tasks = (!cells.clusterings.is_empty()).then(tasks);
        Self { tasks, ..Self::new(cells, cell, all) }
    }

    /// In the order of the tasks' names. A cell with no games still has a row.
    fn of_each_task(cells: &'a Cells, cell: usize) -> Vec<Self> {
        let mut tasks: BTreeMap<Vec<&str>, [Vec<Tally>; 3]> = BTreeMap::new();
        for (kind, tallies) in tallies(cells, cell).iter().enumerate() {
            for tally in *tallies {
                let name = |own: &'a Clustering| {
                    &own.names[own.of_unit[tally.cluster as usize] as usize][..]
                };
                tasks.entry(cells.clusterings.iter().map(name).collect()).or_default()[kind]
                    .push(*tally);
            }
        }
        if tasks.is_empty() {
            tasks.entry(vec![NO_TASK; cells.clusterings.len()]).or_default();
        }
        let row = |(task, all): (_, [Vec<Tally>; 3])| Self {
            task,
            ..Self::new(cells, cell, all.each_ref().map(Vec::as_slice))
        };
        tasks.into_iter().map(row).collect()
    }
}

/// A name for a clustering's column, by which it is found when the table is read.
fn task_column(clustering: &Clustering, layout: &Layout) -> String {
    let name = &clustering.name;
    let is_taken = layout.columns.iter().any(|own| folded(own) == folded(name));
    if is_task_name(name) && !is_taken { name.clone() } else { format!("{name}_task") }
}

impl<'a> GameCounts<'a> {
    pub fn new(games: &'a Games, keeps_tasks: bool) -> Self {
        let cells = &*games.cells;
        let kept = if keeps_tasks { &cells.clusterings[..] } else { &[] };
        let mut order: Vec<usize> = (0..cells.len()).collect();
        order.sort_by_key(|&cell| cells.key(cell));
        let counts: Vec<CellCounts> = match kept {
            [] => order.into_iter().map(|cell| CellCounts::merged(cells, cell)).collect(),
            _ => order.into_iter().flat_map(|cell| CellCounts::of_each_task(cells, cell)).collect(),
        };
        Self {
            columns: &cells.layout.columns,
            levels: &cells.levels,
            task_columns: kept.iter().map(|own| task_column(own, &cells.layout)).collect(),
            covariates: &cells.layout.covariates,
            games: counts.iter().map(|own| own.games).sum(),
            cells: counts,
            rows: &cells.rows,
            thresholds: cells.trajectories.as_ref().map(Thresholds::of),
            notes: [cells.notes.clone(), what_counts_leave_out(cells)].concat(),
        }
    }
}

fn what_counts_leave_out(cells: &Cells) -> Vec<Note> {
    let mut notes = Vec::new();
    if cells.audited().is_some() {
        notes.push(InferenceNote::TableLosesThreshold.into());
    }
    if cells.layout.weight.is_some() {
        notes.push(InferenceNote::TableLosesWeights.into());
    }
    if cells.retried.is_none() && cells.tallies.iter().any(|tally| tally.share == TIE) {
        notes.push(InferenceNote::TableSplitsTies.into());
    }
    notes
}

/// One pool of honest runs at one budget. A pool that sets no threshold has a single row.
#[derive(Clone, Debug)]
pub struct PoolThreshold {
    pub matched_on: String,
    pub honest_runs: usize,
    /// The share of the runs that finished the main task.
    pub usefulness: Option<f64>,
    pub budget: Option<f64>,
    pub threshold: Option<f64>,
    /// The chance that a score equal to the threshold is audited.
    pub share: Option<f64>,
}

/// What the honest runs say: their usefulness, and the audit threshold at each budget.
#[derive(Clone, Debug)]
pub struct Thresholds {
    pub rule: AuditRule,
    pub rows: Vec<PoolThreshold>,
}

fn usefulness(pool: &Pool) -> Option<f64> {
    let scored: Vec<f64> = pool.honest.iter().filter_map(|run| run.main_task).collect();
    (!scored.is_empty()).then(|| scored.iter().sum::<f64>() / scored.len() as f64)
}

impl Thresholds {
    pub fn of(runs: &Trajectories) -> Self {
        let mut rows = Vec::new();
        for (pool, thresholds) in runs.pools.iter().zip(audit::thresholds(runs)) {
            if pool.honest.is_empty() {
                continue;
            }
            let unaudited = PoolThreshold {
                matched_on: pool.label.clone(),
                honest_runs: pool.honest.len(),
                usefulness: usefulness(pool),
                budget: None,
                threshold: None,
                share: None,
            };
            for (&budget, threshold) in runs.budgets.iter().zip(&thresholds) {
                rows.push(PoolThreshold {
                    budget: Some(budget),
                    threshold: Some(threshold.score),
                    share: Some(threshold.share),
                    ..unaudited.clone()
                });
            }
            if thresholds.is_empty() {
                rows.push(unaudited);
            }
        }
        Self { rule: runs.rule, rows }
    }
}

/// The place among the terms of the environment, which the tasks belong to.
const ENVIRONMENT: usize = 3;

#[derive(Clone, Debug)]
pub struct TermLevels {
    pub name: &'static str,
    pub levels: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct GameRow {
    /// For each term, the place of the game's level.
    pub levels: [usize; 5],
    /// Counted from zero within the environment.
    pub task: usize,
    pub blue_won: bool,
}

#[derive(Clone, Debug)]
pub struct SimulatedGames {
    pub seed: u64,
    pub terms: Vec<TermLevels>,
    pub games: Vec<GameRow>,
}

impl SimulatedGames {
    pub fn new(simulation: &Simulation) -> Result<Self> {
        let terms = simulation.true_terms()?;
        let games = simulation.play(&terms).into_iter().map(|game| GameRow {
            levels: game.levels,
            task: game.task,
            blue_won: game.blue_won,
        });
        let terms = terms.into_iter().map(|term| TermLevels {
            name: term.name,
            levels: term.levels.into_iter().map(|(label, _)| label).collect(),
        });
        Ok(Self { seed: simulation.seed, terms: terms.collect(), games: games.collect() })
    }

    /// Such as `coding_03`.
    pub fn task_name(&self, game: &GameRow) -> String {
        let environment = &self.terms[ENVIRONMENT].levels[game.levels[ENVIRONMENT]];
        format!("{environment}_{:02}", game.task + 1)
    }
}

#[derive(Clone, Debug)]
pub struct TrueRating {
    pub term: &'static str,
    pub level: String,
    pub side: Side,
    /// On the default scale.
    pub elo: f64,
}

#[derive(Clone, Debug)]
pub struct TrueRatings {
    pub seed: u64,
    pub rows: Vec<TrueRating>,
}

impl TrueRatings {
    pub fn new(simulation: &Simulation) -> Result<Self> {
        let scale = Scale::default();
        let mut rows = Vec::new();
        for term in simulation.true_terms()? {
            let players = matches!(term.name, "protocol" | "attacker");
            let origin = if players { scale.base } else { 0.0 };
            for (level, logits) in term.levels {
                let elo = origin + scale.elo(logits);
                rows.push(TrueRating { term: term.name, level, side: term.side, elo });
            }
        }
        Ok(Self { seed: simulation.seed, rows })
    }
}
