//! Arithmetic on plain vectors.

use std::ops::{AddAssign, Mul, Sub};

/// A vector given by its nonzero entries.
pub type Sparse = Vec<(usize, f64)>;

/// One number, or one for each lane of a batch.
pub trait Scalar: Copy + Default + AddAssign + Sub<Output = Self> + Mul<Output = Self> {
    /// `f` of each pair of numbers in the same lane.
    fn zip(self, other: Self, f: impl Fn(f64, f64) -> f64) -> Self;
}

impl Scalar for f64 {
    #[inline(always)]
    fn zip(self, other: Self, f: impl Fn(f64, f64) -> f64) -> Self {
        f(self, other)
    }
}

#[inline(always)]
pub fn dot<T: Scalar>(a: &[T], b: &[T]) -> T {
    let mut sum = T::default();
    for (a, b) in a.iter().zip(b) {
        sum += *a * *b;
    }
    sum
}

/// `y += a · x`
#[inline(always)]
pub fn add_scaled<T: Scalar>(y: &mut [T], a: T, x: &[T]) {
    for (y, x) in y.iter_mut().zip(x) {
        *y += a * *x;
    }
}

/// `a − b`
pub fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

pub fn sparse_dot(sparse: &[(usize, f64)], dense: &[f64]) -> f64 {
    sparse.iter().map(|&(i, value)| value * dense[i]).sum()
}

/// The largest magnitude, or infinity if an entry is not a number.
pub fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |most, v| if v.is_nan() { f64::INFINITY } else { v.abs().max(most) })
}

pub fn densify(sparse: &[(usize, f64)], len: usize) -> Vec<f64> {
    let mut dense = vec![0.0; len];
    for &(i, value) in sparse {
        dense[i] += value;
    }
    dense
}

/// The nonzero entries.
pub fn sparsify(dense: impl IntoIterator<Item = f64>) -> Sparse {
    dense.into_iter().enumerate().filter(|&(_, value)| value != 0.0).collect()
}

/// The same vector with each parameter once, in order.
pub fn merged(mut sparse: Sparse) -> Sparse {
    sparse.sort_by_key(|&(param, _)| param);
    sparse.dedup_by(|later, earlier| {
        let is_same = later.0 == earlier.0;
        if is_same {
            earlier.1 += later.1;
        }
        is_same
    });
    sparse
}
