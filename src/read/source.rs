//! A table of any format as a stream of rows.

use std::sync::Mutex;

use rayon::prelude::*;

pub use super::row::{Reject, Row, Sink, Verdict, clean};
pub use crate::formats::account::Account;
pub use crate::shape::filters::Filters;
pub use crate::shape::header::Header;

use super::columns::Columns;
use super::inspect::LogFacts;
use super::number::Numbers;
use crate::error::{Error, Result};
use crate::formats::datum::Datum;
use crate::formats::{json, text};
use crate::interrupt;
use crate::words::count;

const FAULTS_SHOWN: usize = 5;

/// Takes a row's number and a text for each column.
pub type Emit<'a> = dyn FnMut(u64, &[String]) -> Result<()> + 'a;
/// Produces rows in order. Only the wanted columns need be filled in.
pub type Feed = Box<dyn FnOnce(&[usize], &mut Emit) -> Result<()>>;

pub enum Body {
    Text(text::Blocks),
    Json(json::Records),
    Feed(Feed),
}

pub struct Source {
    pub header: Header,
    pub body: Body,
    pub logs: Option<LogFacts>,
    /// The path, if this is one table of an SQLite file.
    pub database: Option<crate::formats::sqlite::Database>,
    /// Rows that never reached a sink, and what the reader has to say.
    pub account: Account,
    pub numbers: Numbers,
}

/// One thread's part of a scan.
#[repr(align(128))]
pub struct Worker<'a, S> {
    sink: &'a mut S,
    pub header: &'a Header,
    pub account: Account,
    numbers: Numbers,
    faults: Vec<(u64, String, String)>,
    fault_count: usize,
}

impl<S: Sink> Worker<'_, S> {
    #[inline]
    pub fn row(&mut self, line: u64, data: &[u8], spans: &[(usize, usize)]) -> Result<()> {
        match self.sink.row(&mut Row {
            data,
            spans,
            header: self.header,
            numbers: &mut self.numbers,
            line,
        }) {
            Ok(()) => self.account.rows.used += 1,
            Err(Reject::Skip(reason)) => self.account.skip(reason, 1),
            Err(Reject::Fault(what, remedy)) => self.fault(line, what, remedy),
            Err(Reject::Fatal(error)) => return Err(error.within(&self.header.name)),
        }
        Ok(())
    }

    pub fn texts(
        &mut self,
        line: u64,
        texts: &[String],
        buffers: &mut (Vec<u8>, Vec<(usize, usize)>),
    ) -> Result<()> {
        let (data, spans) = buffers;
        data.clear();
        spans.clear();
        for text in texts {
            spans.push((data.len(), data.len() + text.len()));
            data.extend_from_slice(text.as_bytes());
        }
        self.row(line, data, spans)
    }

    #[cold]
    pub fn fault(&mut self, line: u64, what: String, remedy: String) {
        self.fault_count += 1;
        if self.faults.len() < FAULTS_SHOWN {
            self.faults.push((line, what, remedy));
        }
    }
}

/// Lets the workers take turns to fetch a block, and parse their blocks at once.
fn in_blocks<R: Send, B, S: Sink>(
    reader: R,
    workers: &mut [Worker<S>],
    next: impl Fn(&mut R) -> Result<Option<B>> + Sync,
    parse: impl Fn(B, &mut Worker<S>) -> Result<()> + Sync,
) -> Result<()> {
    let reader = Mutex::new(Some(reader));
    let work = |worker: &mut Worker<S>| loop {
        let Ok(mut turn) = reader.lock() else { return Ok(()) };
        let block = interrupt::check().and_then(|()| turn.as_mut().map_or(Ok(None), &next));
        let Ok(Some(block)) = block else {
            *turn = None;
            return block.map(drop);
        };
        drop(turn);
        parse(block, worker).inspect_err(|_| drop(reader.lock().map(|mut turn| turn.take())))?;
    };
    workers.par_iter_mut().with_max_len(1).try_for_each(work)
}

impl Source {
    pub fn new(name: &str, unit: &'static str, columns: Vec<String>, body: Body) -> Self {
        let header = Header { name: name.to_owned(), unit, columns, ..Header::default() };
        Self {
            header,
            body,
            logs: None,
            database: None,
            account: Account::default(),
            numbers: Numbers::default(),
        }
    }

    /// A table that is already in memory.
    pub fn of_rows(
        name: &str,
        unit: &'static str,
        columns: Vec<String>,
        rows: impl Iterator<Item = Vec<String>> + 'static,
    ) -> Self {
        let feed: Feed =
            Box::new(|_, emit| rows.zip(1..).try_for_each(|(row, number)| emit(number, &row)));
        Self::new(name, unit, columns, Body::Feed(feed))
    }

    /// A table of named columns in memory. A column that is short ends in missing values.
    pub fn of_columns(name: &str, columns: Vec<(String, Vec<Datum<'static>>)>) -> Self {
        let (names, columns): (Vec<String>, Vec<Vec<Datum>>) = columns.into_iter().unzip();
        let height = columns.iter().map(Vec::len).max().unwrap_or(0);
        let rows = (0..height).map(move |row| {
            let values = columns.iter().map(|column| column.get(row).unwrap_or(&Datum::Missing));
            values.map(Datum::to_string).collect()
        });
        Self::of_rows(name, "row", names, rows)
    }

    /// Gives each row to one of the sinks. A single sink gets them in order.
    pub fn scan<S: Sink>(
        mut self,
        wanted: &[usize],
        options: &Columns,
        sinks: &mut [S],
    ) -> Result<Account> {
        (self.header.drop_missing, self.numbers.mark) =
            (options.drop_missing, options.decimal.filter(|_| matches!(self.body, Body::Text(_))));
        let (header, mut account) = (&self.header, self.account);
        let mut wanted: Vec<usize> =
            wanted.iter().copied().filter(|&column| column < header.width()).collect();
        wanted.sort_unstable();
        wanted.dedup();
        let worker = |sink| Worker {
            sink,
            header,
            account: Account::default(),
            numbers: self.numbers.clone(),
            faults: Vec::new(),
            fault_count: 0,
        };
        let mut workers: Vec<Worker<S>> = sinks.iter_mut().map(worker).collect();
        let ended = match self.body {
            Body::Text(blocks) => {
                let dialect = blocks.dialect.clone();
                in_blocks(blocks, &mut workers, text::Blocks::next, |block, worker| {
                    dialect.parse(block, &wanted, worker)
                })
            }
            Body::Json(records) => {
                let picker = records.picker(&wanted);
                in_blocks(records, &mut workers, json::Records::next, |block, worker| {
                    picker.parse(block, worker)
                })
            }
            Body::Feed(feed) => {
                let mut buffers = Default::default();
                feed(&wanted, &mut |line, texts| {
                    interrupt::check().and_then(|()| workers[0].texts(line, texts, &mut buffers))
                })
            }
        };
        ended?;
        let (mut faults, mut fault_count, mut numbers) = (Vec::new(), 0, self.numbers);
        for worker in workers {
            account.add(worker.account);
            numbers.add(worker.numbers);
            faults.extend(worker.faults);
            fault_count += worker.fault_count;
        }
        // Other faults may be no more than the result of misreading such a number.
        if let Some(doubt) = numbers.doubt(&header.columns) {
            (faults, fault_count) = (vec![doubt], 1);
        }
        if faults.is_empty() { Ok(account) } else { Err(listed(header, faults, fault_count)) }
    }
}

fn listed(header: &Header, mut faults: Vec<(u64, String, String)>, total: usize) -> Error {
    faults.sort();
    faults.truncate(FAULTS_SHOWN);
    let mut lines = Vec::new();
    for (i, (line, what, remedy)) in faults.iter().enumerate() {
        lines.push(format!("{} {} {line}: {what}", header.name, header.unit));
        if faults.get(i + 1).is_none_or(|next| next.2 != *remedy) {
            lines.push(format!("  {remedy}"));
        }
    }
    if total > faults.len() {
        lines.push(format!("and {} more like these", count(total - faults.len(), "row")));
    }
    Error::input(lines.join("\n"))
}

/// Gives `each` the rows that pass the filters, in order.
pub fn scan_in_order(
    source: Source,
    wanted: &[usize],
    options: &Columns,
    mut each: impl FnMut(&mut Row) -> Verdict + Send,
) -> Result<Account> {
    // One copy of the scanning code serves every caller.
    fn scan(
        source: Source,
        wanted: &[usize],
        options: &Columns,
        each: &mut (dyn FnMut(&mut Row) -> Verdict + Send),
    ) -> Result<Account> {
        let filters = Filters::new(&source.header, options)?;
        let wanted: Vec<usize> = wanted.iter().copied().chain(filters.columns()).collect();
        source.scan(
            &wanted,
            options,
            &mut [|row: &mut Row| filters.check(row, false).and_then(|()| each(row))],
        )
    }
    scan(source, wanted, options, &mut each)
}
