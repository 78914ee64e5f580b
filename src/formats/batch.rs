//! Some rows of a table whose values have types.

use super::datum::Datum;
use super::findings::Findings;
use super::record::{Record, RecordSink, Span};
use crate::error::Result;

/// Few enough rows for a batch to stay in the cache.
pub const BATCH_ROWS: usize = 4096;

/// Takes each batch in turn, and leaves it empty.
pub type Emit<'a> = dyn FnMut(&mut Batch) -> Result<()> + 'a;

/// It can be filled by rows or by columns. A column that nobody wants is left empty.
pub struct Batch {
    /// Each row's number in its file.
    pub lines: Vec<u64>,
    columns: Vec<Vec<Span>>,
    data: Vec<u8>,
}

impl Batch {
    pub fn new(width: usize) -> Self {
        Self { lines: Vec::new(), columns: vec![Vec::new(); width], data: Vec::new() }
    }

    #[inline]
    pub fn push(&mut self, column: usize, datum: &Datum) {
        let start = self.data.len();
        datum.encode(&mut self.data);
        self.columns[column].push(Span { start, end: self.data.len() });
    }

    /// Ends the row whose values were just pushed, and emits the batch if that fills it.
    pub fn end_row(&mut self, line: u64, emit: &mut Emit) -> Result<()> {
        const MOST_BYTES: usize = 1 << 20;
        self.lines.push(line);
        if self.lines.len() >= BATCH_ROWS || self.data.len() >= MOST_BYTES {
            emit(self)?;
        }
        Ok(())
    }

    pub fn drain(&mut self, sink: &mut impl RecordSink, findings: &mut Findings) -> Result<()> {
        let width = self.columns.len();
        let filled: Vec<usize> = (0..width).filter(|&c| !self.columns[c].is_empty()).collect();
        let mut spans = vec![Span::default(); width];
        for (row, &line) in self.lines.iter().enumerate() {
            for &column in &filled {
                spans[column] = self.columns[column][row];
            }
            sink.record(Record::new(line, &self.data, &spans), findings)?;
        }
        for column in filled {
            self.columns[column].clear();
        }
        self.lines.clear();
        self.data.clear();
        Ok(())
    }
}
