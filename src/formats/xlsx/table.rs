//! A sheet as a table. Title rows, blank rows and repeated headers are dealt with as in text.

use std::io::Cursor;

use hashbrown::HashSet;

use super::sheet::{MergedRange, RowCells, SheetCell, Worksheet, cell_at};
use crate::formats::batch::{Batch, Emit};
use crate::formats::datum::Datum;
use crate::formats::stream::Stream;
use crate::formats::table::{Notation, RawTable};
use crate::formats::text::header::{is_sum, names_totals};
use crate::formats::text::open as text;
use crate::message::Result;
use crate::message::topics::files::{FileDamage, FileError};
use crate::message::topics::rows::SkipReason;
use crate::message::words::{folded, quoted};

/// The cells that are more than white space, as names.
fn named(cells: &RowCells) -> impl Iterator<Item = (usize, String)> {
    let names = cells.iter().map(|(column, cell)| (*column, cell.name()));
    names.filter(|(_, name)| !name.is_empty())
}

/// A column that is wanted, with the merged ranges that cross it from the top.
struct SheetColumn<'a> {
    index: usize,
    merges: Vec<&'a MergedRange>,
}

impl<'a> SheetColumn<'a> {
    fn new(sheet: &'a Worksheet, index: usize) -> Self {
        let merges = sheet.merges.iter().filter(|merge| merge.columns.contains(&index));
        Self { index, merges: merges.collect() }
    }

    fn has_overlap(&self) -> bool {
        self.merges.windows(2).any(|pair| pair[1].rows.start() <= pair[0].rows.end())
    }

    fn cell(&self, sheet: &'a Worksheet, row: u64, cells: &'a RowCells) -> Option<&'a SheetCell> {
        let begun = self.merges.partition_point(|merge| *merge.rows.start() <= row);
        match self.merges[..begun].last() {
            Some(merge) if merge.rows.contains(&row) => sheet.merged_cell(merge),
            _ => cell_at(cells, self.index),
        }
    }
}

struct SheetRows {
    name: String,
    columns: Vec<String>,
    sheet: Worksheet,
    /// The rows below the header that have cells of their own.
    rows: Vec<u64>,
}

impl SheetRows {
    fn feed(&self, wanted: &[usize], batch: &mut Batch, emit: &mut Emit) -> Result<()> {
        let columns: Vec<SheetColumn> =
            wanted.iter().map(|&c| SheetColumn::new(&self.sheet, c)).collect();
        if columns.iter().any(SheetColumn::has_overlap) {
            return Err(FileDamage::MergesOverlap.of(&self.name).into());
        }
        for &row in &self.rows {
            let cells = &self.sheet.rows[&row];
            // A formula that was filled down past the last row makes no row, unless it is used.
            let counts = |(column, cell): &(usize, SheetCell)| {
                cell.has_value() || (wanted.contains(column) && !cell.name().is_empty())
            };
            if !cells.iter().any(counts) {
                continue;
            }
            for column in &columns {
                let name = &self.columns[column.index];
                let cell = column.cell(&self.sheet, row, cells);
                let datum =
                    cell.map_or(Ok(Datum::Missing), |cell| cell.datum(&self.name, row, name))?;
                batch.push(column.index, &datum);
            }
            batch.end_row(row, emit)?;
        }
        Ok(())
    }
}

/// A name that is merged across columns belongs to each of them that has cells below it.
fn spread_names(sheet: &Worksheet, header_row: u64, names: &mut [String]) {
    let below = sheet.rows.range(header_row + 1..).flat_map(|(_, cells)| cells);
    let filled: HashSet<usize> = below.map(|(column, _)| *column).collect();
    for merge in sheet.merges_in_row(header_row) {
        let Some(cell) = sheet.merged_cell(merge) else { continue };
        for column in merge.columns.clone().filter(|column| filled.contains(column)) {
            names[column] = cell.name();
        }
    }
}

/// Excel leaves each line of a CSV whole in column A when it expects another delimiter.
fn holds_lines(sheet: &Worksheet) -> bool {
    let mut cells = sheet.rows.values().flatten();
    sheet.width == 1 && cells.all(|(_, cell)| matches!(cell, SheetCell::Text(_)))
}

fn of_lines(sheet: &Worksheet, name: &str, expected: &HashSet<String>) -> Result<RawTable> {
    let mut lines = String::new();
    let mut last = 1;
    for (&row, cells) in &sheet.rows {
        lines += &"\n".repeat((row - last) as usize);
        for (_, cell) in cells {
            lines += &cell.datum(name, row, "column A")?.to_string();
        }
        last = row;
    }
    let table = text::table(Stream::new(name, Box::new(Cursor::new(lines + "\n")))?, expected)?;
    Ok(RawTable { unit: "row", ..table })
}

fn number(cell: &SheetCell) -> Option<f64> {
    match cell {
        SheetCell::Typed(datum) => datum.number(),
        _ => None,
    }
}

/// Which of a row's cells are filled, and whether with text.
fn shape(cells: &RowCells) -> Vec<(usize, bool)> {
    cells.iter().map(|(column, cell)| (*column, matches!(cell, SheetCell::Text(_)))).collect()
}

/// Whether `other` has the header of `sheet`, or has none and begins with a row like its own.
pub fn continues(sheet: &Worksheet, other: &Worksheet, expected: &HashSet<String>) -> bool {
    let names = |columns: &[String]| -> HashSet<String> {
        columns.iter().map(|name| folded(name)).filter(|name| !name.is_empty()).collect()
    };
    let (Some(header), Some(its)) = (sheet.header(expected), other.header(expected)) else {
        return false;
    };
    // A column of remarks on one sheet makes it no other table.
    let mut telling = names(&header.columns);
    telling.retain(|name| expected.contains(name) || !header.is_recognised());
    if telling.is_subset(&names(&its.columns)) {
        return true;
    }
    let first = &other.rows[&its.place];
    let has_numbers = shape(first).iter().any(|(_, is_text)| !is_text);
    // Any header or note is a row of text, so such a row must also repeat a value.
    let is_like = |cells: &RowCells| {
        shape(cells) == shape(first)
            && (has_numbers || named(cells).zip(named(first)).any(|(own, its)| own == its))
    };
    sheet.rows.range(header.place + 1..).any(|(_, cells)| is_like(cells))
}

/// Whether a row has no text but a word for totals, and holds sums of the rows above. Its other
/// numbers may be averages.
fn holds_totals(sheet: &Worksheet, row: u64, above: &[u64]) -> bool {
    let cells_above =
        |column| above.iter().filter_map(move |row| cell_at(&sheet.rows[row], column));
    let (mut has_label, mut has_sum) = (false, false);
    for (column, cell) in sheet.rows[&row].iter().filter(|(_, cell)| !cell.name().is_empty()) {
        if let Some(total) = number(cell) {
            has_sum |= is_sum(total, cells_above(*column).filter_map(number).sum());
            continue;
        }
        let name = cell.name();
        if !names_totals(&name) || cells_above(*column).any(|other| other.name() == name) {
            return false;
        }
        has_label = true;
    }
    has_label && has_sum && above.len() > 1
}

pub fn of_sheet(sheet: Worksheet, file: &str, expected: &HashSet<String>) -> Result<RawTable> {
    let name = format!("{file} sheet {}", quoted(&sheet.name));
    if holds_lines(&sheet) {
        return of_lines(&sheet, &name, expected);
    }
    let header = sheet.header(expected).ok_or_else(|| FileError::Empty { file: name.clone() })?;
    let note = header.title_note(&name, header.place);
    let mut columns = header.columns;
    spread_names(&sheet, header.place, &mut columns);
    let is_header = |row: &u64| named(&sheet.rows[row]).eq(named(&sheet.rows[&header.place]));
    let below = sheet.rows.range(header.place + 1..).map(|(&row, _)| row);
    let (repeated_headers, mut rows): (Vec<u64>, Vec<u64>) = below.partition(is_header);
    let has_totals =
        rows.split_last().is_some_and(|(&last, above)| holds_totals(&sheet, last, above));
    rows.pop_if(|_| has_totals);
    let body = SheetRows { name: name.clone(), columns: columns.clone(), sheet, rows };
    let mut table = RawTable::of_batches(&name, "row", columns, move |wanted, batch, emit| {
        body.feed(wanted, batch, emit)
    });
    table.notation = Notation::Local;
    table.account.notes.extend(note);
    table.account.skip(&SkipReason::RepeatedHeader, repeated_headers.len());
    table.account.skip(&SkipReason::Totals, usize::from(has_totals));
    Ok(table)
}
