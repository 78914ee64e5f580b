//! Newton's method with step halving, as an argmin solver. It maximises
//!
//! ```text
//! ℓ(θ) − ½ Σ prior_j θ_j² + [Firth] ½ log det I(θ)
//! ```
//!
//! Firth's penalty adds curvature that I leaves out, so there the step is corrected by the
//! last few changes in the gradient (L-BFGS, starting from I⁻¹).

use std::collections::VecDeque;

use argmin::core::{
    Executor, IterState, KV, Problem, Solver, TerminationReason, TerminationStatus,
};

use super::counts::Counts;
use super::design::Design;
use super::factor::Factor;
use super::information::Information;
use super::likelihood::{binomial_score, firth_adjustment, gain, score};
use super::vectors::{add_scaled, dot, largest};
use crate::error::{Error, Result};
use crate::interrupt;

/// No parameter is further than this from the maximum, in logits.
const TOLERANCE: f64 = 1e-8;
/// Steps below this that have stopped shrinking are rounding noise (0.002 Elo).
const NOISE: f64 = 1e-5;
/// A Newton step that moves no cell's η further than this always raises the likelihood,
/// because a cell's curvature changes by at most e^|Δη|.
const SAFE_CHANGE: f64 = 1.5;

#[derive(Clone, Copy)]
pub struct Objective<'a> {
    pub design: &'a Design,
    pub counts: &'a Counts,
    /// Each parameter's prior precision, or empty.
    pub prior: &'a [f64],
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
    pub gradient: Vec<f64>,
    pub factor: Factor,
}

impl Objective<'_> {
    fn tau(&self, theta: &[f64]) -> Option<f64> {
        self.design.tie.filter(|_| !self.counts.ties.is_empty()).map(|tie| theta[tie])
    }

    fn less_prior(&self, mut score: Vec<f64>, theta: &[f64]) -> Vec<f64> {
        for ((g, precision), theta) in score.iter_mut().zip(self.prior).zip(theta) {
            *g -= precision * theta;
        }
        score
    }

    /// The score less the prior's pull, and the penalised information.
    pub fn derivatives(&self, theta: &[f64], eta: &[f64]) -> (Vec<f64>, Information) {
        let (score, curvature) = score(self.design, self.counts, eta, self.tau(theta));
        (self.less_prior(score, theta), Information::assemble(self.design, &curvature, self.prior))
    }

    /// After the step `first` from `near`, steps on with the same factorisation for as long as
    /// each step is under a third of the one before. Such a step costs one light pass, and the
    /// last two steps correct it for the change in curvature (Anderson mixing).
    fn polish(&self, near: &Point, mut theta: Vec<f64>, first: &[f64]) -> Vec<f64> {
        let (mut last, mut last_move) = (first.to_vec(), first.to_vec());
        while largest(&last) >= TOLERANCE && near.tau.is_none() {
            let gradient =
                self.less_prior(binomial_score(self.design, self.counts, &theta), &theta);
            let step = self.precondition(near, &gradient);
            if largest(&step) > largest(&last) / 3.0 {
                break;
            }
            let change: Vec<f64> = step.iter().zip(&last).map(|(new, old)| new - old).collect();
            let mixing = dot(&step, &change) / dot(&change, &change);
            for ((moved, step), change) in last_move.iter_mut().zip(&step).zip(change) {
                *moved = step - mixing * (*moved + change);
            }
            add_scaled(&mut theta, 1.0, &last_move);
            last = step;
        }
        theta
    }

    /// `None` where the information is numerically singular.
    pub fn at(&self, theta: Vec<f64>) -> Option<Point> {
        let (eta, tau) = (self.design.times(&theta), self.tau(&theta));
        let (mut gradient, information) = self.derivatives(&theta, &eta);
        let factor = Factor::new(self.design, information, self.pinned)?;
        if self.firth {
            let adjustment = firth_adjustment(self.design, self.counts, (&eta, tau), &factor);
            add_scaled(&mut gradient, 1.0, &adjustment);
        }
        Some(Point { theta, eta, tau, gradient, factor })
    }

    /// The objective at `to` less its value at `from`.
    pub fn gain(&self, from: &Point, to: &Point) -> f64 {
        let moves = self.prior.iter().zip(from.theta.iter().zip(&to.theta));
        let pull: f64 = moves.map(|(precision, (a, b))| precision * (b - a) * (b + a) / 2.0).sum();
        let firth = if self.firth { (to.factor.log_det - from.factor.log_det) / 2.0 } else { 0.0 };
        gain(self.counts, (&from.eta, from.tau), (&to.eta, to.tau)) - pull + firth
    }

    /// I⁻¹g, kept within the constraint.
    fn precondition(&self, point: &Point, g: &[f64]) -> Vec<f64> {
        let mut step = point.factor.solve(self.design, g);
        if let Some(a) = self.constraint {
            let (along, excess) = (point.factor.solve(self.design, a), dot(a, &step));
            add_scaled(&mut step, -excess / dot(a, &along), &along);
        }
        step
    }

    /// The last point reached in at most `iterations` steps, and whether it is the maximum.
    pub fn climb(self, start: Vec<f64>, iterations: u64) -> Result<(Point, bool)> {
        let point = self.at(start).ok_or_else(no_convergence)?;
        let newton = Newton {
            point,
            memory: VecDeque::new(),
            smallest: f64::INFINITY,
            stalls: 0,
            end: None,
        };
        let run = Executor::new(self, newton).configure(|state| state.max_iters(iterations)).run();
        let newton = run.map_err(|e| e.downcast().unwrap_or_else(|_| no_convergence()))?.solver;
        Ok((newton.point, newton.end == Some(TerminationReason::SolverConverged)))
    }

    /// The maximum. Running out of iterations is an error.
    pub fn maximise(self, start: Vec<f64>) -> Result<Point> {
        match self.climb(start, 500)? {
            (point, true) => Ok(point),
            _ => Err(no_convergence()),
        }
    }
}

fn no_convergence() -> Error {
    Error::not_estimable(
        "the fit did not converge within the precision of 64-bit arithmetic",
    )
    .remedy(
        "look for counts or covariates that differ by a factor of 1e12 or more, or try another --prior-sd",
    )
}

struct Newton {
    point: Point,
    /// Recent steps, each with the fall in gradient that it caused.
    memory: VecDeque<(Vec<f64>, Vec<f64>)>,
    smallest: f64,
    stalls: u32,
    end: Option<TerminationReason>,
}

impl Newton {
    fn direction(&self, objective: &Objective) -> Vec<f64> {
        let mut g = self.point.gradient.clone();
        let mut shares = Vec::new();
        for (step, fall) in self.memory.iter().rev() {
            shares.push(dot(step, &g) / dot(step, fall));
            add_scaled(&mut g, -shares[shares.len() - 1], fall);
        }
        let mut direction = objective.precondition(&self.point, &g);
        for ((step, fall), share) in self.memory.iter().zip(shares.iter().rev()) {
            let excess = dot(fall, &direction) / dot(step, fall);
            add_scaled(&mut direction, share - excess, step);
        }
        direction
    }

    /// Halves the step until it raises the objective. Also gives the largest change in η.
    fn search(&self, objective: &Objective, direction: &[f64]) -> Option<(Point, f64)> {
        let from = &self.point;
        let reach = largest(&objective.design.times(direction))
            + objective.tau(direction).map_or(0.0, f64::abs);
        let mut length = (if objective.firth { 5.0 } else { 30.0 } / reach).min(1.0);
        for _ in 0..40 {
            let (mut theta, change) = (from.theta.clone(), length * reach);
            add_scaled(&mut theta, length, direction);
            if !objective.firth && change <= SAFE_CHANGE && length == 1.0 {
                theta = objective.polish(from, theta, direction);
            }
            let rises = |to: &Point| match objective.firth {
                false if change <= SAFE_CHANGE => true,
                // The objective is concave, so it rose all the way if it is still rising.
                false if dot(&to.gradient, direction) >= 0.0 => true,
                // Over a short step, slopes measure the rise more precisely than values do.
                true if change < 1e-2 => {
                    change < 1e-7
                        || dot(&to.gradient, direction) > -0.9 * dot(&from.gradient, direction)
                }
                _ => objective.gain(from, to) > 0.0,
            };
            if let Some(to) = objective.at(theta).filter(rises) {
                return Some((to, change));
            }
            length /= 2.0;
        }
        None
    }

    fn advance(&mut self, objective: &Objective) {
        let direction = self.direction(objective);
        let size = largest(&direction);
        self.stalls = if size < NOISE && size > 0.9 * self.smallest { self.stalls + 1 } else { 0 };
        self.smallest = self.smallest.min(size);
        if size < TOLERANCE || self.stalls >= 5 {
            add_scaled(&mut self.point.theta, 1.0, &direction);
            self.point.eta = objective.design.times(&self.point.theta);
            self.point.tau = objective.tau(&self.point.theta);
            self.end = Some(TerminationReason::SolverConverged);
            return;
        }
        let found = size.is_finite().then(|| self.search(objective, &direction)).flatten();
        let Some((next, change)) = found else {
            self.end = self
                .memory
                .is_empty()
                .then(|| TerminationReason::SolverExit("no step helps".into()));
            self.memory.clear();
            return;
        };
        if objective.firth {
            let (mut step, mut fall) = (next.theta.clone(), self.point.gradient.clone());
            add_scaled(&mut step, -1.0, &self.point.theta);
            add_scaled(&mut fall, -1.0, &next.gradient);
            // A long step says little about the curvature where it ended.
            if change < 0.5 && dot(&step, &fall) > 0.0 {
                self.memory.push_back((step, fall));
                self.memory.drain(..self.memory.len().saturating_sub(6));
            } else {
                self.memory.clear();
            }
        }
        self.point = next;
    }
}

type State = IterState<(), (), (), (), (), f64>;

impl<'a> Solver<Objective<'a>, State> for Newton {
    fn name(&self) -> &str {
        "Newton with step halving"
    }

    fn next_iter(
        &mut self,
        problem: &mut Problem<Objective<'a>>,
        state: State,
    ) -> std::result::Result<(State, Option<KV>), argmin::core::Error> {
        interrupt::check()?;
        self.advance(problem.problem.as_ref().ok_or_else(no_convergence)?);
        Ok((state, None))
    }

    fn terminate(&mut self, _: &State) -> TerminationStatus {
        self.end.clone().map_or(TerminationStatus::NotTerminated, TerminationStatus::Terminated)
    }
}
