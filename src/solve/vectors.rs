//! Arithmetic on plain vectors.

/// A vector given by its nonzero entries.
pub type Sparse = Vec<(usize, f64)>;

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `y += a · x`
#[inline(always)]
pub fn add_scaled(y: &mut [f64], a: f64, x: &[f64]) {
    y.iter_mut().zip(x).for_each(|(y, x)| *y += a * x);
}

/// The largest magnitude, or infinity if an entry is not a number.
pub fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |most, v| if v.is_nan() { f64::INFINITY } else { v.abs().max(most) })
}

pub fn densify(sparse: &[(usize, f64)], len: usize) -> Vec<f64> {
    let mut dense = vec![0.0; len];
    sparse.iter().for_each(|&(i, value)| dense[i] += value);
    dense
}
