//! How much larger than its pilot a study must be for `compare` to find a gap in points of safety.
//!
//! The two safeties are put that far apart around the pilot's mean, and the units keep their
//! weights and how much they vary. With sd the error of the difference and z the normal quantile of
//! the power, the study is large enough when `compare`'s lower limit is above 0 even after an
//! unlucky outcome:
//!
//! ```text
//! observed difference = gap − z · sd
//! ```

use crate::observed::{PairSamples, PilotPair};
use crate::stats::{AddedWeight, Reference, Sample, Unit, least_between};

/// The search gives up at this many times the pilot.
const MOST_TIMES: f64 = 1e9;

/// The units of one clustering, as so many equal ones that give the same bound.
#[derive(Clone, Copy)]
struct EqualUnits {
    count: f64,
    /// As a share of the weight of the unit that a bound adds.
    weight: f64,
    /// The variance of their shares over μ (1 − μ), which is 1 for single games.
    dispersion: f64,
}

impl EqualUnits {
    /// `dispersion` is given the variance of the shares, and the number of units.
    fn of_ways(sample: &Sample, dispersion: impl Fn(f64, f64) -> f64) -> Vec<Self> {
        let mean = sample.mean();
        let of_way = |units: &Vec<Unit>| {
            let sum = |term: &dyn Fn(&Unit) -> f64| -> f64 {
                units.iter().map(|unit| unit.copies * term(unit)).sum()
            };
            let total = sum(&|unit| unit.weight);
            let squares = sum(&|unit| unit.weight.powi(2));
            let count = total * total / squares;
            let scatter = sum(&|unit| (unit.weight * (unit.share - mean)).powi(2)) / squares;
            // One unit says nothing of how units vary, so they are taken to vary as much as can be.
            let variance =
                if count > 1.0 + 1e-9 { scatter * count / (count - 1.0) } else { f64::INFINITY };
            Self {
                count,
                weight: squares / total / sample.added.among(units),
                dispersion: dispersion(variance, sum(&|_| 1.0)).min(1.0),
            }
        };
        sample.ways.iter().map(of_way).collect()
    }

    /// The two shares that have this mean and the units' dispersion.
    fn around(self, mean: f64, times: f64) -> Vec<Unit> {
        let reach = self.dispersion.sqrt();
        let unit = |share: f64, part: f64| Unit {
            share,
            weight: self.weight,
            copies: part * self.count * times,
        };
        vec![unit(mean + reach * (1.0 - mean), mean), unit(mean - reach * mean, 1.0 - mean)]
    }
}

/// A mean that `compare` bounds from below. The difference is Σ factor · mean − 1.
struct Addend {
    factor: f64,
    mean: f64,
    ways: Vec<EqualUnits>,
}

impl Addend {
    /// What it adds to the variance of the difference.
    fn variance(&self, times: f64) -> f64 {
        let per_unit: f64 = self.ways.iter().map(|way| way.dispersion / way.count).sum();
        self.factor.powi(2) * spread(self.mean) * per_unit / times
    }

    /// How far its bound lies below an outcome that is `short` of what it should add.
    fn margin(&self, short: f64, times: f64, confidence: f64) -> f64 {
        let mean = (self.mean - short / self.factor).max(0.0);
        let ways = self.ways.iter().map(|way| way.around(mean, times)).collect();
        let sample = Sample { ways, added: AddedWeight::Given(1.0) };
        self.factor * (mean - sample.lower((1.0 + confidence) / 2.0))
    }
}

fn spread(share: f64) -> f64 {
    share * (1.0 - share)
}

/// A variance as a share of the most that it could be. Games that all went one way show nothing
/// of it, and get the most.
fn relative(variance: f64, most: f64) -> f64 {
    if most > 1e-12 { variance / most } else { 1.0 }
}

/// Running each task of the pilot so many `times`, which leaves this share of the variance.
#[derive(Clone, Copy)]
pub struct Repetition {
    pub times: f64,
    pub variance_left: f64,
}

impl Repetition {
    pub const ONCE: Self = Self { times: 1.0, variance_left: 1.0 };
}

#[derive(Clone, Copy)]
pub struct GapQuestion {
    pub gap: f64,
    pub power: f64,
    pub confidence: f64,
}

impl GapQuestion {
    /// How many times the pilot's units it takes, whichever of the two is the safer. `None` if no
    /// number would do, because unjudged games hide the gap.
    pub fn growth(self, pilot: &PilotPair, repetition: Repetition) -> Option<f64> {
        let [first, second] = [0, 1].map(|safer| {
            self.least_times(&self.addends(pilot, safer, repetition), pilot.threshold_shift)
        });
        Some(first?.max(second?))
    }

    fn addends(self, pilot: &PilotPair, safer: usize, repetition: Repetition) -> Vec<Addend> {
        let other = 1 - safer;
        let half = self.gap / 2.0;
        let middle = ((pilot.safeties[0] + pilot.safeties[1]) / 2.0).clamp(half, 1.0 - half);
        // Unjudged games count against the gap on both sides.
        let wins = (middle + half) * (1.0 - pilot.unjudged[safer]);
        let losses = (1.0 - middle + half) * (1.0 - pilot.unjudged[other]);
        match pilot.samples {
            PairSamples::Unpaired(samples) => {
                let addend = |sample: &Sample, mean: f64| {
                    let most = spread(sample.mean());
                    let dispersion =
                        |variance, _| relative(variance, most).min(1.0) * repetition.variance_left;
                    Addend { factor: 1.0, mean, ways: EqualUnits::of_ways(sample, dispersion) }
                };
                vec![addend(&samples[safer], wins), addend(&samples[other], losses)]
            }
            PairSamples::Paired(differences) => {
                let mean = (wins + losses) / 2.0;
                let in_pilot = (spread(pilot.safeties[0]) + spread(pilot.safeties[1])) / 4.0;
                let in_study = (spread(wins) + spread(losses)) / 4.0;
                let dispersion = |variance, tasks: f64| {
                    let expected =
                        relative(variance, in_pilot) * in_study * repetition.variance_left;
                    // However alike the two were, the games that make the gap fall by chance.
                    let games_a_side = pilot.games * repetition.times / tasks / 2.0;
                    expected.max(spread(self.gap) / games_a_side / 4.0) / spread(mean)
                };
                let ways = EqualUnits::of_ways(differences, dispersion);
                vec![Addend { factor: 2.0, mean, ways }]
            }
        }
    }

    fn least_times(self, addends: &[Addend], threshold_shift: f64) -> Option<f64> {
        let difference = addends.iter().map(|one| one.factor * one.mean).sum::<f64>() - 1.0;
        let room = Reference::Normal.critical(2.0 * self.power - 1.0);
        // The shift is to a one-sided limit of the thresholds.
        let threshold_error =
            threshold_shift / Reference::Normal.critical(2.0 * self.confidence - 1.0).max(1.0);
        let suffices = |times: f64| {
            let of_games: f64 = addends.iter().map(|one| one.variance(times)).sum();
            let error = (of_games + threshold_error.powi(2) / times).sqrt().max(f64::MIN_POSITIVE);
            let margin = |one: &Addend| {
                one.margin(room * one.variance(times) / error, times, self.confidence)
            };
            let width = addends.iter().map(margin).fold(threshold_shift / times.sqrt(), f64::hypot);
            difference - room * error > width
        };
        least_between(1.0 / addends[0].ways[0].count.max(1.0), MOST_TIMES, suffices)
    }
}
