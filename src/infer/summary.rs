//! What every result says of the fit and the intervals behind it.

use super::bootstrap::Resample;
use super::check::Dispersion;
use super::intervals::{Interval, Intervals};
use super::matchups::{self, MATCHUP};
use crate::data::Rows;
use crate::message::topics::fitting::{FitNote, NamedLevel};
use crate::message::topics::inference::InferenceNote;
use crate::message::{Message, Metric, Note};
use crate::model::{Fitted, Status, Ties, unevenness};
use crate::read::is_game_rules;
use crate::scale::Scale;

#[derive(Clone, Debug)]
pub struct FitSummary {
    /// Without sampling weights.
    pub games: f64,
    /// How many tries at a task each game stands for.
    pub tries: Option<f64>,
    /// The reviews that correct the fit, if any do.
    pub reviews: Option<f64>,
    pub firth: bool,
    pub balanced: bool,
    /// Whether the players are of one pool, so that a win is no safety.
    pub pairwise: bool,
    pub metric: Metric,
    pub ties: Ties,
    /// With a prior, each term's standard deviation in Elo.
    pub prior_sd: Option<Vec<(String, f64)>>,
    pub scale: Scale,
    pub rows: Rows,
    pub dispersion: Option<f64>,
    pub notes: Vec<Note>,
}

impl FitSummary {
    pub fn new(fit: &Fitted, scale: Scale) -> Self {
        let dispersion = Dispersion::of(fit);
        let mut notes: Vec<Note> = fit.notes.iter().map(|note| with_levels(fit, note)).collect();
        notes.extend(dispersion.warning(fit));
        notes.extend(dispersion.excess().and_then(|_| offer_of_balance(fit)));
        if fit.spreads.iter().any(|spread| fit.terms[spread.term].prior.is_estimated()) {
            notes.extend(spread_notes(fit, scale));
        }
        let spreads = fit
            .spreads
            .iter()
            .map(|spread| (fit.terms[spread.term].name().to_owned(), scale.elo(spread.sd)));
        Self {
            games: fit.tallies().map(|tally| tally.count).sum(),
            tries: fit.cells.retried.as_ref().map(|retried| retried.tries.count),
            reviews: fit.cells.review_count(),
            firth: fit.firth,
            balanced: fit.model.balance,
            pairwise: fit.cells.layout.is_pairwise(),
            metric: Metric::Safety,
            ties: fit.model.ties,
            prior_sd: (!fit.prior.is_empty()).then(|| spreads.collect()),
            scale,
            rows: fit.cells.rows.clone(),
            dispersion: dispersion.ratio(),
            notes,
        }
    }

    /// Players of one pool have win rates, whatever is asked.
    pub fn shown_as(self, metric: Metric) -> Self {
        if self.pairwise { self } else { Self { metric, ..self } }
    }
}

#[derive(Clone, Debug)]
pub struct BootstrapSummary {
    pub replicates: usize,
    pub seed: u64,
    pub resample: Resample,
    pub separated: usize,
    pub missing_level: usize,
    pub failed: usize,
}

/// The fit and the intervals that a result rests on.
#[derive(Clone, Debug)]
pub struct Basis {
    pub fit: FitSummary,
    pub kind: Interval,
    pub confidence: f64,
    pub anytime: bool,
    pub cluster: Option<String>,
    /// The second column, where clusters cross.
    pub crossed: Option<String>,
    /// The clusterings that the intervals allow for.
    pub clustered_by: Vec<String>,
    pub bootstrap: Option<BootstrapSummary>,
    /// Those of the intervals, and then the result's own.
    pub notes: Vec<Note>,
    /// That the result's safeties blend audit budgets, for whoever shows those safeties.
    pub pooled_budgets: Option<Note>,
}

impl Basis {
    pub fn new(intervals: &Intervals, scale: Scale) -> Self {
        let fit = &*intervals.fit.inner;
        let bootstrap = intervals.refits().map(|refits| BootstrapSummary {
            replicates: refits.replicates(),
            seed: refits.seed,
            resample: refits.resample,
            separated: refits.separated(),
            missing_level: refits.incomplete(),
            failed: refits.failed,
        });
        let by_matchup = intervals.is_by_matchup().then(|| MATCHUP.to_owned());
        Self {
            fit: FitSummary::new(fit, scale).shown_as(intervals.metric),
            kind: intervals.kind,
            confidence: intervals.confidence,
            anytime: intervals.anytime,
            cluster: fit.cells.layout.cluster.clone().or(by_matchup),
            crossed: fit.cells.clusterings.get(1).map(|second| second.name.clone()),
            clustered_by: intervals.clusterings(),
            bootstrap,
            notes: intervals.notes.clone(),
            pooled_budgets: None,
        }
    }

    pub fn all_notes(&self) -> impl Iterator<Item = &Note> {
        self.fit.notes.iter().chain(&self.notes).chain(&self.pooled_budgets)
    }
}

/// For a result that shows safeties over all the games, unless one of its `terms` is the budget.
pub fn pooled_budgets(fit: &Fitted, terms: &[&str]) -> Option<Note> {
    let budgets = &fit.cells.audited()?.budgets;
    let layout = &fit.cells.layout;
    let category = layout.by_parts.iter().map(|&part| &layout.columns[part][..]);
    let is_apart = terms.iter().flat_map(|term| term.split(':')).chain(category).any(is_game_rules);
    (budgets.len() > 1 && !is_apart)
        .then(|| InferenceNote::BudgetsPooled { budgets: budgets.clone() }.into())
}

/// These notes arise before the levels have their status and their groups, and before the test
/// of dispersion.
fn with_levels(fit: &Fitted, note: &Note) -> Note {
    let mut told = note.clone();
    let levels = match note.message() {
        Message::FitNote(FitNote::Separation { infinite, .. }) => {
            if matchups::are_clusters(fit) {
                told = FitNote::Separation { infinite: infinite.clone(), independent_games: false }
                    .into();
            }
            fit.levels_where(|_, level| level.status == Status::Separated)
        }
        Message::FitNote(FitNote::Disconnected { .. }) => {
            fit.levels_where(|section, _| section.groups.sets.len() > 1)
        }
        _ => Vec::new(),
    };
    told.about(levels.iter().map(NamedLevel::concern))
}

/// For a model that misfits, whose ratings then depend on where the games are.
fn offer_of_balance(fit: &Fitted) -> Option<Note> {
    (unevenness(&fit.cells, &fit.counts) >= 1.5).then(|| FitNote::UnevenMatchups.into())
}

fn spread_notes(fit: &Fitted, scale: Scale) -> Vec<Note> {
    let mut spreads = Vec::new();
    let mut at_zero = Vec::new();
    for spread in &fit.spreads {
        let term = &fit.terms[spread.term];
        if term.prior.is_estimated() && term.rated_count() > 1 {
            spreads.push((term.name().to_owned(), scale.elo(spread.sd)));
            at_zero.extend(spread.at_zero.then(|| term.name().to_owned()));
        }
    }
    let mut notes = vec![FitNote::EstimatedPrior { spreads }.into()];
    if !at_zero.is_empty() {
        notes.push(FitNote::SpreadAtZero { terms: at_zero }.into());
    }
    notes
}
