//! What a matchup's short tasks leave known: they have fewer than the k tries, and no breach.
//!
//! By Lyapunov's inequality, whatever the tasks' chances are,
//!
//! ```text
//! safety(k) ≥ safety(j)^(k/j)      for j ≤ k
//! ```
//!
//! so the lower bound is the best that a few such j give.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::protocol::{EndGames, Margin, MatchupBounds, SafetyGames};
use super::{Safety, SafetyBound};
use crate::data::{Cells, Games, Portion, Tally};
use crate::message::topics::tries::{SafetyWithin, TriesNote};
use crate::message::{Note, Result};
use crate::observed::shifted::End;
use crate::stats::{Forecast, TaskTries, Tries};

/// The games with each of these numbers of tries, the fewest first.
pub fn retried(cells: &Cells, counts: &[u64]) -> Result<Vec<Cells>> {
    let batch = cells.retried.as_ref().and_then(|retried| retried.tries.batch);
    let counts = BTreeSet::from_iter(counts).into_iter();
    counts.map(|&count| cells.retried(Tries { count: count as f64, batch })).collect()
}

impl Games {
    /// The order of protocols can turn over with more tries, so this gives their safety at the most
    /// that every task had. Games whose weights differ within a task have none.
    pub(super) fn note_on_repeats(&self, confidence: f64) -> Option<Note> {
        let tries = self.cells.repeats()?;
        let options = Safety::default().confidence(confidence).tries([tries]);
        let (bounds, _) = self.safety_and_best(&options, false).ok()?;
        let within = |row: SafetyBound| {
            let SafetyBound { protocol, group: category, safety, lower, .. } = row;
            Some(SafetyWithin { protocol, category, safety: safety?, lower: lower? })
        };
        let protocols = bounds.rows.into_iter().filter_map(within).collect();
        Some(TriesNote::TasksRepeated { tries, protocols }.into())
    }
}

#[derive(Clone, Copy)]
pub struct ShortTasks {
    pub count: usize,
    /// The matchup's lower bound.
    pub lower: f64,
}

fn tasks<'a>(all: &'a Cells, cells: &'a [usize]) -> impl Iterator<Item = (&'a Tally, TaskTries)> {
    let tasks = cells.iter().flat_map(|&cell| all.tallies_of(cell).iter().zip(all.tasks_of(cell)));
    tasks.filter(|(tally, _)| tally.weight > 0.0).map(|(tally, &task)| (tally, task))
}

impl MatchupBounds {
    /// Empties the safety if any task is short, and takes the best lower bound.
    pub(super) fn allow_for_short_tasks(&mut self, all: &Cells, tries: Tries, confidence: f64) {
        let tasks = || tasks(all, &self.cells);
        let count = tasks().filter(|(_, task)| task.survival(tries).is_none()).count();
        if count == 0 {
            return;
        }
        let short = tasks().filter(|(_, task)| task.worst(tries).is_none());
        let mut lengths: Vec<f64> = short.map(|(_, task)| task.played()).collect();
        lengths.sort_by(f64::total_cmp);
        let last = lengths.len().saturating_sub(1);
        let mut bases: Vec<f64> = [0, last / 4, last / 2, last]
            .iter()
            .filter_map(|&place| lengths.get(place).copied())
            .collect();
        bases.dedup();
        let mut games = EndGames::new(all, None, &self.cells, End::Worst);
        for base in bases {
            let fewer = Tries { count: base, ..tries };
            let portion = |(tally, task): (&Tally, TaskTries)| {
                Portion::from(&Tally { share: task.worst(fewer).unwrap_or(0.0), ..*tally })
            };
            games.judged = tasks().map(portion).collect();
            let Some(sample) = games.sample(all) else { continue };
            let margin = Margin::new(&sample, &games, End::Worst).raised_to(tries.count / base);
            if margin.limit(confidence) > self.blue.limit(confidence) {
                self.blue = margin;
            }
        }
        self.safety = None;
        self.short = Some(ShortTasks { count, lower: self.lower(confidence) });
    }
}

/// The forecast of each matchup that has one, by its first cell. One serves for any number of tries.
pub struct Forecasts(BTreeMap<usize, Forecast>);

impl Forecasts {
    /// `arena` has the most tries that are asked about.
    pub fn new(arena: &SafetyGames, confidence: f64) -> Self {
        let protocols = arena.fields.iter().flat_map(|field| &field.protocols);
        let matchups = protocols.flat_map(|protocol| &protocol.matchups);
        let short: Vec<&MatchupBounds> =
            matchups.filter(|matchup| matchup.short.is_some()).collect();
        let forecast = |matchup: &MatchupBounds| {
            let tasks =
                tasks(arena.cells, &matchup.cells).map(|(tally, task)| (task, tally.weight));
            Some((matchup.cells[0], Forecast::new(tasks.collect(), confidence)?))
        };
        Self(short.into_par_iter().filter_map(forecast).collect())
    }

    /// For a matchup that has short tasks, within its bounds.
    pub fn of(
        &self,
        matchup: &MatchupBounds,
        tries: Option<u64>,
        confidence: f64,
    ) -> Option<[f64; 2]> {
        let lower = matchup.short?.lower;
        let forecast = self.0.get(&matchup.cells[0])?.at(tries? as f64)?;
        let upper = matchup.upper(confidence);
        Some(forecast.map(|safety| safety.max(lower).min(upper)))
    }
}
