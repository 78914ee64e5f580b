//! What became of the reviews, which only the whole input can tell.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;

use super::sample::{DrawFacts, unreviewed_part};
use super::sheet::Sheets;
use crate::data::{ByVerdict, Cells, Overturned, Review};
use crate::message::topics::reviews::{ReviewError, ReviewNote, SheetFault};
use crate::message::{Error, Note, Result};
use crate::read::columns::Columns;
use crate::read::options::ReadOptions;
use crate::read::outcome::spec::WinTest;
use crate::shared::Shared;

/// A sheet's number, and that of one of its rows.
pub(super) type RowOfSheet = (usize, usize);

#[derive(Default)]
pub(super) struct MarkingFacts {
    pub has_column: bool,
    /// The error to give if no table turns out to have the column.
    pub absent: Option<Error>,
    /// For each origin, the first table of games that lacks it.
    pub unreviewed_tables: BTreeMap<usize, String>,
    /// The games that each row matches. One that matches only skipped rows has none.
    pub matched: HashMap<RowOfSheet, f64>,
    pub faults: BTreeMap<RowOfSheet, SheetFault>,
    pub key_columns: Vec<Vec<usize>>,
    pub draws: DrawFacts,
    /// The reviews of games in rows of counts that ended differently, and whether some were not drawn.
    pub of_counts: usize,
    pub has_picked_counts: bool,
    /// The judge's number and the reviewer's, for each verdict that the judge's test met.
    pub scores: Vec<(f64, f64)>,
    /// The first few verdicts that only the judge's test gave a meaning.
    pub tested: BTreeSet<String>,
}

/// What the tables of one reading have shown. Clones share it.
#[derive(Clone, Default)]
pub struct MarkingReport {
    pub(super) facts: Shared<MarkingFacts>,
}

/// A question if the judge would be far worse than a coin. Where few flagged games were reviewed,
/// many misses may only mean a weak protocol, so it then takes more.
fn reversal(column: &str, reviews: &[Review]) -> Option<Note> {
    let ByVerdict { cleared, flagged } = ByVerdict::count(reviews);
    let least = if flagged.reviews >= 10.0 { 0.6 } else { 0.9 };
    let is_reversed = |own: Overturned| own.overturned >= least * own.reviews;
    let (overturned, reviews) =
        (cleared.overturned + flagged.overturned, cleared.reviews + flagged.reviews);
    (cleared.reviews >= 10.0 && is_reversed(cleared) && is_reversed(flagged)).then(|| {
        ReviewNote::ReviewsReversed { column: column.to_owned(), overturned, reviews }.into()
    })
}

/// The end of the smallest usual scale that has this number.
fn scale_top(number: f64) -> f64 {
    [1.0, 5.0, 10.0, 100.0].into_iter().find(|&top| number <= top).unwrap_or(number)
}

/// Whether reviewers' scores, which go up to `most`, seem not to be on the judge's scale, which ends
/// at `top`. Low scores alone may only mean a safe protocol. So reviewers must also have scored
/// clearly higher in the games that the judge put beyond the end of their smaller scale.
fn is_other_scale(scores: &[(f64, f64)], most: f64, top: f64) -> bool {
    let own_top = scale_top(most);
    if own_top >= top {
        return own_top > 2.0 * top;
    }
    let (beyond, within): (Vec<_>, Vec<_>) = scores.iter().partition(|own| own.0 > own_top);
    let mean = |all: &[&(f64, f64)]| all.iter().map(|own| own.1).sum::<f64>() / all.len() as f64;
    beyond.len().min(within.len()) >= 5 && mean(&beyond) - mean(&within) > own_top / 3.0
}

impl MarkingReport {
    /// A question if the judge's `tests` met verdicts that none of them was made for.
    pub fn question(&self, tests: &[WinTest], options: &ReadOptions) -> Option<Note> {
        let (facts, column) = (self.facts.lock(), options.reviewed.clone()?);
        let foreign = tests.iter().map(|test| test.foreign_values(&facts.tested));
        if let Some((values, winner)) =
            foreign.collect::<Option<Vec<_>>>().and_then(|mut all| all.pop())
        {
            return Some(ReviewNote::ReviewsCodedOtherwise { column, values, winner }.into());
        }
        let most = facts.scores.iter().map(|&(_, found)| found).reduce(f64::max)?;
        let top = scale_top(tests.iter().find_map(WinTest::highest)?);
        let is_other = is_other_scale(&facts.scores, most, top);
        is_other.then(|| ReviewNote::ReviewsOnOtherScale { column, most, top }.into())
    }

    /// Fails with the first row of a sheet that cannot be used, and otherwise gives the number of
    /// those that are of skipped rows.
    fn check_sheets(&self, all: &Sheets) -> Result<usize> {
        let mut facts = self.facts.lock();
        let mut faults = std::mem::take(&mut facts.faults);
        for (number, (sheet, columns)) in all.sheets.iter().zip(&facts.key_columns).enumerate() {
            for (line, row) in sheet.rows.iter().enumerate() {
                let named = |&c: &usize| (sheet.header.columns[c].clone(), row.names[c].clone());
                let key = || columns.iter().map(named).collect();
                let fault = match facts.matched.get(&(number, line)) {
                    None => SheetFault::NoGame { key: key() },
                    Some(&games) if games > 1.0 => SheetFault::SeveralGames { key: key(), games },
                    Some(_) => continue,
                };
                faults.insert((number, line), fault);
            }
        }
        let Some(((number, line), fault)) = faults.pop_first() else {
            return Ok(facts.matched.values().filter(|&&games| games == 0.0).count());
        };
        let row = all.sheets[number].describe(line);
        Err(ReviewError::BadSheetRow { row, fault, others: faults.len() }.into())
    }

    /// Checks that every review found its game, and gives the notes on them.
    pub fn finish(&self, cells: &mut Cells, columns: &Columns) -> Result<Vec<Note>> {
        let options = &columns.read;
        let Some(column) = options.reviewed.clone() else { return Ok(Vec::new()) };
        options.ledger.mark("--reviewed");
        options.ledger.mark("--reviews");
        let mut notes = Vec::new();
        let mut left_out = 0;
        if let Some(all) = &options.sheets {
            left_out = self.check_sheets(all)?;
            notes.clone_from(&all.notes);
            let facts = self.facts.lock();
            notes.extend(facts.draws.question(cells, columns));
            notes.extend(facts.has_picked_counts.then(|| ReviewNote::CountsNotDrawn.into()));
            let reviews = facts.of_counts;
            notes.extend((reviews > 0).then(|| ReviewNote::CountsReviewed { reviews }.into()));
        } else {
            let facts = self.facts.lock();
            if let (false, Some(error)) = (facts.has_column, &facts.absent) {
                return Err(error.clone());
            }
            if columns.shape.wide.is_some() {
                notes.push(ReviewNote::ReviewsShared { column: column.clone() }.into());
            }
        }
        if !notes.iter().any(Note::is_open_question) {
            notes.extend(unreviewed_part(cells, &self.facts.lock().unreviewed_tables));
        }
        let reviews = cells.review_count().unwrap_or(0.0);
        let all = cells.reviews.get_or_insert_default();
        let settled = all.iter().filter(|own| !own.is_judged).map(|own| own.game.count).sum();
        notes.extend(reversal(&column, all));
        notes.push(ReviewNote::ReviewsRead { column, reviews, settled, left_out }.into());
        Ok(notes)
    }
}
