//! The options that choose the intervals.

use crate::infer::{Bootstrap, Interval, Resample};
use crate::ledger::Ledger;
use crate::store::fit::IntervalSettings;

/// Whatever is left out follows the fit's defaults, and then what suits the games.
#[derive(Clone, Copy, Default)]
pub struct Uncertainty {
    pub interval: Option<Interval>,
    pub confidence: Option<f64>,
    pub replicates: Option<usize>,
    pub seed: Option<u64>,
    pub resample: Option<Resample>,
    pub anytime: bool,
}

impl Uncertainty {
    pub(super) fn saved(settings: &IntervalSettings) -> Self {
        Self {
            interval: Some(settings.kind),
            confidence: Some(settings.confidence),
            anytime: settings.anytime,
            replicates: settings.bootstrap.map(|bootstrap| bootstrap.replicates),
            seed: settings.bootstrap.map(|bootstrap| bootstrap.seed),
            resample: settings.bootstrap.map(|bootstrap| bootstrap.resample),
        }
    }

    /// Each option that is given changes its own setting, and no other.
    pub(super) fn or(self, defaults: Self) -> Self {
        Self {
            interval: self.interval.or(defaults.interval),
            confidence: self.confidence.or(defaults.confidence),
            replicates: self.replicates.or(defaults.replicates),
            seed: self.seed.or(defaults.seed),
            anytime: self.anytime || defaults.anytime,
            resample: self.resample.or(defaults.resample),
        }
    }

    pub(super) fn confidence(self) -> f64 {
        self.confidence.unwrap_or(0.95)
    }

    pub(super) fn bootstrap(self) -> Bootstrap {
        let mut settings = self.replicates.map_or_else(Bootstrap::default, Bootstrap::new);
        if let Some(seed) = self.seed {
            settings = settings.seed(seed);
        }
        if let Some(resample) = self.resample {
            settings = settings.resample(resample);
        }
        settings
    }

    /// The options that are given, with none marked.
    pub(super) fn ledger(self) -> Ledger {
        let Self { interval, confidence, replicates, seed, resample, anytime } = self;
        let options = [
            ("--interval", interval.is_some()),
            ("--confidence", confidence.is_some()),
            ("--replicates", replicates.is_some()),
            ("--seed", seed.is_some()),
            ("--anytime", anytime),
            ("--resample", resample.is_some()),
        ];
        let mut ledger = Ledger::default();
        for (flag, is_given) in options {
            if is_given {
                ledger.give(flag);
            }
        }
        ledger
    }
}
