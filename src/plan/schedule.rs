//! The result of `plan`: the games that were bought, as jobs and as sums.

use std::collections::{BTreeMap, BTreeSet};

use sha2::{Digest, Sha256};

use super::candidates::PlanMatchups;
use super::options::Plan;
use crate::data::{Cells, Rows, Side};
use crate::limits;
use crate::message::topics::planning::PlanError;
use crate::message::words::folded;
use crate::message::{Note, Result};
use crate::read::is_game_rules;

/// Games to run: a row of `arenafit plan`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Job {
    /// A name for each of [`Schedule::columns`].
    pub levels: Vec<String>,
    /// The task to run them on, where the games have clusters.
    pub task: Option<String>,
    /// How many to run.
    pub games: u64,
    /// What they cost together.
    pub cost: f64,
    /// The matchup's games before the plan, on all tasks.
    pub games_so_far: f64,
    /// The matchup's expected safety. It is shrunk towards the middle, and is only for planning.
    pub predicted: f64,
}

/// A standard error in Elo, with the games so far and with the planned ones too.
#[derive(Clone, Debug)]
pub struct Forecast {
    pub name: String,
    pub before: Option<f64>,
    pub after: Option<f64>,
}

/// What goes to one level, or to one matchup.
#[derive(Clone, Debug, Default)]
pub struct Spending {
    pub name: String,
    pub games: f64,
    pub cost: f64,
}

/// The games of [`Games::plan`](crate::Games::plan). Fit them with
/// [`Model::balance`](crate::Model::balance).
#[derive(Clone, Debug)]
pub struct Schedule {
    /// The columns of the terms, and any category's.
    pub columns: Vec<String>,
    /// In order of their levels.
    pub jobs: Vec<Job>,
    /// What all the jobs cost.
    pub cost: f64,
    pub(crate) games: f64,
    /// What was asked for.
    pub(crate) plan: Plan,
    /// For each column or pool and last for the matchups, the dearest first.
    pub(crate) spending: Vec<(String, Vec<Spending>)>,
    /// For the quantities that matter most. There are none with clusters.
    pub(crate) forecasts: Vec<Forecast>,
    pub(crate) rows: Rows,
    pub(crate) notes: Vec<Note>,
}

impl Schedule {
    /// Everything that the reader of the jobs should know.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }
}

/// The games that each matchup gets, and what one of them costs.
pub struct Purchase<'a> {
    pub matchups: &'a PlanMatchups,
    pub added: Vec<f64>,
    pub costs: Vec<f64>,
}

impl Purchase<'_> {
    fn bought(&self) -> impl Iterator<Item = usize> {
        (0..self.added.len()).filter(|&place| self.added[place] > 0.0)
    }

    pub fn jobs(&self, tasks: Option<&Tasks>, safeties: &[f64]) -> Result<Vec<Job>> {
        let levels = |place: usize| self.matchups.names(&self.matchups.all[place].key);
        let rows = |place: usize| {
            tasks.map_or(1, |tasks| tasks.of(&levels(place)).len().min(self.added[place] as usize))
        };
        if self.bought().map(rows).sum::<usize>() > limits::CANDIDATES {
            return Err(PlanError::TooManyJobs { limit: limits::CANDIDATES }.into());
        }
        let mut jobs = Vec::new();
        for place in self.bought() {
            let levels = levels(place);
            let games_so_far = self.matchups.all[place].games;
            let added = self.added[place] as u64;
            let job = |task: Option<&str>, games: u64| Job {
                levels: levels.iter().map(|&name| name.to_owned()).collect(),
                task: task.map(str::to_owned),
                games,
                cost: games as f64 * self.costs[place],
                games_so_far,
                predicted: safeties[place],
            };
            let Some(tasks) = tasks.filter(|tasks| !tasks.of(&levels).is_empty()) else {
                jobs.push(job(None, added));
                continue;
            };
            let shares = tasks.divide(&levels, games_so_far.round() as u64, added);
            jobs.extend(shares.into_iter().map(|(task, games)| job(Some(task), games)));
        }
        Ok(jobs)
    }

    /// By the levels of some columns that share their names.
    fn spending_on(&self, columns: &[usize]) -> Vec<Spending> {
        let mut totals: BTreeMap<u32, Spending> = BTreeMap::new();
        for place in self.bought() {
            for &column in columns {
                let level = self.matchups.all[place].key[column];
                let total = totals.entry(level).or_default();
                total.name.clone_from(&self.matchups.levels[column][level as usize]);
                total.games += self.added[place];
                total.cost += self.added[place] * self.costs[place] / columns.len() as f64;
            }
        }
        totals.into_values().collect()
    }

    pub fn spending(&self) -> Vec<(String, Vec<Spending>)> {
        let layout = &self.matchups.layout;
        let pools = layout.pools();
        let mut spending = Vec::new();
        let varies = |&column: &usize| self.matchups.levels[column].len() > 1;
        for first in (0..pools.len()).filter(|&column| pools[column] == column).filter(varies) {
            let columns = Vec::from_iter((0..pools.len()).filter(|&own| pools[own] == first));
            let term = layout.terms.iter().find(|term| term.columns == [first]);
            let name = term.map_or(&layout.columns[first], |term| &term.name);
            spending.push((name.clone(), self.spending_on(&columns)));
        }
        let of_matchup = |place: usize| Spending {
            name: self.matchups.names(&self.matchups.all[place].key).join(" / "),
            games: self.added[place],
            cost: self.added[place] * self.costs[place],
        };
        spending.push(("matchup".to_owned(), self.bought().map(of_matchup).collect()));
        for (_, items) in &mut spending {
            items.sort_by(|a, b| b.cost.total_cmp(&a.cost));
        }
        spending
    }
}

/// Which task each planned game takes.
///
/// A matchup's j-th game takes task (offset + j) mod G of those seen in its environment. The offset
/// depends only on the levels that are not blue's, so protocols share their tasks and compare in pairs.
pub struct Tasks<'a> {
    /// The columns within which a task's name has its meaning.
    environment: Vec<usize>,
    not_blue: Vec<usize>,
    /// In order of name.
    seen: BTreeMap<Vec<&'a str>, Vec<&'a str>>,
}

/// The term called `environment`, or else the first context that is no set of rules, with the
/// category and any column that the clusters are named by.
fn environment(cells: &Cells, clustering: &str) -> Vec<usize> {
    let layout = &cells.layout;
    let name = |column: usize| folded(&layout.columns[column]);
    let context = layout.columns_of(Side::Context);
    let named = context.iter().find(|&&column| name(column) == "environment");
    let first = named.or(context.iter().find(|&&column| !is_game_rules(&layout.columns[column])));
    let in_name = |&column: &usize| clustering.split(':').any(|part| folded(part) == name(column));
    (0..layout.columns.len()).filter(in_name).chain(first.copied()).chain(layout.by).collect()
}

impl<'a> Tasks<'a> {
    /// `None` without clusters.
    pub fn new(cells: &'a Cells) -> Option<Self> {
        let clustering = cells.clusterings.first()?;
        let environment = environment(cells, &clustering.name);
        let mut seen: BTreeMap<Vec<&str>, BTreeSet<u32>> = BTreeMap::new();
        for tallies in cells.tallies.chunk_by(|a, b| a.cell == b.cell) {
            let cell = tallies[0].cell as usize;
            let place = environment.iter().map(|&column| cells.name(cell, column)).collect();
            let tasks = tallies.iter().map(|tally| clustering.of_unit[tally.cluster as usize]);
            seen.entry(place).or_default().extend(tasks);
        }
        let names = |tasks: BTreeSet<u32>| {
            let mut names: Vec<&str> =
                tasks.into_iter().map(|task| &clustering.names[task as usize][..]).collect();
            names.sort_unstable();
            names
        };
        let blue = cells.layout.columns_of(Side::Blue);
        let not_blue = (0..cells.layout.columns.len()).filter(|own| !blue.contains(own)).collect();
        let seen = seen.into_iter().map(|(place, tasks)| (place, names(tasks))).collect();
        Some(Self { environment, not_blue, seen })
    }

    /// There are none in an environment that has had no games.
    pub fn of(&self, levels: &[&'a str]) -> &[&'a str] {
        let place: Vec<&str> = self.environment.iter().map(|&column| levels[column]).collect();
        self.seen.get(&place).map_or(&[], |tasks| tasks)
    }

    /// Each task's games, when a matchup that has `played` so many gets `added` more.
    pub fn divide(&self, levels: &[&'a str], played: u64, added: u64) -> Vec<(&'a str, u64)> {
        let tasks = self.of(levels);
        let count = tasks.len() as u64;
        // A digest is the same in every release, so a later batch goes on where this one ends.
        let shared: Vec<&str> = self.not_blue.iter().map(|&column| levels[column]).collect();
        let digest = Sha256::digest(shared.join("\0"));
        let offset = u64::from(u32::from_le_bytes([digest[0], digest[1], digest[2], digest[3]]));
        let task = |j: u64| tasks[((offset + played + j) % count) as usize];
        let games = |j: u64| added / count + u64::from(j < added % count);
        (0..added.min(count)).map(|j| (task(j), games(j))).collect()
    }
}
