//! The Fisher information, and any other weighted sum of the cells' outer products.
//!
//! ```text
//! I = Σ_c w_c · x_c x_cᵀ = | D   B |      D diagonal, B sparse, A dense
//!                          | Bᵀ  A |
//! ```
//!
//! A cell's row x_c holds one ±1 per term, so a cell costs terms² updates.

use std::ops::Range;

use nalgebra::DMatrix;
use rayon::prelude::*;

use super::dense::{self, PANEL};
use super::design::Design;
use super::parallel::{filled, shared_out, sum_in_parts};
use super::vectors::{Sparse, add_scaled, dot, sparse_dot};
use crate::vectorised::vectorised;

/// Second derivatives by cell: in η, in η and τ, and summed in τ.
#[derive(Clone, Debug, Default)]
pub struct Curvature {
    pub weights: Vec<f64>,
    pub cross: Vec<f64>,
    pub tie: f64,
}

impl Curvature {
    pub fn of(weights: Vec<f64>) -> Self {
        Self { weights, ..Self::default() }
    }
}

#[derive(Clone, Debug)]
pub struct Information {
    pub(super) diagonal: Vec<f64>,
    /// The entries of B, in the order of the design's border.
    pub(super) border: Vec<f64>,
    pub(super) dense: DMatrix<f64>,
}

/// Adds each pair of a cell's dense entries once, to a matrix that is then added to its transpose.
fn add_cells(design: &Design, weights: &[f64], cells: Range<usize>, half: &mut [f64]) {
    let block = design.block;
    let m = design.dense();
    let skip = usize::from(block > 0);
    let first_number = design.first_number - block;
    design.unrolled(
        #[inline(always)]
        |slots| {
            let signs = &design.signs[..slots];
            let rows = design.slots[cells.start * slots..].chunks_exact(slots);
            for (params, w) in rows.zip(&weights[cells.clone()]) {
                for s in (0..slots).filter(|&s| s >= skip) {
                    let i = params[s] as usize - block;
                    half[i * m + i] += w / 2.0;
                    for t in (0..s).filter(|&t| t >= skip) {
                        half[i * m + params[t] as usize - block] += w * (signs[s] * signs[t]);
                    }
                }
            }
        },
    );
    design.unrolled_numbers(
        #[inline(always)]
        |numeric| {
            for cell in cells {
                let w = weights[cell];
                let numbers = &design.numbers[cell * numeric..][..numeric];
                let mut add = |i: usize, scale: f64| {
                    add_scaled(&mut half[i * m + first_number..][..numeric], scale, numbers);
                };
                for (&param, sign) in design.slots_of(cell).iter().zip(&design.signs).skip(skip) {
                    add(param as usize - block, w * sign);
                }
                for (q, value) in numbers.iter().enumerate() {
                    add(first_number + q, w * value / 2.0);
                }
            }
        },
    );
}

/// A
fn dense_part(design: &Design, weights: &[f64]) -> DMatrix<f64> {
    let m = design.dense();
    let fill = |cells, half: &mut [f64]| add_cells(design, weights, cells, half);
    let half = sum_in_parts(design.cells, design.work(), m * m, fill);
    let mut dense = DMatrix::from_vec(m, m, half);
    dense::add_transpose(&mut dense);
    dense
}

/// D and B
fn block_part(design: &Design, weights: &[f64]) -> (Vec<f64>, Vec<f64>) {
    let of_level = |row: &mut Vec<f64>, (j, border): (usize, &mut [f64])| {
        let row = &mut row[..];
        for &cell in design.members.get(j) {
            let w = weights[cell as usize] * design.signs[0];
            design.entries(cell as usize, |param, value| row[param] += w * value);
        }
        for (entry, &i) in border.iter_mut().zip(design.border.get(j)) {
            *entry = std::mem::take(&mut row[design.block + i as usize]);
        }
        row[j]
    };
    let mut border = filled(0.0, design.border.items.len());
    let levels = shared_out(design.block, design.work()).zip(design.border.divided(&mut border));
    (levels.map_init(|| vec![0.0; design.params], of_level).collect(), border)
}

impl Information {
    /// `prior` is each parameter's prior precision, or empty.
    pub fn assemble(design: &Design, curvature: &Curvature, prior: &[f64]) -> Self {
        let dense = dense_part(design, &curvature.weights);
        let (diagonal, border) = block_part(design, &curvature.weights);
        let mut information = Self { diagonal, border, dense };
        let block = design.block;
        if let Some(tie) = design.tie.filter(|_| !curvature.cross.is_empty()) {
            let cross = design.transposed(|cell| curvature.cross[cell]);
            for (j, &value) in cross[..block].iter().enumerate() {
                information.border[design.border.range(j).end - 1] = value;
            }
            for (i, &value) in cross[block..].iter().enumerate() {
                information.dense[(i, tie - block)] = value;
                information.dense[(tie - block, i)] = value;
            }
            information.dense[(tie - block, tie - block)] = curvature.tie;
        }
        for (param, &precision) in prior.iter().enumerate() {
            match param.checked_sub(block) {
                Some(i) => information.dense[(i, i)] += precision,
                None => information.diagonal[param] += precision,
            }
        }
        information
    }

    pub fn diagonal_entry(&self, param: usize) -> f64 {
        match param.checked_sub(self.diagonal.len()) {
            Some(i) => self.dense[(i, i)],
            None => self.diagonal[param],
        }
    }

    /// I·v
    pub fn times(&self, design: &Design, v: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; design.params];
        let (own, rest) = product.split_at_mut(design.block);
        let (v_own, v_rest) = v.split_at(design.block);
        for (j, own) in own.iter_mut().enumerate() {
            *own = self.diagonal[j] * v_own[j];
            for (&b, &i) in self.border[design.border.range(j)].iter().zip(design.border.get(j)) {
                *own += b * v_rest[i as usize];
                rest[i as usize] += b * v_own[j];
            }
        }
        for (i, &value) in v_rest.iter().enumerate().filter(|(_, value)| **value != 0.0) {
            add_scaled(rest, value, dense::column(&self.dense, i));
        }
        product
    }
}

/// Σ v vᵀ, for vectors that have each of `size` parameters at most once.
pub(super) fn summed_squares(vectors: &[Sparse], size: usize) -> DMatrix<f64> {
    let work = vectors.iter().map(|vector| vector.len().pow(2)).sum();
    let are_full = 8 * work > vectors.len() * size * size;
    let in_panels = |part: Range<usize>, half: &mut [f64]| {
        for vectors in vectors[part].chunks(PANEL) {
            let mut panel = DMatrix::zeros(size, vectors.len());
            for (column, vector) in panel.as_mut_slice().chunks_mut(size).zip(vectors) {
                vector.iter().for_each(|&(i, value)| column[i] = value);
            }
            dense::add_square(half, &panel);
        }
    };
    // Each pair of entries goes in once, on either side of the diagonal.
    let skipping_zeros = |part: Range<usize>, half: &mut [f64]| {
        for vector in &vectors[part] {
            for (k, &(i, a)) in vector.iter().enumerate() {
                let column = &mut half[i * size..][..size];
                for &(j, b) in &vector[..=k] {
                    column[j] += a * b;
                }
            }
        }
    };
    let half = sum_in_parts(vectors.len(), work, size * size, |part, half| {
        if are_full { in_panels(part, half) } else { skipping_zeros(part, half) }
    });
    let mut sum = DMatrix::from_vec(size, size, half);
    dense::add_transpose(&mut sum);
    // The diagonal is its own mirror image, and so has been added twice.
    sum.set_diagonal(&(sum.diagonal() / 2.0));
    sum
}

/// Up to this many parameters, many vectors are summed into one matrix.
const SUMMED_PARAMS: usize = 1_000;

/// A sum of outer products Σ v vᵀ of sparse vectors, such as one for each cluster.
#[derive(Clone, Debug)]
pub enum OuterSum {
    Listed(Vec<Sparse>),
    Summed(DMatrix<f64>),
}

impl OuterSum {
    /// One that is to have so many `vectors`.
    pub fn empty(vectors: usize, params: usize) -> Self {
        if params > SUMMED_PARAMS || vectors <= 2 * params {
            Self::Listed(Vec::new())
        } else {
            Self::Summed(DMatrix::zeros(params, params))
        }
    }

    pub fn new(vectors: Vec<Sparse>, params: usize) -> Self {
        Self::summed(&vectors, params).unwrap_or(Self::Listed(vectors))
    }

    /// Their sum as one matrix, if that is quicker to multiply by than they are.
    pub fn summed(vectors: &[Sparse], params: usize) -> Option<Self> {
        let entries: usize = vectors.iter().map(Vec::len).sum();
        let are_many = vectors.len() > 2 * params || 4 * entries > params * params;
        (params <= SUMMED_PARAMS && are_many).then(|| Self::Summed(summed_squares(vectors, params)))
    }

    pub fn add(&mut self, vectors: Vec<Sparse>) {
        match self {
            Self::Listed(all) => all.extend(vectors),
            Self::Summed(sum) => *sum += summed_squares(&vectors, sum.nrows()),
        }
    }

    /// The same sum in its quicker form.
    pub fn compacted(self, params: usize) -> Self {
        match self {
            Self::Listed(vectors) => Self::new(vectors, params),
            summed => summed,
        }
    }

    /// The vectors, if there are so few that one solve for each beats one for each parameter.
    pub fn few(&self, params: usize) -> Option<&[Sparse]> {
        match self {
            Self::Listed(vectors) if vectors.len() <= 2 * params => Some(vectors),
            _ => None,
        }
    }

    /// The vectors, if there are so many that a [`super::SparseSandwich`] of them beats solves.
    pub fn many(&self, design: &Design) -> Option<&[Sparse]> {
        match self {
            Self::Listed(vectors) if vectors.len() > design.dense() => Some(vectors),
            _ => None,
        }
    }

    pub fn times(&self, z: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; z.len()];
        match self {
            Self::Listed(vectors) => {
                for vector in vectors {
                    let along = sparse_dot(vector, z);
                    for &(j, value) in vector {
                        product[j] += along * value;
                    }
                }
            }
            Self::Summed(matrix) => vectorised(
                #[inline(always)]
                || {
                    for (column, &z) in matrix.as_slice().chunks(z.len()).zip(z) {
                        add_scaled(&mut product, z, column);
                    }
                },
            ),
        }
        product
    }

    /// Σ (v · z)²
    pub fn squares_along(&self, z: &[f64]) -> f64 {
        match self {
            Self::Listed(vectors) => vectors.iter().map(|v| sparse_dot(v, z).powi(2)).sum(),
            Self::Summed(_) => dot(z, &self.times(z)),
        }
    }
}
