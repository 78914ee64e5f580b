//! A table of any format as a stream of rows.

use super::columns::Columns;
use super::errored::{Errored, RowResult, RowStanding};
use super::kept::{KeptLines, TableUse};
use super::losses::Losses;
use super::number::{NumberKind, Numbers};
use super::origins::RowOrigins;
use super::picks::{Picked, Picks};
use super::row::{Context, Parsed, Reject, Row, Sink};
use super::unused::Unused;
use crate::data::{AuditRule, Side};
use crate::formats::account::Account;
#[cfg(any(feature = "python", test))]
use crate::formats::datum::Datum;
use crate::formats::findings::Findings;
use crate::formats::record::{Record, RecordSink, Run};
use crate::formats::sqlite::Database;
use crate::formats::table::{Notation, RawTable, VACANCY};
use crate::message::Result;
use crate::message::topics::rows::{RowFault, SkipReason};
use crate::shape::filters::{ModeColumn, UnjudgedRows};
use crate::shape::header::Header;
use crate::shape::outlet::Outlet;
use crate::shape::pipeline::Pipeline;
use crate::shape::projection::Pick;

/// What Inspect logs say about their table.
pub struct LogFacts {
    pub rule: Option<AuditRule>,
    /// Whether any attack has a score that a budget could act on.
    pub scored: bool,
}

pub struct Source {
    pub header: Header,
    pub(super) logs: Option<LogFacts>,
    /// The columns that a preset takes as the tasks: one, or two that cross.
    pub(super) preset_tasks: Vec<String>,
    /// The columns that a preset makes the attacker from.
    pub(super) attacker_parts: Vec<&'static str>,
    /// The fields that a preset has made its verdicts from.
    pub(super) result_fields: Vec<String>,
    /// Whose win it is where a preset's tool writes true or 1.
    pub(super) true_is: Option<Side>,
    /// What a sheet of reviews calls its file, unless a column has each row's.
    pub(super) file: String,
    /// The file, if this is one table of several in it.
    pub(super) database: Option<Database>,
    /// Rows that never reach a sink, and what the format has to say.
    pub(super) account: Account,
    /// The column that marks honest runs, if the table may have some.
    pub(super) mode: Option<ModeColumn>,
    pub(super) losses: Losses,
    pub(super) errored: Errored,
    pub(super) picks: Picks,
    pub(super) unused: Unused,
    pub(super) pipeline: Pipeline,
    pub(super) usage: TableUse,
    pub(super) origins: RowOrigins,
    /// The columns that its path gives it, and their values.
    pub(super) constants: Vec<(String, String)>,
    /// Whether a column that it lacks is empty, provided that another table has it.
    pub(super) is_sparse: bool,
    notation: Notation,
}

impl From<RawTable> for Source {
    fn from(table: RawTable) -> Self {
        let RawTable { name, unit, columns, body, notation, is_sparse, account } = table;
        Self {
            pipeline: Pipeline::new(body, columns.len()),
            header: Header { name, unit, columns },
            logs: None,
            attacker_parts: Vec::new(),
            result_fields: Vec::new(),
            preset_tasks: Vec::new(),
            true_is: None,
            file: String::new(),
            database: None,
            account,
            mode: None,
            losses: Losses::default(),
            errored: Errored::default(),
            picks: Picks::default(),
            unused: Unused::default(),
            usage: TableUse::default(),
            origins: RowOrigins::default(),
            constants: Vec::new(),
            is_sparse,
            notation,
        }
    }
}

impl Source {
    /// A table of named columns in memory. A column that is short ends in missing values.
    #[cfg(any(feature = "python", test))]
    pub fn of_columns(name: &str, columns: Vec<(String, Vec<Datum<'static>>)>) -> Self {
        RawTable::of_columns(name, columns).into()
    }

    /// # Safety
    ///
    /// `stream` must point to a valid `ArrowArrayStream`, which this call takes over.
    #[cfg(feature = "python")]
    pub unsafe fn from_stream(stream: *mut std::ffi::c_void) -> Result<Self> {
        // SAFETY: the caller's promise is the one that `frame` asks for.
        unsafe { crate::formats::columnar::frame(stream) }.map(Self::from)
    }

    pub(super) fn add_constant(&mut self, column: &str, value: &str) {
        self.constants.push((column.to_owned(), value.to_owned()));
        self.pipeline.add_column(&mut self.header, column, Pick::Text(value.to_owned()));
    }

    /// The columns that are the file's own.
    pub(super) fn own_columns(&self) -> std::ops::Range<usize> {
        0..self.pipeline.width()
    }

    /// Whether a column is one of the `result_fields`, or lies within one.
    pub(super) fn is_result(&self, column: &str) -> bool {
        let outermost = column.split('.').next().unwrap_or(column);
        self.result_fields.iter().any(|field| field == column || field == outermost)
    }

    /// The header with no name for those columns, which would be a second way to say who won.
    pub(super) fn header_without_results(&self) -> Header {
        let mut header = self.header.clone();
        header.columns.iter_mut().filter(|name| self.is_result(name)).for_each(String::clear);
        header
    }

    /// Lets the sinks have the rows that hold games with no verdict, and that they would otherwise
    /// never see: those that filters drop for these `results` or for an error, and vacant ones.
    pub(super) fn keep_unjudged(&mut self, results: &[usize]) {
        let telling = self.errored.columns().chain(self.picks.columns());
        let columns = 0..self.header.columns.len();
        let telling =
            telling.chain(columns.filter(|&own| self.is_result(&self.header.columns[own])));
        self.pipeline.unjudged = UnjudgedRows {
            results: telling.chain(results.iter().copied()).collect(),
            vacancy: self.header.columns.iter().position(|name| name == VACANCY),
        };
    }

    /// Gives each row that passes the filters to one of the sinks.
    /// A single sink gets them in order.
    pub(super) fn scan<S: Sink>(
        mut self,
        wanted: &[usize],
        options: &Columns,
        sinks: &mut [S],
    ) -> Result<Account> {
        let header = &self.header;
        self.pipeline.choose_rows(header, &options.shape, self.mode)?;
        let drop_missing = options.read.drop_missing;
        options.read.ledger.mark("--drop-missing");
        let mut numbers = Numbers::new(self.notation, options.read.decimal);
        // Only the rows of logs and of nested records raise questions one by one.
        let tracks_lines = self.logs.is_some() || options.format.records.is_some();
        let reader = |sink| {
            let context = Context {
                header,
                drop_missing,
                numbers: numbers.clone(),
                spans: Vec::new(),
                standing: RowStanding::Clean,
                picked: 0.0,
                result: None,
            };
            RowReader {
                sink,
                context,
                mode: self.mode,
                losses: self.losses.clone(),
                errored: self.errored.clone(),
                picks: self.picks.clone(),
                unused: self.unused.clone(),
                kept: tracks_lines.then(KeptLines::default),
            }
        };
        let mut readers: Vec<RowReader<S>> = sinks.iter_mut().map(reader).collect();
        let watched =
            self.errored.columns().chain(self.picks.columns()).chain(self.unused.columns());
        let wanted: Vec<usize> = wanted.iter().copied().chain(watched).collect();
        let mut findings = self.pipeline.scan(&wanted, &mut readers)?;
        let mut kept = Vec::new();
        for reader in readers {
            numbers.add(reader.context.numbers);
            self.account.rows.lost.extend(reader.losses.rows.lost);
            reader.errored.finish();
            reader.unused.finish();
            kept.extend(reader.kept);
        }
        if numbers.used_choice() {
            options.read.ledger.mark("--decimal");
        }
        // Other faults may be no more than the result of misreading such a number.
        if let Some((line, doubt)) = numbers.doubt(&header.columns) {
            findings = Findings::default();
            findings.fault(line, doubt);
        }
        self.account.add(findings.into_account(&header.name, header.unit)?);
        self.usage.settle(&mut self.account, &kept);
        Ok(self.account)
    }
}

/// Aligned, like everything that a thread writes for each row, to share no cache line.
#[repr(align(128))]
struct RowReader<'a, S> {
    sink: &'a mut S,
    context: Context<'a>,
    mode: Option<ModeColumn>,
    losses: Losses,
    errored: Errored,
    picks: Picks,
    unused: Unused,
    kept: Option<KeptLines>,
}

impl<S: Sink> RowReader<'_, S> {
    /// Gives the sink a row that may be unjudged.
    #[inline(never)]
    fn offer_with_standing(&mut self, record: Record) -> Parsed<()> {
        self.context.standing = self.errored.standing(record);
        let picked = self.picks.of(&mut Row::new(record, &mut self.context))?;
        match picked {
            Picked::All => self.context.standing = RowStanding::Unjudged,
            Picked::Games(games) => self.context.picked = games,
        }
        self.sink.row(&mut Row::new(record, &mut self.context))?;
        if let Some(result) = self.context.result.filter(|_| picked != Picked::All) {
            self.errored
                .saw(RowResult { unjudged: result.unjudged - self.context.picked, ..result });
        }
        Ok(())
    }

    /// Gives the sink a run of rows that no error column marks.
    fn offer_clean(&mut self, run: &dyn Run, left: &mut Vec<usize>) {
        self.sink.run(run, &mut self.context.numbers, left);
        let taken = run.rows_but(left).map(|row| (row, self.sink.games_in_run(row)));
        self.unused.watch_run(run, taken);
    }

    /// Counts a row that fits no cell, unless it is known that blue won it.
    fn count_unplaced(&self, record: Record, reject: &Reject, findings: &mut Findings) {
        let column = match reject {
            Reject::Skip(SkipReason::Empty { column }) => column,
            Reject::Fault(fault) if let RowFault::Empty { column } = &**fault => column,
            _ => return,
        };
        let is_won = self.context.standing == RowStanding::Clean
            && self.context.result.is_some_and(|result| result.blue_wins == result.games);
        if !is_won && !self.mode.is_some_and(|mode| mode.is_honest(record)) {
            *findings.account.rows.unplaced.entry(column.clone()).or_default() += 1;
        }
    }

    #[inline(never)]
    fn reject(&mut self, record: Record, reject: Reject, findings: &mut Findings) -> Result<()> {
        match reject {
            Reject::Skip(reason) => {
                self.skipped(record, &reason);
                findings.account.skip(&reason, 1);
            }
            Reject::Fault(fault) => findings.fault(record.line, *fault),
            Reject::Fatal(error) => return Err(error.within(&self.context.header.name)),
        }
        Ok(())
    }
}

impl<S: Sink> RecordSink for RowReader<'_, S> {
    #[inline]
    fn record(&mut self, record: Record, findings: &mut Findings) -> Result<()> {
        self.context.result = None;
        let read = if self.errored.is_idle() && self.picks.is_idle() {
            self.sink.row(&mut Row::new(record, &mut self.context))
        } else {
            self.offer_with_standing(record)
        };
        match read {
            Ok(()) => {
                findings.account.rows.used += 1;
                if !self.unused.is_idle() {
                    // A row with no result is one game.
                    self.unused.watch(record, self.context.result.map_or(1.0, |own| own.games));
                }
                if let Some(kept) = &mut self.kept {
                    kept.add(record.line);
                }
            }
            Err(reject) => {
                self.count_unplaced(record, &reject, findings);
                self.reject(record, reject, findings)?;
            }
        }
        Ok(())
    }

    fn takes_runs(&self) -> bool {
        self.sink.takes_runs()
            && self.errored.takes_runs()
            && self.picks.is_idle()
            && self.kept.is_none()
    }

    fn run(&mut self, run: &dyn Run, left: &mut Vec<usize>, findings: &mut Findings) {
        if !self.unused.can_watch(run) {
            left.extend(0..run.rows());
        } else if self.errored.is_idle() {
            self.offer_clean(run, left);
        } else {
            let (clean, others) = self.errored.clean_rows(run);
            left.extend(others);
            run.offer(&clean, left, |clean, left| self.offer_clean(clean, left));
        }
        findings.account.rows.used += run.rows() - left.len();
    }

    fn skipped(&mut self, record: Record, reason: &SkipReason) {
        let is_honest = self.mode.is_some_and(|mode| mode.is_honest(record));
        self.losses.add(record, reason, is_honest);
        self.sink.left_out(&mut Row::new(record, &mut self.context));
    }
}

impl<S: Sink> Outlet for RowReader<'_, S> {
    fn unjudged(
        &mut self,
        record: Record,
        failed: &[usize],
        findings: &mut Findings,
    ) -> Result<()> {
        let mut failed = failed.to_vec();
        failed.retain(|column| self.picks.columns().all(|picking| picking != *column));
        self.context.standing = self.errored.standing_of_dropped(record, &failed);
        let picked = self.picks.of(&mut Row::new(record, &mut self.context));
        self.context.picked = if let Ok(Picked::Games(games)) = picked { games } else { 0.0 };
        // The row has been counted as skipped, and the user has not vouched for its values.
        match self.sink.row(&mut Row::new(record, &mut self.context)) {
            Ok(()) => {}
            Err(Reject::Fatal(error)) => return Err(error.within(&self.context.header.name)),
            Err(reject) => self.count_unplaced(record, &reject, findings),
        }
        self.context.standing = RowStanding::Clean;
        Ok(())
    }

    fn number(
        &mut self,
        record: Record,
        column: usize,
        findings: &mut Findings,
    ) -> Result<Option<f64>> {
        match Row::new(record, &mut self.context).any_number(column, NumberKind::Any) {
            Ok(number) => Ok(Some(number)),
            Err(reject) => self.reject(record, reject, findings).map(|()| None),
        }
    }
}

/// Gives `each` the rows that pass the filters, in order.
pub fn scan_in_order(
    source: Source,
    wanted: &[usize],
    options: &Columns,
    mut each: impl FnMut(&mut Row) -> Parsed<()> + Send,
) -> Result<Account> {
    // Behind `dyn`, one copy of the scanning code serves every caller.
    let sink: &mut (dyn FnMut(&mut Row) -> Parsed<()> + Send) = &mut each;
    source.scan(wanted, options, &mut [sink])
}
