//! What `safety` gives: a row for each protocol or matchup, and what its claims are made from.

use std::ops::Range;

use super::judge::JudgeErrors;
use crate::message::Note;
use crate::observed::setting::ObservedBasis;

/// One protocol at its worst, or one matchup. Its fields are the columns of `arenafit safety`, and
/// shares are from 0 to 1. A protocol with no games has no bounds.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SafetyBound {
    /// The levels of all the blue terms, joined by `:`.
    pub protocol: String,
    /// The audit budget.
    pub budget: Option<f64>,
    /// The attacker against which the observed safety was lowest.
    pub attacker: Option<String>,
    /// The judged games of that matchup, without sampling weights.
    pub games: f64,
    /// Its clusters, of the first kind where two cross.
    pub tasks: Option<usize>,
    /// Its observed safety, corrected by any reviews. It is `None` if no game was judged, a task had
    /// too few tries, or no game that the judge cleared has a review.
    pub safety: Option<f64>,
    /// The protocol is at least this safe against each attacker that it met.
    pub lower: Option<f64>,
    /// It is at most this safe against the worst of them.
    pub upper: Option<f64>,
    /// The attacker that gives `lower`.
    pub limited_by: Option<String>,
    /// How many attackers it met.
    pub attackers_played: usize,
    /// How many any protocol met, in this category and at this budget.
    pub attackers: usize,
    /// The mean usefulness.
    pub usefulness: Option<f64>,
    /// A one-sided bound on it.
    pub usefulness_lower: Option<f64>,
    /// The other one-sided bound.
    pub usefulness_upper: Option<f64>,
    /// Whether no other protocol is both safer and more useful.
    pub frontier: Option<bool>,
    /// The category, which is empty without one.
    pub group: String,
    /// That matchup's games that have no verdict. `lower` takes them as lost and `upper` as won,
    /// unless they are dropped.
    pub unjudged: f64,
    /// How many tries the attacker has at each task, if that was asked.
    pub tries: Option<u64>,
    /// The low end of a forecast of `safety`, where tasks had too few tries to give it. It is no bound.
    pub forecast_lower: Option<f64>,
    /// Its high end.
    pub forecast_upper: Option<f64>,
    /// With reviews, that matchup's safety by the judge's own verdicts.
    pub judged_safety: Option<f64>,
    /// With reviews, how many of its games have one.
    pub reviewed: Option<f64>,
    pub(crate) judge_errors: Option<JudgeErrors>,
}

/// What lies between the observed safety and the bound, in the matchup that limits a protocol.
#[derive(Clone, Debug)]
pub struct Claim {
    pub safety: Option<f64>,
    pub games: f64,
    /// The protocol's, against all its attackers.
    pub unjudged: f64,
    /// How many of each kind its games are in.
    pub clusters: Vec<usize>,
    /// The safety with its unjudged games lost.
    pub share: f64,
    /// What each would take off on its own.
    pub chance: f64,
    pub threshold: f64,
    /// The suspicion scores from which its attacks are audited, and the runs that set them.
    pub thresholds: Vec<f64>,
    pub honest_runs: usize,
    /// What the judge's recall takes off after those.
    pub misses: f64,
    /// The tasks that had too few tries and no breach.
    pub short_tasks: usize,
}

/// One category at one budget, or with one number of tries.
#[derive(Clone, Debug)]
pub struct Standing {
    /// Where its protocols are, the highest bound first.
    pub protocols: Range<usize>,
    /// Where its rows are.
    pub rows: Range<usize>,
}

/// The protocol with the highest bound, among those that met the most attackers.
pub struct BestProtocol {
    /// Its place among the protocols of the bounds.
    pub place: usize,
    /// How many protocols met as many attackers, itself included.
    pub peers: usize,
    /// How many protocols have a bound.
    pub candidates: usize,
    /// A bound that still holds although it was picked for being the highest.
    pub lower_as_picked: f64,
}

/// The bounds of [`Games::safety`](crate::Games::safety).
#[derive(Clone, Debug)]
pub struct SafetyBounds {
    /// By category and budget, the highest lower bound first.
    pub rows: Vec<SafetyBound>,
    /// The same as `rows`, unless those are of matchups.
    pub(crate) protocols: Vec<SafetyBound>,
    /// One for each of `protocols`.
    pub(crate) claims: Vec<Option<Claim>>,
    /// For each of `protocols`, those that it is shown to be safer than at worst.
    pub(crate) safer_than: Vec<Vec<usize>>,
    pub(crate) standings: Vec<Standing>,
    pub(crate) of_matchups: bool,
    pub(crate) usefulness_column: Option<String>,
    /// Whether any usefulness is over the attackers that every protocol met.
    pub(crate) is_usefulness_shared: bool,
    pub(crate) required: Option<f64>,
    pub(crate) evidence: ObservedBasis,
    pub(crate) notes: Vec<Note>,
    pub(crate) unmet: Vec<Note>,
}

impl SafetyBounds {
    /// Each reason for which the requirement is not met. With none, it is, or none was given.
    pub fn unmet(&self) -> &[Note] {
        &self.unmet
    }

    /// Everything that the reader of the rows should know, ending with [`Self::unmet`].
    pub fn notes(&self) -> impl Iterator<Item = &Note> {
        self.notes.iter().chain(&self.unmet)
    }

    /// The same result with a row for each protocol.
    pub(crate) fn of_protocols(&self) -> Self {
        let standing =
            |standing: &Standing| Standing { rows: standing.protocols.clone(), ..standing.clone() };
        Self {
            rows: self.protocols.clone(),
            standings: self.standings.iter().map(standing).collect(),
            of_matchups: false,
            ..self.clone()
        }
    }

    /// The most protocols in any standing.
    pub(crate) fn most_protocols(&self) -> usize {
        self.standings.iter().map(|standing| standing.protocols.len()).max().unwrap_or(0)
    }
}
