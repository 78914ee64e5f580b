//! Every reason for which a protocol is not shown to be safe enough, and the warnings on what its
//! bound does not cover.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::mem::discriminant;

use super::protocol::{Protocol, ProtocolSet, SafetyGames};
use super::{needs, parts};
use crate::data::Side;
use crate::message::topics::bounds::{BoundNote, FewerMet};
use crate::message::topics::gates::Unmet;
use crate::message::topics::parts::{LevelKind, Subset, Unplayed};
use crate::message::{Concern, Note};
use crate::observed::grouping::Grouping;
use crate::observed::lost::{lost, lost_categories, missing_games};
use crate::observed::setting::GateFindings;
use crate::observed::shifted::has_games;

fn too_low(arena: &SafetyGames, required: f64) -> Vec<Unmet> {
    let attacker = |number: u32| arena.attackers.name(number).to_owned();
    let mut reasons = Vec::new();
    for (set, own) in arena.each_protocol() {
        let protocol = arena.protocols.name(own.number).to_owned();
        let subset = set.part.subset();
        let Some((lower, limiting)) = own.lower(arena.confidence) else {
            reasons.push(Unmet::NoGames { protocol, subset, required });
            continue;
        };
        if lower < required {
            reasons.push(Unmet::TooLow {
                protocol,
                subset,
                required,
                lower: (lower, attacker(limiting.attacker)),
                outlook: needs::outlook(arena, own, required),
                others: 0,
            });
        }
    }
    reasons
}

/// A protocol that fails in one way at several budgets or numbers of tries is named at the first.
fn without_repeats(reasons: Vec<Unmet>) -> Vec<Unmet> {
    let mut kept = Vec::new();
    let mut places = HashMap::new();
    for reason in reasons {
        if let Unmet::TooLow { protocol, subset, outlook, .. } = &reason {
            let failure = (protocol.clone(), subset.category.clone(), discriminant(outlook));
            let place = *places.entry(failure).or_insert(kept.len());
            if let Some(Unmet::TooLow { others, .. }) = kept.get_mut(place) {
                *others += 1;
                continue;
            }
        }
        kept.push(reason);
    }
    kept
}

fn lost_protocols(arena: &SafetyGames) -> Vec<Unmet> {
    let blue = &arena.protocols.columns;
    let mut losses = lost(arena.cells, blue, blue);
    // A category that is lost with its protocols has been named.
    let named: BTreeSet<String> =
        losses.iter().map(|lost| lost.category.as_ref().unwrap_or(&lost.name).clone()).collect();
    losses.extend(
        lost_categories(arena.cells, blue).into_iter().filter(|lost| !named.contains(&lost.name)),
    );
    losses.into_iter().map(|lost| Unmet::Lost { kind: None, lost }).collect()
}

/// The cells with games, in the sections within which every protocol is expected to meet the same:
/// a budget and a category. The part of a category that names a protocol divides no sections.
fn sections(arena: &SafetyGames) -> Vec<(Subset, Vec<usize>)> {
    let mut columns = arena.cells.layout.by_parts.clone();
    columns.retain(|part| !arena.protocols.columns.contains(part));
    let categories = Grouping::new(arena.cells, columns);
    let mut sections: BTreeMap<(u32, Option<u64>), Vec<usize>> = BTreeMap::new();
    for set in &arena.sets {
        for &cell in set.part.cells.iter().filter(|&&cell| has_games(arena.cells, cell)) {
            let key = (categories.of_cell[cell], set.part.budget.map(f64::to_bits));
            sections.entry(key).or_default().push(cell);
        }
    }
    let named = |((category, budget), cells): ((u32, Option<u64>), Vec<usize>)| {
        let category = if categories.columns.is_empty() { "" } else { categories.name(category) };
        let budget = budget.map(f64::from_bits);
        (Subset { category: category.to_owned(), budget, tries: None }, cells)
    };
    sections.into_iter().map(named).collect()
}

/// Each protocol that missed an attacker or a condition which another met.
fn unplayed(arena: &SafetyGames) -> Vec<Unplayed> {
    let conditions = Grouping::of_side(arena.cells, Side::Context, &[]);
    let kinds = [(LevelKind::Attacker, &arena.attackers), (LevelKind::Condition, &conditions)];
    // The first section in which a protocol missed any, what it missed, and in how many sections.
    let mut missed: BTreeMap<(u32, LevelKind), (Subset, Vec<String>, usize)> = BTreeMap::new();
    for (subset, cells) in sections(arena) {
        let of_protocols = arena.protocols.split(&cells);
        for (kind, groups) in kinds {
            let expected = groups.met(&cells);
            for protocol in 0..arena.protocols.names.len() as u32 {
                let own = of_protocols.get(&protocol).map_or(&[][..], Vec::as_slice);
                // A protocol with no games here has been named for its attackers.
                let is_named = own.is_empty() && kind == LevelKind::Condition;
                let names = groups.missed(&expected, own);
                if !names.is_empty() && !is_named {
                    missed.entry((protocol, kind)).or_insert((subset.clone(), names, 0)).2 += 1;
                }
            }
        }
    }
    let mut unplayed = Vec::new();
    for ((protocol, kind), (subset, names, sections)) in missed {
        let protocol = arena.protocols.name(protocol).to_owned();
        let other_subsets = sections - 1;
        unplayed.push(Unplayed::Missed { protocol, subset, kind, names, other_subsets });
    }
    unplayed
}

/// `arenas` has the same games with each number of tries.
pub fn findings(arenas: &[SafetyGames], required: f64) -> GateFindings {
    let mut reasons = Vec::new();
    for arena in arenas {
        reasons.extend(too_low(arena, required));
        reasons.extend(parts::clearly_bad(arena, required));
    }
    let arena = &arenas[0];
    reasons.extend(lost_protocols(arena));
    reasons.extend(missing_games(arena.cells, &[]));
    GateFindings { reasons: without_repeats(reasons), unplayed: unplayed(arena) }
}

/// A warning on the protocols with games for which `met` is less than `all`.
fn fewer(
    arena: &SafetyGames,
    set: &ProtocolSet,
    all: usize,
    met: impl Fn(&Protocol) -> usize,
    warning: impl Fn(FewerMet) -> BoundNote,
) -> Option<Note> {
    let named =
        |protocol: &Protocol| (arena.protocols.name(protocol.number).to_owned(), met(protocol));
    let short = set.protocols.iter().map(named).filter(|(_, met)| (1..all).contains(met));
    let protocols: Vec<(String, usize)> = short.collect();
    let rows: Vec<Concern> =
        protocols.iter().map(|(name, _)| Concern::protocol(name, set.part.budget)).collect();
    let met = FewerMet { subset: Subset { tries: None, ..set.part.subset() }, all, protocols };
    (!rows.is_empty()).then(|| Note::from(warning(met)).about(rows))
}

pub fn unequal_attackers(arena: &SafetyGames) -> Vec<Note> {
    let warning = |met| BoundNote::UnequalAttackers { met };
    let of_set = |set: &ProtocolSet| {
        fewer(arena, set, set.attackers.len(), |protocol| protocol.matchups.len(), warning)
    };
    arena.sets.iter().filter_map(of_set).collect()
}

pub fn unequal_conditions(arena: &SafetyGames) -> Vec<Note> {
    let layout = &arena.cells.layout;
    let columns = layout.columns_of(Side::Context);
    let conditions = arena.cells.numbered(&columns);
    let met = |protocol: &Protocol| -> BTreeSet<u32> {
        let cells = protocol.matchups.iter().flat_map(|matchup| &matchup.cells);
        cells.map(|&cell| conditions[cell]).collect()
    };
    let warning = |met| {
        let columns = columns.iter().map(|&column| layout.columns[column].clone()).collect();
        BoundNote::UnequalConditions { columns, met }
    };
    let of_set = |set: &ProtocolSet| {
        let all = set.protocols.iter().flat_map(met).collect::<BTreeSet<u32>>().len();
        fewer(arena, set, all, |protocol| met(protocol).len(), warning)
    };
    arena.sets.iter().filter_map(of_set).collect()
}

/// The warning on thresholds, with the protocols that lack one at any budget.
pub fn unbounded_thresholds(arena: &SafetyGames) -> Option<Note> {
    let warning = arena.shifted.as_ref()?.warning()?;
    let mut protocols = Vec::new();
    for (set, protocol) in arena.each_protocol() {
        if !arena.has_thresholds(protocol) {
            let name = arena.protocols.name(protocol.number);
            protocols.push(Concern::protocol(name, set.part.budget));
        }
    }
    Some(warning.about(protocols))
}
