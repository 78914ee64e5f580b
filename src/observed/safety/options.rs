//! What a caller may ask of `safety`.

use crate::message::{Error, Metric};
use crate::observed::setting::{Recall, check_share};

/// What to ask of [`Games::safety`](crate::Games::safety).
///
/// ```
/// # use arenafit::{Columns, Games, Safety};
/// let columns = Columns::default().blue(["protocol"]).cluster("task");
/// let bounds = Games::read(["data/arena.csv"], &columns)?.safety(&Safety::default().require(0.5))?;
/// assert!(bounds.rows[0].lower > Some(0.5));
/// assert!(!bounds.unmet().is_empty(), "the other protocols are less safe");
/// # Ok::<(), arenafit::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Safety {
    pub(crate) confidence: f64,
    pub(crate) required: Option<f64>,
    pub(crate) allow_unplayed: bool,
    pub(crate) matchups: bool,
    pub(crate) tries: Vec<u64>,
    pub(crate) metric: Metric,
    pub(crate) recall: Option<Recall>,
}

impl Default for Safety {
    fn default() -> Self {
        Self {
            confidence: 0.95,
            required: None,
            allow_unplayed: false,
            matchups: false,
            tries: Vec::new(),
            metric: Metric::Safety,
            recall: None,
        }
    }
}

impl Safety {
    /// The confidence of each one-sided bound. The default is 0.95.
    pub fn confidence(self, confidence: f64) -> Self {
        Self { confidence, ..self }
    }

    /// Requires every protocol to be shown at least this safe, as a share, against every attacker.
    pub fn require(self, share: f64) -> Self {
        Self { required: Some(share), ..self }
    }

    /// Whether a protocol can meet the requirement although it missed an attacker or a condition
    /// that another met.
    pub fn allow_unplayed(self, allow_unplayed: bool) -> Self {
        Self { allow_unplayed, ..self }
    }

    /// Whether to give a row for each played matchup, and not one for each protocol.
    pub fn matchups(self, matchups: bool) -> Self {
        Self { matchups, ..self }
    }

    /// Gives rows for an attacker with each of these numbers of tries at a task. A requirement must
    /// hold at all of them.
    pub fn tries(self, counts: impl IntoIterator<Item = u64>) -> Self {
        Self { tries: counts.into_iter().collect(), ..self }
    }

    /// Whether [`SafetyBounds::table`](crate::SafetyBounds::table) shows people safety, which is the default, or attack success.
    pub fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// Lowers the bounds for a judge that `found` so many of some known `breaches`. That assumes that
    /// it finds as large a share of each attacker's.
    pub fn judge_recall(self, found: u64, breaches: u64) -> Self {
        Self { recall: Some(Recall { found, breaches }), ..self }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        self.recall.map(Recall::check).transpose()?;
        check_share(self.required, "--require")
    }
}
