//! The kinds of interval, and where each gets its width from.

use crate::infer::bootstrap::Refits;
use crate::infer::clustered::Clustered;
use crate::infer::corrected::CorrectedSandwich;
use crate::infer::covariance::Covariance;
use crate::infer::matchups;
use crate::message::words::Named;
use crate::model::{BootstrapRules, Fitted};

/// A way to find intervals.
///
/// ```
/// # use arenafit::{Columns, Games, Interval, Model};
/// let games = Games::read(["data/arena.csv"], &Columns::default().cluster("task"))?;
/// assert_eq!(Model::arena().fit(&games)?.default_interval(), Interval::Clustered);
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
    /// From the sandwich over clusters, corrected for few, unequal and crossed ones.
    Clustered,
}

impl Named for Interval {
    const NAMES: &'static [(Self, &'static str)] = &[
        (Self::Wald, "wald"),
        (Self::Robust, "robust"),
        (Self::Profile, "profile"),
        (Self::Bootstrap, "bootstrap"),
        (Self::Clustered, "clustered"),
    ];
}

impl Interval {
    /// The kind that allows for everything that is known of the games.
    pub(crate) fn suiting(fit: &Fitted) -> Self {
        if fit.cells.audited().is_some() {
            Self::Bootstrap
        } else if fit.cells.layout.cluster.is_some() {
            Self::Clustered
        } else if fit.is_weighted() || fit.correction.is_some() {
            Self::Robust
        } else if matchups::are_clusters(fit) {
            Self::Clustered
        } else {
            Self::Wald
        }
    }

    /// Whether it takes its width from how the games vary, and not from the model.
    pub(crate) fn resamples(self) -> bool {
        matches!(self, Self::Robust | Self::Bootstrap | Self::Clustered)
    }
}

pub enum IntervalSource {
    Wald,
    Sandwich(Covariance),
    Clustered(Clustered),
    /// The one kind that a fit with reviews has, which is clustered or robust.
    Corrected(Interval, CorrectedSandwich),
    Profile,
    /// Under an audit budget, where the bootstrap is the default, it has the clustered interval
    /// as its floor.
    Refits {
        refits: Refits,
        floor: Option<Clustered>,
    },
}

impl IntervalSource {
    pub fn kind(&self) -> Interval {
        match self {
            Self::Wald => Interval::Wald,
            Self::Sandwich(_) => Interval::Robust,
            Self::Clustered(_) => Interval::Clustered,
            Self::Corrected(kind, _) => *kind,
            Self::Profile => Interval::Profile,
            Self::Refits { .. } => Interval::Bootstrap,
        }
    }

    pub fn refits(&self) -> Option<&Refits> {
        match self {
            Self::Refits { refits, .. } => Some(refits),
            _ => None,
        }
    }

    pub fn clustered(&self) -> Option<&Clustered> {
        match self {
            Self::Clustered(clustered) => Some(clustered),
            Self::Refits { floor, .. } => floor.as_ref(),
            _ => None,
        }
    }

    /// Whether a balanced fit's sandwich has a floor under Firth, which takes the place of Wald's.
    pub fn has_own_floor(&self, fit: &Fitted) -> bool {
        fit.model.balance && fit.firth && matches!(self, Self::Sandwich(Covariance::Games(_)))
    }

    /// Whether no interval may lie inside Wald's. Resampling cannot show a result that never
    /// happened, nor how far a prior has moved a rating. A prior gets the floor only under an
    /// audit budget, where there is no other kind to turn to.
    pub fn has_wald_floor(&self, fit: &Fitted, confidence: f64) -> bool {
        let is_cautious = fit.model.bootstrap_rules == BootstrapRules::Cautious;
        let is_only_kind = is_cautious && fit.cells.audited().is_some();
        let is_too_sure = |refits: &Refits| {
            refits.need_wald_floor(confidence) || (is_only_kind && !fit.prior.is_empty())
        };
        (fit.firth && self.kind().resamples()) || self.refits().is_some_and(is_too_sure)
    }

    /// Whether the intervals treat a cluster as one unit.
    pub fn allows_for_clusters(&self) -> bool {
        match self {
            Self::Sandwich(_) | Self::Clustered(_) | Self::Corrected(..) => true,
            Self::Refits { refits, .. } => refits.by_cluster(),
            Self::Wald | Self::Profile => false,
        }
    }
}
