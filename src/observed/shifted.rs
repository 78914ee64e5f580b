//! The games at their worst and at their best for blue: with the unjudged ones lost or won, and
//! at each end of the range of the audit thresholds.

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::audit;
use crate::audit::{Threshold, ThresholdRange};
use crate::data::{Attack, AttackBatch, Cells, Portion, Tally, Trajectories};
use crate::message::Note;
use crate::message::topics::bounds::{BoundNote, HonestShortage};

/// One of the two ends.
#[derive(Clone, Copy)]
pub enum End {
    /// Red won the unjudged games, and the thresholds are the highest, which catch fewest.
    Worst,
    Best,
}

impl End {
    pub fn opposite(self) -> Self {
        match self {
            Self::Worst => Self::Best,
            Self::Best => Self::Worst,
        }
    }

    /// Blue's share of what is not known.
    fn share(self) -> f64 {
        match self {
            Self::Worst => 0.0,
            Self::Best => 1.0,
        }
    }

    /// A cell's judged games. One that is several tries at a task has the share that its unjudged
    /// tries leave it at this end.
    pub fn judged(self, cells: &Cells, cell: usize) -> impl Iterator<Item = Portion> {
        let tasks = cells.tasks_of(cell);
        cells.tallies_of(cell).iter().enumerate().map(move |(place, tally)| {
            let share = match (&cells.retried, self) {
                (None, _) => tally.share,
                (Some(own), Self::Worst) => tasks[place].worst(own.tries).unwrap_or(0.0),
                (Some(own), Self::Best) => tasks[place].best(own.tries),
            };
            Portion::from(&Tally { share, ..*tally })
        })
    }

    /// Unjudged games, as they went at this end.
    pub fn settled(self, unjudged: &Tally) -> Portion {
        Portion::from(&Tally { share: self.share(), ..*unjudged })
    }

    /// Blue's weighted share of these games, of which there may be none.
    pub fn safety(self, portions: impl IntoIterator<Item = Portion>) -> f64 {
        let mut wins = 0.0;
        let mut games = 0.0;
        for portion in portions {
            wins += portion.weight * portion.wins;
            games += portion.weight * portion.games;
        }
        if games > 0.0 { wins / games } else { self.share() }
    }
}

/// The unjudged games of a cell that count against its bounds.
pub fn held_against(cells: &Cells, cell: usize) -> impl Iterator<Item = &Tally> {
    cells.unjudged_of(cell).iter().filter(|tally| tally.weight > 0.0 && !cells.drops_unjudged)
}

/// Whether a cell has any game that a bound rests on.
pub fn has_games(cells: &Cells, cell: usize) -> bool {
    cells.tallies_of(cell).iter().chain(held_against(cells, cell)).any(|tally| tally.weight > 0.0)
}

/// How many unjudged games these cells have, dropped or not. Each try counts.
pub fn count_unjudged(cells: &Cells, chosen: impl IntoIterator<Item = usize>) -> f64 {
    let tallies = chosen.into_iter().flat_map(|cell| cells.played().unjudged_of(cell));
    tallies.filter(|tally| tally.weight > 0.0).fold(0.0, |sum, tally| sum + tally.count)
}

/// All the thresholds move together.
pub struct Shifted<'a> {
    runs: &'a Trajectories,
    /// By pool and budget.
    ranges: Vec<Vec<ThresholdRange>>,
    estimates: Vec<Vec<Threshold>>,
    /// By cell.
    attacks: Vec<Vec<AttackBatch<'a>>>,
}

impl<'a> Shifted<'a> {
    /// `None` unless an estimated threshold decided the games.
    pub fn new(cells: &'a Cells, confidence: f64) -> Option<Self> {
        let runs = cells.audited()?;
        let of_pool = |pool| {
            ThresholdRange::of_pool(pool, runs.rule, &cells.clusterings, &runs.budgets, confidence)
        };
        Some(Self {
            runs,
            ranges: runs.pools.par_iter().map(of_pool).collect(),
            estimates: audit::thresholds(runs),
            attacks: runs.by_cell(cells.len()),
        })
    }

    pub fn portions(&self, cell: usize, end: End) -> impl Iterator<Item = Portion> {
        self.attacks(cell, end).map(|(_, portion)| portion)
    }

    /// The number of each attack's origin, and how the attack went.
    pub fn attacks(&self, cell: usize, end: End) -> impl Iterator<Item = (u32, Portion)> {
        self.attacks[cell].iter().flat_map(move |batch| {
            let range = self.ranges[batch.pool].get(batch.budget);
            let threshold = range.and_then(|range| match end {
                End::Worst => range.highest,
                End::Best => Some(range.lowest),
            });
            batch.attacks.iter().map(move |attack| {
                let [blue, red] = audit::wins(attack, threshold.as_ref());
                (
                    attack.kind.origin,
                    Portion { unit: attack.cluster, weight: 1.0, wins: blue, games: blue + red },
                )
            })
        })
    }

    pub fn safety(&self, cells: &[usize], end: End) -> f64 {
        end.safety(cells.iter().flat_map(|&cell| self.portions(cell, end)))
    }

    /// The pools and budgets whose thresholds decide an attack in these cells.
    fn used_by(&self, cells: impl Iterator<Item = usize>) -> BTreeSet<(usize, usize)> {
        let mut used = BTreeSet::new();
        let is_audited =
            |attack: &Attack| attack.kind.decided.is_none() && !attack.scores.is_empty();
        for &AttackBatch { pool, budget, attacks } in cells.flat_map(|cell| &self.attacks[cell]) {
            if budget < self.ranges[pool].len() && attacks.iter().any(is_audited) {
                used.insert((budget, pool));
            }
        }
        used
    }

    /// The ranges that these cells rest on.
    pub fn ranges(&self, cells: &[usize]) -> Vec<ThresholdRange> {
        let used = self.used_by(cells.iter().copied());
        used.into_iter().map(|(budget, pool)| self.ranges[pool][budget]).collect()
    }

    /// The scores at which the honest runs set the thresholds that these cells rest on.
    pub fn thresholds(&self, cells: &[usize]) -> Vec<f64> {
        let used = self.used_by(cells.iter().copied()).into_iter();
        used.filter_map(|(budget, pool)| Some(self.estimates[pool].get(budget)?.score)).collect()
    }

    /// Names the pools that have too few honest runs to bound their threshold.
    pub fn warning(&self) -> Option<Note> {
        let mut short = Vec::from_iter(self.used_by(0..self.attacks.len()));
        short.retain(|&(budget, pool)| self.ranges[pool][budget].highest.is_none());
        let shortage = |&(budget, pool): &(usize, usize)| {
            let range = self.ranges[pool][budget];
            let label = self.runs.pools[pool].label.clone();
            HonestShortage {
                label,
                runs: range.runs,
                budget: self.runs.budgets[budget],
                needed: range.runs_needed,
            }
        };
        let shortages: Vec<HonestShortage> = short.iter().map(shortage).collect();
        (!shortages.is_empty()).then(|| BoundNote::ThresholdUnbounded { shortages }.into())
    }
}
