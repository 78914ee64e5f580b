//! Robbins's mixture boundary, which an estimate stays within at every look at once.
//!
//! ```text
//! half-width = se · √((1 + 1/ρ)(ln(1 + ρ) + 2 ln(1/α)))      ρ = (tuning / se)²
//! ```

use super::reference::Reference;

/// The boundary for an estimate with one standard error.
#[derive(Clone, Copy)]
pub struct Boundary {
    ratio: f64,
}

impl Boundary {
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
