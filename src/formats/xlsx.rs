//! Excel workbooks. A sheet is rewritten as CSV, so title rows and blank rows are handled as in text.

use std::io::{BufReader, Cursor};

use calamine::{Data, Reader, SheetVisible, Xlsx};
use hashbrown::HashSet;

use super::stream::{OnDisk, Stream, guarded, too_large};
use super::{sniff, text};
use crate::error::{Error, Result};
use crate::limits;
use crate::read::columns::Columns;
use crate::read::source::Source;
use crate::words::{names, quoted, suggestion};

fn text_of(cell: Data) -> String {
    match cell {
        Data::DateTime(time) => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{milli:03}")
        }
        // A formula's error, such as #REF!, is a missing value and not a name.
        Data::Error(_) => String::new(),
        // A line break would put every later row's number out by one.
        other => other.to_string().replace(['\r', '\n'], " "),
    }
}

fn as_csv(
    book: &mut Xlsx<BufReader<std::fs::File>>,
    sheet: &str,
) -> std::result::Result<Vec<u8>, Box<dyn std::error::Error>> {
    let mut cells = book.worksheet_cells_reader(sheet)?;
    let mut filled: Vec<((u32, u32), String)> = Vec::new();
    while let Some(cell) = cells.next_cell()? {
        let text = text_of(cell.get_value().clone().into());
        filled.extend((!text.is_empty()).then(|| (cell.get_position(), text)));
    }
    filled.sort_by_key(|cell| cell.0);
    let width = filled.iter().map(|cell| cell.0.1 as usize + 1).max().unwrap_or(0);
    let (mut csv, mut next_row) = (Vec::new(), 0);
    for row in filled.chunk_by(|a, b| a.0.0 == b.0.0) {
        if row[0].0.0 > 1 << 20 || width > 1 << 14 || csv.len() as u64 > limits::UNPACKED_BYTES {
            return Err("it has cells outside the bounds of a sheet".into());
        }
        csv.resize(csv.len() + (row[0].0.0 - next_row) as usize, b'\n');
        next_row = row[0].0.0 + 1;
        let mut fields = vec![""; width];
        row.iter().for_each(|((_, column), text)| fields[*column as usize] = text);
        csv::WriterBuilder::new()
            .buffer_capacity(256)
            .from_writer(&mut csv)
            .write_record(fields)?;
    }
    Ok(csv)
}

pub fn open(
    file: &OnDisk,
    unpacked: u128,
    options: &Columns,
    expected: &HashSet<String>,
) -> Result<Source> {
    if unpacked > u128::from(limits::UNPACKED_BYTES) {
        return Err(Error::unreadable(&file.name, too_large(limits::UNPACKED_BYTES)));
    }
    let mut sheets: Vec<(String, Vec<u8>)> = guarded(&file.name, || {
        let mut book = Xlsx::new(BufReader::new(file.open()?))
            .map_err(|e| Error::unreadable(&file.name, e))?;
        let known = book.sheet_names();
        let visible = book.sheets_metadata().iter().filter(|s| {
            s.visible == SheetVisible::Visible && s.typ == calamine::SheetType::WorkSheet
        });
        let chosen: Vec<String> = match &options.sheet {
            Some(sheet) if known.contains(sheet) => vec![sheet.clone()],
            Some(sheet) => {
                return Err(Error::input(format!("{} has no sheet {}", file.name, quoted(sheet)))
                    .remedy(suggestion(sheet, &known)));
            }
            None => visible.map(|sheet| sheet.name.clone()).collect(),
        };
        let read = |sheet: String| {
            as_csv(&mut book, &sheet)
                .map(|csv| (sheet, csv))
                .map_err(|e| Error::unreadable(&file.name, e))
        };
        chosen.into_iter().map(read).collect()
    })?;
    sheets.retain(|sheet| !sheet.1.is_empty());
    let holds_games = |sheet: &(String, Vec<u8>)| {
        sniff::header(&sheet.1, expected).is_some_and(|found| found.recognised >= 2)
    };
    if sheets.iter().any(holds_games) {
        sheets.retain(holds_games);
    }
    if sheets.len() > 1 {
        return Err(Error::input(format!(
            "{} has several sheets that could hold the games: {}",
            file.name,
            names(sheets.iter().map(|s| &s.0))
        ))
        .remedy("choose one with --sheet"));
    }
    let (sheet, csv) = sheets.pop().unwrap_or_default();
    let mut source = text::open(
        Stream::new(
            &format!("{} sheet {}", file.name, quoted(&sheet)),
            Box::new(Cursor::new(csv)),
        )?,
        expected,
    )?;
    source.header.unit = "row";
    Ok(source)
}
