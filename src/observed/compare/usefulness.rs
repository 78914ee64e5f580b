//! Differences in usefulness, like for like as those in safety are.
//!
//! Two levels are compared on their honest runs where those met the same conditions, and otherwise
//! on their attacks.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::interval::{BoundedPair, LevelRecords};
use super::study::{Difference, held_equal, parts};
use crate::data::{Cells, Usefulness};
use crate::message::topics::bounds::BoundNote;
use crate::message::{Flag, Note};
use crate::observed::grouping::Grouping;
use crate::observed::shifted::End;

/// Fills in the `rows`, which compare levels of these columns of the `games`.
pub fn add(
    games: &Cells,
    source: &Usefulness,
    compared: &[usize],
    confidence: f64,
    rows: &mut [Difference],
) -> Option<Note> {
    let runs = &source.runs;
    let kind = runs.levels.len() - 1;
    let in_runs = |&column: &usize| {
        runs.layout.columns.iter().position(|name| *name == games.layout.columns[column])
    };
    let levels = Grouping::new(runs, compared.iter().filter_map(in_runs).collect());
    let others: Vec<usize> = held_equal(games, compared).iter().filter_map(in_runs).collect();
    let strata = runs.numbered(&others);
    let parts = parts(games, compared);
    let pairs = (rows.len() / parts.len().max(1)).max(1);
    for (part, rows) in parts.iter().zip(rows.chunks_mut(pairs)) {
        let is_in_category = |&cell: &usize| {
            games.layout.by_parts.iter().all(|column| {
                let own = in_runs(column).map_or(Usefulness::ANY, |own| runs.name(cell, own));
                [Usefulness::ANY, games.name(part.cells[0], *column)].contains(&own)
            })
        };
        let mut cells: BTreeMap<(&str, bool), Vec<usize>> = BTreeMap::new();
        for cell in (0..runs.len()).filter(is_in_category) {
            let is_honest = runs.name(cell, kind) == Usefulness::HONEST;
            cells.entry((levels.name(levels.of_cell[cell]), is_honest)).or_default().push(cell);
        }
        let records: BTreeMap<_, _> =
            cells.iter().map(|(&key, own)| (key, LevelRecords::new(runs, &strata, own))).collect();
        rows.par_iter_mut().for_each(|row| {
            let names = [row.level.clone(), row.versus.clone()];
            let pair = |is_honest| {
                let [own, others] =
                    names.each_ref().map(|name| records.get(&(&name[..], is_honest)));
                BoundedPair::new(runs, &strata, [own?, others?]).judged
            };
            let honest = pair(true);
            row.usefulness_is_of_honest_runs = honest.is_some();
            let Some(pair) = honest.or_else(|| pair(false)) else { return };
            [row.usefulness, row.versus_usefulness] = pair.safeties.map(Some);
            row.usefulness_difference = Some(pair.difference());
            [row.usefulness_lower, row.usefulness_upper] =
                [End::Worst, End::Best].map(|end| Some(pair.limit(end, confidence, None, 1.0)));
        });
    }
    let mut filled = rows.iter().filter(|row| row.usefulness.is_some()).peekable();
    if filled.peek().is_none() {
        return Some(Note::unused_option(Flag::Named("usefulness")));
    }
    let [honest, attacks] = source.unrecorded;
    let rows =
        honest + if filled.all(|row| row.usefulness_is_of_honest_runs) { 0 } else { attacks };
    let column = source.column.clone()?;
    (rows > 0).then(|| BoundNote::UsefulnessUnrecorded { column, rows }.into())
}
