//! A forecast of the safety within more tries than were played. It is no bound.
//!
//! The tasks' chances p of a breach are taken to follow a beta law, and then a logit-normal one.
//! Each law has a centre and a spread, and gives a task with c breaches in n tries the likelihood
//!
//! ```text
//! E[pᶜ (1 − p)ⁿ⁻ᶜ]
//! ```
//!
//! The forecast is the range of E[(1 − p)ᵏ] along the edge of each law's region in which the
//! loss, which is minus the log-likelihood, is within z²/2 of its least.

use statrs::distribution::{ContinuousCDF, Normal};
use statrs::function::gamma::ln_gamma;

use super::tries::{TaskTries, ln_rising_excess};
use crate::scale::sigmoid;

/// With fewer breached tasks, the games say next to nothing of the spread.
const FEWEST_BREACHED: usize = 5;
const SPREADS: [f64; 8] = [1e-3, 0.1, 0.3, 0.7, 1.5, 3.5, 8.0, 20.0];
/// In logits. No count of tries that is allowed can tell of a centre beyond it.
const FARTHEST_CENTRE: f64 = 60.0;
const MOST_STEPS: usize = 60;

#[derive(Clone, Copy, Debug)]
enum Law {
    Beta,
    LogitNormal,
}

fn ln_beta(a: f64, b: f64) -> f64 {
    let (small, large) = (a.min(b), a.max(b));
    ln_gamma(small) - small * large.ln() - ln_rising_excess(large, small)
}

/// The logit at which the integrand is highest, and the integrand's width there.
fn peak(centre: f64, spread: f64, clean: f64, breaches: f64) -> (f64, f64) {
    let precision = spread.powi(-2);
    let mut logit = ((breaches + 0.5) / (clean + 0.5)).ln();
    let mut curvature = precision;
    for step in 0..MOST_STEPS {
        let p = sigmoid(logit);
        let slope = breaches * (1.0 - p) - clean * p - precision * (logit - centre);
        curvature = (breaches + clean) * p * (1.0 - p) + precision;
        // A step towards a flat tail can overshoot, so the steps have a limit that shrinks.
        let limit = 16.0 / (step + 2) as f64;
        logit += (slope / curvature).clamp(-limit, limit);
        if slope.powi(2) < 0.01 * curvature {
            break;
        }
    }
    (logit, curvature.sqrt().recip())
}

/// The trapezoid rule about the peak, so that the nodes suit any number of tries.
fn ln_logit_normal(centre: f64, spread: f64, clean: f64, breaches: f64) -> f64 {
    let ln_integrand = |logit: f64, odds: f64| {
        let ln_clean = -odds.ln_1p();
        let deviation = (logit - centre) / spread;
        clean * ln_clean + breaches * (ln_clean + logit) - deviation.powi(2) / 2.0
    };
    let (middle, width) = peak(centre, spread, clean, breaches);
    let step = (1.2 * width).min(0.9);
    let middle_odds = middle.exp();
    let top = ln_integrand(middle, middle_odds);
    let tail = |step: f64| -> f64 {
        let growth = step.exp();
        let next = |&(logit, odds): &(f64, f64)| Some((logit + step, odds * growth));
        let nodes = std::iter::successors(Some((middle, middle_odds)), next).skip(1);
        let heights = nodes.map(|(logit, odds)| ln_integrand(logit, odds) - top);
        heights.take_while(|&height| height > -13.0).map(f64::exp).sum()
    };
    let scale = step / (spread * std::f64::consts::TAU.sqrt());
    top + (scale * (1.0 + tail(step) + tail(-step))).ln()
}

/// One law with its parameters.
#[derive(Clone, Copy, Debug)]
struct Chances {
    law: Law,
    centre: f64,
    spread: f64,
}

impl Chances {
    /// The log-likelihood of each task, from its clean tries and its breaches.
    fn ln_likelihood(self) -> impl Fn(f64, f64) -> f64 {
        let Self { law, centre, spread } = self;
        let [a, b] = [centre, -centre].map(|logit| sigmoid(logit) / spread.powi(2));
        let ln_whole = ln_beta(a, b);
        move |clean, breaches| match law {
            Law::Beta => ln_beta(a + breaches, b + clean) - ln_whole,
            Law::LogitNormal => ln_logit_normal(centre, spread, clean, breaches),
        }
    }
}

/// Tasks that went alike.
#[derive(Clone, Copy)]
struct Alike {
    clean: f64,
    breaches: f64,
    weight: f64,
}

/// Two stand-ins for tasks with equal breaches, whose clean tries have the same mean, variance and
/// skewness. This is Gauss's rule, which is exact for a likelihood that is cubic in the clean tries.
fn stand_ins(tasks: &[Alike]) -> Vec<Alike> {
    let weight: f64 = tasks.iter().map(|own| own.weight).sum();
    let moment = |about: f64, power: i32| {
        tasks.iter().map(|own| own.weight * (own.clean - about).powi(power)).sum::<f64>() / weight
    };
    let mean = moment(0.0, 1);
    let deviation = moment(mean, 2).sqrt();
    let half_skew = moment(mean, 3) / deviation.powi(3) / 2.0;
    if tasks.len() <= 2 || !half_skew.is_finite() {
        return tasks.to_vec();
    }
    let reach = half_skew.hypot(1.0);
    let stand_in = |sign: f64| Alike {
        clean: mean + deviation * (half_skew + sign * reach),
        breaches: tasks[0].breaches,
        weight: weight * (1.0 - sign * half_skew / reach) / 2.0,
    };
    vec![stand_in(-1.0), stand_in(1.0)]
}

/// Far fewer tasks with nearly the same likelihood. `tasks` are in order of breaches, then of tries.
fn condensed(mut tasks: &[Alike]) -> Vec<Alike> {
    let mut few = Vec::new();
    while let Some(first) = tasks.first() {
        let is_near =
            |own: &Alike| own.breaches == first.breaches && own.clean <= 2.0 * first.clean;
        let (near, rest) = tasks.split_at(tasks.partition_point(is_near).max(1));
        few.extend(stand_ins(near));
        tasks = rest;
    }
    few
}

/// The best centre at one spread.
#[derive(Clone, Copy)]
struct Slice {
    best: Chances,
    loss: f64,
    /// The centre's standard error.
    width: f64,
}

fn loss(tasks: &[Alike], chances: Chances) -> f64 {
    let ln_likelihood = chances.ln_likelihood();
    tasks.iter().map(|own| -own.weight * ln_likelihood(own.clean, own.breaches)).sum()
}

impl Slice {
    /// Goes from `start` to the lowest point of a parabola through three losses, until it is near.
    fn new(tasks: &[Alike], start: Chances, mut width: f64) -> Self {
        let mut best = start;
        let mut least = f64::INFINITY;
        for step in 0..MOST_STEPS {
            let at = |offset| loss(tasks, Chances { centre: best.centre + offset, ..best });
            let gap = width / 4.0;
            let [below, here, above] = [-gap, 0.0, gap].map(at);
            let slope = (above - below) / (2.0 * gap);
            let curvature = ((above - 2.0 * here + below) / gap.powi(2)).max(1e-2);
            let limit = 32.0 / (step + 8) as f64;
            let change = (-slope / curvature).clamp(-limit, limit);
            best.centre = (best.centre + change).clamp(-FARTHEST_CENTRE, FARTHEST_CENTRE);
            width = curvature.sqrt().recip();
            least = here + change * (slope + curvature * change / 2.0);
            if change.abs() < width / 3.0 && gap < width {
                break;
            }
        }
        Self { best, loss: least, width }
    }

    /// Where the loss reaches `most`, on the side with this sign. The root of its rise is nearly
    /// a straight line.
    fn edge(self, tasks: &[Alike], most: f64, sign: f64) -> Chances {
        let at = |offset: f64| Chances { centre: self.best.centre + offset, ..self.best };
        let mut offset = sign * self.width * (2.0 * (most - self.loss)).sqrt();
        for _ in 0..MOST_STEPS {
            let rise = (loss(tasks, at(offset)) - self.loss).max(1e-9);
            let times = ((most - self.loss) / rise).sqrt().min(2.0);
            let change = offset * (times - 1.0);
            offset += change;
            if change.abs() < self.width / 50.0 || offset.abs() > FARTHEST_CENTRE {
                break;
            }
        }
        at(offset)
    }
}

/// The edge of one law's region. It starts from spreads of every size, since a local search stalls
/// where the best spread is 0, and halves the gaps between them until the edge is smooth.
fn edge(tasks: &[Alike], law: Law, depth: f64) -> Vec<Chances> {
    let total =
        |part: fn(&Alike) -> f64| tasks.iter().map(|own| own.weight * part(own)).sum::<f64>();
    let centre = ((total(|own| own.breaches) + 0.5) / (total(|own| own.clean) + 0.5)).ln();
    let mut slices: Vec<Slice> = Vec::new();
    for spread in SPREADS {
        let (centre, width) =
            slices.last().map_or((centre, 0.1), |last| (last.best.centre, last.width));
        slices.push(Slice::new(tasks, Chances { law, centre, spread }, width));
    }
    loop {
        let most = slices.iter().map(|slice| slice.loss).fold(f64::INFINITY, f64::min) + depth;
        // The region's width at a slice, as a share of its greatest.
        let reach = |slice: &Slice| ((most - slice.loss).max(0.0) / depth).sqrt();
        let inside: Vec<Slice> = slices.iter().filter(|slice| slice.loss < most).copied().collect();
        let [first, .., last] =
            [&inside[..], &inside[inside.len().saturating_sub(1)..]].concat()[..]
        else {
            return Vec::new();
        };
        let span = last.best.spread - first.best.spread;
        let is_coarse = |[a, b]: &[Slice; 2]| {
            let gap = b.best.spread - a.best.spread;
            let is_rough = gap > span / 6.0 || (reach(a) - reach(b)).abs() > 0.25;
            reach(a) + reach(b) > 0.0 && is_rough && gap > 1e-4 * b.best.spread
        };
        let Some(place) = slices.array_windows().position(is_coarse) else {
            let sides = |slice: &Slice| [-1.0, 1.0].map(|sign| slice.edge(tasks, most, sign));
            return inside.iter().flat_map(sides).collect();
        };
        let (a, b) = (slices[place], slices[place + 1]);
        let centre = a.best.centre.midpoint(b.best.centre);
        let spread = a.best.spread.midpoint(b.best.spread);
        slices.insert(place + 1, Slice::new(tasks, Chances { law, centre, spread }, a.width));
    }
}

/// The laws of the tasks' chances that are at the edge of what the tries allow.
pub struct TriesForecast(Vec<Chances>);

impl TriesForecast {
    /// From each task's tries and sampling weight. `None` if too few were breached.
    pub fn new(mut tasks: Vec<(TaskTries, f64)>, confidence: f64) -> Option<Self> {
        if tasks.iter().filter(|(task, _)| task.breaches > 0.0).count() < FEWEST_BREACHED {
            return None;
        }
        let mean_weight = tasks.iter().map(|(_, weight)| weight).sum::<f64>() / tasks.len() as f64;
        let key = |(task, _): &(TaskTries, f64)| (task.breaches.to_bits(), task.judged.to_bits());
        tasks.sort_by_key(key);
        let merged = |alike: &[(TaskTries, f64)]| Alike {
            clean: alike[0].0.judged - alike[0].0.breaches,
            breaches: alike[0].0.breaches,
            weight: alike.iter().map(|(_, weight)| weight / mean_weight).sum(),
        };
        let tasks: Vec<Alike> = tasks.chunk_by(|a, b| key(a) == key(b)).map(merged).collect();
        let tasks = condensed(&tasks);
        let depth = Normal::standard().inverse_cdf((1.0 + confidence) / 2.0).powi(2) / 2.0;
        let (beta, logit_normal) = rayon::join(
            || edge(&tasks, Law::Beta, depth),
            || edge(&tasks, Law::LogitNormal, depth),
        );
        Some(Self([beta, logit_normal].concat()))
    }

    /// The least and the greatest safety within so many tries.
    pub fn at(&self, tries: f64) -> Option<[f64; 2]> {
        let safeties = self.0.iter().map(|chances| chances.ln_likelihood()(tries, 0.0).exp());
        safeties.map(|safety| [safety; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stand_ins_move_the_edge_of_the_region_by_next_to_nothing() {
        let of_breaches = |breaches: i32| {
            (20..200).map(move |clean| Alike {
                clean: f64::from(clean),
                breaches: f64::from(breaches),
                weight: 3.0 * f64::from(breaches + 1).powi(-2),
            })
        };
        let tasks: Vec<Alike> = (0..8).flat_map(of_breaches).collect();
        let few = condensed(&tasks);
        assert!(few.len() < tasks.len() / 20);
        for law in [Law::Beta, Law::LogitNormal] {
            let [whole, quick] = [&tasks, &few]
                .map(|tasks| TriesForecast(edge(tasks, law, 1.92)).at(1000.0).unwrap());
            for (whole, quick) in whole.into_iter().zip(quick) {
                assert!((whole - quick).abs() < 5e-4, "{law:?}: {quick} for {whole}");
            }
        }
    }
}
