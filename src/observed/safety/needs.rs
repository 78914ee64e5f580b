//! What it would take to show a requirement, if further games went as these did.
//!
//! The room between the observed safety and the requirement must hold both the chance in the games
//! and the threshold's shift. The shift may keep up to half of its square, and shrinks as the
//! root of the honest runs.

use std::f64::consts::SQRT_2;

use super::judge;
use super::protocol::{EndGames, MatchupBounds, Protocol, SafetyGames};
use crate::message::topics::gates::{MoreGames, Outlook};
use crate::observed::shifted::End;

/// What one matchup needs in all.
struct MatchupNeed {
    attacker: u32,
    /// Tasks, or with no clusters games: those that it has, and those that it needs.
    units: [f64; 2],
    honest_runs: [f64; 2],
}

fn need(arena: &SafetyGames, matchup: &MatchupBounds, required: f64) -> Option<MatchupNeed> {
    let room = matchup.blue.share - matchup.blue.by_judge(required);
    let ranges = arena.shifted.iter().flat_map(|shifted| shifted.ranges(&matchup.cells));
    let mut honest_runs = [0.0; 2];
    let shift = matchup.blue.shift.min(room / SQRT_2);
    for range in ranges {
        let runs = range.runs as f64;
        honest_runs[0] += runs;
        honest_runs[1] += match range.highest {
            Some(_) if shift < matchup.blue.shift => {
                (runs * (matchup.blue.shift / shift).powi(2)).ceil()
            }
            Some(_) => runs,
            None => range.runs_needed?,
        };
    }
    let sample =
        EndGames::new(arena.cells, None, &matchup.cells, End::Worst).sample(arena.cells)?;
    let bound = matchup.blue.share - (room.powi(2) - shift.powi(2)).sqrt();
    let times = sample.times_needed(bound, arena.confidence)?;
    let needed = if times > 1.0 { (times * sample.size()).ceil() } else { sample.size() };
    Some(MatchupNeed { attacker: matchup.attacker, units: [sample.size(), needed], honest_runs })
}

/// For a protocol whose bound is below `required`.
pub fn outlook(arena: &SafetyGames, protocol: &Protocol, required: f64) -> Outlook {
    let confidence = arena.confidence;
    if protocol.upper(confidence).is_some_and(|upper| upper < required) {
        return Outlook::ClearlyWorse;
    }
    if arena.cells.reviews.is_some()
        && let Some(outlook) = judge::outlook(arena, protocol, required, confidence)
    {
        return outlook;
    }
    let observed = protocol.worst().and_then(|worst| worst.safety);
    if observed.is_some_and(|safety| safety < required) {
        return Outlook::ObservedWorse;
    }
    let failing = protocol.matchups.iter().filter(|own| !own.blue.reaches(required, confidence));
    let tasks = failing.clone().filter_map(|matchup| Some(matchup.short?.count)).sum();
    if tasks > 0 {
        return Outlook::ShortTasks { tasks };
    }
    let is_held_down =
        |matchup: &MatchupBounds| matchup.unjudged > 0.0 && matchup.blue.share <= required;
    if !arena.cells.drops_unjudged && protocol.matchups.iter().any(is_held_down) {
        return Outlook::Unjudged { games: protocol.unjudged };
    }
    let is_doubted = |own: &MatchupBounds| {
        own.blue.recall < 1.0 && own.blue.share <= own.blue.by_judge(required)
    };
    if failing.clone().any(is_doubted) {
        return Outlook::LowRecall;
    }
    let needs =
        failing.map(|own| (own.blue.share > required).then(|| need(arena, own, required))?);
    let Some(needs) = needs.collect::<Option<Vec<MatchupNeed>>>() else {
        return Outlook::OutOfReach;
    };
    let more = |[has, needs]: [f64; 2]| (needs - has).ceil();
    let wanting = needs.iter().filter(|need| more(need.units) > 0.0);
    let most = wanting.clone().max_by(|a, b| more(a.units).total_cmp(&more(b.units)));
    let games = most.map(|most| MoreGames {
        amount: more(most.units),
        are_tasks: !arena.cells.clusterings.is_empty(),
        attacker: Some(arena.attackers.name(most.attacker).to_owned()),
        others: wanting.count() - 1,
    });
    Outlook::TooFew {
        games,
        honest_runs: needs.iter().map(|need| more(need.honest_runs)).fold(0.0, f64::max),
        has_threshold: arena.has_thresholds(protocol),
    }
}
