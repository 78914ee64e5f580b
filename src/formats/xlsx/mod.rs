//! Excel workbooks. Title rows, blank rows and repeated headers are dealt with as in text.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, Cursor};

use calamine::{Data, Reader, SheetType, SheetVisible, Xlsx};
use hashbrown::HashSet;

use crate::error::{Error, Result};
use crate::formats::datum::Datum;
use crate::formats::guard::guarded;
use crate::formats::options::FormatOptions;
use crate::formats::stream::{OnDisk, Stream};
use crate::formats::table::{Notation, RawTable};
use crate::formats::text::fields::{REPEATED_HEADER, unguarded};
use crate::formats::text::open as text;
use crate::formats::text::sniff::{self, Candidate};
use crate::words::{names, quoted, suggestion};

const MOST_ROWS: u32 = 1 << 20;
const MOST_COLUMNS: u32 = 1 << 14;

type Book = Xlsx<BufReader<File>>;

/// A row's values that are not missing, in the order of their columns.
type Values = Vec<(usize, Datum<'static>)>;

struct Sheet {
    name: String,
    width: usize,
    /// By the number that Excel shows.
    rows: BTreeMap<u64, Values>,
}

fn datum(cell: Data) -> Datum<'static> {
    match cell {
        // A formula's error, such as #REF!, is a missing value and not a name.
        Data::Empty | Data::Error(_) => Datum::Missing,
        Data::Int(integer) => Datum::Integer(integer),
        Data::Float(number) => Datum::Number(number),
        Data::Bool(yes) => Datum::Bool(yes),
        Data::DateTime(time) => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            Datum::text(format!(
                "{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{milli:03}"
            ))
        }
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => {
            let text = String::from_utf8_lossy(unguarded(text.as_bytes()));
            if text.is_empty() {
                Datum::Missing
            } else {
                Datum::text(text.replace(['\r', '\n'], " "))
            }
        }
    }
}

fn value_at(values: &Values, column: usize) -> &Datum<'static> {
    let place = values.partition_point(|(own, _)| *own < column);
    match values.get(place) {
        Some((own, datum)) if *own == column => datum,
        _ => &Datum::Missing,
    }
}

/// The values that are more than white space, as names.
fn named(values: &Values) -> impl Iterator<Item = (usize, String)> {
    let names = values.iter().map(|(column, datum)| (*column, datum.name()));
    names.filter(|(_, name)| !name.is_empty())
}

impl Sheet {
    fn read(book: &mut Book, name: String, file: &str) -> Result<Self> {
        let unreadable = |cause| Error::unreadable(file, cause);
        let mut cells = book.worksheet_cells_reader(&name).map_err(unreadable)?;
        let mut sheet = Self { name, width: 0, rows: BTreeMap::new() };
        while let Some(cell) = cells.next_cell().map_err(unreadable)? {
            let datum = datum(cell.get_value().clone().into());
            if datum == Datum::Missing {
                continue;
            }
            let (row, column) = cell.get_position();
            if row > MOST_ROWS || column >= MOST_COLUMNS {
                return Err(Error::unreadable(file, "it has cells outside the bounds of a sheet"));
            }
            sheet.width = sheet.width.max(column as usize + 1);
            sheet.rows.entry(u64::from(row) + 1).or_default().push((column as usize, datum));
        }
        for values in sheet.rows.values_mut() {
            values.sort_by_key(|(column, _)| *column);
        }
        Ok(sheet)
    }

    fn header(&self, expected: &HashSet<String>) -> Option<Candidate<u64>> {
        let rows = self.rows.iter().map(|(&number, values)| {
            let mut columns = vec![String::new(); self.width];
            for (column, name) in named(values) {
                columns[column] = name;
            }
            (number, columns)
        });
        sniff::header(sniff::candidates(rows, expected))
    }

    fn into_table(mut self, file: &str, expected: &HashSet<String>) -> Result<RawTable> {
        let name = format!("{file} sheet {}", quoted(&self.name));
        if self.width == 1 {
            return self.into_lines(&name, expected);
        }
        let header = self.header(expected).ok_or_else(|| text::empty(&name))?;
        let note = header.title_note(&name, header.place);
        let mut rows = self.rows.split_off(&(header.place + 1));
        rows.retain(|_, values| named(values).next().is_some());
        let filled_rows = rows.len();
        rows.retain(|_, values| !named(values).eq(named(&self.rows[&header.place])));
        let repeated_headers = filled_rows - rows.len();
        let mut table =
            RawTable::of_batches(&name, "row", header.columns, |wanted, batch, emit| {
                for (number, values) in rows {
                    for &column in wanted {
                        batch.push(column, value_at(&values, column));
                    }
                    batch.end_row(number, emit)?;
                }
                Ok(())
            });
        table.notation = Notation::Local;
        table.account.notes.extend(note);
        table.account.skip(REPEATED_HEADER, repeated_headers);
        Ok(table)
    }

    /// Excel leaves each line of a CSV whole in column A when it expects another delimiter.
    fn into_lines(self, name: &str, expected: &HashSet<String>) -> Result<RawTable> {
        let mut lines = String::new();
        let mut last = 1;
        for (number, values) in self.rows {
            lines += &"\n".repeat((number - last) as usize);
            lines.extend(values.iter().map(|(_, line)| line.to_string()));
            last = number;
        }
        let table = text::table(Stream::new(name, Box::new(Cursor::new(lines + "\n")))?, expected)?;
        Ok(RawTable { unit: "row", ..table })
    }
}

/// The sheet that was asked for, or else every visible one.
fn sheet_names(book: &Book, file: &str, options: &FormatOptions) -> Result<Vec<String>> {
    let Some(wanted) = &options.sheet else {
        let visible = book.sheets_metadata().iter().filter(|sheet| {
            sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet
        });
        return Ok(visible.map(|sheet| sheet.name.clone()).collect());
    };
    options.ledger.mark("--sheet");
    let known = book.sheet_names();
    if !known.contains(wanted) {
        return Err(Error::input(format!("{file} has no sheet {}", quoted(wanted)))
            .remedy(suggestion(wanted, &known)));
    }
    Ok(vec![wanted.clone()])
}

pub fn table(
    file: &OnDisk,
    options: &FormatOptions,
    expected: &HashSet<String>,
) -> Result<RawTable> {
    let mut sheets: Vec<Sheet> = guarded(&file.name, || {
        let mut book = Xlsx::new(BufReader::new(file.open()?))
            .map_err(|e| Error::unreadable(&file.name, e))?;
        let chosen = sheet_names(&book, &file.name, options)?;
        chosen.into_iter().map(|name| Sheet::read(&mut book, name, &file.name)).collect()
    })?;
    sheets.retain(|sheet| !sheet.rows.is_empty());
    let is_recognised =
        |sheet: &Sheet| sheet.header(expected).is_some_and(|header| header.is_recognised());
    if sheets.iter().any(is_recognised) {
        sheets.retain(is_recognised);
    }
    if sheets.len() > 1 {
        let choices = names(sheets.iter().map(|sheet| &sheet.name));
        let what = format!("{} has several sheets that could hold the games: {choices}", file.name);
        return Err(Error::input(what).remedy("choose one with --sheet"));
    }
    sheets.pop().ok_or_else(|| text::empty(&file.name))?.into_table(&file.name, expected)
}
