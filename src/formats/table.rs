//! A table of any format that has been opened, and scanning its rows.

use std::sync::Mutex;

use rayon::prelude::*;

use super::account::{Account, RowQuestion};
use super::batch::{Batch, Emit};
use super::datum::Datum;
use super::findings::Findings;
use super::json::blocks::JsonBlocks;
use super::json::cursor::JsonCursor;
use super::json::picker::Picker;
use super::record::RecordSink;
use super::text::blocks::TextBlocks;
use super::text::dialect::Dialect;
use crate::interrupt;
use crate::message::Result;

/// Fills the batch with the wanted columns, and emits it whenever it is full. The last rows may
/// be left in it. It gives the questions that those columns raise.
type Feed = Box<dyn FnOnce(&[usize], &mut Batch, &mut Emit) -> Result<Vec<RowQuestion>>>;

/// As [`Feed`], for the part of this number. It leaves no rows in the batch.
#[cfg(feature = "columnar")]
type PartFeed = Box<dyn Fn(usize, &[usize], &mut Batch, &mut Emit) -> Result<()> + Sync>;

/// A column that is true in a row that stands for an object with no records. Such rows are counted
/// as skipped, and are given only to a scan that wants this column.
pub const VACANCY: &str = "(no records)";

/// The rows, which are yet to be read.
pub enum Body {
    Text {
        blocks: TextBlocks,
        dialect: Dialect,
    },
    /// With the path of each column.
    Json {
        cursor: JsonCursor<'static>,
        paths: Vec<Vec<String>>,
    },
    /// JSON that is read once, on the guess that its start has shown every column.
    JsonBlocks {
        blocks: JsonBlocks,
        paths: Vec<Vec<String>>,
    },
    Batches {
        feed: Feed,
        width: usize,
    },
    /// Parts that threads can read at once.
    #[cfg(feature = "columnar")]
    Parts {
        feed: PartFeed,
        parts: usize,
        width: usize,
    },
}

/// How a table's text writes its numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Notation {
    /// As programs do.
    #[default]
    Program,
    /// In the way of the country where it was saved.
    Local,
    /// As `Local`, between semicolons, which usually means decimal commas.
    Semicolons,
}

pub struct RawTable {
    pub name: String,
    /// What a row's number counts, such as a line or a sample.
    pub unit: &'static str,
    pub columns: Vec<String>,
    pub body: Body,
    pub notation: Notation,
    /// Whether a column exists only if some row has a value in it, as in JSON.
    pub is_sparse: bool,
    /// Rows that will never reach a sink, and what the format has to say.
    pub account: Account,
}

impl RawTable {
    pub fn new(name: &str, unit: &'static str, columns: Vec<String>, body: Body) -> Self {
        Self {
            name: name.to_owned(),
            unit,
            columns,
            body,
            notation: Notation::default(),
            is_sparse: false,
            account: Account::default(),
        }
    }

    pub fn of_batches(
        name: &str,
        unit: &'static str,
        columns: Vec<String>,
        feed: impl FnOnce(&[usize], &mut Batch, &mut Emit) -> Result<()> + 'static,
    ) -> Self {
        let feed: Feed =
            Box::new(|wanted, batch, emit| feed(wanted, batch, emit).map(|()| Vec::new()));
        let body = Body::Batches { feed, width: columns.len() };
        Self::new(name, unit, columns, body)
    }

    #[cfg(feature = "columnar")]
    pub fn of_parts(
        name: &str,
        columns: Vec<String>,
        parts: usize,
        feed: impl Fn(usize, &[usize], &mut Batch, &mut Emit) -> Result<()> + Sync + 'static,
    ) -> Self {
        let body = Body::Parts { feed: Box::new(feed), parts, width: columns.len() };
        Self::new(name, "row", columns, body)
    }

    /// A column that is short ends in missing values.
    #[cfg(any(feature = "python", test))]
    pub fn of_columns(name: &str, columns: Vec<(String, Vec<Datum<'static>>)>) -> Self {
        let (names, columns): (Vec<String>, Vec<Vec<Datum>>) = columns.into_iter().unzip();
        let height = columns.iter().map(Vec::len).max().unwrap_or(0);
        Self::of_batches(name, "row", names, move |wanted, batch, emit| {
            for row in 0..height {
                for &column in wanted {
                    batch.push(column, columns[column].get(row).unwrap_or(&Datum::Missing));
                }
                batch.end_row(row as u64 + 1, emit)?;
            }
            Ok(())
        })
    }

    /// Each record has a value for each column.
    pub fn of_records(
        name: &str,
        unit: &'static str,
        columns: Vec<String>,
        records: impl Iterator<Item = Vec<Datum<'static>>> + 'static,
    ) -> Self {
        Self::of_batches(name, unit, columns, |wanted, batch, emit| {
            for (record, line) in records.zip(1..) {
                for &column in wanted {
                    batch.push(column, &record[column]);
                }
                batch.end_row(line, emit)?;
            }
            Ok(())
        })
    }
}

/// One thread's part of a scan.
#[repr(align(128))]
struct Worker<'a, S> {
    sink: &'a mut S,
    findings: Findings,
}

/// Lets the workers take turns to fetch a block, and parse their blocks at once. `next` is given
/// the worker's last block.
fn in_blocks<B, S: RecordSink>(
    workers: &mut [Worker<S>],
    next: impl FnMut(Option<B>) -> Result<Option<B>> + Send,
    parse: impl Fn(&mut B, &mut S, &mut Findings) -> Result<()> + Sync,
) -> Result<()> {
    // It is taken away at the end or at an error, which stops every worker.
    let next = Mutex::new(Some(next));
    let fetch = |used| {
        let Ok(mut turn) = next.lock() else { return Ok(None) };
        let Some(next) = turn.as_mut() else { return Ok(None) };
        let block = interrupt::check().and_then(|()| next(used));
        if !matches!(block, Ok(Some(_))) {
            *turn = None;
        }
        block
    };
    workers.par_iter_mut().with_max_len(1).try_for_each(|worker| {
        let mut used = None;
        while let Some(block) = fetch(used.take())? {
            if let Err(error) = parse(used.insert(block), worker.sink, &mut worker.findings) {
                if let Ok(mut turn) = next.lock() {
                    *turn = None;
                }
                return Err(error);
            }
        }
        Ok(())
    })
}

impl Body {
    /// Gives each row to one of the sinks. A single sink gets them in order. Only the `wanted`
    /// columns, which must be in ascending order, are sure to have their values.
    pub fn scan<S: RecordSink>(self, wanted: &[usize], sinks: &mut [S]) -> Result<Findings> {
        let worker = |sink| Worker { sink, findings: Findings::default() };
        let mut workers: Vec<Worker<S>> = sinks.iter_mut().map(worker).collect();
        let mut findings = Findings::default();
        match self {
            Self::Text { mut blocks, dialect } => {
                in_blocks(
                    &mut workers,
                    |used| blocks.next(used),
                    |block, sink, findings| dialect.parse(block, wanted, sink, findings),
                )?;
                findings.account.notes.extend(blocks.encoding_note());
            }
            Self::Json { mut cursor, paths } => {
                Picker::new(&paths, wanted).scan(&mut cursor, workers[0].sink, &mut findings)?;
                findings.account.notes.extend(cursor.encoding_note());
            }
            Self::JsonBlocks { mut blocks, paths } => {
                let picker = Picker::new(&paths, wanted);
                in_blocks(
                    &mut workers,
                    |_| blocks.next(),
                    |block, sink, findings| block.parse(&picker, sink, findings),
                )?;
                findings.account.notes.extend(blocks.encoding_note());
            }
            #[cfg(feature = "columnar")]
            Self::Parts { feed, parts, width } => {
                let mut numbers = 0..parts;
                in_blocks(
                    &mut workers,
                    |_| Ok(numbers.next()),
                    |part, sink, findings| {
                        let mut emit = |batch: &mut Batch| {
                            interrupt::check()?;
                            batch.drain(sink, findings)
                        };
                        feed(*part, wanted, &mut Batch::new(width), &mut emit)
                    },
                )?;
            }
            Self::Batches { feed, width } => {
                let mut batch = Batch::new(width);
                let mut emit = |batch: &mut Batch| {
                    interrupt::check()?;
                    batch.drain(workers[0].sink, &mut findings)
                };
                let questions = feed(wanted, &mut batch, &mut emit)?;
                emit(&mut batch)?;
                findings.account.row_questions.extend(questions);
            }
        }
        for worker in workers {
            findings.add(worker.findings);
        }
        Ok(findings)
    }
}
