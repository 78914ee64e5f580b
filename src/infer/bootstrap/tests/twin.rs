//! A naive twin of a refit, with dense matrices and the model's definition alone.
//!
//! ```text
//! P(outcome) ∝ exp(tᵀθ)      t = x/2 for a win, −x/2 for a loss, and τ's axis for a tie
//! ```
//!
//! The score is Σ seen · (t − mean t), and the information Σ games · cov t. Firth's method adds
//! ½ ln det of the information, whose gradient is taken here by finite differences.

use nalgebra::{DMatrix, DVector};

use crate::solve::{Counts, Design, densify};

struct Outcome {
    seen: f64,
    statistic: DVector<f64>,
}

/// Works in coordinates on which the information has full rank.
pub struct Twin {
    /// θ is this times the coordinates.
    basis: DMatrix<f64>,
    cells: Vec<Vec<Outcome>>,
    prior: DMatrix<f64>,
}

struct Derivatives {
    score: DVector<f64>,
    information: DMatrix<f64>,
}

fn outcomes(design: &Design, counts: &Counts, cell: usize) -> Vec<Outcome> {
    let dense = |sparse: &[(usize, f64)]| DVector::from_vec(densify(sparse, design.params));
    let x = dense(&design.row(cell));
    let [wins, ties, losses] = counts.outcomes(cell);
    let mut outcomes = vec![
        Outcome { seen: wins, statistic: &x / 2.0 },
        Outcome { seen: losses, statistic: -x / 2.0 },
    ];
    outcomes.extend(design.tie.map(|tie| Outcome { seen: ties, statistic: dense(&[(tie, 1.0)]) }));
    outcomes
}

impl Twin {
    pub fn new(design: &Design, counts: &Counts, prior: &[f64]) -> Self {
        let precisions = DVector::from_fn(design.params, |j, _| *prior.get(j).unwrap_or(&0.0));
        let mut twin = Self {
            basis: DMatrix::identity(design.params, design.params),
            cells: counts.played().map(|cell| outcomes(design, counts, cell)).collect(),
            prior: DMatrix::from_diagonal(&precisions),
        };
        let eigen = twin.derivatives(&DVector::zeros(design.params)).information.symmetric_eigen();
        let kept: Vec<usize> =
            (0..design.params).filter(|&j| eigen.eigenvalues[j] > 1e-6).collect();
        twin.basis = eigen.eigenvectors.select_columns(&kept);
        twin.prior = twin.basis.tr_mul(&twin.prior) * &twin.basis;
        for outcome in twin.cells.iter_mut().flatten() {
            outcome.statistic = twin.basis.tr_mul(&outcome.statistic);
        }
        twin
    }

    fn derivatives(&self, at: &DVector<f64>) -> Derivatives {
        let mut score = -&self.prior * at;
        let mut information = self.prior.clone();
        for outcomes in &self.cells {
            let odds = |outcome: &Outcome| outcome.statistic.dot(at).exp();
            let total: f64 = outcomes.iter().map(odds).sum();
            let games: f64 = outcomes.iter().map(|outcome| outcome.seen).sum();
            let mean: DVector<f64> =
                outcomes.iter().map(|outcome| &outcome.statistic * (odds(outcome) / total)).sum();
            for outcome in outcomes {
                let deviation = &outcome.statistic - &mean;
                score.axpy(outcome.seen, &deviation, 1.0);
                information.ger(games * odds(outcome) / total, &deviation, &deviation, 1.0);
            }
        }
        Derivatives { score, information }
    }

    fn firth_adjustment(&self, at: &DVector<f64>) -> DVector<f64> {
        const STEP: f64 = 1e-4;
        let penalty = |axis: usize, step: f64| {
            let mut moved = at.clone();
            moved[axis] += step;
            self.derivatives(&moved).information.determinant().ln() / 2.0
        };
        DVector::from_fn(at.len(), |j, _| (penalty(j, STEP) - penalty(j, -STEP)) / (2.0 * STEP))
    }

    /// θ, by Fisher scoring from zero.
    pub fn maximum(&self, firth: bool) -> Vec<f64> {
        let mut at = DVector::zeros(self.basis.ncols());
        for _ in 0..500 {
            let Derivatives { mut score, information } = self.derivatives(&at);
            if firth {
                score += self.firth_adjustment(&at);
            }
            let step = information.cholesky().unwrap().solve(&score);
            if step.amax() < 1e-6 {
                return (&self.basis * at).as_slice().to_vec();
            }
            // The penalty's own curvature can make a whole step twice too long.
            at += step * if firth { 0.8 } else { 1.0 };
        }
        panic!("the twin did not converge");
    }
}
