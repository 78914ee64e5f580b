//! One row of a table, borrowed from the block or batch that holds it.

use super::datum::Datum;
use super::findings::Findings;
use crate::message::Result;
use crate::message::topics::rows::SkipReason;

/// Where a value's bytes lie.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    #[inline(always)]
    pub fn of(self, data: &[u8]) -> &[u8] {
        &data[self.start..self.end]
    }
}

#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub line: u64,
    data: &'a [u8],
    spans: &'a [Span],
    /// Further columns, which are the same in every row.
    constants: &'a [String],
}

impl<'a> Record<'a> {
    #[inline(always)]
    pub fn new(line: u64, data: &'a [u8], spans: &'a [Span]) -> Self {
        Self { line, data, spans, constants: &[] }
    }

    #[inline(always)]
    pub fn followed_by(self, constants: &'a [String]) -> Self {
        Self { constants, ..self }
    }

    /// The value as [`Datum::encode`] writes it, so for text the text itself.
    #[inline(always)]
    pub fn bytes(&self, column: usize) -> &'a [u8] {
        match self.spans.get(column) {
            Some(span) => span.of(self.data),
            None => self.constants[column - self.spans.len()].as_bytes(),
        }
    }

    #[inline]
    pub fn datum(&self, column: usize) -> Datum<'a> {
        Datum::decode(self.bytes(column))
    }
}

/// A few hundred rows that can be read a column at a time, in loops with nothing else to do.
pub trait Run {
    fn rows(&self) -> usize;

    /// Gives a row's [`Record::bytes`], if the run has the column.
    fn column<'a>(&'a self, column: usize) -> Option<impl Fn(usize) -> &'a [u8]>;

    /// Those of every row.
    #[inline(always)]
    fn values(&self, column: usize) -> Option<impl ExactSizeIterator<Item = &[u8]>> {
        Some((0..self.rows()).map(self.column(column)?))
    }
}

/// Some of a run's rows.
pub struct ChosenRows<'a, R> {
    pub run: &'a R,
    pub rows: &'a [usize],
}

impl<R: Run> Run for ChosenRows<'_, R> {
    fn rows(&self) -> usize {
        self.rows.len()
    }

    #[inline(always)]
    fn column<'a>(&'a self, column: usize) -> Option<impl Fn(usize) -> &'a [u8]> {
        let (value, rows) = (self.run.column(column)?, self.rows);
        Some(move |row: usize| value(rows[row]))
    }
}

/// Takes one thread's share of a table's rows, and accounts for each.
pub trait RecordSink: Send {
    fn record(&mut self, record: Record, findings: &mut Findings) -> Result<()>;

    /// Whether [`Self::run`] can take any rows.
    fn takes_runs(&self) -> bool {
        false
    }

    /// Takes the rows that hold nothing new, and lists the others, which go to [`Self::record`].
    fn run(&mut self, run: &impl Run, left: &mut Vec<usize>, _findings: &mut Findings)
    where
        Self: Sized,
    {
        left.extend(0..run.rows());
    }

    /// Hears of a row that a filter has dropped, and has already counted under `reason`.
    fn skipped(&mut self, _record: Record, _reason: &SkipReason) {}
}
