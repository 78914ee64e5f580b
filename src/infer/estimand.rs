//! The functions of the parameters θ that a result can ask about.

use crate::model::Fitted;
use crate::scale::sigmoid;

#[derive(Clone, Copy)]
pub enum Estimand<'a> {
    /// One row of the readout.
    Rating(usize),
    /// One row of the readout less another that it can be compared with. It is tested against 0.
    Difference(usize, usize),
    Safety(&'a MeanSafety<'a>),
}

impl Estimand<'_> {
    /// In logits, where intervals are found. `reported` is the readout of the estimate.
    pub fn value(self, reported: &[f64]) -> f64 {
        match self {
            Self::Rating(row) => reported[row],
            Self::Difference(a, b) => reported[a] - reported[b],
            Self::Safety(mean) => (mean.safety / mean.risk).ln(),
        }
    }

    /// The derivative of [`Self::value`] in θ.
    pub fn gradient(self, fit: &Fitted) -> Vec<f64> {
        match self {
            Self::Rating(row) => fit.readout.combination(&[(row, 1.0)]),
            Self::Difference(a, b) => fit.readout.combination(&[(a, 1.0), (b, -1.0)]),
            Self::Safety(mean) => mean.logit_gradient(),
        }
    }

    /// From logits to the scale on which it is reported.
    pub fn inverse_link(self, logits: f64) -> f64 {
        match self {
            Self::Safety(_) => sigmoid(logits),
            _ => logits,
        }
    }

    /// The rows of the readout that it is about. Those of a mean are the levels of most of its games.
    pub fn levels(self) -> Vec<usize> {
        match self {
            Self::Rating(row) => vec![row],
            Self::Difference(a, b) => vec![a, b],
            Self::Safety(mean) => {
                (0..mean.shares.len()).filter(|&param| mean.shares[param].abs() > 0.5).collect()
            }
        }
    }

    pub fn reads_readout(self) -> bool {
        matches!(self, Self::Rating(_) | Self::Difference(..))
    }
}

/// A weighted mean of predicted safeties. A prediction is the mean of one.
pub struct MeanSafety<'a> {
    fit: &'a Fitted,
    safety: f64,
    /// One less the safety, summed on its own so that it keeps its digits.
    risk: f64,
    gradient: Vec<f64>,
    /// The weight of the games that have each level.
    shares: Vec<f64>,
}

impl<'a> MeanSafety<'a> {
    pub fn new(fit: &'a Fitted) -> Self {
        let gradient = vec![0.0; fit.design().params];
        let shares = vec![0.0; fit.design().first_number];
        Self { fit, safety: 0.0, risk: 0.0, gradient, shares }
    }

    /// Adds a design row, whose linear predictor is `eta`. A `sign` of −1 takes side B's view.
    pub fn add(&mut self, weight: f64, eta: f64, row: &[(usize, f64)], sign: f64) {
        let [safety, in_eta, in_tau] = self.fit.safety(sign * eta);
        let [risk, ..] = self.fit.safety(-sign * eta);
        self.safety += weight * safety;
        self.risk += weight * risk;
        for &(param, x) in row {
            self.gradient[param] += weight * in_eta * sign * x;
            if let Some(share) = self.shares.get_mut(param) {
                *share += weight * sign * x;
            }
        }
        if let Some(tie) = self.fit.design().tie {
            self.gradient[tie] += weight * in_tau;
        }
    }

    /// It is zero where the mean has rounded to 0 or 1, which then has no interval.
    fn logit_gradient(&self) -> Vec<f64> {
        let slope = self.safety * self.risk;
        self.gradient.iter().map(|g| if slope < 1e-300 { 0.0 } else { g / slope }).collect()
    }
}
