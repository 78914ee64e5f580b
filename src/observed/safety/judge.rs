//! What the reviews say of the judge, and which further ones are worth making.

use super::protocol::{MatchupBounds, Protocol, SafetyGames};
use crate::data::{ByVerdict, Cells, Overturned, ReviewedGames};
use crate::message::topics::gates::{MoreGames, Outlook};
use crate::message::topics::meanings::tells_of_reviewed_counts;
use crate::message::topics::reviews::ReviewNote;
use crate::message::{Concern, Note};
use crate::stats::{least_between, times_needed};

/// The reviews of a protocol, or of one matchup.
#[derive(Clone, Debug)]
pub struct JudgeErrors {
    /// `None` if the judge's verdict on some reviewed game is not known.
    pub counts: Option<ByVerdict<Overturned>>,
    /// What doubt about each kind of verdict takes off the bound on its own, in the matchup that
    /// gives the bound.
    pub costs: ByVerdict<f64>,
    /// The same for the chance in the games, which no review lessens.
    pub chance: f64,
}

impl JudgeErrors {
    /// Those of some matchups, of which `limiting` gives the bound. `None` without reviews.
    pub(super) fn new(
        cells: &Cells,
        matchups: &[MatchupBounds],
        limiting: &MatchupBounds,
        confidence: f64,
    ) -> Option<Self> {
        let corrected = limiting.blue.corrected()?;
        let own = matchups.iter().flat_map(|matchup| &matchup.cells);
        let ByVerdict { cleared, flagged } = corrected.of_reviews;
        let counts = ByVerdict::count(own.flat_map(|&cell| cells.reviews_of(cell)));
        Some(Self {
            counts: (!cells.notes.iter().any(tells_of_reviewed_counts)).then_some(counts),
            costs: ByVerdict {
                cleared: cleared.map_or(corrected.judged.cleared, |own| own.cost(confidence)),
                flagged: flagged.map_or(0.0, |own| own.cost(confidence)),
            },
            chance: corrected.of_games.map_or(0.0, |own| own.cost(confidence)),
        })
    }
}

fn lacks_reviews(matchup: &MatchupBounds) -> bool {
    matchup.safety.is_none() && matchup.judged_safety.is_some()
}

/// A warning for the matchups in which nothing is known of what the judge missed.
pub(super) fn unreviewed(arena: &SafetyGames) -> Option<Note> {
    let mut matchups = Vec::new();
    let mut rows = Vec::new();
    for (set, protocol) in arena.each_protocol() {
        let name = arena.protocols.name(protocol.number);
        for own in protocol.matchups.iter().filter(|own| lacks_reviews(own)) {
            let attacker = arena.attackers.name(own.attacker).to_owned();
            matchups.push([name.to_owned(), attacker, set.part.subset().to_string()]);
            rows.push(Concern::protocol(name, None));
        }
    }
    rows.dedup();
    (!rows.is_empty()).then(|| Note::from(ReviewNote::ClearedUnreviewed { matchups }).about(rows))
}

/// How many times as many reviews a matchup needs, and how many times as many games.
fn growth(
    cells: &Cells,
    games: &ReviewedGames,
    required: f64,
    confidence: f64,
) -> Option<[f64; 2]> {
    let suffices = |reviews, played| {
        let grown = games.corrected_if_grown(cells, reviews, played);
        grown.is_some_and(|corrected| corrected.lower(confidence) >= required)
    };
    let reviewed = games.found.cleared.iter().map(|own| own.games).sum::<f64>().max(1.0);
    let most = games.judged.cleared.iter().map(|own| own.games).sum::<f64>() / reviewed;
    match least_between(1.0, most.max(1.0), |times| suffices(times, 1.0)) {
        Some(times) => Some([times, 1.0]),
        None => times_needed(|times| suffices(times, times)).map(|times| [times; 2]),
    }
}

/// Why a protocol with reviews falls short, if that is for want of them.
pub(super) fn outlook(
    arena: &SafetyGames,
    protocol: &Protocol,
    required: f64,
    confidence: f64,
) -> Option<Outlook> {
    let attacker = |own: &MatchupBounds| arena.attackers.name(own.attacker).to_owned();
    let failing = protocol.matchups.iter().filter(|own| !own.blue.reaches(required, confidence));
    let attackers: Vec<String> =
        failing.clone().filter(|own| lacks_reviews(own)).map(attacker).collect();
    if !attackers.is_empty() {
        return Some(Outlook::Unreviewed { attackers });
    }
    let (_, limiting) = protocol.lower(confidence)?;
    if failing.clone().any(|own| own.blue.share <= required) {
        return None;
    }
    let games = limiting.reviewed.as_ref()?;
    let Some([reviews, played]) = growth(arena.cells, games, required, confidence) else {
        return Some(Outlook::OutOfReach);
    };
    let has = limiting.clusters.first().map_or(limiting.games, |&tasks| tasks as f64);
    let games = (played > 1.0).then(|| MoreGames {
        amount: ((played - 1.0) * has).ceil(),
        are_tasks: !limiting.clusters.is_empty(),
        attacker: None,
        others: 0,
    });
    Some(Outlook::FewReviews {
        reviews: ((reviews - 1.0) * limiting.reviews.unwrap_or(0.0)).ceil(),
        games,
        attacker: attacker(limiting),
        others: failing.count().saturating_sub(1),
    })
}
