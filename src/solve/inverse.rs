//! Parts of I⁻¹ that cost far less than the whole: single entries, the robust variances, and a
//! solve among one cluster's parameters. The largest term is eliminated as in [`Factor`].

use nalgebra::DMatrix;

use super::dense::{self, PANEL};
use super::design::Design;
use super::factor::{Factor, is_full, panel};
use super::information::Information;
use super::lanes::{Lanes, WIDTH};
use super::parallel::{PARALLEL_WORK, sum_in_parts};
use super::vectors::{add_scaled, densify, dot, sparse_dot};
use crate::vectorised::vectorised;

/// The most numbers that are kept for this.
const MOST_ENTRIES: usize = 1 << 23;

/// Up to this many parameters, a product with all of I⁻¹ is quicker than a solve.
const FEW_PARAMS: usize = 128;
// Threads wait for the one that finds I⁻¹, so its solves must be too small to be shared out.
const _: () = assert!(FEW_PARAMS * FEW_PARAMS < PARALLEL_WORK / 2);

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
                    let shared = self.ratios_times(design, i, dense::column(coupling, j));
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
            let squares = self.forms(design, &dense::product(inverse, &right));
            variances = self.with_products(design, inverse, |j, solved| {
                let entries = design.border.get(j).iter().zip(leftover(j));
                let cross: f64 = entries.map(|(&i, value)| value * solved[i as usize]).sum();
                let d = self.inverse_diagonal[j];
                meat.diagonal[j] * d * d - 2.0 * d * cross + squares[j]
            });
        }
        variances.extend((0..m).map(|i| dot(dense::column(inverse, i), dense::column(&right, i))));
        variances
    }
}

/// I⁻¹g among the few parameters that one cluster touches, at a cost that does not grow with
/// the others. With U and S as in [`Factor`], for the largest term's levels j:
///
/// ```text
/// y = S⁻¹ (g − Σ_j U_j g_j)      x_j = g_j / D_j − U_j · y
/// ```
///
/// A set of parameters, with room to solve among them. It is meant to be used again and again.
pub struct Patch<'a> {
    design: &'a Design,
    factor: &'a Factor,
    /// For each band of rows of I⁻¹, its columns. It is empty unless the parameters are few.
    bands: &'a [Lanes],
    /// The parameters that the cells have.
    pub params: Vec<usize>,
    is_listed: Vec<bool>,
    /// Places in S: those of the parameters, and those that border on them.
    places: Vec<usize>,
    is_placed: Vec<bool>,
    right_side: Vec<f64>,
    solution: Vec<f64>,
}

impl<'a> Patch<'a> {
    pub fn new(design: &'a Design, factor: &'a Factor) -> Self {
        let params = design.params;
        let bands = || {
            let mut bands = vec![Lanes::default(); params.div_ceil(WIDTH) * params];
            for j in 0..params {
                let column = factor.solve(design, &densify(&[(j, 1.0)], params));
                for (i, entry) in column.into_iter().enumerate() {
                    bands[i / WIDTH * params + j].0[i % WIDTH] = entry;
                }
            }
            bands
        };
        Self {
            design,
            factor,
            bands: if params <= FEW_PARAMS { factor.bands.get_or_init(bands) } else { &[] },
            params: Vec::new(),
            is_listed: vec![false; design.params],
            places: Vec::new(),
            is_placed: vec![false; design.dense()],
            right_side: vec![0.0; design.dense()],
            solution: vec![0.0; design.dense()],
        }
    }

    /// Makes it the set of these cells' parameters.
    pub fn cover(&mut self, cells: impl Iterator<Item = usize>) {
        let design = self.design;
        for param in self.params.drain(..) {
            self.is_listed[param] = false;
        }
        for place in self.places.drain(..) {
            self.is_placed[place] = false;
        }
        let mut list = |param: usize| {
            if !std::mem::replace(&mut self.is_listed[param], true) {
                self.params.push(param);
            }
        };
        cells.for_each(|cell| design.entries(cell, |param, _| list(param)));
        design.tie.into_iter().for_each(list);
        if self.bands.is_empty() {
            (0..self.params.len()).for_each(|k| self.add_places(self.params[k]));
        }
    }

    fn add_places(&mut self, param: usize) {
        let design = self.design;
        match param.checked_sub(design.block) {
            Some(place) => self.place(place),
            None if self.is_full() => {}
            None => {
                for &place in design.border.get(param) {
                    self.place(place as usize);
                }
            }
        }
    }

    fn place(&mut self, place: usize) {
        if !std::mem::replace(&mut self.is_placed[place], true) {
            self.places.push(place);
        }
    }

    fn is_full(&self) -> bool {
        self.places.len() == self.is_placed.len()
    }

    /// Reads `g` only at [`Self::params`], which is also where `x` may be read.
    pub fn solve(&mut self, g: &[f64], x: &mut [f64]) {
        vectorised(
            #[inline(always)]
            || if self.bands.is_empty() { self.solve_inline(g, x) } else { self.multiply(g, x) },
        );
    }

    #[inline(always)]
    fn multiply(&self, g: &[f64], x: &mut [f64]) {
        for (x, band) in x.chunks_mut(WIDTH).zip(self.bands.chunks(g.len())) {
            let mut sum = Lanes::default();
            for &param in &self.params {
                sum += band[param] * g[param];
            }
            x.copy_from_slice(&sum.0[..x.len()]);
        }
    }

    #[inline(always)]
    fn solve_inline(&mut self, g: &[f64], x: &mut [f64]) {
        let Self { design, factor, .. } = *self;
        for &place in &self.places {
            self.right_side[place] = 0.0;
        }
        for &param in &self.params {
            match param.checked_sub(design.block) {
                Some(place) => self.right_side[place] += g[param],
                None => factor.add_ratios(design, param, -g[param], &mut self.right_side),
            }
        }
        let inverse = factor.dense_inverse();
        if self.is_full() {
            self.solution.fill(0.0);
            for (place, &value) in self.right_side.iter().enumerate() {
                add_scaled(&mut self.solution, value, dense::column(inverse, place));
            }
        } else {
            for &place in &self.places {
                let column = dense::column(inverse, place);
                self.solution[place] =
                    self.places.iter().map(|&other| column[other] * self.right_side[other]).sum();
            }
        }
        for &param in &self.params {
            x[param] = match param.checked_sub(design.block) {
                Some(place) => self.solution[place],
                None => {
                    let shared = factor.ratios_times(design, param, &self.solution);
                    g[param] * factor.inverse_diagonal[param] - shared
                }
            };
        }
    }
}
