//! From tallies to the counts that the likelihood sees. Balancing weighs them so that the ratings
//! estimate an even round robin, however the games were allocated.

use hashbrown::HashMap;

use super::options::Ties;
use crate::data::{Cells, TIE, Tally};
use crate::message::Result;
use crate::message::topics::fitting::FitError;
use crate::solve::Counts;

pub fn is_counted(tally: &Tally, ties: Ties) -> bool {
    ties != Ties::Drop || tally.share != TIE
}

fn counted(cells: &Cells, ties: Ties) -> impl Iterator<Item = &Tally> {
    cells.tallies.iter().filter(move |tally| is_counted(tally, ties))
}

/// Each cell's outcomes, where a tally stands for so many `games`.
pub fn counts(cells: &Cells, ties: Ties, games: impl Fn(&Tally) -> f64) -> Counts {
    let mut counts = Counts::zeros(cells.len(), ties == Ties::Davidson);
    for tally in counted(cells, ties) {
        counts.add(tally.cell as usize, tally.share, games(tally));
    }
    counts
}

/// The mean sampling weight of the games that count, which those of weight 0 do not.
pub fn mean_weight(cells: &Cells, ties: Ties) -> Result<f64> {
    let mut weight = 0.0;
    let mut games = 0.0;
    for tally in counted(cells, ties).filter(|tally| tally.weight > 0.0) {
        weight += tally.count * tally.weight;
        games += tally.count;
    }
    if weight > 0.0 { Ok(weight / games) } else { Err(FitError::NoGamesLeft.into()) }
}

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
pub fn balancing_weights(cells: &Cells, counts: &Counts) -> Vec<f64> {
    let (games, matchups) = matchup_games(cells, counts);
    let mean = counts.total() / matchups as f64;
    games.into_iter().map(|games| if games > 0.0 { mean / games } else { 1.0 }).collect()
}

/// The mean games of a played matchup over their harmonic mean. It is 1 where all are equal.
pub fn unevenness(cells: &Cells, counts: &Counts) -> f64 {
    let weights = balancing_weights(cells, counts);
    counts.played().map(|cell| counts.games(cell) * weights[cell].powi(2)).sum::<f64>()
        / counts.total()
}
