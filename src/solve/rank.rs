//! Which directions of θ the played cells leave undetermined: the null space of X.
//!
//! Every played cell counts once, whatever its games, so the answer does not depend on how
//! lopsided the counts are. Of parameters that depend on each other, the last is pinned.

use super::design::Design;
use super::factor::Factor;
use super::information::{Curvature, Information};
use super::vectors::{Sparse, add_scaled, densify, sparsify};

pub struct Rank {
    gram: Information,
    factor: Factor,
    held: Vec<bool>,
}

impl Rank {
    /// Parameters marked in `held` are not part of the model. One with a positive `prior` is
    /// determined by that prior.
    pub fn of(
        design: &Design,
        played: impl Fn(usize) -> bool,
        prior: &[f64],
        held: &[bool],
    ) -> Self {
        let weights = (0..design.cells).map(|cell| f64::from(played(cell))).collect();
        let mut extra: Vec<f64> =
            prior.iter().map(|&precision| f64::from(precision > 0.0)).collect();
        extra.resize(design.params, 0.0);
        if let Some(tie) = design.tie {
            extra[tie] = 1.0;
        }
        let gram = Information::assemble(design, &Curvature::of(weights), &extra);
        // A true pivot among ±1 columns is at least about 1 / levels, and rounding error is
        // about 1e-16 of the trace.
        let trace: f64 = (0..design.first_number).map(|param| gram.diagonal_entry(param)).sum();
        let floor = |param: usize| {
            if param < design.first_number {
                1e-8 + 1e-13 * trace
            } else {
                1e-10 * gram.diagonal_entry(param)
            }
        };
        let floor: Vec<f64> = (0..design.params).map(floor).collect();
        let factor = Factor::pinning(design, gram.clone(), held, &floor);
        Self { gram, factor, held: held.to_vec() }
    }

    /// Holding these parameters fixed leaves a model of full rank with the same predictions.
    pub fn pinned(&self) -> &[bool] {
        &self.factor.pinned
    }

    /// The pinned parameters that are not held. Each has one null vector.
    pub fn free(&self) -> impl Iterator<Item = usize> {
        (0..self.held.len()).filter(|&param| self.pinned()[param] && !self.held[param])
    }

    /// The null vector that moves `param` by one and no other pinned parameter.
    pub fn null_vector(&self, design: &Design, param: usize) -> Sparse {
        if self.gram.diagonal_entry(param) == 0.0 {
            return vec![(param, 1.0)];
        }
        let mut vector = densify(&[(param, 1.0)], design.params);
        // The second round removes the first one's rounding error.
        for _ in 0..2 {
            let excess = self.factor.solve(design, &self.gram.times(design, &vector));
            add_scaled(&mut vector, -1.0, &excess);
            if vector.iter().all(|value| (value - value.round()).abs() < 1e-9) {
                break;
            }
        }
        let snapped =
            |value: f64| if (value - value.round()).abs() < 1e-8 { value.round() } else { value };
        sparsify(vector.into_iter().map(snapped))
    }

    pub fn null_space(&self, design: &Design) -> Vec<Sparse> {
        self.free().map(|param| self.null_vector(design, param)).collect()
    }
}
