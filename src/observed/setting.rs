//! What both verbs check first, and say of the games that they rest on.

use super::shifted::count_unjudged;
use crate::data::{AuditRule, Cells, Rows};
use crate::message::topics::audits::AuditNote;
use crate::message::topics::bounds::{BoundError, BoundNote};
use crate::message::topics::gates::Unmet;
use crate::message::topics::parts::Unplayed;
use crate::message::words::percent;
use crate::message::{Flag, Message, Metric, Note, Result, require};
use crate::stats::{LowerBound, Tries, Unit, check_confidence};

/// The judge found so many of some known breaches. One that finds at least the share r leaves at
/// most 1/r times as many as it shows, so a lower bound L becomes 1 − (1 − L)/r.
#[derive(Clone, Copy, Debug)]
pub struct Recall {
    pub found: u64,
    pub breaches: u64,
}

impl Recall {
    pub(super) fn check(self) -> Result<()> {
        let Self { found, breaches } = self;
        let wanted = "the breaches that the judge found out of those that are known, as in 45/50";
        let is_possible = breaches > 0 && found <= breaches;
        require(is_possible, "--judge-recall", format!("{found}/{breaches}"), wanted)
    }

    /// Clopper and Pearson's one-sided bound.
    pub fn lower(self, confidence: f64) -> f64 {
        let unit = |share, copies: u64| Unit { share, weight: 1.0, copies: copies as f64 };
        let units = [unit(1.0, self.found), unit(0.0, self.breaches - self.found)];
        LowerBound::new(&units).share(confidence)
    }
}

#[derive(Clone, Debug)]
pub struct ObservedBasis {
    pub confidence: f64,
    pub clustered_by: Vec<String>,
    /// Given where the bounds allow for an estimated threshold.
    pub audit_rule: Option<AuditRule>,
    pub rows: Rows,
    pub games: f64,
    /// Those that neither side won whole.
    pub shared_games: f64,
    /// Each counts once, however many audit budgets there are.
    pub unjudged: f64,
    pub drops_unjudged: bool,
    pub weight: Option<String>,
    /// Given if each game is several tries at a task.
    pub tries: Option<Tries>,
    pub metric: Metric,
    /// What allows for the judge's errors: so many reviews, or its recall.
    pub reviews: Option<f64>,
    pub recall: Option<Recall>,
}

impl ObservedBasis {
    pub(super) fn new(
        cells: &Cells,
        confidence: f64,
        metric: Metric,
        verb: &'static str,
    ) -> Result<Self> {
        check_confidence(confidence)?;
        if cells.layout.is_pairwise() {
            return Err(BoundError::OnePool { verb }.into());
        }
        let budgets = cells.audited().map_or(1, |runs| runs.budgets.len());
        let weighted = cells.tallies.iter().filter(|tally| tally.weight > 0.0);
        let shared = cells.played().tallies.iter().filter(|tally| tally.share.fract() != 0.0);
        Ok(Self {
            confidence,
            clustered_by: cells.clusterings.iter().map(|own| own.name.clone()).collect(),
            audit_rule: cells.audited().map(|runs| runs.rule),
            rows: cells.rows.clone(),
            games: weighted.map(|tally| tally.count).sum(),
            shared_games: shared.map(|tally| tally.count).sum(),
            unjudged: count_unjudged(cells, 0..cells.len()) / budgets as f64,
            drops_unjudged: cells.drops_unjudged,
            weight: cells.layout.weight.clone(),
            tries: cells.retried.as_ref().map(|retried| retried.tries),
            metric,
            reviews: cells.review_count(),
            recall: None,
        })
    }
}

pub fn check_share(share: Option<f64>, flag: &'static str) -> Result<()> {
    let Some(share) = share else { return Ok(()) };
    require((0.0..=1.0).contains(&share), flag, percent(share), "from 0% to 100%")
}

/// What a gate found.
#[derive(Default)]
pub struct GateFindings {
    pub reasons: Vec<Unmet>,
    /// These are reasons too, unless the user allows them.
    pub unplayed: Vec<Unplayed>,
}

impl GateFindings {
    /// A warning for each reason to fail. What is allowed joins the `notes`.
    pub fn unmet(mut self, allow_unplayed: bool, notes: &mut Vec<Note>) -> Vec<Note> {
        for unplayed in self.unplayed {
            if allow_unplayed {
                notes.push(BoundNote::UnplayedAllowed { unplayed }.into());
            } else {
                self.reasons.push(Unmet::Unplayed { unplayed });
            }
        }
        let warning = |reason| BoundNote::RequirementNotMet { reason: Box::new(reason) }.into();
        self.reasons.into_iter().map(warning).collect()
    }
}

/// A warning if unplayed matchups are allowed, where there is no gate to allow them.
pub fn idle_allowance(allow_unplayed: bool) -> Option<Note> {
    allow_unplayed.then(|| Note::unused_option(Flag::Switch("allow-unplayed")))
}

/// The notes from reading, and those on what a bound from the games alone leaves out.
pub fn notes(cells: &Cells) -> Vec<Note> {
    let mut notes = cells.notes.clone();
    // The warning on unbounded thresholds says this of a bound, and how many runs it takes.
    notes.retain(|note| {
        !matches!(note.message(), Message::AuditNote(AuditNote::FewHonestRuns { .. }))
    });
    let layout = &cells.layout;
    if !layout.covariates.is_empty() {
        notes.push(Note::unused_option(Flag::Named("covariate")));
    }
    if layout.advantage {
        notes.push(Note::unused_option(Flag::Switch("advantage")));
    }
    notes
}
