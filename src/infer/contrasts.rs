//! Differences between levels of one term.
//!
//! ```text
//! var(a − b) = var a + var b − 2 cov(a, b)
//! ```

use rayon::prelude::*;

use super::Refits;
use super::covariance::{Covariance, Reference};
use super::intervals::profile;
use super::intervals::{Bound, Intervals, Source};
use crate::error::Result;

pub struct Contrast {
    /// Places in the list of rows that was compared.
    pub pair: (usize, usize),
    pub difference: f64,
    pub bound: Option<Bound>,
    pub p_value: Option<f64>,
}

/// The variances of differences between some rows of the readout.
struct Spread {
    own: Vec<f64>,
    /// For each row that stands second in a pair, its covariance with every row.
    columns: Vec<Vec<f64>>,
}

impl Spread {
    fn new(
        intervals: &Intervals,
        covariance: &Covariance,
        rows: &[usize],
        pairs: &[(usize, usize)],
    ) -> Self {
        let fit = &*intervals.fit.inner;
        let mut needed = vec![false; rows.len()];
        pairs.iter().for_each(|pair| needed[pair.1] = true);
        let column = |(i, &needed): (usize, &bool)| {
            if needed { covariance.between(fit, rows[i], rows) } else { Vec::new() }
        };
        let errors = covariance.errors(fit);
        Self {
            own: rows.iter().map(|&row| errors[row].powi(2)).collect(),
            columns: needed.par_iter().enumerate().map(column).collect(),
        }
    }

    fn error(&self, (a, b): (usize, usize)) -> f64 {
        (self.own[a] + self.own[b] - 2.0 * self.columns[b][a]).max(0.0).sqrt()
    }
}

/// The first less the second of each pair of `rows`, which must be comparable.
pub fn between(
    intervals: &Intervals,
    rows: &[usize],
    pairs: &[(usize, usize)],
) -> Result<Vec<Contrast>> {
    let (fit, confidence) = (&*intervals.fit.inner, intervals.confidence);
    let estimates = fit.readout.apply(&fit.point.theta);
    let wald = Spread::new(intervals, &Covariance::Wald, rows, pairs);
    let robust = match &intervals.source {
        Source::Covariance(Covariance::Wald) | Source::Refits(_) => None,
        Source::Covariance(covariance) => Some(Spread::new(intervals, covariance, rows, pairs)),
        Source::Profile => profile::check_size(fit, pairs.len()).map(|()| None)?,
    };
    let draws: Vec<Vec<f64>> = intervals
        .refits()
        .iter()
        .flat_map(|refits| rows.iter().map(|&row| refits.values(row)))
        .collect();
    let (normal, critical) =
        (Reference(None).critical(confidence), intervals.reference().critical(confidence));
    let contrast = |&(a, b): &(usize, usize)| {
        let difference = estimates[rows[a]] - estimates[rows[b]];
        let combination = || fit.readout.combination(&[(rows[a], 1.0), (rows[b], -1.0)]);
        let mut error = wald.error((a, b));
        // Two levels tied closely to each other and loosely to the rest lose digits above.
        if error * error < 1e-6 * (wald.own[a] + wald.own[b]) {
            error = Covariance::Wald.variance(fit, &combination()).sqrt();
        }
        let floor = Bound::around(difference, error, normal);
        let own = match (&intervals.source, &robust) {
            _ if error < 1e-12 => None,
            (Source::Refits(_), _) => Refits::percentiles(
                draws[a].iter().zip(&draws[b]).map(|(a, b)| a - b).collect(),
                confidence,
            ),
            (Source::Profile, _) => Some(profile::bound(fit, &combination(), floor, normal)?),
            (_, Some(robust)) => Some(Bound::around(difference, robust.error((a, b)), critical)),
            (_, None) => Some(floor),
        };
        let bound = own.map(|own| intervals.guarded(own, floor));
        let bound = bound.map(|bound| Bound {
            se: if fit.firth { bound.se.max(error) } else { bound.se },
            ..bound
        });
        let p_value = match (bound, &intervals.source) {
            (Some(_), Source::Profile) => {
                Some(Reference(None).p_value(profile::statistic(fit, &combination())?))
            }
            _ => bound.map(|bound| intervals.reference().p_value(difference / bound.se)),
        };
        Ok(Contrast { pair: (a, b), difference, bound, p_value })
    };
    pairs.par_iter().map(contrast).collect()
}

/// Holm's adjustment: the k-th smallest of n values is multiplied by n − k + 1, and none may
/// fall below an earlier one.
pub fn holm(p_values: &[Option<f64>]) -> Vec<Option<f64>> {
    let mut known: Vec<(usize, f64)> =
        p_values.iter().enumerate().filter_map(|(i, p)| Some((i, (*p)?))).collect();
    known.sort_by(|a, b| a.1.total_cmp(&b.1));
    let (mut adjusted, mut highest) = (vec![None; p_values.len()], 0.0f64);
    for (k, &(i, p)) in known.iter().enumerate() {
        highest = highest.max((p * (known.len() - k) as f64).min(1.0));
        adjusted[i] = Some(highest);
    }
    adjusted
}

/// Every pair of `count` places, the earlier first.
pub fn all_pairs(count: usize) -> Vec<(usize, usize)> {
    (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b))).collect()
}
