//! Newton's method with step halving, as an argmin solver.
//!
//! ```text
//! θ ← θ + length · I⁻¹ gradient      length = 1, ½, ¼, …
//! ```
//!
//! Firth's penalty adds curvature that I leaves out, so there L-BFGS corrects the step.
//!
//! Where one factorisation costs hundreds of passes over the cells, the steps are first found by
//! conjugate gradients, which need only such passes. One factorisation is then left, at the maximum.

use argmin::core::{
    Executor, IterState, KV, Problem, Solver, TerminationReason, TerminationStatus,
};

use super::lbfgs::{CurvaturePair, Lbfgs};
use super::likelihood::score;
use super::objective::{Objective, Point};
use super::parallel::{in_runs, sum_in_parts};
use super::vectors::{add_scaled, difference, dot, largest};
use crate::interrupt;
use crate::message::topics::fitting::FitError;
use crate::message::{Error, Result};

/// No parameter is further than this from the maximum, in logits.
const TOLERANCE: f64 = 1e-8;
/// Steps below this that have stopped shrinking are rounding noise (0.002 Elo).
const NOISE: f64 = 1e-5;
/// A Newton step that moves no cell's η further than this always raises the likelihood,
/// because a cell's curvature changes by at most e^|Δη|.
const SAFE_CHANGE: f64 = 1.5;
const ITERATIONS: u64 = 500;

/// Where a limited number of steps led.
pub struct Climb {
    pub point: Point,
    /// Whether the point is the maximum.
    pub converged: bool,
}

impl Objective<'_> {
    /// Takes at most `iterations` steps.
    pub fn climb(self, mut start: Vec<f64>, iterations: u64) -> Result<Climb> {
        if self.is_worth_approaching() {
            start = self.approach(&start)?.unwrap_or(start);
        }
        let newton = Newton {
            point: self.at(start.clone()).ok_or_else(no_convergence)?,
            memory: Lbfgs::default(),
            shortest_step: f64::INFINITY,
            stalls: 0,
            end: None,
        };
        let run = Executor::new(self, newton).configure(|state| state.max_iters(iterations)).run();
        let newton = run.map_err(|e| e.downcast().unwrap_or_else(|_| no_convergence()))?.solver;
        let converged = newton.end == Some(TerminationReason::SolverConverged)
            && self.keeps_constraint(&start, &newton.point.theta);
        Ok(Climb { point: newton.point, converged })
    }

    /// The maximum. Running out of iterations is an error.
    pub fn maximise(self, start: Vec<f64>) -> Result<Point> {
        let climb = self.climb(start, ITERATIONS)?;
        if climb.converged { Ok(climb.point) } else { Err(no_convergence()) }
    }

    fn keeps_constraint(&self, start: &[f64], end: &[f64]) -> bool {
        self.constraint.is_none_or(|constraint| {
            let drift = dot(constraint, &difference(end, start));
            drift.abs() <= TOLERANCE * largest(constraint)
        })
    }

    /// After the step `first` from `near`, steps on with the same factorisation for as long as
    /// each step is under a third of the one before. Such a step costs one light pass, and the
    /// last two steps correct it for the change in curvature (Anderson mixing).
    fn polish(&self, near: &Point, mut theta: Vec<f64>, first: &[f64]) -> Vec<f64> {
        let mut last_step = first.to_vec();
        let mut mixed_step = first.to_vec();
        while largest(&last_step) >= TOLERANCE && near.tau.is_none() {
            let step = self.newton_step(near, &self.binomial_gradient(&theta));
            if largest(&step) > largest(&last_step) / 3.0 {
                break;
            }
            let change = difference(&step, &last_step);
            let mixing = dot(&step, &change) / dot(&change, &change);
            for ((mixed, step), change) in mixed_step.iter_mut().zip(&step).zip(change) {
                *mixed = step - mixing * (*mixed + change);
            }
            add_scaled(&mut theta, 1.0, &mixed_step);
            last_step = step;
        }
        theta
    }

    /// Whether a step along `direction` that changed η by `change` raised the objective.
    fn rose(&self, from: &Point, to: &Point, direction: &[f64], change: f64) -> bool {
        let slope = dot(&to.gradient, direction);
        // Without Firth's term the objective is concave, so it rose all the way if still rising.
        if !self.firth && (change <= SAFE_CHANGE || slope >= 0.0) {
            return true;
        }
        // Over a short step, slopes measure the rise more precisely than values do.
        if change < 1e-2 {
            return change < 1e-7 || slope > -0.9 * dot(&from.gradient, direction);
        }
        self.gain(from, to) > 0.0
    }
}

fn no_convergence() -> Error {
    FitError::NoConvergence.into()
}

struct Newton {
    point: Point,
    memory: Lbfgs<f64, 6>,
    shortest_step: f64,
    /// Steps in a row that were tiny and no shorter than an earlier one.
    stalls: u32,
    end: Option<TerminationReason>,
}

struct NewtonStep {
    to: Point,
    /// The largest change in η.
    change: f64,
}

impl Newton {
    fn direction(&self, objective: &Objective) -> Vec<f64> {
        let initial = |gradient: Vec<f64>| objective.newton_step(&self.point, &gradient);
        let mut direction = self.memory.direction(&self.point.gradient, initial);
        objective.project(&mut direction);
        direction
    }

    /// Halves the step until it raises the objective.
    fn line_search(&self, objective: &Objective, direction: &[f64]) -> Option<NewtonStep> {
        let from = &self.point;
        let reach = objective.reach(direction);
        let longest_change = if objective.firth { 5.0 } else { 30.0 };
        let mut length = (longest_change / reach).min(1.0);
        for _ in 0..40 {
            let change = length * reach;
            let mut theta = from.theta.clone();
            add_scaled(&mut theta, length, direction);
            if !objective.firth && change <= SAFE_CHANGE && length == 1.0 {
                theta = objective.polish(from, theta, direction);
            }
            if let Some(to) = objective.at(theta)
                && objective.rose(from, &to, direction, change)
            {
                return Some(NewtonStep { to, change });
            }
            length /= 2.0;
        }
        None
    }

    /// Whether steps of this size have nothing left to find.
    fn has_stopped(&mut self, size: f64) -> bool {
        let stalled = size < NOISE && size > 0.9 * self.shortest_step;
        self.stalls = if stalled { self.stalls + 1 } else { 0 };
        self.shortest_step = self.shortest_step.min(size);
        size < TOLERANCE || self.stalls >= 5
    }

    /// Misleading curvature pairs can shrink a step while the gradient is far from zero.
    fn is_stationary(&self, objective: &Objective) -> bool {
        !objective.firth
            || largest(&objective.newton_step(&self.point, &self.point.gradient)) < 10.0 * NOISE
    }

    fn finish(&mut self, objective: &Objective, last_step: &[f64]) {
        let Point { theta, eta, tau, .. } = &mut self.point;
        add_scaled(theta, 1.0, last_step);
        in_runs(eta, |first, run| objective.design.fill_etas(theta, first, run));
        *tau = objective.tau(theta);
        self.end = Some(TerminationReason::SolverConverged);
    }

    /// Goes back to plain Newton steps, or gives up if those were being taken.
    fn restart(&mut self) {
        self.shortest_step = f64::INFINITY;
        if !self.memory.restart() {
            self.end = Some(TerminationReason::SolverExit("no step helps".into()));
        }
    }

    fn advance(&mut self, objective: &Objective) {
        let direction = self.direction(objective);
        let size = largest(&direction);
        if !size.is_finite() {
            return self.restart();
        }
        if self.has_stopped(size) {
            if self.is_stationary(objective) {
                return self.finish(objective, &direction);
            }
            return self.restart();
        }
        let Some(step) = self.line_search(objective, &direction) else { return self.restart() };
        if objective.firth {
            self.memory.push_or_restart(CurvaturePair::new(
                difference(&step.to.theta, &self.point.theta),
                difference(&self.point.gradient, &step.to.gradient),
                step.change,
            ));
        }
        self.point = step.to;
    }
}

type ArgminState = IterState<(), (), (), (), (), f64>;

impl<'a> Solver<Objective<'a>, ArgminState> for Newton {
    fn name(&self) -> &str {
        "Newton with step halving"
    }

    fn next_iter(
        &mut self,
        problem: &mut Problem<Objective<'a>>,
        state: ArgminState,
    ) -> std::result::Result<(ArgminState, Option<KV>), argmin::core::Error> {
        interrupt::check()?;
        self.advance(problem.problem.as_ref().ok_or_else(no_convergence)?);
        Ok((state, None))
    }

    fn terminate(&mut self, _: &ArgminState) -> TerminationStatus {
        self.end.clone().map_or(TerminationStatus::NotTerminated, TerminationStatus::Terminated)
    }
}

const NEWTON_STEPS: usize = 16;
const PASSES_PER_STEP: usize = 80;
/// After a step this short, in logits, the next would be below the solver's tolerance.
const LAST_STEP: f64 = 1e-6;
/// No cell's η moves further in one step, so that each raises the likelihood.
const LONGEST_CHANGE: f64 = 1.5;

impl Objective<'_> {
    /// Whether a factorisation takes longer than these steps would.
    pub(super) fn is_worth_approaching(&self) -> bool {
        let design = self.design;
        let is_plain = !self.firth && self.constraint.is_none() && design.tie.is_none();
        is_plain && design.dense() >= 500 && design.dense().pow(3) > 2000 * design.work()
    }

    /// The maximum, unless the steps do not soon reach one.
    pub(super) fn approach(&self, start: &[f64]) -> Result<Option<Vec<f64>>> {
        let mut theta = start.to_vec();
        let mut length = 1.0f64;
        for _ in 0..NEWTON_STEPS {
            interrupt::check()?;
            let (score, curvature) =
                score(self.design, self.counts, &self.design.times(&theta), None);
            let gradient = self.free_part(self.penalised(score, &theta));
            let precision = length.clamp(1e-4, 1e-2);
            let Some(step) = self.conjugate_step(gradient, &curvature.weights, precision) else {
                break;
            };
            add_scaled(&mut theta, (LONGEST_CHANGE / self.reach(&step)).min(1.0), &step);
            length = largest(&step);
            if length < LAST_STEP {
                return Ok(Some(theta));
            }
        }
        Ok(None)
    }

    fn free_part(&self, mut vector: Vec<f64>) -> Vec<f64> {
        for (value, _) in vector.iter_mut().zip(self.pinned).filter(|(_, pinned)| **pinned) {
            *value = 0.0;
        }
        vector
    }

    fn information_times(&self, weights: &[f64], v: &[f64]) -> Vec<f64> {
        let mut product = self.design.transposed(|cell| weights[cell] * self.design.eta(cell, v));
        for ((product, precision), v) in product.iter_mut().zip(self.prior).zip(v) {
            *product += precision * v;
        }
        self.free_part(product)
    }

    fn information_diagonal(&self, weights: &[f64]) -> Vec<f64> {
        let design = self.design;
        let mut diagonal = sum_in_parts(design.cells, design.cells, design.params, |cells, sum| {
            for cell in cells {
                design.entries(cell, |param, x| sum[param] += weights[cell] * x * x);
            }
        });
        add_scaled(&mut diagonal, 1.0, self.prior);
        diagonal
    }

    /// I⁻¹g, until the residual has shrunk by `precision`.
    fn conjugate_step(
        &self,
        mut residual: Vec<f64>,
        weights: &[f64],
        precision: f64,
    ) -> Option<Vec<f64>> {
        let diagonal = self.information_diagonal(weights);
        let scaled = |residual: &[f64]| -> Vec<f64> {
            residual
                .iter()
                .zip(&diagonal)
                .map(|(r, d)| if *d > 0.0 { r / d } else { 0.0 })
                .collect()
        };
        let mut step = vec![0.0; residual.len()];
        let mut search = scaled(&residual);
        let mut size = dot(&residual, &search);
        let enough = size * precision * precision;
        for _ in 0..PASSES_PER_STEP {
            if size <= enough {
                return Some(step);
            }
            let product = self.information_times(weights, &search);
            let length = size / dot(&search, &product);
            add_scaled(&mut step, length, &search);
            add_scaled(&mut residual, -length, &product);
            let mut next = scaled(&residual);
            let next_size = dot(&residual, &next);
            add_scaled(&mut next, next_size / size, &search);
            search = next;
            size = next_size;
        }
        None
    }
}
