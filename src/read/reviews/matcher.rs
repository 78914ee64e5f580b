//! Finding the rows of a sheet that are about a row of the games.

use hashbrown::HashMap;

use super::files::{FILE, ROW, endings};
use super::sheet::Sheet;
use crate::formats::datum::is_typed;
use crate::message::Result;
use crate::message::topics::reviews::{ReviewError, SheetFault};
use crate::message::words::folded;
use crate::read::row::Row;
use crate::read::tasks::is_task_name;
use crate::shape::header::Header;

/// A column that both have.
#[derive(Clone, Copy)]
struct SharedColumn {
    in_sheet: usize,
    in_games: usize,
}

/// One thread's index of one sheet, for one table of games.
#[derive(Clone, Default)]
pub struct SheetMatcher {
    /// They are the key, unless the sheet has places. Then they show whether those still hold.
    shared: Vec<SharedColumn>,
    /// The sheet's columns that were terms when it was drawn, and are none now.
    pub former_terms: Vec<usize>,
    /// Where the games' file and row are, for a sheet that has places.
    place: Option<[usize; 2]>,
    /// With places, the index is of this file alone.
    file: Option<Vec<u8>>,
    index: HashMap<Vec<u8>, Vec<usize>>,
    key: Vec<u8>,
}

/// Programs differ in how they spell a whole number and a truth value.
fn push_name(key: &mut Vec<u8>, name: &[u8]) {
    key.extend_from_slice(match name {
        b"True" | b"TRUE" => b"true",
        b"False" | b"FALSE" => b"false",
        [whole @ .., b'.', b'0'] if whole.iter().all(u8::is_ascii_digit) => whole,
        _ => name,
    });
    key.push(0);
}

/// Whether a spreadsheet could have saved the game's `own` name as this. It makes numbers and dates
/// of what looks like them, rounds long numbers, cuts long text, and may lose accents.
fn may_be_saved_as(own: &str, saved: &str) -> bool {
    let start = |text: &str| folded(text).chars().take(200).collect::<String>();
    match (own.parse::<f64>(), saved.parse::<f64>()) {
        (Ok(own), Ok(saved)) if own.abs() >= 1e11 => (saved / own - 1.0).abs() < 1e-2,
        (Ok(own), Ok(saved)) if own.is_finite() => own == saved,
        _ => {
            let is_converted = saved.starts_with(|c: char| c.is_ascii_digit() || c == '#');
            start(own) == start(saved) || saved.is_empty() || is_converted || !own.is_ascii()
        }
    }
}

impl SheetMatcher {
    /// `labels` are the games' columns of terms and of tasks.
    pub fn new(sheet: &Sheet, games: &Header, labels: &[usize]) -> Result<Self> {
        let mut shared = Vec::new();
        for (in_sheet, name) in sheet.header.columns.iter().enumerate() {
            let is_own = in_sheet == sheet.verdicts
                || sheet.place.is_some_and(|place| place.contains(&in_sheet));
            if !is_own && !name.is_empty() {
                shared
                    .extend(games.find(name)?.map(|in_games| SharedColumn { in_sheet, in_games }));
            }
        }
        let mut matcher = Self { shared, ..Self::default() };
        if let Some([file, ..]) = sheet.place {
            matcher.place = Some([games.require(FILE)?, games.require(ROW)?]);
            // A drawn sheet starts with the terms and the task, and goes on with its places.
            let leading = matcher.shared.iter().filter(|own| own.in_sheet < file);
            let (used, unused): (Vec<&SharedColumn>, Vec<_>) =
                leading.partition(|own| labels.contains(&own.in_games));
            if !used.is_empty() && sheet.place == Some([file, file + 1, file + 2]) {
                let was_term = |&own: &usize| !is_task_name(&sheet.header.columns[own]);
                matcher.former_terms =
                    unused.iter().map(|own| own.in_sheet).filter(was_term).collect();
            }
            matcher.shared.retain(|column| labels.contains(&column.in_games));
            return Ok(matcher);
        }
        if matcher.shared.is_empty() {
            let (sheet, table) = (sheet.header.name.clone(), games.name.clone());
            return Err(ReviewError::SheetWithoutKey { sheet, table }.into());
        }
        for (number, row) in sheet.rows.iter().enumerate() {
            let mut key = Vec::new();
            for column in &matcher.shared {
                push_name(&mut key, row.names[column.in_sheet].as_bytes());
            }
            matcher.index.entry(key).or_default().push(number);
        }
        Ok(matcher)
    }

    /// Those of the games that it reads.
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.shared.iter().map(|column| column.in_games).chain(self.place.into_iter().flatten())
    }

    /// The columns of the sheet by which its games are found.
    pub fn key_columns(&self, sheet: &Sheet) -> Vec<usize> {
        let shared = || self.shared.iter().map(|column| column.in_sheet).collect();
        sheet.place.map_or_else(shared, Vec::from)
    }

    /// A pipe and a frame have no name, and so stand for any file.
    fn index_file(&mut self, sheet: &Sheet, file: &str) {
        let rows: Vec<&Vec<usize>> = if file.is_empty() {
            sheet.by_file.values().collect()
        } else {
            endings(file).chain([""]).filter_map(|name| sheet.by_file.get(name)).collect()
        };
        self.index.clear();
        for &number in rows.into_iter().flatten() {
            if let Some([row, _]) = sheet.rows[number].place {
                self.index.entry(row.to_le_bytes().to_vec()).or_default().push(number);
            }
        }
    }

    /// The numbers of the sheet's rows that are about this one.
    pub fn find(&mut self, sheet: &Sheet, row: &Row) -> &[usize] {
        self.key.clear();
        if let Some([file, number]) = self.place {
            if self.file.as_deref() != Some(row.key(file)) {
                self.file = Some(row.key(file).to_vec());
                self.index_file(sheet, &row.text(file));
            }
            self.key.extend((row.datum(number).integer().unwrap_or(0) as u64).to_le_bytes());
        } else {
            for column in &self.shared {
                match row.key(column.in_games) {
                    text if text.is_ascii() && !is_typed(text) => {
                        push_name(&mut self.key, text.trim_ascii());
                    }
                    _ => push_name(&mut self.key, row.text(column.in_games).as_bytes()),
                }
            }
        }
        self.index.get(&self.key).map_or(&[], Vec::as_slice)
    }

    /// A fault if the row in that place is no longer the one that was drawn.
    pub fn mismatch(&self, sheet: &Sheet, number: usize, row: &Row) -> Option<SheetFault> {
        self.shared.iter().find_map(|column| {
            let own = row.text(column.in_games);
            let value = &sheet.rows[number].names[column.in_sheet];
            (!may_be_saved_as(&own, value)).then(|| SheetFault::OtherGame {
                column: row.column_name(column.in_games),
                value: value.clone(),
                own,
            })
        })
    }
}
