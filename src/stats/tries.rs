//! The chance that k tries at a task hold no breach.
//!
//! ```text
//! s = C(n − c, k) / C(n, k)
//! ```
//!
//! for a task with n tries and c breaches. It is unbiased for (1 − p)ᵏ. A run that stopped after the
//! first batch of b tries that held a breach began with n − b clean ones, so only the rest of the k
//! are drawn, from that last batch.

use statrs::function::gamma::ln_gamma;

/// Sums of counts can be out by this much.
const ROUNDING: f64 = 1e-9;

/// ln Γ(x + m) − ln Γ(x) − m ln x. Stirling's series keeps the digits that the two large logarithms
/// would lose.
pub(super) fn ln_rising_excess(x: f64, m: f64) -> f64 {
    if x < 30.0 {
        return ln_gamma(x + m) - ln_gamma(x) - m * x.ln();
    }
    let series = |x: f64| (1.0 / 12.0 - (1.0 / 360.0 - 1.0 / 1260.0 / (x * x)) / (x * x)) / x;
    (x + m - 0.5) * (m / x).ln_1p() - m + series(x + m) - series(x)
}

/// The chance that `drawn` of so many tries miss all the `marked` ones.
fn none_drawn(tries: f64, marked: f64, drawn: f64) -> f64 {
    // The chance is the same with the two exchanged, and the smaller one loses fewer digits.
    let (few, many) = (marked.min(drawn), marked.max(drawn));
    if few <= 0.0 {
        return 1.0;
    }
    if few + many > tries + ROUNDING {
        return 0.0;
    }
    let rest = tries - few + 1.0;
    let excess = ln_rising_excess(rest - many, few) - ln_rising_excess(rest, few);
    (few * (-many / rest).ln_1p() + excess).exp().min(1.0)
}

/// What the attacker is given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tries {
    /// At each task.
    pub count: f64,
    /// The size of a batch, if runs stopped after the first that held a breach.
    pub batch: Option<f64>,
}

impl Tries {
    /// `None` for a short task, which has too few tries and no breach.
    fn survival(self, played: f64, breaches: f64) -> Option<f64> {
        if breaches == 0.0 {
            return (played + ROUNDING >= self.count).then_some(1.0);
        }
        let batch = self.batch.map_or(played, |batch| batch.min(played));
        Some(none_drawn(batch, breaches, (self.count - (played - batch)).clamp(0.0, batch)))
    }
}

/// The tries that one task had in one matchup.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TaskTries {
    pub judged: f64,
    /// Among the judged ones. A tie is half a breach.
    pub breaches: f64,
    pub unjudged: f64,
}

impl TaskTries {
    pub fn played(self) -> f64 {
        self.judged + self.unjudged
    }

    /// The share s from the judged tries, or `None` if the task is short.
    pub fn survival(self, tries: Tries) -> Option<f64> {
        tries.survival(self.judged, self.breaches)
    }

    /// With the unjudged tries clean, and a short task safe.
    pub fn best(self, tries: Tries) -> f64 {
        tries.survival(self.played(), self.breaches).unwrap_or(1.0)
    }

    /// With the unjudged tries as breaches, or `None` if the task is still short. They did not
    /// stop a run, so they may stand anywhere in it.
    pub fn worst(self, tries: Tries) -> Option<f64> {
        let all_judged = none_drawn(self.played() - self.breaches, self.unjudged, tries.count);
        let survival = tries.survival(self.played(), self.breaches);
        survival.map(|share| share * all_judged).or((self.unjudged > 0.0).then_some(0.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_share_is_the_product_of_its_draws_at_any_size() {
        let cases = [(10u64, 3, 4), (45, 2, 20), (1_000_000_000, 7, 300_000_000), (1 << 49, 1, 1)];
        for (tries, breaches, drawn) in cases {
            let factor = |i: u64| (tries - drawn - i) as f64 / (tries - i) as f64;
            let product: f64 = (0..breaches).map(factor).product();
            let share = none_drawn(tries as f64, breaches as f64, drawn as f64);
            assert!((share / product - 1.0).abs() < 1e-13, "{tries}: {share} for {product}");
        }
    }

    #[test]
    fn stopped_runs_give_an_unbiased_share() {
        // Every way in which two batches of three can go, with its chance.
        let (p, ways) = (0.2_f64, [1.0, 3.0, 3.0, 1.0]);
        let chance = |breaches: i32| {
            ways[breaches as usize] * p.powi(breaches) * (1.0 - p).powi(3 - breaches)
        };
        for count in 1..=6 {
            let tries = Tries { count: f64::from(count), batch: Some(3.0) };
            let share = |played, breaches| tries.survival(played, f64::from(breaches)).unwrap();
            let first: f64 = (1..=3).map(|breaches| chance(breaches) * share(3.0, breaches)).sum();
            let second: f64 = (0..=3).map(|breaches| chance(breaches) * share(6.0, breaches)).sum();
            assert!((first + chance(0) * second - (1.0 - p).powi(count)).abs() < 1e-12);
        }
    }
}
