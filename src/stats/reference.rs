//! Critical values and p-values: for one test, for many tests, and for every look at once.

use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use crate::message::{Result, require};

/// Under a half, a lower bound would lie above its estimate.
pub fn check_confidence(confidence: f64) -> Result<()> {
    let wanted = "a share from 0.5 to below 1, such as 0.95";
    require((0.5..1.0).contains(&confidence), "--confidence", confidence, wanted)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reference {
    Normal,
    /// Student's t, with so many degrees of freedom.
    Student(f64),
}

impl Reference {
    pub fn df(self) -> Option<f64> {
        match self {
            Self::Normal => None,
            Self::Student(df) => Some(df),
        }
    }

    fn student(self) -> Option<StudentsT> {
        StudentsT::new(0.0, 1.0, self.df()?).ok()
    }

    /// The half-width, in standard errors, of a central interval.
    pub fn critical(self, confidence: f64) -> f64 {
        let tail = (1.0 - confidence) / 2.0;
        let z = -Normal::standard().inverse_cdf(tail);
        match self.student() {
            // Fisher's expansion is exact to eight digits here, where statrs' inverse may not end.
            Some(t) if t.freedom() > 1e5 => z + (z.powi(3) + z) / (4.0 * t.freedom()),
            Some(t) => -t.inverse_cdf(tail),
            None => z,
        }
    }

    /// The chance of a value further from zero than `z`, on either side.
    pub fn p_value(self, z: f64) -> f64 {
        match self.student() {
            Some(t) => 2.0 * t.cdf(-z.abs()),
            None => 2.0 * Normal::standard().cdf(-z.abs()),
        }
    }
}

/// Holm's adjustment: the k-th smallest of n p-values is multiplied by n − k + 1, and none may
/// fall below an earlier one.
pub fn holm(p_values: impl ExactSizeIterator<Item = Option<f64>>) -> Vec<Option<f64>> {
    let mut adjusted = vec![None; p_values.len()];
    let mut known: Vec<(usize, f64)> = Vec::with_capacity(p_values.len());
    known.extend(p_values.enumerate().filter_map(|(place, p)| Some((place, p?))));
    // Equal p-values are adjusted alike in either order.
    known.par_sort_unstable_by(|(_, a), (_, b)| a.total_cmp(b));
    let mut highest = 0.0f64;
    for (k, &(place, p)) in known.iter().enumerate() {
        highest = highest.max((p * (known.len() - k) as f64).min(1.0));
        adjusted[place] = Some(highest);
    }
    adjusted
}

/// Robbins's mixture boundary, which an estimate stays within at every look at once.
///
/// ```text
/// half-width = se · √((1 + 1/ρ)(ln(1 + ρ) + 2 ln(1/α)))      ρ = (tuning / se)²
/// ```
///
/// The boundary for an estimate with one standard error.
#[derive(Clone, Copy)]
pub struct MixtureBoundary {
    ratio: f64,
}

impl MixtureBoundary {
    /// `tuning` is the size of the effects that it is tightest for.
    pub fn new(se: f64, tuning: f64) -> Self {
        Self { ratio: (tuning / se).powi(2) }
    }

    /// What takes the place of the normal quantile.
    pub fn errors(self, error_rate: f64) -> f64 {
        ((1.0 + 1.0 / self.ratio) * (self.ratio.ln_1p() - 2.0 * error_rate.ln())).sqrt()
    }

    /// How many times as wide as a plain interval this one is.
    pub fn widening(self, error_rate: f64) -> f64 {
        self.errors(error_rate) / Reference::Normal.critical(1.0 - error_rate)
    }

    /// The error rate at which the widened interval reaches a value so many `errors` away.
    pub fn p_value(self, errors: f64, reference: Reference) -> f64 {
        let exponent = errors.powi(2) / (1.0 + 1.0 / self.ratio) - self.ratio.ln_1p();
        let under_normal = (-exponent / 2.0).exp().min(1.0);
        if reference == Reference::Normal || under_normal > 0.999 {
            return under_normal;
        }
        // Student's quantile is larger, so the rate is too. Below 1e-12 the quantiles lose their digits.
        let mut reached = under_normal.max(1e-12);
        let mut missed = 1.0;
        while missed / reached > 1.0 + 1e-7 {
            let rate = f64::sqrt(reached * missed);
            if self.widening(rate) * reference.critical(1.0 - rate) >= errors {
                reached = rate;
            } else {
                missed = rate;
            }
        }
        reached
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adjusted_values_never_fall_and_missing_ones_are_no_tests() {
        let adjusted = holm([Some(0.25), None, Some(0.0625), Some(0.1875)].into_iter());
        assert_eq!(adjusted, [Some(0.375), None, Some(0.1875), Some(0.375)]);
    }
}
