//! The binomial score and curvature, with the exponentials in vector lanes.

use super::design::{Counts, Design};
use super::information::Curvature;
use super::lanes::{Lanes, WIDTH};
use super::parallel::{RUN, filled, in_runs};
use crate::vectorised::vectorised;

/// The chances of a win and of a loss in a run of cells. Each keeps its relative precision when tiny.
pub struct RunChances {
    pub wins: [f64; RUN],
    pub losses: [f64; RUN],
}

impl RunChances {
    #[inline(always)]
    pub fn new(eta: &[f64]) -> Self {
        let mut run = Self { wins: [0.0; RUN], losses: [0.0; RUN] };
        run.wins[..eta.len()].copy_from_slice(eta);
        let wins = &mut run.wins.as_chunks_mut().0[..eta.len().div_ceil(WIDTH)];
        let groups = wins.iter_mut().zip(run.losses.as_chunks_mut().0);
        vectorised(
            #[inline(always)]
            || {
                for (win, loss) in groups {
                    let odds = Lanes(*win).exp();
                    let against = Lanes::splat(1.0) / (Lanes::splat(1.0) + odds);
                    (*win, *loss) = ((odds * against).0, against.0);
                }
            },
        );
        run
    }

    /// The chances of each cell, and then its wins and losses, if the run starts at `first`.
    #[inline(always)]
    fn with_counts(&self, counts: &Counts, first: usize) -> impl Iterator<Item = [f64; 4]> {
        let chances = self.wins.iter().zip(&self.losses);
        let counts = counts.wins[first..].iter().zip(&counts.losses[first..]);
        chances.zip(counts).map(|((&win, &loss), (&wins, &losses))| [win, loss, wins, losses])
    }
}

/// `fill_etas` gives the η of a run of cells.
pub fn score(
    design: &Design,
    counts: &Counts,
    fill_etas: impl Fn(usize, &mut [f64]) + Sync,
) -> Vec<f64> {
    design.transposed_runs(|first, run| {
        fill_etas(first, run);
        let chances = RunChances::new(run);
        let cells = chances.with_counts(counts, first);
        for (residual, [win, loss, wins, losses]) in run.iter_mut().zip(cells) {
            *residual = wins * loss - losses * win;
        }
    })
}

pub fn derivatives(design: &Design, counts: &Counts, eta: &[f64]) -> (Vec<f64>, Curvature) {
    let mut weights = filled(0.0, eta.len());
    in_runs(&mut weights, |first, run| {
        let chances = RunChances::new(&eta[first..][..run.len()]);
        let cells = chances.with_counts(counts, first);
        for (weight, [win, loss, wins, losses]) in run.iter_mut().zip(cells) {
            *weight = (wins + losses) * win * loss;
        }
    });
    let copy = |first: usize, run: &mut [f64]| run.copy_from_slice(&eta[first..][..run.len()]);
    (score(design, counts, copy), Curvature::of(weights))
}

/// Firth's adjustment of the score, from the variance of each cell's η.
pub fn firth_adjustment(
    design: &Design,
    counts: &Counts,
    eta: &[f64],
    variances: &[f64],
) -> Vec<f64> {
    design.transposed_runs(|first, run| {
        let chances = RunChances::new(&eta[first..][..run.len()]);
        let cells = chances.with_counts(counts, first).zip(&variances[first..]);
        for (value, ([win, loss, wins, losses], variance)) in run.iter_mut().zip(cells) {
            *value = variance * ((wins + losses) * win * loss * (loss - win) / 2.0);
        }
    })
}
