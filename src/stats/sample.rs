//! Shares that were observed, with bounds on their mean from both sides.

use super::bound::{LowerBound, Unit};

/// A forecast gives up at this many times the sample.
const MOST_TIMES: f64 = 1e6;

/// The same observations, divided into units in one way or in two that cross.
#[derive(Clone, Debug)]
pub struct Sample {
    pub ways: Vec<Vec<Unit>>,
    /// The weight of the unit that a bound adds. By default it is the largest.
    pub added: Option<f64>,
}

impl Sample {
    pub fn new(ways: Vec<Vec<Unit>>) -> Self {
        Self { ways, added: None }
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
        let of_way = |units: &Vec<Unit>| match self.added {
            Some(weight) => LowerBound::adding(units, weight),
            None => LowerBound::new(units),
        };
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
        let suffices = |times: f64| {
            let grown = self.map(|unit| Unit { copies: unit.copies * times, ..unit });
            grown.bound().reaches(share, confidence)
        };
        if !suffices(MOST_TIMES) {
            return None;
        }
        let mut too_few = 1.0;
        let mut enough = if suffices(1.0) { 1.0 } else { MOST_TIMES };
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
}
