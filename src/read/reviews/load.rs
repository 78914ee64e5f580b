//! The options for reviews, and reading their sheets.

use std::path::Path;
use std::sync::Arc;

use hashbrown::HashMap;

use super::sheet::{PLACE, Sheet, SheetRow, Sheets};
use crate::formats::datum::Datum;
use crate::message::Result;
use crate::message::topics::reviews::{ReviewError, SheetFault};
use crate::message::words::folded;
use crate::read::columns::Columns;
use crate::read::input::Input;
use crate::read::row::Row;
use crate::read::source::{Source, scan_in_order};

impl Columns {
    /// The column of reviewers' verdicts, which is coded as the judge's is, and empty where nobody
    /// looked. Safety and ratings are then corrected for the judge's errors.
    pub fn reviewed(mut self, column: impl Into<String>) -> Self {
        self.read.reviewed = Some(column.into());
        self.read.ledger.give("--reviewed");
        self
    }

    /// Adds a table that has the column of [`reviewed`](Self::reviewed). Its games are found by
    /// `file`, `row` and `game` if it has those, and otherwise by the columns that they share with it.
    pub fn reviews(mut self, file: impl AsRef<Path>) -> Self {
        self.read.review_files.push(file.as_ref().to_owned());
        self.read.ledger.give("--reviews");
        self
    }

    /// The same options with their sheets in memory. A `frame` takes the place of the files.
    pub(crate) fn with_sheets(mut self, frame: Option<Input>) -> Result<Self> {
        let column = self.read.reviewed.clone();
        let is_reviewed = |name: &str| column.as_deref().map(folded) == Some(folded(name));
        if let Some(column) = self.shape.filtered_columns().find(|name| is_reviewed(name)) {
            return Err(ReviewError::FilterOnReviews { column: column.clone() }.into());
        }
        let files = std::mem::take(&mut self.read.review_files);
        let Some(input) = frame.or((!files.is_empty()).then_some(Input::Paths(files))) else {
            return Ok(self);
        };
        let mut own = Columns::default();
        own.shape.recodes =
            self.shape.recodes.extract_if(.., |own| is_reviewed(&own.column)).collect();
        let column = column.ok_or(ReviewError::ReviewsWithoutColumn)?;
        let mut all = Sheets { is_recoded: !own.shape.recodes.is_empty(), ..Sheets::default() };
        let expected = [&PLACE[..], &[&column]].concat();
        let notes = input.read(&own, &expected, |source| all.add(source, &column))?;
        all.notes.extend(notes);
        self.read.sheets = Some(Arc::new(all));
        Ok(self)
    }
}

/// A verdict is read with the games, whose decimal mark need not be the sheet's.
fn verdict(row: &Row, column: usize) -> Datum<'static> {
    let text = row.text(column);
    match text.replace(',', ".").parse() {
        Ok(number) if text.contains(',') => Datum::Number(number),
        _ => row.datum(column).into_owned(),
    }
}

fn number_above_zero(column: &'static str, value: &str) -> std::result::Result<u64, SheetFault> {
    match value.parse::<f64>() {
        Ok(number) if number >= 1.0 && number.fract() == 0.0 => Ok(number as u64),
        _ => Err(SheetFault::NoPlace { column, value: value.to_owned() }),
    }
}

impl Sheet {
    fn find_places(&mut self, [file, row, game]: [usize; 3]) -> Result<()> {
        for number in 0..self.rows.len() {
            let names = &self.rows[number].names;
            let whole =
                |name, column: usize| {
                    let row = self.describe(number);
                    number_above_zero(name, &names[column])
                        .map_err(|fault| ReviewError::BadSheetRow { row, fault, others: 0 })
                };
            let place = [whole("row", row)?, whole("game", game)?];
            self.by_file.entry_ref(&names[file]).or_default().push(number);
            self.rows[number].place = Some(place);
        }
        Ok(())
    }
}

impl Sheets {
    fn add(&mut self, source: Source, column: &str) -> Result<()> {
        let header = source.header.clone();
        let verdicts = header.require(column)?;
        let all: Vec<usize> = (0..header.columns.len()).collect();
        let mut rows = Vec::new();
        let account = scan_in_order(source, &all, &Columns::default(), |row| {
            // In lower case, `none` may be one of the judge's labels.
            if !row.is_blank(verdicts) || row.text(verdicts) == "none" {
                let names = all.iter().map(|&column| row.text(column)).collect();
                let verdict = verdict(row, verdicts);
                rows.push(SheetRow { line: row.line(), names, verdict, place: None });
            }
            Ok(())
        })?;
        self.notes.extend(account.notes);
        let place = header.require_all(&PLACE).ok().and_then(|columns| columns.try_into().ok());
        let mut sheet = Sheet { header, verdicts, place, rows, by_file: HashMap::new() };
        if let Some(columns) = place {
            sheet.find_places(columns)?;
        }
        self.sheets.push(sheet);
        Ok(())
    }
}
