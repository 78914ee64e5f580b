//! Dense symmetric matrices: nalgebra holds them, and faer's blocked kernels do the cubic work.
//! Large ones are cut into panels of a fixed width, so rounding is the same on any number of threads.

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, MatMut, MatRef, Par};
use nalgebra::DMatrix;

use super::parallel::on_own_threads;
use super::vectors::{add_scaled, dot};

/// From this many columns, the work on a matrix is shared between threads.
pub const LARGE: usize = 512;

/// Sparse vectors that are laid out in full at one time, for a matrix product.
pub const PANEL: usize = 128;

/// Gives `work` the columns of `a` in panels, each with the number of its first.
fn in_panels<'a>(mut a: MatMut<'a, f64>, work: impl Fn(usize, MatMut<'a, f64>) + Sync) {
    let is_large = a.ncols() >= LARGE;
    let width = if is_large { 192 } else { 64 };
    let mut panels = Vec::new();
    for first in (0..a.ncols()).step_by(width) {
        let columns = width.min(a.ncols());
        let (panel, rest) = a.split_at_col_mut(columns);
        panels.push((first, panel));
        a = rest;
    }
    let threads = if is_large { rayon::current_num_threads() } else { 1 };
    on_own_threads(panels, threads, |(first, panel)| work(first, panel));
}

fn view(a: &DMatrix<f64>) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice(a.as_slice(), a.nrows(), a.ncols())
}

fn view_mut(a: &mut DMatrix<f64>) -> MatMut<'_, f64> {
    let (rows, columns) = a.shape();
    MatMut::from_column_major_slice_mut(a.as_mut_slice(), rows, columns)
}

pub fn column(a: &DMatrix<f64>, j: usize) -> &[f64] {
    &a.as_slice()[j * a.nrows()..][..a.nrows()]
}

/// Visits each pair of mirrored entries, in tiles that fit the cache.
fn mirrored(a: &mut DMatrix<f64>, new: impl Fn(f64, f64) -> f64) {
    const TILE: usize = 32;
    let m = a.nrows();
    let a = a.as_mut_slice();
    for left in (0..m).step_by(TILE) {
        for top in (left..m).step_by(TILE) {
            for j in left..m.min(left + TILE) {
                for i in top.max(j)..m.min(top + TILE) {
                    let value = new(a[j * m + i], a[i * m + j]);
                    a[j * m + i] = value;
                    a[i * m + j] = value;
                }
            }
        }
    }
}

/// A ← A + Aᵀ
pub fn add_transpose(a: &mut DMatrix<f64>) {
    mirrored(a, |lower, upper| lower + upper);
}

/// Replaces the lower triangle by its Cholesky factor, taking the columns in order. A column
/// whose pivot is not above its `floor` depends on the earlier ones: it is marked in `dropped`
/// and replaced by a column of the identity, as are those marked on entry.
pub fn cholesky(a: &mut DMatrix<f64>, floor: &[f64], dropped: &mut [bool]) {
    factorise(view_mut(a), floor, dropped);
    for j in (0..a.nrows()).filter(|&j| dropped[j]) {
        for i in 0..j {
            a[(j, i)] = 0.0;
        }
    }
}

fn factorise_unblocked(mut a: MatMut<'_, f64>, floor: &[f64], dropped: &mut [bool]) {
    let m = a.nrows();
    for j in 0..m {
        dropped[j] |= a[(j, j)].is_nan() || a[(j, j)] <= floor[j];
        a[(j, j)] = if dropped[j] { 1.0 } else { a[(j, j)].sqrt() };
        let scale = if dropped[j] { 0.0 } else { 1.0 / a[(j, j)] };
        for i in j + 1..m {
            a[(i, j)] *= scale;
        }
        for k in j + 1..m {
            let multiplier = a[(k, j)];
            for i in k..m {
                a[(i, k)] -= multiplier * a[(i, j)];
            }
        }
    }
}

fn factorise(a: MatMut<'_, f64>, floor: &[f64], dropped: &mut [bool]) {
    if a.nrows() <= 24 {
        return factorise_unblocked(a, floor, dropped);
    }
    let half = a.nrows() / 2;
    let (mut head, _, mut below, mut tail) = a.split_at_mut(half, half);
    factorise(head.rb_mut(), &floor[..half], &mut dropped[..half]);
    let factor = head.rb();
    in_panels(below.rb_mut().transpose_mut(), |_, rows| {
        solve_lower_triangular_in_place(factor, rows, Par::Seq);
    });
    for j in (0..half).filter(|&j| dropped[j]) {
        below.rb_mut().col_mut(j).fill(0.0);
    }
    let below = below.rb();
    in_panels(tail.rb_mut(), |first, panel| {
        let width = panel.ncols();
        let (square, under) =
            panel.subrows_mut(first, below.nrows() - first).split_at_row_mut(width);
        let (own, later) = below.get(first.., ..).split_at_row(width);
        rank_update(square, -1.0, own);
        faer::linalg::matmul::matmul(under, Accum::Add, later, own.transpose(), -1.0, Par::Seq);
    });
    factorise(tail, &floor[half..], &mut dropped[half..]);
}

/// Adds the lower triangle of `scale` · A Aᵀ.
fn rank_update(target: MatMut<'_, f64>, scale: f64, a: MatRef<'_, f64>) {
    let lower = BlockStructure::TriangularLower;
    let full = BlockStructure::Rectangular;
    triangular::matmul(target, lower, Accum::Add, a, full, a.transpose(), full, scale, Par::Seq);
}

/// A dot product with four running sums, which the compiler can keep in one vector register.
fn quick_dot(a: &[f64], b: &[f64]) -> f64 {
    let (a4, a_rest) = a.as_chunks::<4>();
    let (b4, b_rest) = b.as_chunks::<4>();
    let mut sums = [0.0; 4];
    for (a, b) in a4.iter().zip(b4) {
        for k in 0..4 {
            sums[k] += a[k] * b[k];
        }
    }
    sums.iter().sum::<f64>() + dot(a_rest, b_rest)
}

/// x ← (L Lᵀ)⁻¹ x
pub fn solve(lower: &DMatrix<f64>, x: &mut [f64]) {
    for j in 0..x.len() {
        let l = column(lower, j);
        let (done, rest) = x.split_at_mut(j + 1);
        done[j] /= l[j];
        if done[j] != 0.0 {
            add_scaled(rest, -done[j], &l[j + 1..]);
        }
    }
    for j in (0..x.len()).rev() {
        let l = column(lower, j);
        x[j] = (x[j] - quick_dot(&l[j + 1..], &x[j + 1..])) / l[j];
    }
}

/// (L Lᵀ)⁻¹
pub fn inverse(lower: &DMatrix<f64>) -> DMatrix<f64> {
    let m = lower.nrows();
    let mut inverse = DMatrix::zeros(m, m);
    // From any column on, the inverse is that of the factor's own trailing block.
    in_panels(view_mut(&mut inverse), |first, panel| {
        let trailing = view(lower).get(first.., first..);
        let mut columns = panel.subrows_mut(first, m - first);
        for j in 0..columns.ncols() {
            columns[(j, j)] = 1.0;
        }
        solve_lower_triangular_in_place(trailing, columns.rb_mut(), Par::Seq);
        solve_upper_triangular_in_place(trailing.transpose(), columns, Par::Seq);
    });
    mirrored(&mut inverse, |lower, _| lower);
    inverse
}

/// The diagonal of (L Lᵀ)⁻¹, which is the squared lengths of the columns of L⁻¹.
pub fn inverse_diagonal(lower: &DMatrix<f64>) -> Vec<f64> {
    const WIDTH: usize = 256;
    let m = lower.nrows();
    let mut diagonal = vec![0.0; m];
    let panels = diagonal.chunks_mut(WIDTH).enumerate().collect();
    on_own_threads(panels, rayon::current_num_threads(), |(panel, own): (usize, &mut [f64])| {
        let first = panel * WIDTH;
        let mut columns = DMatrix::identity(m - first, own.len());
        solve_lower_triangular_in_place(
            view(lower).get(first.., first..),
            view_mut(&mut columns),
            Par::Seq,
        );
        for (j, entry) in own.iter_mut().enumerate() {
            *entry = quick_dot(column(&columns, j), column(&columns, j));
        }
    });
    diagonal
}

/// Adds the lower triangle of A Aᵀ to a matrix that is given column by column.
pub fn add_square(sum: &mut [f64], a: &DMatrix<f64>) {
    let target = MatMut::from_column_major_slice_mut(sum, a.nrows(), a.nrows());
    rank_update(target, 1.0, view(a));
}

pub fn product(a: &DMatrix<f64>, b: &DMatrix<f64>) -> DMatrix<f64> {
    let mut product = DMatrix::zeros(a.nrows(), b.ncols());
    let target = view_mut(&mut product);
    faer::linalg::matmul::matmul(target, Accum::Replace, view(a), view(b), 1.0, Par::Seq);
    product
}

/// uᵀ A u for each column u, from the lower triangle of A.
pub fn forms(a: &DMatrix<f64>, columns: &DMatrix<f64>) -> Vec<f64> {
    let mut below = DMatrix::zeros(a.nrows(), columns.ncols());
    let lower = BlockStructure::StrictTriangularLower;
    let full = BlockStructure::Rectangular;
    let (target, right) = (view_mut(&mut below), view(columns));
    triangular::matmul(target, full, Accum::Replace, view(a), lower, right, full, 2.0, Par::Seq);
    let diagonal = a.diagonal();
    let form = |(product, u): (&mut [f64], &[f64])| {
        for ((product, entry), u) in product.iter_mut().zip(diagonal.as_slice()).zip(u) {
            *product += entry * u;
        }
        quick_dot(product, u)
    };
    let m = a.nrows();
    below.as_mut_slice().chunks_mut(m).zip(columns.as_slice().chunks(m)).map(form).collect()
}
