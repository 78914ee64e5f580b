//! The one type that every result is given in.

use std::io;
use std::ops::Deref;
use std::panic::RefUnwindSafe;

use rayon::prelude::*;

use crate::message::{Caller, Metric, Note};
use crate::render::chart::Chart;
use crate::render::shown::Block;
use crate::render::value::{Column, Kind, LongRows, MOST_KEPT_ROWS, Value};

/// Some sentences that stand with a table or a picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Paragraph {
    text: String,
    /// The same in Python's terms, if it names an option or a verb.
    for_python: Option<String>,
    /// The key of the column that it explains, if it is a footnote.
    pub(super) column: Option<&'static str>,
}

impl Paragraph {
    /// Sentences that each caller gets in its own terms.
    pub fn advising(words: impl Fn(Caller) -> String) -> Self {
        Self { for_python: Some(words(Caller::Python)), ..words(Caller::Command).into() }
    }

    /// It is shown only where its column is.
    pub fn footnote(column: &'static str, text: impl Into<String>) -> Self {
        Self { column: Some(column), ..Self::from(text) }
    }

    pub fn prefixed(&self, prefix: &str) -> Self {
        let prefixed = |text: &String| format!("{prefix}{text}");
        Self {
            text: prefixed(&self.text),
            for_python: self.for_python.as_ref().map(prefixed),
            ..*self
        }
    }

    #[cfg(any(feature = "python", test))]
    fn reword_for_python(&mut self) {
        if let Some(text) = self.for_python.take() {
            self.text = text;
        }
    }
}

impl<T: Into<String>> From<T> for Paragraph {
    fn from(text: T) -> Self {
        Self { text: text.into(), for_python: None, column: None }
    }
}

impl Deref for Paragraph {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

/// A result: named columns, rows, and the notes that its reader should see.
///
/// ```
/// # use arenafit::{Columns, Format, Games};
/// let table = Games::read(["data/arena.csv"], &Columns::default())?.table();
/// let games: f64 = table.column("games").into_iter().flatten().filter_map(|value| value.as_f64()).sum();
/// assert_eq!(games, 3600.0);
/// assert!(table.render(Format::Csv)?.starts_with("protocol,researcher,attacker,"));
/// # Ok::<(), arenafit::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub(crate) title: String,
    /// The title without its count of games, so that several categories can share it.
    pub(crate) method_title: Option<String>,
    pub(crate) columns: Vec<String>,
    /// One for each column.
    pub(crate) kinds: Vec<Kind>,
    pub(crate) rows: Vec<Vec<Value>>,
    /// They take the place of `rows`.
    pub(crate) long: Option<LongRows>,
    pub(crate) notes: Vec<Note>,
    /// What JSON carries beside the rows.
    pub(crate) facts: serde_json::Map<String, serde_json::Value>,
    /// The layout for people. With none, they see the rows as they are.
    pub(crate) blocks: Vec<Block>,
    /// What people see below the rows, where there are no blocks.
    pub(crate) appendix: Option<Block>,
    /// How to read the blocks, and what they say.
    pub(crate) legend: Vec<Paragraph>,
    /// The part of the legend that also holds for the bare rows.
    pub(crate) cautions: Vec<Paragraph>,
    /// What the result amounts to, for the formats that have no place for a legend.
    pub(crate) verdict: Vec<Paragraph>,
    pub(crate) chart: Option<Chart>,
    /// The picture's title, where it shows less than `title` names.
    pub(crate) chart_title: Option<String>,
    /// What the picture's marks mean.
    pub(crate) chart_key: Vec<Paragraph>,
    /// What the reader must be told when several categories' tables are joined.
    pub(crate) across_categories: Option<Paragraph>,
    /// What its words, blocks and picture speak of. The rows always hold safety.
    pub(crate) metric: Metric,
    /// Whether the legend is part of the result, so that a document gets it, and the blocks.
    pub(crate) states_findings: bool,
    /// What to run next. It follows the legend, on one line so that it can be copied.
    pub(crate) command: Option<String>,
    /// Whether a requirement was given and not met.
    pub(crate) has_failed: bool,
}

impl Table {
    pub(crate) fn new(title: impl Into<String>, columns: &[Column]) -> Self {
        Self {
            title: title.into(),
            columns: columns.iter().map(|column| column.name.to_owned()).collect(),
            kinds: columns.iter().map(|column| column.kind).collect(),
            ..Self::default()
        }
    }

    /// The names of the columns, which are those of the CSV.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The rows, each with a value for every column.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[Value]> {
        self.long.as_ref().map_or(&self.rows[..], LongRows::all).iter().map(Vec::as_slice)
    }

    /// Gives the table its rows, of which there are about `count`.
    pub(crate) fn set_rows(&mut self, count: usize, rows: LongRows) {
        if count <= MOST_KEPT_ROWS {
            self.rows = rows.collected();
        } else {
            self.long = Some(rows);
        }
    }

    /// The rows in these columns alone, with the title and the notes.
    pub(crate) fn with_columns(&self, places: &[usize]) -> Self {
        let places = places.to_vec();
        let mut narrow = Self {
            title: self.title.clone(),
            columns: places.iter().map(|&column| self.columns[column].clone()).collect(),
            kinds: places.iter().map(|&column| self.kinds[column]).collect(),
            notes: self.notes.clone(),
            legend: self.cautions.clone(),
            metric: self.metric,
            ..Self::default()
        };
        narrow
            .fill_from(self, move |row| places.iter().map(|&column| row[column].clone()).collect());
        narrow
    }

    /// Gives the table a row for each of another's.
    pub(super) fn fill_from(
        &mut self,
        other: &Self,
        change: impl Fn(&Vec<Value>) -> Vec<Value> + Send + Sync + RefUnwindSafe + 'static,
    ) {
        self.rows = other.rows.iter().map(&change).collect();
        self.long = other.long.clone().map(|long| {
            LongRows::new(move |sink| {
                long.each_batch(1024, &mut |rows| rows.iter().try_for_each(|row| sink(change(row))))
            })
        });
    }

    /// Gives `take`, in order, what `make` makes of each few rows on any thread. Only a few thousand
    /// rows of a long table are ever in memory.
    pub(crate) fn map_batches<T: Send>(
        &self,
        make: impl Fn(&[Vec<Value>]) -> T + Sync,
        mut take: impl FnMut(T) -> io::Result<()>,
    ) -> io::Result<()> {
        const SIZE: usize = 8192;
        let share = (8192 / self.columns.len().max(1)).max(1);
        let mut each = |rows: &[Vec<Value>]| {
            let made: Vec<T> = rows.par_chunks(share).map(&make).collect();
            made.into_iter().try_for_each(&mut take)
        };
        match &self.long {
            Some(long) => long.each_batch(SIZE, &mut each),
            None => self.rows.chunks(SIZE).try_for_each(each),
        }
    }

    /// The values of one column, if there is one of this name.
    pub fn column(&self, name: &str) -> Option<Vec<&Value>> {
        let column = self.columns.iter().position(|known| known == name)?;
        Some(self.rows().map(|row| &row[column]).collect())
    }

    /// Everything that the reader of the rows should know.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    pub(crate) fn add_notes(&mut self, notes: impl IntoIterator<Item = Note>) {
        for note in notes.into_iter().map(|note| note.shown_as(self.metric)) {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
    }

    /// Says which metric the table is laid out in, and so words its notes.
    pub(crate) fn show_as(&mut self, metric: Metric) {
        self.metric = metric;
        self.notes = self.notes.drain(..).map(|note| note.shown_as(metric)).collect();
    }

    /// The same table, with its notes and its advice in Python's terms.
    #[cfg(feature = "python")]
    pub(crate) fn for_python(mut self) -> Self {
        self.notes = self.notes.into_iter().map(|note| note.for_caller(Caller::Python)).collect();
        let lists = [&mut self.legend, &mut self.cautions, &mut self.verdict, &mut self.chart_key];
        lists.into_iter().flatten().for_each(Paragraph::reword_for_python);
        self
    }

    pub(crate) fn fact(&mut self, name: &str, value: serde_json::Value) {
        self.facts.insert(name.to_owned(), value);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn advice_is_reworded_for_python_and_a_name_that_looks_like_a_flag_is_not() {
        let advised =
            Paragraph::advising(|to| format!("To be sure, use {}.", to.set("confidence", 0.99)));
        let mut paragraph = advised.prefixed("In --week: ");
        assert_eq!(&*paragraph, "In --week: To be sure, use --confidence 0.99.");
        paragraph.reword_for_python();
        assert_eq!(&*paragraph, "In --week: To be sure, use confidence=0.99.");
    }
}
