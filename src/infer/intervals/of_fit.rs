//! One kind of interval for one fit, which any estimand can be put to.

use std::fmt;
use std::sync::Arc;

use super::estimate::Estimate;
use super::estimator::estimates;
use super::kind::{Interval, IntervalSource};
use super::{caveats, profile};
use crate::infer::bootstrap::{Bootstrap, Refits};
use crate::infer::clustered::Clustered;
use crate::infer::corrected::CorrectedSandwich;
use crate::infer::covariance::Covariance;
use crate::infer::estimand::Estimand;
use crate::message::topics::reviews::ReviewError;
use crate::message::words::Named;
use crate::message::{Error, Flag, Metric, Note, require};
use crate::model::{BootstrapRules, Fit, Section};
use crate::stats::{Reference, check_confidence};

/// An interval for every rating of one fit. Cloning is cheap.
///
/// ```
/// # use arenafit::{Columns, Games, Interval, Model, Scale};
/// let fit = Model::arena().fit(&Games::read(["data/arena.csv"], &Columns::default())?)?;
/// let ratings = fit.ratings(&fit.intervals(Interval::Robust, 0.9)?, Scale::default());
/// # Ok::<(), arenafit::Error>(())
/// ```
#[derive(Clone)]
pub struct Intervals {
    pub(crate) fit: Fit,
    pub(crate) kind: Interval,
    pub(crate) confidence: f64,
    pub(crate) anytime: bool,
    pub(crate) metric: Metric,
    source: Arc<IntervalSource>,
    /// By row of the readout, in logits. It is empty until the ratings are asked for.
    ratings: Arc<[Estimate]>,
    pub(crate) notes: Vec<Note>,
}

impl fmt::Debug for Intervals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Intervals")
            .field("kind", &self.kind)
            .field("confidence", &self.confidence)
            .finish_non_exhaustive()
    }
}

impl Fit {
    /// Wald intervals at 95%.
    pub fn wald(&self) -> Result<Intervals, Error> {
        self.intervals(Interval::Wald, 0.95)
    }

    /// The kind of interval that suits the games: the bootstrap if an audit threshold was
    /// estimated, clustered with clusters, robust with weights, balance or reviews, and otherwise Wald.
    /// Where matchups differ from the ratings by more than chance, Wald's gives way to the
    /// clustered interval by matchup, unless the games were read with the cluster `none`.
    pub fn default_interval(&self) -> Interval {
        Interval::suiting(&self.inner)
    }

    /// Intervals of one kind. For a bootstrap with other than the default settings, use
    /// [`Fit::bootstrap`] and [`Refits::intervals`].
    pub fn intervals(&self, kind: Interval, confidence: f64) -> Result<Intervals, Error> {
        check_confidence(confidence)?;
        self.intervals_on_demand(kind, confidence)?.with_ratings()
    }

    /// The same for a result that shows no rating, and so should not pay for their limits.
    pub(crate) fn intervals_on_demand(
        &self,
        kind: Interval,
        confidence: f64,
    ) -> Result<Intervals, Error> {
        if let Some(correction) = &self.inner.correction {
            if kind != self.default_interval() {
                let why = "only the default interval allows for the doubt in the correction";
                let flag = Flag::set("interval", kind.name());
                return Err(ReviewError::ReviewsWith { flag, why }.into());
            }
            let sandwich = CorrectedSandwich::new(&self.inner, correction)?;
            return Intervals::from_source(
                self,
                IntervalSource::Corrected(kind, sandwich),
                confidence,
            );
        }
        let source = match kind {
            Interval::Wald => IntervalSource::Wald,
            Interval::Robust => IntervalSource::Sandwich(Covariance::sandwich(&self.inner)?),
            Interval::Profile => IntervalSource::Profile,
            Interval::Clustered => IntervalSource::Clustered(Clustered::new(&self.inner)?),
            Interval::Bootstrap => {
                return self.bootstrap(&Bootstrap::default())?.percentiles(confidence);
            }
        };
        Intervals::from_source(self, source, confidence)
    }
}

impl Refits {
    /// Percentile intervals. With clusters and an audit budget, none lies inside the clustered one.
    pub fn intervals(&self, confidence: f64) -> Result<Intervals, Error> {
        check_confidence(confidence)?;
        self.percentiles(confidence)
    }

    /// The same at any confidence that a saved fit may hold.
    pub(crate) fn percentiles(&self, confidence: f64) -> Result<Intervals, Error> {
        let fit = &*self.fit.inner;
        let has_floor = fit.cells.audited().is_some()
            && self.by_cluster()
            && fit.model.bootstrap_rules >= BootstrapRules::ClusteredFloor;
        let floor = has_floor.then(|| Clustered::new(fit)).transpose()?;
        Intervals::from_source(
            &self.fit,
            IntervalSource::Refits { refits: self.clone(), floor },
            confidence,
        )
    }
}

impl Intervals {
    fn from_source(fit: &Fit, source: IntervalSource, confidence: f64) -> Result<Self, Error> {
        // Only a saved fit can have a confidence under a half.
        let sensible = (0.01..=0.999_999).contains(&confidence);
        let wanted = "a share from 0.5 to 0.999999, such as 0.95";
        require(sensible, "--confidence", confidence, wanted)?;
        let mut intervals = Self {
            fit: fit.clone(),
            kind: source.kind(),
            confidence,
            anytime: false,
            metric: Metric::Safety,
            source: Arc::new(source),
            ratings: Arc::default(),
            notes: Vec::new(),
        };
        // Only the ratings tell whether resampling has broken down, which every result must say.
        if intervals.kind.resamples() {
            intervals = intervals.with_ratings()?;
        }
        intervals.notes =
            caveats::notes(&fit.inner, &intervals.source, confidence, &intervals.ratings)?;
        Ok(intervals)
    }

    /// The estimate of each estimand.
    pub(crate) fn estimates(&self, estimands: &[Estimand]) -> Result<Vec<Estimate>, Error> {
        self.estimates_as(estimands, |estimate| estimate)
    }

    /// What `keep` makes of each estimate, for where there are millions.
    pub(crate) fn estimates_as<T: Clone + Default + Send>(
        &self,
        estimands: &[Estimand],
        keep: impl Fn(Estimate) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        estimates(&self.fit.inner, &self.source, self.confidence, self.anytime, estimands, keep)
    }

    /// The same intervals, widened so that they hold however often one looks as games come in.
    /// A note says whether the best player is settled.
    pub fn anytime(self) -> Result<Self, Error> {
        if self.anytime {
            return Ok(self);
        }
        let had_ratings = !self.ratings.is_empty();
        let mut widened = Self { anytime: true, ratings: Arc::default(), ..self };
        widened.notes.extend(caveats::stopping_note(
            &widened.fit.inner,
            &widened.source,
            widened.confidence,
        )?);
        if had_ratings { widened.with_ratings() } else { Ok(widened) }
    }

    pub(crate) fn estimate(&self, estimand: Estimand) -> Result<Estimate, Error> {
        Ok(self.estimates(&[estimand])?[0])
    }

    /// Refuses, before any work, more intervals than this kind can find in reasonable time.
    pub(crate) fn check_size(&self, intervals: usize) -> Result<(), Error> {
        match self.kind {
            Interval::Profile => profile::check_size(&self.fit.inner, intervals),
            _ => Ok(()),
        }
    }

    /// Finds the interval of every rating, unless that has been done.
    pub(crate) fn with_ratings(self) -> Result<Self, Error> {
        let fit = self.fit.clone();
        self.with_ratings_of(&Vec::from_iter(&fit.inner.sections))
    }

    /// The same for a result that shows at most one term.
    pub(crate) fn with_ratings_of(self, sections: &[&Section]) -> Result<Self, Error> {
        if !self.ratings.is_empty() {
            return Ok(self);
        }
        let fit = &*self.fit.inner;

        let levels = sections.iter().flat_map(|section| &section.levels);
        let rows: Vec<usize> =
            levels.filter(|level| level.status.has_interval()).map(|level| level.row).collect();
        let estimands: Vec<Estimand> = rows.iter().map(|&row| Estimand::Rating(row)).collect();
        let mut ratings = vec![Estimate::default(); fit.readout.rows()];
        for (row, estimate) in rows.into_iter().zip(self.estimates(&estimands)?) {
            ratings[row] = estimate;
        }
        Ok(Self { ratings: ratings.into(), ..self })
    }

    /// The same kind and confidence for another fit, with no interval for any rating.
    pub(crate) fn blank_for(&self, fit: &Fit) -> Self {
        Self { fit: fit.clone(), ratings: Arc::default(), notes: Vec::new(), ..self.clone() }
    }

    /// Whether the tables made with these intervals show people safety, which is the default, or
    /// attack success. Players of one pool have neither.
    #[must_use]
    pub fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// The estimate of one row of the readout, after [`Self::with_ratings`].
    pub(crate) fn rating(&self, row: usize) -> Estimate {
        self.ratings.get(row).copied().unwrap_or_default()
    }

    /// The covariances of θ that add up to the kind's own, where it has no draws.
    pub(in crate::infer) fn covariances_of_theta(&self) -> Vec<&Covariance> {
        match &*self.source {
            IntervalSource::Sandwich(covariance) => vec![covariance],
            IntervalSource::Clustered(clustered) => {
                clustered.ways.iter().map(|way| &way.corrected).collect()
            }
            IntervalSource::Corrected(_, own) => own.ways.iter().map(|(way, _)| way).collect(),
            _ => vec![&Covariance::Wald],
        }
    }

    /// The distribution that all estimands share. With clustered or anytime intervals, each has
    /// its own.
    pub(crate) fn reference(&self) -> Option<Reference> {
        match &*self.source {
            _ if self.anytime => None,
            IntervalSource::Corrected(..) => None,
            IntervalSource::Sandwich(covariance) => Some(covariance.reference()),
            source => source.clustered().is_none().then_some(Reference::Normal),
        }
    }

    pub(crate) fn refits(&self) -> Option<&Refits> {
        self.source.refits()
    }

    /// The names of the clusterings that the intervals allow for.
    pub(crate) fn clusterings(&self) -> Vec<String> {
        let named = self.fit.inner.cells.clusterings.iter().map(|way| way.name.clone());
        match &*self.source {
            IntervalSource::Clustered(own) => own.ways.iter().map(|way| way.name.clone()).collect(),
            IntervalSource::Sandwich(_) => named.take(1).collect(),
            source if source.allows_for_clusters() => named.collect(),
            _ => Vec::new(),
        }
    }

    /// Whether the clusters are the matchups, for want of any others.
    pub(crate) fn is_by_matchup(&self) -> bool {
        self.kind == Interval::Clustered && self.fit.inner.cells.clusterings.is_empty()
    }

    /// Refuses intervals that were found for another fit.
    pub(crate) fn check_fit(&self, fit: &Fit) -> Result<(), Error> {
        self.fit.check_same(fit, "intervals")
    }
}
