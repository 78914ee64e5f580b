//! The options of a comparison.

use crate::message::topics::bounds::BoundError;
use crate::message::{Metric, Result};
use crate::observed::setting::check_share;

/// What to ask of [`Games::compare`](crate::Games::compare).
///
/// ```
/// # use arenafit::{Columns, Compare, Games};
/// let games = Games::read(["data/arena.csv"], &Columns::default().cluster("task"))?;
/// let differences = games.compare(&Compare::default().term("protocol").against("resampling"))?;
/// assert_eq!(differences.rows[0].level, "defer_to_trusted");
/// assert!(differences.rows[0].difference > Some(0.0));
/// # Ok::<(), arenafit::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Compare {
    pub(crate) term: Option<String>,
    pub(crate) against: Option<String>,
    pub(crate) margin: Option<f64>,
    pub(crate) allow_unplayed: bool,
    pub(crate) confidence: f64,
    pub(crate) metric: Metric,
}

impl Default for Compare {
    fn default() -> Self {
        Self {
            term: None,
            against: None,
            margin: None,
            allow_unplayed: false,
            confidence: 0.95,
            metric: Metric::Safety,
        }
    }
}

impl Compare {
    /// The column whose levels are compared: a term, or one of
    /// [`Columns::compared`](crate::Columns::compared). By default it is blue's players.
    pub fn term(self, column: impl Into<String>) -> Self {
        Self { term: Some(column.into()), ..self }
    }

    /// Compares each level with this one, and not every pair.
    pub fn against(self, level: impl Into<String>) -> Self {
        Self { against: Some(level.into()), ..self }
    }

    /// Requires every level to be shown less than this share below the one that it is against.
    pub fn margin(self, share: f64) -> Self {
        Self { margin: Some(share), ..self }
    }

    /// Whether a level can be within the margin although it lacks a protocol, an attacker or a
    /// condition that its baseline has.
    pub fn allow_unplayed(self, allow_unplayed: bool) -> Self {
        Self { allow_unplayed, ..self }
    }

    /// The confidence of each two-sided interval. The default is 0.95.
    pub fn confidence(self, confidence: f64) -> Self {
        Self { confidence, ..self }
    }

    /// Whether [`Differences::table`](crate::Differences::table) shows people safety, which is the default, or attack success.
    pub fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.margin.is_some() && self.against.is_none() {
            return Err(BoundError::MarginWithoutBaseline.into());
        }
        check_share(self.margin, "--margin")
    }
}
