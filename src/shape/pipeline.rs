//! The steps between a table's rows and whatever reads them.
//!
//! A step takes one row and hands any number to the next, and only `--latest` holds any back. A
//! table with no steps goes straight to its reader.

use super::filters::{Filters, ModeColumn, UnjudgedRows};
use super::header::Header;
use super::latest::{Latest, Succession};
use super::matrix::Matrix;
use super::options::ShapeOptions;
use super::outlet::Outlet;
use super::projection::{Pick, Projection};
use super::search::ValueSearch;
use crate::formats::findings::Findings;
use crate::formats::record::{Record, RecordSink, Run};
use crate::formats::table::Body;
use crate::message::Result;
use crate::message::topics::rows::SkipReason;
use crate::message::words::folded;

/// Each thread has its own copy, so a step may keep a buffer.
#[derive(Clone)]
pub enum ShapeStep {
    Matrix(Matrix),
    Projection(Projection),
    Search(ValueSearch),
    Filters(Filters),
    Latest(Latest),
}

impl ShapeStep {
    /// Takes note of the columns that must go out, and gives those that must come in.
    fn plan(&mut self, mut wanted: Vec<usize>) -> Vec<usize> {
        wanted.sort_unstable();
        wanted.dedup();
        match self {
            Self::Matrix(matrix) => matrix.plan(wanted),
            Self::Projection(projection) => projection.plan(wanted),
            Self::Search(search) => wanted.into_iter().chain(search.columns()).collect(),
            Self::Filters(filters) => filters.plan(wanted),
            Self::Latest(latest) => latest.plan(wanted),
        }
    }

    /// Whether one copy must see all the rows, in order.
    fn is_serial(&self) -> bool {
        match self {
            Self::Projection(projection) => projection.numbers_rows(),
            _ => matches!(self, Self::Matrix(_) | Self::Latest(_)),
        }
    }

    fn apply(
        &mut self,
        record: Record,
        next: &mut dyn Outlet,
        findings: &mut Findings,
    ) -> Result<()> {
        match self {
            Self::Matrix(matrix) => matrix.apply(record, next, findings),
            Self::Projection(projection) => projection.apply(record, next, findings),
            Self::Search(search) => {
                search.look_at(record);
                next.record(record, findings)
            }
            Self::Filters(filters) => filters.apply(record, next, findings),
            Self::Latest(latest) => latest.apply(record, next, findings),
        }
    }

    /// Called after the table's last row.
    fn finish(&mut self, next: &mut dyn Outlet, findings: &mut Findings) -> Result<()> {
        match self {
            Self::Matrix(matrix) => matrix.finish(next, findings)?,
            Self::Search(search) => search.finish(),
            Self::Latest(latest) => latest.finish(next, findings)?,
            Self::Projection(_) | Self::Filters(_) => {}
        }
        Ok(())
    }
}

pub struct Pipeline {
    body: Body,
    /// The number of the body's own columns.
    width: usize,
    /// Columns after those, which are the same in every row.
    constants: Vec<String>,
    pub steps: Vec<ShapeStep>,
    pub succession: Succession,
    pub unjudged: UnjudgedRows,
}

impl Pipeline {
    pub fn new(body: Body, width: usize) -> Self {
        Self {
            body,
            width,
            constants: Vec::new(),
            steps: Vec::new(),
            succession: Succession::default(),
            unjudged: UnjudgedRows::default(),
        }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// Adds a column, unless the table has its own of that name.
    pub fn add_column(&mut self, header: &mut Header, column: &str, value: Pick) {
        if header.columns.iter().any(|known| folded(known) == folded(column)) {
            return;
        }
        let others = (0..header.columns.len()).map(Pick::Column);
        header.columns.push(column.to_owned());
        match value {
            Pick::Text(text) if self.steps.is_empty() => self.constants.push(text),
            _ => self.project(Projection::new(vec![others.chain([value]).collect()])),
        }
    }

    pub fn project(&mut self, projection: Projection) {
        self.steps.push(ShapeStep::Projection(projection));
    }

    /// Adds the last steps, which drop rows and change no column.
    pub fn choose_rows(
        &mut self,
        header: &Header,
        options: &ShapeOptions,
        mode: Option<ModeColumn>,
    ) -> Result<()> {
        let filters = Filters::new(header, options, mode, self.unjudged.clone())?;
        self.steps.extend(filters.map(ShapeStep::Filters));
        self.steps.extend(Latest::new(header, options, &self.succession)?.map(ShapeStep::Latest));
        Ok(())
    }

    /// Gives each row that comes out to one of the sinks. A single sink gets them in order.
    pub fn scan<S: Outlet>(mut self, wanted: &[usize], sinks: &mut [S]) -> Result<Findings> {
        let mut needed =
            self.steps.iter_mut().rfold(wanted.to_vec(), |later, step| step.plan(later));
        needed.retain(|&column| column < self.width);
        needed.sort_unstable();
        needed.dedup();
        let threads = if self.steps.iter().any(ShapeStep::is_serial) { 1 } else { sinks.len() };
        let inlet = |sink| Inlet { constants: &self.constants, steps: self.steps.clone(), sink };
        let mut inlets: Vec<Inlet<S>> = sinks.iter_mut().take(threads).map(inlet).collect();
        let mut findings = self.body.scan(&needed, &mut inlets)?;
        for Inlet { mut steps, sink, .. } in inlets {
            let mut remaining = &mut steps[..];
            while let Some((step, steps)) = remaining.split_first_mut() {
                step.finish(&mut Remaining { steps, sink }, &mut findings)?;
                remaining = steps;
            }
        }
        Ok(findings)
    }
}

/// Where one thread's rows go in.
struct Inlet<'a, S> {
    constants: &'a [String],
    steps: Vec<ShapeStep>,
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

    fn takes_runs(&self) -> bool {
        let lets_runs_through = |step: &ShapeStep| match step {
            ShapeStep::Search(search) => search.has_found_all(),
            ShapeStep::Filters(filters) => filters.takes_runs(),
            _ => false,
        };
        self.steps.iter().all(lets_runs_through) && self.sink.takes_runs()
    }

    fn run(&mut self, run: &dyn Run, left: &mut Vec<usize>, findings: &mut Findings) {
        match self.steps.last_mut() {
            Some(ShapeStep::Filters(filters)) => filters.run(run, self.sink, left, findings),
            _ => self.sink.run(run, left, findings),
        }
    }
}

/// The steps that a row has yet to pass.
struct Remaining<'a> {
    steps: &'a mut [ShapeStep],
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

    fn skipped(&mut self, record: Record, reason: &SkipReason) {
        self.sink.skipped(record, reason);
    }
}

impl Outlet for Remaining<'_> {
    fn unjudged(
        &mut self,
        record: Record,
        failed: &[usize],
        findings: &mut Findings,
    ) -> Result<()> {
        match self.steps {
            [ShapeStep::Latest(latest)] => latest.unjudged(record, failed, self.sink, findings),
            _ => self.sink.unjudged(record, failed, findings),
        }
    }

    fn number(
        &mut self,
        record: Record,
        column: usize,
        findings: &mut Findings,
    ) -> Result<Option<f64>> {
        self.sink.number(record, column, findings)
    }
}
