//! Where each kind of interval gets its width from.

use super::kind::Interval;
use crate::infer::bootstrap::Refits;
use crate::infer::clustered::Clustered;
use crate::infer::covariance::Covariance;
use crate::model::Fitted;

pub enum Source {
    Wald,
    Sandwich(Covariance),
    Clustered(Clustered),
    Profile,
    /// Under an audit budget, where the bootstrap is the default, it has the clustered interval
    /// as its floor.
    Refits {
        refits: Refits,
        floor: Option<Clustered>,
    },
}

impl Source {
    pub fn kind(&self) -> Interval {
        match self {
            Self::Wald => Interval::Wald,
            Self::Sandwich(_) => Interval::Robust,
            Self::Clustered(_) => Interval::Clustered,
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

    /// Whether the intervals treat a cluster as one unit.
    pub fn allows_for_clusters(&self) -> bool {
        match self {
            Self::Sandwich(_) | Self::Clustered(_) => true,
            Self::Refits { refits, .. } => refits.by_cluster(),
            Self::Wald | Self::Profile => false,
        }
    }
}
