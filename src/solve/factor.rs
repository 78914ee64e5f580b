//! The inverse of the information, with the largest term eliminated.
//!
//! ```text
//! U = D⁻¹B      S = A − BᵀU      I⁻¹ = | D⁻¹  0 | + | −U | S⁻¹ | −Uᵀ  1 |
//!                                      | 0    0 |   |  1 |
//! ```
//!
//! Only the Schur complement S is factorised. Pinned parameters are held at their values, so
//! their rows and columns of I⁻¹ are zero.

use std::ops::Range;
use std::sync::OnceLock;

use nalgebra::DMatrix;
use rayon::prelude::*;

use super::dense::{self, PANEL};
use super::design::Design;
use super::information::Information;
use super::lanes::Lanes;
use super::parallel::{map_cells, shared_out, sum_in_parts};
use super::vectors::{add_scaled, dot};
use crate::vectorised::vectorised;

#[derive(Clone, Debug)]
pub struct Factor {
    pub pinned: Vec<bool>,
    pub log_det: f64,
    pub(super) inverse_diagonal: Vec<f64>,
    /// The entries of U, in the order of the design's border.
    pub(super) ratios: Vec<f64>,
    lower: DMatrix<f64>,
    inverse: OnceLock<DMatrix<f64>>,
    variances: OnceLock<Vec<f64>>,
    /// −S⁻¹Uᵀ, once [`Self::expect_many`] has asked for it.
    pub(super) coupling: OnceLock<DMatrix<f64>>,
    /// All of I⁻¹, in bands of rows, once a [`super::Patch`] of a small model has asked for it.
    pub(super) bands: OnceLock<Vec<Lanes>>,
}

/// M a for a vector that is nonzero only at `at`. Only the entries at `at` may be read.
fn product_at(matrix: &DMatrix<f64>, at: &[u32], a: &[f64], product: &mut [f64]) {
    if 4 * at.len() < product.len() {
        for &i in at {
            let column = dense::column(matrix, i as usize);
            product[i as usize] = at.iter().zip(a).map(|(&k, a)| a * column[k as usize]).sum();
        }
        return;
    }
    product.fill(0.0);
    vectorised(
        #[inline(always)]
        || {
            for (&i, &a) in at.iter().zip(a) {
                add_scaled(product, a, dense::column(matrix, i as usize));
            }
        },
    );
}

/// Whether U is large, and so full that matrix products beat skipping its zeros.
pub(super) fn is_full(design: &Design) -> bool {
    design.block > PANEL && 8 * design.border.items.len() > design.block * design.dense()
}

/// Some rows of U, each scaled, as columns.
pub(super) fn panel(
    design: &Design,
    ratios: &[f64],
    levels: Range<usize>,
    scale: impl Fn(usize) -> f64,
) -> DMatrix<f64> {
    let mut panel = DMatrix::zeros(design.dense(), levels.len());
    for (column, j) in panel.as_mut_slice().chunks_mut(design.dense()).zip(levels) {
        let scale = scale(j);
        for (&i, u) in design.border.get(j).iter().zip(&ratios[design.border.range(j)]) {
            column[i as usize] = u * scale;
        }
    }
    panel
}

/// The lower triangle of BᵀU = UᵀDU, column by column.
fn eliminated(design: &Design, diagonal: &[f64], ratios: &[f64]) -> Vec<f64> {
    let m = design.dense();
    let in_panels = |levels: Range<usize>, sum: &mut [f64]| {
        for first in levels.clone().step_by(PANEL) {
            let levels = first..levels.end.min(first + PANEL);
            let scaled = panel(design, ratios, levels, |j| diagonal[j].max(0.0).sqrt());
            dense::add_square(sum, &scaled);
        }
    };
    let skipping_zeros = |levels: Range<usize>, sum: &mut [f64]| {
        for j in levels {
            let at = design.border.get(j);
            let u = &ratios[design.border.range(j)];
            for (k, &i) in at.iter().enumerate() {
                let column = &mut sum[i as usize * m..][..m];
                let b = u[k] * diagonal[j];
                for (&row, u) in at[k..].iter().zip(&u[k..]) {
                    column[row as usize] += b * u;
                }
            }
        }
    };
    if is_full(design) {
        sum_in_parts(design.block, ratios.len() * 8, m * m, in_panels)
    } else {
        sum_in_parts(design.block, ratios.len() * 8, m * m, skipping_zeros)
    }
}

impl Factor {
    /// `None` if the parameters that are not pinned have no positive definite information.
    pub fn new(design: &Design, information: Information, pinned: &[bool]) -> Option<Self> {
        let noise = |param| 4.0 * f64::EPSILON * information.diagonal_entry(param);
        let floor: Vec<f64> = (0..design.params).map(noise).collect();
        let factor = Self::pinning(design, information, pinned, &floor);
        (factor.pinned == pinned).then_some(factor)
    }

    /// Also pins each parameter whose pivot is not above its `floor`.
    pub(super) fn pinning(
        design: &Design,
        information: Information,
        pinned: &[bool],
        floor: &[f64],
    ) -> Self {
        let Information { diagonal, border: mut ratios, dense: mut lower } = information;
        let block = design.block;
        let mut pinned = pinned.to_vec();
        let mut log_det = 0.0;
        let mut inverse_diagonal = vec![0.0; block];
        for j in 0..block {
            pinned[j] |= diagonal[j].is_nan() || diagonal[j] <= floor[j].max(1e-300);
            if !pinned[j] {
                inverse_diagonal[j] = 1.0 / diagonal[j];
                log_det += diagonal[j].ln();
            }
            for ratio in &mut ratios[design.border.range(j)] {
                *ratio *= inverse_diagonal[j];
            }
        }
        if block > 0 {
            add_scaled(lower.as_mut_slice(), -1.0, &eliminated(design, &diagonal, &ratios));
        }
        dense::cholesky(&mut lower, &floor[block..], &mut pinned[block..]);
        log_det += (0..design.dense()).map(|i| 2.0 * lower[(i, i)].ln()).sum::<f64>();
        Self {
            pinned,
            log_det,
            inverse_diagonal,
            ratios,
            lower,
            inverse: OnceLock::new(),
            variances: OnceLock::new(),
            coupling: OnceLock::new(),
            bands: OnceLock::new(),
        }
    }

    /// Row `j` of U: the columns of its entries, and their values.
    pub(super) fn ratios_of<'a>(&'a self, design: &'a Design, j: usize) -> (&'a [u32], &'a [f64]) {
        (design.border.get(j), &self.ratios[design.border.range(j)])
    }

    /// `sum += times · U_j`. A row with no gaps needs no indices, and so runs in vector lanes.
    #[inline(always)]
    pub(super) fn add_ratios(&self, design: &Design, j: usize, times: f64, sum: &mut [f64]) {
        let (at, u) = self.ratios_of(design, j);
        if u.len() == sum.len() {
            return add_scaled(sum, times, u);
        }
        for (&i, u) in at.iter().zip(u) {
            sum[i as usize] += times * u;
        }
    }

    /// `U_j · v`
    #[inline(always)]
    pub(super) fn ratios_times(&self, design: &Design, j: usize, v: &[f64]) -> f64 {
        let (at, u) = self.ratios_of(design, j);
        if u.len() == v.len() {
            return dot(u, v);
        }
        at.iter().zip(u).map(|(&i, u)| u * v[i as usize]).sum()
    }

    /// I⁻¹g
    pub fn solve(&self, design: &Design, g: &[f64]) -> Vec<f64> {
        let mut x = g.to_vec();
        let (own, rest) = x.split_at_mut(design.block);
        let work = self.ratios.len();
        let eliminated = sum_in_parts(design.block, work, rest.len(), |levels, sum| {
            for j in levels.filter(|&j| g[j] != 0.0) {
                self.add_ratios(design, j, g[j], sum);
            }
        });
        add_scaled(rest, -1.0, &eliminated);
        for (x, &pinned) in rest.iter_mut().zip(&self.pinned[design.block..]) {
            if pinned {
                *x = 0.0;
            }
        }
        dense::solve(&self.lower, rest);
        shared_out(design.block, work).zip(own).for_each(|(j, own)| {
            *own = *own * self.inverse_diagonal[j] - self.ratios_times(design, j, rest);
        });
        x
    }

    /// Finds S⁻¹ now, before many threads ask for it at once.
    pub fn invert(&self) {
        self.dense_inverse();
    }

    /// S⁻¹
    pub(super) fn dense_inverse(&self) -> &DMatrix<f64> {
        self.inverse.get_or_init(|| {
            let mut inverse = dense::inverse(&self.lower);
            let pinned = &self.pinned[self.inverse_diagonal.len()..];
            for i in (0..pinned.len()).filter(|&i| pinned[i]) {
                inverse[(i, i)] = 0.0;
            }
            inverse
        })
    }

    /// What `f` makes of each panel of U, given with its first level.
    fn by_panels<T: Send>(
        &self,
        design: &Design,
        f: impl Fn(usize, DMatrix<f64>) -> Vec<T> + Sync,
    ) -> Vec<T> {
        let of_panel = |first: usize| {
            f(first, panel(design, &self.ratios, first..design.block.min(first + PANEL), |_| 1.0))
        };
        (0..design.block).into_par_iter().step_by(PANEL).flat_map_iter(of_panel).collect()
    }

    /// What `f` makes of each level j and M U_j, which it may read only where U_j has entries.
    pub(super) fn with_products<T: Send>(
        &self,
        design: &Design,
        matrix: &DMatrix<f64>,
        f: impl Fn(usize, &[f64]) -> T + Sync,
    ) -> Vec<T> {
        if is_full(design) {
            return self.by_panels(design, |first, u| {
                let product = dense::product(matrix, &u);
                (0..u.ncols()).map(|k| f(first + k, dense::column(&product, k))).collect()
            });
        }
        let of_level = |product: &mut Vec<f64>, j: usize| {
            let (at, u) = self.ratios_of(design, j);
            product_at(matrix, at, u, product);
            f(j, product)
        };
        let levels = shared_out(design.block, self.ratios.len());
        levels.map_init(|| vec![0.0; design.dense()], of_level).collect()
    }

    /// U_j M U_jᵀ for each level j, where M is symmetric.
    pub(super) fn forms(&self, design: &Design, matrix: &DMatrix<f64>) -> Vec<f64> {
        if is_full(design) {
            return self.by_panels(design, |_, u| dense::forms(matrix, &u));
        }
        self.with_products(design, matrix, |j, product| self.ratios_times(design, j, product))
    }

    /// The diagonal of I⁻¹.
    pub fn variances(&self, design: &Design) -> Vec<f64> {
        // Threads do not wait for each other here, since finding it is itself shared work.
        let found = self.variances.get().cloned().unwrap_or_else(|| self.find_variances(design));
        self.variances.get_or_init(|| found).clone()
    }

    fn find_variances(&self, design: &Design) -> Vec<f64> {
        if design.block == 0 && design.dense() >= dense::LARGE {
            let free = |(variance, &pinned): (f64, &bool)| if pinned { 0.0 } else { variance };
            return dense::inverse_diagonal(&self.lower)
                .into_iter()
                .zip(&self.pinned)
                .map(free)
                .collect();
        }
        let inverse = self.dense_inverse();
        let mut variances = self.forms(design, inverse);
        add_scaled(&mut variances, 1.0, &self.inverse_diagonal);
        variances.extend(inverse.diagonal().iter());
        variances
    }

    /// x_cᵀ I⁻¹ x_c for every cell.
    pub fn eta_variances(&self, design: &Design) -> Vec<f64> {
        let inverse = self.dense_inverse();
        let block = design.block;
        let skip = usize::from(block > 0);
        let signs = &design.signs[skip..];
        let first_number = design.first_number - block;
        // Each pair of a cell's dense entries is taken once.
        let among_dense = |cell: usize| {
            let slots = &design.slots_of(cell)[skip..];
            let numbers = design.numbers_of(cell);
            let mut half = 0.0;
            for (s, (&param, sign)) in slots.iter().zip(signs).enumerate() {
                let column = dense::column(inverse, param as usize - block);
                let mut shared = dot(numbers, &column[first_number..]);
                for (&other, other_sign) in slots[..s].iter().zip(signs) {
                    shared += other_sign * column[other as usize - block];
                }
                half += column[param as usize - block] / 2.0 + sign * shared;
            }
            for (q, value) in numbers.iter().enumerate() {
                half += value
                    * dot(numbers, &dense::column(inverse, first_number + q)[first_number..])
                    / 2.0;
            }
            2.0 * half
        };
        let mut variances = map_cells(design.cells, among_dense);
        let with_block = self.with_products(design, inverse, |j, v| {
            let own = self.inverse_diagonal[j] + self.ratios_times(design, j, v);
            let of_cell = |&cell: &u32| {
                let mut shared = 0.0;
                design.entries(cell as usize, |i, a| {
                    shared += i.checked_sub(block).map_or(0.0, |i| a * v[i])
                });
                own - 2.0 * design.signs[0] * shared
            };
            design.members.get(j).iter().map(of_cell).collect::<Vec<f64>>()
        });
        for (&cell, part) in design.members.items.iter().zip(with_block.iter().flatten()) {
            variances[cell as usize] += part;
        }
        variances
    }
}
