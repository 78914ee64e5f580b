//! The refit kernel: eight fits of one design in each pass over the cells.
//!
//! ```text
//! gradient = Xᵀwins − Xᵀ(games · p) − prior · θ + tilt
//! ```
//!
//! Every lane starts at the full-data estimate and takes L-BFGS steps that begin from the
//! full-data I⁻¹, with the lane's own diagonal for the eliminated term. A lane that does not
//! converge is left to true Newton.

use pulp::{Arch, Simd, WithSimd};

use super::batch::LaneBatch;
use super::sweep::Sweep;
use super::vector::{Lanes, WIDTH};
use crate::solve::dense;
use crate::solve::design::Design;
use crate::solve::lbfgs::{CurvaturePair, Lbfgs};
use crate::solve::objective::Point;
use crate::solve::vectors::add_scaled;

/// A lane has converged when no parameter moves further than this, in logits. That is a
/// thirtieth of 0.01 Elo, and the step is still taken.
const TOLERANCE: f64 = 2e-6;
/// So has one whose step is below this, and a tenth of the one before. What is left after such a
/// step is a tenth of it again.
const QUICK_TOLERANCE: f64 = 5e-5;

/// A parameter this far from the full-data estimate may be on its way to infinity.
const RUNAWAY: f64 = 8.0;
const PASSES: usize = 60;
const CURVATURE_PAIRS: usize = 5;

/// What all the refits of one fit share.
pub struct Solver<'a> {
    pub(super) design: &'a Design,
    /// The full data's estimate.
    pub(super) start: &'a Point,
    pub(super) prior: &'a [f64],
    sweep: Sweep<'a>,
}

impl<'a> Solver<'a> {
    pub fn new(design: &'a Design, start: &'a Point, prior: &'a [f64]) -> Self {
        Self { design, start, prior, sweep: Sweep::new(design, &start.theta) }
    }

    /// The maximum of each lane that converges. The lanes must have the full data's rank.
    pub fn solve(&self, batch: &LaneBatch) -> [Option<Vec<f64>>; WIDTH] {
        self.solve_from(batch, [Some(&self.start.theta); WIDTH], QUICK_TOLERANCE)
    }

    /// The same for only the lanes that have somewhere to begin.
    pub(super) fn solve_from(
        &self,
        batch: &LaneBatch,
        from: [Option<&[f64]>; WIDTH],
        quick_tolerance: f64,
    ) -> [Option<Vec<f64>>; WIDTH] {
        let Self { design, start, prior, ref sweep } = *self;
        Arch::new().dispatch(Kernel { batch, design, start, prior, sweep, from, quick_tolerance })
    }
}

struct Kernel<'a> {
    batch: &'a LaneBatch,
    design: &'a Design,
    start: &'a Point,
    prior: &'a [f64],
    sweep: &'a Sweep<'a>,
    from: [Option<&'a [f64]>; WIDTH],
    quick_tolerance: f64,
}

/// A step whose curvature pair waits for the next gradient.
struct Taken {
    step: Vec<Lanes>,
    gradient_before: Vec<Lanes>,
    length: Lanes,
}

/// How a step left each lane.
#[derive(Default)]
struct Progress {
    /// The largest move of a parameter.
    length: Lanes,
    /// The largest distance of a parameter from the full-data estimate.
    distance: Lanes,
    /// Not finite if any part of the step was not.
    checksum: Lanes,
}

impl Kernel<'_> {
    /// The gradient, and the block's diagonal of the penalised information.
    #[inline(always)]
    fn derivatives(&self, theta: &[Lanes], room: &mut Vec<Lanes>) -> (Vec<Lanes>, Vec<Lanes>) {
        let mut gradient = self.batch.wins.clone();
        let mut diagonal = vec![Lanes::default(); self.design.block];
        self.sweep.run(self.batch, theta, &mut gradient, &mut diagonal, room);
        for (param, &precision) in self.prior.iter().enumerate() {
            gradient[param] -= theta[param] * precision;
            if let Some(curvature) = diagonal.get_mut(param) {
                *curvature += Lanes::splat(precision);
            }
        }
        for (gradient, &tilt) in gradient.iter_mut().zip(&self.start.tilt) {
            *gradient += Lanes::splat(tilt);
        }
        (gradient, diagonal)
    }

    /// [`crate::solve::Factor::solve`] in lanes, in place.
    #[inline(always)]
    fn precondition(&self, g: &mut [Lanes], diagonal: &[Lanes]) {
        let design = self.design;
        let factor = &self.start.factor;
        let (own, rest) = g.split_at_mut(design.block);
        let mut reduced = rest.to_vec();
        for (j, &g) in own.iter().enumerate() {
            let (at, ratios) = factor.ratios_of(design, j);
            for (&i, &u) in at.iter().zip(ratios) {
                reduced[i as usize] -= g * u;
            }
        }
        for (i, x) in rest.iter_mut().enumerate() {
            let (column, column_end) = dense::column(factor.dense_inverse(), i).as_chunks::<4>();
            let (g, g_end) = reduced.as_chunks::<4>();
            let mut sums = [Lanes::default(); 4];
            for (entries, g) in column.iter().zip(g) {
                for k in 0..4 {
                    sums[k] += g[k] * entries[k];
                }
            }
            for (&entry, &g) in column_end.iter().zip(g_end) {
                sums[0] += g * entry;
            }
            *x = sums[0] + sums[1] + sums[2] + sums[3];
        }
        for (j, x) in own.iter_mut().enumerate() {
            *x = if factor.pinned[j] { Lanes::default() } else { *x / diagonal[j] };
            let (at, ratios) = factor.ratios_of(design, j);
            for (&i, &u) in at.iter().zip(ratios) {
                *x -= rest[i as usize] * u;
            }
        }
    }

    /// Shortens `step` to at most one logit in each parameter, and adds it to `theta`.
    #[inline(always)]
    fn take_step(&self, theta: &mut [Lanes], step: &mut [Lanes]) -> Progress {
        let larger = |most: f64, value: f64| if value.abs() > most { value.abs() } else { most };
        let mut progress = Progress::default();
        for ((step, theta), &start) in step.iter_mut().zip(theta).zip(&self.start.theta) {
            progress.checksum += *step;
            *step = step.map(|step| step.clamp(-1.0, 1.0));
            *theta += *step;
            progress.length = progress.length.zip(*step, larger);
            progress.distance = progress.distance.zip(*theta - Lanes::splat(start), larger);
        }
        progress
    }
}

impl WithSimd for Kernel<'_> {
    type Output = [Option<Vec<f64>>; WIDTH];

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> Self::Output {
        let from = self.from.map(|own| own.unwrap_or(&self.start.theta));
        let mut theta: Vec<Lanes> =
            (0..self.design.params).map(|param| Lanes(from.map(|own| own[param]))).collect();
        let mut solved = Self::Output::default();
        let mut open = self.from.map(|own| own.is_some());
        let mut memory = Lbfgs::<Lanes, CURVATURE_PAIRS>::default();
        let mut last: Option<Taken> = None;
        let mut room = Vec::new();
        for _ in 0..PASSES {
            let (gradient, diagonal) = self.derivatives(&theta, &mut room);
            let enough = last.as_ref().map_or(Lanes::default(), |last| last.length * 0.1);
            if let Some(last) = last.take() {
                let mut fall = last.gradient_before;
                add_scaled(&mut fall, Lanes::splat(-1.0), &gradient);
                memory.push(CurvaturePair::new(last.step, fall, last.length));
            }
            let mut step = memory.direction(
                &gradient,
                #[inline(always)]
                |mut remainder| {
                    self.precondition(&mut remainder, &diagonal);
                    remainder
                },
            );
            let Progress { length, distance, checksum } = self.take_step(&mut theta, &mut step);
            for lane in 0..WIDTH {
                let lost = !checksum.0[lane].is_finite() || distance.0[lane] > RUNAWAY;
                let tolerance = enough.0[lane].min(self.quick_tolerance).max(TOLERANCE);
                if open[lane] && !lost && length.0[lane] < tolerance {
                    solved[lane] = Some(theta.iter().map(|value| value.0[lane]).collect());
                }
                open[lane] &= !lost && solved[lane].is_none();
            }
            if !open.contains(&true) {
                break;
            }
            last = Some(Taken { step, gradient_before: gradient, length });
        }
        solved
    }
}
