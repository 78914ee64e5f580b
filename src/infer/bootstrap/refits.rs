//! Running a bootstrap, its refits as a value, and what went wrong in some of them.

use std::cmp::Reverse;
use std::fmt;
use std::sync::Arc;

use super::resampling::{Resample, Resampler};
use crate::infer::refitting::refit_all;
use crate::limits;
use crate::message::topics::fitting::NamedLevel;
use crate::message::topics::intervals::IntervalNote;
use crate::message::topics::reviews::ReviewError;
use crate::message::words::grouped;
use crate::message::{Error, Flag, Note, require};
use crate::model::{BootstrapRules, Fit, Fitted};
use crate::solve::{Sparse, add_scaled, dot};

/// The settings of a bootstrap: by default 1,000 refits from seed 0, of clusters if the games
/// have them.
///
/// ```
/// # use arenafit::{Bootstrap, Columns, Games, Model};
/// let fit = Model::arena().fit(&Games::read(["data/arena.csv"], &Columns::default())?)?;
/// let refits = fit.bootstrap(&Bootstrap::new(1000).seed(7))?;
/// # Ok::<(), arenafit::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Bootstrap {
    pub(crate) replicates: usize,
    pub(crate) seed: u64,
    pub(crate) resample: Option<Resample>,
}

impl Default for Bootstrap {
    fn default() -> Self {
        Self::new(1000)
    }
}

impl Bootstrap {
    /// A bootstrap of so many refits.
    pub fn new(replicates: usize) -> Self {
        Self { replicates, seed: 0, resample: None }
    }

    /// The same seed gives the same refits on any number of threads and in any row order.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Chooses what is drawn afresh.
    pub fn resample(self, resample: Resample) -> Self {
        Self { resample: Some(resample), ..self }
    }
}

struct Draw {
    theta: Vec<f64>,
    /// What the rows of its readout share.
    shared: Vec<f64>,
    /// In order, the rows of the levels that the refit says nothing of.
    held: Vec<usize>,
    separated: bool,
}

impl Draw {
    fn lacks(&self, row: usize) -> bool {
        self.held.binary_search(&row).is_ok()
    }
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
        if self.inner.correction.is_some() {
            let why = "resampling the games would leave out the doubt in the correction";
            let flag = Flag::set("interval", "bootstrap");
            return Err(ReviewError::ReviewsWith { flag, why }.into());
        }
        let fit = &*self.inner;
        let replicates = settings.replicates;
        let most = limits::REPLICATES.min(limits::REFIT_ENTRIES / fit.design().params);
        let wanted = format!("between 2 and the limit of {}", grouped(most as f64));
        require((2..=most).contains(&replicates), "--replicates", replicates, &wanted)?;
        let natural =
            if fit.cells.layout.cluster.is_some() { Resample::Clusters } else { Resample::Games };
        let resample = settings.resample.unwrap_or(natural);
        let resampler = Resampler::new(fit, resample, settings.seed)?;
        let method = fit.resampling_method();
        let estimates = fit.readout.apply(&fit.point.theta);
        let draws = refit_all(fit, &resampler, replicates, method, |_, refit, absent| {
            let refit = refit?;
            let (theta, held) =
                hold_missing_levels(fit, &estimates, refit.theta, &refit.lost, absent);
            Some(Draw {
                shared: fit.readout.shared(&theta),
                theta,
                held,
                separated: refit.separated,
            })
        })?;
        let draws: Arc<Vec<Draw>> = Arc::new(draws.into_iter().flatten().collect());
        let failed = replicates - draws.len();
        Ok(Refits { fit: self.clone(), seed: settings.seed, resample, draws, failed })
    }
}

impl Refits {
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

    /// Whether so many separated that a limit can be one of Firth's stand-ins for infinity.
    pub(crate) fn often_separate(&self, confidence: f64) -> bool {
        self.separated() as f64 > self.replicates() as f64 * (1.0 - confidence) / 2.0
    }

    /// Whether that widens their limits to Wald's, as it does unless an older release saved the fit.
    pub(crate) fn need_wald_floor(&self, confidence: f64) -> bool {
        self.fit.inner.model.bootstrap_rules == BootstrapRules::Cautious
            && self.often_separate(confidence)
    }

    /// The refits that a limit must allow for, although their values are unknown.
    pub(crate) fn unplaced(&self) -> usize {
        if self.fit.inner.model.bootstrap_rules == BootstrapRules::Cautious {
            self.failed
        } else {
            0
        }
    }

    pub(crate) fn incomplete(&self) -> usize {
        self.draws.iter().filter(|draw| !draw.held.is_empty()).count()
    }

    /// The readout of each refit that has an answer.
    pub(crate) fn readouts(&self) -> impl ExactSizeIterator<Item = Vec<f64>> {
        self.draws.iter().map(|draw| {
            let mut reported = self.fit.inner.readout.apply(&draw.theta);
            for &row in &draw.held {
                reported[row] = f64::NAN;
            }
            reported
        })
    }

    /// For each row of the readout, the refits that lack its level.
    pub(super) fn times_missing(&self) -> Vec<usize> {
        let mut times = vec![0; self.fit.inner.readout.rows()];
        for &row in self.draws.iter().flat_map(|draw| &draw.held) {
            times[row] += 1;
        }
        times
    }

    /// One row of the readout in every refit, and not a number where the level is missing.
    pub(crate) fn values(&self, row: usize) -> Vec<f64> {
        let readout = &self.fit.inner.readout;
        let value = |draw: &Draw| {
            if draw.lacks(row) { f64::NAN } else { readout.row(row, &draw.theta, &draw.shared) }
        };
        self.draws.iter().map(value).collect()
    }

    /// `a · θ` in every refit, and not a number where one of its levels is missing.
    pub(crate) fn combination(&self, a: &[f64]) -> Vec<f64> {
        let used: Vec<usize> = (0..a.len()).filter(|&j| a[j].abs() > 1e-12).collect();
        // A level with a small part, such as one in an average, is held at its estimate.
        let part = |draw: &Draw, j: usize| {
            if a[j].abs() > 0.5 && draw.lacks(j) { f64::NAN } else { a[j] * draw.theta[j] }
        };
        self.draws.iter().map(|draw| used.iter().map(|&j| part(draw, j)).sum()).collect()
    }
}

/// With fewer refits than this, a limit lies beyond the most extreme of them.
pub fn least_replicates(confidence: f64) -> usize {
    (2.0 / (1.0 - confidence) - 1.0 - 1e-9).ceil() as usize
}

impl Refits {
    pub(crate) fn notes(&self, confidence: f64) -> Vec<Note> {
        let notes = [
            self.separated_note(),
            self.failed_note(),
            self.missing_note(),
            self.too_few_note(confidence),
        ];
        notes.into_iter().flatten().collect()
    }

    fn separated_note(&self) -> Option<Note> {
        let separated = self.separated();
        let refits = self.replicates();
        (separated > 0).then(|| IntervalNote::RefitsSeparated { separated, refits }.into())
    }

    fn failed_note(&self) -> Option<Note> {
        let refits = self.replicates();
        (self.failed > 0).then(|| IntervalNote::RefitsFailed { failed: self.failed, refits }.into())
    }

    fn missing_note(&self) -> Option<Note> {
        let incomplete = self.incomplete();
        if incomplete == 0 {
            return None;
        }
        let times_missing = self.times_missing();
        let mut levels = Vec::new();
        for section in &self.fit.inner.sections {
            for level in section.levels.iter().filter(|level| level.status.has_interval()) {
                let times = times_missing[level.row];
                if times > 0 {
                    levels.push((NamedLevel::new(&section.name, &level.label), times));
                }
            }
        }
        levels.sort_by_key(|&(_, times)| Reverse(times));
        Some(
            IntervalNote::RefitsMissingLevel { incomplete, refits: self.replicates(), levels }
                .into(),
        )
    }

    fn too_few_note(&self, confidence: f64) -> Option<Note> {
        let needed = least_replicates(confidence);
        let refits = self.replicates();
        (refits < needed).then(|| IntervalNote::FewReplicates { refits, confidence, needed }.into())
    }
}

/// Centring a refit that lacks a level. The level is held at its full-data rating, so the
/// others stay on their scale, and it is left out of its own interval. Levels that the refit
/// has cut off from the rest are treated in the same way.
///
/// ```text
/// θ ← θ + N z      z minimises |R (θ + N z) − ratings|²
/// ```
///
/// The columns of N are the directions that the refit lost, and R is the held rows of the readout.
struct LostDirections<'a> {
    fit: &'a Fitted,
    directions: &'a [Sparse],
}

impl LostDirections<'_> {
    /// N z
    fn times(&self, z: &[f64]) -> Vec<f64> {
        let mut theta = vec![0.0; self.fit.design().params];
        for (direction, z) in self.directions.iter().zip(z) {
            for &(param, value) in direction {
                theta[param] += z * value;
            }
        }
        theta
    }

    /// Nᵀ Rᵀ v, for a v that is given by row.
    fn transposed(&self, held: &[usize], v: impl Fn(usize) -> f64) -> Vec<f64> {
        let by_row: Sparse = held.iter().map(|&row| (row, v(row))).collect();
        let by_param = self.fit.readout.combination(&by_row);
        let along = |direction: &Sparse| -> f64 {
            direction.iter().map(|&(param, value)| value * by_param[param]).sum()
        };
        self.directions.iter().map(along).collect()
    }

    /// Moves θ along the lost directions until the `held` rows are as near to `targets` as
    /// they can be, by conjugate gradients on the normal equations.
    fn hold(&self, theta: &mut [f64], held: &[usize], targets: &[f64]) {
        let readout = &self.fit.readout;
        let now = readout.apply(theta);
        let mut residual = self.transposed(held, |row| targets[row] - now[row]);
        let mut search = residual.clone();
        for _ in 0..2 * self.directions.len() + 2 {
            let squared_norm = dot(&residual, &residual);
            if squared_norm < 1e-22 {
                break;
            }
            let step = self.times(&search);
            let change = readout.apply(&step);
            let product = self.transposed(held, |row| change[row]);
            let length = squared_norm / dot(&search, &product);
            add_scaled(theta, length, &step);
            add_scaled(&mut residual, -length, &product);
            let beta = dot(&residual, &residual) / squared_norm;
            for (search, residual) in search.iter_mut().zip(&residual) {
                *search = residual + beta * *search;
            }
        }
    }

    /// Adds to `held` the rows that a lost direction moves most, until none moves another row.
    fn add_cut_off_levels(&self, held: &mut Vec<usize>) {
        let levels = self.fit.sections.iter().flat_map(|section| &section.levels);
        let rows: Vec<usize> =
            levels.filter(|level| level.status.has_interval()).map(|level| level.row).collect();
        // Weights in no simple ratio, so that two directions cannot cancel.
        let weights: Vec<f64> =
            (1..=self.directions.len()).map(|k| 1.5 + (k as f64).sin() / 2.0).collect();
        let zeros = vec![0.0; self.fit.readout.rows()];
        let mut is_held = vec![false; self.fit.readout.rows()];
        loop {
            for &row in held.iter() {
                is_held[row] = true;
            }
            let mut theta = self.times(&weights);
            self.hold(&mut theta, held, &zeros);
            let change = self.fit.readout.apply(&theta);
            let open = || rows.iter().copied().filter(|&row| !is_held[row]);
            let most = open().map(|row| change[row].abs()).fold(0.0, f64::max);
            if most < 1e-6 {
                return;
            }
            held.extend(open().filter(|&row| change[row].abs() > 0.9 * most));
        }
    }
}

/// The refit's θ, and in order the rows of the readout that are held.
pub fn hold_missing_levels(
    fit: &Fitted,
    estimates: &[f64],
    mut theta: Vec<f64>,
    lost: &[Sparse],
    missing: Vec<usize>,
) -> (Vec<f64>, Vec<usize>) {
    if !fit.prior.is_empty() {
        for &param in &missing {
            theta[param] = fit.point.theta[param];
        }
    }
    let mut held = missing;
    if !lost.is_empty() {
        let lost = LostDirections { fit, directions: lost };
        lost.add_cut_off_levels(&mut held);
        lost.hold(&mut theta, &held, estimates);
    }
    held.sort_unstable();
    (theta, held)
}
