//! Every reason for which a level is not shown to be within the margin of its baseline.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::interval::LevelPair;
use super::study::{Difference, Study};
use crate::data::Side;
use crate::message::topics::gates::{MoreGames, Outlook, Unmet};
use crate::message::topics::parts::{LevelKind, PartName, Unplayed};
use crate::observed::grouping::{CellSubset, Grouping};
use crate::observed::lost::missing_games;
use crate::observed::setting::GateFindings;
use crate::observed::shifted::{End, Shifted, has_games};
use crate::stats::times_needed;

const LEAST_COMPARED: f64 = 0.5 - 1e-12;

/// The cells with games of a level, and those of its baseline.
type PairCells = [Vec<usize>; 2];

struct MarginGate<'a> {
    study: &'a Study<'a>,
    margin: f64,
    /// These leave out the columns that are compared.
    protocols: Grouping,
    attackers: Grouping,
    conditions: Grouping,
}

/// The groups that both sides have, each with its cells of both.
fn shared(groups: &Grouping, [own, others]: &PairCells) -> Vec<(String, PairCells)> {
    let mut others = groups.split(others);
    let of_both = |(group, own): (u32, Vec<usize>)| {
        Some((groups.name(group).to_owned(), [own, others.remove(&group)?]))
    };
    groups.split(own).into_iter().filter_map(of_both).collect()
}

impl MarginGate<'_> {
    /// For a row whose lower limit is too low. `worst` is the pair that has this limit.
    fn outlook(&self, row: &Difference, worst: &LevelPair) -> Outlook {
        if row.upper.is_some_and(|upper| upper < -self.margin) {
            return Outlook::ClearlyWorse;
        }
        if row.difference.is_some_and(|difference| difference <= -self.margin) {
            return Outlook::ObservedWorse;
        }
        if worst.difference() <= -self.margin {
            return Outlook::Unjudged { games: row.unjudged };
        }
        let shifted = self.study.shifted[0].as_ref();
        let lower = |times| worst.limit(End::Worst, self.study.confidences[0], shifted, times);
        let Some(times) = times_needed(|times| lower(times) > -self.margin) else {
            return Outlook::OutOfReach;
        };
        let more = |now: f64| ((times - 1.0) * now).ceil();
        let amount = more(worst.tasks.map_or(worst.games(), |tasks| tasks as f64));
        let games =
            MoreGames { amount, are_tasks: worst.tasks.is_some(), attacker: None, others: 0 };
        let ranges = shifted.map_or(Vec::new(), |shifted| shifted.ranges(&worst.cells()));
        Outlook::TooFew {
            games: Some(games),
            honest_runs: more(ranges.iter().map(|range| range.runs as f64).sum()),
            has_threshold: ranges.iter().all(|range| range.highest.is_some()),
        }
    }

    fn outside(&self, row: &Difference, cells: &PairCells) -> Option<Unmet> {
        let (pair, margin) = (row.name(), self.margin);
        let records = cells.each_ref().map(|cells| self.study.records(cells));
        let bounded = self.study.pair(records.each_ref());
        let Some((lower, worst)) = row.lower.zip(bounded.at(End::Worst)) else {
            return Some(Unmet::NeverMet { pair, margin });
        };
        let too_low = (lower <= -margin).then(|| (lower, self.outlook(row, worst)));
        let sides = [row.level.clone(), row.versus.clone()].into_iter().zip(worst.compared());
        let little_compared: Vec<_> = sides.filter(|&(_, share)| share < LEAST_COMPARED).collect();
        if too_low.is_none() && little_compared.is_empty() {
            return None;
        }
        Some(Unmet::OutsideMargin {
            pair,
            margin,
            difference: row.difference,
            too_low,
            little_compared,
        })
    }

    /// The baseline's protocols that the level lacks, and each other one's attackers and conditions.
    fn lacking(&self, row: &Difference, cells: &PairCells) -> Vec<Unplayed> {
        let lacks = |kind, groups: &Grouping, protocol, [own, baseline]: &PairCells| {
            let names = groups.missed(&groups.met(baseline), own);
            (!names.is_empty()).then(|| Unplayed::Lacking {
                pair: row.name(),
                protocol,
                kind,
                names,
            })
        };
        let mut unplayed = Vec::from_iter(lacks(LevelKind::Protocol, &self.protocols, None, cells));
        for (name, cells) in shared(&self.protocols, cells) {
            let name = (self.protocols.names.len() > 1).then_some(name);
            unplayed.extend(lacks(LevelKind::Attacker, &self.attackers, name.clone(), &cells));
            unplayed.extend(lacks(LevelKind::Condition, &self.conditions, name, &cells));
        }
        unplayed
    }

    /// The row's category, if it is a protocol, an attacker or a condition that only the baseline has.
    fn lacking_category(&self, row: &Difference, [own, baseline]: &PairCells) -> Option<Unplayed> {
        let by_parts = &self.study.cells.layout.by_parts;
        let kinds = [
            (LevelKind::Protocol, &self.protocols),
            (LevelKind::Attacker, &self.attackers),
            (LevelKind::Condition, &self.conditions),
        ];
        let divides = |groups: &Grouping| groups.columns.iter().any(|own| by_parts.contains(own));
        let (kind, groups) = kinds.into_iter().find(|(_, groups)| divides(groups))?;
        let names = groups.missed(&groups.met(baseline), own);
        let is_lacked = own.is_empty() && !names.is_empty();
        is_lacked.then(|| Unplayed::Lacking { pair: row.name(), protocol: None, kind, names })
    }

    /// Each protocol, attacker and matchup, unless it has the same cells as the whole or as another.
    fn parts(&self, whole: &PairCells) -> Vec<(PartName, PairCells)> {
        let mut parts = Vec::new();
        let mut matchups = Vec::new();
        for (protocol, cells) in shared(&self.protocols, whole) {
            for (attacker, cells) in shared(&self.attackers, &cells) {
                let name = format!("{protocol} / {attacker}");
                matchups.push((PartName { kind: LevelKind::Matchup, name }, cells));
            }
            parts.push((PartName { kind: LevelKind::Protocol, name: protocol }, cells));
        }
        for (name, cells) in shared(&self.attackers, whole) {
            parts.push((PartName { kind: LevelKind::Attacker, name }, cells));
        }
        parts.extend(matchups);
        let mut known = BTreeSet::from([whole.clone()]);
        parts.retain(|(_, cells)| known.insert(cells.clone()));
        parts
    }

    /// The parts whose upper limit is below the margin, at this confidence and with its `shifted`.
    fn clearly_worse(
        &self,
        parts: Vec<(PartName, PairCells)>,
        confidence: f64,
        shifted: Option<&Shifted>,
    ) -> Vec<(PartName, f64)> {
        let upper = |(name, cells): (PartName, PairCells)| {
            let records = cells.map(|cells| self.study.records(&cells));
            let upper =
                self.study.pair(records.each_ref()).limit(End::Best, confidence, shifted)?;
            (upper < -self.margin).then_some((name, upper))
        };
        parts.into_par_iter().filter_map(upper).collect()
    }
}

/// `rows` has one for each of the study's pairs in each of the `subsets`.
pub fn findings(
    study: &Study,
    subsets: &[CellSubset],
    rows: &[Difference],
    margin: f64,
) -> GateFindings {
    let compared = &study.levels.columns;
    let [protocols, attackers, conditions] = [Side::Blue, Side::Red, Side::Context]
        .map(|side| Grouping::of_side(study.cells, side, compared));
    let gate = MarginGate { study, margin, protocols, attackers, conditions };
    let mut of_rows: Vec<PairCells> = Vec::new();
    for subset in subsets {
        let mut of_levels = study.levels.split_into_all(&subset.cells);
        for cells in &mut of_levels {
            cells.retain(|&cell| has_games(study.cells, cell));
        }
        of_rows.extend(study.pairs.iter().map(|pair| pair.map(|level| of_levels[level].clone())));
    }
    let parts: Vec<_> = of_rows.iter().map(|cells| gate.parts(cells)).collect();
    let count = parts.iter().map(Vec::len).sum::<usize>().max(1);
    let each = 1.0 - (1.0 - study.confidences[0]) / count as f64;
    let shifted = Shifted::new(study.cells, each);

    // A level that was compared nowhere must fail, whatever is allowed.
    let compared_levels: BTreeSet<&String> =
        rows.iter().filter(|row| row.lower.is_some()).map(|row| &row.level).collect();
    let mut findings = GateFindings::default();
    for ((row, cells), parts) in rows.iter().zip(&of_rows).zip(parts) {
        if row.lower.is_some() {
            findings.unplayed.extend(gate.lacking(row, cells));
        } else if compared_levels.contains(&row.level)
            && let Some(category) = gate.lacking_category(row, cells)
        {
            findings.unplayed.push(category);
            continue;
        }
        if let Some(outside) = gate.outside(row, cells) {
            findings.reasons.push(outside);
            continue;
        }
        let parts = gate.clearly_worse(parts, each, shifted.as_ref());
        if !parts.is_empty() {
            findings.reasons.push(Unmet::PartOutsideMargin { pair: row.name(), margin, parts });
        }
    }
    findings.reasons.extend(missing_games(study.cells, compared));
    findings
}
