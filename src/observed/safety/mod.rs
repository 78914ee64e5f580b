//! How safe each protocol is against the worst attacker that it met.

mod gate;
mod judge;
mod needs;
mod parts;
mod protocol;
mod tries;
mod usefulness;

pub use judge::JudgeErrors;
use protocol::{MatchupBounds, Protocol, ProtocolSet, SafetyGames};
use tries::Forecasts;
use usefulness::{Useful, UsefulOver, UsefulnessLookup, shared_attackers};

use std::collections::BTreeSet;
use std::ops::Range;

use rayon::prelude::*;

use crate::data::{Cells, Games};
use crate::limits::COMPARED_LEVELS;
use crate::message::questions::{self, UseOfGames};
use crate::message::topics::bounds::BoundNote;
use crate::message::topics::meanings::tells_of_lost_level;
use crate::message::topics::reviews::ReviewError;
use crate::message::topics::tries::{SafetyWithin, TriesNote};
use crate::message::{Error, Flag, Metric, Note};
use crate::observed::lost::lost;
use crate::observed::setting;
use crate::observed::setting::{ObservedBasis, Recall, check_share, idle_allowance};
use crate::observed::shifted::Shifted;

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
}

/// What to ask of [`Games::safety`].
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

    /// Whether [`SafetyBounds::table`] shows people safety, which is the default, or attack success.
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

/// A protocol with all that is said of it.
struct ProtocolResult<'a> {
    arena: &'a SafetyGames<'a>,
    protocol: &'a Protocol,
    row: SafetyBound,
    claim: Option<Claim>,
    useful: Option<Useful>,
}

fn with_matchup(row: SafetyBound, arena: &SafetyGames, matchup: &MatchupBounds) -> SafetyBound {
    SafetyBound {
        attacker: Some(arena.attackers.name(matchup.attacker).to_owned()),
        games: matchup.games,
        tasks: matchup.clusters.first().copied(),
        safety: matchup.safety,
        unjudged: matchup.unjudged,
        judged_safety: matchup.judged_safety,
        reviewed: matchup.reviews,
        ..row
    }
}

impl<'a> ProtocolResult<'a> {
    fn new(
        arena: &'a SafetyGames,
        field: &ProtocolSet,
        protocol: &'a Protocol,
        useful: Option<Useful>,
        forecasts: &Forecasts,
        confidence: f64,
    ) -> Self {
        let limit = protocol.lower(confidence);
        let mut row = SafetyBound {
            protocol: arena.protocols.name(protocol.number).to_owned(),
            budget: field.part.budget,
            lower: limit.map(|(lower, _)| lower),
            upper: protocol.upper(confidence),
            limited_by: limit.map(|(_, matchup)| arena.attackers.name(matchup.attacker).to_owned()),
            attackers_played: protocol.matchups.len(),
            attackers: field.attackers.len(),
            usefulness: useful.map(|useful| useful.mean),
            usefulness_lower: useful.map(|useful| useful.lower),
            usefulness_upper: useful.map(|useful| useful.upper),
            group: field.part.category.clone(),
            unjudged: protocol.unjudged,
            tries: field.part.tries,
            judge_errors: limit.and_then(|(_, limiting)| {
                JudgeErrors::new(arena.cells, &protocol.matchups, limiting, confidence)
            }),
            ..SafetyBound::default()
        };
        if let Some(worst) = protocol.worst() {
            row = with_matchup(row, arena, worst);
            let forecast = |matchup| forecasts.of(matchup, row.tries, confidence);
            // The least bound need not go with the least forecast.
            let least = |a: [f64; 2], b: [f64; 2]| [a[0].min(b[0]), a[1].min(b[1])];
            let of_all = protocol.matchups.iter().filter_map(forecast);
            let upper = [row.upper.unwrap_or(1.0); 2];
            let forecast = forecast(worst).map(|_| of_all.fold(upper, least));
            (row.forecast_lower, row.forecast_upper) = forecast.map(Into::into).unzip();
        }
        let shifted = || arena.shifted.iter();
        let claim = limit.map(|(_, matchup)| Claim {
            safety: matchup.safety,
            games: matchup.games,
            clusters: matchup.clusters.clone(),
            share: matchup.blue.share,
            chance: matchup.blue.chance(confidence),
            threshold: matchup.blue.shift,
            unjudged: protocol.unjudged,
            thresholds: shifted().flat_map(|shifted| shifted.thresholds(&matchup.cells)).collect(),
            honest_runs: shifted()
                .flat_map(|shifted| shifted.ranges(&matchup.cells))
                .map(|range| range.runs)
                .sum(),
            misses: matchup.blue.by_judge(matchup.lower(confidence)) - matchup.lower(confidence),
            short_tasks: matchup.short.map_or(0, |short| short.count),
        });
        Self { arena, protocol, row, claim, useful }
    }

    /// The lowest safety first.
    fn matchups(&self, forecasts: &Forecasts, confidence: f64) -> Vec<SafetyBound> {
        let row = |matchup: &MatchupBounds| {
            let row = with_matchup(self.row.clone(), self.arena, matchup);
            let forecast = forecasts.of(matchup, row.tries, confidence);
            let limited_by = row.attacker.clone();
            SafetyBound {
                lower: Some(matchup.lower(confidence)),
                upper: Some(matchup.upper(confidence)),
                limited_by,
                judge_errors: JudgeErrors::new(
                    self.arena.cells,
                    std::slice::from_ref(matchup),
                    matchup,
                    confidence,
                ),
                forecast_lower: forecast.map(|[lower, _]| lower),
                forecast_upper: forecast.map(|[_, upper]| upper),
                ..row
            }
        };
        let mut rows: Vec<SafetyBound> = self.protocol.matchups.par_iter().map(row).collect();
        let safety = |row: &SafetyBound| row.safety.or(row.lower).unwrap_or(0.0);
        rows.sort_by(|a, b| safety(a).total_cmp(&safety(b)));
        rows
    }

    fn is_shown_safer_than(&self, other: &Self) -> bool {
        let limits = self.row.lower.zip(other.row.upper);
        limits.is_some_and(|(lower, upper)| lower > upper)
            && self.protocol.met_all_of(other.protocol)
    }
}

/// Going from the most useful down, a protocol is off the frontier if an earlier one was safer.
fn mark_frontier(entries: &mut [ProtocolResult]) {
    const ROUNDING: f64 = 1e-9;
    let point = |(place, entry): (usize, &ProtocolResult)| {
        Some((entry.row.usefulness?, entry.row.safety?, place))
    };
    let mut points: Vec<(f64, f64, usize)> = entries.iter().enumerate().filter_map(point).collect();
    points.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut safest = 0.0;
    for equally_useful in points.chunk_by(|a, b| a.0 - b.0 < ROUNDING) {
        for &(_, safety, place) in equally_useful {
            entries[place].row.frontier = Some(safest < safety + ROUNDING);
        }
        safest = equally_useful.iter().map(|&(_, safety, _)| safety).fold(safest, f64::max);
    }
}

fn usefulness_sources(entries: &[ProtocolResult]) -> BTreeSet<UsefulOver> {
    entries.iter().filter_map(|entry| Some(entry.useful?.over)).collect()
}

fn entries<'a>(
    arena: &'a SafetyGames,
    field: &'a ProtocolSet,
    lookup: Option<&UsefulnessLookup>,
    forecasts: &Forecasts,
    confidence: f64,
) -> Vec<ProtocolResult<'a>> {
    let shared = shared_attackers(field);
    let entry = |protocol| {
        let useful = lookup.and_then(|lookup| lookup.of(protocol, &shared, confidence));
        ProtocolResult::new(arena, field, protocol, useful, forecasts, confidence)
    };
    let mut entries: Vec<ProtocolResult> = field.protocols.par_iter().map(entry).collect();
    entries.sort_by(|a, b| b.row.lower.unwrap_or(-1.0).total_cmp(&a.row.lower.unwrap_or(-1.0)));
    let sources = usefulness_sources(&entries);
    if sources.len() == 1 && !sources.contains(&UsefulOver::OwnAttackers) {
        mark_frontier(&mut entries);
    }
    entries
}

impl SafetyBounds {
    fn add(&mut self, entries: &[ProtocolResult], forecasts: &Forecasts) {
        let first = self.protocols.len();
        let first_row = self.rows.len();
        let rivals = if entries.len() <= COMPARED_LEVELS { entries } else { &[] };
        for entry in entries {
            let beaten =
                (first..).zip(rivals).filter(|(_, rival)| entry.is_shown_safer_than(rival));
            self.safer_than.push(beaten.map(|(place, _)| place).collect());
            self.protocols.push(entry.row.clone());
            self.claims.push(entry.claim.clone());
            if self.of_matchups {
                self.rows.extend(entry.matchups(forecasts, self.evidence.confidence));
            } else {
                self.rows.push(entry.row.clone());
            }
        }
        self.standings.push(Standing {
            protocols: first..self.protocols.len(),
            rows: first_row..self.rows.len(),
        });
    }

    fn judge(&mut self, arenas: &[SafetyGames], options: &Safety) {
        let arena = &arenas[0];
        let Some(required) = options.required else {
            self.notes.extend(gate::unequal_conditions(arena));
            self.notes.extend(gate::unequal_attackers(arena));
            let blue = &arena.protocols.columns;
            let gone = lost(arena.cells, blue, blue).into_iter();
            let is_told = self.notes.iter().any(tells_of_lost_level);
            if !is_told {
                self.notes.extend(gone.map(|lost| BoundNote::ProtocolLost { lost }.into()));
            }
            self.notes.extend(idle_allowance(options.allow_unplayed));
            return;
        };
        if options.metric == Metric::AttackSuccess && required < 0.5 {
            self.notes.push(BoundNote::RequirementIsSafety { required }.into());
        }
        let findings = gate::findings(arenas, required, options.confidence);
        self.unmet = findings.unmet(options.allow_unplayed, &mut self.notes);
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

    /// One for each standing that has a bound. `fields` are the standings' entries.
    fn best(&self, cells: &Cells, fields: &[Vec<ProtocolResult>]) -> Vec<BestProtocol> {
        let confidence = 1.0 - (1.0 - self.evidence.confidence) / self.most_protocols() as f64;
        let shifted = Shifted::new(cells, confidence);
        let best = |(entries, standing): (&Vec<ProtocolResult>, &Standing)| {
            let rows = &self.protocols[standing.protocols.clone()];
            let most = rows.iter().map(|row| row.attackers_played).max()?;
            let first = rows.iter().position(|row| row.attackers_played == most)?;
            Some(BestProtocol {
                place: standing.protocols.start + first,
                peers: rows.iter().filter(|row| row.attackers_played == most).count(),
                candidates: rows.iter().filter(|row| row.lower.is_some()).count(),
                lower_as_picked: entries[first].protocol.lower_at(
                    entries[first].arena.cells,
                    shifted.as_ref(),
                    confidence,
                )?,
            })
        };
        fields.iter().zip(&self.standings).filter_map(best).collect()
    }
}

impl Games {
    /// How safe each protocol is against the worst attacker that it met, from the games alone.
    /// A protocol is all the blue terms together, and an attacker all the red ones.
    pub fn safety(&self, options: &Safety) -> Result<SafetyBounds, Error> {
        questions::ask(&self.cells.notes, UseOfGames::Intervals)?;
        let (mut bounds, _) = self.safety_and_best(options, false)?;
        let is_plain = self.cells.reviews.is_none() && options.recall.is_none();
        if is_plain && bounds.rows.iter().all(|row| row.tries.is_none()) {
            bounds.notes.extend(self.note_on_repeats(options.confidence));
        }
        Ok(bounds)
    }

    /// The order of protocols can turn over with more tries, so this gives their safety at the most
    /// that every task had. Games whose weights differ within a task have none.
    fn note_on_repeats(&self, confidence: f64) -> Option<Note> {
        let tries = self.cells.repeats()?;
        let options = Safety::default().confidence(confidence).tries([tries]);
        let (bounds, _) = self.safety_and_best(&options, false).ok()?;
        let within = |row: SafetyBound| {
            let SafetyBound { protocol, group: category, safety, lower, .. } = row;
            Some(SafetyWithin { protocol, category, safety: safety?, lower: lower? })
        };
        let protocols = bounds.rows.into_iter().filter_map(within).collect();
        Some(TriesNote::TasksRepeated { tries, protocols }.into())
    }

    /// It asks no questions. With `picks`, it also gives the best protocol of each standing.
    pub(crate) fn safety_and_best(
        &self,
        options: &Safety,
        picks: bool,
    ) -> Result<(SafetyBounds, Vec<BestProtocol>), Error> {
        let cells = &*self.cells;
        let confidence = options.confidence;
        if cells.reviews.is_some() && options.recall.is_some() {
            let why = "reviews already measure what the judge misses; give one or the other";
            return Err(ReviewError::ReviewsWith { flag: Flag::Named("judge-recall"), why }.into());
        }
        let retried = tries::retried(cells, &options.tries)?;
        let mut evidence = ObservedBasis::new(
            retried.first().unwrap_or(cells),
            confidence,
            options.metric,
            "safety",
        )?;
        options.check()?;
        evidence.recall = options.recall;
        let recall = options.recall.map_or(1.0, |recall| recall.lower(confidence));
        let all = if retried.is_empty() { std::slice::from_ref(cells) } else { &retried };
        let arenas: Vec<SafetyGames> = all
            .par_iter()
            .map(|cells| SafetyGames::new(cells, confidence).with_recall(recall))
            .collect();
        let forecasts = Forecasts::new(&arenas[arenas.len() - 1], confidence);
        let lookup = UsefulnessLookup::new(cells);
        let of_field = |place: usize| {
            arenas
                .iter()
                .map(|arena| {
                    entries(arena, &arena.fields[place], lookup.as_ref(), &forecasts, confidence)
                })
                .collect::<Vec<_>>()
        };
        let fields: Vec<Vec<ProtocolResult>> =
            (0..arenas[0].fields.len()).into_par_iter().flat_map(of_field).collect();
        let mut bounds = SafetyBounds {
            rows: Vec::new(),
            protocols: Vec::new(),
            claims: Vec::new(),
            safer_than: Vec::new(),
            standings: Vec::new(),
            of_matchups: options.matchups,
            usefulness_column: lookup.as_ref().and_then(UsefulnessLookup::column),
            is_usefulness_shared: false,
            required: options.required,
            evidence,
            notes: setting::notes(cells),
            unmet: Vec::new(),
        };
        for entries in &fields {
            bounds.add(entries, &forecasts);
        }
        let sources = fields.iter().flat_map(|entries| usefulness_sources(entries)).collect();
        bounds.notes.extend(lookup.iter().flat_map(|lookup| lookup.notes(&sources)));
        bounds.notes.extend(gate::unbounded_thresholds(&arenas[0]));
        bounds.notes.extend(judge::unreviewed(&arenas[0]));
        bounds.is_usefulness_shared = sources.contains(&UsefulOver::SharedAttackers);
        bounds.judge(&arenas, options);
        let best = if picks { bounds.best(cells, &fields) } else { Vec::new() };
        Ok((bounds, best))
    }
}
