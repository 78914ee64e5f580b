//! Eight numbers that move together, one for each refit of a batch.
//!
//! Only exactly rounded operations are used, so a lane's result is the same at every vector
//! width and whatever its neighbours hold.

use std::ops::{Add, AddAssign, Div, Mul, Sub, SubAssign};

use crate::solve::vectors::Scalar;

pub const WIDTH: usize = 8;

/// Adding 1.5 · 2⁵² rounds to a whole number and leaves it in the low bits.
const ROUNDER: f64 = 6_755_399_441_055_744.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub struct Lanes(pub [f64; WIDTH]);

impl Lanes {
    #[inline(always)]
    pub fn splat(value: f64) -> Self {
        Self([value; WIDTH])
    }

    #[inline(always)]
    pub fn widened<T: Into<f64> + Copy>(values: &[T; WIDTH]) -> Self {
        let mut wide = Self::default();
        for (wide, &value) in wide.0.iter_mut().zip(values) {
            *wide = value.into();
        }
        wide
    }

    #[inline(always)]
    pub fn narrowed(self) -> [f32; WIDTH] {
        let mut narrow = [0.0; WIDTH];
        for (narrow, value) in narrow.iter_mut().zip(self.0) {
            *narrow = value as f32;
        }
        narrow
    }

    /// For whole numbers from 0 to 255.
    #[inline(always)]
    pub fn as_bytes(self) -> [u8; WIDTH] {
        let mut bytes = [0; WIDTH];
        for (byte, value) in bytes.iter_mut().zip(self.0) {
            *byte = (value + ROUNDER).to_bits() as u8;
        }
        bytes
    }

    /// Whether any lane does. It has no branch for each.
    #[inline(always)]
    pub fn differs(self, other: Self) -> bool {
        let mut differs = false;
        for lane in 0..WIDTH {
            differs |= self.0[lane] != other.0[lane];
        }
        differs
    }

    #[inline(always)]
    pub fn zip(mut self, other: Self, f: impl Fn(f64, f64) -> f64) -> Self {
        for lane in 0..WIDTH {
            self.0[lane] = f(self.0[lane], other.0[lane]);
        }
        self
    }

    #[inline(always)]
    pub fn map(self, f: impl Fn(f64) -> f64) -> Self {
        self.zip(self, |value, _| f(value))
    }

    /// How far from zero [`Self::exp_near_zero`] holds.
    pub const NEAR_ZERO: f64 = 0.15;

    /// eˣ to a relative 2e-8 at the ends of its range, and far better within.
    #[inline(always)]
    pub fn exp_near_zero(self) -> Self {
        let square = self * self;
        let low = Self::splat(1.0) + self;
        let middle = Self::splat(0.5) + self * (1.0 / 6.0);
        let high = Self::splat(1.0 / 24.0) + self * (1.0 / 120.0);
        low + square * (middle + square * high)
    }

    /// eˣ to a relative 1e-14, for |x| up to 700 and saturating beyond.
    #[inline(always)]
    pub fn exp(self) -> Self {
        const TAYLOR: [f64; 12] = {
            let mut terms = [1.0; 12];
            let mut k = 1;
            while k < 12 {
                terms[k] = terms[k - 1] / k as f64;
                k += 1;
            }
            terms
        };
        let x = self
            .map(|x| if x > 700.0 { 700.0 } else { x })
            .map(|x| if x < -700.0 { -700.0 } else { x });
        let rounded = x * std::f64::consts::LOG2_E + Self::splat(ROUNDER);
        let r = x - (rounded - Self::splat(ROUNDER)) * std::f64::consts::LN_2;
        let square = r * r;
        let mut even = Self::splat(TAYLOR[10]);
        let mut odd = Self::splat(TAYLOR[11]);
        for k in [8, 6, 4, 2, 0] {
            even = even * square + Self::splat(TAYLOR[k]);
            odd = odd * square + Self::splat(TAYLOR[k + 1]);
        }
        (even + odd * r) * rounded.map(|k| f64::from_bits(k.to_bits().wrapping_add(1023) << 52))
    }
}

/// Adds `lanes` times each value to its sum. Given one plain loop, the compiler would vectorise
/// across the values, and spend its time on transposing.
#[inline(always)]
pub fn add_multiples(sums: &mut [Lanes], lanes: Lanes, values: &[f64]) {
    let (fours, rest) = sums[..values.len()].as_chunks_mut::<4>();
    let (value_fours, value_rest) = values.as_chunks::<4>();
    for (sums, values) in fours.iter_mut().zip(value_fours) {
        for k in 0..4 {
            sums[k] += lanes * values[k];
        }
    }
    for (sum, &value) in rest.iter_mut().zip(value_rest) {
        *sum += lanes * value;
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $op:tt),*) => {$(
        impl $name for Lanes {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, |a, b| a $op b)
            }
        }
    )*};
}
operators!(Add add +, Sub sub -, Mul mul *, Div div /);

impl Mul<f64> for Lanes {
    type Output = Self;
    #[inline(always)]
    fn mul(self, scale: f64) -> Self {
        self * Self::splat(scale)
    }
}

impl AddAssign for Lanes {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Lanes {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Scalar for Lanes {
    #[inline(always)]
    fn zip(self, other: Self, f: impl Fn(f64, f64) -> f64) -> Self {
        Self::zip(self, other, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_matches_the_standard_library() {
        for x in (-6000..6000).map(|i| f64::from(i) * 0.1003) {
            assert!((Lanes::splat(x).exp().0[3] / x.exp() - 1.0).abs() < 2e-13, "at {x}");
        }
    }
}
