//! A table of reviews, as it was saved.

use hashbrown::HashMap;

use crate::formats::datum::Datum;
use crate::message::Note;
use crate::shape::header::Header;

/// The columns of a sheet that was drawn, which find its games.
pub const PLACE: [&str; 3] = ["file", "row", "game"];
/// How many games a row's matchup had when the sheet was drawn.
pub const DRAWN_FROM: &str = "drawn_from";
/// The filters that chose among those games and the threshold that judged them, if there were any.
pub const DRAWN_UNDER: &str = "drawn_under";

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
    /// `None` if it has no such column.
    pub fn value(&self, row: usize, column: &str) -> Option<&str> {
        Some(&self.rows[row].names[self.header.find(column).ok()??])
    }

    /// `sheet.csv line 7`
    pub fn describe(&self, row: usize) -> String {
        format!("{} {} {}", self.header.name, self.header.unit, self.rows[row].line)
    }
}

#[derive(Debug, Default)]
pub struct Sheets {
    pub sheets: Vec<Sheet>,
    pub is_recoded: bool,
    pub notes: Vec<Note>,
}
