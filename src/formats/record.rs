//! One row of a table, borrowed from the block or batch that holds it.

use std::borrow::Cow;

use super::datum::Datum;
use super::findings::Findings;
use crate::data::{Span, Spellings, UNKNOWN};
use crate::message::Result;
use crate::message::topics::rows::SkipReason;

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

    /// The bytes in which the values lie.
    fn data(&self) -> &[u8];

    /// The place of each row's [`Record::bytes`], if the run has the column.
    fn spans(&self, column: usize) -> Option<Cow<'_, [Span]>>;

    /// As [`Self::spans`], for only these rows.
    fn spans_of(&self, column: usize, rows: &[usize]) -> Option<Vec<Span>> {
        let all = &self.spans(column)?[..];
        Some(rows.iter().map(|&row| all[row]).collect())
    }

    /// Fills `found` with the number that is `known` for each row's value, or with [`UNKNOWN`].
    fn numbers(&self, column: usize, known: &Spellings<u32>, found: &mut Vec<u32>) -> Option<()> {
        known.get_all(self.data(), self.spans(column)?.iter().copied(), UNKNOWN, found);
        Some(())
    }
}

impl dyn Run + '_ {
    /// Fills `found` with what is `known` of each row's value.
    pub fn look_up<T: Copy + Default + PartialEq>(
        &self,
        column: usize,
        known: &Spellings<T>,
        unknown: T,
        found: &mut Vec<T>,
    ) -> Option<()> {
        known.get_all(self.data(), self.spans(column)?.iter().copied(), unknown, found);
        Some(())
    }

    pub fn values(&self, column: usize) -> Option<impl Iterator<Item = &[u8]>> {
        let data = self.data();
        Some(self.spans(column)?.into_owned().into_iter().map(move |span| span.of(data)))
    }

    /// The rows that are not among those `left`, which must be in order.
    pub fn rows_but(&self, left: &[usize]) -> impl Iterator<Item = usize> {
        let mut left = left.iter().peekable();
        (0..self.rows()).filter(move |row| left.next_if_eq(&row).is_none())
    }

    /// Gives `take` these of the rows as a run, and adds those that it lists to the ones `left`.
    pub fn offer(
        &self,
        rows: &[usize],
        left: &mut Vec<usize>,
        take: impl FnOnce(&dyn Run, &mut Vec<usize>),
    ) {
        let mut declined = Vec::new();
        take(&ChosenRows { run: self, rows }, &mut declined);
        left.extend(declined.into_iter().map(|place| rows[place]));
        left.sort_unstable();
    }
}

/// Some of a run's rows.
pub struct ChosenRows<'a> {
    pub run: &'a dyn Run,
    pub rows: &'a [usize],
}

impl Run for ChosenRows<'_> {
    fn rows(&self) -> usize {
        self.rows.len()
    }

    fn data(&self) -> &[u8] {
        self.run.data()
    }

    fn spans(&self, column: usize) -> Option<Cow<'_, [Span]>> {
        self.run.spans_of(column, self.rows).map(Cow::Owned)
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
    fn run(&mut self, run: &dyn Run, left: &mut Vec<usize>, _findings: &mut Findings) {
        left.extend(0..run.rows());
    }

    /// Hears of a row that a filter has dropped, and has already counted under `reason`.
    fn skipped(&mut self, _record: Record, _reason: &SkipReason) {}
}
