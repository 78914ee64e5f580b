//! Centring a refit that lacks a level. The level is held at its full-data rating, so the
//! others stay on their scale, and it is left out of its own interval. Levels that the refit
//! has cut off from the rest are treated in the same way.
//!
//! ```text
//! θ ← θ + N z      z minimises |R (θ + N z) − ratings|²
//! ```
//!
//! The columns of N are the directions that the refit lost, and R is the held rows of the readout.

use crate::model::Fitted;
use crate::solve::{Sparse, add_scaled, dot};

struct LostDirections<'a> {
    fit: &'a Fitted,
    directions: &'a [Sparse],
}

impl LostDirections<'_> {
    /// N z
    fn times(&self, z: &[f64]) -> Vec<f64> {
        let mut theta = vec![0.0; self.fit.design().params];
        for (direction, z) in self.directions.iter().zip(z) {
            for &(param, value) in direction {
                theta[param] += z * value;
            }
        }
        theta
    }

    /// Nᵀ Rᵀ v, for a v that is given by row.
    fn transposed(&self, held: &[usize], v: impl Fn(usize) -> f64) -> Vec<f64> {
        let by_row: Sparse = held.iter().map(|&row| (row, v(row))).collect();
        let by_param = self.fit.readout.combination(&by_row);
        let along = |direction: &Sparse| -> f64 {
            direction.iter().map(|&(param, value)| value * by_param[param]).sum()
        };
        self.directions.iter().map(along).collect()
    }

    /// Moves θ along the lost directions until the `held` rows are as near to `targets` as
    /// they can be, by conjugate gradients on the normal equations.
    fn hold(&self, theta: &mut [f64], held: &[usize], targets: &[f64]) {
        let readout = &self.fit.readout;
        let now = readout.apply(theta);
        let mut residual = self.transposed(held, |row| targets[row] - now[row]);
        let mut search = residual.clone();
        for _ in 0..2 * self.directions.len() + 2 {
            let squared_norm = dot(&residual, &residual);
            if squared_norm < 1e-22 {
                break;
            }
            let step = self.times(&search);
            let change = readout.apply(&step);
            let product = self.transposed(held, |row| change[row]);
            let length = squared_norm / dot(&search, &product);
            add_scaled(theta, length, &step);
            add_scaled(&mut residual, -length, &product);
            let beta = dot(&residual, &residual) / squared_norm;
            for (search, residual) in search.iter_mut().zip(&residual) {
                *search = residual + beta * *search;
            }
        }
    }

    /// Adds to `held` the rows that a lost direction moves most, until none moves another row.
    fn add_cut_off_levels(&self, held: &mut Vec<usize>) {
        let levels = self.fit.sections.iter().flat_map(|section| &section.levels);
        let rows: Vec<usize> =
            levels.filter(|level| level.status.has_interval()).map(|level| level.row).collect();
        // Weights in no simple ratio, so that two directions cannot cancel.
        let weights: Vec<f64> =
            (1..=self.directions.len()).map(|k| 1.5 + (k as f64).sin() / 2.0).collect();
        let zeros = vec![0.0; self.fit.readout.rows()];
        let mut is_held = vec![false; self.fit.readout.rows()];
        loop {
            for &row in held.iter() {
                is_held[row] = true;
            }
            let mut theta = self.times(&weights);
            self.hold(&mut theta, held, &zeros);
            let change = self.fit.readout.apply(&theta);
            let open = || rows.iter().copied().filter(|&row| !is_held[row]);
            let most = open().map(|row| change[row].abs()).fold(0.0, f64::max);
            if most < 1e-6 {
                return;
            }
            held.extend(open().filter(|&row| change[row].abs() > 0.9 * most));
        }
    }
}

/// The refit's θ, and in order the rows of the readout that are held.
pub fn hold_missing_levels(
    fit: &Fitted,
    estimates: &[f64],
    mut theta: Vec<f64>,
    lost: &[Sparse],
    missing: Vec<usize>,
) -> (Vec<f64>, Vec<usize>) {
    if !fit.prior.is_empty() {
        for &param in &missing {
            theta[param] = fit.point.theta[param];
        }
    }
    let mut held = missing;
    if !lost.is_empty() {
        let lost = LostDirections { fit, directions: lost };
        lost.add_cut_off_levels(&mut held);
        lost.hold(&mut theta, &held, estimates);
    }
    held.sort_unstable();
    (theta, held)
}
