//! The covariance of θ.
//!
//! ```text
//! Wald      I⁻¹
//! floor     I⁻¹ + τ² I⁻¹ (Σ_g m_g m_gᵀ) I⁻¹    m_g what an effect of a cluster adds to its score
//! sandwich  I⁻¹ (Σ_u s_u s_uᵀ + prior) I⁻¹      s_u the score of a game or of a cluster
//! ```
//!
//! A prior's precision enters the middle so that a level with few games keeps the uncertainty
//! that the prior leaves it. With clusters the sum is multiplied by G / (G − 1).

use rayon::prelude::*;

use super::clusters;
use crate::data::{TIE, Tally};
use crate::message::Result;
use crate::model::Fitted;
use crate::solve::{
    Curvature, Information, OuterSum, Sparse, SparseSandwich, add_scaled, chances, densify, dot,
    sparsify,
};
use crate::stats::Reference;

#[derive(Clone, Debug)]
pub enum Covariance {
    Wald,
    Games(Information),
    Clusters {
        scores: OuterSum,
        small_sample: f64,
        reference: Reference,
    },
    /// The model's own, with an effect of each cluster that has this variance.
    TaskEffect {
        exposures: OuterSum,
        variance: f64,
    },
}

/// How many times each trajectory is counted, once under each audit budget.
pub fn repeats(fit: &Fitted) -> f64 {
    fit.cells.audited().map_or(1.0, |runs| runs.budgets.len() as f64)
}

/// The score in η and in τ of one game of a tally.
pub fn residuals(fit: &Fitted, tally: &Tally) -> (f64, f64) {
    let [win, tie, loss] = chances(fit.point.eta[tally.cell as usize], fit.point.tau);
    let in_eta = tally.share * (loss + tie / 2.0) - (1.0 - tally.share) * (win + tie / 2.0);
    (fit.weight(tally) * in_eta, fit.weight(tally) * (f64::from(tally.share == TIE) - tie))
}

/// The score of each cluster, in the order of [`clusters::members`].
pub fn cluster_scores(fit: &Fitted, members: &[Vec<&Tally>]) -> Vec<Sparse> {
    let design = fit.design();
    let mut sum = vec![0.0; design.params];
    let score = |tallies: &Vec<&Tally>| {
        let mut touched: Vec<usize> = design.tie.into_iter().collect();
        for tally in tallies {
            let (in_eta, in_tau) = residuals(fit, tally);
            design.entries(tally.cell as usize, |param, x| {
                touched.push(param);
                sum[param] += tally.count * in_eta * x;
            });
            if let Some(tie) = design.tie {
                sum[tie] += tally.count * in_tau;
            }
        }
        let entries = touched.into_iter().map(|param| (param, std::mem::take(&mut sum[param])));
        entries.filter(|&(_, score)| score != 0.0).collect()
    };
    members.iter().map(score).collect()
}

/// The diagonal of I⁻¹ M I⁻¹.
fn sandwich_diagonal(fit: &Fitted, middle: &OuterSum) -> Vec<f64> {
    let params = fit.design().params;
    if let Some(vectors) = middle.many(fit.design()) {
        let sandwich = SparseSandwich::new(fit.design(), &fit.point.factor, vectors);
        return sandwich.of_each(params, |param| vec![(param, 1.0)]);
    }
    let solve = |g: &[(usize, f64)]| fit.point.factor.solve(fit.design(), &densify(g, params));
    let Some(vectors) = middle.few(params) else {
        let entry = |param: usize| {
            let column = solve(&[(param, 1.0)]);
            middle.squares_along(&column)
        };
        return (0..params).into_par_iter().map(entry).collect();
    };
    let part = |vectors: &[Sparse]| {
        let mut sum = vec![0.0; params];
        for vector in vectors {
            for (sum, influence) in sum.iter_mut().zip(solve(vector)) {
                *sum += influence * influence;
            }
        }
        sum
    };
    let parts: Vec<Vec<f64>> = vectors.par_chunks(vectors.len() / 16 + 1).map(part).collect();
    let mut total = vec![0.0; params];
    for part in &parts {
        add_scaled(&mut total, 1.0, part);
    }
    total
}

/// A matchup that one side swept shows no variation, so its squares are at least n p (1 − p).
fn raise_to_expected(fit: &Fitted, squares: &mut [f64]) {
    let mut squared_games = vec![0.0; squares.len()];
    for tally in fit.tallies() {
        squared_games[tally.cell as usize] += tally.count * fit.weight(tally).powi(2);
    }
    for (cell, squares) in squares.iter_mut().enumerate() {
        let [_, variance, _] = fit.safety(fit.point.eta[cell]);
        *squares = squares.max(squared_games[cell] * variance);
    }
}

impl Covariance {
    pub fn sandwich(fit: &Fitted) -> Result<Self> {
        let design = fit.design();
        if fit.cells.has_units() {
            let scores = cluster_scores(fit, &clusters::members(fit)?);
            let count = scores.len() as f64;
            let scores = OuterSum::new(scores, design.params);
            // Without a cluster column the units are trajectories, which are many.
            return Ok(match fit.cells.layout.cluster {
                Some(_) => Self::Clusters {
                    scores,
                    small_sample: count / (count - 1.0),
                    reference: Reference::Student(count - 1.0),
                },
                None => Self::Clusters { scores, small_sample: 1.0, reference: Reference::Normal },
            });
        }
        let mut squares = Curvature::of(vec![0.0; design.cells]);
        squares.cross = vec![0.0; design.tie.map_or(0, |_| design.cells)];
        for tally in fit.tallies() {
            let (in_eta, in_tau) = residuals(fit, tally);
            squares.weights[tally.cell as usize] += tally.count * in_eta * in_eta;
            if let Some(cross) = squares.cross.get_mut(tally.cell as usize) {
                *cross += tally.count * in_eta * in_tau;
                squares.tie += tally.count * in_tau * in_tau;
            }
        }
        if fit.model.balance && fit.firth {
            raise_to_expected(fit, &mut squares.weights);
        }
        Ok(Self::Games(Information::assemble(design, &squares, &fit.prior)))
    }

    /// Σ·a
    pub fn times(&self, fit: &Fitted, a: &[f64]) -> Vec<f64> {
        let design = fit.design();
        let factor = &fit.point.factor;
        let z = factor.solve(design, a);
        match self {
            Self::Wald => z.iter().map(|z| z * repeats(fit)).collect(),
            Self::Games(meat) => factor.solve(design, &meat.times(design, &z)),
            Self::Clusters { scores, small_sample, .. } => {
                let mut middle = vec![0.0; z.len()];
                for (j, prior) in fit.prior.iter().enumerate() {
                    middle[j] = prior * z[j];
                }
                add_scaled(&mut middle, *small_sample, &scores.times(&z));
                factor.solve(design, &middle)
            }
            Self::TaskEffect { exposures, variance } => {
                let mut product: Vec<f64> = z.iter().map(|z| z * repeats(fit)).collect();
                add_scaled(&mut product, *variance, &factor.solve(design, &exposures.times(&z)));
                product
            }
        }
    }

    pub fn variance(&self, fit: &Fitted, a: &[f64]) -> f64 {
        if let Self::Wald = self {
            let sparse = sparsify(a.iter().copied());
            return (fit.point.factor.variance(fit.design(), &sparse) * repeats(fit)).max(0.0);
        }
        dot(a, &self.times(fit, a)).max(0.0)
    }

    fn diagonal(&self, fit: &Fitted) -> Vec<f64> {
        let design = fit.design();
        let factor = &fit.point.factor;
        match self {
            Self::Wald => factor.variances(design).iter().map(|v| v * repeats(fit)).collect(),
            Self::Games(meat) => factor.sandwich_variances(design, meat),
            Self::Clusters { scores, small_sample, .. } => {
                let mut total = vec![0.0; design.params];
                if !fit.prior.is_empty() {
                    let none = Curvature::of(vec![0.0; design.cells]);
                    let prior = Information::assemble(design, &none, &fit.prior);
                    total = factor.sandwich_variances(design, &prior);
                }
                add_scaled(&mut total, *small_sample, &sandwich_diagonal(fit, scores));
                total
            }
            Self::TaskEffect { exposures, variance } => {
                let mut total = Self::Wald.diagonal(fit);
                if *variance > 0.0 {
                    add_scaled(&mut total, *variance, &sandwich_diagonal(fit, exposures));
                }
                total
            }
        }
    }

    /// The variance of each row of the readout.
    pub fn row_variances(&self, fit: &Fitted) -> Vec<f64> {
        fit.readout.variances(&self.diagonal(fit), |a| self.times(fit, a))
    }

    /// The covariances between one row of the readout and some others.
    pub fn between(&self, fit: &Fitted, row: usize, others: &[usize]) -> Vec<f64> {
        let column = fit.readout.apply(&self.times(fit, &fit.readout.combination(&[(row, 1.0)])));
        others.iter().map(|&other| column[other]).collect()
    }

    pub fn reference(&self) -> Reference {
        match self {
            Self::Clusters { reference, .. } => *reference,
            _ => Reference::Normal,
        }
    }
}
