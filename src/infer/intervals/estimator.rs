//! From any estimand to its estimate, for every kind of interval.
//!
//! An interval is the hull of its parts: the kind's own, and any floor. Each part has the
//! p-value at which its limits first leave out zero, so the largest of them agrees with the hull.

use rayon::prelude::*;

use super::batch::Batch;
use super::estimate::{Estimate, Limits};
use super::kind::Interval;
use super::profile;
use crate::error::Result;
use crate::infer::bootstrap::{Refits, least_replicates};
use crate::infer::covariance::Covariance;
use crate::infer::estimand::Estimand;
use crate::model::Fitted;
use crate::stats::{Reference, percentile_p_value, quantile, standard_deviation};

/// Where a kind of interval gets its width from.
pub enum Source {
    Wald,
    Sandwich(Covariance),
    Profile,
    Refits(Refits),
}

impl Source {
    pub fn kind(&self) -> Interval {
        match self {
            Self::Wald => Interval::Wald,
            Self::Sandwich(_) => Interval::Robust,
            Self::Profile => Interval::Profile,
            Self::Refits(_) => Interval::Bootstrap,
        }
    }
}

/// An estimand whose value, in logits, the games determine.
#[derive(Clone, Copy)]
struct Point<'a> {
    estimand: Estimand<'a>,
    value: f64,
}

impl Point<'_> {
    fn is_tested(self) -> bool {
        matches!(self.estimand, Estimand::Difference(..))
    }
}

/// A reference distribution with its half-width, in errors, at the confidence.
#[derive(Clone, Copy)]
struct Critical {
    reference: Reference,
    errors: f64,
}

impl Critical {
    fn new(reference: Reference, confidence: f64) -> Self {
        Self { reference, errors: reference.critical(confidence) }
    }
}

#[derive(Clone, Copy)]
struct Part {
    se: f64,
    limits: Limits,
    df: Option<f64>,
    p_value: Option<f64>,
}

impl Part {
    fn symmetric(point: Point, se: f64, critical: Critical) -> Self {
        let z = if point.value == 0.0 { 0.0 } else { point.value / se };
        Self {
            se,
            limits: Limits::around(point.value, critical.errors * se),
            df: critical.reference.df(),
            p_value: point.is_tested().then(|| critical.reference.p_value(z)),
        }
    }

    /// With too few draws the limits are only the extreme ones, and no p-value agrees with them.
    fn percentiles(point: Point, mut draws: Vec<f64>, confidence: f64) -> Option<Self> {
        if draws.len() < 2 {
            return None;
        }
        let se = standard_deviation(&draws);
        let lower = quantile(&mut draws, (1.0 - confidence) / 2.0);
        let upper = quantile(&mut draws, (1.0 + confidence) / 2.0);
        let tested = point.is_tested() && draws.len() >= least_replicates(confidence);
        let p_value = tested.then(|| percentile_p_value(&draws));
        Some(Self { se, limits: Limits { lower, upper }, df: None, p_value })
    }

    /// It keeps Wald's error.
    fn profile(fit: &Fitted, point: Point, wald: Self, normal: Critical) -> Result<Self> {
        let gradient = point.estimand.gradient(fit);
        let distances = profile::distances(fit, &gradient, wald.se, normal.errors)?;
        let statistic = point.is_tested().then(|| profile::statistic(fit, &gradient));
        Ok(Self {
            limits: distances.map(|distance| point.value + distance),
            p_value: statistic.transpose()?.map(|z| Reference::Normal.p_value(z)),
            ..wald
        })
    }

    fn widened_to(self, floor: Self) -> Self {
        Self {
            se: self.se.max(floor.se),
            limits: self.limits.hull(floor.limits),
            df: self.df,
            p_value: self.p_value.zip(floor.p_value).map(|(own, floor)| own.max(floor)),
        }
    }

    /// Whether resampling has broken down: it shows no variation where the model expects some,
    /// or even a wide interval misses the estimate.
    fn has_collapsed(self, wald: Self) -> bool {
        let misses = !self.limits.contains(wald.limits.middle());
        self.se < 1e-3 * wald.se
            || self.limits.width() < 1e-3 * wald.limits.width()
            || (misses && wald.limits.width() > 2.5 * wald.se)
    }
}

/// The estimate of each estimand. Every interval that a result shows comes from here.
pub fn estimates(
    fit: &Fitted,
    source: &Source,
    confidence: f64,
    estimands: &[Estimand],
) -> Result<Vec<Estimate>> {
    if let Source::Profile = source {
        profile::check_size(fit, estimands.len())?;
    }
    let batch = Batch::new(fit, estimands);
    let normal = Critical::new(Reference::Normal, confidence);
    let wald_errors = batch.errors(&Covariance::Wald);

    // Prepares what the whole batch shares, and gives the kind's own part of one interval.
    type Own<'a> = Box<dyn Fn(usize, Point, Part) -> Result<Option<Part>> + Sync + 'a>;
    let own: Own = match source {
        Source::Wald => Box::new(|_, _, wald| Ok(Some(wald))),
        Source::Sandwich(covariance) => {
            let errors = batch.errors(covariance);
            let critical = Critical::new(covariance.reference(), confidence);
            Box::new(move |i, point, _| Ok(Some(Part::symmetric(point, errors[i], critical))))
        }
        Source::Profile => {
            Box::new(|_, point, wald| Part::profile(fit, point, wald, normal).map(Some))
        }
        Source::Refits(refits) => {
            let draws = batch.draws(refits);
            Box::new(move |_, point, _| {
                Ok(Part::percentiles(point, draws.of(point.estimand, point.value), confidence))
            })
        }
    };

    let resamples = source.kind().resamples();
    let estimate = |(i, &estimand): (usize, &Estimand)| {
        let Some(value) = estimand.value(&batch.reported) else { return Ok(Estimate::default()) };
        let point = Point { estimand, value };
        let bare = Estimate { value: Some(estimand.inverse_link(value)), ..Estimate::default() };
        if wald_errors[i] == 0.0 {
            return Ok(bare);
        }
        let wald = Part::symmetric(point, wald_errors[i], normal);
        let Some(mut part) = own(i, point, wald)? else { return Ok(bare) };
        let collapsed = resamples && part.has_collapsed(wald);
        // A level that never lost never loses in a resample either.
        if collapsed || (resamples && fit.firth) {
            part = part.widened_to(wald);
        }
        Ok(Estimate {
            se: Some(part.se),
            limits: Some(part.limits.map(|limit| estimand.inverse_link(limit))),
            df: part.df,
            p_value: part.p_value,
            collapsed,
            ..bare
        })
    };
    estimands.par_iter().enumerate().map(estimate).collect()
}
