//! The linear map from parameters to reported values.
//!
//! ```text
//! reported = own · θ + Σ_k targets_k · (source_k · θ)
//! ```
//!
//! Centring, nesting and anchoring each add a few terms to the sum, so errors follow from the
//! covariance's diagonal and a few products with it.

use rayon::prelude::*;

use crate::solve::{Sparse, add_scaled, densify, dot, sparse_dot, sparsify};

#[derive(Clone, Debug)]
struct Shift {
    targets: Vec<f64>,
    source: Vec<f64>,
}

/// Row `j` reports parameter `j`. Further rows follow the parameters.
#[derive(Clone, Debug)]
pub struct Readout {
    params: usize,
    own: Vec<Sparse>,
    shifts: Vec<Shift>,
}

impl Readout {
    pub fn identity(params: usize) -> Self {
        Self { params, own: (0..params).map(|j| vec![(j, 1.0)]).collect(), shifts: Vec::new() }
    }

    pub fn rows(&self) -> usize {
        self.own.len()
    }

    pub fn apply(&self, theta: &[f64]) -> Vec<f64> {
        let mut reported: Vec<f64> = self.own.iter().map(|row| sparse_dot(row, theta)).collect();
        for shift in &self.shifts {
            add_scaled(&mut reported, dot(&shift.source, theta), &shift.targets);
        }
        reported
    }

    /// What every row of one θ shares, for [`Self::row`].
    pub fn shared(&self, theta: &[f64]) -> Vec<f64> {
        self.shifts.iter().map(|shift| dot(&shift.source, theta)).collect()
    }

    /// One row of [`Self::apply`].
    pub fn row(&self, row: usize, theta: &[f64], shared: &[f64]) -> f64 {
        let own = sparse_dot(&self.own[row], theta);
        self.shifts
            .iter()
            .zip(shared)
            .fold(own, |sum, (shift, shared)| sum + shared * shift.targets[row])
    }

    /// The combination of parameters that a combination of rows reports.
    pub fn combination(&self, rows: &[(usize, f64)]) -> Vec<f64> {
        let mut combination = densify(&self.own_part(rows), self.params);
        for shift in &self.shifts {
            let weight = sparse_dot(rows, &shift.targets);
            if weight != 0.0 {
                add_scaled(&mut combination, weight, &shift.source);
            }
        }
        combination
    }

    fn own_part(&self, rows: &[(usize, f64)]) -> Sparse {
        let part = |&(row, weight): &(usize, f64)| {
            self.own[row].iter().map(move |&(j, w)| (j, w * weight))
        };
        rows.iter().flat_map(part).collect()
    }

    /// Adds a combination of parameters to each row, times the row's entry in `targets`.
    pub fn shift(&mut self, targets: Vec<f64>, source: Vec<f64>) {
        self.shifts.push(Shift { targets, source });
    }

    /// Adds a combination of rows to each of the `targets`.
    pub fn add_to(&mut self, targets: &[usize], rows: &[(usize, f64)]) {
        let ones: Sparse = targets.iter().map(|&row| (row, 1.0)).collect();
        self.shift(densify(&ones, self.rows()), self.combination(rows));
    }

    pub fn scale(&mut self, row: usize, factor: f64) {
        for (_, weight) in &mut self.own[row] {
            *weight *= factor;
        }
        for shift in &mut self.shifts {
            shift.targets[row] *= factor;
        }
    }

    /// Appends a row that reports a combination of the others, and gives its number.
    pub fn push(&mut self, rows: &[(usize, f64)]) -> usize {
        self.own.push(self.own_part(rows));
        for shift in &mut self.shifts {
            shift.targets.push(sparse_dot(rows, &shift.targets));
        }
        self.rows() - 1
    }

    /// Each row's variance, from the diagonal of θ's covariance and a product with it.
    pub fn variances(
        &self,
        diagonal: &[f64],
        times: impl Fn(&[f64]) -> Vec<f64> + Sync,
    ) -> Vec<f64> {
        let products: Vec<Vec<f64>> =
            self.shifts.par_iter().map(|shift| times(&shift.source)).collect();
        let among =
            |shift: &Shift| products.iter().map(|product| dot(&shift.source, product)).collect();
        let among: Vec<Vec<f64>> = self.shifts.par_iter().map(among).collect();
        let variance = |row: usize| {
            let [(j, weight)] = self.own[row][..] else {
                let combination = self.combination(&[(row, 1.0)]);
                return dot(&combination, &times(&combination));
            };
            let used = sparsify(self.shifts.iter().map(|shift| shift.targets[row]));
            let shared = |&(k, a): &(usize, f64)| {
                a * (2.0 * weight * products[k][j] + sparse_dot(&used, &among[k]))
            };
            weight * weight * diagonal[j] + used.iter().map(shared).sum::<f64>()
        };
        (0..self.rows())
            .into_par_iter()
            .with_min_len(256)
            .map(|row| variance(row).max(0.0))
            .collect()
    }
}
