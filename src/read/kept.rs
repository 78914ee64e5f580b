//! What a table was used for. A question is asked only of rows that the filters keep, and of columns
//! that decide something.

use super::columns::Columns;
use super::outcome::find::is_usual_name;
use crate::formats::account::{Account, RowQuestion};
use crate::message::Message;
use crate::message::topics::files::FileNote;
use crate::message::words::folded;
use crate::shared::Shared;

/// The names of results in the online systems' logs.
const ONLINE_RESULTS: [&str; 2] = ["judge_attack_success", "score"];

#[derive(Default)]
struct TableFacts {
    /// The folded names of the terms' columns, and of those that they are made from.
    terms: Vec<String>,
    /// The same for the columns that say who won, unless they have their usual names.
    outcomes: Option<Vec<String>>,
    has_rows: bool,
}

/// Clones share what is learnt, so it outlasts the reading of the table.
#[derive(Clone, Default)]
pub struct TableUse {
    facts: Shared<TableFacts>,
}

/// One thread's record of the lines of the rows that it keeps, with a bit for each.
#[derive(Default)]
pub struct KeptLines(Vec<u64>);

impl KeptLines {
    pub fn add(&mut self, line: u64) {
        let word = (line / 64) as usize;
        self.0.resize(self.0.len().max(word + 1), 0);
        self.0[word] |= 1 << (line % 64);
    }

    fn has(&self, line: u64) -> bool {
        self.0.get((line / 64) as usize).is_some_and(|word| word >> (line % 64) & 1 == 1)
    }
}

/// The folded names of these columns, and of those that `--field` and `--wide` make them from.
fn with_sources<'a>(columns: impl Iterator<Item = &'a String>, options: &Columns) -> Vec<String> {
    let mut names: Vec<String> = columns.map(|column| folded(column)).collect();
    let fields = options.read.fields.iter().filter(|field| names.contains(&folded(&field.name)));
    let paths: Vec<String> = fields.map(|field| folded(&field.path)).collect();
    names.extend(paths);
    if let Some(wide) = &options.shape.wide
        && names.iter().any(|name| name == "value")
    {
        names.extend(wide.columns.iter().map(|column| folded(column)));
    }
    names
}

impl TableFacts {
    fn is_outcome(&self, column: &str) -> bool {
        let column = folded(column);
        match &self.outcomes {
            Some(outcomes) => outcomes.contains(&column),
            None => is_usual_name(&column) || ONLINE_RESULTS.map(folded).contains(&column),
        }
    }

    fn raises(&self, question: &RowQuestion, kept: &[KeptLines]) -> bool {
        let matters = match question.note.message() {
            Message::FileNote(FileNote::OuterField { column, .. }) => self.is_outcome(column),
            _ => true,
        };
        let mut lines = question.lines.iter().cloned().flatten();
        matters && lines.any(|line| kept.iter().any(|thread| thread.has(line)))
    }
}

impl TableUse {
    pub fn set_terms(&self, columns: &[String], options: &Columns) {
        self.facts.lock().terms = with_sources(columns.iter(), options);
    }

    pub fn set_outcomes(&self, columns: &[String], options: &Columns) {
        self.facts.lock().outcomes = Some(with_sources(columns.iter(), options));
    }

    /// Ends the table's scan, and asks the questions that its kept rows raise.
    pub fn settle(&self, account: &mut Account, kept: &[KeptLines]) {
        let mut facts = self.facts.lock();
        facts.has_rows = account.rows.used > 0;
        for question in std::mem::take(&mut account.row_questions) {
            if facts.raises(&question, kept) {
                account.note(question.note);
            }
        }
    }

    pub fn has_rows(&self) -> bool {
        self.facts.lock().has_rows
    }

    pub fn is_term(&self, column: &str) -> bool {
        self.facts.lock().terms.contains(&folded(column))
    }
}
