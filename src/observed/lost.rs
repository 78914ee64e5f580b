//! Levels that the input had, or a filter asked for, and of which no game is left.

use std::collections::{BTreeMap, BTreeSet};

use super::grouping::Grouping;
use super::shifted::has_games;
use crate::data::{Cells, LevelName, Loss, Side, Usefulness};
use crate::message::topics::gates::Unmet;
use crate::message::topics::parts::{LevelKind, LostLevel};
use crate::message::topics::rows::SkipReason;
use crate::message::words::folded;

/// A name for each of some columns, or none where a row was empty there.
type LevelNames<'a> = Vec<Option<&'a str>>;

#[derive(Default)]
struct LossReasons<'a> {
    reasons: BTreeSet<&'a SkipReason>,
    /// Whether any of its rows went for another reason than the user's choice.
    is_unmeant: bool,
}

/// A protocol with only honest runs has lost nothing, and has no games all the same.
fn honest_only(cells: &Cells) -> Vec<Loss> {
    let Some(Usefulness { runs, .. }) = cells.usefulness.as_deref() else { return Vec::new() };
    let kind = runs.levels.len() - 1;
    let layout = &cells.layout;
    let blue = layout.columns_of(Side::Blue);
    let categories = layout.by_parts.iter().filter(|part| !blue.contains(part));
    let categories: Vec<&String> = categories.map(|&part| &layout.columns[part]).collect();
    let loss = |cell: usize| {
        let level = |column: usize| LevelName {
            column: runs.layout.columns[column].clone(),
            name: runs.name(cell, column).to_owned(),
        };
        let levels = (0..kind)
            .map(level)
            .filter(|level| level.name != Usefulness::ANY && !categories.contains(&&level.column));
        Loss { levels: levels.collect(), reason: SkipReason::OnlyHonestRuns.into() }
    };
    (0..runs.len()).filter(|&cell| runs.name(cell, kind) == Usefulness::HONEST).map(loss).collect()
}

/// The names that the cells have, looked up by whichever of them a skipped row had.
struct Present<'a> {
    cells: &'a Cells,
    columns: Vec<usize>,
    by_pattern: BTreeMap<Vec<bool>, BTreeSet<Vec<u32>>>,
}

impl Present<'_> {
    fn has(&mut self, names: &LevelNames) -> bool {
        let pattern: Vec<bool> = names.iter().map(Option::is_some).collect();
        let named = || {
            self.columns.iter().zip(names).filter_map(|(&column, name)| Some((column, (*name)?)))
        };
        let level = |(column, name): (usize, &str)| {
            let place = self.cells.levels[column].binary_search_by(|known| known[..].cmp(name));
            place.ok().map(|level| level as u32)
        };
        let Some(wanted) = named().map(level).collect::<Option<Vec<u32>>>() else { return false };
        let key = |cell: usize| named().map(|(column, _)| self.cells.key(cell)[column]).collect();
        let keys = self
            .by_pattern
            .entry(pattern)
            .or_insert_with(|| (0..self.cells.len()).map(key).collect());
        keys.contains(&wanted)
    }
}

/// The combinations of `columns` that are lost, unless a filter on one of the `chosen_by` columns
/// left them out.
pub fn lost(cells: &Cells, columns: &[usize], chosen_by: &[usize]) -> Vec<LostLevel> {
    let layout = &cells.layout;
    let is = |column: usize, name: &str| folded(&layout.columns[column]) == folded(name);
    let honest = honest_only(cells);
    let mut present = Present {
        cells,
        columns: columns.iter().copied().chain(layout.by).collect(),
        by_pattern: BTreeMap::new(),
    };
    let mut fates: BTreeMap<(LevelNames, Option<&str>), LossReasons> = BTreeMap::new();
    for loss in cells.rows.lost.iter().chain(&honest) {
        let name_in = |column: usize| {
            loss.levels.iter().find(|level| is(column, &level.column)).map(|level| &level.name[..])
        };
        let is_filtered_on =
            |column: usize| loss.reason.filtered_on.iter().any(|name| is(column, name));
        let names: LevelNames = columns.iter().map(|&column| name_in(column)).collect();
        let category = layout.by.and_then(name_in);
        let with = |category| [&names[..], &Vec::from_iter(layout.by.map(|_| category))].concat();
        if names.iter().all(Option::is_none) || present.has(&with(category)) {
            continue;
        }
        let category = category.filter(|_| present.has(&with(None)));
        let fate = fates.entry((names, category)).or_default();
        fate.reasons.insert(&loss.reason.kind);
        let is_meant = chosen_by.iter().copied().any(is_filtered_on)
            || (category.is_some() && layout.by.is_some_and(is_filtered_on));
        fate.is_unmeant |= !is_meant;
    }
    let describe =
        |((names, category), fate): ((LevelNames, Option<&str>), LossReasons)| LostLevel {
            name: names.into_iter().flatten().collect::<Vec<_>>().join(":"),
            category: category.map(str::to_owned),
            reasons: fate.reasons.into_iter().cloned().collect(),
        };
    fates.into_iter().filter(|(_, fate)| fate.is_unmeant).map(describe).collect()
}

/// The categories that are lost, unless a filter on them or on a `chosen_by` column left them out.
pub fn lost_categories(cells: &Cells, chosen_by: &[usize]) -> Vec<LostLevel> {
    cells.layout.by.map_or(Vec::new(), |by| lost(cells, &[by], &[chosen_by, &[by]].concat()))
}

/// The groups that have rows and no games, in any category.
fn empty_groups(cells: &Cells, groups: &Grouping) -> Vec<LostLevel> {
    let mut is_played: BTreeMap<(u32, Option<&str>), bool> = BTreeMap::new();
    for cell in 0..cells.len() {
        let category = cells.layout.by.map(|by| cells.name(cell, by));
        *is_played.entry((groups.of_cell[cell], category)).or_default() |= has_games(cells, cell);
    }
    is_played.retain(|_, is_played| !*is_played);
    let describe = |(group, category): (u32, Option<&str>)| LostLevel {
        name: groups.name(group).to_owned(),
        category: category.map(str::to_owned),
        reasons: Vec::new(),
    };
    is_played.into_keys().map(describe).collect()
}

/// What fails either gate, because the worst of the games may be what is missing: an attacker or a
/// condition that has no games, and rows that were dropped although blue did not win them. A filter
/// on a level's own column, on blue's or on one that is `compared` is the user's choice.
pub fn missing_games(cells: &Cells, compared: &[usize]) -> Vec<Unmet> {
    let blue = cells.layout.columns_of(Side::Blue);
    let mut reasons = Vec::new();
    for (side, kind) in [(Side::Red, LevelKind::Attacker), (Side::Context, LevelKind::Condition)] {
        let groups = Grouping::of_side(cells, side, compared);
        if groups.columns.is_empty() {
            continue;
        }
        let mut levels = empty_groups(cells, &groups);
        for &column in &groups.columns {
            levels.extend(lost(cells, &[column], &[&[column], &blue[..], compared].concat()));
        }
        reasons.extend(levels.into_iter().map(|lost| Unmet::Lost { kind: Some(kind), lost }));
    }
    let unplaced = cells.rows.unplaced.clone().into_iter();
    reasons.extend(unplaced.map(|(column, rows)| Unmet::Unplaced { column, rows }));
    reasons
}
