//! The binomial score and curvature, with the exponentials in vector lanes.

use rayon::prelude::*;

use super::design::{Counts, Design};
use super::information::Curvature;
use super::lanes::{Lanes, WIDTH, vectorised};
use super::parallel::{PARALLEL_WORK, sum_in_parts};

/// Cells at a time, few enough to stay in the nearest cache.
const RUN: usize = 512;

/// Gives `each` the place of every η, with its chances of a win and of a loss. Each keeps its
/// relative precision when tiny.
#[inline(always)]
fn with_chances(eta: &[f64], mut each: impl FnMut(usize, f64, f64)) {
    let mut wins = [Lanes::default(); RUN / WIDTH];
    let mut losses = [Lanes::default(); RUN / WIDTH];
    let mut padded = [0.0; RUN];
    padded[..eta.len()].copy_from_slice(eta);
    let groups = &padded.as_chunks::<WIDTH>().0[..eta.len().div_ceil(WIDTH)];
    vectorised(
        #[inline(always)]
        || {
            for ((&eta, win), loss) in groups.iter().zip(&mut wins).zip(&mut losses) {
                let odds = Lanes(eta).exp();
                *loss = Lanes::splat(1.0) / (Lanes::splat(1.0) + odds);
                *win = odds * *loss;
            }
        },
    );
    for place in 0..eta.len() {
        each(place, wins[place / WIDTH].0[place % WIDTH], losses[place / WIDTH].0[place % WIDTH]);
    }
}

pub fn derivatives(design: &Design, counts: &Counts, eta: &[f64]) -> (Vec<f64>, Curvature) {
    let mut residuals = vec![0.0; eta.len()];
    let mut weights = vec![0.0; eta.len()];
    let fill = |(run, (residuals, weights)): (usize, (&mut [f64], &mut [f64]))| {
        let first = run * RUN;
        with_chances(&eta[first..][..weights.len()], |place, win, loss| {
            let wins = counts.wins[first + place];
            let losses = counts.losses[first + place];
            residuals[place] = wins * loss - losses * win;
            weights[place] = (wins + losses) * win * loss;
        });
    };
    if eta.len() > PARALLEL_WORK {
        residuals.par_chunks_mut(RUN).zip(weights.par_chunks_mut(RUN)).enumerate().for_each(fill);
    } else {
        residuals.chunks_mut(RUN).zip(weights.chunks_mut(RUN)).enumerate().for_each(fill);
    }
    (design.transposed(|cell| residuals[cell]), Curvature::of(weights))
}

/// Firth's adjustment of the score, from the variance of each cell's η.
pub fn firth_adjustment(
    design: &Design,
    counts: &Counts,
    eta: &[f64],
    mut variances: Vec<f64>,
) -> Vec<f64> {
    let runs = variances.par_chunks_mut(RUN).enumerate().with_min_len(PARALLEL_WORK / RUN);
    runs.for_each(|(run, values)| {
        let first = run * RUN;
        with_chances(&eta[first..][..values.len()], |place, win, loss| {
            values[place] *= counts.games(first + place) * win * loss * (loss - win) / 2.0;
        });
    });
    design.transposed(|cell| variances[cell])
}

/// The score alone, in one pass that stores nothing.
pub fn score(design: &Design, counts: &Counts, theta: &[f64]) -> Vec<f64> {
    sum_in_parts(design.cells, design.cells, design.params, |cells, sum| {
        design.unrolled(
            #[inline(always)]
            |slots| {
                let mut etas = [0.0; RUN];
                for first in cells.clone().step_by(RUN) {
                    let etas = &mut etas[..RUN.min(cells.end - first)];
                    for (eta, cell) in etas.iter_mut().zip(first..) {
                        let mut own = 0.0;
                        design.entries_with(slots, cell, |param, x| own += x * theta[param]);
                        *eta = own;
                    }
                    with_chances(
                        etas,
                        #[inline(always)]
                        |place, win, loss| {
                            let cell = first + place;
                            let residual = counts.wins[cell] * loss - counts.losses[cell] * win;
                            design.entries_with(slots, cell, |param, x| sum[param] += residual * x);
                        },
                    );
                }
            },
        );
    })
}
