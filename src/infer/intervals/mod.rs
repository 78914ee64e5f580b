//! Intervals of every kind, for the reported ratings and for any combination of parameters.

pub mod profile;

use std::fmt;

use rayon::prelude::*;

use super::bootstrap::{Bootstrap, Refits};
use super::clusters;
use super::covariance::{Covariance, Reference};
use crate::error::{Error, Note, Result, require};
use crate::model::{Fit, Fitted};
use crate::solve::dot;
use crate::words::{Named, names, printable, quoted, series};

/// A way to find intervals.
///
/// ```
/// # use arenafit::{Columns, Games, Interval, Model};
/// let games = Games::read(["data/arena.csv"], &Columns::default().cluster("task"))?;
/// assert_eq!(Model::arena().fit(&games)?.default_interval(), Interval::Robust);
/// # Ok::<(), arenafit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interval {
    /// From the curvature of the likelihood.
    Wald,
    /// From the sandwich estimator, over games or clusters.
    Robust,
    /// From the likelihood ratio.
    Profile,
    /// From the percentiles of refits.
    Bootstrap,
}

impl Named for Interval {
    const NAMES: &'static [(Self, &'static str)] = &[
        (Self::Wald, "wald"),
        (Self::Robust, "robust"),
        (Self::Profile, "profile"),
        (Self::Bootstrap, "bootstrap"),
    ];
}

/// A standard error and two limits, in logits.
#[derive(Clone, Copy, Debug)]
pub struct Bound {
    pub se: f64,
    pub lower: f64,
    pub upper: f64,
}

impl Bound {
    pub fn around(estimate: f64, se: f64, critical: f64) -> Self {
        Self { se, lower: estimate - critical * se, upper: estimate + critical * se }
    }

    pub fn width(self) -> f64 {
        self.upper - self.lower
    }

    /// Whether resampling has broken down: it shows no variation where the model expects some,
    /// or even a wide interval misses the estimate.
    fn collapsed(self, wald: Self) -> bool {
        let misses = !(self.lower..=self.upper).contains(&((wald.lower + wald.upper) / 2.0));
        self.se < 1e-3 * wald.se
            || self.width() < 1e-3 * wald.width()
            || (misses && wald.width() > 2.5 * wald.se)
    }
}

#[derive(Clone)]
pub enum Source {
    Covariance(Covariance),
    Profile,
    Refits(Refits),
}

/// An interval for every rating of one fit.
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
    pub(crate) source: Source,
    /// By row of the readout.
    pub(crate) bounds: Vec<Option<Bound>>,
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
    pub fn wald(&self) -> std::result::Result<Intervals, Error> {
        self.intervals(Interval::Wald, 0.95)
    }

    /// The kind of interval that suits the games: the bootstrap if an audit threshold was
    /// estimated, robust with clusters or sampling weights, and otherwise Wald.
    pub fn default_interval(&self) -> Interval {
        let cells = &self.inner.cells;
        match cells.audited() {
            Some(_) => Interval::Bootstrap,
            None if cells.layout.cluster.is_some() || cells.layout.weight.is_some() => {
                Interval::Robust
            }
            None => Interval::Wald,
        }
    }

    /// Intervals of one kind. For a bootstrap with other than the default settings, use
    /// [`Fit::bootstrap`] and [`Refits::intervals`].
    pub fn intervals(
        &self,
        kind: Interval,
        confidence: f64,
    ) -> std::result::Result<Intervals, Error> {
        let source = match kind {
            Interval::Wald => Source::Covariance(Covariance::Wald),
            Interval::Robust => Source::Covariance(Covariance::sandwich(&self.inner)?),
            Interval::Profile => Source::Profile,
            Interval::Bootstrap => Source::Refits(self.bootstrap(&Bootstrap::default())?),
        };
        Intervals::new(self, kind, confidence, source)
    }
}

impl Intervals {
    pub(crate) fn new(
        whole: &Fit,
        kind: Interval,
        confidence: f64,
        source: Source,
    ) -> Result<Self> {
        let sensible = (0.01..=0.999_999).contains(&confidence);
        require(
            sensible,
            "--confidence",
            confidence,
            "a share between 0.01 and 0.999999, such as 0.95",
        )?;
        let fit = &*whole.inner;
        let (estimates, wald_errors) =
            (fit.readout.apply(&fit.point.theta), Covariance::Wald.errors(fit));
        let errors = match &source {
            Source::Covariance(covariance) if kind == Interval::Robust => covariance.errors(fit),
            _ => wald_errors.clone(),
        };
        let levels = fit
            .sections
            .iter()
            .flat_map(|section| section.levels.iter().map(move |level| (section, level)));
        let levels: Vec<_> = levels.filter(|(_, level)| level.status.has_interval()).collect();
        if kind == Interval::Profile {
            profile::check_size(fit, levels.len())?;
        }
        let mut new = Self {
            fit: whole.clone(),
            kind,
            confidence,
            source,
            bounds: vec![None; estimates.len()],
            notes: Vec::new(),
        };
        let (normal, critical) =
            (Reference(None).critical(confidence), new.reference().critical(confidence));
        let bound = |row: usize| -> Result<(Option<Bound>, bool)> {
            let wald = Bound::around(estimates[row], wald_errors[row], normal);
            let own = match &new.source {
                Source::Covariance(_) => Some(Bound::around(estimates[row], errors[row], critical)),
                Source::Profile => Some(profile::bound(
                    fit,
                    &fit.readout.combination(&[(row, 1.0)]),
                    wald,
                    normal,
                )?),
                Source::Refits(refits) => Refits::percentiles(refits.values(row), confidence),
            };
            Ok((own.map(|own| new.guarded(own, wald)), own.is_some_and(|own| own.collapsed(wald))))
        };
        let bounds: Vec<_> =
            levels.par_iter().map(|(_, level)| bound(level.row)).collect::<Result<_>>()?;
        let mut collapsed = Vec::new();
        for ((section, level), (bound, flat)) in levels.into_iter().zip(bounds) {
            new.bounds[level.row] = bound;
            collapsed.extend(
                flat.then(|| format!("{} {}", printable(&section.name), quoted(&level.label))),
            );
        }
        new.notes = new.caveats(collapsed)?;
        Ok(new)
    }

    fn resamples(&self) -> bool {
        matches!(self.kind, Interval::Robust | Interval::Bootstrap)
    }

    /// A level that never lost never loses in a resample either, so under Firth no robust or
    /// bootstrap limit may lie inside the Wald limit. Nor may an interval with no width stand.
    pub(crate) fn guarded(&self, own: Bound, wald: Bound) -> Bound {
        if !(self.resamples() && (self.fit.inner.firth || own.collapsed(wald))) {
            return own;
        }
        let se = if self.kind == Interval::Robust || own.collapsed(wald) {
            own.se.max(wald.se)
        } else {
            own.se
        };
        Bound { se, lower: own.lower.min(wald.lower), upper: own.upper.max(wald.upper) }
    }

    pub(crate) fn reference(&self) -> Reference {
        match &self.source {
            Source::Covariance(covariance) => covariance.reference(),
            _ => Reference(None),
        }
    }

    pub(crate) fn refits(&self) -> Option<&Refits> {
        if let Source::Refits(refits) = &self.source { Some(refits) } else { None }
    }

    /// The interval of `a · θ`, where `a` is determined by the games.
    pub(crate) fn of_combination(&self, a: &[f64]) -> Result<Option<Bound>> {
        let fit = &*self.fit.inner;
        let (estimate, normal) =
            (dot(a, &fit.point.theta), Reference(None).critical(self.confidence));
        let wald = Bound::around(estimate, Covariance::Wald.variance(fit, a).sqrt(), normal);
        let own = match &self.source {
            _ if wald.se == 0.0 => None,
            Source::Covariance(Covariance::Wald) => Some(wald),
            Source::Covariance(covariance) => {
                let critical = covariance.reference().critical(self.confidence);
                Some(Bound::around(estimate, covariance.variance(fit, a).sqrt(), critical))
            }
            Source::Profile => Some(profile::bound(fit, a, wald, normal)?),
            Source::Refits(refits) => Refits::percentiles(refits.combination(a), self.confidence),
        };
        Ok(own.map(|own| self.guarded(own, wald)))
    }

    /// Refuses intervals that were found for another fit.
    pub(crate) fn check_fit(&self, fit: &Fit) -> Result<()> {
        self.fit.check_same(fit, "intervals")
    }

    fn caveats(&self, collapsed: Vec<String>) -> Result<Vec<Note>> {
        let fit = &*self.fit.inner;
        let by_cluster =
            self.kind == Interval::Robust || self.refits().is_some_and(Refits::by_cluster);
        let mut notes = if by_cluster { clusters::warnings(fit)? } else { Vec::new() };
        notes.extend(self.refits().iter().flat_map(|refits| refits.notes(self.confidence)));
        notes.extend(self.ignored(fit, by_cluster));
        if self.resamples() && fit.firth {
            let what = "with Firth's estimate, robust and bootstrap limits are widened to Wald's wherever they lie inside";
            notes.push(
                Note::new("wald_floor", what)
                    .remedy("resampling cannot show a loss that never happened"),
            );
        } else if !collapsed.is_empty() {
            let what = format!(
                "the games are too few or too alike to resample for {}",
                series(collapsed, 6)
            );
            notes.push(Note::warning("collapsed_interval", what).remedy(
                "those intervals had no width or missed their estimate, and are widened to Wald's",
            ));
        }
        if self.kind == Interval::Bootstrap && !fit.prior.is_empty() {
            let what = "the bootstrap shows how a shrunken rating varies, not how far the prior has moved it";
            notes.push(Note::warning("bootstrap_with_prior", what).remedy(
                "it is too narrow for levels with few games; prefer --interval wald or robust",
            ));
        }
        Ok(notes)
    }

    /// What the games are known to have and this kind of interval leaves out.
    fn ignored(&self, fit: &Fitted, by_cluster: bool) -> Vec<Note> {
        let (layout, mut notes) = (&fit.cells.layout, Vec::new());
        let mut ignores = |code: &str, what: &str, better: &str| {
            let what =
                format!("{} intervals ignore {what}, and may be too narrow", self.kind.name());
            notes.push(Note::warning(code, what).remedy(format!("{better} allows for it")));
        };
        if fit.cells.audited().is_some() && self.kind != Interval::Bootstrap {
            ignores(
                "threshold_ignored",
                "that the audit threshold is an estimate",
                "--interval bootstrap",
            );
        }
        if layout.cluster.is_some() && !by_cluster {
            ignores(
                "clusters_ignored",
                "that games come in clusters",
                "--interval robust, or --resample clusters,",
            );
        }
        if layout.weight.is_some() && !self.resamples() {
            ignores("weights_ignored", "the noise that sampling weights add", "--interval robust");
        }
        if let Some(first) = fit.cells.possible_clusters.first() {
            let what = format!(
                "the table also has {}; games that share a value there may not be independent",
                names(&fit.cells.possible_clusters)
            );
            notes.push(
                Note::new("possible_cluster", what)
                    .remedy(format!("--cluster {0} allows for that; if its ids repeat across environments, cluster on ENVIRONMENT:{0}", printable(first))),
            );
        }
        notes
    }
}
