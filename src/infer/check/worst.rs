//! The cells furthest from their predictions, by their standardised Pearson residuals.
//!
//! ```text
//! z = (wins − games · p) / √(w (1 − leverage))      w = games · p (1 − p)
//! ```

use crate::infer::residuals::Residuals;
use crate::model::Fitted;

/// How many cells get the exact residual for each one that is listed.
const CANDIDATES: usize = 20;

#[derive(Clone, Debug)]
pub struct WorstCell {
    /// The cell's levels, such as `audit / a1 / e1`.
    pub name: String,
    /// Without sampling weights.
    pub games: f64,
    pub actual: f64,
    pub predicted: f64,
    pub z: f64,
}

struct Residual {
    cell: usize,
    z: f64,
}

fn largest(residuals: impl Iterator<Item = Residual>, most: usize) -> Vec<Residual> {
    let mut residuals: Vec<Residual> = residuals.collect();
    residuals.sort_by(|a, b| b.z.abs().total_cmp(&a.z.abs()));
    residuals.truncate(most);
    residuals
}

/// The residual if games were independent and unweighted, or `None` if the model must match.
fn quick_residual(fit: &Fitted, cell: usize, eta_variance: f64) -> Option<Residual> {
    let [safety, slope, _] = fit.safety(fit.point.eta[cell]);
    let games = fit.counts.games(cell);
    let free = 1.0 - games * slope * eta_variance;
    let z = (fit.counts.points(cell) - games * safety) / (games * slope * free).sqrt();
    (free > 1e-6 && z.is_finite()).then_some(Residual { cell, z })
}

pub fn worst_cells(fit: &Fitted, most: usize) -> Vec<WorstCell> {
    let variances = fit.point.factor.eta_variances(fit.design());
    let quick = fit.counts.played().filter_map(|cell| quick_residual(fit, cell, variances[cell]));
    // The exact residual allows for weights and clusters, and costs a solve for each cell.
    let residuals = Residuals::new(fit);
    let exact =
        largest(quick, CANDIDATES * most).into_iter().filter_map(|Residual { cell, .. }| {
            Some(Residual { cell, z: residuals.z(&[(cell, 1.0)])? })
        });
    let describe = |Residual { cell, z }| {
        let [predicted, ..] = fit.safety(fit.point.eta[cell]);
        WorstCell {
            name: fit.cells.describe(cell),
            games: residuals.tallies_of(cell).iter().map(|tally| tally.count).sum(),
            actual: fit.counts.points(cell) / fit.counts.games(cell),
            predicted,
            z,
        }
    };
    largest(exact, most).into_iter().map(describe).collect()
}
