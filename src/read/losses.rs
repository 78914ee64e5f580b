//! Whose rows are skipped, and a warning for each level that has none left.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashSet;

use super::columns::Columns;
use super::roles::{Roles, is_game_rules};
use crate::data::{Cells, Layout, LevelName, Reason, Rows, Side, TermColumns};
use crate::formats::datum::Datum;
use crate::formats::record::Record;
use crate::message::Note;
use crate::message::topics::rows::{RowNote, SkipReason};
use crate::message::words::folded;
use crate::shape::comparison::{Sign, Test, TypedValue};
use crate::shape::header::Header;
use crate::shape::options::ShapeOptions;

/// A column of the layout, and where one table keeps it.
#[derive(Clone)]
struct PlacedColumn {
    name: String,
    place: usize,
}

/// A filter of the user's. A row must pass any of its tests.
#[derive(Clone)]
struct BlamedFilter {
    column: PlacedColumn,
    tests: Vec<Test>,
    reason: SkipReason,
}

impl BlamedFilter {
    fn excludes(&self, record: Record) -> bool {
        let bytes = record.bytes(self.column.place);
        let number = || Datum::decode(bytes).name().parse::<f64>();
        !bytes.trim_ascii().is_empty()
            && self.tests.iter().all(|test| test.passes(bytes, number) == Ok(false))
    }
}

fn filters(header: &Header, options: &Columns, columns: &[PlacedColumn]) -> Vec<BlamedFilter> {
    let mut filters = Vec::new();
    let mut add = |name: &str, tests: Vec<Test>, reason: SkipReason| {
        if let Ok(Some(place)) = header.find(name) {
            let known = columns.iter().find(|column| column.place == place).cloned();
            let column =
                known.unwrap_or(PlacedColumn { name: header.columns[place].clone(), place });
            filters.push(BlamedFilter { column, tests, reason });
        }
    };
    for filter in &options.shape.filters {
        add(&filter.column, filter.test().into_iter().collect(), filter.reason());
    }
    for only in &options.shape.only {
        add(&only.column, only.tests(), only.reason());
    }
    filters
}

/// One thread's record of the rows that it skips.
#[derive(Clone, Default)]
pub struct Losses {
    /// Columns whose levels are recorded together: blue's, then each other one, with the category.
    groups: Vec<Vec<PlacedColumn>>,
    filters: Vec<BlamedFilter>,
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
        let mut filters = filters(header, options, &columns);
        for BlamedFilter { column, .. } in &mut filters {
            let is_a_term = layout.columns.contains(&column.name);
            if !is_a_term && attacker_parts.contains(&&column.name[..]) {
                column.name = "attacker".to_owned();
            }
        }
        Self { groups, filters, ..Self::default() }
    }

    /// The row's reason, with each filter that `self.key` starts by blaming.
    fn reason(&self, kind: &SkipReason) -> Reason {
        let blamed = self.filters.iter().zip(&self.key).filter(|&(_, &is_blamed)| is_blamed == 1);
        let filtered_on = blamed.map(|(filter, _)| filter.column.name.clone()).collect();
        Reason { kind: kind.clone(), filtered_on }
    }

    /// Only blue has a part in an honest run.
    #[inline(never)]
    pub fn add(&mut self, record: Record, reason: &SkipReason, is_honest: bool) {
        if !self.seen.contains_key(reason) {
            self.seen.insert(reason.clone(), HashSet::new());
        }
        // To blame are the filter that skipped the row, and any later one that would have.
        let is_to_blame =
            |filter: &BlamedFilter| filter.reason == *reason || filter.excludes(record);
        self.key.clear();
        self.key.extend(self.filters.iter().map(|filter| u8::from(is_to_blame(filter))));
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

/// Each value that a filter asks for, with its column.
fn values_asked_for(options: &ShapeOptions) -> Vec<(&String, &String)> {
    let equal = options.filters.iter().filter(|filter| filter.sign == Sign::Equal);
    let listed =
        options.only.iter().flat_map(|only| only.values.iter().map(|value| (&only.column, value)));
    equal.map(|filter| (&filter.column, &filter.value)).chain(listed).collect()
}

/// Whether a level has this value, whatever type its file gave it.
fn is_named(level: &str, value: &str) -> bool {
    TypedValue::new(value, true).matches(level.as_bytes())
}

/// Whether the filters on a level's column leave it out.
pub fn is_excluded(level: &LevelName, options: &ShapeOptions) -> bool {
    let is_own = |column: &str| folded(column) == folded(&level.column);
    let mut lists = options.only.iter().filter(|only| is_own(&only.column));
    let mut tests = options
        .filters
        .iter()
        .filter(|filter| is_own(&filter.column))
        .filter_map(|filter| filter.test().ok());
    lists.any(|only| !only.values.iter().any(|value| is_named(&level.name, value)))
        || tests.any(|test| {
            test.passes(level.name.as_bytes(), || level.name.parse::<f64>()) == Ok(false)
        })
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
    for (column, value) in values_asked_for(options) {
        let columns = &cells.layout.columns;
        let Some(own) = columns.iter().position(|name| folded(name) == folded(column)) else {
            continue;
        };
        let lost = rows
            .lost
            .iter()
            .flat_map(|loss| &loss.levels)
            .filter(|level| level.column == columns[own]);
        let mut known = cells.levels[own].iter().chain(lost.map(|level| &level.name));
        if !value.is_empty() && !known.any(|level| is_named(level, value)) {
            rows.lose(&columns[own], value, SkipReason::NoSuchName);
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
