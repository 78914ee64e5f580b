//! The sandwich aᵀ I⁻¹ (Σ_g v_g v_gᵀ) I⁻¹ a, for many sparse vectors a and v_g, at a cost that does
//! not grow with the largest term. With D, U and S as in [`Factor`], and j that term's levels:
//!
//! ```text
//! q = a − Σ_j U_j a_j      p_g = v_g − Σ_j U_j v_gj      o_g = Σ_j a_j v_gj / D_j
//! v_gᵀ I⁻¹ a = o_g + p_gᵀ S⁻¹ q
//! ```
//!
//! Few of the o_g are nonzero, and the squares of the other part sum to one matrix.

use nalgebra::DMatrix;
use rayon::prelude::*;

use super::dense;
use super::design::Design;
use super::factor::Factor;
use super::information::summed_squares;
use super::vectors::{Sparse, add_scaled, sparse_dot, sparsify};

/// aᵀ M a
fn square(matrix: &DMatrix<f64>, a: &[(usize, f64)]) -> f64 {
    a.iter().map(|&(i, value)| value * sparse_dot(a, dense::column(matrix, i))).sum()
}

impl Factor {
    /// What is left of a vector among the dense parameters, once the largest term is eliminated.
    fn reduced(&self, design: &Design, a: &[(usize, f64)]) -> Sparse {
        let mut reduced = vec![0.0; design.dense()];
        for &(param, value) in a {
            match param.checked_sub(design.block) {
                Some(place) => reduced[place] += value,
                None => self.add_ratios(design, param, -value, &mut reduced),
            }
        }
        sparsify(reduced)
    }

    /// aᵀI⁻¹a, for a vector with few entries and each parameter once.
    pub fn sparse_variance(&self, design: &Design, a: &[(usize, f64)]) -> f64 {
        let in_block = a.iter().filter(|&&(param, _)| param < design.block);
        let own: f64 = in_block.map(|&(j, value)| value * value * self.inverse_diagonal[j]).sum();
        own + square(self.dense_inverse(), &self.reduced(design, a))
    }
}

pub struct SparseSandwich<'a> {
    design: &'a Design,
    factor: &'a Factor,
    /// For each level j, the vectors g that have it, with v_gj / D_j.
    of_level: Vec<Sparse>,
    /// p_g
    reduced: Vec<Sparse>,
    /// S⁻¹ (Σ p pᵀ) S⁻¹
    core: DMatrix<f64>,
}

impl<'a> SparseSandwich<'a> {
    pub fn new(design: &'a Design, factor: &'a Factor, vectors: &[Sparse]) -> Self {
        let mut of_level = vec![Sparse::new(); design.block];
        for (g, vector) in vectors.iter().enumerate() {
            for &(j, value) in vector.iter().filter(|&&(param, _)| param < design.block) {
                of_level[j].push((g, value * factor.inverse_diagonal[j]));
            }
        }
        let reduced: Vec<Sparse> =
            vectors.par_iter().map(|vector| factor.reduced(design, vector)).collect();
        let inverse = factor.dense_inverse();
        let middle = summed_squares(&reduced, design.dense());
        let core = dense::product(inverse, &dense::product(&middle, inverse));
        Self { design, factor, of_level, reduced, core }
    }

    /// The sandwich of each of `count` vectors.
    pub fn of_each(&self, count: usize, vector: impl Fn(usize) -> Sparse + Sync) -> Vec<f64> {
        let zeros = || vec![0.0; self.reduced.len()];
        (0..count).into_par_iter().map_init(zeros, |own, i| self.of(&vector(i), own)).collect()
    }

    /// `own` is room for the o_g. It is all zeros before and after.
    fn of(&self, a: &[(usize, f64)], own: &mut [f64]) -> f64 {
        let q = self.factor.reduced(self.design, a);
        let mut solved = vec![0.0; self.design.dense()];
        for &(place, value) in &q {
            add_scaled(&mut solved, value, dense::column(self.factor.dense_inverse(), place));
        }
        let levels = || a.iter().filter(|&&(param, _)| param < self.design.block);
        for &(j, value) in levels() {
            for &(g, ratio) in &self.of_level[j] {
                own[g] += value * ratio;
            }
        }
        let mut sum = square(&self.core, &q);
        for &(g, _) in levels().flat_map(|&(j, _)| &self.of_level[j]) {
            let own = std::mem::take(&mut own[g]);
            if own != 0.0 {
                sum += own * (own + 2.0 * sparse_dot(&self.reduced[g], &solved));
            }
        }
        sum.max(0.0)
    }
}
