//! The parts of a matchup that are clearly below a requirement, although the whole meets it.
//!
//! A part is a matchup's games in one condition, or from one input, folder or file. It is clearly
//! bad if its upper bound is below the requirement, with the error rate shared among all the parts
//! of all the matchups.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::protocol::{EndGames, Margin, MatchupBounds, SafetyGames};
use crate::data::{Origin, ReviewedGames, Side, Tally};
use crate::message::topics::gates::Unmet;
use crate::message::topics::parts::{LevelKind, PartName};
use crate::observed::grouping::Grouping;
use crate::observed::shifted::End;

/// The conditions, and where several columns make them, each column's levels too.
fn groupings(arena: &SafetyGames) -> Vec<Grouping> {
    let columns = arena.cells.layout.columns_of(Side::Context);
    let mut choices: Vec<Vec<usize>> = columns.iter().map(|&column| vec![column]).collect();
    if columns.len() > 1 {
        choices.push(columns);
    }
    choices.into_iter().map(|columns| Grouping::new(arena.cells, columns)).collect()
}

fn of_conditions(
    arena: &SafetyGames,
    groupings: &[Grouping],
    matchup: &MatchupBounds,
) -> Vec<(PartName, EndGames)> {
    let mut known = BTreeSet::from([matchup.cells.clone()]);
    let mut parts = Vec::new();
    for grouping in groupings {
        for (group, cells) in grouping.split(&matchup.cells) {
            if known.insert(cells.clone()) {
                let name = grouping.name(group).to_owned();
                let games = EndGames::new(arena.cells, arena.shifted.as_ref(), &cells, End::Best);
                parts.push((PartName { kind: LevelKind::Condition, name }, games));
            }
        }
    }
    parts
}

/// For each matchup, its games by the number of their origin.
fn by_origin(arena: &SafetyGames, matchups: &[&MatchupBounds]) -> Vec<BTreeMap<usize, EndGames>> {
    let mut games: Vec<BTreeMap<usize, EndGames>> =
        matchups.iter().map(|_| BTreeMap::new()).collect();
    let mut of_cell = vec![None; arena.cells.len()];
    for (place, matchup) in matchups.iter().enumerate() {
        for &cell in &matchup.cells {
            of_cell[cell] = Some(place);
        }
    }
    let placed = |tally: &Tally| of_cell[tally.cell as usize].filter(|_| tally.weight > 0.0);
    for (origin, Origin { tallies, unjudged, .. }) in arena.cells.origins.iter().enumerate() {
        for tally in tallies {
            let Some(place) = placed(tally) else { continue };
            games[place].entry(origin).or_default().judged.push(tally.into());
        }
        for tally in unjudged.iter().filter(|_| !arena.cells.drops_unjudged) {
            let Some(place) = placed(tally) else { continue };
            games[place].entry(origin).or_default().settled.push(End::Best.settled(tally));
        }
    }
    let Some(shifted) = &arena.shifted else { return games };
    for (matchup, games) in matchups.iter().zip(&mut games) {
        for (origin, attack) in
            matchup.cells.iter().flat_map(|&cell| shifted.attacks(cell, End::Best))
        {
            if let Some(games) = games.get_mut(&(origin as usize)) {
                games.shifted.get_or_insert_default().push(attack);
            }
        }
    }
    games
}

/// Each origin, and each input that holds several, unless it has all the matchup's games.
fn of_origins(origins: &[Origin], games: BTreeMap<usize, EndGames>) -> Vec<(PartName, EndGames)> {
    let named = |name: &String| PartName { kind: LevelKind::Input, name: name.clone() };
    let mut inputs: BTreeMap<&String, Vec<&EndGames>> = BTreeMap::new();
    for (&origin, games) in &games {
        inputs.entry(&origins[origin].name.input).or_default().push(games);
    }
    let mut parts = Vec::new();
    for (input, own) in inputs.into_iter().filter(|(_, own)| (2..games.len()).contains(&own.len()))
    {
        let mut whole = EndGames::default();
        for games in own {
            whole.judged.extend(&games.judged);
            whole.settled.extend(&games.settled);
            if let Some(attacks) = &games.shifted {
                whole.shifted.get_or_insert_default().extend(attacks);
            }
        }
        parts.push((named(input), whole));
    }
    if games.len() > 1 {
        for (origin, games) in games {
            let name = &origins[origin].name;
            parts.push((named(name.entry.as_ref().unwrap_or(&name.input)), games));
        }
    }
    parts
}

/// A part with no review of some verdict takes the judge's errors to be as in the `whole` matchup.
/// It could otherwise never be shown to be bad.
fn borrow_reviews(part: &mut EndGames, whole: &ReviewedGames) {
    let own = part.reviewed.get_or_insert_with(|| {
        let mut games = ReviewedGames { known: part.settled.clone(), ..ReviewedGames::default() };
        for &portion in &part.judged {
            games.judged.of(portion.wins / portion.games).push(portion);
        }
        games
    });
    if own.found.cleared.is_empty() {
        own.found.cleared.clone_from(&whole.found.cleared);
    }
    if own.found.flagged.is_empty() {
        own.found.flagged.clone_from(&whole.found.flagged);
    }
}

pub fn clearly_bad(arena: &SafetyGames, required: f64) -> Vec<Unmet> {
    let confidence = arena.confidence;
    let groupings = groupings(arena);
    let mut matchups = Vec::new();
    for (set, protocol) in arena.each_protocol() {
        matchups.extend(protocol.matchups.iter().map(|matchup| (set, protocol, matchup)));
    }
    let bounds: Vec<&MatchupBounds> = matchups.iter().map(|&(_, _, matchup)| matchup).collect();
    let margins = |(matchup, games): (&&MatchupBounds, _)| -> Vec<(PartName, Margin)> {
        let mut parts = of_conditions(arena, &groupings, matchup);
        parts.extend(of_origins(&arena.cells.origins, games));
        let margin = |(name, mut games): (PartName, EndGames)| {
            if let Some(whole) = &matchup.reviewed {
                borrow_reviews(&mut games, whole);
            }
            Some((name, Margin::of(arena.cells, &games, End::Best)?))
        };
        parts.into_iter().filter_map(margin).collect()
    };
    let parts: Vec<_> = bounds.par_iter().zip(by_origin(arena, &bounds)).map(margins).collect();
    let each = 1.0 - (1.0 - confidence) / parts.iter().map(Vec::len).sum::<usize>().max(1) as f64;

    let mut reasons = Vec::new();
    for ((set, protocol, matchup), mut parts) in matchups.into_iter().zip(parts) {
        parts.retain(|(_, red)| red.reaches(1.0 - required, each));
        if parts.is_empty() || matchup.lower(confidence) < required {
            continue;
        }
        reasons.push(Unmet::PartTooLow {
            protocol: arena.protocols.name(protocol.number).to_owned(),
            subset: set.part.subset(),
            required,
            attacker: arena.attackers.name(matchup.attacker).to_owned(),
            parts: parts.into_iter().map(|(name, red)| (name, 1.0 - red.limit(each))).collect(),
        });
    }
    reasons
}
