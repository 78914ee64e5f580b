//! A floor for a level that rarely loses, or rarely wins.
//!
//! When its losses sit on rare tasks, most samples have none of those tasks, and no variance of
//! the ones at hand can show it. So with L the lower bound on the mean of its tasks' shares,
//!
//! ```text
//! half-width ≥ logit(its mean fitted share) − logit(L)
//! ```

use super::correction::{Cluster, PerGame};
use crate::model::{Fitted, Term};
use crate::stats::{LowerBound, Unit};

/// An outcome is rare in fewer clusters than this, if those are also fewer than half.
const RARE_CLUSTERS: usize = 10;

#[derive(Clone, Copy)]
pub struct Rarity {
    /// The logit of the mean fitted share of the usual outcome.
    fitted: f64,
    bound: LowerBound,
}

impl Rarity {
    pub fn half_width(&self, confidence: f64) -> f64 {
        (self.fitted - self.bound.logit((1.0 + confidence) / 2.0)).max(0.0)
    }

    /// The error rate at which the half-width is `distance`.
    pub fn p_value(&self, distance: f64) -> f64 {
        (2.0 * self.bound.error_rate(self.fitted - distance.abs())).min(1.0)
    }
}

/// A level's games in one cluster. A win is blue's, or in a pool the level's own.
#[derive(Clone, Copy, Default)]
struct WinsAndLosses {
    wins: f64,
    losses: f64,
}

/// A level's games in all clusters. Of each outcome, only the clusters that have it are listed,
/// and only while they are few.
#[derive(Clone, Default)]
struct LevelOutcomes {
    clusters: usize,
    fitted: WinsAndLosses,
    /// The share of wins in each cluster with a loss.
    with_losses: Vec<f64>,
    /// The share of losses in each cluster with a win.
    with_wins: Vec<f64>,
}

impl LevelOutcomes {
    fn add(&mut self, record: WinsAndLosses) {
        let games = record.wins + record.losses;
        self.clusters += 1;
        if record.losses > 0.0 && self.with_losses.len() < RARE_CLUSTERS {
            self.with_losses.push(record.wins / games);
        }
        if record.wins > 0.0 && self.with_wins.len() < RARE_CLUSTERS {
            self.with_wins.push(record.losses / games);
        }
    }

    fn may_be_rare(&self) -> bool {
        self.with_losses.len().min(self.with_wins.len()) < RARE_CLUSTERS
    }

    fn rarity(&self) -> Option<Rarity> {
        let logit = (self.fitted.wins / self.fitted.losses).ln();
        let is_rare =
            |shares: &[f64]| shares.len() < RARE_CLUSTERS && 2 * shares.len() < self.clusters;
        // Every cluster has one outcome or the other, so they cannot both be rare.
        let (shares, fitted) = if is_rare(&self.with_losses) {
            (&self.with_losses, logit)
        } else if is_rare(&self.with_wins) {
            (&self.with_wins, -logit)
        } else {
            return None;
        };
        let mut units: Vec<Unit> = shares.iter().map(|&share| Unit::new(share, 1.0)).collect();
        units.push(Unit { share: 1.0, weight: 1.0, copies: (self.clusters - shares.len()) as f64 });
        fitted.is_finite().then(|| Rarity { fitted, bound: LowerBound::new(&units) })
    }
}

/// The floor of each of a term's levels that has one.
pub fn of_levels(
    fit: &Fitted,
    term: &Term,
    cells: &[PerGame],
    clusters: &[Cluster],
) -> Vec<Option<Rarity>> {
    let mut outcomes = vec![LevelOutcomes::default(); term.labels.len()];
    // The second position, which only a pool has, sees each game from side B.
    let seen_from = |position: usize, wins: f64, losses: f64| match position {
        0 => WinsAndLosses { wins, losses },
        _ => WinsAndLosses { wins: losses, losses: wins },
    };
    for (position, levels) in term.cell_levels.iter().enumerate() {
        for cell in fit.counts.played() {
            let fitted = seen_from(position, cells[cell].safety, cells[cell].risk);
            let sum = &mut outcomes[levels[cell] as usize].fitted;
            sum.wins += fit.counts.games(cell) * fitted.wins;
            sum.losses += fit.counts.games(cell) * fitted.losses;
        }
    }
    let mut records: Vec<Option<WinsAndLosses>> = vec![None; term.labels.len()];
    let mut present = Vec::new();
    let mut in_doubt = term.rated_count();
    for cluster in clusters {
        for (position, levels) in term.cell_levels.iter().enumerate() {
            for row in &cluster.rows {
                let level = levels[row.cell as usize] as usize;
                let record = records[level].get_or_insert_with(|| {
                    present.push(level);
                    WinsAndLosses::default()
                });
                let own = seen_from(position, row.points, row.games - row.points);
                record.wins += own.wins;
                record.losses += own.losses;
            }
        }
        for level in present.drain(..) {
            let record = records[level].take().unwrap_or_default();
            if outcomes[level].may_be_rare() {
                outcomes[level].add(record);
                in_doubt -= usize::from(!outcomes[level].may_be_rare());
            }
        }
        if in_doubt == 0 {
            break;
        }
    }
    outcomes.iter().map(LevelOutcomes::rarity).collect()
}
