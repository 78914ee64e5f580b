//! What is known of one estimand.

use crate::scale::Scale;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    pub lower: f64,
    pub upper: f64,
}

impl Limits {
    pub fn around(value: f64, half_width: f64) -> Self {
        Self { lower: value - half_width, upper: value + half_width }
    }

    pub fn width(self) -> f64 {
        self.upper - self.lower
    }

    pub fn middle(self) -> f64 {
        (self.lower + self.upper) / 2.0
    }

    pub fn contains(self, value: f64) -> bool {
        (self.lower..=self.upper).contains(&value)
    }

    /// The least limits that hold both.
    pub fn hull(self, other: Self) -> Self {
        Self { lower: self.lower.min(other.lower), upper: self.upper.max(other.upper) }
    }

    /// Both limits through an increasing function.
    pub fn map(self, f: impl Fn(f64) -> f64) -> Self {
        Self { lower: f(self.lower), upper: f(self.upper) }
    }
}

/// The default is the estimate of what the games do not determine.
#[derive(Clone, Copy, Debug, Default)]
pub struct Estimate {
    pub value: Option<f64>,
    /// For a safety, this is the error of its logit.
    pub se: Option<f64>,
    pub limits: Option<Limits>,
    /// The degrees of freedom, where the limits come from Student's t.
    pub df: Option<f64>,
    /// For a difference, the error rate at which its limits first leave out zero.
    pub p_value: Option<f64>,
    /// Resampling broke down, so that the limits are at least Wald's.
    pub collapsed: bool,
}

impl Estimate {
    /// A rating or a difference, from logits to Elo about `origin`.
    pub fn in_elo(self, scale: Scale, origin: f64) -> Self {
        let place = |logits: f64| origin + scale.elo(logits);
        Self {
            value: self.value.map(place),
            se: self.se.map(|se| scale.elo(se)),
            limits: self.limits.map(|limits| limits.map(place)),
            ..self
        }
    }

    pub fn has_few_degrees(&self) -> bool {
        // Five equal clusters give 4, but for rounding.
        self.df.is_some_and(|df| df < 4.0 - 1e-6)
    }

    pub fn lower(&self) -> Option<f64> {
        self.limits.map(|limits| limits.lower)
    }

    pub fn upper(&self) -> Option<f64> {
        self.limits.map(|limits| limits.upper)
    }
}
