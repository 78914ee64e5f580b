//! What a fit maximises, and its shape at a point.
//!
//! ```text
//! ℓ(θ) − ½ Σ prior_j θ_j² + tilt · θ + [Firth] ½ log det I(θ)
//! ```

use rayon::prelude::*;

use super::binomial;
use super::design::{Counts, Design};
use super::factor::Factor;
use super::information::Information;
use super::likelihood::{firth_adjustment, gain, score};
use super::parallel::{RUN, shared_out};
use super::vectors::{add_scaled, difference, dot};

#[derive(Clone, Copy)]
pub struct Objective<'a> {
    pub design: &'a Design,
    pub counts: &'a Counts,
    /// Each parameter's prior precision, or empty.
    pub prior: &'a [f64],
    /// The slope of a term that is taken to be linear, or empty.
    pub tilt: &'a [f64],
    pub pinned: &'a [bool],
    pub firth: bool,
    /// A combination of parameters that keeps its starting value.
    pub constraint: Option<&'a [f64]>,
}

/// The objective's local shape at `theta`.
#[derive(Clone, Debug)]
pub struct Point {
    pub theta: Vec<f64>,
    pub eta: Vec<f64>,
    pub tau: Option<f64>,
    /// Projected onto any constraint.
    pub gradient: Vec<f64>,
    pub factor: Factor,
    /// The objective's own, which refits that start here share.
    pub(super) tilt: Vec<f64>,
}

impl<'a> Objective<'a> {
    /// The penalised likelihood, with no tilt or constraint, and without Firth's term.
    pub fn new(
        design: &'a Design,
        counts: &'a Counts,
        prior: &'a [f64],
        pinned: &'a [bool],
    ) -> Self {
        Self { design, counts, prior, tilt: &[], pinned, firth: false, constraint: None }
    }

    pub(super) fn tau(&self, theta: &[f64]) -> Option<f64> {
        self.design.tie.filter(|_| !self.counts.ties.is_empty()).map(|tie| theta[tie])
    }

    pub(super) fn penalised(&self, mut score: Vec<f64>, theta: &[f64]) -> Vec<f64> {
        for ((score, precision), theta) in score.iter_mut().zip(self.prior).zip(theta) {
            *score -= precision * theta;
        }
        add_scaled(&mut score, 1.0, self.tilt);
        score
    }

    /// The penalised score and information.
    pub fn derivatives(&self, theta: &[f64], eta: &[f64]) -> (Vec<f64>, Information) {
        let (score, curvature) = score(self.design, self.counts, eta, self.tau(theta));
        (self.penalised(score, theta), Information::assemble(self.design, &curvature, self.prior))
    }

    /// The penalised score alone, for a model with no tie parameter.
    pub(super) fn binomial_gradient(&self, theta: &[f64]) -> Vec<f64> {
        let etas = |first, run: &mut [f64]| self.design.fill_etas(theta, first, run);
        self.penalised(binomial::score(self.design, self.counts, etas), theta)
    }

    /// `None` where the information is numerically singular.
    pub fn at(&self, theta: Vec<f64>) -> Option<Point> {
        let eta = self.design.times(&theta);
        let tau = self.tau(&theta);
        let (mut gradient, information) = self.derivatives(&theta, &eta);
        let factor = Factor::new(self.design, information, self.pinned)?;
        if self.firth {
            let adjustment = firth_adjustment(self.design, self.counts, &eta, tau, &factor);
            add_scaled(&mut gradient, 1.0, &adjustment);
        }
        // The gradient across the constraint never vanishes, and would swamp the part along it.
        self.project(&mut gradient);
        Some(Point { theta, eta, tau, gradient, factor, tilt: self.tilt.to_vec() })
    }

    /// The objective at `to` less its value at `from`.
    pub fn gain(&self, from: &Point, to: &Point) -> f64 {
        let likelihood = gain(self.counts, (&from.eta, from.tau), (&to.eta, to.tau));
        let moves = self.prior.iter().zip(from.theta.iter().zip(&to.theta));
        let penalty: f64 =
            moves.map(|(precision, (a, b))| precision * (b - a) * (b + a) / 2.0).sum();
        let firth = if self.firth { (to.factor.log_det - from.factor.log_det) / 2.0 } else { 0.0 };
        likelihood - penalty + dot(self.tilt, &difference(&to.theta, &from.theta)) + firth
    }

    /// I⁻¹g, kept within the constraint.
    pub(super) fn newton_step(&self, point: &Point, gradient: &[f64]) -> Vec<f64> {
        let mut step = point.factor.solve(self.design, gradient);
        if let Some(constraint) = self.constraint {
            let across = point.factor.solve(self.design, constraint);
            let multiplier = dot(constraint, &step) / dot(constraint, &across);
            add_scaled(&mut step, -multiplier, &across);
            // Where I is nearly singular, the two terms are vast and cancel badly.
            self.project(&mut step);
        }
        step
    }

    /// Removes the part of a change in the free parameters that crosses the constraint.
    pub(super) fn project(&self, vector: &mut [f64]) {
        let Some(constraint) = self.constraint else { return };
        let free = |(&weight, &pinned): (&f64, &bool)| if pinned { 0.0 } else { weight };
        let normal: Vec<f64> = constraint.iter().zip(self.pinned).map(free).collect();
        let excess = dot(&normal, vector) / dot(&normal, &normal);
        add_scaled(vector, -excess, &normal);
    }

    /// The furthest that a step moves the η of a played cell, plus how far it moves τ.
    pub(super) fn reach(&self, step: &[f64]) -> f64 {
        let design = self.design;
        let in_run = |run: usize| {
            let mut room = [0.0; RUN];
            let changes = &mut room[..RUN.min(design.cells - run * RUN)];
            design.fill_etas(step, run * RUN, changes);
            let mut furthest = 0.0;
            for (change, cell) in changes.iter().zip(run * RUN..) {
                if change.abs() > furthest && self.counts.is_played(cell) {
                    furthest = change.abs();
                }
            }
            furthest
        };
        let runs = shared_out(design.cells.div_ceil(RUN), design.work());
        let furthest = runs.map(in_run).reduce(|| 0.0, f64::max);
        furthest + self.tau(step).map_or(0.0, f64::abs)
    }
}
