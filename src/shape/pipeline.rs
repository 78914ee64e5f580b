//! The steps between a table's rows and whatever reads them.
//!
//! A step takes one row and hands any number to the next, so nothing is held in memory. A table
//! with no steps goes straight to its reader.

use super::filters::{Filters, Leniency};
use super::header::Header;
use super::options::ShapeOptions;
use super::outlet::Outlet;
use crate::error::Result;
use crate::formats::findings::Findings;
use crate::formats::record::{Record, RecordSink};
use crate::formats::table::Body;

/// Each thread has its own copy, so a step may keep a buffer.
#[derive(Clone)]
pub enum Step {
    Filters(Filters),
}

impl Step {
    /// The columns that must come in for these to go out.
    fn needs(&self, wanted: Vec<usize>) -> Vec<usize> {
        match self {
            Self::Filters(filters) => wanted.into_iter().chain(filters.columns()).collect(),
        }
    }

    fn apply(
        &mut self,
        record: Record,
        next: &mut dyn Outlet,
        findings: &mut Findings,
    ) -> Result<()> {
        match self {
            Self::Filters(filters) => filters.apply(record, next, findings),
        }
    }
}

pub struct Pipeline {
    body: Body,
    /// The number of the body's own columns.
    width: usize,
    /// Columns after those, which are the same in every row.
    constants: Vec<String>,
    steps: Vec<Step>,
}

impl Pipeline {
    pub fn new(body: Body, width: usize) -> Self {
        Self { body, width, constants: Vec::new(), steps: Vec::new() }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// Adds a column, unless the table has its own of that name. It must come before any step.
    pub fn add_constant(&mut self, header: &mut Header, column: &str, value: &str) {
        if header.add_column(column) {
            self.constants.push(value.to_owned());
        }
    }

    /// Adds the last steps, which drop rows and change no column.
    pub fn choose_rows(
        &mut self,
        header: &Header,
        options: &ShapeOptions,
        leniency: Option<Leniency>,
    ) -> Result<()> {
        self.steps.extend(Filters::new(header, options, leniency)?.map(Step::Filters));
        Ok(())
    }

    /// Gives each row that comes out to one of the sinks. A single sink gets them in order.
    pub fn scan<S: Outlet>(self, wanted: &[usize], sinks: &mut [S]) -> Result<Findings> {
        let mut needed = self.steps.iter().rfold(wanted.to_vec(), |later, step| step.needs(later));
        needed.retain(|&column| column < self.width);
        needed.sort_unstable();
        needed.dedup();
        let inlet = |sink| Inlet { constants: &self.constants, steps: self.steps.clone(), sink };
        let mut inlets: Vec<Inlet<S>> = sinks.iter_mut().map(inlet).collect();
        self.body.scan(&needed, &mut inlets)
    }
}

/// Where one thread's rows go in.
struct Inlet<'a, S> {
    constants: &'a [String],
    steps: Vec<Step>,
    sink: &'a mut S,
}

impl<S: Outlet> RecordSink for Inlet<'_, S> {
    #[inline(always)]
    fn record(&mut self, record: Record, findings: &mut Findings) -> Result<()> {
        let record = record.followed_by(self.constants);
        if self.steps.is_empty() {
            return self.sink.record(record, findings);
        }
        Remaining { steps: &mut self.steps, sink: self.sink }.record(record, findings)
    }
}

/// The steps that a row has yet to pass.
struct Remaining<'a> {
    steps: &'a mut [Step],
    sink: &'a mut dyn Outlet,
}

impl RecordSink for Remaining<'_> {
    fn record(&mut self, record: Record, findings: &mut Findings) -> Result<()> {
        match self.steps.split_first_mut() {
            Some((step, steps)) => {
                step.apply(record, &mut Remaining { steps, sink: self.sink }, findings)
            }
            None => self.sink.record(record, findings),
        }
    }

    fn skipped(&mut self, record: Record, reason: &str) {
        self.sink.skipped(record, reason);
    }
}

impl Outlet for Remaining<'_> {
    fn number(
        &mut self,
        record: Record,
        column: usize,
        findings: &mut Findings,
    ) -> Result<Option<f64>> {
        self.sink.number(record, column, findings)
    }
}
