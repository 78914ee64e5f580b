//! A table of reviews, as it was saved.

use hashbrown::HashMap;

use crate::formats::datum::Datum;
use crate::message::Note;
use crate::shape::header::Header;

/// The columns of a sheet that was drawn, which find its games.
pub const PLACE: [&str; 3] = ["file", "row", "game"];

#[derive(Debug)]
pub struct SheetRow {
    pub line: u64,
    /// One for each column.
    pub names: Vec<String>,
    pub verdict: Datum<'static>,
    /// The numbers of its game's row and of the game in that row, if the sheet has them.
    pub place: Option<[u64; 2]>,
}

#[derive(Debug)]
pub struct Sheet {
    pub header: Header,
    /// The column of the verdicts.
    pub verdicts: usize,
    /// Where the columns of [`PLACE`] are, if it has all three.
    pub place: Option<[usize; 3]>,
    /// Only those that have a verdict.
    pub rows: Vec<SheetRow>,
    /// With a `place`, the numbers of each file's rows.
    pub by_file: HashMap<String, Vec<usize>>,
}

impl Sheet {
    /// `sheet.csv line 7`
    pub fn describe(&self, row: usize) -> String {
        format!("{} {} {}", self.header.name, self.header.unit, self.rows[row].line)
    }
}

#[derive(Debug, Default)]
pub struct Sheets {
    pub sheets: Vec<Sheet>,
    pub notes: Vec<Note>,
}
