//! What a page is made of, with nothing of HTML.

use crate::message::words::series;
use crate::message::{Concern, Note};
use crate::render::{Block, Caveat, Chart, Table, caveats};

pub struct Page {
    pub title: String,
    pub sections: Vec<PageSection>,
    /// For whoever ran the analysis.
    pub notes: Vec<Note>,
}

pub struct PageSection {
    pub id: &'static str,
    pub heading: &'static str,
    pub items: Vec<Item>,
}

pub enum Item {
    Heading(String),
    Text(String),
    /// How to read what stands above.
    Key(String),
    /// What to decide on.
    Answer(String),
    /// Each is a topic, and what was found about it.
    Findings(Vec<(&'static str, String)>),
    List(Vec<String>),
    /// Each has the number by which rows refer to it.
    Caveats(Vec<(usize, Caveat)>),
    /// With the numbers of the caveats on each row, or on none.
    Table(Block, Vec<Vec<usize>>),
    Figure(Chart),
    Matchups(MatchupTable),
    /// The numbers of what stands above, after their file's name without its extension.
    Download(String, Box<Table>),
    Command(String),
}

pub struct MatchupTable {
    pub title: String,
    /// A term and its levels.
    pub rows: (String, Vec<String>),
    pub columns: (String, Vec<String>),
    /// Row by row.
    pub cells: Vec<Vec<MatchupCell>>,
}

#[derive(Default)]
pub struct MatchupCell {
    pub value: Option<f64>,
    pub games: f64,
    pub is_misfit: bool,
    /// What stands under the value.
    pub details: String,
}

impl Item {
    pub fn heading(text: impl Into<String>) -> Self {
        Self::Heading(text.into())
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn download(name: impl Into<String>, table: Table) -> Self {
        Self::Download(name.into(), table.into())
    }

    pub fn unmarked(block: Block) -> Self {
        Self::Table(block, Vec::new())
    }
}

/// Caveats that are listed together.
#[derive(Clone, Default)]
pub struct CaveatList {
    numbered: Vec<(usize, Caveat)>,
}

impl CaveatList {
    /// The numbers of those that concern a row.
    pub fn of(&self, row: &Concern) -> Vec<usize> {
        let concerning = self.numbered.iter().filter(|(_, caveat)| caveat.concerns.contains(row));
        concerning.map(|&(number, _)| number).collect()
    }

    /// ` But see caveat 2.`, or nothing if none concerns the row.
    pub fn pointer(&self, row: &Concern) -> String {
        let numbers = self.of(row);
        let list = series(numbers.iter().map(usize::to_string), 9);
        match numbers.len() {
            0 => String::new(),
            1 => format!(" But see caveat {list}."),
            _ => format!(" But see caveats {list}."),
        }
    }

    pub fn covers(&self, note: &Note) -> bool {
        self.numbered.iter().any(|(_, caveat)| caveat.covers(note))
    }

    pub fn item(&self) -> Option<Item> {
        (!self.numbered.is_empty()).then(|| Item::Caveats(self.numbered.clone()))
    }
}

/// Numbers a page's caveats in the order in which they stand.
#[derive(Default)]
pub struct CaveatNumbers {
    last: usize,
}

impl CaveatNumbers {
    pub fn doubts<'a>(&mut self, notes: impl IntoIterator<Item = &'a Note>) -> CaveatList {
        let numbered: Vec<(usize, Caveat)> = (self.last + 1..).zip(caveats(notes)).collect();
        self.last += numbered.len();
        CaveatList { numbered }
    }
}
