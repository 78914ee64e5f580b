//! One sheet's cells and merged ranges. Memory follows the cells, whatever the ranges span.

use std::collections::BTreeMap;
use std::io::BufReader;
use std::ops::RangeInclusive;
use std::rc::Rc;

use calamine::{DataRef, Dimensions, ExcelDateTime, Xlsx, XlsxCellReader, XlsxError};
use hashbrown::{HashMap, HashSet};

use super::percent::PercentSign;
use crate::formats::batch::within_limit;
use crate::formats::datum::Datum;
use crate::formats::disk::FileReader;
use crate::formats::text::header::{HeaderCandidate, best_header, header_candidates, unguarded};
use crate::message::topics::files::FileError;

pub enum SheetCell {
    Text(Rc<str>),
    Typed(Datum<'static>),
    /// Such as `#REF!`.
    Error(String),
    /// A formula whose result is not in the file.
    Uncomputed,
}

impl SheetCell {
    /// The value, which is about to be used. The arguments say where it is.
    pub fn datum(&self, table: &str, row: u64, column: &str) -> crate::message::Result<Datum<'_>> {
        let unusable = |error: Option<&String>| {
            let (table, column) = (table.to_owned(), column.to_owned());
            FileError::UnusableCell { table, row, column, error: error.cloned() }
        };
        match self {
            Self::Text(text) => {
                let datum = Datum::text(&**text);
                within_limit(&datum, table, row, column)?;
                Ok(datum)
            }
            Self::Typed(datum) => Ok(datum.clone()),
            Self::Error(error) => Err(unusable(Some(error)).into()),
            Self::Uncomputed => Err(unusable(None).into()),
        }
    }

    /// The cell as a column's name.
    pub fn name(&self) -> String {
        match self {
            Self::Text(text) => Datum::text(&**text).name(),
            Self::Typed(datum) => datum.name(),
            Self::Error(error) => error.clone(),
            Self::Uncomputed => "(a formula that was never computed)".to_owned(),
        }
    }

    /// Whether it holds more than white space, and can be read.
    pub fn has_value(&self) -> bool {
        match self {
            Self::Text(_) => !self.name().is_empty(),
            Self::Typed(_) => true,
            Self::Error(_) | Self::Uncomputed => false,
        }
    }
}

fn text(text: &str) -> Rc<str> {
    String::from_utf8_lossy(unguarded(text.as_bytes())).into()
}

fn timestamp(time: &ExcelDateTime) -> Datum<'static> {
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    let fraction = if milli == 0 { String::new() } else { format!(".{milli:03}") };
    let clock = format!("{hour:02}:{minute:02}:{second:02}{fraction}");
    // A time of day has no date, and is stored as a part of day 0.
    if (0.0..1.0).contains(&time.as_f64()) {
        return Datum::text(clock);
    }
    Datum::of_time(&format!("{year:04}-{month:02}-{day:02}T{clock}"))
}

/// Cells that share a string in the file share it in memory, through `texts`.
fn cell(value: &DataRef, texts: &mut HashMap<*const str, Rc<str>>) -> Option<SheetCell> {
    let cell = match value {
        DataRef::Empty => return None,
        DataRef::Error(error) => SheetCell::Error(error.to_string()),
        DataRef::Int(integer) => SheetCell::Typed(Datum::Integer(*integer)),
        DataRef::Float(number) => SheetCell::Typed(Datum::Number(*number)),
        DataRef::Bool(yes) => SheetCell::Typed(Datum::Bool(*yes)),
        DataRef::DateTime(time) => SheetCell::Typed(timestamp(time)),
        DataRef::SharedString(shared) => {
            SheetCell::Text(texts.entry(*shared).or_insert_with(|| text(shared)).clone())
        }
        DataRef::DateTimeIso(time) => SheetCell::Typed(Datum::of_time(time)),
        DataRef::String(own) | DataRef::DurationIso(own) => SheetCell::Text(text(own)),
    };
    let is_empty = matches!(&cell, SheetCell::Text(text) if text.is_empty());
    (!is_empty).then_some(cell)
}

const MOST_ROWS: u32 = 1 << 20;
const MOST_COLUMNS: u32 = 1 << 14;

pub type Book = Xlsx<BufReader<FileReader>>;

type SheetReader<'a> = XlsxCellReader<'a, BufReader<FileReader>>;

/// A row's cells that are not empty, in the order of their columns.
pub type RowCells = Vec<(usize, SheetCell)>;

/// What a workbook holds as the results of its formulas.
#[derive(Clone, Copy, PartialEq)]
pub enum FormulaResults {
    Computed,
    /// A program that cannot compute wrote it. XlsxWriter stores 0 unless it is given a result.
    Unsure,
}

/// A range that shows the value of its top left cell.
pub struct MergedRange {
    pub rows: RangeInclusive<u64>,
    pub columns: RangeInclusive<usize>,
}

pub struct Worksheet {
    pub name: String,
    pub width: usize,
    /// By the number that Excel shows.
    pub rows: BTreeMap<u64, RowCells>,
    /// From the top.
    pub merges: Vec<MergedRange>,
}

fn shown(row: u32) -> u64 {
    u64::from(row) + 1
}

struct StoredCell<'a> {
    /// The row and the column, from 0.
    place: (u32, u32),
    value: DataRef<'a>,
    is_formula: bool,
}

impl<'a> StoredCell<'a> {
    fn next(
        cells: &mut SheetReader<'a>,
        results: FormulaResults,
    ) -> Result<Option<Self>, XlsxError> {
        let stored = |place, value, is_formula| Self { place, value, is_formula };
        Ok(match results {
            // Only this slower reader knows every cell that an array formula covers.
            FormulaResults::Unsure => cells
                .next_cell_with_formula()?
                .map(|cell| stored(cell.pos, cell.value, cell.formula.is_some())),
            FormulaResults::Computed => cells
                .next_cell_with_formula_metadata()?
                .map(|cell| stored(cell.pos, cell.value, cell.formula.is_some())),
        })
    }

    fn is_zero(&self) -> bool {
        match &self.value {
            DataRef::Float(number) => *number == 0.0,
            DataRef::DateTime(time) => time.as_f64() == 0.0,
            _ => false,
        }
    }
}

/// Whether a sheet holds anything, which takes reading no more than its first value.
pub fn has_rows(book: &mut Book, name: &str) -> Result<bool, XlsxError> {
    let mut cells = book.worksheet_cells_reader(name)?;
    while let Some(stored) = StoredCell::next(&mut cells, FormulaResults::Computed)? {
        if stored.is_formula || stored.value != DataRef::Empty {
            return Ok(true);
        }
    }
    Ok(false)
}

impl Worksheet {
    pub fn read(book: &mut Book, name: &str, results: FormulaResults) -> Result<Self, XlsxError> {
        let ranges = book.merge_cells_by_sheet_name(name)?;
        let merged = |Dimensions { start: (top, left), end: (bottom, right) }| MergedRange {
            rows: shown(top)..=shown(bottom),
            columns: left as usize..=right as usize,
        };
        let mut merges: Vec<MergedRange> = ranges.into_iter().map(merged).collect();
        merges.sort_by_key(|merge| *merge.rows.start());
        let mut sheet = Self { name: name.to_owned(), width: 0, rows: BTreeMap::new(), merges };
        sheet.read_cells(&mut book.worksheet_cells_reader(name)?, results)?;
        sheet.mark_percentages(&mut book.worksheet_cells_reader(name)?)?;
        Ok(sheet)
    }

    /// A cell that shows 45% holds 0.45, and only its style tells that from 0.45 in a column of
    /// percentages.
    fn mark_percentages(&mut self, cells: &mut SheetReader) -> Result<(), XlsxError> {
        let formats = cells.styles().iter().map(|style| style.number_format.as_ref());
        let signs: Vec<_> = formats.map(|format| PercentSign::of(&format?.format_code)).collect();
        if signs.iter().all(Option::is_none) {
            return Ok(());
        }
        while let Some((row, column, style)) = cells.next_style_id()? {
            if let Some(sign) = signs[style]
                && let Some(row) = self.rows.get_mut(&shown(row))
                && let Ok(place) = row.binary_search_by_key(&(column as usize), |(own, _)| *own)
                && let (_, SheetCell::Typed(datum)) = &mut row[place]
                && let Some(number) = datum.number()
            {
                *datum = Datum::Percentage(sign.share(number));
            }
        }
        Ok(())
    }

    fn read_cells(
        &mut self,
        cells: &mut SheetReader,
        results: FormulaResults,
    ) -> Result<(), XlsxError> {
        let mut texts = HashMap::new();
        let mut unsure_zeros = Vec::new();
        // A result other than 0 shows that the writer was given the results of that column.
        let mut given_columns = HashSet::new();
        while let Some(stored) = StoredCell::next(cells, results)? {
            let (_, column) = stored.place;
            if stored.is_formula && stored.value == DataRef::Empty {
                self.add(stored.place, SheetCell::Uncomputed)?;
                continue;
            }
            let Some(cell) = cell(&stored.value, &mut texts) else { continue };
            if stored.is_formula && results == FormulaResults::Unsure {
                if stored.is_zero() {
                    unsure_zeros.push((stored.place, cell));
                    continue;
                }
                given_columns.insert(column);
            }
            self.add(stored.place, cell)?;
        }
        for ((row, column), zero) in unsure_zeros {
            let cell = if given_columns.contains(&column) { zero } else { SheetCell::Uncomputed };
            self.add((row, column), cell)?;
        }
        for cells in self.rows.values_mut() {
            cells.sort_by_key(|(column, _)| *column);
        }
        Ok(())
    }

    fn add(&mut self, (row, column): (u32, u32), cell: SheetCell) -> Result<(), XlsxError> {
        if row > MOST_ROWS || column >= MOST_COLUMNS {
            return Err(XlsxError::Unexpected("it has cells outside the bounds of a sheet"));
        }
        self.width = self.width.max(column as usize + 1);
        self.rows.entry(shown(row)).or_default().push((column as usize, cell));
        Ok(())
    }

    /// The value that a merged range shows.
    pub fn merged_cell(&self, merge: &MergedRange) -> Option<&SheetCell> {
        cell_at(self.rows.get(merge.rows.start())?, *merge.columns.start())
    }

    pub fn merges_in_row(&self, row: u64) -> impl Iterator<Item = &MergedRange> {
        let begun = self.merges.iter().take_while(move |merge| *merge.rows.start() <= row);
        begun.filter(move |merge| merge.rows.contains(&row))
    }

    /// A merged range counts once in each of its rows, so that a wide title is no wide header.
    fn names_in_row(&self, row: u64, cells: &RowCells) -> Vec<String> {
        let mut names = vec![String::new(); self.width];
        for (column, cell) in cells {
            names[*column] = cell.name();
        }
        for merge in self.merges_in_row(row) {
            if let Some(cell) = self.merged_cell(merge) {
                names[*merge.columns.start()] = cell.name();
            }
        }
        names
    }

    pub fn header(&self, expected: &HashSet<String>) -> Option<HeaderCandidate<u64>> {
        let rows = self.rows.iter().map(|(&row, cells)| (row, self.names_in_row(row, cells)));
        best_header(header_candidates(rows, expected))
    }
}

pub fn cell_at(cells: &RowCells, column: usize) -> Option<&SheetCell> {
    let place = cells.binary_search_by_key(&column, |(own, _)| *own).ok()?;
    let (_, cell) = &cells[place];
    Some(cell)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_may_hold_64_mib_and_no_more() {
        let read =
            |bytes| SheetCell::Text("a".repeat(bytes).into()).datum("t.xlsx", 3, "note").map(drop);
        assert!(read(64 << 20).is_ok());
        let error = read((64 << 20) + 1).unwrap_err().to_string();
        assert!(error.starts_with("t.xlsx row 3: note is longer than the limit of 64 MiB"));
    }
}
