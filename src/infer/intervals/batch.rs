//! The variances and draws of many estimands at once. Ratings take their variances from the
//! diagonal of one inverse, and differences from one solve for each level:
//!
//! ```text
//! var(a − b) = var a + var b − 2 cov(a, b)
//! ```

use rayon::prelude::*;

use crate::infer::bootstrap::Refits;
use crate::infer::covariance::Covariance;
use crate::infer::estimand::Estimand;
use crate::model::Fitted;
use crate::solve::dot;

pub struct Batch<'a> {
    pub fit: &'a Fitted,
    pub estimands: &'a [Estimand<'a>],
    /// The readout of the estimate. It is empty if no estimand reads it.
    pub reported: Vec<f64>,
    /// The rows of the readout that stand in a difference.
    pub compared: Vec<usize>,
    /// Each such row's place in that list.
    pub places: Vec<usize>,
    /// For each compared row, whether it stands second.
    subtracted: Vec<bool>,
}

impl<'a> Batch<'a> {
    pub fn new(fit: &'a Fitted, estimands: &'a [Estimand<'a>]) -> Self {
        let mut batch = Self {
            fit,
            estimands,
            reported: Vec::new(),
            compared: Vec::new(),
            places: Vec::new(),
            subtracted: Vec::new(),
        };
        if estimands.iter().any(|estimand| estimand.reads_readout()) {
            batch.reported = fit.readout.apply(&fit.point.theta);
            batch.places = vec![usize::MAX; batch.reported.len()];
        }
        for estimand in estimands {
            if let Estimand::Difference(a, b) = *estimand {
                batch.add_compared(a);
                batch.add_compared(b);
                batch.subtracted[batch.places[b]] = true;
            }
        }
        batch
    }

    fn add_compared(&mut self, row: usize) {
        if self.places[row] == usize::MAX {
            self.places[row] = self.compared.len();
            self.compared.push(row);
            self.subtracted.push(false);
        }
    }

    /// The standard error of each estimand.
    pub fn errors(&self, covariance: &Covariance) -> Vec<f64> {
        let fit = self.fit;
        let own = if self.reported.is_empty() { Vec::new() } else { covariance.row_variances(fit) };
        let column = |(&row, &subtracted): (&usize, &bool)| {
            if subtracted { covariance.between(fit, row, &self.compared) } else { Vec::new() }
        };
        let columns: Vec<Vec<f64>> =
            self.compared.par_iter().zip(&self.subtracted).map(column).collect();
        let directly = |estimand: Estimand| covariance.variance(fit, &estimand.gradient(fit));
        let variance = |estimand: Estimand| match estimand {
            Estimand::Rating(row) => own[row],
            Estimand::Difference(a, b) => {
                let apart = own[a] + own[b];
                let variance = apart - 2.0 * columns[self.places[b]][self.places[a]];
                // Two levels tied closely to each other and loosely to the rest lose digits.
                let variance = if variance < 1e-6 * apart { directly(estimand) } else { variance };
                // What is left is rounding: the two are equal by definition.
                if variance < 1e-24 { 0.0 } else { variance }
            }
            Estimand::Safety(_) => directly(estimand),
            Estimand::Undetermined => 0.0,
        };
        self.estimands.par_iter().with_min_len(64).map(|&e| variance(e).sqrt()).collect()
    }

    pub fn draws(&'a self, refits: &'a Refits) -> Draws<'a> {
        let compared = self.compared.iter().map(|&row| refits.values(row)).collect();
        Draws { batch: self, refits, compared }
    }
}

pub struct Draws<'a> {
    batch: &'a Batch<'a>,
    refits: &'a Refits,
    /// Each compared row in every refit.
    compared: Vec<Vec<f64>>,
}

impl Draws<'_> {
    /// The estimand in each refit that has its levels, in logits. A mean safety is linearised
    /// about its `value`, which saves a pass over its cells for every refit.
    pub fn of(&self, estimand: Estimand, value: f64) -> Vec<f64> {
        let Batch { fit, places, .. } = self.batch;
        let mut draws = match estimand {
            Estimand::Rating(row) => self.refits.values(row),
            Estimand::Difference(a, b) => {
                let pairs = self.compared[places[a]].iter().zip(&self.compared[places[b]]);
                pairs.map(|(a, b)| a - b).collect()
            }
            Estimand::Safety(_) | Estimand::Undetermined => {
                let gradient = estimand.gradient(fit);
                let offset = value - dot(&gradient, &fit.point.theta);
                self.refits.combination(&gradient).iter().map(|draw| offset + draw).collect()
            }
        };
        draws.retain(|draw| !draw.is_nan());
        draws
    }
}
