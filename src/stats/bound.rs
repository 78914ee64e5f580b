//! A one-sided bound on a weighted mean of shares s, which assumes nothing of how they vary.
//!
//! One unit with s = 0 and the largest weight is added, as the loss that has not been seen yet.
//! With the weights ω scaled to sum to 1,
//!
//! ```text
//! μ = Σ ω s      v = Σ ω² (s − μ)² / (1 + Σ ω²)      k = μ (1 − μ) / v − 1
//! ```
//!
//! and the bound is a quantile of Beta(μ k, (1 − μ) k). For single games this is Clopper and
//! Pearson's bound. An upper bound is the lower bound of the shares' complements.
//!
//! Among few units, lower shares lie nearer to the added one and so can make v smaller. The bound
//! is therefore never above the one that the same units would have with every share at 1.

use statrs::distribution::{ContinuousCDF, Normal};
use statrs::function::beta::beta_reg;

use crate::scale::sigmoid;

/// The incomplete beta function loses its digits above this k, and a smaller k is cautious.
const LARGEST_SIZE: f64 = 1e10;
/// With both shapes above this, the logit is normal to a few parts in a million, and the
/// incomplete beta function's continued fraction no longer converges.
const NORMAL_FROM: f64 = 1e5;

/// So many `copies` of a task or a game.
#[derive(Clone, Copy, Debug)]
pub struct Unit {
    pub share: f64,
    pub weight: f64,
    pub copies: f64,
}

impl Unit {
    pub fn new(share: f64, weight: f64) -> Self {
        Self { share, weight, copies: 1.0 }
    }

    pub fn mirrored(self) -> Self {
        Self { share: 1.0 - self.share, ..self }
    }
}

/// The weight of the unit that a bound adds.
#[derive(Clone, Copy, Debug)]
pub enum AddedWeight {
    Largest,
    Mean,
    Given(f64),
}

impl AddedWeight {
    pub fn among(self, units: &[Unit]) -> f64 {
        let present = || units.iter().filter(|unit| unit.copies > 0.0);
        let weight = match self {
            Self::Largest => present().map(|unit| unit.weight).fold(0.0, f64::max),
            Self::Mean => {
                let total: f64 = present().map(|unit| unit.copies * unit.weight).sum();
                total / present().map(|unit| unit.copies).sum::<f64>()
            }
            Self::Given(weight) => weight,
        };
        weight.max(f64::MIN_POSITIVE)
    }
}

/// μ and v.
#[derive(Clone, Copy, Debug)]
struct Moments {
    mean: f64,
    /// One less the mean, summed on its own so that it keeps its digits.
    rest: f64,
    variance: f64,
}

impl Moments {
    fn new(units: impl Iterator<Item = Unit> + Clone, added: f64) -> Self {
        let all = || units.clone().chain([Unit::new(0.0, added)]);
        let total: f64 = all().map(|unit| unit.copies * unit.weight).sum();
        let sum = |term: &dyn Fn(f64, f64) -> f64| -> f64 {
            all().map(|unit| unit.copies * term(unit.weight / total, unit.share)).sum()
        };
        let mean = sum(&|omega, share| omega * share);
        let rest = sum(&|omega, share| omega * (1.0 - share));
        let scatter = sum(&|omega, share| (omega * (share - mean)).powi(2));
        Self { mean, rest, variance: scatter / (1.0 + sum(&|omega, _| omega * omega)) }
    }

    /// For two crossed clusterings: the smaller mean, and the sum of the variances.
    fn crossed(self, other: Self) -> Self {
        let smaller = if other.mean < self.mean { other } else { self };
        Self { variance: self.variance + other.variance, ..smaller }
    }

    /// Beta's two shapes. Without them, the units show nothing above zero.
    fn shapes(self) -> Option<(f64, f64)> {
        let size = self.mean * self.rest / self.variance - 1.0;
        let capped = size.min(LARGEST_SIZE);
        // The added unit must still count as one whole loss.
        let losses = (self.rest * capped).max((self.rest * size).min(1.0));
        (self.mean * size > 0.0).then_some((self.mean * capped, losses))
    }

    fn error_rate(self, logit: f64) -> f64 {
        let Some((a, b)) = self.shapes() else { return 1.0 };
        if a.min(b) > NORMAL_FROM {
            Normal::standard().cdf((logit - (a / b).ln()) / (1.0 / a + 1.0 / b).sqrt())
        } else {
            beta_reg(a, b, sigmoid(logit))
        }
    }

    /// Bisection always ends, which statrs' own inverse does not.
    fn logit(self, confidence: f64) -> f64 {
        let mut below = -700.0;
        let mut above = 36.0;
        if self.error_rate(below) >= 1.0 - confidence {
            return f64::NEG_INFINITY;
        }
        while above - below > 1e-11 {
            let middle = (below + above) / 2.0;
            if self.error_rate(middle) < 1.0 - confidence {
                below = middle;
            } else {
                above = middle;
            }
        }
        below
    }
}

#[derive(Clone, Copy, Debug)]
pub struct LowerBound {
    observed: Moments,
    /// With every share at 1.
    clean: Moments,
}

impl LowerBound {
    pub fn new(units: &[Unit]) -> Self {
        Self::adding(units, AddedWeight::Largest)
    }

    fn adding(units: &[Unit], added: AddedWeight) -> Self {
        let added = added.among(units);
        Self {
            observed: Moments::new(units.iter().copied(), added),
            clean: Moments::new(units.iter().map(|&unit| Unit { share: 1.0, ..unit }), added),
        }
    }

    fn crossed(self, other: Self) -> Self {
        Self {
            observed: self.observed.crossed(other.observed),
            clean: self.clean.crossed(other.clean),
        }
    }

    /// The bound itself.
    pub fn share(self, confidence: f64) -> f64 {
        sigmoid(self.logit(confidence))
    }

    /// Whether the bound is at least this share, which is far quicker to tell than the bound is.
    pub fn reaches(self, share: f64, confidence: f64) -> bool {
        share <= 0.0
            || (share < 1.0 && self.error_rate((share / (1.0 - share)).ln()) <= 1.0 - confidence)
    }

    /// The error rate at which the bound is the share that has this logit.
    pub fn error_rate(self, logit: f64) -> f64 {
        self.observed.error_rate(logit).max(self.clean.error_rate(logit))
    }

    /// The logit of the bound.
    pub fn logit(self, confidence: f64) -> f64 {
        let observed = self.observed.logit(confidence);
        let is_too_high = self.clean.error_rate(observed) > 1.0 - confidence;
        if is_too_high { self.clean.logit(confidence) } else { observed }
    }
}

/// A forecast gives up at this many times the sample.
const MOST_TIMES: f64 = 1e6;

/// Observed shares, with bounds on their mean from both sides. They are divided into units in one
/// way, or in two that cross.
#[derive(Clone, Debug)]
pub struct Sample {
    pub ways: Vec<Vec<Unit>>,
    pub added: AddedWeight,
}

impl Sample {
    pub fn new(ways: Vec<Vec<Unit>>) -> Self {
        Self { ways, added: AddedWeight::Largest }
    }

    /// The same shares, whose bounds add a unit of the mean weight.
    pub fn adding_mean_weight(self) -> Self {
        Self { added: AddedWeight::Mean, ..self }
    }

    pub fn mean(&self) -> f64 {
        let units = &self.ways[0];
        let total: f64 = units.iter().map(|unit| unit.copies * unit.weight).sum();
        units.iter().map(|unit| unit.copies * unit.weight * unit.share).sum::<f64>() / total
    }

    /// How many units the first way has.
    pub fn size(&self) -> f64 {
        self.ways[0].iter().map(|unit| unit.copies).sum()
    }

    fn map(&self, change: impl Fn(Unit) -> Unit) -> Self {
        let ways = self.ways.iter().map(|units| units.iter().map(|&unit| change(unit)).collect());
        Self { ways: ways.collect(), added: self.added }
    }

    /// The complements of the shares.
    pub fn mirrored(&self) -> Self {
        self.map(Unit::mirrored)
    }

    pub fn bound(&self) -> LowerBound {
        let of_way = |units: &Vec<Unit>| LowerBound::adding(units, self.added);
        self.ways[1..].iter().map(of_way).fold(of_way(&self.ways[0]), LowerBound::crossed)
    }

    pub fn lower(&self, confidence: f64) -> f64 {
        self.bound().share(confidence)
    }

    pub fn upper(&self, confidence: f64) -> f64 {
        1.0 - self.mirrored().lower(confidence)
    }

    /// How many times as many units like these would bring the lower bound up to `share`.
    pub fn times_needed(&self, share: f64, confidence: f64) -> Option<f64> {
        times_needed(|times| self.grown(times).bound().reaches(share, confidence))
    }

    /// So many times as many units like these.
    pub fn grown(&self, times: f64) -> Self {
        self.map(|unit| Unit { copies: unit.copies * times, ..unit })
    }
}

/// The least multiple of some games that `suffices`, from 1 up. `None` if no sensible one does.
pub fn times_needed(suffices: impl Fn(f64) -> bool) -> Option<f64> {
    if suffices(1.0) && suffices(MOST_TIMES) {
        return Some(1.0);
    }
    least_between(1.0, MOST_TIMES, suffices)
}

/// The least number above `too_few` that `suffices`. `None` unless `enough` does.
pub fn least_between(
    mut too_few: f64,
    mut enough: f64,
    suffices: impl Fn(f64) -> bool,
) -> Option<f64> {
    if !suffices(enough) {
        return None;
    }
    while enough / too_few > 1.0 + 1e-7 {
        let middle = f64::sqrt(too_few * enough);
        if suffices(middle) {
            enough = middle;
        } else {
            too_few = middle;
        }
    }
    Some(enough)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn games(wins: f64, losses: f64) -> LowerBound {
        let unit = |share: f64, copies: f64| Unit { share, weight: 1.0, copies };
        LowerBound::new(&[unit(1.0, wins), unit(0.0, losses)])
    }

    #[test]
    fn single_games_give_clopper_and_pearson_s_bound() {
        // The logit of the 5% quantile of Beta(wins, losses + 1), from SciPy.
        let cases = [
            (8.0, 2.0, -0.0276070),
            (1.0, 0.0, -2.9444390),
            (2.5, 7.25, -2.7193074),
            (3.0, 1000000.0, -14.0167824),
            (100000000.0, 3.0, 16.3725162),
            (90000.0, 90000.0, -0.0077650),
            (3000000.0, 1000000.0, 1.0967125),
        ];
        for (wins, losses, logit) in cases {
            let found: f64 = games(wins, losses).logit(0.95);
            assert!((found - logit).abs() < 2e-5, "{wins} to {losses}: {found}");
        }
    }

    #[test]
    fn it_takes_59_clean_tasks_to_show_95_percent() {
        let clean =
            |tasks: usize| sigmoid(LowerBound::new(&vec![Unit::new(1.0, 30.0); tasks]).logit(0.95));
        assert!((clean(59) - 0.05f64.powf(1.0 / 59.0)).abs() < 1e-9);
        assert!(clean(58) < 0.95 && clean(59) > 0.95);
    }

    #[test]
    fn no_shares_are_bounded_above_clean_ones() {
        for tasks in 1..6 {
            let clean = 0.05f64.powf(1.0 / tasks as f64);
            for wins in 0..=10 {
                let bound = LowerBound::new(&vec![Unit::new(f64::from(wins) / 10.0, 10.0); tasks]);
                assert!(bound.share(0.95) < clean + 1e-9, "{wins} of 10 on {tasks} tasks");
                assert!(!bound.reaches(clean + 1e-6, 0.95));
            }
        }
        assert!((LowerBound::new(&[Unit::new(0.7, 10.0)]).share(0.95) - 0.05).abs() < 1e-9);
    }

    #[test]
    fn nothing_but_losses_and_nothing_at_all_are_bounded_by_zero() {
        assert_eq!(games(0.0, 9.0).logit(0.95), f64::NEG_INFINITY);
        assert_eq!(LowerBound::new(&[]).logit(0.95), f64::NEG_INFINITY);
    }
}
