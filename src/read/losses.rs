//! Whose rows are skipped, and a warning for each level that has none left.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashSet;

use super::columns::Columns;
use super::roles::{Roles, is_game_rules};
use crate::data::{Cells, Layout, LevelName, Reason, Rows, Side, TermColumns};
use crate::formats::record::Record;
use crate::message::Note;
use crate::message::topics::rows::{RowNote, SkipReason};
use crate::message::words::folded;
use crate::shape::comparison::{Sign, TypedValue, fails_all};
use crate::shape::filters::BoundFilter;
use crate::shape::header::Header;
use crate::shape::options::{RowFilter, ShapeOptions};

/// A column of the layout, and where one table keeps it.
#[derive(Clone)]
struct PlacedColumn {
    name: String,
    place: usize,
}

/// One thread's record of the rows that it skips.
#[derive(Clone, Default)]
pub struct Losses {
    /// Columns whose levels are recorded together: blue's, then each other one, with the category.
    groups: Vec<Vec<PlacedColumn>>,
    /// Each with the column that it counts as a filter on.
    filters: Vec<(BoundFilter, String)>,
    /// Each group's values under each reason, so that a second row like the first costs no memory.
    seen: BTreeMap<SkipReason, HashSet<Vec<u8>>>,
    key: Vec<u8>,
    pub rows: Rows,
}

impl Losses {
    /// A filter on one of the `attacker_parts` counts as one on the attacker.
    pub fn new(header: &Header, options: &Columns, roles: &Roles, attacker_parts: &[&str]) -> Self {
        let layout = &roles.layout;
        let columns = layout.columns.iter().cloned().zip(roles.levels());
        let columns: Vec<PlacedColumn> =
            columns.map(|(name, &place)| PlacedColumn { name, place }).collect();
        let together = [layout.columns_of(Side::Blue), layout.by_parts.clone()].concat();
        let mut groups = vec![Vec::new()];
        for (number, column) in columns.iter().enumerate() {
            // Its levels are then the budgets, which no row names.
            if options.read.has_several_budgets() && is_game_rules(&column.name) {
                continue;
            }
            if together.contains(&number) {
                groups[0].push(column.clone());
            } else {
                let category = layout.by_parts.iter().map(|&part| &columns[part]);
                groups.push(category.chain([column]).cloned().collect());
            }
        }
        let mut filters = Vec::new();
        // What is wrong with a filter is said when the rows are chosen.
        for filter in options.shape.filters.iter().flat_map(|own| BoundFilter::new(header, own)) {
            let own_name = &header.columns[filter.column][..];
            let name = match columns.iter().find(|column| column.place == filter.column) {
                Some(term) => &term.name,
                None if attacker_parts.contains(&own_name) => "attacker",
                None => own_name,
            };
            filters.push((filter, name.to_owned()));
        }
        Self { groups, filters, ..Self::default() }
    }

    /// The row's reason, with each filter that `self.key` starts by blaming.
    fn reason(&self, kind: &SkipReason) -> Reason {
        let blamed = self.filters.iter().zip(&self.key).filter(|&(_, &is_blamed)| is_blamed == 1);
        let filtered_on = blamed.map(|((_, column), _)| column.clone()).collect();
        Reason { kind: kind.clone(), filtered_on }
    }

    /// Only blue has a part in an honest run.
    #[inline(never)]
    pub fn add(&mut self, record: Record, reason: &SkipReason, is_honest: bool) {
        if !self.seen.contains_key(reason) {
            self.seen.insert(reason.clone(), HashSet::new());
        }
        // To blame are the filter that skipped the row, and any later one that would have.
        let is_to_blame = |filter: &BoundFilter| {
            let is_empty = record.bytes(filter.column).trim_ascii().is_empty();
            filter.reason == *reason || (!is_empty && filter.excludes(record))
        };
        self.key.clear();
        self.key.extend(self.filters.iter().map(|(filter, _)| u8::from(is_to_blame(filter))));
        let groups = if is_honest { 1 } else { self.groups.len() };
        for (number, group) in self.groups.iter().enumerate().take(groups) {
            self.key.truncate(self.filters.len());
            self.key.extend(number.to_le_bytes());
            for column in group {
                let value = record.bytes(column.place);
                self.key.extend(value.len().to_le_bytes());
                self.key.extend(value);
            }
            match self.seen.get_mut(reason) {
                Some(seen) if !seen.contains(&self.key) => seen.insert(self.key.clone()),
                _ => continue,
            };
            let level = |column: &PlacedColumn| LevelName {
                column: column.name.clone(),
                name: record.datum(column.place).name(),
            };
            let levels = group.iter().map(level).filter(|level| !level.name.is_empty());
            let levels: Vec<LevelName> = levels.collect();
            if !levels.is_empty() {
                let reason = self.reason(reason);
                self.rows.lose_together(levels, reason);
            }
        }
    }
}

/// Whether a level has this value, whatever type its file gave it.
fn is_named(level: &str, value: &str) -> bool {
    TypedValue::new(value, true).matches(level.as_bytes())
}

/// Whether the filters on a level's column leave it out.
pub fn is_excluded(level: &LevelName, options: &ShapeOptions) -> bool {
    let excludes = |filter: &RowFilter| match filter.sign {
        Sign::Equal => !filter.values.iter().any(|value| is_named(&level.name, value)),
        _ => filter.tests().is_ok_and(|tests| fails_all(&tests, level.name.as_bytes())),
    };
    options.filters.iter().any(|own| folded(&own.column) == folded(&level.column) && excludes(own))
}

/// Blames the filters for the samples that a log skipped before any filter saw them.
pub fn blame_filters(rows: &mut Rows, options: &ShapeOptions) {
    for mut loss in std::mem::take(&mut rows.lost) {
        if loss.reason.filtered_on.is_empty() {
            let excluded = loss.levels.iter().filter(|level| is_excluded(level, options));
            loss.reason.filtered_on = excluded.map(|level| level.column.clone()).collect();
        }
        rows.lost.insert(loss);
    }
}

/// Records as lost each level that a filter asks for and that no row has.
pub fn add_absent(rows: &mut Rows, cells: &Cells, options: &ShapeOptions) {
    let columns = &cells.layout.columns;
    for filter in options.filters.iter().filter(|filter| filter.sign == Sign::Equal) {
        let is_tested = |name: &String| folded(name) == folded(&filter.column);
        let Some(own) = columns.iter().position(is_tested) else { continue };
        for value in filter.values.iter().filter(|value| !value.is_empty()) {
            let lost = rows.lost.iter().flat_map(|loss| &loss.levels);
            let lost = lost.filter(|level| level.column == columns[own]).map(|level| &level.name);
            if !cells.levels[own].iter().chain(lost).any(|level| is_named(level, value)) {
                rows.lose(&columns[own], value, SkipReason::NoSuchName);
            }
        }
    }
}

/// Whether two columns are the same, or parts of one term.
fn share_a_term(layout: &Layout, column: usize, other: &str) -> bool {
    let Some(other) = layout.columns.iter().position(|name| name == other) else { return false };
    let has_both = |term: &TermColumns| {
        [column, other].iter().all(|c| term.columns.contains(c) || term.opposite.contains(c))
    };
    column == other || layout.terms.iter().any(has_both)
}

/// What became of a level that has no rows left.
#[derive(Default)]
struct SkippedLevel<'a> {
    reasons: BTreeSet<&'a SkipReason>,
    /// Whether the user filtered it out by name.
    was_meant: bool,
}

/// Each level with no rows left, by the first column of its pool.
fn fates<'a>(cells: &Cells, rows: &'a Rows) -> BTreeMap<(usize, &'a str), SkippedLevel<'a>> {
    let layout = &cells.layout;
    let pools = layout.pools();
    let mut fates: BTreeMap<_, SkippedLevel> = BTreeMap::new();
    for loss in &rows.lost {
        for level in &loss.levels {
            let is_own = |name: &String| folded(name) == folded(&level.column);
            let exact = layout.columns.iter().position(|name| *name == level.column);
            let Some(column) = exact.or_else(|| layout.columns.iter().position(is_own)) else {
                continue;
            };
            if cells.levels[column].binary_search(&level.name).is_ok() {
                continue;
            }
            let fate = fates.entry((pools[column], &level.name[..])).or_default();
            fate.reasons.insert(&loss.reason.kind);
            let filtered_on = &loss.reason.filtered_on;
            fate.was_meant |= filtered_on.iter().any(|other| share_a_term(layout, column, other));
        }
    }
    fates
}

/// A warning for the levels of each column that lost all their rows for the same reasons.
pub fn warnings(cells: &Cells, rows: &Rows) -> Vec<Note> {
    let mut alike: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for ((column, level), fate) in fates(cells, rows) {
        if !fate.was_meant {
            alike.entry((column, fate.reasons)).or_default().push(level.to_owned());
        }
    }
    let mut notes = Vec::new();
    for ((column, reasons), levels) in alike {
        let layout = &cells.layout;
        let mut pairs = layout.terms.iter().filter(|term| term.side == Side::Both);
        let pair = pairs.find(|term| term.columns == [column]);
        let term = pair.map_or(&layout.columns[column], |term| &term.name).clone();
        let reasons = reasons.into_iter().cloned().collect();
        notes.push(RowNote::LevelLost { term, levels, reasons }.into());
    }
    notes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::datum::Datum;
    use crate::message::questions::UseOfGames;
    use crate::read::input::Input;
    use crate::read::source::Source;

    #[test]
    fn a_skipped_row_keeps_its_blue_levels_together_with_its_category() {
        let column = |name: &str, values: [&'static str; 4]| {
            (name.to_owned(), values.map(Datum::text).to_vec())
        };
        let columns = vec![
            column("model", ["m", "m", "m", "m"]),
            column("monitor", ["u", "v", "v", "w"]),
            column("week", ["1", "2", "2", "1"]),
            column("safe", ["1", "0", "0", "1"]),
        ];
        let options = Columns::default().blue(["model", "monitor"]).by("week");
        let options = options.where_not("monitor", "w").where_not("week", "2");
        let input = Input::Frame(Box::new(|| Ok(Source::of_columns("t", columns))));
        let games = input.games(&options, UseOfGames::Counts).unwrap();
        let mut lost = Vec::new();
        for loss in &games.cells.rows.lost {
            let names: Vec<&str> = loss.levels.iter().map(|level| &level.name[..]).collect();
            lost.push((names.join(" "), loss.reason.filtered_on.concat()));
        }
        let expected = [("m v 2", "week"), ("m w 1", "monitor")];
        assert_eq!(lost, expected.map(|(names, filter)| (names.to_owned(), filter.to_owned())));
    }
}
