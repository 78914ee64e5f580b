//! The games with each number of tries that is asked about, and forecasts where tasks had too few.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::protocol::{MatchupBounds, SafetyGames};
use crate::data::Cells;
use crate::message::Result;
use crate::stats::{Tries, TriesForecast};

/// The games with each of these numbers of tries, the fewest first.
pub fn retried(cells: &Cells, counts: &[u64]) -> Result<Vec<Cells>> {
    let batch = cells.retried.as_ref().and_then(|retried| retried.tries.batch);
    let counts = BTreeSet::from_iter(counts).into_iter();
    counts.map(|&count| cells.retried(Tries { count: count as f64, batch })).collect()
}

/// The forecast of each matchup that has one, by its first cell. One serves for any number of tries.
pub struct Forecasts(BTreeMap<usize, TriesForecast>);

impl Forecasts {
    /// `arena` has the most tries that are asked about.
    pub fn new(arena: &SafetyGames, confidence: f64) -> Self {
        let protocols = arena.sets.iter().flat_map(|set| &set.protocols);
        let matchups = protocols.flat_map(|protocol| &protocol.matchups);
        let short: Vec<&MatchupBounds> =
            matchups.filter(|matchup| matchup.short.is_some()).collect();
        let forecast = |matchup: &MatchupBounds| {
            let tasks =
                arena.cells.tasks_in(&matchup.cells).map(|(tally, task)| (task, tally.weight));
            Some((matchup.cells[0], TriesForecast::new(tasks.collect(), confidence)?))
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
