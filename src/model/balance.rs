//! Weights that make ratings estimate an even round robin, however the games were allocated.

use hashbrown::HashMap;

use crate::data::Cells;
use crate::solve::Counts;

/// The games of each cell's matchup, and the number of played matchups. A matchup is one
/// combination of levels, whatever the covariates, and in a pool whichever side is listed first.
fn matchup_games(cells: &Cells, counts: &Counts) -> (Vec<f64>, usize) {
    let key = |cell: usize| cells.layout.matchup(cells.key(cell));
    let mut totals: HashMap<Vec<u32>, f64> = HashMap::new();
    for cell in counts.played() {
        *totals.entry(key(cell)).or_default() += counts.games(cell);
    }
    let games = (0..cells.len()).map(|cell| totals.get(&key(cell)).copied().unwrap_or(0.0));
    (games.collect(), totals.len())
}

/// For each cell, the mean games of a played matchup over those of its own.
pub fn weights(cells: &Cells, counts: &Counts) -> Vec<f64> {
    let (games, matchups) = matchup_games(cells, counts);
    let mean = counts.total() / matchups as f64;
    games.into_iter().map(|games| if games > 0.0 { mean / games } else { 1.0 }).collect()
}

/// The mean games of a played matchup over their harmonic mean. It is 1 where all are equal.
pub fn unevenness(cells: &Cells, counts: &Counts) -> f64 {
    let weights = weights(cells, counts);
    counts.played().map(|cell| counts.games(cell) * weights[cell].powi(2)).sum::<f64>()
        / counts.total()
}
