//! Single entries of I⁻¹, for the many small questions of a heatmap or a list of predictions. Each
//! then costs the square of its own few parameters, and not a solve.

use nalgebra::DMatrix;

use super::dense;
use super::design::Design;
use super::factor::Factor;
use super::vectors::{add_scaled, densify, sparse_dot};

/// The most numbers that are kept for this.
const MOST_ENTRIES: usize = 1 << 23;

impl Factor {
    /// Prepares the entries, if that is quicker than so many solves.
    pub fn expect_many(&self, design: &Design, questions: usize) {
        if questions < design.dense() || design.block * design.dense() > MOST_ENTRIES {
            return;
        }
        let inverse = self.dense_inverse();
        self.coupling.get_or_init(|| {
            let mut coupling = DMatrix::zeros(design.dense(), design.block);
            for (j, column) in coupling.as_mut_slice().chunks_mut(design.dense()).enumerate() {
                let (at, ratios) = self.ratios_of(design, j);
                for (&i, u) in at.iter().zip(ratios) {
                    add_scaled(column, -u, dense::column(inverse, i as usize));
                }
            }
            coupling
        });
    }

    /// aᵀI⁻¹a
    pub fn variance(&self, design: &Design, a: &[(usize, f64)]) -> f64 {
        let Some(coupling) = self.coupling.get() else {
            return sparse_dot(a, &self.solve(design, &densify(a, design.params)));
        };
        let inverse = self.dense_inverse();
        let entry =
            |i: usize, j: usize| match (i.checked_sub(design.block), j.checked_sub(design.block)) {
                (Some(i), Some(j)) => inverse[(j, i)],
                (Some(i), None) => coupling[(i, j)],
                (None, Some(j)) => coupling[(j, i)],
                (None, None) => {
                    let (at, ratios) = self.ratios_of(design, i);
                    let column = dense::column(coupling, j);
                    let shared: f64 =
                        at.iter().zip(ratios).map(|(&k, u)| u * column[k as usize]).sum();
                    f64::from(i == j) * self.inverse_diagonal[i] - shared
                }
            };
        let among_block = a.iter().filter(|&&(param, _)| param < design.block).count().pow(2);
        if among_block > design.block + design.dense() || a.len() > 16 + design.dense() / 2 {
            return sparse_dot(a, &self.solve(design, &densify(a, design.params)));
        }
        let mut sum = 0.0;
        for (place, &(i, x)) in a.iter().enumerate() {
            let earlier: f64 = a[..place].iter().map(|&(j, y)| y * entry(i, j)).sum();
            sum += x * (x * entry(i, i) + 2.0 * earlier);
        }
        sum
    }
}
