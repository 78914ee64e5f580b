//! What one game of each matchup costs: the sum over its levels, from a table of costs.

use std::collections::{BTreeMap, BTreeSet};

use super::candidates::{PlanMatchup, PlanMatchups};
use super::options::Cost;
use crate::data::{Cells, Layout};
use crate::message::topics::fitting::NamedLevel;
use crate::message::topics::planning::PlanError;
use crate::message::topics::rows::BadValue;
use crate::message::{Error, Note, Result};
use crate::model::lookup::find_term;
use crate::read::{Columns, Input, Source, scan_in_order};

/// The columns of each place that a term, or a lone column, has in a game.
fn positions(layout: &Layout, cost: &Cost) -> Result<Vec<Vec<usize>>> {
    let terms = layout.terms.iter().map(|term| (&term.name[..], term));
    if let Some(term) = find_term(&cost.term, terms.clone()) {
        let sides = term.signed_columns();
        return Ok(sides.into_iter().map(|(columns, _)| columns.to_vec()).collect());
    }
    let Some(column) = find_term(&cost.term, layout.columns.iter().map(String::as_str).zip(0..))
    else {
        let known = terms.map(|(name, _)| name.to_owned()).collect();
        let error = PlanError::CostOfUnknownTerm { name: cost.term.clone(), known };
        return Err(Error::from(error).within(&cost.place));
    };
    Ok(vec![vec![column]])
}

/// One term's costs by level.
fn prices<'a>(costs: &[&'a Cost], known: &BTreeSet<String>) -> Result<BTreeMap<&'a str, f64>> {
    let mut prices = BTreeMap::new();
    for Cost { term, level, cost, place } in costs {
        let named = || NamedLevel::new(term, level);
        let refuse = |error: PlanError| Err(Error::from(error).within(place));
        if !(*cost >= 0.0 && cost.is_finite()) {
            return refuse(PlanError::CostOutOfRange { level: named(), cost: *cost });
        }
        if !known.contains(level) {
            let known = known.iter().cloned().collect();
            return refuse(PlanError::CostOfUnknownLevel { level: named(), known });
        }
        if prices.insert(&level[..], *cost).is_some_and(|earlier| earlier != *cost) {
            return refuse(PlanError::SecondCost { level: named() });
        }
    }
    Ok(prices)
}

/// One for each matchup. Without any costs, each is 1.
pub fn of_matchups(matchups: &PlanMatchups, costs: &[Cost], cells: &Cells) -> Result<Vec<f64>> {
    let mut totals = vec![f64::from(costs.is_empty()); matchups.all.len()];
    let mut by_term: BTreeMap<Vec<Vec<usize>>, Vec<&Cost>> = BTreeMap::new();
    for cost in costs {
        by_term.entry(positions(&matchups.layout, cost)?).or_default().push(cost);
    }
    for (positions, costs) in by_term {
        let levels_of = |matchup: &PlanMatchup| -> Vec<String> {
            let names = matchups.names(&matchup.key);
            let level = |columns: &Vec<usize>| {
                Vec::from_iter(columns.iter().map(|&own| names[own])).join(":")
            };
            positions.iter().map(level).collect()
        };
        let levels: Vec<Vec<String>> = matchups.all.iter().map(levels_of).collect();
        let mut known: BTreeSet<String> = levels.iter().flatten().cloned().collect();
        if let [column] = positions[0][..] {
            // One list of costs should serve a run that filters some levels out.
            let lost = cells.rows.lost.iter().flat_map(|loss| &loss.levels);
            let lost = lost.filter(|level| level.column == cells.layout.columns[column]);
            known.extend(lost.map(|level| level.name.clone()));
            known.extend(matchups.levels[column].iter().cloned());
        }
        let prices = prices(&costs, &known)?;
        let mut missing = BTreeSet::new();
        for ((total, levels), matchup) in totals.iter_mut().zip(&levels).zip(&matchups.all) {
            for level in levels.iter().filter(|_| matchup.is_candidate) {
                match prices.get(&level[..]) {
                    Some(price) => *total += price,
                    None => missing.extend([level]),
                }
            }
        }
        if !missing.is_empty() {
            let levels = missing.into_iter().cloned().collect();
            return Err(PlanError::MissingCost { term: costs[0].term.clone(), levels }.into());
        }
    }
    let is_free = |place: &usize| matchups.all[*place].is_candidate && totals[*place] == 0.0;
    if let Some(free) = (0..totals.len()).find(is_free) {
        let levels = matchups.owned_names(&matchups.all[free].key);
        return Err(PlanError::FreeGame { levels }.into());
    }
    Ok(totals)
}

pub fn read_costs(input: Input, notes: &mut Vec<Note>) -> Result<Vec<Cost>> {
    const COLUMNS: [&str; 3] = ["term", "level", "cost"];
    let options = Columns::default();
    let mut costs = Vec::new();
    let add = |source: Source| {
        let places = source.header.require_all(&COLUMNS)?;
        let table = format!("{}, {}", source.header.name, source.header.unit);
        let account = scan_in_order(source, &places, &options, |row| {
            if let Some(&blank) = places.iter().find(|&&place| row.text(place).is_empty()) {
                return Err(row.fault(blank, BadValue::NoCost));
            }
            let place = format!("{table} {}", row.line());
            let (term, level) = (row.name(places[0])?, row.name(places[1])?);
            costs.push(Cost { term, level, cost: row.number(places[2])?, place });
            Ok(())
        })?;
        notes.extend(account.all_notes());
        Ok(())
    };
    let more_notes = input.read(&options, &COLUMNS, add)?;
    notes.extend(more_notes);
    if costs.is_empty() {
        return Err(PlanError::NoCosts.into());
    }
    Ok(costs)
}
