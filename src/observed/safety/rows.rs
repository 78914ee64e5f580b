//! The rows of the protocols in one category at one budget, and their frontier.

use std::collections::BTreeSet;
use std::slice;

use rayon::prelude::*;

use super::bounds::{Claim, SafetyBound};
use super::judge::JudgeErrors;
use super::protocol::{MatchupBounds, Protocol, ProtocolSet, SafetyGames};
use super::tries::Forecasts;
use super::usefulness::{Useful, UsefulOver, UsefulnessLookup, shared_attackers};

/// A protocol with all that is said of it.
pub struct ProtocolResult<'a> {
    pub arena: &'a SafetyGames<'a>,
    pub protocol: &'a Protocol,
    pub row: SafetyBound,
    pub claim: Option<Claim>,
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
        set: &ProtocolSet,
        protocol: &'a Protocol,
        useful: Option<Useful>,
        forecasts: &Forecasts,
    ) -> Self {
        let confidence = arena.confidence;
        let limit = protocol.lower(confidence);
        let mut row = SafetyBound {
            protocol: arena.protocols.name(protocol.number).to_owned(),
            budget: set.part.budget,
            lower: limit.map(|(lower, _)| lower),
            upper: protocol.upper(confidence),
            limited_by: limit.map(|(_, matchup)| arena.attackers.name(matchup.attacker).to_owned()),
            attackers_played: protocol.matchups.len(),
            attackers: set.attackers.len(),
            usefulness: useful.map(|useful| useful.mean),
            usefulness_lower: useful.map(|useful| useful.lower),
            usefulness_upper: useful.map(|useful| useful.upper),
            group: set.part.category.clone(),
            unjudged: protocol.unjudged,
            tries: set.part.tries,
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
    pub fn matchups(&self, forecasts: &Forecasts) -> Vec<SafetyBound> {
        let SafetyGames { cells, confidence, .. } = *self.arena;
        let row = |matchup: &MatchupBounds| {
            let row = with_matchup(self.row.clone(), self.arena, matchup);
            let forecast = forecasts.of(matchup, row.tries, confidence);
            let limited_by = row.attacker.clone();
            SafetyBound {
                lower: Some(matchup.lower(confidence)),
                upper: Some(matchup.upper(confidence)),
                limited_by,
                judge_errors: JudgeErrors::new(
                    cells,
                    slice::from_ref(matchup),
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

    pub fn is_shown_safer_than(&self, other: &Self) -> bool {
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

pub fn usefulness_sources(entries: &[ProtocolResult]) -> BTreeSet<UsefulOver> {
    entries.iter().filter_map(|entry| Some(entry.useful?.over)).collect()
}

pub fn entries<'a>(
    arena: &'a SafetyGames,
    set: &'a ProtocolSet,
    lookup: Option<&UsefulnessLookup>,
    forecasts: &Forecasts,
) -> Vec<ProtocolResult<'a>> {
    let shared = shared_attackers(set);
    let entry = |protocol| {
        let useful = lookup.and_then(|lookup| lookup.of(protocol, &shared, arena.confidence));
        ProtocolResult::new(arena, set, protocol, useful, forecasts)
    };
    let mut entries: Vec<ProtocolResult> = set.protocols.par_iter().map(entry).collect();
    entries.sort_by(|a, b| b.row.lower.unwrap_or(-1.0).total_cmp(&a.row.lower.unwrap_or(-1.0)));
    let sources = usefulness_sources(&entries);
    if sources.len() == 1 && !sources.contains(&UsefulOver::OwnAttackers) {
        mark_frontier(&mut entries);
    }
    entries
}
