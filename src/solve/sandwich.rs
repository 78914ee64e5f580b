//! The robust variances, with the largest term eliminated as in [`super::factor`].

use nalgebra::DMatrix;
use rayon::prelude::*;

use super::dense;
use super::design::Design;
use super::factor::{Factor, PANEL, form, is_full, panel};
use super::information::Information;
use super::parallel::sum_in_parts;
use super::vectors::{add_scaled, dot};

impl Factor {
    fn core(
        &self,
        design: &Design,
        meat: &Information,
        leftover: impl Fn(usize) -> Vec<f64>,
    ) -> DMatrix<f64> {
        let m = design.dense();
        let mut core = meat.dense.clone();
        for j in 0..design.block {
            let (at, u) = self.ratios_of(design, j);
            let row = leftover(j);
            let b = &meat.border[design.border.range(j)];
            for (k, &i) in at.iter().enumerate() {
                let column = &mut core.as_mut_slice()[i as usize * m..][..m];
                for (l, &target) in at.iter().enumerate() {
                    column[target as usize] -= u[k] * row[l] + b[k] * u[l];
                }
            }
        }
        core
    }

    /// The same, as M's dense part less UᵀH + HᵀU, where H is its border less half its diagonal times U.
    fn core_by_panels(&self, design: &Design, meat: &Information) -> DMatrix<f64> {
        let m = design.dense();
        let panels = design.block.div_ceil(PANEL);
        let half = sum_in_parts(panels, design.block * m * m, m * m, |own, sum| {
            for first in own.map(|place| place * PANEL) {
                let levels = || first..design.block.min(first + PANEL);
                let u = panel(design, &self.ratios, levels(), |_| 1.0);
                let h = panel(design, &meat.border, levels(), |_| 1.0)
                    - panel(design, &self.ratios, levels(), |j| meat.diagonal[j] / 2.0);
                add_scaled(sum, 1.0, dense::product(&u, &h.transpose()).as_slice());
            }
        });
        let half = DMatrix::from_vec(m, m, half);
        &meat.dense - half.transpose() - half
    }

    /// The diagonal of I⁻¹ M I⁻¹, for a matrix M of the information's shape.
    pub fn sandwich_variances(&self, design: &Design, meat: &Information) -> Vec<f64> {
        let inverse = self.dense_inverse();
        let m = design.dense();
        // With P = (−U, 1)ᵀ, row j of MP is `leftover(j)`, and the core is PᵀMP.
        let leftover = |j: usize| {
            let mut row = meat.border[design.border.range(j)].to_vec();
            add_scaled(&mut row, -meat.diagonal[j], &self.ratios[design.border.range(j)]);
            row
        };
        let core = if is_full(design) {
            self.core_by_panels(design, meat)
        } else {
            self.core(design, meat, leftover)
        };
        let right = dense::product(&core, inverse);
        let mut variances = Vec::new();
        if design.block > 0 {
            let both = dense::product(inverse, &right);
            let variance = |j: usize, cross: f64, square: f64| {
                let d = self.inverse_diagonal[j];
                meat.diagonal[j] * d * d - 2.0 * d * cross + square
            };
            let in_panel = |first: usize| -> Vec<f64> {
                let levels = first..design.block.min(first + PANEL);
                let u = panel(design, &self.ratios, levels.clone(), |_| 1.0);
                let [solved, wrapped] = [inverse, &both].map(|matrix| dense::product(matrix, &u));
                let of_level = |(k, j): (usize, usize)| {
                    let entries = design.border.get(j).iter().zip(leftover(j));
                    let cross = entries.map(|(&i, value)| value * solved[(i as usize, k)]).sum();
                    variance(j, cross, u.column(k).dot(&wrapped.column(k)))
                };
                levels.enumerate().map(of_level).collect()
            };
            variances = if is_full(design) {
                (0..design.block).into_par_iter().step_by(PANEL).flat_map_iter(in_panel).collect()
            } else {
                Self::for_block(design, |j| {
                    let (at, u) = self.ratios_of(design, j);
                    variance(j, form(inverse, at, &leftover(j), u), form(&both, at, u, u))
                })
            };
        }
        variances.extend((0..m).map(|i| dot(dense::column(inverse, i), dense::column(&right, i))));
        variances
    }
}
