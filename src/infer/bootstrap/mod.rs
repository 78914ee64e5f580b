//! The bootstrap: many refits to resampled games, kept as a value that intervals are asked of.

mod alias;
mod audited;
mod holding;
mod resampling;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::Arc;

use super::intervals::{Bound, Interval, Intervals, Source};
use super::refitting::refit_all;
use crate::error::{Error, Note, require};
use crate::limits;
use crate::model::{Fit, Method};
use crate::words::{Named, count, grouped, percent, printable, quoted, series};
use resampling::Resampler;

/// What a bootstrap draws afresh.
///
/// ```
/// let bootstrap = arenafit::Bootstrap::new(500).resample(arenafit::Resample::Parametric);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Resample {
    /// Single games, with replacement.
    Games,
    /// Whole clusters, with replacement.
    Clusters,
    /// Outcomes of the same games, from the fitted model.
    Parametric,
}

impl Named for Resample {
    const NAMES: &'static [(Self, &'static str)] =
        &[(Self::Games, "games"), (Self::Clusters, "clusters"), (Self::Parametric, "parametric")];
}

/// The settings of a bootstrap: by default 1,000 refits from seed 0, of clusters if the games
/// have them.
///
/// ```
/// # use arenafit::{Bootstrap, Columns, Games, Model};
/// let fit = Model::arena().fit(&Games::read(["data/arena.csv"], &Columns::default())?)?;
/// let refits = fit.bootstrap(&Bootstrap::new(1000).seed(7))?;
/// # Ok::<(), arenafit::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Bootstrap {
    pub(crate) replicates: usize,
    pub(crate) seed: u64,
    pub(crate) resample: Option<Resample>,
    on_refit: Option<Arc<dyn Fn() + Send + Sync>>,
}

impl Default for Bootstrap {
    fn default() -> Self {
        Self::new(1000)
    }
}

impl fmt::Debug for Bootstrap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bootstrap")
            .field("replicates", &self.replicates)
            .field("seed", &self.seed)
            .finish_non_exhaustive()
    }
}

impl Bootstrap {
    /// A bootstrap of so many refits.
    pub fn new(replicates: usize) -> Self {
        Self { replicates, seed: 0, resample: None, on_refit: None }
    }

    /// The same seed gives the same refits on any number of threads and in any row order.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Chooses what is drawn afresh.
    pub fn resample(self, resample: Resample) -> Self {
        Self { resample: Some(resample), ..self }
    }

    /// Calls `progress` after each refit, from whichever thread solved it.
    pub fn on_refit(self, progress: impl Fn() + Send + Sync + 'static) -> Self {
        Self { on_refit: Some(Arc::new(progress)), ..self }
    }
}

struct Draw {
    theta: Vec<f64>,
    /// By row of the readout, and not a number for a level that the refit says nothing of.
    reported: Vec<f64>,
    separated: bool,
}

/// The refits of one bootstrap. Cloning is cheap.
///
/// ```
/// # use arenafit::{Bootstrap, Columns, Games, Model, Scale};
/// let fit = Model::arena().fit(&Games::read(["data/arena.csv"], &Columns::default())?)?;
/// let intervals = fit.bootstrap(&Bootstrap::new(200))?.intervals(0.9)?;
/// let ratings = fit.ratings(&intervals, Scale::default());
/// # Ok::<(), arenafit::Error>(())
/// ```
#[derive(Clone)]
pub struct Refits {
    pub(crate) fit: Fit,
    pub(crate) seed: u64,
    pub(crate) resample: Resample,
    draws: Arc<Vec<Draw>>,
    /// Refits that had no answer even by Firth's method.
    pub(crate) failed: usize,
}

impl fmt::Debug for Refits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Refits").field("replicates", &self.replicates()).finish_non_exhaustive()
    }
}

impl Fit {
    /// Refits the model to resampled games, in parallel.
    pub fn bootstrap(&self, settings: &Bootstrap) -> Result<Refits, Error> {
        let fit = &*self.inner;
        let most = limits::REPLICATES.min(limits::REFIT_ENTRIES / fit.design().params);
        let wanted = format!("between 2 and the limit of {}", grouped(most as f64));
        require(
            (2..=most).contains(&settings.replicates),
            "--replicates",
            settings.replicates,
            &wanted,
        )?;
        let natural =
            if fit.cells.layout.cluster.is_some() { Resample::Clusters } else { Resample::Games };
        let resample = settings.resample.unwrap_or(natural);
        let resampler = Resampler::new(fit, resample, settings.seed)?;
        let method = if fit.firth { Method::Firth } else { Method::Auto };
        let estimates = fit.readout.apply(&fit.point.theta);
        let draws = refit_all(fit, &resampler, settings.replicates, method, |_, refit, absent| {
            settings.on_refit.iter().for_each(|progress| progress());
            refit.map(|refit| {
                let (theta, reported) =
                    holding::settle(fit, &estimates, refit.theta, &refit.lost, absent);
                Draw { theta, reported, separated: refit.separated }
            })
        })?;
        let draws: Arc<Vec<Draw>> = Arc::new(draws.into_iter().flatten().collect());
        let failed = settings.replicates - draws.len();
        Ok(Refits { fit: self.clone(), seed: settings.seed, resample, draws, failed })
    }
}

impl Refits {
    /// Percentile intervals.
    pub fn intervals(&self, confidence: f64) -> Result<Intervals, Error> {
        Intervals::new(&self.fit, Interval::Bootstrap, confidence, Source::Refits(self.clone()))
    }

    /// Refuses refits of another fit.
    pub(crate) fn check_fit(&self, fit: &Fit) -> Result<(), Error> {
        self.fit.check_same(fit, "refits")
    }

    pub(crate) fn replicates(&self) -> usize {
        self.draws.len() + self.failed
    }

    pub(crate) fn by_cluster(&self) -> bool {
        self.resample == Resample::Clusters
    }

    pub(crate) fn separated(&self) -> usize {
        self.draws.iter().filter(|draw| draw.separated).count()
    }

    pub(crate) fn incomplete(&self) -> usize {
        self.draws.iter().filter(|draw| draw.reported.iter().any(|value| value.is_nan())).count()
    }

    /// One row of the readout in every refit, and not a number where the level is missing.
    pub(crate) fn values(&self, row: usize) -> Vec<f64> {
        self.draws.iter().map(|draw| draw.reported[row]).collect()
    }

    /// `a · θ` in every refit, and not a number where one of its levels is missing.
    pub(crate) fn combination(&self, a: &[f64]) -> Vec<f64> {
        let used: Vec<usize> = (0..a.len()).filter(|&j| a[j].abs() > 1e-12).collect();
        // A level with a small part, such as one in an average, is held at its estimate.
        let part = |draw: &Draw, j: usize| {
            if draw.reported[j].is_nan() && a[j].abs() > 0.5 {
                f64::NAN
            } else {
                a[j] * draw.theta[j]
            }
        };
        self.draws.iter().map(|draw| used.iter().map(|&j| part(draw, j)).sum()).collect()
    }

    /// The deviation of the values that are numbers, and their order statistics (B + 1) p.
    pub(crate) fn percentiles(mut values: Vec<f64>, confidence: f64) -> Option<Bound> {
        values.retain(|value| !value.is_nan());
        if values.len() < 2 {
            return None;
        }
        let n = values.len() as f64;
        let mean = values.iter().sum::<f64>() / n;
        let se =
            (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (n - 1.0)).sqrt();
        let mut quantile = |p: f64| {
            let place = ((n + 1.0) * p).clamp(1.0, n) - 1.0;
            let (_, &mut below, higher) =
                values.select_nth_unstable_by(place as usize, f64::total_cmp);
            let above = higher.iter().copied().reduce(f64::min).unwrap_or(below);
            below + (above - below) * place.fract()
        };
        Some(Bound {
            se,
            lower: quantile((1.0 - confidence) / 2.0),
            upper: quantile((1.0 + confidence) / 2.0),
        })
    }

    pub(crate) fn notes(&self, confidence: f64) -> Vec<Note> {
        let (total, mut notes) = (count(self.replicates(), "refit"), Vec::new());
        if self.separated() > 0 {
            let what = format!(
                "{} of {total} separated, and Firth's estimate stands in for them",
                grouped(self.separated() as f64)
            );
            // With this many, a limit can be one of those finite stand-ins for infinity.
            notes.push(if self.separated() as f64 > self.replicates() as f64 * (1.0 - confidence) / 2.0 {
                Note::warning("refits_separated", what).remedy("a level with very few wins or losses may lie beyond its bootstrap limit; check it with --interval profile")
            } else {
                Note::new("refits_separated", what)
            });
        }
        if self.failed > 0 {
            let what = format!(
                "{} of {total} had no answer by any method, and are left out",
                grouped(self.failed as f64)
            );
            notes.push(
                Note::warning("refits_failed", what)
                    .remedy("the intervals may be too narrow; compare them with --interval wald"),
            );
        }
        if self.incomplete() > 0 {
            let mut missing = Vec::new();
            for section in &self.fit.inner.sections {
                for level in section.levels.iter().filter(|level| level.status.has_interval()) {
                    let times =
                        self.draws.iter().filter(|draw| draw.reported[level.row].is_nan()).count();
                    missing.extend((times > 0).then_some((times, &section.name, &level.label)));
                }
            }
            missing.sort_by_key(|entry| std::cmp::Reverse(entry.0));
            let listed = missing.iter().map(|(times, term, level)| {
                format!("{} {} ({times})", printable(term), quoted(level))
            });
            let what = format!(
                "in {} of {total} a level was missing or cut off from the others: {}",
                grouped(self.incomplete() as f64),
                series(listed, 5)
            );
            notes.push(
                Note::new("refits_missing_level", what)
                    .remedy("such a refit is left out of that level's interval alone"),
            );
        }
        let needed = (2.0 / (1.0 - confidence) - 1.0 - 1e-9).ceil();
        if (self.replicates() as f64) < needed {
            let what = format!(
                "{total} are too few for {} limits, so the extreme refits are shown",
                percent(confidence)
            );
            notes.push(
                Note::warning("few_replicates", what)
                    .remedy(format!("use at least --replicates {needed}")),
            );
        }
        notes
    }
}
