//! The L-BFGS correction to an approximate inverse curvature H₀ (Nocedal 1980).
//!
//! ```text
//! H_k = (1 − ρ s yᵀ) H_(k−1) (1 − ρ y sᵀ) + ρ s sᵀ      ρ = 1 / sᵀy
//! ```
//!
//! Here s is a step, and y the fall in gradient that it caused. Everything is inlined, so that
//! the refit kernel compiles it for the vector width of its caller.

use super::vectors::{Scalar, add_scaled, dot};

/// A step longer than this, in logits, says little about the curvature where it ended.
const LONGEST_STEP: f64 = 0.5;

pub struct CurvaturePair<T> {
    s: Vec<T>,
    y: Vec<T>,
    /// Zero where the pair is unusable, which leaves H unchanged.
    rho: T,
}

impl<T: Scalar> CurvaturePair<T> {
    #[inline(always)]
    pub fn new(step: Vec<T>, gradient_fall: Vec<T>, length: T) -> Self {
        let rho = dot(&step, &gradient_fall).zip(length, |product, length| {
            if product > 0.0 && length < LONGEST_STEP { 1.0 / product } else { 0.0 }
        });
        Self { s: step, y: gradient_fall, rho }
    }
}

/// The last `PAIRS` curvature pairs, the oldest first.
#[derive(Default)]
pub struct Lbfgs<T, const PAIRS: usize> {
    pairs: Vec<CurvaturePair<T>>,
}

impl<T: Scalar, const PAIRS: usize> Lbfgs<T, PAIRS> {
    #[inline(always)]
    pub fn push(&mut self, pair: CurvaturePair<T>) {
        if self.pairs.len() == PAIRS {
            self.pairs.remove(0);
        }
        self.pairs.push(pair);
    }

    /// H·gradient, by the two-loop recursion. `initial` multiplies by H₀.
    #[inline(always)]
    pub fn direction(&self, gradient: &[T], initial: impl FnOnce(Vec<T>) -> Vec<T>) -> Vec<T> {
        let mut remainder = gradient.to_vec();
        let mut alphas = [T::default(); PAIRS];
        for (pair, alpha) in self.pairs.iter().zip(&mut alphas).rev() {
            *alpha = dot(&pair.s, &remainder) * pair.rho;
            add_scaled(&mut remainder, T::default() - *alpha, &pair.y);
        }
        let mut direction = initial(remainder);
        for (pair, alpha) in self.pairs.iter().zip(alphas) {
            let beta = dot(&pair.y, &direction) * pair.rho;
            add_scaled(&mut direction, alpha - beta, &pair.s);
        }
        direction
    }
}

impl<const PAIRS: usize> Lbfgs<f64, PAIRS> {
    /// Keeps a usable pair. After an unusable one, the earlier ones describe somewhere else.
    pub fn push_or_restart(&mut self, pair: CurvaturePair<f64>) {
        if pair.rho > 0.0 {
            self.push(pair);
        } else {
            self.restart();
        }
    }

    /// Forgets every pair, and tells whether there was any.
    pub fn restart(&mut self) -> bool {
        !std::mem::take(&mut self.pairs).is_empty()
    }
}
