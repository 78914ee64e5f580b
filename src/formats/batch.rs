//! Some rows of a table whose values have types.

use std::borrow::Cow;

use super::datum::Datum;
use super::findings::Findings;
use super::record::{Record, RecordSink, Run};
use crate::data::Span;
use crate::limits;
use crate::message::topics::files::FileError;
use crate::message::{Error, Result};

/// Few enough rows for a batch to stay in the cache.
const BATCH_ROWS: usize = 1024;

/// Takes each batch in turn, and leaves it empty.
pub type Emit<'a> = dyn FnMut(&mut Batch) -> Result<()> + 'a;

/// Fails if a value is longer than a field may be.
#[inline]
pub fn within_limit(datum: &Datum, table: &str, row: u64, column: &str) -> Result<()> {
    #[cold]
    fn too_long(table: &str, row: u64, column: &str) -> Error {
        FileError::ValueTooLong { table: table.to_owned(), row, column: column.to_owned() }.into()
    }
    let bytes = match datum {
        Datum::Text(text) => text.len(),
        Datum::Numbers(numbers) => size_of_val(&numbers[..]),
        _ => 0,
    };
    if bytes > limits::RECORD_BYTES { Err(too_long(table, row, column)) } else { Ok(()) }
}

/// It can be filled by rows or by columns. A column that nobody wants is left empty.
pub struct Batch {
    /// Each row's number in its file.
    pub lines: Vec<u64>,
    columns: Vec<Vec<Span>>,
    data: Vec<u8>,
    /// The length of the values at the start of `data` that outlast the rows.
    shared: usize,
}

impl Batch {
    pub fn new(width: usize) -> Self {
        Self { lines: Vec::new(), columns: vec![Vec::new(); width], data: Vec::new(), shared: 0 }
    }

    #[inline]
    pub fn push(&mut self, column: usize, datum: &Datum) {
        let start = self.data.len();
        datum.encode(&mut self.data);
        self.columns[column].push(Span { start, end: self.data.len() });
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        const MOST_BYTES: usize = 1 << 20;
        self.lines.len() >= BATCH_ROWS || self.data.len() - self.shared >= MOST_BYTES
    }

    /// Ends the row whose values were just pushed, and emits the batch if that fills it.
    #[inline]
    pub fn end_row(&mut self, line: u64, emit: &mut Emit) -> Result<()> {
        self.lines.push(line);
        if self.is_full() {
            emit(self)?;
        }
        Ok(())
    }

    pub fn drain(&mut self, sink: &mut impl RecordSink, findings: &mut Findings) -> Result<()> {
        let width = self.columns.len();
        let filled: Vec<usize> = (0..width).filter(|&c| !self.columns[c].is_empty()).collect();
        let mut spans = vec![Span::default(); width];
        let mut left = Vec::new();
        if sink.takes_runs() {
            sink.run(self, &mut left, findings);
        } else {
            left.extend(0..self.lines.len());
        }
        for row in left {
            for &column in &filled {
                spans[column] = self.columns[column][row];
            }
            sink.record(Record::new(self.lines[row], &self.data, &spans), findings)?;
        }
        for column in filled {
            self.columns[column].clear();
        }
        self.lines.clear();
        self.data.truncate(self.shared);
        Ok(())
    }
}

impl Run for Batch {
    fn rows(&self) -> usize {
        self.lines.len()
    }

    fn data(&self) -> &[u8] {
        &self.data
    }

    fn spans(&self, column: usize) -> Option<Cow<'_, [Span]>> {
        self.columns.get(column)?.get(..self.lines.len()).map(Cow::Borrowed)
    }
}

#[cfg(feature = "columnar")]
impl Batch {
    /// Keeps a value for many rows to come. The batch must hold no rows.
    pub fn share(&mut self, datum: &Datum) -> Span {
        let start = self.shared;
        datum.encode(&mut self.data);
        self.shared = self.data.len();
        Span { start, end: self.shared }
    }

    #[inline]
    pub fn push_shared(&mut self, column: usize, values: impl Iterator<Item = Span>) {
        self.columns[column].extend(values);
    }

    /// The batch must hold no rows.
    pub fn forget_shared(&mut self) {
        self.shared = 0;
        self.data.clear();
    }
}
